//! Constraints, and goals that wait.

mod disequality;
mod maps;
mod proofs;
mod soundness;
#[path = "../support/mod.rs"]
mod support;
mod waiting;
mod waits;
mod wrong_kind;
