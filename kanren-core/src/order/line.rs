//! The written order of the pending goals, kept by the *short circuit* of concurrent logic programming.
//!
//! Neighbours share a variable, the line starts with `[]`, and a goal that has run unifies its two ends. With `a; b; c`
//! pending, the segments are `[]-X`, `X-Y` and `Y-Z`. When `b` has run, `Y` is `X`. When `a` has too, `c` starts with
//! `[]` and so is first in line. Until then it can listen to one variable, however many goals are before it.

use crate::machine::{Heap, Machine, Word, record};

record! {
    /// A goal's stretch of the line. Its body goals divide that among them.
    pub(super) struct Segment {
        left: Word,
        right: Word,
    }
}

impl Segment {
    pub(super) const EMPTY: Self = Self { left: Word::NIL, right: Word::NIL };

    pub(super) fn whole_line(heap: &mut Heap) -> Self {
        Self { left: Word::NIL, right: heap.var() }
    }

    /// Until the goal is first in line, a variable that will be bound when it is.
    #[inline]
    pub(super) fn blocker(self, heap: &Heap) -> Option<Word> {
        Some(heap.walk(self.left)).filter(|left| left.is_var())
    }

    /// As [`blocker`](Self::blocker), but the goals that have [stepped aside](Self::step_aside) must have run too.
    pub(super) fn strict_blocker(self, heap: &Heap) -> Option<Word> {
        let mut left: Word = heap.walk(self.left);
        while left.has_subterms() {
            left = heap.walk(heap.field(left, 0));
        }
        Some(left).filter(|left| left.is_var())
    }

    /// Lets the next goal be first in line, though this one, which is first, has not run. `fd::minimize` does so, since
    /// it runs last. The next goal's left end becomes `(done,)`, where `done` is this goal's new right end. That is no
    /// variable, so only [`strict_blocker`](Self::strict_blocker), which looks inside, still waits.
    pub(super) fn step_aside(&mut self, machine: &mut Machine) {
        let done: Word = machine.var();
        let mark: Word = machine.tuple([done]);
        machine.unify(std::mem::replace(&mut self.right, done), mark);
    }

    /// The segment for one body goal. They are served last first: each takes the right end, and the `first` takes all
    /// that is left.
    #[inline]
    pub(super) fn split_off(&mut self, heap: &mut Heap, first: bool) -> Self {
        let left: Word = if first { self.left } else { heap.var() };
        Self { left, right: std::mem::replace(&mut self.right, left) }
    }

    /// Takes a goal that has run out of the line.
    #[inline]
    pub(super) fn close(self, machine: &mut Machine) {
        machine.unify(self.right, self.left);
    }
}
