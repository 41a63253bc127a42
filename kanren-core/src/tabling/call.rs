//! The caller's side: finding a call's table, and reading it.
//!
//! A caller reads the answers that are there. If the table is unfinished, the caller then *parks*, leaving its branch
//! in the table as a consumer, or *solves* the table and reads on (see `solve`). Generated code calls this file.

use super::best::{Best, Criterion};
use super::table::{Consumer, TableId, Work};
use super::{RunTables, solve, with_tables};
use crate::constraints::delay_negation;
use crate::machine::{Key, Object, Pinned, Word, record};
use crate::search::{Body, Frame, Search, Step, Turn};

/// The memory that is counted for a parked consumer, in a list that has room to grow.
const CONSUMER_BYTES: usize = 2 * size_of::<Work>();

record! {
    /// The arguments of the step that reads a table.
    struct Reader {
        /// A [`Pinned`] object, which keeps the branch on the machine that has the table.
        pin: Word,
        table: TableId,
        /// The list of the call's variables.
        variables: Word,
        /// How many answers the call has had.
        cursor: usize,
    }
}

/// Calls a tabled relation on the tuple `arguments`. The closure `body` runs its goal on such a tuple.
/// The arguments that a `criterion` names are new variables.
pub fn call_tabled(
    search: &mut Search,
    relation: &'static Body,
    criterion: Option<&'static Criterion>,
    body: Frame,
    [arguments]: [Word; 1],
) -> Step {
    with_tables(search, |tables, search| {
        // An earlier run may have left a table for this call (see `lasting`).
        if let Some(step) = tables.call_kept(search, relation, body, arguments) {
            return step;
        }
        tables.store.start_row();
        let Some(call) = tables.store.encode(&mut search.machine, arguments) else { return Step::Fail };
        let key = (std::ptr::from_ref(relation).addr(), call);
        let table = match tables.calls.get(&key) {
            Some(&table) => table,
            None => {
                let Some(turn) = search.turn() else { return Step::AwaitTurn };
                let table = tables.start_table(turn, search, relation, body, call);
                if let Some(criterion) = criterion {
                    tables.keep_best(table, criterion);
                }
                if let Some(session) = &mut tables.session {
                    session.note_table();
                }
                tables.calls.insert(key, table);
                // If the relation has been solved bottom-up, the table is complete at once (see `datalog`).
                tables.fill_from_model(search, table);
                table
            }
        };
        let variables = search.machine.list(&tables.store.variables, Word::NIL);
        tables.start_reading(search, table, variables, 0)
    })
}

/// As [`call_tabled`], for a rule of a grammar. Tokens that must be left over are unified afterwards: if they were part
/// of the call, a left-recursive rule whose later goals had run first would make ever more tables.
pub fn call_tabled_rule(
    search: &mut Search,
    rule: &'static Body,
    criterion: Option<&'static Criterion>,
    body: Frame,
    [arguments]: [Word; 1],
) -> Step {
    let last: usize = arguments.arity() - 1;
    let rest: Word = search.machine.walk(search.machine.field(arguments, last));
    if !rest.is(Key::PAIR) {
        return call_tabled(search, rule, criterion, body, [arguments]);
    }
    // The step cannot run again once it has pushed a frame.
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    let mut fields: Vec<Word> = search.machine.all_fields(arguments).to_vec();
    fields[last] = search.machine.var();
    search.push(unify, [rest, fields[last]]);
    let arguments: Word = search.machine.tuple_of(&fields);
    call_tabled(search, rule, criterion, body, [arguments])
}

fn unify(search: &mut Search) -> Step {
    let [given, found] = search.args();
    Step::when(search.machine.unify(given, found))
}

/// The step that gives a table's answer at the cursor, and forks for the next. With none there, it parks or solves.
pub(super) fn read(search: &mut Search) -> Step {
    let reader @ Reader { table: id, variables, cursor, .. } = search.state();
    let step = with_tables(search, |tables, search| {
        let (is_complete, count) = (tables.tables[id].is_complete(), tables.tables[id].sure_count());
        // The query may read ahead of its turn, since the answers that are there now will still be there then.
        if !is_complete && (tables.slice.is_some() || cursor == count) {
            let Some(turn) = search.turn() else { return Some(Step::AwaitTurn) };
            if tables.slice.is_some() && tables.decides_to_park(search, id, cursor == count) {
                tables.park(turn, search, id, variables, cursor);
                return Some(Step::Fail);
            }
        }
        if cursor == count {
            return if is_complete { Some(Step::Fail) } else { tables.wait_for(search, id) };
        }
        if !is_complete || cursor + 1 < count {
            search.or_else(read, Reader { cursor: cursor + 1, ..reader });
        }
        tables.tables[id].assume_answer(&mut search.machine, cursor);
        let answer: &[Word] = tables.tables[id].answers.get(cursor);
        Some(Step::when(tables.store.give_answer(&mut search.machine, variables, answer)))
    });
    // `None` means that the query itself has begun to wait, so the loop that solves tables is not running yet.
    step.unwrap_or_else(|| solve::run(search))
}

impl RunTables {
    /// Makes a new table keep only the best answers, of which none is sure until the table is complete.
    fn keep_best(&mut self, table: TableId, criterion: &'static Criterion) {
        let best: Best = Best::new(criterion, self.tables[table].answers.width());
        self.add_bytes(table, best.bytes());
        let open = self.open(table);
        (open.sure, open.best) = (Some(0), Some(Box::new(best)));
    }

    /// Whether a producer's branch parks in the unfinished `callee`. If not, it solves that once it `has_read_all`.
    /// Under `not!`, a branch parks only on a cycle, and the `not!` is then delayed here (see `negation`).
    fn decides_to_park(&mut self, search: &mut Search, callee: TableId, has_read_all: bool) -> bool {
        if search.soft_cuts().next().is_none() {
            // A provisional table is completed only once an agenda has no work, and the agenda that is running may
            // have endless work of its own.
            return !self.tables[callee].is_provisional()
                || self.tables[self.running()].is_provisional()
                || self.tracks_components();
        }
        let is_delayed: bool = has_read_all
            && self.running_dependency(callee).is_some()
            && search.soft_cuts().all(|is_negation| is_negation);
        if is_delayed {
            self.close_cycle(callee);
            delay_negation(search, &self.tables[callee].relation.site);
        }
        is_delayed
    }

    /// Ends the step by giving the list `variables` the answers of `table` from `cursor` on.
    #[inline]
    pub(super) fn start_reading(
        &mut self,
        search: &mut Search,
        table: TableId,
        variables: Word,
        cursor: usize,
    ) -> Step {
        if let (Some(session), Some(slice)) = (&mut self.session, self.slice) {
            session.note_call(slice.table, table);
        }
        let pin = *self.pin.get_or_insert_with(|| search.machine.keep(Object::Static(&Pinned)));
        search.jump_with(read, Reader { pin, table, variables, cursor })
    }

    /// Leaves the rest of the current branch to run on each answer of `callee` from `cursor` on.
    fn park(&mut self, _: Turn, search: &Search, callee: TableId, variables: Word, cursor: usize) {
        let owner = self.running();
        self.add_bytes(owner, CONSUMER_BYTES);
        self.bottom_up.parked += 1;
        // The parked branch may answer later, so a shortcut must not remember this task as finished.
        if let Some(shortcut) = Self::shortcut(&mut self.feeding) {
            shortcut.forget();
        }
        let callees = &mut self.open(owner).callees;
        if callee != owner && callees.last() != Some(&callee) {
            callees.push(callee);
        }
        let is_inside: bool = callee == owner && self.tables[owner].is_provisional();
        if let Some(best) = &mut self.open(owner).best {
            best.calls_itself |= is_inside;
        }
        let (version, cont) = (search.machine.version(), search.continuation());
        let cursor: u32 = cursor as u32;
        self.place_consumer(Consumer { owner, callee, cursor, is_inside, version, cont, variables, shortcut: None });
    }
}
