//! `x + c <= y` and `x + c == y`, the commonest linear constraints. The fields of both are `[x, y, c]`.

use super::formula::Relation;
use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::rule::Rule;
use super::unknown::Unknown;
use crate::machine::{Machine, Word};

/// Posts `x + offset` in `relation` to `y`.
pub(super) fn post(machine: &mut Machine, relation: Relation, x: Unknown, y: Unknown, offset: i32) -> bool {
    let (kind, events) = match relation {
        Relation::Differs => return super::gaps::post(machine, x, y, offset.into()),
        Relation::Equals if offset == 0 => return machine.unify(x.variable(machine), y.variable(machine)),
        Relation::Equals => (Kind::Offset, [event::ANY; 2]),
        Relation::AtMost => (Kind::Precedence, [event::LOW, event::HIGH]),
    };
    let propagator = Propagator::new(machine, kind, Word::NIL, [x.0, y.0, Word::small(offset.into())]);
    x.subscribe(machine, propagator, events[0]);
    y.subscribe(machine, propagator, events[1]);
    true
}

#[inline(always)]
pub(super) fn parts(machine: &Machine, propagator: Propagator) -> (Unknown, Unknown, i64) {
    let [x, y, offset] = propagator.fields(machine);
    (Unknown(x), Unknown(y), offset.as_small())
}

#[inline]
pub(super) fn run_precedence(machine: &mut Machine, propagator: Propagator) -> bool {
    let (x, y, offset) = parts(machine, propagator);
    let (Some(before), Some(after)) = (x.domain(machine).short_bounds(), y.domain(machine).short_bounds()) else {
        return run_long_precedence(machine, propagator);
    };
    if before.1 + offset <= after.0 || before.0 == before.1 || after.0 == after.1 {
        propagator.finish(machine);
    }
    before.0 + offset <= after.1
        && x.shrink(machine, before, (before.0, before.1.min(after.1 - offset)))
        && y.shrink(machine, after, (after.0.max(before.0 + offset), after.1))
}

fn run_long_precedence(machine: &mut Machine, propagator: Propagator) -> bool {
    let (x, y, offset) = parts(machine, propagator);
    let offset = Interval::point(offset.into());
    if (x.bounds(machine) + offset).high <= y.bounds(machine).low {
        return propagator.finish(machine);
    }
    x.restrict(machine, Interval::at_most(y.bounds(machine).high) - offset)
        && y.restrict(machine, Interval::at_least(x.bounds(machine).low) + offset)
}

/// Carries holes across as well as bounds.
pub(super) fn run_offset(machine: &mut Machine, propagator: Propagator) -> bool {
    let (x, y, offset) = parts(machine, propagator);
    if x.value(machine).is_some() {
        propagator.finish(machine);
    }
    follow(machine, y, x, offset) && follow(machine, x, y, -offset)
}

/// Keeps the values of `follower` that are `offset` more than one of `leader`.
fn follow(machine: &mut Machine, follower: Unknown, leader: Unknown, offset: i64) -> bool {
    let domain = leader.domain(machine);
    match (follower.domain(machine).bits(), domain.bits(), offset) {
        (Some(own), Some(bits), 0..64) => follower.replace_bits(machine, own, own & bits << offset),
        (Some(own), Some(bits), -63..0) => follower.replace_bits(machine, own, own & bits >> -offset),
        _ if domain.is_interval() => {
            follower.restrict(machine, domain.bounds(machine) + Interval::point(offset.into()))
        }
        _ => follower.intersect(machine, domain.ranges(machine).shifted(offset.into()).parts()),
    }
}

pub(super) fn describe(machine: &mut Machine, propagator: Propagator) -> (Rule, Vec<Word>) {
    let (x, y, offset) = parts(machine, propagator);
    let relation = if propagator.kind() == Kind::Offset { Relation::Equals } else { Relation::AtMost };
    (Rule::pair(relation, offset), vec![x.term(machine), y.term(machine)])
}
