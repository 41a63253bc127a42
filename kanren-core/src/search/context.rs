//! The values that a query hands to the Rust code of every relation that it reaches.

use std::any::{Any, TypeId, type_name};
use std::cell::Cell;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use crate::machine::{Extension, Machine};
use crate::term::{Error, ErrorKind};

/// One `Arc<T>` for each `T`. The engine only lends them, so whether they survive a panic is up to their owner.
pub(crate) struct Contexts(AssertUnwindSafe<Vec<(TypeId, Arc<dyn Any + Send + Sync>)>>);

impl Contexts {
    pub(crate) const NONE: Self = Self(AssertUnwindSafe(Vec::new()));

    pub(crate) fn set<T: ?Sized + Send + Sync + 'static>(&mut self, value: Arc<T>) {
        self.0.retain(|(id, _)| *id != TypeId::of::<T>());
        self.0.push((TypeId::of::<T>(), Arc::new(value)));
    }

    pub(crate) fn install(&self, machine: &mut Machine) {
        if !self.0.is_empty() {
            machine.extensions.put(Box::new(RunContexts { contexts: self.clone(), was_read: false.into() }));
        }
    }
}

impl Clone for Contexts {
    fn clone(&self) -> Self {
        Self(AssertUnwindSafe(self.0.clone()))
    }
}

#[derive(Clone)]
struct RunContexts {
    contexts: Contexts,
    was_read: Cell<bool>,
}

impl Extension for RunContexts {
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(self.clone()))
    }
}

impl Machine {
    /// Whether a context has been read since the last time that this was asked.
    pub(crate) fn take_context_read(&self) -> bool {
        self.extensions.peek::<RunContexts>().is_some_and(|run| run.was_read.take())
    }

    /// The query's context of this type.
    #[inline]
    pub(super) fn context<T: ?Sized + 'static>(&self) -> Result<&Arc<T>, Error> {
        let found = self.extensions.peek::<RunContexts>().and_then(|run| {
            run.was_read.set(true);
            run.contexts.0.iter().find(|(id, _)| *id == TypeId::of::<T>())?.1.downcast_ref()
        });
        found.ok_or_else(|| missing(type_name::<T>()))
    }
}

#[cold]
fn missing(wanted: &str) -> Error {
    let message =
        format!("the query has no context of type `{wanted}`; give `with_context` an `Arc` of just that type");
    Error::new(ErrorKind::NoContext, message)
}
