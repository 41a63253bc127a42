//! One answer.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::constraints::{Constraint, Reified};
use crate::convert::ToTerm;
use crate::term::{Any, Error, ErrorKind, Term};

/// A value for the query's variable, or a tuple for several, and the constraints left on it.
///
/// Answers are equal when their terms and constraints are, up to a renaming of their variables.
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
#[derive(Clone, Eq)]
pub struct Answer(pub(crate) Reified);

impl Answer {
    /// The term, without its constraints.
    pub fn term(&self) -> &Term {
        &self.0.term
    }

    /// The term, without its constraints.
    pub fn into_term(self) -> Term {
        self.0.term
    }

    /// What must hold of the term's variables, in canonical order.
    pub fn constraints(&self) -> &[Constraint] {
        &self.0.constraints
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        self.0.looks_like(&other.0)
    }
}

impl Hash for Answer {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

/// The term of an answer without constraints. Any other is the error [`Unbound`](ErrorKind::Unbound), since the term
/// alone would say more than was proved; [`into_term`](Answer::into_term) asks for that.
impl ToTerm for Answer {
    type Kind = Any;

    fn to_term(&self) -> Result<Term, Error> {
        if self.0.constraints.is_empty() {
            return Ok(self.0.term.clone());
        }
        let message: String = format!(
            "the answer `{}` has constraints, which a term cannot bring along; to drop them, call `into_term()`",
            self.0.term.abridged()
        );
        Err(Error::new(ErrorKind::Unbound, message))
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.width().is_some() { f.pad(&self.0.to_string()) } else { self.0.fmt(f) }
    }
}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
