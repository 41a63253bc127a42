//! Pending calls.

use super::rank::Verdict;
use super::routine::RoutineId;
use crate::machine::{Field, Heap, Machine, Word, record};
use crate::search::Frame;

record! {
    /// A goal that a branch has yet to run.
    pub(super) struct Call {
        pub(super) routine: RoutineId,
        /// As [`Registers::pack`](super::template::Registers::pack) makes them.
        pub(super) args: Word,
        pub(super) place: Place,
        pub(super) lineage: Lineage,
        /// Under the interpreter, the closure that runs it.
        pub(super) goal: Option<Frame>,
    }

    /// Where a call stands in the written order, by the *short circuit* of concurrent logic programming: neighbours share a
    /// variable, a call that has run unifies its two ends, and the start of the line is `[]`.
    pub(super) struct Place {
        pub(super) left: Word,
        pub(super) right: Word,
    }

    /// What a call has from those that led to it.
    pub(super) struct Lineage {
        /// The branch's step that made it.
        pub(super) birth: u64,
        /// How many of them were not known to be finite.
        pub(super) doubts: u32,
        /// How many of them ran beside other calls, and were no step down a term that was there already.
        pub(super) depth: u32,
        /// A list of the relations among them that could lead back to themselves through another.
        pub(super) ancestors: Word,
        /// Whether its own relation called it.
        pub(super) is_recursive: bool,
    }
}

impl Call {
    /// The one call that a search starts from.
    pub(super) fn first(routine: RoutineId, args: Word) -> Self {
        let lineage = Lineage { birth: 0, doubts: 0, depth: 0, ancestors: Word::NIL, is_recursive: false };
        Self { routine, args, place: Place { left: Word::NIL, right: Word::NIL }, lineage, goal: None }
    }

    /// The call as it runs on this verdict.
    #[inline]
    pub(super) fn after(mut self, verdict: Verdict) -> Self {
        self.lineage.doubts = self.lineage.doubts.saturating_add(verdict.is_doubtful.into());
        self
    }

    /// The lineage of a call that it makes. That notes it as an ancestor if its relation `may_return` through another.
    #[inline(always)]
    pub(super) fn lineage_of_child(
        &self,
        heap: &mut Heap,
        birth: u64,
        is_recursive: bool,
        may_return: bool,
    ) -> Lineage {
        let mut lineage: Lineage = Lineage { birth, is_recursive, ..self.lineage };
        if may_return && !is_recursive && !self.is_reentry(heap) {
            lineage.ancestors = heap.pair(self.routine.word(), lineage.ancestors);
        }
        lineage
    }

    /// Whether its relation has led to it through another.
    #[inline]
    pub(super) fn is_reentry(&self, heap: &Heap) -> bool {
        heap.items(self.lineage.ancestors).any(|ancestor| ancestor == self.routine.word())
    }
}

impl Place {
    /// While a call before it has yet to run, the variable that will tell when one has.
    #[inline]
    pub(super) fn blocker(self, heap: &Heap) -> Option<Word> {
        Some(heap.walk(self.left)).filter(|left| left.is_var())
    }

    /// Gives away its right end, or all that is left if that is for the `first` of those that share it.
    #[inline]
    pub(super) fn split_off(&mut self, heap: &mut Heap, first: bool) -> Self {
        let left = if first { self.left } else { heap.var() };
        Self { left, right: std::mem::replace(&mut self.right, left) }
    }

    /// Gives away its left end.
    pub(super) fn split_off_first(&mut self, heap: &mut Heap) -> Self {
        let rest: Self = self.split_off(heap, false);
        std::mem::replace(self, rest)
    }

    /// Takes it out of the line.
    #[inline]
    pub(super) fn vacate(self, machine: &mut Machine) {
        machine.unify(self.right, self.left);
    }
}
