//! The propagators for the commonest linear constraints: a *precedence*, `x + c <= y`, and an *offset*, `x + c == y`.
//!
//! Each has a fast path for domains that are held in one word. A `false` result means that it cannot hold.

use super::formula::Relation;
use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::rule::Rule;
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Heap, Word, record};

record! {
    pub(super) struct Pair {
        pub(super) x: IntVar,
        pub(super) y: IntVar,
        pub(super) offset: i64,
    }
}

/// Posts `x + offset` in `relation` to `y`. The offset must fit in a word.
pub(super) fn post(solver: &mut Solver, relation: Relation, x: IntVar, y: IntVar, offset: i64) -> bool {
    let (kind, x_events, y_events) = match relation {
        Relation::Differs => return super::disequalities::post(solver, x, y, offset),
        Relation::Equals if offset == 0 => return solver.machine.unify(x.variable(solver), y.variable(solver)),
        Relation::Equals => (Kind::Offset, event::ANY, event::ANY),
        Relation::AtMost => (Kind::Precedence, event::LOW, event::HIGH),
    };
    let propagator = solver.start(kind, Word::NIL, Pair { x, y, offset });
    x.subscribe(solver, propagator, x_events);
    y.subscribe(solver, propagator, y_events);
    true
}

#[inline]
pub(super) fn run_precedence(solver: &mut Solver, propagator: Propagator) -> bool {
    let Pair { x, y, offset } = propagator.body(solver);
    let (Some(before), Some(after)) = (x.domain(solver).inline_ends(), y.domain(solver).inline_ends()) else {
        return run_general_precedence(solver, propagator);
    };
    let ((x_low, x_high), (y_low, y_high)) = (before, after);
    // It holds for all values, or will once the other side has been narrowed to suit a fixed one.
    if x_high + offset <= y_low || x_low == x_high || y_low == y_high {
        propagator.finish(solver);
    }
    x_low + offset <= y_high
        && x.shrink(solver, before, (x_low, x_high.min(y_high - offset)))
        && y.shrink(solver, after, (y_low.max(x_low + offset), y_high))
}

fn run_general_precedence(solver: &mut Solver, propagator: Propagator) -> bool {
    let Pair { x, y, offset } = propagator.body(solver);
    let offset = Interval::point(offset.into());
    if (x.bounds(solver) + offset).high <= y.bounds(solver).low {
        return propagator.finish(solver);
    }
    x.restrict(solver, Interval::at_most(y.bounds(solver).high) - offset)
        && y.restrict(solver, Interval::at_least(x.bounds(solver).low) + offset)
}

/// Carries holes across as well as bounds.
pub(super) fn run_offset(solver: &mut Solver, propagator: Propagator) -> bool {
    let Pair { x, y, offset } = propagator.body(solver);
    if x.value(solver).is_some() {
        propagator.finish(solver);
    }
    if x.domain(solver).bits().is_none() || y.domain(solver).bits().is_none() {
        return run_general_offset(solver, propagator);
    }
    follow(solver, y, x, offset) && follow(solver, x, y, -offset)
}

#[inline(never)]
fn run_general_offset(solver: &mut Solver, propagator: Propagator) -> bool {
    let Pair { x, y, offset } = propagator.body(solver);
    let size = |heap: &Heap, integer: IntVar| integer.domain(heap).size(heap);
    let (smaller, larger, offset) = if size(solver, x) <= size(solver, y) { (x, y, offset) } else { (y, x, -offset) };
    // Unless an end lies outside `i64`, a second run would find nothing new, so these changes need not wake it.
    let is_final: bool = smaller.domain(solver).i29_ends(solver).is_some();
    propagator.set_scheduled(solver, is_final);
    let holds: bool = follow(solver, larger, smaller, offset)
        && (is_final && size(solver, x) == size(solver, y) || follow(solver, smaller, larger, -offset));
    if is_final {
        propagator.set_scheduled(solver, false);
    }
    holds
}

/// Keeps the values of `follower` that are `offset` more than one of `leader`.
fn follow(solver: &mut Solver, follower: IntVar, leader: IntVar, offset: i64) -> bool {
    let domain = leader.domain(solver);
    match (follower.domain(solver).bits(), domain.bits(), offset) {
        (Some(own), Some(bits), 0..64) => follower.replace_bits(solver, own, own & bits << offset),
        (Some(own), Some(bits), -63..0) => follower.replace_bits(solver, own, own & bits >> -offset),
        _ if domain.is_interval() => follower.restrict(solver, domain.bounds(solver) + Interval::point(offset.into())),
        _ if domain.i29_ends(solver).and(follower.domain(solver).chunkable_ends(solver)).is_some() => {
            follower.retain(solver, |heap, from| domain.chunk(heap, from - offset))
        }
        _ => follower.intersect(solver, domain.ranges(solver).shifted(offset.into()).parts()),
    }
}

/// Whether a precedence that has been posted rules out `x + offset <= y`.
pub(super) fn is_denied(heap: &Heap, Pair { x, y, offset }: Pair) -> bool {
    let mut posted = x.propagators(heap).filter(|own| own.kind() == Kind::Precedence).map(|own| own.body::<Pair>(heap));
    posted.any(|other| other.x == y && other.y == x && other.offset + offset > 0)
}

pub(super) fn describe(heap: &Heap, propagator: Propagator) -> (Rule, Vec<IntVar>) {
    let Pair { x, y, offset } = propagator.body(heap);
    let relation = if propagator.kind() == Kind::Offset { Relation::Equals } else { Relation::AtMost };
    (Rule::pair(relation, offset), vec![x, y])
}
