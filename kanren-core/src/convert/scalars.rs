//! The conversions of numbers, text and terms themselves.
//!
//! A value may convert back to another term than it was read from, as an `f64` read from `1` does. `__decode` notes
//! that in its [`Nesting`], and `__rewrite` replaces the term.

use std::any::TypeId;
use std::io::{Cursor, Write};
use std::num::NonZero;

use super::kind::parts::Concrete;
use super::nesting::{Nesting, Outcome};
use super::schema::Layout;
use super::{Form, Logic, ToTerm, mismatch};
use crate::term::{Any, Error, Repr, Symbol, Term, TextKind, View};

/// Each row is `types as kind: |value| its term, pattern of a term => its value`.
macro_rules! scalars {
    ($($($rust:ty),+ as $kind:ty: |$this:ident| $encode:expr, $repr:pat => $decode:expr;)+) => {$($(
        impl ToTerm for $rust {
            type Kind = $kind;

            #[inline]
            fn to_term(&self) -> Result<Term, Error> {
                let $this = self;
                $encode
            }
        }

        impl Logic for $rust {
            #[inline]
            fn from_term(term: &Term) -> Result<Self, Error> {
                #[allow(irrefutable_let_patterns, reason = "some read several kinds of term")]
                let value: Option<Self> = if let $repr = &term.repr { $decode } else { None };
                value.ok_or_else(|| mismatch::<Self>(term))
            }

            #[inline]
            fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
                nesting.may_differ |= may_differ::<Self>(term);
                Ok(Self::from_term(term)?)
            }

            #[inline]
            fn __rewrite(term: &mut Term) -> Result<(), Error> {
                let value = Self::from_term(term)?;
                if may_differ::<Self>(term) {
                    *term = value.to_term()?;
                }
                Ok(())
            }

            fn __layout() -> Layout {
                if Self::__MAY_BE_FINITE { Layout::Bool } else { Layout::Opaque }
            }

            // The type's spelling tells: only `bool` counts as finite, and only the unsigned integers start with `u`.
            const __MAY_BE_FINITE: bool = matches!(stringify!($rust).as_bytes(), b"bool");
            const __UNSIGNED_DEPTH: Option<u32> =
                if let [b'u', ..] = stringify!($rust).as_bytes() { Some(0) } else { None };
        }
    )+)+};
}

scalars! {
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize as i64:
        |this| Ok(Repr::integer(*this).term()), number => narrow(number);
    f64 as f64: |this| Ok(Repr::Float(*this).term()), number => double(number);
    f32 as f64: |this| Ok(Repr::Float(widen(*this)).term()), number => single(number);
    bool as bool: |this| Ok(Repr::Bool(*this).term()), &Repr::Bool(value) => Some(value);
    char as char: |this| Ok(Repr::Char(*this).term()), &Repr::Char(value) => Some(value);
    Symbol as Symbol: |this| Ok(this.0.clone()),
        text => matches!(text.as_text(), Some((TextKind::Symbol, _))).then(|| Symbol(text.clone().term()));
}

macro_rules! non_zero {
    ($($integer:ty),+) => {$(
        impl ToTerm for NonZero<$integer> {
            type Kind = i64;

            #[inline]
            fn to_term(&self) -> Result<Term, Error> {
                self.get().to_term()
            }
        }

        impl Logic for NonZero<$integer> {
            #[inline]
            fn from_term(term: &Term) -> Result<Self, Error> {
                narrow(&term.repr).and_then(Self::new).ok_or_else(|| mismatch::<Self>(term))
            }

            const __UNSIGNED_DEPTH: Option<u32> = <$integer>::__UNSIGNED_DEPTH;
        }

        impl Concrete for NonZero<$integer> {}
    )+};
}

non_zero!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

#[inline]
fn narrow<T: TryFrom<i64> + TryFrom<i128> + TryFrom<u128>>(number: &Repr) -> Option<T> {
    match number {
        &Repr::Int(value) => value.try_into().ok(),
        Repr::BigInt(value) => value.narrow(),
        _ => None,
    }
}

/// Whether the `T` that is read from `term` may convert back to another term.
#[inline(always)]
fn may_differ<T: 'static>(term: &Term) -> bool {
    let ty = TypeId::of::<T>();
    ty == TypeId::of::<f32>() || ty == TypeId::of::<f64>() && !matches!(term.repr, Repr::Float(_))
}

/// A float, or an integer that an `f64` holds exactly.
#[inline]
fn double(number: &Repr) -> Option<f64> {
    match *number {
        Repr::Float(value) => Some(value),
        Repr::Int(value) => Some(value as f64).filter(|&near| near as i128 == value.into()),
        Repr::BigInt(ref value) if value.rounding().is_eq() => Some(value.rounded()),
        _ => None,
    }
}

/// A float that is in the range of `f32`, rounded, or an integer that an `f32` holds exactly.
#[inline]
fn single(number: &Repr) -> Option<f32> {
    match *number {
        Repr::Float(value) => Some(value as f32).filter(|near| near.is_finite() == value.is_finite()),
        _ => double(number).filter(|&exact| f64::from(exact as f32) == exact).map(|exact| exact as f32),
    }
}

/// The `f64` with the shortest decimal of `value`, so that `0.1_f32` gives `0.1`. If that would round to another `f32`,
/// the exact value.
pub(crate) fn widen(value: f32) -> f64 {
    let mut digits = Cursor::new([0_u8; 24]);
    write!(digits, "{value:e}").expect("an `f32` has at most nine digits");
    let decimal: Option<&str> = str::from_utf8(&digits.get_ref()[..digits.position() as usize]).ok();
    decimal.and_then(|text| text.parse().ok()).filter(|&wide: &f64| wide as f32 == value).unwrap_or(value.into())
}

/// The integer that `value` is, if it is one that no other integer rounds to.
pub(crate) fn whole(value: f64) -> Option<i64> {
    (value.fract() == 0.0 && value.abs() < (1_u64 << 53) as f64).then_some(value as i64)
}

impl ToTerm for str {
    type Kind = String;

    fn to_term(&self) -> Result<Term, Error> {
        Ok(Term::string(self))
    }
}

impl ToTerm for String {
    type Kind = Self;

    #[inline]
    fn to_term(&self) -> Result<Term, Error> {
        self.as_str().to_term()
    }
}

impl Logic for String {
    #[inline]
    fn from_term(term: &Term) -> Result<Self, Error> {
        if let View::Str(text) = term.view() { Ok(text.to_owned()) } else { Err(mismatch::<Self>(term)) }
    }

    #[inline]
    fn __decode<'a>(term: &'a Term, _: &mut Nesting<'a>) -> Outcome<Self> {
        Ok(Self::from_term(term)?)
    }

    /// A string is written as it is, so this copies nothing.
    #[inline]
    fn __rewrite(term: &mut Term) -> Result<(), Error> {
        match term.repr {
            Repr::ShortText { kind: TextKind::String, .. } | Repr::LongText(TextKind::String, _) => Ok(()),
            _ => Err(mismatch::<Self>(term)),
        }
    }
}

impl<T: ToTerm> ToTerm for Term<T> {
    type Kind = T::Kind;

    #[inline]
    fn to_term(&self) -> Result<Term, Error> {
        Ok(self.clone().cast())
    }

    fn __form_of_list() -> Form {
        Form::Row
    }
}

impl<T: ToTerm + 'static> Logic for Term<T> {
    fn from_term(term: &Term) -> Result<Self, Error> {
        Ok(term.clone().cast())
    }
}

impl ToTerm for Any {
    type Kind = Self;

    fn to_term(&self) -> Result<Term, Error> {
        match *self {}
    }
}

impl Logic for Any {
    fn from_term(term: &Term) -> Result<Self, Error> {
        Err(mismatch::<Self>(term))
    }
}
