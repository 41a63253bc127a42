//! Converts recursive types of any depth on a bounded stack.
//!
//! Conversions recurse as usual down to a fixed depth. What lies deeper is put off: the attempt is abandoned, the parts
//! put off are converted first, and a second attempt picks them up in the same order. A conversion must therefore visit
//! all its parts before it passes on [`Halt::Deferred`]. No part is visited more than twice.
//!
//! So with 50 levels, the first attempt puts off level 21, whose own attempt puts off level 42. Level 42 converts, then
//! level 21, and then the whole.

use std::any::Any;

use super::{Logic, ToTerm};
use crate::term::{Error, Term};

const MAX_DEPTH: u32 = 20;

/// Why a conversion gave no value.
pub enum Halt {
    /// Some part was put off.
    Deferred,
    /// The value does not convert.
    Failed(Error),
    /// The value does not convert, and the error names the field at fault.
    FailedInField(Error),
}

impl Halt {
    /// Blames `field`, unless one further in is blamed already: a whole path could be as long as the term is deep.
    #[cold]
    pub fn in_field(self, field: &str) -> Self {
        match self {
            Self::Failed(error) => Self::FailedInField(error.about(field)),
            other => other,
        }
    }
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// The result of one attempt at a conversion.
pub type Outcome<T> = Result<T, Halt>;

/// The conversion of a part that has been put off.
type Job<'a> = Box<dyn Fn(&mut Nesting<'a>) -> Outcome<Box<dyn Any>> + 'a>;

/// The state of one attempt.
#[derive(Default)]
pub struct Nesting<'a> {
    depth: u32,
    deferred: Vec<Job<'a>>,
    /// In a second attempt, the parts that the first put off, last first.
    ready: Vec<Box<dyn Any>>,
    /// Whether a part that has been decoded may encode as another term, as `1` does when it is read as an `f64`.
    pub(super) may_differ: bool,
}

impl<'a> Nesting<'a> {
    /// Encodes a whole value.
    #[inline]
    pub fn to_term<T: ToTerm + ?Sized>(value: &'a T) -> Result<Term, Error> {
        Self::run(|nesting| value.__encode(nesting))
    }

    /// Decodes a whole value.
    #[inline]
    pub fn from_term<T: Logic>(term: &'a Term) -> Result<T, Error> {
        Self::run(|nesting| T::__decode(term, nesting))
    }

    /// What a `T` writes for the value that `term` stands for. `None` if that is known to be `term` itself.
    #[inline]
    pub(super) fn rewritten<T: Logic>(term: &'a Term) -> Result<Option<Term>, Error> {
        let (value, may_differ) = Self::run(|nesting| Ok((T::__decode(term, nesting)?, nesting.may_differ)))?;
        if may_differ { value.to_term().map(Some) } else { Ok(None) }
    }

    /// Converts one level of a type that may be recursive.
    #[inline]
    pub fn level<T: 'static>(&mut self, convert: impl Fn(&mut Self) -> Outcome<T> + 'a) -> Outcome<T> {
        if self.depth < MAX_DEPTH {
            self.depth += 1;
            let outcome = convert(self);
            self.depth -= 1;
            return outcome;
        }
        if let Some(part) = self.ready.pop() {
            return Ok(*part.downcast().expect("both attempts visit the same parts"));
        }
        self.deferred.push(Box::new(move |nesting| Ok(Box::new(convert(nesting)?))));
        Err(Halt::Deferred)
    }

    /// Converts every item, even after one is put off.
    pub(crate) fn each<I, T>(
        &mut self,
        items: impl Iterator<Item = I>,
        convert: impl Fn(I, &mut Self) -> Outcome<T>,
    ) -> Outcome<Vec<T>> {
        // One to spare, for a list's tail.
        let (mut converted, mut whole) = (Vec::with_capacity(items.size_hint().0 + 1), true);
        for item in items {
            match convert(item, self) {
                Ok(value) => converted.push(value),
                Err(Halt::Deferred) => whole = false,
                Err(failed) => return Err(failed),
            }
        }
        if whole { Ok(converted) } else { Err(Halt::Deferred) }
    }

    fn run<T>(convert: impl Fn(&mut Self) -> Outcome<T>) -> Result<T, Error> {
        let mut nesting = Self::default();
        loop {
            match convert(&mut nesting) {
                Ok(value) => return Ok(value),
                Err(Halt::Failed(error) | Halt::FailedInField(error)) => return Err(error),
                Err(Halt::Deferred) => nesting = Self::catch_up(nesting.deferred)?,
            }
        }
    }

    /// Does `jobs`, and all that they put off, and gives the state for the second attempt.
    fn catch_up(jobs: Vec<Job<'a>>) -> Result<Self, Error> {
        // Jobs run last first, which leaves their results in the order that `level` pops them.
        // Beside each job is how many of the latest results are its parts: none for a first attempt.
        let mut agenda: Vec<(Job<'a>, usize)> = jobs.into_iter().map(|job| (job, 0)).collect();
        let mut results = Vec::new();
        while let Some((job, parts)) = agenda.pop() {
            let mut nesting = Self { ready: results.split_off(results.len() - parts), ..Self::default() };
            match job(&mut nesting) {
                Ok(value) => results.push(value),
                Err(Halt::Failed(error) | Halt::FailedInField(error)) => return Err(error),
                Err(Halt::Deferred) => {
                    agenda.push((job, nesting.deferred.len()));
                    agenda.extend(nesting.deferred.into_iter().map(|part| (part, 0)));
                }
            }
        }
        // What the jobs found of `may_differ` is lost, so it is assumed.
        Ok(Self { ready: results, may_differ: true, ..Self::default() })
    }
}
