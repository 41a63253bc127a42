//! Looking at terms in the middle of a search. A look costs little however large the term is.

use rustc_hash::{FxHashMap, FxHashSet};

use super::print::ELLIPSIS;
use crate::machine::{Heap, Key, Word};
use crate::term::{Constructor, Identity, Node, Repr, Term, Var};

/// The most parts of one term that are copied.
const MAX_PARTS: usize = 200;
/// The most levels of one term that are copied. It bounds the recursion of all that reads the copies.
const MAX_DEPTH: usize = 24;
/// The most parts that are searched for variables.
const MAX_SEARCHED: usize = 2000;

/// Copies terms out of the heap. All that one viewer copies agree on their variables.
#[derive(Default)]
pub(super) struct Viewer {
    variables: FxHashMap<Word, Var>,
}

impl Viewer {
    /// The term that `word` stands for now, with `…` for the parts that are too many.
    pub(super) fn view(&mut self, heap: &Heap, word: Word) -> Term {
        self.copy(heap, word, MAX_DEPTH, &mut { MAX_PARTS })
    }

    /// What stands for the unbound `word`.
    pub(super) fn variable(&mut self, word: Word) -> Var {
        self.variables.entry(word).or_insert_with(Var::free).clone()
    }

    fn copy(&mut self, heap: &Heap, word: Word, depth: usize, parts: &mut usize) -> Term {
        let word = heap.walk(word);
        *parts = parts.saturating_sub(1);
        if word.is_var() {
            return Repr::Var(self.variable(word)).term();
        }
        if !word.has_subterms() {
            return heap.export_atom(word);
        }
        if depth == 0 || *parts == 0 {
            return elided();
        }
        if word.is(Key::PAIR) {
            return self.copy_list(heap, word, depth - 1, parts);
        }
        let fields = heap.all_fields(word).iter().map(|&field| self.copy(heap, field, depth - 1, parts));
        if word.is(Key::tuple(word.arity())) {
            Term::tuple(fields)
        } else {
            Term::data(Constructor::by_id(word.id()), fields.collect())
        }
    }

    fn copy_list(&mut self, heap: &Heap, mut rest: Word, depth: usize, parts: &mut usize) -> Term {
        let mut items = Vec::new();
        while rest.is(Key::PAIR) {
            if *parts == 0 {
                items.push(elided());
                return Term::list(items);
            }
            items.push(self.copy(heap, heap.field(rest, 0), depth, parts));
            rest = heap.walk(heap.field(rest, 1));
        }
        Term::list_with_tail(items, self.copy(heap, rest, depth, parts))
    }
}

/// About how much memory a term from a viewer takes.
pub(super) fn bytes(term: &Term) -> usize {
    size_of::<Term>()
        + match &term.repr {
            Repr::Node(node) => size_of::<Node>() + node.fields.iter().map(bytes).sum::<usize>(),
            Repr::LongText(_, text) => text.len(),
            _ => 0,
        }
}

/// Whether a term from a viewer has all its parts.
pub(super) fn is_whole(term: &Term) -> bool {
    match &term.repr {
        Repr::Node(node) => node.fields.iter().all(is_whole),
        Repr::Unit(constructor) => constructor.identity.name != ELLIPSIS,
        _ => true,
    }
}

/// Whether `term` is no larger than a viewer's copies.
pub(super) fn is_small(term: &Term) -> bool {
    let mut pending: Vec<&Term> = vec![term];
    for _ in 0..MAX_PARTS {
        match pending.pop().map(|part| &part.repr) {
            Some(Repr::Node(node)) if node.fields.len() < MAX_PARTS => pending.extend(&node.fields),
            Some(Repr::Node(_)) => return false,
            Some(_) => {}
            None => return true,
        }
    }
    false
}

/// What stands for the parts that were left out.
fn elided() -> Term {
    let identity =
        Identity { type_path: module_path!().to_owned(), name: ELLIPSIS.to_owned(), arity: 0, field_names: Vec::new() };
    Repr::Unit(Constructor::intern(identity).expect("a process has room for a million constructors")).term()
}

/// The unbound variables in the first parts of `words`.
pub(super) fn variables_in(heap: &Heap, words: &[Word]) -> FxHashSet<Word> {
    let (mut found, mut pending) = (FxHashSet::default(), words.to_vec());
    for _ in 0..MAX_SEARCHED {
        let Some(word) = pending.pop().map(|word| heap.walk(word)) else { break };
        if word.is_var() {
            found.insert(word);
        } else if word.has_subterms() && !word.is_ground() {
            pending.extend(heap.all_fields(word).iter().rev());
        }
    }
    found
}
