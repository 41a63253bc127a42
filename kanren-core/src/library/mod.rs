//! The relations that the prelude holds.

mod lists;
pub(crate) mod primitives;
pub mod text;

pub use lists::*;
pub use primitives::{
    absento, copy_termo, fail, featureo, integero, lvaro, nonlvaro, numbero, stringo, succeed, symbolo,
};
pub(crate) use primitives::{integer_varo, never_suspending, successoro};
