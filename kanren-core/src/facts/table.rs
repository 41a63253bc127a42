//! The facts of one relation, with their indexes.

use super::Row;
use super::demand::Demanded;
use super::index::Index;
use super::key::Columns;
use super::rows::Rows;
use crate::machine::{Limits, Machine, Word};
use crate::term::{Error, Site, Term};

#[derive(Clone)]
pub(super) struct Table {
    pub(super) rows: Rows,
    all_columns: Columns,
    /// The index on all columns, which tells whether a fact is there.
    members: Index,
    /// The other indexes, each made when a call first needs it.
    demanded: Demanded,
}

/// Where some terms are in a table, or would be.
pub(super) struct RowPosition {
    hash: u32,
    pub(super) row: Option<Row>,
}

impl Table {
    pub(super) fn new(arity: usize) -> Self {
        let (rows, all_columns) = (Rows::new(arity), Columns::all(arity));
        Self { rows, all_columns, members: Index::new(), demanded: Demanded::default() }
    }

    pub(super) fn find(&self, terms: &[Term]) -> RowPosition {
        let hash = self.all_columns.hash_row(terms);
        RowPosition { hash, row: self.members.chain(hash).find(|&row| self.rows.get(row) == terms) }
    }

    /// Adds `terms`, which were not found at `place`.
    pub(super) fn add(&mut self, place: &RowPosition, terms: &[Term], site: Option<&'static Site>) {
        let row = self.rows.add(terms, site);
        self.members.add(place.hash, row);
        self.demanded.update(|index, columns| index.add(columns.hash_row(terms), row));
    }

    /// Removes what was found at `place`, if anything.
    pub(super) fn remove(&mut self, place: &RowPosition) {
        let Some(row) = place.row else { return };
        // The time of the edit gives each chain a new version (see `version`).
        let now: u64 = self.rows.tick();
        let remove = |index: &mut Index, hash: u32| {
            index.remove(hash, row);
            index.note_edit(hash, now);
        };
        remove(&mut self.members, place.hash);
        self.demanded.update(|index, columns| remove(index, columns.hash_row(self.rows.get(row))));
        self.rows.remove(row);
    }

    /// What to look the walked `args` up by: their ground columns, and ground parts if there is room for an index.
    #[inline(always)]
    pub(super) fn columns_for(&self, machine: &mut Machine, args: &[Word]) -> Columns {
        let columns: Columns = Columns::ground_in(machine, args);
        let whole: Columns = columns.without_parts();
        if columns == whole || self.demanded.has_room_for(columns) { columns } else { whole }
    }

    /// The index on `columns`. The error is a limit on time that passed while it was being made.
    #[inline(always)]
    pub(super) fn index(&self, columns: Columns, limits: &Limits) -> Result<&Index, Error> {
        match columns {
            Columns::NONE => Ok(&self.rows.order),
            _ if columns == self.all_columns => Ok(&self.members),
            _ => self.demanded.index(&self.rows, columns, limits),
        }
    }
}
