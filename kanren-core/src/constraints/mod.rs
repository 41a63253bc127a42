//! Constraints and waiting goals. All of them hang on variables as watchers, so their cost follows the variables that
//! are bound and not the number of constraints.

mod absence;
mod aggregate;
mod conclusion;
mod disequality;
mod minimal;
mod snapshot;
mod sorts;
mod waiting;

pub(crate) use absence::absent;
pub use aggregate::{every, gather, gathered};
pub use conclusion::conclude;
pub(crate) use conclusion::conclude_query;
pub use disequality::differ;
pub use snapshot::Constraint;
pub(crate) use snapshot::{Snapshot, write_constrained};
pub(crate) use sorts::has_sort;
pub use waiting::when_ground;

use crate::machine::{Machine, Watch, Word};

/// Rechecks what hung on `var`, which has just been bound.
pub(crate) fn wake(machine: &mut Machine, var: Word, mut chain: Word) -> bool {
    let value = machine.walk(var);
    if chain.confined_to().is_some_and(|sort| !has_sort(machine, value, sort)) {
        return false;
    }
    while let Some(watcher) = machine.link(chain) {
        let holds = match watcher.watch {
            Watch::Disequality => disequality::wake(machine, value, watcher.words),
            Watch::Absence => absent(machine, watcher.words[0], value),
            Watch::Goal => waiting::wake(machine, value, watcher.words),
            Watch::Integer => crate::fd::wake(machine, value, watcher.words),
        };
        if !holds {
            return false;
        }
        chain = watcher.next;
    }
    true
}

/// Starts the goal under `not!` or `findall!`, which answers only for the constraints that it posts itself.
pub fn open_scope(machine: &mut Machine, []: [Word; 0]) -> bool {
    machine.set(machine.waiting, Word::NIL);
    machine.set(machine.integers, Word::NIL);
    machine.set(machine.scope_start, Word::small(machine.clock.cast_signed()));
    true
}

/// Whether the branch has had integer variables or waiting goals. If not, there is nothing to [`conclude`].
#[inline]
pub(crate) fn has_loose_ends(machine: &Machine) -> bool {
    machine.get(machine.waiting) != Word::NIL || machine.get(machine.integers) != Word::NIL
}
