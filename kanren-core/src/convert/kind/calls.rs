//! The static types of parameters that are relations, and of relations that have type parameters.
//!
//! All of this is for the macros' checks of a call, which are compiled and never run. A *kind* is the one Rust type
//! that stands for all that convert to the same terms. For an argument that may be a relation, the macros call `passed`
//! on an [`Ask`]. Method lookup takes the lowest level whose `impl` fits, and levels 2 and 3 have bounds that fail with
//! a message.

use std::marker::PhantomData;

use super::parts::{Ask, Wrapper};
use super::{Of, never, of};
use crate::convert::{ToTerm, falls_back};
use crate::term::{Any, Error, Term};

/// The type of a parameter that is a relation on the tuple `Arguments`. It has no size, which is how the traits below
/// tell it from every type of term.
pub struct Relation<Arguments>(
    PhantomData<fn(Arguments)>,
    #[allow(dead_code, reason = "it only takes the size away")] [()],
);

/// The type `T` of the first parameter of a relation with type parameters. `S` has the relation's [`Signature`].
pub struct Generic<T: ?Sized, S>(PhantomData<S>, T);

impl<Arguments: ToTerm> ToTerm for Relation<Arguments> {
    type Kind = Arguments::Kind;

    fn to_term(&self) -> Result<Term, Error> {
        never()
    }
}

impl<T: ToTerm + ?Sized, S> ToTerm for Generic<T, S> {
    type Kind = T::Kind;

    fn to_term(&self) -> Result<Term, Error> {
        never()
    }
}

impl<T: ?Sized, S> Wrapper for Generic<T, S> {
    type Content = T;
}

/// The type of a parameter that takes a term.
#[diagnostic::on_unimplemented(
    message = "expected a relation, but this is a term",
    label = "a term cannot be called",
    note = "pass a relation by its name, or write `|x, y| goal`; to pass a parameter on, declare it as in `f: fn(_, _)`"
)]
pub trait TakesTerm {}

#[diagnostic::do_not_recommend]
impl<T> TakesTerm for T {}

/// A number of parameters.
pub struct Arity<const N: usize>;

/// The type of a relation. The message shows when a number is passed for one, since the type of a number is inferred
/// only after method lookup.
#[diagnostic::on_unimplemented(
    message = "expected a relation, but this is a term",
    label = "a term cannot be called",
    note = "pass a relation by its name, or write `|x, y| goal`"
)]
pub trait HasArity {
    /// Its [`Arity`].
    type Arity;
}

impl<T: HasArity + ?Sized, S> HasArity for Generic<T, S> {
    type Arity = T::Arity;
}

macro_rules! arities {
    ($($name:ident)*) => {
        impl<$($name),*> HasArity for Relation<($($name,)*)> {
            type Arity = Arity<{ <[&str]>::len(&[$(stringify!($name)),*]) }>;
        }
        arities!(@fewer $($name)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($others:ident)*) => { arities!($($others)*); };
}
arities!(A B C D E F G H I J K L);

/// Nothing has this: it only words the message for a relation that stands for a term.
#[diagnostic::on_unimplemented(
    message = "expected a term, but this is a relation",
    label = "a relation is no term",
    note = "call it as a goal of its own, or pass it whole to a parameter with a type such as `fn(_, _)`"
)]
pub trait IsTerm {}

/// Nothing has this: it only words the message for a relation with too many or too few parameters.
#[diagnostic::on_unimplemented(
    message = "expected a relation whose number of arguments is {WANTED}, but for this one it is {FOUND}",
    label = "this takes {FOUND}",
    note = "a closure can supply or leave out arguments, as in `|x, y| appendo(x, [0], y)`"
)]
pub trait Fits<const WANTED: usize, const FOUND: usize> {}

/// The types of a parameter and of an argument that may be a relation.
type Passing<Parameter, Found> = (Of<Parameter>, Of<Found>);

impl<Parameter, Found> Ask<0, Passing<Parameter, Found>> {
    /// The kind of a term that is passed for a term.
    pub const fn passed(&self) -> Of<Found> {
        of()
    }
}

impl<Parameter: HasArity + ?Sized, Found: HasArity<Arity = Parameter::Arity> + ToTerm + ?Sized>
    Ask<1, Passing<Parameter, Found>>
{
    /// The kind of a relation that fits.
    pub const fn passed(&self) -> Of<Found::Kind> {
        of()
    }
}

impl<Parameter, Arguments> Ask<2, Passing<Parameter, Relation<Arguments>>> {
    /// Refuses a relation for a term.
    pub const fn passed(&self) -> Of<Any>
    where
        Relation<Arguments>: IsTerm,
    {
        of()
    }
}

impl<Parameter: ?Sized, Found> Ask<2, Passing<Parameter, Found>> {
    /// Refuses a term for a relation.
    pub const fn passed(&self) -> Of<Any>
    where
        Parameter: TakesTerm,
    {
        of()
    }
}

impl<Parameter, Found, const WANTED: usize, const FOUND: usize> Ask<3, Passing<Parameter, Found>>
where
    Parameter: HasArity<Arity = Arity<WANTED>> + ?Sized,
    Found: HasArity<Arity = Arity<FOUND>> + ?Sized,
{
    /// Refuses a relation with another number of parameters.
    pub const fn passed(&self) -> Of<Any>
    where
        Found: Fits<WANTED, FOUND>,
    {
        of()
    }
}

/// What the macros implement for a relation with type parameters. `Erased` has the kinds of its parameters, with `Any`
/// for each type parameter, and `Found` has those that the arguments of one call show.
pub trait Signature<Erased, Found> {
    /// The kinds that the arguments must meet. A type parameter is the first kind that is found in its place.
    type Kinds;
}

/// One call of a function whose first parameter has the type `First`.
pub struct Instance<First: ?Sized, Erased, Found>(Plain<Erased>, PhantomData<fn(&First, Found)>);

/// Where method lookup lands if the function has no type parameters, or if an argument does not even meet its erased
/// kind.
pub struct Plain<Erased>(PhantomData<fn(Erased)>);

/// The call with these kinds of parameters and of arguments.
pub fn instance<First: ?Sized, Erased, Found>(_: Of<First>, _: Erased, _: Found) -> Instance<First, Erased, Found> {
    never()
}

impl<T: ?Sized, S: Signature<Erased, Found>, Erased, Found> Instance<Generic<T, S>, Erased, Found> {
    /// The kinds that the arguments must meet.
    pub fn kinds(&self) -> S::Kinds {
        never()
    }
}

impl<Erased> Plain<Erased> {
    /// The kinds that the arguments must meet.
    pub fn kinds(&self) -> Erased {
        never()
    }
}

falls_back!([First: ?Sized, Erased, Found] Instance<First, Erased, Found> => Plain<Erased>);
