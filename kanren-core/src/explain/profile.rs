//! Where the work went.

use std::cmp::Reverse;
use std::fmt;

use rustc_hash::FxHashMap;

use super::print::{counted, grouped, table};
use crate::search::Body;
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
    pub(super) relations: Vec<Usage>,
    pub(super) steps: u64,
    pub(super) answers: u64,
    pub(super) error: Option<Error>,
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
    name: &'static str,
    file: &'static str,
    line: u32,
    pub(super) calls: u64,
    pub(super) answers: u64,
    pub(super) failures: u64,
    pub(super) steps: u64,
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

    /// How many answers those calls gave. An [`Explanation`](super::Explanation) does not count these.
    pub fn answers(&self) -> u64 {
        self.answers
    }

    /// How many of the calls ended without an answer. An [`Explanation`](super::Explanation) does not count these.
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
    pub(super) fn place(&self) -> String {
        self.location().map(|(file, line)| format!("{file}:{line}")).unwrap_or_default()
    }
}

/// The counts of a run that is going on.
#[derive(Default)]
pub(super) struct Tally {
    pub(super) rows: Vec<Usage>,
    /// By name and the address of the body. A plain function may give any body, so it goes by its name alone.
    positions: FxHashMap<(&'static str, usize), usize>,
    /// The relation whose goal is running, and since when.
    running: Option<usize>,
    since: u64,
}

impl Tally {
    /// The row for the relation or function `name`, which gave `body`.
    pub(super) fn row(&mut self, name: &'static str, body: &'static Body, is_own: bool) -> usize {
        let address = if is_own { std::ptr::from_ref(body).addr() } else { 0 };
        *self.positions.entry((name, address)).or_insert_with(|| {
            let is_users = if is_own { body.is_fact_relation() || !body.is_opaque() } else { !body.is_relation() };
            let (file, line) = if is_users { (body.site.file, body.site.line) } else { ("", 0) };
            self.rows.push(Usage { name, file, line, ..Usage::default() });
            self.rows.len() - 1
        })
    }

    /// Charges the steps up to `clock` to the relation that was running, and those from then on to `relation`.
    pub(super) fn switch_to(&mut self, relation: Option<usize>, clock: u64) {
        if let Some(running) = std::mem::replace(&mut self.running, relation) {
            self.rows[running].steps += clock.saturating_sub(self.since);
        }
        self.since = self.since.max(clock);
    }

    pub(super) fn finish(mut self, clock: u64) -> Vec<Usage> {
        self.switch_to(None, clock);
        self.rows.sort_by_key(|row| (Reverse(row.steps), Reverse(row.calls)));
        self.rows
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = ["relation", "calls", "answers", "failures", "steps", "defined at"].map(str::to_owned);
        let row = |usage: &Usage| {
            let [calls, answers, failures, steps] =
                [usage.calls, usage.answers, usage.failures, usage.steps].map(grouped);
            [usage.name.to_owned(), calls, answers, failures, steps, usage.place()]
        };
        for line in table([header].into_iter().chain(self.relations.iter().map(row))) {
            writeln!(f, "{line}")?;
        }
        write!(f, "{} in {}", counted(self.answers, "answer"), counted(self.steps, "step"))?;
        self.error.as_ref().map_or(Ok(()), |error| write!(f, ", then: {error}"))
    }
}
