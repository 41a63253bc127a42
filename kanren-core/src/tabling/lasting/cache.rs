//! What the clones of a `Tables` share: the kept tables, and the order in which they are to go.
//!
//! One call may have a table for each of many databases, and a look-up must not try them all. So a call has three
//! *slots* for a database: one that it shares with all others, one for its line of updates, and one for its very state.
//! A table goes in the first that is free. With one database and no old snapshots, that is always the shared one.
//!
//! A table is *stale* once its trace fails and its *origin*, the state of the database that it was filled or last read
//! for, is gone. Writes tell the cache nothing, so runs *sweep* for stale tables, in proportion to their own work.
//!
//! A look-up locks one shard. Every change goes through a [`Change`], which holds the lock on the order of use.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, RwLock};

use rustc_hash::FxHashMap;

use super::admission::Admission;
use super::general::Shape;
use super::kept::Kept;
use super::key::hash_key;
use super::trace::{RunFacts, Trace};
use crate::facts::{Db, Place};
use crate::machine::Word;
use crate::search::Body;
use crate::term::lock;

const DEFAULT_CAPACITY: usize = 256 << 20;
const SHARDS: usize = 32;
/// Of the runs that hand nothing over, one in this many sweeps, and gets as much credit.
const SWEEP_INTERVAL: u64 = 16;
/// The most credit that is saved for a later sweep, which bounds what one run pays for others.
const MAX_SAVED_CREDIT: isize = 1 << 14;

#[derive(Default)]
pub(super) struct Cache {
    /// The tables, by slot.
    shards: [Shard; SHARDS],
    /// Whether any table has gone in another slot than the shared one.
    has_private_slots: AtomicBool,
    /// The last *timestamp* that a change has drawn. Runs and tables draw them, to tell which came later.
    clock: AtomicU64,
    /// How often the cache has been cleared.
    pub(super) clearings: AtomicU64,
    /// The memory of all traces and indexes, which may outlive their tables.
    pub(super) weight: Arc<AtomicUsize>,
    pub(super) admission: Admission,
    /// For each relation, which columns its general tables have left open (see `general`).
    shapes: RwLock<Vec<(&'static Body, Shape)>>,
    lru: Mutex<LruIndex>,
}

/// Its lock is on a cache line of its own, and is held for one look-up or one change.
#[derive(Default)]
#[repr(align(128))]
struct Shard(RwLock<FxHashMap<u64, Arc<Kept>>>);

#[repr(align(128))]
struct LruIndex {
    /// By timestamp and address. Readers only mark a table, so it is filed anew when its old timestamp comes up.
    by_use: BTreeMap<(u64, usize), Arc<Kept>>,
    bytes: usize,
    capacity: usize,
    sweep: Sweep,
}

#[derive(Default)]
struct Sweep {
    /// Where in `by_use` the sweep goes on.
    next: (u64, usize),
    /// The [place](Db::place) of the last database, and how many tables are yet to be checked against it.
    db: Place,
    left: usize,
    /// How many tables, reads and callees the sweep may look at. A long trace leaves a debt.
    credit: isize,
}

impl Default for LruIndex {
    fn default() -> Self {
        Self { by_use: BTreeMap::new(), bytes: 0, capacity: DEFAULT_CAPACITY, sweep: Sweep::default() }
    }
}

/// The slots of a call with this `hash` for one database: the shared one, that of its line, and that of its very state.
fn slots(hash: u64, Place { line, update }: Place) -> [u64; 3] {
    [hash, hash_key(&[Word(hash), Word(line)]), hash_key(&[Word(hash), Word(line), Word(update)])]
}

fn place_of(facts: &RunFacts) -> Place {
    facts.db.as_deref().map(Db::place).unwrap_or_default()
}

impl Cache {
    /// A timestamp for a run. Nothing shared is written, so threads may tie, which only blurs the order of dropping.
    pub(super) fn timestamp(&self) -> u64 {
        thread_local!(static LATEST: Cell<u64> = const { Cell::new(0) });
        let timestamp: u64 = LATEST.get().max(self.clock.load(Relaxed)) + 1;
        LATEST.set(timestamp);
        timestamp
    }

    fn shard(&self, slot: u64) -> &RwLock<FxHashMap<u64, Arc<Kept>>> {
        &self.shards[(slot >> 32) as usize % SHARDS].0
    }

    #[inline]
    fn get(&self, slot: u64) -> Option<Arc<Kept>> {
        self.shard(slot).read().unwrap_or_else(PoisonError::into_inner).get(&slot).cloned()
    }

    /// A table for the call with this `key` whose trace `holds` for `facts`.
    #[inline]
    pub(super) fn find(
        &self,
        key: &[Word],
        facts: &mut RunFacts,
        holds: impl Fn(&Trace, &mut RunFacts) -> Option<bool>,
    ) -> Option<Arc<Kept>> {
        let (hash, place) = (hash_key(key), place_of(facts));
        let mut serving =
            |slot: u64| self.get(slot).filter(|kept| *kept.key == *key && holds(&kept.trace, facts) == Some(true));
        if self.has_private_slots.load(Relaxed) {
            slots(hash, place).into_iter().rev().find_map(serving)
        } else {
            serving(hash)
        }
    }

    /// The shapes that general tables of `relation` have had.
    pub(super) fn shapes(&self, relation: &Body) -> Vec<Shape> {
        let shapes = self.shapes.read().unwrap_or_else(PoisonError::into_inner);
        shapes.iter().filter(|&&(owner, _)| std::ptr::eq(owner, relation)).map(|&(_, shape)| shape).collect()
    }

    /// Keeps the `tables` that a run has filled from `facts`, unless there have been more `clearings` since it started.
    /// The last of them counts as the most recently used.
    pub(super) fn add(&self, clearings: u64, facts: &mut RunFacts, tables: impl Iterator<Item = Kept>) {
        let mut change: Change<'_> = Change::new(self, lock(&self.lru));
        if self.clearings.load(Relaxed) == clearings {
            let mut credit: usize = 0;
            for kept in tables {
                credit += 1 + kept.trace.bytes() / 64;
                change.add(kept, facts);
            }
            change.sweep(facts, credit as isize);
        }
    }

    /// Ends a run that has no tables to add. Now and then such a run sweeps.
    #[inline]
    pub(super) fn pass(&self, facts: &mut RunFacts) {
        thread_local!(static RUNS: Cell<u64> = const { Cell::new(0) });
        if RUNS.replace(RUNS.get() + 1).is_multiple_of(SWEEP_INTERVAL)
            && let Ok(lru) = self.lru.try_lock()
        {
            Change::new(self, lru).sweep(facts, SWEEP_INTERVAL as isize);
        }
    }

    pub(super) fn capacity(&self) -> usize {
        lock(&self.lru).capacity
    }

    pub(super) fn set_capacity(&self, bytes: usize) {
        Change::new(self, lock(&self.lru)).lru.capacity = bytes;
    }

    pub(super) fn clear(&self) {
        let mut change: Change<'_> = Change::new(self, lock(&self.lru));
        self.clearings.fetch_add(1, Relaxed);
        std::mem::take(&mut change.lru.by_use).into_values().for_each(|kept| change.forget(&kept));
        self.admission.forgive();
    }

    /// How many tables there are, and their bytes.
    pub(super) fn size(&self) -> (usize, usize) {
        let lru = lock(&self.lru);
        (lru.by_use.len(), lru.bytes + self.weight.load(Relaxed))
    }
}

/// The one writer. When it is dropped, the tables fit their capacity.
struct Change<'a> {
    cache: &'a Cache,
    lru: MutexGuard<'a, LruIndex>,
    clock: u64,
}

impl<'a> Change<'a> {
    fn new(cache: &'a Cache, lru: MutexGuard<'a, LruIndex>) -> Self {
        Self { cache, lru, clock: cache.timestamp() }
    }

    /// Puts `kept` in its first slot that is free or can be freed, unless an equal or fuller table serves already.
    fn add(&mut self, kept: Kept, facts: &mut RunFacts) {
        let hash: u64 = hash_key(&kept.key);
        let mut chosen: Option<u64> = None;
        for slot in slots(hash, place_of(facts)) {
            let is_free: bool = match self.cache.get(slot) {
                None => true,
                Some(other) if other.key == kept.key && other.trace.holds(facts) == Some(true) => {
                    if other.progress() >= kept.progress() {
                        return;
                    }
                    self.remove(&other);
                    true
                }
                Some(other) => self.drop_if_stale(&other, facts) || chosen.is_none() && self.set_aside(&other, facts),
            };
            chosen = chosen.or(is_free.then_some(slot));
            if chosen.is_some() && !self.cache.has_private_slots.load(Relaxed) {
                break;
            }
        }
        let Some(slot) = chosen else { return };
        if let Some(shape) = kept.shape.filter(|shape| !self.cache.shapes(kept.relation).contains(shape)) {
            self.cache.shapes.write().unwrap_or_else(PoisonError::into_inner).push((kept.relation, shape));
        }
        let kept: Arc<Kept> = Arc::new(kept);
        self.lru.bytes += kept.bytes();
        self.put(&kept, slot, slot != hash);
        self.clock += 1;
        self.file(kept, self.clock);
    }

    /// Moves the table of an old snapshot to the slot for that, since the latest state of a line must be in a slot that
    /// the next will look at. `false` if `kept` is of no earlier state than `facts`.
    fn set_aside(&mut self, kept: &Arc<Kept>, facts: &RunFacts) -> bool {
        let is_earlier: bool = facts.db.as_deref().is_some_and(|db| kept.origin().is_before(db));
        if is_earlier {
            self.vacate(kept);
            self.put(kept, own_slot(kept), true);
        }
        is_earlier
    }

    /// Puts `kept` in `slot`, and drops the table that was there. A slot `is_private` unless it is the shared one.
    fn put(&mut self, kept: &Arc<Kept>, slot: u64, is_private: bool) {
        if is_private {
            self.cache.has_private_slots.store(true, Relaxed);
        }
        kept.slot.store(slot, Relaxed);
        let shard = self.cache.shard(slot);
        let replaced: Option<Arc<Kept>> =
            shard.write().unwrap_or_else(PoisonError::into_inner).insert(slot, Arc::clone(kept));
        if let Some(replaced) = replaced {
            self.lru.by_use.remove(&filing(&replaced));
            self.lru.bytes -= replaced.bytes();
        }
    }

    /// Empties the slot of `kept`.
    fn vacate(&mut self, kept: &Kept) {
        let slot: u64 = kept.slot.load(Relaxed);
        let mut shard = self.cache.shard(slot).write().unwrap_or_else(PoisonError::into_inner);
        shard.remove(&slot);
        if shard.capacity() > 8 * (shard.len() + 8) {
            shard.shrink_to_fit();
        }
    }

    /// Enters `kept` in the order of use.
    fn file(&mut self, kept: Arc<Kept>, timestamp: u64) {
        kept.filed.store(timestamp, Relaxed);
        self.lru.by_use.insert(filing(&kept), kept);
    }

    fn sweep(&mut self, facts: &mut RunFacts, credit: isize) {
        let LruIndex { by_use, sweep, .. } = &mut *self.lru;
        if std::mem::replace(&mut sweep.db, place_of(facts)) != sweep.db {
            sweep.left = by_use.len();
        }
        // Some other database may have been dropped.
        sweep.left = sweep.left.max(1);
        sweep.credit = sweep.credit.min(MAX_SAVED_CREDIT) + credit;
        while self.lru.sweep.credit > 0 && self.lru.sweep.left > 0 {
            let LruIndex { by_use, sweep, .. } = &mut *self.lru;
            let Some((&(timestamp, address), kept)) = by_use.range(sweep.next..).next().or(by_use.first_key_value())
            else {
                return;
            };
            (sweep.next, sweep.left) = ((timestamp, address + 1), sweep.left - 1);
            let (kept, work): (Arc<Kept>, usize) = (Arc::clone(kept), facts.work);
            // Dropping a table was paid for when it was added.
            if !self.drop_if_stale(&kept, facts) {
                self.lru.sweep.credit -= 2 + (facts.work - work) as isize;
            }
        }
    }

    /// `true` if `kept` was dropped. A table in its origin's own slot is stale as soon as the origin is gone.
    fn drop_if_stale(&mut self, kept: &Arc<Kept>, facts: &mut RunFacts) -> bool {
        let is_in_own_slot: bool =
            self.cache.has_private_slots.load(Relaxed) && kept.slot.load(Relaxed) == own_slot(kept);
        let is_outlived: bool = facts.db.as_deref().is_some_and(|db| kept.origin().is_outlived_by(db));
        let is_stale: bool = if is_in_own_slot {
            !kept.origin().is_in_use()
        } else {
            is_outlived && kept.trace.holds(facts) == Some(false)
        };
        if is_stale {
            self.remove(kept);
        }
        is_stale
    }

    fn remove(&mut self, kept: &Arc<Kept>) {
        self.lru.by_use.remove(&filing(kept));
        self.forget(kept);
    }

    /// Drops a table that is no longer in the order of use.
    fn forget(&mut self, kept: &Kept) {
        self.cache.admission.note_dropped(kept);
        self.lru.bytes -= kept.bytes();
        self.vacate(kept);
    }
}

impl Drop for Change<'_> {
    fn drop(&mut self) {
        while self.lru.bytes + self.cache.weight.load(Relaxed) > self.lru.capacity
            && let Some(((filed, _), kept)) = self.lru.by_use.pop_first()
        {
            match kept.used.load(Relaxed) {
                used if used > filed => self.file(kept, used),
                _ => self.forget(&kept),
            }
        }
        self.cache.clock.store(self.clock, Relaxed);
    }
}

/// The slot that only the origin of `kept` looks at.
fn own_slot(kept: &Kept) -> u64 {
    let [.., own] = slots(hash_key(&kept.key), kept.origin().place);
    own
}

/// The key of `kept` in the order of use.
fn filing(kept: &Arc<Kept>) -> (u64, usize) {
    (kept.filed.load(Relaxed), Arc::as_ptr(kept).addr())
}
