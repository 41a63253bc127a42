//! Which branch runs next.
//!
//! In the book, every suspension hands control to another branch. Here a branch, or a whole subtree, runs ahead for a
//! budget of steps and its result is parked behind a count of the suspensions that it went through. Results are used in
//! the order of those counts, so the order of answers is the book's whatever the budgets are. Anything that could be
//! seen from outside (Rust code, errors, answers) first waits for its turn.

use super::tree::{Join, Level, NO_BARRIER, Node, Stream};
use super::{Code, Search};
use crate::machine::{Attempt, Limits, Version, Word};

/// How far branches may run ahead.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(super) depth_first: bool,
    /// The steps for which a branch and all that it forks may run depth-first.
    burst: u64,
    /// The most steps between two entries from the top of the tree.
    longest_batch: u64,
}

/// A guard may want only one answer, so it starts with a small budget.
const FIRST_GUARD_BUDGET: u64 = 16;

impl Pace {
    pub(crate) const DEPTH_FIRST: Self = Self { depth_first: true, burst: u64::MAX / 4, longest_batch: u64::MAX / 4 };

    /// The pace when every answer is wanted, so that no work is wasted, or when only some may be.
    pub(crate) fn interleaved(exhaustive: bool, limits: &Limits) -> Self {
        // Running ahead must not use up a small step limit before the first answers.
        let longest_batch = (limits.max_steps / 64).clamp(1, 1 << 22);
        Self { depth_first: false, burst: longest_batch.min(if exhaustive { 1 << 14 } else { 32 }), longest_batch }
    }

    /// A fixed allowance; zero is the book's plain search.
    pub(crate) fn fixed(allowance: u64) -> Self {
        Self { depth_first: false, burst: allowance.max(1), longest_batch: allowance.max(1) }
    }

    /// The budget for the whole tree. It follows the work done, which bounds the share that can be wasted.
    pub(super) fn batch(self, clock: u64) -> u64 {
        (clock / 8).clamp(self.burst, self.longest_batch)
    }

    /// When the left side of `level` must give way, if the whole level must at `until`.
    #[inline(always)]
    fn share(self, level: &Level, clock: u64, until: u64) -> u64 {
        let budget = match level.join {
            Join::Fair => ((until.saturating_sub(clock) + level.right.delay) / 2).max(self.burst),
            Join::Guard if !self.depth_first => FIRST_GUARD_BUDGET + level.delay / 4,
            Join::Guard | Join::Sequence => return until,
        };
        until.min(clock + budget)
    }
}

impl Search {
    /// If any `arms` are left, leaves them to a branch that runs the current step again, from `attempt`, on `args`.
    #[inline(always)]
    pub fn fork<const N: usize>(&mut self, attempt: Attempt, arms: u32, args: [Word; N]) {
        if arms != 0 {
            self.fork_arms(attempt.version, arms, &args);
        }
    }

    #[inline(never)]
    fn fork_arms<const N: usize>(&mut self, version: Version, arms: u32, args: &[Word; N]) {
        let frame = self.frame(self.code, arms, self.cont, args);
        self.add_level(self.join, frame, version);
    }

    /// Goes on as the left side of an Or whose right side runs `code`.
    pub(crate) fn or_else<const N: usize>(&mut self, code: Code, args: [Word; N]) {
        self.branch(self.join, code, &args);
    }

    /// Goes on as the left side of a fork whose right side runs `code`.
    #[inline]
    pub(crate) fn branch(&mut self, join: Join, code: Code, args: &[Word]) {
        self.renew_stamp();
        let frame = self.frame(code, 0, self.cont, args);
        self.add_level(join, frame, self.version());
    }

    #[inline(always)]
    fn add_level(&mut self, join: Join, frame: Word, version: Version) {
        if !self.pace.depth_first {
            let guard = join == Join::Guard;
            self.barrier = if guard { NO_BARRIER } else { self.cont };
            self.until = self.until.min(self.clock + if guard { FIRST_GUARD_BUDGET } else { self.pace.burst });
            self.alarm = self.alarm.min(self.until);
        }
        let right = Stream { delay: 0, node: Node::Leaf { frame, stamp: self.sibling_stamp(), version } };
        let delay = std::mem::take(&mut self.delay);
        self.tree.path.push(Level { join, barrier: self.barrier, delay, right, until: self.until });
    }

    /// Whether everything that comes before this point of the current branch, in the book's order, has happened.
    pub(crate) fn has_turn(&mut self) -> bool {
        if self.pace.depth_first {
            return true;
        }
        let mut delay = std::mem::take(&mut self.delay);
        let path = &mut self.tree.path;
        for depth in (0..path.len()).rev() {
            if !path[depth].left_is_first(delay) {
                *path.get_mut(depth + 1).map_or(&mut self.delay, |inner| &mut inner.delay) = delay;
                return false;
            }
            path[depth].pass(delay);
            delay = std::mem::take(&mut path[depth].delay);
        }
        true
    }

    /// Ends the current branch, and gives the code of the next.
    #[inline(always)]
    pub(super) fn backtrack(&mut self) -> Option<Code> {
        self.ready.clear();
        self.schedule(Stream { delay: self.delay, node: Node::Empty }, false)
    }

    /// The current branch has reached the barrier.
    #[inline(always)]
    pub(super) fn arrive(&mut self) -> Code {
        let (frame, delay) = (self.cont, self.delay);
        let next = self.next_of(frame);
        if let Some((level, outer)) = self.tree.path.split_last_mut()
            && level.left_is_first(delay)
            && outer.last().is_none_or(|outer| outer.barrier != frame)
        {
            level.pass(delay);
            (level.join, level.barrier) = (Join::Fair, next);
            (self.delay, self.barrier) = (0, next);
            return self.pop(frame);
        }
        self.park(frame, false)
    }

    /// Lets another branch run; this one goes on later with `code`.
    pub(super) fn pause(&mut self, code: Code, blocked: bool) -> Code {
        let frame = self.save_step(code);
        self.park(frame, blocked)
    }

    fn park(&mut self, frame: Word, blocked: bool) -> Code {
        let node = Node::Leaf { frame, stamp: self.stamp(), version: self.version() };
        self.schedule(Stream { delay: self.delay, node }, blocked).expect("the parked branch is alive")
    }

    /// Moves from `focus`, the left side of the innermost level, to the next branch to run. A `blocked` focus cannot go
    /// on until something earlier in the order has.
    #[inline(never)]
    fn schedule(&mut self, mut focus: Stream, mut blocked: bool) -> Option<Code> {
        let clock = self.clock;
        loop {
            let depth = self.tree.path.len();
            let outer_until = self.tree.until_at(depth.wrapping_sub(1));
            let Some(level) = self.tree.path.last_mut() else {
                if clock >= self.tree.until {
                    self.tree.until = clock + self.pace.batch(clock);
                }
                focus.delay = 0;
                blocked = false;
                match self.descend(&mut focus, self.tree.until) {
                    Descent::Empty => return None,
                    Descent::Run(code) => return Some(code),
                    Descent::Opened => continue,
                }
            };
            let is_answer = |focus: &Stream, level: &Level| matches!(focus.node, Node::Leaf { frame, .. } if frame == level.barrier);
            let is_empty = |focus: &Stream| matches!(focus.node, Node::Empty);

            if blocked || clock >= level.until || is_empty(&focus) || is_answer(&focus, level) {
                blocked &= !level.advance(&mut focus);
                if is_empty(&focus) {
                    focus = level.right.after(level.delay);
                    self.tree.path.pop();
                    continue;
                }
                if is_answer(&focus, level) {
                    (focus, blocked) = self.pass_answer(focus);
                    continue;
                }
                if blocked || clock >= outer_until {
                    focus = self.close_level(focus);
                    continue;
                }
                level.until = self.pace.share(level, clock, outer_until);
            }
            let until = level.until;
            if let Descent::Run(code) = self.descend(&mut focus, until) {
                return Some(code);
            }
        }
    }

    #[inline(always)]
    fn descend(&mut self, focus: &mut Stream, until: u64) -> Descent {
        match focus.node {
            Node::Empty => Descent::Empty,
            Node::Leaf { frame, stamp, version } => {
                self.enter_branch(version, stamp);
                (self.delay, self.until, self.barrier) = (focus.delay, until, self.tree.barrier());
                self.set_alarm();
                Descent::Run(self.pop(frame))
            }
            Node::Fork(index) => {
                let mut level;
                (level, *focus) = self.tree.open(index, focus.delay);
                level.until = self.pace.share(&level, self.clock, until);
                self.tree.path.push(level);
                Descent::Opened
            }
        }
    }

    #[inline]
    fn close_level(&mut self, left: Stream) -> Stream {
        let level = self.tree.path.pop().expect("there is a level to close");
        self.tree.close(level, left)
    }

    /// `answer` is the first event of the innermost level. Moves it up through the levels with the same barrier and
    /// lets it through. Gives the new focus, which is blocked if one of those levels has something earlier.
    fn pass_answer(&mut self, answer: Stream) -> (Stream, bool) {
        let mut level = self.tree.path.pop().expect("an answer has a level");
        while let Some(mut outer) = self.tree.path.pop_if(|outer| outer.barrier == level.barrier) {
            if !outer.left_is_first(level.delay) {
                self.tree.path.push(outer);
                return (self.tree.close(level, answer), true);
            }
            // `Or(Or(answer, a), b)` becomes `Or(answer, Or(a, b))`.
            outer.pass(level.delay);
            let rest = self.tree.close(Level { delay: 0, ..outer }, level.right);
            level = Level { right: rest, ..outer };
        }
        self.tree.path.push(Level { join: Join::Fair, barrier: self.next_of(level.barrier), ..level });
        (answer, false)
    }
}

enum Descent {
    Empty,
    Opened,
    Run(Code),
}
