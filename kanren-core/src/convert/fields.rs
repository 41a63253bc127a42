//! Fields with `#[logic(text)]` or `#[logic(skip)]`, whose terms are not those of their Rust types.
//!
//! The derive calls the conversions. The rest is for the macros' type checks, which never run: they call `field` on an
//! [`Ask`], and method lookup takes level 0 if its bounds are met, or else level 1.

use std::fmt::{self, Display, Write};
use std::str::FromStr;

use super::kind::parts::Ask;
use super::kind::{Of, of};
use super::nesting::{Nesting, Outcome};
use super::{mismatch, without_modules};
use crate::term::{Any, Error, ErrorKind, Term, View};

/// The string that `value` prints as.
pub fn to_text<T: Display + ?Sized>(value: &T) -> Result<Term, Error> {
    let mut text = String::new();
    if write!(text, "{value}").is_err() {
        let name: String = without_modules(std::any::type_name::<T>());
        return Err(Error::new(ErrorKind::Conversion, format!("`Display` failed on a value of `{name}`")));
    }
    Ok(Term::string(&text))
}

/// The value that a string parses as.
pub fn from_text<T: FromStr>(term: &Term) -> Result<T, Error> {
    let value: Option<T> = if let View::Str(text) = term.view() { text.parse().ok() } else { None };
    value.ok_or_else(|| mismatch::<T>(term))
}

/// [`from_text`], as a part of another conversion. Several spellings may parse as one value.
pub fn decode_text<T: FromStr>(term: &Term, nesting: &mut Nesting<'_>) -> Outcome<T> {
    nesting.may_differ = true;
    Ok(from_text(term)?)
}

/// `Any` stands in for a type argument, which a text field may need to print.
impl Display for Any {
    fn fmt(&self, _: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {}
    }
}

/// A derived type with an option on some field. It has [`Field`] for each field of its terms.
pub trait HasOptions {}

/// The field with this `KEY`, of the variant whose name has the hash `NAME`. The key is the hash of the field's name,
/// or its position, or the complement of its position from the end.
#[diagnostic::on_unimplemented(
    message = "terms of `{Self}` have no such field, since `#[logic(skip)]` leaves one out",
    label = "this is skipped, or counted past a field that is",
    note = "write `..` in place of a skipped field"
)]
pub trait Field<const NAME: u64, const KEY: u64> {
    /// The type that stands for the field in terms.
    type Static: ?Sized;
}

impl<T: HasOptions> Ask<0, T> {
    /// The static type of a field of `T`, which its options may have changed.
    #[inline(always)]
    pub const fn field<const NAME: u64, const KEY: u64, Declared: ?Sized>(&self, _: &Declared) -> Of<T::Static>
    where
        T: Field<NAME, KEY>,
    {
        of()
    }
}

impl<T: ?Sized> Ask<1, T> {
    /// The fields of any other type are as they are declared.
    #[inline(always)]
    pub const fn field<const NAME: u64, const KEY: u64, Declared: ?Sized>(&self, _: &Declared) -> Of<Declared> {
        of()
    }
}
