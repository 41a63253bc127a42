//! Terms as Rust code holds them: owned, immutable and independent of any run.

mod big_int;
mod compare;
mod constructor;
mod declared;
mod display;
mod error;
mod floats;
mod hash;
mod rank;
mod repr;
pub(crate) mod sorting;
mod symbol;
mod variable;
mod view;

use std::marker::PhantomData;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use big_int::BigInt;
pub use constructor::Constructor;
pub(crate) use constructor::{Attachment, Identity};
#[cfg(feature = "serde")]
pub(crate) use declared::Naming;
pub(crate) use declared::{Declaration, Type};
pub use declared::{Declared, DeclaredVariant, Fields};
pub(crate) use display::{Namer, start_of};
pub use error::{Error, ErrorKind, Site};
pub(crate) use hash::{Seed, SeededHasher, SeededMap};
pub(crate) use rank::Ranking;
pub(crate) use repr::{Node, Repr, Shape, TextKind};
pub use symbol::Symbol;
pub use variable::Var;
pub(crate) use variable::{Birth, Origin};
pub use view::{Data, List, View};

/// The static type of a term that has none. It goes with every other type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Any {}

/// A value of the logic language, which may hold variables.
///
/// Build one with [`term!`](crate::term) and take one apart with [`view`](Term::view). A clone is O(1). `T` is a
/// static type that the macros check; it costs nothing at run time.
///
/// Terms compare and hash as they print, that is, up to a renaming of their variables. [`Var`] has identity. They sort
/// by kind: variables, booleans, numbers by value, characters, strings, symbols, lists, tuples, and then structs and
/// variants. `Ord` sorts variants by name, so that it is the same before and after a stored term's type is first used.
/// Queries, sets and maps sort them as declared.
///
/// ```
/// use kanren_core::prelude::*;
///
/// let term = term!([:a, 1, ..]);
/// assert_eq!(term.to_string(), "[:a, 1, .._0]");
/// assert_eq!(term, term!([:a, 1, .._]));
/// ```
pub struct Term<T: ?Sized = Any> {
    pub(crate) repr: Repr,
    marker: PhantomData<fn() -> T>,
}

impl Term {
    /// A variable, which is new in each run that meets it.
    pub fn var() -> Self {
        Repr::Var(Var::free()).term()
    }

    /// The symbol `:name`.
    pub fn symbol(name: &str) -> Self {
        Repr::text(TextKind::Symbol, name).term()
    }

    /// The list `[items...]`.
    pub fn list(items: impl IntoIterator<Item = Term>) -> Self {
        Self::list_with_tail(items, Repr::Nil.term())
    }

    /// The list `[items..., ..tail]`.
    pub fn list_with_tail(items: impl IntoIterator<Item = Term>, tail: Term) -> Self {
        let mut fields: Vec<Term> = items.into_iter().collect();
        if fields.is_empty() {
            return tail;
        }
        fields.reserve_exact(1);
        fields.push(tail);
        Self::node(Shape::List, fields)
    }

    /// The tuple `(fields...)`. A query that meets one of more than 255 fields gives an error.
    pub fn tuple(fields: impl IntoIterator<Item = Term>) -> Self {
        Self::node(Shape::Tuple, fields.into_iter().collect())
    }

    pub(crate) fn string(text: &str) -> Self {
        Repr::text(TextKind::String, text).term()
    }

    pub(crate) fn data(constructor: &'static Constructor, fields: Vec<Term>) -> Self {
        debug_assert_eq!(fields.len(), constructor.arity());
        if fields.is_empty() { Repr::Unit(constructor).term() } else { Self::node(Shape::Data(constructor), fields) }
    }

    /// The memory that a compound takes itself: two allocations, with their counts and what the allocator adds.
    pub(crate) const fn node_bytes(fields: usize) -> usize {
        size_of::<Node>() + 40 + fields * size_of::<Self>()
    }

    pub(crate) fn node(shape: Shape, fields: Vec<Term>) -> Self {
        Repr::Node(Node::new(shape, fields)).term()
    }
}

impl<T: ?Sized> Term<T> {
    /// The same term with another static type. Nothing is checked.
    pub fn cast<U: ?Sized>(self) -> Term<U> {
        Term { repr: self.repr, marker: PhantomData }
    }

    /// Whether the term holds no variable. O(1).
    pub fn is_ground(&self) -> bool {
        match &self.repr {
            Repr::Var(_) | Repr::Wildcard => false,
            Repr::Node(node) => node.ground,
            _ => true,
        }
    }
}

impl<T: ?Sized> Clone for Term<T> {
    fn clone(&self) -> Self {
        Self { repr: self.repr.clone(), marker: PhantomData }
    }
}

impl Repr {
    #[inline]
    pub(crate) fn term(self) -> Term {
        Term { repr: self, marker: PhantomData }
    }
}

/// Locks `mutex`, even after a panic under it.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
