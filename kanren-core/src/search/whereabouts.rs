//! Which relation a search was in when a limit stopped it. Each call notes its callee, and old notes are forgotten.

use super::{Body, Search};
use crate::term::{Error, ErrorKind};

/// A call is remembered for at least this many steps, and for about twice as many at most.
const PERIOD: u64 = 512;

/// Who wrote the inside of a body.
#[derive(Clone, Copy)]
pub(super) enum Author {
    User,
    Library,
    /// The body is not a relation, or takes a single step, so no limit names it.
    Nobody,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Whereabouts {
    /// For each [`Author`], the body that was called last in this period.
    recent: [Option<&'static Body>; 3],
    /// The same for the period before.
    earlier: [Option<&'static Body>; 3],
    period_start: u64,
}

impl Whereabouts {
    /// Forgets the calls that are too old, at step `now`, to be the cause of a limit.
    pub(super) fn age(&mut self, now: u64) {
        if now >= self.period_start + PERIOD {
            (self.earlier, self.period_start) = (std::mem::take(&mut self.recent), now);
        }
    }

    fn latest_by(&self, author: Author) -> Option<&'static Body> {
        self.recent[author as usize].or(self.earlier[author as usize])
    }
}

impl Search {
    /// Notes a call. A relation that loops on itself notes one at the start of each step.
    #[inline(always)]
    pub fn note_call(&mut self, callee: &'static Body) {
        self.whereabouts.recent[callee.author as usize] = Some(callee);
    }

    /// If `error` is a limit on steps or time, adds the relation that was called last. The user's own relations come
    /// first.
    #[cold]
    pub(crate) fn locate(&self, error: Error) -> Error {
        let relation = self.whereabouts.latest_by(Author::User).or(self.whereabouts.latest_by(Author::Library));
        match relation {
            Some(relation) if matches!(error.kind(), ErrorKind::StepLimit | ErrorKind::Timeout) => {
                error.at(&relation.site)
            }
            _ => error,
        }
    }
}
