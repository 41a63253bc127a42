//! Disjunctions with many arms, such as a relation that lists a hundred words.
//!
//! The macros describe the arms as data, and the first call indexes each argument by its outermost layer. A call looks
//! its most selective bound argument up, and compares the others by their [`Signature`]. It leaves a fork only if a
//! later arm may match too.
//!
//! An arm's *heads* are what it requires of each argument, and a *column* is the index of one argument. For the arms
//! `(1, :a)`, `(2, :b)` and `(_, :c)`, the first column lists arms 0 and 2 under `1`, arms 1 and 2 under `2`, and only
//! arm 2 for any other value.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Code, Search, Step};
use crate::machine::{Key, Word, template};
use crate::term::sorting;

/// Only this many arguments are indexed.
const MAX_COLUMNS: usize = 8;
/// A fork keeps the place of its next candidate in the label of its frame.
const MAX_CANDIDATES: usize = 1 << 19;

/// The arms of a disjunction.
pub struct Clauses {
    arms: &'static [Clause],
    index: OnceLock<Index>,
}

/// An arm's heads, and the step that runs it. An arm without a step only unifies the arguments with its heads.
pub struct Clause(pub &'static [Head], pub Option<Code>);

/// What an arm requires of one argument.
pub enum Head {
    /// Nothing that can be told in advance.
    Any,
    /// An atom or, if the arm has a step, a key.
    Word(u64),
    /// A compound of literals.
    Template(&'static [u8]),
    /// A constructor, if this gives one.
    Key(fn() -> Option<Key>),
}

struct Index {
    /// Lists of arms, one after another. The first has all the arms.
    candidates: Vec<Candidate>,
    /// The most selective first.
    columns: Vec<Column>,
}

/// An arm, or the end of a list, which has none and matches every signature.
#[derive(Clone, Copy, Default)]
struct Candidate {
    arm: Option<&'static Clause>,
    signature: Signature,
}

/// Where the list of candidates starts for each value of one argument.
struct Column {
    position: usize,
    by_value: FxHashMap<Word, u32>,
    /// For any other value: the arms that require nothing of this argument.
    unindexed: u32,
}

/// A byte for each column: a hash of its outermost layer, and a mask that is set if the layer is known.
#[derive(Clone, Copy, Default)]
struct Signature {
    hashes: u64,
    known: u64,
}

impl Signature {
    #[inline(always)]
    fn add(&mut self, position: usize, layer: Word) {
        self.hashes |= layer.0.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56 << (8 * position);
        self.known |= 0xff << (8 * position);
    }

    #[inline(always)]
    fn may_match(self, other: Self) -> bool {
        (self.hashes ^ other.hashes) & self.known & other.known == 0
    }
}

impl Clauses {
    /// A disjunction of `arms`.
    pub const fn new(arms: &'static [Clause]) -> Self {
        Self { arms, index: OnceLock::new() }
    }
}

impl Clause {
    /// The outermost layer that the arm requires of an argument.
    fn layer(&self, position: usize) -> Option<Word> {
        let Self(heads, _) = self;
        match *heads.get(position)? {
            Head::Any => None,
            Head::Word(word) => Some(Word(word)),
            Head::Template(template) => Some(template::key(template).unit()),
            Head::Key(key) => key().map(Key::unit),
        }
    }
}

impl Index {
    #[cold]
    fn new(arms: &'static [Clause]) -> Self {
        let mut all: Vec<Candidate> =
            arms.iter().map(|arm| Candidate { arm: Some(arm), ..Candidate::default() }).collect();
        let mut lists_by_column = Vec::new();
        for position in 0..MAX_COLUMNS {
            let (mut lists, mut unindexed): (FxHashMap<Word, Vec<usize>>, Vec<usize>) = Default::default();
            for (at, arm) in arms.iter().enumerate() {
                if let Some(layer) = arm.layer(position) {
                    all[at].signature.add(position, layer);
                    lists.entry(layer).or_insert_with(|| unindexed.clone()).push(at);
                } else {
                    lists.values_mut().for_each(|list| list.push(at));
                    unindexed.push(at);
                }
            }
            // A column is left out if it has too many candidates, and ranked by the mean length of its lists, in
            // sixteenths.
            let total: usize = lists.values().map(Vec::len).sum();
            if !lists.is_empty() && total + 2 * arms.len() < MAX_CANDIDATES / (MAX_COLUMNS + 1) {
                lists_by_column.push((16 * total / lists.len(), position, lists, unindexed));
            }
        }
        sorting::sort_by_key(&mut lists_by_column, |&(mean_length, ..)| mean_length);

        let mut candidates: Vec<Candidate> = all.clone();
        candidates.push(Candidate::default());
        let mut add = |list: Vec<usize>| {
            let start: u32 = candidates.len() as u32;
            for at in list {
                candidates.push(all[at]);
            }
            candidates.push(Candidate::default());
            start
        };
        let columns = lists_by_column.into_iter().map(|(_, position, lists, unindexed)| {
            let by_value = lists.into_iter().map(|(layer, list)| (layer, add(list))).collect();
            Column { position, by_value, unindexed: add(unindexed) }
        });
        Self { columns: columns.collect(), candidates }
    }

    /// Where the candidates for these walked arguments start. Zero, the list of all arms, if no column is bound.
    #[inline(always)]
    fn look_up(&self, args: &[Word]) -> u32 {
        for Column { position, by_value, unindexed } in &self.columns {
            if !args[*position].is_var() {
                return *by_value.get(&args[*position].principal()).unwrap_or(unindexed);
            }
        }
        0
    }

    /// The first candidate from `start` on that may match the walked `args`, and the place of the second, if there is
    /// one.
    #[inline(always)]
    fn two_matches(&self, start: usize, args: &[Word]) -> Option<(&'static Clause, Option<usize>)> {
        let first: &Clause = self.candidates[start].arm?;
        if self.candidates[start + 1].arm.is_none() {
            return Some((first, None));
        }
        let mut signature: Signature = Signature::default();
        let mut position: usize = 0;
        while position < args.len() && position < MAX_COLUMNS {
            if !args[position].is_var() {
                signature.add(position, args[position].principal());
            }
            position += 1;
        }
        let next_match = |mut at: usize| {
            while !self.candidates[at].signature.may_match(signature) {
                at += 1;
            }
            Some((self.candidates[at].arm?, at))
        };
        let (first, at): (&Clause, usize) = next_match(start)?;
        Some((first, next_match(at + 1).map(|(_, at)| at)))
    }
}

impl Search {
    /// The step of a disjunction. A fork runs it again, with the place of the next candidate where a small disjunction
    /// has its [`arms`](Self::arms). The place is doubled, since their lowest bit has another use.
    #[inline]
    pub fn choose<const N: usize>(&mut self, clauses: &'static Clauses, mut args: [Word; N]) -> Step {
        let index: &Index = clauses.index.get_or_init(|| Index::new(clauses.arms));
        let mut start: u32 = self.take_arms() / 2;
        if start == 0 {
            args.iter_mut().for_each(|arg| *arg = self.machine.walk(*arg));
            start = index.look_up(&args);
        }
        let Some((Clause(heads, code), next)) = index.two_matches(start as usize, &args) else { return Step::Fail };
        if let Some(next) = next {
            let attempt = self.machine.attempt(true);
            self.fork(attempt, 2 * next as u32, args);
        }
        if let Some(code) = *code {
            return Step::Jump(code);
        }
        for (head, arg) in heads.iter().zip(args) {
            let holds: bool = match *head {
                Head::Word(atom) => self.machine.unify_atom(arg, Word(atom)),
                Head::Template(template) => self.machine.matches(arg, template, &mut []),
                Head::Any | Head::Key(_) => true,
            };
            if !holds {
                return Step::Fail;
            }
        }
        Step::Succeed
    }
}
