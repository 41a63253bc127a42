//! The declared types of the parts of a value, which the variables of a pattern get.
//!
//! A macro sees no types, so it writes an expression of type [`Of<T>`] and leaves `T` to the compiler. None of these
//! expressions does anything when it runs. Each question about a type is a method of [`Ask`], where method lookup tries
//! one level after another.
//!
//! For `x` in the pattern `[x, ..]`, matched with a *subject* of type `Box<[u8]>`: `content` twice gives `Vec<u8>`,
//! `owner` finds that the pattern takes that type apart, `part` picks `u8`, and `declared` gives it to `x`.
//!
//! Where nothing says what a type's arguments are, they are *stand-ins*, such as `Any`, or only *kinds*, such as `i64`
//! for any integer. A part of such a type is not exact, and is [`Loose`] unless it is [`Concrete`].

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::marker::PhantomData;
use std::ops::Deref;
use std::rc::Rc;
use std::sync::Arc;

pub use super::facing::Literal;
use super::{Of, never, of};
pub use crate::convert::fields;
use crate::convert::{Logic, ToTerm};
use crate::term::{Error, Symbol, Term};

/// A question about `T`. Where no method of one level applies, lookup goes on to the next.
pub struct Ask<const LEVEL: u8, T: ?Sized>(PhantomData<fn(&T)>);

macro_rules! levels {
    ($($level:literal)+) => {$(
        impl<T: ?Sized> Deref for Ask<$level, T> {
            type Target = Ask<{ $level + 1 }, T>;

            #[inline(always)]
            fn deref(&self) -> &Self::Target {
                &Ask(PhantomData)
            }
        }
    )+};
}
levels!(0 1 2);

/// Asks about a type.
#[inline(always)]
pub const fn ask<T: ?Sized>(_: Of<T>) -> Ask<0, T> {
    Ask(PhantomData)
}

/// The type of a value.
#[inline(always)]
pub const fn type_of<T: ?Sized>(_: &T) -> Of<T> {
    of()
}

/// Another value of the same type, in code that never runs.
pub fn stand_in<T>(_: &T) -> T {
    never()
}

impl<T: ?Sized> Ask<0, T> {
    /// Asks about this type and another.
    #[inline(always)]
    pub const fn and<U: ?Sized>(&self, _: Of<U>) -> Ask<0, (Of<T>, Of<U>)> {
        Ask(PhantomData)
    }
}

/// A type that surely holds no stand-in.
pub trait Concrete {}

macro_rules! concrete {
    ($($ty:ty),+) => { $(impl Concrete for $ty {})+ };
}
concrete!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize, f32, f64, bool, char, String, Symbol);

impl<T: Concrete> Concrete for Vec<T> {}
impl<T: Concrete> Concrete for Option<T> {}
impl<T: Concrete> Concrete for Box<T> {}

/// Stands for a type of which only the kind is known. Between the bars of `project!` or the like, its variable is a
/// [`Term`].
pub struct Loose<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ToTerm + ?Sized> ToTerm for Loose<T> {
    type Kind = T::Kind;

    fn to_term(&self) -> Result<Term, Error> {
        never()
    }
}

/// A type whose terms are taken apart as those of its `Content` are.
pub trait Wrapper {
    /// What a pointer points to, or the `Vec` for any other list.
    type Content: ?Sized;
}

macro_rules! wrappers {
    ($([$($generics:tt)*] $wrapper:ty => $content:ty;)+) => {$(
        impl<$($generics)*> Wrapper for $wrapper {
            type Content = $content;
        }
    )+};
}

wrappers! {
    [T: ?Sized] &T => T;
    [T: ?Sized] Box<T> => T;
    [T: ?Sized] Rc<T> => T;
    [T: ?Sized] Arc<T> => T;
    [T: ?Sized + ToOwned] Cow<'_, T> => T;
    [T] Term<T> => T;
    [T] [T] => Vec<T>;
    [T, const N: usize] [T; N] => Vec<T>;
    [T] VecDeque<T> => Vec<T>;
    [T] BTreeSet<T> => Vec<T>;
    [T, S] HashSet<T, S> => Vec<T>;
    [K, V] BTreeMap<K, V> => Vec<(K, V)>;
    [K, V, S] HashMap<K, V, S> => Vec<(K, V)>;
    // The kind of a number whose type is yet to be inferred fits the first level of any question.
    [] i64 => i64;
    [] f64 => f64;
}

impl<T: Wrapper + ?Sized> Ask<0, T> {
    /// The content of a wrapper.
    #[inline(always)]
    pub const fn content(&self) -> Ask<0, T::Content> {
        Ask(PhantomData)
    }
}

impl<T: ?Sized> Ask<1, T> {
    /// Any other type is its own content.
    #[inline(always)]
    pub const fn content(&self) -> Ask<0, T> {
        Ask(PhantomData)
    }
}

/// The type that a pattern takes apart. `IS_EXACT` says that its arguments are the declared ones.
pub struct Owner<T, const IS_EXACT: bool>(PhantomData<fn(T)>);

/// The type of a subject, that of the pattern with its arguments open, and the same with stand-ins for them.
type Matching<Subject, Open, Canonical> = (Of<(Of<Subject>, Of<Open>)>, Of<Canonical>);

impl<T, Canonical> Ask<0, Matching<T, T, Canonical>> {
    /// The subject is declared as an instance of the pattern's type.
    #[inline(always)]
    pub const fn owner(&self) -> Owner<T, true> {
        Owner(PhantomData)
    }
}

impl<Subject: ?Sized, T: Concrete> Ask<1, Matching<Subject, T, T>> {
    /// The pattern's type has no arguments.
    #[inline(always)]
    pub const fn owner(&self) -> Owner<T, true> {
        Owner(PhantomData)
    }
}

impl<Subject: ToTerm<Kind = T> + ?Sized, T, Canonical> Ask<2, Matching<Subject, T, Canonical>> {
    /// The subject's kind gives the arguments.
    #[inline(always)]
    pub const fn owner(&self) -> Owner<T, false> {
        Owner(PhantomData)
    }
}

impl<Subject: ?Sized, T> Ask<3, Matching<Subject, T, T>> {
    /// Nothing gives the arguments.
    #[inline(always)]
    pub const fn owner(&self) -> Owner<T, false> {
        Owner(PhantomData)
    }
}

/// The type of a field or an item of an [`Owner`].
pub struct Part<T: ?Sized, const IS_EXACT: bool>(PhantomData<fn(&T)>);

impl<T, const IS_EXACT: bool> Owner<T, IS_EXACT> {
    /// A value to pick a part of.
    pub fn sample(&self) -> &T {
        never()
    }

    /// The part that has this type.
    pub const fn part<P: ?Sized>(&self, _: Of<P>) -> Ask<0, Part<P, IS_EXACT>> {
        Ask(PhantomData)
    }
}

/// A term of which only the kind is known.
#[inline(always)]
pub const fn of_kind<K>(_: Of<K>) -> Ask<0, Part<K, false>> {
    Ask(PhantomData)
}

impl<T: ?Sized> Ask<0, Part<T, true>> {
    /// The type is as it was declared.
    #[inline(always)]
    pub const fn declared(&self) -> Of<T> {
        of()
    }
}

impl<T: Concrete> Ask<1, Part<T, false>> {
    /// The type does not depend on its owner's arguments.
    #[inline(always)]
    pub const fn declared(&self) -> Of<T> {
        of()
    }
}

impl<T: ?Sized> Ask<2, Part<T, false>> {
    /// The type may hold stand-ins.
    #[inline(always)]
    pub const fn declared(&self) -> Of<Loose<T>> {
        of()
    }
}

impl<T> Ask<0, Vec<T>> {
    /// The tail of a list.
    #[inline(always)]
    pub const fn tail(&self) -> Of<Vec<T>> {
        of()
    }
}

impl<T: ?Sized> Ask<1, T> {
    /// Only where a list is declared must the tail be one.
    #[inline(always)]
    pub const fn tail(&self) -> Of<Loose<T>> {
        of()
    }
}

impl<T: Logic> Ask<0, T> {
    /// The type that Rust code sees between bars.
    #[inline(always)]
    pub const fn projected(&self) -> Of<T> {
        of()
    }
}

impl<T: ?Sized> Ask<1, T> {
    /// A type that cannot be read from a term leaves the term as it is.
    #[inline(always)]
    pub const fn projected(&self) -> Of<Term> {
        of()
    }
}
