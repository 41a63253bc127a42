//! The limits of a run: steps, memory, a timeout and cancellation.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use crate::term::{Error, ErrorKind};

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
    /// The limits of a run that starts now. Runs that start from started limits share their deadline.
    pub(crate) fn started(&self) -> Self {
        Self {
            deadline: self.deadline.or_else(|| self.timeout.and_then(|timeout| Instant::now().checked_add(timeout))),
            ..self.clone()
        }
    }

    pub(crate) fn check_steps(&self, steps: u64) -> Result<(), Error> {
        let exceeded =
            || Error::new(ErrorKind::StepLimit, format!("the query took more than its {} steps", self.max_steps));
        if steps > self.max_steps { Err(exceeded()) } else { Ok(()) }
    }

    /// Checks the limits that do not depend on the work done.
    #[inline]
    pub(crate) fn check_time(&self) -> Result<(), Error> {
        if self.is_timed() { self.check_tokens_and_deadline() } else { Ok(()) }
    }

    /// Whether the run has a deadline or a token.
    #[inline]
    pub(crate) fn is_timed(&self) -> bool {
        !self.tokens.is_empty() || self.deadline.is_some()
    }

    fn check_tokens_and_deadline(&self) -> Result<(), Error> {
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
