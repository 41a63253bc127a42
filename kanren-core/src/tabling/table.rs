//! One table: its answers and, until it is complete, the work that may give more.

use std::collections::VecDeque;
use std::ops::{Index, IndexMut};

use super::RunTables;
use super::agenda::{Agenda, Sleeper};
use super::best::Best;
use super::negation::Conditional;
use super::rows::Rows;
use super::shortcut::Shortcut;
use crate::machine::{Root, Version, Word, record};
use crate::search::{Body, Frame, Search, Strand, Turn};
use crate::term::Error;

/// The memory that is counted for an unfinished table, with the first allocation of each of its lists.
const OPEN_BYTES: usize = size_of::<Open>() + 4 * size_of::<Work>();
/// The most changes to undo to start a new table's producer.
const NEAR: usize = 64;

record! {
    #[derive(PartialEq, Eq, PartialOrd, Ord, Hash)]
    pub(super) struct TableId(u32)
}

impl TableId {
    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

pub(super) struct Table {
    pub(super) relation: &'static Body,
    /// The values of the call's variables.
    pub(super) answers: Rows,
    /// Once the table is complete, how many answers are neither true nor false (see `negation`). They come last.
    pub(super) undefined: u32,
    /// `None` once the table is complete.
    pub(super) open: Option<Box<Open>>,
}

/// What an unfinished table needs.
pub(super) struct Open {
    pub(super) work: VecDeque<Work>,
    /// The consumers of this table that have had all its answers.
    pub(super) caught_up: Vec<Consumer>,
    /// This table's own consumers that wait to learn whether they may read a provisional callee (see `completion`).
    pub(super) held: Vec<Consumer>,
    /// The tables that this one's consumers are parked in.
    pub(super) callees: Vec<TableId>,
    /// The agendas to tell when there is work again.
    pub(super) sleepers: Vec<Sleeper>,
    /// Made when the table is first solved.
    pub(super) agenda: Option<Box<Agenda>>,
    /// [`RunTables::depth`] when its last round of solving ended.
    pub(super) depth: u32,
    /// The producer runs the closure `body` on a new instance of the stored `call`.
    pub(super) body: Frame,
    pub(super) call: Word,
    /// If the table is provisional, how many of its first answers hold whatever comes.
    pub(super) sure: Option<u32>,
    /// The leaders, if the table keeps only the best answers.
    pub(super) best: Option<Box<Best>>,
    /// The answers that rest on a delayed `not!`, if any do.
    pub(super) conditional: Option<Box<Conditional>>,
    /// The state that the producer starts from. The producer sees no variable from before, so any state would do.
    pub(super) base: Version,
    /// The frame that ends the producer, and the list of the variables that it records.
    pub(super) finish: Frame,
    pub(super) variables: Word,
    /// Whether its work is running, or is waiting on a round of solving.
    pub(super) is_running: bool,
    /// The error that keeps the table from ever being complete. A caller that needs more answers gets it.
    pub(super) failure: Option<Error>,
    /// The part of `RunTables::bytes` that is freed when the table is complete.
    bytes: usize,
}

impl Open {
    /// Whether only an answer of another table could give this table more.
    pub(super) fn is_idle(&self) -> bool {
        self.work.is_empty() && !self.is_running && self.failure.is_none() && !self.needs_components()
    }

    /// Whether the table can be completed only with its component, as `completion` does it.
    pub(super) fn needs_components(&self) -> bool {
        self.sure.is_some() || !self.held.is_empty() || self.conditional.is_some()
    }
}

pub(super) enum Work {
    /// Run the producer.
    Start,
    /// Give a consumer the answers that it has not had.
    Feed(Consumer),
    /// Go on with a task that gave way. `None` is a task with no branch left. It still takes a place in the queue, so
    /// that the order of answers does not show whether a branch that fails at once was ever forked.
    Resume(Option<Box<Strand>>),
}

/// A branch of `owner`'s producer that is parked at a call of `callee`.
pub(super) struct Consumer {
    pub(super) owner: TableId,
    pub(super) callee: TableId,
    /// How many answers it has had.
    pub(super) cursor: u32,
    /// Whether it is in the recursion of a provisional callee, and so may read answers that are not sure.
    pub(super) is_inside: bool,
    /// The branch's state, and what it has left to do.
    pub(super) version: Version,
    pub(super) cont: Frame,
    /// The list of the call's variables.
    pub(super) variables: Word,
    pub(super) shortcut: Option<Box<Shortcut>>,
}

impl Consumer {
    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        visitor(Root::Version(&mut self.version));
        Root::visit(&mut self.cont, visitor);
        visitor(Root::Word(&mut self.variables));
    }
}

impl Table {
    #[inline]
    pub(super) fn is_complete(&self) -> bool {
        self.open.is_none()
    }

    /// Whether it may have answers that turn out not to hold.
    #[inline]
    pub(super) fn is_provisional(&self) -> bool {
        self.open.as_ref().is_some_and(|open| open.sure.is_some())
    }

    /// How many of its answers any caller may read.
    #[inline]
    pub(super) fn sure_count(&self) -> usize {
        self.open.as_ref().and_then(|open| open.sure).map_or(self.answers.len(), |sure| sure as usize)
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        let Some(open) = &mut self.open else { return };
        visitor(Root::Version(&mut open.base));
        Root::visit(&mut open.finish, visitor);
        visitor(Root::Word(&mut open.variables));
        Root::visit(&mut open.body, visitor);
        open.best.iter_mut().for_each(|best| best.visit(visitor));
        open.caught_up.iter_mut().chain(&mut open.held).for_each(|consumer| consumer.visit(visitor));
        for work in &mut open.work {
            match work {
                Work::Start => {}
                Work::Feed(consumer) => consumer.visit(visitor),
                Work::Resume(strand) => strand.iter_mut().for_each(|strand| strand.visit(visitor)),
            }
        }
    }
}

impl Index<TableId> for Vec<Table> {
    type Output = Table;

    #[inline]
    fn index(&self, id: TableId) -> &Table {
        &self[id.index()]
    }
}

impl IndexMut<TableId> for Vec<Table> {
    #[inline]
    fn index_mut(&mut self, id: TableId) -> &mut Table {
        &mut self[id.index()]
    }
}

/// Pushes onto a list that seldom has a second item.
pub(super) fn push_sparingly<T>(list: &mut Vec<T>, item: T) {
    if list.capacity() == 0 {
        list.reserve_exact(1);
    }
    list.push(item);
}

impl RunTables {
    /// A new table for `call`, which the store has just encoded.
    pub(super) fn start_table(
        &mut self,
        _: Turn,
        search: &Search,
        relation: &'static Body,
        body: Frame,
        call: Word,
    ) -> TableId {
        // Switching between two producers costs the changes between them. So tables share a base, unless the caller has
        // come so far from its own that going back and forth for each call would be quadratic.
        let shared: Option<Version> = self.slice.map(|slice| self.open(slice.table).base);
        let base = shared.filter(|&base| search.machine.is_within(NEAR, base)).unwrap_or(search.machine.version());
        let open = Open {
            work: VecDeque::from([Work::Start]),
            caught_up: Vec::new(),
            held: Vec::new(),
            callees: Vec::new(),
            sleepers: Vec::new(),
            agenda: None,
            depth: 0,
            body,
            call,
            sure: None,
            best: None,
            conditional: None,
            base,
            finish: Frame::NONE,
            variables: Word::NIL,
            is_running: false,
            failure: None,
            bytes: OPEN_BYTES,
        };
        self.bytes += open.bytes;
        self.time += 1;
        let answers: Rows = Rows::new(self.store.variables.len());
        self.tables.push(Table { relation, answers, undefined: 0, open: Some(Box::new(open)) });
        TableId(self.tables.len() as u32 - 1)
    }

    /// The state of a table that is known to be unfinished.
    #[inline]
    pub(super) fn open(&mut self, id: TableId) -> &mut Open {
        self.tables[id].open.as_mut().expect("the table is unfinished")
    }

    /// Counts `bytes` more for as long as the table is unfinished.
    pub(super) fn add_bytes(&mut self, id: TableId, bytes: usize) {
        self.open(id).bytes += bytes;
        self.bytes += bytes;
    }

    pub(super) fn remove_bytes(&mut self, id: TableId, bytes: usize) {
        self.open(id).bytes -= bytes;
        self.bytes -= bytes;
    }

    /// Adds `answer` to an unfinished table, unless it is there already.
    #[inline(always)]
    pub(super) fn add_answer(&mut self, _: Turn, id: TableId, answer: &[Word]) {
        if self.insert_answer(id, answer) {
            self.wake_consumers(id);
        }
        // A call without variables has no other answer to wait for.
        if answer.is_empty() && !self.tables[id].is_provisional() {
            self.complete_early(id);
        }
    }

    /// `false` if the table had the answer already.
    #[inline(always)]
    pub(super) fn insert_answer(&mut self, id: TableId, answer: &[Word]) -> bool {
        let answers: &mut Rows = &mut self.tables[id].answers;
        match *answer {
            // A call without variables has a column only once an answer has come with residual goals, which need one.
            [] if answers.width() > 0 => answers.insert(&[self.store.empty_answer()], &mut self.bytes),
            // The first such answer. A plain answer from before moves to the new column.
            [only] if answers.width() == 0 => {
                if std::mem::replace(answers, Rows::new(1)).len() > 0 {
                    answers.insert(&[self.store.empty_answer()], &mut self.bytes);
                }
                answers.insert(&[only], &mut self.bytes)
            }
            // Arrays get code without loops.
            [only] => answers.insert(&[only], &mut self.bytes),
            [first, second] => answers.insert(&[first, second], &mut self.bytes),
            _ => answers.insert(answer, &mut self.bytes),
        }
    }

    /// Queues the caught-up consumers of an unfinished table that has got new answers.
    #[inline]
    pub(super) fn wake_consumers(&mut self, id: TableId) {
        if self.open(id).caught_up.is_empty() {
            return;
        }
        let mut caught_up = std::mem::take(&mut self.open(id).caught_up);
        caught_up.drain(..).for_each(|consumer| self.add_work(consumer.owner, Work::Feed(consumer)));
        self.open(id).caught_up = caught_up;
    }

    /// Queues a consumer that has answers to read. Any other waits in its callee, or is dropped if that is complete.
    pub(super) fn place_consumer(&mut self, consumer: Consumer) {
        let callee = &mut self.tables[consumer.callee];
        if (consumer.cursor as usize) < callee.answers.len() {
            self.add_work(consumer.owner, Work::Feed(consumer));
        } else if let Some(open) = &mut callee.open {
            push_sparingly(&mut open.caught_up, consumer);
        }
    }

    /// Queues `work` for a table, unless the table is complete.
    pub(super) fn add_work(&mut self, id: TableId, work: Work) {
        let Some(open) = &mut self.tables[id].open else { return };
        open.work.push_back(work);
        if !open.sleepers.is_empty() {
            self.wake_agendas(id);
        }
    }

    /// Completes a table that has all its answers, though it or its callees may still have work.
    pub(super) fn complete_early(&mut self, id: TableId) {
        self.completed_early += u64::from(!self.open(id).callees.is_empty());
        self.complete(id);
    }

    pub(super) fn complete(&mut self, id: TableId) {
        let table = &mut self.tables[id];
        if let Some(open) = table.open.take() {
            self.bytes -= open.bytes + table.answers.bytes();
            table.answers.seal();
            self.bytes += table.answers.bytes();
        }
    }
}
