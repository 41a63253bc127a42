//! A list of what a run has read, which must not grow with how often it reads the same.
//!
//! Kept tables use it to note what they depend on. Noting too much is safe: a table is then only dropped sooner.

use std::hash::Hash;

use rustc_hash::FxHashSet;

/// A shorter log is not worth thinning.
const FIRST_ROOM: usize = 512;

pub(crate) trait Entry {
    /// What is equal for repeats.
    fn key(&self) -> impl Hash + Eq + use<Self>;

    /// Makes the entry cover more, such as a whole relation for one of its keys, so that more entries are repeats.
    fn widen(&mut self);
}

/// Adding an entry is a push. Repeats are dropped whenever the log has grown fourfold.
pub(crate) struct Log<T> {
    pub(crate) entries: Vec<T>,
    /// The length at which repeats are next dropped.
    room: usize,
    /// Past this many distinct entries, all are widened.
    most: usize,
}

impl<T: Entry> Log<T> {
    /// A log that takes a small part of `max_memory`.
    pub(crate) fn new(max_memory: usize) -> Self {
        Self { entries: Vec::new(), room: FIRST_ROOM, most: FIRST_ROOM.max(max_memory / 32 / size_of::<T>()) }
    }

    #[inline]
    pub(crate) fn push(&mut self, entry: T) {
        if self.entries.len() >= self.room {
            self.thin();
        }
        self.entries.push(entry);
    }

    #[cold]
    fn thin(&mut self) {
        self.drop_repeats();
        if self.entries.len() > self.most {
            self.entries.iter_mut().for_each(T::widen);
            self.drop_repeats();
        }
        let length: usize = self.entries.len();
        self.room = (4 * length).min(2 * length.max(self.most)).max(FIRST_ROOM);
    }

    fn drop_repeats(&mut self) {
        let mut seen = FxHashSet::with_capacity_and_hasher(self.entries.len(), <_>::default());
        self.entries.retain(|entry| seen.insert(entry.key()));
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<T>() * self.entries.capacity()
    }
}
