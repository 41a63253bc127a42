//! The pending calls of a branch, and which of them runs next.
//!
//! A new call is assessed when it comes to the top of a stack, and runs at once if it is sure. Otherwise it *sleeps*: it
//! goes into a queue by its rank, and listens to the variables that could change that. Only when no call is left to
//! assess does the best sleeper run. So the work of choosing follows what has changed, not how much is pending.

use super::call::{Call, Lineage};
use super::clause::positions;
use super::engine::Engine;
use super::queue::{Entry, Queue};
use super::rank::{Class, Rank, Verdict};
use super::routine::Routine;
use crate::constraints::Listener;
use crate::machine::{Field, Key, Machine, Ref, Slot, Word, record};

/// For how many steps a chain of sure calls runs before the others get a look.
const TURN: u64 = 64;
/// The oldest call runs after this many steps that could go on for ever, after twice as many, and so on.
const FIRST_AGEING: u64 = 256;
/// It also runs in place of one in this many blind guesses. More often would undo the ranking.
const BLIND_GUESSES: u32 = 4;
/// An endless branch has ever deeper calls, so shallower steps than this do not count. Each ageing may fork, which would
/// make a long conjunction quadratic.
const SHALLOW: u32 = 32;
/// A recursion counts sooner, which moves the mark past its term while the calls that it makes are still shallow.
const SHALLOW_RECURSION: u32 = 8;

record! {
    /// It is passed from step to step, so each branch has its own.
    pub(super) struct Agenda {
        pub(super) scope: Ref<Scope>,
        /// The calls that have not been assessed.
        fresh: Option<Ref<Fresh>>,
        /// It may still have entries for calls that have run, and several for one.
        queue: Queue,
        sleepers: usize,
        pub(super) steps: u64,
        /// How many of the steps were not known to bring a recursion nearer its end.
        risks: u64,
        /// A variable that was made at the last of those.
        mark: Word,
        blind_guesses: u32,
        pause: Pause,
    }

    /// What the branches of one search change in place: the query, a table's producer, or the goal under a guard.
    pub(super) struct Scope {
        /// A list of the sleepers that have heard of a binding.
        woken: Slot<Word>,
        /// A list of the waiting calls whose variables have become ground, latest first. `None` once all calls have run.
        pub(super) roused: Slot<Option<Word>>,
        /// The sleepers, oldest first, as a list with an open end. Some may have run.
        oldest: Slot<Word>,
        end: Slot<Word>,
    }

    struct Fresh {
        call: Call,
        next: Option<Ref<Fresh>>,
    }

    pub(super) struct Sleeper {
        call: Ref<Call>,
        /// The best that it has had, or `None` once it has been taken.
        rank: Slot<Option<Rank>>,
        is_armed: Slot<bool>,
    }

    /// Why sure calls do not run at once just now.
    #[derive(PartialEq)]
    enum Pause {
        None,
        Turn,
        Ageing,
    }
}

/// What a branch is to do.
pub(super) enum Next {
    /// If it is a call of rules, the registers have its arguments.
    Run(Call, &'static Routine, Verdict),
    Succeed,
    Fail,
}

impl Scope {
    pub(super) fn open(machine: &mut Machine) -> Ref<Self> {
        let [woken, oldest, end] = [(); 3].map(|()| machine.slot(Word::NIL));
        let roused = machine.slot(Some(Word::NIL));
        machine.add(Self { woken, roused, oldest, end })
    }

    /// Hands `call` to the agenda of `scope`; `false` if that has ended, and must be started again.
    pub(super) fn admit(machine: &mut Machine, scope: Ref<Self>, call: Ref<Call>) -> bool {
        let slot: Slot<Option<Word>> = machine.read(scope).roused;
        let earlier: Option<Word> = slot.get(machine);
        let roused: Word = machine.pair(call.word(), earlier.unwrap_or(Word::NIL));
        machine.set(slot, Some(roused));
        earlier.is_some()
    }
}

impl Agenda {
    pub(super) fn new(machine: &mut Machine, scope: Ref<Scope>) -> Self {
        let (queue, mark, pause) = (Queue::EMPTY, machine.var(), Pause::None);
        Self { scope, fresh: None, queue, sleepers: 0, steps: 0, risks: 0, mark, blind_guesses: 0, pause }
    }

    /// Adds a call, to be assessed before those that were added earlier.
    #[inline]
    pub(super) fn push(&mut self, machine: &mut Machine, call: Call) {
        self.fresh = Some(machine.add(Fresh { call, next: self.fresh }));
    }

    /// Adds the calls that have stopped waiting.
    #[inline]
    pub(super) fn admit_roused(&mut self, machine: &mut Machine) {
        let slot = machine.read(self.scope).roused;
        while let Some(list) = slot.get(machine).filter(|list| list.is(Key::PAIR)) {
            let [call, earlier] = machine.fields(list);
            machine.set(slot, Some(earlier));
            let call = machine.read(Ref::from_word(call));
            self.push(machine, call);
        }
    }

    fn is_ageing(&self, rank: Rank) -> bool {
        self.pause == Pause::Ageing || rank.is_blind() && self.blind_guesses + 1 == BLIND_GUESSES
    }
}

impl Engine<'_> {
    /// Takes the call to run off the agenda.
    #[inline(always)]
    pub(super) fn choose(&mut self) -> Next {
        loop {
            let (mut call, sleeper) = if let Some(fresh) = self.agenda.fresh {
                let Fresh { call, next } = self.search.machine.read(fresh);
                self.agenda.fresh = next;
                (call, None)
            } else if self.agenda.sleepers == 0 {
                return Next::Succeed;
            } else if let Some(woken) = self.next_woken() {
                woken
            } else {
                return self.choose_sleeper();
            };
            let is_alone = self.agenda.fresh.is_none() && self.agenda.sleepers == usize::from(sleeper.is_some());
            let routine = call.routine.get();
            let Some(mut verdict) = self.assess(&call, routine, is_alone) else { return Next::Fail };
            if !verdict.rank.is(Class::Immediate) {
                if !is_alone && (!verdict.rank.is(Class::Sure) || self.agenda.pause != Pause::None) {
                    verdict.rank = verdict.rank.in_turn(self.agenda.steps / TURN).of_call(&call);
                    if !self.is_best(verdict.rank) {
                        self.put_to_sleep(call, sleeper, verdict);
                        continue;
                    }
                }
                self.count_step(&mut call, routine, verdict, is_alone);
            }
            sleeper.inspect(|&sleeper| self.retire(sleeper));
            return Next::Run(call, routine, verdict);
        }
    }

    /// A call that has heard of a binding, and its sleeper. One that was blocked starts afresh.
    fn next_woken(&mut self) -> Option<(Call, Option<Ref<Sleeper>>)> {
        let machine = &mut self.search.machine;
        let woken = machine.read(self.agenda.scope).woken;
        let [sleeper, others] = machine.fields(Some(woken.get(machine)).filter(|list| list.is(Key::PAIR))?);
        machine.set(woken, others);
        let sleeper = Ref::from_word(sleeper);
        let Sleeper { call, rank, .. } = machine.read(sleeper);
        let call: Call = machine.read(call);
        if rank.get(machine).is_some_and(|rank| rank.is(Class::Blocked)) {
            self.retire(sleeper);
            return Some((call, None));
        }
        Some((call, Some(sleeper)))
    }

    /// Whether a call of this rank would be chosen next in any case, and so need not sleep.
    fn is_best(&mut self, rank: Rank) -> bool {
        let machine = &self.search.machine;
        let is_all_assessed =
            self.agenda.fresh.is_none() && machine.read(self.agenda.scope).woken.get(machine) == Word::NIL;
        is_all_assessed
            && !(rank.is(Class::Blocked) || rank.is(Class::Last) || self.agenda.is_ageing(rank))
            && self.best_sleeper().is_none_or(|best| rank < best.verdict.rank)
    }

    fn best_sleeper(&mut self) -> Option<Entry> {
        let machine = &mut self.search.machine;
        loop {
            let best = self.agenda.queue.first(machine)?;
            if machine.read(best.sleeper).rank.get(machine).is_some() {
                return Some(best);
            }
            self.agenda.queue = self.agenda.queue.without_first(machine);
        }
    }

    #[inline(never)]
    fn choose_sleeper(&mut self) -> Next {
        let Entry { mut verdict, mut sleeper } = self.best_sleeper().expect("the first call in line is never blocked");
        let oldest = self.agenda.is_ageing(verdict.rank).then(|| self.oldest()).flatten();
        sleeper = oldest.unwrap_or(sleeper);
        let mut call = self.search.machine.read(self.search.machine.read(sleeper).call);
        let routine = call.routine.get();
        if oldest.is_some() {
            let Some(own) = self.assess(&call, routine, false) else { return Next::Fail };
            verdict = own;
        } else if let Routine::Rules(rules) = routine {
            self.registers.load(&self.search.machine, call.args, rules.registers);
        }
        self.retire(sleeper);
        self.count_step(&mut call, routine, verdict, false);
        if oldest.is_some() {
            self.agenda.blind_guesses = 0;
        }
        Next::Run(call, routine, verdict)
    }

    fn oldest(&mut self) -> Option<Ref<Sleeper>> {
        let machine = &mut self.search.machine;
        let slot = machine.read(self.agenda.scope).oldest;
        loop {
            let [sleeper, later] =
                machine.fields(Some(machine.walk(slot.get(machine))).filter(|list| list.is(Key::PAIR))?);
            machine.set(slot, later);
            let sleeper: Ref<Sleeper> = Ref::from_word(sleeper);
            if machine.read(sleeper).rank.get(machine).is_some() {
                return Some(sleeper);
            }
        }
    }

    #[inline(never)]
    fn put_to_sleep(&mut self, call: Call, known: Option<Ref<Sleeper>>, verdict: Verdict) {
        let sleeper = known.unwrap_or_else(|| self.new_sleeper(call, verdict.rank));
        let machine = &mut self.search.machine;
        let Sleeper { rank, is_armed, .. } = machine.read(sleeper);
        if rank.get(machine).is_none_or(|before| verdict.rank < before) {
            machine.set(rank, Some(verdict.rank));
            if !verdict.rank.is(Class::Blocked) {
                self.agenda.queue = self.agenda.queue.with(machine, Entry { verdict, sleeper });
            }
        }
        if verdict.rank.is(Class::Last) {
            call.place.vacate(machine);
        } else if !verdict.rank.is(Class::Sure) {
            let listener = Listener { is_armed, inbox: machine.read(self.agenda.scope).woken, message: sleeper.word() };
            machine.set(is_armed, true);
            self.registers.touched.iter().for_each(|&var| listener.listen_to(machine, var));
        }
    }

    fn new_sleeper(&mut self, call: Call, rank: Rank) -> Ref<Sleeper> {
        let machine = &mut self.search.machine;
        let sleeper = Sleeper { call: machine.add(call), rank: machine.slot(None), is_armed: machine.slot(false) };
        let (sleeper, scope) = (machine.add(sleeper), machine.read(self.agenda.scope));
        if self.agenda.sleepers == 0 {
            let end = machine.var();
            [scope.oldest, scope.end].into_iter().for_each(|slot| machine.set(slot, end));
            self.agenda.queue = Queue::EMPTY;
        }
        self.agenda.sleepers += 1;
        if !(rank.is(Class::Blocked) || rank.is(Class::Last)) {
            let (old_end, end) = (scope.end.get(machine), machine.var());
            let rest = machine.pair(sleeper.word(), end);
            machine.write(old_end, rest);
            machine.set(scope.end, end);
        }
        sleeper
    }

    fn retire(&mut self, sleeper: Ref<Sleeper>) {
        let machine = &mut self.search.machine;
        let Sleeper { rank, is_armed, .. } = machine.read(sleeper);
        machine.set(rank, None);
        if is_armed.get(machine) {
            machine.set(is_armed, false);
        }
        self.agenda.sleepers -= 1;
    }

    /// Counts the step that runs `call`, and sees to it that no call is put off for ever.
    #[inline(always)]
    fn count_step(&mut self, call: &mut Call, routine: &Routine, verdict: Verdict, is_alone: bool) {
        self.search.suspend();
        let (machine, agenda) = (&mut self.search.machine, &mut self.agenda);
        agenda.steps += 1;
        agenda.pause = if agenda.steps % TURN == 0 { Pause::Turn } else { Pause::None };
        if is_alone {
            return;
        }
        if verdict.rank.is_blind() {
            agenda.blind_guesses = (agenda.blind_guesses + 1) % BLIND_GUESSES;
        }
        // There are only so many steps down a term that was there at the mark, so those can go uncounted.
        let is_old = |at| {
            let arg = machine.walk(machine.field(call.args, at));
            arg.has_subterms() && arg.index() < agenda.mark.index()
        };
        let Lineage { is_recursive, depth, .. } = call.lineage;
        if is_recursive && matches!(routine, Routine::Rules(rules) if positions(rules.measure).any(is_old)) {
            return;
        }
        call.lineage.depth = depth.saturating_add(1);
        if depth < if is_recursive { SHALLOW_RECURSION } else { SHALLOW } {
            return;
        }
        (agenda.risks, agenda.mark) = (agenda.risks + 1, machine.var());
        if agenda.risks >= FIRST_AGEING && agenda.risks.is_power_of_two() {
            agenda.pause = Pause::Ageing;
        }
    }
}
