//! What a kind of constraint must say about itself. [`Watcher`] has the part that the machine needs.
//!
//! The methods serve the making of answers, and committed choice. A [`Projection`] collects the constraints that one
//! answer shows, and a method that writes to it gives `None` after raising an error. Callers hold only a *link*, a
//! [`Chain`] whose first watcher may be of any kind, so they go through the table that [`methods`] gives.

use rustc_hash::FxHashSet;

use super::{KINDS, Projection};
use crate::machine::{Chain, Heap, Machine, Watcher, Word};
use crate::term::Error;

/// A record that hangs on variables or stands in the store.
pub(super) trait Kind: Watcher {
    /// Tells `projection` what the watcher still says of `host`, the unbound variable that it hangs on.
    fn residuals(self, _: &mut Machine, _host: Word, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// For an open watcher in the store: tells `projection` what it could not find from the variables of the answer.
    fn announce(self, _: &mut Machine, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// The terms that the watcher constrains. A record that several watchers share is added to `seen`, and its terms
    /// are given only the first time.
    fn terms(self, machine: &mut Machine, _seen: &mut FxHashSet<Word>) -> Vec<Word> {
        self.residual_goal(machine).map(|residual_goal| residual_goal.terms).into_iter().collect()
    }

    /// For a goal that waits: a cell that was made when it began to wait, whose index tells its age.
    fn birth(self, heap: &Heap) -> Option<Word> {
        self.residual_goal(heap).map(|residual_goal| residual_goal.birth)
    }

    /// For a goal that waits: adds the whole goal to `projection`.
    fn show(self, _: &mut Machine, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// For an open watcher in the store: the error, if a branch may not end while it is open.
    fn unfinished(self, _: &mut Machine) -> Option<Error> {
        None
    }
}

/// The methods of a [`Kind`], for the first watcher of a chain.
pub(super) struct Methods {
    pub(super) residuals: fn(Chain, &mut Machine, Word, &mut Projection) -> Option<()>,
    pub(super) announce: fn(Chain, &mut Machine, &mut Projection) -> Option<()>,
    pub(super) terms: fn(Chain, &mut Machine, &mut FxHashSet<Word>) -> Vec<Word>,
    pub(super) birth: fn(Chain, &Heap) -> Option<Word>,
    pub(super) show: fn(Chain, &mut Machine, &mut Projection) -> Option<()>,
    pub(super) unfinished: fn(Chain, &mut Machine) -> Option<Error>,
}

impl Methods {
    pub(super) const fn of<K: Kind>() -> Self {
        Self {
            residuals: |link, machine, host, projection| link.first::<K>(machine).residuals(machine, host, projection),
            announce: |link, machine, projection| link.first::<K>(machine).announce(machine, projection),
            terms: |link, machine, seen| link.first::<K>(machine).terms(machine, seen),
            birth: |link, heap| link.first::<K>(heap).birth(heap),
            show: |link, machine, projection| link.first::<K>(machine).show(machine, projection),
            unfinished: |link, machine| link.first::<K>(machine).unfinished(machine),
        }
    }
}

pub(super) fn methods(kind: u32) -> &'static Methods {
    &KINDS[kind as usize]
}

/// Numbers the kinds, and makes their tables.
macro_rules! kinds {
    ($($module:ident::$kind:ident,)+) => {
        enum Number { $($kind),+ }

        $(impl crate::machine::Numbered for $module::$kind {
            const KIND: u32 = Number::$kind as u32;
        })+

        /// The table of the kinds' `Watcher` methods, for `Machine::new`.
        pub(crate) static WATCHERS: &[crate::machine::Behaviour] =
            &[$(crate::machine::Behaviour::of::<$module::$kind>()),+];
        static KINDS: &[kind::Methods] = &[$(kind::Methods::of::<$module::$kind>()),+];
    };
}
pub(super) use kinds;
