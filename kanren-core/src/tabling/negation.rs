//! Negation on a cycle, by delaying as in SLG resolution.
//!
//! A branch under `not!` solves the table that it reads. If that table depends on one that is running, neither can end
//! first. The branch then leaves its soft cut and parks like any consumer, and the `not!` holds on the *condition* that
//! the branch never gets to its end. An answer with conditions is an atom of the run's [`Program`], with a rule for
//! each way that it was found. It is released only to its own component (see `completion`), and when that has no work
//! left, the program's well-founded model tells which answers stay.
//!
//! With moves from 1 to 2 and from 2 to 1 and 3, `wins(1)` solves `wins(2)`, which meets `wins(1)` running and gets its
//! answer on the condition that `wins(1)` has none. But 3 has no move, so the answer also comes without a condition,
//! and `wins(1)` fails. Without the move to 3, each answer rests on the other's absence, and both are undefined.

use rustc_hash::FxHashMap;

use super::rows::Rows;
use super::table::{Open, Table, TableId};
use super::{RunTables, map_bytes};
use crate::constraints::{Atom, Program, Truth};
use crate::machine::{Machine, Word};
use crate::term::SeededMap;

/// The memory that is counted for a conditional answer, apart from its cells.
const ANSWER_BYTES: usize = 128;

/// The answers of an unfinished table that were found with conditions.
#[derive(Default)]
pub(super) struct Conditional {
    /// The atom of each such answer.
    atoms: SeededMap<Box<[Word]>, Atom>,
    /// Those that are not yet among the table's answers.
    unreleased: Vec<(Box<[Word]>, Atom)>,
    /// The atoms of the others, by their places among the table's answers.
    released: FxHashMap<usize, Atom>,
}

/// Sets of tables that are known to depend on each other, as a union-find forest. They only save time: without them,
/// each `not!` on a large cycle would have to go round it to find the table that is running.
#[derive(Default)]
pub(super) struct Cycles {
    parents: FxHashMap<TableId, TableId>,
    /// By set, its *runner*: the member that was the last to start running while no other was.
    runners: FxHashMap<TableId, TableId>,
}

impl Cycles {
    /// The table that stands for the set of `table`. Halves the path on the way.
    fn set_of(&mut self, mut table: TableId) -> TableId {
        while let Some(&parent) = self.parents.get(&table) {
            let grandparent: TableId = self.parents.get(&parent).copied().unwrap_or(parent);
            self.parents.insert(table, grandparent);
            table = grandparent;
        }
        table
    }

    /// Merges the set of `table` into `set`; `false` if they are one already.
    fn join(&mut self, table: TableId, set: TableId) -> bool {
        let own: TableId = self.set_of(table);
        if own != set {
            self.parents.insert(own, set);
        }
        own != set
    }

    pub(super) fn bytes(&self) -> usize {
        map_bytes(&self.parents) + map_bytes(&self.runners)
    }
}

impl Table {
    /// Whether a consumer may need a condition for some of its answers.
    #[inline]
    pub(super) fn has_conditions(&self) -> bool {
        self.open.as_ref().map_or(self.undefined > 0, |open| open.conditional.is_some())
    }

    /// Gives the current branch the condition of the answer at `at`, if that has one.
    #[inline]
    pub(super) fn assume_answer(&self, machine: &mut Machine, at: usize) {
        let atom: Option<Atom> = match &self.open {
            Some(open) => open.conditional.as_ref().and_then(|conditional| conditional.released.get(&at).copied()),
            None => (at + self.undefined as usize >= self.answers.len()).then_some(Atom::UNDEFINED),
        };
        if let Some(atom) = atom {
            machine.assume(atom, &self.relation.site);
        }
    }
}

impl RunTables {
    fn is_running(&self, table: TableId) -> bool {
        self.tables[table].open.as_ref().is_some_and(|open| open.is_running)
    }

    /// A running table that `table` is known to depend on, or to be.
    #[inline]
    pub(super) fn running_dependency(&mut self, table: TableId) -> Option<TableId> {
        if self.cycles.runners.is_empty() {
            return self.is_running(table).then_some(table);
        }
        let set: TableId = self.cycles.set_of(table);
        self.cycles.runners.get(&set).copied().into_iter().chain([table]).find(|&runner| self.is_running(runner))
    }

    /// To be called when `table` has started running.
    #[inline]
    pub(super) fn note_running(&mut self, table: TableId) {
        if !self.cycles.runners.is_empty() {
            let set: TableId = self.cycles.set_of(table);
            if self.cycles.runners.get(&set).is_some_and(|&runner| !self.is_running(runner)) {
                self.cycles.runners.insert(set, table);
            }
        }
    }

    /// The agenda of `root` has come to `member`, which depends on a running table. So the way there is on a cycle.
    pub(super) fn note_cycle(&mut self, root: TableId, member: TableId) {
        let set: TableId = self.note_runner(member);
        let mut next: Option<TableId> = self.adopter(root, member);
        while let Some(table) = next {
            self.cycles.join(table, set);
            next = self.adopter(root, table);
        }
    }

    /// The running table calls `callee`, which depends on a running table. So the rounds of solving in between are on
    /// a cycle.
    pub(super) fn close_cycle(&mut self, callee: TableId) {
        let (set, mut round) = (self.note_runner(callee), self.solvings.len() - 1);
        let mut table: TableId = self.running();
        while self.cycles.join(table, set) {
            if let Some(adopter) = self.adopter(self.solvings[round].root, table) {
                table = adopter;
            } else if let Some(caller) = self.solvings[round].caller() {
                (table, round) = (caller, round - 1);
            }
        }
    }

    /// Makes the running table that `table` depends on the runner of its set, and gives the set.
    fn note_runner(&mut self, table: TableId) -> TableId {
        let (set, runner) =
            (self.cycles.set_of(table), self.running_dependency(table).expect("the table is on a cycle"));
        self.cycles.runners.insert(set, runner);
        set
    }

    /// Adds a rule for `row`, the answer that the current branch has found for `table`, if that answer has or has had
    /// conditions. `false` if it has none now, so the caller must add it as a plain answer.
    #[cold]
    pub(super) fn take_conditional(&mut self, machine: &mut Machine, table: TableId, row: &[Word]) -> bool {
        let (body, conditional) = (machine.literals(), self.open(table).conditional.get_or_insert_default());
        let (program, has_conditions) = (Program::of(machine), !body.is_empty());
        if let Some(&atom) = conditional.atoms.get(row) {
            program.add_rule(atom, body);
        } else if has_conditions {
            let atom: Atom = program.add_atom();
            program.add_rule(atom, body);
            conditional.atoms.insert(row.into(), atom);
            conditional.unreleased.push((row.into(), atom));
            self.add_bytes(table, ANSWER_BYTES + 2 * size_of_val(row));
        }
        has_conditions
    }

    /// Adds the conditional answers of `table` to the others, which makes it provisional.
    pub(super) fn release_conditional(&mut self, machine: &mut Machine, table: TableId) {
        let Some(mut conditional) = self.open(table).conditional.take() else { return };
        let (had, sure) = (self.tables[table].answers.len(), self.tables[table].sure_count() as u32);
        for (row, atom) in conditional.unreleased.drain(..) {
            if self.insert_answer(table, &row) {
                conditional.released.insert(self.tables[table].answers.len() - 1, atom);
            } else {
                // The answer has also come without conditions, so its atom is a fact.
                Program::of(machine).add_rule(atom, Vec::new());
            }
        }
        self.open(table).conditional = Some(conditional);
        if self.tables[table].answers.len() > had {
            self.open(table).sure = Some(sure);
            self.wake_consumers(table);
        }
    }

    /// Completes the unfinished tables of a component that has no work left. Each keeps its true answers, and after
    /// them the undefined ones. `None` after raising a limit.
    pub(super) fn decide_conditional(&mut self, machine: &mut Machine, members: &[TableId]) -> Option<()> {
        let mut atoms: Vec<Atom> = Vec::new();
        for conditional in members.iter().filter_map(|&id| self.tables[id].open.as_ref()?.conditional.as_ref()) {
            atoms.extend(conditional.released.values());
        }
        Program::solve(machine, atoms)?;
        let program: &Program = Program::of(machine);
        for &id in members {
            let Table { answers, open, undefined, .. } = &mut self.tables[id];
            if let Some(Open { conditional: Some(conditional), .. }) = open.as_deref() {
                let truth = |at: usize| conditional.released.get(&at).map_or(Truth::True, |&atom| program.truth(atom));
                let those = |wanted: Truth| (0..answers.len()).filter(move |&at| truth(at) == wanted);
                let mut kept: Rows = Rows::new(answers.width());
                those(Truth::True).chain(those(Truth::Undefined)).for_each(|at| kept.push(answers.get(at), &mut 0));
                *undefined = those(Truth::Undefined).count() as u32;
                self.bytes = self.bytes + kept.bytes() - answers.bytes();
                *answers = kept;
            }
            self.complete(id);
        }
        Some(())
    }
}
