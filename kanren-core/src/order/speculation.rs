//! Letting a subsearch overtake the goals before it, without letting an effect do so.
//!
//! In `path(x); not!(forbidden(k))`, the `not!` may be what ends the query, so it runs as soon as `k` is ground. But
//! what `forbidden` leads to is known only as it runs. So the `not!` runs under one more soft cut. If it comes to
//! effectful code, or to a table, which may hold some, all that it has done is dropped. It then becomes pending again,
//! to wait its turn.
//!
//! A *subsearch* is a `not!`, a `findall!` or a committed choice whose test is a search. `solve` begins a speculation
//! when it runs one that is not first in line, and abandons it on coming to an effect.

use super::assess::MAY_NOT_OVERTAKE;
use super::inbox::{InboxSlot, cons};
use super::pending::Invocation;
use crate::machine::{Common, Field, Heap, Ref, Slot, Word, record};
use crate::search::{Frame, Join, Search, Step};

record! {
    /// The innermost speculation that the current branch is part of.
    pub(super) struct SpeculationSlot(Slot<Option<Ref<Speculation>>>)

    struct Speculation {
        /// The second goal of its soft cut, which is [`retry`].
        retry: Frame,
        /// Shared by all branches, since the branch that retries starts from the state before the speculation.
        is_abandoned: Common<bool>,
    }
}

impl SpeculationSlot {
    pub(super) fn new(heap: &mut Heap) -> Self {
        Self(heap.slot(None))
    }

    pub(super) fn is_speculating(self, heap: &Heap) -> bool {
        self.0.get(heap).is_some()
    }

    /// Makes `goal`, a subsearch that is about to run, a speculation.
    pub(super) fn begin(self, search: &mut Search, inbox: InboxSlot, goal: Invocation) {
        // The subsearch has an answer, so the soft cut is committed and nothing will be retried.
        let end = |search: &mut Search| {
            let (Self(slot), (outer, flag)): (Self, (Option<Ref<Speculation>>, Word)) = search.state();
            search.machine.set(slot, outer);
            search.commit(flag, false)
        };
        let (flag, is_abandoned) = (search.commit_flag(), Common::new(&mut search.machine, false));
        search.branch(Join::SoftCut, retry, (inbox, (is_abandoned, goal)));
        search.push_with(end, (self, (self.0.get(&search.machine), flag)));
        let speculation: Speculation = Speculation { retry: search.latest_alternative(), is_abandoned };
        let speculation: Ref<Speculation> = search.machine.add(speculation);
        search.machine.set(self.0, Some(speculation));
    }

    /// Ends the step by giving up the innermost speculation.
    pub(super) fn abandon(self, search: &mut Search) -> Step {
        let abandon = |search: &mut Search| {
            let Some(turn) = search.turn() else { return Step::AwaitTurn };
            let Speculation { retry, is_abandoned } = search.machine.read(search.state());
            is_abandoned.set(&mut search.machine, true);
            search.cut_back_to(turn, retry);
            Step::Fail
        };
        search.jump(abandon, [self.0.get(&search.machine).word()])
    }
}

/// Runs when a speculation has ended without an answer. If it was abandoned, its goal goes back into the inbox, marked
/// to wait until it is first in line.
fn retry(search: &mut Search) -> Step {
    let (inbox, (is_abandoned, goal)): (InboxSlot, (Common<bool>, Invocation)) = search.state();
    if !is_abandoned.get(&search.machine) {
        return Step::Fail;
    }
    let env: Word = search.machine.field(goal.args, 0);
    let args: Word = search.machine.pair(env, MAY_NOT_OVERTAKE);
    let goals: Word = cons(&mut search.machine, Invocation { args, ..goal }, Word::NIL);
    Step::when(inbox.deliver(&mut search.machine, goals))
}
