//! Answering a call from the kept table of a more general one.
//!
//! The table of `path(1, y)` has the answer to `path(1, 7)`, unless binding `y` sooner could change what the body does.
//! So a table is *general* if it is large, each argument of its call is ground or a variable of its own, its answers
//! are ground, and its relation has no goal whose place matters. The columns of those variables are its *shape*.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::index::Index;
use super::kept::Kept;
use super::key::{HEADER, columns};
use super::session::{Session, has_half_its_limits};
use super::trace::Trace;
use crate::machine::{Field, Handle, Key, Object, Word, record, tag};
use crate::search::ir::{GoalIr, Target, Task};
use crate::search::{Body, Role, Search, Step};
use crate::tabling::rows::Rows;
use crate::tabling::{RunTables, with_tables};

/// With fewer answers, a table saves too little to be worth an index.
const FEWEST_ANSWERS: usize = 64;

/// A set of columns, with a bit for each.
pub(super) type Shape = u64;

record! {
    /// The arguments of the step that reads one chain of an index.
    struct Reader {
        kept: Handle<Kept>,
        index: Handle<Index>,
        /// The list of the call's arguments in the columns of the shape.
        values: Word,
        /// The next entry of the chain.
        entry: usize,
    }
}

/// The shape of the table of `relation` with this `key`, if it is general.
pub(super) fn shape_of(relation: &'static Body, key: &[Word], answers: &Rows) -> Option<Shape> {
    if answers.len() < FEWEST_ANSWERS {
        return None;
    }
    let mut shape: Shape = 0;
    for (at, column) in (0..).zip(columns(key)) {
        if *column == [variable(shape.count_ones())] {
            shape |= 1_u64.checked_shl(at)?;
        } else if column.iter().any(|word| word.is_var()) {
            return None;
        }
    }
    let is_ground: bool = (0..answers.len()).all(|at| answers.get(at).iter().all(|cell| cell.is_ground()));
    (is_ground && is_relational(relation)).then_some(shape)
}

fn variable(number: u32) -> Word {
    Word::pointer(tag::VAR, number as usize)
}

fn has(shape: Shape, column: usize) -> bool {
    column < Shape::BITS as usize && shape >> column & 1 == 1
}

/// Whether each goal of `relation`, and of the callees that it has run, means the same wherever it stands.
fn is_relational(relation: &'static Body) -> bool {
    let (mut bodies, mut goals): (Vec<&Body>, Vec<&GoalIr>) = (vec![relation], Vec::new());
    let mut seen: FxHashSet<*const Body> = FxHashSet::default();
    while let Some(body) = bodies.pop() {
        match body.ir {
            _ if matches!(body.role, Role::Facts | Role::Constraint) || !seen.insert(body) => {}
            Some(ir) => goals.push(&ir.node),
            None => return false,
        }
        while let Some(goal) = goals.pop() {
            match *goal {
                GoalIr::Unify(..) | GoalIr::Differ(..) | GoalIr::Test(..) | GoalIr::Suspend => {}
                GoalIr::Call(Target::Body(callee), _) => bodies.push(callee),
                GoalIr::Call(Target::Link(link), _) if !link.has_run_plain_function() => bodies.extend(link.body()),
                // A negation waits for all its variables.
                GoalIr::Native(Task::Wait, .., Some(deferred)) if deferred.node.negated().is_some() => {}
                GoalIr::All(..)
                | GoalIr::Any(..)
                | GoalIr::Written(_)
                | GoalIr::Reads(_, [], _)
                | GoalIr::Native(Task::Table, ..) => goals.extend(goal.parts()),
                _ => return false,
            }
        }
    }
    true
}

impl Session {
    /// A general table for the call that was last looked up, and its index on the columns that this call gives.
    fn find_general(&mut self, search: &Search, relation: &Body) -> Option<(Arc<Kept>, Arc<Index>)> {
        let (cache, call): (_, &[Word]) = (&self.tables.cache, &self.key.words);
        // A range test holds of a whole list of integers, but only if the list is bound first. The general table's
        // variable was not, so that table may lack the answer.
        if call.iter().any(|&word| word.is(Key::PAIR) || word == Word::NIL) {
            return None;
        }
        cache.shapes(relation).into_iter().find_map(|shape| {
            // The general call's key, and which of its variables this call gives a ground value.
            let (mut key, mut given): (Vec<Word>, Shape) = (call[..HEADER].to_vec(), 0);
            let mut count: u32 = 0;
            for (at, column) in columns(call).enumerate() {
                if has(shape, at) {
                    key.push(variable(count));
                    given |= Shape::from(!column.iter().any(|word| word.is_var())) << count;
                    count += 1;
                } else {
                    key.extend_from_slice(column);
                }
            }
            // Going through the trace of a large table could cost far more than the call.
            let kept: Arc<Kept> = cache.find(&key, &mut self.facts, Trace::has_held)?;
            if kept.shape != Some(shape) || kept.unfinished.is_some() && !self.key.variables.is_empty() {
                return None;
            }
            let index: Arc<Index> = kept.index(given, &cache.weight, || has_half_its_limits(&search.machine))?;
            Some((kept, index))
        })
    }
}

impl RunTables {
    /// Starts on the answers of a call that has no kept table of its own, if a general one has them.
    pub(super) fn call_general(&mut self, search: &mut Search, relation: &Body, arguments: Word) -> Option<Step> {
        let session: &mut Session = self.session.as_deref_mut()?;
        let (kept, index) = session.find_general(search, relation)?;
        let shape: Shape = kept.shape?;
        // The arguments in the columns of the shape, as they are in the key and in the heap.
        let (mut words, mut values): (Vec<&[Word]>, Vec<Word>) = (Vec::new(), Vec::new());
        for (at, column) in columns(&session.key.words).enumerate().filter(|&(at, _)| has(shape, at)) {
            words.push(column);
            values.push(search.machine.field(arguments, at));
        }
        let (values, mut next): (Word, Option<usize>) = (search.machine.list(&values, Word::NIL), index.first(&words));
        let step: Step = if session.key.variables.is_empty() {
            // An unfinished table can only say yes.
            loop {
                let entry: usize = match next {
                    Some(entry) => entry,
                    None if kept.unfinished.is_some() => return None,
                    None => break Step::Fail,
                };
                let mut cursor: usize;
                (cursor, next) = index.entry(entry);
                let answer = session.unpacker.take(&kept.answers, &mut cursor);
                if session.unpacker.give(&mut search.machine, answer, values) {
                    break Step::Succeed;
                }
            }
        } else if let Some(entry) = next {
            let kept: Handle<Kept> = Handle::from_word(search.machine.keep(Object::Shared(kept.clone())));
            let index: Handle<Index> = Handle::from_word(search.machine.keep(Object::Shared(index)));
            search.jump_with(read, Reader { kept, index, values, entry })
        } else {
            Step::Fail
        };
        session.note_kept(self.slice, &kept);
        Some(step)
    }
}

/// The step that unifies the call with one answer of the chain, and forks for the next.
fn read(search: &mut Search) -> Step {
    let reader: Reader = search.state();
    let (mut cursor, next) = reader.index.get(&search.machine).entry(reader.entry);
    if let Some(entry) = next {
        search.or_else(read, Reader { entry, ..reader });
    }
    with_tables(search, |tables, search| {
        let unpacker = &mut tables.session().unpacker;
        let answer = unpacker.take(&reader.kept.get(&search.machine).answers, &mut cursor);
        Step::when(unpacker.give(&mut search.machine, answer, reader.values))
    })
}
