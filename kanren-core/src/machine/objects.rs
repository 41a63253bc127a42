//! *Objects*: Rust values that words of the heap refer to, such as closures and errors.
//!
//! The word holds an index into the heap's table of objects, and the collector drops those that no live word refers to.
//! An object's *weight* is the bytes that it counts toward the memory limit.

use std::any::Any;
use std::sync::Arc;

pub(crate) use super::record::Handle;
use super::{Field, Heap, Word, tag};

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

impl<T: Any + Send + Sync> Handle<T> {
    pub(crate) fn new(heap: &mut Heap, value: T) -> Self {
        Self::from_word(heap.keep(Object::new(value)))
    }

    pub(crate) fn of_static(heap: &mut Heap, value: &'static T) -> Self {
        Self::from_word(heap.keep(Object::Static(value)))
    }

    pub(crate) fn get(self, heap: &Heap) -> &T {
        heap.object(self.0).as_any().downcast_ref().expect("the object has the type that it was kept with")
    }

    /// The value, which was kept as a static.
    pub(crate) fn as_static(self, heap: &Heap) -> &'static T {
        heap.static_object(self.0)
    }
}

impl Heap {
    /// A word that keeps `object` alive.
    pub(crate) fn keep(&mut self, object: Object) -> Word {
        self.keep_heavy(object, 0)
    }

    /// As [`keep`](Self::keep), for an object that owns about `bytes` bytes.
    pub(crate) fn keep_heavy(&mut self, object: Object, bytes: usize) -> Word {
        self.objects.add(object, OBJECT_BYTES + bytes)
    }

    /// Counts `bytes` more for an object that has grown.
    pub(crate) fn add_weight(&mut self, object: Word, bytes: usize) {
        self.objects.table[object.index()].1 += bytes;
        self.objects.bytes += bytes;
    }

    /// Counts `bytes` fewer for an object that has shrunk.
    pub(crate) fn remove_weight(&mut self, object: Word, bytes: usize) {
        self.objects.table[object.index()].1 -= bytes;
        self.objects.bytes -= bytes;
    }

    pub(crate) fn object(&self, word: Word) -> &Object {
        debug_assert_eq!(word.tag(), tag::OBJECT);
        &self.objects.table[word.index()].0
    }

    /// The object, which was kept as an [`Object::Static`] of this type.
    pub fn static_object<T: Any>(&self, word: Word) -> &'static T {
        let Object::Static(value) = self.object(word) else { unreachable!("the object is static") };
        value.downcast_ref().expect("the object has the type that it was kept with")
    }

    /// The object, which was kept as an [`Object::Shared`] of this type.
    pub(crate) fn shared_object<T: Any + Send + Sync>(&self, word: Word) -> Arc<T> {
        let Object::Shared(value) = self.object(word) else { unreachable!("the object is shared") };
        Arc::clone(value).downcast().expect("the object has the type that it was kept with")
    }

    /// Whether some word refers to a `T`. Exact just after a collection.
    #[cfg(feature = "parallel")]
    pub(crate) fn holds<T: Any>(&self) -> bool {
        self.objects.table.iter().any(|(object, _)| object.as_any().is::<T>())
    }
}
