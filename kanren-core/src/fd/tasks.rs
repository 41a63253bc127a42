//! What `fd::disjoint` and `fd::cumulative` share: tasks on a resource, and the Θ-tree that tells when a set of them
//! can end.
//!
//! See Vilím, *O(n log n) Filtering Algorithms for Unary Resource Constraint*, 2004. Nothing here visits single
//! moments, so the unit of time does not matter.

use super::backlog::LONG;
use super::interval::{INFINITY, Interval};
use super::propagator::{Kind, event};
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Ref, Word, record};

/// A gain is small if it is less than one part in this many.
const SMALL_GAIN: i128 = 16;

record! {
    /// The body of a propagator. That of `fd::disjoint` has a capacity of 1, which each task needs.
    pub(super) struct Resource {
        pub(super) capacity: IntVar,
        first: Option<Ref<Task>>,
    }

    /// While it runs, a task takes its `need` out of the capacity.
    pub(super) struct Task {
        pub(super) start: IntVar,
        pub(super) length: IntVar,
        pub(super) need: IntVar,
        next: Option<Ref<Task>>,
    }
}

/// A task, with the least length and need that it may have.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) start: IntVar,
    /// The bounds of the start.
    pub(super) earliest: i128,
    pub(super) latest: i128,
    pub(super) length: i128,
    pub(super) need: i128,
}

impl Window {
    pub(super) fn earliest_end(&self) -> i128 {
        self.earliest + self.length
    }

    pub(super) fn latest_end(&self) -> i128 {
        self.latest + self.length
    }
}

/// Posts a propagator of this `kind`. `columns` are the starts, the lengths and the needs. `None` if one of
/// those, or the capacity, can have no fitting value, or after raising an error.
pub(super) fn post(solver: &mut Solver, kind: Kind, columns: [&[Word]; 3], capacity: Word) -> Option<()> {
    let [starts, lengths, needs] = columns.map(|column| IntVar::of_each(solver, column));
    let (starts, lengths, needs, capacity) = (starts?, lengths?, needs?, IntVar::of(solver, capacity)?);
    let mut first: Option<Ref<Task>> = None;
    for at in (0..starts.len()).rev() {
        let [start, length, need] = [starts[at], lengths[at], needs[at]].map(IntVar::from_word);
        first = Some(solver.add(Task { start, length, need, next: first }));
    }
    let propagator = solver.start(kind, Word::NIL, Resource { capacity, first });
    starts.into_iter().for_each(|start| IntVar::from_word(start).subscribe(solver, propagator, event::BOUNDS));
    for amount in lengths.into_iter().chain(needs).map(IntVar::from_word).chain([capacity]) {
        amount.subscribe(solver, propagator, event::BOUNDS);
        if !amount.restrict(solver, Interval::at_least(0)) {
            return None;
        }
    }
    Some(())
}

impl Resource {
    pub(super) fn tasks(self, heap: &Heap) -> impl Iterator<Item = Task> {
        heap.follow(self.first, |task| task.next)
    }

    /// The starts, then the lengths, the needs and the capacity.
    pub(super) fn operands(self, heap: &Heap) -> Vec<IntVar> {
        let mut operands: Vec<IntVar> = self.tasks(heap).map(|task| task.start).collect();
        operands.extend(self.tasks(heap).map(|task| task.length));
        operands.extend(self.tasks(heap).map(|task| task.need));
        operands.push(self.capacity);
        operands
    }

    pub(super) fn is_fixed(self, heap: &Heap) -> bool {
        let is_fixed = |integer: IntVar| integer.value(heap).is_some();
        self.tasks(heap).all(|task| is_fixed(task.start) && is_fixed(task.length) && is_fixed(task.need))
    }

    /// The tasks that are sure to use the resource, by their earliest starts.
    pub(super) fn windows(self, heap: &Heap) -> Vec<Window> {
        let mut windows: Vec<Window> = Vec::with_capacity(16);
        for Task { start, length, need, .. } in self.tasks(heap) {
            let (Interval { low: earliest, high: latest }, length, need) =
                (start.bounds(heap), length.bounds(heap).low, need.bounds(heap).low);
            if length > 0 && need > 0 {
                windows.push(Window { start, earliest, latest, length, need });
            }
        }
        sort_by_earliest(&mut windows);
        windows
    }
}

/// A function of its own, so that the sort is compiled once.
pub(super) fn sort_by_earliest(windows: &mut [Window]) {
    windows.sort_by_key(|window| window.earliest);
}

/// The positions of `windows`, in the order of `key`.
pub(super) fn sorted_by(windows: &[Window], key: impl Fn(&Window) -> i128) -> Vec<usize> {
    let mut order: Vec<usize> = (0..windows.len()).collect();
    order.sort_unstable_by_key(|&at| key(&windows[at]));
    order
}

/// Whether some tasks have more work than fits between their earliest start and their latest end. No need exceeds
/// `capacity`.
pub(super) fn is_overloaded(windows: &[Window], capacity: i128) -> bool {
    // Beyond this, the work could overflow.
    if capacity >= 1 << 60 {
        return false;
    }
    let mut tree: ThetaTree = ThetaTree::new(windows.len());
    sorted_by(windows, Window::latest_end).into_iter().any(|at| {
        let window: &Window = &windows[at];
        window.earliest > -INFINITY && window.latest < INFINITY && {
            tree.insert(at, capacity * window.earliest, window.need * window.length);
            tree.end() > capacity * window.latest_end()
        }
    })
}

/// A set of tasks, each in the leaf for its place among the earliest starts. Each node sums up its two halves, so the
/// root tells how soon all can end: tasks of length 3 and 2 that may start at 0 and 1 end at `max(1 + 2, 0 + 3 + 2)`.
pub(super) struct ThetaTree {
    /// The root is at 1, the children of `n` are at `2 * n` and `2 * n + 1`, and the leaves are the second half.
    nodes: Vec<Subtree>,
}

#[derive(Clone, Copy)]
struct Subtree {
    /// The sum of the tasks' lengths, each times its need.
    work: i128,
    /// When that work can be done at the earliest.
    end: i128,
}

impl Subtree {
    const EMPTY: Self = Self { work: 0, end: -INFINITY };

    fn then(self, later: Self) -> Self {
        Self { work: self.work + later.work, end: later.end.max(self.end + later.work) }
    }
}

impl ThetaTree {
    pub(super) fn new(leaves: usize) -> Self {
        Self { nodes: vec![Subtree::EMPTY; 2 * leaves.next_power_of_two()] }
    }

    pub(super) fn insert(&mut self, leaf: usize, start: i128, work: i128) {
        let mut node: usize = self.nodes.len() / 2 + leaf;
        self.nodes[node] = Subtree { work, end: start + work };
        while node > 1 {
            node /= 2;
            self.nodes[node] = self.nodes[2 * node].then(self.nodes[2 * node + 1]);
        }
    }

    /// When all the tasks can be done at the earliest.
    pub(super) fn end(&self) -> i128 {
        self.nodes[1].end
    }

    /// As [`end`](Self::end), if `leaf` were empty.
    pub(super) fn end_without(&self, leaf: usize) -> i128 {
        let (mut node, mut rest) = (self.nodes.len() / 2 + leaf, Subtree::EMPTY);
        while node > 1 {
            rest = if node % 2 == 0 { rest.then(self.nodes[node + 1]) } else { self.nodes[node - 1].then(rest) };
            node /= 2;
        }
        rest.end
    }
}

/// Keeps a start within bounds that were worked out from others. One that is near infinity came from an infinite one.
///
/// Two tasks can push each other on by one unit a run, as when one must start before the other ends. So once
/// propagation drags on, a gain that is small for the range is left to labelling. `false` if no value is left.
pub(super) fn confine(solver: &mut Solver, start: IntVar, low: i128, high: i128) -> bool {
    let (low, high) =
        (if low < -INFINITY / 2 { -INFINITY } else { low }, if high > INFINITY / 2 { INFINITY } else { high });
    let old: Interval = start.bounds(solver);
    let gain: i128 = (low - old.low).max(old.high - high);
    let is_creeping: bool = solver.agenda.idle_runs >= LONG && gain < (old.high - old.low) / SMALL_GAIN;
    is_creeping || start.restrict(solver, Interval::new(low, high))
}
