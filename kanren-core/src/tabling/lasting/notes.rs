//! What each table of a run depends on.

use std::ops::Range;

use rustc_hash::FxHashSet;

use crate::machine::Word;
use crate::search::Body;
use crate::tabling::table::{Table, TableId};

/// A set of what a table depends on: a bit for each fact relation, and these two.
pub(super) type Marks = u64;
/// A context, or Rust code that may give something else next time.
pub(super) const IMPURE: Marks = 1 << 63;
/// Work that is still to do.
pub(super) const UNFINISHED: Marks = 1 << 62;
/// The relations from this one on share a bit.
const LAST_RELATION: usize = 61;

#[derive(Default)]
pub(super) struct Notes {
    /// One for each table.
    pub(super) tables: Vec<Note>,
    pub(super) keys: Vec<Word>,
    /// The fact relations that have been read, in the order of their bits.
    relations: Vec<&'static Body>,
    /// Each callee with its caller.
    calls: FxHashSet<(TableId, TableId)>,
}

#[derive(Default)]
pub(super) struct Note {
    /// Empty if the call is too large to keep.
    pub(super) key: Range<usize>,
    pub(super) marks: Marks,
    /// The time of its own time slices.
    pub(super) effort: u64,
    /// The effort up to which it works on, whether or not its answers are wanted.
    pub(super) eager_until: u64,
    /// How many answers it started with.
    pub(super) seeded: usize,
}

fn mark_of(relation: usize) -> Marks {
    1 << relation.min(LAST_RELATION)
}

impl Notes {
    pub(super) fn of(&mut self, table: TableId) -> &mut Note {
        &mut self.tables[table.index()]
    }

    pub(super) fn add_table(&mut self, key: &[Word]) -> &mut Note {
        let start = self.keys.len();
        self.keys.extend_from_slice(key);
        self.tables.push(Note { key: start..self.keys.len(), ..Note::default() });
        self.tables.last_mut().expect("one has been added")
    }

    pub(super) fn note_read(&mut self, table: TableId, relation: &'static Body) {
        let number = self.relations.iter().position(|&known| std::ptr::eq(known, relation)).unwrap_or_else(|| {
            self.relations.push(relation);
            self.relations.len() - 1
        });
        self.of(table).marks |= mark_of(number);
    }

    pub(super) fn note_call(&mut self, caller: TableId, callee: TableId) {
        self.calls.insert((callee, caller));
    }

    pub(super) fn relations(&self, marks: Marks) -> impl Iterator<Item = &'static Body> {
        self.relations.iter().enumerate().filter(move |&(at, _)| marks & mark_of(at) != 0).map(|(_, &body)| body)
    }

    /// Gives each table the marks of all that it calls. One that then has no [`UNFINISHED`] is complete, even if no
    /// round of solving has found that out.
    pub(super) fn spread(&mut self, tables: &[Table]) {
        for (note, table) in self.tables.iter_mut().zip(tables) {
            let has_work = table.open.as_ref().is_some_and(|open| !open.is_idle());
            note.marks |= if has_work { UNFINISHED } else { 0 };
        }
        let mut calls = Vec::from_iter(self.calls.drain().map(|(callee, caller)| (callee.index(), caller.index())));
        calls.sort_unstable();
        let mut changed = Vec::from_iter(0..self.tables.len());
        while let Some(callee) = changed.pop() {
            let first = calls.partition_point(|call| call.0 < callee);
            for &(_, caller) in calls[first..].iter().take_while(|call| call.0 == callee) {
                let passed = if tables[caller].open.is_some() { Marks::MAX } else { !UNFINISHED };
                let new = self.tables[callee].marks & passed & !self.tables[caller].marks;
                if new != 0 {
                    self.tables[caller].marks |= new;
                    changed.push(caller);
                }
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Note>() * self.tables.capacity()
            + size_of::<Word>() * self.keys.capacity()
            + (size_of::<(TableId, TableId)>() + 1) * self.calls.capacity()
    }
}
