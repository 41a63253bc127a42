//! Copying terms out of the heap. An owned term is a tree, so a shared part is copied each time, within the limits.
//!
//! An export binds nothing. It puts its work on the clock, and a lending one adds to the run's [external
//! references](super::external).

use rustc_hash::FxHashMap;

use super::word::{Constant, id};
use super::{Heap, Key, Machine, Word, tag};
use crate::term::{BigInt, Constructor, Repr, Shape, Term, TextKind, Var};

/// Copies terms out. All that one exporter copies agree on their variables.
#[derive(Default)]
pub(crate) struct Exporter {
    /// Whether the variables of a copy still stand for those of the run. If not, they are new ones that belong to no
    /// run.
    lends: bool,
    known: FxHashMap<Word, Var>,
    /// The unbound variables met so far, in order of appearance.
    pub(crate) variables: Vec<(Word, Var)>,
    /// The memory that the copies take.
    pub(crate) bytes: usize,
}

/// A compound whose fields are being copied.
struct Unfinished {
    shape: Shape,
    /// Where its fields start on the stack of copies.
    start: usize,
    /// For a list, what is left of it, until the tail has been started on. Otherwise the compound.
    rest: Option<Word>,
}

/// How many nodes are copied between two looks at the limits.
const BATCH: usize = 2048;

impl Exporter {
    /// An exporter whose terms keep the variables of the run.
    pub(crate) fn lending() -> Self {
        Self { lends: true, ..Self::default() }
    }

    /// A copy of `word` with free variables, and the memory that it takes. `None` after raising a limit.
    #[inline(always)]
    pub(crate) fn copy(machine: &mut Machine, word: Word) -> Option<(Term, usize)> {
        let word: Word = machine.walk(word);
        if word.tag() == tag::INT {
            Some((Repr::Int(word.as_small()).term(), 0))
        } else {
            Self::copy_other(machine, word)
        }
    }

    fn copy_other(machine: &mut Machine, word: Word) -> Option<(Term, usize)> {
        let mut exporter: Self = Self::default();
        exporter.export(machine, word).map(|term| (term, exporter.bytes))
    }

    /// Makes the unbound `word` come out as `var`.
    pub(crate) fn name(&mut self, word: Word, var: Var) {
        self.known.insert(word, var);
    }

    /// What the variable `word` was named, whether or not it has been bound since.
    pub(crate) fn name_of(&self, word: Word) -> Term {
        Repr::Var(self.known[&word].clone()).term()
    }

    /// Whether the unbound `word` has come out already.
    pub(crate) fn has_met(&self, word: Word) -> bool {
        self.known.contains_key(&word)
    }

    /// The term that `word` stands for now. `None` after raising a limit.
    pub(crate) fn export(&mut self, machine: &mut Machine, word: Word) -> Option<Term> {
        let word = machine.walk(word);
        if word.has_subterms() { self.export_compound(machine, word) } else { Some(self.leaf(machine, word)) }
    }

    fn export_compound(&mut self, machine: &mut Machine, word: Word) -> Option<Term> {
        let (mut outer, mut current) = (Vec::new(), Unfinished::new(word, 0));
        let (mut copies, mut visited) = (Vec::with_capacity(32), 0);
        loop {
            if let (Shape::List, Some(rest)) = (current.shape, &mut current.rest) {
                visited += copy_small_integers(machine, rest, &mut copies);
            }
            match current.next_field(machine, copies.len()) {
                Some(field) if field.has_subterms() => {
                    outer.push(std::mem::replace(&mut current, Unfinished::new(field, copies.len())));
                }
                Some(field) => copies.push(self.leaf(machine, field)),
                None => {
                    self.bytes += Term::node_bytes(copies.len() - current.start);
                    let term: Term = match (current.shape, copies.split_off(current.start)) {
                        (Shape::Data(constructor), fields) => Term::from_layout(constructor, fields),
                        (shape, fields) => Term::node(shape, fields),
                    };
                    let Some(parent) = outer.pop() else { return machine.charge(visited).then_some(term) };
                    current = parent;
                    copies.push(term);
                }
            }
            visited += 1;
            if visited >= BATCH {
                let room = machine.check_room(self.bytes + size_of_val(&copies[..]));
                machine.or_raise(room)?;
                if !machine.charge(std::mem::take(&mut visited)) {
                    return None;
                }
            }
        }
    }

    fn leaf(&mut self, machine: &mut Machine, word: Word) -> Term {
        if !word.is_var() {
            let atom = machine.export_atom(word);
            match &atom.repr {
                Repr::LongText(_, text) => self.bytes += Term::node_bytes(0) + text.len(),
                Repr::BigInt(_) => self.bytes += BigInt::BYTES,
                _ => {}
            }
            return atom;
        }
        let var = self.known.entry(word).or_insert_with(|| {
            let var = if self.lends { machine.lend_var(word) } else { Var::free() };
            self.variables.push((word, var.clone()));
            self.bytes += Var::BYTES;
            var
        });
        Repr::Var(var.clone()).term()
    }
}

/// Copies the small integers at the front of `list`, the bulk of most long answers, and gives their number.
fn copy_small_integers(machine: &Heap, list: &mut Word, copies: &mut Vec<Term>) -> usize {
    let (mut rest, before) = (*list, copies.len());
    while rest.is(Key::PAIR) && copies.len() < before + BATCH {
        let [item, tail] = machine.fields(rest);
        let item = machine.walk(item);
        if item.tag() != tag::INT {
            break;
        }
        copies.push(Repr::Int(item.as_small()).term());
        rest = machine.walk(tail);
    }
    *list = rest;
    copies.len() - before
}

impl Unfinished {
    fn new(compound: Word, start: usize) -> Self {
        let shape = match compound.id() {
            id::PAIR => Shape::List,
            id::TUPLE => Shape::Tuple,
            data => Shape::Data(Constructor::by_id(data)),
        };
        Self { shape, start, rest: Some(compound) }
    }

    /// The next field, walked, when the stack holds this many copies.
    fn next_field(&mut self, machine: &Heap, copies: usize) -> Option<Word> {
        let rest = self.rest?;
        if !matches!(self.shape, Shape::List) {
            return machine.all_fields(rest).get(copies - self.start).map(|&field| machine.walk(field));
        }
        if !rest.is(Key::PAIR) {
            return self.rest.take();
        }
        let [item, tail] = machine.fields(rest);
        self.rest = Some(machine.walk(tail));
        Some(machine.walk(item))
    }
}

impl Word {
    /// The term for an atom that fits in a word.
    #[inline(always)]
    pub(crate) fn export_small(self) -> Term {
        if self.tag() == tag::INT { Repr::Int(self.as_small()).term() } else { self.export_other_small() }
    }

    fn export_other_small(self) -> Term {
        Repr::term(match self.tag() {
            tag::TEXT => {
                let (kind, length, packed) = self.as_text();
                Repr::packed_text(kind, length, packed)
            }
            tag::CONSTANT => match self.as_constant() {
                Constant::Wildcard => Repr::Wildcard,
                Constant::Bool(value) => Repr::Bool(value),
                Constant::Char(value) => Repr::Char(value),
            },
            _ => match self.id() {
                id::NIL => Repr::Nil,
                id::TUPLE => return Term::tuple([]),
                data => Repr::Unit(Constructor::by_id(data)),
            },
        })
    }
}

impl Heap {
    /// The term for a walked word that is not a variable and has no subterms.
    pub(crate) fn export_atom(&self, word: Word) -> Term {
        if word.extent() == 0 {
            return word.export_small();
        }
        Repr::term(match word.id() {
            id::FLOAT => Repr::Float(f64::from_bits(self.joined(word).cast_unsigned())),
            id::BIG_INT if word.is(Key::BIG_INT) => Repr::Int(self.joined(word)),
            id::BIG_INT => Repr::BigInt(BigInt::from_pieces(self.fields(word).map(Word::as_small)).into()),
            id::LONG_STRING..id::LONG_SYMBOL => Repr::text(TextKind::String, &self.read_long_text(word)),
            _ => Repr::text(TextKind::Symbol, &self.read_long_text(word)),
        })
    }
}
