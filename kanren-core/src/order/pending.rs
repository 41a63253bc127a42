//! Pending goals.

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
        pub(super) observer: Word,
        /// Whether it is a relation's call of itself.
        pub(super) is_recursive: bool,
    }

    /// What a goal inherits from its ancestors, the goals that led to it.
    pub(super) struct Lineage {
        /// The step of the branch that made the goal.
        pub(super) birth: u64,
        /// How many ancestors were steps of a recursion that was not known to end.
        pub(super) unbounded_steps: u32,
        /// How many ancestors ran beside other goals, and were no step down a term that was there already.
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
    /// Whether its relation has led to it through another, by mutual recursion.
    #[inline]
    pub(super) fn is_reentry(&self, heap: &Heap) -> bool {
        heap.items(self.lineage.callers).any(|caller| caller == self.goal.procedure.word())
    }

    /// The `callers` of a goal in its body that is no call of its own relation.
    #[inline]
    pub(super) fn callers_with_itself(&self, heap: &mut Heap) -> Word {
        if self.is_reentry(heap) {
            self.lineage.callers
        } else {
            heap.pair(self.goal.procedure.word(), self.lineage.callers)
        }
    }
}
