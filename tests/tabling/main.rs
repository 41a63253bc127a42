//! `#[tabled]`.

#[path = "../reference/seeds.rs"]
mod seeds;
#[path = "../support/mod.rs"]
mod support;

mod best;
mod columns;
mod constraints;
mod datalog;
mod endless;
mod general;
mod graphs;
mod guards;
mod joins;
mod kept;
mod kept_model;
mod negation;
mod relations;
mod routes;
mod rules;
mod scale;
mod writes;
