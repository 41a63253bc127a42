//! Lowering goals: the choice among the forms, and the clauses of `defne!` and `matche!`.
//!
//! Lowering a term may leave *evaluations* in the [`Lowering`]: goals that compute the term's `{ expression }`s. So
//! each form that has terms lowers them first, and then wraps its own goal in `after_evaluations`.

use proc_macro2::{Ident, Span};

use super::Lowering;
use super::declaration::Finiteness;
use super::term::Place;
use crate::ir::{Goal, Term, Var};
use crate::syntax::ast::{self, Binding, Clause, Commitment, GoalKind};

impl Lowering<'_> {
    pub(super) fn goal(&mut self, goal: &ast::Goal) -> Goal {
        let first_inner = self.scope.next_var();
        let lowered = self.unmarked_goal(goal);
        self.written(goal, first_inner, lowered)
    }

    /// The IR for `goal`, without the mark that keeps its source for explanations.
    fn unmarked_goal(&mut self, goal: &ast::Goal) -> Goal {
        let span = goal.span;
        match &goal.kind {
            GoalKind::Unify(left, right) | GoalKind::Tokens(left, right) => {
                let (left, right) = self.sides(left, right, Place::Argument);
                self.after_evaluations(|_| Goal::Unify(left, right))
            }
            GoalKind::Differ(left, right) => {
                let (left, right) = self.sides(left, right, Place::Disequality);
                self.after_evaluations(|_| Goal::Differ(left, right))
            }
            GoalKind::Call { callee, args, parentheses, is_rule } => {
                let args = self.arguments(callee, args);
                self.after_evaluations(|this| match this.call(callee, args, *parentheses, *is_rule) {
                    // The parameter may be a closure that can run inside the step, as a constraint does. But `emit`
                    // takes a constraint without arguments to bind nothing, and a closure may bind what it holds.
                    Goal::Call(call) if this.scope.resolve_relation(callee).is_some() && !call.args.is_empty() => {
                        Goal::Constraint(call)
                    }
                    other => other,
                })
            }
            GoalKind::All(goals) => Goal::All(self.goals(goals)),
            GoalKind::Any(arms) => Goal::Any(self.goals(arms)),
            GoalKind::Fresh(bindings, body) => {
                let (_, goal) = self.fresh(bindings, body);
                goal
            }
            GoalKind::Match(subjects, clauses, commitment) => {
                let subjects = subjects.iter().enumerate().map(|(at, it)| self.matched_term(it, at, clauses)).collect();
                self.after_evaluations(|this| this.matche(subjects, clauses, commitment.as_ref(), span))
            }
            GoalKind::Commit(arms, commitment) => {
                self.committed_choice(commitment, span, |this| arms.iter().map(|arm| this.goals(arm)).collect())
            }
            GoalKind::Not(body) => self.negation(body, span),
            GoalKind::FindAll(findings, bindings, body) => self.find_all(findings, bindings, body, span),
            GoalKind::Every(list, item, body) => {
                let list = self.term(list, Place::Argument);
                self.after_evaluations(|this| this.every(list, item, body))
            }
            GoalKind::Project { bindings, waits, body } => self.project(bindings, *waits, body, span),
            GoalKind::Integers(condition) => self.integer_goal(condition),
            GoalKind::Predicate(test) => self.predicate(test, span),
            GoalKind::Each { item, tries, iterator } => {
                let item = self.term(item, Place::Argument);
                self.after_evaluations(|this| this.each(item, *tries, iterator, span))
            }
            GoalKind::Rust { code, span: start } => self.rust_goal(code, *start, span),
        }
    }

    pub(super) fn goals(&mut self, goals: &[ast::Goal]) -> Vec<Goal> {
        goals.iter().map(|goal| self.goal(goal)).collect()
    }

    /// The new variables for `bindings`, and `body` in their scope.
    pub(super) fn fresh(&mut self, bindings: &[Binding], body: &ast::Goal) -> (Vec<Var>, Goal) {
        self.scoped(|this| {
            let vars: Vec<Var> = bindings.iter().map(|binding| this.declare(binding)).collect();
            let body: Goal = this.goal(body);
            let goal: Goal = this.with_declarations(&vars, bindings, body);
            (vars, goal)
        })
    }

    /// Lowers the two sides of `==` or `!=`, and checks their types against each other.
    fn sides(&mut self, left: &ast::Term, right: &ast::Term, place: Place) -> (Term, Term) {
        let (left, right) = (self.term(left, place), self.term(right, place));
        self.check_facing(&left, &right, place != Place::Disequality);
        self.check_pair(&left, &right);
        (left, right)
    }

    /// Puts the evaluation of the `{ expression }`s lowered so far before the goal that `lower` gives.
    pub(super) fn after_evaluations(&mut self, lower: impl FnOnce(&mut Self) -> Goal) -> Goal {
        let mut goals = std::mem::take(&mut self.evaluations);
        goals.push(lower(self));
        Goal::All(goals)
    }

    /// Runs `lower` in a scope of its own, and warns of the variables that it declares and never uses.
    pub(super) fn scoped<T>(&mut self, lower: impl FnOnce(&mut Self) -> T) -> T {
        let depth = self.scope.depth();
        let lowered = lower(self);
        self.scope.leave(depth).iter().for_each(|name| self.diagnostics.warn_unused(name));
        lowered
    }

    /// The term that the `clauses` match in their place `at`. It may be a relation, if they do not look at it.
    fn matched_term(&mut self, subject: &ast::Term, at: usize, clauses: &[Clause]) -> Term {
        let relation: Option<Var> =
            if let ast::Term::Path(path) = subject { self.scope.resolve_relation(path) } else { None };
        let Some(var) = relation else { return self.term(subject, Place::Argument) };
        for clause in clauses.iter().filter(|it| !matches!(it.patterns.get(at), None | Some(ast::Term::Blank))) {
            let name: &str = &self.scope[var].name;
            let message: String = format!("`{name}` is a relation and no term, so its pattern must be `_`");
            self.diagnostics.error(clause.span, message);
        }
        Term::var(var)
    }

    fn matche(
        &mut self,
        mut subjects: Vec<Term>,
        clauses: &[Clause],
        commitment: Option<&Commitment>,
        span: Span,
    ) -> Goal {
        for (at, subject) in subjects.iter().enumerate() {
            self.allow_results(subject, clauses.iter().filter_map(|clause| clause.patterns.get(at)));
        }
        // A subject that is no variable is built once, in a hidden one.
        let mut goals: Vec<Goal> = Vec::new();
        for subject in subjects.iter_mut().filter(|subject| !matches!(subject, Term::Var(..))) {
            self.check(None, subject);
            let var = self.scope.hidden("subject");
            self.scope[var].kind = self.kind(subject);
            goals.push(Goal::Unify(Term::var(var), std::mem::replace(subject, Term::var(var))));
        }
        let arms = |this: &mut Self| -> Vec<Vec<Goal>> {
            clauses.iter().map(|clause| this.clause(&subjects, clause, commitment.is_some())).collect()
        };
        goals.push(match commitment {
            Some(commitment) => self.committed_choice(commitment, span, arms),
            None => Goal::Any(arms(self).iter_mut().filter_map(Vec::pop).collect()),
        });
        Goal::All(goals)
    }

    /// The clause as one goal or, if it `commits`, as its test and then its body.
    fn clause(&mut self, subjects: &[Term], clause: &Clause, commits: bool) -> Vec<Goal> {
        let (outer, depth, first_new) = (self.reused.take(), self.scope.depth(), self.scope.next_var());
        let patterns = self.each_term(&clause.patterns, Place::Pattern);
        self.warn_if_unmatchable(subjects, &patterns, clause.span);
        let (mut goals, mut new): (Vec<Goal>, Vec<Var>) = (Vec::new(), Vec::new());
        for (subject, pattern) in subjects.iter().zip(patterns) {
            // A new variable takes the type of its first place. Only a second place could clash with that, so only then
            // is the variable typed before the checks.
            if has_repeats(&pattern) {
                self.type_pattern(subject, &pattern, first_new);
            }
            self.check_facing(subject, &pattern, true);
            self.check_pair(subject, &pattern);
            self.type_pattern(subject, &pattern, first_new);
            for var in pattern.vars() {
                if var >= first_new && !new.contains(&var) {
                    new.push(var);
                }
            }
            goals.push(Goal::Unify(subject.clone(), pattern));
        }
        goals.extend(new.into_iter().filter_map(|var| self.declaration(var, Finiteness::Whole, clause.span)));
        // The patterns' Rust expressions are reached only if the rest of the head matches.
        goals.append(&mut self.evaluations);
        goals.extend(clause.guard.as_ref().map(|guard| self.goal(guard)));
        let mut body: Option<Goal> = clause.body.as_ref().map(|body| self.goal(body));
        goals.extend(body.take_if(|_| !commits));
        self.reused = outer;
        let written: Goal = self.written_clause(clause, goals);
        self.scope.leave(depth).iter().for_each(|name| self.used_once(name));
        if let Some(body) = body { vec![written, body] } else { vec![written] }
    }

    /// Complains of a pattern's new variable that nothing uses. Outside a relation that is an error: the user may well
    /// mean a Rust variable of that name.
    fn used_once(&mut self, name: &Ident) {
        if self.relation.is_some() {
            return self.diagnostics.warn_unused(name);
        }
        let message: String = format!(
            "`{name}` is a new variable that nothing uses, so it matches anything; \
             write `{{ {name} }}` for the Rust value of that name, or `_{name}` if anything will do"
        );
        self.diagnostics.error_unless_echo(name.span(), &message);
    }
}

/// Whether a variable comes twice in `pattern`.
fn has_repeats(pattern: &Term) -> bool {
    let mut count: usize = 0;
    pattern.each_part(&mut |part| count += usize::from(matches!(part, Term::Var(..))));
    count > pattern.vars().len()
}
