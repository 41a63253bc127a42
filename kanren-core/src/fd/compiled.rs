//! What `fd!` expands to.

pub use super::formula::{Factor, Formula, Operator, Relation, Sum};
use super::linear::Linear;
use super::nonlinear;
use super::pending::Demand;
use super::propagate::solve_lazily;
use super::variable::IntVar;
use crate::convert::kind::Of;
use crate::machine::{Heap, Machine, Word, tag};
use crate::term::Any;

/// The kinds that may stand before `in`.
#[diagnostic::on_unimplemented(
    message = "`in` needs an integer or a list of integers on its left, not `{Self}`",
    label = "this is not an integer"
)]
pub trait Integers {}

#[diagnostic::do_not_recommend]
impl Integers for i64 {}
#[diagnostic::do_not_recommend]
impl Integers for Any {}
#[diagnostic::do_not_recommend]
impl<Item: Integers> Integers for Vec<Item> {}

/// Checks the kind of what stands before `in`.
pub const fn integers<K: Integers>(_: Of<K>) {}

/// Posts a linear comparison. With at most one operand unknown it is usually plain arithmetic, done in place.
#[inline(always)]
pub fn linear<const N: usize>(
    machine: &mut Machine,
    operands: [Word; N],
    relation: Relation,
    coefficients: &'static [i64; N],
    constant: i128,
) -> bool {
    'known: {
        let (Ok(mut sum), mut open) = (i64::try_from(constant), None) else { break 'known };
        for at in 0..N {
            let operand = machine.walk(operands[at]);
            if operand.tag() == tag::INT {
                let term = coefficients[at].checked_mul(operand.as_small());
                let Some(total) = term.and_then(|term| sum.checked_add(term)) else { break 'known };
                sum = total;
            } else if relation == Relation::Equals && matches!(coefficients[at], 1 | -1) && open.is_none() {
                open = Some((operand, coefficients[at]));
            } else {
                break 'known;
            }
        }
        let Some((operand, sign)) = open else { return relation.holds(sum.into()) };
        let value = sum.wrapping_mul(-sign);
        if operand.is_var() && Word::small(value).as_small() == value {
            return machine.bind(operand, Word::small(value));
        }
    }
    post_linear(machine, &{ operands }, relation, coefficients, constant)
}

#[inline(never)]
fn post_linear(machine: &mut Machine, operands: &[Word], relation: Relation, factors: &[i64], constant: i128) -> bool {
    let terms = factors.iter().copied().zip(operands.iter().copied());
    solve_lazily(machine, |solver| Linear::post_terms(solver, relation, terms, constant))
}

/// The value of an operand, if it is known and small.
#[inline(always)]
pub fn known(heap: &Heap, operand: Word) -> Option<i64> {
    Some(heap.walk(operand)).filter(|word| word.tag() == tag::INT).map(Word::as_small)
}

/// A value as an operand, if it is small.
#[inline(always)]
pub fn small(value: i64) -> Option<Word> {
    Some(Word::small(value)).filter(|word| word.as_small() == value)
}

/// Posts any formula.
pub fn formula(machine: &mut Machine, operands: &[Word], formula: &'static Formula) -> bool {
    let may_be_integer = |&operand: &Word| {
        let operand = machine.walk(operand);
        operand.is_var() || machine.as_int(operand).is_some()
    };
    operands.iter().all(may_be_integer)
        && solve_lazily(machine, |solver| {
            // An operand that makes no difference is an integer all the same.
            nonlinear::post(solver, formula, operands)
                && operands.iter().all(|&x| !solver.walk(x).is_var() || IntVar::of(solver, x).is_some())
        })
}

/// `subject in low..high` or `low..=high`. A wildcard stands for an end that is left out.
pub fn within(machine: &mut Machine, terms: [Word; 3], is_inclusive: bool) -> bool {
    let demand = if is_inclusive { Demand::InclusiveRange } else { Demand::Range };
    is_within(machine, terms, is_inclusive)
        .unwrap_or_else(|| solve_lazily(machine, |solver| demand.post(solver, terms)))
}

/// The verdict of [`within`], if its terms are known and small.
#[inline]
pub fn is_within(heap: &Heap, [subject, low, high]: [Word; 3], is_inclusive: bool) -> Option<bool> {
    let end = |end: Word, none: i64| if end == Word::WILDCARD { Some(none) } else { known(heap, end) };
    let (subject, low, high) = (known(heap, subject)?, end(low, i64::MIN)?, end(high, i64::MAX)?);
    Some(low <= subject && subject - i64::from(is_inclusive) < high)
}

/// `subject in list`.
pub fn among(machine: &mut Machine, [subject, list]: [Word; 2]) -> bool {
    solve_lazily(machine, |solver| Demand::Choices.post(solver, [list, subject, Word::NIL]))
}
