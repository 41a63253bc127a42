//! Queries that explain themselves: why there is no answer, how one came about, and where the time went.
//!
//! Start from [`Query::explain`], [`Query::why`], [`Query::why_not`], [`Query::trace`], [`Query::profile`] or
//! [`Query::search_tree`]. Each runs the query again in an interpreter, which finds the same answers in the same order,
//! so other runs pay nothing for them.
//! They obey the query's limits, use one thread, and work in release builds.

mod blame;
mod call;
mod clash;
mod clues;
mod conflict;
mod context;
mod derivation;
mod failure;
mod instance;
mod lemma;
mod nearest;
mod print;
mod profile;
mod question;
mod recorder;
mod recursion;
mod sample;
mod steps;
mod suspects;
mod tail;
mod text;
mod trace;
mod tree;
mod view;
mod watched;
mod wording;

pub use conflict::{Clue, Conflict};
pub use derivation::{Choice, Inference};
use failure::Calls;
pub use failure::{Cause, Failure};
pub use instance::Instance;
pub use profile::{Profile, Usage};
use question::Question;
use recorder::Purpose;
pub use suspects::Suspect;
pub use trace::{Event, EventKind};
pub use tree::SearchTree;
use watched::Watched;

use crate::convert::ToTerm;
use crate::query::{Answer, Query};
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
    question: Question,
    outcome: Outcome,
    /// What there is to add to the outcome.
    remark: Option<String>,
    suspects: Vec<Suspect>,
    /// Whether they only repeat the conflict and the failures, so that the text need not list them.
    repeats_suspects: bool,
    failures: Vec<Failure>,
    conflict: Option<Conflict>,
    derivation: Vec<Inference>,
    /// How many goals the derivation leaves out.
    omitted: u64,
    relations: Vec<Usage>,
    steps: u64,
    deepest: Calls,
    /// The goal that raised an error, and the calls that led to it.
    culprit: Option<(Instance, Calls)>,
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
    /// A suspect is a recursive call that does not shrink, or a place where one small edit was seen to give what is asked
    /// for. If there are none such and no answer, the suspects come from the conflict and the furthest failures.
    pub fn suspects(&self) -> &[Suspect] {
        &self.suspects
    }

    /// If no answer was found, the goals where branches died. The first is the one that was furthest through the query.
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
        &self.derivation
    }

    /// How many goals the derivation leaves out, after its first few thousand.
    pub fn omitted_inferences(&self) -> u64 {
        self.omitted
    }

    /// The relations that were called, those with the most steps first.
    pub fn relations(&self) -> &[Usage] {
        &self.relations
    }
}

impl<T> Query<T> {
    /// Says why the query has no answer, how its first one came about, or which relations were busy when a limit
    /// stopped it. If it has a limit on steps or time and no count, this also looks past the first answer for a loop.
    ///
    /// To find suspects and the goals that conflict, the query is run many more times with small changes, and so is any
    /// Rust code in it. The timeout covers all those runs together, and the other limits each.
    pub fn explain(&self) -> Explanation {
        question::about_the_first(&self.request)
    }

    /// Says why `answer` is not an answer, and which small edits would make it one; or else that it is one.
    ///
    /// For a query with several variables, give a tuple. The query runs many times, as for [`explain`](Self::explain).
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// db_rel!(parent(old, young));
    ///
    /// let family = db![
    ///     parent(:ann, :bob),
    ///     parent(:bbo, :cal),
    /// ];
    /// let grandchildren = run!(|q| fresh!(|child| { parent(:ann, child); parent(child, q) })).with_db(&family);
    /// let explanation = grandchildren.why_not(term!(:cal));
    /// assert!(explanation.to_string().contains("try `parent(:bob, :cal)`"));
    /// ```
    pub fn why_not(&self, answer: impl ToTerm) -> Explanation {
        question::about_one(&self.request, answer.to_term(), false)
    }

    /// Gives the derivation of `answer`, with its tests and their values, and the small edits that would take it away and
    /// leave other answers. If it is no answer, this is [`why_not`](Self::why_not).
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// let query = run!(|x| { membero(x, [1, 2, 3]); fd!(x >= 2) });
    /// assert!(query.why(3).to_string().contains("fd!(3 >= 2)"));
    /// ```
    pub fn why(&self, answer: impl ToTerm) -> Explanation {
        question::about_one(&self.request, answer.to_term(), true)
    }

    /// Gives all the answers, as [`to_vec`](Self::to_vec) does, and calls `callback` as each call starts, gives an answer,
    /// or ends without any. What the library calls is left out.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// let mut lines = Vec::new();
    /// run!(|q| { membero(q, [1]); symbolo(q) }).trace(|event| lines.push(event.to_string()))?;
    /// assert_eq!(lines, ["call   membero(_, [1])", "answer membero(1, [1])", "call   symbolo(1)", "fail   symbolo(1)"]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// The first error, such as a limit.
    pub fn trace(&self, mut callback: impl FnMut(&Event)) -> Result<Vec<T>, Error> {
        let (mut run, mut answers, mut bytes) = (Watched::start(&self.request, Purpose::Trace), Vec::new(), 0);
        while let Some(snapshot) = run.next(&mut callback)? {
            bytes += size_of::<T>() + snapshot.bytes;
            if bytes > self.request.limits.max_memory {
                return Err(self.request.limits.out_of_memory());
            }
            answers.push(self.convert(snapshot)?);
        }
        Ok(answers)
    }

    /// Runs the query to its end, or to a limit, and counts the calls, answers, failures and steps of each relation.
    pub fn profile(&self) -> Profile {
        let (mut run, mut answers) = (Watched::start(&self.request, Purpose::Profile), 0);
        let error = run.drain(|_, _| answers += 1).err();
        let (recorder, search) = run.finish();
        let steps = search.machine.clock.now();
        Profile { relations: recorder.tally.finish(steps), steps, answers, error }
    }

    /// Runs the query until its search tree has `max_nodes` nodes, and gives that tree. It has at least its root.
    pub fn search_tree(&self, max_nodes: usize) -> SearchTree {
        Watched::start(&self.request, Purpose::Tree).draw(max_nodes)
    }
}
