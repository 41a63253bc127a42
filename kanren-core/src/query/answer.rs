//! One answer.

use std::fmt;

use crate::constraints::{Constraint, write_constrained};
use crate::term::Term;

/// A value for the query's variable, or a tuple for several, and the constraints left on it.
///
/// Answers are equal when they print alike.
///
/// ```
/// use kanren_core::{Constraint, prelude::*};
///
/// let answer = run!(|x, y| { x != y; symbolo(x) }).first()?.unwrap();
/// assert_eq!(answer.to_string(), "(_0, _1) where _0 != _1, symbolo(_0)");
/// assert_eq!(answer.term(), &term!((_, _)));
/// assert!(matches!(answer.constraints(), [Constraint::Differ(..), Constraint::Symbol(_)]));
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Answer {
    pub(crate) term: Term,
    pub(crate) constraints: Vec<Constraint>,
}

impl Answer {
    /// The term, without its constraints.
    pub fn term(&self) -> &Term {
        &self.term
    }

    /// The term, without its constraints.
    pub fn into_term(self) -> Term {
        self.term
    }

    /// What must hold of the term's variables, in canonical order.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }
}

impl fmt::Display for Answer {
    #[expect(clippy::recursive_format_impl, reason = "the inner call has no width, so it goes no deeper")]
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.width().is_some() {
            return f.pad(&self.to_string());
        }
        write_constrained(f, &self.term, &self.constraints)
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        // Constraints compare up to renaming one by one, so only the text ties their variables to the term's.
        self.term == other.term
            && self.constraints == other.constraints
            && (self.constraints.is_empty() || self.to_string() == other.to_string())
    }
}

impl Eq for Answer {}

impl std::hash::Hash for Answer {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (&self.term, &self.constraints).hash(state);
    }
}
