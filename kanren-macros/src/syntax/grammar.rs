//! `grammar!`. A rule is read as a relation of `defne!`, and then tokens are threaded through its goals, as in a DCG:
//!
//! ```text
//! fn pair(x) { (_) => { "("; item(x) } }
//! fn pair(x, tokens, rest) { (_) => fresh!(|t| { tokens == ['(', ..t]; item(x, t, rest) }) }
//! ```
//!
//! Here *tokens* are the items of the list that the grammar parses, and not Rust's.

use proc_macro2::{Group, Ident, Span};
use quote::format_ident;

use super::ast::{ArgumentCheck, Binding, Commitment, Goal, GoalKind, Literal, Relation, Term};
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
    let (tokens, rest) = (Ident::new("__tokens", rule.name.span()), Ident::new("__rest", rule.name.span()));
    Threader { count: 0 }.thread(&mut rule.body, &tokens, &rest);
    // A string in place of the list of tokens is an error at run time, where it would only fail to match.
    rule.checked.push(ArgumentCheck { expected: format_ident!("list"), parameter: tokens.clone() });
    rule.parameters.extend([Binding::untyped(tokens), Binding::untyped(rest)]);
    Relation { is_rule: true, ..rule }
}

/// Whether `goal` may take tokens, or look at them.
fn reads_tokens(goal: &Goal) -> bool {
    match &goal.kind {
        GoalKind::Tokens(..) | GoalKind::Call { is_rule: true, .. } => true,
        GoalKind::All(goals) | GoalKind::Any(goals) => goals.iter().any(reads_tokens),
        GoalKind::Fresh(_, body) | GoalKind::Not(body) => reads_tokens(body),
        GoalKind::Match(_, clauses, _) => {
            clauses.iter().any(|it| it.guard.iter().any(reads_tokens) || it.body.iter().any(reads_tokens))
        }
        GoalKind::Commit(arms, _) => arms.iter().any(|arm| arm.iter().any(reads_tokens)),
        _ => false,
    }
}

fn block(goals: Vec<Goal>, span: Span) -> Goal {
    Goal::implied(GoalKind::All(goals), span)
}

/// Rewrites the goals of one rule in place.
struct Threader {
    /// How many variables for lists of tokens have been named.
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
                let tests: usize = commitment.as_ref().map_or(0, |commitment| commitment.arms_with_test(clauses.len()));
                for (at, clause) in clauses.iter_mut().enumerate() {
                    let (mut start, mut rest): (Ident, Vec<Goal>) = (from.clone(), Vec::new());
                    match (&mut clause.guard, commitment.as_mut()) {
                        (Some(test), Some(commitment)) if at < tests => {
                            start = self.thread_test(test, commitment, from)
                        }
                        // A guard that commits to nothing is only the first goal of the body.
                        (guard, _) => rest.extend(guard.take()),
                    }
                    rest.extend(clause.body.take());
                    self.thread(clause.body.insert(block(rest, clause.span)), &start, to);
                }
            }
            GoalKind::Commit(arms, commitment) if is_reader => {
                let tests: usize = commitment.arms_with_test(arms.len());
                for (at, arm) in arms.iter_mut().enumerate() {
                    // An arm without a test gets one that always holds.
                    let mut test: Goal =
                        if at < tests && !arm.is_empty() { arm.remove(0) } else { block(vec![], span) };
                    let mut rest: Goal = block(std::mem::take(arm), span);
                    let start: Ident = self.thread_test(&mut test, commitment, from);
                    self.thread(&mut rest, &start, to);
                    *arm = vec![test, rest];
                }
            }
            GoalKind::Any(arms) if is_reader => arms.iter_mut().for_each(|arm| self.thread(arm, from, to)),
            GoalKind::Fresh(_, body) => self.thread(body, from, to),
            GoalKind::All(goals) if is_reader => {
                let between: Vec<Binding> = self.thread_all(goals, from, to);
                goal.kind = GoalKind::Fresh(between, Box::new(block(std::mem::take(goals), span)));
            }
            // Any other goal takes no tokens, though `not!` may look at them.
            other => {
                if is_reader && let GoalKind::Not(part) = other {
                    self.look_ahead(part, from);
                }
                let takes_nothing: Goal = Goal::implied(GoalKind::Unify(name(from), name(to)), span);
                let plain: Goal = std::mem::replace(goal, block(vec![], span));
                goal.kind = GoalKind::All(vec![takes_nothing, plain]);
            }
        }
    }

    /// Threads the tokens through a conjunction. Gives the new variables for the lists between its goals.
    fn thread_all(&mut self, goals: &mut [Goal], from: &Ident, to: &Ident) -> Vec<Binding> {
        let readers: Vec<&mut Goal> = goals.iter_mut().filter(|goal| reads_tokens(goal)).collect();
        let between: Vec<Binding> = (1..readers.len()).map(|_| self.variable()).collect();
        let mut start: &Ident = from;
        for (at, reader) in readers.into_iter().enumerate() {
            let end: &Ident = between.get(at).map_or(to, |list| &list.name);
            self.thread(reader, start, end);
            start = end;
        }
        between
    }

    /// Starts the test of a committed choice at `from`, and gives the name of the list that the test leaves.
    ///
    /// That list is a variable of the choice's own, which is noted in `commitment` for lowering to declare. Were it the
    /// rule's `rest`, the choice would depend on what the caller wants left over.
    fn thread_test(&mut self, test: &mut Goal, commitment: &mut Commitment, from: &Ident) -> Ident {
        if !reads_tokens(test) {
            return from.clone();
        }
        let left: Ident = commitment.tokens_after_test.get_or_insert_with(|| self.variable()).name.clone();
        self.thread(test, from, &left);
        left
    }

    /// Starts `part` at `from`, and lets it leave anything.
    fn look_ahead(&mut self, part: &mut Goal, from: &Ident) {
        let (left, span): (Binding, Span) = (self.variable(), part.span);
        self.thread(part, from, &left.name);
        let inner: Goal = std::mem::replace(part, block(vec![], span));
        part.kind = GoalKind::Fresh(vec![left], Box::new(inner));
    }

    fn variable(&mut self) -> Binding {
        self.count += 1;
        Binding::untyped(format_ident!("__tokens_{}", self.count))
    }
}
