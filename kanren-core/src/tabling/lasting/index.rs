//! A hash index on some columns of a kept table's ground answers, for `general`.
//!
//! Answers are in postfix order and calls in prefix, so both are hashed by *digest*: an atom is its own, and that of a
//! compound is a hash of its key and its fields' digests. Unification then sorts out the collisions.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use super::general::Shape;
use super::key::hash_key;
use super::packed::{Packed, Unpacker};
use super::trace::Weight;
use crate::machine::Word;
use crate::tabling::store::is_atom;

/// How many answers are indexed between two looks at the limits.
const POLL: usize = 1024;
const END: u32 = u32::MAX;

pub(super) struct Index {
    /// Which values of an answer are hashed.
    columns: Shape,
    /// The latest entry of each hash chain, or `END`.
    chains: Vec<u32>,
    /// For each answer, where it starts and the entry before it on its chain.
    entries: Vec<(u32, u32)>,
    /// Counts the index toward the cache's memory while it lives.
    _weight: Weight,
}

fn digest(compound: Word, fields: &[Word]) -> Word {
    Word(hash_key(&[compound.key().unit(), Word(hash_key(fields))]))
}

/// The digest of a ground term whose nodes each come before their fields.
fn digest_of_column(words: &[Word]) -> Word {
    let mut stack: Vec<Word> = Vec::new();
    for &word in words.iter().rev() {
        let arity: usize = if is_atom(word) { 0 } else { word.arity() };
        let fields: Vec<Word> = stack.drain(stack.len() - arity..).rev().collect();
        stack.push(if arity == 0 { word } else { digest(word, &fields) });
    }
    stack[0]
}

impl Index {
    /// `None` if there are too many answers, or the run no longer `has_time`.
    pub(super) fn new(
        answers: &Packed,
        columns: Shape,
        total: &Arc<AtomicUsize>,
        has_time: impl Fn() -> bool,
    ) -> Option<Self> {
        let count: usize = answers.len();
        let _weight: Weight = Weight::new(total, 3 * size_of::<u32>() * count);
        let mut index = Self { columns, chains: vec![END; count], entries: Vec::with_capacity(count), _weight };
        let (mut unpacker, mut cursor, mut digests) = (Unpacker::default(), 0, Vec::new());
        for entry in 0..count {
            let start: u32 = u32::try_from(cursor).ok()?;
            if (entry + 1).is_multiple_of(POLL) && !has_time() {
                return None;
            }
            unpacker.take(answers, &mut cursor);
            digests.clear();
            digests.extend(index.chosen(unpacker.evaluate(digest)));
            let chain: usize = index.chain(&digests);
            index.entries.push((start, std::mem::replace(&mut index.chains[chain], entry as u32)));
        }
        Some(index)
    }

    /// The items of `row` in the index's columns.
    fn chosen<'a, T: Copy>(&self, row: &'a [T]) -> impl Iterator<Item = T> + use<'a, T> {
        let columns: Shape = self.columns;
        row.iter().enumerate().filter(move |&(at, _)| columns >> at & 1 == 1).map(|(_, &value)| value)
    }

    fn chain(&self, digests: &[Word]) -> usize {
        hash_key(digests) as usize % self.chains.len()
    }

    /// The first entry that may match `values`, which are written as in a call's key.
    pub(super) fn first(&self, values: &[&[Word]]) -> Option<usize> {
        let digests: Vec<Word> = self.chosen(values).map(digest_of_column).collect();
        Some(self.chains[self.chain(&digests)]).filter(|&entry| entry != END).map(|entry| entry as usize)
    }

    /// Where the answer of `entry` starts, and the next entry.
    pub(super) fn entry(&self, entry: usize) -> (usize, Option<usize>) {
        let (cursor, next) = self.entries[entry];
        (cursor as usize, (next != END).then_some(next as usize))
    }
}
