//! The engine against a naive implementation, on seeded random programs.
//!
//! A failure shows the seed and the program. To try more, give a range of seeds in `KANREN_SEEDS`, for programs put
//! together at run time, or in `KANREN_COMPILED_SEEDS`, for those that the build script writes out as source.

mod any_order;
mod compare;
mod compiled;
mod composed;
mod computing;
mod constraints;
mod generate;
mod generate_computing;
mod naive;
mod parse;
mod printed;
mod program;
mod seeds;
mod source;
mod store;
#[path = "../support/mod.rs"]
mod support;

use kanren_core::prelude::*;

/// The derived type of the random programs. Its fields go with anything.
#[derive(Logic)]
enum Tree {
    Leaf,
    Twig(Term),
    Fork(Term, Term),
}
