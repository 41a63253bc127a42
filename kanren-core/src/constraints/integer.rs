//! Integer variables, as constraints. The solver is in [`fd`](mod@crate::fd), and this file tells the store and answers
//! how to treat its records:
//!
//! - an [`IntVar`] holds the domain of a variable;
//! - a [`Pending`] is a constraint or a labelling that waits for its list or its range;
//! - a [`NeedsBounds`] marks a constraint that was posted on unbounded variables.

use rustc_hash::FxHashSet;

use super::{Constraint, Kind, Projection};
use crate::fd::label::Variables;
use crate::fd::{IntVar, NeedsBounds, Pending, Residual};
use crate::machine::{Heap, Machine, Watcher, Word, record};
use crate::term::{Error, ErrorKind};

record! {
    /// In the store of a branch whose hidden integers may or may not have values. Its answer shows them all.
    pub(super) struct Undecided {}
}

impl Watcher for IntVar {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        self.bound_to(machine, value)
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.variable(heap).is_var()
    }
}

impl Kind for IntVar {
    fn residuals(self, machine: &mut Machine, _: Word, projection: &mut Projection) -> Option<()> {
        for (rule, operands) in self.rules(machine, &mut projection.seen) {
            projection.keep(machine, &operands, |operands| Constraint::Integer(Residual { rule, operands }))?;
        }
        // The rough cost of the work, for the limits.
        machine.charge(64).then_some(())
    }

    fn terms(self, machine: &mut Machine, seen: &mut FxHashSet<Word>) -> Vec<Word> {
        self.neighbours(machine, seen)
    }

    /// A hidden integer that may run out of values cannot be counted on to satisfy a `!=`.
    fn announce(self, machine: &mut Machine, projection: &mut Projection) -> Option<()> {
        let variable = self.variable(machine);
        if projection.shows_any() && IntVar::find(machine, variable).is_some_and(|x| !x.has_endless_values(machine)) {
            projection.note_finite(variable);
        }
        Some(())
    }
}

impl Watcher for Pending {
    fn wake(self, machine: &mut Machine, _: Word) -> bool {
        self.resume(machine)
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.is_open.get(heap)
    }
}

impl Kind for Pending {
    fn terms(self, machine: &mut Machine, _: &mut FxHashSet<Word>) -> Vec<Word> {
        Self::terms(self, machine)
    }

    fn birth(self, heap: &Heap) -> Option<Word> {
        Self::birth(self, heap).filter(|_| self.is_open.get(heap))
    }

    fn show(self, machine: &mut Machine, _: &mut Projection) -> Option<()> {
        let why = "so it cannot be copied; give the list its length first";
        machine.or_raise(Err(self.stuck(machine, ErrorKind::Unsupported, why)))
    }

    fn unfinished(self, machine: &mut Machine) -> Option<Error> {
        self.complaint(machine)
    }
}

impl Watcher for NeedsBounds {
    fn is_open(self, heap: &Heap) -> bool {
        self.is_unmet(heap)
    }
}

impl Kind for NeedsBounds {}

impl Watcher for Undecided {}

impl Kind for Undecided {
    fn announce(self, machine: &mut Machine, projection: &mut Projection) -> Option<()> {
        let integers = Variables::of_branch(machine).integers;
        integers.into_iter().try_for_each(|integer| projection.show(machine, integer.variable(machine)).map(drop))
    }
}
