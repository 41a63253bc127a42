//! The iterator over a query's answers. It starts a run at the first `next`, and converts each answer to `T`.
//!
//! An error of the search ends the run. An error in converting one answer does not: the next answer can still be had.

use std::fmt;
use std::iter::FusedIterator;

use super::columns::Values;
use super::run::{Request, Run};
use super::{Columns, Conversion};
use crate::term::Error;

/// The answers of one run of a [`Query`](crate::Query), found as they are asked for.
#[must_use = "iterators are lazy"]
pub struct Answers<T> {
    /// A copy of the query's, whose `at_most` counts down.
    request: Request,
    conversion: Conversion<T>,
    /// Whether the caller is `to_vec`, which keeps every answer. The answers then count toward the memory limit.
    is_collecting: bool,
    collected_bytes: usize,
    state: State,
}

enum State {
    Unstarted,
    Sequential(Run),
    #[cfg(feature = "parallel")]
    Parallel(super::parallel::ParallelRun),
    Ended,
}

impl State {
    /// `wants_all` says that every answer will be asked for, so the search may run far ahead.
    fn start(request: &Request, wants_all: bool) -> Self {
        #[cfg(feature = "parallel")]
        if request.parallel {
            return Self::Parallel(super::parallel::ParallelRun::start(request, wants_all));
        }
        Self::Sequential(Run::start(request, wants_all))
    }

    fn next(&mut self, request: &Request) -> Result<Option<Values>, Error> {
        match self {
            // Repeats are found by comparing reified answers, so a distinct query cannot use `Values::Atoms`.
            Self::Sequential(run) if request.is_distinct => Ok(run.next()?.map(Values::Reified)),
            Self::Sequential(run) => run.next_values(request.site.variables.len()),
            #[cfg(feature = "parallel")]
            Self::Parallel(run) => Ok(run.next()?.map(Values::Reified)),
            Self::Unstarted | Self::Ended => Ok(None),
        }
    }
}

impl<T> Answers<T> {
    pub(super) fn new(request: Request, conversion: Conversion<T>, is_collecting: bool) -> Self {
        Self { request, conversion, is_collecting, collected_bytes: 0, state: State::Unstarted }
    }
}

impl<T> Iterator for Answers<T> {
    type Item = Result<T, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        // The run is put back only after an answer, so an error or a panic in the search ends it.
        let mut run = match std::mem::replace(&mut self.state, State::Ended) {
            _ if self.request.at_most == Some(0) => return None,
            State::Unstarted => State::start(&self.request, self.is_collecting && self.request.at_most.is_none()),
            started => started,
        };
        let values = match run.next(&self.request).transpose()? {
            Ok(values) => values,
            Err(error) => return Some(Err(error)),
        };
        if self.is_collecting {
            self.collected_bytes += size_of::<T>() + values.bytes(self.request.site.variables.len());
            if self.collected_bytes > self.request.limits.max_memory {
                return Some(Err(self.request.limits.out_of_memory()));
            }
        }
        self.request.at_most = self.request.at_most.map(|count| count - 1);
        if self.request.at_most != Some(0) {
            self.state = run;
        }
        Some((self.conversion)(Columns { values, site: self.request.site }))
    }
}

impl<T> FusedIterator for Answers<T> {}

impl<T> fmt::Debug for Answers<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Answers({})", self.request.site)
    }
}
