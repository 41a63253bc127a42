//! Static types. The macros describe each meeting of two terms with these functions, in code that never runs.

use std::marker::PhantomData;

use super::ToTerm;
use crate::term::{Any, Symbol};

/// The one Rust type that stands for all those that convert to the same terms.
pub trait Kind: ToTerm<Kind = Self> + Meets<Self, Both = Self> + Meets<Any, Both = Self> + Sized {}

/// Holds when a term of this kind may unify with one of the kind `Other`.
#[diagnostic::on_unimplemented(
    message = "mismatched types: `{Self}` never unifies with `{Other}`",
    label = "expected `{Self}`, found `{Other}`",
    note = "correct the term, or leave the type off the variable so that it goes with anything"
)]
pub trait Meets<Other> {
    /// What is known of a term that has both kinds.
    type Both;
}

impl Kind for Any {}

#[diagnostic::do_not_recommend]
impl<Other> Meets<Other> for Any {
    type Both = Other;
}

macro_rules! simple_kinds {
    ($($kind:ty),+) => {$(
        impl Kind for $kind {}

        #[diagnostic::do_not_recommend]
        impl Meets<Self> for $kind {
            type Both = Self;
        }

        #[diagnostic::do_not_recommend]
        impl Meets<Any> for $kind {
            type Both = Self;
        }
    )+};
}

simple_kinds!(i64, f64, bool, char, String, Symbol);

/// A kind that a list may have.
#[diagnostic::on_unimplemented(
    message = "mismatched types: `{Self}` never unifies with a list",
    label = "expected `{Self}`, found a list"
)]
pub trait ListKind {
    /// The kind of its items.
    type Item;
}

#[diagnostic::do_not_recommend]
impl ListKind for Any {
    type Item = Any;
}

#[diagnostic::do_not_recommend]
impl<K> ListKind for Vec<K> {
    type Item = K;
}

/// A type as a value, so that inference can carry it.
pub struct Of<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Clone for Of<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Of<T> {}

/// The type `T`.
pub const fn of<T: ?Sized>() -> Of<T> {
    Of(PhantomData)
}

/// The kind of a type.
pub const fn kind<T: ToTerm + ?Sized>(_: Of<T>) -> Of<T::Kind> {
    of()
}

/// The kind of a value.
pub const fn kind_of<T: ToTerm + ?Sized>(_: &T) -> Of<T::Kind> {
    of()
}

/// Makes two types the same.
pub const fn same<T>(_: Of<T>, _: Of<T>) {}

/// Checks that two kinds may unify.
pub const fn meet<Expected: Meets<Found>, Found>(_: Of<Expected>, _: Of<Found>) -> Of<Expected::Both> {
    of()
}

/// Checks that a list may have this kind, and gives the kind of its items.
pub const fn item<K: ListKind>(_: Of<K>) -> Of<K::Item> {
    of()
}

/// A value to match a pattern against, which gives the types of its fields.
pub fn sample<'a, T>(_: Of<T>) -> &'a T {
    never()
}

/// A value for Rust code whose type is wanted.
pub fn conjure<T>() -> T {
    never()
}

/// Ends a block of checks, so that nothing in it counts as moved.
pub fn never() -> ! {
    unreachable!("type checks are never run")
}
