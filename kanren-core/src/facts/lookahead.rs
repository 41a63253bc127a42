//! What a call that is yet to run will allow.

use super::call::RunDb;
use super::key::Columns;
use super::{Db, Row};
use crate::machine::{Machine, Word};
use crate::search::{Body, Code, Search};

/// If the next goal asks facts for the unbound `variable`, and at most `limit` rows may match: their values for it. It
/// overwrites the step's arguments. Also `None` after raising a limit.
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
