//! One run's dealings with a `Tables`, from its snapshot to what it hands over.

use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::Tables;
use super::budget::Budget;
use super::cache::View;
use super::kept::Kept;
use super::key::{Key, hash_key};
use super::notes::{IMPURE, Marks, Notes, UNFINISHED};
use super::packed::{Packed, Unpacker};
use crate::facts::{Db, RelationVersion};
use crate::machine::{Limits, Machine};
use crate::search::Search;
use crate::tabling::RunTables;
use crate::tabling::solve::FEW_ANSWERS;
use crate::tabling::table::TableId;

/// A resumed table has to do its old work again. So it goes on to this many times as much, and all the runs that take it a
/// little further each cost no more together than a few that fill it.
const GROWTH: u64 = 16;

pub(in crate::tabling) struct Session {
    tables: Arc<Tables>,
    pub(super) snapshot: Arc<View>,
    pub(super) timestamp: u64,
    pub(super) db: Option<Arc<Db>>,
    pub(super) key: Key,
    pub(super) unpacker: Unpacker,
    pub(super) notes: Notes,
    /// By the address of an unfinished table of the snapshot, the run's table that goes on from it.
    pub(super) resumed: FxHashMap<usize, TableId>,
    /// The time up to which work has been put down to its table.
    accounted: u64,
    limits: Limits,
}

impl Tables {
    /// Has a run that is about to start use these tables. `search` numbers its kind of search.
    pub(crate) fn install(self: &Arc<Self>, machine: &mut Machine, db: Option<&Arc<Db>>, search: u8) {
        let limits: Limits = machine.clock.limits.clone();
        let session: Session = Session::new(Arc::clone(self), self.0.snapshot(), db.cloned(), search, limits);
        machine.extensions.put(RunTables::in_session(session));
    }
}

impl Session {
    fn new(tables: Arc<Tables>, snapshot: Arc<View>, db: Option<Arc<Db>>, search: u8, limits: Limits) -> Self {
        let (key, unpacker, notes, resumed) = (Key::new(search), Unpacker::default(), Notes::default(), <_>::default());
        Self {
            timestamp: snapshot.timestamp(),
            tables,
            snapshot,
            db,
            key,
            unpacker,
            notes,
            resumed,
            accounted: 0,
            limits,
        }
    }

    /// One for another thread of the same run.
    #[cfg(feature = "parallel")]
    pub(in crate::tabling) fn share(&self) -> Self {
        Self::new(self.tables.clone(), self.snapshot.clone(), self.db.clone(), self.key.search(), self.limits.clone())
    }

    /// The run has a new table, for the call that was last looked up.
    pub(in crate::tabling) fn note_table(&mut self) {
        self.notes.add_table(self.key.whole().unwrap_or_default());
    }

    /// The run has a new table, which goes on from `kept`.
    pub(super) fn note_resumed(&mut self, table: TableId, kept: &Arc<Kept>) {
        let note = self.notes.add_table(&kept.key);
        note.seeded = kept.answers.len();
        note.eager_until = kept.unfinished.filter(|_| note.seeded >= FEW_ANSWERS).map_or(0, |effort| GROWTH * effort);
        kept.read.iter().for_each(|version| self.notes.note_read(table, version.relation));
        self.resumed.insert(Arc::as_ptr(kept).addr(), table);
    }

    pub(in crate::tabling) fn note_call(&mut self, caller: TableId, callee: TableId) {
        self.notes.note_call(caller, callee);
    }

    pub(in crate::tabling) fn bytes(&self) -> usize {
        self.notes.bytes()
    }
}

impl RunTables {
    pub(in crate::tabling) fn in_session(session: Session) -> Box<Self> {
        let mut tables = Box::<Self>::default();
        tables.session = Some(Box::new(session));
        tables
    }

    #[inline]
    pub(super) fn session(&mut self) -> &mut Session {
        self.session.as_mut().expect("the run has read a kept table")
    }

    /// Puts what has been read since the last time down to the table that is running. Call it before that changes.
    #[inline]
    pub(in crate::tabling) fn account(&mut self, Search { machine, contexts, .. }: &mut Search) {
        let Some(session) = &mut self.session else { return };
        let effort = self.time - std::mem::replace(&mut session.accounted, self.time);
        let (running, ran_impure_code) = (self.slice.map(|slice| slice.table), contexts.take_ran_impure_code());
        machine.take_facts_read(|relation| running.into_iter().for_each(|it| session.notes.note_read(it, relation)));
        if let Some(note) = running.map(|table| session.notes.of(table)) {
            note.effort += effort;
            note.marks |= if ran_impure_code { IMPURE } else { 0 };
        }
    }

    /// Whether `table` is to work on though its time slice is over.
    #[inline]
    pub(in crate::tabling) fn is_eager(&mut self, machine: &Machine, table: TableId) -> bool {
        let Some(session) = &mut self.session else { return false };
        let note = session.notes.of(table);
        note.effort < note.eager_until && note.marks & IMPURE == 0 && has_half_its_limits(machine)
    }

    /// The tables that are worth keeping, outermost first.
    fn worth_keeping(&self, session: &Session) -> Vec<Kept> {
        let (notes, capacity) = (&session.notes, session.tables.0.capacity());
        let work = (self.time as usize).saturating_add(self.store.bytes() / 8);
        let mut budget: Budget<'_> = Budget::new(&session.limits, work);
        let (mut kept, mut total, mut versions) =
            (Vec::new(), 0, FxHashMap::<Marks, Arc<[RelationVersion]>>::default());
        for (note, table) in notes.tables.iter().zip(&self.tables) {
            let is_unfinished = note.marks & UNFINISHED != 0;
            let is_useless: bool =
                table.is_provisional() || table.undefined > 0 || is_unfinished && table.answers.len() <= note.seeded;
            if note.key.is_empty() || note.marks & IMPURE != 0 || is_useless {
                continue;
            }
            if !budget.spend(Kept::EMPTY_BYTES + size_of_val(&notes.keys[note.key.clone()])) {
                break;
            }
            // The first answers of an unfinished table are an unfinished table too.
            let least: usize = if is_unfinished { note.seeded + 1 } else { table.answers.len() };
            let Some(answers) = Packed::new(&table.answers, &self.store, least, &mut budget, capacity - total) else {
                continue;
            };
            let read = versions.entry(note.marks & !UNFINISHED).or_insert_with(|| {
                let version = |relation| Some(RelationVersion::of(session.db.as_ref()?, relation));
                notes.relations(note.marks).filter_map(version).collect()
            });
            let key: Box<[_]> = notes.keys[note.key.clone()].into();
            let table = Kept {
                relation: table.relation,
                hash: hash_key(&key),
                key,
                read: Arc::clone(read),
                answers,
                unfinished: is_unfinished.then_some(note.effort),
                used: 0.into(),
                filed: 0.into(),
            };
            if table.bytes() <= capacity - total {
                total += table.bytes();
                kept.push(table);
            }
        }
        kept
    }
}

/// Work that nobody has asked for leaves the rest to that which is asked for.
fn has_half_its_limits(machine: &Machine) -> bool {
    let limits = &machine.clock.limits;
    let has_time = |(deadline, timeout): (Instant, _)| deadline.saturating_duration_since(Instant::now()) * 2 > timeout;
    machine.clock.now() < limits.max_steps / 2
        && machine.bytes_in_use() < limits.max_memory / 4
        && limits.deadline.zip(limits.timeout).is_none_or(has_time)
}

impl Drop for RunTables {
    fn drop(&mut self) {
        // Only a panic leaves a time slice running, and then what its table has read is not known.
        let Some(mut session) = self.session.take_if(|_| !self.tables.is_empty() && self.slice.is_none()) else {
            return;
        };
        session.notes.spread(&self.tables);
        let kept = self.worth_keeping(&session);
        if !kept.is_empty() {
            session.tables.0.add(&session.snapshot, session.db.as_deref(), kept.into_iter().rev());
        }
    }
}
