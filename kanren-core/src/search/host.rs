//! Running users' Rust code from inside the search.
//!
//! Generated code calls this for `{ expression }`, `pred!`, `rust!` and `each!`. Unless the Rust code is pure, it first
//! waits for its turn. It reads logic variables through [`Arguments`], and its [`Output`] decides how the branch goes
//! on. In a run for an explanation, the journal records that output, or *recalls* it in place of running the code.

use std::any::TypeId;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use super::context::RunContexts;
use super::items::Items;
use super::journal::CodeId;
use super::provenance::Provenance;
use super::{Capture, Goal, Search, Step, Turn};
use crate::convert::kind::Of;
use crate::convert::kind::calls::TakesTerm;
use crate::convert::{Logic, ToTerm};
use crate::machine::{Exporter, Machine, Object, Word, tag};
use crate::term::{Error, ErrorKind, Repr, Site, Term};

/// The logic variables that a piece of Rust code can see.
pub struct Arguments<'a> {
    machine: &'a mut Machine,
    contexts: &'a RunContexts,
    words: &'a [Word],
    site: &'static Site,
}

impl<'a> Arguments<'a> {
    #[inline]
    pub(super) fn new(
        machine: &'a mut Machine,
        contexts: &'a RunContexts,
        words: &'a [Word],
        site: &'static Site,
    ) -> Self {
        Self { machine, contexts, words, site }
    }

    /// An argument as a term.
    #[inline]
    pub fn term<T: TakesTerm + ?Sized>(&mut self, at: usize, ty: Of<T>) -> Term<T> {
        self.argument(at, ty)
    }

    /// An argument that may be a relation.
    #[inline]
    pub fn argument<T: ?Sized>(&mut self, at: usize, _: Of<T>) -> Term<T> {
        self.machine.lend(self.words[at]).cast()
    }

    /// An argument as a Rust value.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn value<T: Logic>(&mut self, at: usize) -> Result<T, Error> {
        let word: Word = self.machine.walk(self.words[at]);
        // With the kind of term known and no destructor to call, the conversion of an integer compiles to nothing.
        let value: Result<T, Error> = if word.tag() == tag::INT {
            T::from_term(&ManuallyDrop::new(word.export_small()))
        } else {
            converted(self.machine, word)
        };
        value.map_err(|error| blame(self.site, at, error))
    }

    /// Says that the code may give something else next time, so no table that it runs in is kept.
    #[inline]
    pub fn note_impure(&self) {
        self.contexts.note_impure();
    }

    /// The query's context of type `T`.
    #[inline]
    pub fn context<T: ?Sized + Send + Sync + 'static>(&self) -> Result<&Arc<T>, Error> {
        self.contexts.get()
    }
}

// These three are not methods, so that `Arguments` can stay in registers.
#[inline(never)]
fn converted<T: Logic>(machine: &mut Machine, word: Word) -> Result<T, Error> {
    T::from_term(&if word.extent() == 0 { word.export_small() } else { projected(machine, word)? })
}

/// The value of a walked word, for Rust code. An unbound variable is an error.
fn projected(machine: &mut Machine, word: Word) -> Result<Term, Error> {
    if word.is_var() {
        let message = "it is still unbound; bind it first, or use `when!`, which waits for it";
        return Err(Error::new(ErrorKind::Unbound, message));
    }
    Exporter::lending().export(machine, word).ok_or_else(|| machine.take_fault().expect_err("a limit was passed"))
}

/// Names argument `at` in an error of conversion.
#[cold]
fn blame(site: &Site, at: usize, error: Error) -> Error {
    if error.is_limit() { error } else { error.about(site.variables[at]) }
}

/// What a piece of Rust code gave.
pub struct Output(pub(super) Outcome);

pub(super) enum Outcome {
    Value(Term),
    Holds(bool),
    Goal(Goal),
    Items(Items),
}

// The user's code comes as a closure so that a `return` in it means what it looks like.
impl Output {
    /// From `{ expression }`.
    #[inline]
    pub fn value<T: ToTerm + ?Sized>(value: &T) -> Result<Self, Error> {
        value.to_term().map(|term| Self(Outcome::Value(term)))
    }

    /// From `pred!`.
    #[inline]
    pub fn verdict(test: impl FnOnce() -> bool) -> Result<Self, Error> {
        Ok(Self(Outcome::Holds(test())))
    }

    /// From `rust!`.
    pub fn goal(goal: impl FnOnce() -> Goal) -> Result<Self, Error> {
        Ok(Self(Outcome::Goal(goal())))
    }
}

/// The Rust code under one `project!` or the like. Each expression there is a *piece*, and `run` takes the number of
/// one.
struct Pieces {
    provenance: Provenance,
    run: Box<RunPiece>,
}

type RunPiece = dyn Fn(usize, &mut Arguments<'_>) -> Result<Output, Error> + Send + Sync;

/// Whether `object` is Rust code that has captured something.
pub(super) fn has_captures(object: &Object) -> bool {
    object.as_any().downcast_ref().is_some_and(|Pieces { run, .. }| size_of_val(&**run) > 0)
}

impl Capture {
    /// Rust code, which gets a clone of its captures each time that a piece of it runs.
    pub fn code<F>(pieces: F) -> Self
    where
        F: FnOnce(usize, &mut Arguments<'_>) -> Result<Output, Error> + Clone + Send + Sync + 'static,
    {
        let run = move |piece, args: &mut Arguments<'_>| pieces.clone()(piece, args);
        Self::object(Object::new(Pieces { provenance: Provenance::next(), run: Box::new(run) }))
    }
}

/// One run of a piece of Rust code.
pub struct RustCall<'a> {
    /// Where the code stands.
    pub site: &'static Site,
    /// What is unified with a value that the code gives.
    pub result: Word,
    /// The logic variables that the code sees.
    pub args: &'a [Word],
    /// Whether it need not wait for its turn.
    pub is_pure: bool,
    /// Whether an explanation must not run it on new inputs.
    pub is_effectful: bool,
}

impl Search {
    /// Runs a relation's Rust code when its turn has come, or at once if it is pure.
    ///
    /// Inlining this is dear to compile, so it is left out where the call `IS_RARE`, and without optimisation.
    #[inline(always)]
    pub fn run_rust<const IS_RARE: bool, F: Fn(&mut Arguments<'_>) -> Result<Output, Error> + 'static>(
        &mut self,
        call: RustCall<'_>,
        code: F,
    ) -> Step {
        if const { IS_RARE || cfg!(debug_assertions) } {
            self.run_rust_outlined(call, TypeId::of::<F>(), &code)
        } else {
            self.run_rust_inline(call, TypeId::of::<F>(), code)
        }
    }

    #[inline(never)]
    fn run_rust_outlined(
        &mut self,
        call: RustCall<'_>,
        id: TypeId,
        code: &dyn Fn(&mut Arguments<'_>) -> Result<Output, Error>,
    ) -> Step {
        self.run_rust_inline(call, id, code)
    }

    #[inline(always)]
    fn run_rust_inline(
        &mut self,
        RustCall { site, result, args, is_pure, is_effectful }: RustCall<'_>,
        id: TypeId,
        code: impl Fn(&mut Arguments<'_>) -> Result<Output, Error>,
    ) -> Step {
        let Some(turn) = (if is_pure { Some(Turn::NOT_NEEDED) } else { self.turn() }) else { return Step::AwaitTurn };
        // A guard: while it lives, the variables that the code makes belong to the innermost scope.
        let mut _dated = None;
        if self.machine.prepares_users_code {
            _dated = self.machine.date_new_variables();
            // The copy lets `args` stay in registers on the other path.
            if !is_pure
                && self.journaling.is_some()
                && let Some(output) =
                    self.recall(CodeId::Type(id), &[], is_effectful, &Vec::from_iter(args.iter().copied()))
            {
                return self.after_rust(turn, output, site, result);
            }
        }
        // The commonest outputs own nothing, and the compiler would still call their destructor.
        let output = ManuallyDrop::new(code(&mut Arguments::new(&mut self.machine, &self.contexts, args, site)));
        let is_plain: bool = !self.machine.checks_users_code;
        match *output {
            Ok(Output(Outcome::Holds(holds))) if is_plain => Step::when(holds),
            Ok(Output(Outcome::Value(Term { repr: Repr::Int(value), .. }))) if is_plain => {
                let value: Word = self.machine.int(value);
                Step::when(self.machine.unify_result(result, value) || self.machine.blame(site))
            }
            // Made anew, so that the path above need not build the output.
            Ok(Output(Outcome::Value(Term { repr: Repr::Int(value), .. }))) => {
                self.after_rust(turn, Ok(Output(Outcome::Value(Repr::Int(value).term()))), site, result)
            }
            _ => self.after_rust(turn, ManuallyDrop::into_inner(output), site, result),
        }
    }

    /// The general way to go on with an output. It also decides whether later code may skip the checks.
    #[cold]
    #[inline(never)]
    fn after_rust(&mut self, turn: Turn, output: Result<Output, Error>, site: &'static Site, result: Word) -> Step {
        let step: Step = self.run_users_code(turn, |search| search.go_on_with(output, site, result));
        self.machine.checks_users_code =
            self.journaling.is_some() || self.machine.clock.limits.is_timed() || self.machine.has_external_refs();
        step
    }

    /// As [`run_rust`](Self::run_rust), for one piece of what [`Capture::code`] captured.
    pub fn run_captured(
        &mut self,
        site: &'static Site,
        result: Word,
        args: &[Word],
        is_effectful: bool,
        code: Word,
        piece: usize,
    ) -> Step {
        let Some(turn) = self.turn() else { return Step::AwaitTurn };
        let pieces: Arc<Pieces> = self.machine.shared_object(code);
        self.run_users_code(turn, |search| {
            let Pieces { provenance, run } = &*pieces;
            let recalled = if search.journaling.is_some() {
                search.recall(CodeId::Closure(provenance.serial, piece), provenance.external(), is_effectful, args)
            } else {
                None
            };
            let output = recalled
                .unwrap_or_else(|| run(piece, &mut Arguments::new(&mut search.machine, &search.contexts, args, site)));
            search.go_on_with(output, site, result)
        })
    }

    /// Goes on as the `output` of Rust code says. A value or an item is unified with `result`.
    fn go_on_with(&mut self, output: Result<Output, Error>, site: &'static Site, result: Word) -> Step {
        if !self.machine.check_viewed_handles() {
            return Step::when(self.machine.blame(site));
        }
        let output = if self.journaling.is_some() { self.record(output) } else { output };
        match self.machine.or_raise(output) {
            Some(Output(Outcome::Value(term))) => self.unify_with_term(site, result, &term),
            Some(Output(Outcome::Holds(holds))) => Step::when(holds),
            Some(Output(Outcome::Goal(goal))) => self.enter_goal(&goal),
            Some(Output(Outcome::Items(items))) => self.start_items(site, result, items),
            None => Step::when(self.machine.blame(site)),
        }
    }

    pub(super) fn unify_with_term(&mut self, site: &'static Site, word: Word, term: &Term) -> Step {
        let machine = &mut self.machine;
        Step::when(machine.import(term).is_some_and(|value| machine.unify(word, value)) || machine.blame(site))
    }

    /// Runs a `step` that calls users' code. That may take any time, so the limits are checked afterwards.
    #[inline(always)]
    pub(super) fn run_users_code(&mut self, _: Turn, step: impl FnOnce(&mut Self) -> Step) -> Step {
        let _dated = self.machine.date_new_variables();
        let step: Step = step(self);
        self.machine.or_raise(self.machine.clock.limits.check_time()).map_or(Step::Fail, |()| step)
    }
}

impl Step {
    /// Whether a step that has run inside another holds. `None` if it must wait for its turn.
    #[inline(always)]
    pub fn verdict(self) -> Option<bool> {
        (!matches!(self, Self::AwaitTurn)).then_some(matches!(self, Self::Succeed))
    }

    /// Succeeds if `holds`. What raises or blames an error gives `false`, so `Step::when(machine.blame(site))` always
    /// fails.
    #[inline]
    pub fn when(holds: bool) -> Self {
        if holds { Self::Succeed } else { Self::Fail }
    }
}
