//! Lowering committed choice, negation and `everyg!`, all to soft cuts and closures.
//!
//! `conda!({ a; b }, c)` becomes a soft cut whose first goal is `a; commit; b`, and otherwise `c`. `not!(g)` becomes
//! one whose first goal is `g; cut; fail`, and otherwise success, which waits until its variables are ground.

use proc_macro2::{Span, TokenStream};

use super::declaration::Finiteness;
use super::{Lowering, as_terms};
use crate::ir::{Closure, Goal, Native, Purity, Shortcut, Task, Term, Var, Vars};
use crate::syntax::ast::{self, Binding, Commitment};
use crate::tokens::code;

/// A step of the engine on `args`.
pub(super) fn native(step: TokenStream, args: Vec<Term>) -> Goal {
    Goal::Native(Native { step, args, goal: None, task: Task::Once, purity: Purity::Pure, shortcut: None })
}

/// A step of the engine that is also given a `goal` to run, as `__goal`.
pub(super) fn running(
    step: TokenStream,
    args: Vec<Term>,
    goal: Closure,
    task: Task,
    shortcut: Option<Shortcut>,
) -> Goal {
    Goal::Native(Native { step, args, goal: Some(goal), task, purity: Purity::Pure, shortcut })
}

/// A step that commits the soft cut around it.
fn committing(step: TokenStream, args: Vec<Term>, task: Task) -> Goal {
    Goal::Native(Native { step, args, goal: None, task, purity: Purity::Pure, shortcut: Some(Shortcut::Commit) })
}

pub(super) fn soft_cut(flag: Var, first: Vec<Goal>, otherwise: Goal) -> Goal {
    Goal::SoftCut { flag, first: Box::new(Goal::All(first)), otherwise: Box::new(otherwise) }
}

/// Adds the variables that a committed choice's test looks at. A clause does not look at a term whose pattern is `_`.
fn add_reads(test: &Goal, reads: &mut Vars) {
    match test {
        Goal::Written(_, inner) => add_reads(inner, reads),
        Goal::All(goals) => goals.iter().filter(|goal| !goal.always_holds()).for_each(|goal| add_reads(goal, reads)),
        other => other.add_uses(reads),
    }
}

/// `goal` as a search of its own, which leaves nothing unlabelled or waiting.
pub(super) fn reified(goal: Goal, answer: Term) -> Goal {
    let reify = native(code!(__k::reify(__search, __words)), vec![answer]).doing(Task::Settle);
    Goal::All(vec![Goal::OpenScope, goal, reify])
}

impl Lowering<'_> {
    /// The choice between the arms that `lower` gives, each a test and then other goals.
    pub(super) fn committed_choice(
        &mut self,
        commitment @ &Commitment { once, ref tokens_after_test }: &Commitment,
        span: Span,
        lower: impl FnOnce(&mut Self) -> Vec<Vec<Goal>>,
    ) -> Goal {
        let first_inner = self.scope.next_var();
        let mut arms: Vec<Vec<Goal>> = self.scoped(|this| {
            if let Some(tokens) = tokens_after_test {
                this.declare(tokens);
            }
            lower(this)
        });
        let untested: Option<Vec<Goal>> = arms.split_off(commitment.arms_with_test(arms.len())).pop();
        let mut choice: Goal = untested.map_or(Goal::FAIL, Goal::All);
        let (site, mut all_reads) = (self.site(span, &[]), Vars::new());
        for mut goals in arms.into_iter().rev() {
            let (flag, mut reads) = (self.scope.hidden("token"), Vars::new());
            if let Some(test) = goals.first() {
                add_reads(test, &mut reads);
                add_reads(test, &mut all_reads);
            }
            let mut args: Vec<Term> = if once { as_terms(&self.outer_vars(first_inner, reads)) } else { Vec::new() };
            args.insert(0, Term::var(flag));
            let step: TokenStream = code!(__k::commit(__search, &#site, #once, &__words));
            // The commit follows the test, unless the arm is empty.
            goals.insert(goals.len().min(1), committing(step, args, if once { Task::Settle } else { Task::Commit }));
            choice = soft_cut(flag, goals, choice);
        }
        self.reading(self.outer_vars(first_inner, all_reads), choice, span)
    }

    pub(super) fn negation(&mut self, body: &ast::Goal, span: Span) -> Goal {
        let (first_inner, flag) = (self.scope.next_var(), self.scope.hidden("token"));
        let test = reified(self.goal(body), Term::List(Vec::new(), None, span));
        let cut: Goal = committing(code!(__search.cut(__words)), Vec::new(), Task::Settle);
        let closure = self.closure(first_inner, None, soft_cut(flag, vec![test, cut, Goal::FAIL], Goal::SUCCEED));
        self.when_ground(closure.outer.clone(), closure, span)
    }

    pub(super) fn every(&mut self, list: Term, item: &Binding, body: &ast::Goal) -> Goal {
        let first_inner = self.scope.next_var();
        let (var, goal) = self.scoped(|this| (this.declare(item), this.goal(body)));
        let goal: Goal = self.after_declarations(&[var], std::slice::from_ref(item), Finiteness::Whole, goal);
        let span = item.name.span();
        self.check_pair(&list, &Term::List(vec![Term::Var(var, span)], None, span));
        let (goal, site) = (self.closure(first_inner, Some(var), goal), self.site(span, &[]));
        running(code!(__k::every(__search, &#site, __goal, __words)), vec![list], goal, Task::Every, None)
    }

    /// `body` as a value. The variables from `first_inner` on are its own, and new each time that it runs.
    pub(super) fn closure(&self, first_inner: Var, parameter: Option<Var>, body: Goal) -> Closure {
        Closure { outer: self.outer_vars(first_inner, body.uses()), parameter, body: Box::new(body) }
    }

    /// Those of `vars` that come from outside: the variables before `first_inner`, and captures.
    pub(super) fn outer_vars(&self, first_inner: Var, vars: Vars) -> Vec<Var> {
        vars.into_iter().filter(|&var| var < first_inner || self.is_capture(var)).collect()
    }

    /// `goal`, marked as one that means something else before `vars` are ground.
    pub(super) fn reading(&self, vars: Vec<Var>, goal: Goal, span: Span) -> Goal {
        Goal::Reads { site: self.site(span, &vars), vars, goal: Box::new(goal) }
    }

    pub(super) fn when_ground(&self, awaited: Vec<Var>, goal: Closure, span: Span) -> Goal {
        let site = self.site(span, &awaited);
        let step = code!(__k::when_ground(__search, &#site, __goal, &__words));
        running(step, as_terms(&awaited), goal, Task::Wait, Some(Shortcut::Ground))
    }
}
