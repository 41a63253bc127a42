//! Which failures were furthest through the query. `diagnosis` counts each failure here, and an explanation lists them
//! in this order. In `{ a(x); b(x) }`, a failure in `b` is further than any in `a`.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::goals::is_tabled;
use crate::explain::report::Failure;
use crate::machine::{Heap, Key, Word};
use crate::search::Body;
use crate::term::sorting;

/// How far a branch had got. The fields count in this order.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct BranchProgress {
    /// How far through the query's conjunctions: see [`Context::progress`](super::context::Context::progress).
    pub(super) goals: u64,
    pub(super) tokens_left: Option<Reverse<u64>>,
    /// How many calls led to the goal.
    pub(super) depth: u64,
}

/// A goal of the source, by the address of its text, its line, and the address of what it called, or zero. The end of
/// the query is all zeros.
pub(super) type GoalKey = (usize, u32, usize);

/// A failure, with the body that its goal called if it is a call.
pub(crate) type FailedGoal = (Failure, Option<&'static Body>);

/// The furthest failure of each goal of the source, so a long search takes no more room than a short one.
#[derive(Default)]
pub(super) struct FurthestFailures {
    failures: Vec<(BranchProgress, FailedGoal)>,
    positions: FxHashMap<GoalKey, usize>,
}

impl FurthestFailures {
    /// Counts a failure, and describes it if it is the furthest at its goal.
    pub(super) fn add(&mut self, goal: GoalKey, progress: BranchProgress, describe: impl FnOnce() -> FailedGoal) {
        let at: usize = *self.positions.entry(goal).or_insert(self.failures.len());
        let Some((known, (failure, callee))) = self.failures.get_mut(at) else {
            return self.failures.push((progress, describe()));
        };
        let count: u64 = failure.count + 1;
        // In a deep recursion each level is a little further, and not each is worth describing.
        if progress > (BranchProgress { depth: known.depth + known.depth / 8, ..*known }) {
            (*known, (*failure, *callee)) = (progress, describe());
        }
        failure.count = count;
    }

    /// The furthest first. Among equals, a call that found nothing says more than one of several tests that failed.
    pub(super) fn ranked(mut self) -> impl Iterator<Item = FailedGoal> {
        sorting::sort_by_key(&mut self.failures, |(progress, (failure, _))| {
            Reverse((progress.goals, progress.tokens_left, failure.goal.relation().is_some(), progress.depth))
        });
        // That a table is empty says less than where its goals failed, unless it is the furthest.
        let failures = self.failures.into_iter().map(|(_, failed)| failed).enumerate();
        failures.filter(|(at, (_, callee))| *at == 0 || !callee.is_some_and(is_tabled)).map(|(_, failed)| failed)
    }
}

/// The lengths of ground lists and of their tails, so that a parse pays once for each token. The words are valid only
/// until the next collection.
#[derive(Default)]
pub(super) struct Lengths {
    pub(super) by_list: FxHashMap<Word, u64>,
}

impl Lengths {
    /// `None` unless `list` ends in `[]`.
    pub(super) fn of(&mut self, heap: &Heap, list: Word) -> Option<u64> {
        let (mut pairs, mut rest) = (Vec::new(), heap.walk(list));
        while rest.is(Key::PAIR) && !self.by_list.contains_key(&rest) {
            pairs.push(rest);
            rest = heap.walk(heap.field(rest, 1));
        }
        let known: u64 = if rest == Word::NIL { 0 } else { *self.by_list.get(&rest)? };
        let length: u64 = known + pairs.len() as u64;
        self.by_list.extend(pairs.into_iter().rev().zip(known + 1..).filter(|(pair, _)| pair.is_ground()));
        Some(length)
    }
}
