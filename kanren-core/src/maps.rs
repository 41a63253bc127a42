//! Maps that are only partly known.

pub use crate::library::primitives::featureo;
