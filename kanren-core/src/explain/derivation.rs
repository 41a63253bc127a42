//! How an answer came about.

use super::call::{Mention, is_tabled};
use super::instance::{Instance, Place};
use super::view::Viewer;
use crate::machine::{Object, Word};
use crate::search::Search;
use crate::search::outline::{Form, Plan, Source};

/// The most goals and choices that a derivation keeps. The second half is for the outermost goals.
pub(super) const MAX_ENTRIES: i64 = 10_000;

/// One goal of a derivation, with the values that it has in the answer.
#[derive(Clone, Debug)]
pub struct Inference {
    pub(super) goal: Instance,
    pub(super) depth: u64,
    pub(super) choices: Vec<Choice>,
    pub(super) is_fact: bool,
    /// The address of the body, if the goal calls a tabled relation.
    pub(super) table: Option<usize>,
}

impl Inference {
    /// The goal: a call, a `not!` or a `findall!`.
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
        Self { number: at + 1, is_clause: matches!(source.form, Form::Clause(_)), place: source.into() }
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
        Plan::All(goals) => goals.iter().find_map(first_source),
        _ => None,
    }
}

/// An entry's number in its branch. The query is zero.
pub(super) type EntryId = i64;

/// A slot with what the branch has proved: how many entries are kept, how many goals are not, and a list of the
/// entries with the latest first.
#[derive(Clone, Copy)]
pub(super) struct Proof(pub(super) Word);

impl Proof {
    pub(super) fn new(search: &mut Search) -> Self {
        let proof = Self(search.slot(Word::NIL));
        proof.clear(search);
        proof
    }

    pub(super) fn clear(self, search: &mut Search) {
        let empty = search.tuple([Word::small(0), Word::small(0), Word::NIL]);
        search.set(self.0, empty);
    }

    /// Adds a goal under `parent`, if that was kept and there is room.
    pub(super) fn add_goal(
        self,
        search: &mut Search,
        parent: Option<EntryId>,
        goal: Mention,
        depth: u64,
    ) -> Option<EntryId> {
        let [kept, omitted, list] = search.fields(search.get(self.0));
        let room = if depth <= 2 { MAX_ENTRIES } else { MAX_ENTRIES / 2 };
        let Some(parent) = parent.filter(|_| kept.as_small() < room) else {
            let proof = search.tuple([kept, Word::small(omitted.as_small() + 1), list]);
            search.set(self.0, proof);
            return None;
        };
        Some(self.push(search, [Word::small(parent), goal.0, Word::NIL]))
    }

    /// Notes that `goal` took arm `at`, which starts at `source`.
    pub(super) fn add_choice(self, search: &mut Search, goal: EntryId, source: &'static Source, at: usize) {
        if search.field(search.get(self.0), 0).as_small() < MAX_ENTRIES {
            let source = search.keep(Object::Static(source));
            self.push(search, [Word::small(goal), source, Word::small(at as i64)]);
        }
    }

    fn push(self, search: &mut Search, entry: [Word; 3]) -> EntryId {
        let [kept, omitted, list] = search.fields(search.get(self.0));
        let (entry, id) = (search.tuple(entry), kept.as_small() + 1);
        let list = search.pair(entry, list);
        let proof = search.tuple([Word::small(id), omitted, list]);
        search.set(self.0, proof);
        id
    }

    /// The derivation of the current branch, each goal before its own, and how many goals it leaves out.
    pub(super) fn read(self, search: &mut Search, query: Instance) -> (Vec<Inference>, u64) {
        let [_, omitted, list] = search.fields(search.get(self.0));
        let entries: Vec<[Word; 3]> = search.items(list).map(|entry| search.fields(entry)).collect();
        let mut viewer = Viewer::default();
        let root = Inference { goal: query, depth: 0, choices: Vec::new(), is_fact: false, table: None };
        let mut nodes = vec![(Some(root), Vec::new())];
        for &[parent, what, arm] in entries.iter().rev() {
            let id = nodes.len();
            let (Some(parent), children) = &mut nodes[parent.as_small() as usize] else {
                unreachable!("a parent is a goal")
            };
            let inference = if arm == Word::NIL {
                children.push(id);
                let body = Mention(what).as_call().map(|call| call.site(search).body);
                let is_fact = body.is_some_and(|body| body.is_fact_relation);
                let table = body.filter(|body| is_tabled(body)).map(|body| std::ptr::from_ref(body).addr());
                let goal = Mention(what).instance(search, &mut viewer);
                Some(Inference { goal, depth: parent.depth + 1, choices: Vec::new(), is_fact, table })
            } else {
                parent.choices.push(Choice::new(search.static_object(what), arm.as_small() as usize));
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
        (ordered, omitted.as_small() as u64)
    }
}
