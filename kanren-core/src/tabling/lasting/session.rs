//! One run's dealings with a `Tables`, from its start to what it hands over.
//!
//! While the run goes on, its session notes what each table reads (see `notes`). When the run's tables are dropped,
//! those that are worth keeping go to the shared cache.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::Tables;
use super::admission::are_small;
use super::budget::Budget;
use super::general::shape_of;
use super::kept::Kept;
use super::key::Key;
use super::notes::{Notes, Use};
use super::packed::{Packed, Unpacker};
use super::trace::{RunFacts, Trace};
use crate::facts::Db;
use crate::machine::{Limits, Machine};
use crate::search::Search;
use crate::tabling::RunTables;
use crate::tabling::solve::{FEW_ANSWERS, TimeSlice};
use crate::tabling::table::TableId;

/// A resumed table has to do its old work again. So it goes on to this many times as much, and all the runs that take
/// it a little further each cost no more together than a few that fill it.
const GROWTH: u64 = 16;
/// The most reads that a trace copies from its callees.
const MAX_FLAT: usize = 512;

pub(in crate::tabling) struct Session {
    pub(super) tables: Arc<Tables>,
    /// Marks the kept tables that this run reads as recently used.
    timestamp: u64,
    /// How often the tables had been cleared when the run started.
    clearings: u64,
    /// Whether this run keeps no tables, since keeping has not paid lately (see `admission`).
    pub(super) is_frugal: bool,
    pub(super) facts: RunFacts,
    pub(super) key: Key,
    pub(super) unpacker: Unpacker,
    pub(super) notes: Notes,
    /// By the address of an unfinished kept table, that table and the run's own that goes on from it.
    pub(super) resumed: FxHashMap<usize, (Arc<Kept>, TableId)>,
    /// The time up to which work has been noted as some table's effort.
    noted_until: u64,
}

impl Tables {
    /// Has a run that is about to start use these tables. `strategy` numbers its kind of search.
    pub(crate) fn install(self: &Arc<Self>, machine: &mut Machine, db: Option<&Arc<Db>>, strategy: u8) {
        let facts: RunFacts = RunFacts::new(db.cloned(), machine.clock.limits.clone());
        machine.extensions.put(Session::start(Arc::clone(self), self.cache.clearings.load(Relaxed), facts, strategy));
    }
}

impl Session {
    /// A run's empty tables, with a new session.
    fn start(tables: Arc<Tables>, clearings: u64, facts: RunFacts, strategy: u8) -> Box<RunTables> {
        let mut run: Box<RunTables> = Box::default();
        run.session = Some(Box::new(Self {
            timestamp: tables.cache.timestamp(),
            is_frugal: tables.cache.admission.is_in_debt(),
            tables,
            clearings,
            key: Key::new(strategy),
            unpacker: Unpacker::default(),
            notes: Notes::new(facts.limits.max_memory),
            facts,
            resumed: FxHashMap::default(),
            noted_until: 0,
        }));
        run
    }

    /// The tables for another thread of the same run.
    #[cfg(feature = "parallel")]
    pub(in crate::tabling) fn share(&self) -> Box<RunTables> {
        let facts: RunFacts = RunFacts::new(self.facts.db.clone(), self.facts.limits.clone());
        Self::start(Arc::clone(&self.tables), self.clearings, facts, self.key.strategy)
    }

    /// The run has a new table, for the call that was last looked up.
    pub(in crate::tabling) fn note_table(&mut self) {
        self.notes.add_table(&self.key.words);
    }

    /// The run has a new table, which goes on from `kept`.
    pub(super) fn note_resumed(&mut self, table: TableId, kept: &Arc<Kept>) {
        let note = self.notes.add_table(&kept.key);
        note.seeded = kept.answers.len();
        note.eager_until = kept.unfinished.filter(|_| note.seeded >= FEW_ANSWERS).map_or(0, |effort| GROWTH * effort);
        self.notes.add_use(table, Use::Kept(Arc::clone(&kept.trace)));
        self.resumed.insert(Arc::as_ptr(kept).addr(), (Arc::clone(kept), table));
    }

    /// The run reads `kept`, in a time `slice` or in the query itself.
    #[inline]
    pub(super) fn note_kept(&mut self, slice: Option<TimeSlice>, kept: &Kept) {
        kept.note_use(self.timestamp, self.facts.db.as_deref());
        if let Some(slice) = slice.filter(|_| !self.is_frugal) {
            self.notes.add_use(slice.table, Use::Kept(Arc::clone(&kept.trace)));
        }
    }

    pub(in crate::tabling) fn note_call(&mut self, caller: TableId, callee: TableId) {
        if caller != callee && !self.is_frugal {
            self.notes.add_use(caller, Use::Table(callee));
        }
    }

    pub(in crate::tabling) fn bytes(&self) -> usize {
        self.notes.bytes()
    }
}

impl RunTables {
    #[inline]
    pub(super) fn session(&mut self) -> &mut Session {
        self.session.as_mut().expect("the run has read a kept table")
    }

    /// Notes the fact calls, impure code and time since the last such note as those of the running table. Call it
    /// before another table runs.
    #[inline]
    pub(in crate::tabling) fn note_reads(&mut self, Search { machine, contexts, .. }: &mut Search) {
        let Some(session) = self.session.as_mut().filter(|session| !session.is_frugal) else { return };
        let effort = self.time - std::mem::replace(&mut session.noted_until, self.time);
        let (running, ran_impure_code) = (self.slice.map(|slice| slice.table), contexts.take_ran_impure_code());
        machine.take_fact_calls(|call| {
            if let Some(table) = running {
                session.notes.add_use(table, Use::Facts(call));
            }
        });
        if let Some(note) = running.map(|table| session.notes.of(table)) {
            note.effort += effort;
            note.is_impure |= ran_impure_code;
        }
    }

    /// Whether `table` is to work on though its time slice is over, as a resumed table does (see [`GROWTH`]).
    #[inline]
    pub(in crate::tabling) fn is_eager(&mut self, machine: &Machine, table: TableId) -> bool {
        let Some(session) = self.session.as_mut().filter(|session| !session.is_frugal) else { return false };
        let note = session.notes.of(table);
        note.effort < note.eager_until && !note.is_impure && has_half_its_limits(machine)
    }

    /// The tables that are worth keeping, outermost first.
    fn worth_keeping(&self, Session { tables, facts, notes, .. }: &mut Session) -> Vec<Kept> {
        let (limits, mut room): (Limits, usize) = (facts.limits.clone(), tables.cache.capacity());
        let work = (self.time as usize).saturating_add(self.store.bytes() / 8);
        let mut budget: Budget<'_> = Budget::new(&limits, work);
        notes.trace_all(&self.tables, |calls, callees| {
            if !budget.has_time_for(size_of::<Trace>() + size_of_val(calls)) {
                return None;
            }
            let trace: Arc<Trace> = Trace::new(facts, calls, callees, &tables.cache.weight)?;
            room = room.checked_sub(trace.bytes())?;
            Some(trace)
        });
        // The query's first table is the one that later runs are most likely to verify.
        if let Some(trace) = &mut notes.tables[0].trace
            && let Some(flat) = trace.flattened(MAX_FLAT.min(4 * self.time as usize))
        {
            *trace = flat;
        }
        let mut kept: Vec<Kept> = Vec::new();
        for (note, table) in notes.tables.iter_mut().zip(&self.tables) {
            let (key, is_unfinished) = (&notes.keys[note.key.clone()], note.is_unfinished);
            let is_useless: bool =
                table.is_provisional() || table.undefined > 0 || is_unfinished && table.answers.len() <= note.seeded;
            let Some(trace) = note.trace.take().filter(|_| !key.is_empty() && !is_useless) else { continue };
            if !budget.spend(Kept::EMPTY_BYTES + size_of_val(key)) {
                break;
            }
            // The first answers of an unfinished table are an unfinished table too.
            let least: usize = if is_unfinished { note.seeded + 1 } else { table.answers.len() };
            let Some(answers) = Packed::new(&table.answers, &self.store, least, &mut budget, room) else { continue };
            let table: Kept = Kept {
                relation: table.relation,
                key: key.into(),
                trace,
                origin: facts.db.as_deref().map(Db::state).unwrap_or_default().into(),
                answers,
                unfinished: is_unfinished.then_some(note.effort),
                is_small: are_small(&self.tables, self.time),
                shape: shape_of(table.relation, key, &table.answers),
                indexes: Mutex::default(),
                used: 0.into(),
                filed: 0.into(),
                slot: 0.into(),
            };
            if let Some(left) = room.checked_sub(table.bytes()) {
                room = left;
                kept.push(table);
            }
        }
        notes.tables.clear();
        kept
    }
}

/// Whether the run has half of its steps and time left, and most of its memory. Work that nobody asked for stops there.
pub(super) fn has_half_its_limits(machine: &Machine) -> bool {
    let limits = &machine.clock.limits;
    let has_time = |(deadline, timeout): (Instant, _)| deadline.saturating_duration_since(Instant::now()) * 2 > timeout;
    machine.clock.now() < limits.max_steps / 2
        && machine.bytes_in_use() < limits.max_memory / 4
        && limits.deadline.zip(limits.timeout).is_none_or(has_time)
}

impl Drop for RunTables {
    fn drop(&mut self) {
        // Only a panic leaves a time slice running, and then what its table has read is not known.
        let Some(mut session) = self.session.take_if(|_| self.slice.is_none()) else { return };
        let mut kept: Vec<Kept> = Vec::new();
        if !self.tables.is_empty() {
            session.tables.cache.admission.note_run(&self.tables, self.time, session.is_frugal);
            if !session.is_frugal {
                kept = self.worth_keeping(&mut session);
            }
        }
        let Session { tables, clearings, facts, .. } = &mut *session;
        if kept.is_empty() {
            tables.cache.pass(facts);
        } else {
            tables.cache.add(*clearings, facts, kept.into_iter().rev());
        }
    }
}
