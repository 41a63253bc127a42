//! A table that keeps one answer for each *key*: the values of the parameters that are neither its cost nor in `keep`.
//! Under `join = …` there is no better cost. A new value wins if it changes the join, and the join becomes the cost.
//!
//! The *leader* of a key, its best answer so far, may still be beaten, so it is not among the table's answers at once.
//! It is *released* to the recursion when nothing else is left to do (see `completion`). In the end the final leaders
//! replace all the released answers. The `Store` frees nothing, so until its release a leader stays in the heap, where
//! the collector frees it if it is beaten.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use hashbrown::HashTable;

use super::cost;
use super::rows::{Rows, hash};
use super::store::{Store, is_atom};
use crate::convert::{Logic, ToTerm};
use crate::machine::{Exporter, Machine, Root, Word};
use crate::term::{Error, ErrorKind, Seed, Term};

/// What `#[tabled(min = …, keep = …)]` or `#[tabled(join = …, with = …)]` says.
pub struct Criterion {
    /// How a better cost compares with a worse.
    pub better: Ordering,
    /// The function of `with = …`, if costs are joined and not compared.
    pub join: Option<Join>,
    /// The position of the cost among the parameters.
    pub cost: usize,
    /// The positions of the kept parameters.
    pub keep: &'static [usize],
    /// The names of all parameters.
    pub names: &'static [&'static str],
}

/// Gives the join of two values.
type Join = fn(&[Term; 2]) -> Result<Term, Error>;

impl Criterion {
    /// The join of two values of `T`, by the user's function.
    pub fn joined<T: Logic + ToTerm>([one, other]: &[Term; 2], with: fn(T, T) -> T) -> Result<Term, Error> {
        with(one.get()?, other.get()?).to_term()
    }

    /// The positions of the parameters that are no part of the key.
    fn results(&self) -> impl Iterator<Item = usize> {
        self.keep.iter().copied().chain([self.cost])
    }
}

/// Which leader is released first: the least.
///
/// By cost alone this would be Dijkstra's algorithm, which takes exponential time once a longer way can be better. So
/// no key has a further release while one with fewer waits. Each round is then at least a pass of Bellman and Ford's.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Priority {
    /// How often the key has been released.
    releases: u32,
    /// Less for a better cost.
    rank: i64,
}

pub(super) struct Best {
    criterion: &'static Criterion,
    /// Whether the table's own producer has called the table.
    pub(super) calls_itself: bool,
    /// The producer's tuple of arguments, and the list of the variables that make the key.
    arguments: Word,
    key_variables: Word,
    /// The column of the cost in an answer.
    cost_column: usize,
    /// How many cells a key takes, and how many with its answer after it.
    key_width: usize,
    stride: usize,
    /// For each leader, `stride` cells: its key and then its answer.
    cells: Vec<Word>,
    leaders: Vec<Leader>,
    /// The numbers of the leaders, by the hash of their keys.
    index: HashTable<u32>,
    seed: Seed,
    /// The leaders that have not been released. An entry is out of date if its leader has had a release since.
    waiting: BinaryHeap<Reverse<(Priority, u32)>>,
}

struct Leader {
    /// A word of the heap that is marked ground.
    cost: Word,
    priority: Priority,
    /// Whether the leader has yet to be released.
    is_waiting: bool,
    /// Whether its answer is still ground words of the heap, and not cells of the store.
    is_in_heap: bool,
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
            cost_column: 0,
            key_width,
            stride: key_width + width,
            cells: Vec::new(),
            leaders: Vec::new(),
            index: HashTable::new(),
            seed: Seed::default(),
            waiting: BinaryHeap::new(),
        }
    }

    /// The producer starts on the tuple `arguments`, which has these `variables`.
    pub(super) fn start(&mut self, machine: &mut Machine, arguments: Word, variables: &[Word]) {
        let is_key = |&var: &Word| self.criterion.results().all(|at| machine.field(arguments, at) != var);
        let cost: Word = machine.field(arguments, self.criterion.cost);
        self.cost_column = variables.iter().position(|&var| var == cost).expect("the cost is a new variable");
        let key: Vec<Word> = variables.iter().copied().filter(is_key).collect();
        (self.arguments, self.key_variables) = (arguments, machine.list(&key, Word::NIL));
    }

    /// Takes the answer that the list `variables` now stands for, if it is the best for its key. `row` is room to work
    /// in. Gives how many bytes the table has grown by, or `None` after raising an error.
    #[inline(never)]
    pub(super) fn offer(
        &mut self,
        store: &mut Store,
        machine: &mut Machine,
        variables: Word,
        row: &mut Vec<Word>,
    ) -> Option<usize> {
        store.fill_row(machine, self.key_variables, row, Store::encode)?;
        let mut cost: Word = machine.walk(machine.field(self.arguments, self.criterion.cost));
        if !(cost.is_ground() || machine.is_ground_now(cost)) || !store.variables.is_empty() {
            let error: Error = self.unbound_error(machine);
            return machine.or_raise(Err(error));
        }
        if let Some(&(_, residual_goal)) = machine.residual_goals().first() {
            return machine.or_raise(Err(residual_goal.would_decide("which answer is best")));
        }
        let key_of = |&at: &u32| &self.cells[at as usize * self.stride..][..self.key_width];
        let code: u64 = hash(self.seed, row.iter().copied());
        let found: Option<u32> = self.index.find(code, |at| key_of(at).iter().eq(&*row)).copied();
        if let Some(at) = found {
            let old: Word = self.leaders[at as usize].cost;
            let is_better: bool = if let Some(join) = self.criterion.join {
                cost = self.join(machine, join, [old, cost])?;
                !machine.unify(cost, old)
            } else {
                cost::compare(machine, cost, old)? == self.criterion.better
            };
            if !is_better {
                return Some(0);
            }
        }
        // Joins have no order, so they are released round by round.
        let rank: i64 = if self.criterion.join.is_some() { 0 } else { cost::rank(machine, cost)? };
        let cost: Word = store.resolve(machine, cost)?;
        let before: usize = self.bytes();
        let at: usize = found.map_or(self.leaders.len(), |at| at as usize);
        // `!rank` reverses the order, and cannot overflow.
        let mut priority =
            Priority { releases: 0, rank: if self.criterion.better == Ordering::Less { rank } else { !rank } };
        if found.is_none() {
            self.index.insert_unique(code, at as u32, |at| hash(self.seed, key_of(at).iter().copied()));
            self.leaders.push(Leader { cost, priority, is_waiting: false, is_in_heap: false });
            self.cells.extend_from_slice(row);
            self.cells.resize((at + 1) * self.stride, Word::NIL);
        }
        store.fill_row(machine, variables, row, Store::resolve)?;
        row[self.cost_column] = cost;
        let is_in_heap: bool = if row.iter().all(|value| value.is_ground()) {
            !row.iter().all(|&value| is_atom(value))
        } else {
            store.read_answer(machine, variables, row)?;
            false
        };
        self.cells[at * self.stride..][self.key_width..self.stride].copy_from_slice(row);
        priority.releases = self.leaders[at].priority.releases;
        self.leaders[at] = Leader { cost, priority, is_waiting: true, is_in_heap };
        self.enqueue(at);
        Some(self.bytes() - before)
    }

    /// The join of two ground values. `None` after raising an error.
    fn join(&self, machine: &mut Machine, join: Join, [old, new]: [Word; 2]) -> Option<Word> {
        if machine.unify(old, new) {
            return Some(old);
        }
        let values: [Term; 2] = [Exporter::copy(machine, old)?.0, Exporter::copy(machine, new)?.0];
        let joined: Result<Term, Error> = join(&values).and_then(|joined| {
            let message: &str = "the function after `with` gave a term with a variable in it; a join must be ground";
            if joined.is_ground() { Ok(joined) } else { Err(Error::new(ErrorKind::Unbound, message)) }
        });
        let joined: Term =
            machine.or_raise(joined.map_err(|error| error.about(self.criterion.names[self.criterion.cost])))?;
        // Users' code may take any time.
        machine.or_raise(machine.clock.limits.check_time())?;
        machine.import(&joined)
    }

    /// Puts a leader in the queue, and drops the entries of beaten ones when they are the greater part.
    #[inline]
    fn enqueue(&mut self, at: usize) {
        if self.waiting.len() <= 2 * self.leaders.len() {
            return self.waiting.push(Reverse((self.leaders[at].priority, at as u32)));
        }
        let waiting = self.leaders.iter().zip(0..).filter(|(leader, _)| leader.is_waiting);
        self.waiting.clear();
        self.waiting.extend(waiting.map(|(leader, at)| Reverse((leader.priority, at))));
    }

    /// The error for an answer with a variable in its key or its cost.
    #[cold]
    fn unbound_error(&self, machine: &mut Machine) -> Error {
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
            if priority.releases == self.leaders[at as usize].priority.releases {
                return Some(priority);
            }
            self.waiting.pop();
        }
    }

    /// Adds the leaders that have this `priority`, if they are next, to `answers`; `false` if they are not. `None`
    /// after raising a limit.
    pub(super) fn release(
        &mut self,
        store: &mut Store,
        machine: &mut Machine,
        priority: Priority,
        answers: &mut Rows,
        bytes: &mut usize,
    ) -> Option<bool> {
        let had: usize = answers.len();
        while self.next_release() == Some(priority)
            && let Some(Reverse((_, at))) = self.waiting.pop()
        {
            answers.push(self.answer(store, machine, at as usize)?, bytes);
            let leader: &mut Leader = &mut self.leaders[at as usize];
            leader.priority.releases += 1;
            leader.is_waiting = false;
        }
        Some(answers.len() > had)
    }

    /// The answers of all leaders. `None` after raising a limit.
    pub(super) fn answers(&mut self, store: &mut Store, machine: &mut Machine) -> Option<Rows> {
        let mut answers = Rows::new(self.stride - self.key_width);
        for at in 0..self.leaders.len() {
            answers.push(self.answer(store, machine, at)?, &mut 0);
        }
        Some(answers)
    }

    /// The answer of a leader, which is in the store from now on. `None` after raising a limit.
    #[inline]
    fn answer(&mut self, store: &mut Store, machine: &mut Machine, at: usize) -> Option<&[Word]> {
        let cells: &mut [Word] = &mut self.cells[at * self.stride..][self.key_width..self.stride];
        // A limit ends the run, so a half stored answer is never read. The collector must not take it for the heap's.
        if std::mem::take(&mut self.leaders[at].is_in_heap) {
            for cell in &mut *cells {
                *cell = store.encode(machine, *cell)?;
            }
        }
        Some(cells)
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        visitor(Root::Word(&mut self.arguments));
        visitor(Root::Word(&mut self.key_variables));
        for (leader, cells) in self.leaders.iter_mut().zip(self.cells.chunks_exact_mut(self.stride)) {
            let answer: &mut [Word] = if leader.is_in_heap { &mut cells[self.key_width..] } else { &mut [] };
            let words = answer.iter_mut().chain([&mut leader.cost]);
            words.filter(|word| !is_atom(**word)).for_each(|word| visitor(Root::Word(word)));
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of::<Self>()
            + size_of::<Word>() * self.cells.capacity()
            + size_of::<Leader>() * self.leaders.capacity()
            + (size_of::<u32>() + 1) * self.index.capacity()
            + size_of::<(Priority, u32)>() * self.waiting.capacity()
    }
}
