//! The values that a query hands to the Rust code of every relation that it reaches.

use std::any::{Any, type_name};
use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::term::{Error, ErrorKind};

/// One `Arc<T>` for each `T`. The engine only lends them, so whether they survive a panic is up to their owner.
#[derive(Default)]
pub(crate) struct Contexts(AssertUnwindSafe<Vec<Arc<dyn Any + Send + Sync>>>);

impl Contexts {
    pub(crate) const NONE: Self = Self(AssertUnwindSafe(Vec::new()));

    pub(crate) fn set<T: ?Sized + Send + Sync + 'static>(&mut self, value: Arc<T>) {
        self.0.retain(|known| !known.is::<Arc<T>>());
        self.0.push(Arc::new(value));
    }
}

impl Clone for Contexts {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(self.0.clone()))
    }
}

/// A run's contexts, and a flag by which tabling learns that a table may not be kept for later runs.
#[derive(Clone, Default)]
pub(crate) struct RunContexts {
    pub(crate) values: Contexts,
    ran_impure_code: Cell<bool>,
}

impl RunContexts {
    /// Whether impure code has run, or a context has been read, since the last time that this was asked.
    pub(crate) fn take_ran_impure_code(&self) -> bool {
        self.ran_impure_code.take()
    }

    #[inline]
    pub(super) fn note_impure(&self) {
        self.ran_impure_code.set(true);
    }

    /// The query's context of this type.
    #[inline]
    pub(super) fn get<T: ?Sized + 'static>(&self) -> Result<&Arc<T>, Error> {
        self.note_impure();
        self.values.0.iter().find_map(|value| value.downcast_ref()).ok_or_else(|| missing(type_name::<T>()))
    }
}

#[cold]
fn missing(wanted: &str) -> Error {
    let message =
        format!("the query has no context of type `{wanted}`; give `with_context` an `Arc` of just that type");
    Error::new(ErrorKind::NoContext, message)
}
