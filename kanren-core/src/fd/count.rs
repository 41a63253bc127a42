//! `fd::count`: the total lies between the number of items that are the value and the number that still may be. This is
//! the cardinality operator of Van Hentenryck and Deville (1991). Counts of known values over one list become one
//! [`cardinality`] propagator.

use super::cardinality;
use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Word, record};

/// A value that is not known yet is tried one candidate at a time, if it has at most this many.
const MAX_CANDIDATES: u64 = 64;

record! {
    /// The body of the propagator.
    struct Count {
        value: IntVar,
        total: IntVar,
        /// A list of integer variables.
        items: Word,
    }
}

/// `operands` are the total, the value, and then the items.
pub(super) fn post(solver: &mut Solver, operands: &[Word]) -> bool {
    let Some(all) = IntVar::of_each(solver, operands) else { return false };
    let (total, value) = (IntVar::from_word(all[0]), IntVar::from_word(all[1]));
    if !total.restrict(solver, Interval::new(0, all.len() as i128 - 2)) {
        return false;
    }
    if let Some(other) = value.value(solver).and_then(|_| count_over(solver, &all[2..])) {
        return join(solver, other, value, total);
    }
    let items: Word = solver.list(&all[2..], Word::NIL);
    let propagator: Propagator = solver.start(Kind::Count, Word::NIL, Count { value, total, items });
    all.iter().for_each(|&integer| IntVar::from_word(integer).subscribe(solver, propagator, event::ANY));
    true
}

/// The propagator that counts known values among the same `items`, if there is one.
fn count_over(heap: &Heap, items: &[Word]) -> Option<Propagator> {
    let items = || items.iter().map(|&item| IntVar::from_word(item));
    // Each mention of a constant has a record of its own, so fixed items are compared by value.
    let key = |item: IntVar| item.value(heap).ok_or(item);
    items().find(|item| item.value(heap).is_none())?.propagators(heap).find(|other| {
        let list: Word = match other.kind() {
            Kind::Cardinality => other.body(heap),
            Kind::Count if other.body::<Count>(heap).value.value(heap).is_some() => other.body::<Count>(heap).items,
            _ => return false,
        };
        IntVar::listed(heap, list).map(key).eq(items().map(key))
    })
}

/// Adds this count to `other`, which first becomes a [`cardinality`] propagator if it is a single count.
fn join(solver: &mut Solver, mut other: Propagator, value: IntVar, total: IntVar) -> bool {
    if other.kind() == Kind::Count {
        let first: Count = other.body(solver);
        other.finish(solver);
        other = cardinality::start(solver, first.items, first.value, first.total);
    }
    cardinality::add(solver, other, value, total)
}

/// The interval from how many of `items` must be `value` to how many may.
fn occurrences(heap: &Heap, items: Word, value: i128) -> Interval {
    let mut count: Interval = Interval::point(0);
    for item in IntVar::listed(heap, items).filter(|item| item.domain(heap).contains(heap, value)) {
        count.low += i128::from(item.value(heap).is_some());
        count.high += 1;
    }
    count
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let Count { value, total, items } = propagator.body(solver);
    let length: usize = solver.items(items).count();
    let Some(value) = value.value(solver).map(i128::from) else {
        return narrow_value(solver, Count { value, total, items }, length);
    };
    let possible: Interval = occurrences(solver, items, value);
    let wanted: Interval = total.bounds(solver).meet(possible);
    if !solver.charge(length) || wanted.is_empty() {
        return false;
    }
    if wanted.high > possible.low && wanted.low < possible.high {
        return total.restrict(solver, wanted);
    }
    // Either no more items may have the value, or all that can must. The total may be one of them, so it is narrowed
    // after they are listed.
    let is_candidate = |item: &IntVar| item.value(solver).is_none() && item.domain(solver).contains(solver, value);
    let candidates: Vec<IntVar> = IntVar::listed(solver, items).filter(is_candidate).collect();
    propagator.finish(solver);
    total.restrict(solver, wanted)
        && candidates.into_iter().all(|item| match wanted.high == possible.low {
            true => item.remove(solver, value),
            false => item.restrict(solver, Interval::point(value)),
        })
}

/// Takes from an unknown value the candidates that the total rules out.
fn narrow_value(solver: &mut Solver, Count { value, total, items }: Count, length: usize) -> bool {
    let size: u64 = value.domain(solver).size(solver);
    if size > MAX_CANDIDATES {
        // A value that occurs is one that some item may have.
        let hull = IntVar::listed(solver, items).fold(Interval::EMPTY, |hull, item| hull.hull(item.bounds(solver)));
        return solver.charge(length) && (total.bounds(solver).low == 0 || value.restrict(solver, hull));
    }
    let is_ruled_out = |&candidate: &i128| occurrences(solver, items, candidate).meet(total.bounds(solver)).is_empty();
    let ruled_out: Vec<i128> = value.domain(solver).ranges(solver).values().filter(is_ruled_out).collect();
    solver.charge(length * size as usize) && ruled_out.into_iter().all(|candidate| value.remove(solver, candidate))
}

pub(super) fn operands(heap: &Heap, propagator: Propagator) -> Vec<IntVar> {
    let Count { value, total, items } = propagator.body(heap);
    [total, value].into_iter().chain(IntVar::listed(heap, items)).collect()
}
