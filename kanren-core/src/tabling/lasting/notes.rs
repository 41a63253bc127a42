//! What each table of a run depends on, and the traces that come of it.
//!
//! The run's `Session` adds a note for each table and a *use* for each call. At the end, `trace_all` makes the traces.

use std::hash::Hash;
use std::ops::Range;
use std::sync::Arc;

use super::trace::Trace;
use crate::facts::{Entry, FactCall, Log};
use crate::machine::Word;
use crate::tabling::table::{Table, TableId};
use crate::term::sorting;

pub(super) struct Notes {
    /// One for each table.
    pub(super) tables: Vec<Note>,
    /// The words of all the tables' keys.
    pub(super) keys: Vec<Word>,
    uses: Log<(TableId, Use)>,
}

/// Something that a table's producer has called.
pub(super) enum Use {
    Facts(FactCall),
    Table(TableId),
    Kept(Arc<Trace>),
}

impl Entry for (TableId, Use) {
    fn key(&self) -> impl Hash + Eq + use<> {
        // `Ok` and `Err`, and the flag, only keep the keys of the three kinds apart.
        match *self {
            (caller, Use::Facts(call)) => (caller, Ok(call.key())),
            (caller, Use::Table(callee)) => (caller, Err((callee.index(), false))),
            (caller, Use::Kept(ref trace)) => (caller, Err((Arc::as_ptr(trace).addr(), true))),
        }
    }

    fn widen(&mut self) {
        if let (_, Use::Facts(call)) = self {
            call.widen();
        }
    }
}

#[derive(Default)]
pub(super) struct Note {
    /// Where the table's key is in [`Notes::keys`]. Empty if the call is too large to keep.
    pub(super) key: Range<usize>,
    /// Whether the producer has read a context, or run Rust code that may give something else next time.
    pub(super) is_impure: bool,
    /// The time of the table's own time slices.
    pub(super) effort: u64,
    /// The effort up to which the table works on, whether or not its answers are wanted.
    pub(super) eager_until: u64,
    /// How many answers the table started with, from an unfinished kept one.
    pub(super) seeded: usize,
    /// What [`Notes::trace_all`] finds. A table has no trace if it, or one that it depends on, is impure.
    pub(super) trace: Option<Arc<Trace>>,
    pub(super) is_unfinished: bool,
}

/// A table's place in the search for components.
#[derive(Clone)]
struct Visit {
    /// Where the table's uses are in the sorted list, and the next to follow.
    uses: Range<usize>,
    next: usize,
    /// The table's place on the stack, or else [`UNSEEN`] or [`DONE`].
    place: usize,
}

const UNSEEN: usize = usize::MAX;
const DONE: usize = usize::MAX - 1;

impl Notes {
    pub(super) fn new(max_memory: usize) -> Self {
        Self { tables: Vec::new(), keys: Vec::new(), uses: Log::new(max_memory) }
    }

    pub(super) fn of(&mut self, table: TableId) -> &mut Note {
        &mut self.tables[table.index()]
    }

    pub(super) fn add_table(&mut self, key: &[Word]) -> &mut Note {
        let start = self.keys.len();
        self.keys.extend_from_slice(key);
        self.tables.push(Note { key: start..self.keys.len(), ..Note::default() });
        self.tables.last_mut().expect("one has been added")
    }

    #[inline]
    pub(super) fn add_use(&mut self, caller: TableId, callee: Use) {
        self.uses.push((caller, callee));
    }

    /// Gives each strongly connected component of tables the trace that `make` gives for its fact calls and its
    /// callees, innermost first. The search is path-based, as in `completion`.
    pub(super) fn trace_all(
        &mut self,
        tables: &[Table],
        mut make: impl FnMut(&[FactCall], &[Arc<Trace>]) -> Option<Arc<Trace>>,
    ) {
        let mut uses: Vec<(TableId, Use)> = std::mem::take(&mut self.uses.entries);
        sorting::sort_by_key(&mut uses, |&(caller, _)| caller);
        let mut visits: Vec<Visit> = vec![Visit { uses: 0..0, next: 0, place: UNSEEN }; tables.len()];
        for (at, (caller, _)) in uses.iter().enumerate().rev() {
            let visit: &mut Visit = &mut visits[caller.index()];
            (visit.uses, visit.next) = (at..visit.uses.end.max(at + 1), at);
        }
        // The tables whose components are open, where those start, and the tables whose calls are being followed.
        let (mut stack, mut starts, mut path): (Vec<usize>, Vec<usize>, Vec<usize>) = <_>::default();
        let (mut calls, mut callees): (Vec<FactCall>, Vec<Arc<Trace>>) = <_>::default();
        for root in 0..tables.len() {
            if visits[root].place == UNSEEN {
                path.push(root);
            }
            while let Some(&table) = path.last() {
                let visit: &mut Visit = &mut visits[table];
                if visit.place == UNSEEN {
                    visit.place = stack.len();
                    starts.push(stack.len());
                    stack.push(table);
                }
                if visit.next < visit.uses.end {
                    visit.next += 1;
                    let Use::Table(callee) = uses[visit.next - 1].1 else { continue };
                    match visits[callee.index()].place {
                        UNSEEN => path.push(callee.index()),
                        // A call back into the stack merges the components on that cycle. `DONE` is above every start.
                        place => while starts.pop_if(|start| *start > place).is_some() {},
                    }
                    continue;
                }
                path.pop();
                let Some(start) = starts.pop_if(|start| *start == visit.place) else { continue };
                // The table is the first of its component, which is all of the stack from there on.
                let (mut is_pure, mut has_work): (bool, bool) = (true, false);
                for &member in &stack[start..] {
                    let open = tables[member].open.as_ref();
                    is_pure &= !self.tables[member].is_impure;
                    has_work |= open.is_some_and(|open| !open.is_idle());
                    for (_, used) in &uses[visits[member].uses.clone()] {
                        match used {
                            Use::Facts(call) => calls.push(*call),
                            Use::Kept(trace) => callees.push(Arc::clone(trace)),
                            Use::Table(callee) if visits[callee.index()].place == DONE => {
                                let Note { trace, is_unfinished, .. } = &self.tables[callee.index()];
                                is_pure &= trace.is_some();
                                has_work |= open.is_some() && *is_unfinished;
                                callees.extend(trace.clone());
                            }
                            Use::Table(_) => {}
                        }
                    }
                }
                let trace: Option<Arc<Trace>> = if is_pure { make(&calls, &callees) } else { None };
                calls.clear();
                callees.clear();
                for member in stack.drain(start..) {
                    // Without work a table is complete, even if no round of solving has found that out.
                    self.tables[member].is_unfinished = has_work && tables[member].open.is_some();
                    (self.tables[member].trace, visits[member].place) = (trace.clone(), DONE);
                }
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Note>() * self.tables.capacity() + size_of::<Word>() * self.keys.capacity() + self.uses.bytes()
    }
}
