//! Static types. The macros describe each unification with these functions, in code that is compiled and never runs.
//!
//! A *kind* is the one Rust type that stands for all that convert to the same terms, as `i64` does for every integer.
//! Two kinds *meet* if their terms may unify. For `x == y` the macros write, in outline:
//!
//! ```text
//! let (expected, found, both) = meet(kind_of_x, kind_of_y).sides();
//! let _ = [expected, found];
//! ```
//!
//! If the kinds meet, both items are `()`. If not, method lookup falls back to [`Clash`], and the array is a type
//! error.

pub mod calls;
mod facing;
pub mod parts;

use std::marker::PhantomData;
use std::ops::Deref;

use super::{ToTerm, falls_back};
use crate::term::{Any, Symbol, Term};

/// The one Rust type that stands for all those that convert to the same terms.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the `Kind` of a type",
    label = "this is not a kind",
    note = "use the `Kind` of what the value converts as, such as `i64` or `String`, or `kanren_core::Any`"
)]
pub trait Kind: ToTerm<Kind = Self> + Meets<Self, Both = Self> + Meets<Any, Both = Self> + Sized {
    /// This kind, or `Other` if this is [`Any`].
    type Or<Other: Kind>: Kind;
}

/// Holds when a term of this kind may unify with one of the kind `Other`.
#[diagnostic::on_unimplemented(
    message = "mismatched types: `{Self}` never unifies with `{Other}`",
    label = "expected `{Self}`, found `{Other}`",
    note = "correct the term, or leave the type off the variable so that it goes with anything"
)]
pub trait Meets<Other> {
    /// What is known of a term that has both kinds.
    type Both;
}

impl Kind for Any {
    type Or<Other: Kind> = Other;
}

#[diagnostic::do_not_recommend]
impl<Other> Meets<Other> for Any {
    type Both = Other;
}

/// Makes `$this` a kind. It meets `$that`, the same type with other arguments, when the arguments meet.
macro_rules! generic_kind {
    ($($own:ident $other:ident),* => $this:ty, $that:ty, $both:ty) => {
        impl<$($own: Kind),*> Kind for $this {
            type Or<Other: Kind> = Self;
        }

        #[diagnostic::do_not_recommend]
        impl<$($own),*> Meets<Any> for $this {
            type Both = Self;
        }

        #[diagnostic::do_not_recommend]
        impl<$($own: Meets<$other>, $other),*> Meets<$that> for $this {
            type Both = $both;
        }
    };
    ($($plain:ty),+) => { $(generic_kind!(=> $plain, Self, Self);)+ };
}
pub(super) use generic_kind;

generic_kind!(i64, f64, bool, char, String, Symbol);
generic_kind!(A X => Vec<A>, Vec<X>, Vec<A::Both>);
generic_kind!(A X => Option<A>, Option<X>, Option<A::Both>);
generic_kind!(A X, B Y => Result<A, B>, Result<X, Y>, Result<A::Both, B::Both>);

/// A type as a value, so that inference can carry it.
pub struct Of<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Clone for Of<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Of<T> {}

/// What is known of any list.
pub const ANY_LIST: Of<Vec<Any>> = of();

impl Of<Any> {
    /// The kind of a parameter's type. Being found first, this makes `Any` of a generic function's unknown argument.
    pub const fn kind(self) -> Self {
        self
    }
}

/// Where method lookup lands when a parameter has a type.
pub struct Typed<T: ?Sized>(PhantomData<fn(&T)>);

impl<T: ?Sized> Deref for Of<T> {
    type Target = Typed<T>;

    fn deref(&self) -> &Typed<T> {
        &Typed(PhantomData)
    }
}

impl<T: ?Sized> Typed<T> {
    /// The kind of a parameter's type.
    pub const fn kind(&self) -> Of<T::Kind>
    where
        T: ToTerm,
    {
        of()
    }
}

/// The type `T`.
pub const fn of<T: ?Sized>() -> Of<T> {
    Of(PhantomData)
}

/// The kind of a type.
pub const fn kind<T: ToTerm + ?Sized>(_: Of<T>) -> Of<T::Kind> {
    of()
}

/// The kind of a value.
pub const fn kind_of<T: ToTerm + ?Sized>(_: &T) -> Of<T::Kind> {
    of()
}

/// Makes two types the same.
pub const fn same<T: ?Sized>(_: Of<T>, _: Of<T>) {}

/// Two kinds that have to unify.
pub struct Meeting<Expected, Found>(KnownClash<Expected, Found>);

/// Where method lookup goes when they never do, in case there is a remedy to name.
pub struct KnownClash<Expected, Found>(Clash<Expected, Found>);

/// Where method lookup lands for any other two kinds that never unify.
pub struct Clash<Expected, Found>(PhantomData<fn(Expected, Found)>);

falls_back!([Expected, Found] Meeting<Expected, Found> => KnownClash<Expected, Found>);
falls_back!([Expected, Found] KnownClash<Expected, Found> => Clash<Expected, Found>);

/// Brings two kinds together.
pub const fn meet<Expected, Found>(_: Of<Expected>, _: Of<Found>) -> Meeting<Expected, Found> {
    Meeting(KnownClash(Clash(PhantomData)))
}

impl<Expected: Meets<Found>, Found> Meeting<Expected, Found> {
    /// Two values of one type, and what is known of a term that has both kinds.
    pub const fn sides(&self) -> ((), (), Of<Expected::Both>) {
        ((), (), of())
    }
}

/// Nothing has this: it only words the message for a string that stands for a list.
#[diagnostic::on_unimplemented(
    message = "mismatched types: expected `Vec<{Item}>`, found `String`",
    label = "a string is an atom, and no list",
    note = "`text::charso(string, chars)` gives the list of its characters"
)]
pub trait IsList<Item> {}

impl<Item> KnownClash<Vec<Item>, String> {
    /// Refuses the string.
    pub fn sides(&self) -> ((), (), Of<String>)
    where
        String: IsList<Item>,
    {
        never()
    }
}

impl<Expected, Found> Clash<Expected, Found> {
    /// Two values whose types differ, and the kind to go on with. Bare values would draw advice to convert them.
    pub fn sides(&self) -> (Term<Expected>, Term<Found>, Of<Found>) {
        never()
    }
}

/// The kind of a list's items.
pub const fn item<K>(_: Of<Vec<K>>) -> Of<K> {
    of()
}

/// A value to match a pattern against, which gives the types of its fields.
pub fn sample<'a, T>(_: Of<T>) -> &'a T {
    never()
}

/// A value for Rust code whose type is wanted.
pub fn conjure<T>() -> T {
    never()
}

/// Ends a block of checks, so that nothing in it counts as moved.
pub fn never() -> ! {
    unreachable!("type checks are never run")
}
