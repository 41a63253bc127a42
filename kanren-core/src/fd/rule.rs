//! A constraint apart from its operands and from any run: the form in which it is copied, posted again and printed.

use super::formula::{Formula, Relation};
use super::ranges::Ranges;

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Rule {
    /// The one operand is in this set.
    In(Ranges),
    /// The sum of the constant and of each operand times its coefficient is in `relation` to zero.
    Linear {
        relation: Relation,
        coefficients: Vec<i64>,
        constant: i128,
    },
    Formula(&'static Formula),
    Distinct,
    /// The operands are the index, the value, and then the items.
    Element,
    /// The operands are the total, the value, and then the items.
    Count,
    Circuit,
    /// The operands are the starts, and then the lengths.
    Disjoint,
    /// The operands are the starts, then the lengths, the needs and the capacity.
    Cumulative,
}

impl Rule {
    /// `x + offset` in `relation` to `y`.
    pub(super) fn pair(relation: Relation, offset: i64) -> Self {
        Self::Linear { relation, coefficients: vec![1, -1], constant: offset.into() }
    }
}
