//! `grammar!`. A rule is read as a relation of `defne!`, and then the tokens are threaded through its goals, as they
//! would be by hand.

use proc_macro2::{Group, Ident, Span};
use quote::format_ident;

use super::ast::{Binding, Clause, Goal, GoalKind, Literal, Relation, Term};
use super::goal::is_goal_macro;
use super::{Cursor, Parsed, Parser};
use crate::diagnostic::mistake;

/// The macros that mean in a rule what they do elsewhere.
const UNWRAPPED: [&str; 5] = ["conde", "fresh", "matche", "fd", "pred"];

impl Parser<'_> {
    pub fn rules(&mut self, input: &mut Cursor) -> Vec<Relation> {
        self.in_rule = true;
        self.relations(input, true).into_iter().map(threaded).collect()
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

/// Whether `goal` may take tokens.
fn takes_tokens(goal: &Goal) -> bool {
    match &goal.kind {
        GoalKind::Tokens(..) | GoalKind::Call { is_rule: true, .. } => true,
        GoalKind::All(goals) | GoalKind::Any(goals) => goals.iter().any(takes_tokens),
        GoalKind::Fresh(_, body) => takes_tokens(body),
        GoalKind::Match(_, clauses) => clauses.iter().filter_map(|clause| clause.body.as_ref()).any(takes_tokens),
        _ => false,
    }
}

struct Threader {
    /// How many variables it has named.
    count: usize,
}

impl Threader {
    /// Makes `goal` take the tokens of the list `from` that come before the list `to`.
    fn thread(&mut self, goal: &mut Goal, from: &Ident, to: &Ident) {
        let (span, is_taker): (Span, bool) = (goal.span, takes_tokens(goal));
        let name = |name: &Ident| Term::name(Ident::new(&name.to_string(), span));
        match &mut goal.kind {
            GoalKind::Tokens(before, Term::List { tail, .. }) => (*before, *tail) = (name(from), Some(name(to).into())),
            GoalKind::Call { args, is_rule: true, .. } => args.extend([name(from), name(to)]),
            GoalKind::Match(_, clauses) if is_taker => {
                for Clause { body, span, .. } in clauses {
                    self.thread(body.get_or_insert_with(|| Goal::implied(GoalKind::All(Vec::new()), *span)), from, to);
                }
            }
            GoalKind::Any(arms) if is_taker => arms.iter_mut().for_each(|arm| self.thread(arm, from, to)),
            GoalKind::Fresh(_, body) => self.thread(body, from, to),
            GoalKind::All(goals) if is_taker => {
                let between: Vec<Binding> = self.thread_all(goals, from, to);
                let block: Goal = Goal::implied(GoalKind::All(std::mem::take(goals)), span);
                goal.kind = GoalKind::Fresh(between, Box::new(block));
            }
            _ => {
                let nothing: Goal = Goal::implied(GoalKind::Unify(name(from), name(to)), span);
                let plain: Goal = std::mem::replace(goal, Goal::implied(GoalKind::All(Vec::new()), span));
                goal.kind = GoalKind::All(vec![nothing, plain]);
            }
        }
    }

    /// Gives the variables for what is left between one of `goals` and the next.
    fn thread_all(&mut self, goals: &mut [Goal], from: &Ident, to: &Ident) -> Vec<Binding> {
        let mut takers: Vec<&mut Goal> = goals.iter_mut().filter(|goal| takes_tokens(goal)).collect();
        let between: Vec<Ident> = (1..takers.len()).map(|at| format_ident!("__tokens_{}", self.count + at)).collect();
        self.count += between.len();
        let places: Vec<&Ident> = [from].into_iter().chain(&between).chain([to]).collect();
        takers.iter_mut().zip(places.windows(2)).for_each(|(goal, ends)| self.thread(goal, ends[0], ends[1]));
        between.into_iter().map(Binding::untyped).collect()
    }
}
