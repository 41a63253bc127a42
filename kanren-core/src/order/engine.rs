//! The loop that runs one call after another, and the calls that it can run by itself.

use std::ops::ControlFlow::{self, Break, Continue};

use super::agenda::{Agenda, Next, Scope};
use super::call::{Call, Lineage};
use super::clause::{Clause, Mask, Rules, Spawn};
use super::rank::Verdict;
use super::routine::{Callee, Routine, RoutineId};
use super::template::Registers;
use crate::machine::{Ref, Word, record};
use crate::search::{Search, Step};

/// A branch, for the length of one step of the search, which may run many calls.
pub(super) struct Engine<'a> {
    pub(super) search: &'a mut Search,
    pub(super) agenda: Agenda,
    pub(super) registers: Box<Registers>,
}

/// Whether the engine goes on, or how the step ends.
pub(super) type Flow = ControlFlow<Step>;

record! {
    /// The arguments of a step that goes on with a call that has been begun.
    pub(super) struct Progress {
        pub(super) agenda: Ref<Agenda>,
        pub(super) call: Ref<Call>,
        /// What is left of it: a set of clauses, or the number of a member or a step.
        pub(super) left: u64,
    }
}

impl<'a> Engine<'a> {
    /// A step that does `first`, and then runs calls until one needs a step of its own or the search must look up.
    #[inline]
    pub(super) fn step(search: &'a mut Search, mut agenda: Agenda, first: impl FnOnce(&mut Self) -> Flow) -> Step {
        agenda.admit_roused(&mut search.machine);
        let registers = search.machine.extensions.take().unwrap_or_default();
        let mut engine = Self { search, agenda, registers };
        let step = match first(&mut engine) {
            Break(step) => step,
            Continue(()) => engine.run(),
        };
        engine.search.machine.extensions.put(engine.registers);
        step
    }

    /// A step that starts a search of its own, which succeeds each time that a branch has no call left.
    pub(super) fn start(search: &'a mut Search, first: impl FnOnce(&mut Self) -> Flow) -> Step {
        let scope = Scope::open(&mut search.machine);
        let agenda = Agenda::new(&mut search.machine, scope);
        Self::step(search, agenda, first)
    }

    /// A step whose arguments are a [`Progress`].
    #[inline]
    pub(super) fn go_on(search: &'a mut Search, first: impl FnOnce(&mut Self, Call, Progress) -> Flow) -> Step {
        let progress: Progress = search.state();
        let (agenda, call) = (search.machine.read(progress.agenda), search.machine.read(progress.call));
        Self::step(search, agenda, |engine| first(engine, call, progress))
    }

    pub(super) fn progress(&mut self, call: Call, left: u64) -> Progress {
        Progress { agenda: self.search.machine.add(self.agenda), call: self.search.machine.add(call), left }
    }

    #[inline(never)]
    fn run(&mut self) -> Step {
        // Goals that have stopped waiting, and errors, come before the next choice.
        let mut may_go_on = !self.search.machine.clock.is_ringing();
        while may_go_on {
            let flow = match self.choose() {
                Next::Run(call, routine, verdict) => self.perform(call, routine, verdict),
                Next::Fail => return Step::Fail,
                Next::Succeed => {
                    let machine = &mut self.search.machine;
                    machine.set(machine.read(self.agenda.scope).roused, None);
                    return Step::Succeed;
                }
            };
            if let Break(step) = flow {
                return step;
            }
            may_go_on = self.search.machine.clock.advance(1);
        }
        self.search.jump_with(resume, self.agenda)
    }

    #[inline(always)]
    fn perform(&mut self, call: Call, routine: &'static Routine, verdict: Verdict) -> Flow {
        let Routine::Rules(rules) = routine else { return self.perform_other(call, routine) };
        self.search.routines = [call.routine.0, self.search.routines[0]];
        let call: Call = call.after(verdict);
        let others = verdict.viable & (verdict.viable - 1);
        if others != 0 {
            let progress = self.progress(call, others);
            self.search.or_else(other_clauses, progress);
        }
        self.unfold(&call, rules, verdict.viable)
    }

    /// Enters the first of the `viable` clauses, on arguments that have been loaded.
    #[inline(always)]
    fn unfold(&mut self, call: &Call, rules: &Rules, viable: Mask) -> Flow {
        self.enter_loaded(call, &rules.clauses[viable.trailing_zeros() as usize], rules.delegating != 0)
    }

    /// Runs the primitive goals of `clause`, and puts the others in the place of `call`.
    pub(super) fn enter(&mut self, call: &Call, clause: &Clause) -> Flow {
        self.registers.load(&self.search.machine, call.args, clause.registers);
        self.enter_loaded(call, clause, false)
    }

    /// Those goals note `call` as an ancestor if it `may_return`.
    fn enter_loaded(&mut self, call: &Call, clause: &Clause, may_return: bool) -> Flow {
        if !clause.holds(self.search, &mut self.registers) {
            return Break(Step::Fail);
        }
        let mut place = call.place;
        if clause.spawns.is_empty() {
            place.vacate(&mut self.search.machine);
        }
        for (at, spawn) in clause.spawns.iter().enumerate() {
            let machine = &mut self.search.machine;
            let lineage: Lineage = call.lineage_of_child(machine, self.agenda.steps, spawn.is_recursive, may_return);
            let own = place.split_off(machine, at + 1 == clause.spawns.len());
            let (routine, args) = self.instantiate(spawn, call.routine);
            self.agenda.push(&mut self.search.machine, Call { routine, args, place: own, lineage, goal: None });
        }
        Continue(())
    }

    /// The routine and the arguments of a goal in a clause of `own`.
    #[inline(always)]
    pub(super) fn instantiate(&mut self, spawn: &Spawn, own: RoutineId) -> (RoutineId, Word) {
        let (body, args) = match (spawn.callee, &spawn.args[..]) {
            (Some(Callee::Body(body)), args) => (Some(body), args),
            (Some(Callee::Link(link)), args) => (link.body(), args),
            (Some(Callee::Captured), [args @ .., callee]) => {
                (self.search.captured_body(self.registers.peek(&self.search.machine, callee)), args)
            }
            _ => (None, &[][..]),
        };
        let known = body.and_then(RoutineId::known).map(|routine| (routine, args));
        let (routine, args) = known.unwrap_or((spawn.routine.unwrap_or(own), &spawn.args));
        (routine, self.registers.pack(self.search, args))
    }
}

/// The step that goes on with the agenda in its arguments.
pub(super) fn resume(search: &mut Search) -> Step {
    let agenda = search.state();
    Engine::step(search, agenda, |_| Continue(()))
}

fn other_clauses(search: &mut Search) -> Step {
    Engine::go_on(search, |engine, call, progress @ Progress { left: viable, .. }| {
        let Routine::Rules(rules) = call.routine.get() else { unreachable!("only rules have clauses") };
        if !viable.is_power_of_two() {
            engine.search.or_else(other_clauses, Progress { left: viable & (viable - 1), ..progress });
        }
        engine.registers.load(&engine.search.machine, call.args, rules.registers);
        engine.unfold(&call, rules, viable)
    })
}
