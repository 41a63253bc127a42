//! A watcher that constrains nothing, and only reports that a variable has been bound.
//!
//! Under `.any_order()`, each suspended goal listens to the variables that could change its rank. So the selection rule
//! looks again only at the goals whose variables have got values.

use super::Kind;
use crate::machine::{Heap, Machine, Numbered, Slot, Watcher, Word, record};

record! {
    /// Puts `message` on the list in `inbox` when one of its variables gets a value, and clears `is_armed` so that
    /// later bindings do not repeat the message. The owner sets `is_armed` to listen again.
    pub(crate) struct Listener {
        pub(crate) is_armed: Slot<bool>,
        pub(crate) inbox: Slot<Word>,
        pub(crate) message: Word,
    }
}

impl Listener {
    /// Hangs the listener on the unbound `var`, unless the latest watcher there is a listener with the same message.
    pub(crate) fn listen_to(self, machine: &mut Machine, var: Word) {
        let latest = machine.chain_of(var).links(machine).next().filter(|link| link.kind() == Self::KIND);
        if latest.is_none_or(|link| link.first::<Self>(machine).message != self.message) {
            machine.watch(var, self);
        }
    }
}

impl Watcher for Listener {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        // Which of two variables is bound to the other depends on their places in the heap, and must not show.
        if value.is_var() {
            self.listen_to(machine, value);
        } else if self.is_armed.get(machine) {
            let earlier = self.inbox.get(machine);
            let messages = machine.pair(self.message, earlier);
            machine.set(self.is_armed, false);
            machine.set(self.inbox, messages);
        }
        true
    }

    /// A listener constrains nothing, so answers and labelling must pass it by.
    fn is_open(self, _: &Heap) -> bool {
        false
    }
}

impl Kind for Listener {}
