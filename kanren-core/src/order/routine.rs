//! Routines: all that a pending call can be a call of.
//!
//! A body's routines are made from its outline when a search first meets it. They last as long as the process, as the
//! outline does.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::clause::{Clause, Rules};
use crate::machine::record;
use crate::search::outline::{Condition, Native, Task};
use crate::search::{Body, Link};
use crate::term::Site;

pub(super) enum Routine {
    /// A relation, a goal macro, or a disjunction in one of those.
    Rules(Rules),
    Facts(&'static Body),
    /// A relation of the engine that is one step, and does not fork.
    Constraint(&'static Body),
    /// [`Goal::all`](crate::Goal::all).
    All,
    /// [`Goal::any`](crate::Goal::any).
    Any,
    /// A call whose routine is not known yet.
    Function(Callee, Site),
    /// A step that holds at most once, or gives a goal.
    Once(Native, Site),
    /// `each!`.
    Each(Native),
    /// A clause that waits for the first `awaited` arguments to be ground.
    Wait {
        waiter: Waiter,
        awaited: usize,
        body: Clause,
    },
    /// Keeps the place of a clause that waits, until the calls before it have run or its one argument is bound.
    Placeholder,
    /// A tabled call, with the clause that fills its table.
    Table(Native, Clause),
    Guard(Guard),
    /// `fd::label`.
    Label(&'static Body),
    /// `fd::minimize` or `fd::maximize`.
    Optimum(&'static Body),
    /// Ranks a goal of the interpreter that does this task.
    StandIn(Task),
}

#[derive(Clone, Copy)]
pub(super) enum Callee {
    Body(&'static Body),
    Link(&'static Link),
    /// What the last argument holds.
    Captured,
}

pub(super) enum Waiter {
    /// The step that waits in the written order too.
    Step(Native),
    /// It names the variables.
    Site(&'static Site),
    /// A relation that waits, for less than ground arguments.
    Relation(&'static Condition),
}

/// A search of its own, and what comes of it. Every part has the same arguments, of which the first takes the token.
pub(super) struct Guard {
    pub(super) opens_scope: bool,
    pub(super) test: Clause,
    /// The steps that each answer of the test goes through, each as the one goal of a clause.
    pub(super) steps: Box<[Clause]>,
    pub(super) then: Clause,
    pub(super) otherwise: Clause,
}

record! {
    /// A routine, as the heap can hold it.
    #[derive(PartialEq, Eq)]
    pub(super) struct RoutineId(pub(super) u32)
}

/// Shelf `n` has the routines whose numbers have `n + 1` bits, so it grows without moving any, or taking a lock to read.
static SHELVES: [OnceLock<Box<[OnceLock<Routine>]>>; 32] = [const { OnceLock::new() }; 32];

impl RoutineId {
    pub(super) fn new(routine: Routine) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        let (shelf, at) = Self(number).place();
        SHELVES[shelf].get_or_init(|| (0..1_u32 << shelf).map(|_| OnceLock::new()).collect())[at]
            .get_or_init(|| routine);
        Self(number)
    }

    pub(super) fn placeholder() -> Self {
        static ID: OnceLock<RoutineId> = OnceLock::new();
        *ID.get_or_init(|| Self::new(Routine::Placeholder))
    }

    pub(super) fn standing_for(task: Task) -> Self {
        const TASKS: [Task; 4] = [Task::Once, Task::Each, Task::Table, Task::Settle];
        static IDS: OnceLock<[RoutineId; 4]> = OnceLock::new();
        let ids: &[Self; 4] = IDS.get_or_init(|| TASKS.map(|task| Self::new(Routine::StandIn(task))));
        ids[TASKS.iter().position(|&known| known == task).expect("the task has a stand-in")]
    }

    #[inline]
    pub(super) fn get(self) -> &'static Routine {
        let (shelf, at) = self.place();
        SHELVES[shelf].get().and_then(|shelf| shelf[at].get()).expect("a routine is shelved before its number is known")
    }

    #[inline]
    fn place(self) -> (usize, usize) {
        let shelf = self.0.ilog2();
        (shelf as usize, (self.0 - (1 << shelf)) as usize)
    }
}
