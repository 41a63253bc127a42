//! Counting last calls for a profile. One that leaves its caller no alternative answers and ends whenever the caller
//! does, so it joins the caller's watch. With one of its own, each answer of a recursion would pass through every level.

use super::recorder::Recorder;
use crate::machine::{Common, Heap, Ref, record};
use crate::search::Search;

record! {
    /// The calls that have joined a watch.
    pub(super) struct LastCalls(Common<Option<Ref<Group>>>)

    /// Those of one relation.
    struct Group {
        /// Its row in the profile.
        relation: usize,
        calls: u64,
        unanswered: u64,
        next: Option<Ref<Group>>,
    }
}

impl LastCalls {
    pub(super) fn new(heap: &mut Heap) -> Self {
        Self(Common::new(heap, None))
    }

    fn groups(self, heap: &Heap) -> Vec<(Ref<Group>, Group)> {
        let links = std::iter::successors(self.0.get(heap), |&link| heap.read(link).next);
        links.map(|link| (link, heap.read(link))).collect()
    }

    pub(super) fn add(self, heap: &mut Heap, relation: usize) {
        if let Some((link, group)) = self.groups(heap).into_iter().find(|(_, group)| group.relation == relation) {
            heap.overwrite(link, Group { calls: group.calls + 1, unanswered: group.unanswered + 1, ..group });
        } else {
            let link: Ref<Group> = heap.add(Group { relation, calls: 1, unanswered: 1, next: self.0.get(heap) });
            self.0.set(heap, Some(link));
        }
    }

    /// Each of them has given an answer.
    pub(super) fn answer(self, search: &mut Search) {
        for (link, group) in self.groups(&search.machine) {
            Recorder::of(search).tally.rows[group.relation].answers += group.calls;
            search.machine.overwrite(link, Group { unanswered: 0, ..group });
        }
    }

    /// All of them have ended.
    pub(super) fn end(self, search: &mut Search) {
        for (_, group) in self.groups(&search.machine) {
            Recorder::of(search).tally.rows[group.relation].failures += group.unanswered;
        }
    }
}
