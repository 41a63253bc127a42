//! Watching one run in the interpreter.
//!
//! One observer (`observer`) keeps each goal's [`Context`](context::Context) and notices calls, choices and failures.
//! It tells a [`RunListener`](recorder::RunListener), of which there is one for each purpose: `diagnosis`, `trace` and
//! `tree`, and a profile needs only the `tally`. Nothing here may change the answers of the run or their order.

mod blame;
mod causes;
mod context;
mod diagnosis;
mod exhaustion;
mod goals;
mod lemmas;
mod observer;
mod ports;
mod proof;
mod ranking;
mod recorder;
mod run;
mod tally;
mod trace;
mod tree;
mod view;

pub(super) use diagnosis::diagnose;
pub(super) use goals::{is_tabled, terms_among};
pub(super) use lemmas::meet;
pub(super) use run::{profile, search_tree, trace};
pub use trace::{Event, EventKind};
pub use tree::SearchTree;
pub(super) use view::{MAX_PARTS, Viewer};
