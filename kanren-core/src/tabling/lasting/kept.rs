//! One table that belongs to no run.

use std::sync::atomic::AtomicU64;
use std::sync::{Arc, OnceLock};

use super::packed::Packed;
use super::sieve::{Sieve, WORTH_SIEVING};
use crate::facts::{Db, Edition};
use crate::machine::Word;
use crate::search::Body;

/// What its places in the shelf's lists, and the headers of its allocations, are taken to weigh.
const OVERHEAD_BYTES: usize = 160;

pub(super) struct Kept {
    pub(super) relation: &'static Body,
    pub(super) key: Box<[Word]>,
    pub(super) hash: u64,
    /// The fact relations that it depends on.
    pub(super) read: Arc<[Edition]>,
    pub(super) answers: Packed,
    /// Made when it is first needed.
    pub(super) sieve: OnceLock<Option<Sieve>>,
    /// If there may be more answers, the time that the producer took for these.
    pub(super) unfinished: Option<u64>,
    /// The ticket of the latest run to read it.
    pub(super) used: AtomicU64,
    /// The ticket that the shelf has filed it under.
    pub(super) filed: AtomicU64,
}

impl Kept {
    /// Whether it holds for a query with this database.
    #[inline]
    pub(super) fn fits(&self, db: Option<&Db>) -> bool {
        self.read.iter().all(|edition| db.is_some_and(|db| edition.is_in(db)))
    }

    /// Orders the tables of one call by how much they tell.
    pub(super) fn progress(&self) -> (bool, usize) {
        (self.unfinished.is_none(), self.answers.len())
    }

    pub(super) fn bytes(&self) -> usize {
        let sieve: usize = if self.answers.len() < WORTH_SIEVING { 0 } else { size_of::<Word>() * self.answers.len() };
        OVERHEAD_BYTES
            + sieve
            + size_of::<Self>()
            + size_of_val(&*self.key)
            + size_of_val(&*self.read)
            + self.answers.bytes()
    }
}
