//! Constraints on integers.

mod arithmetic;
mod brute_force;
mod growth;
mod hidden;
mod lists;
mod many;
mod mixing;
mod open_answers;
mod optimizing;
mod scale;
mod searching;
mod shown;
#[path = "../support/mod.rs"]
mod support;
