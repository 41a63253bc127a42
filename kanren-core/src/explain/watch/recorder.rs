//! The state of a watched run, which is an extension of its machine, and what its *listener* may hear.
//!
//! `observer` and `ports` tell the listener what happens. A goal's *ports* are steps that run when it answers and when
//! it ends without an answer. A *cover*, such as a `not!` around a goal, keeps the goal's failures from being reported.

use std::any::Any;

use rustc_hash::FxHashMap;

use super::causes::Postings;
use super::context::Context;
use super::goals::{Activation, CallSite, GoalRef};
use super::tally::Tally;
use super::view::Viewer;
use crate::explain::report::{Cause, Choice, Instance, Location};
use crate::interpret::Env;
use crate::machine::{Extension, Heap, Machine, Object, Root, Slot};
use crate::search::ir::{GoalIr, Source};
use crate::search::{Body, Search, Step};

/// Works out a failed goal and the cause. That takes time, so a listener asks only for the failures that it keeps.
pub(crate) type Describe<'a> = &'a dyn Fn(&mut Search, &mut Viewer) -> (Instance, Cause);

/// One purpose of watching a run. A listener may write to the heap, but must bind nothing.
pub(crate) trait RunListener: Extension {
    /// Whether the listener hears of failures, through [`failed`](Self::failed). If so, only the goals that are not
    /// looked into get ports, so that each failure has a goal to blame. If not, every call does.
    fn blames(&self) -> bool {
        true
    }

    /// Whether the listener must hear of calls in the order of the plain search, which costs O(depth) a call.
    fn keeps_turns(&self) -> bool {
        false
    }

    /// Whether the search should pause, for its caller to take what the listener has.
    fn has_news(&self) -> bool {
        false
    }

    /// The search has come to a goal that the user wrote.
    fn reached(&mut self, _: &mut Search, _: Context, _: &'static Source, _: Env) {}

    /// A call, a `not!` or a `findall!` starts. The context is that of the goals inside it.
    fn entered(&mut self, _: &mut Search, _: &mut Context, _: GoalRef) {}

    /// The body of a tabled relation starts, apart from any caller.
    fn entered_table(&mut self, _: &mut Search, _: &mut Context) {}

    /// A call has an answer, or has ended without any.
    fn exited(&mut self, _: &Heap, _: Activation, _has_answer: bool) {}

    fn chose(&mut self, _: &mut Machine, _: Context, _: Choice) {}

    /// A goal without a cover has failed. The branch is as it was before the goal.
    fn failed(&mut self, _: &mut Search, _: Context, _: GoalRef, _: Describe<'_>) {}

    /// The Rust code of a goal has raised an error.
    fn raised(&mut self, _: &mut Search, _: Context, _: &'static Source, _: Env) {}
}

pub(crate) struct Recorder {
    pub(crate) listener: Box<dyn RunListener>,
    pub(crate) query: Location,
    pub(crate) tally: Tally,
    /// The goals that have left constraints in the branch.
    pub(crate) posted: Postings,
    /// Whether the branch is a *lookout*, which is only there to tell that a goal has ended.
    pub(crate) is_lookout: Slot<bool>,
    /// Whether the rest of the run goes unwatched, at the speed of compiled code.
    pub(crate) is_muted: bool,
    /// How to go on after a pause.
    pub(crate) resume: Option<Step>,
    /// By the addresses of the name, the goal's text and the body, and the goal's line.
    call_sites: FxHashMap<[usize; 4], Object>,
}

impl Extension for Recorder {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.posted, visitor);
        Root::visit(&mut self.is_lookout, visitor);
        self.listener.visit(visitor);
    }

    fn bytes(&self) -> usize {
        self.listener.bytes()
    }
}

impl Recorder {
    pub(crate) fn new(machine: &mut Machine, listener: Box<dyn RunListener>, query: Location) -> Self {
        let (tally, posted, is_lookout) = (Tally::default(), Postings::new(machine), machine.slot(false));
        Self {
            listener,
            query,
            tally,
            posted,
            is_lookout,
            is_muted: false,
            resume: None,
            call_sites: FxHashMap::default(),
        }
    }

    pub(crate) fn of(search: &mut Search) -> &mut Self {
        search.machine.extensions.get().expect("the run is watched")
    }

    /// Lends the run's recorder beside the search.
    pub(crate) fn with<T>(search: &mut Search, work: impl FnOnce(&mut Self, &mut Search) -> T) -> T {
        let mut recorder = search.machine.extensions.take::<Self>().expect("the run is watched");
        let result: T = work(&mut recorder, search);
        search.machine.extensions.put(recorder);
        result
    }

    /// Lends the run's listener, which is an `L`.
    pub(crate) fn with_listener<L: RunListener, T>(
        search: &mut Search,
        work: impl FnOnce(&mut L, &mut Search) -> T,
    ) -> T {
        Self::with(search, |recorder, search| {
            let listener: &mut dyn Any = &mut *recorder.listener;
            work(listener.downcast_mut().expect("the run has this listener"), search)
        })
    }

    pub(crate) fn blames(search: &mut Search) -> bool {
        Self::of(search).listener.blames()
    }

    /// Whether the current step must wait for its turn before the listener may hear of it.
    pub(crate) fn is_early(search: &mut Search) -> bool {
        Self::of(search).listener.keeps_turns() && search.turn().is_none()
    }

    /// Ends a step with `step`. If the listener has news, the search first returns to its caller, which goes on from
    /// [`resume`](Self::resume). A table's work cannot pause.
    pub(crate) fn pause_then(search: &mut Search, step: Step) -> Step {
        if search.machine.has_fault()
            || !Self::of(search).listener.has_news()
            || search.machine.extensions.hold_search()
        {
            return step;
        }
        Self::of(search).resume = Some(step);
        Step::Report
    }

    /// The [`CallSite`] at `location`. `is_own` says that `name` is the relation of `body`, and not a function that
    /// gave it.
    pub(crate) fn call_site(
        &mut self,
        name: &'static str,
        location: Location,
        body: &'static Body,
        is_own: bool,
    ) -> Object {
        let address: usize = std::ptr::from_ref(body).addr();
        let key = [name.as_ptr().addr(), location.text.as_ptr().addr(), address, location.line as usize];
        let make = || {
            let is_rule: bool = is_own && body.ir.is_some_and(|ir| takes_tokens(&ir.node));
            Object::new(CallSite { name, location, body, row: self.tally.row(name, body, is_own), is_rule })
        };
        self.call_sites.entry(key).or_insert_with(make).clone()
    }
}

/// Whether a goal in `node` takes tokens, which makes its relation a rule of a grammar. The macros limit how deep this
/// recurses.
fn takes_tokens(node: &GoalIr) -> bool {
    matches!(node, GoalIr::Written(source) if source.takes_tokens) || node.parts().iter().any(takes_tokens)
}
