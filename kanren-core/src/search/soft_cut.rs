//! The soft cut, on which committed choice, `not!` and `findall!` are built.
//!
//! A soft cut is a fork whose second goal runs only after the first has ended. An answer of the first goal may *commit*
//! the soft cut, which cancels the second. In `conda!({ test; then }, other)`, the first answer of `test` cancels
//! `other`, and the other branches of `test` go on. `condu!` drops those branches too.
//!
//! A soft cut is a level of the search's path, whose right side is the second goal, `otherwise`. To commit is to take
//! that level out.

use super::tree::{Join, Level};
use super::{Code, Frame, Search, Step, Turn};
use crate::machine::{Common, Field, Record, Ref, Version, Word};

/// The label of the frame that is the second goal of a `not!`.
const NEGATION: u32 = 1;

fn label(frame: Frame) -> u32 {
    Ref::<Word>::from_word(frame.word()).label()
}

impl Search {
    /// A new *commit flag*: a [`Common`] cell for the branches of one soft cut, which starts as `[]`.
    pub fn commit_flag(&mut self) -> Word {
        Common::new(&mut self.machine, Word::NIL).word()
    }

    /// Goes on under a soft cut, which runs `otherwise` once all that follows here has ended.
    #[inline]
    pub fn soft_cut<const N: usize>(&mut self, otherwise: Code, args: [Word; N]) {
        self.machine.renew_stamp();
        *self.fork_frame::<N, true>(otherwise, self.machine.version(), 0) = args;
    }

    /// Goes on under the soft cut of a `not!`, which holds once all that follows here has ended.
    pub fn negation(&mut self) {
        self.soft_cut(|_| Step::Succeed, []);
        self.mark_negation();
    }

    /// Notes that the soft cut which has just been made is that of a `not!`. Only tables ask.
    #[inline(always)]
    pub(crate) fn mark_negation(&mut self) {
        let level: &mut Level = self.tree.path.last_mut().expect("a soft cut has just been made");
        level.right.change_frame(|frame| Word::record(NEGATION, frame.arity(), frame.index()));
    }

    /// For each soft cut that the current branch is under, innermost first, whether it is that of a `not!`.
    pub(crate) fn soft_cuts(&self) -> impl Iterator<Item = bool> {
        let soft_cuts = self.tree.path.iter().rev().filter(|level| level.join == Join::SoftCut);
        soft_cuts.map(|level| level.right.branch().is_some_and(|other| label(other.frame) == NEGATION))
    }

    /// Has the second goal of the innermost soft cut start with the step `code`.
    pub(crate) fn before_otherwise(&mut self, code: Code, state: impl Record) {
        let depth: usize = self.soft_cut_depth();
        let otherwise: Frame = self.tree.path[depth].right.branch().expect("the second goal has not started").frame;
        let frame: Frame = self.frame(code, label(otherwise), otherwise, state);
        self.tree.path[depth].right.change_frame(|_| frame.word());
    }

    /// Whether an earlier answer has committed the soft cut with this `flag`.
    pub(crate) fn is_committed(&self, flag: Word) -> bool {
        Word::NIL != Common::from_word(flag).get(&self.machine)
    }

    /// The state in which the innermost soft cut began.
    pub(crate) fn soft_cut_version(&self) -> Version {
        self.tree.path[self.soft_cut_depth()]
            .right
            .branch()
            .expect("the other side of a soft cut has not started")
            .version
    }

    /// Commits the innermost soft cut, for a committed choice. With `is_once`, the test's other branches are dropped.
    #[inline(always)]
    pub(crate) fn commit(&mut self, flag: Word, is_once: bool) -> Step {
        if is_once { self.cut([]) } else { self.commit_softly(flag) }
    }

    /// As [`commit`](Self::commit), unless the branch has constraints to prove first. `true` if it has committed.
    #[inline]
    pub fn commit_at_once(&mut self, flag: Word, is_once: bool) -> bool {
        !self.machine.has_loose_ends() && matches!(self.commit(flag, is_once), Step::Succeed)
    }

    /// Commits the innermost soft cut, and keeps the other branches under it. They come here too, and `flag` tells them
    /// that the soft cut has gone.
    fn commit_softly(&mut self, flag: Word) -> Step {
        if !self.is_committed(flag) {
            Common::from_word(flag).set(&mut self.machine, Word::bool(true));
            let depth = self.soft_cut_depth();
            let soft_cut = self.tree.path.remove(depth);
            // The suspensions before the soft cut now come before what was under it.
            *self.tree.path.get_mut(depth).map_or(&mut self.delay, |inner| &mut inner.delay) += soft_cut.delay;
            self.tree.path[depth..].iter_mut().for_each(|inner| inner.fair_above = None);
            self.leave_soft_cut(depth);
        }
        Step::Succeed
    }

    /// Commits the innermost soft cut, and drops the other branches under it. Like every native step it takes its
    /// terms, of which it has none.
    pub fn cut(&mut self, []: [Word; 0]) -> Step {
        self.drop_levels(self.soft_cut_depth());
        Step::Succeed
    }

    /// The frame of the branch that the latest fork has left for later.
    pub(crate) fn latest_alternative(&self) -> Frame {
        self.tree.path.last().and_then(|level| level.right.branch()).expect("a fork has just been made").frame
    }

    /// Drops the other branches under the soft cut whose second goal is `otherwise`, so that `otherwise` runs when the
    /// current branch fails.
    pub(crate) fn cut_back_to(&mut self, _: Turn, otherwise: Frame) {
        let is_it = |level: &Level| level.right.branch().is_some_and(|branch| branch.frame == otherwise);
        self.drop_levels(self.tree.path.iter().rposition(is_it).expect("the branch is under that soft cut") + 1);
    }

    /// Keeps only the first `depth` levels. The current branch takes over the suspensions of the others.
    #[inline(always)]
    fn drop_levels(&mut self, depth: usize) {
        while self.tree.path.len() > depth
            && let Some(level) = self.tree.path.pop()
        {
            self.delay += level.delay;
            self.tree.discard(level.right);
        }
        self.leave_soft_cut(depth);
    }

    /// The level of the innermost soft cut. An answer reaches its soft cut only when it is the first, so the levels in
    /// between have nothing earlier.
    fn soft_cut_depth(&self) -> usize {
        let depth: Option<usize> = self.tree.path.iter().rposition(|level| level.join == Join::SoftCut);
        let depth: usize = depth.expect("the branch is under a soft cut");
        debug_assert!(self.tree.path[depth..].iter().all(|level| level.join != Join::Ahead));
        depth
    }

    /// Restores the budget for running ahead, which is kept small under a soft cut.
    fn leave_soft_cut(&mut self, depth: usize) {
        if self.pace.depth_first {
            return;
        }
        self.barrier = self.tree.barrier();
        if self.tree.path.len() == depth {
            let budget = *self.tree.budget_at(depth);
            (self.until, self.burst) = (self.until.max(budget.until), budget.burst);
            self.set_alarm();
        }
    }
}
