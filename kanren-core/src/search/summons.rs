//! Calls that are asked for by code that has only the machine.

use super::{Body, Frame, Search, Step};
use crate::machine::{Field, Handle, Machine, Ref, Word, record};

record! {
    struct Summons {
        relation: Handle<Body>,
        /// A tuple.
        args: Word,
    }
}

/// Tells a [`Summons`] from the closures that are ready, which have no label.
const LABEL: u32 = 1;

impl Machine {
    /// Has the search call `relation` before its next step.
    pub(crate) fn summon(&mut self, relation: &'static Body, args: &[Word]) {
        let summons: Summons = Summons { relation: Handle::of_static(self, relation), args: self.tuple_of(args) };
        let summons: Ref<Summons> = self.add_labelled(LABEL, summons, []);
        self.make_ready(summons);
    }
}

impl Search {
    /// Makes a closure or a summons the first thing to run when the current goal holds.
    pub(super) fn push_ready(&mut self, work: Word) {
        let summons: Ref<Summons> = Ref::from_word(work);
        if summons.label() == LABEL {
            self.push_with(call, self.machine.read(summons));
        } else {
            self.push_closure(Frame::from_word(work));
        }
    }
}

fn call(search: &mut Search) -> Step {
    let Summons { relation, args } = search.state();
    search.suspend();
    search.load_args(args);
    search.enter_body(relation.as_static(&search.machine))
}
