//! What the interpreter tells whoever watches it. The observers are in `explain`: one watches, and others measure the
//! program or run it with edits.

use super::goals::check;
use super::{Env, holds, run_body};
use crate::machine::{Field, Record, Ref, Word};
use crate::search::ir::{GoalIr, Local, Pattern, Source};
use crate::search::{Body, Search, Step};

/// What is known about a goal from the goals around it, such as the call that it is in. The interpreter calls a method
/// as it goes into a part of the goal, and a method that returns `Self` gives the observer for that part. The defaults
/// run the program as it is written.
///
/// Branches take turns, so an observer travels with its goal, *packed* into one word of a frame.
pub(crate) trait Observer: Record + 'static {
    /// False only for [`Unobserved`].
    const IS_PRESENT: bool = true;

    fn pack(self, search: &mut Search) -> Word {
        search.machine.add(self).word()
    }

    /// Called at the start of each step.
    fn unpack(search: &mut Search, packed: Word) -> Self {
        search.machine.read(Ref::from_word(packed))
    }

    /// One of the `count` goals of a conjunction.
    fn conjunct(self, _at: usize, _count: usize) -> Self {
        self
    }

    /// One of the goals of a [`Goal::all`](crate::Goal::all); `None` leaves it out.
    fn member(self, _: &mut Search, at: usize, count: usize) -> Option<Self> {
        Some(self.conjunct(at, count))
    }

    /// A goal that the user wrote; `None` leaves it out.
    fn written(self, _: &mut Search, _: &'static Source, _: Env) -> Option<Self> {
        Some(self)
    }

    /// A disjunction; `None` if none of its arms can hold.
    fn choice(self, _: &mut Search, _arms: &'static [GoalIr], _: Env) -> Option<Self> {
        Some(self)
    }

    /// One arm of a disjunction is about to run.
    fn arm(self, _: &mut Search, _arms: &'static [GoalIr], _at: usize) {}

    /// Runs a unification, a disequality or a test.
    fn check(self, search: &mut Search, node: &'static GoalIr, env: Env) -> bool {
        holds(search, node, env)
    }

    /// The terms of a call or of a native step.
    fn arguments(self, search: &mut Search, _: &'static GoalIr, patterns: &[Pattern], env: Env) -> Vec<Word> {
        env.build_all(search, patterns)
    }

    /// One more variable for a deferred goal to share with the goals around it, since an edit has brought it in.
    fn also_shared(self) -> Option<Local> {
        None
    }

    /// The callee of a call by name, with these arguments. This is not called for a relation that was passed as an
    /// argument.
    fn call(self, _: &mut Search, _args: &[Word]) -> Self {
        self
    }

    /// A native step is about to run.
    fn before_native(self, _: &mut Search, _: &'static GoalIr, _: Env) {}

    /// A native step has failed at once.
    fn native_failed(self, _: &mut Search, _: &'static GoalIr, _: Env) {}

    /// A goal that was passed as a closure, such as the body of a `project!` or of a table, is about to run.
    fn deferred(self, _: &mut Search, _: Env, _argument: Option<Word>) -> Self {
        self
    }

    /// Runs a body on a tuple of arguments. This is the start of a step, so it may wait for its turn.
    ///
    /// Under a selection rule, the frames that this pushes run when the call is done, or when the search first turns to
    /// another call. The observer must make any fork before it pushes those frames.
    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        run_body(search, self, body, args)
    }
}

/// Nobody watches.
#[derive(Clone, Copy)]
pub(crate) struct Unobserved;

impl Field for Unobserved {
    fn word(self) -> Word {
        Word::NIL
    }

    fn from_word(_: Word) -> Self {
        Self
    }
}

impl Observer for Unobserved {
    const IS_PRESENT: bool = false;

    fn pack(self, _: &mut Search) -> Word {
        Word::NIL
    }

    fn unpack(_: &mut Search, _: Word) -> Self {
        Self
    }

    #[inline(always)]
    fn check(self, search: &mut Search, node: &'static GoalIr, env: Env) -> bool {
        check::<true>(search, node, env)
    }
}
