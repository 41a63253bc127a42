//! Holds the engine, under every setting, to the reference's answers and their order.

use crate::naive::{self, Order};
use crate::printed::Printed;
use crate::program::Program;
use crate::source::source;
use crate::support::tunings;
use kanren_core::prelude::*;

/// Far more than any program needs for the answers that the reference found, so a lost answer fails and does not hang.
const MOST_STEPS: u64 = 2_000_000;

/// Panics, showing the program, if the engine and the reference differ. Returns how many answers were compared.
pub fn agrees_with_reference(seed: u64, program: &Program, start: &dyn Fn() -> Query<Answer>) -> usize {
    let compare = |order| {
        compare(program, order, start)
            .unwrap_or_else(|why| panic!("seed {seed}, {order:?}: {why}\n{}", source(program)))
    };
    compare(Order::Interleaved) + compare(Order::DepthFirst)
}

fn compare(program: &Program, order: Order, start: &dyn Fn() -> Query<Answer>) -> Result<usize, String> {
    let expected = naive::run(program, order);
    let read = |query: Query<Answer>| {
        let query = if order == Order::DepthFirst { query.depth_first() } else { query };
        // Asking for one more shows that the engine's search ends where the reference's does.
        let answers =
            query.max_steps(MOST_STEPS).into_iter().take(expected.answers.len() + usize::from(expected.ended));
        answers
            .map(|answer| answer.map_or_else(|error| format!("error: {error}"), |a| a.to_string()))
            .collect::<Vec<_>>()
    };

    let answers = read(start());
    if answers.len() != expected.answers.len() {
        return Err(format!("expected {} answers, got {answers:#?}", expected.answers.len()));
    }
    for (index, (text, store)) in answers.iter().zip(&expected.answers).enumerate() {
        Printed::read(text, store)
            .and_then(|printed| printed.check_minimal().and(printed.check_meaning(4)))
            .map_err(|why| format!("in answer {index} of {answers:#?}, {why}"))?;
    }
    for (name, tuning) in tunings() {
        let tuned = read(start().tuned(tuning));
        if tuned != answers {
            return Err(format!("{name} gives {tuned:#?}, not {answers:#?}"));
        }
    }
    Ok(answers.len())
}
