//! Printing goals and terms so that they fit on a line.

use std::fmt;

use rustc_hash::FxHashMap;

use super::instance::{Instance, Shape, Variable};
use crate::term::{Namer, Repr, Term, Var, View, start_of};

/// The most characters that one goal takes.
pub(super) const WIDTH: usize = 100;
/// No term or text is cut shorter than this.
const MIN_WIDTH: usize = 12;
/// Stands for what is left out.
pub(super) const ELLIPSIS: &str = "…";

/// Numbers variables alike on all the lines that it prints. Its terms come from a viewer, which bounds their depth.
#[derive(Default)]
pub(super) struct Printer {
    namer: Namer,
    /// How often each variable stands in the terms at hand.
    counts: FxHashMap<Var, usize>,
    names: FxHashMap<Var, &'static str>,
}

impl Printer {
    /// One that calls these variables by their names.
    pub(super) fn naming(names: FxHashMap<Var, &'static str>) -> Self {
        Self { names, ..Self::default() }
    }

    /// The goal with its values, in about `width` characters.
    pub(super) fn goal(&mut self, goal: &Instance, width: usize) -> String {
        if let Some((written, tokens)) = goal.in_rule() {
            let head: String = goal.relation().map_or_else(|| clip(goal.place.text, width / 2), str::to_owned);
            let terms: Vec<Term> = written.iter().chain([tokens]).cloned().collect();
            let mut texts: Vec<String> = self.terms(&terms, width.saturating_sub(length(&head) + " on ".len()));
            let tokens: String = texts.pop().unwrap_or_default();
            let arguments: Option<String> = goal.relation().map(|_| format!("({})", texts.join(", ")));
            return format!("{head}{} on {tokens}", arguments.unwrap_or_default());
        }
        match &goal.shape {
            Shape::Call(name) => {
                format!("{name}({})", self.terms(&goal.values, width.saturating_sub(name.len())).join(", "))
            }
            Shape::Comparison(operator) => self.terms(&goal.values, width).join(&format!(" {operator} ")),
            Shape::Clause if goal.values.is_empty() => clip(goal.place.text, width),
            Shape::Clause => self.terms(&goal.values, width).join(" against "),
            Shape::Variables(named) if named.is_empty() => clip(goal.place.text, width),
            Shape::Variables(named) => {
                let variables = self.variables(named, &goal.values, width / 2);
                let text = clip(goal.place.text, width.saturating_sub(length(&variables) + " with ".len()));
                format!("{text} with {variables}")
            }
        }
    }

    /// Such as "x = 1, y in 2..=9, z unbound".
    pub(super) fn variables(&mut self, variables: &[Variable], values: &[Term], width: usize) -> String {
        let describe = |(Variable { name, bounds }, value): (&Variable, String)| match bounds {
            [Some(low), Some(high)] => format!("{name} in {low}..={high}"),
            [Some(low), None] => format!("{name} >= {low}"),
            [None, Some(high)] => format!("{name} <= {high}"),
            [None, None] if value == "_" => format!("{name} unbound"),
            [None, None] => format!("{name} = {value}"),
        };
        variables.iter().zip(self.terms(values, width)).map(describe).collect::<Vec<_>>().join(", ")
    }

    /// The terms, in about `width` characters together. The longest are cut.
    pub(super) fn terms(&mut self, terms: &[Term], width: usize) -> Vec<String> {
        let lengths: Vec<usize> = Self::default().each_within(terms, width).iter().map(|text| length(text)).collect();
        let fits = |most: usize| lengths.iter().map(|&length| length.min(most) + 2).sum::<usize>() <= width;
        self.each_within(terms, (MIN_WIDTH..=width).rev().find(|&most| fits(most)).unwrap_or(MIN_WIDTH))
    }

    /// The terms, each in about `width` characters.
    pub(super) fn each_within(&mut self, terms: &[Term], width: usize) -> Vec<String> {
        self.counts.clear();
        terms.iter().for_each(|term| self.count_variables(term));
        terms.iter().map(|term| self.term(term, width)).collect()
    }

    fn count_variables(&mut self, term: &Term) {
        match &term.repr {
            Repr::Var(var) => *self.counts.entry(var.clone()).or_default() += 1,
            Repr::Node(node) => node.fields.iter().for_each(|field| self.count_variables(field)),
            _ => {}
        }
    }

    /// Whether `term` is a variable that stands only once, and so needs no name.
    fn is_blank(&self, term: &Term) -> bool {
        matches!(term.view(), View::Var(var) if self.counts[var] == 1 && !self.names.contains_key(var))
            || matches!(term.view(), View::Wildcard)
    }

    fn term(&mut self, term: &Term, width: usize) -> String {
        let plain = |term| (String::new(), Some(term));
        let (open, parts, close): (String, Vec<(String, Option<&Term>)>, _) = match term.view() {
            _ if self.is_blank(term) => return "_".to_owned(),
            View::Var(var) if self.names.contains_key(var) => return self.names[var].to_owned(),
            View::Var(var) => return format!("_{}", self.namer.number(var)),
            View::List(list) => {
                let tail = list.tail().map(|tail| ("..".to_owned(), Some(tail).filter(|tail| !self.is_blank(tail))));
                ("[".to_owned(), list.items().map(plain).chain(tail).collect(), "]")
            }
            View::Tuple(fields) => {
                ("(".to_owned(), fields.iter().map(plain).collect(), if fields.len() == 1 { ",)" } else { ")" })
            }
            View::Data(data) if data.field_names().len() > 0 => {
                let known = data.field_names().zip(data.fields()).filter(|(_, field)| !self.is_blank(field));
                let mut parts: Vec<_> = known.map(|(name, field)| (format!("{name}: "), Some(field))).collect();
                parts.extend((parts.len() < data.fields().len()).then(|| ("..".to_owned(), None)));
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

pub(super) fn length(text: &str) -> usize {
    text.chars().count()
}

/// At most `width` characters of what `value` prints, ending in `…` if there was more.
pub(super) fn clip(value: impl fmt::Display, width: usize) -> String {
    start_of(value, width.max(MIN_WIDTH), |_| 1).unwrap_or_else(|mut start| {
        start.pop();
        start + ELLIPSIS
    })
}

/// `count` of `noun`, such as "1 call" or "12,000 calls".
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// The number, with commas between its thousands.
pub(super) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

/// Of the positions below `count`, the `room` that have the lowest `rank`, in their own order.
pub(super) fn best<R: Ord>(count: usize, room: usize, rank: impl Fn(usize) -> R) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by_key(|&at| rank(at));
    positions.truncate(room);
    positions.sort_unstable();
    positions
}

/// The lines of a table whose first and last columns are text, and whose others are numbers.
pub(super) fn table<const N: usize>(rows: impl IntoIterator<Item = [String; N]>) -> Vec<String> {
    let rows = Vec::from_iter(rows);
    let widths: [usize; N] = std::array::from_fn(|at| rows.iter().map(|row| length(&row[at])).max().unwrap_or(0));
    let line = |row: &[String; N]| {
        let cell = |(at, (text, width)): (usize, (&String, usize))| {
            if at == 0 || at + 1 == N { format!("{text:width$}") } else { format!("{text:>width$}") }
        };
        row.iter().zip(widths).enumerate().map(cell).collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect()
}
