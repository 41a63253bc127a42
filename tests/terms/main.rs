//! Terms, and Rust values as terms.

mod derive;
mod fields;
mod kinds;
mod large_integers;
mod numbers;
mod ranking;
mod std_types;
#[path = "../support/mod.rs"]
mod support;
