//! Goals, relations and the library.

mod binary;
mod clauses;
mod control;
#[path = "../support/endless.rs"]
mod endless;
mod grammars;
mod higher_order;
mod lists;
mod relations;
mod summaries;
#[path = "../support/mod.rs"]
mod support;
mod text;
mod wide;
