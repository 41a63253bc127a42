//! What `#[derive(Logic)]` implements, and how a path in a macro finds it.
//!
//! A macro sees only the spelling of `Tree::Node(..)`. It writes that as a Rust pattern, so the compiler finds the type
//! through any `use` or alias, and hands the type to [`probe`]. The last segment then picks the variant.
//!
//! `Tree::Leaf` has no type arguments, and Rust needs some. So generated code calls `settle` on what `probe` gives,
//! which fills in those that inference has left open with *stand-ins*: [`Any`], or [`Unknown`] where there are bounds.

use std::fmt;
use std::marker::PhantomData;
use std::sync::atomic::AtomicU32;

use super::kind::parts::Ask;
use super::kind::{Of, never, of};
use super::{Logic, ToTerm, falls_back, mismatch};
use crate::term::{Any, Constructor, Error, Term, View};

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
    message = "this name is not a constructor of `{Self}` in terms",
    label = "write the variant with its type and its own name",
    note = "a variant with fields cannot go by a name from `use ... as`, and only `#[derive(Logic)]` gives constructors"
)]
pub trait Variant<const NAME: u64> {
    /// The hash of each field's name.
    const FIELDS: &'static [u64];

    /// Whether the type has `#[logic(name)]`.
    const IS_PINNED: bool = false;

    /// The constructor of its terms.
    fn constructor() -> &'static Constructor;

    /// Where the constructor's key in the heap is cached, so that a step gets it with one load. Zero until first used.
    fn key() -> &'static AtomicU32;
}

/// The one instance of a type that has a stand-in for each argument. Being the only one, it is what inference picks for
/// `Tree::Leaf`.
pub trait Canonical {}

/// Stands in for an argument that has bounds. It goes with every type as [`Any`] does, and has more of the usual
/// traits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unknown;

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("_")
    }
}

impl ToTerm for Unknown {
    type Kind = Any;

    fn to_term(&self) -> Result<Term, Error> {
        Ok(Term::var())
    }
}

impl Logic for Unknown {
    fn from_term(term: &Term) -> Result<Self, Error> {
        Err(mismatch::<Self>(term))
    }
}

/// The type that a pattern matches.
#[inline(always)]
pub fn probe<T>(_: Of<T>) -> Open<T> {
    Open(Given(Foreign(PhantomData)))
}

/// The type of a value.
#[inline(always)]
pub fn probe_value<T>(_: &T) -> Open<T> {
    probe(of())
}

// Method lookup tries `settle` on each of these in turn.

/// A type whose arguments come from the term that it meets.
pub struct Open<T>(Given<T>);

/// A type whose arguments the user gave.
pub struct Given<T>(Foreign<T>);

/// A type that has no `Logic`. Another check reports that, so the methods here draw no more errors.
pub struct Foreign<T>(PhantomData<fn(T)>);

impl<T: Canonical> Open<T> {
    /// Fills in the unknown arguments.
    #[inline(always)]
    pub fn settle(&self) -> Self {
        probe(of())
    }
}

impl<T: ToTerm> Given<T> {
    /// Keeps the type as it is.
    #[inline(always)]
    pub fn settle(&self) -> Self {
        Self(Foreign(PhantomData))
    }
}

impl<T> Open<T> {
    /// The type whose fields to check, when a term of this type is unified with another: the type of `both`.
    pub fn narrowed<Both>(&self, both: Of<Both>) -> Of<Both> {
        both
    }
}

impl<T> Foreign<T> {
    /// Keeps the type as it is.
    pub fn settle(&self) -> Self {
        never()
    }

    /// The type.
    #[inline(always)]
    pub fn of(&self) -> Of<T> {
        of()
    }

    /// The type whose fields to check: this one, whatever the other term is.
    pub fn narrowed<Both>(&self, _: Of<Both>) -> Of<T> {
        of()
    }
}

falls_back!([T] Open<T> => Given<T>);
falls_back!([T] Given<T> => Foreign<T>);

/// The function that a tuple struct or variant of `T` with these `Fields` is.
pub trait Constructs<Fields, T> {}

macro_rules! constructs {
    () => {};
    ($first:ident $($field:ident)*) => {
        impl<Function: Fn($first, $($field),*) -> T, T, $first, $($field),*> Constructs<($first, $($field),*), T> for Function {}
        constructs!($($field)*);
    };
}
constructs!(A B C D E F G H I J K L);

/// The type of a constructor's function, the type that it makes, and its fields.
type Construction<Function, T, Fields> = (Of<(Of<Function>, Of<T>)>, Of<Fields>);

impl<Function: Constructs<Fields, T>, T, Fields> Ask<0, Construction<Function, T, Fields>> {
    /// The path under which the constructor is declared, which shows a variant that `use … as` has renamed.
    #[inline(always)]
    pub fn declared_path(&self) -> &'static str {
        std::any::type_name::<Function>()
    }
}

impl<Function, T> Ask<1, Construction<Function, T, ()>> {
    /// The same for a constructor with no fields, or very many.
    #[inline(always)]
    pub fn declared_path(&self) -> &'static str {
        std::any::type_name::<Function>()
    }
}

/// The term with this constructor and these fields.
pub fn data<const N: usize>(constructor: &'static Constructor, fields: [Term; N]) -> Term {
    Term::data(constructor, fields.into())
}

/// The fields of `term` in the order of `constructor`, if it has that constructor.
#[inline]
pub fn fields_of<'a, const N: usize>(term: &'a Term, constructor: &'static Constructor) -> Option<[&'a Term; N]> {
    match term.view() {
        View::Data(data) if data.constructor.id == constructor.id => {
            Some(std::array::from_fn(|at| data.field_in_layout(constructor.place(at))))
        }
        _ => None,
    }
}
