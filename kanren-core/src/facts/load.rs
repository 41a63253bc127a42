//! Loading records as the rows of a relation.

use std::collections::HashSet;
use std::fmt;

use super::record::Record;
use super::relation::{FactRelation, body_of};
use super::{Db, Fact};
use crate::convert::ToTerm;
use crate::search::Body;
use crate::term::{Error, ErrorKind, Seed, Term};

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Db {
    /// Adds a fact of `relation` for each record from a reader that may fail, such as a CSV file or a SQL cursor, and
    /// says how many were new.
    ///
    /// A record is a tuple or a list with an item for each column, or else a map, a JSON object or a struct with
    /// `#[derive(Logic)]` that has a key or a field of each column's name. Any other value is a record of one column.
    ///
    /// # Errors
    /// The first record that the reader fails on, that does not fit the columns and their types, or that can be read in
    /// two ways. Also one that gives the same fact as an earlier record of this call: a database is a set, so a sum
    /// would count the two as one. The database is then as it was before the call.
    ///
    /// # Panics
    /// If `relation` is some other function than one from [`db_rel!`](crate::db_rel).
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// db_rel!(reading(line: usize, value: i64));
    ///
    /// let parse = |text: &'static str| text.lines().zip(1..).map(|(value, line)| value.parse().map(|n: i64| (line, n)));
    /// let mut db = Db::new();
    /// assert_eq!(db.load(reading, parse("7\n8"))?, 2);
    /// assert_eq!(db.load(reading, parse("9\nten")).unwrap_err().record(), 2);
    /// assert_eq!(db.len(), 2);
    /// # Ok::<(), kanren_core::LoadError>(())
    /// ```
    #[track_caller]
    pub fn load<Columns, R: FactRelation<Columns>, Record: ToTerm, E: Into<Cause>>(
        &mut self,
        relation: R,
        records: impl IntoIterator<Item = Result<Record, E>>,
    ) -> Result<usize, LoadError> {
        let (before, mut met) = (self.clone(), HashSet::<Fact, Seed>::default());
        self.load_with(body_of(&relation), records, |known| {
            // A fact from before the call is no repeat, until a second record gives it.
            if before.contains(&known) && met.insert(known.clone()) { Ok(()) } else { Err(repeated(&known)) }
        })
    }

    /// As [`load`](Self::load), but records that give the same fact are merged.
    ///
    /// # Errors
    /// As `load`, but for repeats.
    ///
    /// # Panics
    /// Where `load` does.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// db_rel!(visitor(name: String));
    ///
    /// let names = || std::io::BufRead::lines("ann\nbob\nann".as_bytes());
    /// assert_eq!(Db::new().load(visitor, names()).unwrap_err().record(), 3);
    /// assert_eq!(Db::new().load_distinct(visitor, names())?, 2);
    /// # Ok::<(), kanren_core::LoadError>(())
    /// ```
    #[track_caller]
    pub fn load_distinct<Columns, R: FactRelation<Columns>, Record: ToTerm, E: Into<Cause>>(
        &mut self,
        relation: R,
        records: impl IntoIterator<Item = Result<Record, E>>,
    ) -> Result<usize, LoadError> {
        self.load_with(body_of(&relation), records, |_| Ok(()))
    }

    /// Loads into a clone, so that an error changes nothing. `on_known` may refuse a fact that is there already.
    fn load_with<R: ToTerm, E: Into<Cause>>(
        &mut self,
        relation: &'static Body,
        records: impl IntoIterator<Item = Result<R, E>>,
        mut on_known: impl FnMut(Fact) -> Result<(), Error>,
    ) -> Result<usize, LoadError> {
        let mut loaded: Self = self.clone();
        let mut add = |record: Result<R, E>| -> Result<(), Cause> {
            let record: R = record.map_err(Into::into)?;
            let term: Term = record.to_term()?;
            let fact: Fact = Record { relation, term: &term }.read(record.__form())?;
            if !loaded.add(&fact) {
                on_known(fact)?;
            }
            Ok(())
        };
        for (record, number) in records.into_iter().zip(1..) {
            add(record).map_err(|cause| LoadError { relation: relation.site.relation, number, cause })?;
        }
        let added: usize = loaded.len() - self.len();
        *self = loaded;
        Ok(added)
    }
}

#[cold]
fn repeated(fact: &Fact) -> Error {
    let message: String = format!(
        "`{}` repeats an earlier record, and a database is a set, so a count or a sum would take the two for one; \
         add a column that tells them apart, such as an id, or use `load_distinct` to merge them",
        Term::tuple(fact.terms().iter().cloned()).abridged()
    );
    Error::new(ErrorKind::Conversion, message)
}

/// Why [`Db::load`] loaded nothing. The message names the relation and the record, and gives the cause.
pub struct LoadError {
    relation: &'static str,
    number: usize,
    cause: Cause,
}

impl LoadError {
    /// Which record is at fault, counting from 1.
    pub fn record(&self) -> usize {
        self.number
    }

    /// The reader's own error, or an [`Error`] if the record does not fit the relation.
    pub fn get_ref(&self) -> &(dyn std::error::Error + Send + Sync + 'static) {
        &*self.cause
    }
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "record {} for `{}`: {}", self.number, self.relation, self.cause)
    }
}

impl fmt::Debug for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for LoadError {
    // The cause's own message is in ours already.
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.source()
    }
}
