//! Counting the calls, answers, failures and steps of each relation, for a profile or an explanation. `observer` and
//! `ports` count, in a [`Tally`] that all branches share.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use crate::explain::report::Usage;
use crate::machine::{Common, Heap, Ref, record};
use crate::search::Body;
use crate::term::sorting;

/// The counts of a run that is going on.
#[derive(Default)]
pub(crate) struct Tally {
    pub(crate) rows: Vec<Usage>,
    /// By name and the address of the body. A plain function may give any body, so it goes by its name alone.
    positions: FxHashMap<(&'static str, usize), usize>,
    /// The row of the relation whose goal is running, and the clock's step count when it began.
    running: Option<usize>,
    since: u64,
}

impl Tally {
    /// The position of the row for `name`, which is added if it is new. `is_own` says that `name` is the relation of
    /// `body`, and not a plain function that gave it.
    pub(crate) fn row(&mut self, name: &'static str, body: &'static Body, is_own: bool) -> usize {
        let address = if is_own { std::ptr::from_ref(body).addr() } else { 0 };
        *self.positions.entry((name, address)).or_insert_with(|| {
            let is_users = if is_own { body.is_fact_relation() || !body.is_opaque() } else { !body.is_relation() };
            let (file, line) = if is_users { (body.site.file, body.site.line) } else { ("", 0) };
            self.rows.push(Usage { name, file, line, ..Usage::default() });
            self.rows.len() - 1
        })
    }

    /// Charges the steps up to `clock` to the relation that was running, and those from then on to `relation`.
    pub(crate) fn switch_to(&mut self, relation: Option<usize>, clock: u64) {
        if let Some(running) = std::mem::replace(&mut self.running, relation) {
            self.rows[running].steps += clock.saturating_sub(self.since);
        }
        self.since = self.since.max(clock);
    }

    /// The rows so far, those with the most steps first.
    pub(crate) fn ranked(&mut self, clock: u64) -> Vec<Usage> {
        self.switch_to(None, clock);
        let mut rows: Vec<Usage> = self.rows.clone();
        sorting::sort_by_key(&mut rows, |row| (Reverse(row.steps), Reverse(row.calls)));
        rows
    }
}

record! {
    /// Last calls that share the *ports* of their caller, the steps that count its answers and its end. A last call
    /// that leaves its caller no alternative answers and ends whenever the caller does. With ports of its own, each
    /// answer of a recursion would pass through every level. All branches share the list, and change it in place.
    pub(crate) struct LastCalls(Common<Option<Ref<Group>>>)

    /// The last calls of one relation.
    struct Group {
        /// Its row in the profile.
        relation: usize,
        calls: u64,
        unanswered: u64,
        next: Option<Ref<Group>>,
    }
}

impl LastCalls {
    pub(crate) fn new(heap: &mut Heap) -> Self {
        Self(Common::new(heap, None))
    }

    fn groups(self, heap: &Heap) -> Vec<(Ref<Group>, Group)> {
        let links = std::iter::successors(self.0.get(heap), |&link| heap.read(link).next);
        links.map(|link| (link, heap.read(link))).collect()
    }

    pub(crate) fn add(self, heap: &mut Heap, relation: usize) {
        if let Some((link, group)) = self.groups(heap).into_iter().find(|(_, group)| group.relation == relation) {
            heap.overwrite(link, Group { calls: group.calls + 1, unanswered: group.unanswered + 1, ..group });
        } else {
            let link: Ref<Group> = heap.add(Group { relation, calls: 1, unanswered: 1, next: self.0.get(heap) });
            self.0.set(heap, Some(link));
        }
    }

    /// Each call has given an answer.
    pub(crate) fn answer(self, heap: &mut Heap, tally: &mut Tally) {
        for (link, group) in self.groups(heap) {
            tally.rows[group.relation].answers += group.calls;
            heap.overwrite(link, Group { unanswered: 0, ..group });
        }
    }

    /// All the calls have ended.
    pub(crate) fn end(self, heap: &mut Heap, tally: &mut Tally) {
        for (_, group) in self.groups(heap) {
            tally.rows[group.relation].failures += group.unanswered;
        }
    }
}
