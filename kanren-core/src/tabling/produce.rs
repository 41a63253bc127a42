//! The producer's side of tabling: running a table's work, and recording the answers that it finds.
//!
//! A *task* is one piece of that work: the relation's body, or a consumer resumed with one answer. Each task runs in a
//! search tree of its own, where every branch that succeeds adds its answer to the table and then fails.
//!
//! The tree has one more branch, the *timer*. When the task ends, the timer starts the next one. Unless the search is
//! depth-first, the timer also runs after `SLICE` suspensions, and makes the task *give way*: the task is set aside as
//! a strand and queued again, so that an endless one cannot starve the others.

use super::shortcut::{FIRST_CREDIT, Shortcut};
use super::solve::TimeSlice;
use super::table::{Consumer, Open, TableId, Work};
use super::{RunTables, with_tables};
use crate::constraints::reify_for_table;
use crate::machine::{Machine, Word};
use crate::search::{Frame, Search, Step, Turn};

/// How often a task may suspend before it gives way.
pub(super) const SLICE: u64 = 256;
/// A consumer that has had this many answers is worth finding a shortcut for (see `shortcut`).
const BUSY: usize = 8;

impl RunTables {
    /// Starts the next task of this time slice, if there is one and time for it. The search must have no branches.
    #[inline]
    pub(super) fn next_task(&mut self, search: &mut Search) -> Option<Step> {
        let slice @ TimeSlice { table, until, .. } = self.slice?;
        // The last task has ended, so its consumer's shortcut may keep what the task gave.
        self.remember_outcome();
        while self.time < until {
            let open = self.tables[table].open.as_mut()?;
            if self.feeding.is_none() {
                match open.work.pop_front()? {
                    Work::Start => return Some(self.start(search, table)),
                    Work::Feed(consumer) => self.feeding = self.admit(consumer),
                    Work::Resume(None) => continue,
                    Work::Resume(Some(strand)) => {
                        self.remove_bytes(table, strand.bytes());
                        return Some(search.resume(*strand));
                    }
                }
            }
            if let Some(step) = self.feed(search, slice) {
                return Some(step);
            }
            self.stop_feeding();
        }
        None
    }

    /// Starts the relation's body on a new instance of the table's call, with `finish` as its last frame.
    fn start(&mut self, search: &mut Search, table: TableId) -> Step {
        let &mut Open { base, body, call, .. } = self.open(table);
        search.begin(base, Frame::NONE, timer, SLICE);
        // The base is some caller's state, whose constraints and Rust values must not reach the table.
        if search.machine.has_loose_ends() {
            search.machine.open_scope();
        }
        if search.has_stateful_relations() {
            search.machine.fence_table();
        }
        let Some(arguments) = self.store.instantiate(&mut search.machine, call) else { return Step::Fail };
        let variables = search.machine.list(&self.store.variables, Word::NIL);
        search.push(finish, [variables]);
        let open = self.tables[table].open.as_mut().expect("the table is unfinished");
        if let Some(best) = &mut open.best {
            best.start(&mut search.machine, arguments, &self.store.variables);
        }
        (open.finish, open.variables) = (search.continuation(), variables);
        search.enter_closure(body, Some(arguments))
    }

    /// Resumes the consumer in `self.feeding` with the next answer of its callee. `None` if it has had them all.
    #[inline]
    fn feed(&mut self, search: &mut Search, slice: TimeSlice) -> Option<Step> {
        let Consumer { owner, callee, shortcut, .. } = self.feeding.as_mut()?;
        // A shortcut knows nothing of conditions.
        shortcut.take_if(|_| self.tables[*owner].has_conditions() || self.tables[*callee].has_conditions());
        if shortcut.is_some() {
            let (mut consumer, started) = (self.feeding.take()?, self.time);
            let is_over = self.replay(&mut consumer, slice);
            self.feeding = Some(consumer);
            if self.time > started {
                search.machine.clock.advance(self.time - started);
                // A step of its own lets the search look at the limits.
                return Some(if is_over { search.jump(end_slice, []) } else { search.jump(timer, []) });
            }
        }
        let consumer = self.feeding.as_mut()?;
        let (answers, cursor) = (&self.tables[consumer.callee].answers, consumer.cursor as usize);
        let row = (cursor < answers.len()).then(|| answers.get(cursor))?;
        search.begin(consumer.version, consumer.cont, timer, SLICE);
        // Two kinds of owner get no shortcut: a table without variables ends at its first answer, and one that keeps
        // the best must compare the cost of each.
        let owner = &self.tables[consumer.owner];
        if let Some(open) =
            owner.open.as_ref().filter(|open| cursor == BUSY && open.variables != Word::NIL && open.best.is_none())
        {
            consumer.shortcut = Shortcut::find(&search.machine, consumer, open.finish, open.variables);
        }
        if let Some(shortcut) = &mut consumer.shortcut {
            shortcut.watch(row, self.remembered < FIRST_CREDIT + self.replayed);
        }
        self.tables[consumer.callee].assume_answer(&mut search.machine, cursor);
        consumer.cursor += 1;
        self.time += 1;
        Some(Step::when(self.store.give_answer(&mut search.machine, consumer.variables, row)))
    }

    /// Gives `table` the answer that the list `variables` now stands for. `None` after raising an error.
    #[inline(always)]
    fn take_answer(&mut self, turn: Turn, machine: &mut Machine, table: TableId, variables: Word) -> Option<()> {
        if let Some(best) = self.tables[table].open.as_mut().and_then(|open| open.best.as_mut()) {
            let grown: usize = best.offer(&mut self.store, machine, variables, &mut self.row)?;
            self.add_bytes(table, grown);
            return Some(());
        }
        let mut row = std::mem::take(&mut self.row);
        self.store.read_answer(machine, variables, &mut row)?;
        if let Some(shortcut) = Self::shortcut(&mut self.feeding) {
            shortcut.note(&row);
        }
        let may_be_conditional: bool = machine.has_conditions() || self.tables[table].has_conditions();
        if !(may_be_conditional && self.take_conditional(machine, table, &row)) {
            self.add_answer(turn, table, &row);
        }
        self.row = row;
        Some(())
    }
}

/// The step that ends the time slice after a shortcut has used it up.
fn end_slice(search: &mut Search) -> Step {
    with_tables(search, |tables, _| tables.postpone(None))
}

/// The step of the timer branch. The timer has no siblings once the task has ended.
fn timer(search: &mut Search) -> Step {
    if !search.has_siblings() {
        return with_tables(search, RunTables::next_task).unwrap_or(Step::Fail);
    }
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    search.suspend_times(SLICE);
    with_tables(search, |tables, search| {
        tables.time += SLICE;
        tables.give_way(search, timer)
    })
}

/// The last frame of a producer: reifies the answer if the branch has used its constraint store, and records it.
fn finish(search: &mut Search) -> Step {
    if !search.machine.has_loose_ends() {
        return record(search);
    }
    let [variables] = search.args();
    search.push(record, [variables]);
    search.jump(|search| reify_for_table(search, search.args()), [variables])
}

/// Adds the branch's answer to the running table and ends the branch, and the time slice too if that is over.
fn record(search: &mut Search) -> Step {
    let Some(turn) = search.turn() else { return Step::AwaitTurn };
    let [variables] = search.args();
    with_tables(search, |tables, search| {
        let slice = tables.slice.expect("the branch belongs to a producer");
        if tables.take_answer(turn, &mut search.machine, slice.table, variables).is_none() {
            return Step::Fail;
        }
        tables.time += 1;
        let table = &tables.tables[slice.table];
        if table.is_complete() {
            search.abandon();
            return Step::Fail;
        }
        // Whether the time slice is over, and whether this branch was the task's last.
        match (slice.is_over(table.answers.len(), tables.time), search.end_if_last(turn)) {
            (false, false) => Step::Fail,
            (false, true) => tables.next_task(search).unwrap_or(Step::Fail),
            (true, false) => tables.give_way(search, |_| Step::Fail),
            (true, true) => {
                tables.remember_outcome();
                tables.postpone(None)
            }
        }
    })
}
