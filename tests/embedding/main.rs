//! Rust code inside goals.

mod borrowing;
mod context;
mod distinct;
mod errors;
mod pure_code;
mod rust_code;
#[path = "../support/mod.rs"]
mod support;
