//! A map from a hash to the ends of a chain of rows, whose clones share all that neither has changed.
//!
//! It is a trie on the high bits of the hash, with small open-addressed tables for leaves. The trie is small enough to
//! stay in the cache, so a lookup misses it about once, and growth never rehashes more than one leaf.

use std::sync::Arc;

use super::Row;

const BITS: u32 = 4;
const FANOUT: usize = 1 << BITS;
/// A leaf that would need more slots splits. A leaf six levels down has only 256 hashes to hold, so it never does.
const MAX_SLOTS: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Chain {
    pub(super) hash: u32,
    pub(super) first: Row,
    pub(super) last: Row,
}

const VACANT: Chain = Chain { hash: 0, first: Row::MAX, last: Row::MAX };

impl Chain {
    #[inline]
    fn is_vacant(&self) -> bool {
        self.first == VACANT.first
    }
}

#[derive(Clone)]
pub(super) enum Chains {
    Branch(Arc<[Chains; FANOUT]>),
    /// A power of two of slots, at least one of them vacant.
    Leaf {
        len: u16,
        slots: Arc<[Chain]>,
    },
}

impl Chains {
    pub(super) fn new() -> Self {
        Self::leaf(&[])
    }

    fn leaf(chains: &[Chain]) -> Self {
        let len = chains.len();
        let mut slots: Arc<[Chain]> = std::iter::repeat_n(VACANT, (len * 3 / 2 + 2).next_power_of_two()).collect();
        let new = Arc::make_mut(&mut slots);
        for chain in chains {
            new[probe(new, chain.hash)] = *chain;
        }
        Self::Leaf { len: len as u16, slots }
    }

    #[inline]
    pub(super) fn get(&self, hash: u32) -> Option<Chain> {
        let (mut node, mut depth) = (self, 0);
        loop {
            match node {
                Self::Branch(children) => (node, depth) = (&children[child(hash, depth)], depth + 1),
                Self::Leaf { slots, .. } => return Some(slots[probe(slots, hash)]).filter(|slot| !slot.is_vacant()),
            }
        }
    }

    /// Makes `row` the last of its chain, and gives the row that was last. `None` if the chain is new.
    pub(super) fn append(&mut self, hash: u32, row: Row) -> Option<Row> {
        let (len, slots) = self.leaf_with_room(hash);
        let slot = &mut slots[probe(slots, hash)];
        if !slot.is_vacant() {
            return Some(std::mem::replace(&mut slot.last, row));
        }
        *slot = Chain { hash, first: row, last: row };
        *len += 1;
        None
    }

    /// The chain with this hash, which exists.
    pub(super) fn get_mut(&mut self, hash: u32) -> &mut Chain {
        let (_, slots) = self.leaf_with_room(hash);
        &mut slots[probe(slots, hash)]
    }

    /// Removes the chain with this hash, which exists.
    pub(super) fn remove(&mut self, hash: u32) {
        let (len, slots) = self.leaf_with_room(hash);
        let mut at = probe(slots, hash);
        slots[at] = VACANT;
        *len -= 1;
        // Probing stops at a vacant slot, so the chains that follow are entered again.
        loop {
            at = (at + 1) % slots.len();
            let chain = std::mem::replace(&mut slots[at], VACANT);
            if chain.is_vacant() {
                return;
            }
            slots[probe(slots, chain.hash)] = chain;
        }
    }

    /// The leaf for `hash`, unshared and less than three quarters full.
    fn leaf_with_room(&mut self, hash: u32) -> (&mut u16, &mut [Chain]) {
        let (mut node, mut depth) = (self, 0);
        loop {
            while let Self::Leaf { len, slots } = &*node
                && 4 * (usize::from(*len) + 1) > 3 * slots.len()
            {
                *node = Self::grown(slots, depth);
            }
            match node {
                Self::Branch(children) => (node, depth) = (&mut Arc::make_mut(children)[child(hash, depth)], depth + 1),
                Self::Leaf { len, slots } => return (len, Arc::make_mut(slots)),
            }
        }
    }

    /// A larger leaf with the same chains, or past [`MAX_SLOTS`], a branch.
    #[cold]
    fn grown(slots: &[Chain], depth: u32) -> Self {
        let chains: Vec<Chain> = slots.iter().copied().filter(|slot| !slot.is_vacant()).collect();
        if slots.len() < MAX_SLOTS {
            return Self::leaf(&chains);
        }
        let mut children: [Vec<Chain>; FANOUT] = [const { Vec::new() }; FANOUT];
        chains.iter().for_each(|chain| children[child(chain.hash, depth)].push(*chain));
        Self::Branch(Arc::new(std::array::from_fn(|at| Self::leaf(&children[at]))))
    }
}

/// Which child of a branch at `depth` has `hash`: the next [`BITS`] bits from the top.
#[inline]
fn child(hash: u32, depth: u32) -> usize {
    (hash << (BITS * depth) >> (u32::BITS - BITS)) as usize
}

/// The slot that holds `hash`, or else the vacant one where it belongs.
#[inline]
fn probe(slots: &[Chain], hash: u32) -> usize {
    let mask = slots.len() - 1;
    let mut at = hash as usize & mask;
    while slots[at].hash != hash && !slots[at].is_vacant() {
        at = (at + 1) & mask;
    }
    at
}
