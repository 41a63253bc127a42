//! Any program that mixes the engine's features gives the answers of brute force, under every search.

#![no_main]

#[path = "../../tests/mixed/check.rs"]
mod check;
#[path = "../../tests/mixed/compose.rs"]
mod compose;
#[path = "../../tests/mixed/generate.rs"]
mod generate;
#[path = "../../tests/mixed/oracle.rs"]
mod oracle;
#[path = "../../tests/mixed/program.rs"]
mod program;
#[path = "../../tests/support/mod.rs"]
mod support;

use program::{Formula, Test};

/// The fuzzer learns to nest `everyg!`, which makes exponentially many branches. Brute force does not see them if a later
/// goal fails them all.
const MOST_BRANCHES: f64 = 1e6;

/// About how many branches the goal makes if none of them fails.
fn branches(goal: &Formula) -> f64 {
    match goal {
        Formula::Ground(_, range) => range.values.len() as f64,
        Formula::Test(Test::Clauses | Test::Member | Test::FirstMember, _) | Formula::Graph(..) => 2.0,
        Formula::Unify(..) | Formula::Test(..) => 1.0,
        Formula::All(goals) => goals.iter().map(branches).product(),
        Formula::Any(goals) => goals.iter().map(branches).sum(),
        Formula::Every(items, body) => branches(body).powi(items.len() as i32),
        Formula::Commit { test, then, otherwise, .. } => branches(test) * branches(then) + branches(otherwise),
        Formula::Fresh(_, body)
        | Formula::Not { body, .. }
        | Formula::When { body, .. }
        | Formula::Tabled { body, .. }
        | Formula::Closure { body, .. }
        | Formula::Waits { body, .. }
        | Formula::Optimum { body, .. }
        | Formula::Group { body, .. }
        | Formula::Count { body, .. } => branches(body),
    }
}

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let program = generate::program(choices);
    if program.goals.iter().map(branches).product::<f64>() > MOST_BRANCHES {
        return;
    }
    if let Err(fault) = check::check(&program) {
        panic!("{fault}\n{program:?}");
    }
});
