//! `fd::distinct`. Its state is the list of the variables whose values have not been taken from the others.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::domain::BITS;
use super::interval::Interval;
use super::matching::keep_matchable;
use super::propagator::{Kind, Propagator, event};
use super::ranges::{Ranges, ones};
use super::rule::Rule;
use super::unknown::Unknown;
use crate::machine::{Key, Machine, Word};

pub(super) fn post(machine: &mut Machine, items: &[Word]) -> Option<Propagator> {
    let unknowns: Vec<Word> = items.iter().map(|&item| Some(Unknown::of(machine, item)?.0)).collect::<Option<_>>()?;
    let mut seen = FxHashSet::with_capacity_and_hasher(unknowns.len(), Default::default());
    unknowns.iter().all(|&unknown| seen.insert(unknown)).then_some(())?;
    let list = machine.list(&unknowns, Word::NIL);
    let propagator = Propagator::new(machine, Kind::Distinct, list, []);
    unknowns.into_iter().for_each(|unknown| Unknown(unknown).subscribe(machine, propagator, event::ANY));
    Some(propagator)
}

pub(super) fn run(machine: &mut Machine, propagator: Propagator) -> bool {
    let (mut open, mut sets, mut count) = ([Word::NIL; BITS as usize], [0; BITS as usize], 0);
    let (mut list, mut taken) = (propagator.state(machine), 0);
    while list.is(Key::PAIR) {
        let [unknown, rest] = machine.fields(list);
        let Some(bits) = Unknown(unknown).domain(machine).bits() else { return run_wide(machine, propagator) };
        if bits & (bits - 1) != 0 && count < open.len() {
            (open[count], sets[count], count) = (unknown, bits, count + 1);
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
    propagator.set_scheduled(machine, true);
    for (&unknown, &set) in open.iter().zip(&*sets) {
        let old = Unknown(unknown).domain(machine).bits().unwrap_or_default();
        Unknown(unknown).replace_bits(machine, old, set);
    }
    propagator.set_scheduled(machine, false);
    sets.iter().any(|set| set & (set - 1) != 0) || propagator.finish(machine)
}

/// For domains that are not all bit sets.
fn run_wide(machine: &mut Machine, propagator: Propagator) -> bool {
    let (mut open, mut taken) = (Vec::new(), Vec::new());
    for unknown in machine.items(propagator.state(machine)) {
        match Unknown(unknown).value(machine) {
            Some(value) => taken.push(value),
            None => open.push(unknown),
        }
    }
    if !machine.charge(open.len() + taken.len()) {
        return false;
    }
    if taken.is_empty() {
        return open.len() < 2 || fit_their_values(machine, &open);
    }
    taken.sort_unstable();
    if taken.windows(2).any(|pair| pair[0] == pair[1]) {
        return false;
    }
    let list = machine.list(&open, Word::NIL);
    propagator.set_state(machine, list);
    if open.len() < 2 {
        propagator.finish(machine);
    } else if !propagator.is_scheduled(machine) {
        super::agenda::schedule(machine, propagator);
    }
    if let [value] = taken[..] {
        return open.iter().all(|&unknown| Unknown(unknown).remove(machine, value.into()));
    }
    let free = Ranges::without_all(taken);
    open.iter().all(|&unknown| Unknown(unknown).intersect(machine, free.parts()))
}

/// Looks for pigeonholes. A variable with more values than there are variables is never in one.
fn fit_their_values(machine: &mut Machine, open: &[Word]) -> bool {
    let is_tight = |unknown: &Unknown| unknown.domain(machine).size(machine) <= open.len() as u64;
    let tight: Vec<Unknown> = open.iter().map(|&unknown| Unknown(unknown)).filter(is_tight).collect();
    let domains: Vec<Ranges> = tight.iter().map(|unknown| unknown.domain(machine).ranges(machine)).collect();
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
            .all(|at| ones(old[at] ^ new[at]).all(|gone| tight[at].remove(machine, values[gone as usize])))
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

pub(super) fn describe(machine: &mut Machine, propagator: Propagator) -> (Rule, Vec<Word>) {
    let unknowns: Vec<Word> = machine.items(propagator.state(machine)).collect();
    (Rule::Distinct, unknowns.into_iter().map(|unknown| Unknown(unknown).term(machine)).collect())
}
