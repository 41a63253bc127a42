//! Holds every way to run a program to the oracle.

use crate::compose::{query, term};
use crate::oracle::{self, Times};
use crate::program::Program;
use crate::support::tunings;
use kanren_core::__private::Tuning;
use kanren_core::explain::Outcome;
use kanren_core::prelude::*;
use kanren_core::{Tables, View};
use std::collections::BTreeMap;

/// A program with more answers, repeats included, is too slow to run so many times.
const MOST_ANSWERS: u64 = 500;

/// Far more than any of these programs needs.
const MOST_STEPS: u64 = 20_000_000;

/// Collecting at every step takes quadratic time, so longer runs go without it.
const MOST_STEPS_WHILE_COLLECTING: u64 = 3_000;

type Expected = BTreeMap<Term, Times>;

/// How many different answers were compared, or the first disagreement.
pub fn check(program: &Program) -> Result<usize, String> {
    check_query(program, query(program))
}

/// As [`check`], for another `query` that means the same.
pub fn check_query(program: &Program, query: Query<Answer>) -> Result<usize, String> {
    let expected: Expected = oracle::answers(program)
        .into_iter()
        .map(|(values, times)| (Term::tuple(values.iter().map(|value| term(value, &[]))), times))
        .collect();
    if expected.values().fold(0, |sum, times| times.most.saturating_add(sum)) > MOST_ANSWERS {
        return Ok(0);
    }
    let query = query.max_steps(MOST_STEPS);
    let is_short = query.clone().max_steps(MOST_STEPS_WHILE_COLLECTING).to_vec().is_ok();
    let mut tunings = tunings();
    tunings.retain(|(_, tuning)| is_short || !tuning.collect_every_step);
    let any_order = query.clone().any_order();
    let searches = [
        ("interleaved", query.clone()),
        ("depth-first", query.clone().depth_first()),
        ("any order", any_order.clone()),
    ];
    for (search, query) in searches {
        let answers = run(search, &query, &expected)?;
        let traced = query.trace(|_| {}).map_err(|error| format!("{search}, traced: {error}"))?;
        if traced != answers {
            return Err(format!("{search}: the trace gives {traced:?} and not {answers:?}"));
        }
        for &(name, tuning) in &tunings {
            let tuned = run(&format!("{search}, {name}"), &tuning.apply(&query), &expected)?;
            if tuned != answers {
                return Err(format!("{search}, {name}: the order is {tuned:?} and not {answers:?}"));
            }
        }
    }
    run("parallel", &query.clone().parallel(), &expected)?;
    for (name, tuning) in tunings {
        run(&format!("parallel, {name}"), &tuning.apply(&query).parallel(), &expected)?;
        run(&format!("any order, parallel, {name}"), &tuning.apply(&any_order).parallel(), &expected)?;
    }
    // Each run stops later than the one before, so it goes on from unfinished tables.
    let kept = query.clone().with_tables(&Tables::new());
    (1..4).for_each(|count| kept.iter().take(count).for_each(drop));
    run("going on from kept tables", &kept, &expected)?;
    run("reading kept tables", &kept, &expected)?;
    run("reading kept tables in parallel", &kept.parallel(), &expected)?;
    let few_trials = Tuning { trial_steps: Some(2_000), ..Tuning::default() };
    explains(&few_trials.apply(&query), &expected)?;
    explains(&few_trials.apply(&any_order), &expected)?;
    Ok(expected.len())
}

fn explains(query: &Query<Answer>, expected: &Expected) -> Result<(), String> {
    let first = query.first().map_err(|error| format!("first: {error}"))?;
    if let Some(answer) = expected.keys().next() {
        let explanation = query.why(answer);
        if !matches!(explanation.outcome(), Outcome::Answer(it) if it.term() == answer) {
            return Err(format!("{answer} is an answer, but why says:\n{explanation}"));
        }
        let View::Tuple(values) = answer.view() else { unreachable!("an answer is a tuple") };
        let other = Term::tuple(values.iter().rev().cloned());
        let explanation = query.why_not(&other);
        if matches!(explanation.outcome(), Outcome::Empty) == expected.contains_key(&other) {
            return Err(format!("why_not is wrong about {other}:\n{explanation}"));
        }
    }
    let explanation = query.explain();
    let text = explanation.to_string();
    match (explanation.outcome(), &first) {
        (Outcome::Empty, None) if expected.is_empty() => Ok(()),
        (Outcome::Answer(it), Some(first)) if expected.contains_key(it.term()) && it == first => Ok(()),
        _ => Err(format!("the first answer is {first:?}, but explain says:\n{text}")),
    }
}

fn run(how: &str, query: &Query<Answer>, expected: &Expected) -> Result<Vec<Answer>, String> {
    let answers = query.to_vec().map_err(|error| format!("{how}: {error}"))?;
    if let Some(wrong) = answers.iter().find(|it| !expected.contains_key(it.term()) || !it.constraints().is_empty()) {
        return Err(format!("{how}: {wrong} is a wrong answer"));
    }
    for (answer, Times { least, most }) in expected {
        let count = answers.iter().filter(|found| found.term() == answer).count() as u64;
        if !(*least..=*most).contains(&count) {
            return Err(format!("{how}: {answer} comes {count} times, and should come {least} to {most} times"));
        }
    }
    Ok(answers)
}
