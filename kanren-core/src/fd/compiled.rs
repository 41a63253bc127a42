//! What `fd!` expands to. A function that takes the `Machine` posts a constraint, and gives `false` if that cannot hold
//! or after raising an error. One that takes only the `Heap` is a shortcut for known operands, and gives `None` for
//! others.
//!
//! A *kind* is the Rust type that stands for a term's type in the checks that the macros write, such as `i64` for any
//! integer. An integer is *small* if it fits in a word.

use super::declare::impose_types;
use super::enumeration::Enumeration;
pub use super::formula::{Factor, Formula, Operator, Relation, Sum};
use super::linear::Linear;
use super::nonlinear;
use super::ordinal::{self, to_integers};
use super::pending::{Demand, Request};
use super::propagate::solve_lazily;
use super::solver::Solver;
use super::variable::{IntVar, integer};
use crate::convert::kind::{Of, of};
use crate::machine::{Heap, Machine, Word, tag};
use crate::search::Search;
use crate::term::{Any, Site};

/// The kinds that `fd!` compares.
#[diagnostic::on_unimplemented(
    message = "`fd!` works on integers, `bool`s and enums without fields, not on `{Self}`",
    label = "this is none of those",
    note = "to compare other terms, write `==` or `!=` outside `fd!`"
)]
pub trait Ordinal {}

#[diagnostic::do_not_recommend]
impl Ordinal for i64 {}
#[diagnostic::do_not_recommend]
impl Ordinal for bool {}
#[diagnostic::do_not_recommend]
impl Ordinal for Any {}

/// The kinds that may stand before `in`.
#[diagnostic::on_unimplemented(
    message = "`in` needs an integer, a `bool`, an enum without fields, or a list of those, not `{Self}`",
    label = "this is none of those"
)]
pub trait Subject {
    /// What the innermost lists hold.
    type Item;
    /// How many levels of lists are sure to lie around the items.
    const DEPTH: u32;
}

#[diagnostic::do_not_recommend]
impl<K: Ordinal> Subject for K {
    type Item = K;
    const DEPTH: u32 = 0;
}

#[diagnostic::do_not_recommend]
impl<K: Subject> Subject for Vec<K> {
    type Item = K::Item;
    const DEPTH: u32 = K::DEPTH + 1;
}

/// Checks the kind of an operand that is compared or cast.
pub const fn ordinal<K: Ordinal>(_: Of<K>) {}

/// Checks the kind of what stands beside `in`, and gives its depth and the kind of its items.
pub const fn subject<K: Subject>(_: Of<K>) -> (&'static u32, Of<K::Item>) {
    (const { &K::DEPTH }, of())
}

/// The kind of a list of these.
pub const fn list<K>(_: Of<K>) -> Of<Vec<K>> {
    of()
}

/// Posts a linear comparison. With at most one operand unknown it is usually plain arithmetic, done in place. If the
/// operands `are_compared` with each other, as in `a < b`, they may be values of an enumeration.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn linear<const N: usize>(
    machine: &mut Machine,
    site: &'static Site,
    operands: [Word; N],
    relation: Relation,
    coefficients: &'static [i64; N],
    constant: i128,
    are_compared: bool,
) -> bool {
    'known: {
        // `open` is the one operand that is not a small integer, with its coefficient.
        let (Ok(mut sum), mut open) = (i64::try_from(constant), None) else { break 'known };
        for at in 0..N {
            let operand = machine.walk(operands[at]);
            if operand.tag() == tag::INT {
                let Some(total) = add_product(sum, coefficients[at], operand.as_small()) else { break 'known };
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
            return machine.bind(operand, Word::small(value)) || machine.blame(site);
        }
    }
    post_linear(machine, site, &mut { operands }, relation, coefficients, constant, are_compared)
}

#[inline(never)]
fn post_linear(
    machine: &mut Machine,
    site: &'static Site,
    operands: &mut [Word],
    relation: Relation,
    coefficients: &[i64],
    constant: i128,
    are_compared: bool,
) -> bool {
    post(machine, site, |solver| {
        (!are_compared || to_integers(solver, operands))
            && Linear::post_terms(
                solver,
                relation,
                coefficients.iter().copied().zip(operands.iter().copied()),
                constant,
            )
    })
}

#[inline(always)]
fn post(machine: &mut Machine, site: &'static Site, constraint: impl FnOnce(&mut Solver) -> bool) -> bool {
    impose_types(machine) && machine.posting(Some(site), |machine| solve_lazily(machine, constraint))
}

/// Runs `goal` with integers in place of the `operands` that are values of an enumeration. Each of `classes` has the
/// positions of operands that the goal only compares with one another.
#[inline(never)]
pub fn on_integers<const N: usize>(
    search: &mut Search,
    site: &'static Site,
    mut operands: [Word; N],
    classes: &[&[usize]],
    goal: impl FnOnce(&mut Search, [Word; N]) -> bool,
) -> bool {
    let machine: &mut Machine = &mut search.machine;
    let is_plain = |operand: Word| operand.tag() == tag::INT || operand.is_var() && !machine.may_have_types();
    (operands.iter().all(|&operand| is_plain(machine.walk(operand))) || convert(machine, site, &mut operands, classes))
        && goal(search, operands)
}

fn convert(machine: &mut Machine, site: &'static Site, operands: &mut [Word], classes: &[&[usize]]) -> bool {
    classes.iter().all(|positions| {
        let mut class: Vec<Word> = positions.iter().map(|&at| operands[at]).collect();
        let holds: bool = post(machine, site, |solver| to_integers(solver, &mut class));
        positions.iter().zip(class).for_each(|(&at, operand)| operands[at] = operand);
        holds
    })
}

/// `operand as i64`, if that is known and small. If it `is_condition`, it must be a `bool`.
#[inline]
pub fn known_cast(heap: &Heap, operand: Word, is_condition: bool) -> Option<Word> {
    match Enumeration::of_value(heap.walk(operand)) {
        Some((own, position)) if !is_condition || own == Enumeration::Bool => small(own.discriminant(position)),
        _ => small(known(heap, operand).filter(|_| !is_condition)?),
    }
}

/// `base.pow(exponent)`, if that is defined and fits.
#[inline]
pub fn power(base: i64, exponent: i64) -> Option<i64> {
    base.checked_pow(exponent.try_into().ok()?)
}

/// Makes the second word the first `as i64`. If the first `is_condition`, it must be a `bool`.
pub fn cast(machine: &mut Machine, site: &'static Site, words: [Word; 2], is_condition: bool) -> bool {
    post(machine, site, |solver| ordinal::cast(solver, words, is_condition))
}

/// The value of an operand, if it is known and small.
#[inline(always)]
pub fn known(heap: &Heap, operand: Word) -> Option<i64> {
    let word: Word = heap.walk(operand);
    if word.tag() == tag::INT { Some(word.as_small()) } else { None }
}

/// Whether a linear sum has this `relation` to zero, if that takes only small integers.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn holds<const N: usize>(relation: Relation, heap: &Heap, terms: [(i64, Word); N], constant: i64) -> Option<bool> {
    Some(relation.holds(total(heap, terms, constant)?.into()))
}

/// A linear sum times `sign` as an operand, if that takes only small integers.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn solve<const N: usize>(sign: i64, heap: &Heap, terms: [(i64, Word); N], constant: i64) -> Option<Word> {
    small(total(heap, terms, constant)?.checked_mul(sign)?)
}

/// Without optimisation each `?` and each step of a `for` is a call, and most programs that compute spend their time here.
#[inline(always)]
#[allow(clippy::question_mark, reason = "as above")]
fn total<const N: usize>(heap: &Heap, terms: [(i64, Word); N], constant: i64) -> Option<i64> {
    let (mut sum, mut at) = (constant, 0);
    while at < N {
        let (coefficient, operand): (i64, Word) = terms[at];
        let Some(value) = known(heap, operand) else { return None };
        let Some(next) = add_product(sum, coefficient, value) else { return None };
        (sum, at) = (next, at + 1);
    }
    Some(sum)
}

/// `sum + coefficient * value`, unless that overflows.
#[inline(always)]
fn add_product(sum: i64, coefficient: i64, value: i64) -> Option<i64> {
    match coefficient {
        1 => sum.checked_add(value),
        -1 => sum.checked_sub(value),
        _ => sum.checked_add(coefficient.checked_mul(value)?),
    }
}

/// A value as an operand, if it is small.
#[inline(always)]
pub fn small(value: i64) -> Option<Word> {
    let word: Word = Word::small(value);
    if word.as_small() == value { Some(word) } else { None }
}

/// Posts any formula.
pub fn formula(machine: &mut Machine, site: &'static Site, operands: &[Word], formula: &'static Formula) -> bool {
    // An operand that makes no difference must be an integer all the same.
    post(machine, site, |solver| {
        let operands: Vec<Word> = operands.iter().map(|&operand| solver.walk(operand)).collect();
        operands.iter().all(|&x| x.is_var() || integer(solver, x).is_some())
            && nonlinear::post(solver, formula, &operands)
            && operands.iter().all(|&x| !solver.walk(x).is_var() || IntVar::of(solver, x).is_some())
    })
}

/// `subject in low..high` or `low..=high`. A wildcard stands for an end that is left out. `depth` is that of the
/// subject's [kind](Subject).
pub fn within(machine: &mut Machine, site: &'static Site, words: [Word; 3], is_inclusive: bool, &depth: &u32) -> bool {
    let demand = if is_inclusive { Demand::InclusiveRange } else { Demand::Range };
    let request: Request = Request { depth, ..Request::new(demand, words) };
    is_within(machine, words, is_inclusive).unwrap_or_else(|| post(machine, site, |solver| request.post(solver)))
}

/// Whether [`within`] holds, if its terms are known and small.
#[inline]
pub fn is_within(heap: &Heap, [subject, low, high]: [Word; 3], is_inclusive: bool) -> Option<bool> {
    let end = |end: Word, none: i64| if end == Word::WILDCARD { Some(none) } else { known(heap, end) };
    let (subject, low, high) = (known(heap, subject)?, end(low, i64::MIN)?, end(high, i64::MAX)?);
    Some(low <= subject && subject - i64::from(is_inclusive) < high)
}

/// `subject in 0..`, for unsigned integers under `depth` levels of lists. With no `depth`, the type is not unsigned.
#[inline(always)]
pub fn not_negative(depth: &Option<u32>, machine: &mut Machine, site: &'static Site, subject: Word) -> bool {
    let Some(depth) = depth else { return true };
    within(machine, site, [subject, Word::small(0), Word::WILDCARD], false, depth)
}

/// Whether [`not_negative`] holds, if that is plain already.
#[inline(always)]
pub fn is_not_negative(depth: &Option<u32>, heap: &Heap, subject: Word) -> Option<bool> {
    if depth.is_some() { Some(known(heap, subject)? >= 0) } else { Some(true) }
}

/// `subject in list`.
pub fn among(machine: &mut Machine, site: &'static Site, [subject, list]: [Word; 2], &depth: &u32) -> bool {
    let request: Request = Request { depth, ..Request::new(Demand::Choices, [list, subject, Word::NIL]) };
    post(machine, site, |solver| request.post(solver))
}
