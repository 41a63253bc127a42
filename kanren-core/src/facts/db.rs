//! The database.

use std::fmt;
use std::sync::Arc;

use super::relation::{FactRelation, body_of};
use super::rows::is_literal;
use super::table::Table;
use super::version::Lineage;
use super::{Fact, Facts};
use crate::search::Body;
use crate::term::{Site, Term};

/// A set of ground facts, which fact relations answer from in the order of insertion.
///
/// A clone is an O(1) snapshot. It shares its facts and indexes with the original, and a later update to either copies
/// only the few kilobytes that it touches. An index is built when a call first has those columns, or parts of them,
/// ground, and updates keep it up to date from then on.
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
    pub(super) contents: Arc<Contents>,
}

#[derive(Clone, Default)]
pub(super) struct Contents {
    /// Each relation that has facts, with its table. A *position* is an index into this list.
    pub(super) tables: Vec<(&'static Body, Arc<Table>)>,
    /// Tells kept tables which updates led to this state.
    pub(super) lineage: Lineage,
}

impl Db {
    /// A database without facts.
    pub fn new() -> Self {
        Self::default()
    }

    /// How many facts there are, of all relations.
    pub fn len(&self) -> usize {
        self.contents.tables.iter().map(|(_, table)| table.rows.len()).sum()
    }

    /// Whether there are no facts.
    pub fn is_empty(&self) -> bool {
        self.contents.tables.is_empty()
    }

    /// Whether `fact` is there.
    pub fn contains(&self, fact: &Fact) -> bool {
        self.table_of(fact.relation).is_some_and(|table| table.find(&fact.terms).row.is_some())
    }

    /// Adds `fact` after the others; `true` if it is new. One that is there already keeps its place.
    pub fn insert(&mut self, fact: Fact) -> bool {
        self.add(&fact)
    }

    /// As [`insert`](Self::insert), for a caller that still needs the fact.
    #[inline]
    pub(super) fn add(&mut self, fact: &Fact) -> bool {
        let at = self.position(fact.relation);
        let at = at.unwrap_or_else(|| self.add_table(fact.relation, Arc::new(Table::new(fact.terms.len()))));
        self.insert_row(at, &fact.terms, fact.site)
    }

    /// Removes `fact`; `true` if it was there.
    pub fn remove(&mut self, fact: &Fact) -> bool {
        let Some(at) = self.position(fact.relation) else { return false };
        let place = self.table(at).find(&fact.terms);
        match place.row {
            None => return false,
            Some(_) if self.table(at).rows.len() == 1 => drop(self.tables_mut().remove(at)),
            Some(_) => self.table_mut(at).remove(&place),
        }
        true
    }

    /// The facts of this database, and after them those that only `other` has.
    ///
    /// A relation that only one of them has is shared, with its indexes. For a relation in both, the time goes with its
    /// size in `other`.
    #[must_use = "this gives a new database and changes neither"]
    pub fn union(&self, other: &Self) -> Self {
        let mut union = self.clone();
        for (relation, table) in other.contents.tables.iter() {
            match self.position(relation) {
                None => _ = union.add_table(relation, Arc::clone(table)),
                Some(at) if std::ptr::eq(self.table(at), &**table) => {}
                Some(at) => {
                    for row in table.rows.numbers() {
                        union.insert_row(at, table.rows.get(row), table.rows.site(row));
                    }
                }
            }
        }
        union
    }

    /// Every fact, one relation after another, each in the order of insertion. The iterator holds a snapshot, so the
    /// database may change meanwhile.
    pub fn iter(&self) -> Facts {
        Facts::new(self.clone(), 0..self.contents.tables.len())
    }

    /// As [`iter`](Self::iter), for one relation.
    ///
    /// # Panics
    /// If `relation` is some other function than one from [`db_rel!`](crate::db_rel).
    ///
    /// ```
    /// # use kanren_core::prelude::*;
    /// db_rel!(node(name), edge(from, to));
    ///
    /// let mut db = db![edge(:a, :b), node(:a), edge(:b, :a)];
    /// for fact in db.facts_of(edge) {
    ///     db.remove(&fact);
    /// }
    /// assert_eq!(db, db![node(:a)]);
    /// ```
    #[track_caller]
    pub fn facts_of<Columns>(&self, relation: impl FactRelation<Columns>) -> Facts {
        Facts::new(self.clone(), self.position(body_of(&relation)).map_or(0..0, |at| at..at + 1))
    }

    /// The rows of a fact relation, in the order of insertion.
    pub(crate) fn rows(&self, relation: &Body) -> impl Iterator<Item = &[Term]> + use<'_> {
        self.rows_with(relation, true)
    }

    pub(crate) fn count(&self, relation: &Body) -> usize {
        self.table_of(relation).map_or(0, |table| table.rows.len())
    }

    /// The relations that have facts.
    pub(crate) fn relations(&self) -> impl Iterator<Item = &'static Body> {
        self.contents.tables.iter().map(|&(relation, _)| relation)
    }

    /// The rows of `relation` that are program text: facts of literals from `db!` or `fact!`. The others are data, and
    /// are there too if `data` says so.
    pub(crate) fn rows_with(&self, relation: &Body, data: bool) -> impl Iterator<Item = &[Term]> + use<'_> {
        self.table_of(relation).into_iter().flat_map(move |Table { rows, .. }| {
            let numbers = rows.numbers().filter(move |&row| data || is_literal(rows.site(row)));
            numbers.take(if data { rows.len() } else { rows.literals as usize }).map(|row| rows.get(row))
        })
    }

    /// Whether some row of `relation` is not program text.
    pub(crate) fn has_data(&self, relation: &Body) -> bool {
        self.table_of(relation).is_some_and(|Table { rows, .. }| rows.len() > rows.literals as usize)
    }

    /// The fact of `relation` with these terms, if it is there.
    pub(crate) fn find(&self, relation: &'static Body, terms: &[Term]) -> Option<Fact> {
        let table: &Table = self.table_of(relation).filter(|_| terms.iter().all(Term::is_ground))?;
        Some(Fact { relation, terms: terms.into(), site: table.rows.site(table.find(terms).row?) })
    }

    /// Gives the new table's position.
    fn add_table(&mut self, relation: &'static Body, table: Arc<Table>) -> usize {
        self.tables_mut().push((relation, table));
        self.contents.tables.len() - 1
    }

    /// Adds a row to the table at position `at`; `false`, and nothing is copied, if the row is there.
    fn insert_row(&mut self, at: usize, terms: &[Term], site: Option<&'static Site>) -> bool {
        let place = self.table(at).find(terms);
        if place.row.is_none() {
            self.table_mut(at).add(&place, terms, site);
        }
        place.row.is_none()
    }

    #[inline]
    pub(super) fn position(&self, relation: &Body) -> Option<usize> {
        self.contents.tables.iter().position(|&(owner, _)| std::ptr::eq(owner, relation))
    }

    #[inline]
    pub(super) fn table(&self, at: usize) -> &Table {
        &self.contents.tables[at].1
    }

    #[inline]
    pub(super) fn table_of(&self, relation: &Body) -> Option<&Table> {
        self.position(relation).map(|at| self.table(at))
    }

    fn table_mut(&mut self, at: usize) -> &mut Table {
        Arc::make_mut(&mut self.tables_mut()[at].1)
    }

    /// The tables, for a change: no longer shared with any snapshot, and counted as a new state.
    #[inline]
    fn tables_mut(&mut self) -> &mut Vec<(&'static Body, Arc<Table>)> {
        let contents: &mut Contents = Arc::make_mut(&mut self.contents);
        contents.lineage.advance();
        &mut contents.tables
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

/// Databases are equal when they have the same facts, in any order.
impl PartialEq for Db {
    fn eq(&self, other: &Self) -> bool {
        let within_other = |(relation, table): &(&Body, Arc<Table>)| {
            other.table_of(relation).is_some_and(|theirs| {
                std::ptr::eq(theirs, &**table) || table.rows.iter().all(|terms| theirs.find(terms).row.is_some())
            })
        };
        self.len() == other.len() && self.contents.tables.iter().all(within_other)
    }
}

impl Eq for Db {}

impl fmt::Debug for Db {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}
