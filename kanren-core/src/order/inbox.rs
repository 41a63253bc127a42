//! The inbox, through which the interpreter hands new goals back to the selection rule of `.any_order()`.
//!
//! When the rule chooses `rust!(g)`, the *resolvent*, which is the set of goals still pending, is put away in an inbox.
//! The interpreter runs the Rust code, and leaves the goal `g` in the inbox. Any delayed goal that wakes meanwhile goes
//! there too. All of them then join the resolvent, at the place that the `rust!` had in the written order. If the
//! branch has no inbox, new goals make a resolvent of their own.

use super::pending::{Invocation, PendingGoal};
use super::resolvent::Resolvent;
use crate::machine::{Field, Heap, Machine, Ref, Slot, Word, record};
use crate::search::{Frame, Search, Step};

record! {
    /// The inbox of the current branch, if it has one.
    pub(super) struct InboxSlot(Slot<Option<Ref<Inbox>>>)

    pub(super) struct Inbox {
        pub(super) resolvent: Ref<Resolvent>,
        /// The goal that is running.
        pub(super) running: Ref<PendingGoal>,
        /// The frame that empties the inbox.
        pub(super) emptier: Frame,
        /// A list of the new goals, last first.
        pub(super) goals: Word,
    }
}

impl InboxSlot {
    pub(super) fn new(heap: &mut Heap) -> Self {
        Self(heap.slot(None))
    }

    pub(super) fn put(self, machine: &mut Machine, inbox: Inbox) {
        let inbox: Ref<Inbox> = machine.add(inbox);
        machine.set(self.0, Some(inbox));
    }

    /// The goal that the inbox was made for.
    pub(super) fn running(self, heap: &Heap) -> PendingGoal {
        heap.read(heap.read(self.0.get(heap).expect("a goal is running")).running)
    }

    pub(super) fn take(self, machine: &mut Machine) -> Option<Inbox> {
        let inbox: Inbox = machine.read(self.0.get(machine)?);
        machine.set(self.0, None);
        Some(inbox)
    }

    /// Adds a list of goals, last first, after those in the inbox; `false` if there is no inbox.
    pub(super) fn deliver(self, machine: &mut Machine, goals: Word) -> bool {
        let Some(inbox) = self.0.get(machine) else { return false };
        let (inbox, goals): (Inbox, Vec<Word>) = (machine.read(inbox), machine.items(goals).collect());
        let goals: Word = machine.list(&goals, inbox.goals);
        self.put(machine, Inbox { goals, ..inbox });
        true
    }

    /// Takes the inbox away until the goal that is about to run holds, so that the goals inside that one make a
    /// resolvent of their own.
    pub(super) fn hide(self, search: &mut Search) {
        let restore = |search: &mut Search| {
            let (Self(slot), inbox): (Self, Option<Ref<Inbox>>) = search.state();
            search.machine.set(slot, inbox);
            search.machine.clock.refund();
            Step::Succeed
        };
        if let Some(inbox) = self.0.get(&search.machine) {
            search.push_with(restore, (self, inbox));
            search.machine.set(self.0, None);
        }
    }
}

/// `goal` before a list of goals.
pub(super) fn cons(heap: &mut Heap, goal: Invocation, goals: Word) -> Word {
    let goal: Ref<Invocation> = heap.add(goal);
    heap.pair(goal.word(), goals)
}

/// The first of a list of goals that is not empty, and the rest.
pub(super) fn uncons(heap: &Heap, goals: Word) -> (Invocation, Word) {
    let [first, rest] = heap.fields(goals);
    (heap.read(Ref::from_word(first)), rest)
}
