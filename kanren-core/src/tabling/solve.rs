//! The scheduler of tabling: a caller that has read all of an unfinished table waits by running tables' work.
//!
//! The caller is set aside for a *round of solving*, whose *root* is that table. The root's agenda picks one table
//! after another, and each runs its tasks for a *time slice*. The round ends when the root is complete or has enough
//! new answers, or at a deadline, so that the caller's sibling branches get to run. The caller then reads the table
//! again.
//!
//! A producer that does not park starts a round of its own, so rounds nest. Time here is `RunTables::time`.

use super::agenda::Obstacle;
use super::produce::SLICE;
use super::table::{Open, TableId, Work};
use super::{RunTables, call, with_tables};
use crate::search::{Code, Search, Step, Strand};
use crate::term::Error;

/// The longest time slice, and the shortest round of solving.
const TIME_SLICE: u64 = 256;
/// The query's round may last the time so far divided by this, which pays for getting back to where the last round
/// stopped.
const SOLVING_DIVISOR: u64 = 4;

/// Until a table has this many answers, it finds only those that are asked for.
pub(super) const FEW_ANSWERS: usize = 128;

/// One round of solving: a caller waits for `root` to have more answers, or to be complete.
pub(super) struct Solving {
    pub(super) waiter: Strand,
    pub(super) root: TableId,
    guard: Guard,
    /// How many answers the root had at the start.
    had: usize,
    started: u64,
    deadline: u64,
    /// The time slice that the caller was running in, and goes on with afterwards. `None` if the caller is the query.
    interrupted: Option<TimeSlice>,
}

/// What keeps a caller from parking.
#[derive(Clone, Copy, PartialEq)]
enum Guard {
    /// No soft cut: the caller is a producer that found its callee provisional (see `completion`).
    None,
    /// The caller is under `not!` and no other soft cut, and so may park on a cycle.
    Negation,
    /// The caller is the query, or is under another soft cut, and can never park.
    Other,
}

impl Solving {
    /// The table whose producer waits. `None` if the query does.
    pub(super) fn caller(&self) -> Option<TableId> {
        self.interrupted.map(|slice| slice.table)
    }
}

/// One table's share of a round of solving.
#[derive(Clone, Copy)]
pub(super) struct TimeSlice {
    pub(super) table: TableId,
    /// The time at which the slice ends.
    pub(super) until: u64,
    /// The slice also ends when the table has this many answers.
    enough: usize,
}

impl TimeSlice {
    /// Whether a task must give way on recording an answer at `time`, which leaves the table with `count`.
    #[inline(always)]
    pub(super) fn is_over(self, count: usize, time: u64) -> bool {
        count >= self.enough || time > self.until + SLICE
    }
}

/// How many answers to ask of a table that has `count`. The first come one at a time, so that an endless table does not
/// run users' code on values that nobody asked for; after that, batches save switching between searches.
fn enough(count: usize) -> usize {
    count + if count < FEW_ANSWERS { 1 } else { count / 8 }
}

/// What the loop in [`run`] does next.
enum Next {
    /// Runs this step of a producer.
    Work(Step),
    /// Ends, and the query goes on with this step.
    Return(Step),
}

/// Runs tables' work until the query can go on, and gives the step that it goes on with. Rounds that start meanwhile
/// are served by the same loop, so this is on the native stack once at most.
pub(super) fn run(search: &mut Search) -> Step {
    let next = with_tables(search, RunTables::next);
    run_from(search, next)
}

/// Goes on from `step` after a branch has reported, in the round of solving that it belongs to if there is one.
pub(crate) fn resume(search: &mut Search, step: Step) -> Step {
    let is_solving = search.machine.extensions.get::<RunTables>().is_some_and(|tables| !tables.solvings.is_empty());
    if is_solving { run_from(search, Next::Work(step)) } else { step }
}

fn run_from(search: &mut Search, mut next: Next) -> Step {
    loop {
        let step = match next {
            Next::Work(step) => step,
            Next::Return(step) => return step,
        };
        match search.run(step) {
            Ok(None) => {}
            // A producer has no answers to report, so this is a trace with events to deliver.
            Ok(Some(_)) => return Step::Report,
            Err(error) if error.is_limit() => {
                with_tables(search, RunTables::break_off);
                return Step::when(search.machine.raise(error));
            }
            Err(error) => with_tables(search, |tables, search| {
                search.abandon();
                let table = tables.running();
                tables.open(table).failure = Some(error.at(&tables.tables[table].relation.site));
                tables.end_slice_soon();
            }),
        }
        next = with_tables(search, RunTables::next);
    }
}

impl RunTables {
    /// The table that the current branch works for.
    #[inline]
    pub(super) fn running(&self) -> TableId {
        self.slice.expect("the branch belongs to a producer").table
    }

    /// Starts a round of solving for the current branch, which has read all that `root` has. `None` if the round is the
    /// outermost, for which the caller must start the loop in [`run`].
    pub(super) fn wait_for(&mut self, search: &mut Search, root: TableId) -> Option<Step> {
        let deadline = match self.solvings[..] {
            [] => self.time + (self.time / SOLVING_DIVISOR).max(TIME_SLICE),
            [.., Solving { deadline, .. }] if self.time >= deadline => return Some(self.give_way(search, call::read)),
            // A round directly inside the query's gets the time of one slice, and some more for getting back down to
            // the depth where the last one stopped.
            [Solving { deadline, .. }] => {
                self.depth = 0;
                deadline.min(self.time + TIME_SLICE + u64::from(self.open(root).depth) / 2)
            }
            [.., Solving { deadline, .. }] => deadline,
        };
        self.depth = self.depth.max(self.solvings.len() as u32);
        self.stop_feeding();
        self.note_reads(search);
        let guard: Guard = if self.slice.is_none() || search.soft_cuts().any(|is_negation| !is_negation) {
            Guard::Other
        } else {
            search.soft_cuts().next().map_or(Guard::None, |_| Guard::Negation)
        };
        let (waiter, had) = (search.set_aside(call::read), self.tables[root].sure_count());
        self.bytes += waiter.bytes() + size_of::<Solving>();
        let interrupted = self.slice.take();
        self.solvings.push(Solving { waiter, root, guard, had, started: self.time, deadline, interrupted });
        interrupted.map(|_| Step::Fail)
    }

    /// Ends the time slice. The current branch goes on with `code` in a later one.
    pub(super) fn give_way(&mut self, search: &mut Search, code: Code) -> Step {
        let strand = search.set_aside(code);
        self.add_bytes(self.running(), strand.bytes());
        self.postpone(Some(Box::new(strand)))
    }

    /// Ends the time slice, and leaves what remains of its task for a later one.
    pub(super) fn postpone(&mut self, rest: Option<Box<Strand>>) -> Step {
        self.stop_feeding();
        self.add_work(self.running(), Work::Resume(rest));
        self.end_slice_soon();
        Step::Fail
    }

    fn end_slice_soon(&mut self) {
        self.slice = self.slice.map(|slice| TimeSlice { until: 0, ..slice });
    }

    /// Puts the consumer that is being fed back among the tables' work.
    pub(super) fn stop_feeding(&mut self) {
        if let Some(mut consumer) = self.feeding.take() {
            consumer.shortcut.iter_mut().for_each(|shortcut| shortcut.forget());
            self.place_consumer(consumer);
        }
    }

    /// Finds the next task of the innermost round, going from one time slice to the next, or else ends that round.
    fn next(&mut self, search: &mut Search) -> Next {
        loop {
            if let Some(step) = self.next_task(search) {
                return Next::Work(step);
            }
            self.note_reads(search);
            if self.prolong_slice(search) {
                continue;
            }
            let &Solving { root, guard, had, deadline, .. } = self.solvings.last().expect("a caller waits");
            self.end_slice(root);
            // Bottom-up evaluation gets its share of the time, and may complete tables (see `datalog`).
            self.work_on_model(search);
            self.fill_from_model(search, root);
            let table = &self.tables[root];
            if table.is_complete() || table.sure_count() >= enough(had) || self.time >= deadline {
                return self.end_solving(search, None);
            }
            search.machine.clock.advance(1);
            match self.visit_next(&mut search.machine, root, guard == Guard::Negation) {
                Ok(None) => {}
                Ok(Some(table)) if self.fill_from_model(search, table) => {}
                Ok(Some(table)) => {
                    self.open(table).is_running = true;
                    self.note_running(table);
                    let count = if table == root { had } else { self.tables[table].answers.len() };
                    let enough: usize = if self.tables[table].is_provisional() { usize::MAX } else { enough(count) };
                    self.slice = Some(TimeSlice { table, until: deadline.min(self.time + TIME_SLICE), enough });
                }
                // The search sees the limit as soon as it runs.
                Err(Obstacle::Limit) => return Next::Work(Step::Fail),
                Err(Obstacle::Failure(error)) => return self.end_solving(search, Some(error)),
                Err(Obstacle::Cycle(member)) => {
                    // The caller is in the recursion, so it parks after all if it may.
                    match guard {
                        Guard::None => self.track_components(self.solvings[self.solvings.len() - 2].root),
                        Guard::Negation => self.note_cycle(root, member),
                        Guard::Other => return self.end_solving(search, Some(self.cycle_error(root))),
                    }
                    return self.end_solving(search, None);
                }
            }
        }
    }

    /// Gives a table that goes on from an earlier run another time slice at once, if it [is eager](Self::is_eager) and
    /// has work; `true` if so.
    #[inline]
    fn prolong_slice(&mut self, search: &Search) -> bool {
        let Some(TimeSlice { table, .. }) = self.slice.filter(|slice| self.is_eager(&search.machine, slice.table))
        else {
            return false;
        };
        let can_go_on = |open: &Open| open.failure.is_none() && (!open.work.is_empty() || self.feeding.is_some());
        if !self.tables[table].open.as_deref().is_some_and(can_go_on) {
            return false;
        }
        self.time += 1;
        let (until, solving) = (self.time + TIME_SLICE, self.solvings.last_mut().expect("a caller waits"));
        solving.deadline = solving.deadline.max(until);
        self.slice = Some(TimeSlice { table, until, enough: usize::MAX });
        true
    }

    /// Closes the time slice after a limit has ended the run. Its table stays marked as running, since the task is
    /// lost.
    #[cold]
    fn break_off(&mut self, search: &mut Search) {
        self.note_reads(search);
        self.slice = None;
    }

    fn end_slice(&mut self, root: TableId) {
        let Some(TimeSlice { table, .. }) = self.slice.take() else { return };
        self.stop_feeding();
        if let Some(open) = &mut self.tables[table].open {
            open.is_running = false;
        }
        if !self.tables[root].is_complete() {
            self.rotate(root);
        }
    }

    /// Ends the innermost round, and resumes its caller. The caller gets `error` if the root has nothing new.
    fn end_solving(&mut self, search: &mut Search, error: Option<Error>) -> Next {
        let Solving { waiter, root, had, started, interrupted, .. } = self.solvings.pop().expect("a caller waits");
        if let Some(open) = &mut self.tables[root].open {
            open.depth = self.depth;
        }
        self.bytes -= waiter.bytes() + size_of::<Solving>();
        self.slice = interrupted;
        let mut step = search.resume(waiter);
        let has_news = self.tables[root].sure_count() > had || self.tables[root].is_complete();
        // The answers found before an error come first, and the next round meets the error again.
        if let Some(error) = error.filter(|_| !has_news) {
            step = Step::when(search.machine.raise(error));
        }
        if interrupted.is_none() {
            // No kept table depends on the facts that the query itself reads.
            if self.session.is_some() {
                search.machine.ignore_fact_calls();
            }
            // The caller's siblings get as much time as the tables took.
            search.suspend_times(1 + self.time - started);
            return Next::Return(step);
        }
        // In a nested round that would double the time at each level, so siblings get only part of a slice.
        search.suspend_times(if has_news { 1 } else { SLICE / 2 });
        Next::Work(step)
    }
}
