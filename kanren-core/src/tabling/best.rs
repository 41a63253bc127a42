//! A table that keeps one answer for each *key*: the values of the parameters that are neither its cost nor kept.
//!
//! The answer that leads for a key may still be beaten, so it is not among the table's answers at once. It is *released*
//! to the recursion when nothing else is left to do (see `settle`), and in the end the leaders replace all that were.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use hashbrown::HashTable;

use super::rows::{Rows, hash};
use super::store::Store;
use crate::machine::{Exporter, Machine, Root, Word};
use crate::term::{Error, ErrorKind, Term, View};

/// What `#[tabled(min = …, keep = …)]` says.
pub struct Criterion {
    /// How a better cost compares with a worse.
    pub better: Ordering,
    /// The position of the cost among the parameters.
    pub cost: usize,
    /// The positions of the kept parameters.
    pub keep: &'static [usize],
    /// The names of all parameters.
    pub names: &'static [&'static str],
}

impl Criterion {
    /// The positions of the parameters that are no part of the key.
    fn results(&self) -> impl Iterator<Item = usize> {
        self.keep.iter().copied().chain([self.cost])
    }
}

/// Which leader is released first: the least.
///
/// By cost alone this would be Dijkstra's algorithm, which takes exponential time once a longer way can be better. So no
/// key has a further release while one with fewer waits. Each round is then at least a pass of Bellman and Ford's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority {
    releases: u32,
    rank: i64,
}

pub(super) struct Best {
    criterion: &'static Criterion,
    /// Whether its own producer has called it.
    pub(super) calls_itself: bool,
    /// The producer's tuple of arguments, and the list of the variables that make the key.
    arguments: Word,
    key_variables: Word,
    /// How many cells a key takes, and how many with its answer after it.
    key_width: usize,
    stride: usize,
    cells: Vec<Word>,
    leaders: Vec<Leader>,
    index: HashTable<u32>,
    /// The leaders that have not been released. An entry is out of date if its leader has had a release since.
    waiting: BinaryHeap<Reverse<(Priority, u32)>>,
}

struct Leader {
    cost: Term,
    releases: u32,
}

/// A number that rises with `cost`, as far as its first part tells. Only speed depends on it.
fn rank(mut cost: &Term) -> i64 {
    loop {
        let first: Option<&Term> = match cost.view() {
            View::Int(value) => return value,
            View::Float(value) => return Term::float_rank(value),
            View::Tuple(fields) => fields.first(),
            View::Data(data) => data.fields().first(),
            _ => None,
        };
        let Some(first) = first else { return 0 };
        cost = first;
    }
}

impl Best {
    /// For a call with `width` variables.
    pub(super) fn new(criterion: &'static Criterion, width: usize) -> Self {
        let key_width: usize = width - criterion.results().count();
        Self {
            criterion,
            calls_itself: false,
            arguments: Word::NIL,
            key_variables: Word::NIL,
            key_width,
            stride: key_width + width,
            cells: Vec::new(),
            leaders: Vec::new(),
            index: HashTable::new(),
            waiting: BinaryHeap::new(),
        }
    }

    /// The producer starts on the tuple `arguments`, which has these `variables`.
    pub(super) fn start(&mut self, machine: &mut Machine, arguments: Word, variables: &[Word]) {
        let is_key = |&var: &Word| self.criterion.results().all(|at| machine.field(arguments, at) != var);
        let key: Vec<Word> = variables.iter().copied().filter(is_key).collect();
        (self.arguments, self.key_variables) = (arguments, machine.list(&key, Word::NIL));
    }

    /// Takes the answer that the list `variables` now stands for, if it is the best for its key. `row` is room to work in.
    /// Gives how much more memory it takes, or `None` after raising an error.
    #[inline(never)]
    pub(super) fn offer(
        &mut self,
        store: &mut Store,
        machine: &mut Machine,
        variables: Word,
        row: &mut Vec<Word>,
    ) -> Option<usize> {
        store.read_values(machine, self.key_variables, row)?;
        let (cost, cost_bytes) = Exporter::copy(machine, machine.field(self.arguments, self.criterion.cost))?;
        if !cost.is_ground() || !store.variables.is_empty() {
            let error: Error = self.open_answer(machine);
            return machine.or_raise(Err(error));
        }
        if let Some(&(_, proviso)) = machine.provisos().first() {
            return machine.or_raise(Err(proviso.would_decide("which answer is best")));
        }
        let key_of = |&at: &u32| &self.cells[at as usize * self.stride..][..self.key_width];
        let code: u64 = hash(row.iter().copied(), Word::NIL);
        let found: Option<u32> = self.index.find(code, |at| key_of(at).iter().eq(&*row)).copied();
        let before: usize = self.bytes();
        let at: usize = found.map_or(self.leaders.len(), |at| at as usize);
        if let Some(leader) = self.leaders.get_mut(at) {
            if machine.or_raise(cost.rank_against(&leader.cost))? != self.criterion.better {
                return Some(0);
            }
            leader.cost = cost;
        } else {
            self.index.insert_unique(code, at as u32, |at| hash(key_of(at).iter().copied(), Word::NIL));
            self.leaders.push(Leader { cost, releases: 0 });
            self.cells.extend_from_slice(row);
            self.cells.resize((at + 1) * self.stride, Word::NIL);
        }
        store.read_answer(machine, variables, row)?;
        self.cells[at * self.stride..][self.key_width..self.stride].copy_from_slice(row);
        let Leader { ref cost, releases } = self.leaders[at];
        let rank: i64 = if self.criterion.better == Ordering::Less { rank(cost) } else { !rank(cost) };
        self.waiting.push(Reverse((Priority { releases, rank }, at as u32)));
        Some(self.bytes() - before + cost_bytes)
    }

    #[cold]
    fn open_answer(&self, machine: &mut Machine) -> Error {
        let Criterion { keep, names, .. } = self.criterion;
        let is_open = |at: &usize| !keep.contains(at) && !machine.is_ground_now(machine.field(self.arguments, *at));
        let name: &str = (0..names.len()).find(is_open).map_or("a parameter", |at| names[at]);
        let message: &str = "it is not ground in an answer, so the table cannot tell which is best; \
                             bind it in the body or before the call";
        Error::new(ErrorKind::Unbound, message).about(name)
    }

    /// The priority of the next release, if a leader waits for one.
    pub(super) fn next_release(&mut self) -> Option<Priority> {
        loop {
            let &Reverse((priority, at)) = self.waiting.peek()?;
            if priority.releases == self.leaders[at as usize].releases {
                return Some(priority);
            }
            self.waiting.pop();
        }
    }

    /// Adds the leaders that have this `priority`, if they are next, to `answers`; `false` if they are not.
    pub(super) fn release(&mut self, priority: Priority, answers: &mut Rows, bytes: &mut usize) -> bool {
        let had: usize = answers.len();
        while self.next_release() == Some(priority)
            && let Some(Reverse((_, at))) = self.waiting.pop()
        {
            self.leaders[at as usize].releases += 1;
            answers.push(&self.cells[at as usize * self.stride..][self.key_width..self.stride], bytes);
        }
        answers.len() > had
    }

    /// The answer of each leader.
    pub(super) fn answers(&self) -> impl Iterator<Item = &[Word]> {
        self.cells.chunks_exact(self.stride).map(|cells| &cells[self.key_width..])
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        visitor(Root::Word(&mut self.arguments));
        visitor(Root::Word(&mut self.key_variables));
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<Word>() * self.cells.capacity()
            + size_of::<Leader>() * self.leaders.capacity()
            + (size_of::<u32>() + 1) * self.index.capacity()
            + size_of::<(Priority, u32)>() * self.waiting.capacity()
    }
}
