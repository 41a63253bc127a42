//! Scalars straight from words and back, for the Rust expressions that the macros can see to have no effects.
//!
//! Each function gives `None` for anything unusual, and the expression then runs as any other Rust code does. That
//! includes a name such as `i64` that the user has given to some other type.
//!
//! Generated code calls these inside a step. They only read the heap, except that `word` may add a number to it.

use std::any::{Any, TypeId};

use crate::convert::ToTerm;
use crate::convert::scalars::widen;
use crate::machine::{Heap, Word, tag};
use crate::search::Capture;

/// A primitive type. It converts as its [`Logic`](crate::Logic) does.
pub trait Scalar: ToTerm + Copy + 'static {
    /// The value of a walked word.
    fn of(heap: &Heap, word: Word) -> Option<Self>;

    /// The word for the value.
    fn word(self, heap: &mut Heap) -> Option<Word>;
}

/// Each row is some types, then the bodies of `of` and of `word`.
macro_rules! scalars {
    (|$this:ident, $heap:ident, $word:ident| $($($ty:ty),+: $of:expr, $to:expr;)+) => {$($(
        #[allow(unused_variables, reason = "some need no heap")]
        impl Scalar for $ty {
            #[inline(always)]
            fn of($heap: &Heap, $word: Word) -> Option<Self> {
                $of
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn word($this, $heap: &mut Heap) -> Option<Word> {
                $to
            }
        }
    )+)+};
}

scalars! { |self, heap, word|
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize:
        fitted(heap.as_int(word)?), Some(heap.int(fitted(self)?));
    f64: heap.as_float(word), Some(heap.float(self));
    f32: heap.as_float(word).map(|wide| wide as f32).filter(|near| near.is_finite()), Some(heap.float(widen(self)));
    bool: [false, true].into_iter().find(|&value| word == Word::bool(value)), Some(Word::bool(self));
    char: char::from_u32(word.index() as u32).filter(|&value| word == Word::char(value)), Some(Word::char(self));
}

#[inline(always)]
fn fitted<T: TryInto<U>, U>(value: T) -> Option<U> {
    value.try_into().ok()
}

/// `value`, if the type that the user has `Written` is `T`, the primitive that the macro took its name for.
#[inline(always)]
pub fn alias<Written: 'static, T: Scalar>(value: T) -> Option<T> {
    (TypeId::of::<Written>() == TypeId::of::<T>()).then_some(value)
}

/// The value of a variable between the bars of `project!` or the like.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn read<Written: 'static, T: Scalar>(heap: &Heap, word: Word) -> Option<T> {
    if word.tag() == tag::INT {
        return alias::<Written, T>(T::of(heap, word)?);
    }
    alias::<Written, T>(read_indirect(heap, word)?)
}

#[cold]
#[inline(never)]
fn read_indirect<T: Scalar>(heap: &Heap, word: Word) -> Option<T> {
    T::of(heap, heap.walk(word))
}

/// The value of a constant, if it is a `T`.
#[inline(always)]
pub fn exactly<T: Scalar>(value: &dyn Any) -> Option<T> {
    value.downcast_ref().copied()
}

/// A value from around a goal macro, as a term that [`read`] takes back only if the value is a `T`. Any other becomes
/// `[]`, which is no scalar.
pub fn capture<T: Scalar>(value: &dyn Any) -> Capture {
    let term = exactly::<T>(value).and_then(|value| value.to_term().ok());
    // The heap would drop the sign, which Rust code must see.
    let term = term.filter(|term| !term.may_hold_negative_zero());
    Capture::term(term.unwrap_or_else(|| crate::term::Term::list([])))
}
