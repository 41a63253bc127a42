//! Printing goals and terms so that they fit on a line.

use std::fmt;

use rustc_hash::FxHashMap;

use super::instance::{Instance, NamedVariable, Notation};
use super::layout::{ELLIPSIS, MIN_WIDTH, WIDTH, clip, length};
use super::terms::{as_relation, parts};
use crate::term::{Namer, Term, Var, View};

impl fmt::Display for Instance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&GoalPrinter::default().goal(self, WIDTH))
    }
}

/// A printer numbers variables alike on all its lines. It recurses, so its terms must be of bounded depth, as the
/// copies that `watch::Viewer` makes are.
#[derive(Default)]
pub(crate) struct GoalPrinter {
    namer: Namer,
    /// How often each variable stands in the terms at hand.
    counts: FxHashMap<Var, usize>,
    names: FxHashMap<Var, &'static str>,
}

impl GoalPrinter {
    /// A printer that calls these variables by their names.
    pub(crate) fn naming(names: FxHashMap<Var, &'static str>) -> Self {
        Self { names, ..Self::default() }
    }

    /// The goal with its values, in about `width` characters.
    pub(crate) fn goal(&mut self, goal: &Instance, width: usize) -> String {
        if let Some((written, tokens)) = goal.in_rule() {
            let head: String = goal.relation().map_or_else(|| clip(goal.location.text, width / 2), str::to_owned);
            let terms: Vec<Term> = [written, std::slice::from_ref(tokens)].concat();
            let mut texts: Vec<String> = self.terms(&terms, width.saturating_sub(length(&head) + " on ".len()));
            let tokens: String = texts.pop().unwrap_or_default();
            let arguments: Option<String> = goal.relation().map(|_| format!("({})", texts.join(", ")));
            return format!("{head}{} on {tokens}", arguments.unwrap_or_default());
        }
        match &goal.notation {
            Notation::Call(name) => {
                format!("{name}({})", self.terms(&goal.values, width.saturating_sub(name.len())).join(", "))
            }
            Notation::Comparison(operator) => self.terms(&goal.values, width).join(&format!(" {operator} ")),
            Notation::Clause if goal.values.is_empty() => clip(goal.location.text, width),
            Notation::Clause => self.terms(&goal.values, width).join(" against "),
            Notation::Variables(named) if named.is_empty() => clip(goal.location.text, width),
            Notation::Variables(named) => {
                let variables = self.variables(named, &goal.values, width / 2);
                let text = clip(goal.location.text, width.saturating_sub(length(&variables) + " with ".len()));
                format!("{text} with {variables}")
            }
        }
    }

    /// Such as "x = 1, y in 2..=9, z unbound".
    pub(crate) fn variables(&mut self, variables: &[NamedVariable], values: &[Term], width: usize) -> String {
        let describe = |(NamedVariable { name, bounds }, value): (&NamedVariable, String)| match bounds {
            [Some(low), Some(high)] => format!("{name} in {low}..={high}"),
            [Some(low), None] => format!("{name} >= {low}"),
            [None, Some(high)] => format!("{name} <= {high}"),
            [None, None] if value == "_" => format!("{name} unbound"),
            [None, None] => format!("{name} = {value}"),
        };
        variables.iter().zip(self.terms(values, width)).map(describe).collect::<Vec<_>>().join(", ")
    }

    /// The terms, in about `width` characters together, with room for a `, ` after each. The longest are cut.
    pub(crate) fn terms(&mut self, terms: &[Term], width: usize) -> Vec<String> {
        let lengths: Vec<usize> = Self::default().each_within(terms, width).iter().map(|text| length(text)).collect();
        let fits = |most: usize| lengths.iter().map(|&length| length.min(most) + 2).sum::<usize>() <= width;
        self.each_within(terms, (MIN_WIDTH..=width).rev().find(|&most| fits(most)).unwrap_or(MIN_WIDTH))
    }

    /// The terms, each in about `width` characters.
    pub(crate) fn each_within(&mut self, terms: &[Term], width: usize) -> Vec<String> {
        self.counts.clear();
        for part in terms.iter().flat_map(parts) {
            if let View::Var(var) = part.view() {
                *self.counts.entry(var.clone()).or_default() += 1;
            }
        }
        terms.iter().map(|term| self.term(term, width)).collect()
    }

    /// Whether `term` is a variable that stands only once, and so needs no name.
    fn is_blank(&self, term: &Term) -> bool {
        matches!(term.view(), View::Var(var) if self.counts[var] == 1 && !self.names.contains_key(var))
            || matches!(term.view(), View::Wildcard)
    }

    fn term(&mut self, term: &Term, width: usize) -> String {
        if let Some((text, held)) = as_relation(term) {
            return self.relation(text, held, width);
        }
        let plain = |term| (String::new(), Some(term));
        // A compound is an opening, its parts and a closing. Each part has a prefix, such as `name: ` or `..`.
        let (open, parts, close): (String, Vec<(String, Option<&Term>)>, _) = match term.view() {
            _ if self.is_blank(term) => return "_".to_owned(),
            View::Var(var) if self.names.contains_key(var) => return self.names[var].to_owned(),
            View::Var(var) => return format!("_{}", self.namer.number(var)),
            View::List(list) => {
                let tail = list.tail().map(|tail| ("..".to_owned(), Some(tail).filter(|tail| !self.is_blank(tail))));
                let mut parts: Vec<_> = list.items().map(plain).collect();
                parts.extend(tail);
                ("[".to_owned(), parts, "]")
            }
            View::Tuple(fields) => {
                ("(".to_owned(), fields.iter().map(plain).collect(), if fields.len() == 1 { ",)" } else { ")" })
            }
            View::Data(data) if data.field_names().len() > 0 => {
                let known = data.field_names().zip(data.fields()).filter(|(_, field)| !self.is_blank(field));
                let mut parts: Vec<_> = known.map(|(name, field)| (format!("{name}: "), Some(field))).collect();
                if parts.len() < data.fields().len() {
                    parts.push(("..".to_owned(), None));
                }
                (format!("{} {{ ", data.name()), parts, " }")
            }
            View::Data(data) if !data.fields().is_empty() => {
                (format!("{}(", data.name()), data.fields().iter().map(plain).collect(), ")")
            }
            _ => return clip(term, width),
        };
        let parts = self.parts(&parts, width.saturating_sub(length(&open) + close.len()));
        format!("{open}{}{close}", parts.join(", "))
    }

    /// A relation that was passed as an argument, such as `succo`, or `(|x| x != n with n = 1)`. Of the terms that it
    /// has captured, constants are left out, and so is an unbound variable that stands nowhere else.
    fn relation<'t>(
        &mut self,
        text: &str,
        held: impl Iterator<Item = (&'static str, &'t Term)>,
        width: usize,
    ) -> String {
        let shown = held.filter(|(name, term)| name.starts_with(char::is_lowercase) && !self.is_blank(term));
        let parts: Vec<(String, Option<&Term>)> =
            shown.map(|(name, term)| (format!("{name} = "), Some(term))).collect();
        if parts.is_empty() {
            return clip(text, width);
        }
        let values: String = self.parts(&parts, width / 2).join(", ");
        format!("({} with {values})", clip(text, width.saturating_sub(length(&values) + "( with )".len())))
    }

    /// As many of the parts, each a prefix and a term, as fit in `width` characters, and then `…`.
    fn parts(&mut self, parts: &[(String, Option<&Term>)], mut width: usize) -> Vec<String> {
        let mut texts = Vec::new();
        for (at, (prefix, term)) in parts.iter().enumerate() {
            let room = width.saturating_sub(prefix.len() + if at + 1 < parts.len() { ", _".len() } else { 0 });
            let term = term.map(|term| self.term(term, room)).unwrap_or_default();
            if length(&term) > room {
                texts.push(ELLIPSIS.to_owned());
                break;
            }
            width = width.saturating_sub(prefix.len() + length(&term) + 2);
            texts.push(format!("{prefix}{term}"));
        }
        texts
    }
}
