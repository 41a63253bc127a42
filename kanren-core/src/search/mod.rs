//! Running goals: steps, frames, and the tree of branches that gives answers in the book's order.
//!
//! Compiled code runs in *steps*. A step is a plain function that reads its arguments from the [`Search`], unifies,
//! perhaps forks, and says what is to happen next. What is left of a conjunction is a chain of frames in the heap.
//!
//! [`Search::run`] is the main loop. It leaves all rare work to the clock's *alarm*, which goes off for an error, a
//! woken goal, a look at the limits, or the end of a burst. An error that a branch has raised is its *fault*.

mod answers;
mod call;
mod clauses;
mod codes;
mod context;
mod encoded;
mod frame;
mod goal;
mod host;
pub mod ir;
mod items;
mod journal;
mod members;
mod pace;
mod provenance;
mod relation;
mod schedule;
mod soft_cut;
#[cfg(feature = "parallel")]
mod split;
mod strand;
#[cfg(test)]
mod tests;
mod tree;
mod whereabouts;
mod woken;

use std::cmp::Reverse;
use std::sync::Arc;

pub(crate) use call::Named;
pub use call::{Callee, Link};
pub use clauses::{Clause, Clauses, Head};
use codes::Codes;
pub(crate) use context::Contexts;
pub use encoded::{EncodedIr, Reference};
pub use frame::Frame;
pub use goal::{Body, Capture, Goal};
pub(crate) use goal::{Captured, Fit, Role, relations};
pub use host::{Arguments, Output, RustCall};
pub(crate) use journal::Journal;
pub(crate) use members::Members;
use pace::Burst;
pub(crate) use pace::Pace;
pub(crate) use relation::Passed;
pub(crate) use schedule::Turn;
#[cfg(feature = "parallel")]
pub(crate) use split::Slice;
pub(crate) use strand::Strand;
pub(crate) use tree::Join;
use tree::Tree;

use crate::machine::{Field, Handle, Machine, Root, Roots, Word};
use crate::term::Error;

/// One step of a goal.
pub type Code = fn(&mut Search) -> Step;

/// How a step ends.
#[must_use]
pub enum Step {
    /// The branch has no answer, or has raised an error.
    Fail,
    /// The goal holds; go on with the next frame.
    Succeed,
    /// Go on with this code, whose arguments have been set.
    Jump(Code),
    /// The branch has run ahead and must not go on before its turn. The step, which has done nothing yet, runs again.
    AwaitTurn,
    /// The branch gives its first argument to the caller as an answer, or the error that it has raised, and ends.
    Report,
}

/// One run of a query.
pub struct Search {
    /// The heap and all that goes with it.
    pub machine: Machine,
    pub(crate) contexts: context::RunContexts,
    /// The frame, or the registers, that hold the arguments of the current step.
    args: Frame,
    /// The current step.
    code: Code,
    /// A copy of the arguments for a plain function, kept for its allocation.
    lent_args: Vec<Word>,
    /// The frame to go on with when the current goal holds.
    cont: Frame,
    codes: Codes,
    /// How often the current branch has suspended since it was taken up or last forked.
    delay: u64,
    /// The frame that the current branch may not enter without asking the innermost fork.
    barrier: Frame,
    /// When, on the clock, the current branch must give way.
    until: u64,
    /// How many more steps the current branch gets at most, once it forks.
    burst: Burst,
    /// When the tree is next entered from the top, however few suspensions have passed.
    cutoff: u64,
    /// How many branches have failed, unless the search is depth-first.
    failures: u64,
    /// How disjunctions join their arms.
    join: Join,
    pace: Pace,
    tree: Tree,
    /// For tests: collects and checks the heap before each step.
    collect_every_step: bool,
    /// The code to go on with, when a parallel search has used up its slice of time.
    interrupted: Option<Code>,
    whereabouts: whereabouts::Whereabouts,
    /// In a run for an explanation, what records or replays effectful Rust code.
    journaling: Option<Box<journal::Journaling>>,
    /// What runs bodies, if not their compiled steps.
    pub(crate) interpreter: Option<ir::Interpreter>,
    /// A cache of the passed relation that was called last, by the number of its constructor. A loop mostly calls one.
    last_passed: Option<(u32, &'static Passed)>,
    /// Likewise, the Rust values that such a relation has captured.
    last_stateful: Option<Arc<relation::Stateful>>,
}

impl Drop for Search {
    fn drop(&mut self) {
        self.tree.give_up_room();
    }
}

impl Search {
    pub(crate) fn new(machine: Machine, pace: Pace, collect_every_step: bool) -> Self {
        let (mut budget, cutoff) = pace.batch(pace::Progress::default(), true);
        Self {
            machine,
            contexts: context::RunContexts::default(),
            args: Frame::NONE,
            code: succeed,
            lent_args: Vec::new(),
            cont: Frame::NONE,
            codes: Codes::new(),
            delay: 0,
            barrier: Frame::NO_BARRIER,
            until: budget.start_branch(0, 0),
            burst: budget.burst,
            cutoff,
            failures: 0,
            join: if pace.depth_first { Join::Sequence } else { Join::Fair },
            pace,
            tree: Tree::reusing_room(budget),
            collect_every_step,
            interrupted: None,
            whereabouts: whereabouts::Whereabouts::default(),
            journaling: None,
            interpreter: None,
            last_passed: None,
            last_stateful: None,
        }
    }

    /// Goes on from `step` until a branch reports an answer. `None` if no branch is left, or a slice has ended. After
    /// an answer, go on from [`Step::Fail`].
    pub(crate) fn run(&mut self, mut step: Step) -> Result<Option<Word>, Error> {
        loop {
            let mut code = match step {
                Step::Jump(code) => code,
                Step::Succeed if self.cont != self.barrier && !self.is_wanted() => self.pop(self.cont),
                Step::Succeed if !self.is_wanted() => self.arrive(),
                Step::Fail if !self.machine.has_fault() => match self.backtrack() {
                    Some(code) => code,
                    None => return Ok(None),
                },
                Step::Report if self.interrupted.is_some() => return Ok(None),
                Step::Report => return self.machine.take_fault().map(|()| Some(self.state())),
                other => self.after_unusual(other)?,
            };
            if !self.machine.clock.advance(1) {
                code = self.interrupt(code)?;
            }
            self.code = code;
            step = code(self);
        }
    }

    /// The code to go on with after a step that has woken goals, raised an error, or must wait.
    #[inline(never)]
    fn after_unusual(&mut self, step: Step) -> Result<Code, Error> {
        match step {
            Step::Succeed => Ok(self.then(succeed, [])),
            Step::Fail => self.defer_fault(),
            _ => Ok(self.pause(self.code, true)),
        }
    }

    /// Whether something must be seen to before the next step, such as a goal that has been woken.
    #[inline(always)]
    pub fn is_wanted(&self) -> bool {
        self.machine.clock.is_ringing()
    }

    /// Does what cannot be done inside a step, and gives the code to go on with.
    #[inline(never)]
    fn interrupt(&mut self, mut code: Code) -> Result<Code, Error> {
        if self.machine.has_fault() {
            code = self.defer_fault()?;
        } else if !self.machine.ready().is_empty() {
            code = self.run_ready_first(code);
        }
        if self.machine.clock.is_poll_due() || self.collect_every_step {
            self.machine.clock.poll()?;
            self.whereabouts.age(self.machine.clock.now());
            if self.collect_every_step || self.machine.wants_collection(self.tree.bytes()) {
                code = self.collect(code)?;
            }
        }
        if self.machine.clock.now() >= self.until {
            code = self.pause(code, false);
        }
        self.set_alarm();
        if self.machine.clock.is_slice_over() && !self.machine.extensions.hold_search() {
            self.interrupted = Some(code);
            return Ok(|_| Step::Report);
        }
        Ok(code)
    }

    #[inline(always)]
    fn set_alarm(&mut self) {
        self.machine.clock.set_alarm(if self.collect_every_step { 1 } else { self.until });
    }

    /// Turns the current branch into one that reports its error when its turn comes. A limit ends the run at once.
    #[cold]
    fn defer_fault(&mut self) -> Result<Code, Error> {
        let error = self.machine.take_fault().expect_err("an error has been raised");
        if error.is_limit() {
            return Err(error);
        }
        self.machine.ready().clear();
        let error = Handle::new(&mut self.machine, error);
        Ok(self.then(report_fault, [error.word()]))
    }

    /// Puts the goals that have stopped waiting ahead of `code`, oldest first.
    fn run_ready_first(&mut self, code: Code) -> Code {
        self.cont = self.save_step(code);
        // The order of waking depends on which way variables were bound, which must not show. The heap's order does
        // not.
        self.machine.ready().sort_unstable_by_key(|closure| Reverse(closure.index()));
        for closure in std::mem::take(self.machine.ready()) {
            self.push_ready(closure);
        }
        self.pop(self.cont)
    }

    /// Runs the collector. Registers are not roots, so the step that comes next waits in a frame meanwhile.
    fn collect(&mut self, code: Code) -> Result<Code, Error> {
        let frame = self.save_step(code);
        let mut roots = SearchRoots { frame, tree: &mut self.tree };
        let within_limit = self.machine.collect(&mut roots);
        if self.collect_every_step {
            self.machine.check(&mut roots);
        }
        let frame = roots.frame;
        self.barrier = self.tree.barrier();
        within_limit.map(|()| self.pop(frame))
    }
}

fn succeed(_: &mut Search) -> Step {
    Step::Succeed
}

fn report_fault(search: &mut Search) -> Step {
    let Some(turn) = search.turn() else { return Step::AwaitTurn };
    let error = search.state::<Handle<Error>>().get(&search.machine).clone();
    search.machine.raise(error);
    turn.report()
}

struct SearchRoots<'a> {
    frame: Frame,
    tree: &'a mut Tree,
}

impl Roots for SearchRoots<'_> {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.frame, visitor);
        self.tree.visit(visitor);
    }

    fn bytes(&self) -> usize {
        self.tree.bytes()
    }
}
