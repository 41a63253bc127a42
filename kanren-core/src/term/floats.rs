//! Changing the floats inside a term.

use super::{Repr, Term};

impl Term {
    /// Whether `-0.0` is in the term. One that is too deep to search quickly is taken to hold it.
    #[inline]
    pub(crate) fn may_hold_negative_zero(&self) -> bool {
        match &self.repr {
            Repr::Float(value) => value.to_bits() == (-0_f64).to_bits(),
            Repr::Node(node) => !node.is_low() || node.fields.iter().any(Self::may_hold_negative_zero),
            _ => false,
        }
    }
}
