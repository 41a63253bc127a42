//! Constraints on integers. [`fd!`](crate::fd!) posts domains and arithmetic; the relations here work on lists.
//!
//! ```
//! use kanren_core::prelude::*;
//!
//! let triangles = run!(|a: i64, b: i64, c: i64| {
//!     fd!([a, b, c] in 1..=13);
//!     fd!(a < b && a * a + b * b == c * c);
//!     fd::sum([a, b, c], 30);
//! });
//! assert_eq!(triangles.to_vec()?, [(5, 12, 13)]);
//! # Ok::<(), kanren_core::Error>(())
//! ```

// Numbers, sets and formulas, apart from any run.
mod formula;
mod interval;
mod matching;
mod narrowing;
mod ranges;

// Variables, and the loop that propagates changes between them.
mod agenda;
mod binding;
mod cycles;
mod domain;
mod propagator;
mod unknown;

// The constraints.
pub(crate) mod compiled;
mod disjunction;
mod distinct;
mod element;
mod gaps;
mod linear;
mod nonlinear;
mod pairs;
mod pending;

// Search.
pub(crate) mod label;
pub(crate) mod leftovers;
mod optimize;
mod relations;

// What is left in an answer.
mod print;
mod residual;
mod rule;

pub(crate) use binding::{exclude, wake};
pub(crate) use optimize::Unfinished;
pub use relations::{distinct, element, label, maximize, minimize, sum};
pub use residual::Residual;
pub(crate) use unknown::Unknown;

/// What a [`Residual`] is made of, for storing it.
#[cfg(feature = "serde")]
pub(crate) mod parts {
    pub(crate) use super::formula::{Factor, Formula, Operator, Relation, Sum};
    pub(crate) use super::interval::{INFINITY, Interval};
    pub(crate) use super::ranges::Ranges;
    pub(crate) use super::rule::Rule;
}
