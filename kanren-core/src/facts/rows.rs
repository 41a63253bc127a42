//! The rows of a table, and the order that they came in.
//!
//! Each change draws a *time* from a counter, for `version` and `demand`. A row's *stamp* is when it was added.

use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::Row;
use super::index::Index;
use super::pages::Pages;
use crate::term::{Site, Term};

/// The stamp of a row that holds no fact.
pub(super) const VACANT: u64 = 0;
/// The hash of the one chain of the index on no columns.
pub(super) const EVERY_ROW: u32 = 0;

/// Whether the fact from `site` is written in literals. The site of any other lists its Rust values as variables.
pub(super) fn is_literal(site: Option<&Site>) -> bool {
    site.is_some_and(|site| site.variables.is_empty())
}

#[derive(Clone)]
pub(super) struct Rows {
    terms: Pages<Term>,
    /// Where each row was written. Loaded facts leave it blank, which takes no room.
    sites: Pages<Option<&'static Site>>,
    len: Row,
    /// How many rows are [written in literals](is_literal), which explanations may show.
    pub(super) literals: Row,
    /// The index on no columns, which has every row in one chain.
    pub(super) order: Index,
    /// When each row was added. All clones draw on one clock, so rows with the same stamp hold the same fact.
    pub(super) stamps: Pages<u64>,
    /// The counter starts at a random time, so that no time of one relation is that of another which was built apart.
    clock: Arc<AtomicU64>,
    /// The times of the latest change, and of the latest removal.
    pub(super) changed: u64,
    pub(super) removed: u64,
    /// A stack of the numbers of removed rows, to be used again, and its height.
    vacant: Pages<Row>,
    vacancies: Row,
}

impl Rows {
    pub(super) fn new(arity: usize) -> Self {
        Self {
            terms: Pages::new(arity, Term::list([])),
            sites: Pages::new(1, None),
            len: 0,
            literals: 0,
            order: Index::new(),
            stamps: Pages::new(1, VACANT),
            clock: Arc::new(AtomicU64::new(VACANT + 1 + RandomState::new().hash_one(()) / 2)),
            changed: 0,
            removed: 0,
            vacant: Pages::new(1, 0),
            vacancies: 0,
        }
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    /// Every row is below this.
    pub(super) fn end(&self) -> usize {
        self.len() + self.vacancies as usize
    }

    #[inline(always)]
    pub(super) fn get(&self, row: Row) -> &[Term] {
        self.terms.get(row).expect("the row has been written")
    }

    pub(super) fn site(&self, row: Row) -> Option<&'static Site> {
        self.sites.get(row)?[0]
    }

    #[inline]
    pub(super) fn first(&self) -> Option<Row> {
        self.order.first(EVERY_ROW)
    }

    /// A time that is later than all so far.
    pub(super) fn tick(&self) -> u64 {
        self.clock.fetch_add(1, Relaxed)
    }

    /// Each row, oldest first.
    pub(super) fn numbers(&self) -> impl Iterator<Item = Row> + Clone {
        self.order.chain(EVERY_ROW)
    }

    /// The terms of each row, oldest first.
    pub(super) fn iter(&self) -> impl Iterator<Item = &[Term]> + Clone {
        self.numbers().map(|row| self.get(row))
    }

    pub(super) fn add(&mut self, terms: &[Term], site: Option<&'static Site>) -> Row {
        assert!(self.len < Row::MAX, "a relation holds at most {} facts", Row::MAX);
        let mut row = self.len;
        if self.vacancies > 0 {
            self.vacancies -= 1;
            row = self.vacant.item(self.vacancies);
        }
        self.len += 1;
        self.literals += Row::from(is_literal(site));
        self.terms.get_mut(row).clone_from_slice(terms);
        // A write would make a page, so a blank is written only over the site of a removed row.
        if site.or(self.site(row)).is_some() {
            self.sites.get_mut(row)[0] = site;
        }
        self.changed = self.tick();
        *self.stamps.item_mut(row) = self.changed;
        self.order.add(EVERY_ROW, row);
        row
    }

    pub(super) fn remove(&mut self, row: Row) {
        self.order.remove(EVERY_ROW, row);
        self.changed = self.tick();
        self.removed = self.changed;
        self.stamps.clear(row);
        self.terms.clear(row);
        self.len -= 1;
        self.literals -= Row::from(is_literal(self.site(row)));
        *self.vacant.item_mut(self.vacancies) = row;
        self.vacancies += 1;
    }
}
