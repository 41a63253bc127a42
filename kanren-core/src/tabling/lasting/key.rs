//! A call written out in words that mean the same in every run: the *key* that a kept table is found by.

use crate::machine::{Heap, Word, tag};
use crate::search::Body;
use crate::tabling::rows::hash;
use crate::tabling::store::is_atom;
use crate::term::Seed;

/// How many words the keys of a run may take, and how many more for each call. A run's own tables share the parts of
/// their arguments and keys cannot, so without a bound a recursion down a long list would be quadratic.
const FIRST_CREDIT: usize = 1 << 16;
const CREDIT_PER_CALL: usize = 64;

/// How many words of a key come before the arguments.
pub(super) const HEADER: usize = 2;

/// The key of a run's latest tabled call. Each call overwrites it.
pub(super) struct Key {
    /// The number of the run's search strategy, since a table serves only under the same one.
    pub(super) strategy: u8,
    /// The strategy and the relation, and then the arguments in prefix order. Empty if the call was too large.
    pub(super) words: Vec<Word>,
    /// The call's variables, in order of appearance.
    pub(super) variables: Vec<Word>,
    /// The fields that are yet to be written, and how much more the run may spend on keys.
    pending: Vec<Word>,
    credit: usize,
}

impl Key {
    pub(super) fn new(strategy: u8) -> Self {
        let words: Vec<Word> = Vec::with_capacity(16);
        Self { strategy, words, variables: Vec::new(), pending: Vec::new(), credit: FIRST_CREDIT }
    }

    /// Writes the call of `relation` on the tuple `arguments`; `false`, and no words, if it is too large.
    #[inline]
    pub(super) fn write(&mut self, heap: &Heap, relation: &'static Body, arguments: Word) -> bool {
        self.words.clear();
        self.words.extend([Word::small(self.strategy.into()), Word(std::ptr::from_ref(relation).addr() as u64)]);
        self.variables.clear();
        self.credit += CREDIT_PER_CALL;
        let is_whole = heap.all_fields(arguments).iter().all(|&argument| self.write_term(heap, argument).is_some());
        if !is_whole {
            self.pending.clear();
            self.words.clear();
        }
        is_whole
    }

    /// `None` if the credit runs out.
    #[inline(always)]
    fn write_term(&mut self, heap: &Heap, mut word: Word) -> Option<()> {
        loop {
            word = heap.walk(word);
            if is_atom(word) {
                self.words.push(word);
            } else if word.is_var() {
                // The search among the variables costs too.
                self.credit = self.credit.checked_sub(self.variables.len() / 8)?;
                let number = self.variables.iter().position(|&known| known == word).unwrap_or_else(|| {
                    self.variables.push(word);
                    self.variables.len() - 1
                });
                self.words.push(Word::pointer(tag::VAR, number));
            } else {
                self.credit = self.credit.checked_sub(word.arity())?;
                self.words.push(word.key().unit());
                let fields = heap.all_fields(word);
                let atoms = fields.iter().take_while(|&&field| is_atom(field)).count();
                self.words.extend_from_slice(&fields[..atoms]);
                self.pending.extend(fields[atoms..].iter().rev());
            }
            let Some(next) = self.pending.pop() else { return Some(()) };
            word = next;
        }
    }
}

/// The words of each argument in `key`.
pub(super) fn columns(key: &[Word]) -> impl Iterator<Item = &[Word]> {
    let mut rest: &[Word] = &key[HEADER..];
    std::iter::from_fn(move || {
        // How many terms must still be read to end the argument.
        let mut missing: usize = 1;
        let last: usize = rest.iter().position(|word| {
            missing = missing - 1 + if word.is_compound() { word.arity() } else { 0 };
            missing == 0
        })?;
        rest.split_off(..=last)
    })
}

#[inline]
pub(super) fn hash_key(words: &[Word]) -> u64 {
    hash(Seed::default(), [Word::small(words.len() as i64)].into_iter().chain(words.iter().copied()))
}
