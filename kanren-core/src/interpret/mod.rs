//! Running bodies from their outlines instead of their compiled steps.
//!
//! The interpreter forks, suspends and lets woken goals run exactly where compiled code does, so it gives the same
//! answers in the same order. It takes none of the compiler's short cuts, and an [`Observer`] sees all that it does.

mod observer;
mod scheduler;
mod terms;

pub(crate) use observer::{Observer, Unobserved};
pub(crate) use scheduler::Scheduler;
pub(crate) use terms::{Env, atom};

use crate::constraints::differ;
use crate::machine::{Extension, Field, Handle, Root, Slot, Word, record};
use crate::search::outline::{Deferred, Flow, Plan, Target};
use crate::search::{Body, Frame, Join, Members, Role, Search, Step};

/// A slot with the observer for the next body that the branch enters. Goals come back from Rust code, which cannot
/// carry one along.
struct Handover(Slot<Word>);

impl Extension for Handover {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.0, visitor);
    }
}

record! {
    /// The arguments of a step that goes on with part `at` of a plan.
    struct Place {
        plan: Handle<Plan>,
        at: usize,
        env: Env,
        observer: Word,
    }
}

/// Makes `search` interpret every body that it enters from now on.
pub(crate) fn install<O: Observer>(search: &mut Search, observer: O) {
    let packed = observer.pack(search);
    let slot = search.machine.slot(packed);
    search.machine.extensions.put(Box::new(Handover(slot)));
    search.interpreter = Some(enter::<O>);
}

fn handover(search: &mut Search) -> Slot<Word> {
    search.machine.extensions.get::<Handover>().expect("the interpreter is installed").0
}

fn hand_over<O: Observer>(search: &mut Search, observer: O) {
    if O::WATCHES {
        let (slot, packed) = (handover(search), observer.pack(search));
        search.machine.set(slot, packed);
    }
}

fn enter<O: Observer>(search: &mut Search, body: &'static Body) -> Step {
    let args = search.machine.all_fields(search.all_args()).to_vec();
    let (args, handle) = (search.machine.tuple_of(&args), Handle::of_static(&mut search.machine, body));
    let observer = O::WATCHES.then(|| handover(search)).map_or(Word::NIL, |slot| slot.get(&search.machine));
    let start = |search: &mut Search| {
        let [body, args, observer] = search.args();
        let body = search.machine.static_object(body);
        O::unpack(search, observer).body(search, body, args)
    };
    let state: [Word; 3] = [handle.word(), args, observer];
    let Some(scheduler) = Scheduler::of(search) else { return search.jump(start, state) };
    let goal: Frame = search.closure(start, state);
    (scheduler.call)(search, body, args, goal)
}

/// Interprets `body`, if it has an outline.
pub(crate) fn run_body<O: Observer>(search: &mut Search, observer: O, body: &'static Body, args: Word) -> Step {
    let body: &Body = Scheduler::of(search).map_or(body, |scheduler| (scheduler.begin_body)(search, body));
    match body.outline {
        Some(outline) => {
            let given: Vec<_> =
                outline.inputs.iter().copied().zip(search.machine.all_fields(args).iter().copied()).collect();
            let env = Env::new(search, outline.locals as usize, given);
            run(search, observer, &outline.plan, env)
        }
        None if body.role == Role::All => members(search, observer, search.machine.field(args, 0), 0),
        None => run_compiled(search, observer, body, args),
    }
}

/// Runs the compiled steps of `body`. The observer sees the goals that Rust code gives to them.
pub(crate) fn run_compiled<O: Observer>(search: &mut Search, observer: O, body: &'static Body, args: Word) -> Step {
    // Those keep the written order.
    if body.outline.is_some() && Scheduler::of(search).is_some() {
        return run_body(search, observer, body, args);
    }
    hand_over(search, observer);
    search.load_args(args);
    search.machine.clock.refund();
    Step::Jump(body.code)
}

fn members<O: Observer>(search: &mut Search, observer: O, list: Word, at: usize) -> Step {
    let goals = search.machine.shared_object::<Members>(list);
    if at + 1 < goals.len() {
        let rest = |search: &mut Search| {
            let (list, (at, observer)) = search.state();
            let observer = O::unpack(search, observer);
            members(search, observer, list, at)
        };
        let packed = observer.pack(search);
        search.push_with(rest, (list, (at + 1, packed)));
    }
    let member = (at < goals.len()).then(|| observer.member(search, at, goals.len()));
    let Some(observer) = member.flatten() else { return Step::Succeed };
    hand_over(search, observer);
    goals.enter(search, at).unwrap_or(Step::Succeed)
}

fn save<O: Observer>(search: &mut Search, observer: O, plan: &'static Plan, at: usize, env: Env) -> Place {
    Place { plan: Handle::of_static(&mut search.machine, plan), at, env, observer: observer.pack(search) }
}

fn restore<O: Observer>(search: &mut Search) -> (O, &'static Plan, usize, Env) {
    let Place { plan, at, env, observer } = search.state();
    (O::unpack(search, observer), plan.as_static(&search.machine), at, env)
}

fn resume<O: Observer>(search: &mut Search) -> Step {
    match restore::<O>(search) {
        (observer, plan, 0, env) => run(search, observer, plan, env),
        (observer, plan @ Plan::All(goals, _), at, env) => conjunction(search, observer, plan, goals, at, env),
        (observer, plan @ Plan::Any(arms, _), at, env) => {
            search.machine.clock.refund();
            disjunction(search, observer, plan, arms, at, env)
        }
        _ => unreachable!("only conjunctions and disjunctions have parts"),
    }
}

/// Runs `plan` up to the end of the step, unless a scheduler puts it off. The macros limit how deep this recurses.
fn run<O: Observer>(search: &mut Search, observer: O, plan: &'static Plan, env: Env) -> Step {
    let is_movable: bool = matches!(plan, Plan::Native(..) | Plan::Reads(..));
    let Some(scheduler) = is_movable.then(|| Scheduler::of(search)).flatten() else {
        return run_now(search, observer, plan, env);
    };
    let place: Place = save(search, observer, plan, 0, env);
    let goal: Frame = search.frame(resume_now::<O>, 0, Frame::NONE, place);
    (scheduler.goal)(search, plan, env, goal)
}

fn resume_now<O: Observer>(search: &mut Search) -> Step {
    let (observer, plan, _, env) = restore::<O>(search);
    run_now(search, observer, plan, env)
}

fn run_now<O: Observer>(search: &mut Search, observer: O, plan: &'static Plan, env: Env) -> Step {
    match plan {
        Plan::Unify(..) | Plan::Differ(..) | Plan::Test(..) => Step::when(observer.check(search, plan, env)),
        Plan::OpenScope => {
            search.machine.open_scope();
            Step::Succeed
        }
        Plan::Suspend => {
            search.suspend();
            Step::Succeed
        }
        Plan::Written(source) => {
            observer.written(search, source, env).map_or(Step::Succeed, |inner| run(search, inner, &source.plan, env))
        }
        Plan::Reads(.., plan) => run(search, observer, plan, env),
        Plan::All(goals, _) => conjunction(search, observer, plan, goals, 0, env),
        Plan::Call(target, args) => {
            let args = observer.arguments(search, plan, args, env);
            call(search, observer, target, &args, env)
        }
        // The goals that were woken before a step run first.
        _ if plan.flow() == Flow::Starts && !search.machine.ready().is_empty() => {
            let args = save(search, observer, plan, 0, env);
            search.jump_with(resume_now::<O>, args)
        }
        Plan::Any(arms, _) => observer
            .choice(search, arms, env)
            .map_or(Step::Fail, |inner| disjunction(search, inner, plan, arms, 0, env)),
        Plan::Guard(token, [first, otherwise]) => {
            let (variable, token) = (env.get(&search.machine, *token), search.token());
            search.machine.bind(variable, token);
            let args = save(search, observer, otherwise, 0, env);
            search.branch(Join::Guard, resume::<O>, args);
            Scheduler::of(search).inspect(|scheduler| (scheduler.begin_guard)(search, first));
            run(search, observer, first, env)
        }
        Plan::Native(..) => {
            observer.before_native(search, plan, env);
            let args = save(search, observer, plan, 0, env);
            search.jump_with(native::<O>, args)
        }
    }
}

fn conjunction<O: Observer>(
    search: &mut Search,
    observer: O,
    whole: &'static Plan,
    goals: &'static [Plan],
    from: usize,
    env: Env,
) -> Step {
    for (at, goal) in goals.iter().enumerate().skip(from) {
        let inner = observer.conjunct(at, goals.len());
        if goal.flow() != Flow::Inline {
            if at + 1 < goals.len() {
                let args = save(search, observer, whole, at + 1, env);
                search.push_with(resume::<O>, args);
            }
            return run(search, inner, goal, env);
        }
        if !matches!(run(search, inner, goal, env), Step::Succeed) {
            return Step::Fail;
        }
    }
    Step::Succeed
}

fn disjunction<O: Observer>(
    search: &mut Search,
    observer: O,
    whole: &'static Plan,
    arms: &'static [Plan],
    at: usize,
    env: Env,
) -> Step {
    let Some(arm) = arms.get(at) else { return Step::Fail };
    if at + 1 < arms.len() {
        let args = save(search, observer, whole, at + 1, env);
        search.or_else(resume::<O>, args);
    }
    observer.arm(search, arms, at);
    run(search, observer, arm, env)
}

/// Runs a unification, a disequality or a test.
pub(crate) fn holds(search: &mut Search, plan: &Plan, env: Env) -> bool {
    match plan {
        Plan::Unify(left, right) => {
            let (left, right) = (env.build(search, left), env.build(search, right));
            search.machine.unify(left, right)
        }
        Plan::Differ(left, right) => {
            let sides = [env.build(search, left), env.build(search, right)];
            differ(&mut search.machine, sides)
        }
        Plan::Test(test, args, _) => {
            let args = env.build_all(search, args);
            test(search, &args)
        }
        _ => unreachable!("the goal is a check"),
    }
}

fn call<O: Observer>(search: &mut Search, observer: O, target: &Target, args: &[Word], env: Env) -> Step {
    let callee = observer.call(search, args);
    hand_over(search, callee);
    match *target {
        Target::Body(body) => search.call_slice(body, args),
        Target::Link(link) => search.call_linked(link, args),
        Target::Captured(local) => search.call_captured(env.get(&search.machine, local), args),
    }
}

fn native<O: Observer>(search: &mut Search) -> Step {
    let (observer, plan, _, env) = restore::<O>(search);
    let Plan::Native(_, step, _, args, deferred) = plan else { unreachable!("the step was made for a native goal") };
    let closure = deferred.map_or(Frame::NONE, |deferred| {
        let args = [Handle::of_static(&mut search.machine, deferred).word(), env.0, observer.pack(search)];
        search.closure(run_deferred::<O>, args)
    });
    let args = observer.arguments(search, plan, args, env);
    hand_over(search, observer);
    let step = step(search, closure, &args);
    if matches!(step, Step::Fail) {
        observer.native_failed(search, plan, env);
    }
    step
}

fn run_deferred<O: Observer>(search: &mut Search) -> Step {
    let [deferred, outer, observer] = search.args();
    let (deferred, outer): (&Deferred, _) = (search.machine.static_object(deferred), Env(outer));
    let argument = deferred.parameter.map(|_| search.args::<4>()[3]);
    let observer: O = O::unpack(search, observer);
    let given: Vec<_> = (deferred.outer.iter().copied().chain(observer.also_shared()))
        .map(|local| (local, outer.get(&search.machine, local)))
        .chain(deferred.parameter.zip(argument))
        .collect();
    let env = Env::new(search, outer.len(&search.machine), given);
    if O::WATCHES && argument.is_none() {
        // A woken goal may have come between a call and its callee.
        let put_back = |search: &mut Search| {
            let (slot, observer): (Slot<Word>, _) = search.state();
            search.machine.set(slot, observer);
            search.machine.clock.refund();
            Step::Succeed
        };
        let slot = handover(search);
        search.push_with(put_back, (slot, slot.get(&search.machine)));
    }
    let observer = observer.deferred(search, env, argument);
    Scheduler::of(search).inspect(|scheduler| (scheduler.begin_deferred)(search));
    run(search, observer, &deferred.plan, env)
}
