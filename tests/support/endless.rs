//! Searches that never end.
#![allow(deprecated, reason = "the macros warn of endless recursion, which is the point here")]

use kanren_core::prelude::*;

defrel! {
    /// Has no answer.
    pub fn forever() { forever() }

    /// Has one answer after another.
    pub fn always() { conde!(succeed(), always()) }
}
