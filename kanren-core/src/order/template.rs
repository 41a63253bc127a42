//! Terms with registers for their variables: building them, unifying with them, and telling whether that could work.

use crate::convert::derived::Case;
use crate::machine::{Extension, Heap, Key, MAX_ARITY, Word};
use crate::search::Search;
use crate::search::outline::Position;

/// How many compounds a probe enters to compare two terms.
const PATIENCE: u32 = 24;

/// A place in [`Registers`]. The arguments come first.
pub(super) type Register = usize;

/// A pattern, ready to use. Its parts are always gone through from the left.
pub(super) enum Template {
    /// The first mention of a variable.
    New(Register),
    Known(Register),
    Blank,
    Atom(Word),
    /// One item or more, and then the tail.
    List(Box<[Template]>),
    Compound(Key, Box<[Template]>),
    Late(Box<Late>),
}

/// A term whose shape is known only during the search.
pub(super) enum Late {
    Constant(fn(&mut Search) -> Word),
    /// A constructor whose type may not be used, which is an error where it is reached.
    Refused(Case),
    Data {
        case: Register,
        fields: Box<[(&'static Position, Template)]>,
        wildcards: bool,
    },
}

impl Template {
    /// What [`outermost`] gives for every term that it unifies with, other than a variable.
    pub(super) fn outermost(&self) -> Option<Word> {
        match self {
            Self::Atom(atom) => Some(*atom),
            Self::List(_) => Some(Key::PAIR.unit()),
            Self::Compound(key, _) => Some(key.unit()),
            _ => None,
        }
    }
}

/// A walked word without its fields.
#[inline]
pub(super) fn outermost(word: Word) -> Word {
    if word.is_compound() { word.key().unit() } else { word }
}

/// The variables of the clause in hand. Nothing here outlasts a step.
pub(super) struct Registers {
    /// In a probe, [`Word::NONE`] is a value that is not known.
    values: Vec<Word>,
    /// The fields of the compounds that are being built.
    fields: Vec<Word>,
    /// The variable that is to be bound to what is being built, until it turns out to be a part of that.
    target: Option<Word>,
    /// The variables that probes would have bound.
    pub(super) touched: Vec<Word>,
}

impl Extension for Registers {}

impl Default for Registers {
    fn default() -> Self {
        let room = || Vec::with_capacity(32);
        Self { values: room(), fields: room(), target: None, touched: room() }
    }
}

impl Registers {
    /// Takes the walked arguments out of what [`pack`](Self::pack) made, and makes room for `count` registers in all.
    #[inline(always)]
    pub(super) fn load(&mut self, heap: &Heap, args: Word, count: usize) {
        if self.values.len() < count || args.arity() == MAX_ARITY {
            return self.load_rare(heap, args, count);
        }
        for (value, &arg) in self.values.iter_mut().zip(heap.all_fields(args)) {
            *value = heap.walk(arg);
        }
    }

    #[cold]
    fn load_rare(&mut self, heap: &Heap, args: Word, count: usize) {
        self.values.resize(count.max(self.values.len()), Word::NONE);
        self.values.iter_mut().zip(heap.all_fields(args)).for_each(|(value, &arg)| *value = heap.walk(arg));
        if args.arity() == MAX_ARITY {
            let others = heap.items(heap.field(args, MAX_ARITY - 1));
            self.values[MAX_ARITY - 1..].iter_mut().zip(others).for_each(|(value, arg)| *value = arg);
        }
    }

    /// The first `count` registers.
    #[inline]
    pub(super) fn first(&self, count: usize) -> &[Word] {
        &self.values[..count]
    }

    /// Builds the arguments of a call, as a tuple. If that is full, its last field is a list of the rest.
    #[inline]
    pub(super) fn pack(&mut self, search: &mut Search, args: &[Template]) -> Word {
        if args.len() < MAX_ARITY {
            return self.build_compound(search, Key::tuple(args.len()), args);
        }
        self.with_built(search, args, |search, words| {
            let others = search.machine.list(&words[MAX_ARITY - 1..], Word::NIL);
            search.machine.tuple_of(&[&words[..MAX_ARITY - 1], &[others]].concat())
        })
    }

    #[inline(always)]
    pub(super) fn with_built<T>(
        &mut self,
        search: &mut Search,
        templates: &[Template],
        work: impl FnOnce(&mut Search, &[Word]) -> T,
    ) -> T {
        let start = self.fields.len();
        for template in templates {
            let word = self.build(search, template);
            self.fields.push(word);
        }
        let result = work(search, &self.fields[start..]);
        self.fields.truncate(start);
        result
    }

    /// The walked word for a template. The macros limit how deep this recurses.
    #[inline(always)]
    pub(super) fn build(&mut self, search: &mut Search, template: &Template) -> Word {
        match *template {
            Template::Known(register) => {
                let word = search.machine.walk(self.values[register]);
                if !word.is_ground()
                    && let Some(var) = self.target
                    && (word == var || !word.is_var() && search.machine.occurs(var, word))
                {
                    self.target = None;
                }
                word
            }
            Template::New(register) => {
                self.values[register] = search.machine.var();
                self.values[register]
            }
            Template::Atom(atom) => atom,
            _ => self.build_other(search, template),
        }
    }

    fn build_other(&mut self, search: &mut Search, template: &Template) -> Word {
        match template {
            Template::List(parts) => self.build_list(search, parts),
            Template::Compound(key, fields) => self.build_compound(search, *key, fields),
            Template::Late(late) => self.build_late(search, late),
            _ => search.machine.var(),
        }
    }

    /// The usual arities each get code of their own, with no loop and no copy.
    fn build_compound(&mut self, search: &mut Search, key: Key, fields: &[Template]) -> Word {
        macro_rules! of {
            ($($field:ident),+) => {{
                let words = [$(self.build(search, $field)),+];
                search.machine.compound(key, words)
            }};
        }
        match fields {
            [a] => of!(a),
            [a, b] => of!(a, b),
            [a, b, c] => of!(a, b, c),
            _ => self.with_built(search, fields, |search, words| search.machine.compound_of(key, words)),
        }
    }

    fn build_list(&mut self, search: &mut Search, parts: &[Template]) -> Word {
        if let [head, tail] = parts {
            let (head, tail) = (self.build(search, head), self.build(search, tail));
            return search.machine.pair(head, tail);
        }
        self.with_built(search, parts, |search, words| {
            let (&tail, items) = words.split_last().expect("the list has a tail");
            search.machine.list(items, tail)
        })
    }

    #[inline(never)]
    fn build_late(&mut self, search: &mut Search, late: &Late) -> Word {
        match late {
            Late::Constant(evaluate) => evaluate(search),
            &Late::Refused(case) => {
                search.machine.admit(case);
                Word::NIL
            }
            Late::Data { case, fields, wildcards } => {
                let case = search.machine.captured_case(self.values[*case]);
                search.machine.admit(case);
                let given = fields.iter().map(|(position, field)| (position.within(case), self.build(search, field)));
                let given: Vec<(usize, Word)> = given.collect();
                search.machine.partial(case.key(), case.fields.len(), &given, *wildcards)
            }
        }
    }

    /// Unifies `word` with a template, of which it builds only the parts that meet a variable.
    #[inline(always)]
    pub(super) fn unify(&mut self, search: &mut Search, word: Word, template: &Template) -> bool {
        match *template {
            Template::New(register) => self.values[register] = word,
            Template::Blank => {}
            Template::Known(register) => return search.machine.unify(word, self.values[register]),
            Template::Atom(atom) => return search.machine.unify_atom(word, atom),
            _ => return self.unify_compound(search, search.machine.walk(word), template),
        }
        true
    }

    fn unify_compound(&mut self, search: &mut Search, mut word: Word, template: &Template) -> bool {
        match template {
            Template::List(parts) => {
                let mut parts = &parts[..];
                while word.is(Key::PAIR) {
                    let [head, tail] = search.machine.fields(word);
                    if !self.unify(search, head, &parts[0]) {
                        return false;
                    }
                    if let [_, last] = parts {
                        return self.unify(search, tail, last);
                    }
                    (word, parts) = (search.machine.walk(tail), &parts[1..]);
                }
                self.bind(search, word, |this, search| this.build_list(search, parts))
            }
            Template::Compound(key, fields) if word.is(*key) => {
                fields.iter().enumerate().all(|(at, field)| self.unify(search, search.machine.field(word, at), field))
            }
            Template::Compound(..) => self.bind(search, word, |this, search| this.build_other(search, template)),
            _ => {
                let value = self.build_other(search, template);
                search.machine.unify(word, value)
            }
        }
    }

    /// If `word` is a variable, binds it to what `build` gives, with the occurs check.
    #[inline(always)]
    fn bind(&mut self, search: &mut Search, word: Word, build: impl FnOnce(&mut Self, &mut Search) -> Word) -> bool {
        word.is_var() && {
            self.target = Some(word);
            let value = build(self, search);
            self.target.take().is_some() && search.machine.bind(word, value)
        }
    }

    /// Starts a probe, in which nothing is known of these registers.
    #[inline]
    pub(super) fn forget(&mut self, registers: std::ops::Range<Register>) {
        self.values[registers].iter_mut().for_each(|value| *value = Word::NONE);
    }

    /// The walked value of a variable or an atom, or else [`Word::NONE`].
    #[inline]
    pub(super) fn peek(&self, heap: &Heap, template: &Template) -> Word {
        match *template {
            Template::Known(register) => heap.walk(self.values[register]),
            Template::Atom(atom) => atom,
            _ => Word::NONE,
        }
    }

    /// False only if [`unify`](Self::unify) would be. It binds nothing.
    #[inline(always)]
    pub(super) fn may_unify(&mut self, heap: &Heap, word: Word, template: &Template) -> bool {
        match *template {
            Template::New(register) => self.values[register] = word,
            Template::Blank => {}
            _ => return self.may_match(heap, heap.walk(word), template),
        }
        true
    }

    fn may_match(&mut self, heap: &Heap, mut word: Word, template: &Template) -> bool {
        match template {
            Template::Known(register) => {
                return self.may_equal(heap, word, heap.walk(self.values[*register]), &mut { PATIENCE });
            }
            Template::Atom(atom) if word == *atom => return true,
            Template::List(parts) => {
                let mut parts = &parts[..];
                while word.is(Key::PAIR) {
                    let [head, tail] = heap.fields(word);
                    if !self.may_unify(heap, head, &parts[0]) {
                        return false;
                    }
                    if let [_, last] = parts {
                        return self.may_unify(heap, tail, last);
                    }
                    (word, parts) = (heap.walk(tail), &parts[1..]);
                }
            }
            Template::Compound(key, fields) if word.is(*key) => {
                return heap
                    .all_fields(word)
                    .iter()
                    .zip(fields)
                    .all(|(&word, field)| self.may_unify(heap, word, field));
            }
            Template::Late(_) => return true,
            _ => {}
        }
        if word.is_var() {
            self.touched.push(word);
        }
        word.is_var() || word == Word::NONE
    }

    /// As [`may_unify`](Self::may_unify), for two walked words. It takes no short cut by the mark on ground terms, since
    /// when the collector sets that must not show in the order of answers.
    #[inline(always)]
    fn may_equal(&mut self, heap: &Heap, left: Word, right: Word, patience: &mut u32) -> bool {
        if left.is_var() || right.is_var() {
            self.touched.push(if left.is_var() { left } else { right });
            return true;
        }
        if !left.is_compound() || !left.is(right.key()) {
            return left == right || left == Word::NONE || right == Word::NONE;
        }
        left.index() == right.index() || *patience == 0 || self.fields_may_equal(heap, left, right, patience)
    }

    fn fields_may_equal(&mut self, heap: &Heap, left: Word, right: Word, patience: &mut u32) -> bool {
        *patience -= 1;
        for (&left, &right) in heap.all_fields(left).iter().zip(heap.all_fields(right)) {
            if !self.may_equal(heap, heap.walk(left), heap.walk(right), patience) {
                return false;
            }
        }
        true
    }
}
