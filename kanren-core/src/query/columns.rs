//! An answer on its way from the heap to the type that the query asks for.
//!
//! `run!` writes the conversion: `answer` or `proof` without types, and else `get` or `untyped` for each variable.

use super::Answer;
use crate::constraints::{Constraint, Reified};
use crate::machine::{Heap, Word};
use crate::term::{Error, ErrorKind, Site, Term, View};

/// The most columns of an answer that is read without allocating.
const MAX_ATOMS: usize = 4;

/// The values of a query's variables.
pub struct Columns {
    pub(super) values: Values,
    pub(super) site: &'static Site,
}

pub(super) enum Values {
    /// Any answer: the term, a tuple if there are several variables, with its constraints.
    Reified(Reified),
    /// One small atom for each variable. Queries over data give such answers by the million.
    Atoms([Word; MAX_ATOMS]),
}

impl Values {
    /// The `answer` of a query with `count` variables, if each value is an atom that fits in a word.
    #[inline]
    pub(super) fn atoms(heap: &Heap, answer: Word, count: usize) -> Option<Self> {
        let words = if count == 1 { std::slice::from_ref(&answer) } else { heap.all_fields(answer) };
        let mut atoms = [Word::NIL; MAX_ATOMS];
        for (atom, &word) in atoms.get_mut(..count)?.iter_mut().zip(words) {
            *atom = Some(heap.walk(word)).filter(|word| word.extent() == 0)?;
        }
        Some(Self::Atoms(atoms))
    }

    /// About how much memory the values of `count` variables take once they are read.
    pub(super) fn bytes(&self, count: usize) -> usize {
        match self {
            Self::Reified(reified) => reified.bytes,
            Self::Atoms(_) if count == 1 => 0,
            Self::Atoms(_) => Term::node_bytes(count),
        }
    }
}

impl Columns {
    /// The answer as it is.
    pub fn answer(self) -> Result<Answer, Error> {
        let term = match (self.values, self.site.variables.len()) {
            (Values::Reified(reified), _) => return Ok(Answer(reified)),
            (Values::Atoms([only, ..]), 1) => only.export_small(),
            (Values::Atoms(atoms), count) => Term::tuple(atoms[..count].iter().map(|atom| atom.export_small())),
        };
        Ok(Answer(Reified { term, constraints: Vec::new(), bytes: 0 }))
    }

    /// The answer of a query without variables, which has nowhere to show a call that still waits.
    pub fn proof(self) -> Result<Answer, Error> {
        self.check_proved()?;
        self.answer()
    }

    /// Fails if the answer rests on a call that still waits.
    #[inline(always)]
    pub(super) fn check_proved(&self) -> Result<(), Error> {
        match &self.values {
            Values::Reified(reified) if reified.is_provisional() => Err(still_waiting(reified).at(self.site)),
            _ => Ok(()),
        }
    }

    /// The term of a variable without a type, in an answer that has no room for its constraints.
    pub fn untyped(&self, at: usize) -> Result<Term, Error> {
        let term: Term = self.get(at, |term| Ok(term.clone()))?;
        if !term.is_ground() && matches!(&self.values, Values::Reified(reified) if reified.constrains(&term)) {
            let name: &str = self.site.variables[at];
            let message: String = format!(
                "`{name}` has constraints, which only an `Answer` can show; leave all types off the query's variables to \
                 see them, or write `{name}: Term` for the term alone"
            );
            return Err(Error::new(ErrorKind::Unbound, message).at(self.site));
        }
        Ok(term)
    }

    /// The value of one of the query's variables.
    #[inline(always)]
    pub fn get<T>(&self, at: usize, from_term: impl FnOnce(&Term) -> Result<T, Error>) -> Result<T, Error> {
        // Once for each answer is enough.
        if at == 0 {
            self.check_proved()?;
        }
        let names = self.site.variables;
        let term = match &self.values {
            Values::Atoms(atoms) => &atoms[at].export_small(),
            Values::Reified(Reified { term, .. }) => match term.view() {
                View::Tuple(columns) if names.len() > 1 => &columns[at],
                _ => term,
            },
        };
        from_term(term).map_err(|error| self.blame(at, error))
    }

    /// Adds to a conversion's `error` the variable that it is about.
    #[cold]
    fn blame(&self, at: usize, mut error: Error) -> Error {
        let name: &str = self.site.variables[at];
        if error.kind() == ErrorKind::Unbound {
            error = error.advising(&format!(
                "add a goal that binds it, or to read an answer with variables, write `{name}: Term` or give no type"
            ));
        }
        error.about(name).at(self.site)
    }
}

/// A Rust value has no room for the calls that an answer depends on.
#[cold]
fn still_waiting(answer: &Reified) -> Error {
    let name: &str = answer.constraints.iter().find_map(Constraint::waiting_relation).unwrap_or_default();
    let remedy: &str = "bind its arguments, or to see it, read an `Answer` of a query whose variables have no types";
    Error::new(ErrorKind::Unbound, format!("the answer depends on a call of `{name}` that still waits; {remedy}"))
}
