//! Which fact relations a run reads, and whether they are the same in another database.

use std::sync::{Arc, Weak};

use super::table::Table;
use super::{Db, RunDb};
use crate::machine::Machine;
use crate::search::Body;

/// One relation's facts at one time, known by their address. The weak pointer keeps no fact alive, but it reserves the
/// address, and has an update move the table to another.
#[derive(Clone)]
pub(crate) struct RelationVersion {
    pub(crate) relation: &'static Body,
    /// `None` if there are no facts.
    table: Option<Weak<Table>>,
}

impl RelationVersion {
    pub(crate) fn of(db: &Db, relation: &'static Body) -> Self {
        Self { relation, table: db.shared_table(relation).map(Arc::downgrade) }
    }

    #[inline]
    pub(crate) fn is_in(&self, db: &Db) -> bool {
        self.table.as_ref().map(Weak::as_ptr) == db.shared_table(self.relation).map(Arc::as_ptr)
    }

    /// What tells the version of its relation in `db` from all others.
    pub(crate) fn addresses_in(&self, db: &Db) -> [u64; 2] {
        let table: usize = db.shared_table(self.relation).map_or(0, |table| Arc::as_ptr(table).addr());
        [std::ptr::from_ref(self.relation).addr() as u64, table as u64]
    }

    /// Whether no database can have it again.
    pub(crate) fn is_gone(&self) -> bool {
        self.table.as_ref().is_some_and(|table| table.strong_count() == 0)
    }
}

impl RunDb {
    #[inline]
    pub(super) fn note_read(&mut self, relation: &'static Body) {
        if let Some(read) = &mut self.read
            && !read.iter().any(|&known| std::ptr::eq(known, relation))
        {
            read.push(relation);
        }
    }
}

impl Machine {
    /// Gives `take` each fact relation that has been called since the last time. Before the first, none is noted.
    pub(crate) fn take_facts_read(&mut self, take: impl FnMut(&'static Body)) {
        if let Some(facts) = self.extensions.get::<RunDb>() {
            facts.read.get_or_insert_default().drain(..).for_each(take);
        }
    }
}
