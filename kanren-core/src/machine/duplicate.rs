//! Copying a whole machine, so that another thread can take over some of its branches.

use super::collect::Collector;
use super::{Machine, Object, Pinned, Word};

impl Machine {
    /// A copy with the same words and versions. It has only the extensions that can be shared.
    pub(crate) fn duplicate(&self) -> Self {
        // Goals in the heap may hold this run's variables, which the copy must know as its own.
        let mut adopted = self.adopted.clone();
        adopted.extend(self.lent.iter().filter(|var| var.is_shared()).map(|var| (var.clone(), Word(var.word()))));
        let mut copy = Self::new(self.limits.clone(), self.wake);
        copy.heap.clone_from(&self.heap);
        (copy.fresh, copy.last_stamp, copy.clock, copy.family) = (self.fresh, self.last_stamp, self.clock, self.family);
        (copy.log, copy.objects, copy.adopted) = (self.log.clone(), self.objects.clone(), adopted);
        (copy.waiting, copy.integers, copy.scope_start) = (self.waiting, self.integers, self.scope_start);
        self.extensions.iter().filter_map(|extension| extension.share()).for_each(|shared| copy.extensions.add(shared));
        copy
    }

    /// Whether a branch needs an extension that a copy would not have. Exact just after a collection.
    pub(crate) fn has_pinned(&self) -> bool {
        self.objects.table.iter().any(|(object, _)| matches!(object, Object::Static(value) if value.is::<Pinned>()))
    }

    /// Lowers the memory limit by what the run's other threads use.
    pub(crate) fn share_memory(&mut self, used_elsewhere: usize) {
        let capacity = Collector::new(self.limits.max_memory).capacity;
        self.collector.set_capacity(capacity.saturating_sub(used_elsewhere));
    }
}
