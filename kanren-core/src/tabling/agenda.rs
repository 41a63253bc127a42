//! Agendas: which table runs next in a round of solving, and when no work is left.
//!
//! The table that is being solved is the *root* of its agenda. The *members* are the root and the unfinished tables
//! that the root is known to depend on. Each member is either in a round-robin queue, or has no work and is asleep
//! until it gets some. So an empty queue means that all are complete, or ready to be completed, and tables that the
//! root does not need neither hold it up nor run on its behalf.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use super::RunTables;
use super::completion::Components;
use super::table::{Open, TableId, push_sparingly};
use crate::machine::Machine;
use crate::term::{Error, ErrorKind};

/// The memory that is counted for each member.
const MEMBER_BYTES: usize = 48;
/// How many visits come before the first [review](RunTables::review).
const FIRST_REVIEW: u64 = 256;

#[derive(Default)]
pub(super) struct Agenda {
    /// A table stays at the front for the length of its time slice.
    queue: VecDeque<Member>,
    /// Each member with its *adopter*: the member whose call brought it in. The root is its own.
    members: FxHashMap<TableId, TableId>,
    /// How often a review has started the agenda again. A [`Sleeper`] of an earlier generation is ignored.
    generation: u32,
    /// How many members have been visited, and the count at which the next review is due.
    visits: u64,
    next_review: u64,
    /// [`RunTables::completed_early`] when this generation started.
    completed_early: u64,
    /// The search for components, once a member has answers that may not hold (see `completion`).
    components: Option<Box<Components>>,
}

#[derive(Clone, Copy)]
struct Member {
    table: TableId,
    /// How many of the table's callees have been made members.
    adopted: u32,
}

/// A table's note of an agenda in which it is asleep.
pub(super) struct Sleeper {
    root: TableId,
    generation: u32,
    adopted: u32,
}

/// Why an agenda cannot go on.
pub(super) enum Obstacle {
    /// A limit has been raised.
    Limit,
    /// A member's producer has met this error.
    Failure(Error),
    /// This member's producer, or one that it depends on, is itself waiting for this round of solving to end.
    Cycle(TableId),
}

impl Agenda {
    fn new(root: TableId, completed_early: u64) -> Self {
        let queue = VecDeque::from([Member { table: root, adopted: 0 }]);
        let members = FxHashMap::from_iter([(root, root)]);
        Self { queue, members, next_review: FIRST_REVIEW, completed_early, ..Self::default() }
    }
}

impl RunTables {
    /// The agenda of the unfinished `root`, which is made on first use.
    fn agenda(&mut self, root: TableId) -> &mut Agenda {
        let completed_early = self.completed_early;
        if self.open(root).agenda.is_none() {
            self.add_bytes(root, size_of::<Agenda>() + 2 * MEMBER_BYTES);
        }
        self.open(root).agenda.get_or_insert_with(|| Box::new(Agenda::new(root, completed_early)))
    }

    /// Whether `root` is unfinished, and nothing that it depends on has work.
    pub(super) fn is_idle(&mut self, root: TableId) -> bool {
        !self.tables[root].is_complete() && self.agenda(root).queue.is_empty()
    }

    /// The table that brought `member` into the agenda of `root`, unless that is the root itself.
    pub(super) fn adopter(&self, root: TableId, member: TableId) -> Option<TableId> {
        self.tables[root].open.as_ref()?.agenda.as_ref()?.members.get(&member).copied().filter(|_| member != root)
    }

    /// Whether the innermost round's agenda completes tables one component at a time, or has finished.
    pub(super) fn tracks_components(&self) -> bool {
        let root: Option<&Open> = self.solvings.last().and_then(|solving| self.tables[solving.root].open.as_deref());
        root.is_none_or(|open| open.agenda.as_ref().is_some_and(|agenda| agenda.components.is_some()))
    }

    /// Makes the agenda of `root` complete tables one component at a time, as provisional tables need.
    pub(super) fn track_components(&mut self, root: TableId) {
        if !self.tables[root].is_complete() {
            self.agenda(root).components.get_or_insert_default();
        }
    }

    /// Looks at the next member of the unfinished `root`'s agenda, and gives that table if it has work. With the queue
    /// empty, goes on to completion. A caller that `may_delay`, being under `not!`, hears of any known cycle.
    pub(super) fn visit_next(
        &mut self,
        machine: &mut Machine,
        root: TableId,
        may_delay: bool,
    ) -> Result<Option<TableId>, Obstacle> {
        let Some(&Member { table, .. }) = self.agenda(root).queue.front() else {
            if let Some(mut components) = self.agenda(root).components.take() {
                self.complete_component(machine, root, &mut components).ok_or(Obstacle::Limit)?;
                if !self.tables[root].is_complete() {
                    self.agenda(root).components = Some(components);
                }
            } else {
                std::mem::take(&mut self.agenda(root).members).into_keys().for_each(|member| self.complete(member));
            }
            return Ok(None);
        };
        if let Some(open) = &self.tables[table].open {
            if let Some(error) = &open.failure {
                return Err(Obstacle::Failure(error.clone()));
            }
            let has_work: bool = !open.work.is_empty();
            // Whatever runs now does so on behalf of every table that is running.
            if open.is_running || may_delay && self.running_dependency(table).is_some() {
                return Err(Obstacle::Cycle(table));
            }
            if has_work {
                return Ok(Some(table));
            }
        }
        self.rotate(root);
        Ok(None)
    }

    /// Moves on from the member at the front: its new callees become members, and it goes to the back or to sleep.
    pub(super) fn rotate(&mut self, root: TableId) {
        let mut agenda = self.open(root).agenda.take().expect("the table is being solved");
        let Member { table, adopted } = agenda.queue.pop_front().expect("a member is at the front");
        let before = agenda.members.len();
        if let Some(open) = &mut self.tables[table].open {
            for &callee in &open.callees[adopted as usize..] {
                if let Entry::Vacant(entry) = agenda.members.entry(callee) {
                    entry.insert(table);
                    agenda.queue.push_back(Member { table: callee, adopted: 0 });
                }
            }
            let adopted = open.callees.len() as u32;
            if open.needs_components() || agenda.components.is_some() {
                agenda.components.get_or_insert_default().note_work(table);
            }
            if open.work.is_empty() && open.failure.is_none() {
                push_sparingly(&mut open.sleepers, Sleeper { root, generation: agenda.generation, adopted });
            } else {
                agenda.queue.push_back(Member { table, adopted });
            }
        }
        self.time += (agenda.members.len() - before) as u64;
        self.add_bytes(root, MEMBER_BYTES * (agenda.members.len() - before));
        self.review(root, &mut agenda);
        self.open(root).agenda = Some(agenda);
    }

    /// A table that an answer has completed early no longer needs its callees, and they may be endless. So now and
    /// then, at intervals that keep the cost linear, the members are found again from the root.
    fn review(&mut self, root: TableId, agenda: &mut Agenda) {
        agenda.visits += 1;
        if agenda.visits == agenda.next_review {
            agenda.next_review *= 4;
            if agenda.completed_early != self.completed_early {
                self.remove_bytes(root, MEMBER_BYTES * (agenda.members.len() - 1));
                let Agenda { generation, visits, next_review, .. } = *agenda;
                *agenda = Agenda {
                    generation: generation + 1,
                    visits,
                    next_review,
                    ..Agenda::new(root, self.completed_early)
                };
            }
        }
    }

    /// Puts a table that has got work back in the queue of each agenda where it is asleep.
    pub(super) fn wake_agendas(&mut self, table: TableId) {
        while let Some(Sleeper { root, generation, adopted }) = self.open(table).sleepers.pop() {
            let agenda = self.tables[root].open.as_mut().and_then(|open| open.agenda.as_mut());
            if let Some(agenda) = agenda.filter(|agenda| agenda.generation == generation) {
                agenda.queue.push_back(Member { table, adopted });
            }
        }
    }

    /// The error for a cycle through a soft cut that cannot be delayed.
    #[cold]
    pub(super) fn cycle_error(&self, root: TableId) -> Error {
        let site = &self.tables[root].relation.site;
        let message = format!(
            "the table of `{}` is unfinished, and depends on the `findall!`, `conda!`, `condu!` or `onceo!` that \
             waits for it; move the recursion out from under that goal",
            site.relation
        );
        let caller = self.solvings.last().and_then(|solving| solving.caller());
        Error::new(ErrorKind::Unsupported, message).at(&self.tables[caller.unwrap_or(root)].relation.site)
    }
}
