//! The Rust function for one step. Its goals decide its form: a disjunction, a soft cut, one goal of the engine, or a
//! conjunction that `conjunction.rs` writes.
//!
//! A goal with a [`Shortcut`], such as a `when!` whose terms are ground already, can often do without its own step. A
//! *quick* step tries the shortcut in line. If that cannot decide the goal, the step hands over to a *plain* one, which
//! takes no shortcuts up to the next call. Both leave the same frames in the same order, so which of them runs never
//! shows, and the code at most doubles.

use proc_macro2::{Ident, TokenStream};

use super::matching::compounds;
use super::shortcut::bind_words;
use super::{Block, Emitter, Mode, Pending};
use crate::ir::{Call, Goal, Native, Shortcut, Task, Term, Var, Vars};
use crate::tokens::code;

/// A step with more compounds than this calls the engine's commonest operations and does not inline them.
const MAX_INLINED: usize = 4;

/// What the goals of one step need to know about it.
pub(super) struct Step {
    pub(super) parameters: Vec<Var>,
    pub(super) mode: Mode,
    /// Whether this is a relation's first step, so that a call of the relation itself can loop.
    pub(super) is_entry: bool,
    /// Whether such a call has been written, so that the function needs the loop.
    pub(super) loops: bool,
}

impl Step {
    /// Whether `checks` can share the step with a disjunction that follows them, which runs the step again for each arm.
    fn can_start_with(&self, checks: &[Goal]) -> bool {
        let has_no_new_variable = |check: &Goal| check.uses().iter().all(|var| self.parameters.contains(var));
        checks.iter().all(|check| matches!(check, Goal::Test { is_repeatable: true, .. }) && has_no_new_variable(check))
    }
}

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

impl<'a> Emitter<'a> {
    /// The function for `pending`.
    pub(super) fn step(&mut self, pending: &Pending<'a>, is_entry: bool) -> TokenStream {
        let mut step = Step { parameters: pending.parameters.clone(), mode: pending.mode, is_entry, loops: false };
        self.outlined = pending.mode == Mode::Plain || pending.goals.iter().map(weight).sum::<usize>() > MAX_INLINED;
        let mut block = Block::new(pending.parameters.iter().copied().collect());
        let mut operands = Vars::new();
        if pending.mode == Mode::Quick {
            add_operands(pending.goals, &mut operands);
        }
        let operands: Vec<Ident> = self.names(&Vec::from_iter(operands.intersection(&block.defined).copied()));
        block.push(code!(#(let #operands = __search.machine.walk(#operands);)*));
        // Only a disjunction is resumed, by its fork, with the arms that are left.
        let mut arms = TokenStream::new();
        match conjuncts(pending.goals) {
            // So many arms are looked up in an index, by a step that does nothing else.
            [checks @ .., Goal::Any(alternatives)] if self.is_indexed(alternatives, &step.parameters) => match checks {
                [] => self.indexed_disjunction(alternatives, &step.parameters, &mut block),
                _ => self.conjunction(pending.goals, &mut block, &mut step),
            },
            [checks @ .., Goal::Any(alternatives)] if !alternatives.is_empty() && step.can_start_with(checks) => {
                arms = code!(let __resumed = __search.arms(););
                self.leading_checks(checks, &pending.name, &mut block, &step);
                self.disjunction(alternatives, &mut block, &mut step);
            }
            // The shortcut is tried first. The arms below write such a goal in full, for the plain step.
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

    /// Writes the fork of a soft cut, and then its first goal. The goals that have been woken must have run.
    pub(super) fn soft_cut(&mut self, goal: &'a Goal, block: &mut Block, step: &mut Step) {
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

    /// Writes a whole step that starts with `goal`, the commit that follows the test of a committed choice. It usually commits
    /// at once and jumps to `rest`. If the test has left constraints to prove, `native` does that, and `rest` gets a frame.
    fn commit(&mut self, goal: &Goal, native: &'a Native, rest: &'a [Goal], block: &mut Block) {
        goal.uses().into_iter().for_each(|var| self.define(var, block));
        let flag: TokenStream = native.args.first().map_or(code!(__k::Word::NIL), |flag| self.build(flag, block));
        let (next, live) = self.continuation(rest, block, Mode::Quick);
        // `conda!` keeps the other answers of its test, and `condu!` drops them.
        let is_once: bool = !matches!(native.task, Task::Commit);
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

    /// Ends the step with a call of the engine, after making the words and the closure that it takes.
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
