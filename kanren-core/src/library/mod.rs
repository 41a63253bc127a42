//! The relations that the prelude holds.

mod lists;
pub(crate) mod primitives;

pub use lists::*;
pub use primitives::{absento, copy_termo, fail, lvaro, nonlvaro, numbero, stringo, succeed, symbolo};
pub(crate) use primitives::{integer_varo, never_suspending, successoro};
