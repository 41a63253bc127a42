//! What a kind of constraint must say about itself. [`Watcher`] has the part that the machine needs.

use std::fmt;

use rustc_hash::FxHashSet;

use super::{Constraint, KINDS, Projection};
use crate::machine::{Chain, Heap, Machine, Watcher, Word};
use crate::term::{Error, Namer, Term};

/// A record that hangs on variables or stands on the roster. The functions that take a [`Constraint`] get only the
/// variants that the kind has declared.
pub(super) trait Kind: Watcher {
    /// Tells `projection` what it still says of `host`, the unbound variable that it hangs on. `None` after raising an
    /// error.
    fn residuals(self, _: &mut Machine, _host: Word, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// For one that is open on the roster: tells `projection` what no variable of the answer would lead it to.
    fn announce(self, _: &mut Machine, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// The terms that it is about, less those that it has reported through a record that is `seen`.
    fn terms(self, machine: &mut Machine, _seen: &mut FxHashSet<Word>) -> Vec<Word> {
        self.proviso(machine).map(|proviso| proviso.terms).into_iter().collect()
    }

    /// For a goal that waits: a cell that was made when it began to.
    fn birth(self, heap: &Heap) -> Option<Word> {
        self.proviso(heap).map(|proviso| proviso.birth)
    }

    /// For a goal that waits: tells `projection` all of it.
    fn show(self, _: &mut Machine, _: &mut Projection) -> Option<()> {
        Some(())
    }

    /// For one that is open on the roster: the error, if its branch may not end like that.
    fn unfinished(self, _: &mut Machine) -> Option<Error> {
        None
    }

    /// Posts a residual again, on these words for its [terms](Constraint::terms).
    fn post(_: &Constraint, _: &mut Machine, _: &[Word]) -> bool {
        unreachable!("the kind leaves no residual")
    }

    /// Writes a residual as the goal that would post it.
    fn print(_: &Constraint, _: &mut dyn fmt::Write, _: &mut Namer) -> fmt::Result {
        unreachable!("the kind leaves no residual")
    }

    /// A residual in a form that does not depend on how it was posted, after a rank to sort it by.
    fn normalise(constraint: Constraint, _: &mut Namer) -> (u8, Constraint) {
        (0, constraint)
    }

    /// Tells apart residuals that are equal as far as their users can see, and yet mean different things.
    fn origin(_: &Constraint) -> usize {
        0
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
    pub(super) post: fn(&Constraint, &mut Machine, &[Word]) -> bool,
    pub(super) print: fn(&Constraint, &mut dyn fmt::Write, &mut Namer) -> fmt::Result,
    pub(super) normalise: fn(Constraint, &mut Namer) -> (u8, Constraint),
    pub(super) origin: fn(&Constraint) -> usize,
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
            post: K::post,
            print: K::print,
            normalise: K::normalise,
            origin: K::origin,
        }
    }
}

pub(super) fn methods(kind: u32) -> &'static Methods {
    &KINDS[kind as usize]
}

/// A field of a variant of [`Constraint`].
pub(super) trait Part {
    fn terms(&self) -> &[Term];
}

impl Part for Term {
    fn terms(&self) -> &[Term] {
        std::slice::from_ref(self)
    }
}

/// Numbers the kinds, makes their tables, and declares [`Constraint`] with the variants that each lists.
macro_rules! kinds {
    ($($module:ident::$kind:ident => {$($(#[$about:meta])* $variant:ident($($field:ident: $ty:ty),*),)*})+) => {
        enum Number { $($kind),+ }

        $(impl crate::machine::Numbered for $module::$kind {
            const KIND: u32 = Number::$kind as u32;
        })+

        /// What a machine is made with.
        pub(crate) static WATCHERS: &[crate::machine::Behaviour] = &[$(crate::machine::Behaviour::of::<$module::$kind>()),+];
        static KINDS: &[kind::Methods] = &[$(kind::Methods::of::<$module::$kind>()),+];

        /// A condition that an [`Answer`](crate::Answer) puts on its variables.
        ///
        /// Its variables are those of the answer's term, as their [`Var`](crate::Var)s show. Print the answer, not the
        /// constraint, to see them numbered alike.
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Constraint { $($($(#[$about])* $variant($($ty),*),)*)+ }

        impl Constraint {
            fn kind(&self) -> u32 {
                match self { $($(Self::$variant(..) => Number::$kind as u32,)*)+ }
            }

            /// The terms that it is about.
            fn terms(&self) -> Vec<Term> {
                match self { $($(Self::$variant($($field),*) => [$(kind::Part::terms($field)),*].concat(),)*)+ }
            }
        }
    };
}
pub(super) use kinds;
