//! Numbers, text and terms themselves.

use super::{Logic, ToTerm, mismatch};
use crate::term::{Any, Error, ErrorKind, Repr, Symbol, Term, View};

macro_rules! scalars {
    ($($($rust:ty),+ as $kind:ty: |$this:ident| $encode:expr, $view:pat => $decode:expr;)+) => {$($(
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
                if let $view = term.view() { $decode } else { None }.ok_or_else(|| mismatch::<Self>(term))
            }
        }
    )+)+};
}

scalars! {
    i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize as i64:
        |this| integer(*this), View::Int(value) => narrow(value);
    f64 as f64: |this| Ok(Repr::Float(*this).term()), View::Float(value) => Some(value);
    f32 as f64: |this| Ok(Repr::Float((*this).into()).term()),
        View::Float(value) => Some(value as f32).filter(|near| near.is_finite() == value.is_finite());
    bool as bool: |this| Ok(Repr::Bool(*this).term()), View::Bool(value) => Some(value);
    char as char: |this| Ok(Repr::Char(*this).term()), View::Char(value) => Some(value);
    String as String: |this| this.as_str().to_term(), View::Str(text) => Some(text.to_owned());
    Symbol as Symbol: |this| Ok(this.0.clone()), View::Symbol(name) => Some(Symbol::new(name));
}

#[inline]
fn integer<T: TryInto<i64> + Copy + std::fmt::Display>(value: T) -> Result<Term, Error> {
    let overflow = |_| Error::new(ErrorKind::Overflow, format!("{value} does not fit in `i64`"));
    Ok(Repr::Int(value.try_into().map_err(overflow)?).term())
}

#[inline]
fn narrow<T: TryFrom<i64>>(value: i64) -> Option<T> {
    value.try_into().ok()
}

impl ToTerm for str {
    type Kind = String;

    fn to_term(&self) -> Result<Term, Error> {
        Ok(Term::string(self))
    }
}

impl<T: ToTerm> ToTerm for Term<T> {
    type Kind = T::Kind;

    #[inline]
    fn to_term(&self) -> Result<Term, Error> {
        Ok(self.clone().cast())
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
