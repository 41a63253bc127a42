//! How the interpreter lets a search choose the goal order.

use super::Env;
use crate::machine::{Extension, Word};
use crate::search::outline::Plan;
use crate::search::{Body, Frame, Search, Step};

/// Decides when goals run. It gets each as a closure, and may put it off and succeed.
#[derive(Clone, Copy)]
pub(crate) struct Scheduler {
    /// Takes a call of a body on a tuple of arguments.
    pub(crate) call: fn(&mut Search, &'static Body, Word, Frame) -> Step,
    /// Takes a [`Plan::Native`] or a [`Plan::Reads`].
    pub(crate) goal: fn(&mut Search, &'static Plan, Env, Frame) -> Step,
    /// A body is about to run. Gives the one to run in its place.
    pub(crate) begin_body: fn(&mut Search, &'static Body) -> &'static Body,
    /// The first goal of a [`Plan::Guard`] is about to run.
    pub(crate) begin_guard: fn(&mut Search, &'static Plan),
    /// A goal that was passed as a value is about to run.
    pub(crate) begin_deferred: fn(&mut Search),
}

impl Extension for Scheduler {
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(*self))
    }
}

impl Scheduler {
    /// That of `search`, unless it keeps the written order.
    pub(super) fn of(search: &Search) -> Option<Self> {
        search.machine.extensions.peek().copied()
    }
}
