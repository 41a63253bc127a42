//! Terms and answers through `serde`, in the format that `docs/stored-terms.md` describes.
//!
//! `format` has the types that `serde` sees. `write` makes them and `read` checks them, both through `integers`.
//! Writing changes no state. Reading may add to the process's tables of constructors and formulas, which are never
//! freed, so `allowance` limits the memory that all readings together may add.

mod allowance;
mod format;
mod integers;
mod read;
mod write;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::query::Answer;
use crate::term::{Symbol, Term};

/// The error says what is wrong with the data.
type Checked<T> = Result<T, String>;

impl<T> Serialize for Term<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let term: Term = self.clone().cast();
        let stored = write::term(&term).map_err(|problem| format!("this term cannot be stored: {problem}"));
        stored.map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

/// The static type is not checked, just as [`Term::cast`] does not check it.
impl<'de, T> Deserialize<'de> for Term<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let term = read::term(&Deserialize::deserialize(deserializer)?);
        term.map(Term::cast).map_err(|problem| D::Error::custom(format_args!("invalid stored term: {problem}")))
    }
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let stored = write::answer(self).map_err(|problem| format!("this answer cannot be stored: {problem}"));
        stored.map_err(serde::ser::Error::custom)?.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Answer {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let answer = read::answer(&Deserialize::deserialize(deserializer)?);
        answer.map_err(|problem| D::Error::custom(format_args!("invalid stored answer: {problem}")))
    }
}

/// A symbol is stored as its name.
impl Serialize for Symbol {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Symbol {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(|name| Self::new(&name))
    }
}
