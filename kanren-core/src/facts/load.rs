//! Loading records as the rows of a relation.

use std::fmt;

use super::relation::{FactRelation, body_of};
use super::{Db, Fact};
use crate::convert::ToTerm;
use crate::search::Body;
use crate::term::{Error, ErrorKind, Term, View};

type Cause = Box<dyn std::error::Error + Send + Sync>;

impl Db {
    /// Adds a fact of `relation` for each record from a reader that may fail, such as a CSV file or a SQL cursor, and
    /// says how many were new.
    ///
    /// A record is a tuple or a list with an item for each column, or a struct with `#[derive(Logic)]` and a field of
    /// each column's name. Any other value is a record of one column.
    ///
    /// # Errors
    /// The first record that the reader fails on, or that does not fit the columns and their types. The database is
    /// then as it was before the call.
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
        let (relation, mut loaded) = (body_of(&relation), self.clone());
        let read = |record: Result<Record, E>| -> Result<Fact, Cause> {
            let fact = Fact::new(relation, spread(relation, record.map_err(Into::into)?.to_term()?)?)?;
            for ((check, term), column) in R::__CHECKS.iter().zip(fact.terms()).zip(relation.site.variables) {
                check(term).map_err(|error| error.about(column))?;
            }
            Ok(fact)
        };
        let mut added = 0;
        for (record, number) in records.into_iter().zip(1..) {
            let fact = read(record).map_err(|cause| LoadError { relation: relation.site.relation, number, cause })?;
            added += usize::from(loaded.insert(fact));
        }
        *self = loaded;
        Ok(added)
    }
}

/// The term for each column.
fn spread(relation: &Body, record: Term) -> Result<Box<[Term]>, Error> {
    let columns = relation.site.variables;
    let unfit = |problem: String| Error::new(ErrorKind::Conversion, format!("`{}` {problem}", record.abridged()));
    let terms: Box<[Term]> = match record.view() {
        View::Tuple(fields) => fields.into(),
        View::List(list) if list.tail().is_none() => list.items().cloned().collect(),
        View::Data(data) if data.field_names().len() > 0 => {
            let field = |name: &&str| data.field(name).cloned().ok_or_else(|| unfit(format!("has no field `{name}`")));
            columns.iter().map(field).collect::<Result<_, _>>()?
        }
        _ => Box::new([record.clone()]),
    };
    if terms.len() == columns.len() {
        return Ok(terms);
    }
    Err(unfit(format!("does not have one value for each of the columns ({})", columns.join(", "))))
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
