//! The database.

use std::fmt;
use std::sync::Arc;

use super::Fact;
use super::table::Table;
use crate::search::Body;
use crate::term::Term;

/// A set of ground facts, which fact relations answer from in the order of insertion.
///
/// A clone is an O(1) snapshot. It shares its facts and indexes with the original, and a later update to either copies
/// only the few kilobytes that it touches. An index is built when a call first has that set of columns ground, and
/// updates keep it up to date from then on.
///
/// ```
/// use kanren_core::prelude::*;
///
/// db_rel!(edge(from, to));
///
/// let mut db = db![edge(1, 2), edge(1, 3)];
/// let before = run!(|to: i64| edge(1, to)).with_db(&db);
/// db.remove(&fact!(edge(1, 2)));
///
/// assert_eq!(run!(|to: i64| edge(1, to)).with_db(&db).to_vec()?, [3]);
/// assert_eq!(before.to_vec()?, [2, 3]);
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Db {
    /// No table is empty.
    tables: Arc<Vec<(&'static Body, Arc<Table>)>>,
}

impl Db {
    /// A database without facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many facts there are, of all relations.
    pub fn len(&self) -> usize {
        self.tables.iter().map(|(_, table)| table.len()).sum()
    }

    /// Whether there are no facts.
    pub fn is_empty(&self) -> bool {
        self.tables.is_empty()
    }

    /// Whether `fact` is there.
    pub fn contains(&self, fact: &Fact) -> bool {
        self.position(fact.relation).is_some_and(|at| self.table(at).find(&fact.terms).is_some())
    }

    /// Adds `fact` after the others; `true` if it is new. One that is there already keeps its place.
    pub fn insert(&mut self, fact: Fact) -> bool {
        self.insert_row(fact.relation, &fact.terms)
    }

    /// Removes `fact`; `true` if it was there.
    pub fn remove(&mut self, fact: &Fact) -> bool {
        let Some(at) = self.position(fact.relation) else { return false };
        let Some(row) = self.table(at).find(&fact.terms) else { return false };
        if self.table(at).len() == 1 {
            Arc::make_mut(&mut self.tables).remove(at);
        } else {
            self.table_mut(at).remove(row, &fact.terms);
        }
        true
    }

    /// Every fact, one relation after another, each in the order of insertion.
    pub fn iter(&self) -> impl Iterator<Item = Fact> + Clone {
        self.tables
            .iter()
            .flat_map(|&(relation, _)| self.rows(relation).map(move |row| Fact { relation, terms: row.into() }))
    }

    /// The rows of a fact relation, in the order of insertion.
    pub(crate) fn rows(&self, relation: &Body) -> impl Iterator<Item = &[Term]> + Clone + use<'_> {
        self.position(relation).into_iter().flat_map(|at| self.table(at).rows())
    }

    fn insert_row(&mut self, relation: &'static Body, terms: &[Term]) -> bool {
        let at = self.position(relation).unwrap_or_else(|| {
            Arc::make_mut(&mut self.tables).push((relation, Arc::new(Table::new(terms.len()))));
            self.tables.len() - 1
        });
        let is_new = self.table(at).find(terms).is_none();
        if is_new {
            self.table_mut(at).add(terms);
        }
        is_new
    }

    #[inline]
    pub(super) fn position(&self, relation: &Body) -> Option<usize> {
        self.tables.iter().position(|&(owner, _)| std::ptr::eq(owner, relation))
    }

    #[inline]
    pub(super) fn table(&self, at: usize) -> &Table {
        &self.tables[at].1
    }

    fn table_mut(&mut self, at: usize) -> &mut Table {
        Arc::make_mut(&mut Arc::make_mut(&mut self.tables)[at].1)
    }
}

impl Extend<Fact> for Db {
    fn extend<I: IntoIterator<Item = Fact>>(&mut self, facts: I) {
        for fact in facts {
            self.insert(fact);
        }
    }
}

impl FromIterator<Fact> for Db {
    fn from_iter<I: IntoIterator<Item = Fact>>(facts: I) -> Self {
        let mut db = Self::new();
        db.extend(facts);
        db
    }
}

impl fmt::Debug for Db {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
