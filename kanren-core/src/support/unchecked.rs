//! Catches a `Result` that users' code gives where a `?` is missing. The macros write `Tested::by(|| test).verdict()`
//! for a `pred!`, and `Given(items).__iterated()` for an `each!`. For a wrong type, method lookup finds a method whose
//! bound fails with a message.

use crate::convert::falls_back;
use crate::search::Output;
use crate::term::{Error, Term};

/// What the test of a `pred!` gave.
pub struct Tested<T>(Given<T>);

/// A value of users' code.
pub struct Given<T>(pub T);

/// Nothing has this: it only words the message for a test that is no `bool`.
#[diagnostic::on_unimplemented(
    message = "the test of `pred!` must be a `bool`, but this is `{Self}`",
    label = "expected `bool`",
    note = "if it is a `Result`, write `?` after it to stop the query at an error"
)]
pub trait Verdict {}

impl<T> Tested<T> {
    /// The test comes as a closure so that a `return` in it means what it looks like.
    #[inline]
    pub fn by(test: impl FnOnce() -> T) -> Self {
        Self(Given(test()))
    }
}

impl Tested<bool> {
    /// Whether the test holds, as the search takes it. Being found first, this also makes `bool` of a type that is left
    /// to inference.
    #[inline]
    pub fn verdict(self) -> Result<Output, Error> {
        Output::verdict(|| self.0.0)
    }
}

falls_back!([T] Tested<T> => Given<T>);

impl<T> Given<T> {
    /// Where method lookup lands for any other type.
    pub fn verdict(&self) -> Result<Output, Error>
    where
        T: Verdict,
    {
        unreachable!("no type is a `Verdict`")
    }
}

/// Nothing has this: it only words the message for a `Result` that stands for an iterator.
#[diagnostic::on_unimplemented(
    message = "`each!` would take this `Result` for an iterator, and so an error for a failure",
    label = "this may be an error",
    note = "write `?` after it to stop the query at an error, or `.ok()` to fail; `try` is for an iterator of `Result`s"
)]
pub trait Iterable {}

macro_rules! refuse_to_iterate {
    ($($result:ty),+) => {$(
        impl<T, E> Given<$result> {
            /// The iterator of an `each!`.
            pub fn __iterated(self) -> std::iter::Empty<Term>
            where
                Result<T, E>: Iterable,
            {
                unreachable!("no type is `Iterable`")
            }
        }
    )+};
}
refuse_to_iterate!(Result<T, E>, &Result<T, E>);

/// Where method lookup lands for any other iterator.
pub trait Iterated<I> {
    /// The iterator of an `each!`.
    fn __iterated(self) -> I;
}

impl<I> Iterated<I> for Given<I> {
    #[inline]
    fn __iterated(self) -> I {
        self.0
    }
}
