//! The table's side: running its work, and recording its answers.
//!
//! A *task* is the body, or a consumer with one answer. It runs in a tree of its own, beside a timer that makes it give
//! way if it goes on for long, and starts the next task when it has ended.

use super::drive::Turn;
use super::table::{Consumer, TableId, Work};
use super::{Tables, with_tables};
use crate::constraints::{conclude, open_scope};
use crate::machine::{Machine, Word};
use crate::search::{Search, Step};

/// How often a task may suspend before it gives way.
pub(super) const SLICE: u64 = 256;

impl Tables {
    /// Starts the next task of this turn, if there is one and time for it. The search must have no branches.
    #[inline]
    pub(super) fn next_task(&mut self, search: &mut Search) -> Option<Step> {
        let Turn { table, until, .. } = self.turn?;
        while self.time < until {
            let open = self.tables[table].open.as_mut()?;
            if self.feeding.is_none() {
                match open.work.pop_front()? {
                    Work::Start { body, call } => return Some(self.start(search, table, body, call)),
                    Work::Feed(consumer) => self.feeding = Some(consumer),
                    Work::Resume(strand) => {
                        self.unweigh(table, strand.bytes());
                        return Some(search.resume(*strand));
                    }
                }
            }
            if let Some(step) = self.feed(search, until) {
                return Some(step);
            }
            self.stop_feeding();
        }
        None
    }

    fn start(&mut self, search: &mut Search, table: TableId, body: Word, call: Word) -> Step {
        // A producer sees none of the query's variables, so any version would do. This one is the nearest.
        search.begin(self.drives[0].waiter.version(), Word::NIL, timer, self.pin, SLICE);
        if has_loose_ends(search) {
            open_scope(search, []);
        }
        let Some(arguments) = self.store.instantiate(search, call) else { return Step::Fail };
        let variables = search.list(&self.store.variables, Word::NIL);
        search.push(finish, [self.pin, variables]);
        let open = self.open(table);
        (open.finish, open.variables) = (search.continuation(), variables);
        search.enter_closure(body, Some(arguments))
    }

    /// Gives the consumer in hand its next answer, if there is one.
    #[inline]
    fn feed(&mut self, search: &mut Search, until: u64) -> Option<Step> {
        let consumer = self.feeding.as_mut()?;
        let (answers, cursor) = (&self.tables[consumer.callee].answers, consumer.cursor as usize);
        let row = (cursor < answers.len()).then(|| answers.get(cursor))?;
        if consumer.forwards.is_some() && row.iter().all(|cell| cell.is_ground()) {
            let mut consumer = self.feeding.take()?;
            search.clock += self.forward(&mut consumer, until);
            self.feeding = Some(consumer);
            // A step of its own lets the search look at the limits.
            return Some(search.jump(timer, [self.pin]));
        }
        consumer.cursor += 1;
        self.time += 1;
        search.begin(consumer.version, consumer.cont, timer, self.pin, SLICE);
        Some(Step::when(self.store.give_answer(search, consumer.variables, row)))
    }

    /// Copies ground answers from table to table, without the machine, and gives their number.
    fn forward(&mut self, consumer: &mut Consumer, until: u64) -> u64 {
        let (template, started) = (consumer.forwards.as_deref().unwrap_or_default(), self.time);
        while self.time < until && self.tables[consumer.owner].open.is_some() {
            let (answers, cursor) = (&self.tables[consumer.callee].answers, consumer.cursor as usize);
            let row = (cursor < answers.len()).then(|| answers.get(cursor));
            let Some(row) = row.filter(|row| row.iter().all(|cell| cell.is_ground())) else { break };
            self.row.clear();
            self.row.extend(template.iter().map(|&cell| if cell.is_var() { row[cell.index()] } else { cell }));
            consumer.cursor += 1;
            self.time += 1;
            self.add_answer(consumer.owner);
        }
        self.time - started
    }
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

/// Whether the branch has had integer variables or waiting goals.
#[inline]
pub(super) fn has_loose_ends(machine: &Machine) -> bool {
    machine.get(machine.waiting) != Word::NIL || machine.get(machine.integers) != Word::NIL
}

/// The last frame of a producer.
fn finish(search: &mut Search) -> Step {
    if !has_loose_ends(search) {
        return record(search);
    }
    let [pin, variables] = search.args();
    search.push(record, [pin, variables]);
    search.jump(|search| conclude(search, search.args()), [variables])
}

fn record(search: &mut Search) -> Step {
    if !search.has_turn() {
        return Step::AwaitTurn;
    }
    let [_, variables] = search.args();
    with_tables(search, |tables, search| {
        let Turn { table, until, enough } = tables.turn.expect("the branch belongs to a producer");
        if tables.store.read_answer(search, variables, &mut tables.row).is_none() {
            return Step::Fail;
        }
        tables.time += 1;
        tables.add_answer(table);
        let table = &tables.tables[table];
        if table.open.is_none() {
            search.abandon();
        } else if table.answers.len() >= enough || tables.time > until + SLICE {
            return tables.give_way(search, |_| Step::Fail);
        }
        Step::Fail
    })
}
