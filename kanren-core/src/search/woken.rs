//! Running the goals that constraints hand to the search.
//!
//! Constraint code has only the machine, which cannot run goals. So it puts them on the machine's ready list, and the
//! search runs them before its next step. An entry is the closure of a delayed goal, or a `WokenCall` of a relation, as
//! when the residual goal of a copied answer is posted again.

use super::{Body, Frame, Search, Step};
use crate::machine::{Field, Handle, Machine, Ref, Word, record};

record! {
    struct WokenCall {
        relation: Handle<Body>,
        /// A tuple.
        args: Word,
    }
}

/// Tells a [`WokenCall`] from the closures that are ready. No frame has this label.
const LABEL: u32 = 3;

impl Machine {
    /// Has the search call `relation` before its next step.
    pub(crate) fn call_next(&mut self, relation: &'static Body, args: &[Word]) {
        let woken_call: WokenCall =
            WokenCall { relation: Handle::of_static(self, relation), args: self.tuple_of(args) };
        let woken_call: Ref<WokenCall> = self.add_labelled(LABEL, woken_call, []);
        self.make_ready(woken_call);
    }
}

impl Search {
    /// Makes `work`, an entry of the ready list, the first thing to run when the current goal holds.
    pub(super) fn push_ready(&mut self, work: Word) {
        let woken_call: Ref<WokenCall> = Ref::from_word(work);
        if woken_call.label() == LABEL {
            self.push_with(call, self.machine.read(woken_call));
        } else {
            self.push_closure(Frame::from_word(work));
        }
    }
}

fn call(search: &mut Search) -> Step {
    let WokenCall { relation, args } = search.state();
    search.suspend();
    search.load_args(args);
    search.enter_body(relation.as_static(&search.machine))
}
