//! Answering a call of a fact relation from the run's database.
//!
//! The ground arguments choose an index, and a chain of rows in it. A step unifies the arguments with one row, and
//! forks for the rest of the chain. A call may build an index (see `demand`) and be logged (see `version`).

use std::any::TypeId;
use std::sync::Arc;

use super::index::Index;
use super::key::{Columns, may_match, small_word};
use super::rows::Rows;
use super::table::Table;
use super::version::Calls;
use super::{Db, Row};
use crate::machine::{Extension, Heap, Machine, Word, record};
use crate::search::{Body, Code, Fit, Role, Search, Step};
use crate::term::{Error, ErrorKind, Site, Term};

/// A table with no more rows than this is read whole, which is quicker than hashing.
pub(super) const SMALL_TABLE: usize = 4;
/// The most rows that one step passes over.
const LOOKAHEAD: usize = 32;

/// The database of a run.
pub(crate) struct RunDb {
    pub(crate) db: Arc<Db>,
    /// The log of calls, once kept tables or an explanation have asked for one.
    pub(super) calls: Option<Calls>,
}

impl RunDb {
    pub(crate) fn new(db: &Arc<Db>) -> Box<Self> {
        Box::new(Self { db: Arc::clone(db), calls: None })
    }
}

impl Extension for RunDb {
    fn bytes(&self) -> usize {
        self.calls.as_ref().map_or(0, |calls| calls.log.bytes())
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Self::new(&self.db))
    }
}

impl Body {
    /// The body of a fact relation. The variables of `site` name its columns, and `code` calls [`call_facts`].
    pub const fn facts(site: Site, columns: &'static [Option<Fit>], function: fn() -> TypeId, code: Code) -> Self {
        let mut body = Self::relation(site, function, code);
        body.role = Role::Facts;
        body.columns = columns;
        body
    }
}

record! {
    /// The arguments of the step that goes on with a call. They mean the same in every run on one database.
    struct Cursor {
        /// The tuple of the call's arguments.
        args: Word,
        /// Where the table stands in the database.
        position: usize,
        /// What the index goes by.
        columns: Columns,
        /// The next row to try.
        row: Row,
    }
}

/// The rows that a call goes through.
#[derive(Clone, Copy)]
struct Source<'a> {
    rows: &'a Rows,
    index: &'a Index,
    position: usize,
    columns: Columns,
}

impl<'a> Source<'a> {
    /// `None` after raising a limit.
    #[inline(always)]
    fn open(search: &mut Search, db: &'a Db, position: usize, columns: Columns) -> Option<Self> {
        let table = db.table(position);
        let index = table.index(columns, &search.machine.clock.limits);
        Some(Self { rows: &table.rows, index: search.machine.or_raise(index)?, position, columns })
    }

    /// The first row from `row` on that may match `args`, or else the one where looking ahead gave up.
    #[inline(always)]
    fn seek(self, heap: &Heap, args: &[Word], mut row: Row) -> Option<Row> {
        for _ in 0..LOOKAHEAD {
            if may_match(heap, args, self.rows.get(row)) {
                break;
            }
            row = self.index.next(row)?;
        }
        Some(row)
    }

    /// Unifies `args` with `row`, and leaves the next row that may match to another branch. `kept` is a tuple of the
    /// arguments, if one has been made.
    #[inline(always)]
    fn answer(self, search: &mut Search, args: &[Word], kept: Option<Word>, row: Row) -> bool {
        if let Some(next) = self.index.next(row)
            && let Some(next) = self.seek(&search.machine, args, next)
        {
            let args = kept.unwrap_or_else(|| search.machine.tuple_of(args));
            search.or_else(resume, Cursor { args, position: self.position, columns: self.columns, row: next });
        }
        unify_row(&mut search.machine, args, self.rows.get(row))
    }
}

/// The first step of a fact relation.
pub fn call_facts(search: &mut Search, relation: &'static Body) -> Step {
    let Some(mut facts) = search.machine.extensions.take::<RunDb>() else { return no_database(search, relation) };
    let args = search.all_args();
    if let Some(calls) = &mut facts.calls {
        with_walked(search, args, |search, args| calls.note(&mut search.machine, &facts.db, relation, args));
    }
    let holds = facts.db.position(relation).is_some_and(|position| {
        with_walked(
            search,
            args,
            #[inline(always)]
            |search, args| start(search, &facts.db, position, args) == Some(true),
        )
    });
    search.machine.extensions.put(facts);
    Step::when(holds)
}

#[cold]
fn no_database(search: &mut Search, relation: &'static Body) -> Step {
    let name = relation.site.relation;
    let message = format!("`{name}` is a fact relation, and the query has no database; give it one with `with_db`");
    Step::when(search.machine.raise(Error::new(ErrorKind::NoDatabase, message).at(&relation.site)))
}

/// Unifies `args` with the first row that may match, as `answer` does. `None` if there is none, or at a limit.
#[inline(always)]
fn start(search: &mut Search, db: &Db, position: usize, args: &[Word]) -> Option<bool> {
    let table @ Table { rows, .. } = db.table(position);
    let columns = if rows.len() > SMALL_TABLE { table.columns_for(&mut search.machine, args) } else { Columns::NONE };
    let source = Source::open(search, db, position, columns)?;
    let row = if columns == Columns::NONE {
        rows.first()
    } else {
        source.index.first(columns.hash_args(&mut search.machine, args)?)
    }?;
    // A lone row needs no filter, since unifying will tell.
    if source.index.next(row).is_none() {
        return Some(unify_row(&mut search.machine, args, rows.get(row)));
    }
    let row = source.seek(&search.machine, args, row)?;
    Some(source.answer(search, args, None, row))
}

/// The step that tries the row of a [`Cursor`].
fn resume(search: &mut Search) -> Step {
    let Cursor { args: kept, position, columns, row } = search.state();
    let facts = search.machine.extensions.take::<RunDb>().expect("the call began with a database");
    let holds = Source::open(search, &facts.db, position, columns).is_some_and(|source| {
        with_walked(
            search,
            kept,
            #[inline(always)]
            |search, args| source.answer(search, args, Some(kept), row),
        )
    });
    search.machine.extensions.put(facts);
    Step::when(holds)
}

/// Runs `work` on the fields of `tuple`, walked. The usual arities each get a copy of it, with its loops unrolled.
#[inline(always)]
fn with_walked<T>(search: &mut Search, tuple: Word, mut work: impl FnMut(&mut Search, &[Word]) -> T) -> T {
    match *search.machine.all_fields(tuple) {
        [a] => work(search, &[search.machine.walk(a)]),
        [a, b] => work(search, &[search.machine.walk(a), search.machine.walk(b)]),
        [a, b, c] => work(search, &[search.machine.walk(a), search.machine.walk(b), search.machine.walk(c)]),
        ref fields => {
            let args = Vec::from_iter(fields.iter().map(|&field| search.machine.walk(field)));
            work(search, &args)
        }
    }
}

#[inline(always)]
fn unify_row(machine: &mut Machine, args: &[Word], row: &[Term]) -> bool {
    for (&arg, term) in args.iter().zip(&row[..args.len()]) {
        let unified = match small_word(term) {
            Some(atom) => machine.unify_atom(arg, atom),
            None => machine.import(term).is_some_and(|value| machine.unify(arg, value)),
        };
        if !unified {
            return false;
        }
    }
    true
}
