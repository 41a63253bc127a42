//! Queries that explain themselves: why there is no answer, how one came about, and where the time went.
//!
//! Start from [`Query::explain`], [`Query::why`], [`Query::why_not`], [`Query::trace`], [`Query::profile`] or
//! [`Query::search_tree`]. Each runs the query again in an interpreter, which finds the same answers in the same order,
//! so other runs pay nothing for them.
//! They obey the query's limits, use one thread, and work in release builds.

// An explanation starts in `question`, which has `watch` observe one run. `inquiry` then has `trials` run the query
// with edits. `report` has the results as owned data, and prints them.
mod inquiry;
mod question;
mod report;
mod trials;
mod watch;

pub use report::{
    Cause, Choice, Clue, Conflict, Explanation, Failure, Inference, Instance, Outcome, Profile, Suspect, Usage,
};
pub use watch::{Event, EventKind, SearchTree};

use crate::convert::ToTerm;
use crate::query::Query;
use crate::term::Error;

impl<T> Query<T> {
    /// Says why the query has no answer, how its first one came about, or which relations were busy when a limit
    /// stopped it. If it has a limit on steps or time and no count, this also looks past the first answer for a loop.
    ///
    /// To find suspects and the goals that conflict, the query is run many more times with small changes. Rust code
    /// that may have effects runs only in the first run, which is the query as it is written. The timeout covers all
    /// the runs together, and the other limits each. [Data is hidden](Self::show_data).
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

    /// Gives the derivation of `answer`, with its tests and their values, and the small edits that would take it away
    /// and leave other answers. If it is no answer, this is [`why_not`](Self::why_not).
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

    /// Lets explanations show data: facts that are not written in literals in `db!` or `fact!`.
    ///
    /// Without this, data is never a suspect or a nearest fact. Once a run has read any, an atom prints as `…` unless
    /// it is in the program's text, in the query's own values, or in the derivation of an answer that the query has.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// db_rel!(token(user, secret));
    ///
    /// let secret = "tk-93f1";
    /// let query = run!(|_| token("ann", "guess")).with_db(&db![token("ann", secret)]);
    /// assert!(!query.explain().to_string().contains(secret));
    /// assert!(query.show_data().explain().to_string().contains(secret));
    /// ```
    pub fn show_data(mut self) -> Self {
        self.request.shows_data = true;
        self
    }

    /// Gives all the answers, as [`to_vec`](Self::to_vec) does, and calls `callback` as each call starts, gives an
    /// answer, or ends without any. What the library calls is left out.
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
    pub fn trace(&self, callback: impl FnMut(&Event)) -> Result<Vec<T>, Error> {
        let (mut answers, mut bytes) = (Vec::new(), 0);
        for reified in watch::trace(&self.request, callback) {
            let reified = reified?;
            bytes += size_of::<T>() + reified.bytes;
            if bytes > self.request.limits.max_memory {
                return Err(self.request.limits.out_of_memory());
            }
            answers.push(self.convert(reified)?);
        }
        Ok(answers)
    }

    /// Runs the query to its end, or to a limit, and counts the calls, answers, failures and steps of each relation.
    pub fn profile(&self) -> Profile {
        watch::profile(&self.request)
    }

    /// Runs the query until its search tree has `max_nodes` nodes, and gives that tree. It has at least its root.
    pub fn search_tree(&self, max_nodes: usize) -> SearchTree {
        watch::search_tree(&self.request, max_nodes)
    }
}
