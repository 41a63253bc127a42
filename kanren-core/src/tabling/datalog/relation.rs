//! A relation of the model: its rows so far, and indexes on them.

use hashbrown::HashTable;

use crate::machine::Word;
use crate::search::Body;
use crate::tabling::rows::{Rows, hash};
use crate::term::Seed;

/// Ends a chain. No row has this number.
const END: u32 = u32::MAX;

/// Runs `work` on a slice. The usual lengths each get a copy of it, with no loops.
macro_rules! unrolled {
    ($slice:expr, |$items:ident| $work:expr) => {
        match *$slice {
            [a] => unrolled!(@ [a], $items, $work),
            [a, b] => unrolled!(@ [a, b], $items, $work),
            [a, b, c] => unrolled!(@ [a, b, c], $items, $work),
            _ => unrolled!(@ *$slice, $items, $work),
        }
    };
    (@ $value:expr, $items:ident, $work:expr) => {{
        let $items = &$value;
        $work
    }};
}
pub(super) use unrolled;

pub(super) struct Relation {
    pub(super) body: &'static Body,
    pub(super) rows: Rows,
    pub(super) is_solved: bool,
    indexes: Vec<Index>,
    seed: Seed,
}

/// Chains the rows that are equal in some columns, newest first. It has the rows as of its last update.
struct Index {
    columns: Vec<usize>,
    /// The newest row of each chain, and for each row, the next on its chain.
    newest: HashTable<u32>,
    earlier: Vec<u32>,
}

impl Relation {
    pub(super) fn new(body: &'static Body, arity: usize) -> Self {
        Self { body, rows: Rows::new(arity), is_solved: false, indexes: Vec::new(), seed: Seed::default() }
    }

    /// The number of the index on `columns`. A new index is empty until it is updated.
    pub(super) fn index_on(&mut self, columns: &[usize]) -> usize {
        self.indexes.iter().position(|index| index.columns == columns).unwrap_or_else(|| {
            self.indexes.push(Index { columns: columns.to_vec(), newest: HashTable::new(), earlier: Vec::new() });
            self.indexes.len() - 1
        })
    }

    /// Enters in an index the rows that it does not have yet.
    pub(super) fn update(&mut self, index: usize) {
        let (Index { columns, newest, earlier }, rows) = (&mut self.indexes[index], &self.rows);
        unrolled!(&columns[..], |columns| {
            let code = |row: &[Word]| hash(self.seed, columns.iter().map(|&column| row[column]));
            for at in earlier.len()..rows.len() {
                let row: &[Word] = rows.get(at);
                let has_key = |&other: &u32| {
                    let other: &[Word] = rows.get(other as usize);
                    columns.iter().all(|&column| other[column] == row[column])
                };
                let entry = newest.entry(code(row), has_key, |&other| code(rows.get(other as usize)));
                earlier.push(std::mem::replace(entry.or_insert(END).get_mut(), at as u32));
            }
        });
    }

    /// How many rows there are for each value of `columns`, on average. Makes or updates the index on them.
    pub(super) fn fan_out(&mut self, columns: &[usize]) -> f64 {
        if columns.is_empty() {
            return self.rows.len() as f64;
        }
        let index: usize = self.index_on(columns);
        self.update(index);
        self.rows.len() as f64 / self.indexes[index].newest.len().max(1) as f64
    }

    /// The numbers of the rows whose indexed columns are `values[key[0]]`, `values[key[1]]` and so on.
    #[inline(always)]
    pub(super) fn matching<'a>(
        &'a self,
        index: usize,
        key: &[usize],
        values: &[Word],
    ) -> impl Iterator<Item = usize> + use<'a> {
        let Index { columns, newest, earlier } = &self.indexes[index];
        let first: Option<&u32> = unrolled!(key, |key| {
            newest.find(hash(self.seed, key.iter().map(|&place| values[place])), |&at| {
                let row: &[Word] = self.rows.get(at as usize);
                key.iter().zip(&columns[..key.len()]).all(|(&place, &column)| row[column] == values[place])
            })
        });
        let mut next: u32 = first.copied().unwrap_or(END);
        std::iter::from_fn(move || {
            let at: usize = next as usize;
            next = *earlier.get(at)?;
            Some(at)
        })
    }

    pub(super) fn bytes(&self) -> usize {
        let entries = self.indexes.iter().map(|index| index.newest.capacity() + index.earlier.capacity());
        self.rows.bytes() + size_of::<u32>() * entries.sum::<usize>()
    }
}
