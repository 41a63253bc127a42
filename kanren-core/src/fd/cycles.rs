//! Cycles such as `x < y && y < x`, which bounds alone refute one value at a time, or never.
//!
//! Each `x + c <= y` is an edge of length `c` from `x` to `y`, and a cycle of positive length cannot hold. Propagation
//! that drags on calls this, and so does the end of a branch with unbounded variables. It changes no domain.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::dispatch;
use super::formula::Relation;
use super::interval::Interval;
use super::pairs::Pair;
use super::propagator::Kind;
use super::rule::Rule;
use super::variable::IntVar;
use crate::machine::{Heap, Machine, Word};

/// How often, on average, each edge may be looked at before the search gives up.
const VISITS_PER_EDGE: usize = 64;
/// A longer linear constraint gives no edges.
const MAX_TERMS: usize = 8;

/// `false` if constraints of the form `x + c <= y`, followed from `integers`, ask a variable to exceed itself.
pub(super) fn may_hold(machine: &mut Machine, mut integers: Vec<IntVar>) -> bool {
    let mut numbers: FxHashMap<IntVar, usize> = FxHashMap::default();
    integers.retain(|&integer| {
        let next = numbers.len();
        *numbers.entry(integer).or_insert(next) == next
    });
    let mut edges: Vec<Vec<(usize, i128)>> = Vec::new();
    while let Some(&from) = integers.get(edges.len()) {
        let onward = successors(machine, from).into_iter().map(|(to, distance)| {
            let number = *numbers.entry(to).or_insert_with(|| {
                integers.push(to);
                integers.len() - 1
            });
            (number, distance)
        });
        edges.push(onward.collect());
    }
    let size = edges.len() + edges.iter().map(Vec::len).sum::<usize>();
    machine.charge(size) && !has_rising_cycle(&edges, VISITS_PER_EDGE * size)
}

/// Each `(y, c)` with `x + c <= y`.
fn successors(machine: &mut Machine, x: IntVar) -> Vec<(IntVar, i128)> {
    let mut found = Vec::new();
    for propagator in x.propagators(machine).collect::<Vec<_>>() {
        if propagator.kind().is_pair() {
            let Pair { x: first, y: second, offset } = propagator.body(machine);
            if first == x {
                found.push((second, offset.into()));
            }
            if second == x && propagator.kind() == Kind::Offset {
                found.push((first, (-offset).into()));
            }
        } else if propagator.kind() == Kind::Linear
            && let Some((Rule::Linear { relation, coefficients, constant }, operands)) =
                dispatch::describe(machine, propagator).pop()
            && operands.len() <= MAX_TERMS
        {
            let signs: &[i64] = match relation {
                Relation::Equals => &[1, -1],
                Relation::AtMost => &[1],
                Relation::Differs => &[],
            };
            for &sign in signs {
                let terms = coefficients.iter().map(|&coefficient| i128::from(coefficient) * i128::from(sign));
                let terms: Vec<(i128, Word)> = terms.zip(operands.iter().copied()).collect();
                found.extend(implied(machine, x, &terms, constant * i128::from(sign)));
            }
        }
    }
    found
}

/// What `x - y + others + constant <= 0` says of each such `y`, with the others at their least.
fn implied(heap: &Heap, x: IntVar, terms: &[(i128, Word)], constant: i128) -> Vec<(IntVar, i128)> {
    let integer = |word: Word| IntVar::find(heap, word);
    let Some(own) = terms.iter().position(|&(coefficient, word)| coefficient == 1 && integer(word) == Some(x)) else {
        return Vec::new();
    };
    let bounds = |word| IntVar::bounds_of(heap, word);
    let edge = |(to, &(_, y)): (usize, &(i128, Word))| {
        let others = terms.iter().enumerate().filter(|&(at, _)| at != own && at != to);
        let rest = others.fold(Interval::point(constant), |sum, (_, &(by, z))| sum + Interval::point(by) * bounds(z));
        Some((integer(y)?, i64::try_from(rest.low).ok()?.into()))
    };
    terms.iter().enumerate().filter(|(_, (by, _))| *by == -1).filter_map(edge).collect()
}

/// Bellman and Ford's longest paths: one with as many edges as there are nodes has gone round a cycle that rises. Gives
/// `false` too once `budget` nodes and edges have been looked at.
fn has_rising_cycle(edges: &[Vec<(usize, i128)>], mut budget: usize) -> bool {
    // Of the longest path to each node so far: its length, and how many edges it has.
    let (mut lengths, mut hops) = (vec![0_i128; edges.len()], vec![0_usize; edges.len()]);
    let (mut queue, mut is_queued) = (VecDeque::from_iter(0..edges.len()), vec![true; edges.len()]);
    while let Some(from) = queue.pop_front().filter(|_| budget > 0) {
        is_queued[from] = false;
        budget = budget.saturating_sub(1 + edges[from].len());
        for &(to, distance) in &edges[from] {
            let (length, steps) = (lengths[from] + distance, hops[from] + 1);
            if length > lengths[to] {
                if steps >= edges.len() {
                    return true;
                }
                (lengths[to], hops[to]) = (length, steps);
                if !std::mem::replace(&mut is_queued[to], true) {
                    queue.push_back(to);
                }
            }
        }
    }
    false
}
