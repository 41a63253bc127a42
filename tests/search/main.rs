//! The searches, their limits and their costs.

mod any_order;
mod any_order_effects;
#[path = "../support/endless.rs"]
mod endless;
mod growth;
mod limits;
mod parallel;
mod scale;
#[path = "../support/mod.rs"]
mod support;
