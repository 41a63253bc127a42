//! Capturing a Rust path that may name a term or a relation. A macro cannot tell which, so it writes
//! `value(&path).argument("path")`, or `.term()` where only a term may stand. Method lookup then tries [`Value`],
//! [`Function`] and [`Neither`] in turn.
//!
//! Each method gives the [`Capture`] that the goal keeps, and a static type for the macro's checks.

use std::marker::PhantomData;
use std::sync::OnceLock;

use super::{callee, capture, function_type};
use crate::convert::kind::calls::{IsTerm, Relation};
use crate::convert::kind::{Of, never, of};
use crate::convert::{ToTerm, falls_back};
use crate::search::{Arguments, Capture, Captured, Goal};
use crate::term::{Any, Constructor, Error, ErrorKind, Repr, Term};

/// A value that may be a term. `Parameters` is inferred if it is a relation, and is `()` otherwise.
pub struct Value<'a, T: ?Sized, Parameters>(Function<'a, T, Parameters>);

/// A value that is no term, and may be a relation.
pub struct Function<'a, T: ?Sized, Parameters>(Neither<'a, T, Parameters>);

/// A value that is neither.
pub struct Neither<'a, T: ?Sized, Parameters>(&'a T, PhantomData<Parameters>);

/// Asks what `value` is.
#[inline]
pub fn value<T: ?Sized, Parameters>(value: &T) -> Value<'_, T, Parameters> {
    Value(Function(Neither(value, PhantomData)))
}

falls_back!(['a, T: ?Sized, Parameters] Value<'a, T, Parameters> => Function<'a, T, Parameters>);
falls_back!(['a, T: ?Sized, Parameters] Function<'a, T, Parameters> => Neither<'a, T, Parameters>);

impl<T: ToTerm + ?Sized> Value<'_, T, ()> {
    /// The term, and its kind.
    #[inline]
    pub fn term(&self) -> (Capture, Of<T::Kind>) {
        capture(self.0.0.0)
    }

    /// The same, as an argument.
    #[inline]
    pub fn argument(&self, _name: &'static str) -> (Capture, Of<T::Kind>) {
        self.term()
    }
}

impl<F: Callable<Parameters>, Parameters> Function<'_, F, Parameters> {
    /// Is a compile error.
    pub fn term(&self) -> (Capture, Of<Any>)
    where
        Relation<Parameters>: IsTerm,
    {
        never()
    }

    /// The relation, which explanations call `name`, and its type.
    pub fn argument(&self, name: &'static str) -> (Capture, Of<Relation<Parameters>>)
    where
        F: Clone + Send + Sync + 'static,
    {
        let function: F = self.0.0.clone();
        let callee = callee(function_type(&function), move |args| function.call_on(args));
        (Capture::relation(name, F::ARITY, callee), of())
    }
}

impl<T: ?Sized> Neither<'_, T, ()> {
    /// Is a compile error.
    pub fn term(&self) -> (Capture, Of<Any>)
    where
        T: ToTerm,
    {
        never()
    }

    /// Is a compile error.
    pub fn argument(&self, _name: &'static str) -> (Capture, Of<Any>)
    where
        T: ToTerm,
    {
        never()
    }
}

/// A function from terms, with the tuple of static types `Parameters`, to a goal.
pub trait Callable<Parameters> {
    /// How many terms it takes.
    const ARITY: usize;

    /// Calls it.
    fn call_on(&self, args: &mut Arguments<'_>) -> Goal;
}

/// Implements [`Callable`] for the parameters in brackets, and again with each further one added.
macro_rules! callables {
    ([$($ty:ident $at:literal)*]) => {
        impl<F: Fn($(Term<$ty>),*) -> Goal, $($ty),*> Callable<($($ty,)*)> for F {
            const ARITY: usize = <[usize]>::len(&[$($at),*]);

            fn call_on(&self, _args: &mut Arguments<'_>) -> Goal {
                self($(_args.term($at, of::<$ty>())),*)
            }
        }
    };
    ([$($done:tt)*] $ty:ident $at:literal $($later:tt)*) => {
        callables!([$($done)*]);
        callables!([$($done)* $ty $at] $($later)*);
    };
}
callables!([] A 0 B 1 C 2 D 3 E 4 G 5 H 6 I 7 J 8 K 9 L 10 M 11);

/// An argument that is the same for the whole process. Generated code keeps it in a `static`, and captures it at first
/// use.
pub struct Fixed {
    capture: fn() -> Capture,
    term: OnceLock<Result<Term, Error>>,
}

impl Fixed {
    /// The argument that `capture` gives.
    pub const fn new(capture: fn() -> Capture) -> Self {
        Self { capture, term: OnceLock::new() }
    }

    #[inline]
    fn get(&self) -> &Result<Term, Error> {
        self.term.get_or_init(|| match (self.capture)() {
            Capture(Captured::Relation(_)) => {
                let message: &str =
                    "a relation cannot pass a function that a `static` holds; write `|x, y| name(x, y)`";
                Err(Error::new(ErrorKind::Unsupported, message))
            }
            other => other.to_term(),
        })
    }
}

impl ToTerm for Fixed {
    type Kind = Any;

    fn to_term(&self) -> Result<Term, Error> {
        self.get().clone()
    }

    #[inline]
    fn __unit_constructor(&self) -> Option<&'static Constructor> {
        if let Ok(Term { repr: Repr::Unit(constructor), .. }) = self.get() { Some(constructor) } else { None }
    }
}
