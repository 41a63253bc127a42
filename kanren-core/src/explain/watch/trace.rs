//! The events of [`Query::trace`](crate::Query::trace), and the listener that collects them until `run` hands them to
//! the callback.

use std::fmt;

use super::context::Context;
use super::goals::{Activation, GoalRef};
use super::recorder::RunListener;
use super::view::Viewer;
use crate::explain::report::Instance;
use crate::machine::{Extension, Heap};
use crate::search::Search;

/// What an event is taken to weigh, with its terms.
const EVENT_BYTES: usize = 512;
/// Deeper calls are indented no further.
const MAX_INDENT: u64 = 32;

/// Something that happened to a call. It prints as one line of a trace, indented by its depth.
#[derive(Clone, Debug)]
pub struct Event {
    kind: EventKind,
    goal: Instance,
    depth: u64,
}

/// What happened to a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum EventKind {
    /// It starts.
    Call,
    /// It has an answer, and may have more.
    Answer,
    /// It has ended without any answer.
    Failure,
}

impl Event {
    /// What happened.
    pub fn kind(&self) -> EventKind {
        self.kind
    }

    /// The call, with its arguments as they are at this moment.
    pub fn goal(&self) -> &Instance {
        &self.goal
    }

    /// One for a call in the query itself, two for a call in that relation, and so on.
    pub fn depth(&self) -> u64 {
        self.depth
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            EventKind::Call => "call",
            EventKind::Answer => "answer",
            EventKind::Failure => "fail",
        };
        write!(f, "{kind:7}{:indent$}{}", "", self.goal, indent = 2 * (self.depth - 1).min(MAX_INDENT) as usize)
    }
}

/// The listener of a trace.
#[derive(Default)]
pub(crate) struct Tracer {
    /// The events that the callback has not had yet.
    pub(crate) events: Vec<Event>,
}

impl Tracer {
    fn add(&mut self, heap: &Heap, kind: EventKind, call: Activation) {
        self.events.push(Event { kind, goal: call.instance(heap, &mut Viewer::default()), depth: call.depth(heap) });
    }
}

impl Extension for Tracer {
    fn bytes(&self) -> usize {
        self.events.len() * EVENT_BYTES
    }
}

impl RunListener for Tracer {
    fn blames(&self) -> bool {
        false
    }

    fn keeps_turns(&self) -> bool {
        true
    }

    fn has_news(&self) -> bool {
        !self.events.is_empty()
    }

    fn entered(&mut self, search: &mut Search, _: &mut Context, goal: GoalRef) {
        if let Some(call) = goal.as_call() {
            self.add(&search.machine, EventKind::Call, call);
        }
    }

    fn exited(&mut self, heap: &Heap, call: Activation, has_answer: bool) {
        self.add(heap, if has_answer { EventKind::Answer } else { EventKind::Failure }, call);
    }
}
