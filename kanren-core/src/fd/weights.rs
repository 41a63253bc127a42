//! Choosing the variable with the fewest values for its *weight*, which grows with each failure that it takes part in.
//!
//! A labelling's guide calls this. The weights are in each variable's [`History`], which is changed in place so that it
//! outlives backtracking. A variable is *open* while it has more than one value.
//!
//! See Boussemart, Hemery, Lecoutre and Saïs, *Boosting Systematic Search by Weighting Constraints*, 2004. As in
//! Wattez, Lecoutre, Paparrizou and Tabary, *Refining Constraint Weighting*, 2019, the open variables of a constraint
//! share its blame.

use super::dispatch;
use super::domain::UNBOUNDED;
use super::solver::Failure;
use super::variable::{History, IntVar};
use crate::machine::{Field, Heap, Key, Machine, Ref, Word};

/// A variable is looked for among this many open ones, or labelling a long list would be quadratic.
pub(super) const WINDOW: usize = 1024;
/// What one failure adds to the weights in all.
const FAILURE: i64 = 1 << 10;

/// The weights of one labelling. It ignores a history with another `owner`: other labellings may have the same
/// variables, in branches whose pace must not show in the order of answers.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    pub(super) owner: Word,
}

impl Weights {
    /// Gives a variable its first weight, from the number of its propagators.
    pub(super) fn start(self, machine: &mut Machine, integer: IntVar) {
        if let Some(slot) = integer.history(machine) {
            let base: i64 = FAILURE * (1 + integer.propagators(machine).count() as i64);
            let history: Ref<History> = machine.add(History { owner: self.owner, base, weight: base, best: None });
            machine.set(slot, Some(history));
        }
    }

    #[inline]
    fn history(self, heap: &Heap, integer: IntVar) -> Option<(Ref<History>, History)> {
        let place: Ref<History> = integer.history(heap)?.get(heap)?;
        Some((place, heap.read(place))).filter(|(_, history)| history.owner == self.owner)
    }

    fn update(self, heap: &mut Heap, integer: IntVar, change: impl FnOnce(&mut History)) {
        if let Some((place, mut history)) = self.history(heap, integer) {
            change(&mut history);
            heap.overwrite(place, history);
        }
    }

    #[inline]
    pub(super) fn of(self, heap: &Heap, integer: IntVar) -> f64 {
        self.history(heap, integer).map_or(FAILURE, |(_, history)| history.weight) as f64
    }

    /// The value that a variable had when [`note_best`](Self::note_best) was last called.
    pub(super) fn best(self, heap: &Heap, integer: IntVar) -> Option<i64> {
        self.history(heap, integer).and_then(|(_, history)| history.best)
    }

    pub(super) fn note_best(self, heap: &mut Heap, integer: IntVar) {
        // Only a value that fits in a cell is kept.
        let value: Option<i64> = integer.value(heap).filter(|&value| Word::small(value).as_small() == value);
        self.update(heap, integer, |history| history.best = value);
    }

    /// Makes old failures count for less.
    pub(super) fn fade(self, heap: &mut Heap, integer: IntVar) {
        self.update(heap, integer, |history| history.weight -= (history.weight - history.base) / 4);
    }

    /// Blames the variables of what has failed, or else those of the `choice` that led to it.
    pub(super) fn blame(self, heap: &mut Heap, choice: &[IntVar], failure: Option<Failure>) {
        let mut involved: Vec<IntVar> = match failure {
            Some(Failure::Propagator(propagator)) => dispatch::parts(heap, propagator).1,
            Some(Failure::Disequality(pair)) => pair.into(),
            None => choice.into(),
        };
        if involved.len() > 2 && involved.iter().any(|integer| integer.value(heap).is_none()) {
            involved.retain(|integer| integer.value(heap).is_none());
        }
        let share: i64 = 1 + FAILURE / involved.len().max(1) as i64;
        involved.into_iter().for_each(|integer| self.update(heap, integer, |history| history.weight += share));
    }

    /// The open variable of a list with the fewest values for its weight, and a list that has all the open ones.
    pub(super) fn choose(self, machine: &mut Machine, list: Word) -> Option<(IntVar, Word)> {
        let (mut best, mut least, mut rest, mut bounded, mut visited) = (None, f64::INFINITY, list, 0, 0);
        let mut open: Vec<Word> = Vec::with_capacity(64);
        while rest.is(Key::PAIR) && bounded < WINDOW {
            let [integer, after] = machine.fields(rest);
            if let Some(integer) = IntVar::from_word(integer).current(machine)
                && let Some(size) = integer.domain(machine).size_if_open(machine)
            {
                open.push(integer.word());
                if size != UNBOUNDED {
                    let score: f64 = size as f64 / self.of(machine, integer);
                    if score < least {
                        (best, least) = (Some(integer), score);
                    }
                    bounded += 1;
                }
            }
            (rest, visited) = (after, visited + 1);
        }
        // Looking at 16 variables counts as one step.
        machine.clock.advance(visited as u64 / 16);
        // Most choices are made far down the tree, where few are open, so a list of mostly fixed ones is made again.
        Some((best?, if 2 * open.len() < visited { machine.list(&open, rest) } else { list }))
    }
}
