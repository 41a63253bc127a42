//! What the compiler behind the macros accepts, and what it says of the rest.

// Generated code has to be clean under these too.
#![warn(clippy::pedantic, clippy::nursery)]
#![allow(clippy::needless_pass_by_value, reason = "a relation written as a plain function takes its terms by value")]

#[path = "../support/mod.rs"]
#[allow(clippy::pedantic, clippy::nursery)]
mod support;

mod fragments;
mod hygiene;
mod layers;
mod messages;
mod patterns;
mod rust_code;
mod shapes;
mod sizes;
mod static_types;
mod traits;
mod workspace;
