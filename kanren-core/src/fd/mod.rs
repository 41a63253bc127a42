//! Constraints on integers, and on the values of `bool` and of fieldless enums. [`fd!`](crate::fd!) posts domains and
//! arithmetic; the relations here work on lists.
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

// Each group uses only those before it. First numbers, sets and formulas, apart from any run.
mod elimination;
mod enumeration;
mod formula;
mod interval;
mod matching;
mod narrowing;
mod print;
mod ranges;
mod rule;
mod supports;

// Variables and propagators in the heap.
mod backlog;
mod domain;
mod propagator;
mod solver;
mod typed;
mod variable;

// The propagators.
mod bounded;
mod cardinality;
mod circuit;
mod count;
mod cumulative;
mod disequalities;
mod disjoint;
mod disjunction;
mod distinct;
mod dot;
mod element;
mod linear;
mod nonlinear;
mod ordinal;
mod pairs;
mod tasks;
mod triples;

// The loop that runs them, and the ways into it.
mod binding;
pub(crate) mod compiled;
mod contradiction;
mod cycles;
mod declare;
mod dispatch;
pub(crate) mod finite;
mod pending;
mod propagate;
mod residual;

// Search.
mod conflicts;
mod fork;
mod guide;
pub(crate) mod label;
pub(crate) mod leftovers;
mod objective;
mod optimize;
mod promise;
mod relations;
mod weights;

pub(crate) use binding::exclude;
pub(crate) use bounded::NeedsBounds;
pub use declare::{declare, is_declared};
pub(crate) use declare::{declare_finite, impose_types};
pub(crate) use fork::{Labeller, Labelling};
pub(crate) use optimize::Unfinished;
pub(crate) use pending::Pending;
pub(crate) use propagate::catch_up;
pub use relations::{circuit, count, cumulative, disjoint, distinct, dot, element, label, maximize, minimize, sum};
pub use residual::Residual;
pub(crate) use rule::Rule;
pub(crate) use typed::{Selector, TypedVar};
pub(crate) use variable::IntVar;

/// What a [`Residual`] is made of, for storing it.
#[cfg(feature = "serde")]
pub(crate) mod parts {
    pub(crate) use super::formula::{Factor, Formula, Operator, Relation, Sum};
    pub(crate) use super::interval::{INFINITY, Interval};
    pub(crate) use super::ranges::Ranges;
    pub(crate) use super::rule::Rule;
}
