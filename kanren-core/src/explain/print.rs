//! Printing goals and terms so that they fit on a line.

use std::fmt::{self, Write};

use rustc_hash::FxHashMap;

use super::instance::{Instance, Shape};
use crate::term::{Namer, Repr, Term, Var};

/// The most characters that one goal takes.
pub(super) const WIDTH: usize = 100;
/// No term is cut shorter than this.
const MIN_WIDTH: usize = 12;

/// Numbers variables alike on all the lines that it prints.
#[derive(Default)]
pub(super) struct Printer(Namer);

impl Printer {
    /// The goal with its values, in about `width` characters.
    pub(super) fn goal(&mut self, goal: &Instance, width: usize) -> String {
        match &goal.shape {
            Shape::Call(name) => {
                format!("{name}({})", self.terms(&goal.values, width.saturating_sub(name.len())).join(", "))
            }
            Shape::Comparison(operator) => self.terms(&goal.values, width).join(&format!(" {operator} ")),
            Shape::Variables(names) if names.is_empty() => clip(goal.place.text, width),
            Shape::Variables(_) => {
                let variables = self.values(goal, width / 2);
                let text = clip(goal.place.text, width.saturating_sub(length(&variables) + " with ".len()));
                format!("{text} with {variables}")
            }
        }
    }

    /// What the goal's text does not show already.
    pub(super) fn values(&mut self, goal: &Instance, width: usize) -> String {
        let Shape::Variables(names) = &goal.shape else { return self.goal(goal, width) };
        let values = names.iter().zip(self.terms(&goal.values, width));
        values.map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")
    }

    /// Terms that came from a [`Viewer`](super::view::Viewer), in about `width` characters together. The longest are cut.
    pub(super) fn terms(&mut self, terms: &[Term], width: usize) -> Vec<String> {
        let mut counts = FxHashMap::default();
        terms.iter().for_each(|term| count_variables(term, &mut counts));
        let texts: Vec<String> = terms.iter().map(|term| self.term(&blanked(term, &counts), width)).collect();
        let fits = |most: usize| texts.iter().map(|text| length(text).min(most) + 2).sum::<usize>() <= width;
        let most = (MIN_WIDTH..=width).rev().find(|&most| fits(most)).unwrap_or(MIN_WIDTH);
        texts.iter().map(|text| clip(text, most)).collect()
    }

    fn term(&mut self, term: &Term, width: usize) -> String {
        bounded(width + 1, |out| self.0.write(out, term))
    }
}

fn count_variables(term: &Term, counts: &mut FxHashMap<Var, usize>) {
    match &term.repr {
        Repr::Var(var) => *counts.entry(var.clone()).or_default() += 1,
        Repr::Node(node) => node.fields.iter().for_each(|field| count_variables(field, counts)),
        _ => {}
    }
}

/// `term`, with `_` for each variable that stands once.
fn blanked(term: &Term, counts: &FxHashMap<Var, usize>) -> Term {
    match &term.repr {
        Repr::Var(var) if counts[var] == 1 => Repr::Wildcard.into(),
        Repr::Node(node) => Term::node(node.shape, node.fields.iter().map(|field| blanked(field, counts)).collect()),
        _ => term.clone(),
    }
}

pub(super) fn length(text: &str) -> usize {
    text.chars().count()
}

/// At most `width` characters of what `value` prints, ending in `…` if there was more.
pub(super) fn clip(value: impl fmt::Display, width: usize) -> String {
    let width = width.max(MIN_WIDTH);
    let text = bounded(width + 1, |out| write!(out, "{value}"));
    if length(&text) <= width { text } else { text.chars().take(width - 1).chain(['…']).collect() }
}

/// The first `most` characters that `write` writes. It is stopped there.
fn bounded(most: usize, write: impl FnOnce(&mut dyn Write) -> fmt::Result) -> String {
    struct Bounded {
        text: String,
        room: usize,
    }

    impl Write for Bounded {
        fn write_str(&mut self, text: &str) -> fmt::Result {
            for next in text.chars() {
                self.room = self.room.checked_sub(1).ok_or(fmt::Error)?;
                self.text.push(next);
            }
            Ok(())
        }
    }

    let mut out = Bounded { text: String::new(), room: most };
    // The only error is the one that says that the text is full.
    let _ = write(&mut out);
    out.text
}

/// `count` of `noun`, such as "1 call" or "12,000 calls".
pub(super) fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
}

/// The number, with commas between its thousands.
pub(super) fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}
