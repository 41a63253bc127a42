//! Reading a loaded record as a fact, for `Db::load`.
//!
//! A term may have several *readings*: `[1]` is a row with one value, or the value of a column of lists. Exactly one
//! reading must fit the relation's columns.

use super::Fact;
use super::column::refit;
use crate::convert::Form;
use crate::search::Body;
use crate::term::{Error, ErrorKind, List, Term, View};

/// A record, with the relation that it is for.
pub(super) struct Record<'a> {
    pub(super) relation: &'static Body,
    pub(super) term: &'a Term,
}

/// One way to read a record: what a message calls it, and what comes of it.
type Reading = (&'static str, Result<Fact, Error>);

impl Record<'_> {
    /// `form` is what the record's Rust type says of it.
    #[inline(always)]
    pub(super) fn read(&self, form: Form) -> Result<Fact, Error> {
        match (self.term.view(), form) {
            (View::Tuple(fields), _) => self.row(fields.into()),
            (View::List(list), Form::Row) => self.row(self.items(list)),
            (View::List(list), Form::Map) => self.by_name("key", |name| entry(list, name)),
            (View::List(list), _) if list.tail().is_none() => self.list(list),
            (View::Data(data), _) if data.field_names().len() > 0 => {
                let by_field: Reading = ("by its fields", self.by_name("field", |name| data.field(name)));
                self.only(by_field, [self.as_one_value(false), None])
            }
            _ => self.row(Box::new([self.term.clone()])),
        }
    }

    /// Reads a list whose Rust type does not say what it is: a row, a map, or one value.
    fn list(&self, list: List<'_>) -> Result<Fact, Error> {
        let (items, columns) = (self.items(list), self.relation.site.variables);
        let is_map: bool = items.first().is_some_and(|first| matches!(first.view(), View::Tuple(_)))
            && !columns.is_empty()
            && columns.iter().all(|name| entry(list, name).is_some());
        let by_key: Option<Reading> = is_map.then(|| ("by its keys", self.by_name("key", |name| entry(list, name))));
        let as_one_value: Option<Reading> = self.as_one_value(items.len() == 1);
        self.only(("as a row", self.row(items)), [by_key, as_one_value])
    }

    fn items(&self, list: List<'_>) -> Box<[Term]> {
        let mut items: Vec<Term> = Vec::with_capacity(self.relation.columns.len());
        list.items().for_each(|item| items.push(item.clone()));
        items.into()
    }

    /// The whole record as the value of a relation's only column. A column without a type would take every malformed
    /// record that way, so there the reading counts only if it `is_likely`.
    fn as_one_value(&self, is_likely: bool) -> Option<Reading> {
        let counts: bool = matches!(self.relation.columns, [column] if column.is_some() || is_likely);
        counts.then(|| ("as the value of the one column", self.row(Box::new([self.term.clone()]))))
    }

    /// The one reading that fits. If none does, the error is that of the `usual` one.
    #[inline]
    fn only(&self, usual: Reading, others: [Option<Reading>; 2]) -> Result<Fact, Error> {
        let (mut way, mut read) = usual;
        for other in others {
            let Some((other_way, Ok(fact))) = other else { continue };
            if read.is_ok() {
                return Err(self.unfit(&format!(
                    "can be read {way}, or {other_way}; make the record a tuple with a value for each column"
                )));
            }
            (way, read) = (other_way, Ok(fact));
        }
        read
    }

    /// Reads each column by its name. `what` is "key" or "field", for the message.
    fn by_name<'t>(&self, what: &str, find: impl Fn(&str) -> Option<&'t Term>) -> Result<Fact, Error> {
        let value = |name: &&str| find(name).cloned().ok_or_else(|| self.unfit(&format!("has no {what} `{name}`")));
        self.row(self.relation.site.variables.iter().map(value).collect::<Result<_, _>>()?)
    }

    #[inline]
    fn row(&self, terms: Box<[Term]>) -> Result<Fact, Error> {
        let columns: &[&str] = self.relation.site.variables;
        if terms.len() != columns.len() {
            return Err(
                self.unfit(&format!("does not have one value for each of the columns ({})", columns.join(", ")))
            );
        }
        Fact::new(self.relation, terms)?.fitted(refit)
    }

    #[cold]
    fn unfit(&self, problem: &str) -> Error {
        Error::new(ErrorKind::Conversion, format!("`{}` {problem}", self.term.abridged()))
    }
}

/// The value that a map has for the string or symbol `name`.
fn entry<'a>(map: List<'a>, name: &str) -> Option<&'a Term> {
    map.items().find_map(|item| match item.view() {
        View::Tuple([key, value]) if matches!(key.view(), View::Str(key) | View::Symbol(key) if key == name) => {
            Some(value)
        }
        _ => None,
    })
}
