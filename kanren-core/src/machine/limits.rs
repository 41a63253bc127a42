//! The limits of a run, and the clock that they are checked by.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use super::Machine;
use crate::term::{Error, ErrorKind};

/// Steps between two looks at the limits and at the size of the heap.
const POLL_INTERVAL: u64 = 512;
/// Visiting this many nodes of a large term counts as one step.
const NODES_PER_STEP: usize = 8;

/// Stops queries from another thread. Clones share their state.
///
/// ```
/// use kanren_core::{CancelToken, prelude::*};
///
/// let token = CancelToken::new();
/// let query = run!(|l| membero(0, l)).cancel_on(&token);
/// token.cancel();
/// assert_eq!(query.to_vec().unwrap_err().kind(), ErrorKind::Cancelled);
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// A token that is not cancelled.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops every query that has this token, now and later.
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) has been called.
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Limits {
    pub(crate) max_steps: u64,
    pub(crate) max_memory: usize,
    pub(crate) timeout: Option<Duration>,
    /// When the timeout runs out; set when the run starts.
    pub(crate) deadline: Option<Instant>,
    pub(crate) tokens: Vec<CancelToken>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { max_steps: u64::MAX, max_memory: 1 << 30, timeout: None, deadline: None, tokens: Vec::new() }
    }
}

impl Limits {
    /// The limits of a run that starts now.
    pub(crate) fn started(&self) -> Self {
        Self { deadline: self.timeout.and_then(|timeout| Instant::now().checked_add(timeout)), ..self.clone() }
    }

    pub(crate) fn check_steps(&self, steps: u64) -> Result<(), Error> {
        let exceeded =
            || Error::new(ErrorKind::StepLimit, format!("the query took more than its {} steps", self.max_steps));
        if steps > self.max_steps { Err(exceeded()) } else { Ok(()) }
    }

    /// Checks the limits that do not depend on the work done.
    #[inline]
    pub(crate) fn check_time(&self) -> Result<(), Error> {
        if self.tokens.iter().any(CancelToken::is_cancelled) {
            return Err(Error::new(ErrorKind::Cancelled, "the query was cancelled"));
        }
        match (self.deadline, self.timeout) {
            (Some(deadline), Some(timeout)) if Instant::now() >= deadline => {
                Err(Error::new(ErrorKind::Timeout, format!("the query ran past its timeout of {timeout:?}")))
            }
            _ => Ok(()),
        }
    }

    #[cold]
    pub(crate) fn out_of_memory(&self) -> Error {
        let message = format!("the query needs more than its {} bytes; `max_memory` sets that limit", self.max_memory);
        Error::new(ErrorKind::MemoryLimit, message)
    }
}

impl Machine {
    /// The time on the clock at which [`poll`](Self::poll) is due.
    #[inline(always)]
    pub(crate) fn next_poll(&self) -> u64 {
        self.next_poll
    }

    /// Has the search stop, between steps, once the clock reaches `end`.
    #[cfg(feature = "parallel")]
    pub(crate) fn end_slice_at(&mut self, end: u64) {
        (self.slice_end, self.next_poll, self.alarm) = (end, self.next_poll.min(end), self.alarm.min(end));
    }

    /// Checks the limits on steps and time.
    pub(crate) fn poll(&mut self) -> Result<(), Error> {
        self.limits.check_steps(self.clock)?;
        self.next_poll = (self.clock + POLL_INTERVAL).min(self.limits.max_steps.saturating_add(1));
        if self.clock <= self.slice_end {
            self.next_poll = self.next_poll.min(self.slice_end);
        }
        self.limits.check_time()
    }

    /// Puts a visit to many nodes on the clock, from inside a step; `false` after raising a limit.
    #[inline]
    pub(crate) fn charge(&mut self, nodes: usize) -> bool {
        self.clock += (nodes / NODES_PER_STEP) as u64;
        self.clock < self.next_poll || self.poll_inside_step()
    }

    /// Counts one node of a traversal in `visited`, and charges for them in batches.
    #[inline(always)]
    pub(crate) fn tally(&mut self, visited: &mut usize) -> bool {
        *visited += 1;
        *visited < 32 * NODES_PER_STEP || self.charge(std::mem::take(visited))
    }

    #[cold]
    fn poll_inside_step(&mut self) -> bool {
        // The search must still look at the heap, which this poll would otherwise put off.
        self.alarm = 0;
        let checked = self.poll().and_then(|()| self.check_room(0));
        self.or_raise(checked).is_some()
    }

    /// Checks, where no collection can run, that `extra` more bytes are within the limit.
    pub(crate) fn check_room(&self, extra: usize) -> Result<(), Error> {
        let fits = self.bytes_in_use().saturating_add(extra) <= self.collector.capacity;
        if fits { Ok(()) } else { Err(self.limits.out_of_memory()) }
    }
}
