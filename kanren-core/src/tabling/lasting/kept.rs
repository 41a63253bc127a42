//! One table that belongs to no run. Threads share it, and only its locks and atomics change.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use super::general::Shape;
use super::index::Index;
use super::packed::Packed;
use super::trace::Trace;
use crate::facts::{Db, DbState};
use crate::machine::Word;
use crate::search::Body;
use crate::term::lock;

/// The memory that is counted for a table's places in the cache's lists, and the headers of its allocations.
const OVERHEAD_BYTES: usize = 128;

pub(super) struct Kept {
    pub(super) relation: &'static Body,
    /// The call (see `key`), and the facts that the answers depend on.
    pub(super) key: Box<[Word]>,
    pub(super) trace: Arc<Trace>,
    /// The database that the table was filled from or, once that has gone, the next that has read the table.
    pub(super) origin: Mutex<DbState>,
    pub(super) answers: Packed,
    /// If there may be more answers, the time that the producer took for these.
    pub(super) unfinished: Option<u64>,
    /// Whether the table cost more to keep than to fill (see `admission`).
    pub(super) is_small: bool,
    /// The columns that the call left open, if the table can answer calls that bind them (see `general`).
    pub(super) shape: Option<Shape>,
    /// Indexes of the answers, by their columns. One that is being made, or that there was no time for, is `None`.
    pub(super) indexes: Mutex<Vec<(Shape, Option<Arc<Index>>)>>,
    /// The timestamp of the latest run to read the table. Zero if none has.
    pub(super) used: AtomicU64,
    /// The timestamp that the cache has filed the table under, and its slot there.
    pub(super) filed: AtomicU64,
    pub(super) slot: AtomicU64,
}

impl Kept {
    pub(super) const EMPTY_BYTES: usize = OVERHEAD_BYTES + size_of::<Self>();

    pub(super) fn origin(&self) -> MutexGuard<'_, DbState> {
        lock(&self.origin)
    }

    /// Notes that the run with this `timestamp` reads the table for `db`, so that the cache keeps it longer.
    #[inline]
    pub(super) fn note_use(&self, timestamp: u64, db: Option<&Db>) {
        if self.used.load(Relaxed) < timestamp {
            self.used.store(timestamp, Relaxed);
            if let (Some(db), Ok(mut origin)) = (db, self.origin.try_lock())
                && !origin.is_in_use()
            {
                *origin = db.state();
            }
        }
    }

    /// The index on `columns` of its answers, which the first caller makes as [`Index::new`] does.
    pub(super) fn index(
        &self,
        columns: Shape,
        total: &Arc<AtomicUsize>,
        has_time: impl Fn() -> bool,
    ) -> Option<Arc<Index>> {
        let mut indexes = lock(&self.indexes);
        if let Some((_, index)) = indexes.iter().find(|&&(known, _)| known == columns) {
            return index.clone();
        }
        let place: usize = indexes.len();
        indexes.push((columns, None));
        drop(indexes);
        let index: Option<Arc<Index>> = Index::new(&self.answers, columns, total, has_time).map(Arc::new);
        lock(&self.indexes)[place] = (columns, index.clone());
        index
    }

    /// Orders the tables of one call by how much they tell.
    pub(super) fn progress(&self) -> (bool, usize) {
        (self.unfinished.is_none(), self.answers.len())
    }

    /// Without the trace and the indexes, which count themselves.
    pub(super) fn bytes(&self) -> usize {
        Self::EMPTY_BYTES + size_of_val(&*self.key) + self.answers.bytes()
    }
}
