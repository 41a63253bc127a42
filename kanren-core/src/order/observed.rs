//! Choosing the goal order for the interpreter, so that observers such as `explain` see this search too.
//!
//! The interpreter runs a body's primitive goals and forks, and hands over the rest. Those become pending calls, which
//! routines only rank. The calls that descend from one run inside its continuation for as long as they are chosen in a
//! row. So to an observer a call has an answer when it is done, or else when the search first turns to another.

use std::ops::ControlFlow::Break;

use super::agenda::{Agenda, Next, Scope};
use super::bodies::pure_form;
use super::call::{Call, Place};
use super::engine::Engine;
use super::routine::{Routine, RoutineId};
use crate::constraints::when_ground;
use crate::interpret::{Env, Scheduler};
use crate::machine::{Extension, Handle, Ref, Root, Slot, Word, record};
use crate::search::outline::{Plan, Task};
use crate::search::{Body, Frame, Search, Step};
use crate::term::Site;

record! {
    /// One search of its own: the query, a table's producer, or the goal under a guard.
    struct Stage {
        /// With none, no call is to come, and a goal that wakes needs a stage of its own.
        agenda: Option<Ref<Agenda>>,
        /// The call whose body is running, with the part of its place that it has not given away.
        running: Ref<Call>,
        /// The next to run, if it had to wait for the end of the call before it.
        chosen: Option<Ref<Call>>,
        outer: Option<Ref<Stage>>,
    }
}

/// The innermost stage of the branch.
#[derive(Clone, Copy)]
struct Stages(Slot<Option<Ref<Stage>>>);

impl Extension for Stages {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.0, visitor);
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(*self))
    }
}

impl Stage {
    fn slot(search: &Search) -> Slot<Option<Ref<Self>>> {
        search.machine.extensions.peek::<Stages>().expect("the scheduler is installed").0
    }

    fn current(search: &Search) -> Self {
        search.machine.read(Self::slot(search).get(&search.machine).expect("the outermost stage is never left"))
    }

    fn store(self, search: &mut Search) {
        let (slot, stage) = (Self::slot(search), search.machine.add(self));
        search.machine.set(slot, Some(stage));
    }

    fn enter(search: &mut Search, takes_calls: bool) {
        let outer: Option<Ref<Self>> = Self::slot(search).get(&search.machine);
        let machine = &mut search.machine;
        let agenda: Option<Ref<Agenda>> = takes_calls.then(|| {
            let scope: Ref<Scope> = Scope::open(machine);
            let agenda: Agenda = Agenda::new(machine, scope);
            machine.add(agenda)
        });
        let running: Ref<Call> = machine.add(Call::first(RoutineId::placeholder(), Word::NIL));
        Self { agenda, running, chosen: None, outer }.store(search);
    }

    /// Has the branch leave the stage when the current goal holds and no call is left.
    fn leave_afterwards(search: &mut Search) {
        let leave = |search: &mut Search| {
            let (slot, outer) = (Self::slot(search), Self::current(search).outer);
            search.machine.set(slot, outer);
            Step::Succeed
        };
        search.push(leave, []);
        search.push_with(drive, 0_u64);
    }
}

/// Makes the interpreter of `search` leave the goal order to the engine.
pub(super) fn install(search: &mut Search) {
    let stages: Stages = Stages(search.machine.slot(None));
    search.machine.extensions.put(Box::new(stages));
    search.machine.extensions.put(Box::new(Scheduler { call, goal, begin_body, begin_guard, begin_deferred }));
    Stage::enter(search, false);
}

fn call(search: &mut Search, body: &'static Body, args: Word, goal: Frame) -> Step {
    if body.outline.is_some_and(|outline| outline.is_tabled) {
        return postpone(search, RoutineId::standing_for(Task::Table), args, goal);
    }
    let routine = RoutineId::of(search, body).map_err(|error| error.at(&body.site));
    search.machine.or_raise(routine).map_or(Step::Fail, |routine| postpone(search, routine, args, goal))
}

fn goal(search: &mut Search, plan: &'static Plan, env: Env, goal: Frame) -> Step {
    match *plan {
        Plan::Reads(site, awaited, inner) => {
            let terms: Vec<Word> = awaited.iter().map(|&local| env.get(&search.machine, local)).collect();
            let state = (Handle::of_static(&mut search.machine, site), (search.machine.tuple_of(&terms), goal));
            let waiting: Frame = search.frame(wait, 0, Frame::NONE, state);
            postpone(search, stand_in(inner), Word::NIL, waiting)
        }
        Plan::Native(Task::Wait, .., Some(deferred)) => postpone(search, stand_in(&deferred.plan), Word::NIL, goal),
        Plan::Native(Task::Each | Task::Every, .., [subject, ..], _) => {
            let subject: Word = env.build(search, subject);
            let args: Word = search.machine.tuple([subject]);
            postpone(search, RoutineId::standing_for(Task::Each), args, goal)
        }
        Plan::Native(Task::Commit | Task::Settle, ..) => {
            search.push_with(|search| search.enter_closure(search.state(), None), goal);
            Stage::leave_afterwards(search);
            Step::Succeed
        }
        // The producer starts from this state, and must not add to the caller's agenda.
        Plan::Native(Task::Table, ..) => {
            Stage::enter(search, false);
            Stage::leave_afterwards(search);
            search.enter_closure(goal, None)
        }
        _ => postpone(search, RoutineId::standing_for(Task::Once), Word::NIL, goal),
    }
}

/// What ranks a goal that waits, and then runs `plan`.
fn stand_in(plan: &Plan) -> RoutineId {
    RoutineId::standing_for(if matches!(plan, Plan::Guard(..)) { Task::Settle } else { Task::Once })
}

fn wait(search: &mut Search) -> Step {
    let (site, (terms, goal)): (Handle<Site>, (Word, Frame)) = search.state();
    let woken = |search: &mut Search| {
        begin_deferred(search);
        search.enter_closure(search.state(), None)
    };
    let (closure, terms) = (search.frame(woken, 0, Frame::NONE, goal), search.machine.all_fields(terms).to_vec());
    when_ground(search, site.as_static(&search.machine), closure, &terms)
}

fn begin_body(search: &mut Search, body: &'static Body) -> &'static Body {
    let agenda: Ref<Agenda> = Stage::current(search).agenda.expect("a body runs as a call of an agenda");
    search.push_with(drive, search.machine.read(agenda).steps);
    pure_form(body)
}

fn begin_guard(search: &mut Search, first: &'static Plan) {
    // Each of the guard's steps leaves one stage, and the first of these two may wake goals.
    if matches!(first, Plan::All([Plan::All([Plan::OpenScope, ..], _), ..], _)) {
        Stage::enter(search, false);
    }
    Stage::enter(search, true);
}

pub(super) fn begin_deferred(search: &mut Search) {
    if Stage::current(search).agenda.is_none() {
        Stage::enter(search, true);
        Stage::leave_afterwards(search);
    }
}

/// Makes `goal` a pending call, after the others that the running call has made.
fn postpone(search: &mut Search, routine: RoutineId, args: Word, goal: Frame) -> Step {
    let stage: Stage = Stage::current(search);
    let machine = &mut search.machine;
    let agenda: Agenda = machine.read(stage.agenda.expect("a goal runs on a stage that takes calls"));
    let mut parent: Call = machine.read(stage.running);
    let may_return: bool = matches!(parent.routine.get(), Routine::Rules(rules) if rules.delegating != 0);
    let lineage = parent.lineage_of_child(machine, agenda.steps, routine == parent.routine, may_return);
    let place: Place = parent.place.split_off_first(machine);
    let call: Ref<Call> = machine.add(Call { routine, args, place, lineage, goal: Some(goal) });
    Scope::admit(machine, agenda.scope, call);
    Stage { running: machine.add(parent), ..stage }.store(search);
    Step::Succeed
}

/// Runs the calls that are chosen, until one is older than the step in the arguments or none is left.
fn drive(search: &mut Search) -> Step {
    let (since, stage): (u64, Stage) = (search.state(), Stage::current(search));
    search.machine.clock.refund();
    let Some(agenda) = stage.agenda else { return Step::Succeed };
    search.machine.read(stage.running).place.vacate(&mut search.machine);
    Engine::step(search, search.machine.read(agenda), |engine| {
        let chosen: Option<Call> = stage.chosen.map(|call| engine.search.machine.read(call)).or_else(|| {
            let Next::Run(call, _, verdict) = engine.choose() else { return None };
            Some(call.after(verdict))
        });
        let own: Option<Call> = chosen.filter(|call| call.lineage.birth >= since);
        engine.agenda.steps += u64::from(own.is_some());
        let (search, agenda) = (&mut *engine.search, engine.agenda);
        let running: Call = own.unwrap_or(Call::first(RoutineId::placeholder(), Word::NIL));
        let chosen: Option<Ref<Call>> = chosen.filter(|_| own.is_none()).map(|call| search.machine.add(call));
        Stage { agenda: Some(search.machine.add(agenda)), running: search.machine.add(running), chosen, ..stage }
            .store(search);
        Break(running.goal.map_or(Step::Succeed, |goal| {
            search.push_with(drive, since);
            search.enter_closure(goal, None)
        }))
    })
}
