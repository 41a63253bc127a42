//! One small change to one mutation site, and the advice to make it.
//!
//! A *mutation site* is a goal, the patterns of a clause or a fact, with its terms as a tuple. To make `edge(a, [b])`
//! into `edge(a, [c])`, the path is `[1, 0]` and the change is `Replace(c)`. `prior` lists edits, and `mutant` runs
//! them.

use std::sync::Arc;

use super::site::{MutationSite, SiteKind};
use crate::explain::report::{Privacy, fields, length, rebuilt};
use crate::search::ir::Local;
use crate::term::Term;

/// Advice repeats a goal that is no longer than this, and otherwise names only what changes.
const SHORT_GOAL: usize = 50;

#[derive(Clone)]
pub(super) struct Edit {
    pub(super) site: Arc<MutationSite>,
    /// The fields that lead from the site's terms to the part that changes.
    pub(super) path: Vec<usize>,
    pub(super) change: Change,
    /// How likely the edit is to undo a mistake, as a logarithm in bits, before it has been tried.
    pub(super) score: f32,
    /// What speaks for the edit in the text of the program.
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
    Unused,
}

impl Edit {
    /// The term at the end of the path.
    pub(super) fn part(&self) -> &Term {
        self.path.iter().fold(&self.site.terms, |term, &at| &fields(term)[at])
    }

    /// Whether the part becomes `_`.
    pub(super) fn is_blanking(&self) -> bool {
        matches!((&self.change, &self.site.goal), (Change::Replace(new), Some(goal)) if goal.variables.is_blank(new))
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

    /// The site's terms afterwards.
    pub(super) fn terms(&self) -> Term {
        replaced(&self.site.terms, &self.path, self.new_part())
    }

    /// Such as "try `edge(b, a)`".
    pub(super) fn advice(&self, privacy: &mut Privacy) -> String {
        let (site, part, new) = (&self.site, &privacy.term(self.part()), &privacy.term(&self.new_part()));
        let quote =
            |term: &Term| format!("`{}`", site.printer().each_within(std::slice::from_ref(term), SHORT_GOAL).concat());
        // A variable with no name holds the value of a Rust expression.
        let is_computed = |term: &Term| site.goal.as_ref().and_then(|goal| goal.variables.name(term)) == Some("");
        let whole: Option<String> =
            site.text_with(&privacy.term(&self.terms())).filter(|text| length(text) <= SHORT_GOAL);
        let advice: String = match (&self.change, whole) {
            (Change::Omit, _) => match site.kind {
                SiteKind::Fact(_) => "without this fact".to_owned(),
                SiteKind::Head(_) => "patterns that match more".to_owned(),
                _ => "without this goal".to_owned(),
            },
            (Change::Flip, _) => match site.kind {
                SiteKind::Comparison { is_equality: true } => "`!=` for `==`".to_owned(),
                SiteKind::Comparison { is_equality: false } => "`==` for `!=`".to_owned(),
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
                let sign: char = if by > 0 { '+' } else { '-' };
                format!("{} {sign} 1` for {}", quote(part).trim_end_matches('`'), quote(part))
            }
            (_, Some(whole)) => format!("`{whole}`"),
            (&Change::Swap(one, other), None) => {
                format!("swapping {} and {}", quote(&fields(part)[one]), quote(&fields(part)[other]))
            }
            (Change::Replace(_), None) => format!("{} for {}", quote(new), quote(part)),
        };
        match self.evidence {
            Some(Evidence::Unique) => format!("try {advice} ({} stands nowhere else)", quote(part)),
            Some(Evidence::Unused) => format!("try {advice} (nothing uses {})", quote(new)),
            None => format!("try {advice}"),
        }
    }
}

fn replaced(term: &Term, path: &[usize], new: Term) -> Term {
    let [at, rest @ ..] = path else { return new };
    rebuilt(term, |fields| fields[*at] = replaced(&fields[*at], rest, new))
}
