//! An index from variables to the waiting goals that mention them, for `copy_termo`.
//!
//! A goal that waits hangs only on the variable that it needs next. A copy must find it from any of its variables, and
//! without going through all the goals that wait. So each copy first indexes the goals that have begun to wait since
//! the last one, and a program without copies pays nothing.
//!
//! The index is made of watchers, so each branch has its own. A *link* is a [`Chain`], taken for its first watcher.

use super::kind::methods;
use super::projection::Purpose;
use super::{Kind, Projection};
use crate::machine::{Chain, Field, Heap, Machine, Numbered, Slot, Watcher, Word, record};

record! {
    /// Hangs on each variable of a goal that waits.
    pub(super) struct Mention {
        goal: Chain,
    }

    /// A mark in the store. Every older goal there has been indexed.
    pub(super) struct Indexed {
        /// Cleared by the next mark, so that the store can drop this one.
        is_latest: Slot<bool>,
        /// A list of the older links that are no goals.
        constraints: Word,
    }
}

/// Brings the index up to date, and gives the open links of the store that are no goals. `None` after raising a limit.
pub(super) fn index_goals(machine: &mut Machine) -> Option<Vec<Chain>> {
    let (mut links, mut last): (Vec<Chain>, Option<Indexed>) = (Vec::new(), None);
    for link in machine.open_links() {
        if link.kind() == Indexed::KIND {
            last = Some(link.first(machine));
            break;
        }
        links.push(link);
    }
    if let Some(last) = last {
        links.extend(machine.items(last.constraints).map(Chain::from_word).filter(|&link| machine.is_open(link)));
    }
    // Only a goal that waits has a birth.
    let (goals, constraints): (Vec<Chain>, Vec<Chain>) =
        links.into_iter().partition(|&link| (methods(link.kind()).birth)(link, machine).is_some());
    if goals.is_empty() {
        return Some(constraints);
    }
    for goal in goals {
        let terms: Vec<Word> = (methods(goal.kind()).terms)(goal, machine, &mut Default::default());
        Mention { goal }.hang_on(machine, &terms)?;
    }
    if let Some(last) = last {
        machine.set(last.is_latest, false);
    }
    let words: Vec<Word> = constraints.iter().map(|link| link.word()).collect();
    let indexed: Indexed = Indexed { is_latest: machine.slot(true), constraints: machine.list(&words, Word::NIL) };
    machine.add_to_store(indexed);
    Some(constraints)
}

impl Mention {
    fn hang_on(self, machine: &mut Machine, terms: &[Word]) -> Option<()> {
        machine.variables(terms)?.into_iter().for_each(|var| machine.watch(var, self));
        Some(())
    }
}

impl Watcher for Mention {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        !machine.is_open(self.goal) || self.hang_on(machine, &[value]).is_some()
    }

    fn is_open(self, _: &Heap) -> bool {
        false
    }
}

impl Kind for Mention {
    /// Adds the goal to a copy that has one of its variables, once.
    fn residuals(self, machine: &mut Machine, _: Word, projection: &mut Projection) -> Option<()> {
        let is_wanted: bool = projection.purpose == Purpose::Copy && !projection.is_host_hidden;
        if is_wanted && machine.is_open(self.goal) && projection.seen.insert(self.goal.word()) {
            (methods(self.goal.kind()).show)(self.goal, machine, projection)?;
        }
        Some(())
    }
}

impl Watcher for Indexed {
    fn is_open(self, heap: &Heap) -> bool {
        self.is_latest.get(heap)
    }
}

impl Kind for Indexed {}
