//! Random programs that the build script wrote out as source, so that they went through the macros.

use crate::compare::{agrees_with_plain_search, agrees_with_reference};
use crate::generate::{Style, program};
use kanren_core::prelude::*;

type Start = fn() -> Query<Answer>;

// Random programs are full of variables used once and of clauses that cannot match.
#[allow(warnings, clippy::all)]
mod generated {
    use super::Start;
    use crate::Tree::{Fork, Leaf, Twig};
    use kanren_core::prelude::*;

    include!(concat!(env!("OUT_DIR"), "/programs.rs"));
}

#[test]
fn compiled_programs_give_the_reference_answers_in_order() {
    let programs = generated::PROGRAMS;
    let answers: usize = programs
        .iter()
        .map(|&(seed, start)| agrees_with_reference(seed, &program(seed, Style::Compiled), &start()))
        .sum();
    assert!(answers > 4 * programs.len(), "only {answers} answers were compared");
}

#[test]
fn compiled_programs_keep_their_order_in_long_runs() {
    let programs = generated::PROGRAMS;
    let compare =
        |&(seed, start): &(u64, Start)| agrees_with_plain_search(seed, &program(seed, Style::Compiled), &start());
    let answers: usize = programs.iter().map(compare).sum();
    assert!(answers > 20 * programs.len(), "only {answers} answers were compared");
}
