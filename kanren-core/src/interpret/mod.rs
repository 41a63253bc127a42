//! Running bodies from their outlines instead of their compiled steps.
//!
//! The interpreter forks, suspends and lets woken goals run exactly where compiled code does, so it gives the same
//! answers in the same order. It takes none of the compiler's short cuts, and an [`Observer`] sees all that it does.

mod observer;
mod terms;

pub(crate) use observer::{Observer, Unobserved};
pub(crate) use terms::Env;

use crate::constraints::differ;
use crate::machine::{Extension, Key, Object, Root, Word};
use crate::search::outline::{Deferred, Plan, Target};
use crate::search::{Body, Goal, Search, Step};

/// A slot with the observer for the next body that the branch enters. Goals come back from Rust code, which cannot
/// carry one along.
struct Handover(Word);

impl Extension for Handover {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        visitor(Root::Word(&mut self.0));
    }
}

/// Makes `search` interpret every body that it enters from now on.
pub(crate) fn install<O: Observer>(search: &mut Search, observer: O) {
    let packed = observer.pack(search);
    let slot = search.slot(packed);
    search.put_extension(Box::new(Handover(slot)));
    search.interpreter = Some(enter::<O>);
}

fn handover(search: &mut Search) -> Word {
    search.extension::<Handover>().expect("the interpreter is installed").0
}

fn hand_over<O: Observer>(search: &mut Search, observer: O) {
    if O::WATCHES {
        let (slot, packed) = (handover(search), observer.pack(search));
        search.set(slot, packed);
    }
}

/// Takes the current step off the clock. Compiled code has no such step, and a step limit should mean much the same
/// to both.
pub(crate) fn refund_step(search: &mut Search) {
    search.clock = search.clock.saturating_sub(1);
}

fn enter<O: Observer>(search: &mut Search, body: &'static Body) -> Step {
    let args = search.all_fields(search.all_args()).to_vec();
    let (args, body) = (search.compound_of(Key::tuple(args.len()), &args), search.keep(Object::Static(body)));
    let observer = O::WATCHES.then(|| handover(search)).map_or(Word::NIL, |slot| search.get(slot));
    let start = |search: &mut Search| {
        let [body, args, observer] = search.args();
        let body = search.static_object(body);
        O::unpack(search, observer).body(search, body, args)
    };
    search.jump(start, [body, args, observer])
}

/// Interprets `body`, if it has an outline.
pub(crate) fn run_body<O: Observer>(search: &mut Search, observer: O, body: &'static Body, args: Word) -> Step {
    match body.outline {
        Some(outline) => {
            let given: Vec<_> = outline.inputs.iter().copied().zip(search.all_fields(args).iter().copied()).collect();
            let env = Env::new(search, outline.locals as usize, given);
            run(search, observer, &outline.plan, env)
        }
        None if body.is_goal_all() => members(search, observer, search.field(args, 0), 0),
        None => run_compiled(search, observer, body, args),
    }
}

/// Runs the compiled steps of `body`. The observer sees the goals that Rust code gives to them.
pub(crate) fn run_compiled<O: Observer>(search: &mut Search, observer: O, body: &Body, args: Word) -> Step {
    hand_over(search, observer);
    set_args(search, args);
    refund_step(search);
    Step::Jump(body.code)
}

/// Makes the fields of a tuple the arguments of the next step.
pub(crate) fn set_args(search: &mut Search, args: Word) {
    for at in 0..args.arity() {
        let arg = search.field(args, at);
        search.set_arg(at, arg);
    }
    search.set_arg_count(args.arity());
}

fn members<O: Observer>(search: &mut Search, observer: O, list: Word, at: usize) -> Step {
    let goals = search.shared_object::<Vec<Goal>>(list);
    if at + 1 < goals.len() {
        let rest = |search: &mut Search| {
            let [list, at, observer] = search.args();
            let observer = O::unpack(search, observer);
            members(search, observer, list, at.as_small() as usize)
        };
        let packed = observer.pack(search);
        search.push(rest, [list, Word::small(at as i64 + 1), packed]);
    }
    let Some(goal) = goals.get(at) else { return Step::Succeed };
    let Some(observer) = observer.member(search, at, goals.len()) else { return Step::Succeed };
    hand_over(search, observer);
    search.enter(goal)
}

/// The arguments of a step that goes on with part `at` of `plan`.
fn save<O: Observer>(search: &mut Search, observer: O, plan: &'static Plan, at: usize, env: Env) -> [Word; 4] {
    [search.keep(Object::Static(plan)), Word::small(at as i64), env.0, observer.pack(search)]
}

fn restore<O: Observer>(search: &mut Search) -> (O, &'static Plan, usize, Env) {
    let [plan, at, env, observer] = search.args();
    (O::unpack(search, observer), search.static_object(plan), at.as_small() as usize, Env(env))
}

fn resume<O: Observer>(search: &mut Search) -> Step {
    match restore::<O>(search) {
        (observer, plan, 0, env) => run(search, observer, plan, env),
        (observer, plan @ Plan::All(goals), at, env) => conjunction(search, observer, plan, goals, at, env),
        (observer, plan @ Plan::Any(arms), at, env) => {
            refund_step(search);
            disjunction(search, observer, plan, arms, at, env)
        }
        _ => unreachable!("only conjunctions and disjunctions have parts"),
    }
}

/// Runs `plan` up to the end of the step. The macros limit how deep this recurses.
fn run<O: Observer>(search: &mut Search, observer: O, plan: &'static Plan, env: Env) -> Step {
    match plan {
        Plan::Unify(..) | Plan::Differ(..) | Plan::Test(..) | Plan::Suspend => {
            Step::when(run_inline(search, observer, plan, env))
        }
        Plan::Written(source) => {
            observer.written(search, source, env).map_or(Step::Succeed, |inner| run(search, inner, &source.plan, env))
        }
        Plan::All(goals) => conjunction(search, observer, plan, goals, 0, env),
        Plan::Call(target, args) => {
            let args = env.build_all(search, args);
            call(search, observer, target, &args, env)
        }
        // These start a step, so the goals that were woken before them run first.
        Plan::Any([_, _, ..]) | Plan::Guard(..) | Plan::Native(..) if !search.ready.is_empty() => {
            let args = save(search, observer, plan, 0, env);
            search.jump(resume::<O>, args)
        }
        Plan::Any(arms) => observer
            .choice(search, arms, env)
            .map_or(Step::Fail, |inner| disjunction(search, inner, plan, arms, 0, env)),
        Plan::Guard(token, [first, otherwise]) => {
            let (variable, token) = (env.get(search, *token), search.token());
            search.bind(variable, token);
            let args = save(search, observer, otherwise, 0, env);
            search.guard(resume::<O>, args);
            run(search, observer, first, env)
        }
        Plan::Native(..) => {
            observer.before_native(search, plan, env);
            let args = save(search, observer, plan, 0, env);
            search.jump(native::<O>, args)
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
        if !is_inline(goal) {
            if at + 1 < goals.len() {
                let args = save(search, observer, whole, at + 1, env);
                search.push(resume::<O>, args);
            }
            return run(search, inner, goal, env);
        }
        if !run_inline(search, inner, goal, env) {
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

/// Whether `plan` neither forks nor ends the step.
fn is_inline(plan: &Plan) -> bool {
    match plan {
        Plan::Unify(..) | Plan::Differ(..) | Plan::Test(..) | Plan::Suspend => true,
        Plan::Written(source) => is_inline(&source.plan),
        Plan::All(goals) | Plan::Any(goals @ [_]) => goals.iter().all(is_inline),
        Plan::Any(_) | Plan::Call(..) | Plan::Native(..) | Plan::Guard(..) => false,
    }
}

fn run_inline<O: Observer>(search: &mut Search, observer: O, plan: &'static Plan, env: Env) -> bool {
    match plan {
        Plan::Unify(..) | Plan::Differ(..) | Plan::Test(..) => observer.check(search, plan, env),
        Plan::Suspend => {
            search.suspend();
            true
        }
        _ => matches!(run(search, observer, plan, env), Step::Succeed),
    }
}

/// Runs a unification, a disequality or a test.
pub(crate) fn holds(search: &mut Search, plan: &Plan, env: Env) -> bool {
    match plan {
        Plan::Unify(left, right) => {
            let (left, right) = (env.build(search, left), env.build(search, right));
            search.unify(left, right)
        }
        Plan::Differ(left, right) => {
            let sides = [env.build(search, left), env.build(search, right)];
            differ(search, sides)
        }
        Plan::Test(test, args) => {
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
        Target::Captured(local) => search.call_captured(env.get(search, local), args),
    }
}

fn native<O: Observer>(search: &mut Search) -> Step {
    let (observer, plan, _, env) = restore::<O>(search);
    let Plan::Native(step, args, deferred) = plan else { unreachable!("the step was made for a native goal") };
    let closure = deferred.map_or(Word::NIL, |deferred| {
        let args = [search.keep(Object::Static(deferred)), env.0, observer.pack(search)];
        search.closure(run_deferred::<O>, args)
    });
    let args = env.build_all(search, args);
    hand_over(search, observer);
    let step = step(search, closure, &args);
    if matches!(step, Step::Fail) {
        observer.native_failed(search, plan, env);
    }
    step
}

fn run_deferred<O: Observer>(search: &mut Search) -> Step {
    let [deferred, outer, observer] = search.args();
    let (deferred, outer): (&Deferred, _) = (search.static_object(deferred), Env(outer));
    let argument = deferred.parameter.map(|_| search.args::<4>()[3]);
    let given: Vec<_> = deferred
        .outer
        .iter()
        .map(|&local| (local, outer.get(search, local)))
        .chain(deferred.parameter.zip(argument))
        .collect();
    let env = Env::new(search, outer.len(search), given);
    if O::WATCHES && argument.is_none() {
        // A woken goal may have come between a call and its callee.
        let put_back = |search: &mut Search| {
            let [slot, observer] = search.args();
            search.set(slot, observer);
            refund_step(search);
            Step::Succeed
        };
        let slot = handover(search);
        search.push(put_back, [slot, search.get(slot)]);
    }
    let observer = O::unpack(search, observer).deferred(search, env, argument);
    run(search, observer, &deferred.plan, env)
}
