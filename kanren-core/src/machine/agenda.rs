//! The work that a propagation of integer constraints has yet to do.

use std::collections::VecDeque;

use super::Word;

/// It is empty between steps, so the collector need not see it.
#[derive(Default)]
pub(crate) struct Agenda {
    pub(crate) running: bool,
    /// The records of variables that have one value left.
    pub(crate) fixed: Vec<Word>,
    pub(crate) cheap: VecDeque<Word>,
    /// Propagators that run only when no cheap one is left.
    pub(crate) costly: VecDeque<Word>,
    /// How many propagators have run since one last made real progress.
    pub(crate) idle_runs: u32,
}
