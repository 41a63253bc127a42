//! The answers of one table: a set of rows of equal width, in the order in which they were found.

use std::hash::Hasher;

use hashbrown::HashTable;
use rustc_hash::FxHasher;

use crate::machine::Word;

/// Up to this many rows are searched one by one, which spares most tables an index.
const UNINDEXED: usize = 8;

pub(super) struct Rows {
    width: u32,
    count: u32,
    cells: Vec<Word>,
    index: HashTable<u32>,
}

#[inline]
pub(super) fn hash(seed: usize, words: &[Word]) -> u64 {
    let mut hasher = FxHasher::with_seed(seed);
    words.iter().for_each(|word| hasher.write_u64(word.0));
    hasher.finish()
}

/// As `==` on slices of one length, without the call of `memcmp`.
#[inline(always)]
fn are_equal(left: &[Word], right: &[Word]) -> bool {
    left.iter().zip(right).all(|(left, right)| left == right)
}

impl Rows {
    pub(super) fn new(width: usize) -> Self {
        Self { width: width as u32, count: 0, cells: Vec::new(), index: HashTable::new() }
    }

    #[inline]
    pub(super) fn width(&self) -> usize {
        self.width as usize
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub(super) fn get(&self, at: usize) -> &[Word] {
        &self.cells[at * self.width()..][..self.width()]
    }

    /// Adds `row`; `false` if it was there already.
    #[inline]
    pub(super) fn insert(&mut self, row: &[Word]) -> bool {
        let (cells, width) = (&self.cells, row.len());
        let row_at = |at: &u32| &cells[*at as usize * width..][..width];
        if self.len() < UNINDEXED {
            if (0..self.count).any(|at| are_equal(row_at(&at), row)) {
                return false;
            }
        } else {
            let code = hash(0, row);
            if self.index.len() == self.index.capacity() {
                // Reading the rows in order is far kinder to the cache than rehashing them in the index's order.
                self.index = HashTable::with_capacity(2 * self.count as usize);
                for at in 0..self.count {
                    self.index.insert_unique(hash(0, row_at(&at)), at, |at| hash(0, row_at(at)));
                }
            }
            if self.index.find(code, |at| are_equal(row_at(at), row)).is_some() {
                return false;
            }
            self.index.insert_unique(code, self.count, |at| hash(0, row_at(at)));
        }
        self.cells.extend(row.iter().copied());
        self.count += 1;
        true
    }

    /// Frees what only [`insert`](Self::insert) needs.
    pub(super) fn seal(&mut self) {
        self.index = HashTable::new();
        self.cells.shrink_to_fit();
    }

    #[inline]
    pub(super) fn bytes(&self) -> usize {
        size_of::<Word>() * self.cells.capacity() + (size_of::<u32>() + 1) * self.index.capacity()
    }
}
