//! Queries that explain themselves: why there is no answer, how one came about, and where the time went.
//!
//! Start from [`Query::explain`], [`Query::trace`], [`Query::profile`] or [`Query::search_tree`]. Each runs the query
//! again in an interpreter, which finds the same answers in the same order, so other runs pay nothing for them.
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
mod recorder;
mod tail;
mod text;
mod trace;
mod tree;
mod view;
mod watched;
mod wording;

pub use conflict::{Clue, Conflict};
pub use derivation::{Choice, Inference};
use failure::{Calls, Death};
pub use failure::{Cause, Failure};
pub use instance::Instance;
pub use profile::{Profile, Usage};
use recorder::Purpose;
pub use trace::{Event, EventKind};
pub use tree::SearchTree;
use watched::Watched;

use crate::machine::Limits;
use crate::query::{Answer, Query, Request};
use crate::term::Error;

/// Why a query has no answer, or how its first one came about. It prints as one screen of text.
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
    outcome: Outcome,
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

/// How the search for a first answer ended.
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

    /// If no answer was found, the goals where branches died. The first is the one that was furthest through the query.
    ///
    /// It leaves out what is no mistake: failures under `not!` and `findall!`, those inside a relation of the library,
    /// and clauses that are plainly for another kind of term.
    pub fn failures(&self) -> &[Failure] {
        &self.failures
    }

    /// If the query has no answer and is a conjunction, a minimal set of its goals that cannot all hold.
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
    /// stopped it.
    ///
    /// To find the goals that conflict, an empty query is run several more times with some goals left out, and so is any
    /// Rust code in it. The timeout covers all those runs together, and the other limits each.
    pub fn explain(&self) -> Explanation {
        let mut run = Watched::start(&self.request, Purpose::Explanation);
        let outcome = match run.next(&mut |_| {}) {
            Ok(None) => Outcome::Empty,
            Ok(Some(snapshot)) => Outcome::Answer(Answer(snapshot)),
            Err(error) => Outcome::Stopped(error),
        };
        let (recorder, mut search) = run.finish();
        let ((derivation, omitted), deaths) = if let Outcome::Answer(_) = outcome {
            let derivation = recorder.proof.derivation(&mut search, Instance::of_query(self.request.site));
            (recorder.lemmas.fill_in(derivation), Vec::new())
        } else {
            ((Vec::new(), 0), recorder.deaths.ranked())
        };
        let (limits, steps, is_empty) =
            (search.machine.clock.limits.clone(), search.machine.clock.now(), matches!(outcome, Outcome::Empty));
        drop(search);
        // A branch that was stopped at its very end has not failed.
        let deaths = deaths.into_iter().filter(|death| is_empty || !matches!(death.failure.cause, Cause::NoLabelling));
        Explanation {
            failures: deaths.map(|death| with_nearest_facts(death, &self.request, &limits)).collect(),
            conflict: is_empty.then(|| conflict::find(&self.request, &limits)).flatten(),
            derivation,
            omitted,
            relations: recorder.tally.finish(steps),
            steps,
            deepest: recorder.deepest,
            culprit: recorder.culprit.filter(|_| matches!(&outcome, Outcome::Stopped(error) if !error.is_limit())),
            outcome,
        }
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

fn with_nearest_facts(Death { mut failure, callee, .. }: Death, request: &Request, limits: &Limits) -> Failure {
    let facts = callee.filter(|body| body.is_fact_relation());
    if let (Some(relation), Some(db), Cause::NoAnswer { constraints }) = (facts, &request.db, &failure.cause)
        && let Some(cause) = nearest::no_fact(db, relation, &failure.goal.values, !constraints.is_empty(), limits)
    {
        failure.cause = cause;
    }
    failure
}
