//! Disjunctions with many arms, such as a relation that lists a hundred words.
//!
//! The macros describe the arms as data, and the first call indexes each argument by its outermost layer. A call looks its
//! most selective bound argument up, and compares the others. It leaves a fork only if a later arm may match too.

use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::{Code, Search, Step};
use crate::machine::{Key, Word, template};

/// Stands for an argument, or a pattern, whose outermost layer is not known.
const ANY: Word = Word::NONE;
/// Only this many arguments are indexed.
const MAX_COLUMNS: usize = 8;

/// The arms of a disjunction.
pub struct Clauses {
    arms: &'static [Clause],
    index: OnceLock<Index>,
}

/// What an arm requires of each argument of the step, and the step that runs it. Without one, the templates are all there is.
pub struct Clause(pub &'static [Head], pub Option<Code>);

/// What an arm requires of one argument.
pub enum Head {
    /// Nothing that can be told in advance.
    Any,
    /// A template without variables, or its first word if the arm has a step.
    Template(&'static [u8]),
    /// A constructor, if this gives one.
    Key(fn() -> Option<Key>),
}

struct Index {
    /// For each arm, the outermost layer of each indexed argument.
    rows: Vec<[Word; MAX_COLUMNS]>,
    /// The most selective first.
    columns: Vec<Column>,
    all: Vec<u32>,
}

/// The arms that each value of one argument allows.
struct Column {
    position: usize,
    by_value: FxHashMap<Word, Vec<u32>>,
    /// For any other value.
    open: Vec<u32>,
}

impl Clauses {
    /// A disjunction of `arms`.
    pub const fn new(arms: &'static [Clause]) -> Self {
        Self { arms, index: OnceLock::new() }
    }
}

impl Head {
    fn principal(&self) -> Word {
        match self {
            Self::Any => ANY,
            Self::Template(template) => template::principal(template),
            Self::Key(key) => key().map_or(ANY, Key::unit),
        }
    }
}

impl Index {
    #[cold]
    fn new(arms: &[Clause]) -> Self {
        let row = |arm: &Clause| std::array::from_fn(|at| arm.0.get(at).map_or(ANY, Head::principal));
        let rows: Vec<[Word; MAX_COLUMNS]> = arms.iter().map(row).collect();
        let mut columns: Vec<Column> = (0..MAX_COLUMNS).map(|position| Column::new(&rows, position)).collect();
        columns.retain(|column| !column.by_value.is_empty());
        // The mean number of arms for a value.
        columns
            .sort_by_key(|column| 16 * column.by_value.values().map(Vec::len).sum::<usize>() / column.by_value.len());
        Self { all: (0..rows.len() as u32).collect(), rows, columns }
    }
}

impl Column {
    fn new(rows: &[[Word; MAX_COLUMNS]], position: usize) -> Self {
        let mut column = Self { position, by_value: FxHashMap::default(), open: Vec::new() };
        for (arm, row) in (0..).zip(rows) {
            if row[position] == ANY {
                column.by_value.values_mut().chain([&mut column.open]).for_each(|arms| arms.push(arm));
            } else {
                column.by_value.entry(row[position]).or_insert_with(|| column.open.clone()).push(arm);
            }
        }
        column
    }
}

impl Search {
    /// The step of a disjunction. A fork runs it again, with the number of candidates that are done as its arms.
    pub fn choose(&mut self, clauses: &'static Clauses) -> Step {
        let index: &Index = clauses.index.get_or_init(|| Index::new(clauses.arms));
        let args: Word = self.all_args();
        let mut candidates: Option<&[u32]> = None;
        let (mut others, mut count): ([(usize, Word); MAX_COLUMNS], usize) = ([(0, ANY); MAX_COLUMNS], 0);
        for column in &index.columns {
            let arg: Word = self.machine.walk(self.machine.field(args, column.position));
            if arg.is_var() {
                continue;
            }
            if candidates.is_some() {
                (others[count], count) = ((column.position, arg.principal()), count + 1);
                continue;
            }
            let allowed: &[u32] = column.by_value.get(&arg.principal()).unwrap_or(&column.open);
            candidates = Some(allowed);
            if allowed.len() <= 1 {
                break;
            }
        }
        let candidates: &[u32] = candidates.unwrap_or(&index.all);
        let may_match = |&at: &usize| {
            let row: &[Word; MAX_COLUMNS] = &index.rows[candidates[at] as usize];
            others[..count].iter().all(|&(position, value)| row[position] == value || row[position] == ANY)
        };
        let mut matching = (self.take_arms() as usize / 2..candidates.len()).filter(may_match);
        let Some(first) = matching.next() else { return Step::Fail };
        if let Some(next) = matching.next() {
            self.fork_again(2 * next as u32);
        }
        match clauses.arms[candidates[first] as usize] {
            Clause(_, Some(code)) => Step::Jump(code),
            Clause(heads, None) => Step::when(heads.iter().enumerate().all(|(at, head)| {
                let (Head::Template(template), arg) = (head, self.machine.field(args, at)) else { return true };
                self.machine.matches(arg, template, &mut [])
            })),
        }
    }
}
