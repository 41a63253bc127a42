//! The facts of one relation.

use std::sync::{Mutex, OnceLock, PoisonError};

use super::Row;
use super::index::Index;
use super::key::Columns;
use super::pages::Pages;
use crate::machine::Limits;
use crate::term::{Error, Term};

/// How many rows go into a new index between two looks at the time.
const BATCH: usize = 2048;
/// The one chain of the index on no columns.
const EVERY_ROW: u32 = 0;

pub(super) struct Table {
    rows: Pages<Term>,
    len: Row,
    /// A stack of the rows that have been removed.
    vacant: Pages<Row>,
    vacancies: Row,
    all_columns: Columns,
    /// The index on no columns.
    order: Index,
    /// The index on all columns.
    members: Index,
    /// The other indexes, which queries add to.
    demanded: OnceLock<Box<Demanded>>,
}

/// An index that a query has asked for, in a list that readers follow without a lock.
struct Demanded {
    columns: Columns,
    finished: OnceLock<Index>,
    /// The index so far and the next row for it. All the queries that need it take turns here, and one that runs out of
    /// time leaves its work to the next.
    unfinished: Mutex<Option<(Index, Row)>>,
    next: OnceLock<Box<Demanded>>,
}

impl Demanded {
    fn new(columns: Columns, finished: OnceLock<Index>, next: OnceLock<Box<Self>>) -> Box<Self> {
        Box::new(Self { columns, finished, unfinished: Mutex::new(None), next })
    }
}

impl Table {
    pub(super) fn new(arity: usize) -> Self {
        Self {
            rows: Pages::new(arity, Term::list([])),
            len: 0,
            vacant: Pages::new(1, 0),
            vacancies: 0,
            all_columns: Columns::all(arity),
            order: Index::new(),
            members: Index::new(),
            demanded: OnceLock::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub(super) fn row(&self, row: Row) -> &[Term] {
        self.rows.get(row).expect("the row has been written")
    }

    #[inline]
    pub(super) fn first(&self) -> Option<Row> {
        self.order.first(EVERY_ROW)
    }

    /// The rows, oldest first.
    pub(super) fn rows(&self) -> impl Iterator<Item = &[Term]> + Clone {
        self.order.chain(EVERY_ROW).map(|row| self.row(row))
    }

    pub(super) fn find(&self, terms: &[Term]) -> Option<Row> {
        self.members.chain(self.all_columns.hash_row(terms)).find(|&row| self.row(row) == terms)
    }

    /// Adds a row that is not there yet.
    pub(super) fn add(&mut self, terms: &[Term]) {
        assert!(self.len < Row::MAX, "a relation holds at most {} facts", Row::MAX);
        let mut row = self.len;
        if self.vacancies > 0 {
            self.vacancies -= 1;
            row = self.vacant.get(self.vacancies).expect("the vacancy has been written")[0];
        }
        self.len += 1;
        self.rows.get_mut(row).clone_from_slice(terms);
        self.update_indexes(terms, |index, hash| index.add(hash, row));
    }

    /// Removes `row`, which holds `terms`.
    pub(super) fn remove(&mut self, row: Row, terms: &[Term]) {
        self.update_indexes(terms, |index, hash| index.remove(hash, row));
        self.rows.clear(row);
        self.len -= 1;
        self.vacant.get_mut(self.vacancies)[0] = row;
        self.vacancies += 1;
    }

    fn update_indexes(&mut self, terms: &[Term], update: impl Fn(&mut Index, u32)) {
        update(&mut self.order, EVERY_ROW);
        update(&mut self.members, self.all_columns.hash_row(terms));
        let mut list = &mut self.demanded;
        while let Some(demanded) = list.get_mut() {
            match demanded.finished.get_mut() {
                Some(index) => update(index, demanded.columns.hash_row(terms)),
                None => demanded.unfinished = Mutex::new(None),
            }
            list = &mut demanded.next;
        }
    }

    /// The index on `columns`, which is built if this is the first call for it.
    ///
    /// Building takes none of a query's steps, which would then depend on the queries before it.
    #[inline]
    pub(super) fn index(&self, columns: Columns, limits: &Limits) -> Result<&Index, Error> {
        if columns == Columns::NONE {
            return Ok(&self.order);
        } else if columns == self.all_columns {
            return Ok(&self.members);
        }
        let mut list = &self.demanded;
        loop {
            let demanded = list.get_or_init(|| Demanded::new(columns, OnceLock::new(), OnceLock::new()));
            if demanded.columns == columns {
                return demanded.finished.get().map_or_else(|| self.build(demanded, limits), Ok);
            }
            list = &demanded.next;
        }
    }

    #[cold]
    fn build<'a>(&self, demanded: &'a Demanded, limits: &Limits) -> Result<&'a Index, Error> {
        loop {
            limits.check_time()?;
            let mut unfinished = demanded.unfinished.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(index) = demanded.finished.get() {
                return Ok(index);
            }
            let (mut index, mut next) =
                unfinished.take().map_or_else(|| (Index::new(), self.first()), |(index, row)| (index, Some(row)));
            for _ in 0..BATCH {
                let Some(row) = next else { break };
                index.add(demanded.columns.hash_row(self.row(row)), row);
                next = self.order.next(row);
            }
            match next {
                Some(row) => *unfinished = Some((index, row)),
                None => return Ok(demanded.finished.get_or_init(|| index)),
            }
        }
    }
}

impl Clone for Table {
    fn clone(&self) -> Self {
        let mut finished = OnceLock::new();
        for demanded in std::iter::successors(self.demanded.get(), |demanded| demanded.next.get()) {
            if let Some(index) = demanded.finished.get() {
                finished = Demanded::new(demanded.columns, index.clone().into(), finished).into();
            }
        }
        Self {
            rows: self.rows.clone(),
            vacant: self.vacant.clone(),
            order: self.order.clone(),
            members: self.members.clone(),
            demanded: finished,
            ..*self
        }
    }
}
