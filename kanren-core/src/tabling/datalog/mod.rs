//! Answering calls from the whole of a Datalog relation, which is worked out bottom-up.
//!
//! A table for each call costs far more for each answer than a join over arrays does, but it finds only what is asked
//! for. Which is less work cannot be told beforehand. So a run that has made many tables does both: its tables'
//! *effort* earns *credit*, and that pays for work on the *model* of their relations. Once a relation is solved there,
//! each of its tables is filled from it and is complete. If the model is too large, all that is lost is the credit.
//!
//! | File | Job |
//! |---|---|
//! | `relation` | Rows, and indexes on them. |
//! | `rules` | Reading a relation's IR as rules, if it is Datalog. |
//! | `plan`, `join` | Ordering the literals of a rule, and running them. |
//! | `model` | Strata, and the fixpoint of each. |

mod join;
mod model;
mod plan;
mod relation;
mod rules;

use std::sync::Arc;

use model::Model;
use rules::Reader;

use super::table::{Open, Table, TableId};
use super::{RunTables, with_tables};
use crate::facts::RunDb;
use crate::machine::{Extension, Word};
use crate::search::Search;

/// A run with less effort has nothing to gain from a model.
const FIRST_EFFORT: u64 = 1 << 14;
/// Nor has a run with fewer tables, unless it is under `.any_order()`.
const MANY_TABLES: usize = 64;
/// Effort is the tables' time, and this much more for each consumer that has parked.
const PARKING: u64 = 2;

/// How much of the model's next work the query is likely to need.
enum Need {
    /// The query's call has a bound argument.
    Little,
    /// The query asks for a whole relation, which may call the others with bound arguments.
    Much,
    /// The model is at that very relation, for which the run has made many tables. Only stopping early wastes the work.
    All,
}

/// The credit for some `effort`, in rows that a join visits. Under `.any_order()` the same effort takes longer, and is
/// more likely to be wasted.
fn credit(effort: u64, need: Need, is_reordered: bool) -> u64 {
    match (need, is_reordered) {
        (Need::Little, false) => effort / 2,
        (Need::Much, false) => 32 * effort,
        (Need::All, false) => 384 * effort,
        (Need::Little, true) => 24 * effort,
        (Need::Much, true) => 96 * effort,
        (Need::All, true) => 1024 * effort,
    }
}

/// Marks a run under `.any_order()`.
pub(crate) struct Reordered;

impl Extension for Reordered {
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(Self))
    }
}

#[derive(Default)]
pub(super) struct BottomUp {
    model: Option<Box<Model>>,
    /// How many consumers have been parked.
    pub(super) parked: u64,
    /// The effort up to which credit has been given.
    credited: u64,
    is_given_up: bool,
}

impl BottomUp {
    pub(super) fn bytes(&self) -> usize {
        self.model.as_ref().map_or(0, |model| model.bytes())
    }

    pub(super) fn give_up(&mut self) {
        (self.model, self.is_given_up) = (None, true);
    }
}

/// Makes a run do without a model. An explanation needs that if it edits goals, or has to see them all run.
pub(crate) fn stay_top_down(search: &mut Search) {
    with_tables(search, |tables, _| tables.bottom_up.give_up());
}

impl RunTables {
    /// Works on the model if enough has been earned. To be called between time slices.
    #[inline]
    pub(super) fn work_on_model(&mut self, search: &mut Search) {
        // Steps would tell more, but they differ under an interpreter, which must not change the order of answers.
        let BottomUp { parked, credited, is_given_up, .. } = self.bottom_up;
        let effort: u64 = self.time + PARKING * parked;
        if effort > FIRST_EFFORT.max(credited + credited / 16) && !is_given_up {
            self.bottom_up.is_given_up = self.advance_model(search, effort - credited).is_none();
            self.bottom_up.credited = effort;
        }
    }

    /// Spends the credit for this much new `effort`. `None` if the run is to do without a model from now on.
    #[cold]
    fn advance_model(&mut self, search: &mut Search, effort: u64) -> Option<()> {
        let extensions = &search.machine.extensions;
        let (facts, is_reordered) = (extensions.peek::<RunDb>()?, extensions.peek::<Reordered>().is_some());
        // The model reads whole relations, so any write would spoil the tables that were kept from it.
        if self.session.is_some() {
            return None;
        }
        let root: &Table = &self.tables[self.solvings[0].root];
        let has_many: bool = self.tables.len() >= MANY_TABLES;
        let Some(open) = root.open.as_ref().filter(|_| is_reordered || has_many) else {
            return Some(());
        };
        let asks_for_all: bool = self.store.fields(open.call).iter().all(|arg| arg.is_var());
        let (db, mut model) = (Arc::clone(&facts.db), self.bottom_up.model.take().unwrap_or_default());
        // The newest table is a sample of where the time goes.
        for table in [root, self.tables.last()?] {
            model.add(table.relation, &mut Reader::new(search, &mut self.store, &db, &self.tables));
        }
        let need: Need = match asks_for_all {
            true if has_many && model.is_at(root.relation) => Need::All,
            true => Need::Much,
            false => Need::Little,
        };
        let may_go_on: bool = model.advance(search, &mut self.store, &db, credit(effort, need, is_reordered));
        // An error here may be one that the query would never meet. Otherwise the query's tables will meet it too.
        if search.machine.take_fault().is_err() || !may_go_on {
            return None;
        }
        self.bottom_up.model = Some(model);
        Some(())
    }

    /// Completes an unfinished table from the model, if its relation is solved there; `true` if so.
    #[inline]
    pub(super) fn fill_from_model(&mut self, search: &mut Search, id: TableId) -> bool {
        let Some(mut model) = self.bottom_up.model.take() else { return false };
        let count: Option<usize> = self.copy_answers(&mut model, id);
        self.bottom_up.model = Some(model);
        let Some(count) = count else { return false };
        search.machine.clock.advance(count as u64);
        self.wake_consumers(id);
        self.complete_early(id);
        true
    }

    /// Gives a table the rows that match its call, and tells how many were looked at. `None` if the table is busy or
    /// provisional, its relation is not solved, or an argument is only partly bound.
    fn copy_answers(&mut self, model: &mut Model, id: TableId) -> Option<usize> {
        let is_free = |open: &&Open| !open.is_running && open.failure.is_none() && !open.needs_components();
        let call: Word = self.tables[id].open.as_deref().filter(is_free)?.call;
        let relation = model.solved(self.tables[id].relation)?;
        let args: Vec<Word> = self.store.fields(call).to_vec();
        if !args.iter().all(|arg| arg.is_ground() || arg.is_var()) {
            return None;
        }
        let columns: Vec<usize> = (0..args.len()).filter(|&at| args[at].is_ground()).collect();
        let (index, mut answer, mut count) = (relation.index_on(&columns), Vec::new(), 0);
        relation.update(index);
        for at in relation.matching(index, &columns, &args) {
            answer.clear();
            // Variables are numbered in order of appearance.
            let is_instance: bool =
                args.iter().zip(relation.rows.get(at)).filter(|(arg, _)| arg.is_var()).all(|(var, &value)| {
                    if var.index() == answer.len() {
                        answer.push(value);
                    }
                    answer[var.index()] == value
                });
            if is_instance {
                self.insert_answer(id, &answer);
            }
            count += 1;
        }
        Some(count)
    }
}
