//! Environments: the variables of one call of a body. Patterns are built and matched in one.

use crate::convert::derived::Case;
use crate::machine::{Heap, Key, MAX_ARITY, Word, record};
use crate::search::Search;
use crate::search::outline::{CaseOf, Local, Pattern, Position};

/// How many variables one tuple holds. A full tuple has the next as its last field.
const CHUNK: usize = MAX_ARITY - 1;
/// Up to this many terms are built without allocating.
const FEW: usize = 8;

record! {
    /// A word for each variable of a body.
    pub(crate) struct Env(pub(crate) Word)
}

impl Env {
    /// An environment of `count` variables, which are new unless they are `given`.
    pub(crate) fn new(search: &mut Search, count: usize, given: impl IntoIterator<Item = (Local, Word)>) -> Self {
        let env: Self = Self::fresh(&mut search.machine, count);
        for (local, word) in given {
            env.initialize(&mut search.machine, local, word);
        }
        env
    }

    pub(super) fn fresh(heap: &mut Heap, count: usize) -> Self {
        let mut first: Word = heap.tuple_of_variables(count % CHUNK);
        for _ in 0..count / CHUNK {
            let next: Word = std::mem::replace(&mut first, heap.tuple_of_variables(CHUNK + 1));
            heap.initialize(first, CHUNK, next);
        }
        Self(first)
    }

    /// Replaces a variable of an environment that has just been made.
    #[inline]
    pub(super) fn initialize(self, heap: &mut Heap, local: Local, word: Word) {
        let (chunk, at) = self.locate(heap, local);
        heap.initialize(chunk, at, word);
    }

    pub(super) fn len(self, heap: &Heap) -> usize {
        let chunks = std::iter::successors(Some(self.0), |&chunk| heap.all_fields(chunk).get(CHUNK).copied());
        chunks.map(|chunk| chunk.arity().min(CHUNK)).sum()
    }

    #[inline(always)]
    fn locate(self, heap: &Heap, local: Local) -> (Word, usize) {
        let (mut chunk, mut at) = (self.0, local as usize);
        while at >= CHUNK {
            (chunk, at) = (heap.field(chunk, CHUNK), at - CHUNK);
        }
        (chunk, at)
    }

    /// The walked value of a variable.
    #[inline(always)]
    pub(crate) fn get(self, heap: &Heap, local: Local) -> Word {
        let (chunk, at) = self.locate(heap, local);
        heap.walk(heap.field(chunk, at))
    }

    pub(crate) fn build_all(self, search: &mut Search, patterns: &[Pattern]) -> Vec<Word> {
        patterns.iter().map(|pattern| self.build(search, pattern)).collect()
    }

    /// Lends `work` the terms for `patterns`.
    #[inline(always)]
    pub(super) fn with_built<T>(
        self,
        search: &mut Search,
        patterns: &[Pattern],
        work: impl FnOnce(&mut Search, &[Word]) -> T,
    ) -> T {
        if patterns.len() > FEW {
            let words: Vec<Word> = self.build_all(search, patterns);
            return work(search, &words);
        }
        let mut words: [Word; FEW] = [Word::NIL; FEW];
        for (word, pattern) in words.iter_mut().zip(patterns) {
            *word = self.build(search, pattern);
        }
        work(search, &words[..patterns.len()])
    }

    pub(super) fn build_tuple(self, search: &mut Search, fields: &[Pattern]) -> Word {
        self.with_built(search, fields, |search, fields| search.machine.tuple_of(fields))
    }

    /// The walked word for a pattern. The macros limit how deep this recurses.
    #[inline(always)]
    pub(crate) fn build(self, search: &mut Search, pattern: &Pattern) -> Word {
        match pattern.variable() {
            Some(local) => self.get(&search.machine, local),
            None => self.build_value(search, pattern),
        }
    }

    fn build_value(self, search: &mut Search, pattern: &Pattern) -> Word {
        match *pattern {
            Pattern::Blank => search.machine.var(),
            Pattern::List(items) => self.build_list(search, items, &Pattern::List(&[])),
            Pattern::Tailed([items @ .., tail]) => self.build_list(search, items, tail),
            Pattern::Tuple(fields) => self.build_tuple(search, fields),
            Pattern::Data(ref case, fields, wildcards) => self.build_data(search, case, fields, wildcards),
            _ => constant(search, pattern),
        }
    }

    fn build_list(self, search: &mut Search, items: &[Pattern], tail: &Pattern) -> Word {
        let mut list: Word = if let Pattern::List([]) = tail { Word::NIL } else { self.build(search, tail) };
        for item in items.iter().rev() {
            let item: Word = self.build(search, item);
            list = search.machine.pair(item, list);
        }
        list
    }

    fn build_data(self, search: &mut Search, case: &CaseOf, fields: &[(Position, Pattern)], wildcards: bool) -> Word {
        let case: Case = self.case(search, case);
        let (mut few, mut many) = ([(0, Word::NIL); FEW], Vec::new());
        let given: &mut [(usize, Word)] = few.get_mut(..fields.len()).unwrap_or_else(|| {
            many.resize(fields.len(), (0, Word::NIL));
            &mut many
        });
        for (field, (position, pattern)) in given.iter_mut().zip(fields) {
            *field = (position.within(case), self.build(search, pattern));
        }
        search.machine.partial(case.key(), case.fields.len(), given, wildcards)
    }

    #[inline(always)]
    fn case(self, search: &mut Search, case: &CaseOf) -> Case {
        let case: Case = match *case {
            CaseOf::Path(case) => case(),
            CaseOf::Captured(local) => search.machine.captured_case(self.get(&search.machine, local)),
        };
        search.machine.admit(case);
        case
    }

    /// Unifies `word` with a pattern, of which only the parts that meet an unbound variable are built.
    ///
    /// A [`Pattern::New`] is bound without the occurs check if the program runs `AS_WRITTEN`. An observer may have edited
    /// an earlier goal to mention that variable.
    #[inline(always)]
    pub(super) fn unify<const AS_WRITTEN: bool>(self, search: &mut Search, word: Word, pattern: &Pattern) -> bool {
        match *pattern {
            Pattern::Blank => true,
            Pattern::New(local) if AS_WRITTEN => {
                let (var, word) = (self.get(&search.machine, local), search.machine.walk(word));
                if var != word {
                    search.machine.write(var, word);
                }
                true
            }
            Pattern::Var(local) | Pattern::New(local) => search.machine.unify(word, self.get(&search.machine, local)),
            _ => self.unify_value::<AS_WRITTEN>(search, search.machine.walk(word), pattern),
        }
    }

    fn unify_value<const AS_WRITTEN: bool>(self, search: &mut Search, mut word: Word, pattern: &Pattern) -> bool {
        if let Some((mut items, tail)) = pattern.as_list() {
            while let [item, later @ ..] = items
                && word.is(Key::PAIR)
            {
                let [head, rest] = search.machine.fields(word);
                if !self.unify::<AS_WRITTEN>(search, head, item) {
                    return false;
                }
                (word, items) = (search.machine.walk(rest), later);
            }
            if items.is_empty() {
                return self.unify::<AS_WRITTEN>(search, word, tail);
            }
            return word.is_var() && {
                let list: Word = self.build_list(search, items, tail);
                !search.machine.occurs(word, list) && search.machine.bind(word, list)
            };
        }
        let unify_field = |search: &mut Search, at: usize, field: &Pattern| {
            self.unify::<AS_WRITTEN>(search, search.machine.field(word, at), field)
        };
        match *pattern {
            Pattern::Tuple(fields) if !word.is_var() => {
                word.is(Key::tuple(fields.len()))
                    && fields.iter().enumerate().all(|(at, field)| unify_field(search, at, field))
            }
            Pattern::Data(ref case, fields, _) if !word.is_var() => {
                let case: Case = self.case(search, case);
                word.is(case.key())
                    && fields.iter().all(|(position, field)| unify_field(search, position.within(case), field))
            }
            _ => {
                let value: Word = self.build_value(search, pattern);
                search.machine.unify(word, value)
            }
        }
    }
}

/// The word for a pattern that has no parts and is no variable.
pub(crate) fn constant(search: &mut Search, pattern: &Pattern) -> Word {
    let heap: &mut Heap = &mut search.machine;
    match *pattern {
        Pattern::List([]) => Word::NIL,
        Pattern::Wildcard => Word::WILDCARD,
        Pattern::Int(value) => heap.int(value),
        Pattern::Float(bits) => heap.float(f64::from_bits(bits)),
        Pattern::Bool(value) => Word::bool(value),
        Pattern::Char(value) => Word::char(value),
        Pattern::String(text) => heap.string(text),
        Pattern::Symbol(name) => heap.symbol(name),
        Pattern::Constant(evaluate) => evaluate(search),
        _ => unreachable!("the pattern is a constant"),
    }
}
