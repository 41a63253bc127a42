//! The propagator of `fd::disjoint`: overload checking and detectable precedences, each in O(n log n). It narrows the
//! starts. A [`Window`] is one task's bounds, and a `bool` result is `false` if the tasks cannot fit.
//!
//! See Vilím, *O(n log n) Filtering Algorithms for Unary Resource Constraint*, 2004. If a task cannot end before 9, it
//! follows all that must start by 8, and so starts no sooner than those can all be done.

use super::interval::INFINITY;
use super::propagator::{Kind, Propagator};
use super::solver::Solver;
use super::tasks::{self, Resource, ThetaTree, Window, confine, is_overloaded, sort_by_earliest, sorted_by};
use super::variable::IntVar;
use crate::machine::{Heap, Word};

/// `operands` are the starts, and then the lengths.
pub(super) fn post(solver: &mut Solver, operands: &[Word]) -> bool {
    let ((starts, lengths), one) = (operands.split_at(operands.len() / 2), Word::small(1));
    tasks::post(solver, Kind::Disjoint, [starts, lengths, &vec![one; starts.len()]], one).is_some()
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let resource: Resource = propagator.body(solver);
    if resource.is_fixed(solver) {
        propagator.finish(solver);
    }
    let mut windows: Vec<Window> = resource.windows(solver);
    if !solver.charge(4 * windows.len()) || is_overloaded(&windows, 1) {
        return false;
    }
    if !delay(&windows, |window, low| confine(solver, window.start, low, INFINITY)) {
        return false;
    }
    // With time running backward, the same rule lowers the latest ends.
    for window in &mut windows {
        (window.earliest, window.latest) = (-window.latest_end(), -window.earliest_end());
    }
    sort_by_earliest(&mut windows);
    delay(&windows, |window, low| confine(solver, window.start, -INFINITY, -low - window.length))
}

/// Has `narrow` raise each earliest start to the end of the tasks that must come before it.
fn delay(windows: &[Window], mut narrow: impl FnMut(&Window, i128) -> bool) -> bool {
    // The tasks that must start before this one can end. That may take in the task itself, which does not count.
    let mut before: ThetaTree = ThetaTree::new(windows.len());
    let mut others = sorted_by(windows, |window| window.latest).into_iter().peekable();
    sorted_by(windows, Window::earliest_end).into_iter().all(|at| {
        let window: &Window = &windows[at];
        while let Some(other) = others.next_if(|&other| windows[other].latest < window.earliest_end()) {
            before.insert(other, windows[other].earliest, windows[other].length);
        }
        let low: i128 = if window.latest < window.earliest_end() { before.end_without(at) } else { before.end() };
        low <= window.earliest || narrow(window, low)
    })
}

pub(super) fn operands(heap: &Heap, propagator: Propagator) -> Vec<IntVar> {
    let mut operands: Vec<IntVar> = propagator.body::<Resource>(heap).operands(heap);
    // The needs and the capacity are all 1, and no operands of `fd::disjoint`.
    operands.truncate(operands.len() / 3 * 2);
    operands
}
