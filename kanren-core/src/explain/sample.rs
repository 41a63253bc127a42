//! The first answers of a run.

use crate::constraints::{self, Snapshot};
use crate::machine::{Limits, Machine};
use crate::query::{Request, Run};
use crate::term::{Error, ErrorKind, Term};

/// The most answers of a sample.
pub(super) const MAX_ANSWERS: usize = 128;

pub(super) struct Sample {
    pub(super) answers: Vec<Snapshot>,
    pub(super) end: End,
    pub(super) steps: u64,
    /// Whether the query asks only whether its goal holds, as `run!(|_| ..)` does.
    pub(super) is_yes_or_no: bool,
}

/// Why a sample has no more answers.
pub(super) enum End {
    /// The query has none, or asks for none.
    Complete,
    TooMany,
    /// It has run out of steps.
    TooLong,
    Stopped(Error),
}

impl Sample {
    /// At most `count` answers of `run`, which is one of `request`.
    pub(super) fn take(run: &mut Run, request: &Request, count: usize) -> Self {
        let mut answers: Vec<Snapshot> = Vec::new();
        let end: End = loop {
            if request.at_most == Some(answers.len()) {
                break End::Complete;
            } else if answers.len() == count {
                break End::TooMany;
            }
            match run.next() {
                Ok(Some(answer)) => answers.push(answer),
                Ok(None) => break End::Complete,
                Err(error) if error.kind() == ErrorKind::StepLimit => break End::TooLong,
                Err(error) => break End::Stopped(error),
            }
        };
        Self { answers, ..Self::empty(request, end, run.search.machine.clock.now()) }
    }

    pub(super) fn empty(request: &Request, end: End, steps: u64) -> Self {
        Self { answers: Vec::new(), end, steps, is_yes_or_no: request.site.variables == ["_"] }
    }

    /// How many answers are `term`, up to the names of variables.
    pub(super) fn count(&self, term: &Term) -> usize {
        self.answers.iter().filter(|answer| answer.term == *term).count()
    }

    pub(super) fn has_open_answers(&self) -> bool {
        !self.is_yes_or_no && self.answers.iter().any(|answer| !answer.term.is_ground())
    }

    /// Whether `term` fits some answer.
    pub(super) fn has(&self, term: &Term) -> bool {
        self.fitting(term).is_some()
    }

    /// The answer that is `term`, or else the first that it unifies with.
    pub(super) fn fitting(&self, term: &Term) -> Option<&Snapshot> {
        let unifies = |answer: &&Snapshot| {
            !(term.is_ground() && answer.term.is_ground()) && {
                let mut machine: Machine = Machine::new(Limits::default(), constraints::WATCHERS);
                let sides = answer.restore(&mut machine).zip(machine.import(term));
                sides.is_some_and(|(answer, term)| machine.unify(answer, term))
            }
        };
        self.answers.iter().find(|answer| answer.term == *term).or_else(|| self.answers.iter().find(unifies))
    }
}
