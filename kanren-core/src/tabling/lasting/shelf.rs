//! What the clones of a `Tables` share: the kept tables, and the order in which they are to go.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use super::kept::Kept;
use super::trie::Trie;
use crate::facts::Db;
use crate::term::lock;

const DEFAULT_CAPACITY: usize = 256 << 20;

#[derive(Default)]
pub(super) struct Shelf {
    /// A copy of the ledger's trie. The lock is held only to clone or to replace it, so no reader waits for a change.
    shown: RwLock<Trie>,
    ledger: Mutex<Ledger>,
    /// The last *ticket* that was given out. Runs and tables draw them, to tell which came later.
    clock: AtomicU64,
}

struct Ledger {
    trie: Trie,
    /// By ticket and address. Readers leave it alone, so a table is filed anew when its old ticket comes up.
    by_use: BTreeMap<(u64, usize), Arc<Kept>>,
    bytes: usize,
    capacity: usize,
    /// The ticket of the last clearing.
    cleared: u64,
}

impl Default for Ledger {
    fn default() -> Self {
        Self { trie: Trie::default(), by_use: BTreeMap::new(), bytes: 0, capacity: DEFAULT_CAPACITY, cleared: 0 }
    }
}

impl Shelf {
    fn ticket(&self) -> u64 {
        self.clock.fetch_add(1, Relaxed) + 1
    }

    /// The tables as they are now, and a ticket for the run that is to read them.
    pub(super) fn snapshot(&self) -> (Trie, u64) {
        let shown = self.shown.read().unwrap_or_else(PoisonError::into_inner);
        (shown.clone(), self.ticket())
    }

    /// Keeps the `tables` that the run with `ticket` filled from `db`. The last is the last to go.
    pub(super) fn add(&self, ticket: u64, db: Option<&Db>, tables: impl Iterator<Item = Kept>) {
        self.change(|ledger| {
            if ledger.cleared < ticket {
                tables.for_each(|kept| ledger.add(kept, db, self.ticket()));
            }
        });
    }

    pub(super) fn capacity(&self) -> usize {
        lock(&self.ledger).capacity
    }

    pub(super) fn set_capacity(&self, bytes: usize) {
        self.change(|ledger| ledger.capacity = bytes);
    }

    pub(super) fn clear(&self) {
        let mut ledger = lock(&self.ledger);
        // The ticket is drawn last, so that every run which saw the old tables has an earlier one.
        self.show(Trie::default());
        *ledger = Ledger { capacity: ledger.capacity, cleared: self.ticket(), ..Ledger::default() };
    }

    /// How many tables there are, and their bytes.
    pub(super) fn size(&self) -> (usize, usize) {
        let ledger = lock(&self.ledger);
        (ledger.by_use.len(), ledger.bytes)
    }

    fn change(&self, change: impl FnOnce(&mut Ledger)) {
        let mut ledger = lock(&self.ledger);
        change(&mut ledger);
        ledger.make_room();
        self.show(ledger.trie.clone());
    }

    fn show(&self, trie: Trie) {
        // The old one is dropped after the lock is released.
        let _old = std::mem::replace(&mut *self.shown.write().unwrap_or_else(PoisonError::into_inner), trie);
    }
}

impl Ledger {
    fn add(&mut self, kept: Kept, db: Option<&Db>, ticket: u64) {
        let is_rival = |other: &Kept| other.key == kept.key && other.fits(db);
        let is_as_good = |other: &Arc<Kept>| is_rival(other) && other.progress() >= kept.progress();
        if self.trie.get(kept.hash).any(is_as_good) {
            return;
        }
        let is_useless = |other: &&Arc<Kept>| is_rival(other) || other.read.iter().any(|edition| edition.is_gone());
        for other in Vec::from_iter(self.trie.get(kept.hash).filter(is_useless).cloned()) {
            self.by_use.remove(&place(&other));
            self.forget(&other);
        }
        let kept = Arc::new(kept);
        self.bytes += kept.bytes();
        self.trie.insert(Arc::clone(&kept));
        self.file(kept, ticket);
    }

    fn file(&mut self, kept: Arc<Kept>, ticket: u64) {
        kept.filed.store(ticket, Relaxed);
        self.by_use.insert(place(&kept), kept);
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
