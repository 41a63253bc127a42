//! Which branch runs next.
//!
//! In the book, every suspension hands control to another branch. Here a branch, or a whole subtree, runs ahead for a
//! budget of steps and its result is parked behind a count of the suspensions that it went through. Results are used in
//! the order of those counts, so the order of answers is the book's whatever the budgets are. Anything that could be
//! seen from outside (Rust code, errors, answers) first waits for its turn.
//!
//! A *delay* is such a count, and an *event* is what follows it: an answer, an end, or a branch that has yet to run.
//! The scheduler moves a *focus* through the [tree](super::tree): up while the budgets are used up, parking each level,
//! and then down to the branch that is first. Taking that branch up switches the heap to its version.

use super::frame::new_frame;
use super::pace::{Budget, Progress};
use super::tree::{Branch, Join, Level, Stream};
use super::{Code, Frame, Search, Step};
use crate::machine::{Attempt, Record, Version, Word};

/// Proof that everything that comes before this point of the current branch, in the book's order, has happened.
/// Whatever can be seen from outside the branch asks for one. It holds until the step ends.
#[derive(Clone, Copy)]
pub(crate) struct Turn(());

impl Turn {
    /// For code whose author has promised that nothing of it can be seen.
    pub(super) const NOT_NEEDED: Self = Self(());

    /// Ends the step, and the branch, with its answer or its error.
    pub(crate) fn report(self) -> Step {
        Step::Report
    }
}

impl Search {
    /// If any `arms` are left, leaves them to a branch that runs the current step again, from `attempt`, on `args`.
    #[inline]
    pub fn fork<const N: usize>(&mut self, attempt: Attempt, arms: u32, args: [Word; N]) {
        if arms != 0 {
            *self.fork_frame::<N, false>(self.code, attempt.version, arms) = args;
        }
    }

    /// Forks, as a disjunction or a soft cut does, and gives the cells for the arguments of the right side. All that
    /// needs a call is left to a last one, so that this saves no registers.
    #[inline(never)]
    pub(super) fn fork_frame<const N: usize, const IS_SOFT_CUT: bool>(
        &mut self,
        code: Code,
        version: Version,
        arms: u32,
    ) -> &mut [Word; N] {
        let join: Join = if IS_SOFT_CUT { Join::SoftCut } else { self.join };
        match self.number_if_room(code, N) {
            Some(number) if self.pace.depth_first && self.tree.has_room() => self.fork_to(join, number, version, arms),
            Some(number) if self.tree.has_room() => self.fork_interleaved::<N, IS_SOFT_CUT>(number, version, arms),
            _ => self.fork_frame_slowly(join, code, version, arms),
        }
    }

    #[inline(never)]
    fn fork_interleaved<const N: usize, const IS_SOFT_CUT: bool>(
        &mut self,
        code: u32,
        version: Version,
        arms: u32,
    ) -> &mut [Word; N] {
        assert!(!self.pace.depth_first && self.tree.has_room() && self.machine.has_room_for(N + 2));
        self.fork_to(if IS_SOFT_CUT { Join::SoftCut } else { self.join }, code, version, arms)
    }

    #[cold]
    #[inline(never)]
    fn fork_frame_slowly<const N: usize>(
        &mut self,
        join: Join,
        code: Code,
        version: Version,
        arms: u32,
    ) -> &mut [Word; N] {
        let number: u32 = self.codes.number(code);
        self.fork_to(join, number, version, arms)
    }

    #[inline(always)]
    fn fork_to<const N: usize>(&mut self, join: Join, code: u32, version: Version, arms: u32) -> &mut [Word; N] {
        // The level comes first: after a write to the heap, the compiler no longer knows that the path has room.
        let frame: Frame = Frame::next(&self.machine, arms, N);
        self.add_level(join, Stream::of(Branch { frame, version }));
        new_frame(&mut self.machine, arms, code, self.cont).1
    }

    /// Goes on as the left side of an Or whose right side runs `code`.
    pub(crate) fn or_else(&mut self, code: Code, state: impl Record) {
        self.branch(self.join, code, state);
    }

    /// Goes on as the left side of a fork whose right side runs `code`.
    #[inline]
    pub(crate) fn branch(&mut self, join: Join, code: Code, state: impl Record) {
        self.machine.renew_stamp();
        let frame = self.frame(code, 0, self.cont, state);
        self.add_level(join, Stream::of(Branch { frame, version: self.machine.version() }));
    }

    #[inline(always)]
    pub(super) fn add_level(&mut self, join: Join, right: Stream) {
        let level: Level = self.new_level(join, right);
        self.tree.path.push(level);
    }

    /// The level for a fork here, whose left side the current branch becomes.
    #[inline(always)]
    fn new_level(&mut self, join: Join, right: Stream) -> Level {
        let mut level = Level {
            join,
            barrier: Frame::NO_BARRIER,
            delay: 0,
            right,
            budget: Budget::NONE,
            age: 0,
            birth: 0,
            fair_above: None,
        };
        if self.pace.depth_first {
            level.budget.until = self.until;
            return level;
        }
        if join == Join::SoftCut {
            (self.burst, level.birth) = (self.burst.under_soft_cut(0), self.progress().effort() as u32);
        } else {
            level.barrier = self.cont;
        }
        let end: u64 = self.machine.clock.now() + u64::from(self.burst.steps);
        if end < self.until {
            self.until = end;
            self.machine.clock.bring_alarm_forward(end);
        }
        (self.barrier, level.delay) = (level.barrier, std::mem::take(&mut self.delay));
        Level { budget: Budget { until: self.until, horizon: 0, burst: self.burst }, ..level }
    }

    #[inline(always)]
    fn progress(&self) -> Progress {
        Progress { clock: self.machine.clock.now(), failures: self.failures, parked_forks: self.tree.parked_forks() }
    }

    /// The current branch's turn, if that has come. If not, the step may [wait](Step::AwaitTurn) for it.
    #[inline]
    pub(crate) fn turn(&mut self) -> Option<Turn> {
        if self.tree.path.is_empty() || self.pace.depth_first { Some(Turn(())) } else { self.catch_up() }
    }

    /// Lets time pass, from the innermost level out, up to the present of the current branch. `None` if an event of
    /// another branch comes earlier. Suspensions double at each fair level and the others are skipped, so this does not
    /// grow with the depth.
    fn catch_up(&mut self) -> Option<Turn> {
        let (mut delay, path) = (std::mem::take(&mut self.delay), &mut self.tree.path);
        // The first `above` levels are yet to be passed. Those from `unmarked` on may lack their `fair_above`.
        let (mut above, mut unmarked) = (path.len(), path.len());
        while let Some(depth) = above.checked_sub(1) {
            let level = &mut path[depth];
            if !level.left_is_first(delay) {
                *path.get_mut(depth + 1).map_or(&mut self.delay, |inner| &mut inner.delay) = delay;
                path[depth + 1..].iter_mut().for_each(|inner| inner.fair_above = None);
                return None;
            }
            level.pass(delay);
            delay = std::mem::take(&mut level.delay);
            match level.fair_above {
                None => (above, unmarked) = (depth, depth),
                Some(fair) => above = if delay == 0 { 0 } else { fair as usize },
            }
        }
        for depth in unmarked..path.len() {
            let outer = depth.checked_sub(1).map(|outer| &path[outer]);
            path[depth].fair_above = outer
                .map_or(Some(0), |outer| if outer.join == Join::Fair { Some(depth as u32) } else { outer.fair_above });
        }
        Some(Turn(()))
    }

    /// Ends the current branch, and gives the code of the next. `None` if no branch is left.
    #[inline(always)]
    pub(super) fn backtrack(&mut self) -> Option<Code> {
        self.machine.ready().clear();
        if self.pace.depth_first
            && let Some(branch) = self.tree.path.last().and_then(|level| level.right.branch())
        {
            self.tree.path.pop();
            return Some(self.enter_branch(branch));
        }
        self.failures += 1;
        // A fork whose sides have both ended lasts as long as the two together.
        while let Some(level) = self.tree.path.pop_if(|level| level.right.is_empty()) {
            self.delay = level.delay.wrapping_add(self.delay + level.right.delay);
        }
        // Most often the other side of the innermost fork is a branch that has not started, within the same burst.
        if let Some(level) = self.tree.path.last_mut()
            && level.right.delay == 0
            && let Some(branch) = level.right.branch()
            && self.machine.clock.now() < level.budget.until
            && branch.frame != level.barrier
        {
            let mut delay = 0;
            if level.join == Join::Fair && self.delay > 0 {
                // The failed branch's first suspension swaps the sides. Its others still delay the new left side.
                level.delay += 1;
                level.right = Stream::EMPTY.after(self.delay - 1);
            } else {
                delay = level.delay + self.delay;
                self.tree.path.pop();
                debug_assert!(self.tree.barrier() != branch.frame, "a branch passes the inner barrier first");
                if !self.pace.depth_first && self.machine.clock.now() >= self.tree.budget_at(self.tree.path.len()).until
                {
                    return self.schedule(Stream::of(branch).after(delay), false);
                }
            }
            return Some(self.take_up(branch, delay));
        }
        self.unwind(Stream::EMPTY.after(self.delay))
    }

    /// Lets another branch run; this one goes on later with `code`. It is `blocked` if it waits for its turn.
    pub(super) fn pause(&mut self, code: Code, blocked: bool) -> Code {
        let frame = self.save_step(code);
        self.park(frame, blocked)
    }

    /// As [`pause`](Self::pause), for a branch that goes on with `frame`.
    pub(super) fn park(&mut self, frame: Frame, blocked: bool) -> Code {
        let branch = Branch { frame, version: self.machine.version() };
        self.schedule(Stream::of(branch).after(self.delay), blocked).expect("the parked branch is alive")
    }

    /// Moves from `focus`, the left side of the innermost level, to the next branch to run, and gives its code. `None`
    /// if no branch is left. A `blocked` focus cannot go on until something earlier in the order has.
    #[inline(never)]
    pub(super) fn schedule(&mut self, mut focus: Stream, mut blocked: bool) -> Option<Code> {
        let (clock, mut cutoff) = (self.machine.clock.now(), self.cutoff);
        loop {
            let Some(&Level { join, barrier, budget, .. }) = self.tree.path.last() else {
                if focus.is_empty() {
                    return None;
                }
                if !self.tree.budget.allows(focus.delay, clock, cutoff) {
                    (self.tree.budget, cutoff) = self.pace.batch(self.progress(), self.machine.has_room_to_spare());
                    (self.cutoff, focus.delay) = (cutoff, 0);
                }
                blocked = false;
                match self.descend(&mut focus) {
                    Some(code) => return Some(code),
                    None => continue,
                }
            };
            if focus.is_empty()
                || blocked
                || !budget.allows(focus.delay, clock, cutoff)
                || self.tree.is_answer(focus, barrier)
            {
                if join == Join::Ahead {
                    (focus, blocked) = (self.tree.end_ahead(focus), false);
                    continue;
                }
                let (level, outer) = self.tree.path.split_last_mut().expect("there is a level");
                blocked &= !level.advance(&mut focus);
                if focus.is_empty() {
                    focus = level.right.after(level.delay);
                    self.tree.path.pop();
                    continue;
                }
                let outer: Budget = outer.last().map_or(self.tree.budget, |outer| outer.budget);
                let may_go_on: bool = !blocked && outer.allows(level.delay, clock, cutoff);
                if may_go_on {
                    level.budget = outer.share(level);
                    if join == Join::SoftCut {
                        self.restrain_soft_cut();
                    }
                }
                if self.tree.is_answer(focus, barrier) {
                    focus = self.tree.merge(focus);
                    continue;
                }
                if !may_go_on {
                    focus = self.close_level(focus);
                    continue;
                }
            }
            if let Some(code) = self.descend(&mut focus) {
                return Some(code);
            }
        }
    }

    /// Opens forks down to the first branch of `focus`, and takes that up unless it is an answer or has ended.
    #[inline(always)]
    fn descend(&mut self, focus: &mut Stream) -> Option<Code> {
        let start: usize = self.tree.path.len();
        let mut budget = *self.tree.budget_at(start);
        loop {
            let mut level: Level;
            if let Some(index) = focus.fork() {
                (level, *focus) = self.tree.open(index, focus.delay);
            } else if let Some(first) = focus.list().filter(|_| !self.tree.is_answer(*focus, self.tree.barrier())) {
                // No level is left that could have an earlier answer at that barrier, so this one passes it.
                (level, *focus) = self.tree.open_list(first, focus.delay);
                (level.join, level.barrier) = (Join::Fair, self.open(level.barrier).1);
            } else {
                break;
            }
            budget = budget.share(&level);
            self.tree.path.push(Level { budget, ..level });
            if level.join == Join::SoftCut {
                budget = self.restrain_soft_cut();
            }
        }
        if self.tree.path.len() > start + Budget::LONG_DESCENT {
            Budget::repay_descent(&mut self.tree.path[start..], self.machine.clock.now());
        }
        let branch = focus.branch().filter(|branch| branch.frame != self.tree.barrier())?;
        Some(self.take_up(branch, focus.delay))
    }

    /// Adjusts the budget of the innermost level, a soft cut, and gives it.
    #[inline(never)]
    fn restrain_soft_cut(&mut self) -> Budget {
        let progress: Progress = self.progress();
        let level: &mut Level = self.tree.path.last_mut().expect("there is a soft cut");
        self.pace.restrain(level, progress);
        level.budget
    }

    /// Makes `branch`, which is `delay` suspensions ahead, the current one, and gives its code.
    #[inline(always)]
    pub(super) fn take_up(&mut self, branch: Branch, delay: u64) -> Code {
        if !self.pace.depth_first {
            let (clock, depth) = (self.machine.clock.now(), self.tree.path.len());
            let budget = self.tree.budget_at(depth);
            (self.until, self.burst) = (budget.start_branch(delay, clock), budget.burst);
            (self.delay, self.barrier) = (delay, self.tree.barrier());
            self.set_alarm();
        }
        self.enter_branch(branch)
    }

    #[inline(always)]
    fn enter_branch(&mut self, Branch { frame, version }: Branch) -> Code {
        // The frame is read first, so that a cache miss on it overlaps those of the switch.
        let code = self.pop(frame);
        self.machine.enter_branch(version);
        code
    }

    /// Parks the innermost level, whose left side is first and has not ended.
    #[inline(always)]
    fn close_level(&mut self, left: Stream) -> Stream {
        let level = self.tree.path.pop().expect("there is a level to close");
        self.tree.park(&level, left)
    }
}
