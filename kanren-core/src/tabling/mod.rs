//! `#[tabled]` relations, evaluated in the manner of Chen and Warren's SLG resolution.
//!
//! Each distinct call has a *table*. The relation's body, its *producer*, runs once for the table, on new variables and
//! in a search tree of its own, so nothing of a caller's reaches the table. Callers only read:
//!
//! - A caller inside a producer *parks* in the table as a consumer, and is resumed once for each answer. So recursion
//!   needs no stack, and no answer is joined with the same caller twice.
//! - A caller in the query itself, or under a soft cut, needs to know when there are no more answers. Such a caller
//!   stays where it is and *solves* the table: in rounds of bounded time, it runs the work of that table and of those
//!   that the table depends on. When none of them has work left, they are complete.
//!
//! A table is *open*, or unfinished, until it is complete. The files here all work on the machine's [`RunTables`].
//!
//! Let `path(x, y)` be `edge(x, y)` or `path(x, z); edge(z, y)`, with edges from 1 to 2 and back. In the producer of
//! `path(1, y)`, the first clause answers 2, and the second parks in the same table. Resumed with 2, that consumer
//! answers 1. Resumed with 1, it finds 2 again, which adds no work, so the table is complete.
//!
//! A table that keeps only the best answers (see `best`) must hide those that may yet be beaten from all but its own
//! recursion (see `completion`). So must one whose answers rest on negation through a cycle (see `negation`).
//!
//! Tables change only when a branch has its turn, and their time is counted in answers and suspensions and not in
//! steps. So neither running ahead nor the collector changes the order of answers.

mod agenda;
mod best;
mod call;
mod completion;
mod cost;
mod datalog;
mod lasting;
mod negation;
mod produce;
mod rows;
mod shortcut;
mod solve;
mod store;
mod table;

use std::collections::HashMap;

pub use best::Criterion;
pub use call::{call_tabled, call_tabled_rule};
use datalog::BottomUp;
pub(crate) use datalog::{Reordered, stay_top_down};
use lasting::Session;
pub use lasting::Tables;
use negation::Cycles;
pub(crate) use solve::resume;
use solve::{Solving, TimeSlice};
use store::Store;
use table::{Consumer, Table, TableId};

use crate::machine::{Extension, Root, Word};
use crate::search::Search;
use crate::term::SeededMap;

/// The tables of one run.
#[derive(Default)]
struct RunTables {
    tables: Vec<Table>,
    /// By the address of the relation's body, and the stored tuple of arguments.
    calls: SeededMap<(usize, Word), TableId>,
    store: Store,
    /// Room for the answer that is being recorded.
    row: Vec<Word>,
    /// The rounds of solving under way, outermost first. Each but the first was started by a producer that runs in the
    /// round before.
    solvings: Vec<Solving>,
    /// The time slice that is running. `None` while the query itself runs.
    slice: Option<TimeSlice>,
    /// The consumer that this time slice is giving answers to.
    feeding: Option<Consumer>,
    /// The work done for all tables: about one for each call, answer and suspension.
    time: u64,
    /// The deepest that rounds of solving have nested since a producer last started one directly inside the query's
    /// round.
    depth: u32,
    /// How many tables with callees were completed before their work had run out. Agendas watch this count.
    completed_early: u64,
    /// Which tables are known to be on a cycle through `not!`.
    cycles: Cycles,
    /// The Datalog model (see `datalog`).
    bottom_up: BottomUp,
    /// How many words shortcuts have remembered, and how many answers they have saved running for.
    remembered: usize,
    replayed: usize,
    /// The `Pinned` object that each frame which reads a table holds, so that its branch stays on this machine. This
    /// field is no root, so only such frames keep the object alive.
    pin: Option<Word>,
    /// The memory of the tables, apart from the store.
    bytes: usize,
    /// What the run notes for later runs, if the query has [`Tables`].
    session: Option<Box<Session>>,
}

/// Runs `work` with the tables beside the search.
#[inline(always)]
fn with_tables<T>(search: &mut Search, work: impl FnOnce(&mut RunTables, &mut Search) -> T) -> T {
    let mut tables = search.machine.extensions.take().unwrap_or_else(no_tables);
    let result = work(&mut tables, search);
    search.machine.extensions.put(tables);
    result
}

#[cold]
fn no_tables() -> Box<RunTables> {
    Box::default()
}

impl Extension for RunTables {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        self.pin = None;
        self.store.visit(visitor);
        self.tables.iter_mut().for_each(|table| table.visit(visitor));
        self.solvings.iter_mut().for_each(|solving| solving.waiter.visit(visitor));
        self.feeding.iter_mut().for_each(|consumer| consumer.visit(visitor));
    }

    fn bytes(&self) -> usize {
        let notes = self.session.as_ref().map_or(0, |session| session.bytes());
        self.bytes
            + notes
            + self.cycles.bytes()
            + self.bottom_up.bytes()
            + self.store.bytes()
            + map_bytes(&self.calls)
            + size_of::<Table>() * self.tables.capacity()
    }

    fn shed(&mut self) {
        self.bottom_up.give_up();
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(self.session.as_ref()?.share())
    }

    fn holds_search(&self) -> bool {
        !self.solvings.is_empty()
    }
}

fn map_bytes<K, V, S>(map: &HashMap<K, V, S>) -> usize {
    (size_of::<(K, V)>() + 1) * map.capacity()
}
