//! Answering a call from the database.

use std::any::TypeId;

use super::key::{Columns, may_match, small_word};
use super::table::Table;
use super::{Db, Row};
use crate::machine::{Extension, Key, Word};
use crate::search::{Body, Code, Search, Step};
use crate::term::{Error, ErrorKind, Site, Term};

/// A table with no more rows than this is read whole, which is quicker than hashing.
const SMALL_TABLE: usize = 4;
/// The most rows that one step passes over.
const LOOKAHEAD: usize = 32;

/// The database of a run.
pub(crate) struct Facts(pub(crate) Db);

impl Extension for Facts {
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(Self(self.0.clone())))
    }
}

impl Body {
    /// The body of a fact relation. The variables of `site` name its columns, and `code` calls [`call_facts`].
    pub const fn facts(site: Site, function: fn() -> TypeId, code: Code) -> Self {
        Self { is_fact_relation: true, ..Self::relation(site, function, code) }
    }
}

/// Where a call has got to. It means the same in every run on one database.
#[derive(Clone, Copy)]
struct Cursor {
    table: usize,
    /// Says which index to follow.
    columns: Columns,
    row: Row,
}

/// The first step of a fact relation.
pub fn call_facts(search: &mut Search, relation: &'static Body) -> Step {
    let Some(facts) = search.take_extension::<Facts>() else { return no_database(search, relation) };
    let step = start(search, &facts.0, relation);
    search.put_extension(facts);
    step.unwrap_or_else(|| search.fail_at(&relation.site))
}

#[cold]
fn no_database(search: &mut Search, relation: &'static Body) -> Step {
    let name = relation.site.relation;
    let message = format!("`{name}` is a fact relation, and the query has no database; give it one with `with_db`");
    search.raise(Error::new(ErrorKind::NoDatabase, message));
    search.fail_at(&relation.site)
}

#[inline]
fn start(search: &mut Search, db: &Db, relation: &'static Body) -> Option<Step> {
    let (position, args) = (db.position(relation)?, search.all_args());
    let table = db.table(position);
    let columns = if table.rows().len() > SMALL_TABLE { Columns::ground_in(search, args) } else { Columns::NONE };
    let row = if columns == Columns::NONE {
        table.rows().first()?
    } else {
        let (hash, index) = (columns.hash_args(search, args)?, table.index(columns, &search.limits));
        search.or_raise(index)?.first(hash)?
    };
    answer(search, table, Cursor { table: position, columns, row }, args, false)
}

fn resume(search: &mut Search) -> Step {
    let [args, table, columns, row] = search.args();
    let [table, columns, row] = [table, columns, row].map(|word| word.as_small() as u32);
    let cursor = Cursor { table: table as usize, columns: Columns(columns), row };
    let facts = search.take_extension::<Facts>().expect("the call began with a database");
    let step = answer(search, facts.0.table(cursor.table), cursor, args, true);
    search.put_extension(facts);
    step.unwrap_or(Step::Fail)
}

/// Unifies `args` with the first row from the cursor on that may match, and leaves the next such row to another branch.
#[inline(always)]
fn answer(search: &mut Search, table: &Table, cursor: Cursor, mut args: Word, args_are_kept: bool) -> Option<Step> {
    let index = table.index(cursor.columns, &search.limits);
    let index = search.or_raise(index)?;
    let (mut next, mut found) = (Some(cursor.row), None);
    for _ in 0..LOOKAHEAD {
        let Some(row) = next else { break };
        let terms = table.rows().get(row);
        if may_match(search, args, terms) {
            if found.is_some() {
                break;
            }
            found = Some(terms);
        }
        next = index.next(row);
    }
    if let Some(row) = next {
        if !args_are_kept {
            args = copy_of(search, args);
        }
        let [table, columns, row] = [cursor.table as u32, cursor.columns.0, row].map(|part| Word::small(part.into()));
        if found.is_none() {
            return Some(search.jump(resume, [args, table, columns, row]));
        }
        search.or_else(resume, [args, table, columns, row]);
    }
    unify_row(search, args, found?).then_some(Step::Succeed)
}

/// A tuple of the step's own arguments, which outlives it.
fn copy_of(search: &mut Search, args: Word) -> Word {
    let cells = search.cells();
    let index = cells.len();
    cells.extend_from_within(args.index()..args.index() + args.arity());
    Key::tuple(args.arity()).at(index, false)
}

#[inline(always)]
fn unify_row(search: &mut Search, args: Word, row: &[Term]) -> bool {
    row.iter().enumerate().all(|(at, term)| {
        let arg = search.field(args, at);
        match small_word(term) {
            Some(atom) => search.unify_atom(arg, atom),
            None => search.import(term).is_some_and(|value| search.unify(arg, value)),
        }
    })
}
