//! Which facts a run's calls could match, and whether those are the same in another database.
//!
//! Each change to a relation draws a time from a clock that all its clones share. The *version* of some rows is a time
//! at which they were just as they are now. So two databases that give the same version have the same rows, whatever
//! their histories.
//!
//! A run logs its calls in its `RunDb` once `tabling::lasting` or an explanation has asked for that.

use std::hash::Hash;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Weak};

use super::call::SMALL_TABLE;
use super::db::Contents;
use super::key::Columns;
use super::{Db, Entry, Log, RunDb};
use crate::machine::{Limits, Machine, Word};
use crate::search::Body;
use crate::term::Error;

/// The rows that a call could match: one chain of an index.
#[derive(Clone, Copy)]
pub(crate) struct FactCall {
    pub(crate) relation: &'static Body,
    columns: Columns,
    hash: u32,
}

/// The finaliser of Steele, Lea and Flood's SplitMix.
#[inline]
fn mix(mut bits: u64) -> u64 {
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The bit of `relation` in a *set of relations*. It is a hash of the address, so several relations may share one.
#[inline]
pub(crate) fn bit_of(relation: &Body) -> u64 {
    1 << ((std::ptr::from_ref(relation).addr() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58)
}

impl FactCall {
    /// The version of these rows in `db`, or zero if there are none. The error is a limit on time that passed while an
    /// index was being made.
    #[inline]
    pub(crate) fn version(self, db: &Db, limits: &Limits) -> Result<u64, Error> {
        let Some(table) = db.table_of(self.relation) else { return Ok(0) };
        let index = match self.columns {
            Columns::NONE => return Ok(table.rows.changed),
            // The call itself needed no index, and this one must not fail for lack of time.
            columns if table.rows.len() <= SMALL_TABLE => table.index(columns, &Limits::default())?,
            columns => table.index(columns, limits)?,
        };
        Ok(index.version(self.hash, &table.rows.stamps))
    }
}

impl Entry for FactCall {
    fn key(&self) -> impl Hash + Eq + use<> {
        (std::ptr::from_ref(self.relation).addr(), self.columns, self.hash)
    }

    fn widen(&mut self) {
        (self.columns, self.hash) = (Columns::NONE, 0);
    }
}

/// The calls that a run has made since they were last taken.
pub(super) struct Calls {
    pub(super) log: Log<FactCall>,
    detail: Detail,
}

/// How much of a call is logged: nothing, its relation, or also the hash of its ground arguments.
#[derive(Clone, Copy, PartialEq)]
enum Detail {
    Nothing,
    Relations,
    Keys,
}

impl Calls {
    /// Notes a call on the walked `args`.
    #[inline(never)]
    pub(super) fn note(&mut self, machine: &mut Machine, db: &Db, relation: &'static Body, args: &[Word]) {
        let columns: Columns = match self.detail {
            Detail::Nothing => return,
            Detail::Relations => Columns::NONE,
            Detail::Keys => match db.table_of(relation) {
                Some(table) => table.columns_for(machine, args),
                None => Columns::ground_in(machine, args).without_parts(),
            },
        };
        // There is no hash only after a limit has been raised, which ends the run.
        if let Some(hash) = columns.hash_args(machine, args) {
            self.log.push(FactCall { relation, columns, hash });
        }
    }
}

impl Machine {
    /// Gives `take` each fact relation that has been called since calls were last taken. The first use starts the log.
    pub(crate) fn take_facts_read(&mut self, mut take: impl FnMut(&'static Body)) {
        self.take_calls(Detail::Relations, |call| take(call.relation));
    }

    /// As [`take_facts_read`](Self::take_facts_read), with what was known of each call's arguments.
    pub(crate) fn take_fact_calls(&mut self, take: impl FnMut(FactCall)) {
        self.take_calls(Detail::Keys, take);
    }

    /// Notes that all of `relation` has been read, if the log has been started.
    pub(crate) fn note_facts_read(&mut self, relation: &'static Body) {
        if let Some(RunDb { calls: Some(calls), .. }) = self.extensions.get() {
            calls.log.push(FactCall { relation, columns: Columns::NONE, hash: 0 });
        }
    }

    /// Notes no calls until they are next taken.
    pub(crate) fn ignore_fact_calls(&mut self) {
        self.take_calls(Detail::Nothing, drop);
    }

    /// Empties the log into `take`, and has later calls logged in this `detail`.
    #[inline]
    fn take_calls(&mut self, detail: Detail, take: impl FnMut(FactCall)) {
        let max_memory: usize = self.clock.limits.max_memory;
        if let Some(facts) = self.extensions.get::<RunDb>() {
            let calls: &mut Calls = facts.calls.get_or_insert_with(|| Calls { log: Log::new(max_memory), detail });
            calls.detail = detail;
            calls.log.entries.drain(..).for_each(take);
        }
    }
}

/// A database's place in a *line* of updates. Of the clones of one database, the first to change goes on with its line,
/// and each other starts a new one. Lines tell a database that has moved on from another that is in use beside it.
#[derive(Clone, Default)]
pub(super) struct Lineage {
    /// The number of the line's latest update.
    line: Arc<AtomicU64>,
    update: u64,
}

impl Lineage {
    /// Counts an update. If a clone has made that update of the line already, this database starts a new line.
    #[inline]
    pub(super) fn advance(&mut self) {
        self.update += 1;
        if self.line.compare_exchange(self.update - 1, self.update, Relaxed, Relaxed).is_err() {
            self.line = Arc::new(AtomicU64::new(self.update));
        }
    }
}

/// One state of a database: the address of its line of updates, and its number on that line.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Place {
    pub(crate) line: u64,
    pub(crate) update: u64,
}

/// A database as it once was. It keeps no fact alive.
#[derive(Default)]
pub(crate) struct DbState {
    contents: Weak<Contents>,
    line: Weak<AtomicU64>,
    pub(crate) place: Place,
}

impl Db {
    pub(crate) fn state(&self) -> DbState {
        let line: Weak<AtomicU64> = Arc::downgrade(&self.contents.lineage.line);
        DbState { contents: Arc::downgrade(&self.contents), line, place: self.place() }
    }

    #[inline]
    pub(crate) fn place(&self) -> Place {
        let Lineage { line, update } = &self.contents.lineage;
        Place { line: Arc::as_ptr(line).addr() as u64, update: *update }
    }

    /// A hash of the versions of a set of `relations`.
    #[inline]
    pub(crate) fn version(&self, relations: u64) -> u64 {
        let tables = self.contents.tables.iter().filter(|(relation, _)| bit_of(relation) & relations != 0);
        tables.fold(0, |sum, (_, table)| sum.wrapping_add(mix(table.rows.changed)))
    }
}

impl DbState {
    /// Whether some database is still in this state.
    pub(crate) fn is_in_use(&self) -> bool {
        self.contents.strong_count() > 0
    }

    /// Whether `db` is a later state on the same line.
    pub(crate) fn is_before(&self, db: &Db) -> bool {
        let Place { line, update } = db.place();
        self.place.line == line && self.place.update < update
    }

    /// Whether no database is in this state, and none but `db` can have come of it.
    pub(crate) fn is_outlived_by(&self, db: &Db) -> bool {
        !self.is_in_use() && (self.is_before(db) || self.line.strong_count() == 0)
    }
}
