//! Emitting the Rust function for one step, and the conjunctions and calls in it.
//!
//! A step runs unifications and tests in line, up to the first goal that needs a step of its own, such as a call. The
//! goals after that become another step, for which this one pushes a frame. So `x == 1; p(x); q(x)` is a step that
//! unifies, pushes a frame for `q(x)` and calls `p`.
//!
//! A goal with a [`Shortcut`], such as a `when!` whose terms are ground already, can often do without its own step. A
//! *quick* step tries the shortcut in line. If that cannot decide the goal, the step hands over to a *plain* one, which
//! takes no shortcuts up to the next call. Both leave the same frames in the same order, so which of them runs never
//! shows, and the code at most doubles.

use proc_macro2::{Ident, TokenStream};

use super::matching::compounds;
use super::shortcut::bind_words;
use super::{Block, Emitter, Mode, Pending};
use crate::ir::{Call, Goal, Native, Shortcut, Target, Task, Term, Var, Vars};
use crate::tokens::code;

/// A step with more compounds than this calls the engine's commonest operations and does not inline them.
const MAX_INLINED: usize = 4;

/// What the goals of one step need to know about it.
pub(super) struct Step {
    pub(super) parameters: Vec<Var>,
    pub(super) mode: Mode,
    /// Whether this is a relation's first step, so that a call of the relation itself can loop.
    is_entry: bool,
    loops: bool,
}

impl Step {
    /// Whether `checks` can share the step with a disjunction that follows them, which runs the step again for each arm.
    fn can_start_with(&self, checks: &[Goal]) -> bool {
        let has_no_new_variable = |check: &Goal| check.uses().iter().all(|var| self.parameters.contains(var));
        checks.iter().all(|check| matches!(check, Goal::Test { is_repeatable: true, .. }) && has_no_new_variable(check))
    }
}

/// What is left of the conjunctions around a goal, outermost first. Each gets a frame only if the step ends before it.
pub(super) type Rest<'a> = [&'a [Goal]];

/// The goals of a conjunction, or the goal alone.
pub(super) fn conjuncts(goals: &[Goal]) -> &[Goal] {
    if let [Goal::All(inner)] = goals { conjuncts(inner) } else { goals }
}

/// About how many compounds the goal reads or builds.
fn weight(goal: &Goal) -> usize {
    match goal {
        Goal::Unify(left, right) | Goal::Differ(left, right) => compounds(left) + compounds(right),
        Goal::Call(Call { args, .. }) | Goal::Constraint(Call { args, .. }) | Goal::Test { args, .. } => {
            args.iter().map(compounds).sum()
        }
        Goal::All(goals) | Goal::Any(goals) => goals.iter().map(weight).sum(),
        _ => 0,
    }
}

/// Adds the variables that `goals` compute with before their first call; `true` if the goals make no call. A step walks
/// those variables once, and not at each use.
fn add_operands(goals: &[Goal], operands: &mut Vars) -> bool {
    goals.iter().all(|goal| match goal {
        Goal::All(inner) => add_operands(inner, operands),
        Goal::Any(arms) => {
            arms.chunks(1).for_each(|arm| _ = add_operands(arm, operands));
            false
        }
        Goal::SoftCut { first, .. } => add_operands(std::slice::from_ref(first), operands),
        _ if goal.is_declaration() => true,
        Goal::Test { args, .. } | Goal::Native(Native { args, shortcut: Some(_), .. }) => {
            operands.extend(args.iter().filter(|arg| arg.children().is_empty()).flat_map(Term::vars));
            true
        }
        _ => goal.is_inline(),
    })
}

pub(super) fn uses(goals: &[Goal]) -> Vars {
    let mut uses = Vars::new();
    goals.iter().for_each(|goal| goal.add_uses(&mut uses));
    uses
}

impl<'a> Emitter<'a> {
    pub(super) fn step(&mut self, pending: &Pending<'a>, is_entry: bool) -> TokenStream {
        let mut step = Step { parameters: pending.parameters.clone(), mode: pending.mode, is_entry, loops: false };
        self.outlined = pending.goals.iter().map(weight).sum::<usize>() > MAX_INLINED;
        let mut block = Block::new(pending.parameters.iter().copied().collect());
        let mut operands = Vars::new();
        if pending.mode == Mode::Quick {
            add_operands(pending.goals, &mut operands);
        }
        let operands: Vec<Ident> = self.names(&Vec::from_iter(operands.intersection(&block.defined).copied()));
        block.push(code!(#(let #operands = __search.machine.walk(#operands);)*));
        let mut arms = TokenStream::new();
        match conjuncts(pending.goals) {
            [checks @ .., Goal::Any(alternatives)] if self.is_table(alternatives, &step.parameters) => match checks {
                [] => self.table(alternatives, &step.parameters, &mut block),
                _ => self.conjunction(pending.goals, &mut block, &mut step),
            },
            [checks @ .., Goal::Any(alternatives)] if !alternatives.is_empty() && step.can_start_with(checks) => {
                arms = code!(let __resumed = __search.arms(););
                self.leading_checks(checks, &pending.name, &mut block, &step);
                self.disjunction(alternatives, &mut block, &mut step);
            }
            [only] if step.mode == Mode::Quick && only.has_shortcut() => {
                self.conjunction(pending.goals, &mut block, &mut step)
            }
            [Goal::Native(native)] => self.native(native, &mut block),
            [commit @ Goal::Native(native @ Native { shortcut: Some(Shortcut::Commit), .. }), rest @ ..] => {
                self.commit(commit, native, rest, &mut block)
            }
            [soft_cut @ Goal::SoftCut { .. }] => self.soft_cut(soft_cut, &mut block, &mut step),
            goals => self.conjunction(goals, &mut block, &mut step),
        }
        let (name, parameters, body) = (&pending.name, self.names(&pending.parameters), block.code);
        let body = if step.loops {
            let resumed = if arms.is_empty() { code!(0) } else { code!(__search.arms()) };
            code! {
                __search.note_call(&__BODY);
                let mut __next = (__search.args(), #resumed);
                '__again: loop {
                    let ([#(#parameters),*], __resumed) = __next;
                    #body
                }
            }
        } else {
            code!(let [#(#parameters),*] = __search.args(); #arms #body)
        };
        code!(fn #name(__search: &mut __k::Search) -> __k::Step { #body })
    }

    /// Goes on under a soft cut. The goals that have been woken must have run.
    fn soft_cut(&mut self, goal: &'a Goal, block: &mut Block, step: &mut Step) {
        let Goal::SoftCut { flag, first, otherwise } = goal else { return };
        let name: Ident = self.name(*flag);
        block.defined.insert(*flag);
        if is_negation(first, otherwise) {
            block.push(code!(let #name = __k::Word::NIL; __search.negation();));
        } else {
            let (otherwise, args) = self.continuation(std::slice::from_ref(otherwise), block, step.mode);
            block.push(code!(let #name = __search.commit_flag(); __search.soft_cut(#otherwise, [#(#args),*]);));
        }
        self.conjunction(std::slice::from_ref(first), block, step);
    }

    /// Writes a whole step that starts with a commit. Unless there are constraints to prove, `rest` then needs no frame.
    fn commit(&mut self, goal: &Goal, native: &'a Native, rest: &'a [Goal], block: &mut Block) {
        goal.uses().into_iter().for_each(|var| self.define(var, block));
        let flag: TokenStream = native.args.first().map_or(code!(__k::Word::NIL), |flag| self.build(flag, block));
        let ((next, live), is_once) =
            (self.continuation(rest, block, Mode::Quick), matches!(native.task, Task::Settle));
        block.push(code!(if __search.commit_at_once(#flag, #is_once) { return __search.jump(#next, [#(#live),*]); }));
        self.push_rest(Vars::new(), &[rest], block, Mode::Quick);
        self.native(native, block);
    }

    /// Writes the checks before the disjunction of the step `name`. If they wake goals, those run and the step starts anew.
    fn leading_checks(&mut self, checks: &[Goal], name: &Ident, block: &mut Block, step: &Step) {
        if checks.is_empty() {
            return;
        }
        let mut inner: Block = block.nested();
        checks.iter().for_each(|check| self.inline(check, &mut inner));
        let (checks, parameters) = (inner.code, self.names(&step.parameters));
        block.push(code! {
            if __resumed == 0 {
                #checks
                if __search.is_wanted() {
                    return __search.jump(#name, [#(#parameters),*]);
                }
            }
        });
    }

    /// Writes `goals` up to the end of the step.
    pub(super) fn conjunction(&mut self, goals: &'a [Goal], block: &mut Block, step: &mut Step) {
        let mut rest = vec![goals];
        while let Some(goals) = rest.pop() {
            let Some((first, others)) = goals.split_first() else {
                self.let_woken_run(&rest, block);
                continue;
            };
            rest.push(others);
            match first {
                Goal::All(inner) => rest.push(inner),
                _ if first.is_inline() => self.inline(first, block),
                Goal::Native(native @ Native { shortcut: Some(shortcut), .. })
                    if step.mode == Mode::Quick && !matches!(shortcut, Shortcut::Commit) =>
                {
                    let exit = |this: &mut Self, exit: &mut Block| {
                        exit.end_head();
                        this.jump(first, &rest, exit, Mode::Plain);
                    };
                    let then = self.shortcut(first, native, block, exit);
                    rest.push(then);
                }
                Goal::Constraint(call) if step.mode == Mode::Quick => {
                    self.check(call, block, |this, args, exit| {
                        exit.end_head();
                        this.push_rest(Vars::new(), &rest, exit, Mode::Plain);
                        this.call(call, args, exit, step);
                    });
                    if matches!(call.target, Target::Captured(_)) {
                        // A closure ends as a conjunction does.
                        self.let_woken_run(&rest, block);
                    }
                }
                _ => return self.end_with(first, &rest, block, step),
            }
        }
        block.end_head();
        block.push(code!(return __k::Step::Succeed;));
    }

    /// At the end of a conjunction, the goals that it has woken come before the `rest`.
    fn let_woken_run(&mut self, rest: &Rest<'a>, block: &mut Block) {
        if rest.iter().any(|goals| !goals.is_empty()) && std::mem::take(&mut block.may_have_woken) {
            let mut exit = block.nested();
            exit.end_head();
            self.push_rest(Vars::new(), rest, &mut exit, Mode::Plain);
            let exit = exit.code;
            block.push(code!(if __search.is_wanted() { #exit return __k::Step::Succeed; }));
        }
    }

    /// Ends the step with a goal that cannot run inside it.
    fn end_with(&mut self, goal: &'a Goal, rest: &Rest<'a>, block: &mut Block, step: &mut Step) {
        block.end_head();
        match goal {
            Goal::Call(call) | Goal::Constraint(call) => {
                let args = self.build_all(&call.args, block);
                self.push_rest(Vars::new(), rest, block, Mode::Quick);
                self.call(call, &args, block, step);
            }
            Goal::Any(arms) if arms.is_empty() => block.push(code!(return __k::Step::Fail;)),
            Goal::SoftCut { .. } if step.mode == Mode::Quick && goal.has_shortcut() => {
                self.push_rest(goal.uses(), rest, block, Mode::Quick);
                self.branch_on_test(goal, block, step);
                self.jump(goal, &[], block, Mode::Plain);
            }
            Goal::SoftCut { .. } if !block.may_have_woken => {
                self.push_rest(goal.uses(), rest, block, step.mode);
                self.soft_cut(goal, block, step);
            }
            Goal::Any(_) => self.jump(goal, rest, block, Mode::Quick),
            _ => self.jump(goal, rest, block, step.mode),
        }
    }

    /// Ends the step by jumping to a new step for `goal`.
    pub(super) fn jump(&mut self, goal: &'a Goal, rest: &Rest<'a>, block: &mut Block, mode: Mode) {
        self.push_rest(goal.uses(), rest, block, mode);
        let (next, args) = self.continuation(std::slice::from_ref(goal), block, mode);
        block.push(code!(return __search.jump(#next, [#(#args),*]);));
    }

    pub(super) fn inline(&mut self, goal: &Goal, block: &mut Block) {
        block.may_have_woken |= goal.is_check();
        if !matches!(goal, Goal::Unify(..)) {
            block.walked = None;
        }
        match goal {
            Goal::Unify(left, right) => self.unify(left, right, block),
            Goal::Differ(left, right) => {
                let (left, right) = (self.build(left, block), self.build(right, block));
                block.fail_unless(&code!(__k::differ(&mut __search.machine, [#left, #right])));
            }
            Goal::Test { call, args, solutions, .. } => {
                let (solved, mut posting) = (self.solution(args, solutions, &block.defined), block.nested());
                let args = self.build_all(args, &mut posting);
                posting.fail_unless(&code!(#call(__search, &[#(#args),*])));
                let posted: TokenStream = posting.code;
                block.push(match solved {
                    Some((name, value)) => code! {
                        let #name = match #value { ::core::option::Option::Some(__value) => __value, _ => { #posted #name } };
                    },
                    None => posted,
                });
                (block.defined, block.may_fail) = (posting.defined, true);
            }
            Goal::OpenScope => block.push(code!(__search.machine.open_scope();)),
            _ => {
                block.end_head();
                block.push(code!(__search.suspend();));
            }
        }
    }

    /// Leaves frames for `rest`, to run after goals that use the `earlier` variables. Those that they share must exist
    /// by then.
    fn push_rest(&mut self, mut earlier: Vars, rest: &Rest<'a>, block: &mut Block, mode: Mode) {
        for goals in rest.iter().rev() {
            let mut used = uses(goals);
            earlier.intersection(&used).for_each(|&var| self.define(var, block));
            earlier.append(&mut used);
        }
        for goals in rest.iter().filter(|goals| !goals.is_empty()) {
            let (next, args) = self.continuation(goals, block, mode);
            let push: TokenStream = if goals.iter().any(Goal::settles) { code!(push) } else { code!(push_ordinary) };
            block.push(code!(__search.#push(#next, [#(#args),*]);));
        }
    }

    /// A step for `goals`, and its arguments. It makes for itself the variables that do not exist yet.
    fn continuation(&mut self, goals: &'a [Goal], block: &Block, mode: Mode) -> (Ident, Vec<Ident>) {
        let live: Vec<Var> = uses(goals).intersection(&block.defined).copied().collect();
        let names = self.names(&live);
        (self.schedule(live, goals, mode), names)
    }

    fn call(&mut self, call: &Call, args: &[TokenStream], block: &mut Block, step: &mut Step) {
        block.push(match &call.target {
            Target::Itself(_) if step.is_entry => {
                step.loops = true;
                code! {
                    __next = ([#(#args),*], 0);
                    if __search.may_loop() {
                        continue '__again;
                    }
                    return __search.jump(__BODY.code, __next.0);
                }
            }
            Target::Itself(_) => code!(return __search.call_body(&__BODY, [#(#args),*]);),
            Target::Link(link) => code!(return __search.call(&#link, [#(#args),*]);),
            Target::Captured(callee) => {
                let callee = self.name(*callee);
                code!(return __search.call_captured(#callee, &[#(#args),*]);)
            }
        });
    }

    fn native(&mut self, Native { step, args, goal, .. }: &'a Native, block: &mut Block) {
        if let Some(closure) = goal {
            closure.outer.iter().for_each(|&var| self.define(var, block));
            let parameters = closure.outer.iter().copied().chain(closure.parameter).collect();
            let code = self.schedule(parameters, std::slice::from_ref(&closure.body), Mode::Quick);
            let outer = self.names(&closure.outer);
            block.push(code!(let __goal = __search.closure(#code, [#(#outer),*]);));
        }
        let args: Vec<TokenStream> = self.build_all(args, block);
        let binding: TokenStream = bind_words(&code!([#(#args),*]), args.len());
        block.push(code!(#binding #step));
    }
}

/// Whether a soft cut with these goals is a `not!`: the first is a scope, and the second just holds.
fn is_negation(first: &Goal, otherwise: &Goal) -> bool {
    match first {
        Goal::All(goals) => goals.first().is_some_and(|first| is_negation(first, otherwise)),
        _ => matches!(first, Goal::OpenScope) && conjuncts(std::slice::from_ref(otherwise)).is_empty(),
    }
}
