//! What `#[derive(Logic)]` implements, and how a path in a macro finds it.
//!
//! A macro sees only the spelling of `Tree::Node(..)`. It hands that, as a Rust pattern, to [`probe`], so the compiler
//! finds the type through any `use` or alias; the last segment then picks the variant.

use std::marker::PhantomData;
use std::ops::Deref;

use super::ToTerm;
use super::kind::{Meets, Of, of};
use crate::term::{Constructor, Term, View};

/// FNV-1a, which stands in for a name where a constant must be a number. The macros compute the same.
pub const fn name_hash(name: &str) -> u64 {
    let (bytes, mut hash, mut at) = (name.as_bytes(), 0xcbf2_9ce4_8422_2325_u64, 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01b3);
        at += 1;
    }
    hash
}

/// The variant of an enum whose name has this hash. A struct answers to every name.
#[diagnostic::on_unimplemented(
    message = "this is not a constructor of a `Logic` type",
    label = "`{Self}` has no such constructor for terms",
    note = "add `#[derive(Logic)]` to `{Self}`; if it has that, write the variant by its own name, not one from `use ... as`"
)]
pub trait Variant<const NAME: u64> {
    /// The hash of each field's name.
    const FIELDS: &'static [u64];

    /// The constructor of its terms.
    fn constructor() -> &'static Constructor;
}

/// The one instance of a type that has `Any` for each argument. Being the only one, it is what inference picks for
/// `Tree::Leaf`.
pub trait Canonical {
    /// `Open<Self>`, or `Given<Self>` if the type is not its own kind.
    type Settled: Default;
}

/// A type whose arguments may be unknown.
pub struct Probe<T>(GivenProbe<T>);

/// Where method lookup lands when the type is not canonical.
pub struct GivenProbe<T>(PhantomData<fn(T)>);

/// The type that a pattern matches.
#[inline(always)]
pub fn probe<T>(_: fn(&T)) -> Probe<T> {
    Probe(GivenProbe(PhantomData))
}

/// The type of a value.
#[inline(always)]
pub fn probe_value<T>(_: &T) -> Probe<T> {
    Probe(GivenProbe(PhantomData))
}

impl<T: Canonical> Probe<T> {
    /// Fills in the unknown arguments.
    #[inline(always)]
    pub fn settle(&self) -> T::Settled {
        T::Settled::default()
    }
}

impl<T> Deref for Probe<T> {
    type Target = GivenProbe<T>;

    #[inline(always)]
    fn deref(&self) -> &GivenProbe<T> {
        &self.0
    }
}

impl<T> GivenProbe<T> {
    /// Keeps the type as it is.
    #[inline(always)]
    pub fn settle(&self) -> Given<T> {
        Given::default()
    }
}

/// A type whose arguments come from the term that it meets.
pub struct Open<T>(PhantomData<fn(T)>);

/// A type whose arguments the user gave.
pub struct Given<T>(PhantomData<fn(T)>);

macro_rules! settled {
    ($($settled:ident),+) => {$(
        impl<T> Default for $settled<T> {
            #[inline(always)]
            fn default() -> Self {
                Self(PhantomData)
            }
        }

        impl<T> $settled<T> {
            /// The type.
            #[inline(always)]
            pub fn of(self) -> Of<T> {
                of()
            }
        }
    )+};
}

settled!(Open, Given);

impl<T> Open<T> {
    /// Checks the type against a kind, and gives the type whose fields to check next.
    pub fn against<Expected: Meets<T>>(self, _: Of<Expected>) -> Of<Expected::Both> {
        of()
    }
}

impl<T: ToTerm> Given<T> {
    /// Checks the type against a kind, and gives the type whose fields to check next.
    pub fn against<Expected: Meets<T::Kind>>(self, _: Of<Expected>) -> Of<T> {
        of()
    }
}

/// A constructor with its layout, which the optimiser sees as constants.
#[derive(Clone, Copy)]
pub struct Case {
    pub(crate) constructor: &'static Constructor,
    pub(crate) fields: &'static [u64],
}

/// The variant `NAME` of a type.
#[inline(always)]
pub fn case<const NAME: u64, T: Variant<NAME>>(_: Of<T>) -> Case {
    Case { constructor: T::constructor(), fields: T::FIELDS }
}

impl Case {
    /// The position of the field whose name has this hash.
    #[inline(always)]
    pub fn named(self, name: u64) -> usize {
        self.fields.iter().position(|&field| field == name).expect("the compiler has checked the field")
    }

    /// The position of the field that has `after` others behind it.
    #[inline(always)]
    pub fn before(self, after: usize) -> usize {
        self.fields.len() - after - 1
    }

    /// The term with these fields at these positions, and a new variable for every other.
    pub fn term<const N: usize>(self, given: [(usize, Term); N]) -> Term {
        let mut fields = vec![None; self.fields.len()];
        for (at, field) in given {
            fields[at] = Some(field);
        }
        Term::data(self.constructor, fields.into_iter().map(|field| field.unwrap_or_else(Term::var)).collect())
    }
}

/// The term with this constructor and these fields.
pub fn data<const N: usize>(constructor: &'static Constructor, fields: [Term; N]) -> Term {
    Term::data(constructor, fields.into())
}

/// The fields of `term`, if it has this constructor.
#[inline]
pub fn fields_of<'a, const N: usize>(term: &'a Term, constructor: &'static Constructor) -> Option<&'a [Term; N]> {
    match term.view() {
        View::Data(data) if std::ptr::eq(data.constructor, constructor) => data.fields().try_into().ok(),
        _ => None,
    }
}
