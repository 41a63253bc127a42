//! The language and its library, used as an outsider would.

mod any_order;
mod any_order_effects;
mod binary;
mod constraints;
mod context;
mod control;
mod derive;
mod endless;
mod errors;
mod grammars;
mod growth;
mod limits;
mod lists;
mod maps;
mod numbers;
mod parallel;
mod proofs;
mod pure_code;
mod ranking;
mod relations;
mod rust_code;
mod scale;
mod soundness;
mod std_types;
mod summaries;
#[path = "../support/mod.rs"]
mod support;
mod terms;
mod waiting;
mod waits;
mod wrong_kind;
