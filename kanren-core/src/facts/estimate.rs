//! How many answers a call has, without giving them. `.any_order()` ranks calls by this.
//!
//! As a call does, an estimate may build an index and be logged. It binds nothing.

use super::call::{RunDb, SMALL_TABLE};
use super::key::{Columns, may_match};
use super::rows::EVERY_ROW;
use super::table::Table;
use crate::machine::{Machine, Word};
use crate::search::Body;

/// Past this many rows, the others are not counted.
const SAMPLE: usize = 8;

/// About how many facts of `relation` match the walked `args`. It is zero only if none does, and one if the call would
/// end in an error.
pub(crate) fn estimate(machine: &mut Machine, relation: &'static Body, args: &[Word]) -> usize {
    let Some(mut facts) = machine.extensions.take::<RunDb>() else { return 1 };
    // A zero fails the branch with no call, so the estimate itself counts as a read.
    if let Some(calls) = &mut facts.calls {
        calls.note(machine, &facts.db, relation, args);
    }
    let count = facts.db.table_of(relation).map_or(Some(0), |table| count(machine, table, args));
    machine.extensions.put(facts);
    count.unwrap_or(1)
}

/// Counts a few matching rows, and extrapolates. `None` after raising a limit.
fn count(machine: &mut Machine, table: &Table, args: &[Word]) -> Option<usize> {
    let rows = &table.rows;
    if rows.len() <= SMALL_TABLE {
        return Some(rows.iter().filter(|row| may_match(machine, args, row)).count());
    }
    if Columns::ground_in(machine, args) == Columns::NONE {
        return Some(rows.len());
    }
    let columns = table.columns_for(machine, args);
    let hash = if columns == Columns::NONE { EVERY_ROW } else { columns.hash_args(machine, args)? };
    let index = table.index(columns, &machine.clock.limits);
    let index = machine.or_raise(index)?;
    // Which rows collide, and which indexes there is room for, must not show in the order of answers.
    let has_key = |&row: &_| may_match(machine, args, rows.get(row));
    let mut matching = index.chain(hash).filter(has_key);
    let Some(first) = matching.next() else { return Some(0) };
    let (mut sampled, mut count) = (first, 0);
    for row in matching.take(SAMPLE) {
        (sampled, count) = (row, count + 1);
    }
    if count < SAMPLE {
        return Some(count + 1);
    }
    // Rows are mostly numbered in order, and the rest are taken to lie as close together as the first few.
    let last = index.backwards(hash).find(has_key).unwrap_or(sampled);
    let (whole_span, sampled_span) = (last.abs_diff(first) as usize, sampled.abs_diff(first) as usize);
    Some((SAMPLE * whole_span / sampled_span).clamp(SAMPLE, rows.len()) + 1)
}
