//! Where the work went.

use std::fmt;

use super::layout::{counted, grouped, table};
use crate::term::Error;

/// What each relation did in one run of a query. It prints as a table.
///
/// A relation of the library counts with all that it calls.
///
/// ```
/// use kanren_core::prelude::*;
///
/// let profile = run!(|q| { membero(q, [1, 2, 3]); appendo([q], [], [2]) }).profile();
/// let appendo = profile.relations().iter().find(|usage| usage.name() == "appendo").unwrap();
/// assert_eq!((appendo.calls(), appendo.answers(), appendo.failures()), (3, 1, 2));
/// ```
#[derive(Clone, Debug)]
pub struct Profile {
    pub(crate) relations: Vec<Usage>,
    pub(crate) steps: u64,
    pub(crate) answers: u64,
    pub(crate) error: Option<Error>,
}

impl Profile {
    /// The relations that were called, those with the most steps first.
    pub fn relations(&self) -> &[Usage] {
        &self.relations
    }

    /// The steps of the whole run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// How many answers the query gave.
    pub fn answers(&self) -> u64 {
        self.answers
    }

    /// The limit or other error that ended the run, if one did.
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }
}

/// What one relation, or one plain function, did.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub(crate) name: &'static str,
    pub(crate) file: &'static str,
    pub(crate) line: u32,
    pub(crate) calls: u64,
    pub(crate) answers: u64,
    pub(crate) failures: u64,
    pub(crate) steps: u64,
}

impl Usage {
    /// The name of the relation.
    pub fn name(&self) -> &str {
        self.name
    }

    /// The file and line of its definition, unless it is the library's.
    pub fn location(&self) -> Option<(&str, u32)> {
        (!self.file.is_empty()).then_some((self.file, self.line))
    }

    /// How often it was called.
    pub fn calls(&self) -> u64 {
        self.calls
    }

    /// How many answers those calls gave. An [`Explanation`](crate::Explanation) does not count these.
    pub fn answers(&self) -> u64 {
        self.answers
    }

    /// How many of the calls ended without an answer. An [`Explanation`](crate::Explanation) does not count these.
    ///
    /// Under a tabled relation a call may get its answers later, so there only facts and the library count as failing.
    pub fn failures(&self) -> u64 {
        self.failures
    }

    /// The steps that its own goals took, without those of the relations that it called.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Its definition's `file:line`, or nothing.
    pub(crate) fn defined_at(&self) -> String {
        self.location().map(|(file, line)| format!("{file}:{line}")).unwrap_or_default()
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["relation", "calls", "answers", "failures", "steps", "defined at"];
        let mut rows: Vec<Vec<String>> = vec![header.iter().map(|&name| name.to_owned()).collect()];
        for usage @ &Usage { name, calls, answers, failures, steps, .. } in &self.relations {
            let counts = vec![grouped(calls), grouped(answers), grouped(failures), grouped(steps)];
            rows.push([vec![name.to_owned()], counts, vec![usage.defined_at()]].concat());
        }
        for line in table(rows) {
            writeln!(f, "{line}")?;
        }
        write!(f, "{} in {}", counted(self.answers, "answer"), counted(self.steps, "step"))?;
        self.error.as_ref().map_or(Ok(()), |error| write!(f, ", then: {error}"))
    }
}
