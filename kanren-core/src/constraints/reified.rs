//! A term with the constraints on it, copied out of a branch: the form of every answer, and of what `copy_termo`
//! copies.
//!
//! [`Projection`] finds the constraints, and [`simplify`] puts them in canonical form.

use std::fmt;
use std::hash::{Hash, Hasher};

use rustc_hash::FxHashMap;

use super::projection::Purpose;
use super::{Constraint, Projection, simplify};
use crate::fd::impose_types;
use crate::machine::{Hole, Machine, Word};
use crate::term::{Namer, Term, Var};

/// A term with the constraints on its variables, in canonical form. It belongs to no run.
#[derive(Clone)]
pub(crate) struct Reified {
    pub(crate) term: Term,
    pub(crate) constraints: Vec<Constraint>,
    /// About how much memory it owns.
    pub(crate) bytes: usize,
}

impl Reified {
    /// Copies `word` out of the current branch, as its answer. `None` after raising an error.
    pub(crate) fn take(machine: &mut Machine, word: Word) -> Option<Self> {
        Self::project(machine, word, Purpose::Subgoal)
    }

    /// As [`take`](Self::take), for an answer of the query.
    pub(crate) fn take_answer(machine: &mut Machine, word: Word) -> Option<Self> {
        Self::project(machine, word, Purpose::Answer)
    }

    /// As [`take`](Self::take), for a branch that goes on. Residual goals on other variables are left out.
    pub(crate) fn take_part(machine: &mut Machine, word: Word) -> Option<Self> {
        if impose_types(machine) { Self::project(machine, word, Purpose::Copy) } else { None }
    }

    fn project(machine: &mut Machine, word: Word, purpose: Purpose) -> Option<Self> {
        let mut projection = Projection::new(purpose);
        let term = projection.show(machine, word)?;
        if projection.shows_any() || machine.has_loose_ends() {
            projection.complete(machine)?;
        }
        let Projection { exporter, kept, .. } = projection;
        let bytes = exporter.bytes + kept.len() * (size_of::<Constraint>() + Term::node_bytes(2));
        let constraints = if kept.is_empty() { kept } else { simplify::canonical(machine, kept, exporter.variables)? };
        Some(Self { term, constraints, bytes })
    }

    /// Copies the term into the current branch, with new variables under the same constraints. `None` after raising an
    /// error.
    pub(crate) fn restore(&self, machine: &mut Machine) -> Option<Word> {
        let mut variables: FxHashMap<Var, Word> = FxHashMap::default();
        let mut import = |machine: &mut Machine, term: &Term| {
            machine.import_with(term, &mut |machine, hole| match hole {
                Hole::Var(var) => Some(*variables.entry(var.clone()).or_insert_with(|| machine.var())),
                Hole::Wildcard => Some(Word::WILDCARD),
            })
        };
        for constraint in &self.constraints {
            let terms: Vec<Word> =
                constraint.terms().iter().map(|term| import(machine, term)).collect::<Option<_>>()?;
            if !constraint.post(machine, &terms) || !machine.charge(16) {
                return None;
            }
        }
        import(machine, &self.term)
    }

    /// Whether the answer depends on a call that still waits.
    #[inline]
    pub(crate) fn is_provisional(&self) -> bool {
        self.constraints.iter().any(|constraint| constraint.waiting_relation().is_some())
    }

    /// Whether some constraint is on a variable of `part`.
    pub(crate) fn constrains(&self, part: &Term) -> bool {
        !part.variables().is_disjoint(&Term::list(self.constrained_terms()).variables())
    }

    fn constrained_terms(&self) -> Vec<Term> {
        let mut terms: Vec<Term> = Vec::new();
        for constraint in &self.constraints {
            terms.append(&mut constraint.terms());
        }
        terms
    }

    /// The term and those of the constraints as one. Each term compares up to its own renaming of variables, so only
    /// the joined term shows which variables they share.
    fn joined(&self) -> Term {
        Term::list_with_tail(self.constrained_terms(), self.term.clone())
    }

    /// Equality as users see it, where a relation is known by its name.
    pub(crate) fn looks_like(&self, other: &Self) -> bool {
        self.constraints == other.constraints && self.joined() == other.joined()
    }
}

impl PartialEq for Reified {
    fn eq(&self, other: &Self) -> bool {
        self.looks_like(other) && self.constraints.iter().zip(&other.constraints).all(|(a, b)| a.origin() == b.origin())
    }
}

impl Eq for Reified {}

impl Hash for Reified {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.constraints, self.joined()).hash(state);
    }
}

/// `term where constraint, constraint`.
impl fmt::Display for Reified {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut namer = Namer::default();
        namer.write(f, &self.term)?;
        for (at, constraint) in self.constraints.iter().enumerate() {
            f.write_str(if at == 0 { " where " } else { ", " })?;
            constraint.write(f, &mut namer)?;
        }
        Ok(())
    }
}
