//! The terms that tables hold, each stored once, so that comparing two of any size compares two words.
//!
//! A *cell* is a word that means the same in every branch and after every collection. An atom is itself, a variable is
//! numbered in order of appearance, and a compound has its fields in the store and not in the heap. A ground compound
//! also keeps a *twin*, an equal term in the heap, so handing it to a branch, or taking any part back, copies nothing.
//!
//! A *row* is the cells of one call or one answer, which share a numbering of variables. An answer with constraints is
//! kept whole as a `Reified`, and each cell of its row is then a word tagged `SLOT` with that answer's number.

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use super::map_bytes;
use super::rows::hash;
use crate::constraints::Reified;
use crate::machine::{Heap, Key, Machine, Root, Word, tag};
use crate::term::{Seed, SeededMap, Term};

/// Copying a compound costs about as much as this many looks at one.
const VISITS_PER_COPY: usize = 4;
/// The most fields of a [flat](is_flat) compound.
const FLAT_ARITY: usize = 8;

#[derive(Default)]
pub(super) struct Store {
    /// For each compound, its twin and then its fields.
    cells: Vec<Word>,
    /// The cell of each compound, by the hash of its key and fields.
    compounds: HashTable<Word>,
    seed: Seed,
    /// The cells of ground compounds of the heap that have been stored, except the [flat](is_flat) ones.
    by_address: FxHashMap<Word, Word>,
    /// Whether a collection has moved the heap, so that `by_address` must be built again.
    has_moved: bool,
    /// What the variables and non-ground compounds of the current row have been copied to.
    seen: FxHashMap<Word, Word>,
    /// The variables of the current row, in the heap.
    pub(super) variables: Vec<Word>,
    stack: Stack,
    /// The answers with constraints, each once.
    constrained: Vec<Reified>,
    constrained_ids: SeededMap<Reified, usize>,
    constrained_bytes: usize,
}

/// Whether `word` is a whole term by itself. A big atom, such as long text, is a compound here.
#[inline(always)]
pub(super) fn is_atom(word: Word) -> bool {
    word.is_ground() && !(word.is_compound() && word.arity() > 0)
}

/// Whether these are a few atoms, as in most long text. Such a compound is found as quickly by them as by its address.
#[inline(always)]
fn is_flat(fields: &[Word]) -> bool {
    fields.len() <= FLAT_ARITY && fields.iter().all(|&field| is_atom(field))
}

fn fields_of(cells: &[Word], compound: Word) -> &[Word] {
    &cells[compound.index()..][..compound.arity()]
}

/// The key comes first, since it has the number of fields.
#[inline(always)]
fn hash_compound(seed: Seed, key: Key, fields: &[Word]) -> u64 {
    hash(seed, std::iter::once(key.unit()).chain(fields.iter().copied()))
}

impl Store {
    /// Starts the numbering of variables again.
    #[inline]
    pub(super) fn start_row(&mut self) {
        if !self.seen.is_empty() {
            self.variables.clear();
            self.seen.clear();
            // Clearing takes time with the capacity, which one large row must not leave to all that follow.
            self.seen.shrink_to(16);
        }
    }

    /// The cell for `word`, without its constraints. `None` after raising a limit.
    #[inline]
    pub(super) fn encode(&mut self, machine: &mut Machine, word: Word) -> Option<Word> {
        let word = machine.walk(word);
        if is_atom(word) {
            return Some(word);
        }
        self.intern_flat(machine, word).or_else(|| self.copy::<Inward>(machine, word))
    }

    /// The cell for `word`, if that is a flat compound.
    fn intern_flat(&mut self, machine: &mut Machine, word: Word) -> Option<Word> {
        if !word.is_ground() || !is_flat(machine.all_fields(word)) {
            return None;
        }
        let fields: &[Word] = machine.all_fields(word);
        let (key, code) = (word.key(), hash_compound(self.seed, word.key(), fields));
        Some(self.find(key, code, fields).unwrap_or_else(|| self.add(key, code, fields, word)))
    }

    /// The word for `cell`, with new variables for those that the row has not had yet. `None` after raising a limit.
    #[inline]
    fn decode(&mut self, machine: &mut Machine, cell: Word) -> Option<Word> {
        if cell.is_ground() { Some(self.twin(cell)) } else { self.copy::<Outward>(machine, cell) }
    }

    /// A new instance of a call's arguments. Its variables are left in [`variables`](Self::variables).
    pub(super) fn instantiate(&mut self, machine: &mut Machine, call: Word) -> Option<Word> {
        self.start_row();
        self.decode(machine, call)
    }

    /// `word` with the values of its bound variables in their place, in the heap. If no variable is left, that is
    /// marked ground, and means the same in every branch. `None` after raising a limit.
    #[inline]
    pub(super) fn resolve(&mut self, machine: &mut Machine, word: Word) -> Option<Word> {
        let word = machine.walk(word);
        if word.is_ground() {
            return Some(word);
        }
        self.start_row();
        self.copy::<InPlace>(machine, word)
    }

    /// Fills `row` with what `read` makes of each value in the list `variables`. `None` after raising a limit.
    #[inline(always)]
    pub(super) fn fill_row(
        &mut self,
        machine: &mut Machine,
        variables: Word,
        row: &mut Vec<Word>,
        read: impl Fn(&mut Self, &mut Machine, Word) -> Option<Word>,
    ) -> Option<()> {
        self.start_row();
        row.clear();
        let mut rest = variables;
        while rest != Word::NIL {
            let [value, later] = machine.fields(rest);
            row.push(read(self, machine, value)?);
            rest = later;
        }
        Some(())
    }

    /// Fills `row` with the answer that the list `variables` now stands for. `None` after raising an error.
    #[inline]
    pub(super) fn read_answer(&mut self, machine: &mut Machine, variables: Word, row: &mut Vec<Word>) -> Option<()> {
        self.fill_row(machine, variables, row, Self::encode)?;
        // A constraint on a variable may hang on a hidden integer.
        if self.variables.iter().any(|&var| machine.has_loose_ends() || !machine.chain_of(var).is_empty())
            || !machine.residual_goals().is_empty()
        {
            let reified = Reified::take(machine, variables)?;
            if !reified.constraints.is_empty() {
                row.resize(row.len().max(1), Word::NIL);
                row.fill(self.constrained_cell(reified));
            }
        }
        Some(())
    }

    /// The one cell of an answer that has no values, and no constraints either.
    pub(super) fn empty_answer(&mut self) -> Word {
        self.constrained_cell(Reified { term: Term::list([]), constraints: Vec::new(), bytes: 0 })
    }

    /// What stands in every column of an answer with constraints.
    pub(super) fn constrained_cell(&mut self, reified: Reified) -> Word {
        let id = *self.constrained_ids.entry(reified.clone()).or_insert_with(|| {
            self.constrained_bytes +=
                reified.bytes + 2 * (size_of_val(&reified) + size_of_val(&reified.constraints[..]));
            self.constrained.push(reified);
            self.constrained.len() - 1
        });
        Word::pointer(tag::SLOT, id)
    }

    /// The answer in `row`, if it has constraints.
    pub(super) fn constrained_answer(&self, row: &[Word]) -> Option<&Reified> {
        row.first().filter(|cell| cell.tag() == tag::SLOT).map(|cell| &self.constrained[cell.index()])
    }

    /// The cells of a stored compound.
    pub(super) fn fields(&self, compound: Word) -> &[Word] {
        fields_of(&self.cells, compound)
    }

    /// Unifies the list `variables` with a new instance of the answer in `row`.
    #[inline]
    pub(super) fn give_answer(&mut self, machine: &mut Machine, mut variables: Word, row: &[Word]) -> bool {
        self.start_row();
        for &cell in row {
            if cell.tag() == tag::SLOT {
                let values = self.constrained[cell.index()].restore(machine);
                return values.is_some_and(|values| machine.unify(variables, values));
            }
            let [var, later] = machine.fields(variables);
            let holds = if is_atom(cell) {
                machine.unify_atom(var, cell)
            } else {
                self.decode(machine, cell).is_some_and(|value| machine.unify(var, value))
            };
            if !holds {
                return false;
            }
            variables = later;
        }
        true
    }

    /// The heap's word for a ground cell.
    #[inline]
    pub(super) fn twin(&self, cell: Word) -> Word {
        if is_atom(cell) { cell } else { self.cells[cell.index() - 1] }
    }

    /// The cell for the compound `word`, given the cells of its fields, which this overwrites.
    fn intern(&mut self, machine: &mut Machine, word: Word, fields: &mut [Word]) -> Word {
        let (key, code) = (word.key(), hash_compound(self.seed, word.key(), fields));
        if let Some(cell) = self.find(key, code, fields) {
            return cell;
        }
        let cell: Word = self.add(key, code, fields, Word::NIL);
        if cell.is_ground() {
            fields.iter_mut().for_each(|field| *field = self.twin(*field));
            let is_own_twin = word.is_ground() && machine.all_fields(word) == fields;
            let twin = if is_own_twin { word } else { machine.compound_of(key, fields) };
            self.cells[cell.index() - 1] = twin;
            if !is_flat(fields) {
                self.by_address.insert(twin, cell);
            }
        }
        cell
    }

    #[inline(always)]
    fn find(&self, key: Key, code: u64, fields: &[Word]) -> Option<Word> {
        self.compounds.find(code, |&cell| cell.is(key) && fields_of(&self.cells, cell).iter().eq(fields)).copied()
    }

    fn add(&mut self, key: Key, code: u64, fields: &[Word], twin: Word) -> Word {
        let cell = key.at(self.cells.len() + 1, fields.iter().all(|field| field.is_ground()));
        self.cells.push(twin);
        self.cells.extend_from_slice(fields);
        let rehash = |&cell: &Word| hash_compound(self.seed, cell.key(), fields_of(&self.cells, cell));
        self.compounds.insert_unique(code, cell, rehash);
        cell
    }

    /// Copies a term in or out, from its leaves up. `None` after raising a limit.
    #[inline(never)]
    fn copy<D: Direction>(&mut self, machine: &mut Machine, mut next: Word) -> Option<Word> {
        D::prepare(self);
        let Stack { mut entered, mut done } = std::mem::take(&mut self.stack);
        let mut visited = 0;
        loop {
            let Some(mut copied) = D::known(self, machine, next) else {
                if !machine.tally(&mut visited) {
                    return None;
                }
                entered.push((next, done.len()));
                next = D::field(self, machine, next, 0);
                continue;
            };
            loop {
                let Some(&(compound, start)) = entered.last() else {
                    self.stack = Stack { entered, done };
                    return machine.charge(visited).then_some(copied);
                };
                done.push(copied);
                if done.len() - start < compound.arity() {
                    next = D::field(self, machine, compound, done.len() - start);
                    break;
                }
                entered.pop();
                copied = D::join(self, machine, compound, &mut done[start..]);
                // Had the compound been marked ground, it might have needed no copy. The collector counts such work.
                machine.note_visits(if copied.is_ground() && !compound.is_ground() { VISITS_PER_COPY } else { 0 });
                done.truncate(start);
                // The outermost word is seldom met again, and then costs only a look at its fields.
                if !entered.is_empty() {
                    if compound.is_ground() { &mut self.by_address } else { &mut self.seen }.insert(compound, copied);
                }
            }
        }
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        (self.by_address, self.has_moved) = (FxHashMap::default(), true);
        for cell in self.compounds.iter().filter(|cell| cell.is_ground()) {
            visitor(Root::Word(&mut self.cells[cell.index() - 1]));
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Word>() * (self.cells.capacity() + self.compounds.capacity())
            + map_bytes(&self.by_address)
            + self.constrained_bytes
    }
}

/// The stack of a copy, kept to save allocating it each time.
#[derive(Default)]
struct Stack {
    /// The compounds that have been entered, each with the place of its first field in `done`.
    entered: Vec<(Word, usize)>,
    /// The copies of their fields so far.
    done: Vec<Word>,
}

/// Which way a term is copied.
trait Direction {
    fn prepare(_: &mut Store) {}

    /// The copy, unless `word` is a compound that has to be entered.
    fn known(store: &mut Store, machine: &mut Machine, word: Word) -> Option<Word>;

    /// A field of `compound`. By default the compound is in the heap.
    fn field(_: &Store, heap: &Heap, compound: Word, at: usize) -> Word {
        heap.walk(heap.field(compound, at))
    }

    /// The copy of `compound`, from the copies of its fields. By default the copy is in the heap.
    fn join(_: &mut Store, machine: &mut Machine, compound: Word, fields: &mut [Word]) -> Word {
        machine.compound_of(compound.key(), fields)
    }
}

/// From the heap to the store.
struct Inward;

impl Direction for Inward {
    fn prepare(store: &mut Store) {
        if std::mem::take(&mut store.has_moved) {
            let twins = store.compounds.iter().filter(|&&cell| cell.is_ground() && !is_flat(store.fields(cell)));
            store.by_address = twins.map(|&cell| (store.twin(cell), cell)).collect();
        }
    }

    fn known(store: &mut Store, machine: &mut Machine, word: Word) -> Option<Word> {
        if is_atom(word) {
            Some(word)
        } else if word.is_var() {
            Some(*store.seen.entry(word).or_insert_with(|| {
                store.variables.push(word);
                Word::pointer(tag::VAR, store.variables.len() - 1)
            }))
        } else if word.is_ground() {
            store.intern_flat(machine, word).or_else(|| store.by_address.get(&word).copied())
        } else {
            store.seen.get(&word).copied()
        }
    }

    fn join(store: &mut Store, machine: &mut Machine, compound: Word, fields: &mut [Word]) -> Word {
        store.intern(machine, compound, fields)
    }
}

/// From the heap to the heap, leaving the bound variables out.
struct InPlace;

impl Direction for InPlace {
    fn known(store: &mut Store, _: &mut Machine, word: Word) -> Option<Word> {
        if word.is_ground() || word.is_var() { Some(word) } else { store.seen.get(&word).copied() }
    }
}

/// From the store to the heap.
struct Outward;

impl Direction for Outward {
    fn known(store: &mut Store, machine: &mut Machine, cell: Word) -> Option<Word> {
        if cell.is_ground() {
            Some(store.twin(cell))
        } else if cell.is_var() {
            Some(*store.seen.entry(cell).or_insert_with(|| {
                let var = machine.var();
                store.variables.push(var);
                var
            }))
        } else {
            store.seen.get(&cell).copied()
        }
    }

    fn field(store: &Store, _: &Heap, compound: Word, at: usize) -> Word {
        store.cells[compound.index() + at]
    }
}
