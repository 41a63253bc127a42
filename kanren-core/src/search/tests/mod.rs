//! The scheduler on its own, on programs that have no terms.

mod costs;
mod order;
mod program;
mod streams;
