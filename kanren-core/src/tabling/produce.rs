//! The table's side: running its work, and recording its answers.
//!
//! A *task* is the body, or a consumer with one answer. It runs in a tree of its own, beside a timer that makes it give
//! way if it goes on for long, and starts the next task when it has ended.

use super::drive::Turn;
use super::shortcut::{FIRST_CREDIT, Shortcut};
use super::table::{TableId, Work};
use super::{Tables, with_tables};
use crate::constraints::{conclude, has_loose_ends, open_scope};
use crate::machine::Word;
use crate::search::{Search, Step};

/// How often a task may suspend before it gives way.
pub(super) const SLICE: u64 = 256;
/// After how many answers a consumer is worth finding a shortcut for.
const BUSY: usize = 8;

impl Tables {
    /// Starts the next task of this turn, if there is one and time for it. The search must have no branches.
    #[inline]
    pub(super) fn next_task(&mut self, search: &mut Search) -> Option<Step> {
        let turn @ Turn { table, until, .. } = self.turn?;
        self.remember_outcome();
        while self.time < until {
            let open = self.tables[table].open.as_mut()?;
            if self.feeding.is_none() {
                match open.work.pop_front()? {
                    Work::Start { body, call } => return Some(self.start(search, table, body, call)),
                    Work::Feed(consumer) => self.feeding = Some(consumer),
                    Work::Resume(None) => continue,
                    Work::Resume(Some(strand)) => {
                        self.unweigh(table, strand.bytes());
                        return Some(search.resume(*strand));
                    }
                }
            }
            if let Some(step) = self.feed(search, turn) {
                return Some(step);
            }
            self.stop_feeding();
        }
        None
    }

    fn start(&mut self, search: &mut Search, table: TableId, body: Word, call: Word) -> Step {
        search.begin(self.open(table).base, Word::NIL, timer, SLICE);
        if has_loose_ends(search) {
            open_scope(search, []);
        }
        let Some(arguments) = self.store.instantiate(search, call) else { return Step::Fail };
        let variables = search.list(&self.store.variables, Word::NIL);
        search.push(finish, [variables]);
        let open = self.open(table);
        (open.finish, open.variables) = (search.continuation(), variables);
        search.enter_closure(body, Some(arguments))
    }

    /// Gives the consumer in hand its next answer, if there is one.
    #[inline]
    fn feed(&mut self, search: &mut Search, turn: Turn) -> Option<Step> {
        if self.feeding.as_ref()?.shortcut.is_some() {
            let (mut consumer, started) = (self.feeding.take()?, self.time);
            let is_over = self.replay(&mut consumer, turn);
            self.feeding = Some(consumer);
            if self.time > started {
                search.clock += self.time - started;
                // A step of its own lets the search look at the limits.
                return Some(if is_over { search.jump(end_turn, []) } else { search.jump(timer, []) });
            }
        }
        let consumer = self.feeding.as_mut()?;
        let (answers, cursor) = (&self.tables[consumer.callee].answers, consumer.cursor as usize);
        let row = (cursor < answers.len()).then(|| answers.get(cursor))?;
        search.begin(consumer.version, consumer.cont, timer, SLICE);
        // An owner without variables ends at its first answer.
        let owner = &self.tables[consumer.owner];
        if let Some(open) = owner.open.as_ref().filter(|_| cursor == BUSY && owner.answers.width() > 0) {
            consumer.shortcut = Shortcut::find(search, consumer, open.finish, open.variables);
        }
        if let Some(shortcut) = &mut consumer.shortcut {
            shortcut.watch(row, self.remembered < FIRST_CREDIT + self.replayed);
        }
        consumer.cursor += 1;
        self.time += 1;
        Some(Step::when(self.store.give_answer(search, consumer.variables, row)))
    }
}

fn end_turn(search: &mut Search) -> Step {
    with_tables(search, |tables, _| tables.put_off(None))
}

fn timer(search: &mut Search) -> Step {
    if !search.has_siblings() {
        return with_tables(search, Tables::next_task).unwrap_or(Step::Fail);
    }
    if !search.has_turn() {
        return Step::AwaitTurn;
    }
    search.suspend_times(SLICE);
    with_tables(search, |tables, search| {
        tables.time += SLICE;
        tables.give_way(search, timer)
    })
}

/// The last frame of a producer.
fn finish(search: &mut Search) -> Step {
    if !has_loose_ends(search) {
        return record(search);
    }
    let [variables] = search.args();
    search.push(record, [variables]);
    search.jump(|search| conclude(search, search.args()), [variables])
}

fn record(search: &mut Search) -> Step {
    if !search.has_turn() {
        return Step::AwaitTurn;
    }
    let [variables] = search.args();
    with_tables(search, |tables, search| {
        let turn = tables.turn.expect("the branch belongs to a producer");
        let mut row = std::mem::take(&mut tables.row);
        if tables.store.read_answer(search, variables, &mut row).is_none() {
            return Step::Fail;
        }
        tables.time += 1;
        if let Some(shortcut) = Tables::shortcut(&mut tables.feeding) {
            shortcut.note(&row);
        }
        tables.add_answer(turn.table, &row);
        tables.row = row;
        let table = &tables.tables[turn.table];
        if table.open.is_none() {
            search.abandon();
            return Step::Fail;
        }
        match (turn.is_over(table.answers.len(), tables.time), search.end_if_last()) {
            (false, false) => Step::Fail,
            (false, true) => tables.next_task(search).unwrap_or(Step::Fail),
            (true, false) => tables.give_way(search, |_| Step::Fail),
            (true, true) => {
                tables.remember_outcome();
                tables.put_off(None)
            }
        }
    })
}
