//! The answers of a fork: the branches that reach its barrier.
//!
//! They go on in the order in which the fork gives them, but what each does next does not depend on that order. So in a
//! long burst an answer that is not first runs *ahead*, under a level of its own, and what comes of it is parked in its
//! place. If it fails, as most do in generate and test, only a count of suspensions is left to put in order.
//!
//! Answers whose order is known make a list of [`Fork`]s. The left side of each is what has come of one answer, and the
//! right is the rest of the stream.
//!
//! In `conde!(slow(x), x == 2); test(x)`, the frame of `test` is the fork's barrier. Say that `slow` gets there after
//! ten suspensions, when the right side has not started. That side may have an earlier answer, but `test` runs ahead on
//! the value from `slow`, and its outcome is parked behind the ten suspensions.

use super::pace::Burst;
use super::tree::{Fork, Join, Level, Stream, Tree};
use super::{Code, Frame, Search};

impl Search {
    /// The current branch has reached the barrier; gives the code to go on with. If the branch is the fork's first
    /// answer, it passes at once, and the level now joins what comes of it with the later answers, as `bind` does.
    #[inline(always)]
    pub(super) fn arrive(&mut self) -> Code {
        let (frame, delay) = (self.cont, self.delay);
        let next = self.open(frame).1;
        if let Some((level, outer)) = self.tree.path.split_last_mut()
            && level.left_is_first(delay)
            && outer.last().is_none_or(|outer| outer.barrier != frame)
        {
            level.pass(delay);
            (level.join, level.barrier) = (Join::Fair, next);
            (self.delay, self.barrier) = (0, next);
            return self.pop(frame);
        }
        self.arrive_early(frame, next)
    }

    /// Runs ahead or parks an answer whose place is not known yet. `frame` is the barrier, and `next` the frame after
    /// it.
    #[inline(never)]
    fn arrive_early(&mut self, frame: Frame, next: Frame) -> Code {
        // The frame that commits a soft cut is for its first answer, and the last frame of all would only wait for its
        // turn.
        let may_run: bool = (frame.is_ordinary() || !self.burst.is_under_soft_cut) && next != Frame::NONE;
        if !(may_run && self.burst.steps > Burst::FIRST_UNDER_SOFT_CUT && self.machine.has_room_to_spare()) {
            return self.park(frame, false);
        }
        let code: Code = self.pop(frame);
        self.add_level(Join::Ahead, Stream::NEVER);
        code
    }

    /// As [`schedule`](Self::schedule). But failed answers take little room, so for as long as `focus` has only those
    /// and the burst lasts, the search goes on depth-first and leaves the order for later.
    #[inline(never)]
    pub(super) fn unwind(&mut self, mut focus: Stream) -> Option<Code> {
        while let Some(&Level { join, barrier, right, budget, .. }) = self.tree.path.last()
            && (focus.is_empty() || self.tree.starts_with_failure(focus, barrier))
        {
            if join == Join::Ahead {
                focus = self.tree.end_ahead(focus);
            } else if right.is_empty() || self.tree.is_answer(right, barrier) {
                focus = self.tree.merge(focus);
            } else if let Some(branch) = right.branch()
                && join == Join::Fair
                && !focus.is_empty()
                && self.machine.clock.now() < budget.until
            {
                let delay: u64 = self.tree.path.last_mut()?.flip(focus).delay;
                return Some(self.take_up(branch, delay));
            } else {
                break;
            }
        }
        self.schedule(focus, false)
    }
}

impl Tree {
    /// Whether `stream` starts with an answer at `barrier`.
    #[inline(always)]
    pub(super) fn is_answer(&self, stream: Stream, barrier: Frame) -> bool {
        stream.is_at(barrier) || stream.list().is_some_and(|first| self.forks[first].barrier == barrier)
    }

    /// Whether `stream` starts with an answer at `barrier` that has run ahead and failed.
    #[inline(always)]
    fn starts_with_failure(&self, stream: Stream, barrier: Frame) -> bool {
        stream.list().map(|first| &self.forks[first]).is_some_and(|first| first.has_failed && first.barrier == barrier)
    }

    /// Ends the innermost level, whose answer has run ahead as far as `outcome`.
    #[inline(always)]
    pub(super) fn end_ahead(&mut self, outcome: Stream) -> Stream {
        let Level { barrier, delay, .. } = self.path.pop().expect("an answer is ahead");
        let has_failed: bool = outcome.is_empty() || self.starts_with_failure(outcome, barrier);
        Stream::of_list(self.add_answer(self.barrier(), outcome, has_failed)).after(delay)
    }

    /// Adds a list of one answer to the slab, and gives its index.
    #[inline(always)]
    fn add_answer(&mut self, barrier: Frame, outcome: Stream, has_failed: bool) -> usize {
        self.add(Fork { has_failed, ..Fork::new(Join::Ahead, barrier, outcome, Stream::EMPTY) })
    }

    /// Ends the innermost level, and gives the stream that it makes with `left`. The answers that come before any other
    /// event of either side become one list.
    #[inline(always)]
    pub(super) fn merge(&mut self, mut left: Stream) -> Stream {
        let mut level: Level = self.path.pop().expect("there is a level to end");
        let (mut merged, mut last): (Stream, Option<usize>) = (Stream::EMPTY, None);
        loop {
            level.advance(&mut left);
            let is_answer: bool = !left.is_empty() && self.is_answer(left, level.barrier);
            let next: Stream = if is_answer {
                let first: usize = left.list().unwrap_or_else(|| self.add_answer(level.barrier, left, false));
                Stream::of_list(first).after(std::mem::take(&mut level.delay))
            } else if left.is_empty() {
                level.right.after(level.delay)
            } else {
                self.park(&level, left)
            };
            match last {
                Some(last) => self.forks[last].set_right(next),
                None => merged = next,
            }
            let Some(first) = next.list().filter(|_| is_answer) else { return merged };
            (left, last) = (self.forks[first].right(), Some(first));
        }
    }

    /// Lets the answer at index `first` pass its barrier. Gives the level that it makes with the rest of its list, and
    /// its outcome. Answers that fail before the next one comes need no level: the rest is at the same barrier, or one
    /// inside it.
    pub(super) fn open_list(&mut self, mut first: usize, mut delay: u64) -> (Level, Stream) {
        loop {
            let (level, outcome) = self.open_answer(first, delay);
            match level.right.list() {
                Some(next) if outcome.is_empty() && outcome.delay <= level.right.delay => {
                    (first, delay) = (next, delay + outcome.delay + level.right.delay);
                }
                _ => return (level, outcome),
            }
        }
    }
}
