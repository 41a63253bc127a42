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

/// Gives `pattern` the type of `subject`, if it can have that. This is a bound and not an equation of types, because
/// rust-analyzer shows a mismatch of types as an error, and not an unmet bound.
pub fn infer<Subject: Same<Pattern>, Pattern>(_subject: Subject, _pattern: &Pattern) {}
