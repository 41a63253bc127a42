//! The conversions of pointers, which have the terms of their targets, and of tuples, `Option` and `Result`.
//!
//! `__encode` and `__decode` are the conversions proper; their [`Nesting`] keeps a deep value off the stack. For
//! `Option` and `Result`, this file writes by hand what `#[derive(Logic)]` writes for an enum.

use std::borrow::Cow;
use std::marker::PhantomData;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use super::derived::{Canonical, Variant, data, fields_of, name_hash};
use super::kind::{Kind, Meets, generic_kind};
use super::nesting::{Nesting, Outcome};
use super::schema::Layout;
use super::{Form, Logic, ToTerm, mismatch, through_nesting};
use crate::term::{Any, Constructor, Declared, DeclaredVariant, Error, Fields, Term, View};

macro_rules! transparent {
    ($($pointer:ty $(where T: $bound:path)?),+) => {$(
        impl<T: ToTerm $(+ $bound)? + ?Sized> ToTerm for $pointer {
            type Kind = T::Kind;

            #[inline]
            fn to_term(&self) -> Result<Term, Error> {
                T::to_term(self)
            }

            fn __encode<'a>(&'a self, nesting: &mut Nesting<'a>) -> Outcome<Term> {
                T::__encode(self, nesting)
            }

            fn __form(&self) -> Form {
                T::__form(self)
            }
        }
    )+};
}

transparent!(&T, &mut T, Box<T>, Rc<T>, Arc<T>, Cow<'_, T> where T: ToOwned);

macro_rules! owning {
    ($($pointer:ident),+) => {$(
        owning!([T: Logic] $pointer<T> from T);
        owning!([T: Logic] $pointer<[T]> from Vec<T>);
        owning!([] $pointer<str> from String);
        owning!([] $pointer<Path> from PathBuf);
    )+};
    ([$($generics:tt)*] $pointer:ident<$($target:ty),+> from $owned:ty) => {
        impl<$($generics)*> Logic for $pointer<$($target),+> {
            through_nesting!(from_term);

            fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
                <$owned>::__decode(term, nesting).map(Self::from)
            }

            fn __layout() -> Layout {
                Layout::Pointer(<$owned>::__part())
            }

            // A type may recur behind a pointer, and so its own constant must not depend on that of the target.
            const __MAY_BE_FINITE: bool = true;
            const __TARGET_MAY_BE_FINITE: bool = <$owned>::__MAY_BE_FINITE;
        }
    };
}

owning!(Box, Rc, Arc);

impl<T: ToTerm + ToOwned<Owned: Logic> + ?Sized + 'static> Logic for Cow<'static, T> {
    through_nesting!(from_term);

    fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
        T::Owned::__decode(term, nesting).map(Cow::Owned)
    }
}

/// A marker holds nothing, so it is the empty tuple.
impl<T: ?Sized> ToTerm for PhantomData<T> {
    type Kind = ();

    fn to_term(&self) -> Result<Term, Error> {
        ().to_term()
    }
}

impl<T: ?Sized + 'static> Logic for PhantomData<T> {
    fn from_term(term: &Term) -> Result<Self, Error> {
        <()>::from_term(term).map(|()| Self)
    }

    fn __layout() -> Layout {
        <()>::__layout()
    }

    const __MAY_BE_FINITE: bool = true;
}

/// Implements everything for the tuple of the given types and for each shorter one. A field has three names: its type,
/// its type in the tuple that this one is unified with, and its value.
macro_rules! tuples {
    () => { tuples!(@one); };
    ($first:ident $first_other:ident $first_value:ident $(, $own:ident $other:ident $value:ident)*) => {
        tuples!(@one $first $first_other $first_value $(, $own $other $value)*);
        tuples!($($own $other $value),*);
    };
    (@one $($own:ident $other:ident $value:ident),*) => {
        generic_kind!($($own $other),* => ($($own,)*), ($($other,)*), ($($own::Both,)*));

        impl<$($own: ToTerm),*> ToTerm for ($($own,)*) {
            type Kind = ($($own::Kind,)*);
            through_nesting!(to_term);

            fn __encode<'a>(&'a self, _nesting: &mut Nesting<'a>) -> Outcome<Term> {
                let ($($value,)*) = self;
                // `Nesting` needs every field to be visited before any `?`.
                $(let $value = $value.__encode(_nesting);)*
                Ok(Term::tuple([$($value?),*]))
            }
        }

        impl<$($own: Logic),*> Logic for ($($own,)*) {
            through_nesting!(from_term);

            fn __decode<'a>(term: &'a Term, _nesting: &mut Nesting<'a>) -> Outcome<Self> {
                let View::Tuple([$($value),*]) = term.view() else { return Err(mismatch::<Self>(term).into()) };
                $(let $value = $own::__decode($value, _nesting);)*
                Ok(($($value?,)*))
            }

            fn __layout() -> Layout {
                Layout::Tuple(vec![$($own::__part()),*])
            }

            const __MAY_BE_FINITE: bool = true $(&& $own::__MAY_BE_FINITE)*;
        }
    };
}

tuples!(A A2 a, B B2 b, C C2 c, D D2 d, E E2 e, F F2 f, G G2 g, H H2 h, I I2 i, J J2 j, K K2 k, L L2 l);

const fn variant(name: &'static str, arity: u8) -> DeclaredVariant {
    DeclaredVariant { name, fields: Fields::Positional(arity), discriminant: None }
}

// Their names are pinned, so that stored data does not depend on the paths inside std.
static OPTION: Declared<2> = Declared::new([variant("None", 0), variant("Some", 1)], true);
static RESULT: Declared<2> = Declared::new([variant("Ok", 1), variant("Err", 1)], true);

/// Each row is `function that gives the constructor: variant/arity = its place in the declaration, name of the type`.
macro_rules! variants {
    ($($function:ident: $enum:ident<$($parameter:ident),+>::$name:ident/$arity:literal = $declared:ident[$at:literal], $type_name:literal;)+) => {$(
        #[inline]
        fn $function() -> &'static Constructor {
            $declared.get($at, $type_name)
        }

        impl<$($parameter),+> Variant<{ name_hash(stringify!($name)) }> for $enum<$($parameter),+> {
            const FIELDS: &'static [u64] = &[0; $arity];

            #[inline]
            fn constructor() -> &'static Constructor {
                $function()
            }

            #[inline]
            fn key() -> &'static std::sync::atomic::AtomicU32 {
                &$declared.keys[$at]
            }
        }
    )+};
}

variants! {
    none: Option<T>::None/0 = OPTION[0], "core::option::Option";
    some: Option<T>::Some/1 = OPTION[1], "core::option::Option";
    ok: Result<T, E>::Ok/1 = RESULT[0], "core::result::Result";
    err: Result<T, E>::Err/1 = RESULT[1], "core::result::Result";
}

impl Canonical for Option<Any> {}

impl Canonical for Result<Any, Any> {}

impl<T: ToTerm> ToTerm for Option<T> {
    type Kind = Option<T::Kind>;
    through_nesting!(to_term);

    fn __encode<'a>(&'a self, nesting: &mut Nesting<'a>) -> Outcome<Term> {
        Ok(match self {
            Some(value) => data(some(), [value.__encode(nesting)?]),
            None => data(none(), []),
        })
    }

    #[inline]
    fn __unit_constructor(&self) -> Option<&'static Constructor> {
        self.is_none().then(none)
    }
}

impl<T: Logic> Logic for Option<T> {
    through_nesting!(from_term);

    fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
        match (fields_of(term, some()), fields_of(term, none())) {
            (Some([value]), _) => T::__decode(value, nesting).map(Some),
            (_, Some([])) => Ok(None),
            _ => Err(mismatch::<Self>(term).into()),
        }
    }

    fn __layout() -> Layout {
        Layout::data(&[(none(), &[]), (some(), &[T::__part])])
    }

    const __MAY_BE_FINITE: bool = T::__MAY_BE_FINITE;
}

/// Any [`ToTerm`]. It is a trait of its own only for the advice.
#[diagnostic::on_unimplemented(
    message = "a `Result` whose error is `{Self}` cannot be used as a term",
    label = "this may be an error",
    note = "to stop the query at an error, write `?` after the `Result`, or for an iterator of them `each!(x, try rows)`"
)]
pub trait ErrorToTerm: ToTerm {}

#[diagnostic::do_not_recommend]
impl<E: ToTerm> ErrorToTerm for E {}

impl<T: ToTerm, E: ErrorToTerm> ToTerm for Result<T, E> {
    type Kind = Result<T::Kind, E::Kind>;
    through_nesting!(to_term);

    fn __encode<'a>(&'a self, nesting: &mut Nesting<'a>) -> Outcome<Term> {
        Ok(match self {
            Ok(value) => data(ok(), [value.__encode(nesting)?]),
            Err(error) => data(err(), [error.__encode(nesting)?]),
        })
    }
}

impl<T: Logic, E: Logic> Logic for Result<T, E> {
    through_nesting!(from_term);

    fn __decode<'a>(term: &'a Term, nesting: &mut Nesting<'a>) -> Outcome<Self> {
        match (fields_of(term, ok()), fields_of(term, err())) {
            (Some([value]), _) => T::__decode(value, nesting).map(Ok),
            (_, Some([error])) => E::__decode(error, nesting).map(Err),
            _ => Err(mismatch::<Self>(term).into()),
        }
    }

    fn __layout() -> Layout {
        Layout::data(&[(ok(), &[T::__part]), (err(), &[E::__part])])
    }

    const __MAY_BE_FINITE: bool = T::__MAY_BE_FINITE && E::__MAY_BE_FINITE;
}
