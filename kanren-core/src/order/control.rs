//! Running the calls that are not of rules. Most are steps of the search proper, after which the engine goes on.

use std::ops::ControlFlow::{Break, Continue};

use super::agenda::{Agenda, Scope};
use super::call::{Call, Lineage};
use super::engine::{Engine, Flow, resume};
use super::mailbox::collect;
use super::routine::{Callee, Guard, Routine, RoutineId, Waiter};
use crate::constraints::{call_when, when_ground};
use crate::machine::{Field, Object, Ref, Word, record};
use crate::search::{Body, Frame, Join, Members, Search, Step};
use crate::term::Site;

record! {
    /// The arguments of the closure that runs when a call stops waiting.
    struct Rousal {
        scope: Ref<Scope>,
        call: Ref<Call>,
        /// The argument of its placeholder.
        signal: Word,
    }
}

fn flow(holds: bool) -> Flow {
    if holds { Continue(()) } else { Break(Step::Fail) }
}

impl Engine<'_> {
    #[inline(never)]
    pub(super) fn perform_other(&mut self, call: Call, routine: &'static Routine) -> Flow {
        let search = &mut *self.search;
        match *routine {
            Routine::Rules(_) | Routine::StandIn(_) => unreachable!("those are run elsewhere"),
            Routine::Constraint(body) => {
                call.place.vacate(&mut search.machine);
                search.load_args(call.args);
                flow(matches!((body.code)(search), Step::Succeed))
            }
            Routine::Facts(body) | Routine::Label(body) | Routine::Optimum(body) => {
                call.place.vacate(&mut search.machine);
                search.push_with(resume, self.agenda);
                search.load_args(call.args);
                Break((body.code)(search))
            }
            Routine::Each(_) | Routine::Table(..) => {
                call.place.vacate(&mut search.machine);
                search.push_with(resume, self.agenda);
                Break(search.jump_with(native, call))
            }
            Routine::Once(..) => {
                self.expect_goal(call);
                Break(self.search.jump_with(native, call))
            }
            Routine::Function(callee, ref site) => self.look_up(call, callee, site),
            Routine::All => self.all(call),
            Routine::Any => self.any(call, 0),
            Routine::Wait { ref waiter, awaited, ref body } => {
                let terms = search.machine.all_fields(call.args)[..awaited].to_vec();
                let is_due = match waiter {
                    Waiter::Relation(condition) => (condition.holds)(&search.machine, &terms),
                    _ => terms.iter().all(|&term| search.machine.is_ground_now(term)),
                };
                if is_due {
                    return self.enter(&call, body);
                }
                self.wait(call, waiter, &terms)
            }
            Routine::Placeholder => {
                if search.machine.walk(search.machine.field(call.args, 0)).is_var() {
                    call.place.vacate(&mut search.machine);
                }
                Continue(())
            }
            Routine::Guard(ref guard) => self.guard(call, guard),
        }
    }

    /// Has the goal that the next step gives, if any, take the place of `call`.
    fn expect_goal(&mut self, call: Call) {
        let receive = |search: &mut Search| {
            Engine::go_on(search, |engine, call, _| {
                let (Routine::Once(_, site) | Routine::Function(_, site)) = call.routine.get() else {
                    unreachable!("no other routine gives a goal")
                };
                engine.receive(call, Some(site))
            })
        };
        let progress = self.progress(call, 0);
        self.search.push_with(receive, progress);
    }

    /// Puts the goal in the mailbox, if any, in the place of `call`.
    pub(super) fn receive(&mut self, call: Call, site: Option<&'static Site>) -> Flow {
        let Some((body, args)) = collect(self.search) else {
            call.place.vacate(&mut self.search.machine);
            return flow(!self.search.machine.has_fault());
        };
        self.replace(Call { args, ..call }, body, site.unwrap_or(&body.site))
    }

    fn replace(&mut self, call: Call, body: &'static Body, site: &'static Site) -> Flow {
        let routine = RoutineId::of(self.search, body).map_err(|error| error.at(site));
        let routine = self.search.machine.or_raise(routine);
        flow(routine.inspect(|&routine| self.agenda.push(&mut self.search.machine, Call { routine, ..call })).is_some())
    }

    /// Finds the routine that a call leads to. This is no step, so the order does not depend on what earlier runs found.
    fn look_up(&mut self, call: Call, callee: Callee, site: &'static Site) -> Flow {
        let mut args = self.search.machine.all_fields(call.args).to_vec();
        let (body, function) = match callee {
            Callee::Body(body) => return self.replace(call, body, site),
            Callee::Link(link) => (link.body(), self.search.machine.keep(Object::Static(link))),
            Callee::Captured => {
                let function = args.pop().expect("the callee is the last argument");
                (self.search.captured_body(function), function)
            }
        };
        if let Some(body) = body {
            let args = self.search.machine.tuple_of(&args);
            return self.replace(Call { args, ..call }, body, site);
        }
        self.expect_goal(call);
        Break(self.search.call_function(function, &args))
    }

    fn all(&mut self, mut call: Call) -> Flow {
        let members = self.search.machine.shared_object::<Members>(self.search.machine.field(call.args, 0));
        if members.len() == 0 {
            call.place.vacate(&mut self.search.machine);
        }
        (0..members.len()).rev().try_for_each(|at| {
            let place = call.place.split_off(&mut self.search.machine, at == 0);
            self.member(Call { place, ..call }, &members, at)
        })
    }

    fn any(&mut self, call: Call, at: usize) -> Flow {
        let members = self.search.machine.shared_object::<Members>(self.search.machine.field(call.args, 0));
        if at + 1 < members.len() {
            let progress = self.progress(call, at as u64 + 1);
            let others =
                |search: &mut Search| Engine::go_on(search, |engine, call, it| engine.any(call, it.left as usize));
            self.search.or_else(others, progress);
        }
        self.member(call, &members, at)
    }

    fn member(&mut self, call: Call, members: &Members, at: usize) -> Flow {
        flow(matches!(members.enter(self.search, at), Some(Step::Succeed)) && self.search.machine.charge(8))?;
        self.receive(Call { lineage: Lineage { birth: self.agenda.steps, ..call.lineage }, ..call }, None)
    }

    /// Takes `call` off the agenda until `terms` are ground. It waits as in any search, since labelling may be what wakes
    /// it, and it is an error if nothing does.
    fn wait(&mut self, call: Call, waiter: &Waiter, terms: &[Word]) -> Flow {
        let (search, scope) = (&mut *self.search, self.agenda.scope);
        let (kept, signal) = (search.machine.add(call), search.machine.var());
        let closure = search.frame(rouse, 0, Frame::NONE, Rousal { scope, call: kept, signal });
        let args = search.machine.tuple([signal]);
        self.agenda.push(&mut search.machine, Call { routine: RoutineId::placeholder(), args, ..call });
        let step = match *waiter {
            Waiter::Step(step) => step(search, closure, terms),
            Waiter::Site(site) => when_ground(search, site, closure, terms),
            Waiter::Relation(condition) => call_when(search, condition, closure, terms),
        };
        flow(matches!(step, Step::Succeed))
    }

    fn guard(&mut self, call: Call, guard: &'static Guard) -> Flow {
        let (variable, token) = (self.search.machine.field(call.args, 0), self.search.token());
        self.search.machine.bind(variable, token);
        let progress = self.progress(call, 0);
        let otherwise = |search: &mut Search| {
            Engine::go_on(search, |engine, call, _| engine.enter(&call, &guard_of(&call).otherwise))
        };
        self.search.branch(Join::Guard, otherwise, progress);
        self.search.push_with(after_test, progress);
        if guard.opens_scope {
            self.search.machine.open_scope();
        }
        let scope = Scope::open(&mut self.search.machine);
        self.agenda = Agenda::new(&mut self.search.machine, scope);
        self.enter(&Call::first(call.routine, call.args), &guard.test)
    }
}

fn guard_of(call: &Call) -> &'static Guard {
    let Routine::Guard(guard) = call.routine.get() else { unreachable!("the step was made for a guard") };
    guard
}

/// Takes an answer of a guard's test through the next of its steps.
fn after_test(search: &mut Search) -> Step {
    Engine::go_on(search, |engine, call, progress| {
        let guard = guard_of(&call);
        let Some(step) = guard.steps.get(progress.left as usize) else {
            return engine.enter(&call, &guard.then);
        };
        let progress = engine.progress(call, progress.left + 1);
        engine.search.push_with(after_test, progress);
        engine.registers.load(&engine.search.machine, call.args, step.registers);
        let (routine, args) = engine.instantiate(&step.spawns[0], call.routine);
        Break(engine.search.jump_with(native, Call::first(routine, args)))
    })
}

/// Runs the native step of the call in its arguments. That may have to wait for its turn, and so is a step by itself.
fn native(search: &mut Search) -> Step {
    let call: Call = search.state();
    let args = search.machine.all_fields(call.args).to_vec();
    match *call.routine.get() {
        Routine::Once(step, _) | Routine::Each(step) => step(search, Frame::NONE, &args),
        Routine::Table(step, _) => {
            let producer = search.closure(produce, [call.routine.word()]);
            step(search, producer, &args)
        }
        _ => unreachable!("the routine has a native step"),
    }
}

/// Starts on the body of a tabled relation.
fn produce(search: &mut Search) -> Step {
    let (routine, tuple): (RoutineId, Word) = search.state();
    let Routine::Table(_, body) = routine.get() else { unreachable!("the closure was made for a table") };
    let args = search.machine.tuple([tuple]);
    Engine::start(search, |engine| engine.enter(&Call::first(routine, args), body))
}

/// Hands a call that has stopped waiting back to its search. If that has run all its calls, it starts again.
fn rouse(search: &mut Search) -> Step {
    let Rousal { scope, call, signal } = search.state();
    let machine = &mut search.machine;
    machine.unify(signal, Word::NIL);
    if Scope::admit(machine, scope, call) {
        return Step::Succeed;
    }
    let agenda = Agenda::new(machine, scope);
    search.jump_with(resume, agenda)
}
