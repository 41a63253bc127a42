//! Hearing that a variable has been bound. This constrains nothing.

use super::Kind;
use crate::machine::{Heap, Machine, Numbered, Slot, Watcher, Word, record};

record! {
    /// Puts its message on a list when one of its variables gets a value, and then stays quiet until it is armed again.
    pub(crate) struct Listener {
        pub(crate) is_armed: Slot<bool>,
        pub(crate) inbox: Slot<Word>,
        pub(crate) message: Word,
    }
}

impl Listener {
    /// Hangs it on the unbound `var`, unless it was the last to be hung there.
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

    fn is_open(self, _: &Heap) -> bool {
        false
    }
}

impl Kind for Listener {}
