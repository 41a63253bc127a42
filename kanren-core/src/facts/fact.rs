//! One fact.

use std::fmt;
use std::hash::{Hash, Hasher};

use crate::convert::kind::Of;
use crate::search::{Body, Captured, Fit, Goal};
use crate::term::{Error, ErrorKind, Repr, Site, Term};

/// A fact relation with a ground term in each column, as [`fact!`](crate::fact) makes it.
///
/// ```
/// use kanren_core::prelude::*;
///
/// db_rel!(age(name, years));
///
/// let fact = fact!(age("Ada", 36));
/// assert_eq!(fact.to_string(), r#"age("Ada", 36)"#);
/// assert_eq!((fact.name(), fact.terms()[1].get::<u8>()?), ("age", 36));
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[derive(Clone)]
pub struct Fact {
    pub(crate) relation: &'static Body,
    pub(super) terms: Box<[Term]>,
    /// The `db!` or `fact!` that the fact was written in.
    pub(crate) site: Option<&'static Site>,
}

impl Fact {
    pub(crate) fn new(relation: &'static Body, terms: Box<[Term]>) -> Result<Self, Error> {
        let Some(at) = terms.iter().position(|term| !term.is_ground()) else {
            return Ok(Self { relation, terms, site: None });
        };
        let (name, column, term) = (relation.site.relation, relation.site.variables[at], terms[at].abridged());
        let message = format!("a fact holds no variables, but column `{column}` of `{name}` is `{term}`");
        Err(Error::new(ErrorKind::Unbound, message))
    }

    /// The fact with each term as its column's type would write it, and with `0.0` for `-0.0`, as in a run. A term that
    /// its column refuses goes to `refused`, which may mend the term or give the error.
    #[inline(always)]
    pub(super) fn fitted(mut self, refused: fn(Fit, &mut Term, Error) -> Result<(), Error>) -> Result<Self, Error> {
        for (at, (term, &column)) in self.terms.iter_mut().zip(self.relation.columns).enumerate() {
            if let Some(fit) = column
                && let Err(error) = fit(term)
            {
                refused(fit, term, error).map_err(|error| error.about(self.relation.site.variables[at]))?;
            }
            if term.may_hold_negative_zero() {
                *term = term.map_floats(|value| Repr::Float(if value == 0.0 { 0.0 } else { value }));
            }
        }
        Ok(self)
    }

    /// The name of the relation.
    pub fn name(&self) -> &'static str {
        self.relation.site.relation
    }

    /// The term in each column.
    pub fn terms(&self) -> &[Term] {
        &self.terms
    }

    /// The file and line of the `db!` or `fact!` that it was written in. A loaded fact has none. Facts are equal
    /// wherever they were written.
    pub fn location(&self) -> Option<(&'static str, u32)> {
        self.site.map(|site| (site.file, site.line))
    }
}

/// The fact that makes `goal` hold, not yet fitted to its columns.
pub(super) fn fact(goal: Goal) -> Result<Fact, Error> {
    if !goal.body.is_fact_relation() {
        let name = goal.body.site.relation;
        let subject = if name.is_empty() { "this function".to_owned() } else { format!("`{name}`") };
        let message = format!("{subject} has no facts; `db_rel!` declares a relation that does");
        return Err(Error::new(ErrorKind::Unsupported, message));
    }
    let terms = goal.captures().iter().map(|capture| match &capture.0 {
        Captured::Term(term) => term.clone(),
        _ => unreachable!("a relation captures only its arguments"),
    });
    Fact::new(goal.body, terms.collect())
}

/// The fact that is written at `site`.
pub fn fact_at(site: &'static Site, goal: Goal) -> Result<Fact, Error> {
    let written = Fact { site: Some(site), ..fact(goal)? };
    let advice: &str = "a fact must fit the types of its columns, so change the value or the type in `db_rel!`";
    written.fitted(|_, _, error| Err(error)).map_err(|error| error.advising(advice).at(site))
}

/// Casts `term` to the static type of its column, which the second argument names.
#[inline(always)]
pub fn typed<T>(term: Term, _: Of<T>) -> Term<T> {
    term.cast()
}

impl PartialEq for Fact {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.relation, other.relation) && self.terms == other.terms
    }
}

impl Eq for Fact {}

impl Hash for Fact {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name(), &self.terms).hash(state);
    }
}

impl fmt::Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms: Vec<String> = self.terms.iter().map(Term::to_string).collect();
        f.pad(&format!("{}({})", self.name(), terms.join(", ")))
    }
}

impl fmt::Debug for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
