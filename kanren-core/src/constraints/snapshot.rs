//! A term with the constraints on it, copied out of a branch.

use std::fmt;

use rustc_hash::{FxHashMap, FxHashSet};

use super::minimal::{self, Found};
use super::{absent, differ, disequality, has_sort};
use crate::fd::{Residual, Unknown};
use crate::machine::{Exporter, Hole, Machine, Sort, Watch, Word};
use crate::term::{Namer, Term, Var, View};

/// A condition that an [`Answer`](crate::Answer) puts on its variables.
///
/// Its variables are those of the answer's term, as their [`Var`]s show. Print the answer, not the constraint, to see
/// them numbered alike.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constraint {
    /// `left != right`. When it takes several equalities to break it, the sides are tuples.
    Differ(Term, Term),
    /// `symbolo(variable)`.
    Symbol(Term),
    /// `numbero(variable)`.
    Number(Term),
    /// `stringo(variable)`.
    String(Term),
    /// `absento(term, variable)`.
    Absent(Term, Term),
    /// An `fd!` goal, or a relation of [`fd`](mod@crate::fd). It may bring variables that the term does not have.
    Integer(Residual),
}

impl Constraint {
    pub(super) fn of_sort(sort: Sort, variable: Term) -> Self {
        match sort {
            Sort::Symbol => Self::Symbol(variable),
            Sort::Number => Self::Number(variable),
            Sort::String => Self::String(variable),
        }
    }

    pub(super) fn write(&self, out: &mut dyn fmt::Write, namer: &mut Namer) -> fmt::Result {
        let (pieces, end): (&[(&str, &Term)], _) = match self {
            Self::Integer(residual) => return residual.write(out, namer),
            Self::Differ(left, right) => (&[("", left), (" != ", right)], ""),
            Self::Symbol(variable) => (&[("symbolo(", variable)], ")"),
            Self::Number(variable) => (&[("numbero(", variable)], ")"),
            Self::String(variable) => (&[("stringo(", variable)], ")"),
            Self::Absent(needle, variable) => (&[("absento(", needle), (", ", variable)], ")"),
        };
        for (before, term) in pieces {
            out.write_str(before)?;
            namer.write(out, term)?;
        }
        out.write_str(end)
    }
}

/// It prints with its own variables numbered from `_0`.
impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &mut Namer::default())
    }
}

/// Writes `term where constraint, constraint`.
pub(crate) fn write_constrained(out: &mut dyn fmt::Write, term: &Term, constraints: &[Constraint]) -> fmt::Result {
    let mut namer = Namer::default();
    namer.write(out, term)?;
    for (at, constraint) in constraints.iter().enumerate() {
        out.write_str(if at == 0 { " where " } else { ", " })?;
        constraint.write(out, &mut namer)?;
    }
    Ok(())
}

/// A term with the constraints on its variables, in canonical form. It belongs to no run.
pub(crate) struct Snapshot {
    pub(crate) term: Term,
    pub(crate) constraints: Vec<Constraint>,
    /// About how much memory it takes.
    pub(crate) bytes: usize,
}

impl Snapshot {
    /// Copies `word` out of the current branch. `None` after raising an error.
    pub(crate) fn take(machine: &mut Machine, word: Word) -> Option<Self> {
        let mut exporter = Exporter::default();
        let term = exporter.export(machine, word)?;
        let integers = Residual::all(machine, &mut exporter)?;
        let mut found = Found { shown: exporter.variables.len(), ..Found::default() };
        for at in 0..found.shown {
            let var = exporter.variables[at].0;
            let mut chain = machine.chain_of(var);
            found.sorts.push(chain.confined_to());
            let integer = Unknown::find(machine, var);
            while let Some(watcher) = machine.link(chain) {
                chain = watcher.next;
                // Each side may be too small to be charged for, and there can be millions.
                machine.charge(16).then_some(())?;
                if watcher.watch == Watch::Absence {
                    found.absences.push((exporter.export(machine, watcher.words[0])?, at));
                } else if watcher.watch == Watch::Disequality
                    && integer.is_none_or(|integer| integer.may_be(machine, machine.walk(watcher.words[0])))
                    && let Some([left, right]) = disequality::sides(machine, var, watcher.words)
                {
                    found.disequalities.push([exporter.export(machine, left)?, exporter.export(machine, right)?]);
                }
            }
        }
        let mut constraints = if found.is_empty() {
            Vec::new()
        } else {
            let variables = exporter.variables.into_iter().map(|(_, var)| var).collect();
            let minimal = minimal::canonical(found, variables, machine.limits.clone());
            machine.or_raise(minimal)?
        };
        if !integers.is_empty() {
            let variables: FxHashSet<&Var> = integers.iter().flat_map(Residual::variables).collect();
            let is_integer = |term: &Term| matches!(term.view(), View::Var(var) if variables.contains(var));
            constraints.retain(|constraint| !matches!(constraint, Constraint::Number(term) if is_integer(term)));
            constraints.extend(integers.into_iter().map(Constraint::Integer));
        }
        Some(Self { term, constraints, bytes: exporter.bytes })
    }

    /// Terms and constraints compare up to renaming one by one, so it takes their text to tie their variables together.
    pub(crate) fn text(&self) -> String {
        let mut text = String::new();
        write_constrained(&mut text, &self.term, &self.constraints).expect("a string takes any text");
        text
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
            let mut confine = |variable, sort| import(machine, variable).map(|word| has_sort(machine, word, sort));
            let holds = match constraint {
                Constraint::Symbol(variable) => confine(variable, Sort::Symbol)?,
                Constraint::Number(variable) => confine(variable, Sort::Number)?,
                Constraint::String(variable) => confine(variable, Sort::String)?,
                Constraint::Integer(residual) => residual.post(machine, &mut import),
                Constraint::Differ(left, right) => {
                    let sides = [import(machine, left)?, import(machine, right)?];
                    differ(machine, sides)
                }
                Constraint::Absent(needle, variable) => {
                    let (needle, variable) = (import(machine, needle)?, import(machine, variable)?);
                    absent(machine, needle, variable)
                }
            };
            holds.then_some(())?;
        }
        import(machine, &self.term)
    }
}
