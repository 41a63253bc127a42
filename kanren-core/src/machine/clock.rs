//! The count of work done, in steps, and the alarm that interrupts the search.
//!
//! Between two steps the search makes one comparison, of the time with the alarm. Whatever needs attention at once,
//! such as an error or a woken goal, *rings* the alarm. It also goes off for each *poll*, a check of the limits.

use super::{Limits, Machine};
use crate::term::Error;

/// Steps between two looks at the limits and at the size of the heap.
const POLL_INTERVAL: u64 = 512;
/// Visiting this many nodes of a large term counts as one step.
const NODES_PER_STEP: usize = 8;

pub(crate) struct Clock {
    /// Work done so far, in steps.
    now: u64,
    /// When the search is to be interrupted. Zero means that the alarm is ringing.
    alarm: u64,
    next_poll: u64,
    /// When a search that shares its threads with others must stop for a while.
    slice_end: u64,
    pub(crate) limits: Limits,
}

impl Clock {
    pub(super) fn new(limits: Limits) -> Self {
        Self { now: 0, alarm: 1, next_poll: 0, slice_end: u64::MAX, limits }
    }

    /// A clock for work on another machine, which goes on from this time under these limits.
    pub(crate) fn duplicate(&self) -> Self {
        Self { now: self.now, ..Self::new(self.limits.clone()) }
    }

    #[inline(always)]
    pub(crate) fn now(&self) -> u64 {
        self.now
    }

    /// Counts `steps`; `false` if the alarm is due.
    #[inline(always)]
    pub(crate) fn advance(&mut self, steps: u64) -> bool {
        self.now += steps;
        self.now < self.alarm
    }

    /// Takes the current step off the count, for a step that the written program does not have.
    pub(crate) fn refund(&mut self) {
        self.now = self.now.saturating_sub(1);
    }

    /// Interrupts the search before its next step.
    pub(super) fn ring(&mut self) {
        self.alarm = 0;
    }

    #[inline(always)]
    pub(crate) fn is_ringing(&self) -> bool {
        self.alarm == 0
    }

    /// Sets the alarm for `time`, or for the next poll if that is sooner.
    #[inline(always)]
    pub(crate) fn set_alarm(&mut self, time: u64) {
        self.alarm = time.min(self.next_poll).max(1);
    }

    #[inline(always)]
    pub(crate) fn bring_alarm_forward(&mut self, time: u64) {
        self.alarm = self.alarm.min(time);
    }

    /// Has the search stop, between steps, once the clock passes `end`.
    #[cfg(feature = "parallel")]
    pub(crate) fn end_slice_at(&mut self, end: u64) {
        (self.slice_end, self.next_poll, self.alarm) = (end, self.next_poll.min(end), self.alarm.min(end));
    }

    pub(crate) fn is_slice_over(&self) -> bool {
        self.now > self.slice_end
    }

    pub(crate) fn is_poll_due(&self) -> bool {
        self.now >= self.next_poll || self.is_ringing()
    }

    /// Checks the limits on steps and time, and sets the time of the next poll.
    pub(crate) fn poll(&mut self) -> Result<(), Error> {
        self.limits.check_steps(self.now)?;
        self.next_poll = (self.now + POLL_INTERVAL).min(self.limits.max_steps.saturating_add(1));
        if !self.is_slice_over() {
            self.next_poll = self.next_poll.min(self.slice_end);
        }
        self.limits.check_time()
    }
}

impl Machine {
    /// Puts a visit to many nodes on the clock, from inside a step; `false` after raising a limit.
    #[inline]
    pub(crate) fn charge(&mut self, nodes: usize) -> bool {
        self.clock.now += (nodes / NODES_PER_STEP) as u64;
        self.clock.now < self.clock.next_poll || self.poll_inside_step()
    }

    /// Counts one node of a traversal in `visited`, and charges for them in batches; `false` after raising a limit.
    #[inline(always)]
    pub(crate) fn tally(&mut self, visited: &mut usize) -> bool {
        *visited += 1;
        *visited < 32 * NODES_PER_STEP || self.charge(std::mem::take(visited))
    }

    #[cold]
    fn poll_inside_step(&mut self) -> bool {
        // The search must still look at the heap, which this poll would otherwise put off.
        self.clock.ring();
        let checked = self.clock.poll().and_then(|()| self.check_room(0));
        self.or_raise(checked).is_some()
    }
}
