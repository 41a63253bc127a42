//! `grammar!`. A rule is read as a relation of `defne!`, and then the tokens are threaded through its goals, as they
//! would be by hand.

use proc_macro2::{Group, Ident, Span};
use quote::format_ident;

use super::ast::{Binding, Clause, Commitment, Goal, GoalKind, Literal, Relation, Term};
use super::goal::is_goal_macro;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

/// The macros that need no `goal!` in a rule.
const UNWRAPPED: [&str; 11] =
    ["conda", "conde", "condu", "fd", "fresh", "matcha", "matche", "matchu", "not", "onceo", "pred"];

impl Parser<'_> {
    pub fn rules(&mut self, input: &mut Cursor) -> Vec<Relation> {
        self.in_rule = true;
        self.relations(input, "defne").into_iter().map(threaded).collect()
    }

    /// A macro that stands as a goal in a rule.
    pub(super) fn macro_in_rule(&mut self, name: &Ident, arguments: &Group) -> Parsed<GoalKind> {
        let spelled: String = name.to_string();
        if UNWRAPPED.contains(&spelled.as_str()) {
            return self.goal_macro(name, arguments);
        }
        if spelled != "goal" {
            let block: &str =
                if spelled == "all" { "; parts of a rule that follow one another go in braces" } else { "" };
            let what: &str = if is_goal_macro(&spelled) { "" } else { "if it is a goal, " };
            let remedy: String = format!("{what}write `goal!({name}!(..))`, which takes no tokens{block}");
            return mistake(name.span(), format!("`{name}!` cannot be part of a rule as it is; {remedy}"));
        }
        self.in_rule = false;
        let goal: Parsed<Box<Goal>> = self.inside(arguments, Self::last_goal);
        self.in_rule = true;
        Ok(GoalKind::All(vec![*goal?]))
    }
}

/// A term that stands as a goal in a rule.
pub(super) fn terminal(term: Term, span: Span) -> Parsed<GoalKind> {
    let items: Vec<Term> = match term {
        Term::List { items, tail: None, .. } => items,
        Term::Literal(Literal::String(text), span) => {
            text.chars().map(|next| Term::Literal(Literal::Char(next), span)).collect()
        }
        Term::List { .. } => {
            return mistake(span, "a list of tokens has no `..`; for any number of tokens, write a rule that repeats");
        }
        _ => {
            let forms: &str =
                "tokens, as in `[a, b]` or `\"text\"`, a rule, as in `name(a)`, or `goal!(ordinary_goal)`";
            return mistake(span, format!("expected {forms}; even one token goes in brackets"));
        }
    };
    Ok(GoalKind::Tokens(Term::Blank, Term::List { items, tail: None, span }))
}

/// The rule as a relation with two more parameters.
fn threaded(mut rule: Relation) -> Relation {
    let [tokens, rest] = ["__tokens", "__rest"].map(|name| Ident::new(name, rule.name.span()));
    Threader { count: 0 }.thread(&mut rule.body, &tokens, &rest);
    rule.checked.push((format_ident!("list"), tokens.clone()));
    rule.parameters.extend([tokens, rest].map(Binding::untyped));
    Relation { is_rule: true, ..rule }
}

/// Whether `goal` may take tokens, or look at them.
fn reads_tokens(goal: &Goal) -> bool {
    match &goal.kind {
        GoalKind::Tokens(..) | GoalKind::Call { is_rule: true, .. } => true,
        GoalKind::All(goals) | GoalKind::Any(goals) => goals.iter().any(reads_tokens),
        GoalKind::Fresh(_, body) | GoalKind::Not(body) => reads_tokens(body),
        GoalKind::Match(_, clauses, _) => clauses.iter().any(|it| it.guard.iter().chain(&it.body).any(reads_tokens)),
        GoalKind::Commit(arms, _) => arms.iter().flatten().any(reads_tokens),
        _ => false,
    }
}

fn block(goals: impl IntoIterator<Item = Goal>, span: Span) -> Goal {
    Goal::implied(GoalKind::All(goals.into_iter().collect()), span)
}

struct Threader {
    /// How many variables it has named.
    count: usize,
}

impl Threader {
    /// Makes `goal` take the tokens of the list `from` that come before the list `to`.
    fn thread(&mut self, goal: &mut Goal, from: &Ident, to: &Ident) {
        let (span, is_reader): (Span, bool) = (goal.span, reads_tokens(goal));
        let name = |name: &Ident| Term::name(Ident::new(&name.to_string(), span));
        match &mut goal.kind {
            GoalKind::Tokens(before, Term::List { tail, .. }) => (*before, *tail) = (name(from), Some(name(to).into())),
            GoalKind::Call { args, is_rule: true, .. } => args.extend([name(from), name(to)]),
            GoalKind::Match(_, clauses, commitment) if is_reader => {
                let tested: usize = commitment.as_ref().map_or(0, |commitment| commitment.tested(clauses.len()));
                for (at, Clause { guard, body, span, .. }) in clauses.iter_mut().enumerate() {
                    let first: Option<Goal> = guard.take_if(|_| at >= tested);
                    let start: Ident = match (guard, commitment.as_mut()) {
                        (Some(test), Some(commitment)) => self.thread_test(test, commitment, from),
                        _ => from.clone(),
                    };
                    let rest: Goal = block(first.into_iter().chain(body.take()), *span);
                    self.thread(body.insert(rest), &start, to);
                }
            }
            GoalKind::Commit(arms, commitment) if is_reader => {
                let tested: usize = commitment.tested(arms.len());
                for (at, arm) in arms.iter_mut().enumerate() {
                    let mut rest: Goal = block(arm.drain(arm.len().min((at < tested).into())..), span);
                    let start: Option<Ident> = arm.first_mut().map(|test| self.thread_test(test, commitment, from));
                    self.thread(&mut rest, start.as_ref().unwrap_or(from), to);
                    // An arm without a test gets one that always holds.
                    arm.resize_with(1, || block([], span));
                    arm.push(rest);
                }
            }
            GoalKind::Any(arms) if is_reader => arms.iter_mut().for_each(|arm| self.thread(arm, from, to)),
            GoalKind::Fresh(_, body) => self.thread(body, from, to),
            GoalKind::All(goals) if is_reader => {
                let between: Vec<Binding> = self.thread_all(goals, from, to);
                goal.kind = GoalKind::Fresh(between, Box::new(block(std::mem::take(goals), span)));
            }
            other => {
                if let (GoalKind::Not(part), true) = (other, is_reader) {
                    self.look_ahead(part, from);
                }
                let nothing: Goal = Goal::implied(GoalKind::Unify(name(from), name(to)), span);
                let plain: Goal = std::mem::replace(goal, block([], span));
                goal.kind = GoalKind::All(vec![nothing, plain]);
            }
        }
    }

    /// Gives the variables for what is left between one of `goals` and the next.
    fn thread_all(&mut self, goals: &mut [Goal], from: &Ident, to: &Ident) -> Vec<Binding> {
        let mut readers: Vec<&mut Goal> = goals.iter_mut().filter(|goal| reads_tokens(goal)).collect();
        let between: Vec<Binding> = (1..readers.len()).map(|_| self.variable()).collect();
        let places: Vec<&Ident> = [from].into_iter().chain(between.iter().map(|it| &it.name)).chain([to]).collect();
        readers.iter_mut().zip(places.windows(2)).for_each(|(goal, ends)| self.thread(goal, ends[0], ends[1]));
        between
    }

    /// Starts the test of a committed choice at `from`, and gives what it leaves. That is never the rule's own rest: the
    /// choice would then depend on what its caller wants left over.
    fn thread_test(&mut self, test: &mut Goal, commitment: &mut Commitment, from: &Ident) -> Ident {
        if !reads_tokens(test) {
            return from.clone();
        }
        let left: Ident = commitment.after_test.get_or_insert_with(|| self.variable()).name.clone();
        self.thread(test, from, &left);
        left
    }

    /// Starts `part` at `from`, and lets it leave anything.
    fn look_ahead(&mut self, part: &mut Goal, from: &Ident) {
        let (left, span): (Binding, Span) = (self.variable(), part.span);
        self.thread(part, from, &left.name);
        let inner: Goal = std::mem::replace(part, block([], span));
        part.kind = GoalKind::Fresh(vec![left], Box::new(inner));
    }

    fn variable(&mut self) -> Binding {
        self.count += 1;
        Binding::untyped(format_ident!("__tokens_{}", self.count))
    }
}
