//! Switches for tests.

use super::Query;

/// No setting changes the answers or their order.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tuning {
    /// How many steps a branch may run ahead; zero is the book's plain search.
    pub run_ahead: Option<u64>,
    /// Runs the collector between all steps, and splits a parallel search every few.
    pub collect_every_step: bool,
    /// Interprets each body as it was written, which switches off all that the macros optimise.
    pub interpreted: bool,
    /// How many steps the trials of an explanation's edits may take together.
    pub trial_steps: Option<u64>,
}

impl Tuning {
    /// `query` under these settings.
    pub fn apply<T>(self, query: &Query<T>) -> Query<T> {
        let mut query = query.clone();
        query.request.tuning = self;
        query
    }
}
