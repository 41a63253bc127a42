//! Committed choice: a guard runs its second goal only after the first has ended, unless the first cancels it.

use super::tree::{Join, Level};
use super::{Code, Frame, Search, Step, Turn};
use crate::machine::{Common, Field, Version, Word};

impl Search {
    /// A [`Common`] cell for the branches of one guard, which starts as `[]`.
    pub fn token(&mut self) -> Word {
        Common::new(&mut self.machine, Word::NIL).word()
    }

    /// Goes on under a guard, which runs `otherwise` once all that follows here has ended.
    pub fn guard<const N: usize>(&mut self, otherwise: Code, args: [Word; N]) {
        self.branch(Join::Guard, otherwise, args);
    }

    /// Whether an earlier answer has lifted the guard with this `token`.
    pub(crate) fn is_lifted(&self, token: Word) -> bool {
        Word::NIL != Common::from_word(token).get(&self.machine)
    }

    /// The state in which the innermost guard began.
    pub(crate) fn guard_version(&self) -> Version {
        self.tree.path[self.guard_depth()].right.branch().expect("the other side of a guard has not started").version
    }

    /// Lifts the guard of a committed choice.
    #[inline(always)]
    pub(crate) fn lift(&mut self, token: Word, is_once: bool) -> Step {
        if is_once { self.cut([]) } else { self.commit(token) }
    }

    /// Lifts the innermost guard, and keeps the other branches under it. They come here too, and `token` tells them
    /// that the guard has gone.
    fn commit(&mut self, token: Word) -> Step {
        if !self.is_lifted(token) {
            Common::from_word(token).set(&mut self.machine, Word::bool(true));
            let depth = self.guard_depth();
            let guard = self.tree.path.remove(depth);
            *self.tree.path.get_mut(depth).map_or(&mut self.delay, |inner| &mut inner.delay) += guard.delay;
            self.tree.path[depth..].iter_mut().for_each(|inner| inner.fair_above = None);
            self.leave_guard(depth);
        }
        Step::Succeed
    }

    /// Lifts the innermost guard, and drops the other branches under it.
    pub fn cut(&mut self, []: [Word; 0]) -> Step {
        self.drop_levels(self.guard_depth());
        Step::Succeed
    }

    /// The frame of the branch that the latest fork has left for later.
    pub(crate) fn latest_alternative(&self) -> Frame {
        self.tree.path.last().and_then(|level| level.right.branch()).expect("a fork has just been made").frame
    }

    /// Drops the other branches under the guard whose second goal is `otherwise`, so that this runs when the branch fails.
    pub(crate) fn cut_back_to(&mut self, _: Turn, otherwise: Frame) {
        let is_it = |level: &Level| level.right.branch().is_some_and(|branch| branch.frame == otherwise);
        self.drop_levels(self.tree.path.iter().rposition(is_it).expect("the branch is under that guard") + 1);
    }

    #[inline(always)]
    fn drop_levels(&mut self, depth: usize) {
        while self.tree.path.len() > depth
            && let Some(level) = self.tree.path.pop()
        {
            self.delay += level.delay;
            self.tree.discard(level.right);
        }
        self.leave_guard(depth);
    }

    /// An answer reaches its guard only when it is the first, so the levels in between have nothing earlier.
    fn guard_depth(&self) -> usize {
        let depth: Option<usize> = self.tree.path.iter().rposition(|level| level.join == Join::Guard);
        let depth: usize = depth.expect("the branch is under a guard");
        debug_assert!(self.tree.path[depth..].iter().all(|level| level.join != Join::Ahead));
        depth
    }

    /// Gives back the budget that the guard held down.
    fn leave_guard(&mut self, depth: usize) {
        self.barrier = self.tree.barrier();
        if self.tree.path.len() == depth {
            let budget = *self.tree.budget_at(depth);
            (self.until, self.burst) = (self.until.max(budget.until), budget.burst);
            self.set_alarm();
        }
    }
}
