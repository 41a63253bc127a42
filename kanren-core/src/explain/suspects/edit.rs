//! One small change to one spot, and how to say it.

use std::sync::Arc;

use super::spot::{Kind, Spot, fields};
use crate::explain::print::length;
use crate::search::outline::Local;
use crate::term::{Repr, Term};

/// Advice repeats a goal that is no longer than this, and otherwise names only what changes.
const SHORT_GOAL: usize = 50;

#[derive(Clone)]
pub(super) struct Edit {
    pub(super) spot: Arc<Spot>,
    /// The fields that lead from the spot's terms to the part that changes.
    pub(super) path: Vec<usize>,
    pub(super) change: Change,
    /// How likely it is to undo a slip, in bits, before it has been tried.
    pub(super) odds: f32,
    /// What else speaks for it.
    pub(super) evidence: Option<Evidence>,
}

#[derive(Clone)]
pub(super) enum Change {
    /// The goal or the fact is left out, or the clause matches anything.
    Omit,
    /// `==` becomes `!=`, or the reverse.
    Flip,
    /// Two fields of the part change places.
    Swap(usize, usize),
    Replace(Term),
    /// The part becomes a constant that the program has nowhere else.
    Renew,
    /// The part is an integer variable, and this is added to it.
    Shift(Local, i64),
}

#[derive(Clone, Copy)]
pub(super) enum Evidence {
    /// The constant that goes stands nowhere else.
    Unique,
    /// The variable that comes was used only once, or is a parameter that was not used.
    Idle,
}

impl Edit {
    fn part(&self) -> &Term {
        self.path.iter().fold(&self.spot.terms, |term, &at| &fields(term)[at])
    }

    fn new_part(&self) -> Term {
        let part: &Term = self.part();
        match &self.change {
            &Change::Swap(one, other) => rebuilt(part, |fields| fields.swap(one, other)),
            Change::Replace(new) => new.clone(),
            Change::Renew => Term::symbol("another value"),
            Change::Omit | Change::Flip | Change::Shift(..) => part.clone(),
        }
    }

    /// The spot's terms afterwards.
    pub(super) fn terms(&self) -> Term {
        replaced(&self.spot.terms, &self.path, self.new_part())
    }

    /// Such as "try `edge(b, a)`".
    pub(super) fn advice(&self) -> String {
        let (spot, part) = (&self.spot, self.part());
        let quote =
            |term: &Term| format!("`{}`", spot.printer().each_within(std::slice::from_ref(term), SHORT_GOAL).concat());
        let is_computed = |term: &Term| spot.goal.as_ref().and_then(|goal| goal.variables.name(term)) == Some("");
        let whole: Option<String> = spot.with(&self.terms()).filter(|text| length(text) <= SHORT_GOAL);
        let advice: String = match (&self.change, whole) {
            (Change::Omit, _) => match spot.kind {
                Kind::Fact(_) => "without this fact".to_owned(),
                Kind::Head(_) => "patterns that match more".to_owned(),
                _ => "without this goal".to_owned(),
            },
            (Change::Flip, _) => match spot.kind {
                Kind::Comparison { is_equality: true } => "`!=` for `==`".to_owned(),
                Kind::Comparison { is_equality: false } => "`==` for `!=`".to_owned(),
                _ => format!(
                    "the opposite of the comparison of {}",
                    fields(part).iter().map(quote).collect::<Vec<_>>().join(", ")
                ),
            },
            (Change::Renew, _) => format!("another value for {}", quote(part)),
            (&Change::Shift(_, by), _) if is_computed(part) => {
                format!("a Rust value that is one {}", if by > 0 { "more" } else { "less" })
            }
            (&Change::Shift(_, by), _) => {
                format!(
                    "{} {} 1` for {}",
                    quote(part).trim_end_matches('`'),
                    if by > 0 { '+' } else { '-' },
                    quote(part)
                )
            }
            (_, Some(whole)) => format!("`{whole}`"),
            (&Change::Swap(one, other), None) => {
                format!("swapping {} and {}", quote(&fields(part)[one]), quote(&fields(part)[other]))
            }
            (Change::Replace(new), None) => format!("{} for {}", quote(new), quote(part)),
        };
        match self.evidence {
            Some(Evidence::Unique) => format!("try {advice} ({} stands nowhere else)", quote(part)),
            Some(Evidence::Idle) => format!("try {advice} (nothing uses {})", quote(&self.new_part())),
            None => format!("try {advice}"),
        }
    }
}

/// The compound `term` with other fields.
pub(super) fn rebuilt(term: &Term, change: impl FnOnce(&mut Vec<Term>)) -> Term {
    let Repr::Node(node) = &term.repr else { unreachable!("only a compound has fields") };
    let mut fields: Vec<Term> = node.fields.clone();
    change(&mut fields);
    Term::node(node.shape, fields)
}

fn replaced(term: &Term, path: &[usize], new: Term) -> Term {
    let [at, rest @ ..] = path else { return new };
    rebuilt(term, |fields| fields[*at] = replaced(&fields[*at], rest, new))
}
