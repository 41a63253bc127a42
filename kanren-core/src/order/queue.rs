//! The priority queue of suspended goals: Crane's leftist heap. Its nodes never change, so branches share them. Each
//! operation is O(log n) in the worst case, which counts, since every branch may repeat it.

use super::assess::Assessment;
use super::pending::PendingGoal;
use super::rank::Rank;
use crate::machine::{Field, Heap, Ref, Slot, record};

record! {
    pub(super) struct Queue(Option<Ref<QueueNode>>)

    pub(super) struct QueueEntry {
        pub(super) assessment: Assessment,
        pub(super) goal: Ref<SuspendedGoal>,
    }

    /// A pending goal that has been assessed and not chosen.
    pub(super) struct SuspendedGoal {
        pub(super) pending: Ref<PendingGoal>,
        /// The best rank that the goal has had, or `None` once it has been taken out. Its entries in the queue are then
        /// stale, and the resolvent skips them.
        pub(super) rank: Slot<Option<Rank>>,
        /// Whether it is to hear of the next binding of a variable that it listens to.
        pub(super) is_listening: Slot<bool>,
    }

    struct QueueNode {
        entry: QueueEntry,
        left: Queue,
        right: Queue,
        /// The length of the rightmost path, which is the shortest.
        depth: u32,
    }
}

impl QueueEntry {
    /// The better rank first, and then the goal that was suspended first: the collector keeps the order of the heap.
    #[inline]
    fn precedes(self, other: Self) -> bool {
        (self.assessment.rank, self.goal.word().index()) < (other.assessment.rank, other.goal.word().index())
    }
}

impl Queue {
    pub(super) const EMPTY: Self = Self(None);

    #[inline]
    pub(super) fn first(self, heap: &Heap) -> Option<QueueEntry> {
        Some(heap.read(self.0?).entry)
    }

    pub(super) fn without_first(self, heap: &mut Heap) -> Self {
        let Some(QueueNode { left, right, .. }) = self.0.map(|node| heap.read(node)) else { return self };
        left.merge(heap, right)
    }

    pub(super) fn with(self, heap: &mut Heap, entry: QueueEntry) -> Self {
        match self.0.map(|node| heap.read(node)) {
            Some(first) if first.entry.precedes(entry) => {
                let right = first.right.with(heap, entry);
                Self::node(heap, first.entry, [first.left, right])
            }
            _ => Self::node(heap, entry, [self, Self::EMPTY]),
        }
    }

    fn merge(self, heap: &mut Heap, other: Self) -> Self {
        let (Some(own), Some(others)) = (self.0, other.0) else { return Self(self.0.or(other.0)) };
        let is_first = heap.read(own).entry.precedes(heap.read(others).entry);
        let (first, rest) = if is_first { (heap.read(own), other) } else { (heap.read(others), self) };
        let right = first.right.merge(heap, rest);
        Self::node(heap, first.entry, [first.left, right])
    }

    #[inline]
    fn node(heap: &mut Heap, entry: QueueEntry, [one, other]: [Self; 2]) -> Self {
        let depth_of = |queue: Self| queue.0.map_or(0, |node| heap.read(node).depth);
        let (left, right) = if depth_of(one) < depth_of(other) { (other, one) } else { (one, other) };
        let depth: u32 = depth_of(right) + 1;
        Self(Some(heap.add(QueueNode { entry, left, right, depth })))
    }
}
