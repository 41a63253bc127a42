//! The result of a question about a query.

use super::conflict::Conflict;
use super::derivation::{Derivation, Inference};
use super::failure::{CallChain, Failure};
use super::instance::Instance;
use super::profile::Usage;
use super::suspect::Suspect;
use crate::query::Answer;
use crate::term::Error;

/// Why a query has no answer, or how one came about, and where it may be wrong. It prints as one screen of text.
///
/// ```
/// use kanren_core::explain::{Cause, Outcome};
/// use kanren_core::prelude::*;
///
/// let explanation = run!(|q| { q == :blue; q == :red }).explain();
/// assert!(matches!(explanation.outcome(), Outcome::Empty));
///
/// let failure = &explanation.failures()[0];
/// assert_eq!(failure.goal().source(), "q == :red");
/// let Cause::Clash { left, right, .. } = failure.cause() else { panic!("{failure}") };
/// assert_eq!((left, right), (&term!(:blue), &term!(:red)));
/// assert!(explanation.to_string().contains("but :blue is not :red"));
/// ```
#[derive(Clone, Debug)]
#[must_use = "print the explanation, or read its parts"]
pub struct Explanation {
    /// In a question about one answer, that answer as it prints.
    pub(crate) asked: Option<String>,
    pub(crate) outcome: Outcome,
    /// Sentences that add to the outcome.
    pub(crate) remarks: Vec<String>,
    pub(crate) suspects: Vec<Suspect>,
    /// Whether the suspects only repeat the conflict and the failures, so that the text need not list them.
    pub(crate) repeats_suspects: bool,
    pub(crate) failures: Vec<Failure>,
    pub(crate) conflict: Option<Conflict>,
    pub(crate) derivation: Derivation,
    pub(crate) relations: Vec<Usage>,
    /// The steps of the watched run.
    pub(crate) steps: u64,
    /// A chain of calls that is at least half as long as the longest.
    pub(crate) deepest: CallChain,
    /// The goal that raised an error, and the calls that led to it.
    pub(crate) culprit: Option<(Instance, CallChain)>,
    /// Whether any data was hidden, which the text then says.
    pub(crate) hides_data: bool,
}

/// How the search for a first answer ended. In a question about one answer, no other counts.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Outcome {
    /// There is no answer.
    Empty,
    /// This is the first answer.
    Answer(Answer),
    /// A limit or another error came before any answer.
    Stopped(Error),
}

impl Explanation {
    /// How the search ended.
    pub fn outcome(&self) -> &Outcome {
        &self.outcome
    }

    /// The places that are most likely to be wrong, the likeliest first and one for each line.
    ///
    /// A suspect is a recursive call that does not shrink, or a place where one small edit was seen to give what is
    /// asked for. If there are none such and no answer, the suspects come from the conflict and the furthest failures.
    pub fn suspects(&self) -> &[Suspect] {
        &self.suspects
    }

    /// If no answer was found, the goals where branches failed. The first is the one that was furthest through the
    /// query, or in a parse the one with the fewest tokens left.
    ///
    /// It leaves out what is no mistake: failures under `not!` and `findall!`, those inside a relation of the library,
    /// and clauses that are plainly for another kind of term.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// If the query has no answer, a minimal set of its goals that cannot all hold.
    pub fn conflict(&self) -> Option<&Conflict> {
        self.conflict.as_ref()
    }

    /// If there is an answer, the query and then the goals that were used for it, each before those that it used.
    pub fn derivation(&self) -> &[Inference] {
        &self.derivation.goals
    }

    /// How many goals the derivation leaves out: those after its first few thousand, and one for each answer of a table
    /// whose own derivation there was no room to keep.
    pub fn omitted_inferences(&self) -> u64 {
        self.derivation.omitted
    }

    /// The relations that were called, those with the most steps first.
    pub fn relations(&self) -> &[Usage] {
        &self.relations
    }

    pub(crate) fn new(outcome: Outcome) -> Self {
        Self {
            asked: None,
            outcome,
            remarks: Vec::new(),
            suspects: Vec::new(),
            repeats_suspects: false,
            failures: Vec::new(),
            conflict: None,
            derivation: Derivation::default(),
            relations: Vec::new(),
            steps: 0,
            deepest: CallChain::default(),
            culprit: None,
            hides_data: false,
        }
    }
}
