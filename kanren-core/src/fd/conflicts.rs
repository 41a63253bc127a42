//! Choosing which of two tasks goes first, for a labelling's guide to fork on. Unlike a fork on the value of a start,
//! that has two sides whatever the unit of time is. An order is a *precedence*, `x + offset <= y`, on two starts.
//!
//! With every task at its earliest start, some may need more of a resource than it has. One of those must end before
//! another starts, since intervals that overlap in pairs share a moment. The *conflict* with the least slack for its
//! weight is resolved first, where a variable's *weight* grows with the failures that it takes part in. See Laborie,
//! *Complete MCS-Based Search*, 2005, and Grimes and Hebrard, *Solving Variants of the Job Shop Scheduling Problem
//! through Conflict-Directed Search*, 2015.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use super::formula::Relation;
use super::nonlinear;
use super::pairs::{self, Pair};
use super::propagator::{Kind, Propagator};
use super::solver::Solver;
use super::tasks::{Resource, Window};
use super::variable::IntVar;
use super::weights::Weights;
use crate::machine::{Field, Heap, Machine, Ref, Word, record};
use crate::term::sorting;

/// A longer task cannot be the offset of a precedence.
const MAX_LENGTH: i128 = 1 << 58;

record! {
    /// A propagator that keeps tasks apart: a *resource* (`fd::disjoint` or `fd::cumulative`), or an `||`.
    pub(super) struct Contention {
        propagator: Propagator,
        /// For an `||`, the precedence in each of its two arms.
        arms: Option<Ref<(Pair, Pair)>>,
        next: Option<Ref<Contention>>,
    }

    /// One side of a fork.
    pub(super) struct Order {
        pub(super) precedence: Pair,
        /// The `||` whose arm has the precedence, if any, and which arm that is.
        formula: Option<Propagator>,
        arm: usize,
    }
}

pub(super) enum Conflict {
    /// These exclude each other, and one must hold.
    Between([Order; 2]),
    /// No two of its tasks can be put in order.
    Hopeless,
}

impl Order {
    fn of(x: IntVar, offset: i128, y: IntVar) -> Self {
        Self { precedence: Pair { x, y, offset: offset as i64 }, formula: None, arm: 0 }
    }

    pub(super) fn post(self, solver: &mut Solver) -> bool {
        let Pair { x, y, offset } = self.precedence;
        match self.formula {
            Some(formula) => nonlinear::commit_to_arm(solver, formula, self.arm),
            None => pairs::post(solver, Relation::AtMost, x, y, offset),
        }
    }
}

/// The contentions on the variables of `list` whose tasks are all `labelled` or fixed. A fork on the order of any other
/// task would give the same answer on both its sides.
pub(super) fn contentions(machine: &mut Machine, list: Word, labelled: &FxHashSet<IntVar>) -> Option<Ref<Contention>> {
    let (mut seen, mut first): (FxHashSet<Word>, Option<Ref<Contention>>) = (FxHashSet::default(), None);
    let mut found: Vec<Propagator> = Vec::new();
    for integer in IntVar::listed(machine, list) {
        found.extend(integer.propagators(machine).filter(|own| !own.kind().is_cheap() && seen.insert(own.word())));
    }
    for propagator in found.into_iter().rev() {
        let is_ours = |x: IntVar| x.value(machine).is_some() || x.is_bounded(machine) && labelled.contains(&x);
        let arms: Option<Ref<(Pair, Pair)>> = match propagator.kind() {
            Kind::Disjoint | Kind::Cumulative
                if propagator.body::<Resource>(machine).tasks(machine).all(|task| is_ours(task.start)) =>
            {
                None
            }
            Kind::Formula => match nonlinear::opposite_precedences(machine, propagator) {
                Some(arms @ (Pair { x, y, .. }, _)) if is_ours(x) && is_ours(y) => Some(machine.add(arms)),
                _ => continue,
            },
            _ => continue,
        };
        first = Some(machine.add(Contention { propagator, arms, next: first }));
    }
    first
}

/// The conflict to resolve next, if there is one.
pub(super) fn choose(
    machine: &mut Machine,
    contentions: Option<Ref<Contention>>,
    weights: Weights,
) -> Option<Conflict> {
    let (mut choice, mut visited) =
        (Choice { heap: machine, weights, best: None, least: f64::INFINITY, visited: 0 }, 0);
    for Contention { propagator, arms, .. } in machine.follow(contentions, |own| own.next) {
        visited += 1;
        match arms.map(|arms| machine.read(arms)) {
            _ if !propagator.is_alive(machine) => {}
            None => choice.consider_resource(propagator.body(machine)),
            Some((first, second)) => {
                let order = |arm: usize, precedence: Pair| Order { precedence, formula: Some(propagator), arm };
                choice.consider_pair([order(0, first), order(1, second)]);
            }
        }
    }
    let Choice { best, visited: tasks, .. } = choice;
    // Eight visits count as one step.
    machine.clock.advance((visited + tasks) / 8);
    best
}

/// The search for the most urgent conflict.
struct Choice<'a> {
    heap: &'a Heap,
    weights: Weights,
    best: Option<Conflict>,
    /// The slack of `best` for its weight.
    least: f64,
    visited: u64,
}

impl Choice<'_> {
    /// Sweeps the tasks by earliest start. Where those that run are too many, it considers each pair that is too much
    /// by itself, or else the fewest tasks that are.
    fn consider_resource(&mut self, resource: Resource) {
        let capacity: i128 = resource.capacity.bounds(self.heap).high;
        let mut running: Vec<Window> = Vec::with_capacity(8);
        for window in resource.windows(self.heap).into_iter().filter(|window| window.length < MAX_LENGTH) {
            running.retain(|other| other.earliest_end() > window.earliest);
            self.visited += 1 + running.len() as u64;
            let mut has_pair: bool = false;
            for other in running.iter().filter(|other| other.need + window.need > capacity) {
                has_pair = true;
                let before = |x: &Window, y: &Window| Order::of(x.start, x.length, y.start);
                self.consider_pair([before(other, &window), before(&window, other)]);
            }
            running.push(window);
            if !has_pair && running.iter().map(|own| own.need).sum::<i128>() > capacity {
                sorting::sort_by_key(&mut running, |own| Reverse(own.need));
                let mut load: i128 = 0;
                let fitting = running.iter().take_while(|own| {
                    load += own.need;
                    load <= capacity
                });
                self.consider_set(&running[..=fitting.count()]);
            }
        }
    }

    /// Two tasks that cannot run together. The order that held in the best labelling goes first, or else the roomier.
    fn consider_pair(&mut self, mut orders: [Order; 2]) {
        let Pair { x, y, .. } = orders[0].precedence;
        if x == y {
            return self.offer(0.0, Conflict::Hopeless);
        }
        let room: [f64; 2] = [self.room(orders[0].precedence), self.room(orders[1].precedence)];
        let score: f64 = (room[0] + room[1]) / (self.weights.of(self.heap, x) + self.weights.of(self.heap, y));
        if score < self.least {
            let merit = |at: usize| (self.held_in_best(orders[at].precedence), room[at]);
            if merit(1) > merit(0) {
                orders.reverse();
            }
            self.offer(score, Conflict::Between(orders));
        }
    }

    /// Tasks that cannot all run together. One goes before another, or else it does not.
    fn consider_set(&mut self, set: &[Window]) {
        let mut total: f64 = 0.0;
        let mut best: Option<((bool, f64), Pair)> = None;
        for (x, y) in set.iter().flat_map(|x| set.iter().map(move |y| (x, y))).filter(|(x, y)| x.start != y.start) {
            let precedence: Pair = Order::of(x.start, x.length, y.start).precedence;
            if x.earliest_end() <= y.latest && !pairs::is_denied(self.heap, precedence) {
                let room: f64 = self.room(precedence);
                let merit: (bool, f64) = (self.held_in_best(precedence), room);
                total += room;
                if best.is_none_or(|(other, _)| merit > other) {
                    best = Some((merit, precedence));
                }
            }
        }
        self.visited += (set.len() * set.len()) as u64;
        let weight: f64 = set.iter().map(|own| self.weights.of(self.heap, own.start)).sum();
        let conflict: Conflict = best.map_or(Conflict::Hopeless, |(_, Pair { x, y, offset })| {
            Conflict::Between([Order::of(x, offset.into(), y), Order::of(y, (1 - offset).into(), x)])
        });
        self.offer(total / weight, conflict);
    }

    fn offer(&mut self, score: f64, conflict: Conflict) {
        if score < self.least {
            (self.best, self.least) = (Some(conflict), score);
        }
    }

    /// How many values the difference of the two starts may have under a precedence.
    fn room(&self, Pair { x, y, offset }: Pair) -> f64 {
        let room: i128 = y.bounds(self.heap).high - x.bounds(self.heap).low - i128::from(offset) + 1;
        room.clamp(0, i64::MAX.into()) as i64 as f64
    }

    /// Whether the precedence holds of the values that the guide has noted as the best so far.
    fn held_in_best(&self, Pair { x, y, offset }: Pair) -> bool {
        self.weights.best(self.heap, x).zip(self.weights.best(self.heap, y)).is_some_and(|(x, y)| x + offset <= y)
    }
}
