//! A set of kept tables, by hash. A clone is O(1), and a change copies only the nodes on its path.
//!
//! One call may have a table for each of many databases. Only one of those that read the same relations is at the hash of
//! the call. It tells which relations to look at in a database, and their versions give the hash of that database's
//! table.

use std::sync::Arc;

use super::kept::Kept;
use crate::facts::Db;
use crate::machine::Word;

/// How many bits of the hash each level uses.
const BITS: u32 = 5;
/// A leaf with more tables than this is split, unless they are all for one call.
const LEAF: usize = 8;

#[derive(Clone)]
pub(super) enum Trie {
    /// Each table is beside its hash, which spares a search the cache misses.
    Leaf(Arc<[(u64, Arc<Kept>)]>),
    Branch(Arc<[Trie; 1 << BITS]>),
}

impl Default for Trie {
    fn default() -> Self {
        Self::Leaf(Arc::default())
    }
}

#[inline(always)]
fn child(hash: u64, depth: u32) -> usize {
    hash.rotate_right(BITS * depth) as usize % (1 << BITS)
}

impl Trie {
    /// The tables with this hash.
    #[inline]
    pub(super) fn get(&self, hash: u64) -> impl Iterator<Item = &Arc<Kept>> {
        let (mut node, mut depth) = (self, 0);
        loop {
            match node {
                Self::Branch(children) => (node, depth) = (&children[child(hash, depth)], depth + 1),
                Self::Leaf(tables) => return tables.iter().filter(move |it| it.0 == hash).map(|(_, kept)| kept),
            }
        }
    }

    /// A table for the call with this `key` and `hash` that holds for `db`.
    #[inline]
    pub(super) fn find(&self, key: &[Word], hash: u64, db: Option<&Db>) -> Option<&Arc<Kept>> {
        self.get(hash)
            .filter(|first| *first.key == *key)
            .find_map(|first| if first.fits(db) { Some(first) } else { self.find_beside(first, db?) })
    }

    #[inline(never)]
    fn find_beside(&self, first: &Kept, db: &Db) -> Option<&Arc<Kept>> {
        self.get(first.hash_beside(db)).find(|kept| kept.key == first.key && kept.fits(Some(db)))
    }

    pub(super) fn insert(&mut self, kept: Arc<Kept>) {
        self.change(kept.hash, |tables| tables.iter().cloned().chain([(kept.hash, kept)]).collect());
    }

    pub(super) fn remove(&mut self, kept: &Arc<Kept>) {
        self.change(kept.hash, |tables| {
            tables.iter().filter(|(_, other)| !Arc::ptr_eq(other, kept)).cloned().collect()
        });
    }

    /// Replaces the leaf for `hash`.
    fn change(&mut self, hash: u64, change: impl FnOnce(&[(u64, Arc<Kept>)]) -> Arc<[(u64, Arc<Kept>)]>) {
        let (mut node, mut depth) = (self, 0);
        loop {
            match node {
                Self::Leaf(tables) if tables.len() > LEAF && tables.iter().any(|it| it.0 != tables[0].0) => {
                    let part = |at| tables.iter().filter(|it| child(it.0, depth) == at).cloned().collect::<Vec<_>>();
                    let leaf = |part: Vec<_>| if part.is_empty() { Self::default() } else { Self::Leaf(part.into()) };
                    *node = Self::Branch(Arc::new(std::array::from_fn(|at| leaf(part(at)))));
                }
                Self::Leaf(tables) => return *tables = change(tables),
                Self::Branch(children) => (node, depth) = (&mut Arc::make_mut(children)[child(hash, depth)], depth + 1),
            }
        }
    }
}
