//! Telling at compile time whether a function that a grammar calls can be a rule.
//!
//! A rule is a relation with two more parameters than are written, so a plain type error would speak of arguments that
//! the user never wrote. So method lookup chooses: a [`Candidate`] has the method `checked` only if its function takes
//! the terms `Args`, and otherwise lookup goes on to [`NoRule`].

use std::marker::PhantomData;

use crate::convert::falls_back;
use crate::search::Goal;
use crate::term::Term;

/// A function, and a tuple with the types of the terms that it is to take.
pub struct Candidate<F, Args>(NoRule<F>, PhantomData<Args>);

/// Where method lookup lands for any other function.
pub struct NoRule<F>(F);

/// Nothing has this trait.
#[diagnostic::on_unimplemented(
    message = "this is not a rule with that many arguments; if it is an ordinary relation, wrap the call in `goal!(..)`",
    label = "called as a rule",
    note = "a rule has two more parameters than are written: the tokens, and those left over"
)]
pub trait Rule {
    /// The result of the failed `checked`. With no impl it stays unknown, and so draws no second error.
    type Function;

    /// Is never called.
    fn function(&self) -> Self::Function;
}

impl<F, Args> Candidate<F, Args> {
    /// `function` as a candidate.
    #[inline]
    pub fn new(function: F) -> Self {
        Self(NoRule(function), PhantomData)
    }
}

falls_back!([F, Args] Candidate<F, Args> => NoRule<F>);

impl<F> NoRule<F> {
    /// Is a compile error. Lookup would see the bound if the return type named it, and give a message of its own.
    pub fn checked<Function>(&self) -> Function
    where
        F: Rule<Function = Function>,
    {
        self.0.function()
    }
}

macro_rules! rules {
    ($last:ident) => {};
    ($first:ident $($others:ident)+) => {
        impl<F: Fn(Term<$first>, $(Term<$others>),+) -> Goal, $first, $($others),+> Candidate<F, ($first, $($others),+)> {
            /// The function.
            #[inline]
            pub fn checked(self) -> F {
                self.0.0
            }
        }
        rules!($($others)+);
    };
}
rules!(A B C D E G H I J K L M);
