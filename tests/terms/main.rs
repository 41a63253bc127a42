//! Terms, and Rust values as terms.

mod derive;
mod kinds;
mod numbers;
mod ranking;
mod std_types;
#[path = "../support/mod.rs"]
mod support;
