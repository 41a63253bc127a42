//! Interpreting under a *selection rule*, which decides in what order the goals of a conjunction run.
//!
//! To *expand* a conjunction is to run its unifications, disequalities and tests, and to hand its other goals to the
//! rule. Expanding `l == [x, ..rest]; reversed(rest, r); appendo(r, [x], out)` binds `x` and `rest`, and hands over the
//! two calls. The rule, which is `order`, keeps such goals pending, and comes back through [`Evaluate`] with the one
//! that it has chosen. Expanding binds variables and posts disequalities in the current branch, and never forks.

use std::marker::PhantomData;

use super::goals::{Resumption, check, is_passed, restore, run, run_native, save, start_saved};
use super::{Env, Interpretation, Observer, Unobserved, install, observe_body, set_next_observer};
use crate::constraints::when_ground;
use crate::machine::{Key, Object, Word};
use crate::search::ir::{BodyIr, GoalIr, Source, Target, Task};
use crate::search::{Body, Frame, Role, Search, Step};

/// What the interpreter asks of a selection rule.
pub(crate) struct Selection {
    /// Makes goals pending. The step succeeds once they have run or, if other goals are pending, have joined those.
    pub(crate) add: fn(&mut Search, &[BodyGoal]) -> Step,
    /// Makes the goal that is about to run a search of its own: no goal inside it joins those that are pending now.
    pub(crate) isolate: fn(&mut Search),
    /// Goes on with the call that the rule has chosen, now that [`Observer::body`] has given the observer for its body.
    pub(crate) unfold: fn(&mut Search, Word) -> Step,
}

/// Makes `search` leave its goal order to `selection`. It is interpreted from now on, if it is not already.
pub(crate) fn select(search: &mut Search, selection: &'static Selection) -> &'static dyn Evaluate {
    if search.interpreter.is_none() {
        install(search, Unobserved);
    }
    let interpreter: &mut Interpretation = search.machine.extensions.get().expect("the interpreter is installed");
    interpreter.selection = Some(selection);
    interpreter.evaluator
}

/// The code of a [`BodyGoal`], which says what its arguments are.
#[derive(Clone, Copy)]
pub(crate) enum Runnable {
    /// A call, on a tuple.
    Body(&'static Body),
    /// A call of a Rust function that is not known to be a relation, on a tuple that ends in the function.
    Function,
    /// A [`GoalIr::Any`], on its environment. The rule enters its arms.
    Disjunction(&'static GoalIr),
    /// Any other goal, on a pair of its environment and its *input*. For an `everyg!`, the input is the list that it
    /// has yet to go through. For a goal that waits or an `each!`, it is a tuple of the terms that the goal waits for
    /// or binds, which only the rule reads. Otherwise it is `[]`.
    Goal(&'static GoalIr),
}

/// A goal that expanding has left to the selection rule.
#[derive(Clone, Copy)]
pub(crate) struct BodyGoal {
    pub(crate) code: Runnable,
    pub(crate) args: Word,
    /// Packed.
    pub(crate) observer: Word,
    /// Whether it is a relation's call of itself.
    pub(crate) is_recursive: bool,
    /// What the user wrote it as, if that is known.
    pub(crate) source: Option<&'static Source>,
}

impl BodyGoal {
    pub(crate) fn new(code: Runnable, args: Word, observer: Word) -> Self {
        Self { code, args, observer, is_recursive: false, source: None }
    }
}

/// What a selection rule asks of the interpreter. Observers are passed packed, so the rule is compiled once for them
/// all.
pub(crate) trait Evaluate: Send + Sync {
    /// Whether an observer is there, which must see each call enter its body, and each arm that fails.
    fn is_observed(&self) -> bool;

    /// Runs a goal other than a disjunction. A call of a body with an IR comes back through [`Selection::unfold`].
    fn run(&self, search: &mut Search, code: Runnable, args: Word, observer: Word) -> Step;

    /// Expands a body, on the tuple `args`, into `goals`; `false` if it fails.
    fn expand_body(
        &self,
        search: &mut Search,
        ir: &'static BodyIr,
        args: Word,
        observer: Word,
        goals: &mut Vec<BodyGoal>,
    ) -> bool;

    /// Begins a disjunction, and gives the observer for its arms unless it fails.
    fn begin_choice(&self, search: &mut Search, arms: &'static [GoalIr], env: Env, observer: Word) -> Option<Word>;

    /// Expands the arm at `at` into `goals`; `false` if it fails.
    fn expand_arm(
        &self,
        search: &mut Search,
        arms: (&'static [GoalIr], usize),
        env: Env,
        observer: Word,
        goals: &mut Vec<BodyGoal>,
    ) -> bool;
}

pub(super) struct Evaluator<O>(PhantomData<fn() -> O>);

impl<O> Evaluator<O> {
    pub(super) const NEW: Self = Self(PhantomData);
}

impl<O: Observer> Evaluate for Evaluator<O> {
    fn is_observed(&self) -> bool {
        O::IS_PRESENT
    }

    fn run(&self, search: &mut Search, code: Runnable, args: Word, observer: Word) -> Step {
        match code {
            Runnable::Body(body) if O::IS_PRESENT || body.role == Role::All => {
                observe_body::<O>(search, body, args, observer)
            }
            Runnable::Body(body) => {
                search.load_args(args);
                Step::Jump(body.code)
            }
            Runnable::Function => {
                let (observer, mut args) = (O::unpack(search, observer), search.machine.all_fields(args).to_vec());
                let function: Word = args.pop().expect("the function is the last argument");
                set_next_observer(search, observer);
                search.call_function(function, &args)
            }
            Runnable::Goal(node) => {
                let (observer, [env, input]) = (O::unpack(search, observer), search.machine.fields(args));
                run_selected(search, observer, node, Env(env), input)
            }
            Runnable::Disjunction(_) => unreachable!("the rule enters the arms of a disjunction"),
        }
    }

    fn expand_body(
        &self,
        search: &mut Search,
        ir: &'static BodyIr,
        args: Word,
        observer: Word,
        goals: &mut Vec<BodyGoal>,
    ) -> bool {
        let (observer, env) = (O::unpack(search, observer), Env::of_call(search, ir, args));
        Expansion::new(env, goals).add(search, observer, &ir.node)
    }

    fn begin_choice(&self, search: &mut Search, arms: &'static [GoalIr], env: Env, observer: Word) -> Option<Word> {
        Some(O::unpack(search, observer).choice(search, arms, env)?.pack(search))
    }

    fn expand_arm(
        &self,
        search: &mut Search,
        (arms, at): (&'static [GoalIr], usize),
        env: Env,
        observer: Word,
        goals: &mut Vec<BodyGoal>,
    ) -> bool {
        let observer: O = O::unpack(search, observer);
        observer.arm(search, arms, at);
        Expansion::new(env, goals).add(search, observer, &arms[at])
    }
}

/// As [`Evaluate::expand_body`] with no observer, for a body that has just these `checks` beside one disjunction. Gives
/// the disjunction's environment, unless a check fails.
#[inline(always)]
pub(crate) fn enter_unobserved(search: &mut Search, ir: &BodyIr, args: Word, checks: &[&GoalIr]) -> Option<Env> {
    let env: Env = Env::of_call(search, ir, args);
    checks.iter().all(|goal| check::<true>(search, goal, env)).then_some(env)
}

/// A conjunction that is being expanded.
struct Expansion<'a> {
    env: Env,
    goals: &'a mut Vec<BodyGoal>,
    /// Whether `goals` has a constraint such as `numbero`. Tests then go behind it, since it may spare them an error.
    has_constraint: bool,
    /// The goal that the user wrote last.
    source: Option<&'static Source>,
}

impl<'a> Expansion<'a> {
    fn new(env: Env, goals: &'a mut Vec<BodyGoal>) -> Self {
        Self { env, goals, has_constraint: false, source: None }
    }

    /// Expands `node`; `false` if it fails.
    #[inline(always)]
    fn add<O: Observer>(&mut self, search: &mut Search, observer: O, node: &'static GoalIr) -> bool {
        self.add_from(search, observer, std::slice::from_ref(node), 0)
    }

    /// Expands the conjunction `goals` from the one at `at` on; `false` if it fails. `whole` is the observer of the
    /// conjunction. The macros limit how deep this recurses.
    fn add_from<O: Observer>(
        &mut self,
        search: &mut Search,
        mut whole: O,
        mut goals: &'static [GoalIr],
        mut at: usize,
    ) -> bool {
        'goals: while let Some(mut node) = goals.get(at) {
            let mut observer: O = whole.conjunct(at, goals.len());
            at += 1;
            while let GoalIr::Written(source) = *node {
                let Some(inner) = observer.written(search, source, self.env) else { continue 'goals };
                (observer, node, self.source) = (inner, &source.node, Some(source));
            }
            let inner: &[GoalIr] = match *node {
                GoalIr::Unify(..) | GoalIr::Differ(..) | GoalIr::Test(..)
                    if !(self.has_constraint && matches!(node, GoalIr::Test(..))) =>
                {
                    if observer.check(search, node, self.env) { continue } else { return false }
                }
                // The rule suspends once for each goal that it chooses.
                GoalIr::Suspend => continue,
                GoalIr::All(inner, _) => inner,
                GoalIr::Reads(_, [], inner) => std::slice::from_ref(inner),
                _ => {
                    self.postpone(search, observer, node);
                    continue;
                }
            };
            // A conjunction in last place is expanded by this loop, and any other by recursion.
            if at == goals.len() {
                (whole, goals, at) = (observer, inner, 0);
            } else if !self.add_from(search, observer, inner, 0) {
                return false;
            }
        }
        true
    }

    /// Leaves `node` to the selection rule.
    #[inline(always)]
    fn postpone<O: Observer>(&mut self, search: &mut Search, mut observer: O, node: &'static GoalIr) {
        let (code, args): (Runnable, Word) = match *node {
            GoalIr::Call(ref target, patterns) if O::IS_PRESENT => {
                let args: Vec<Word> = observer.arguments(search, node, patterns, self.env);
                if !is_passed(search, target, self.env) {
                    observer = observer.call(search, &args);
                }
                let args: Word = search.machine.tuple_of(&args);
                self.call(search, target, args)
            }
            GoalIr::Call(ref target, patterns) => {
                let args: Word = self.env.build_tuple(search, patterns);
                self.call(search, target, args)
            }
            GoalIr::Any(..) => (Runnable::Disjunction(node), self.env.0),
            _ => {
                let input: Word = self.input(search, observer, node);
                (Runnable::Goal(node), search.machine.pair(self.env.0, input))
            }
        };
        let is_recursive: bool = matches!(node, GoalIr::Call(Target::Body(_), _));
        self.goals.push(BodyGoal { code, args, observer: observer.pack(search), is_recursive, source: self.source });
    }

    /// The code and the arguments of a call.
    #[inline(always)]
    fn call(&mut self, search: &mut Search, target: &'static Target, args: Word) -> (Runnable, Word) {
        let body: Option<&Body> = match *target {
            Target::Body(body) => Some(body),
            Target::Link(link) => link.body(),
            Target::Captured(local) => search.captured_body(self.env.get(&search.machine, local), args.arity()),
        };
        if let Some(body) = body {
            self.has_constraint |= body.role == Role::Constraint;
            return (Runnable::Body(body), args);
        }
        let function: Word = match *target {
            Target::Link(link) => search.machine.keep(Object::Static(link)),
            Target::Captured(local) => self.env.get(&search.machine, local),
            Target::Body(_) => unreachable!("a relation knows its own body"),
        };
        let args: Vec<Word> = [search.machine.all_fields(args), &[function]].concat();
        (Runnable::Function, search.machine.tuple_of(&args))
    }

    /// The input of a [`Runnable::Goal`].
    #[inline(never)]
    fn input<O: Observer>(&self, search: &mut Search, observer: O, node: &'static GoalIr) -> Word {
        match *node {
            GoalIr::Reads(_, locals, _) => {
                let terms: Vec<Word> = locals.iter().map(|&local| self.env.get(&search.machine, local)).collect();
                search.machine.tuple_of(&terms)
            }
            GoalIr::Native(Task::Every, .., list, _) => observer.arguments(search, node, list, self.env)[0],
            GoalIr::Native(Task::Wait | Task::Until(_) | Task::Each, .., args, _) => self.env.build_tuple(search, args),
            _ => Word::NIL,
        }
    }
}

/// Runs `node`, in the written order unless the search has a selection rule.
pub(super) fn start<O: Observer>(search: &mut Search, observer: O, node: &'static GoalIr, env: Env) -> Step {
    let Some(selection) = Interpretation::of(search).selection else { return run(search, observer, node, env) };
    let mut goals: Vec<BodyGoal> = Vec::new();
    let holds: bool = Expansion::new(env, &mut goals).add(search, observer, node);
    if holds { (selection.add)(search, &goals) } else { Step::Fail }
}

/// As [`Selection::isolate`], if the search has a selection rule.
pub(super) fn isolate(search: &mut Search) {
    if let Some(selection) = Interpretation::of(search).selection {
        (selection.isolate)(search);
    }
}

/// Runs the first goal of a soft cut.
pub(super) fn run_under_soft_cut<O: Observer>(
    search: &mut Search,
    observer: O,
    node: &'static GoalIr,
    env: Env,
) -> Step {
    match (Interpretation::of(search).selection, node) {
        (Some(selection), GoalIr::All(..)) => run_in_sequence(search, selection, observer, (node, 0), env),
        (Some(_), _) if !node.is_barrier() => start(search, observer, node, env),
        _ => run(search, observer, node, env),
    }
}

/// Runs a conjunction under a soft cut, from its goal `at` on. A *barrier* is a step that no goal may be moved across,
/// such as the commit. Up to the last barrier, each goal is a search of its own. In `conda!({ test; then }, ..)`, those
/// are `test` and the commit, and `then` joins the goals around the `conda!`.
fn run_in_sequence<O: Observer>(
    search: &mut Search,
    selection: &Selection,
    observer: O,
    (whole, at): (&'static GoalIr, usize),
    env: Env,
) -> Step {
    let rest = |search: &mut Search| {
        let (observer, whole, at, env) = restore::<O>(search);
        let selection: &Selection = Interpretation::of(search).selection.expect("the search has a selection rule");
        run_in_sequence(search, selection, observer, (whole, at), env)
    };
    let goals: &[GoalIr] = whole.parts();
    if !goals[at..].iter().any(GoalIr::is_barrier) {
        let mut later: Vec<BodyGoal> = Vec::new();
        let holds: bool = Expansion::new(env, &mut later).add_from(search, observer, goals, at);
        return if holds { (selection.add)(search, &later) } else { Step::Fail };
    }
    if at + 1 < goals.len() {
        let saved: Resumption = save(search, observer, whole, at + 1, env);
        search.push_with(rest, saved);
    }
    (selection.isolate)(search);
    let (observer, goal) = (observer.conjunct(at, goals.len()), &goals[at]);
    if goal.is_barrier() { run_under_soft_cut(search, observer, goal, env) } else { start(search, observer, goal, env) }
}

/// Runs a [`Runnable::Goal`].
fn run_selected<O: Observer>(search: &mut Search, observer: O, node: &'static GoalIr, env: Env, input: Word) -> Step {
    match *node {
        // With no written order to say what is known so far, the goal waits until the variables that it reads are
        // ground.
        GoalIr::Reads(site, locals, inner) => {
            let terms: Vec<Word> = locals.iter().map(|&local| env.get(&search.machine, local)).collect();
            let saved: Resumption = save(search, observer, inner, 0, env);
            let closure: Frame = search.frame(start_saved::<O>, 0, Frame::NONE, saved);
            when_ground(search, site, closure, &terms)
        }
        GoalIr::Native(Task::Every, ..) => {
            observer.before_native(search, node, env);
            let saved: Resumption = save(search, observer, node, 0, env);
            search.jump_with(every::<O>, (saved, input))
        }
        _ => run(search, observer, node, env),
    }
}

/// Runs an `everyg!` on the items that its list has so far, and leaves it pending on an open end. If the list is
/// unbound, it is made empty in one branch, and one item long with an open end in another.
fn every<O: Observer>(search: &mut Search) -> Step {
    let lengthen = |search: &mut Search| {
        let (_, list): (Resumption, Word) = search.state();
        let (item, rest) = (search.machine.var(), search.machine.var());
        let longer: Word = search.machine.pair(item, rest);
        if search.machine.unify(list, longer) { Step::Jump(every::<O>) } else { Step::Fail }
    };
    let leave_pending = |search: &mut Search| {
        let ((observer, node, _, env), (_, end)) = (restore::<O>(search), search.state::<(Resumption, Word)>());
        let (args, observer) = (search.machine.pair(env.0, end), observer.pack(search));
        let goal = BodyGoal::new(Runnable::Goal(node), args, observer);
        (Interpretation::of(search).selection.expect("the search has a selection rule").add)(search, &[goal])
    };
    let (saved, list): (Resumption, Word) = search.state();
    let (mut items, mut end) = (Vec::new(), search.machine.walk(list));
    if end.is_var() {
        search.or_else(lengthen, (saved, end));
        return Step::when(search.machine.unify(end, Word::NIL));
    }
    while end.is(Key::PAIR) {
        items.push(search.machine.field(end, 0));
        end = search.machine.walk(search.machine.field(end, 1));
    }
    if end.is_var() {
        search.push_with(leave_pending, (saved, end));
        end = Word::NIL;
    }
    let ((observer, node, _, env), known) = (restore::<O>(search), search.machine.list(&items, end));
    run_native(search, observer, node, &[known], env)
}
