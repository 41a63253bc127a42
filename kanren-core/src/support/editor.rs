//! The types of a pattern's variables in an editor. Only rust-analyzer sees calls of these, and nothing runs them: they
//! are for the *shadow*, which the macros expand to there.

use super::{Of, never};

/// A value of the type.
pub fn value<T>(_: Of<T>) -> T {
    never()
}

/// An item of a list.
pub fn item<List: IntoIterator>(_: List) -> List::Item {
    never()
}

/// The tail of a list.
pub fn tail<List: IntoIterator>(_: List) -> Vec<List::Item> {
    never()
}

/// Holds of a type and itself.
pub trait Same<T> {}

impl<T> Same<T> for T {}

/// Gives `pattern` the type of `subject`, if it can have that. As a bound, a failure is no mismatch for the editor to
/// show.
pub fn infer<Subject: Same<Pattern>, Pattern>(_subject: Subject, _pattern: &Pattern) {}
