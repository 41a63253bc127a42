//! From what a formula must come to, back down to what its operands can be (the HC4 algorithm of Benhamou et al.).
//!
//! For `x * y - 6 == 0` with both in `2..=9`, the sum must be 0. So its one *factor*, `x * y`, must be 6, and so each
//! side is at most 3. This works on a slice of the operands' bounds alone; `nonlinear.rs` narrows the domains to match.

use super::formula::{Factor, Formula, Operator, Relation, Sum};
use super::interval::{INFINITY, Interval};
use super::ranges::Ranges;

/// Narrows the bounds of the operands so that `sum` can be in `relation` to zero. `None` if it cannot.
pub(super) fn narrow(relation: Relation, sum: &Sum, operands: &mut [Interval]) -> Option<()> {
    let target = match relation {
        Relation::Equals => Interval::point(0),
        Relation::Differs => Interval::ALL,
        Relation::AtMost => Interval::at_most(0),
    };
    narrow_sum(sum, target, operands)
}

/// A set that holds every value of the operand `at` for which `formula` can hold.
pub(super) fn project(formula: &Formula, at: usize, operands: &[Interval]) -> Ranges {
    match formula {
        Formula::Compare(relation, sum) => {
            let mut narrowed = operands.to_vec();
            narrow(*relation, sum, &mut narrowed).map_or(Interval::EMPTY, |()| narrowed[at]).into()
        }
        Formula::And(parts) => (parts.iter())
            .fold(operands[at].into(), |common: Ranges, part| common.meet(project(part, at, operands).parts())),
        Formula::Or(parts) => {
            let mut values: Vec<Interval> = Vec::new();
            for part in parts.iter().filter(|part| part.decide(&|at| operands[at]) != Some(false)) {
                values.extend_from_slice(project(part, at, operands).parts());
            }
            Ranges::union_of(values)
        }
    }
}

fn bounds(sum: &Sum, operands: &[Interval]) -> Option<Interval> {
    sum.bounds(&|at| operands[at], &mut true)
}

/// Narrows `operands` so that the sum can be in `target`. `None` if it cannot.
fn narrow_sum(&Sum(addends, constant): &Sum, target: Interval, operands: &mut [Interval]) -> Option<()> {
    if target.is_empty() {
        return None;
    }
    // Each factor's bounds, and those of the sum of all that comes before it.
    let (mut terms, mut before) = (Vec::with_capacity(addends.len()), Interval::point(constant));
    for (coefficient, factor) in addends {
        let own = factor.bounds(&|at| operands[at], &mut true)?;
        terms.push((own, before));
        before = before + own * Interval::point((*coefficient).into());
    }
    if before.meet(target).is_empty() {
        return None;
    }
    let mut rest = target;
    for ((coefficient, factor), (own, before)) in addends.iter().zip(terms).rev() {
        let coefficient = Interval::point((*coefficient).into());
        narrow_factor(factor, own.factors(rest - before, coefficient), operands)?;
        rest = rest - own * coefficient;
    }
    Some(())
}

fn narrow_factor(factor: &Factor, target: Interval, operands: &mut [Interval]) -> Option<()> {
    if target.is_empty() {
        return None;
    }
    match factor {
        Factor::Operand(at) => {
            operands[*at] = operands[*at].meet(target);
            if operands[*at].is_empty() { None } else { Some(()) }
        }
        Factor::Abs(sum) => narrow_sum(sum, bounds(sum, operands)?.with_magnitude(target), operands),
        Factor::Square(sum) => narrow_sum(sum, bounds(sum, operands)?.with_magnitude(target.roots()), operands),
        Factor::Apply(operator, left, right) => {
            let (x, y) = (bounds(left, operands)?, bounds(right, operands)?);
            let [x, y] = match operator {
                Operator::Multiply => [x.factors(target, y), y.factors(target, x)],
                Operator::Divide => of_quotient(x, y, target),
                Operator::Remainder => of_remainder(x, y, target),
                Operator::Power => of_power(x, y.meet(Interval::at_least(0)), target),
                Operator::Min => of_minimum(x, y, target),
                Operator::Max => of_minimum(-x, -y, -target).map(|side| -side),
            };
            narrow_sum(left, x, operands)?;
            narrow_sum(right, y, operands)
        }
    }
}

/// Bounds on the two arguments of an operation, from its result. So are the three functions below.
fn of_minimum(x: Interval, y: Interval, minimum: Interval) -> [Interval; 2] {
    [y, x].map(|other| if other.low > minimum.high { minimum } else { Interval::at_least(minimum.low) })
}

fn of_power(base: Interval, exponent: Interval, power: Interval) -> [Interval; 2] {
    let (size, least_base): (Interval, i128) = (power.abs(), base.abs().low);
    let most: i128 = match least_base > 1 && size.high < INFINITY {
        true => size.high.checked_ilog(least_base).map_or(-1, i128::from),
        false => INFINITY,
    };
    let exponent: Interval = exponent.meet(Interval::new((size.low > 1).into(), most));
    [if exponent.is_empty() { base } else { base.bases(power, exponent) }, exponent]
}

fn of_quotient(dividend: Interval, divisor: Interval, quotient: Interval) -> [Interval; 2] {
    // The dividend is the product plus a remainder of its own sign.
    let (product, slack) = (quotient * divisor, divisor.largest_remainder());
    let remainder = Interval::new(if product.low > 0 { 0 } else { -slack }, if product.high < 0 { 0 } else { slack });
    let (size, times) = (dividend.abs(), quotient.abs());
    let least = size.quotient(times + Interval::point(1)).low + 1;
    let most = if times.low > 0 { size.quotient(times).high } else { INFINITY };
    [product + remainder, divisor.with_magnitude(Interval::new(least, most))]
}

fn of_remainder(dividend: Interval, divisor: Interval, remainder: Interval) -> [Interval; 2] {
    let size = divisor.abs();
    // The least dividend from `low` on that may leave such a remainder. Mirrored, it gives the greatest.
    let raised = |low: i128, remainder: Interval| {
        let low = if remainder.low > 0 { low.max(remainder.low) } else { low };
        if !size.is_point() || size.low == 0 || low == -INFINITY {
            return low;
        }
        // Goes on to where the remainder next comes into range, or starts again.
        match low % size.low {
            now if now < remainder.low => low + remainder.low - now,
            now if now > remainder.high => low - now + if low < 0 { 1 } else { size.low },
            _ => low,
        }
    };
    let dividend = Interval::new(raised(dividend.low, remainder), -raised(-dividend.high, -remainder));
    [dividend, divisor.with_magnitude(Interval::at_least(remainder.abs().low + 1))]
}
