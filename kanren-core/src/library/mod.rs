//! The relations that the prelude holds.

mod higher_order;
mod lists;
pub(crate) mod primitives;
pub mod text;

pub use higher_order::{foldo, mapo};
pub use lists::*;
pub use primitives::{
    absento, copy_termo, fail, featureo, integero, lvaro, nonlvaro, numbero, stringo, succeed, symbolo,
};
pub(crate) use primitives::{integer_varo, never_suspending, successoro};
