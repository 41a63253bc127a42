//! The type of a column, which decides what a fact may hold there and how it is written.
//!
//! `db_rel!` writes `column::<T>().fit(term)` for any `T`. `Deref` lets the compiler choose the method.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Deref;

use crate::convert::Logic;
use crate::convert::scalars::whole;
use crate::search::Fit;
use crate::term::{Any, Error, Repr, Term};

/// The column type `T`. Method lookup tries `fit` on this, then on [`Borrowed`], and then on [`Unreadable`].
pub struct Column<T>(Borrowed<T>);

/// A column type such as `&str`, which goes by the type that it borrows from.
pub struct Borrowed<T>(Unreadable, PhantomData<fn(T)>);

/// A column type without `Logic`. No term converts to it, so only the compiler checks it.
pub struct Unreadable;

/// The column type `T`.
#[inline(always)]
pub fn column<T>() -> Column<T> {
    Column(Borrowed(Unreadable, PhantomData))
}

impl<T: Logic> Column<T> {
    /// Makes `term` what a `T` would write, or refuses it.
    #[inline]
    pub fn fit(&self, term: &mut Term) -> Result<(), Error> {
        // `Any` has no values, so a type such as `Vec<Any>` refuses terms that it is meant to take.
        T::__rewrite(term)
            .or_else(|error| if type_name::<T>().contains(type_name::<Any>()) { Ok(()) } else { Err(error) })
    }
}

impl<T: ToOwned<Owned: Logic> + ?Sized> Borrowed<&T> {
    /// As [`Column::fit`].
    pub fn fit(&self, term: &mut Term) -> Result<(), Error> {
        column::<T::Owned>().fit(term)
    }
}

impl Unreadable {
    /// Takes any term.
    pub fn fit(&self, _: &mut Term) -> Result<(), Error> {
        Ok(())
    }
}

impl<T> Deref for Column<T> {
    type Target = Borrowed<T>;

    fn deref(&self) -> &Borrowed<T> {
        &self.0
    }
}

impl<T> Deref for Borrowed<T> {
    type Target = Unreadable;

    fn deref(&self) -> &Unreadable {
        &self.0
    }
}

/// For a loaded `term` that `fit` has refused with `error`: tries it with its whole floats as integers. JSON does not
/// tell those apart, and stored terms may have floats from it.
#[cold]
pub(super) fn refit(fit: Fit, term: &mut Term, error: Error) -> Result<(), Error> {
    *term = term.map_floats(|value| whole(value).map_or(Repr::Float(value), Repr::Int));
    fit(term).map_err(|_| error)
}
