//! `fd::distinct`. Its state is the list of the variables whose values have not been taken from the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::domain::BITS;
use super::interval::Interval;
use super::matching::keep_matchable;
use super::propagator::{Kind, Propagator, event};
use super::ranges::{Ranges, ones};
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Key, Word};

/// A longer list is not looked through again for each change short of [`event::PROGRESS`].
const LONG: usize = 256;

pub(super) fn post(solver: &mut Solver, items: &[Word]) -> Option<Propagator> {
    let integers = IntVar::of_each(solver, items)?;
    let mut seen = FxHashSet::with_capacity_and_hasher(integers.len(), Default::default());
    if !integers.iter().all(|&integer| seen.insert(integer)) {
        return None;
    }
    let list = solver.list(&integers, Word::NIL);
    let propagator = solver.start(Kind::Distinct, list, []);
    let events: i64 = if integers.len() > LONG { event::PROGRESS } else { event::ANY };
    integers.into_iter().for_each(|integer| IntVar::from_word(integer).subscribe(solver, propagator, events));
    Some(propagator)
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let (mut open, mut sets, mut count) = ([Word::NIL; BITS as usize], [0; BITS as usize], 0);
    let (mut list, mut taken) = (propagator.state(solver).unwrap_or(Word::NIL), 0);
    while list.is(Key::PAIR) {
        let [integer, rest] = solver.fields(list);
        let Some(bits) = IntVar::from_word(integer).domain(solver).bits() else { return run_wide(solver, propagator) };
        if bits & (bits - 1) != 0 && count < open.len() {
            (open[count], sets[count], count) = (integer, bits, count + 1);
        } else if bits & (bits - 1) != 0 || taken & bits != 0 {
            return false;
        } else {
            taken |= bits;
        }
        list = rest;
    }
    let sets = &mut sets[..count];
    sets.iter_mut().for_each(|set| *set &= !taken);
    if !keep_matchable(sets) {
        return false;
    }
    // A second run would find nothing new, so these changes need not wake this propagator.
    propagator.set_scheduled(solver, true);
    for (&integer, &set) in open.iter().zip(&*sets) {
        let old = IntVar::from_word(integer).domain(solver).bits().unwrap_or_default();
        IntVar::from_word(integer).replace_bits(solver, old, set);
    }
    propagator.set_scheduled(solver, false);
    sets.iter().any(|set| set & (set - 1) != 0) || propagator.finish(solver)
}

/// For domains that are not all bit sets.
fn run_wide(solver: &mut Solver, propagator: Propagator) -> bool {
    let (mut open, mut taken) = (Vec::new(), Vec::new());
    // What follows the last fixed variable can stay as it is.
    let (mut list, mut unchanged): (Word, (usize, Word)) =
        (propagator.state(solver).unwrap_or(Word::NIL), (0, Word::NIL));
    while list.is(Key::PAIR) {
        let [integer, rest] = solver.fields(list);
        if let Some(value) = IntVar::from_word(integer).value(solver) {
            taken.push(value);
            unchanged = (open.len(), rest);
        } else {
            open.push(integer);
        }
        list = rest;
    }
    if !solver.charge(open.len() + taken.len()) {
        return false;
    }
    if taken.is_empty() {
        return open.len() < 2 || fit_their_values(solver, &open);
    }
    taken.sort_unstable();
    if taken.windows(2).any(|pair| pair[0] == pair[1]) {
        return false;
    }
    let list = solver.list(&open[..unchanged.0], unchanged.1);
    propagator.set_state(solver, Some(list));
    if open.len() < 2 {
        propagator.finish(solver);
    } else if !propagator.is_scheduled(solver) {
        solver.schedule(propagator);
    }
    if let [value] = taken[..] {
        return open.iter().all(|&integer| IntVar::from_word(integer).remove(solver, value.into()));
    }
    let free = Ranges::without_all(taken);
    open.iter().all(|&integer| IntVar::from_word(integer).intersect(solver, free.parts()))
}

/// Looks for pigeonholes. A variable with more values than there are variables is never in one.
fn fit_their_values(solver: &mut Solver, open: &[Word]) -> bool {
    let (count, mut least, mut fewer, mut as_many): (u64, u64, u64, u64) = (open.len() as u64, u64::MAX, 0, 0);
    for size in open.iter().map(|&integer| IntVar::from_word(integer).domain(solver).size(solver)) {
        (least, fewer, as_many) =
            (least.min(size), fewer + u64::from(size < count), as_many + u64::from(size == count));
    }
    // There are too many to prune, and only those with fewer values than there are variables can run short.
    if fewer + as_many > BITS as u64 && least >= fewer {
        return true;
    }
    let is_tight = |integer: &IntVar| integer.domain(solver).size(solver) <= count;
    let tight: Vec<IntVar> = open.iter().map(|&integer| IntVar::from_word(integer)).filter(is_tight).collect();
    let domains: Vec<Ranges> = tight.iter().map(|integer| integer.domain(solver).ranges(solver)).collect();
    let union: Ranges = domains.iter().flat_map(Ranges::parts).copied().collect();
    if union.size() > BITS.into() || tight.len() > BITS as usize {
        return union.size() >= tight.len() as i128 && fit_their_bounds(domains.iter().map(Ranges::bounds).collect());
    }
    // Few enough values to number them, and to treat the domains as bit sets.
    let values: Vec<i128> = union.values().collect();
    let rank = |value| values.partition_point(|&other| other < value);
    let old: Vec<u64> = domains.iter().map(|domain| domain.values().map(|value| 1 << rank(value)).sum()).collect();
    let mut new = old.clone();
    keep_matchable(&mut new)
        && (0..tight.len())
            .all(|at| ones(old[at] ^ new[at]).all(|gone| tight[at].remove(solver, values[gone as usize])))
}

/// Whether each interval can have a value of its own: each value in turn goes to the interval that ends first.
fn fit_their_bounds(mut intervals: Vec<Interval>) -> bool {
    intervals.sort_unstable_by_key(|interval| Reverse(interval.low));
    let (mut ends, mut value) = (BinaryHeap::new(), i128::MIN);
    loop {
        if let (true, Some(next)) = (ends.is_empty(), intervals.last()) {
            value = next.low;
        }
        while let Some(started) = intervals.pop_if(|interval| interval.low <= value) {
            ends.push(Reverse(started.high));
        }
        match ends.pop() {
            Some(Reverse(end)) if end >= value => value += 1,
            unserved => return unserved.is_none(),
        }
    }
}

pub(super) fn operands(heap: &Heap, propagator: Propagator) -> impl Iterator<Item = IntVar> {
    IntVar::listed(heap, propagator.state(heap).unwrap_or(Word::NIL))
}
