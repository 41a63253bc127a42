//! A constraint apart from its operands and from any run: the form in which it is copied, posted again and printed.

use super::formula::{Formula, Relation};
use super::linear::Linear;
use super::ranges::Ranges;
use super::unknown::Unknown;
use super::{distinct, element, nonlinear};
use crate::machine::{Machine, Word};

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(crate) enum Rule {
    In(Ranges),
    Linear {
        relation: Relation,
        coefficients: Vec<i64>,
        constant: i128,
    },
    Formula(&'static Formula),
    Distinct,
    /// The operands are the index, the value, and then the items.
    Element,
}

impl Rule {
    /// `x + offset` in `relation` to `y`.
    pub(super) fn pair(relation: Relation, offset: i64) -> Self {
        Self::Linear { relation, coefficients: vec![1, -1], constant: offset.into() }
    }

    pub(super) fn post(&self, machine: &mut Machine, operands: &[Word]) -> bool {
        match self {
            Self::In(ranges) => Unknown::of(machine, operands[0]).is_some_and(|x| x.intersect(machine, ranges.parts())),
            Self::Linear { relation, coefficients, constant } => {
                let terms = coefficients.iter().copied().zip(operands.iter().copied());
                Linear::post_terms(machine, *relation, terms, *constant)
            }
            Self::Formula(formula) => nonlinear::post(machine, formula, operands),
            Self::Distinct => distinct::post(machine, operands).is_some(),
            Self::Element => element::post(machine, operands),
        }
    }
}
