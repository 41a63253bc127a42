//! Bounded copies of terms and goals, taken in the middle of a search. A copy costs little however large the term is.

use rustc_hash::FxHashMap;

use crate::explain::report::{Instance, Location, NamedVariable, Notation, ellipsis};
use crate::fd::IntVar;
use crate::interpret::Env;
use crate::machine::{Heap, Key, Word, tag};
use crate::search::Search;
use crate::search::ir::{Form, GoalIr, Source};
use crate::term::{Constructor, Repr, Term, Var};

/// The most parts of one term that are copied.
pub(crate) const MAX_PARTS: usize = 200;
/// The most levels of one term that are copied. It bounds the recursion of all that reads the copies.
const MAX_DEPTH: usize = 24;

/// Copies terms out of the heap. All that one viewer copies agree on their variables.
#[derive(Default)]
pub(crate) struct Viewer {
    /// What stands in the copies for each unbound variable. The keys are valid only until the next collection.
    pub(crate) variables: FxHashMap<Word, Var>,
}

impl Viewer {
    /// The term that `word` stands for now, with `…` for the parts that are too many.
    pub(crate) fn view(&mut self, heap: &Heap, word: Word) -> Term {
        self.copy(heap, word, MAX_DEPTH, &mut { MAX_PARTS })
    }

    pub(crate) fn instance(&mut self, heap: &Heap, location: Location, notation: Notation, words: &[Word]) -> Instance {
        Instance { location, notation, values: words.iter().map(|&word| self.view(heap, word)).collect() }
    }

    /// The goal of `source`, as it stands in `env`.
    pub(crate) fn goal(&mut self, search: &mut Search, source: &'static Source, env: Env) -> Instance {
        let (notation, words) = values_of(search, source, env);
        self.instance(&search.machine, source.into(), notation, &words)
    }

    /// What stands for the unbound `word`.
    pub(crate) fn variable(&mut self, word: Word) -> Var {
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
            return ellipsis();
        }
        if word.is(Key::PAIR) {
            return self.copy_list(heap, word, depth - 1, parts);
        }
        let fields = heap.all_fields(word).iter().map(|&field| self.copy(heap, field, depth - 1, parts));
        if word.is(Key::tuple(word.arity())) {
            Term::tuple(fields)
        } else {
            Term::from_layout(Constructor::by_id(word.id()), fields.collect())
        }
    }

    fn copy_list(&mut self, heap: &Heap, mut rest: Word, depth: usize, parts: &mut usize) -> Term {
        let mut items = Vec::new();
        while rest.is(Key::PAIR) {
            if *parts == 0 {
                items.push(ellipsis());
                return Term::list(items);
            }
            items.push(self.copy(heap, heap.field(rest, 0), depth, parts));
            rest = heap.walk(heap.field(rest, 1));
        }
        Term::list_with_tail(items, self.copy(heap, rest, depth, parts))
    }
}

/// The terms that are worth showing of the goal of `source`.
pub(crate) fn values_of(search: &mut Search, source: &'static Source, env: Env) -> (Notation, Vec<Word>) {
    // The goals before the last only evaluate Rust expressions for it.
    let main = if let GoalIr::All([.., last], _) = &source.node { last } else { &source.node };
    match (&source.form, main) {
        (Form::Call(name), GoalIr::Call(_, args)) => (Notation::Call(name), env.build_all(search, args)),
        (Form::Comparison, GoalIr::Unify(left, right) | GoalIr::Differ(left, right)) => {
            let operator = if matches!(main, GoalIr::Unify(..)) { "==" } else { "!=" };
            (Notation::Comparison(operator), vec![env.build(search, left), env.build(search, right)])
        }
        (Form::Not(named) | Form::FindAll(named) | Form::Other(named), _) => {
            let values = named.iter().map(|&(name, local)| (name, env.get(&search.machine, local)));
            // A goal also captures the functions that it calls.
            let terms = values.filter(|(_, word)| word.tag() != tag::OBJECT);
            let (variables, words) = terms.map(|(name, word)| (variable(&search.machine, name, word), word)).unzip();
            (Notation::Variables(variables), words)
        }
        (Form::Clause(..), _) => (Notation::Clause, Vec::new()),
        _ => (Notation::Variables(Vec::new()), Vec::new()),
    }
}

fn variable(heap: &Heap, name: &'static str, value: Word) -> NamedVariable {
    let range = IntVar::find(heap, value).map(|integer| integer.bounds(heap));
    let bounds = range.map_or([None; 2], |range| [range.low.try_into().ok(), range.high.try_into().ok()]);
    NamedVariable { name, bounds }
}
