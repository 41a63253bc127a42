//! Looking ahead to the next goal: if that calls a fact relation, which values the facts allow for one variable.
//!
//! A call of a large kept table uses this to skip the answers on which the next goal would fail at once.

use super::call::RunDb;
use super::key::Columns;
use super::{Db, Row};
use crate::machine::{Machine, Word};
use crate::search::{Body, Code, Search};

/// The values that the facts may allow for the unbound `variable`, if the next goal is a call of a fact relation that
/// has the variable as an argument. Rows are picked by hash alone, so some of the values may not match.
///
/// `None` if the next goal is anything else, has no ground argument or may match more than `limit` rows, and also after
/// raising a limit. The current step's arguments are overwritten.
pub(crate) fn column_of_next_call(search: &mut Search, variable: Word, limit: usize) -> Option<Vec<Word>> {
    let (code, args): (Code, Vec<Word>) = search.next_call()?;
    let column: usize = args.iter().position(|&arg| arg == variable)?;
    let mut facts: Box<RunDb> = search.machine.extensions.take()?;
    let values: Option<Vec<Word>> = facts.db.relation_with(code).and_then(|relation| {
        facts.note_read(relation);
        values(&mut search.machine, &facts.db, relation, &args, column, limit)
    });
    search.machine.extensions.put(facts);
    values
}

fn values(
    machine: &mut Machine,
    db: &Db,
    relation: &Body,
    args: &[Word],
    column: usize,
    limit: usize,
) -> Option<Vec<Word>> {
    let (table, columns) = (db.table(db.position(relation)?), Columns::ground_in(machine, args));
    if columns == Columns::NONE {
        return None;
    }
    let (hash, index) = (columns.hash_args(machine, args)?, table.index(columns, &machine.clock.limits));
    let rows: Vec<Row> = machine.or_raise(index)?.chain(hash).take(limit + 1).collect();
    if rows.len() > limit {
        return None;
    }
    rows.iter().map(|&row| machine.import(&table.rows().get(row)[column])).collect()
}
