//! Whole programs of the kinds that users write, each checked against plain Rust.

mod parser;
mod river;
mod roster;
mod test_data;
