//! Whether a run's tables are worth keeping.
//!
//! Keeping a small table costs more than filling it. So where writes or eviction take most tables before anyone reads
//! them, a `Tables` would be far slower than none. Each such table that goes unread adds to a *debt*, which runs pay
//! off by being *frugal*: they keep nothing, and their producers look up only the relations that long runs have had
//! tables of. The runs in between show when keeping pays again. Time here is `RunTables::time`.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};

use super::kept::Kept;
use crate::facts::bit_of;
use crate::search::Body;
use crate::tabling::table::Table;

/// A run is long if its tables take more time than this.
const LONG: u64 = 1 << 12;
/// The tables of a short run are small if they take less time than this, on average.
const SMALL: u64 = 32;
/// The debt for a small table that is dropped unread. A frugal run pays off 1 for each of its tables.
const UNREAD: usize = 32;
/// What comes off the debt when a table is dropped that was read. It also spared its readers the tables that it called.
const READ: usize = 32 * UNREAD;
/// A debt below this is not collected, so that an occasional write changes nothing.
const TOLERATED: usize = 8192 * UNREAD;
const MAX_DEBT: usize = TOLERATED + 256 * UNREAD;

/// Threads may overwrite each other's changes to the debt, which only blurs it.
#[derive(Default)]
pub(super) struct Admission {
    debt: AtomicUsize,
    /// The set of the relations that long runs have had tables of. Even frugal runs look these up.
    costly: AtomicU64,
}

/// Whether the `tables` that a run has filled in this much `time` cost more to keep than to fill.
pub(super) fn are_small(tables: &[Table], time: u64) -> bool {
    time <= LONG.min(SMALL * tables.len() as u64)
}

impl Admission {
    #[inline]
    pub(super) fn is_in_debt(&self) -> bool {
        self.debt.load(Relaxed) > TOLERATED
    }

    #[inline]
    pub(super) fn is_costly(&self, relation: &Body) -> bool {
        self.costly.load(Relaxed) & bit_of(relation) != 0
    }

    /// Changes the debt for a table that leaves the cache.
    pub(super) fn note_dropped(&self, kept: &Kept) {
        let debt: usize = self.debt.load(Relaxed);
        if kept.used.load(Relaxed) > 0 {
            self.debt.store(debt.saturating_sub(READ), Relaxed);
        } else if kept.is_small {
            self.debt.store(MAX_DEBT.min(debt + UNREAD), Relaxed);
        }
    }

    /// A run has ended with these `tables`, which took this much `time`.
    pub(super) fn note_run(&self, tables: &[Table], time: u64, was_frugal: bool) {
        if time > LONG {
            self.costly.fetch_or(tables.iter().fold(0, |set, table| set | bit_of(table.relation)), Relaxed);
            self.forgive();
        } else if was_frugal {
            self.debt.store(self.debt.load(Relaxed).saturating_sub(tables.len()), Relaxed);
        }
    }

    pub(super) fn forgive(&self) {
        self.debt.store(0, Relaxed);
    }
}
