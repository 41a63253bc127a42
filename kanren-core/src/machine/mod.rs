//! The state of one run. It knows nothing of goals, or of any one kind of constraint.
//!
//! | Part | Holds |
//! |---|---|
//! | [`Heap`] | Terms and records, and the Rust values that they refer to. |
//! | [`Trail`] | What each branch has changed in the heap. |
//! | [`Clock`] | The work done so far, and the limits on it. |
//! | [`Store`] | The constraints that are to wake, and those that a branch must account for. |
//! | [`ExternalRefs`] | The variables that Rust code holds. |
//! | [`Extensions`] | Whatever the layers above keep for a whole run. |
//!
//! A function that only reads takes a `&Heap`. A `&mut Machine` may build, bind and raise errors, but cannot fork.

mod atoms;
mod case;
mod check;
mod clock;
mod collect;
mod compact;
mod export;
mod extensions;
mod external;
mod heap;
mod import;
mod limits;
mod mismatch;
mod objects;
mod outlined;
mod record;
mod region;
mod residual_goal;
mod sort;
mod spare;
mod store;
pub(crate) mod template;
#[cfg(test)]
mod tests;
mod trail;
mod unify;
mod walk;
mod word;

use std::ops::{Deref, DerefMut};

pub use case::{CachedKey, Case};
use clock::Clock;
pub(crate) use collect::{Root, Roots};
pub(crate) use export::Exporter;
use extensions::Extensions;
pub(crate) use extensions::{Extension, Pinned};
use external::ExternalRefs;
pub use heap::Heap;
pub(crate) use import::Hole;
pub use limits::CancelToken;
pub(crate) use limits::Limits;
pub(crate) use objects::{Handle, Object};
pub(crate) use record::{Common, Field, Record, Ref, Slot, record};
pub(crate) use residual_goal::ResidualGoal;
pub(crate) use sort::Sort;
pub(crate) use spare::{Spare, spare};
use store::Store;
pub(crate) use store::{Behaviour, Chain, Numbered, Values, Watcher};
pub use trail::Attempt;
pub(crate) use trail::Version;
use trail::{Stamp, Trail};
pub(crate) use walk::Walk;
pub use word::{Key, Word};
pub(crate) use word::{MAX_ARITY, tag};

use crate::term::{Error, Site};

/// The first cells of the heap never move; the search passes arguments in them.
pub(crate) const REGISTERS: usize = MAX_ARITY;

/// The state of one run.
pub struct Machine {
    heap: Heap,
    trail: Trail,
    pub(crate) clock: Clock,
    store: Store,
    external: ExternalRefs,
    pub(crate) extensions: Extensions,
    collector: collect::Collector,
    scratch: walk::Scratch,
    region: region::Region,
    /// The *fault*: the error that the current branch has raised, if it did not simply fail.
    fault: Option<Error>,
    /// Where the constraint that is being posted was written.
    pub(crate) site: Option<&'static Site>,
    /// Whether anything is to be done before users' code: some branch has had a scope, or the run keeps a journal.
    pub(crate) prepares_users_code: bool,
    /// Whether anything is to be done after users' code: the run is timed, has lent a variable, or keeps a journal.
    pub(crate) checks_users_code: bool,
}

impl Deref for Machine {
    type Target = Heap;

    #[inline(always)]
    fn deref(&self) -> &Heap {
        &self.heap
    }
}

impl DerefMut for Machine {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Heap {
        &mut self.heap
    }
}

impl Machine {
    /// `kinds` has an entry for each [`Numbered`] kind of watcher.
    pub(crate) fn new(limits: Limits, kinds: &'static [Behaviour]) -> Self {
        let (mut heap, mut trail) = (Heap::new(), Trail::new());
        trail.renew_stamp(&mut heap);
        Self {
            store: Store::new(&mut heap, kinds),
            external: ExternalRefs::new(&mut heap),
            collector: collect::Collector::new(limits.max_memory),
            prepares_users_code: false,
            checks_users_code: limits.is_timed(),
            clock: Clock::new(limits),
            extensions: Extensions::default(),
            scratch: walk::Scratch::default(),
            region: region::Region::default(),
            fault: None,
            site: None,
            heap,
            trail,
        }
    }

    /// A copy for another thread, with the same words and versions.
    #[cfg(feature = "parallel")]
    pub(crate) fn duplicate(&self) -> Self {
        Self {
            heap: self.heap.duplicate(),
            trail: self.trail.clone(),
            clock: self.clock.duplicate(),
            store: self.store.clone(),
            external: self.external.duplicate(),
            extensions: self.extensions.duplicate(),
            collector: collect::Collector::new(self.clock.limits.max_memory),
            scratch: walk::Scratch::default(),
            region: region::Region::default(),
            fault: None,
            site: None,
            prepares_users_code: self.prepares_users_code,
            checks_users_code: self.checks_users_code,
        }
    }

    /// Has the run stop when `token` is cancelled.
    #[cfg(feature = "parallel")]
    pub(crate) fn add_token(&mut self, token: CancelToken) {
        self.clock.limits.tokens.push(token);
        self.checks_users_code = true;
    }

    /// Stops the current branch with `error`. An earlier error stays, unless this is a limit. Gives `false`, so that a
    /// check can end with it.
    #[cold]
    pub(crate) fn raise(&mut self, error: Error) -> bool {
        if self.fault.is_none() || error.is_limit() {
            self.fault = Some(error);
        }
        self.clock.ring();
        false
    }

    /// The value, or `None` after raising the error.
    #[inline]
    pub(crate) fn or_raise<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.raise(error)).ok()
    }

    /// Whether an error has been raised.
    #[inline]
    pub fn has_fault(&self) -> bool {
        self.fault.is_some()
    }

    /// Takes back the error that has been raised, if there is one.
    #[inline]
    pub(crate) fn take_fault(&mut self) -> Result<(), Error> {
        self.fault.take().map_or(Ok(()), Err)
    }

    /// Whether an error has been raised, by a test that was only tried to rule a clause out. The error is forgotten,
    /// unless it is a limit.
    #[inline]
    pub fn dismiss_fault(&mut self) -> bool {
        self.fault.take_if(|error| !error.is_limit()).is_some() || self.has_fault()
    }

    /// Runs `post`, which posts the constraint written at `site`. An error of `post` names that site.
    #[inline(always)]
    pub(crate) fn posting(&mut self, site: Option<&'static Site>, post: impl FnOnce(&mut Self) -> bool) -> bool {
        let outer: Option<&Site> = std::mem::replace(&mut self.site, site);
        let holds: bool = post(self);
        self.site = outer;
        holds || site.is_some_and(|site| self.blame(site))
    }

    /// The site of the constraint that is being [posted](Self::posting), for the errors that it may cause later.
    #[inline]
    pub(crate) fn keep_site(&mut self) -> Option<Handle<Site>> {
        self.site.map(|site| Handle::of_static(&mut self.heap, site))
    }

    /// For use after a failure: if an error has been raised, has it name `site`. Gives `false`.
    #[inline]
    pub fn blame(&mut self, site: &'static Site) -> bool {
        if self.has_fault() {
            self.fault = self.fault.take().map(|error| error.at(site));
        }
        false
    }
}
