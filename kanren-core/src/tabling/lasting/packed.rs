//! The answers of a kept table, in a form that any run builds in one pass.
//!
//! An answer is its length and then its values in postfix order. Each word pushes one term on a stack:
//!
//! | Word | Pushes |
//! |---|---|
//! | An atom | Itself. |
//! | A variable | The answer's variable of that number. |
//! | A compound | One made of the fields on top of the stack. If the word's index is 1, it is also remembered. |
//! | A record | The remembered compound of that number, so that a shared part is there once. |
//! | A slot | Nothing: it is the whole answer, and numbers one with constraints. |
//!
//! "Record" and "slot" are only tags that no term uses. The answer `x = (1, _0)` is `3, 1, variable 0, tuple of 2`.

use rustc_hash::FxHashMap;

use super::budget::Budget;
use crate::constraints::Reified;
use crate::machine::{Heap, Machine, Word, tag};
use crate::tabling::rows::Rows;
use crate::tabling::store::{Store, is_atom};

#[derive(Default)]
pub(super) struct Packed {
    words: Vec<Word>,
    count: usize,
    constrained: Vec<Reified>,
}

/// One answer that has been taken out.
pub(super) enum Unpacked {
    /// An answer without constraints, whose words are now in the [`Unpacker`].
    Plain,
    Constrained(Reified),
}

impl Packed {
    /// As many of `rows` as `budget` allows. `None` if that is fewer than `least`, or if they take more than `room`.
    pub(super) fn new(
        rows: &Rows,
        store: &Store,
        least: usize,
        budget: &mut Budget<'_>,
        mut room: usize,
    ) -> Option<Self> {
        let (mut packed, mut remembered, mut entered) = (Self::default(), FxHashMap::default(), Vec::new());
        let row_bytes: usize = size_of::<Word>() * (1 + rows.width());
        let most: usize = rows.len().min(budget.bytes / row_bytes);
        if most < least || most * row_bytes > room {
            return None;
        }
        packed.words.reserve_exact(most * (1 + rows.width()));
        for row in (0..most).map(|at| rows.get(at)) {
            let (start, mut bytes) = (packed.words.len(), 0);
            packed.words.push(Word::NIL);
            if let Some(reified) = store.constrained_answer(row) {
                bytes += reified.bytes;
                packed.words.push(Word::pointer(tag::SLOT, packed.constrained.len()));
                packed.constrained.push(reified.clone());
            } else {
                row.iter().for_each(|&cell| packed.pack(store, cell, &mut remembered, &mut entered));
            }
            if !remembered.is_empty() {
                remembered = FxHashMap::default();
            }
            packed.words[start] = Word::small((packed.words.len() - start - 1) as i64);
            bytes += size_of_val(&packed.words[start..]);
            if !budget.spend(bytes) {
                packed.words.truncate(start);
                break;
            }
            room = room.checked_sub(bytes)?;
            packed.count += 1;
        }
        packed.words.shrink_to_fit();
        (packed.count >= least).then_some(packed)
    }

    /// Appends the words of the store's `cell`. `remembered` numbers the compounds that this answer has had.
    /// `entered` is room for the compounds that have been entered, each with the number of its next field.
    fn pack(
        &mut self,
        store: &Store,
        mut cell: Word,
        remembered: &mut FxHashMap<Word, usize>,
        entered: &mut Vec<(Word, usize)>,
    ) {
        loop {
            if is_atom(cell) || cell.is_var() {
                self.words.push(cell);
            } else if store.fields(cell).iter().all(|&field| is_atom(field)) {
                self.words.extend_from_slice(store.fields(cell));
                self.words.push(cell.with_index(0));
            } else if let Some(&number) = remembered.get(&cell) {
                self.words.push(Word::pointer(tag::RECORD, number));
            } else {
                entered.push((cell, 0));
            }
            while let Some((compound, _)) = entered.pop_if(|(compound, at)| *at == compound.arity()) {
                self.words.push(compound.with_index(1));
                remembered.insert(compound, remembered.len());
            }
            let Some((compound, at)) = entered.last_mut() else { return };
            cell = store.fields(*compound)[*at];
            *at += 1;
        }
    }

    pub(super) fn len(&self) -> usize {
        self.count
    }

    /// Whether the last answer ends at `cursor`.
    #[inline]
    pub(super) fn ends_at(&self, cursor: usize) -> bool {
        cursor == self.words.len()
    }

    pub(super) fn bytes(&self) -> usize {
        let constrained = self.constrained.iter().map(|reified| size_of::<Reified>() + reified.bytes);
        size_of_val(&self.words[..]) + constrained.sum::<usize>()
    }
}

/// Room for building one answer.
#[derive(Default)]
pub(super) struct Unpacker {
    /// The answer's words, which the stack overwrites as they are read.
    words: Vec<Word>,
    variables: Vec<Word>,
    remembered: Vec<Word>,
}

impl Unpacker {
    /// Takes out the answer that starts at `cursor`, and moves the cursor on to the next.
    #[inline(always)]
    pub(super) fn take(&mut self, packed: &Packed, cursor: &mut usize) -> Unpacked {
        let words = &packed.words[*cursor + 1..][..packed.words[*cursor].as_small() as usize];
        *cursor += 1 + words.len();
        self.words.clear();
        match *words {
            [only] if only.tag() == tag::SLOT => {
                return Unpacked::Constrained(packed.constrained[only.index()].clone());
            }
            [only] => self.words.push(only),
            _ => self.words.extend_from_slice(words),
        }
        Unpacked::Plain
    }

    /// Builds the plain answer that was taken last, and gives its values. `None` after raising a limit.
    #[inline(always)]
    pub(super) fn build(&mut self, machine: &mut Machine) -> Option<&[Word]> {
        let nodes = self.words.len();
        if !self.words.iter().all(|&word| is_atom(word)) {
            let heap: &mut Heap = machine;
            self.evaluate(|node, fields| if node.is_var() { heap.var() } else { heap.compound_of(node.key(), fields) });
        }
        machine.charge(nodes).then_some(&self.words)
    }

    /// The values of the plain answer that was taken last. `make` gives a new variable, or a compound from its fields.
    pub(super) fn evaluate(&mut self, mut make: impl FnMut(Word, &[Word]) -> Word) -> &[Word] {
        self.variables.clear();
        self.remembered.clear();
        let mut top = 0;
        for at in 0..self.words.len() {
            let mut word = self.words[at];
            if word.is_var() {
                // They are numbered in order of appearance.
                if word.index() == self.variables.len() {
                    self.variables.push(make(word, &[]));
                }
                word = self.variables[word.index()];
            } else if word.tag() == tag::RECORD {
                word = self.remembered[word.index()];
            } else if !is_atom(word) {
                let is_remembered = word.index() == 1;
                top -= word.arity();
                word = make(word, &self.words[top..][..word.arity()]);
                if is_remembered {
                    self.remembered.push(word);
                }
            }
            self.words[top] = word;
            top += 1;
        }
        self.words.truncate(top);
        &self.words
    }

    /// Unifies the list `variables` with a new instance of `answer`.
    #[inline(always)]
    pub(super) fn give(&mut self, machine: &mut Machine, answer: Unpacked, mut variables: Word) -> bool {
        if let Unpacked::Constrained(reified) = answer {
            return reified.restore(machine).is_some_and(|values| machine.unify(variables, values));
        }
        self.build(machine).is_some_and(|values| {
            values.iter().all(|&value| {
                let [var, later] = machine.fields(variables);
                variables = later;
                if is_atom(value) { machine.unify_atom(var, value) } else { machine.unify(var, value) }
            })
        })
    }
}
