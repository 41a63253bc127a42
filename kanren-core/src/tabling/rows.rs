//! The answers of one table: a set of rows of equal width, in the order in which they were found.

use std::hash::{BuildHasher, Hasher};

use hashbrown::HashTable;

use crate::machine::{Word, tag};
use crate::term::Seed;

/// Up to this many rows are searched one by one, which spares most tables an index.
const UNINDEXED: u32 = 8;

pub(super) struct Rows {
    width: u32,
    count: u32,
    cells: Vec<Word>,
    index: HashTable<Block>,
    seed: Seed,
}

/// The rows that differ only in five bits of their last cell, such as `(a, 0)` to `(a, 31)`. Values tend to come in
/// runs, and then one entry stands for many rows and the index fits in the cache.
struct Block {
    /// The number of one such row, to compare others with.
    first_row: u32,
    /// For each of the 32 values of those five bits, whether that row is there.
    members: u32,
}

#[inline(always)]
pub(super) fn hash(seed: Seed, words: impl IntoIterator<Item = Word>) -> u64 {
    let mut hasher = seed.build_hasher();
    words.into_iter().for_each(|word| hasher.write_u64(word.0));
    hasher.finish()
}

/// Where in a word the five bits start that change fastest: an integer's lowest, above the tag; those of a text's last
/// byte; or the lowest of an index into the store, which is the upper half of the word.
#[inline(always)]
fn shift(last: Word) -> usize {
    match last.tag() {
        tag::INT => 4,
        tag::TEXT => {
            let (_, length, _) = last.as_text();
            8 * length.max(1)
        }
        _ => 32,
    }
}

/// A row without its last cell, and that cell.
#[inline(always)]
fn split(row: &[Word]) -> (&[Word], Word) {
    (&row[..row.len() - 1], row[row.len() - 1])
}

#[inline(always)]
fn hash_block(seed: Seed, row: &[Word]) -> u64 {
    let (others, last) = split(row);
    hash(seed, others.iter().copied().chain([Word(last.0 & !(31 << shift(last)))]))
}

impl Rows {
    pub(super) fn new(width: usize) -> Self {
        Self { width: width as u32, count: 0, cells: Vec::new(), index: HashTable::new(), seed: Seed::default() }
    }

    pub(super) fn width(&self) -> usize {
        self.width as usize
    }

    #[inline]
    pub(super) fn len(&self) -> usize {
        self.count as usize
    }

    #[inline]
    pub(super) fn get(&self, at: usize) -> &[Word] {
        &self.cells[at * self.width as usize..][..self.width as usize]
    }

    /// Adds `row`, and to `bytes` the memory that this takes; `false` if it was there already. Given an array, this
    /// compiles to code without loops.
    #[inline(always)]
    pub(super) fn insert(&mut self, row: &(impl AsRef<[Word]> + ?Sized), bytes: &mut usize) -> bool {
        if self.count < UNINDEXED {
            return self.insert_among_few(row.as_ref(), bytes);
        }
        let is_new = self.enter(row, self.count, bytes);
        if is_new {
            self.push(row.as_ref(), bytes);
        }
        is_new
    }

    #[inline(never)]
    fn insert_among_few(&mut self, row: &[Word], bytes: &mut usize) -> bool {
        if (0..self.len()).any(|at| self.get(at) == row) {
            return false;
        }
        self.push(row, bytes);
        if self.count == UNINDEXED {
            for at in 0..self.count {
                let row = self.get(at as usize).to_vec();
                self.enter(&row, at, bytes);
            }
        }
        true
    }

    /// Enters `row` in the index as number `at`; `false` if it was there already.
    #[inline(always)]
    fn enter(&mut self, row: &(impl AsRef<[Word]> + ?Sized), at: u32, bytes: &mut usize) -> bool {
        let ((_, last), code) = (split(row.as_ref()), hash_block(self.seed, row.as_ref()));
        let (bit, common) = (1 << (last.0 >> shift(last) & 31), !(31 << shift(last)));
        let is_its_block = |block: &Block| {
            let row = row.as_ref();
            let (its_others, its_last) = split(&self.cells[block.first_row as usize * row.len()..][..row.len()]);
            (its_last.0 ^ last.0) & common == 0 && its_others == &row[..row.len() - 1]
        };
        if let Some(block) = self.index.find_mut(code, is_its_block) {
            let known = block.members;
            block.members |= bit;
            return known & bit == 0;
        }
        self.add_block(code, Block { first_row: at, members: bit }, bytes);
        true
    }

    #[inline(never)]
    fn add_block(&mut self, code: u64, block: Block, bytes: &mut usize) {
        let (before, width) = (self.bytes(), self.width as usize);
        let rehash = |block: &Block| hash_block(self.seed, &self.cells[block.first_row as usize * width..][..width]);
        self.index.insert_unique(code, block, rehash);
        *bytes += self.bytes() - before;
    }

    /// Adds `row` without looking for it. This skips the index, so other modules must not mix it with `insert`.
    #[inline(always)]
    pub(super) fn push(&mut self, row: &[Word], bytes: &mut usize) {
        let before = self.cells.capacity();
        self.cells.extend_from_slice(row);
        self.count += 1;
        *bytes += size_of::<Word>() * (self.cells.capacity() - before);
    }

    /// Frees what only [`insert`](Self::insert) needs.
    pub(super) fn seal(&mut self) {
        self.index = HashTable::new();
        self.cells.shrink_to_fit();
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Word>() * self.cells.capacity() + (size_of::<Block>() + 1) * self.index.capacity()
    }
}
