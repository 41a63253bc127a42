//! How far branches may run ahead. This decides speed and memory, and never the answers or their order.
//!
//! Two kinds of budget work together. A *horizon* is a count of suspensions, halved at each fork as the book's search
//! would share them, so work within it is never wasted; batching it only saves walks through the tree. A *burst* is a
//! count of steps for which a branch and all that it forks run depth-first. That is cheaper still, but if the query ends
//! early, about one burst is wasted for each parked branch. So where only some answers may be wanted, as under a soft cut,
//! a burst is the work done so far, shared among the parked branches.
//!
//! A finite search whose answers lie deep, such as a puzzle or a parse, must go through most of its tree to know which
//! answer is first. What marks such a search is that more of its branches fail than stay parked, so for a while each failure beyond
//! those counts as much work. An interpreter that runs backwards keeps most of its branches, and long bursts would be wasted.

use super::tree::{Join, Level};
use crate::machine::Limits;

/// How far one side of a fork may run.
#[derive(Clone, Copy)]
pub(super) struct Budget {
    /// The end of the current burst, on the clock.
    pub(super) until: u64,
    /// The suspensions that the side should get through.
    pub(super) horizon: u32,
    pub(super) burst: Burst,
}

/// How a branch may run once it forks.
#[derive(Clone, Copy, PartialEq, Debug)]
pub(super) struct Burst {
    pub(super) steps: u16,
    pub(super) is_under_soft_cut: bool,
}

impl Burst {
    /// A soft cut may want only one answer, however many the query wants. No answer runs ahead in so short a burst.
    pub(super) const FIRST_UNDER_SOFT_CUT: u16 = 8;

    /// The burst under a soft cut that has earned one of `steps`.
    #[inline(always)]
    pub(super) fn under_soft_cut(self, steps: u64) -> Self {
        let steps: u64 = steps.max(Self::FIRST_UNDER_SOFT_CUT.into()).min(self.steps.into());
        Self { steps: steps as u16, is_under_soft_cut: true }
    }
}

/// How far the search has come.
#[derive(Clone, Copy, Default)]
pub(super) struct Progress {
    pub(super) clock: u64,
    pub(super) failures: u64,
    pub(super) parked_forks: usize,
}

impl Progress {
    /// The work done, with failures at their weight.
    #[inline(always)]
    pub(super) fn effort(self) -> u64 {
        self.clock + self.failures * STEPS_PER_FAILURE
    }

    /// The burst that `effort` earns, if all the parked branches together may waste three quarters of it. A few more are
    /// counted than there are, since a burst forks.
    fn burst(self, effort: u64) -> u64 {
        let parked: u64 = self.parked_forks as u64;
        let surplus: u64 = self.failures.saturating_sub(parked);
        let most_for_failures: u64 = (surplus * STEPS_PER_FAILURE).min(MOST_FOR_FAILURES);
        effort.min(self.clock + HEAD_START + most_for_failures) * 3 / 4 / (parked + 16)
    }
}

impl Budget {
    pub(super) const NONE: Self = Self { until: 0, horizon: 0, burst: Burst { steps: 0, is_under_soft_cut: false } };
    /// Past this many levels, a descent costs more than the shortest bursts do.
    pub(super) const LONG_DESCENT: usize = 64;

    /// Lets the `levels` that have just been opened run for about as long as that took, so that the cost of a step does
    /// not grow with its depth.
    #[cold]
    pub(super) fn repay_descent(levels: &mut [Level], clock: u64) {
        let until: u64 = clock + levels.len() as u64 / 2;
        levels.iter_mut().for_each(|level| level.budget.until = level.budget.until.max(until));
    }

    /// The share that the left side of `level` gets of this budget, which is the level's own.
    #[inline(always)]
    pub(super) fn share(self, level: &Level) -> Self {
        let left: u64 = u64::from(self.horizon).saturating_sub(level.delay);
        let horizon: u64 = match level.join {
            Join::Fair if level.right.is_empty() => left - level.right.delay.min(left / 2),
            Join::Fair => left.div_ceil(2),
            Join::SoftCut | Join::Sequence | Join::Ahead => left,
        };
        Self { horizon: horizon as u32, ..self }
    }

    /// Whether a side that has got through `delay` suspensions may go on.
    pub(super) fn allows(self, delay: u64, clock: u64, cutoff: u64) -> bool {
        clock < self.until || delay < self.horizon.into() && clock < cutoff
    }

    pub(super) fn spend(&mut self, delay: u64) {
        self.horizon = u64::from(self.horizon).saturating_sub(delay) as u32;
    }

    /// Starts a burst if none is under way, and gives the time until which a branch that does not fork may run.
    pub(super) fn start_branch(&mut self, delay: u64, clock: u64) -> u64 {
        if clock < self.until {
            return self.until;
        }
        self.until = clock + u64::from(self.burst.steps);
        self.until + u64::from(self.horizon).saturating_sub(delay)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(super) depth_first: bool,
    /// The shortest and the longest burst.
    bursts: [u16; 2],
    longest_horizon: u64,
    /// Whether a branch waits for a turn that will let many others run ahead. Bursts are then short, as if it were the
    /// only answer wanted.
    pub(super) is_hurried: bool,
}

/// The tree's horizon is this fraction of the work done, which bounds the share that is done too early.
const HORIZON_DIVISOR: u64 = 16;
/// A batch ends after this many steps for each suspension of its horizon, so that costly steps hold nothing up.
const STEPS_PER_SUSPENSION: u64 = 16;
/// What is done early stays parked, so when memory is short, budgets are this many times smaller.
const THRIFT: u64 = 4;
/// The effort that a search starts with, so that a small query is seldom paused.
const HEAD_START: u64 = 256;
const STEPS_PER_FAILURE: u64 = 128;
/// All failures together add no more steps than this to the effort.
const MOST_FOR_FAILURES: u64 = 1 << 16;
const SHORT_BURST: u64 = 4;
const LONG_BURST: u64 = 1 << 14;

impl Pace {
    pub(crate) const DEPTH_FIRST: Self =
        Self { depth_first: true, bursts: [1; 2], longest_horizon: 0, is_hurried: false };

    /// The pace when every answer is wanted, so that no work is wasted, or when only some may be.
    pub(crate) fn interleaved(exhaustive: bool, limits: &Limits) -> Self {
        // Running ahead must not use up a small step limit before the first answers.
        let most = (limits.max_steps / 256).max(1);
        let bursts =
            [if exhaustive { LONG_BURST } else { SHORT_BURST }, LONG_BURST].map(|burst| most.min(burst) as u16);
        Self { depth_first: false, bursts, longest_horizon: most.min(1 << 20), is_hurried: false }
    }

    /// A fixed allowance; zero is the book's plain search.
    pub(crate) fn fixed(allowance: u64) -> Self {
        let burst = allowance.clamp(1, u16::MAX.into()) as u16;
        Self { depth_first: false, bursts: [burst; 2], longest_horizon: allowance.min(1 << 20), is_hurried: false }
    }

    /// The budget for the whole tree, and the time at which it ends in any case.
    pub(super) fn batch(self, progress: Progress, has_room: bool) -> (Budget, u64) {
        if self.depth_first {
            return (Budget { until: u64::MAX / 2, ..Budget::NONE }, u64::MAX);
        }
        let clock: u64 = progress.clock;
        let [shortest, longest] = self.bursts.map(u64::from);
        let shortest: u64 = if self.is_hurried { shortest.min(SHORT_BURST) } else { shortest };
        let burst = progress.burst(progress.effort() + HEAD_START).clamp(shortest, longest);
        let horizon = (clock / HORIZON_DIVISOR).min(self.longest_horizon);
        let [burst, horizon]: [u64; 2] = [burst, horizon].map(|it| if has_room { it } else { it.div_ceil(THRIFT) });
        let whole: Burst = Burst { steps: burst as u16, is_under_soft_cut: false };
        let budget = Budget { until: clock + burst, horizon: horizon as u32, burst: whole };
        (budget, clock + burst.max(STEPS_PER_SUSPENSION * horizon))
    }

    /// Adjusts the budget that [`Budget::share`] has given the left side of a soft cut, which may want only one answer. The
    /// budget grows for as long as it has none.
    pub(super) fn restrain(self, level: &mut Level, progress: Progress) {
        if self.depth_first {
            return;
        }
        let (Budget { until, horizon, burst }, clock) = (level.budget, progress.clock);
        level.age = level.age.saturating_add(1).min(60);
        let effort: u32 = (progress.effort() as u32).wrapping_sub(level.birth);
        let burst: Burst = burst.under_soft_cut(progress.burst(effort.into()));
        let horizon: u64 = u64::from(horizon).max(until.saturating_sub(clock)).min(4 << (level.age / 3));
        level.budget = Budget { until: until.min(clock + u64::from(burst.steps)), horizon: horizon as u32, burst };
    }
}
