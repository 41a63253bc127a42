//! The cells of a run: building terms in them, and reading those.

use super::objects::Objects;
use super::{Key, REGISTERS, Spare, Stamp, Word, spare, tag};

const SPARE: Spare<Word> = spare!(Word, 1 << 20);
/// Up to this many cells the heap doubles. Beyond, it grows by a quarter, since new cells are written and so take memory.
const DOUBLED: usize = 1 << 16;

/// The terms and records of every branch of a run, as the current branch sees them.
pub struct Heap {
    /// Not a `Vec`, which an unoptimised build indexes through several calls.
    pub(super) cells: Box<[Word]>,
    /// The cells from here on are free, and hold anything.
    pub(super) top: u32,
    /// What a new variable's cell holds. It changes at every fork, so a cell that still equals it belongs to a variable
    /// that no other branch can see.
    pub(super) fresh: Stamp,
    pub(super) objects: Objects,
}

/// As [`Heap::walk`], for a loop that keeps the cells at hand.
#[inline(always)]
pub(super) fn walk(cells: &[Word], mut word: Word) -> Word {
    while word.is_var() {
        let cell: Word = cells[word.index()];
        if cell.marks_unbound() {
            break;
        }
        word = cell;
    }
    word
}

/// Copies `count` words, each slice's from its own start. Unoptimised, slicing and `copy_from_slice` take a dozen calls.
#[inline(always)]
fn copy(source: &[Word], source_start: usize, target: &mut [Word], target_start: usize, mut count: usize) {
    // From the last, so that the optimiser needs only the first check of bounds.
    while count > 0 {
        count -= 1;
        target[target_start + count] = source[source_start + count];
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        SPARE.keep(std::mem::take(&mut self.cells).into_vec());
    }
}

impl Heap {
    pub(super) fn new() -> Self {
        let mut heap = Self { cells: SPARE.take().into(), top: 0, fresh: Stamp::ANCIENT, objects: Objects::default() };
        heap.allocate(REGISTERS);
        heap
    }

    #[cfg(feature = "parallel")]
    pub(super) fn duplicate(&self) -> Self {
        Self { cells: self.used().into(), objects: self.objects.clone(), ..*self }
    }

    /// The cells that are not free.
    #[inline(always)]
    pub(super) fn used(&self) -> &[Word] {
        &self.cells[..self.top as usize]
    }

    #[inline(always)]
    pub(crate) fn has_room_for(&self, count: usize) -> bool {
        self.top as usize + count <= self.cells.len()
    }

    #[inline(always)]
    pub(crate) fn next_index(&self) -> usize {
        self.top as usize
    }

    /// The index of `count` new cells, which the caller must fill.
    #[inline(always)]
    pub(super) fn allocate(&mut self, count: usize) -> usize {
        let start: usize = self.top as usize;
        // A loop and not an `if`, so that the compiler knows the room and drops the caller's bounds check.
        while start + count > self.cells.len() {
            self.grow(count);
        }
        self.top = (start + count) as u32;
        start
    }

    /// The index of new cells that hold `words`.
    #[inline(always)]
    pub(super) fn append(&mut self, words: &[Word]) -> usize {
        let start: usize = self.allocate(words.len());
        self.cells[start..start + words.len()].copy_from_slice(words);
        start
    }

    #[cold]
    #[inline(never)]
    fn grow(&mut self, count: usize) {
        let wanted: usize = self.top as usize + count;
        let length: usize = wanted + wanted.min(DOUBLED).max(wanted / 4);
        assert!(u32::try_from(wanted).is_ok(), "the memory limit keeps indexes within 32 bits");
        self.resize(length);
    }

    /// Gives the heap room for `length` cells in all, which is no fewer than it uses.
    pub(super) fn resize(&mut self, length: usize) {
        let mut cells: Vec<Word> = std::mem::take(&mut self.cells).into_vec();
        cells.reserve_exact(length.saturating_sub(cells.len()));
        cells.resize(length, Word(0));
        self.cells = cells.into_boxed_slice();
    }

    /// A new variable.
    #[inline]
    pub fn var(&mut self) -> Word {
        self.var_of(self.fresh)
    }

    #[inline(always)]
    pub(super) fn var_of(&mut self, stamp: Stamp) -> Word {
        let index: usize = self.allocate(1);
        self.cells[index] = stamp.0;
        Word::pointer(tag::VAR, index)
    }

    /// Follows bindings until it reaches a value or an unbound variable.
    #[inline]
    pub fn walk(&self, word: Word) -> Word {
        walk(&self.cells, word)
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
        let (index, mut ground): (usize, bool) = (self.append(fields), true);
        for field in fields {
            ground &= field.is_ground();
        }
        key.at(index, ground)
    }

    /// `[head, ..tail]`.
    #[inline]
    pub fn pair(&mut self, head: Word, tail: Word) -> Word {
        let index: usize = self.allocate(2);
        let cells: &mut [Word] = &mut self.cells;
        (cells[index + 1], cells[index]) = (tail, head);
        Key::PAIR.at(index, head.is_ground() & tail.is_ground())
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
        let (known, count): (usize, usize) = (first.arity(), arity - first.arity());
        let start: usize = self.allocate(count + arity);
        for at in 0..known {
            self.cells[start + count + at] = self.field(first, at);
        }
        for at in 0..count {
            self.cells[start + at] = self.fresh.0;
            self.cells[start + count + known + at] = Word::pointer(tag::VAR, start + at);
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
    #[inline(always)]
    pub(crate) fn partial(&mut self, key: Key, arity: usize, given: &[(usize, Word)], wildcards: bool) -> Word {
        if arity == 0 {
            return key.unit();
        }
        let (index, mut ground) = (self.allocate(arity), wildcards || given.len() == arity);
        if given.len() < arity {
            self.cells[index..index + arity].fill(Word::WILDCARD);
        }
        for &(at, field) in given {
            self.cells[index + at] = field;
            ground &= field.is_ground();
        }
        if !wildcards && given.len() < arity {
            self.open_wildcards(key.at(index, ground));
        }
        key.at(index, ground)
    }

    fn open_wildcards(&mut self, compound: Word) {
        for at in compound.index()..compound.index() + compound.arity() {
            if self.cells[at] == Word::WILDCARD {
                self.cells[at] = self.var();
            }
        }
    }

    /// The first `N` fields of a compound.
    #[inline]
    pub fn fields<const N: usize>(&self, compound: Word) -> [Word; N] {
        let (index, mut fields): (usize, [Word; N]) = (compound.index(), [Word::NIL; N]);
        copy(&self.cells, index, &mut fields, 0, N);
        fields
    }

    /// One field of a compound.
    #[inline]
    pub fn field(&self, compound: Word, at: usize) -> Word {
        self.cells[compound.index() + at]
    }

    /// One field of a compound, walked.
    #[inline]
    pub fn walked_field(&self, compound: Word, at: usize) -> Word {
        self.walk(self.field(compound, at))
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

    /// Copies `words` into the registers from `first` on.
    #[inline(always)]
    pub(crate) fn set_registers(&mut self, first: usize, words: &[Word]) {
        assert!(first + words.len() <= REGISTERS);
        copy(words, 0, &mut self.cells, first, words.len());
    }

    /// Copies the fields of `compound` into the registers from `first` on.
    pub(crate) fn load_registers(&mut self, first: usize, compound: Word) {
        self.cells.copy_within(compound.index()..compound.index() + compound.arity(), first);
    }
}
