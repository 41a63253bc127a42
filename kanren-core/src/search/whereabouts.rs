//! Which relation a search was in when a limit stopped it.
//!
//! A running search keeps no note of that. But its frames have their code, and a relation lists the code of its steps.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;

use super::{Body, Code, Frame, Search};
use crate::term::{Error, ErrorKind, lock};

/// How many of the nearest forks, frames and steps are looked at.
const LATEST: usize = 32;

/// Every relation that has run in this process.
static RELATIONS: Mutex<Vec<&'static Body>> = Mutex::new(Vec::new());

impl Body {
    /// The relation, with the code of all its steps.
    #[must_use]
    pub const fn with_steps(mut self, steps: &'static [Code]) -> Self {
        self.steps = steps;
        self
    }

    /// Called when a body is entered from Rust, as each is before any call site can jump to it.
    #[inline]
    pub(super) fn introduce(&'static self) {
        if !self.steps.is_empty() && !self.is_listed.load(Relaxed) {
            self.list();
        }
    }

    #[cold]
    fn list(&'static self) {
        let mut relations = lock(&RELATIONS);
        if !self.is_listed.swap(true, Relaxed) {
            relations.push(self);
        }
    }

    /// Whether it is a relation whose inside the user did not write.
    pub(crate) fn is_opaque(&self) -> bool {
        match self.outline {
            Some(outline) => outline.module.starts_with(concat!(env!("CARGO_CRATE_NAME"), "::")),
            None => self.is_relation(),
        }
    }
}

impl Search {
    /// `error`, which names the relation that ran last if it is a limit on steps or time. The user's own come first.
    #[cold]
    pub(crate) fn locate(&self, error: Error) -> Error {
        if !matches!(error.kind(), ErrorKind::StepLimit | ErrorKind::Timeout) {
            return error;
        }
        let relations = lock(&RELATIONS);
        let owner = |code: Code| {
            relations.iter().copied().find(|body| body.steps.iter().any(|&step| std::ptr::fn_addr_eq(step, code)))
        };
        let next = |&frame: &Frame| Some(self.open(frame).1).filter(|next| next.is_step());
        let callers = std::iter::successors(Some(self.cont).filter(|frame| frame.is_step()), next);
        let forks = self.tree.path.iter().rev().filter_map(|level| Some(level.right.branch()?.frame));
        let frames = forks.take(LATEST).chain(callers.take(LATEST)).map(|frame| self.open(frame).0);
        let latest = [self.code].into_iter().chain(frames).chain(self.codes.newest_first().take(LATEST));
        let of_routine = |routine: &u32| relations.iter().copied().find(|body| body.routine.get() == Some(routine));
        match self
            .routines
            .iter()
            .filter_map(of_routine)
            .chain(latest.filter_map(owner))
            .min_by_key(|body| body.is_opaque())
        {
            Some(body) => error.at(&body.site),
            None => error,
        }
    }
}
