//! How much a run may *hand over* when it ends: copy from its own tables to a `Tables`, for later runs.

use std::time::{Duration, Instant};

use crate::machine::{CancelToken, Limits};

/// How many bytes a run may hand over, and how many more for each unit of its tables' time and each byte of their
/// terms. Kept tables share no terms, so there could be far more to copy than the run has done.
const FIRST_CREDIT: usize = 1 << 20;
const CREDIT_PER_WORK: usize = 512;
/// How many bytes are copied between two looks at the clock.
const POLL_BYTES: usize = 1 << 15;
/// How long a run that was cancelled goes on copying.
const AFTER_CANCELLING: Duration = Duration::from_millis(5);

/// A run that a limit has stopped should still leave something. So it gets a quarter of its memory limit again, which
/// a growing vector may double, and an eighth of its timeout.
pub(super) struct Budget<'a> {
    limits: &'a Limits,
    /// How many bytes are left. Zero once time is up.
    pub(super) bytes: usize,
    since_poll: usize,
    /// When the run was first seen to be out of time, or cancelled.
    overdue_since: Option<Instant>,
}

impl<'a> Budget<'a> {
    pub(super) fn new(limits: &'a Limits, work: usize) -> Self {
        let credit: usize = work.saturating_mul(CREDIT_PER_WORK).saturating_add(FIRST_CREDIT);
        Self { limits, bytes: credit.min(limits.max_memory / 4), since_poll: 0, overdue_since: None }
    }

    /// Takes off `bytes`; `false` if there are not that many, or if time is up.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        let fits: bool = self.has_time_for(bytes) && bytes <= self.bytes;
        self.bytes = self.bytes.saturating_sub(bytes);
        fits
    }

    /// Whether there is time to move `bytes` that the run has counted already.
    pub(super) fn has_time_for(&mut self, bytes: usize) -> bool {
        self.since_poll += bytes;
        if self.since_poll >= POLL_BYTES {
            self.since_poll = 0;
            if self.is_late() {
                self.bytes = 0;
            }
        }
        self.bytes > 0
    }

    /// Whether the run's time is up, and the grace after that too.
    fn is_late(&mut self) -> bool {
        let grace: Duration = match self.limits.timeout {
            _ if self.limits.check_time().is_ok() => return false,
            Some(timeout) if !self.limits.tokens.iter().any(CancelToken::is_cancelled) => timeout / 8,
            _ => AFTER_CANCELLING,
        };
        self.overdue_since.get_or_insert_with(Instant::now).elapsed() >= grace
    }
}
