//! Lowering committed choice, negation and `everyg!`, all to soft cuts and closures.

use proc_macro2::{Span, TokenStream};

use super::Lowering;
use super::declaration::Least;
use crate::ir::{Closure, Goal, Native, Purity, Shortcut, Task, Term, Var, Vars};
use crate::syntax::ast::{self, Binding, Commitment};
use crate::tokens::code;

pub(super) fn native(step: TokenStream, args: Vec<Term>) -> Goal {
    Goal::Native(Native { step, args, goal: None, task: Task::Once, purity: Purity::Pure, shortcut: None })
}

fn committing(step: TokenStream, args: Vec<Term>, task: Task) -> Goal {
    Goal::Native(Native { step, args, goal: None, task, purity: Purity::Pure, shortcut: Some(Shortcut::Commit) })
}

pub(super) fn soft_cut(flag: Var, first: Vec<Goal>, otherwise: Goal) -> Goal {
    Goal::SoftCut { flag, first: Box::new(Goal::All(first)), otherwise: Box::new(otherwise) }
}

fn cut() -> Goal {
    committing(code!(__search.cut(__words)), Vec::new(), Task::Settle)
}

/// The variables that the test of a committed choice looks at. A clause does not look at a term whose pattern is `_`.
fn reads(test: &Goal) -> Vars {
    match test {
        Goal::Written(_, inner) => reads(inner),
        Goal::All(goals) => goals.iter().filter(|goal| !goal.always_holds()).flat_map(reads).collect(),
        other => other.uses(),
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
        let last: Goal = arms.split_off(commitment.arms_with_test(arms.len())).pop().map_or(Goal::FAIL, Goal::All);
        let read = self.outer(first_inner, arms.iter().filter_map(|arm| arm.first()).flat_map(reads).collect());
        let site: TokenStream = self.site(span, &[]);
        let choice = arms.into_iter().rev().fold(last, |otherwise, mut goals| {
            let flag = self.scope.hidden("token");
            let shared: Vec<Var> =
                goals.first().filter(|_| once).map_or(Vec::new(), |test| self.outer(first_inner, reads(test)));
            let args: Vec<Term> = [flag].into_iter().chain(shared).map(Term::var).collect();
            let step: TokenStream = code!(__k::commit(__search, &#site, #once, &__words));
            goals.insert(goals.len().min(1), committing(step, args, if once { Task::Settle } else { Task::Commit }));
            soft_cut(flag, goals, otherwise)
        });
        self.reading(read, choice, span)
    }

    pub(super) fn negation(&mut self, body: &ast::Goal, span: Span) -> Goal {
        let (first_inner, flag) = (self.scope.next_var(), self.scope.hidden("token"));
        let test = reified(self.goal(body), Term::List(Vec::new(), None, span));
        let closure = self.closure(first_inner, None, soft_cut(flag, vec![test, cut(), Goal::FAIL], Goal::SUCCEED));
        self.when_ground(closure.outer.clone(), closure, span)
    }

    pub(super) fn every(&mut self, list: Term, item: &Binding, body: &ast::Goal) -> Goal {
        let first_inner = self.scope.next_var();
        let (var, goal) = self.scoped(|this| (this.declare(item), this.goal(body)));
        let goal: Goal = self.after_declarations(&[var], std::slice::from_ref(item), Least::Whole, goal);
        let span = item.name.span();
        self.check_pair(&list, &Term::List(vec![Term::Var(var, span)], None, span));
        let (goal, site) = (Some(self.closure(first_inner, Some(var), goal)), self.site(span, &[]));
        Goal::Native(Native {
            step: code!(__k::every(__search, &#site, __goal, __words)),
            args: vec![list],
            goal,
            task: Task::Every,
            purity: Purity::Pure,
            shortcut: None,
        })
    }

    /// `body` as a value. The variables from `first_inner` on are its own, and new each time that it runs.
    pub(super) fn closure(&self, first_inner: Var, parameter: Option<Var>, body: Goal) -> Closure {
        Closure { outer: self.outer(first_inner, body.uses()), parameter, body: Box::new(body) }
    }

    pub(super) fn outer(&self, first_inner: Var, vars: Vars) -> Vec<Var> {
        vars.into_iter().filter(|&var| var < first_inner || self.is_capture(var)).collect()
    }

    /// `goal`, which means something else before `vars` are ground.
    pub(super) fn reading(&self, vars: Vec<Var>, goal: Goal, span: Span) -> Goal {
        Goal::Reads { site: self.site(span, &vars), vars, goal: Box::new(goal) }
    }

    pub(super) fn when_ground(&self, awaited: Vec<Var>, goal: Closure, span: Span) -> Goal {
        let site = self.site(span, &awaited);
        let step = code!(__k::when_ground(__search, &#site, __goal, &__words));
        Goal::Native(Native {
            step,
            args: awaited.into_iter().map(Term::var).collect(),
            goal: Some(goal),
            task: Task::Wait,
            purity: Purity::Pure,
            shortcut: Some(Shortcut::Ground),
        })
    }
}
