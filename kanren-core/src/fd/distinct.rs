//! The propagator of `fd::distinct`. Its state lists the variables whose values have not been taken from the others.
//!
//! Where all the values lie within 58 of each other, each domain is a set of bits and `matching.rs` removes every
//! impossible value. Otherwise it removes the values of *fixed* variables, which have one left, from the *open* ones,
//! and looks for pigeonholes: more variables than they have values. A `bool` result is `false` on failure.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::domain::{BITS, Domain, bit_range, is_chunkable};
use super::interval::Interval;
use super::matching::keep_matchable;
use super::propagator::{Kind, Propagator, event};
use super::ranges::{Ranges, each_run, ones, sort_by_low};
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Key, Word};

/// A longer list is not looked through again for each change short of [`event::PROGRESS`].
const LONG: usize = 256;
/// Among bit sets, this many variables whose values have been taken may stay in the list.
const MAX_STALE: u32 = 3;

/// `None` if a variable is there twice or can be no integer, or after raising an error.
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
    let narrow = |solver: &mut Solver, integer: IntVar, old: u64, new: u64| integer.replace_bits(solver, old, new);
    run_on_bits(solver, propagator, |_, domain| domain.bits(), narrow)
        .unwrap_or_else(|| run_shifted(solver, propagator))
}

/// For values that are not in `0..58`, but may be as close together.
#[inline(never)]
fn run_shifted(solver: &mut Solver, propagator: Propagator) -> bool {
    let domains = operands(solver, propagator).map(|integer| integer.domain(solver));
    let outcome: Option<bool> = hull(solver, domains, |low, high| high - low < BITS).and_then(|(origin, _)| {
        let narrow = |solver: &mut Solver, integer: IntVar, _, new: u64| {
            integer.retain(solver, |heap, from| Domain::of_bits(new).chunk(heap, from - origin))
        };
        run_on_bits(solver, propagator, |heap, domain| Some(domain.chunk(heap, origin)), narrow)
    });
    outcome.unwrap_or_else(|| run_wide(solver, propagator))
}

/// Removes every impossible value, if `bits_of` makes a bit set of each domain. `narrow` gets the old set and the new.
/// `None`, with nothing done, if some domain has no such set.
#[inline(always)]
fn run_on_bits(
    solver: &mut Solver,
    propagator: Propagator,
    bits_of: impl Fn(&Heap, Domain) -> Option<u64>,
    narrow: impl Fn(&mut Solver, IntVar, u64, u64) -> bool,
) -> Option<bool> {
    let (mut open, mut sets, mut count) = ([Word::NIL; BITS as usize], [0; BITS as usize], 0);
    let (mut list, mut taken) = (propagator.state(solver).unwrap_or(Word::NIL), 0);
    while list.is(Key::PAIR) {
        let [integer, rest] = solver.fields(list);
        let bits: u64 = bits_of(solver, IntVar::from_word(integer).domain(solver))?;
        // Fails if there are more open variables than values, or two are fixed to one value.
        if bits & (bits - 1) != 0 && count < open.len() {
            (open[count], sets[count], count) = (integer, bits, count + 1);
        } else if bits & (bits - 1) != 0 || taken & bits != 0 {
            return Some(false);
        } else {
            taken |= bits;
        }
        list = rest;
    }
    let sets = &mut sets[..count];
    sets.iter_mut().for_each(|set| *set &= !taken);
    if !keep_matchable(sets) {
        return Some(false);
    }
    // A second run would find nothing new, so these changes need not wake this propagator.
    propagator.set_scheduled(solver, true);
    for (&integer, &set) in open.iter().zip(&*sets) {
        let old: u64 = bits_of(solver, IntVar::from_word(integer).domain(solver)).unwrap_or_default();
        if set != old {
            narrow(solver, IntVar::from_word(integer), old, set);
        }
    }
    propagator.set_scheduled(solver, false);
    if sets.iter().all(|set| set & (set - 1) == 0) {
        propagator.finish(solver);
    } else if taken.count_ones() > MAX_STALE {
        let list: Word = solver.list(&open[..count], Word::NIL);
        propagator.set_state(solver, Some(list));
    }
    Some(true)
}

/// For values that are far apart.
fn run_wide(solver: &mut Solver, propagator: Propagator) -> bool {
    let (mut open, mut taken) = (Vec::new(), Vec::new());
    let mut list: Word = propagator.state(solver).unwrap_or(Word::NIL);
    // The new list shares what follows the last fixed variable, so only the open ones before that are copied.
    let (mut copied, mut shared): (usize, Word) = (0, Word::NIL);
    while list.is(Key::PAIR) {
        let [integer, rest] = solver.fields(list);
        if let Some(value) = IntVar::from_word(integer).value(solver) {
            taken.push(value);
            (copied, shared) = (open.len(), rest);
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
    let list = solver.list(&open[..copied], shared);
    propagator.set_state(solver, Some(list));
    if open.len() < 2 {
        propagator.finish(solver);
    } else if !propagator.is_scheduled(solver) {
        // The next run, with no value left to take, looks for pigeonholes.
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
    // The least size of a domain, and how many have fewer values than there are variables, or just as many.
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
    let domains: Vec<Domain> = tight.iter().map(|integer| integer.domain(solver)).collect();
    let union: Ranges = union(solver, &domains);
    if union.size() > BITS.into() || tight.len() > BITS as usize {
        let bounds = domains.iter().map(|domain| domain.bounds(solver));
        let short = bounds.filter(|bounds| bounds.high - bounds.low + 1 < tight.len() as i128);
        return union.size() >= tight.len() as i128 && fit_their_bounds(short.collect());
    }
    // Few enough values to number them, and to treat the domains as bit sets.
    let values: Vec<i128> = union.values().collect();
    let ranks = |domain: &Domain| {
        let mut set: u64 = 0;
        domain.each_part(solver, |part| {
            let first: i64 = values.partition_point(|&value| value < part.low) as i64;
            set |= bit_range(first, first + (part.high - part.low) as i64);
        });
        set
    };
    let old: Vec<u64> = domains.iter().map(ranks).collect();
    let mut new = old.clone();
    keep_matchable(&mut new)
        && (0..tight.len())
            .all(|at| ones(old[at] ^ new[at]).all(|gone| tight[at].remove(solver, values[gone as usize])))
}

fn union(heap: &Heap, domains: &[Domain]) -> Ranges {
    let mut parts: Vec<Interval> = Vec::new();
    match hull(heap, domains.iter().copied(), is_chunkable) {
        Some((low, high)) => (low..=high).step_by(BITS as usize).for_each(|from| {
            let bits: u64 = domains.iter().fold(0, |all, domain| all | domain.chunk(heap, from));
            each_run(bits, from, &mut |part| parts.push(part));
        }),
        None => domains.iter().for_each(|domain| domain.each_part(heap, |part| parts.push(part))),
    }
    Ranges::union_of(parts)
}

/// The least and the greatest value of some domains, if those have 29 bits and `are_close`.
fn hull(
    heap: &Heap,
    mut domains: impl Iterator<Item = Domain>,
    are_close: impl Fn(i64, i64) -> bool,
) -> Option<(i64, i64)> {
    domains.try_fold((i64::MAX, i64::MIN), |(least, most), domain| {
        let (low, high) = domain.i29_ends(heap)?;
        Some((least.min(low), most.max(high))).filter(|&(least, most)| are_close(least, most))
    })
}

/// Whether each interval can have a value of its own: each value in turn goes to the interval that ends first.
fn fit_their_bounds(mut intervals: Vec<Interval>) -> bool {
    sort_by_low(&mut intervals);
    intervals.reverse();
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
