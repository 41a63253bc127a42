//! The one error type, and the places in users' source that it points to.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::Term;

/// Why a query stopped, or why a value did not convert.
///
/// The message names the variable, relation and source line concerned, where there is one. It leaves out the error of
/// your own code, which is the [`source`](std::error::Error::source); `{:?}` prints both.
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    message: String,
    site: Option<Site>,
    /// The cost and the labelling that an optimisation had reached.
    best: Option<(i64, Term)>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
}

// Nothing here changes the user's error, which is only ever lent.
impl UnwindSafe for Details {}
impl RefUnwindSafe for Details {}

/// The broad cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The query ran past its timeout.
    Timeout,
    /// The query took more steps than it may.
    StepLimit,
    /// The query needs more memory than it may use.
    MemoryLimit,
    /// The query's token was cancelled.
    Cancelled,
    /// A value was needed where there was still a variable.
    Unbound,
    /// A term is not a value of the Rust type asked for.
    Conversion,
    /// A fact relation was called in a query that has no database.
    NoDatabase,
    /// Arithmetic meets or needs an integer that does not fit in `i64`.
    Overflow,
    /// A variable of one running query was used in another.
    ForeignVariable,
    /// The program asks for something that has no sound answer here.
    Unsupported,
    /// Rust code in a goal gave an error, which [`Error::downcast_ref`] has.
    User,
    /// Rust code asked for a context of a type that the query has none of.
    NoContext,
}

impl Error {
    /// Makes an error, for a hand-written [`Logic`](crate::Logic) or [`ToTerm`](crate::ToTerm).
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new(Details { kind, message: message.into(), site: None, best: None, source: None }))
    }

    pub(crate) fn of_user(source: Box<dyn std::error::Error + Send + Sync>) -> Self {
        let mut error = Self::new(ErrorKind::User, "Rust code in a goal gave an error");
        error.0.source = Some(source.into());
        error
    }

    #[cold]
    pub(crate) fn wildcard() -> Self {
        let message: &str = "this term has a wildcard, the `_` of a `!=` constraint, which is no value; \
                             for an unknown part use a variable, and to exclude a shape write the `!=` in the goal";
        Self::new(ErrorKind::Conversion, message)
    }

    /// The broad cause.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Whether a [limit](crate::Query::timeout) on time, steps or memory stopped the query, or its token did. Such a
    /// query may succeed with more room, where any other error would come again.
    pub fn is_limit(&self) -> bool {
        use ErrorKind::{Cancelled, MemoryLimit, StepLimit, Timeout};
        matches!(self.kind(), Timeout | StepLimit | MemoryLimit | Cancelled)
    }

    /// The file and line that the message names, if it names one.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// let (query, line) = (run!(|x| project!(|x: i64| succeed())), line!());
    /// assert_eq!(query.first().unwrap_err().location(), Some((file!(), line)));
    /// ```
    pub fn location(&self) -> Option<(&'static str, u32)> {
        self.0.site.filter(|site| !site.file.is_empty()).map(|site| (site.file, site.line))
    }

    /// The error with which Rust code stopped the query, if it is an `E`. [`source`](std::error::Error::source) gives
    /// it whatever its type.
    ///
    /// ```
    /// use kanren_core::prelude::*;
    ///
    /// let error = run!(|q: i64| each!(q, try ["1", "two"].map(str::parse::<i64>))).to_vec().unwrap_err();
    /// assert_eq!(error.kind(), ErrorKind::User);
    /// assert!(error.downcast_ref::<std::num::ParseIntError>().is_some());
    /// ```
    pub fn downcast_ref<E: std::error::Error + 'static>(&self) -> Option<&E> {
        self.0.source.as_deref()?.downcast_ref()
    }

    /// If a limit stopped [`fd::minimize`](crate::fd::minimize) or [`fd::maximize`](crate::fd::maximize): its `xs`,
    /// with the values of the best labelling that it had found.
    pub fn best_labelling(&self) -> Option<&Term> {
        self.0.best.as_ref().map(|(_, labelling)| labelling)
    }

    /// The cost of the [`best_labelling`](Self::best_labelling).
    pub fn best_cost(&self) -> Option<i64> {
        self.0.best.as_ref().map(|&(cost, _)| cost)
    }

    pub(crate) fn with_best(mut self, best: Option<(i64, Term)>) -> Self {
        if let Some((cost, _)) = &best {
            self.0.message += &format!("; the best labelling so far, which `best_labelling` gives, has cost {cost}");
        }
        self.0.best = best;
        self
    }

    /// Blames `site`, unless a more exact place is blamed already.
    pub(crate) fn at(mut self, site: &Site) -> Self {
        self.0.site.get_or_insert(*site);
        self
    }

    /// Names the logic variable whose value was at fault.
    pub(crate) fn about(mut self, variable: &str) -> Self {
        self.0.message = format!("`{variable}`: {}", self.0.message);
        self
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    /// An error of the same kind at the same site, which holds nothing else but `message`.
    pub(crate) fn reworded(&self, message: String) -> Self {
        Self(Box::new(Details { message, best: None, source: None, ..*self.0 }))
    }

    /// Says what to do about it.
    pub(crate) fn advising(mut self, advice: &str) -> Self {
        self.0.message += &format!("; {advice}");
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)?;
        self.0.site.map_or(Ok(()), |site| write!(f, " ({site})"))
    }
}

// `main` and `unwrap` print with `Debug`, so it has to read well too. They do not look for a source.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())?;
        self.0.source.as_ref().map_or(Ok(()), |source| write!(f, ": {source}"))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.source.as_deref()?)
    }
}

/// A place in the user's source.
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// The relation that holds it; empty in a query or a plain function.
    pub relation: &'static str,
    /// As `file!()` gives it.
    pub file: &'static str,
    /// As `line!()` gives it.
    pub line: u32,
    /// The logic variables that the goal here works on.
    pub variables: &'static [&'static str],
}

impl Site {
    /// The site of a relation that is written in Rust.
    pub(crate) const fn builtin(relation: &'static str) -> Self {
        Self { relation, file: "", line: 0, variables: &[] }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.relation, self.file) {
            (relation, "") => write!(f, "in `{relation}`"),
            ("", file) => write!(f, "at {file}:{}", self.line),
            (relation, file) => write!(f, "in `{relation}` at {file}:{}", self.line),
        }
    }
}
