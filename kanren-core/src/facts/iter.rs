//! Going through the facts of a database.

use std::fmt;
use std::iter::FusedIterator;
use std::ops::Range;

use super::{Db, Fact, Row};

/// The facts of a snapshot of a database, from [`Db::iter`] or [`Db::facts_of`].
#[derive(Clone)]
#[must_use = "iterators are lazy"]
pub struct Facts {
    db: Db,
    /// The positions of the tables that have not been started on.
    tables: Range<usize>,
    /// The next row of the current table, which is the one just before `tables`.
    row: Option<Row>,
    left: usize,
}

impl Facts {
    pub(super) fn new(db: Db, tables: Range<usize>) -> Self {
        let left = tables.clone().map(|at| db.table(at).rows.len()).sum();
        Self { db, tables, row: None, left }
    }
}

impl Iterator for Facts {
    type Item = Fact;

    fn next(&mut self) -> Option<Fact> {
        let row = self.row.or_else(|| self.db.table(self.tables.next()?).rows.first())?;
        let (relation, table) = &self.db.contents.tables[self.tables.start - 1];
        let rows = &table.rows;
        (self.row, self.left) = (rows.order.next(row), self.left - 1);
        Some(Fact { relation, terms: rows.get(row).into(), site: rows.site(row) })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Facts {}

impl FusedIterator for Facts {}

impl fmt::Debug for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.clone()).finish()
    }
}

impl IntoIterator for &Db {
    type Item = Fact;
    type IntoIter = Facts;

    fn into_iter(self) -> Facts {
        self.iter()
    }
}

impl IntoIterator for Db {
    type Item = Fact;
    type IntoIter = Facts;

    fn into_iter(self) -> Facts {
        self.iter()
    }
}
