//! The resolvent: the pending goals of a branch, and which of them runs next.
//!
//! A new goal is assessed when it comes to the top of a stack, and runs at once if it is determinate. Otherwise it is
//! *suspended*: it goes into a queue by its rank, and listens to the variables that could change that. Only when no
//! goal is left to assess does the best in the queue run. So the work of choosing follows what has changed, not how
//! much is pending.
//!
//! In `appendo(a, b, c); appendo([1], [], a)`, the first call is a guess, and is suspended on `a` and `c`. The second
//! is determinate and runs. That binds `a` and wakes the first, which is assessed again, and is now determinate too.

use super::ageing::Ageing;
use super::assess::Assessment;
use super::observed::OpenCalls;
use super::pending::PendingGoal;
use super::probe::Probe;
use super::procedure::{Procedure, Procedures};
use super::queue::{Queue, QueueEntry, SuspendedGoal};
use super::rank::{Class, Rank};
use super::recursion::Mask;
use crate::constraints::Listener;
use crate::machine::{Field, Key, Machine, Ref, Slot, Word, record};
use crate::search::Search;

record! {
    /// The pending goals. A resolvent is passed by value from step to step, so each branch has its own.
    pub(super) struct Resolvent {
        /// The stack of new goals.
        unassessed: Option<Ref<Unassessed>>,
        /// The suspended goals that may run. There may be stale entries for goals that have run, and several for one
        /// goal.
        queue: Queue,
        suspended_count: usize,
        lists: Ref<Lists>,
        /// A list of the suspended goals that are to be assessed again.
        woken: Word,
        pub(super) ageing: Ageing,
        pub(super) open_calls: OpenCalls,
    }

    struct Unassessed {
        pending: PendingGoal,
        next: Option<Ref<Unassessed>>,
    }

    /// Lists of suspended goals that are kept in slots, so that a listener or a later step can change them for its
    /// branch.
    struct Lists {
        /// Those that have heard of a binding, and are not yet among the woken.
        heard: Slot<Word>,
        /// All that may run, oldest first, with an open end. Some may have run already.
        oldest: Slot<Word>,
        /// The variable at the open end of `oldest`.
        end: Slot<Word>,
    }
}

/// What a branch is to do.
pub(super) enum Selected {
    /// The goal that was chosen, with these viable clauses.
    Run(Mask),
    Succeed,
    Fail,
}

/// What a run needs to assess goals.
#[derive(Clone, Default)]
pub(super) struct Assessor {
    pub(super) procedures: Procedures,
    probe: Probe,
    /// An observer must see a goal fail, so one that cannot hold is then chosen at once.
    pub(super) is_observed: bool,
}

impl Assessor {
    /// As [`Probe::assess`].
    #[inline(always)]
    fn assess(&mut self, search: &mut Search, pending: &mut PendingGoal, is_alone: bool) -> Option<Assessment> {
        let procedure: &Procedure = self.procedures.get(pending.goal.procedure);
        match self.probe.assess(search, pending, procedure, is_alone) {
            // Field by field, because a copy of the whole would wait for the writes that made it.
            Some(Assessment { rank, viable, is_unbounded }) => Some(Assessment { rank, viable, is_unbounded }),
            None => self.is_observed.then_some(Assessment::DOOMED),
        }
    }
}

impl Resolvent {
    pub(super) fn new(machine: &mut Machine) -> Self {
        let (heard, oldest, end) = (machine.slot(Word::NIL), machine.slot(Word::NIL), machine.slot(Word::NIL));
        let (lists, ageing) = (machine.add(Lists { heard, oldest, end }), Ageing::new(machine));
        Self {
            unassessed: None,
            queue: Queue::EMPTY,
            suspended_count: 0,
            lists,
            woken: Word::NIL,
            ageing,
            open_calls: OpenCalls::NONE,
        }
    }

    /// Adds a goal, to be assessed before those that were added earlier.
    #[inline]
    pub(super) fn push(&mut self, machine: &mut Machine, pending: PendingGoal) {
        self.unassessed = Some(machine.add(Unassessed { pending, next: self.unassessed }));
    }

    /// Takes out the goal to run next, and leaves it in `pending`. If that `is_new`, it holds the goal that was added last.
    #[inline(always)]
    pub(super) fn choose(
        &mut self,
        search: &mut Search,
        assessor: &mut Assessor,
        pending: &mut PendingGoal,
        mut is_new: bool,
    ) -> Selected {
        loop {
            let mut suspended: Option<Ref<SuspendedGoal>> = None;
            if is_new {
                is_new = false;
            } else if let Some(unassessed) = self.unassessed {
                Unassessed { pending: *pending, next: self.unassessed } = search.machine.read(unassessed);
            } else if self.suspended_count == 0 {
                return Selected::Succeed;
            } else if let Some(woken) = self.next_woken(&mut search.machine) {
                (*pending, suspended) = woken;
            } else {
                return self.choose_suspended(search, assessor, pending);
            }
            let is_alone: bool = self.unassessed.is_none() && self.suspended_count == usize::from(suspended.is_some());
            let Some(mut assessment) = assessor.assess(search, pending, is_alone) else { return Selected::Fail };
            let rank: Rank = assessment.rank;
            if !(is_alone || rank.is(Class::Immediate) || rank.is(Class::Determinate) && !self.ageing.is_paused()) {
                assessment.rank = rank.dated(pending.lineage.birth, self.ageing.time_slice());
                if !self.is_best(&mut search.machine, assessment.rank) {
                    self.suspend(&mut search.machine, pending, suspended, assessment, &assessor.probe.relevant);
                    continue;
                }
            }
            if let Some(suspended) = suspended {
                self.remove(&mut search.machine, suspended);
            }
            return self.take_step(search, assessor, pending, assessment, is_alone);
        }
    }

    /// Counts the step that runs `pending`. Each goal that runs is one suspension of the branch, as a call is in the
    /// default search, unless it is immediate.
    #[inline(always)]
    fn take_step(
        &mut self,
        search: &mut Search,
        assessor: &Assessor,
        pending: &mut PendingGoal,
        assessment: Assessment,
        is_alone: bool,
    ) -> Selected {
        if !assessment.rank.is(Class::Immediate) {
            search.suspend();
            let procedure: &Procedure = assessor.procedures.get(pending.goal.procedure);
            self.ageing.count(&mut search.machine, pending, procedure, assessment, is_alone);
        }
        Selected::Run(assessment.viable)
    }

    /// A goal that has heard of a binding, with its record if it is still suspended. A goal that was blocked is taken
    /// out, and starts afresh.
    fn next_woken(&mut self, machine: &mut Machine) -> Option<(PendingGoal, Option<Ref<SuspendedGoal>>)> {
        let heard: Slot<Word> = machine.read(self.lists).heard;
        if heard.get(machine) != Word::NIL {
            self.wake(machine, heard.get(machine));
            machine.set(heard, Word::NIL);
        }
        let suspended: Ref<SuspendedGoal>;
        (suspended, self.woken) = split_first(machine, self.woken)?;
        let SuspendedGoal { pending, rank, .. } = machine.read(suspended);
        if rank.get(machine).is_some_and(|rank| rank.is(Class::Blocked)) {
            self.remove(machine, suspended);
            return Some((machine.read(pending), None));
        }
        Some((machine.read(pending), Some(suspended)))
    }

    /// Puts the goals of a list among the woken, oldest first. The order in which they heard depends on which way
    /// variables were bound, which must not show.
    fn wake(&mut self, machine: &mut Machine, heard: Word) {
        if let [only, Word::NIL] = machine.fields(heard) {
            self.woken = machine.pair(only, self.woken);
            return;
        }
        let mut goals: Vec<Word> = machine.items(heard).collect();
        goals.sort_unstable_by_key(|goal| goal.index());
        self.woken = machine.list(&goals, self.woken);
    }

    /// Whether a goal of this rank would be chosen next in any case, and so need not be suspended.
    fn is_best(&mut self, machine: &mut Machine, rank: Rank) -> bool {
        let is_all_assessed: bool = self.unassessed.is_none()
            && self.woken == Word::NIL
            && machine.read(self.lists).heard.get(machine) == Word::NIL;
        is_all_assessed
            && !(rank.is(Class::Blocked) || rank.is(Class::Last) || self.ageing.prefers_oldest(rank))
            && self.best(machine).is_none_or(|best| rank < best.assessment.rank)
    }

    /// The first entry of the queue, once the stale ones before it are dropped.
    fn best(&mut self, machine: &mut Machine) -> Option<QueueEntry> {
        loop {
            let best: QueueEntry = self.queue.first(machine)?;
            if machine.read(best.goal).rank.get(machine).is_some() {
                return Some(best);
            }
            self.queue = self.queue.without_first(machine);
        }
    }

    /// Takes the oldest goal that is still suspended off the list of the oldest.
    fn oldest(&self, machine: &mut Machine) -> Option<Ref<SuspendedGoal>> {
        let oldest: Slot<Word> = machine.read(self.lists).oldest;
        loop {
            let (goal, later) = split_first(machine, machine.walk(oldest.get(machine)))?;
            machine.set(oldest, later);
            if machine.read(goal).rank.get(machine).is_some() {
                return Some(goal);
            }
        }
    }

    /// Takes out the best suspended goal or, when ageing says so, the oldest.
    #[inline(never)]
    fn choose_suspended(
        &mut self,
        search: &mut Search,
        assessor: &mut Assessor,
        pending: &mut PendingGoal,
    ) -> Selected {
        let machine: &mut Machine = &mut search.machine;
        let best: QueueEntry = self.best(machine).expect("the first goal in line is never blocked");
        let oldest = if self.ageing.prefers_oldest(best.assessment.rank) { self.oldest(machine) } else { None };
        let chosen: Ref<SuspendedGoal> = oldest.unwrap_or(best.goal);
        *pending = machine.read(machine.read(chosen).pending);
        self.remove(machine, chosen);
        if oldest.is_none() {
            return self.take_step(search, assessor, pending, best.assessment, false);
        }
        let Some(assessment) = assessor.assess(search, pending, false) else { return Selected::Fail };
        let choice: Selected = self.take_step(search, assessor, pending, assessment, false);
        self.ageing.note_oldest_ran();
        choice
    }

    /// Suspends a goal until it is chosen or a `relevant` variable is bound. `known` is its record if it is suspended
    /// already.
    #[inline(never)]
    fn suspend(
        &mut self,
        machine: &mut Machine,
        pending: &PendingGoal,
        known: Option<Ref<SuspendedGoal>>,
        assessment: Assessment,
        relevant: &[Word],
    ) {
        let goal: Ref<SuspendedGoal> = known.unwrap_or_else(|| self.add_suspended(machine, *pending, assessment.rank));
        let SuspendedGoal { rank, is_listening, .. } = machine.read(goal);
        if rank.get(machine).is_none_or(|before| assessment.rank < before) {
            machine.set(rank, Some(assessment.rank));
            if !assessment.rank.is(Class::Blocked) {
                self.queue = self.queue.with(machine, QueueEntry { assessment, goal });
            }
        }
        if !assessment.rank.is(Class::Determinate) {
            let listener =
                Listener { is_armed: is_listening, inbox: machine.read(self.lists).heard, message: goal.word() };
            machine.set(is_listening, true);
            relevant.iter().for_each(|&var| listener.listen_to(machine, var));
        }
    }

    fn add_suspended(&mut self, machine: &mut Machine, pending: PendingGoal, rank: Rank) -> Ref<SuspendedGoal> {
        let goal = SuspendedGoal {
            pending: machine.add(pending),
            rank: machine.slot(None),
            is_listening: machine.slot(false),
        };
        let (goal, lists) = (machine.add(goal), machine.read(self.lists));
        // With no goal suspended, all that the list of the oldest and the queue still hold is stale.
        if self.suspended_count == 0 {
            let end: Word = machine.var();
            machine.set(lists.oldest, end);
            machine.set(lists.end, end);
            self.queue = Queue::EMPTY;
        }
        self.suspended_count += 1;
        if !(rank.is(Class::Blocked) || rank.is(Class::Last)) {
            let (old_end, end) = (lists.end.get(machine), machine.var());
            let last: Word = machine.pair(goal.word(), end);
            machine.write(old_end, last);
            machine.set(lists.end, end);
        }
        goal
    }

    /// Marks a goal as no longer suspended.
    fn remove(&mut self, machine: &mut Machine, goal: Ref<SuspendedGoal>) {
        let SuspendedGoal { rank, is_listening, .. } = machine.read(goal);
        machine.set(rank, None);
        if is_listening.get(machine) {
            machine.set(is_listening, false);
        }
        self.suspended_count -= 1;
    }
}

/// The first goal of a walked list, and the rest.
fn split_first(machine: &Machine, list: Word) -> Option<(Ref<SuspendedGoal>, Word)> {
    list.is(Key::PAIR).then(|| (Ref::from_word(machine.field(list, 0)), machine.field(list, 1)))
}
