//! The records for a goal of a resolvent: its code and arguments, its place in the written order, and what `assess` and
//! `ageing` need to know of the goals that led to it. `solve` makes one for each goal that the interpreter leaves.

use super::line::Segment;
use super::procedure::{ProcedureId, Procedures};
use crate::interpret::BodyGoal;
use crate::machine::{Field, Heap, Word, record};
use crate::search::Search;

record! {
    /// A goal that a branch has yet to run.
    pub(super) struct PendingGoal {
        pub(super) goal: Invocation,
        pub(super) segment: Segment,
        pub(super) lineage: Lineage,
    }

    /// A [`BodyGoal`], as the heap can hold it.
    pub(super) struct Invocation {
        pub(super) procedure: ProcedureId,
        pub(super) args: Word,
        /// The interpreter's observer, packed.
        pub(super) observer: Word,
        /// Whether it is a relation's call of itself.
        pub(super) is_recursive: bool,
    }

    /// What a goal inherits from its ancestors, the goals that led to it.
    pub(super) struct Lineage {
        /// How many steps the resolvent had taken when the goal was made.
        pub(super) birth: u64,
        /// How many ancestors were steps of a recursion that was not known to end.
        pub(super) unbounded_steps: u32,
        /// How many ancestors ran while other goals were pending. A recursive call down a term that already existed
        /// does not count.
        pub(super) depth: u32,
        /// A list of the procedures among the ancestors that called other relations.
        pub(super) callers: Word,
    }
}

impl Invocation {
    /// `None` after raising an error.
    #[inline]
    pub(super) fn of(search: &mut Search, procedures: &mut Procedures, goal: &BodyGoal) -> Option<Self> {
        let &BodyGoal { args, observer, is_recursive, .. } = goal;
        Some(Self { procedure: procedures.find(search, goal)?, args, observer, is_recursive })
    }
}

impl Lineage {
    pub(super) const ROOT: Self = Self { birth: 0, unbounded_steps: 0, depth: 0, callers: Word::NIL };
}

impl PendingGoal {
    /// Fills a place that is to get a goal.
    pub(super) const NONE: Self = Self {
        goal: Invocation { procedure: ProcedureId::FIRST, args: Word::NIL, observer: Word::NIL, is_recursive: false },
        segment: Segment::EMPTY,
        lineage: Lineage::ROOT,
    };

    /// Whether the goal is a call of a relation from inside itself by way of another, as in mutual recursion.
    #[inline]
    pub(super) fn is_reentry(&self, heap: &Heap) -> bool {
        heap.items(self.lineage.callers).any(|caller| caller == self.goal.procedure.word())
    }

    /// The [`Lineage::callers`] for a goal of this one's body that is no direct recursion.
    #[inline]
    pub(super) fn callers_with_itself(&self, heap: &mut Heap) -> Word {
        if self.is_reentry(heap) {
            self.lineage.callers
        } else {
            heap.pair(self.goal.procedure.word(), self.lineage.callers)
        }
    }
}
