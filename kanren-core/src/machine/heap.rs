//! Building and reading words.

use super::{Key, Machine, Word, tag};

impl Machine {
    /// A new variable.
    #[inline]
    pub fn var(&mut self) -> Word {
        let index = self.heap.len();
        self.heap.push(self.fresh);
        Word::pointer(tag::VAR, index)
    }

    /// Follows bindings until it reaches a value or an unbound variable.
    #[inline]
    pub fn walk(&self, mut word: Word) -> Word {
        while word.is_var() {
            let cell = self.heap[word.index()];
            if cell.marks_unbound() {
                break;
            }
            word = cell;
        }
        word
    }

    /// A compound with these fields, which are best walked first so that it can be marked ground.
    #[inline]
    pub fn compound<const N: usize>(&mut self, key: Key, fields: [Word; N]) -> Word {
        self.compound_of(key, &fields)
    }

    #[inline(always)]
    pub(crate) fn compound_of(&mut self, key: Key, fields: &[Word]) -> Word {
        if fields.is_empty() {
            return key.unit();
        }
        let index = self.heap.len();
        self.heap.extend_from_slice(fields);
        let mut ground = true;
        for field in fields {
            ground &= field.is_ground();
        }
        key.at(index, ground)
    }

    /// `[head, ..tail]`.
    #[inline]
    pub fn pair(&mut self, head: Word, tail: Word) -> Word {
        self.compound(Key::PAIR, [head, tail])
    }

    /// `(fields...)`.
    #[inline]
    pub fn tuple<const N: usize>(&mut self, fields: [Word; N]) -> Word {
        self.compound(Key::tuple(N), fields)
    }

    /// `[items..., ..tail]`.
    pub fn list(&mut self, items: &[Word], tail: Word) -> Word {
        items.iter().rev().fold(tail, |rest, &item| self.pair(item, rest))
    }

    /// A compound with the given fields at their positions, and a wildcard or a new variable for every other.
    #[inline]
    pub(crate) fn partial(&mut self, key: Key, arity: usize, given: &[(usize, Word)], wildcards: bool) -> Word {
        if arity == 0 {
            return key.unit();
        }
        let (index, mut ground) = (self.heap.len(), wildcards || given.len() == arity);
        self.heap.resize(index + arity, Word::WILDCARD);
        for &(at, field) in given {
            self.heap[index + at] = field;
            ground &= field.is_ground();
        }
        if !wildcards && given.len() < arity {
            for at in index..index + arity {
                if self.heap[at] == Word::WILDCARD {
                    self.heap[at] = self.var();
                }
            }
        }
        key.at(index, ground)
    }

    /// The first `N` fields of a compound.
    #[inline]
    pub fn fields<const N: usize>(&self, compound: Word) -> [Word; N] {
        let index = compound.index();
        self.heap[index..index + N].try_into().expect("the slice has `N` words")
    }

    /// One field of a compound.
    #[inline]
    pub fn field(&self, compound: Word, at: usize) -> Word {
        self.heap[compound.index() + at]
    }

    #[inline(always)]
    pub(crate) fn all_fields(&self, compound: Word) -> &[Word] {
        &self.heap[compound.index()..compound.index() + compound.arity()]
    }

    /// The items of a list, walked, for as far as it is known.
    pub(crate) fn items(&self, list: Word) -> impl Iterator<Item = Word> {
        let pair = |word| Some(self.walk(word)).filter(|word| word.is(Key::PAIR));
        std::iter::successors(pair(list), move |&list| pair(self.field(list, 1)))
            .map(|list| self.walk(self.field(list, 0)))
    }

    /// The raw cells, for the layer that lays out frames and registers.
    #[inline(always)]
    pub(crate) fn cells(&mut self) -> &mut Vec<Word> {
        &mut self.heap
    }
}
