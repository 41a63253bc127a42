//! Events, as a query runs.

use std::fmt;

use super::instance::Instance;

/// Deeper calls are indented no further.
const MAX_INDENT: u64 = 32;

/// Something that happened to a call. It prints as one line of a trace, indented by its depth.
#[derive(Clone, Debug)]
pub struct Event {
    pub(super) kind: EventKind,
    pub(super) goal: Instance,
    pub(super) depth: u64,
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
