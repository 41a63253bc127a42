//! The caller's side: finding a call's table, and reading it.

use super::store::is_constrained;
use super::table::{Consumer, TableId, Work};
use super::{Tables, drive, produce, with_tables};
use crate::machine::Word;
use crate::search::{Body, Search, Step};

/// What a parked consumer is taken to weigh, in a list that has room to grow.
const CONSUMER_BYTES: usize = 2 * size_of::<Work>();

/// Calls a tabled relation on the tuple `arguments`. The closure `body` runs its goal on such a tuple.
pub fn call_tabled(search: &mut Search, relation: &'static Body, body: Word, [arguments]: [Word; 1]) -> Step {
    with_tables(search, |tables, search| {
        tables.store.start_row();
        let Some(call) = tables.store.encode(search, arguments) else { return Step::Fail };
        let key = (std::ptr::from_ref(relation).addr(), call);
        let table = match tables.calls.get(&key) {
            Some(&table) => table,
            None if !search.has_turn() => return Step::AwaitTurn,
            None => {
                let table = tables.add_table(relation, tables.store.variables.len(), Work::Start { body, call });
                tables.calls.insert(key, table);
                table
            }
        };
        let variables = search.list(&tables.store.variables, Word::NIL);
        search.jump(read, [tables.pin, table.to_word(), variables, Word::small(0)])
    })
}

/// Gives a table's answers from a cursor on.
pub(super) fn read(search: &mut Search) -> Step {
    let [pin, table, variables, cursor] = search.args();
    let (id, cursor) = (TableId::from_word(table), cursor.as_small() as usize);
    let step = with_tables(search, |tables, search| {
        let (is_complete, count) = (tables.tables[id].open.is_none(), tables.tables[id].answers.len());
        // The query may read ahead of its turn, since the answers that are there now will still be there then.
        if !is_complete && (tables.turn.is_some() || cursor == count) && !search.has_turn() {
            return Some(Step::AwaitTurn);
        }
        if !is_complete && tables.turn.is_some() && !search.is_guarded() {
            tables.park(search, id, variables, cursor);
            return Some(Step::Fail);
        }
        if cursor == count {
            return if is_complete { Some(Step::Fail) } else { tables.wait_for(search, id) };
        }
        if !is_complete || cursor + 1 < count {
            search.or_else(read, [pin, table, variables, Word::small(cursor as i64 + 1)]);
        }
        Some(Step::when(tables.store.give_answer(search, variables, tables.tables[id].answers.get(cursor))))
    });
    step.unwrap_or_else(|| drive::run(search))
}

impl Tables {
    /// Leaves the rest of the current branch to run on each answer of `callee` from `cursor` on.
    fn park(&mut self, search: &mut Search, callee: TableId, variables: Word, cursor: usize) {
        let owner = self.running();
        let forwards = self.forwarding(search, owner, variables);
        self.weigh(owner, CONSUMER_BYTES + forwards.as_deref().map_or(0, size_of_val));
        let callees = &mut self.open(owner).callees;
        if callee != owner && callees.last() != Some(&callee) {
            callees.push(callee);
        }
        let (version, cont) = (search.version(), search.continuation());
        self.lodge(Consumer { owner, callee, cursor: cursor as u32, version, cont, variables, forwards });
    }

    /// The row that `owner` gets from each ground answer for `variables`, if no goal or constraint stands between them.
    fn forwarding(&mut self, search: &mut Search, owner: TableId, variables: Word) -> Option<Box<[Word]>> {
        if search.continuation() != self.open(owner).finish || produce::has_loose_ends(search) {
            return None;
        }
        self.store.start_row();
        for var in search.items(variables).collect::<Vec<_>>() {
            (var.is_var() && !is_constrained(search, var)).then_some(())?;
            self.store.encode(search, var)?;
        }
        let width = self.store.variables.len();
        let mut row: Box<[Word]> = search.items(self.open(owner).variables).collect();
        for cell in &mut row {
            *cell = self.store.encode(search, *cell)?;
            (cell.is_ground() || cell.is_var() && cell.index() < width).then_some(())?;
        }
        Some(row)
    }
}
