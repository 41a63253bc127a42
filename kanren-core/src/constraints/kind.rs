//! What a kind of constraint must say about itself. [`Watcher`] has the part that the machine needs.

use rustc_hash::FxHashSet;

use super::{KINDS, Projection};
use crate::machine::{Chain, Heap, Machine, Watcher, Word};
use crate::term::Error;

/// A record that hangs on variables or stands in the store.
pub(super) trait Kind: Watcher {
    /// Tells `projection` what it still says of `host`, the unbound variable that it hangs on. `None` after raising an
    /// error.
    fn residuals(self, _: &mut Machine, _host: Word, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// For one that is open in the store: tells `projection` what no variable of the answer would lead it to.
    fn announce(self, _: &mut Machine, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// The terms that it is about, less those that it has reported through a record that is `seen`.
    fn terms(self, machine: &mut Machine, _seen: &mut FxHashSet<Word>) -> Vec<Word> {
        self.residual_goal(machine).map(|residual_goal| residual_goal.terms).into_iter().collect()
    }

    /// For a goal that waits: a cell that was made when it began to.
    fn birth(self, heap: &Heap) -> Option<Word> {
        self.residual_goal(heap).map(|residual_goal| residual_goal.birth)
    }

    /// For a goal that waits: tells `projection` all of it.
    fn show(self, _: &mut Machine, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// For one that is open in the store: the error, if its branch may not end like that.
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

        /// What a machine is made with.
        pub(crate) static WATCHERS: &[crate::machine::Behaviour] = &[$(crate::machine::Behaviour::of::<$module::$kind>()),+];
        static KINDS: &[kind::Methods] = &[$(kind::Methods::of::<$module::$kind>()),+];
    };
}
pub(super) use kinds;
