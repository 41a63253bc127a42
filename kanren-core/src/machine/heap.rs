//! The cells of a run: building terms in them, and reading those.

use super::objects::Objects;
use super::{Key, REGISTERS, Stamp, Word, tag};

/// The terms and records of every branch of a run, as the current branch sees them.
#[derive(Clone)]
pub struct Heap {
    pub(super) cells: Vec<Word>,
    /// What a new variable's cell holds. It changes at every fork, so a cell that still equals it belongs to a variable
    /// that no other branch can see.
    pub(super) fresh: Stamp,
    pub(super) objects: Objects,
}

impl Heap {
    pub(super) fn new() -> Self {
        let mut cells = Vec::with_capacity(2 * REGISTERS);
        cells.resize(REGISTERS, Word(0));
        Self { cells, fresh: Stamp::ANCIENT, objects: Objects::default() }
    }

    /// A new variable.
    #[inline]
    pub fn var(&mut self) -> Word {
        self.var_of(self.fresh)
    }

    #[inline(always)]
    pub(super) fn var_of(&mut self, stamp: Stamp) -> Word {
        let index = self.cells.len();
        self.cells.push(stamp.0);
        Word::pointer(tag::VAR, index)
    }

    /// Follows bindings until it reaches a value or an unbound variable.
    #[inline]
    pub fn walk(&self, mut word: Word) -> Word {
        while word.is_var() {
            let cell = self.cells[word.index()];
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
        let index = self.cells.len();
        self.cells.extend_from_slice(fields);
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

    pub(crate) fn tuple_of(&mut self, fields: &[Word]) -> Word {
        self.compound_of(Key::tuple(fields.len()), fields)
    }

    /// A tuple of the fields of the tuple `first`, and then new variables up to `arity`.
    #[inline(always)]
    pub(crate) fn padded(&mut self, first: Word, arity: usize) -> Word {
        let (start, count) = (self.cells.len(), arity - first.arity());
        self.cells.reserve(count + arity);
        for _ in 0..count {
            self.cells.push(self.fresh.0);
        }
        for at in 0..first.arity() {
            self.cells.push(self.field(first, at));
        }
        for var in start..start + count {
            self.cells.push(Word::pointer(tag::VAR, var));
        }
        if arity == 0 { first } else { Key::tuple(arity).at(start + count, false) }
    }

    /// Replaces a field of a compound that is not marked ground, and that nothing refers to yet.
    #[inline]
    pub(crate) fn initialize(&mut self, compound: Word, at: usize, field: Word) {
        self.cells[compound.index() + at] = field;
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
        let (index, mut ground) = (self.cells.len(), wildcards || given.len() == arity);
        self.cells.resize(index + arity, Word::WILDCARD);
        for &(at, field) in given {
            self.cells[index + at] = field;
            ground &= field.is_ground();
        }
        if !wildcards && given.len() < arity {
            for at in index..index + arity {
                if self.cells[at] == Word::WILDCARD {
                    self.cells[at] = self.var();
                }
            }
        }
        key.at(index, ground)
    }

    /// The first `N` fields of a compound.
    #[inline]
    pub fn fields<const N: usize>(&self, compound: Word) -> [Word; N] {
        let index = compound.index();
        self.cells[index..index + N].try_into().expect("the slice has `N` words")
    }

    /// One field of a compound.
    #[inline]
    pub fn field(&self, compound: Word, at: usize) -> Word {
        self.cells[compound.index() + at]
    }

    #[inline(always)]
    pub(crate) fn all_fields(&self, compound: Word) -> &[Word] {
        &self.cells[compound.index()..compound.index() + compound.arity()]
    }

    /// The items of a list, walked, for as far as it is known.
    pub(crate) fn items(&self, list: Word) -> impl Iterator<Item = Word> {
        let pair = |word| Some(self.walk(word)).filter(|word| word.is(Key::PAIR));
        std::iter::successors(pair(list), move |&list| pair(self.field(list, 1)))
            .map(|list| self.walk(self.field(list, 0)))
    }

    /// What a variable has been bound to, which may be another that is bound.
    pub(crate) fn binding(&self, var: Word) -> Option<Word> {
        (self.walk(var) != var).then(|| self.cells[var.index()])
    }

    /// The cells in which the search passes arguments.
    #[inline(always)]
    pub(crate) fn registers(&mut self) -> &mut [Word; REGISTERS] {
        self.cells.first_chunk_mut().expect("the heap starts with the registers")
    }

    /// Copies the fields of `compound` into the registers from `first` on.
    pub(crate) fn load_registers(&mut self, first: usize, compound: Word) {
        self.cells.copy_within(compound.index()..compound.index() + compound.arity(), first);
    }
}
