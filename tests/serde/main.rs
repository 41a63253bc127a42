//! The features `serde` and `json`.

mod fixture;
mod json;
mod malformed;
mod names;
mod round_trip;
#[path = "../support/mod.rs"]
mod support;

use kanren_core::prelude::*;

#[derive(Logic, Clone, Debug, PartialEq)]
#[logic(name = "Shape")]
enum Shape {
    Dot,
    Line(i64, i64),
    Circle { radius: f64 },
}
