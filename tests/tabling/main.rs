//! `#[tabled]`.

#[path = "../support/mod.rs"]
mod support;

mod columns;
mod constraints;
mod endless;
mod graphs;
mod guards;
mod kept;
mod kept_model;
mod relations;
mod rules;
mod scale;
