//! All that generated code refers to. None of it is public API, and it may change in any release.

mod argument;
pub mod editor;
mod rule;
pub mod scalar;
mod unchecked;

use std::any::{Any as _, TypeId};

pub use std::sync::Arc;

pub use kanren_macros::language;

pub use crate::__expression as expression;
pub use crate::constraints::{
    Summary, call_when, commit, detach, differ, every, gather, gathered, grouped, reify, summarize, summarized,
    when_ground,
};
pub use crate::convert::derived::{Canonical, Unknown, Variant, data, fields_of, probe, probe_value};
pub use crate::convert::kind::calls::{Generic, Relation, Signature, instance};
pub use crate::convert::kind::parts;
pub use crate::convert::kind::{
    ANY_LIST, Kind, Meets, Of, conjure, item, kind, kind_of, meet, never, of, same, sample,
};
pub use crate::convert::nesting::{Halt, Nesting, Outcome};
pub use crate::convert::schema::{Finiteness, Layout, Schema, SchemaCache};
pub use crate::convert::stop::{Conversion, OrStop, Stop, attempt};
pub use crate::convert::{Logic, ToTerm, mismatch};
pub use crate::facts::{Db, call_facts, column, fact_at, typed};
pub use crate::fd::{declare, is_declared};
pub use crate::library::absento;
pub use crate::machine::{CachedKey, Case, Heap, Key, Word};
pub use crate::query::{Columns, Tuning, query};
pub use crate::search::ir;
pub use crate::search::{
    Arguments, Body, Callee, Capture, Clause, Clauses, Code, EncodedIr, Frame, Goal, Head, Link, Output, Reference,
    RustCall, Search, Step,
};
pub use crate::tabling::{Criterion, call_tabled, call_tabled_rule};
pub use crate::term::{Any, Constructor, Declared, DeclaredVariant, Error, Fields, Site, Symbol, Term};
pub use argument::{Fixed, value};
pub use rule::Candidate;
pub use unchecked::{Given, Iterated, Tested};

/// For `fd!`.
pub mod fd {
    pub use crate::fd::compiled::*;
}

use crate::library::never_suspending;
use crate::machine::{Hole, Machine, Object};
use crate::search::{Captured, Named};

/// The type of a function.
#[inline]
pub fn function_type<F: 'static>(function: &F) -> TypeId {
    function.type_id()
}

/// What gives the type of a function, since a constant cannot hold that itself.
pub const fn type_getter<F: 'static>(_: &F) -> fn() -> TypeId {
    TypeId::of::<F>
}

/// Compiles only if both are one function.
pub fn same_function<F>(_: &F, _: &F) {}

/// The terms of a native step in the IR, which has `N` of them, as an array.
#[inline]
pub fn words<const N: usize>(words: &[Word]) -> [Word; N] {
    *words.first_chunk().expect("the step has `N` words")
}

/// A copy of the callee for the goal to keep.
#[inline]
pub fn relation<F: Clone>(callee: &F) -> F {
    callee.clone()
}

/// A callee for the function whose type is `function`, and which `call` calls.
#[inline]
pub fn callee(function: TypeId, call: impl Fn(&mut Arguments<'_>) -> Goal + Send + Sync + 'static) -> Callee {
    Callee { function, builtin: never_suspending(function), call: Box::new(call) }
}

/// The link of a call in a relation. `call` calls the function whose type `function` gives.
pub const fn fixed_link(site: Site, function: fn() -> TypeId, call: fn(&mut Arguments<'_>) -> Goal) -> Link {
    Link::fixed(site, Named { function, builtin: never_suspending, call })
}

/// What `return` gives in a `{ expression }`.
pub type Evaluated = Result<Output, Error>;

/// Captures a Rust value. The second result carries its static type, for the type checks.
#[inline]
pub fn capture<T: ToTerm + ?Sized>(value: &T) -> (Capture, Of<T::Kind>) {
    (Capture::value(value), of())
}

/// As [`capture`], for the value of a path such as `i64::MAX`.
#[inline]
pub fn capture_constant<T: ToTerm>(value: &T, _: Of<T>) -> (Capture, Of<T::Kind>) {
    capture(value)
}

impl Capture {
    /// A constructor whose path only the code around the goal can name.
    pub fn case(case: Case) -> Self {
        Self::object(Object::new(case))
    }

    /// A declared type that only the code around the goal can name. `None` is captured as the term `false`.
    #[inline]
    pub fn schema(schema: Option<&'static Schema>) -> Self {
        schema.map_or_else(|| Self::value(&false), Self::constant)
    }

    /// The term for a captured value.
    #[inline]
    pub fn to_term(&self) -> Result<Term, Error> {
        match &self.0 {
            Captured::Term(term) => Ok(term.clone()),
            Captured::Invalid(error) => Err(error.clone()),
            Captured::Object(_) | Captured::Relation(_) => unreachable!("a term captures only values"),
        }
    }
}

/// Gives `?` a place to return to.
#[inline]
pub fn build_terms<const N: usize>(build: impl FnOnce() -> Result<[Term; N], Error>) -> Result<[Term; N], Error> {
    build()
}

/// Gives `?` a place to return to.
#[inline(always)]
pub fn computed<T>(compute: impl FnOnce() -> Option<T>) -> Option<T> {
    compute()
}

/// Whether a disjunction has more than one of its `arms` left. Each arm is a bit.
#[inline(always)]
pub fn several(arms: u32) -> bool {
    arms & arms.wrapping_sub(1) != 0
}

/// Takes the first of `arms` out, and gives its number.
#[inline(always)]
pub fn take_first(arms: &mut u32) -> u32 {
    let first: u32 = arms.trailing_zeros();
    *arms &= arms.wrapping_sub(1);
    first
}

/// Unwraps `built` for a macro that cannot give an error. A panic names the macro's line.
#[track_caller]
pub fn infallible<T>(built: Result<T, Error>) -> T {
    match built {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

impl Machine {
    /// A struct or variant with these fields at these positions. The others are wildcards or new variables.
    #[inline]
    pub fn data<const N: usize>(&mut self, case: Case, given: [(usize, Word); N], wildcards: bool) -> Word {
        self.partial(case.key(), case.fields.len(), &given, wildcards)
    }

    /// What [`Capture::case`] captured.
    pub fn captured_case(&self, captured: Word) -> Case {
        *self.shared_object(captured)
    }

    /// What [`Capture::schema`] captured.
    #[inline(always)]
    pub fn captured_schema(&self, captured: Word) -> Option<&'static Schema> {
        (captured != Word::bool(false)).then(|| self.static_object(captured))
    }

    /// The float with these bits.
    pub fn float_from_bits(&mut self, bits: u64) -> Word {
        self.float(f64::from_bits(bits))
    }

    /// Whether all of `words` are known at a glance to be ground.
    #[inline(always)]
    pub fn are_ground<const N: usize>(&self, words: [Word; N]) -> bool {
        words.iter().all(|&word| self.walk(word).is_ground())
    }

    /// Whether two terms are known at a glance to be the same.
    #[inline]
    pub fn are_identical(&self, [left, right]: [Word; 2]) -> bool {
        self.walk(left) == self.walk(right)
    }

    /// A path's value, such as `Color::Red` or `i64::MAX`. If it does not convert, the step ends in that error.
    #[inline]
    pub fn constant<T: ToTerm>(&mut self, value: &T, _: Of<T>) -> Word {
        match value.__unit_constructor() {
            Some(constructor) => Key::of(constructor).unit(),
            None => self.converted_constant(value.to_term()),
        }
    }

    fn converted_constant(&mut self, term: Result<Term, Error>) -> Word {
        let term = self.or_raise(term);
        let mut fill = |machine: &mut Self, hole: Hole<'_>| match hole {
            Hole::Var(_) => Some(machine.var()),
            Hole::Wildcard => machine.or_raise(Err(Error::wildcard())),
        };
        term.and_then(|term| self.import_with(&term, &mut fill)).unwrap_or(Word::NIL)
    }
}

impl Word {
    /// The key of a path's value, if that is a constructor without fields.
    #[inline]
    pub fn unit_key<T: ToTerm>(value: &T, _: Of<T>) -> Option<Key> {
        value.__unit_constructor().map(Key::of)
    }

    /// Whether this word has `key`, if that is known.
    #[inline]
    pub fn may_have(self, key: Option<Key>) -> bool {
        key.is_none_or(|key| self.is(key))
    }
}
