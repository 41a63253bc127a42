//! `symbolo`, `stringo`, `numbero` and `integero`. The store keeps a variable's sort beside its watchers, and checks it itself.

use std::fmt;

use super::projection::Purpose;
use super::{Constraint, Kind, Projection};
use crate::machine::{Machine, Sort, Values, Watcher, Word, record};
use crate::term::Namer;

record! {
    /// Stands for the sort of any variable.
    pub(super) struct Sorted {}
}

impl Watcher for Sorted {}

impl Kind for Sorted {
    fn residuals(self, machine: &mut Machine, host: Word, projection: &mut Projection) -> Option<()> {
        let Some(sort) = machine.chain_of(host).sort() else { return Some(()) };
        // That an integer variable is a number goes without saying, unless it is to fail on other values later.
        if projection.purpose == Purpose::Answer && machine.chain_of(host).has_domain(Values::Integers) {
            return Some(());
        }
        let constraint = match sort {
            Sort::SYMBOL => Constraint::Symbol,
            Sort::STRING => Constraint::String,
            Sort::NUMBER => Constraint::Number,
            _ => Constraint::IsInteger,
        };
        projection.keep(machine, &[host], |mut terms| constraint(terms.swap_remove(0)))
    }

    fn post(constraint: &Constraint, machine: &mut Machine, terms: &[Word]) -> bool {
        sort_of(constraint).is_some_and(|(sort, _)| machine.confine(terms[0], sort))
    }

    fn print(constraint: &Constraint, out: &mut dyn fmt::Write, namer: &mut Namer) -> fmt::Result {
        let name: &str = sort_of(constraint).map_or("", |(_, name)| name);
        namer.write_call(out, name, &constraint.terms())
    }
}

/// The sort that a constraint confines its variable to, and the relation that does so.
pub(super) fn sort_of(constraint: &Constraint) -> Option<(Sort, &'static str)> {
    match constraint {
        Constraint::Symbol(_) => Some((Sort::SYMBOL, "symbolo")),
        Constraint::String(_) => Some((Sort::STRING, "stringo")),
        Constraint::Number(_) => Some((Sort::NUMBER, "numbero")),
        Constraint::IsInteger(_) => Some((Sort::INTEGER, "integero")),
        _ => None,
    }
}
