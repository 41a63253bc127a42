//! Two compile-time checks of a term against the one that it *faces*: its counterpart in a unification, or its
//! parameter. `fit` refuses an integer literal outside the declared type, as in `x == 300` for `x: u8`. `vet` refuses a
//! `Result` from Rust code unless the other side is one too.
//!
//! The macros call these methods on an [`Ask`], in code that never runs. Method lookup tries `Ask<0, _>`, then `Ask<1, _>`
//! and so on, and takes the first `impl` that fits. A method that refuses has a bound that fails with a message.

use super::parts::{Ask, Concrete};
use super::{Of, of};
use crate::term::{Any, Term};

impl<T> Ask<0, Term<T>> {
    /// The static type of a plain function's parameter.
    pub const fn parameter(&self) -> Of<T> {
        of()
    }
}

impl<T: ?Sized> Ask<1, T> {
    /// Any other Rust value is no variable.
    pub const fn parameter(&self) -> Of<Any> {
        of()
    }
}

/// A primitive integer type.
pub trait Integer {}

/// An integer type that has the values of `BITS` bits, the negative ones if `BITS` is negative: `Holds<8>` has 255, and
/// `Holds<-7>` has -128. The macros round a literal up to a width in the table below, and do not check 0 to 127.
pub trait Holds<const BITS: i16> {}

/// Nothing has this: it only words the message for a literal that is out of range.
#[diagnostic::on_unimplemented(
    message = "this literal is outside `{Self}`, the type that is declared for it",
    label = "no `{Self}` has this value",
    note = "correct the literal, or declare a wider type"
)]
pub trait WideEnough {}

/// A literal that takes `BITS` bits, as `Holds` counts them.
pub struct Literal<const BITS: i16>;

macro_rules! integers {
    ($($($ty:ty),+: $bits:tt;)+) => { $($(integers!($ty $bits);)+)+ };
    ($ty:ty [$($bits:literal),+]) => {
        impl Integer for $ty {}
        $(impl Holds<$bits> for $ty {})+
    };
}

integers! {
    u8: [8];
    u16: [8, 15, 16];
    u32: [8, 15, 16, 31, 32];
    u64, usize: [8, 15, 16, 31, 32, 63, 64];
    u128: [8, 15, 16, 31, 32, 63, 64, 127, 128];
    i8: [-7];
    i16: [8, 15, -7, -15];
    i32: [8, 15, 16, 31, -7, -15, -31];
    i64, isize: [8, 15, 16, 31, 32, 63, -7, -15, -31, -63];
    i128: [8, 15, 16, 31, 32, 63, 64, 127, -7, -15, -31, -63, -127];
}

impl<T: Holds<BITS>, const BITS: i16> Ask<0, (Of<T>, Of<Literal<BITS>>)> {
    /// The type has the literal.
    pub const fn fit(&self) {}
}

impl<T: Integer, L> Ask<1, (Of<T>, Of<L>)> {
    /// Refuses the literal.
    pub const fn fit(&self)
    where
        T: WideEnough,
    {
    }
}

impl<T: ?Sized, L> Ask<2, (Of<T>, Of<L>)> {
    /// Any other type is left to the check that the two sides can unify.
    pub const fn fit(&self) {}
}

/// Holds of a [`Concrete`] type, which is no `Result`, and of a `Result` where one is `Expected`.
pub trait Faces<Expected> {}

/// Nothing has this: it only words the message for a `Result` that nothing asks for.
#[diagnostic::on_unimplemented(
    message = "this code gives a `Result`, whose error would pass for a term that does not match",
    label = "this may be an error",
    note = "to stop the query at an error, write `?` after the `Result`, or for an iterator of them `each!(x, try rows)`",
    note = "if the `Result` is meant as a term, match it with `Ok(..)` or `Err(..)`, or declare the other side as one"
)]
pub trait AskedFor {}

impl<T: Concrete, Expected> Faces<Expected> for T {}

impl<A, B, X, Y> Faces<Result<X, Y>> for Result<A, B> {}

impl<Expected, Found: Faces<Expected>> Ask<0, (Of<Expected>, Of<Found>)> {
    /// Being found first, this keeps a kind that is yet to be inferred from being taken for a `Result`.
    pub const fn vet(&self) {}
}

impl<Expected, A, B> Ask<1, (Of<Expected>, Of<Result<A, B>>)> {
    /// Refuses the `Result`.
    pub const fn vet(&self)
    where
        Result<A, B>: AskedFor,
    {
    }
}

impl<Expected, Found> Ask<2, (Of<Expected>, Of<Found>)> {
    /// Any other kind is left to the check that the two sides can unify.
    pub const fn vet(&self) {}
}
