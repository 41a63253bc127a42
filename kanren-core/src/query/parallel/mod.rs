//! `.parallel()`: one run, split into jobs that threads take turns at.
//!
//! The *reader*, the thread that asks for answers, does jobs itself, and *helpers*, tasks on rayon's pool, do the
//! others. A helper never blocks: it runs one job for a *slice* of time and queues itself again, or leaves.
//!
//! Users' code that waits in rayon runs other tasks on top of its slice, readers among them. No cycle of waits can
//! form, because each is for something that began later: code waits for what it forked or what runs on top of it, and a
//! reader for slices that began during its call. So no slice outlasts a call of `next`, after which the iterator may go
//! to a younger task, unless one call reads the run to its end.

mod job;

use std::any::Any;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Seen;
use super::run::{Request, Run};
use crate::constraints::{PassedOver, Reified};
use crate::fd::Unfinished;
use crate::machine::{CancelToken, Limits};
use crate::term::{Error, lock};
use job::{Job, SliceLimits};

/// Helpers stop when this many answers wait for a reader that wants them all.
const BUFFER: usize = 1024;
/// If no slice ends for this long, those under way are held up in users' code.
const STALL: Duration = Duration::from_millis(50);
/// There are this many jobs for each thread, so that one is at hand when another ends.
const JOBS_PER_THREAD: usize = 2;

pub(super) struct ParallelRun {
    shared: Arc<Shared>,
    /// Answers that the reader has taken out of the shared buffer.
    taken: VecDeque<Reified>,
    /// Shared with the jobs: the best labellings so far, for the error of a limit, and the first undefined answer.
    optimisations: Unfinished,
    passed_over: PassedOver,
    seen: Option<Box<Seen>>,
    /// Whether every answer will be asked for, so helpers may work on between calls of `next`.
    wants_all: bool,
}

struct Shared {
    state: Mutex<State>,
    slice_ended: Condvar,
    threads: usize,
    limits: Limits,
    /// Ends the slices that are under way.
    stop: CancelToken,
}

#[derive(Default)]
struct State {
    /// The jobs that wait. They take turns, which keeps the search complete.
    jobs: VecDeque<Job>,
    /// How many slices are under way, and how many helpers are queued or at work.
    running: usize,
    helpers: usize,
    answers: VecDeque<Reified>,
    failure: Option<Failure>,
    steps: u64,
    /// The memory of all jobs, as of their last slices.
    bytes: usize,
    /// Helpers work while there are fewer answers than this.
    wanted: usize,
}

enum Failure {
    Error(Error),
    Panic(Box<dyn Any + Send>),
}

impl ParallelRun {
    pub(super) fn start(request: &Request, wants_all: bool) -> Self {
        let (mut run, stop) = (Run::start(request, wants_all), CancelToken::new());
        let limits = run.search.machine.clock.limits.clone();
        run.search.machine.add_token(stop.clone());
        let optimisations = Unfinished::of(&mut run.search.machine);
        let passed_over: PassedOver = PassedOver::of(&mut run.search.machine);
        let job = Job::new(run, request.tuning.collect_every_step);
        let state = Mutex::new(State { bytes: job.bytes(), jobs: VecDeque::from([job]), ..State::default() });
        let shared =
            Shared { state, slice_ended: Condvar::new(), threads: rayon_core::current_num_threads(), limits, stop };
        let seen: Option<Box<Seen>> = Seen::of(request);
        Self { shared: Arc::new(shared), taken: VecDeque::new(), optimisations, passed_over, seen, wants_all }
    }

    pub(super) fn next(&mut self) -> Result<Option<Reified>, Error> {
        while let Some(answer) = self.next_found()? {
            if self.seen.as_mut().map_or(Ok(true), |seen| seen.insert(&answer, &self.shared.limits))? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    fn next_found(&mut self) -> Result<Option<Reified>, Error> {
        self.shared.limits.check_time().map_err(|error| self.optimisations.add_best(error))?;
        if self.taken.is_empty() {
            self.take_answers().map_err(|error| self.optimisations.add_best(error))?;
        }
        self.taken.pop_front().map_or_else(|| PassedOver::end(Some(&self.passed_over)), |answer| Ok(Some(answer)))
    }

    /// Takes at least one answer, unless there are no more.
    fn take_answers(&mut self) -> Result<(), Error> {
        let mut state = lock(&self.shared.state);
        state.wanted = if self.wants_all { BUFFER } else { 1 };
        while state.answers.is_empty() {
            self.shared.call_helpers(&mut state, 1);
            match state.failure.take() {
                Some(Failure::Error(error)) => return Err(error),
                Some(Failure::Panic(payload)) => {
                    drop(state);
                    resume_unwind(payload)
                }
                None if !state.jobs.is_empty() => state = self.shared.do_slice(state),
                None if state.running > 0 => state = self.shared.wait(state)?,
                None => return Ok(()),
            }
        }
        if !self.wants_all {
            state = self.shared.pause(state)?;
        }
        std::mem::swap(&mut self.taken, &mut state.answers);
        self.shared.call_helpers(&mut state, 0);
        Ok(())
    }
}

// Once the iterator has gone, none of the user's code runs any more, but for a piece that is held up past a limit.
impl Drop for ParallelRun {
    fn drop(&mut self) {
        self.shared.stop.cancel();
        if let Ok(mut state) = self.shared.pause(lock(&self.shared.state)) {
            state.jobs.clear();
        }
    }
}

impl Shared {
    /// Waits for a slice to end. A slice that is held up cannot see the limits, and may need this thread to run a task.
    fn wait<'a>(&'a self, state: MutexGuard<'a, State>) -> Result<MutexGuard<'a, State>, Error> {
        let (state, waited) = self.slice_ended.wait_timeout(state, STALL).unwrap_or_else(PoisonError::into_inner);
        drop(state);
        if waited.timed_out() {
            self.limits.check_time()?;
            rayon_core::yield_now();
        }
        Ok(lock(&self.state))
    }

    /// Sends the helpers away, and waits for their slices to end.
    fn pause<'a>(&'a self, mut state: MutexGuard<'a, State>) -> Result<MutexGuard<'a, State>, Error> {
        state.wanted = 0;
        while state.running > 0 {
            state = self.wait(state)?;
        }
        Ok(state)
    }

    fn wants_help(&self, state: &State) -> bool {
        state.answers.len() < state.wanted && !self.stop.is_cancelled()
    }

    /// Starts a helper for each job but `reserved` ones, which the reader will do, as far as there are threads.
    fn call_helpers(self: &Arc<Self>, state: &mut State, reserved: usize) {
        // A search that has not split stays on the reader's thread.
        let jobs = state.jobs.len() + state.running;
        while jobs > 1 && state.helpers < (jobs - reserved).min(self.threads - 1) && self.wants_help(state) {
            state.helpers += 1;
            Arc::clone(self).queue_helper();
        }
    }

    fn queue_helper(self: Arc<Self>) {
        rayon_core::spawn_fifo(move || {
            let mut state = lock(&self.state);
            if state.jobs.is_empty() || !self.wants_help(&state) {
                state.helpers -= 1;
                return;
            }
            drop(self.do_slice(state));
            self.queue_helper();
        });
    }

    /// Runs the first job for a slice, with the lock released meanwhile.
    fn do_slice<'a>(&'a self, mut state: MutexGuard<'a, State>) -> MutexGuard<'a, State> {
        let may_split = self.threads > 1 && state.jobs.len() + state.running < JOBS_PER_THREAD * self.threads;
        let Some(job) = state.jobs.pop_front() else { return state };
        let (bytes, steps) = (job.bytes(), self.limits.max_steps.saturating_sub(state.steps).saturating_add(1));
        let allowed = SliceLimits { steps, answers: BUFFER / 2, bytes_elsewhere: state.bytes - bytes, may_split };
        state.running += 1;
        drop(state);
        let outcome = catch_unwind(AssertUnwindSafe(|| job.run(&allowed)));

        let mut state = lock(&self.state);
        state.running -= 1;
        state.bytes -= bytes;
        let failure = match outcome {
            Err(payload) => Some(Failure::Panic(payload)),
            Ok(progress) => {
                state.steps += progress.steps;
                state.bytes += progress.jobs.iter().map(Job::bytes).sum::<usize>();
                state.answers.extend(progress.answers);
                state.jobs.extend(progress.jobs);
                let passed: Option<Error> = self.limits.check_steps(state.steps).err();
                let locate = |error: Error| state.jobs.iter().rev().fold(error, |error, job| job.search.locate(error));
                progress.error.or(passed.map(locate)).map(Failure::Error)
            }
        };
        if failure.is_some() && !self.stop.is_cancelled() {
            state.failure = failure;
            self.stop.cancel();
        }
        self.slice_ended.notify_all();
        state
    }
}
