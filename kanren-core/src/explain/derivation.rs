//! How an answer came about.

use super::call::{Mention, is_tabled};
use super::instance::{Instance, Place};
use super::view::Viewer;
use crate::facts::{Fact, RunDb};
use crate::machine::{Handle, Machine, Ref, Slot, record};
use crate::search::Search;
use crate::search::outline::{Form, Plan, Source};

/// The most goals and choices that a derivation keeps. The second half is for the outermost goals.
pub(super) const MAX_ENTRIES: usize = 10_000;

/// One goal of a derivation, with the values that it has in the answer.
#[derive(Clone, Debug)]
pub struct Inference {
    pub(super) goal: Instance,
    pub(super) depth: u64,
    pub(super) choices: Vec<Choice>,
    pub(super) is_fact: bool,
    pub(super) fact: Option<Fact>,
    /// The address of the body, if the goal calls a tabled relation.
    pub(super) table: Option<usize>,
}

impl Inference {
    /// The goal: a call, a `not!` or a `findall!`. In a question about one answer and under a failed `not!`, it may also
    /// be `==`, `!=`, `fd!` or `pred!`.
    pub fn goal(&self) -> &Instance {
        &self.goal
    }

    /// Zero for the query, one for its goals, two for theirs, and so on.
    pub fn depth(&self) -> u64 {
        self.depth
    }

    /// The clauses and the arms of `conde!` that were taken in the body of the relation.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// Whether the goal is a fact of the database.
    pub fn is_fact(&self) -> bool {
        self.is_fact
    }

    /// That fact, which knows where it was written. It is `None` for one that is too large for [`Instance::values`].
    pub fn fact(&self) -> Option<&Fact> {
        self.fact.as_ref()
    }
}

/// A clause, or an arm of `conde!`, that was taken.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub(super) number: usize,
    pub(super) is_clause: bool,
    pub(super) place: Place,
}

impl Choice {
    /// Which one it is, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The file that holds it.
    pub fn file(&self) -> &str {
        self.place.file
    }

    /// The line of its patterns or of its first goal.
    pub fn line(&self) -> u32 {
        self.place.line
    }

    pub(super) fn new(source: &'static Source, at: usize) -> Self {
        Self { number: at + 1, is_clause: matches!(source.form, Form::Clause(..)), place: source.into() }
    }

    /// Such as "clause 2".
    pub(super) fn name(&self) -> String {
        format!("{} {}", if self.is_clause { "clause" } else { "arm" }, self.number)
    }
}

/// The first thing that the user wrote in `plan`.
pub(super) fn first_source(plan: &'static Plan) -> Option<&'static Source> {
    match plan {
        Plan::Written(source) => Some(source),
        Plan::All(goals, _) => goals.iter().find_map(first_source),
        Plan::Reads(.., plan) => first_source(plan),
        _ => None,
    }
}

/// Whether `source` only compares terms.
pub(super) fn is_test(source: &Source) -> bool {
    match source.form {
        Form::Comparison => true,
        Form::Other(_) => source.text.starts_with("fd!") || source.text.starts_with("pred!"),
        _ => false,
    }
}

/// An entry's number in its branch. The query is zero.
pub(super) type EntryId = usize;

record! {
    /// What the branch has proved.
    pub(super) struct Proof(Slot<Ref<Totals>>)

    struct Totals {
        /// How many entries there are.
        kept: usize,
        /// How many goals have none.
        omitted: u64,
        latest: Option<Ref<Entry>>,
    }

    /// A goal under `parent`, or else the arm that `parent` took and its source.
    struct Entry {
        parent: EntryId,
        goal: Option<Mention>,
        source: Option<Handle<Source>>,
        arm: usize,
        earlier: Option<Ref<Entry>>,
    }
}

impl Proof {
    pub(super) fn new(machine: &mut Machine) -> Self {
        let empty = machine.add(Totals { kept: 0, omitted: 0, latest: None });
        Self(machine.slot(empty))
    }

    pub(super) fn clear(self, machine: &mut Machine) {
        self.set(machine, Totals { kept: 0, omitted: 0, latest: None });
    }

    fn set(self, machine: &mut Machine, totals: Totals) {
        let totals = machine.add(totals);
        machine.set(self.0, totals);
    }

    /// Adds a goal under `parent`, if that was kept and there is room.
    pub(super) fn add_goal(
        self,
        machine: &mut Machine,
        parent: Option<EntryId>,
        goal: Mention,
        depth: u64,
    ) -> Option<EntryId> {
        let totals = machine.read(self.0.get(machine));
        let room = if depth <= 2 { MAX_ENTRIES } else { MAX_ENTRIES / 2 };
        let Some(parent) = parent.filter(|_| totals.kept < room) else {
            self.set(machine, Totals { omitted: totals.omitted + 1, ..totals });
            return None;
        };
        let latest =
            Some(machine.add(Entry { parent, goal: Some(goal), source: None, arm: 0, earlier: totals.latest }));
        self.set(machine, Totals { kept: totals.kept + 1, latest, ..totals });
        Some(totals.kept + 1)
    }

    /// Notes that `parent` took `arm`, which starts at `source`.
    pub(super) fn add_choice(self, machine: &mut Machine, parent: EntryId, source: &'static Source, arm: usize) {
        let totals = machine.read(self.0.get(machine));
        if totals.kept < MAX_ENTRIES {
            let source = Some(Handle::of_static(machine, source));
            let latest = Some(machine.add(Entry { parent, goal: None, source, arm, earlier: totals.latest }));
            self.set(machine, Totals { kept: totals.kept + 1, latest, ..totals });
        }
    }

    /// The derivation of the current branch, each goal before its own, and how many goals it leaves out.
    pub(super) fn derivation(self, search: &mut Search, query: Instance) -> (Vec<Inference>, u64) {
        self.under(search, 0, query)
    }

    /// The part of that under the entry `first`, which is the goal `query`.
    pub(super) fn under(self, search: &mut Search, first: EntryId, query: Instance) -> (Vec<Inference>, u64) {
        let Totals { kept, omitted, latest } = search.machine.read(self.0.get(&search.machine));
        let entries: Vec<Entry> =
            search.machine.follow(latest, |entry| entry.earlier).take(kept.saturating_sub(first)).collect();
        let mut viewer = Viewer::default();
        let root = Inference { goal: query, depth: 0, choices: Vec::new(), is_fact: false, fact: None, table: None };
        let mut nodes = vec![(Some(root), Vec::new())];
        for &Entry { parent, goal, source, arm, .. } in entries.iter().rev() {
            let id = nodes.len();
            let Some((Some(parent), children)) = parent.checked_sub(first).map(|parent| &mut nodes[parent]) else {
                nodes.push((None, Vec::new()));
                continue;
            };
            let inference = if let Some(goal) = goal {
                children.push(id);
                let body = goal.callee(&search.machine);
                let is_fact = body.is_some_and(|body| body.is_fact_relation());
                let table = body.filter(|body| is_tabled(body)).map(|body| std::ptr::from_ref(body).addr());
                let goal = goal.instance(search, &mut viewer);
                let db = search.machine.extensions.peek::<RunDb>().filter(|_| is_fact);
                let fact: Option<Fact> = db.zip(body).and_then(|(db, body)| db.db.find(body, &goal.values));
                Some(Inference { goal, depth: parent.depth + 1, choices: Vec::new(), is_fact, fact, table })
            } else {
                parent.choices.extend(source.map(|source| Choice::new(source.as_static(&search.machine), arm)));
                None
            };
            nodes.push((inference, Vec::new()));
        }
        // A goal that had to wait was entered long after its parent.
        let (mut ordered, mut pending) = (Vec::new(), vec![0]);
        while let Some(id) = pending.pop() {
            ordered.extend(nodes[id].0.take());
            pending.extend(nodes[id].1.iter().rev());
        }
        (ordered, omitted)
    }
}
