//! Running a plan, as nested loops.
//!
//! `model` runs a rule on one row of its *driver*, one of its atoms. Each lookup loops over the matching rows of
//! another atom, and *registers* hold the variables' values. New rows go to `derived`, and no relation changes.

use super::plan::{Columns, Lookup, Operation, Plan};
use super::relation::{Relation, unrolled};
use crate::machine::Word;
use crate::search::Search;
use crate::search::ir::Test;
use crate::tabling::store::Store;

/// How many rows are visited between two looks at the limits.
const POLL: u64 = 4096;
/// The model may take the run's memory limit divided by this, and a list that grows may double that.
const MEMORY_DIVISOR: usize = 4;
/// The model may do this much work for each step that the run may take. It uses no steps, since it may not help.
const WORK_PER_STEP: u64 = 8;

/// Why work on the model ends early.
pub(super) enum Stop {
    /// The goal under a negation holds. Only [`Join::refutes`] sees this.
    Found,
    OutOfCredit,
    /// A limit or an error.
    GaveUp,
}

/// The work done on the model, against the credit for it. Both count rows.
#[derive(Default)]
pub(super) struct Meter {
    pub(super) work: u64,
    pub(super) credit: u64,
    next_poll: u64,
}

impl Meter {
    /// Counts one row. `bytes` tells how large the model is.
    #[inline(always)]
    pub(super) fn tick(&mut self, search: &Search, bytes: impl FnOnce() -> usize) -> Result<(), Stop> {
        self.work += 1;
        if self.work < self.next_poll { Ok(()) } else { self.poll(search, bytes()) }
    }

    #[cold]
    fn poll(&mut self, search: &Search, bytes: usize) -> Result<(), Stop> {
        let limits = &search.machine.clock.limits;
        self.next_poll = self.credit.min(self.work + POLL);
        // Rows are numbered in 32 bits.
        let is_too_large: bool = bytes > (limits.max_memory / MEMORY_DIVISOR).min(u32::MAX as usize);
        if is_too_large || self.work / WORK_PER_STEP > limits.max_steps || limits.check_time().is_err() {
            return Err(Stop::GaveUp);
        }
        if self.work < self.credit { Ok(()) } else { Err(Stop::OutOfCredit) }
    }
}

pub(super) struct Join<'a> {
    pub(super) search: &'a mut Search,
    pub(super) store: &'a Store,
    pub(super) relations: &'a [Relation],
    pub(super) meter: &'a mut Meter,
    pub(super) registers: &'a mut [Word],
    /// For each literal of the rule, how many rows it may read.
    pub(super) visible: &'a [usize],
    /// The heads that have been derived, one after another, and how many they are.
    pub(super) derived: &'a mut Vec<Word>,
    pub(super) count: usize,
}

impl Join<'_> {
    /// Runs `plan` on one `row` of its driver.
    #[inline]
    pub(super) fn drive(&mut self, plan: &Plan, row: &[Word]) -> Result<(), Stop> {
        self.tick()?;
        if self.read(&plan.driver, row) { self.run(&plan.operations) } else { Ok(()) }
    }

    #[inline(always)]
    fn tick(&mut self) -> Result<(), Stop> {
        let bytes = || self.relations.iter().map(Relation::bytes).sum::<usize>() + size_of_val(&self.derived[..]);
        self.meter.tick(self.search, bytes)
    }

    /// Whether `row` agrees with the registers, which take its new values.
    #[inline(always)]
    fn read(&mut self, columns: &Columns, row: &[Word]) -> bool {
        columns.bound.iter().for_each(|&(column, register)| self.registers[register] = row[column]);
        columns.compared.iter().all(|&(column, register)| self.registers[register] == row[column])
    }

    /// Runs `operations` for every match. Only the goal of a negation can get to their end, since `Derive` backtracks.
    #[inline(always)]
    fn run(&mut self, mut operations: &[Operation]) -> Result<(), Stop> {
        loop {
            let Some((first, rest)) = operations.split_first() else { return Err(Stop::Found) };
            let holds: bool = match *first {
                Operation::Lookup(ref lookup) => return self.look_up(lookup, rest),
                Operation::Copy(from, to) => {
                    self.registers[to] = self.registers[from];
                    true
                }
                Operation::Compare(left, right, are_equal) => {
                    (self.registers[left] == self.registers[right]) == are_equal
                }
                Operation::Test(test, ref args) => self.test(test, args)?,
                Operation::Not(ref goal) => self.refutes(goal)?,
                Operation::Derive(ref head) => {
                    unrolled!(&head[..], |head| self.derived.extend(head.iter().map(|&at| self.registers[at])));
                    self.count += 1;
                    false
                }
            };
            if !holds {
                return Ok(());
            }
            operations = rest;
        }
    }

    /// Whether the negated `goal` has no match.
    #[inline(never)]
    fn refutes(&mut self, goal: &[Operation]) -> Result<bool, Stop> {
        match self.run(goal) {
            Err(Stop::Found) => Ok(false),
            other => other.map(|()| true),
        }
    }

    #[inline(never)]
    fn look_up(&mut self, lookup: &Lookup, rest: &[Operation]) -> Result<(), Stop> {
        let relation: &Relation = &self.relations[lookup.relation];
        let visible: usize = lookup.place.map_or(usize::MAX, |place| self.visible[place]);
        self.tick()?;
        for at in relation.matching(lookup.index, &lookup.key, self.registers) {
            self.tick()?;
            if at < visible && self.read(&lookup.others, relation.rows.get(at)) {
                self.run(rest)?;
            }
        }
        Ok(())
    }

    /// Runs a compiled test on the heap's copies of ground terms, so it leaves no constraint behind. The end of
    /// `derived` is room for the arguments.
    #[inline(never)]
    fn test(&mut self, test: Test, args: &[usize]) -> Result<bool, Stop> {
        let start: usize = self.derived.len();
        self.derived.extend(args.iter().map(|&register| self.store.twin(self.registers[register])));
        let holds: bool = test(self.search, &self.derived[start..]);
        self.derived.truncate(start);
        if self.search.machine.has_fault() { Err(Stop::GaveUp) } else { Ok(holds) }
    }
}
