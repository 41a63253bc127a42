//! The constant trees that `fd!` compiles to, and their values. Nothing here knows of a run.
//!
//! `2 * abs(x) <= y` is a [`Formula`] that compares the [`Sum`] `2 * abs(x) - y` with zero. What a coefficient
//! multiplies is a [`Factor`]: here `abs(x)` and `y`. The *operands* `x` and `y` go by their positions, 0 and 1.
//!
//! Negations have been pushed down into the comparisons. One that divides by zero, or has a negative exponent, is
//! false, and so is its opposite.

use super::interval::{Interval, power};
use crate::machine::record;

record! {
    /// How a sum compares with zero.
    #[derive(PartialEq, Eq, Hash, Debug)]
    pub enum Relation {
        /// `==`
        Equals,
        /// `!=`
        Differs,
        /// `<=`
        AtMost,
    }
}

/// A condition on integers.
#[derive(PartialEq, Eq, Hash, Debug)]
pub enum Formula {
    /// The sum is in this relation to zero.
    Compare(Relation, Sum),
    /// `&&`
    And(&'static [Formula]),
    /// `||`
    Or(&'static [Formula]),
}

/// Factors with their coefficients, and a constant.
#[derive(PartialEq, Eq, Hash, Debug)]
pub struct Sum(pub &'static [(i64, Factor)], pub i128);

/// What a sum adds up.
#[derive(PartialEq, Eq, Hash, Debug)]
pub enum Factor {
    /// The operand at this position.
    Operand(usize),
    /// `abs(x)`
    Abs(Sum),
    /// `x * x`
    Square(Sum),
    /// An operation on two sums.
    Apply(Operator, Sum, Sum),
}

/// The operations on two integers that are not linear.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Operator {
    /// `*`
    Multiply,
    /// `/`
    Divide,
    /// `%`
    Remainder,
    /// `min`
    Min,
    /// `max`
    Max,
    /// `pow`
    Power,
}

/// Why an expression has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NoValue {
    /// A divisor is zero, or an exponent is negative.
    Undefined,
    /// An operand is not known, or a result does not fit even in `i128`.
    Undecided,
}

impl Relation {
    /// Whether it holds of `sum`.
    #[inline(always)]
    pub fn holds(self, sum: i128) -> bool {
        match self {
            Self::Equals => sum == 0,
            Self::Differs => sum != 0,
            Self::AtMost => sum <= 0,
        }
    }

    /// `Some(true)` if it holds for all the values of `sum`, and `Some(false)` if for none.
    #[inline(always)]
    pub(super) fn decide(self, sum: Interval) -> Option<bool> {
        match self {
            Self::AtMost => (sum.high <= 0 || sum.low > 0).then_some(sum.high <= 0),
            _ => (sum.is_point() || !sum.contains(0)).then_some(sum.contains(0) == (self == Self::Equals)),
        }
    }
}

impl Formula {
    /// Whether it holds for these values. `None` if that depends on an unknown operand, or a result overflows.
    pub(super) fn holds(&self, operand: &impl Fn(usize) -> Option<i64>) -> Option<bool> {
        self.combine(&|relation, sum| match sum.value(operand) {
            Ok(sum) => Some(relation.holds(sum)),
            Err(reason) => (reason == NoValue::Undefined).then_some(false),
        })
    }

    /// `Some(true)` if it holds for all values within these bounds, and `Some(false)` if for none.
    #[inline]
    pub(super) fn decide(&self, operand: &impl Fn(usize) -> Interval) -> Option<bool> {
        self.combine(&|relation, sum| {
            let mut is_total = true;
            let Some(sum) = sum.bounds(operand, &mut is_total) else { return Some(false) };
            relation.decide(sum).filter(|&holds| is_total || !holds)
        })
    }

    /// Three-valued logic, where `None` is unknown, over what `compare` makes of each comparison.
    #[inline(always)]
    pub(super) fn combine(&self, compare: &impl Fn(Relation, &Sum) -> Option<bool>) -> Option<bool> {
        match self {
            Self::Compare(relation, sum) => compare(*relation, sum),
            Self::And(parts) => Self::combine_all(parts, false, compare),
            Self::Or(parts) => Self::combine_all(parts, true, compare),
        }
    }

    /// One part that comes to `decisive` decides the whole: `false` for `&&`, and `true` for `||`.
    fn combine_all(parts: &[Self], decisive: bool, compare: &impl Fn(Relation, &Sum) -> Option<bool>) -> Option<bool> {
        let mut outcome = Some(!decisive);
        for part in parts {
            match part.combine(compare) {
                Some(holds) if holds == decisive => return Some(decisive),
                Some(_) => {}
                None => outcome = None,
            }
        }
        outcome
    }

    /// How many mentions of operands it has.
    pub(super) fn size(&self) -> usize {
        let mut size: usize = 0;
        self.each_operand(&mut |_| size += 1);
        size
    }

    /// Visits each mention of an operand.
    pub(super) fn each_operand(&self, visit: &mut impl FnMut(usize)) {
        self.each_sum(&mut |Sum(terms, _)| {
            for (_, factor) in *terms {
                if let Factor::Operand(at) = factor {
                    visit(*at);
                }
            }
        });
    }

    /// Whether it has an `||`, `abs`, `min` or `max`.
    pub(super) fn has_cases(&self) -> bool {
        let mut found: bool = matches!(self, Self::Or(_));
        self.each_sum(&mut |Sum(terms, _)| {
            found |= terms
                .iter()
                .any(|(_, factor)| matches!(factor, Factor::Abs(_) | Factor::Apply(Operator::Min | Operator::Max, ..)))
        });
        found
    }

    /// Whether it has an `==` or a `!=` on more than one operand, which may rule out values between those that it
    /// allows.
    pub(super) fn has_equation(&self) -> bool {
        match self {
            Self::Compare(relation, Sum(terms, _)) => {
                *relation != Relation::AtMost && !matches!(terms, [] | [(_, Factor::Operand(_))])
            }
            Self::And(parts) | Self::Or(parts) => parts.iter().any(Self::has_equation),
        }
    }

    /// Visits each sum, at any depth.
    pub(super) fn each_sum(&self, visit: &mut impl FnMut(&Sum)) {
        match self {
            Self::Compare(_, sum) => sum.each_sum(visit),
            Self::And(parts) | Self::Or(parts) => parts.iter().for_each(|part| part.each_sum(visit)),
        }
    }
}

impl Sum {
    pub(super) fn value(&self, operand: &impl Fn(usize) -> Option<i64>) -> Result<i128, NoValue> {
        let &Self(terms, constant) = self;
        terms.iter().try_fold(constant, |sum, (coefficient, factor)| {
            let term = factor.value(operand)?.checked_mul((*coefficient).into());
            term.and_then(|term| sum.checked_add(term)).ok_or(NoValue::Undecided)
        })
    }

    /// The values that the sum may have. `None` if it is undefined for all values of the operands, as after a division
    /// by zero. Clears `is_total` if it may be undefined for some.
    #[inline]
    pub(super) fn bounds(&self, operand: &impl Fn(usize) -> Interval, is_total: &mut bool) -> Option<Interval> {
        let &Self(terms, constant) = self;
        terms.iter().try_fold(Interval::point(constant), |sum, (coefficient, factor)| {
            let factor =
                if let Factor::Operand(at) = factor { operand(*at) } else { factor.bounds(operand, is_total)? };
            Some(match coefficient {
                1 => sum + factor,
                -1 => sum - factor,
                _ => sum + factor * Interval::point((*coefficient).into()),
            })
        })
    }

    fn each_sum(&self, visit: &mut impl FnMut(&Self)) {
        visit(self);
        let &Self(terms, _) = self;
        for (_, factor) in terms {
            match factor {
                Factor::Operand(_) => {}
                Factor::Abs(sum) | Factor::Square(sum) => sum.each_sum(visit),
                Factor::Apply(_, left, right) => [left, right].iter().for_each(|sum| sum.each_sum(visit)),
            }
        }
    }
}

impl Factor {
    pub(super) fn value(&self, operand: &impl Fn(usize) -> Option<i64>) -> Result<i128, NoValue> {
        match self {
            Self::Operand(at) => operand(*at).map(i128::from),
            Self::Abs(sum) => sum.value(operand)?.checked_abs(),
            Self::Square(sum) => sum.value(operand)?.checked_pow(2),
            Self::Apply(operator, left, right) => match (operator, left.value(operand)?, right.value(operand)?) {
                (Operator::Divide | Operator::Remainder, _, 0) => return Err(NoValue::Undefined),
                (Operator::Power, _, ..0) => return Err(NoValue::Undefined),
                (Operator::Power, base, exponent) => power(base, exponent),
                (Operator::Multiply, left, right) => left.checked_mul(right),
                (Operator::Divide, left, right) => left.checked_div(right),
                (Operator::Remainder, left, right) => left.checked_rem(right),
                (Operator::Min, left, right) => Some(left.min(right)),
                (Operator::Max, left, right) => Some(left.max(right)),
            },
        }
        .ok_or(NoValue::Undecided)
    }

    /// As [`Sum::bounds`].
    #[inline(never)]
    pub(super) fn bounds(&self, operand: &impl Fn(usize) -> Interval, is_total: &mut bool) -> Option<Interval> {
        let bounds = match self {
            Self::Operand(at) => operand(*at),
            Self::Abs(sum) => sum.bounds(operand, is_total)?.abs(),
            Self::Square(sum) => {
                let magnitude = sum.bounds(operand, is_total)?.abs();
                magnitude * magnitude
            }
            Self::Apply(operator, left, right) => {
                let (left, right) = (left.bounds(operand, is_total)?, right.bounds(operand, is_total)?);
                *is_total &= !(matches!(operator, Operator::Divide | Operator::Remainder) && right.contains(0));
                *is_total &= *operator != Operator::Power || right.low >= 0;
                match operator {
                    Operator::Power => left.power(right),
                    Operator::Multiply => left * right,
                    Operator::Divide => left.quotient(right),
                    Operator::Remainder => left.remainder(right),
                    Operator::Min => left.min(right),
                    Operator::Max => left.max(right),
                }
            }
        };
        (!bounds.is_empty()).then_some(bounds)
    }
}
