//! Environments: the variables of one call of a body, as a tuple in the heap with a field for each [`Local`].
//!
//! The interpreter *builds* a pattern of the IR, which makes its term in the heap, or *unifies* a term with it, which
//! binds variables of the current branch. `[x, ..rest]` against `[1, 2]` binds `x` and `rest`, and makes no pair.

use crate::machine::{Case, Heap, Key, MAX_ARITY, Word, record};
use crate::search::Search;
use crate::search::ir::{BodyIr, CaseOf, Local, Pattern, Position, constant};

/// How many variables one tuple, or *chunk*, holds. A full chunk has the next chunk as its last field.
const CHUNK: usize = MAX_ARITY - 1;
/// Up to this many terms are built without allocating.
const MAX_ON_STACK: usize = 4;

record! {
    /// A word for each variable of a body. It points to the first chunk.
    pub(crate) struct Env(pub(crate) Word)
}

impl Env {
    /// An environment of `count` variables, which are new unless they are `given`.
    pub(crate) fn new(search: &mut Search, count: usize, given: impl IntoIterator<Item = (Local, Word)>) -> Self {
        let (heap, empty): (&mut Heap, Word) = (&mut search.machine, Key::tuple(0).unit());
        let mut env: Self = Self(heap.padded(empty, count % CHUNK));
        for _ in 0..count / CHUNK {
            let next: Self = std::mem::replace(&mut env, Self(heap.padded(empty, CHUNK + 1)));
            heap.initialize(env.0, CHUNK, next.0);
        }
        given.into_iter().for_each(|(local, word)| env.initialize(heap, local, word));
        env
    }

    /// The environment for one call of a body, on the tuple `args`.
    #[inline(always)]
    pub(super) fn of_call(search: &mut Search, ir: &BodyIr, args: Word) -> Self {
        let count: usize = ir.locals as usize;
        if count < CHUNK && ir.inputs_are_first {
            return Self(search.machine.padded(args, count));
        }
        let args: Vec<Word> = search.machine.all_fields(args).to_vec();
        Self::new(search, count, ir.inputs.iter().copied().zip(args))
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

    /// The chunk that holds a variable, and the field.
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
        heap.walk(self.unwalked(heap, local))
    }

    /// The variable itself, even if it is bound.
    #[inline(always)]
    pub(crate) fn unwalked(self, heap: &Heap, local: Local) -> Word {
        let (chunk, at) = self.locate(heap, local);
        heap.field(chunk, at)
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
        if patterns.len() > MAX_ON_STACK {
            let words: Vec<Word> = self.build_all(search, patterns);
            return work(search, &words);
        }
        if let [only] = patterns {
            let word: Word = self.build(search, only);
            return work(search, &[word]);
        }
        let mut words: [Word; MAX_ON_STACK] = [Word::NIL; MAX_ON_STACK];
        for (word, pattern) in words.iter_mut().zip(patterns) {
            *word = self.build(search, pattern);
        }
        work(search, &words[..patterns.len()])
    }

    #[inline(always)]
    pub(super) fn build_tuple(self, search: &mut Search, fields: &[Pattern]) -> Word {
        self.build_compound(search, Key::tuple(fields.len()), fields, |field| field)
    }

    /// The usual arities each get code of their own, with no loop and no copy.
    fn build_compound<T>(self, search: &mut Search, key: Key, fields: &[T], pattern: impl Fn(&T) -> &Pattern) -> Word {
        macro_rules! of {
            ($($field:ident),+) => {{
                let words = [$(self.build(search, pattern($field))),+];
                search.machine.compound(key, words)
            }};
        }
        match fields {
            [a] => of!(a),
            [a, b] => of!(a, b),
            [a, b, c] => of!(a, b, c),
            [a, b, c, d] => of!(a, b, c, d),
            _ => {
                let words: Vec<Word> = fields.iter().map(|field| self.build(search, pattern(field))).collect();
                search.machine.compound_of(key, &words)
            }
        }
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
            Pattern::List([]) => Word::NIL,
            Pattern::List(items) => self.build_list(search, items, &Pattern::List(&[])),
            Pattern::Tailed([items @ .., tail]) => self.build_list(search, items, tail),
            Pattern::Tuple(fields) => self.build_tuple(search, fields),
            Pattern::Data(ref case, fields, wildcards) => self.build_data(search, case, fields, wildcards),
            _ => constant(search, pattern),
        }
    }

    #[inline(never)]
    fn build_list(self, search: &mut Search, items: &[Pattern], tail: &Pattern) -> Word {
        let mut list: Word = self.build(search, tail);
        for item in items.iter().rev() {
            let item: Word = self.build(search, item);
            list = search.machine.pair(item, list);
        }
        list
    }

    /// A struct or a variant. The fields that the pattern leaves out are new variables, or else `wildcards`.
    #[inline(never)]
    fn build_data(self, search: &mut Search, case: &CaseOf, fields: &[(Position, Pattern)], wildcards: bool) -> Word {
        let case: Case = self.case(search, case);
        let is_in_place = |(at, (position, _)): (usize, &(Position, Pattern))| position.within(case) == at;
        if fields.len() == case.fields.len() && fields.iter().enumerate().all(is_in_place) {
            return self.build_compound(search, case.key(), fields, |(_, field)| field);
        }
        let place = |(position, pattern): &(Position, Pattern)| (position.within(case), self.build(search, pattern));
        let given: Vec<(usize, Word)> = fields.iter().map(place).collect();
        search.machine.partial(case.key(), case.fields.len(), &given, wildcards)
    }

    /// The constructor of a pattern. This raises an error if its type may not be used.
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
    /// A [`Pattern::New`] is bound without the occurs check if the program runs `AS_WRITTEN`. An observer may have
    /// edited an earlier goal to mention that variable.
    #[inline(always)]
    pub(super) fn unify<const AS_WRITTEN: bool>(self, search: &mut Search, word: Word, pattern: &Pattern) -> bool {
        match *pattern {
            Pattern::Blank => true,
            Pattern::New(local) if AS_WRITTEN => {
                let (chunk, at) = self.locate(&search.machine, local);
                let (var, word) = (search.machine.field(chunk, at), search.machine.walk(word));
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
            if let ([item], true) = (items, word.is_var()) {
                let (head, rest) = (self.build(search, item), self.build(search, tail));
                let pair: Word = search.machine.pair(head, rest);
                let machine = &mut search.machine;
                return machine.is_free_of(head, word) && machine.is_free_of(rest, word) && machine.bind(word, pair);
            }
            return word.is_var() && {
                let list: Word = self.build_list(search, items, tail);
                !search.machine.occurs(word, list) && search.machine.bind(word, list)
            };
        }
        match *pattern {
            Pattern::Tuple(fields) if !word.is_var() => {
                word.is(Key::tuple(fields.len()))
                    && (0..fields.len())
                        .all(|at| self.unify::<AS_WRITTEN>(search, search.machine.field(word, at), &fields[at]))
            }
            Pattern::Data(ref case, fields, _) if !word.is_var() => {
                let case: Case = self.case(search, case);
                if !word.is(case.key()) {
                    return false;
                }
                for (position, field) in fields {
                    if !self.unify::<AS_WRITTEN>(search, search.machine.field(word, position.within(case)), field) {
                        return false;
                    }
                }
                true
            }
            _ => {
                let value: Word = self.build_value(search, pattern);
                if word.is_var() && !value.is_var() {
                    return !search.machine.occurs(word, value) && search.machine.bind(word, value);
                }
                search.machine.unify(word, value)
            }
        }
    }
}
