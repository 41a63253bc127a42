//! One table that belongs to no run.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use super::key::hash_key;
use super::packed::Packed;
use crate::facts::{Db, RelationVersion};
use crate::machine::Word;
use crate::search::Body;

/// What its places in the cache's lists, and the headers of its allocations, are taken to weigh.
const OVERHEAD_BYTES: usize = 160;

pub(super) struct Kept {
    pub(super) relation: &'static Body,
    pub(super) key: Box<[Word]>,
    /// Where the trie has it: at the hash of its key, or else at [`Self::hash_beside`] the table that is there.
    pub(super) hash: u64,
    /// The fact relations that it depends on.
    pub(super) read: Arc<[RelationVersion]>,
    pub(super) answers: Packed,
    /// If there may be more answers, the time that the producer took for these.
    pub(super) unfinished: Option<u64>,
    /// The timestamp of the latest run to read it.
    pub(super) used: AtomicU64,
    /// The timestamp that the cache has filed it under.
    pub(super) filed: AtomicU64,
}

impl Kept {
    pub(super) const EMPTY_BYTES: usize = OVERHEAD_BYTES + size_of::<Self>();

    /// Whether it holds for a query with this database.
    #[inline]
    pub(super) fn fits(&self, db: Option<&Db>) -> bool {
        self.read.iter().all(|version| db.is_some_and(|db| version.is_in(db)))
    }

    /// Where the table is that has this one's key, and read the same relations of `db`.
    pub(super) fn hash_beside(&self, db: &Db) -> u64 {
        let versions = self.read.iter().map(|version| hash_key(&version.addresses_in(db).map(Word)));
        // A sum, since runs read the relations in different orders.
        hash_key(&[Word(self.hash), Word(versions.fold(0, u64::wrapping_add))])
    }

    pub(super) fn read_the_relations_of(&self, other: &Self) -> bool {
        let is_shared =
            |ours: &RelationVersion| other.read.iter().any(|theirs| std::ptr::eq(ours.relation, theirs.relation));
        self.read.len() == other.read.len() && self.read.iter().all(is_shared)
    }

    /// Whether no database can have its facts again.
    pub(super) fn is_stale(&self) -> bool {
        self.read.iter().any(RelationVersion::is_gone)
    }

    /// Orders the tables of one call by how much they tell.
    pub(super) fn progress(&self) -> (bool, usize) {
        (self.unfinished.is_none(), self.answers.len())
    }

    pub(super) fn bytes(&self) -> usize {
        Self::EMPTY_BYTES + size_of_val(&*self.key) + size_of_val(&*self.read) + self.answers.bytes()
    }
}
