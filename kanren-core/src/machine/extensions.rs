//! State that the layers above the machine keep for the length of a run, such as its tables. All branches share it, and
//! backtracking does not undo a change to it.

use std::any::{Any, TypeId};

use super::Root;

/// A layer's state. A run has at most one of each type.
pub(crate) trait Extension: Any + Send {
    /// Shows the collector every word and version that is kept between steps.
    fn visit(&mut self, _: &mut dyn FnMut(Root<'_>)) {}

    /// The memory that counts toward the run's limit.
    fn bytes(&self) -> usize {
        0
    }

    /// Frees what it keeps only for speed, since memory is short.
    fn shed(&mut self) {}

    /// The state for a copy of the machine on another thread. With `None`, the copy starts without this extension.
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        None
    }

    /// Whether the branches that are running are the extension's own, and not the query's.
    fn holds_search(&self) -> bool {
        false
    }
}

/// A branch that reaches this object refers to an extension of its machine, so it cannot move to another.
pub(crate) struct Pinned;

/// Each extension has a place, marked with its type, which stays while it is taken out.
#[derive(Default)]
pub(crate) struct Extensions(Vec<(TypeId, Option<Box<dyn Extension>>)>);

impl Extensions {
    pub(crate) fn get<T: Extension>(&mut self) -> Option<&mut T> {
        self.iter_mut().find_map(|extension| (extension as &mut dyn Any).downcast_mut())
    }

    #[inline]
    pub(crate) fn peek<T: Extension>(&self) -> Option<&T> {
        let (_, place) = self.0.iter().find(|(id, _)| *id == TypeId::of::<T>())?;
        (place.as_deref()? as &dyn Any).downcast_ref()
    }

    /// Takes an extension out, to use it beside the machine. Put it back within the step.
    #[inline(always)]
    pub(crate) fn take<T: Extension>(&mut self) -> Option<Box<T>> {
        let (_, place) = self.0.iter_mut().find(|(id, _)| *id == TypeId::of::<T>())?;
        (place.take()? as Box<dyn Any>).downcast().ok()
    }

    #[inline(always)]
    pub(crate) fn put<T: Extension>(&mut self, extension: Box<T>) {
        match self.0.iter_mut().find(|(id, _)| *id == TypeId::of::<T>()) {
            Some((_, place)) => *place = Some(extension),
            None => self.0.push((TypeId::of::<T>(), Some(extension))),
        }
    }

    /// Whether any extension is running branches of its own, as tabling does for a producer.
    pub(crate) fn hold_search(&self) -> bool {
        self.iter().any(|extension| extension.holds_search())
    }

    /// The extensions for a copy of the machine on another thread.
    #[cfg(feature = "parallel")]
    pub(super) fn duplicate(&self) -> Self {
        Self(self.0.iter().filter_map(|(id, place)| Some((*id, Some(place.as_ref()?.share()?)))).collect())
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &dyn Extension> {
        self.0.iter().filter_map(|(_, place)| place.as_deref())
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut dyn Extension> {
        self.0.iter_mut().filter_map(|(_, place)| place.as_deref_mut())
    }
}
