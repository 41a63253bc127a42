//! The constraints that an answer may not leave on an unbounded variable: `fd::count`, `dot`, `disjoint` and
//! `cumulative`. A later goal may still give the bounds, so posting one only leaves a note for the end of the branch.

use super::variable::IntVar;
use crate::machine::{Handle, Heap, Machine, Word, record};
use crate::term::{Error, ErrorKind, Site};

record! {
    /// In the store, for a constraint that had unbounded variables when it was posted.
    pub(crate) struct NeedsBounds {
        /// A list of those.
        variables: Word,
        name: Handle<&'static str>,
        site: Option<Handle<Site>>,
    }
}

impl NeedsBounds {
    /// Notes the unbounded ones among the `operands` of the constraint with this `name`.
    pub(super) fn note(machine: &mut Machine, name: &'static str, operands: &[Word]) {
        let is_unbounded = |&operand: &Word| !IntVar::bounds_of(machine, machine.walk(operand)).is_bounded();
        let unbounded: Vec<Word> = operands.iter().copied().filter(is_unbounded).collect();
        if !unbounded.is_empty() {
            let (variables, name) = (machine.list(&unbounded, Word::NIL), Handle::new(machine, name));
            let site: Option<Handle<Site>> = machine.keep_site();
            machine.add_to_store(Self { variables, name, site });
        }
    }

    pub(crate) fn is_unmet(self, heap: &Heap) -> bool {
        heap.items(self.variables).any(|variable| !IntVar::bounds_of(heap, variable).is_bounded())
    }

    /// `false` after raising an error, for the oldest constraint of this branch that still has an unbounded variable.
    pub(crate) fn check_all(machine: &mut Machine) -> bool {
        let unmet: Option<Self> = machine.stored().only(machine).filter(|own: &Self| own.is_unmet(machine)).last();
        unmet.is_none_or(|Self { name, site, .. }| {
            let message: String =
                format!("`{}` needs a range for each variable, as in `fd!(x in 0..=9)`", name.get(machine));
            let site: Option<&Site> = site.map(|site| site.as_static(machine));
            machine.posting(site, |machine| machine.raise(Error::new(ErrorKind::Unbound, message)))
        })
    }
}
