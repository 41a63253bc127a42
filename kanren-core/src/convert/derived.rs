//! What `#[derive(Logic)]` implements, and how a path in a macro finds it.
//!
//! A macro sees only the spelling of `Tree::Node(..)`. It writes that as a Rust pattern, so the compiler finds the type
//! through any `use` or alias, and hands the type to [`probe`]. The last segment then picks the variant.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::atomic::{AtomicU32, Ordering};

use super::kind::parts::Ask;
use super::kind::{Of, never, of};
use super::{Logic, ToTerm, mismatch};
use crate::machine::Key;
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

    /// Where the constructor's key is kept, so that a step gets it with one load.
    fn key() -> &'static AtomicU32;
}

/// The one instance of a type that has a stand-in for each argument. Being the only one, it is what inference picks for
/// `Tree::Leaf`.
pub trait Canonical {}

/// Stands in for an argument that has bounds. It goes with every type as [`Any`] does, and has more of the usual traits.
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

/// A type that has no `Logic`. That is reported elsewhere, so what is done with it draws no errors.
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
    /// The type whose fields to check, when this one has met another.
    pub fn narrowed<Both>(&self, both: Of<Both>) -> Of<Both> {
        both
    }
}

impl<T> Given<T> {
    /// The variant `NAME` of the type.
    #[inline(always)]
    pub fn case<const NAME: u64>(&self) -> Case
    where
        T: Variant<NAME>,
    {
        let key: Key = match T::key().load(Ordering::Acquire) {
            0 => remember_key(T::constructor, T::key()),
            known => Key(known),
        };
        Case { key, constructor: T::constructor, fields: T::FIELDS, is_pinned: T::IS_PINNED }
    }
}

#[cold]
fn remember_key(constructor: fn() -> &'static Constructor, place: &AtomicU32) -> Key {
    let key: Key = Key::of(constructor());
    place.store(key.0, Ordering::Release);
    key
}

impl<T> Foreign<T> {
    /// Keeps the type as it is.
    pub fn settle(&self) -> Self {
        never()
    }

    /// Stands in for [`Given::case`].
    pub fn case<const NAME: u64>(&self) -> Case {
        never()
    }

    /// The type.
    #[inline(always)]
    pub fn of(&self) -> Of<T> {
        of()
    }

    /// The type whose fields to check: this one, whatever it has met.
    pub fn narrowed<Both>(&self, _: Of<Both>) -> Of<T> {
        of()
    }
}

impl<T> Deref for Open<T> {
    type Target = Given<T>;

    #[inline(always)]
    fn deref(&self) -> &Given<T> {
        &self.0
    }
}

impl<T> Deref for Given<T> {
    type Target = Foreign<T>;

    #[inline(always)]
    fn deref(&self) -> &Foreign<T> {
        &self.0
    }
}

/// A constructor with its layout, which the optimiser sees as constants.
#[derive(Clone, Copy)]
pub struct Case {
    pub(crate) key: Key,
    /// Of a [renamed](Self::or_renamed) variant, this tells only the type.
    constructor: fn() -> &'static Constructor,
    pub(crate) fields: &'static [u64],
    is_pinned: bool,
}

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
    /// The path under which the constructor is declared.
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

impl Case {
    /// The variant that is declared as `path`. That is this one, which is written as `suffix`, unless `use … as` has given
    /// another variant its name. The optimiser knows both texts, so nothing is left of the test.
    #[inline(always)]
    pub fn or_renamed(self, path: &'static str, suffix: &'static str) -> Self {
        let path: &str = path.strip_suffix("::{{constructor}}").unwrap_or(path);
        if path.ends_with(suffix) || path.ends_with(">") { self } else { self.sibling(path) }
    }

    #[cold]
    fn sibling(self, path: &str) -> Self {
        static POSITIONAL: [u64; 255] = [0; 255];
        let name: Option<&str> = path.rsplit("::").next();
        let mut variants =
            (self.constructor)().declaration().into_iter().flat_map(|declaration| &declaration.ty.variants);
        match variants.find(|variant| Some(&*variant.identity.name) == name) {
            Some(variant) => Self { key: Key::of(variant), fields: &POSITIONAL[..variant.arity()], ..self },
            None => self,
        }
    }

    /// The position in the layout of the field whose name has this hash.
    #[inline(always)]
    pub fn named(self, name: u64) -> usize {
        let at = self.fields.iter().position(|&field| field == name).expect("the compiler has checked the field");
        (self.constructor)().place(at)
    }

    /// As [`Constructor::check_name`], at no cost to a type that pins none.
    #[inline(always)]
    pub(crate) fn check_name(self) -> Result<(), Error> {
        if self.is_pinned { (self.constructor)().check_name() } else { Ok(()) }
    }

    /// The position of the field that has `after` others behind it.
    #[inline(always)]
    pub fn before(self, after: usize) -> usize {
        self.fields.len() - after - 1
    }

    /// The term with these fields at these positions, and a new variable for every other.
    pub fn term<const N: usize>(self, given: [(usize, Term); N]) -> Result<Term, Error> {
        self.check_name()?;
        let mut fields = vec![None; self.fields.len()];
        for (at, field) in given {
            fields[at] = Some(field);
        }
        let fields: Vec<Term> = fields.into_iter().map(|field| field.unwrap_or_else(Term::var)).collect();
        Ok(Term::from_layout(Constructor::by_id(self.key.unit().id()), fields))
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
