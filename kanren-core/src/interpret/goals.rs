//! What each kind of goal does. [`run`] takes a goal of the IR, with the variables of its call in an [`Env`], and
//! binds, forks and pushes frames as the compiled steps would. Conjunctions here run in the written order.
//!
//! What is left of a goal goes into a frame by [`save`], and a later step takes it out by [`restore`].

use super::selection::{isolate, run_under_soft_cut, start};
use super::{Env, Interpretation, Observer, set_next_observer};
use crate::constraints::differ;
use crate::machine::{Field, Handle, Slot, Word, record, tag};
use crate::search::ir::{Flow, GoalIr, Pattern, Target, Task};
use crate::search::{Frame, Join, Search, Step};

record! {
    /// The arguments of a step that goes on with part `at` of a goal.
    pub(super) struct Resumption {
        node: Handle<GoalIr>,
        at: usize,
        env: Env,
        observer: Word,
    }
}

pub(super) fn save<O: Observer>(
    search: &mut Search,
    observer: O,
    node: &'static GoalIr,
    at: usize,
    env: Env,
) -> Resumption {
    Resumption { node: Handle::of_static(&mut search.machine, node), at, env, observer: observer.pack(search) }
}

/// The observer, the goal, the position and the environment of the [`Resumption`] that the current step was given.
pub(super) fn restore<O: Observer>(search: &mut Search) -> (O, &'static GoalIr, usize, Env) {
    let Resumption { node, at, env, observer } = search.state();
    (O::unpack(search, observer), node.as_static(&search.machine), at, env)
}

/// The step that starts a goal which was saved.
pub(super) fn start_saved<O: Observer>(search: &mut Search) -> Step {
    let (observer, node, _, env) = restore::<O>(search);
    start(search, observer, node, env)
}

/// Runs `node` up to the end of the step. The macros limit how deep this recurses.
pub(super) fn run<O: Observer>(search: &mut Search, observer: O, node: &'static GoalIr, env: Env) -> Step {
    match node {
        GoalIr::Unify(..) | GoalIr::Differ(..) | GoalIr::Test(..) => Step::when(observer.check(search, node, env)),
        GoalIr::OpenScope => {
            search.machine.open_scope();
            Step::Succeed
        }
        GoalIr::Suspend => {
            search.suspend();
            Step::Succeed
        }
        GoalIr::Written(source) => {
            observer.written(search, source, env).map_or(Step::Succeed, |inner| run(search, inner, &source.node, env))
        }
        GoalIr::Reads(.., node) => run(search, observer, node, env),
        GoalIr::All(..) => conjunction(search, observer, node, 0, env),
        GoalIr::Call(target, args) => {
            let args: Vec<Word> = observer.arguments(search, node, args, env);
            call(search, observer, target, &args, env)
        }
        // Compiled code would start a new step here, and the delayed goals that have woken run before that.
        _ if node.flow() == Flow::Starts && !search.machine.ready().is_empty() => {
            let saved: Resumption = save(search, observer, node, 0, env);
            search.jump_with(start_saved::<O>, saved)
        }
        GoalIr::Any(arms, _) => {
            observer.choice(search, arms, env).map_or(Step::Fail, |inner| disjunction(search, inner, node, 0, env))
        }
        GoalIr::SoftCut(flag, [first, otherwise]) => {
            let (variable, flag) = (env.get(&search.machine, *flag), search.commit_flag());
            // The step that commits the soft cut reads the flag from this variable.
            search.machine.bind(variable, flag);
            let saved: Resumption = save(search, observer, otherwise, 0, env);
            search.branch(Join::SoftCut, start_saved::<O>, saved);
            if first.is_negated(otherwise) {
                search.mark_negation();
            }
            run_under_soft_cut(search, observer, first, env)
        }
        GoalIr::Native(..) => {
            observer.before_native(search, node, env);
            let saved: Resumption = save(search, observer, node, 0, env);
            search.jump_with(native::<O>, saved)
        }
    }
}

/// Runs the conjunction `whole` from its goal `from` on. Before a goal that may end the step, the rest becomes a frame.
fn conjunction<O: Observer>(search: &mut Search, observer: O, whole: &'static GoalIr, from: usize, env: Env) -> Step {
    let rest = |search: &mut Search| {
        let (observer, whole, at, env) = restore::<O>(search);
        conjunction(search, observer, whole, at, env)
    };
    let goals: &[GoalIr] = whole.parts();
    for (at, goal) in goals.iter().enumerate().skip(from) {
        let inner: O = observer.conjunct(at, goals.len());
        if goal.flow() != Flow::Inline {
            if at + 1 < goals.len() {
                let saved: Resumption = save(search, observer, whole, at + 1, env);
                search.push_with(rest, saved);
            }
            return run(search, inner, goal, env);
        }
        if !matches!(run(search, inner, goal, env), Step::Succeed) {
            return Step::Fail;
        }
    }
    Step::Succeed
}

/// Runs the arm `at` of the disjunction `whole`, and leaves the later arms to another branch.
fn disjunction<O: Observer>(search: &mut Search, observer: O, whole: &'static GoalIr, at: usize, env: Env) -> Step {
    let rest = |search: &mut Search| {
        let (observer, whole, at, env) = restore::<O>(search);
        search.machine.clock.refund();
        disjunction(search, observer, whole, at, env)
    };
    let arms: &[GoalIr] = whole.parts();
    let Some(arm) = arms.get(at) else { return Step::Fail };
    if at + 1 < arms.len() {
        let saved: Resumption = save(search, observer, whole, at + 1, env);
        search.or_else(rest, saved);
    }
    observer.arm(search, arms, at);
    run(search, observer, arm, env)
}

/// Runs a *check*, which is a unification, a disequality or a test, for an observer.
pub(crate) fn holds(search: &mut Search, node: &GoalIr, env: Env) -> bool {
    check::<false>(search, node, env)
}

/// Runs a check. `AS_WRITTEN` is as for [`Env::unify`].
#[inline(always)]
pub(super) fn check<const AS_WRITTEN: bool>(search: &mut Search, node: &GoalIr, env: Env) -> bool {
    match node {
        GoalIr::Unify(left, right) => {
            let (subject, pattern) = Pattern::subject_first(left, right);
            let subject: Word = env.build(search, subject);
            env.unify::<AS_WRITTEN>(search, subject, pattern)
        }
        GoalIr::Differ(left, right) => {
            let sides: [Word; 2] = [env.build(search, left), env.build(search, right)];
            differ(&mut search.machine, sides)
        }
        GoalIr::Test(test, args, _) => env.with_built(search, args, test),
        _ => unreachable!("the goal is a check"),
    }
}

fn call<O: Observer>(search: &mut Search, observer: O, target: &Target, args: &[Word], env: Env) -> Step {
    let callee: O = if is_passed(search, target, env) { observer } else { observer.call(search, args) };
    set_next_observer(search, callee);
    match *target {
        Target::Body(body) => search.call_slice(body, args),
        Target::Link(link) => search.call_linked(link, args),
        Target::Captured(local) => search.call_captured(env.get(&search.machine, local), args),
    }
}

/// Whether `target` is a relation that was passed as an argument. That is a term, and a captured Rust function is an object.
pub(super) fn is_passed(search: &Search, target: &Target, env: Env) -> bool {
    matches!(*target, Target::Captured(local) if env.get(&search.machine, local).tag() != tag::OBJECT)
}

/// The step of a [`GoalIr::Native`], which is Rust code or a step of the engine. If the code has to wait for its turn,
/// this step runs again.
fn native<O: Observer>(search: &mut Search) -> Step {
    let (observer, node, _, env) = restore::<O>(search);
    let GoalIr::Native(.., args, _) = node else { unreachable!("the step was made for a native goal") };
    let args: Vec<Word> = observer.arguments(search, node, args, env);
    run_native(search, observer, node, &args, env)
}

pub(super) fn run_native<O: Observer>(
    search: &mut Search,
    observer: O,
    node: &'static GoalIr,
    args: &[Word],
    env: Env,
) -> Step {
    let GoalIr::Native(_, step, .., deferred) = node else { unreachable!("the goal is native") };
    let closure: Frame = deferred.map_or(Frame::NONE, |_| {
        let args = [Handle::of_static(&mut search.machine, node).word(), env.0, observer.pack(search)];
        search.closure(run_deferred::<O>, args)
    });
    set_next_observer(search, observer);
    let step: Step = step(search, closure, args);
    if matches!(step, Step::Fail) {
        observer.native_failed(search, node, env);
    }
    step
}

/// The closure of a [`GoalIr::Native`]: runs its *deferred* goal, such as the body of a `project!` or of a table, in an
/// environment of its own. A closure with a parameter is called with its argument as a fourth word.
fn run_deferred<O: Observer>(search: &mut Search) -> Step {
    let [node, outer, observer] = search.args();
    let &GoalIr::Native(task, .., Some(deferred)) = search.machine.static_object(node) else {
        unreachable!("the closure was made for a deferred goal")
    };
    let argument: Option<Word> = deferred.parameter.map(|_| search.args::<4>()[3]);
    let (observer, outer) = (O::unpack(search, observer), Env(outer));
    let count: usize = outer.len(&search.machine);
    let env: Env = Env::new(search, count, deferred.parameter.zip(argument));
    for local in deferred.outer.iter().copied().chain(observer.also_shared()) {
        let value: Word = outer.get(&search.machine, local);
        env.initialize(&mut search.machine, local, value);
    }
    if O::IS_PRESENT && argument.is_none() {
        // A woken goal may run between a call and its callee, so the callee's observer is put back afterwards.
        let put_back = |search: &mut Search| {
            let (slot, observer): (Slot<Word>, _) = search.state();
            search.machine.set(slot, observer);
            search.machine.clock.refund();
            Step::Succeed
        };
        let slot: Slot<Word> = Interpretation::of(search).next_observer;
        search.push_with(put_back, (slot, slot.get(&search.machine)));
    }
    let observer: O = observer.deferred(search, env, argument);
    // A table's body runs apart from its caller, so its goals must not join the caller's.
    if task == Task::Table {
        isolate(search);
    }
    start(search, observer, &deferred.node, env)
}
