//! `symbolo`, `numbero` and `stringo`. The store keeps a variable's sort beside its watchers, and checks it itself.

use std::fmt;

use super::{Constraint, Kind, Projection};
use crate::machine::{Machine, Sort, Watcher, Word, record};
use crate::term::Namer;

record! {
    /// Stands for the sort of any variable.
    pub(super) struct Sorted {}
}

impl Watcher for Sorted {}

impl Kind for Sorted {
    fn residuals(self, machine: &mut Machine, host: Word, projection: &mut Projection) -> Option<()> {
        let Some(sort) = machine.chain_of(host).sort() else { return Some(()) };
        let constraint = [Constraint::Symbol, Constraint::Number, Constraint::String][sort as usize - 1];
        projection.keep(machine, &[host], |mut terms| constraint(terms.swap_remove(0)))
    }

    fn post(constraint: &Constraint, machine: &mut Machine, terms: &[Word]) -> bool {
        sort_of(constraint).is_some_and(|sort| machine.confine(terms[0], sort))
    }

    fn print(constraint: &Constraint, out: &mut dyn fmt::Write, namer: &mut Namer) -> fmt::Result {
        let name = sort_of(constraint).map_or("", |sort| ["symbolo", "numbero", "stringo"][sort as usize - 1]);
        namer.write_call(out, name, &constraint.terms())
    }
}

pub(super) fn sort_of(constraint: &Constraint) -> Option<Sort> {
    match constraint {
        Constraint::Symbol(_) => Some(Sort::Symbol),
        Constraint::Number(_) => Some(Sort::Number),
        Constraint::String(_) => Some(Sort::String),
        _ => None,
    }
}
