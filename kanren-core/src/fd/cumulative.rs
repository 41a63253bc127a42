//! The propagator of `fd::cumulative`: time-tabling, and a check for overload. It narrows the starts and the capacity.
//! A [`Window`] is one task's bounds, and a `bool` result is `false` if the tasks cannot fit.
//!
//! A task of length 5 that starts from 2 to 4 surely runs from 4 to 7. These *compulsory parts* add up to a profile,
//! and each task keeps off the steps of the profile that leave it no room. See Beldiceanu and Carlsson, *A New
//! Multi-resource cumulatives Constraint with Negative Heights*, 2002, and for overload Wolf and Schrader, *O(n log n)
//! Overload Checking for the Cumulative Constraint and Its Application*, 2005.

use super::interval::Interval;
use super::propagator::{Kind, Propagator};
use super::solver::Solver;
use super::tasks::{self, Resource, Window, confine, is_overloaded};
use crate::machine::Word;

/// A step of the profile. It ends just before `to`.
struct Level {
    from: i128,
    to: i128,
    load: i128,
}

/// `operands` are the starts, then the lengths, the needs and the capacity.
pub(super) fn post(solver: &mut Solver, operands: &[Word]) -> bool {
    let count: usize = operands.len() / 3;
    let columns: [&[Word]; 3] = [0, 1, 2].map(|column| &operands[column * count..][..count]);
    tasks::post(solver, Kind::Cumulative, columns, operands[3 * count]).is_some()
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let resource: Resource = propagator.body(solver);
    if resource.is_fixed(solver) {
        propagator.finish(solver);
    }
    let windows: Vec<Window> = resource.windows(solver);
    let levels: Vec<Level> = profile(&windows);
    let peak: i128 = levels.iter().map(|level| level.load).max().unwrap_or(0);
    let least: i128 = windows.iter().map(|window| window.need).fold(peak, i128::max);
    if !resource.capacity.restrict(solver, Interval::at_least(least)) {
        return false;
    }
    let capacity: i128 = resource.capacity.bounds(solver).high;
    // The charge is a rough count of the work, for the clock.
    solver.charge(windows.len() * (4 + levels.len() / 8))
        && (windows.iter().filter(|window| window.earliest < window.latest && peak + window.need > capacity))
            .all(|window| keep_off(solver, window, &levels, capacity))
        && !is_overloaded(&windows, capacity)
}

/// The steps with a load, in order.
fn profile(windows: &[Window]) -> Vec<Level> {
    let mut changes: Vec<(i128, i128)> = Vec::with_capacity(2 * windows.len());
    for window in windows.iter().filter(|window| window.latest < window.earliest_end()) {
        changes.extend([(window.latest, window.need), (window.earliest_end(), -window.need)]);
    }
    changes.sort_unstable_by_key(|&(time, _)| time);
    let (mut levels, mut load): (Vec<Level>, i128) = (Vec::with_capacity(changes.len()), 0);
    for pair in changes.windows(2) {
        let ((from, change), (to, _)) = (pair[0], pair[1]);
        load += change;
        if from < to && load > 0 {
            levels.push(Level { from, to, load });
        }
    }
    levels
}

/// Moves both bounds of a start past the levels that have no room for the task.
fn keep_off(solver: &mut Solver, window: &Window, levels: &[Level], capacity: i128) -> bool {
    let is_full = |level: &&Level| {
        // A level within the task's compulsory part has its need in the load already.
        let is_counted: bool = window.latest <= level.from && level.to <= window.earliest_end();
        !is_counted && level.load + window.need > capacity
    };
    let (mut low, mut high) = (window.earliest, window.latest);
    for level in levels.iter().filter(is_full) {
        if level.from < low + window.length && low < level.to {
            low = level.to;
        }
    }
    for level in levels.iter().rev().filter(is_full) {
        if level.from < high + window.length && high < level.to {
            high = level.from - window.length;
        }
    }
    (low, high) == (window.earliest, window.latest) || confine(solver, window.start, low, high)
}
