//! Goals that wait for terms to become ground.

use rustc_hash::FxHashSet;

use super::{Kind, Projection};
use crate::machine::{Field, Handle, Heap, Machine, Ref, Slot, Watcher, Word, record};
use crate::search::{Frame, Search, Step};
use crate::term::{Error, ErrorKind, Site};

record! {
    /// It watches one variable at a time, so a term that is bound piece by piece is looked through once.
    pub(super) struct Waiter {
        goal: Ref<Waiting>,
        /// A term of the parts that have not been looked at.
        rest: Word,
    }

    struct Waiting {
        is_open: Slot<bool>,
        closure: Frame,
        /// It has the names of the terms.
        site: Handle<Site>,
        /// A tuple.
        terms: Word,
    }
}

/// Runs `closure` once all of `terms` are ground. The site has their names.
pub fn when_ground(search: &mut Search, site: &'static Site, closure: Frame, terms: &[Word]) -> Step {
    let machine = &mut search.machine;
    if terms.iter().all(|&term| machine.walk(term).is_ground()) {
        return search.enter_closure(closure, None);
    }
    let parts = machine.list(terms, Word::NIL);
    let Some((var, rest)) = first_unbound(machine, parts) else {
        return if machine.has_fault() { Step::Fail } else { search.enter_closure(closure, None) };
    };
    let (is_open, site, terms) = (machine.slot(true), Handle::of_static(machine, site), machine.tuple_of(terms));
    let goal = machine.add(Waiting { is_open, closure, site, terms });
    machine.enrol(Waiter { goal, rest: Word::NIL });
    machine.watch(var, Waiter { goal, rest });
    Step::Succeed
}

/// The first unbound variable in `term`, and a list of what is left to look at. Also `None` after raising a limit.
pub(crate) fn first_unbound(machine: &mut Machine, term: Word) -> Option<(Word, Word)> {
    let mut found = None;
    machine.traverse([term], |machine, walk, [part]| {
        if part.is_var() {
            // What comes last is the rest of the list that this began with, which need not be wrapped again.
            let mut pending = walk.pending().iter();
            let last = pending.next().map_or(Word::NIL, |&[last]| last);
            found = Some((part, pending.fold(last, |rest, &[part]| machine.pair(part, rest))));
        } else if !part.is_ground() {
            walk.enter(machine, [part], |_, [field]| !field.is_ground());
        }
        found.is_none()
    });
    found
}

impl Watcher for Waiter {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        let parts = machine.pair(value, self.rest);
        if let Some((var, rest)) = first_unbound(machine, parts) {
            machine.watch(var, Self { rest, ..self });
        } else {
            let Waiting { is_open, closure, .. } = machine.read(self.goal);
            machine.set(is_open, false);
            machine.make_ready(closure);
        }
        !machine.has_fault()
    }

    fn is_open(self, heap: &Heap) -> bool {
        heap.read(self.goal).is_open.get(heap)
    }
}

impl Kind for Waiter {
    fn terms(self, machine: &mut Machine, _: &mut FxHashSet<Word>) -> Vec<Word> {
        vec![machine.read(self.goal).terms]
    }

    fn birth(self, heap: &Heap) -> Option<Word> {
        Some(self.goal.word()).filter(|_| self.is_open(heap))
    }

    fn show(self, machine: &mut Machine, _: &mut Projection) -> Option<()> {
        let message: &str = "`copy_termo` cannot copy a goal that waits for a variable of its term; bind the variable \
                             first, or make the goal a `#[waits]` relation";
        let site: &Site = machine.read(self.goal).site.as_static(machine);
        machine.or_raise(Err(Error::new(ErrorKind::Unbound, message).at(site)))
    }

    fn unfinished(self, machine: &mut Machine) -> Option<Error> {
        let Waiting { site, terms, .. } = machine.read(self.goal);
        let site = site.as_static(machine);
        let unbound =
            site.variables.iter().enumerate().find(|&(at, _)| !machine.is_ground_now(machine.field(terms, at)));
        let name = unbound.map_or("a variable", |(_, name)| name);
        let message = format!("a goal waits for `{name}` to become ground, and nothing is left to bind it");
        Some(Error::new(ErrorKind::Unbound, message).at(site))
    }
}
