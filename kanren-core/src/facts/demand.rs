//! The indexes that queries add to a table.
//!
//! A table keeps its own indexes up to date and hands them on to its clones. That leaves out a clone that was made and
//! changed before anyone asked for the index, as when one thread keeps publishing snapshots for others to query. So all
//! a table and all its clones also share the latest [`Draft`] of each index, which is cheap to adapt to a table with
//! nearly the same rows.

use std::sync::{Arc, Mutex, OnceLock};

use super::Row;
use super::index::{Index, NewIndex};
use super::key::Columns;
use super::pages::Pages;
use super::rows::{Rows, VACANT};
use crate::machine::Limits;
use crate::term::{Error, lock, sorting};

/// How many rows go into a new index between two looks at the time.
const BATCH: usize = 2048;
/// The most rows that adapting a draft may change or pass over. Adapting does not look at the time.
const MAX_ADAPTED_ROWS: usize = 1 << 14;
/// A table with this many indexes gets no more on parts of columns, since data can give calls any number of shapes.
const MAX_INDEXES: usize = 32;

#[derive(Default)]
pub(super) struct Demanded {
    list: List,
    drafts: Arc<Mutex<Vec<Draft>>>,
}

/// A linked list that only grows, so queries follow it without a lock.
type List = OnceLock<Box<Entry>>;

struct Entry {
    columns: Columns,
    index: OnceLock<Index>,
    /// All the queries that need the index take turns here, and one that runs out of time leaves its work to the next.
    unfinished: Mutex<Option<Progress>>,
    next: List,
}

impl Entry {
    fn new(columns: Columns, index: OnceLock<Index>, next: List) -> Box<Self> {
        Box::new(Self { columns, index, unfinished: Mutex::new(None), next })
    }
}

impl Demanded {
    fn entries(&self) -> impl Iterator<Item = &Entry> {
        std::iter::successors(self.list.get(), |entry| entry.next.get()).map(|entry| &**entry)
    }

    pub(super) fn has_room_for(&self, columns: Columns) -> bool {
        self.entries().any(|entry| entry.columns == columns) || self.entries().count() < MAX_INDEXES
    }

    /// The index of `rows` on `columns`, which is made if this is the first call for it.
    ///
    /// Making it takes none of a query's steps, which would then depend on the queries before it.
    #[inline]
    pub(super) fn index(&self, rows: &Rows, columns: Columns, limits: &Limits) -> Result<&Index, Error> {
        let mut list = &self.list;
        loop {
            let entry = list.get_or_init(|| Entry::new(columns, OnceLock::new(), List::new()));
            if entry.columns == columns {
                return entry.index.get().map_or_else(|| self.make(entry, rows, limits), Ok);
            }
            list = &entry.next;
        }
    }

    /// Fills in the index of `entry`, from a draft or else batch by batch, and leaves the newest draft for the clones.
    #[cold]
    fn make<'a>(&self, entry: &'a Entry, rows: &Rows, limits: &Limits) -> Result<&'a Index, Error> {
        loop {
            limits.check_time()?;
            let mut unfinished = lock(&entry.unfinished);
            if let Some(index) = entry.index.get() {
                return Ok(index);
            }
            let adapted = || {
                let latest = lock(&self.drafts).iter().find(|draft| draft.columns == entry.columns).cloned();
                latest?.adapted_to(rows)
            };
            let draft: Draft = if unfinished.is_none()
                && let Some(draft) = adapted()
            {
                draft
            } else {
                unfinished.get_or_insert_with(|| Progress::new(rows)).add_batch(rows, entry.columns);
                let Some(Progress { index, hashes, .. }) = unfinished.take_if(|it| it.next.is_none()) else { continue };
                let (stamps, hashes) = (rows.stamps.clone(), Pages::from_items(0, &hashes));
                Draft { columns: entry.columns, index: index.finish(rows.removed), stamps, hashes }
            };
            entry.index.get_or_init(|| draft.index.clone());
            let mut drafts = lock(&self.drafts);
            drafts.retain(|draft| draft.columns != entry.columns);
            drafts.push(draft);
        }
    }

    /// Changes every finished index, and forgets the others.
    pub(super) fn update(&mut self, update: impl Fn(&mut Index, Columns)) {
        let mut list = &mut self.list;
        while let Some(entry) = list.get_mut() {
            match entry.index.get_mut() {
                Some(index) => update(index, entry.columns),
                None => entry.unfinished = Mutex::new(None),
            }
            list = &mut entry.next;
        }
    }
}

impl Clone for Demanded {
    fn clone(&self) -> Self {
        let mut list = List::new();
        for entry in self.entries() {
            if let Some(index) = entry.index.get() {
                list = Entry::new(entry.columns, index.clone().into(), list).into();
            }
        }
        Self { list, drafts: Arc::clone(&self.drafts) }
    }
}

/// An index that is being made from nothing.
struct Progress {
    index: NewIndex,
    /// The hash of each row so far, for the draft.
    hashes: Vec<u32>,
    /// The first row that the index does not have yet.
    next: Option<Row>,
}

impl Progress {
    fn new(rows: &Rows) -> Self {
        Self { index: NewIndex::new(rows.end()), hashes: vec![0; rows.end()], next: rows.first() }
    }

    fn add_batch(&mut self, rows: &Rows, columns: Columns) {
        for _ in 0..BATCH {
            let Some(row) = self.next else { return };
            let hash: u32 = columns.hash_row(rows.get(row));
            self.index.add(hash, row);
            (self.hashes[row as usize], self.next) = (hash, rows.order.next(row));
        }
    }
}

/// An index, with enough about its rows to adapt it to others. It keeps no term alive.
#[derive(Clone)]
struct Draft {
    columns: Columns,
    index: Index,
    /// For each row, when it was added, and its hash. Rows with equal stamps hold the same fact.
    stamps: Pages<u64>,
    hashes: Pages<u32>,
}

impl Draft {
    /// The draft for `rows`, unless too many differ. Each row whose stamp differs is taken out of its old chain, and
    /// put into its new one in the order of stamps, which is that of insertion.
    fn adapted_to(mut self, rows: &Rows) -> Option<Self> {
        let stamps = &rows.stamps;
        let mut changed: Vec<Row> = self.stamps.differences(stamps, MAX_ADAPTED_ROWS)?;
        let mut edited: Vec<u32> = Vec::new();
        for &row in changed.iter().filter(|&&row| self.stamps.item(row) != VACANT) {
            self.index.remove(self.hashes.item(row), row);
            edited.push(self.hashes.item(row));
        }
        changed.retain(|&row| stamps.item(row) != VACANT);
        sorting::sort_by_key(&mut changed, |&row| stamps.item(row));
        let mut rows_left = MAX_ADAPTED_ROWS;
        for row in changed {
            let (hash, mut successor) = (self.columns.hash_row(rows.get(row)), None);
            *self.hashes.item_mut(row) = hash;
            for later in self.index.backwards(hash).take_while(|&other| stamps.item(other) > stamps.item(row)) {
                (successor, rows_left) = (Some(later), rows_left.checked_sub(1)?);
            }
            match successor {
                Some(successor) => self.index.add_before(successor, hash, row),
                None => self.index.add(hash, row),
            }
            edited.push(hash);
        }
        // The chains that changed need new versions (see `version`).
        let now: u64 = rows.tick();
        edited.into_iter().for_each(|hash| self.index.note_edit(hash, now));
        Some(Self { stamps: stamps.clone(), ..self })
    }
}
