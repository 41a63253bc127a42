//! The variables of one call, and the terms that are built from them.

use crate::machine::{Heap, MAX_ARITY, Word, record};
use crate::search::Search;
use crate::search::outline::{CaseOf, Local, Pattern, Position};

/// How many variables one compound holds. A full one has the next as its last field.
const CHUNK: usize = MAX_ARITY - 1;

record! {
    /// A word for each variable of a body.
    pub(crate) struct Env(pub(crate) Word)
}

impl Env {
    /// An environment of `count` variables, which are new unless they are `given`.
    pub(crate) fn new(search: &mut Search, count: usize, given: impl IntoIterator<Item = (Local, Word)>) -> Self {
        let mut words = vec![None; count];
        for (local, word) in given {
            words[local as usize] = Some(word);
        }
        let words: Vec<Word> = words.into_iter().map(|word| word.unwrap_or_else(|| search.machine.var())).collect();
        Self(
            words
                .chunks(CHUNK)
                .rev()
                .fold(Word::NIL, |next, chunk| search.machine.tuple_of(&[chunk, &[next]].concat())),
        )
    }

    pub(super) fn len(self, heap: &Heap) -> usize {
        let chunks = std::iter::successors(Some(self.0), |&chunk| heap.all_fields(chunk).last().copied());
        chunks.map(|chunk| chunk.arity().saturating_sub(1)).sum()
    }

    /// The walked value of a variable.
    pub(crate) fn get(self, heap: &Heap, local: Local) -> Word {
        let chunk = (0..local as usize / CHUNK).fold(self.0, |chunk, _| heap.field(chunk, CHUNK));
        heap.walk(heap.field(chunk, local as usize % CHUNK))
    }

    pub(crate) fn build_all(self, search: &mut Search, patterns: &[Pattern]) -> Vec<Word> {
        patterns.iter().map(|pattern| self.build(search, pattern)).collect()
    }

    /// The walked word for a pattern. The macros limit how deep this recurses.
    pub(crate) fn build(self, search: &mut Search, pattern: &Pattern) -> Word {
        match *pattern {
            Pattern::Var(local) => self.get(&search.machine, local),
            Pattern::Blank => search.machine.var(),
            Pattern::Constant(evaluate) => evaluate(search),
            Pattern::List(items) => {
                let items = self.build_all(search, items);
                search.machine.list(&items, Word::NIL)
            }
            Pattern::Tailed(parts) => {
                let mut items = self.build_all(search, parts);
                let tail = items.pop().expect("the list has a tail");
                search.machine.list(&items, tail)
            }
            Pattern::Tuple(fields) => {
                let fields = self.build_all(search, fields);
                search.machine.tuple_of(&fields)
            }
            Pattern::Data(ref case, fields, wildcards) => self.build_data(search, case, fields, wildcards),
            _ => atom(&mut search.machine, pattern),
        }
    }

    fn build_data(self, search: &mut Search, case: &CaseOf, fields: &[(Position, Pattern)], wildcards: bool) -> Word {
        let case = match *case {
            CaseOf::Path(case) => case(),
            CaseOf::Captured(local) => search.machine.captured_case(self.get(&search.machine, local)),
        };
        search.machine.admit(case);
        let place = |(position, pattern): &(Position, Pattern)| (position.within(case), self.build(search, pattern));
        let given: Vec<(usize, Word)> = fields.iter().map(place).collect();
        search.machine.partial(case.key(), case.fields.len(), &given, wildcards)
    }
}

/// The word for a literal or a wildcard.
pub(crate) fn atom(heap: &mut Heap, pattern: &Pattern) -> Word {
    match *pattern {
        Pattern::Wildcard => Word::WILDCARD,
        Pattern::Int(value) => heap.int(value),
        Pattern::Float(bits) => heap.float(f64::from_bits(bits)),
        Pattern::Bool(value) => Word::bool(value),
        Pattern::Char(value) => Word::char(value),
        Pattern::String(text) => heap.string(text),
        Pattern::Symbol(name) => heap.symbol(name),
        _ => unreachable!("the pattern is an atom"),
    }
}
