//! Rust values that a run holds: objects, which heap words refer to, and extensions, which last the whole run.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::{Machine, Root, Word, tag};

/// What a small object is taken to weigh, with its place in the table.
const OBJECT_BYTES: usize = 96;

/// A Rust value that the heap can refer to. It holds no words.
#[derive(Clone)]
pub(crate) enum Object {
    Static(&'static (dyn Any + Send + Sync)),
    Shared(Arc<dyn Any + Send + Sync>),
}

impl Object {
    pub(crate) fn new(value: impl Any + Send + Sync) -> Self {
        Self::Shared(Arc::new(value))
    }

    pub(crate) fn as_any(&self) -> &(dyn Any + Send + Sync) {
        match self {
            Self::Static(value) => *value,
            Self::Shared(value) => &**value,
        }
    }
}

/// A branch that reaches this object refers to an extension of its machine, so it cannot move to another.
pub(crate) struct Pinned;

#[derive(Clone, Default)]
pub(super) struct Objects {
    /// Each with its weight in bytes.
    pub(super) table: Vec<(Object, usize)>,
    pub(super) bytes: usize,
}

impl Objects {
    pub(super) fn add(&mut self, object: Object, bytes: usize) -> Word {
        self.table.push((object, bytes));
        self.bytes += bytes;
        Word::pointer(tag::OBJECT, self.table.len() - 1)
    }
}

/// State that a higher layer keeps for the length of a run. There is at most one of each type.
pub(crate) trait Extension: Any + Send {
    /// Shows the collector every word and version that is kept between steps.
    fn visit(&mut self, _: &mut dyn FnMut(Root<'_>)) {}

    /// The memory that counts toward the run's limit.
    fn bytes(&self) -> usize {
        0
    }

    /// The same for a copy of the machine on another thread, if it is not one to start afresh there.
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        None
    }

    /// Whether the branches that are running are the extension's own, and not the query's.
    fn holds_search(&self) -> bool {
        false
    }
}

/// Each extension has a place, marked with its type, which stays while it is taken out.
#[derive(Default)]
pub(super) struct Extensions(Vec<(TypeId, Option<Box<dyn Extension>>)>);

impl Extensions {
    #[cold]
    pub(super) fn add(&mut self, extension: Box<dyn Extension>) {
        self.0.push(((&*extension as &dyn Any).type_id(), Some(extension)));
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = &dyn Extension> {
        self.0.iter().filter_map(|(_, place)| place.as_deref())
    }

    pub(super) fn iter_mut(&mut self) -> impl Iterator<Item = &mut dyn Extension> {
        self.0.iter_mut().filter_map(|(_, place)| place.as_deref_mut())
    }
}

impl Machine {
    /// A word that keeps `object` alive.
    pub(crate) fn keep(&mut self, object: Object) -> Word {
        self.keep_heavy(object, 0)
    }

    /// As [`keep`](Self::keep), for an object that owns about `bytes` bytes.
    pub(crate) fn keep_heavy(&mut self, object: Object, bytes: usize) -> Word {
        self.objects.add(object, OBJECT_BYTES + bytes)
    }

    pub(crate) fn object(&self, word: Word) -> &Object {
        debug_assert_eq!(word.tag(), tag::OBJECT);
        &self.objects.table[word.index()].0
    }

    /// The object, which was kept as an [`Object::Static`] of this type.
    pub(crate) fn static_object<T: Any>(&self, word: Word) -> &'static T {
        let Object::Static(value) = self.object(word) else { unreachable!("the object is static") };
        value.downcast_ref().expect("the object has the type that it was kept with")
    }

    /// The object, which was kept as an [`Object::Shared`] of this type.
    pub(crate) fn shared_object<T: Any + Send + Sync>(&self, word: Word) -> Arc<T> {
        let Object::Shared(value) = self.object(word) else { unreachable!("the object is shared") };
        Arc::clone(value).downcast().expect("the object has the type that it was kept with")
    }

    /// The extension of this type, if the run has one.
    pub(crate) fn extension<T: Extension>(&mut self) -> Option<&mut T> {
        self.extensions.iter_mut().find_map(|extension| (extension as &mut dyn Any).downcast_mut())
    }

    /// Takes an extension out, to use it beside the machine. Put it back within the step.
    #[inline(always)]
    pub(crate) fn take_extension<T: Extension>(&mut self) -> Option<Box<T>> {
        let (_, place) = self.extensions.0.iter_mut().find(|(id, _)| *id == TypeId::of::<T>())?;
        (place.take()? as Box<dyn Any>).downcast().ok()
    }

    /// Whether an extension has taken the search over for its own work.
    pub(crate) fn is_borrowed(&self) -> bool {
        self.extensions.iter().any(|extension| extension.holds_search())
    }

    #[inline(always)]
    pub(crate) fn put_extension<T: Extension>(&mut self, extension: Box<T>) {
        match self.extensions.0.iter_mut().find(|(id, _)| *id == TypeId::of::<T>()) {
            Some((_, place)) => *place = Some(extension),
            None => self.extensions.add(extension),
        }
    }
}
