//! Comparing the costs of a table that keeps the best, where they lie in the heap.
//!
//! A cost may hold a whole path. Copying it out to compare it would make a long route quadratic.

use std::cmp::Ordering;

use crate::machine::{Heap, Key, Machine, Word, tag};
use crate::term::{Constructor, Error, Term};

/// As [`Term::rank_against`], for two walked, ground words. `None` after raising an error.
#[inline]
pub(super) fn compare(machine: &mut Machine, ours: Word, theirs: Word) -> Option<Ordering> {
    if ours.tag() == tag::INT && theirs.tag() == tag::INT {
        return Some(ours.as_small().cmp(&theirs.as_small()));
    }
    // Both terms are walked from the left, with fields in declared order, until they differ.
    let mut order: Result<Ordering, Error> = Ok(Ordering::Equal);
    machine.traverse([ours, theirs], |machine, walk, [ours, theirs]| {
        if ours == theirs {
            return true;
        }
        if !(ours.has_subterms() && theirs.is(ours.key())) {
            order = outermost(machine, ours).rank_against(&outermost(machine, theirs));
        } else if let Some(Constructor { places: Some(places), .. }) = constructor(ours) {
            for &at in places.iter().rev() {
                walk.push([machine.field(ours, at.into()), machine.field(theirs, at.into())]);
            }
        } else {
            walk.enter(machine, [ours, theirs], |_, [ours, theirs]| ours != theirs);
        }
        matches!(order, Ok(Ordering::Equal))
    });
    machine.or_raise(order).filter(|_| !machine.has_fault())
}

/// A number that rises with the ground `cost`, as far as its first part tells. Only speed depends on it. `None` after
/// raising an error, if that part is a NaN.
#[inline]
pub(super) fn rank(machine: &mut Machine, mut cost: Word) -> Option<i64> {
    while cost.has_subterms() {
        cost = machine.walk(machine.field(cost, constructor(cost).map_or(0, |declared| declared.place(0))));
    }
    let number: f64 = match machine.as_int(cost).map(|value| value as f64).or_else(|| machine.as_float(cost)) {
        Some(number) if number.is_nan() => return machine.or_raise(Err(Error::nan_has_no_rank())),
        Some(number) => number,
        None if cost.is(Key::BEYOND_I64) => machine.export_atom(cost).get::<i128>().map_or(f64::MAX, |n| n as f64),
        None => constructor(cost).and_then(Constructor::declaration).map_or(0.0, |variant| variant.rank as f64),
    };
    // These bits sort as `f64::total_cmp` does.
    let bits: i64 = number.to_bits().cast_signed();
    Some(if bits < 0 { bits ^ i64::MAX } else { bits })
}

/// The constructor of a struct or a variant, with its fields in declared order.
fn constructor(word: Word) -> Option<&'static Constructor> {
    (word.is_compound() && word.id() >= Constructor::FIRST_ID).then(|| Constructor::by_id(word.id()).as_declared())
}

/// An atom itself, or a compound with a variable for each field.
fn outermost(heap: &Heap, word: Word) -> Term {
    if !word.has_subterms() {
        return heap.export_atom(word);
    }
    let fields = std::iter::repeat_with(Term::var).take(word.arity());
    match constructor(word) {
        Some(constructor) => Term::data(constructor, fields.collect()),
        None if word.is(Key::PAIR) => Term::list_with_tail([Term::var()], Term::var()),
        None => Term::tuple(fields),
    }
}
