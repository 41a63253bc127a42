//! What the clones of a `Tables` share: the kept tables, and the order in which they are to go.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::kept::Kept;
use super::trie::Trie;
use crate::facts::Db;
use crate::term::lock;

const DEFAULT_CAPACITY: usize = 256 << 20;
const WINDOWS: usize = 8;
const SWEPT_FOR_EACH_TABLE: usize = 3;

#[derive(Default)]
pub(super) struct Cache {
    windows: [Window; WINDOWS],
    lru: Mutex<LruIndex>,
}

/// Where some of the threads get their snapshots. Its lock and count are on cache lines of their own, so that readers do
/// not slow each other. The lock is held only to clone or to replace, so none waits for a change.
#[derive(Default)]
#[repr(align(128))]
struct Window(RwLock<Arc<View>>);

/// The tables as they were after one change.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct View {
    pub(super) trie: Trie,
    /// The LRU index's clock at that time.
    taken: u64,
    /// How many runs have read it.
    runs: AtomicU64,
}

impl View {
    /// A timestamp for a run. Those from different windows may tie, which only blurs the order of dropping.
    pub(super) fn timestamp(&self) -> u64 {
        self.taken + self.runs.fetch_add(1, Relaxed) + 1
    }
}

impl Window {
    fn snapshot(&self) -> Arc<View> {
        Arc::clone(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }
}

struct LruIndex {
    trie: Trie,
    /// By timestamp and address. Readers leave it alone, so a table is filed anew when its old timestamp comes up.
    by_use: BTreeMap<(u64, usize), Arc<Kept>>,
    /// Where in `by_use` the sweep goes on.
    unswept: (u64, usize),
    bytes: usize,
    capacity: usize,
    /// The last *timestamp* that was given out. Runs and tables draw them, to tell which came later.
    clock: u64,
    /// The timestamp of the last clearing.
    cleared: u64,
}

impl Default for LruIndex {
    fn default() -> Self {
        Self {
            trie: Trie::default(),
            by_use: BTreeMap::new(),
            unswept: (0, 0),
            bytes: 0,
            capacity: DEFAULT_CAPACITY,
            clock: 0,
            cleared: 0,
        }
    }
}

impl Cache {
    pub(super) fn snapshot(&self) -> Arc<View> {
        static THREADS: AtomicUsize = AtomicUsize::new(0);
        thread_local!(static WINDOW: usize = THREADS.fetch_add(1, Relaxed) % WINDOWS);
        WINDOW.with(|&at| self.windows[at].snapshot())
    }

    /// Keeps the `tables` that a run with `snapshot` filled from `db`. The last is the last to go.
    pub(super) fn add(&self, snapshot: &View, db: Option<&Db>, tables: impl Iterator<Item = Kept>) {
        self.change(|lru| {
            if lru.cleared <= snapshot.taken {
                tables.for_each(|kept| lru.add(kept, db));
            }
        });
    }

    pub(super) fn capacity(&self) -> usize {
        lock(&self.lru).capacity
    }

    pub(super) fn set_capacity(&self, bytes: usize) {
        self.change(|lru| lru.capacity = bytes);
    }

    pub(super) fn clear(&self) {
        self.change(|lru| {
            let clock: u64 = lru.timestamp();
            *lru = LruIndex { capacity: lru.capacity, clock, cleared: clock, ..LruIndex::default() };
        });
    }

    /// How many tables there are, and their bytes.
    pub(super) fn size(&self) -> (usize, usize) {
        let lru = lock(&self.lru);
        (lru.by_use.len(), lru.bytes)
    }

    fn change(&self, change: impl FnOnce(&mut LruIndex)) {
        let mut lru = lock(&self.lru);
        lru.clock += self.windows.iter().map(|window| window.snapshot().runs.load(Relaxed)).max().unwrap_or(0);
        change(&mut lru);
        lru.make_room();
        for Window(window) in &self.windows {
            let new: Arc<View> = Arc::new(View { trie: lru.trie.clone(), taken: lru.clock, runs: 0.into() });
            // The old one is dropped after the lock is released.
            let _old = std::mem::replace(&mut *window.write().unwrap_or_else(PoisonError::into_inner), new);
        }
    }
}

impl LruIndex {
    fn timestamp(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    fn add(&mut self, mut kept: Kept, db: Option<&Db>) {
        if let Some(rival) = self.trie.find(&kept.key, kept.hash, db).cloned() {
            if rival.progress() >= kept.progress() {
                return;
            }
            self.remove(&rival);
        }
        for stale in Vec::from_iter(self.trie.get(kept.hash).filter(|other| other.is_stale()).cloned()) {
            self.remove(&stale);
        }
        let is_first = |other: &Arc<Kept>| other.key == kept.key && other.read_the_relations_of(&kept);
        if let Some(db) = db
            && self.trie.get(kept.hash).any(is_first)
        {
            kept.hash = kept.hash_beside(db);
            self.sweep();
        }
        let kept = Arc::new(kept);
        self.bytes += kept.bytes();
        self.trie.insert(Arc::clone(&kept));
        let timestamp: u64 = self.timestamp();
        self.file(kept, timestamp);
    }

    fn file(&mut self, kept: Arc<Kept>, timestamp: u64) {
        kept.filed.store(timestamp, Relaxed);
        self.by_use.insert(place(&kept), kept);
    }

    /// Looks at the next few tables, and drops the stale ones. No later table of their call would find those.
    fn sweep(&mut self) {
        for _ in 0..SWEPT_FOR_EACH_TABLE {
            let mut onward = self.by_use.range(self.unswept..).chain(&self.by_use);
            let Some((&(timestamp, address), kept)) = onward.next() else { return };
            self.unswept = (timestamp, address + 1);
            if kept.is_stale() {
                self.remove(&Arc::clone(kept));
            }
        }
    }

    fn remove(&mut self, kept: &Arc<Kept>) {
        self.by_use.remove(&place(kept));
        self.forget(kept);
    }

    fn forget(&mut self, kept: &Arc<Kept>) {
        self.bytes -= kept.bytes();
        self.trie.remove(kept);
    }

    fn make_room(&mut self) {
        while self.bytes > self.capacity
            && let Some(((filed, _), kept)) = self.by_use.pop_first()
        {
            match kept.used.load(Relaxed) {
                used if used > filed => self.file(kept, used),
                _ => self.forget(&kept),
            }
        }
    }
}

fn place(kept: &Arc<Kept>) -> (u64, usize) {
    (kept.filed.load(Relaxed), Arc::as_ptr(kept).addr())
}
