//! Ageing: when the oldest goal runs in place of the best, so that no goal is put off for ever. Each resolvent has an
//! [`Ageing`], which counts its steps. A *step* here is one chosen goal.
//!
//! In `climb([]); membero(q, [])` with `climb(l) { climb([0, ..l]) }`, `climb` is always determinate, and would always
//! be chosen. After a time slice the other goals are assessed, which here fails the branch. If they only fork, the
//! oldest runs after 256 *risky* steps, then after 512, and so on. The oldest runs that seldom since each of its
//! branches repeats the rest of the work. A step is risky if it could belong to an endless chain of calls.

use super::assess::Assessment;
use super::pending::PendingGoal;
use super::procedure::{GoalKind, Procedure};
use super::rank::Rank;
use super::recursion::positions;
use crate::machine::{Heap, Word, record};

/// For how many steps a chain of determinate calls runs before the other goals get a look.
const TIME_SLICE: u64 = 64;
/// After how many risky steps the oldest goal first runs.
const FIRST_AGEING: u64 = 256;
/// The oldest goal also runs in place of one in this many *blind guesses*: calls that may fork without end, and have no
/// term of known length to work on. More often would undo the ranking.
const BLIND_GUESSES: u32 = 4;
/// An endless branch has ever deeper goals, so shallower steps than this are not risky.
const SHALLOW: u32 = 32;
/// A recursive call renews [`Ageing::mark`] from this depth on, so before the calls that it makes are risky.
const SHALLOW_RECURSION: u32 = 8;

record! {
    pub(super) struct Ageing {
        /// How many goals the branch has run, other than the immediate ones.
        pub(super) steps: u64,
        risky_steps: u64,
        /// A variable that was made at the last deep step. The terms that lie below it in the heap existed by then.
        mark: Word,
        blind_guesses: u32,
        pause: Pause,
    }

    /// Why determinate goals do not run at once just now.
    #[derive(PartialEq)]
    enum Pause {
        None,
        EndOfSlice,
        Ageing,
    }
}

impl Ageing {
    pub(super) fn new(heap: &mut Heap) -> Self {
        Self { steps: 0, risky_steps: 0, mark: heap.var(), blind_guesses: 0, pause: Pause::None }
    }

    pub(super) fn time_slice(&self) -> u64 {
        self.steps / TIME_SLICE
    }

    /// Whether a determinate goal must compete with the others for the next step.
    pub(super) fn is_paused(&self) -> bool {
        self.pause != Pause::None
    }

    /// Whether the oldest goal is to run, if the best has this rank.
    pub(super) fn prefers_oldest(&self, best: Rank) -> bool {
        self.pause == Pause::Ageing || best.is_blind() && self.blind_guesses + 1 == BLIND_GUESSES
    }

    pub(super) fn note_oldest_ran(&mut self) {
        self.blind_guesses = 0;
    }

    /// Counts the step that runs `pending`, and notes it in the lineage that the goal passes on. A goal that `is_alone`
    /// in the resolvent puts off no other, and so is never risky.
    #[inline(always)]
    pub(super) fn count(
        &mut self,
        heap: &mut Heap,
        pending: &mut PendingGoal,
        procedure: &Procedure,
        assessment: Assessment,
        is_alone: bool,
    ) {
        self.steps += 1;
        self.pause = if self.steps.is_multiple_of(TIME_SLICE) { Pause::EndOfSlice } else { Pause::None };
        if is_alone {
            return;
        }
        let PendingGoal { goal, lineage, .. } = pending;
        lineage.unbounded_steps = lineage.unbounded_steps.saturating_add(assessment.is_unbounded.into());
        if assessment.rank.is_blind() {
            self.blind_guesses = (self.blind_guesses + 1) % BLIND_GUESSES;
        }
        // There are only so many steps down a term that was there at the mark, so those are not risky.
        let is_old = |at: usize| {
            let arg: Word = heap.walk(heap.field(goal.args, at));
            arg.has_subterms() && arg.index() < self.mark.index()
        };
        if goal.is_recursive
            && matches!(procedure.kind, GoalKind::Rules(_, clauses) if positions(clauses.measure).any(is_old))
        {
            return;
        }
        lineage.depth = lineage.depth.saturating_add(1);
        if lineage.depth > if goal.is_recursive { SHALLOW_RECURSION } else { SHALLOW } {
            self.mark = heap.var();
        }
        if lineage.depth > SHALLOW {
            self.risky_steps += 1;
            if self.risky_steps >= FIRST_AGEING && self.risky_steps.is_power_of_two() {
                self.pause = Pause::Ageing;
            }
        }
    }
}
