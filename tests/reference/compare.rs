//! Holds the engine, under every setting, to the reference's answers and their order.

use crate::naive::{self, Order};
use crate::printed::Printed;
use crate::program::Program;
use crate::source::source;
use crate::support::tunings;
use kanren_core::__private::Tuning;
use kanren_core::Error;
use kanren_core::prelude::*;

/// Far more than any program needs for the answers expected of it, so that a lost answer fails and does not hang.
const MOST_STEPS: u64 = 5_000_000;

/// Panics, showing the program, if the engine and the reference differ. Returns how many answers were compared.
pub fn agrees_with_reference(seed: u64, program: &Program, query: &Query) -> usize {
    let compare = |order, query| {
        compare(program, order, query)
            .unwrap_or_else(|why| panic!("seed {seed}, {order:?}: {why}\n{}", source(program)))
    };
    compare(Order::Interleaved, query.clone()) + compare(Order::DepthFirst, query.clone().depth_first())
}

/// The reference is too slow for runs in which branches get far ahead, so there the engine's plain search stands in.
pub fn agrees_with_plain_search(seed: u64, program: &Program, query: &Query) -> usize {
    const MOST_ANSWERS: usize = 200;
    let plain = Tuning { run_ahead: Some(0), ..Tuning::default() }.apply(query);
    let found: Vec<_> = plain.max_steps(3_000).max_memory(1 << 20).iter().take(MOST_ANSWERS).collect();
    let expected: Vec<String> = found.iter().flatten().map(Answer::to_string).collect();
    let ended = found.len() < MOST_ANSWERS && found.iter().all(Result::is_ok);
    if let Err(why) = same_under_every_setting(query, &expected, ended) {
        panic!("seed {seed}: {why}\n{}", source(program));
    }
    expected.len()
}

fn compare(program: &Program, order: Order, query: Query) -> Result<usize, String> {
    let expected = naive::run(program, order);
    let answers = read(&query, expected.answers.len(), expected.ended);
    if answers.len() != expected.answers.len() {
        return Err(format!("expected {} answers, got {answers:#?}", expected.answers.len()));
    }
    for (index, (text, store)) in answers.iter().zip(&expected.answers).enumerate() {
        Printed::read(text, store)
            .and_then(|printed| printed.check_minimal().and(printed.check_meaning(4)))
            .map_err(|why| format!("in answer {index} of {answers:#?}, {why}"))?;
    }
    same_under_every_setting(&query, &answers, expected.ended)?;
    Ok(answers.len())
}

fn same_under_every_setting(query: &Query, expected: &[String], ended: bool) -> Result<(), String> {
    let same = |setting: &str, answers: Vec<String>| {
        if answers == expected { Ok(()) } else { Err(format!("{setting} gives {answers:#?}, not {expected:#?}")) }
    };
    same("the default", read(query, expected.len(), ended))?;
    for (setting, tuning) in tunings() {
        same(setting, read(&tuning.apply(query), expected.len(), ended))?;
    }
    if ended {
        // A search runs further ahead when it knows that every answer is wanted.
        let all = query.clone().max_steps(MOST_STEPS).to_vec().map_err(|error| format!("`to_vec` gives {error}"))?;
        same("`to_vec`", all.iter().map(Answer::to_string).collect())?;
        same_in_parallel(query, expected)?;
    }
    Ok(())
}

fn same_in_parallel(query: &Query, expected: &[String]) -> Result<(), String> {
    let restless = Tuning { collect_every_step: true, ..Tuning::default() };
    let (mut answers, mut expected) =
        (read(&restless.apply(query).parallel(), expected.len(), true), expected.to_vec());
    answers.sort();
    expected.sort();
    if answers == expected { Ok(()) } else { Err(format!("`parallel` gives {answers:#?}, not {expected:#?}")) }
}

/// The first `count` answers. If the search should end after them, one more is asked for to show that it does.
fn read(query: &Query, count: usize, ended: bool) -> Vec<String> {
    let text = |answer: Result<Answer, Error>| answer.map_or_else(|error| format!("error: {error}"), |a| a.to_string());
    query.clone().max_steps(MOST_STEPS).iter().take(count + usize::from(ended)).map(text).collect()
}
