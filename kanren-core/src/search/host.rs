//! Running users' Rust code from inside the search.

use super::items::Items;
use super::{Capture, Goal, Search, Step};
use crate::convert::kind::Of;
use crate::convert::{Logic, ToTerm};
use crate::machine::{Exporter, Machine, Object, Word};
use crate::term::{Error, ErrorKind, Site, Term};

/// The logic variables that a piece of Rust code can see.
pub struct Arguments<'a> {
    machine: &'a mut Machine,
    words: Word,
    site: &'static Site,
}

impl<'a> Arguments<'a> {
    pub(super) fn new(machine: &'a mut Machine, words: Word, site: &'static Site) -> Self {
        Self { machine, words, site }
    }

    /// An argument as a term.
    #[inline]
    pub fn term<T>(&mut self, at: usize, _: Of<T>) -> Term<T> {
        self.machine.lend(self.machine.field(self.words, at)).cast()
    }

    /// An argument as a Rust value.
    pub fn value<T: Logic>(&mut self, at: usize) -> Result<T, Error> {
        self.projected(at).and_then(|term| T::from_term(&term)).map_err(|error| self.blame(at, error))
    }

    fn projected(&mut self, at: usize) -> Result<Term, Error> {
        let word = self.machine.walk(self.machine.field(self.words, at));
        if word.is_var() {
            let message = "it is still unbound; bind it first, or use `when!`, which waits for it";
            return Err(Error::new(ErrorKind::Unbound, message));
        }
        Exporter::lending()
            .export(self.machine, word)
            .ok_or_else(|| self.machine.fault.take().expect("a limit was passed"))
    }

    fn blame(&self, at: usize, error: Error) -> Error {
        if error.is_limit() { error } else { error.about(self.site.variables[at]) }
    }
}

/// What a piece of Rust code gave.
pub struct Output(pub(super) Outcome);

pub(super) enum Outcome {
    Value(Term),
    Verdict(bool),
    Goal(Goal),
    Items(Items),
}

// The user's code comes as a closure so that a `return` in it means what it looks like.
impl Output {
    /// From `{ expression }`.
    pub fn value<T: ToTerm + ?Sized>(value: &T) -> Result<Self, Error> {
        value.to_term().map(|term| Self(Outcome::Value(term)))
    }

    /// From `pred!`.
    pub fn verdict(test: impl FnOnce() -> bool) -> Result<Self, Error> {
        Ok(Self(Outcome::Verdict(test())))
    }

    /// From `rust!`.
    pub fn goal(goal: impl FnOnce() -> Goal) -> Result<Self, Error> {
        Ok(Self(Outcome::Goal(goal())))
    }
}

/// The Rust code under one `project!` or the like, which takes the number of the piece to run.
type Pieces = Box<dyn Fn(usize, &mut Arguments<'_>) -> Result<Output, Error> + Send + Sync>;

impl Capture {
    /// Rust code, which gets a clone of its captures each time that a piece of it runs.
    pub fn code<F>(pieces: F) -> Self
    where
        F: FnOnce(usize, &mut Arguments<'_>) -> Result<Output, Error> + Clone + Send + Sync + 'static,
    {
        Self::object(
            Object::new(Box::new(move |piece, args: &mut Arguments<'_>| pieces.clone()(piece, args)) as Pieces),
        )
    }
}

impl Search {
    /// Runs Rust code on `args` when its turn has come. A value that it gives is unified with `result`.
    pub fn run_rust(
        &mut self,
        site: &'static Site,
        result: Word,
        args: &[Word],
        code: &dyn Fn(&mut Arguments<'_>) -> Result<Output, Error>,
    ) -> Step {
        if !self.has_turn() {
            return Step::AwaitTurn;
        }
        let args = self.compound_of(crate::machine::Key::tuple(args.len()), args);
        let output = self.run_users_code(|machine| code(&mut Arguments::new(machine, args, site)));
        match self.or_raise(output).filter(|_| self.resume_after_rust()) {
            Some(Output(Outcome::Value(term))) => self.unify_with_term(site, result, &term),
            Some(Output(Outcome::Verdict(holds))) => Step::when(holds),
            Some(Output(Outcome::Goal(goal))) => self.enter(&goal),
            Some(Output(Outcome::Items(items))) => self.start_items(site, result, items),
            None => self.fail_at(site),
        }
    }

    /// As [`run_rust`](Self::run_rust), for one piece of what [`Capture::code`] captured.
    pub fn run_captured(&mut self, site: &'static Site, result: Word, args: &[Word], code: Word, piece: usize) -> Step {
        let pieces = self.shared_object::<Pieces>(code);
        self.run_rust(site, result, args, &|args| pieces(piece, args))
    }

    pub(super) fn unify_with_term(&mut self, site: &'static Site, word: Word, term: &Term) -> Step {
        if self.import(term).is_some_and(|value| self.unify(word, value)) { Step::Succeed } else { self.fail_at(site) }
    }

    /// Rust code may take any time, so the clock is read after each piece; `false` after raising a limit.
    pub(super) fn resume_after_rust(&mut self) -> bool {
        let in_time = self.limits.check_time();
        self.or_raise(in_time).is_some()
    }
}

impl Step {
    /// Succeeds if `holds`.
    #[inline]
    pub fn when(holds: bool) -> Self {
        if holds { Self::Succeed } else { Self::Fail }
    }
}
