//! Queries: a goal, the options to run it with, and its answers.
//!
//! The options here only fill in a `Request`. `Answers` starts a `Run` of that, and converts what the run finds.

mod answer;
mod answers;
mod columns;
mod distinct;
#[cfg(feature = "parallel")]
mod parallel;
mod run;
mod tuning;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

pub use answer::Answer;
pub use answers::Answers;
pub use columns::Columns;
use columns::Values;
use distinct::Seen;
pub(crate) use run::{Request, Run, Strategy, Wanted};
pub use tuning::Tuning;

use crate::constraints::Reified;
use crate::facts::Db;
use crate::machine::CancelToken;
use crate::search::Goal;
use crate::tabling::Tables;
use crate::term::{Error, Site};

/// A question, as [`run!`](crate::run) makes it. Nothing runs until it is read, and it can be read again.
///
/// ```
/// use kanren_core::prelude::*;
///
/// let splits = run!(|front: Vec<i64>, back: Vec<i64>| appendo(front, back, [1, 2]));
/// assert_eq!(splits.first()?, Some((vec![], vec![1, 2])));
/// assert_eq!(splits.to_vec()?.len(), 3);
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[must_use = "a query does nothing until it is read"]
pub struct Query<T = Answer> {
    pub(crate) request: Request,
    conversion: Conversion<T>,
}

/// Turns an answer into what the query asks for.
type Conversion<T> = fn(Columns) -> Result<T, Error>;

/// The query that `run!` stands for. The goal's first arguments are the variables that `site` names.
/// `needs_proof` says that the answers cannot show constraints: the query has types, or no variables.
pub fn query<T>(
    site: &'static Site,
    at_most: Option<usize>,
    goal: Goal,
    needs_proof: bool,
    conversion: Conversion<T>,
) -> Query<T> {
    Query { request: Request::new(site, at_most, goal, needs_proof), conversion }
}

impl<T> Query<T> {
    /// The answers, found lazily. After an error there are no more, unless it was only about converting one answer.
    pub fn iter(&self) -> Answers<T> {
        Answers::new(self.request.clone(), self.conversion, false)
    }

    /// All the answers.
    ///
    /// # Errors
    /// The first error, such as a limit. Use [`iter`](Self::iter) to keep the answers that came before it.
    pub fn to_vec(&self) -> Result<Vec<T>, Error> {
        Answers::new(self.request.clone(), self.conversion, true).collect()
    }

    /// The first answer, if there is one.
    ///
    /// # Errors
    /// Any error that comes before it.
    pub fn first(&self) -> Result<Option<T>, Error> {
        self.iter().next().transpose()
    }

    /// Whether the goal holds. No answer is converted.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// assert!(run!(|n: i64| fd!(n > 3)).exists()?);
    /// assert!(!run!(|_| membero(3, [1, 2])).exists()?);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    ///
    /// # Errors
    /// Any error that comes before the first answer, and [`Unbound`](crate::ErrorKind::Unbound) if that answer rests on
    /// a call that still waits or on integer constraints that are not known to have a solution.
    pub fn exists(&self) -> Result<bool, Error> {
        let request: Request = Request { needs_proof: true, ..self.request.clone() };
        Ok(Answers::new(request, |columns| columns.check_proved(), false).next().transpose()?.is_some())
    }

    /// Leaves out each answer that the run has given before. The `n` of `run!(n, ..)` counts those that are left.
    ///
    /// Answers are compared as [`Answer`]s are, and typed ones by their terms. The run keeps them all, which counts
    /// toward [`max_memory`](Self::max_memory).
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// assert_eq!(run!(2, |n: i64| membero(n, [3, 3, 1, 2])).distinct().to_vec()?, [3, 1]);
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn distinct(mut self) -> Self {
        self.request.is_distinct = true;
        self
    }

    /// Answers fact relations from `db` as it is now. That takes an O(1) snapshot, which later updates leave alone.
    pub fn with_db(mut self, db: &Db) -> Self {
        self.request.db = Some(Arc::new(db.clone()));
        self
    }

    /// Gives `value` to each `#[context]` binding of type `&C`, in every relation that the query reaches. A query holds
    /// one context for each type, so this replaces an earlier one.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    /// use std::sync::Arc;
    ///
    /// struct Request { hour: u8 }
    /// defrel! { fn open(from, to) { pred!(|from: u8, to: u8, #[context] now: &Request| (from..to).contains(&now.hour)) } }
    ///
    /// assert!(run!(|_| open(9, 17)).with_context(Arc::new(Request { hour: 11 })).first()?.is_some());
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    pub fn with_context<C: ?Sized + Send + Sync + 'static>(mut self, value: Arc<C>) -> Self {
        self.request.contexts.set(value);
        self
    }

    /// Reads the tables that earlier runs left in `tables`, and leaves those of each run there when it ends.
    pub fn with_tables(mut self, tables: &Tables) -> Self {
        self.request.tables = Some(Arc::new(tables.clone()));
        self
    }

    /// Searches in Prolog's order. That takes less time and memory, but an endless branch hides all that follow it.
    pub fn depth_first(mut self) -> Self {
        self.request.strategy = Strategy::DepthFirst;
        self
    }

    /// Searches on the threads of rayon's pool as well as on the one that reads. The answers are the same, in no fixed
    /// order, and the search is complete unless it is also [`depth_first`](Self::depth_first).
    ///
    /// The other threads run a bounded way ahead of the reader, and stop when the iterator is dropped. The limits hold
    /// for all of them together. Each has its own copy of the live terms and its own tables. What is under one
    /// `conda!`, `condu!`, `onceo!`, `not!`, `findall!` or optimisation stays on one thread.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// let mut orders = run!(|q: Vec<i64>| permuteo([1, 2, 3], q)).parallel().to_vec()?;
    /// orders.sort();
    /// assert_eq!((orders.len(), &orders[5]), (6, &vec![3, 2, 1]));
    /// # Ok::<(), kanren_core::Error>(())
    /// ```
    #[cfg(feature = "parallel")]
    pub fn parallel(mut self) -> Self {
        self.request.parallel = true;
        self
    }

    /// Stops each run with [`Timeout`](crate::ErrorKind::Timeout) this long after its first answer is asked for.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.request.limits.timeout = Some(timeout);
        self
    }

    /// Stops each run with [`StepLimit`](crate::ErrorKind::StepLimit) after this many steps.
    ///
    /// A step is about one call, one return or one alternative; work on large terms counts too. The count does not
    /// depend on the machine, but may change in a release.
    pub fn max_steps(mut self, steps: u64) -> Self {
        self.request.limits.max_steps = steps;
        self
    }

    /// Stops each run with [`MemoryLimit`](crate::ErrorKind::MemoryLimit) when it needs more than about this much. The
    /// default is 1 GiB, and more than 24 GiB counts as that.
    ///
    /// Live data may take seven eighths of it. Past half, more and more time goes to collecting garbage. The answers
    /// that [`to_vec`](Self::to_vec) holds count too, on their own.
    pub fn max_memory(mut self, bytes: usize) -> Self {
        self.request.limits.max_memory = bytes;
        self
    }

    /// Stops each run with [`Cancelled`](crate::ErrorKind::Cancelled) once `token`, or one given before, is cancelled.
    pub fn cancel_on(mut self, token: &CancelToken) -> Self {
        self.request.limits.tokens.push(token.clone());
        self
    }

    /// An answer as the type that the query asks for.
    pub(crate) fn convert(&self, reified: Reified) -> Result<T, Error> {
        (self.conversion)(Columns { values: Values::Reified(reified), site: self.request.site })
    }
}

impl<T> Clone for Query<T> {
    fn clone(&self) -> Self {
        Self { request: self.request.clone(), conversion: self.conversion }
    }
}

impl<T> fmt::Debug for Query<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Query(|{}| {})", self.request.site.variables.join(", "), self.request.site)
    }
}

impl<T> IntoIterator for Query<T> {
    type Item = Result<T, Error>;
    type IntoIter = Answers<T>;

    fn into_iter(self) -> Answers<T> {
        Answers::new(self.request, self.conversion, false)
    }
}

impl<T> IntoIterator for &Query<T> {
    type Item = Result<T, Error>;
    type IntoIter = Answers<T>;

    fn into_iter(self) -> Answers<T> {
        self.iter()
    }
}
