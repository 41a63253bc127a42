//! Answering a call from a kept table, and going on from one that is unfinished.
//!
//! A kept table's answers never change. A reader that needs more than an unfinished one has *resumes* it: the run gets
//! a table of its own that starts with those answers, and the producer runs again.

use std::sync::Arc;

use super::kept::Kept;
use super::packed::Unpacked;
use super::session::Session;
use super::trace::Trace;
use crate::machine::{Field, Handle, Machine, Object, Word, record};
use crate::search::{Body, Frame, Search, Step, Turn};
use crate::tabling::table::TableId;
use crate::tabling::{RunTables, with_tables};

record! {
    /// The arguments of the step that reads a kept table. It refers to no table of the run, so it may change threads.
    struct Reader {
        kept: Handle<Kept>,
        /// The list of the call's variables.
        variables: Word,
        /// Where the next answer starts.
        cursor: usize,
        /// The producer and the call's tuple, in case the table has to be resumed.
        body: Frame,
        arguments: Word,
    }
}

impl RunTables {
    /// Starts on the answers of a call from a kept table, if there is one. Leaves the call's key in the session.
    #[inline]
    pub(in crate::tabling) fn call_kept(
        &mut self,
        search: &mut Search,
        relation: &'static Body,
        body: Frame,
        arguments: Word,
    ) -> Option<Step> {
        let session = self.session.as_deref_mut()?;
        // Where keeping tables does not pay, producers do not even look (see `admission`).
        let is_skipped: bool =
            session.is_frugal && self.slice.is_some() && !session.tables.cache.admission.is_costly(relation);
        if is_skipped || !session.key.write(&search.machine, relation, arguments) {
            return None;
        }
        let Some(kept) = session.tables.cache.find(&session.key.words, &mut session.facts, Trace::holds) else {
            return self.call_general(search, relation, arguments);
        };
        session.note_kept(self.slice, &kept);
        let Session { key, unpacker, resumed, .. } = session;
        if kept.answers.len() == 0 {
            return Some(Step::Fail);
        }
        let (variables, mut cursor) = (search.machine.list(&key.variables, Word::NIL), 0);
        if kept.unfinished.is_some()
            && let Some(&(_, table)) = resumed.get(&Arc::as_ptr(&kept).addr())
        {
            return Some(self.start_reading(search, table, variables, 0));
        }
        let answer = unpacker.take(&kept.answers, &mut cursor);
        if kept.unfinished.is_some() || !kept.answers.ends_at(cursor) {
            let kept: Handle<Kept> = Handle::from_word(search.machine.keep(Object::Shared(kept)));
            search.or_else(read, Reader { kept, variables, cursor, body, arguments });
        }
        Some(Step::when(unpacker.give(&mut search.machine, answer, variables)))
    }

    /// Moves a reader that has had all of an unfinished kept table on to the run's own. `None` after raising a limit.
    fn resume_kept(&mut self, turn: Turn, search: &mut Search, reader: Reader) -> Option<Step> {
        let kept = search.machine.shared_object::<Kept>(reader.kept.word());
        let table = match self.session().resumed.get(&Arc::as_ptr(&kept).addr()) {
            Some(&(_, table)) => table,
            None => {
                self.store.start_row();
                let call = self.store.encode(&mut search.machine, reader.arguments)?;
                let table = self.start_table(turn, search, kept.relation, reader.body, call);
                self.session().note_resumed(table, &kept);
                self.seed(turn, &mut search.machine, table, &kept)?;
                table
            }
        };
        Some(self.start_reading(search, table, reader.variables, kept.answers.len()))
    }

    /// Gives a new table the answers of `kept`. `None` after raising a limit.
    fn seed(&mut self, turn: Turn, machine: &mut Machine, table: TableId, kept: &Kept) -> Option<()> {
        let (mut cursor, mut row) = (0, Vec::new());
        while !kept.answers.ends_at(cursor) {
            let unpacker = &mut self.session.as_mut()?.unpacker;
            row.clear();
            match unpacker.take(&kept.answers, &mut cursor) {
                Unpacked::Constrained(snapshot) => {
                    row.resize(self.tables[table].answers.width().max(1), self.store.constrained_cell(snapshot));
                }
                Unpacked::Plain => {
                    self.store.start_row();
                    for &value in unpacker.build(machine)? {
                        row.push(self.store.encode(machine, value)?);
                    }
                }
            }
            self.add_answer(turn, table, &row);
            if !machine.charge(8) {
                return None;
            }
        }
        Some(())
    }
}

/// The step that gives the kept answer at the cursor, and forks for the next.
fn read(search: &mut Search) -> Step {
    let mut reader: Reader = search.state();
    with_tables(search, |tables, search| {
        let kept = reader.kept.get(&search.machine);
        if kept.answers.ends_at(reader.cursor) {
            if kept.unfinished.is_none() {
                return Step::Fail;
            }
            let Some(turn) = search.turn() else { return Step::AwaitTurn };
            return tables.resume_kept(turn, search, reader).unwrap_or(Step::Fail);
        }
        let unpacker = &mut tables.session().unpacker;
        let answer = unpacker.take(&kept.answers, &mut reader.cursor);
        if kept.unfinished.is_some() || !kept.answers.ends_at(reader.cursor) {
            search.or_else(read, reader);
        }
        Step::when(unpacker.give(&mut search.machine, answer, reader.variables))
    })
}
