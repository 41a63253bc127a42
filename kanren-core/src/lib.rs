//! miniKanren for Rust: relations written inline and compiled to native code.
//!
//! A relation says what is true of its arguments. A query leaves some of them unknown, whichever you like, and the
//! search finds their values, as your own types.
//!
//! ```
//! use kanren_core::prelude::*;
//!
//! #[derive(Logic, Debug, PartialEq)]
//! enum Color { Red, Green, Blue }
//! use Color::*;
//!
//! defne! {
//!     /// `y` stands directly to the right of `x` in `l`.
//!     fn righto(x, y, l) {
//!         (_, _, [x, y, ..]),
//!         (_, _, [_, ..rest]) => righto(x, y, rest),
//!     }
//! }
//!
//! let street = run!(|houses: Vec<Color>| {
//!     houses == [Red, _, _];
//!     righto(Red, Blue, houses);
//!     membero(Green, houses);
//! });
//! assert_eq!(street.to_vec()?, [[Red, Blue, Green]]);
//!
//! let left_of_green = run!(|color: Color| righto(color, Green, [Red, Blue, Green]));
//! assert_eq!(left_of_green.first()?, Some(Blue));
//! # Ok::<(), kanren_core::Error>(())
//! ```
//!
//! Inside the macros, `==` unifies, `!=` keeps two terms apart, `{ a; b }` is "and", and `_` is a new variable. `:red` is
//! a symbol, `[first, ..rest]` a list, and `{ n + 1 }` the value of a Rust expression.
//!
//! # Where things are
//!
//! | To | Use |
//! |---|---|
//! | Define a relation | [`defne!`] by clauses, [`defrel!`] by goals, or any function from [`Term`]s to a [`Goal`] |
//! | End cycles and left recursion | `#[tabled]` on a relation |
//! | Write a constraint | `#[waits]` on a relation |
//! | Parse and print | [`grammar!`] |
//! | Combine goals | [`conde!`], [`all!`], [`fresh!`], [`matche!`], [`everyg!`] |
//! | Negate, collect, commit | [`not!`], [`findall!`], [`conda!`], [`condu!`], [`onceo!`], [`defna!`], [`matcha!`] |
//! | Call Rust from a goal | [`pred!`], [`when!`], [`project!`], [`each!`], [`rust!`] |
//! | Work on lists | [`membero`](prelude::membero), [`appendo`](prelude::appendo) and the rest of the [`prelude`] |
//! | Ask a map for some of its entries | [`maps::featureo`] |
//! | Do arithmetic | [`fd!`] and the module [`fd`](mod@fd) on integers, [`binary`] on lists of bits |
//! | Solve for an enum or a `bool` | Declare the variable's type, and use `!=`, [`distincto`](prelude::distincto) or [`fd!`] |
//! | Keep facts | [`db_rel!`], [`db!`], [`fact!`], [`Db`] |
//! | Serve requests | [`Query::with_context`], [`Tables`], and `?` in a goal's Rust code |
//! | Ask | [`run!`], which makes a [`Query`] |
//! | Run goals in whatever order ends | [`Query::any_order`] |
//! | Bound a search | [`Query::timeout`], [`Query::max_steps`], [`Query::max_memory`], [`Query::cancel_on`] |
//! | Use your own types | [`derive@Logic`], or [`ToTerm`] and [`trait@Logic`] by hand |
//! | Build terms, read open answers | [`term!`], [`Term`], [`View`], [`Answer`] |
//! | Find out what went wrong | [`Query::explain`], [`Error`] |
//!
//! The repository's `docs` folder has a tutorial, the language reference and the rest of the manual.
//!
//! # Cargo features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | `parallel` | on | `Query::parallel`, which splits one search between threads |
//! | `serde` | off | `Serialize` and `Deserialize` for terms and answers |
//! | `json` | off | `serde_json::Value` as a term |

#![forbid(unsafe_code)]
#![deny(missing_docs)]

// The layers, each using only those before it.
mod term;

mod convert;

mod machine;

mod search;

pub mod fd;

mod constraints;
mod facts;
mod tabling;

mod interpret;

mod query;

pub mod explain;

mod library;

mod order;

#[cfg(feature = "serde")]
mod stored;

pub mod binary;
pub mod maps;

#[doc(hidden)]
#[path = "support/mod.rs"]
pub mod __private;
mod macros;
pub mod prelude;

// Lets `#[derive(Logic)]` name this crate from inside it too.
extern crate self as kanren_core;

pub use constraints::{Constraint, DeclaredType, WaitingCall};
pub use convert::{Logic, ToTerm};
pub use explain::Explanation;
pub use facts::{Db, Fact, FactRelation, Facts, LoadError};
pub use kanren_macros::{Logic, tabled};
pub use library::text;
pub use machine::CancelToken;
pub use query::{Answer, Answers, Query};
pub use search::Goal;
pub use tabling::Tables;
pub use term::{Any, BigInt, Data, Error, ErrorKind, List, Symbol, Term, Var, View};
