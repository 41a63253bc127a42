//! One share of a parallel run: a search of its own, which any thread may run for a slice.

use std::time::{Duration, Instant};

use crate::constraints::Reified;
use crate::query::run::Run;
use crate::search::{Search, Slice, Step};
use crate::term::Error;

/// How long a job runs before its thread looks at the others.
const SLICE: Duration = Duration::from_micros(500);
/// A job runs this many times as long as its last split took before it splits again, which bounds what a search that
/// does not split well can lose.
const SPLIT_PAYBACK: u32 = 20;
/// A guess at the speed of the first split.
const BYTES_PER_NANOSECOND: usize = 4;

pub(super) struct Job {
    pub(super) search: Box<Search>,
    next_step: Step,
    /// The steps between two looks at the time. It adapts, since users' code can make a step take any time.
    stride: u64,
    /// How long the job has run since its last split, and how long that split took.
    since_split: Duration,
    last_split: Duration,
    /// For tests: slices are a few steps long, and each ends in a split.
    restless: bool,
}

/// What a job may do in one slice.
pub(super) struct SliceLimits {
    pub(super) steps: u64,
    pub(super) answers: usize,
    /// The memory of the run's other jobs, which comes off this job's limit.
    pub(super) bytes_elsewhere: usize,
    pub(super) may_split: bool,
}

/// What came of one slice.
#[derive(Default)]
pub(super) struct Progress {
    pub(super) answers: Vec<Reified>,
    pub(super) error: Option<Error>,
    pub(super) steps: u64,
    /// The job, unless it has ended, and any that it split off.
    pub(super) jobs: Vec<Job>,
}

impl Job {
    pub(super) fn new(Run { search, next_step, .. }: Run, restless: bool) -> Self {
        Self { search, next_step, stride: 3, since_split: Duration::ZERO, last_split: Duration::ZERO, restless }
    }

    pub(super) fn bytes(&self) -> usize {
        self.search.bytes()
    }

    /// Runs one slice, and then splits if that is allowed and memory is plentiful.
    pub(super) fn run(mut self, allowed: &SliceLimits) -> Progress {
        let (mut progress, clock) = (Progress::default(), self.search.machine.clock.now());
        self.search.machine.share_memory(allowed.bytes_elsewhere);
        let goes_on = self.run_slice(allowed, &mut progress.answers);
        progress.steps = self.search.machine.clock.now() - clock;
        match goes_on {
            Ok(true) => {
                let has_room =
                    allowed.bytes_elsewhere + 2 * self.bytes() < self.search.machine.clock.limits.max_memory / 4;
                if allowed.may_split && has_room {
                    progress.jobs.extend(self.split());
                }
                progress.jobs.push(self);
            }
            Ok(false) => {}
            Err(error) => progress.error = Some(self.search.locate(error)),
        }
        progress
    }

    /// `false` if the search has ended.
    fn run_slice(&mut self, allowed: &SliceLimits, answers: &mut Vec<Reified>) -> Result<bool, Error> {
        let (start, last_step) = (Instant::now(), self.search.machine.clock.now().saturating_add(allowed.steps));
        let (mut elapsed, mut end) = (Duration::ZERO, last_step.min(self.search.machine.clock.now() + self.stride));
        while elapsed < SLICE && answers.len() < allowed.answers && self.search.machine.clock.now() < last_step {
            match self.search.run_until(std::mem::replace(&mut self.next_step, Step::Fail), end)? {
                Slice::Ended => return Ok(false),
                Slice::Answer(answer) => {
                    answers.extend(Reified::take_answer(&mut self.search.machine, answer));
                    self.search.machine.take_fault()?;
                }
                Slice::Interrupted(code) => {
                    self.next_step = Step::Jump(code);
                    if self.restless {
                        break;
                    }
                    let took = start.elapsed() - elapsed;
                    self.stride = if took < SLICE / 4 { 2 * self.stride } else { self.stride.div_ceil(2) };
                    (elapsed, end) = (elapsed + took, last_step.min(self.search.machine.clock.now() + self.stride));
                }
            }
        }
        self.since_split += start.elapsed();
        Ok(true)
    }

    /// A new job with some of this one's branches. `None` if it is too soon, or the search cannot be split.
    fn split(&mut self) -> Option<Self> {
        let copying = Duration::from_nanos((self.bytes() / BYTES_PER_NANOSECOND) as u64);
        if self.since_split < SPLIT_PAYBACK * copying.max(self.last_split) && !self.restless {
            return None;
        }
        let start = Instant::now();
        let other = self.search.split();
        (self.since_split, self.last_split) = (Duration::ZERO, start.elapsed());
        Some(Self { search: other?, next_step: Step::Fail, ..*self })
    }
}
