//! miniKanren for Rust: relations written inline and compiled to native code.

#![forbid(unsafe_code)]
#![deny(missing_docs)]

// The layers, each using only those before it.
mod term;

mod convert;

mod machine;

mod search;

mod constraints;
mod facts;
mod tabling;

mod interpret;

mod query;

pub mod explain;

mod library;

pub mod binary;

#[doc(hidden)]
#[path = "support.rs"]
pub mod __private;
mod macros;
pub mod prelude;

// Lets `#[derive(Logic)]` name this crate from inside it too.
extern crate self as kanren_core;

pub use constraints::Constraint;
pub use convert::{Logic, ToTerm};
pub use explain::Explanation;
pub use facts::{Db, Fact, FactRelation, LoadError};
pub use kanren_macros::Logic;
pub use machine::CancelToken;
pub use query::{Answer, Answers, Query};
pub use search::Goal;
pub use term::{Any, Data, Error, ErrorKind, List, Symbol, Term, Var, View};
