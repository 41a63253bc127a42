//! The answers that a run of a [`distinct`](super::Query::distinct) query has given.

use super::{Answer, Request};
use crate::constraints::Reified;
use crate::machine::Limits;
use crate::term::{Error, SeededMap};

pub(super) struct Seen {
    answers: SeededMap<Answer, ()>,
    /// Whether the caller gets only the terms, so that constraints do not tell answers apart.
    is_typed: bool,
    bytes: usize,
}

impl Seen {
    /// An empty set, if `request` wants one.
    #[inline]
    pub(super) fn of(request: &Request) -> Option<Box<Self>> {
        let is_typed: bool = request.needs_proof;
        request.is_distinct.then(|| Box::new(Self { answers: SeededMap::default(), is_typed, bytes: 0 }))
    }

    /// Adds `answer`, and says whether it is new. The set may take as much memory as the run.
    pub(super) fn insert(&mut self, answer: &Reified, limits: &Limits) -> Result<bool, Error> {
        let mut key: Reified = answer.clone();
        // An answer that rests on a waiting call is an error, and must not stand for the same term with a proof.
        if self.is_typed && !key.is_provisional() {
            key.constraints = Vec::new();
        }
        if self.answers.insert(Answer(key), ()).is_some() {
            return Ok(false);
        }
        // The table grows by doubling.
        self.bytes += 2 * size_of::<Answer>() + answer.bytes;
        if self.bytes > limits.max_memory { Err(limits.out_of_memory()) } else { Ok(true) }
    }
}
