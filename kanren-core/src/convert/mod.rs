//! Rust values to terms and back, and the static types that the macros check.
//!
//! The hidden items of [`ToTerm`] and [`Logic`] have defaults that suit a hand-written impl. The library's impls and
//! the derive override them.

mod collections;
pub(crate) mod derived;
pub mod fields;
#[cfg(feature = "json")]
mod json;
pub(crate) mod kind;
pub(crate) mod nesting;
pub(crate) mod scalars;
pub(crate) mod schema;
pub(crate) mod stop;
mod system;
mod wrappers;

use crate::term::{Constructor, Error, ErrorKind, Term, View};
use kind::Kind;
use nesting::{Nesting, Outcome};
use schema::{Layout, Part, Schema};

/// A Rust value that can stand in a term. Borrowed types, such as `&str` and slices, have only this half of [`Logic`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be used as a term",
    label = "this has no `Logic`",
    note = "if the type is another crate's, pass the value as one that has `Logic`, such as `{{ value.to_string() }}`; as a field, mark it `#[logic(text)]` or `#[logic(skip)]`",
    note = "if it is your own, add `#[derive(Logic)]` to it"
)]
pub trait ToTerm {
    /// The type that this one counts as when the macros check types: `i64` for every integer, `String` for text,
    /// `Vec<_>` for every list. It must be the `Kind` of a type that the library or the derive implements this trait
    /// for, or [`Any`](crate::Any), which goes with everything.
    // The bounds on `Or` let generic Rust code call a relation that has type parameters.
    type Kind: Kind<Or<crate::Any> = Self::Kind> + Kind<Or<Self::Kind> = Self::Kind>;

    /// The value as a term.
    ///
    /// # Errors
    /// [`Conversion`](ErrorKind::Conversion) if it has no term, as a path that is not UTF-8 has none.
    fn to_term(&self) -> Result<Term, Error>;

    // The hidden methods are in scope wherever these traits are, so their names must be no other trait's.

    /// `to_term` as a part of a larger conversion, whose depth `Nesting` bounds.
    #[doc(hidden)]
    fn __encode<'a>(&'a self, _: &mut Nesting<'a>) -> Outcome<Term> {
        Ok(self.to_term()?)
    }

    /// Lets a variant without fields, such as `Color::Red`, compile to a constant.
    #[doc(hidden)]
    #[inline]
    fn __unit_constructor(&self) -> Option<&'static Constructor> {
        None
    }

    /// How `Db` is to read the value as a record of facts.
    #[doc(hidden)]
    fn __form(&self) -> Form {
        Form::Open
    }

    /// The same for a list of such values.
    #[doc(hidden)]
    fn __form_of_list() -> Form
    where
        Self: Sized,
    {
        Form::Open
    }
}

/// What the Rust type of a record says of how to load it, where its term, a list, does not tell.
#[derive(Clone, Copy)]
pub enum Form {
    /// The type says nothing.
    Open,
    /// The list has an item for each column.
    Row,
    /// The list is a map, with a key for each column.
    Map,
}

/// A Rust type whose values go into queries and come back out. Derive it with `#[derive(Logic)]`, or write it by hand
/// to choose the term:
///
/// ```
/// use kanren_core::{Error, ToTerm, prelude::*};
///
/// #[derive(Debug, PartialEq)]
/// struct Cents(u32);
///
/// impl ToTerm for Cents {
///     type Kind = i64;
///     fn to_term(&self) -> Result<Term, Error> { self.0.to_term() }
/// }
///
/// impl Logic for Cents {
///     fn from_term(term: &Term) -> Result<Self, Error> { u32::from_term(term).map(Cents) }
/// }
///
/// assert_eq!(run!(|price: Cents| price == 250).to_vec()?, [Cents(250)]);
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be read from a term",
    label = "this has no `Logic`",
    note = "if the type is another crate's, ask for a `String` and parse it; as a field, mark it `#[logic(text)]` or `#[logic(skip)]`",
    note = "if it is your own, add `#[derive(Logic)]` to it; for a borrowed type, ask for the owned one"
)]
pub trait Logic: ToTerm + Sized + 'static {
    /// The value that `term` stands for.
    ///
    /// # Errors
    /// [`Unbound`](ErrorKind::Unbound) if a variable stands where a value is needed, and
    /// [`Conversion`](ErrorKind::Conversion) if the term is of another type.
    fn from_term(term: &Term) -> Result<Self, Error>;

    /// `from_term` as a part of a larger conversion, whose depth `Nesting` bounds.
    #[doc(hidden)]
    fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
        nesting.may_differ = true;
        Ok(Self::from_term(term)?)
    }

    /// The outermost layer of the type's terms, from which the engine tells whether it is finite.
    #[doc(hidden)]
    fn __layout() -> Layout {
        Layout::Opaque
    }

    /// The schema of the type, as a field or an item of another.
    #[doc(hidden)]
    fn __part() -> Part {
        Part::new(Schema::of::<Self>)
    }

    /// `false` if the type surely does not count as finite, so that the check of a parameter compiles to nothing. A
    /// pointer says `true`, since a constant cannot follow a type that recurs.
    #[doc(hidden)]
    const __MAY_BE_FINITE: bool = false;

    /// The same, but a pointer answers for its target.
    #[doc(hidden)]
    const __TARGET_MAY_BE_FINITE: bool = Self::__MAY_BE_FINITE;

    /// For an unsigned integer, or lists of those: how many levels of lists there are.
    #[doc(hidden)]
    const __UNSIGNED_DEPTH: Option<u32> = None;

    /// Checks that `term` is of this type, and makes it the term that the value converts back to: for an `f64`, `1`
    /// becomes `1.0`.
    #[doc(hidden)]
    #[inline]
    fn __rewrite(term: &mut Term) -> Result<(), Error> {
        if let Some(written) = Nesting::rewritten::<Self>(term)? {
            *term = written;
        }
        Ok(())
    }
}

impl<T> Term<T> {
    /// Converts the term to a Rust value.
    ///
    /// # Errors
    /// As [`Logic::from_term`].
    pub fn get<U: Logic>(&self) -> Result<U, Error> {
        U::from_term(&self.clone().cast())
    }
}

/// The error for finding `term` where a `T` was wanted.
#[cold]
pub fn mismatch<T>(term: &Term) -> Error {
    mismatch_with(std::any::type_name::<T>(), term)
}

/// Not being generic, this is compiled once and not for each type.
fn mismatch_with(type_name: &str, term: &Term) -> Error {
    let wanted: String = without_modules(type_name);
    match term.view() {
        View::Var(_) => Error::new(ErrorKind::Unbound, format!("expected `{wanted}`, found an unbound variable")),
        _ => Error::new(ErrorKind::Conversion, format!("expected `{wanted}`, found `{}`", term.abridged())),
    }
}

/// `Vec<String>` for `alloc::vec::Vec<alloc::string::String>`.
fn without_modules(type_name: &str) -> String {
    let in_path = |next: char| next.is_alphanumeric() || "_:{}".contains(next);
    type_name.split_inclusive(|next| !in_path(next)).filter_map(|path| path.rsplit("::").next()).collect()
}

/// Writes `to_term` or `from_term` for a type whose real conversion is the hidden, nesting one.
macro_rules! through_nesting {
    (to_term) => {
        fn to_term(&self) -> Result<Term, Error> {
            Nesting::to_term(self)
        }
    };
    (from_term) => {
        fn from_term(term: &Term) -> Result<Self, Error> {
            Nesting::from_term(term)
        }
    };
}
use through_nesting;

/// Has method lookup go on from a wrapper to its field. This lets generated code, which sees no types, choose by type:
/// a call finds the method of the first type in the chain whose `impl` has its bounds met.
macro_rules! falls_back {
    ([$($generics:tt)*] $wrapper:ty => $field:ty) => {
        impl<$($generics)*> std::ops::Deref for $wrapper {
            type Target = $field;

            #[inline(always)]
            fn deref(&self) -> &$field {
                &self.0
            }
        }
    };
}
pub(crate) use falls_back;
