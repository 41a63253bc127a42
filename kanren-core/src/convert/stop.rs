//! What `?` in users' Rust code turns their errors into. Only generated code calls this. For `f()?` it writes:
//!
//! ```text
//! attempt(|| { let c = Conversion::UNSETTLED; let value = f().__or_stop(&c)?; c.settle(); Ok(value) })
//! ```
//!
//! `settle` does nothing at run time. It comes last, when the type of the error is known, so that method lookup can
//! choose how the error converts.

use std::marker::PhantomData;

use super::falls_back;
use crate::term::Error;

type Boxed = Box<dyn std::error::Error + Send + Sync>;

/// An error on its way out of users' code. [`Error`] itself, being a standard error, cannot be made from all others.
pub struct Stop(pub(crate) Error);

impl<E: Into<Boxed>> From<E> for Stop {
    #[cold]
    fn from(error: E) -> Self {
        // An `Error` of ours passes as it is, and any other becomes the source of one.
        Self(error.into().downcast().map_or_else(Error::of_user, |ours| *ours))
    }
}

/// Gives `?` a place to return to.
#[inline]
pub fn attempt<T>(code: impl FnOnce() -> Result<T, Stop>) -> Result<T, Error> {
    code().map_err(|stop| stop.0)
}

/// How one `?` converts its error. Method lookup chooses the `Way`: `Through` if that is open to `E`, or else `Wrap`.
pub struct Conversion<E, Way>(Fallback<E, Way>);

/// Where method lookup lands when `E` does not convert into [`Error`].
pub struct Fallback<E, Way>(PhantomData<fn(E, Way)>);

/// The error becomes an [`Error`] by its own conversion.
pub struct Through;

/// The error becomes the source of an [`Error`].
pub struct Wrap;

/// A way to stop with an `E`.
#[diagnostic::on_unimplemented(
    message = "`{E}` cannot stop a query",
    label = "this is not an error that can be sent between threads",
    note = "it must convert into `Box<dyn Error + Send + Sync>`, as a `String` does, or into `kanren_core::Error`"
)]
pub trait Converts<E> {
    /// Converts `error`.
    fn stop(error: E) -> Stop;
}

impl<E: Into<Error>> Converts<E> for Through {
    fn stop(error: E) -> Stop {
        Stop(error.into())
    }
}

#[diagnostic::do_not_recommend]
impl<E: Into<Boxed>> Converts<E> for Wrap {
    fn stop(error: E) -> Stop {
        Stop::from(error)
    }
}

impl<E, Way> Conversion<E, Way> {
    /// One whose types are left to inference.
    pub const UNSETTLED: Self = Self(Fallback(PhantomData));
}

impl<E: Into<Error>> Conversion<E, Through> {
    /// Chooses this way.
    #[inline]
    pub fn settle(&self) {}
}

impl<E> Fallback<E, Wrap> {
    /// Chooses this way.
    #[inline]
    pub fn settle(&self) {}
}

falls_back!([E, Way] Conversion<E, Way> => Fallback<E, Way>);

/// What a `?` may follow.
#[diagnostic::on_unimplemented(
    message = "`?` and `try` take a `Result` here, but this is `{Self}`",
    note = "`.ok_or(..)` says which error a `None` is"
)]
pub trait Fallible: Sized {
    /// What it gives.
    type Value;
    /// What it stops with.
    type Error;

    /// Itself.
    fn result(self) -> Result<Self::Value, Self::Error>;
}

#[diagnostic::do_not_recommend]
impl<T, E> Fallible for Result<T, E> {
    type Value = T;
    type Error = E;

    #[inline]
    fn result(self) -> Self {
        self
    }
}

/// The method that goes before each `?`. It is in scope in users' code, hence its name.
pub trait OrStop: Sized {
    /// Converts the error.
    #[inline]
    fn __or_stop<Way>(self, _: &Conversion<Self::Error, Way>) -> Result<Self::Value, Stop>
    where
        Self: Fallible,
        Way: Converts<Self::Error>,
    {
        self.result().map_err(Way::stop)
    }
}

impl<T> OrStop for T {}
