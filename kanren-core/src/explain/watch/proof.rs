//! The proof that each branch builds as it goes: a list of entries in the heap, each of which names its parent.
//!
//! `diagnosis` adds an entry for each goal and each choice of a clause or an arm. The head of the list is in a slot, so
//! branches share what came before their fork. For an answer, the list is read into a [`Derivation`].

use super::goals::{GoalRef, is_tabled};
use super::lemmas::{Lemmas, MAX_GOALS};
use super::view::Viewer;
use crate::explain::report::{Choice, Derivation, Inference, Instance};
use crate::facts::RunDb;
use crate::machine::{Handle, Machine, Ref, Slot, record};
use crate::search::{Body, Search};

record! {
    /// The latest entry of the branch.
    pub(super) struct Proof(Slot<Ref<ProofEntry>>)

    /// A goal under `parent`, or a choice that `parent` took. The root has neither.
    struct ProofEntry {
        /// The root is zero.
        number: usize,
        parent: usize,
        goal: Option<GoalRef>,
        choice: Option<Handle<Choice>>,
        /// How many goals there was no room for, from this entry up to the next.
        omitted: u64,
        earlier: Option<Ref<ProofEntry>>,
    }
}

const ROOT: ProofEntry = ProofEntry { number: 0, parent: 0, goal: None, choice: None, omitted: 0, earlier: None };

impl Proof {
    pub(super) fn new(machine: &mut Machine) -> Self {
        let root: Ref<ProofEntry> = machine.add(ROOT);
        Self(machine.slot(root))
    }

    pub(super) fn clear(self, machine: &mut Machine) {
        self.set(machine, ROOT);
    }

    fn latest(self, machine: &Machine) -> ProofEntry {
        machine.read(self.0.get(machine))
    }

    fn set(self, machine: &mut Machine, latest: ProofEntry) {
        let latest: Ref<ProofEntry> = machine.add(latest);
        machine.set(self.0, latest);
    }

    fn push(self, machine: &mut Machine, entry: ProofEntry) -> usize {
        let number: usize = self.latest(machine).number + 1;
        self.set(machine, ProofEntry { number, earlier: Some(self.0.get(machine)), ..entry });
        number
    }

    /// Adds a goal under `parent` and gives its number, if the parent was kept and there is room. The second half of
    /// the room is for the outermost goals.
    pub(super) fn add_goal(
        self,
        machine: &mut Machine,
        parent: Option<usize>,
        goal: GoalRef,
        depth: u64,
    ) -> Option<usize> {
        let (latest, room) = (self.latest(machine), if depth <= 2 { MAX_GOALS } else { MAX_GOALS / 2 });
        let Some(parent) = parent.filter(|_| latest.number < room) else {
            self.set(machine, ProofEntry { omitted: latest.omitted + 1, ..latest });
            return None;
        };
        Some(self.push(machine, ProofEntry { parent, goal: Some(goal), ..ROOT }))
    }

    pub(super) fn add_choice(self, machine: &mut Machine, parent: usize, choice: Choice) {
        if self.latest(machine).number < MAX_GOALS {
            let choice: Handle<Choice> = Handle::new(machine, choice);
            self.push(machine, ProofEntry { parent, choice: Some(choice), ..ROOT });
        }
    }

    /// The tree under the entry with the number `first`, which is the goal `root`. A call of a table is a leaf that
    /// names its *lemma*, the proof of that answer.
    pub(super) fn derivation(self, search: &mut Search, lemmas: &Lemmas, first: usize, root: Instance) -> Derivation {
        let entries = search.machine.follow(Some(self.0.get(&search.machine)), |entry| entry.earlier);
        let entries: Vec<ProofEntry> = entries.take_while(|entry| entry.number >= first).collect();
        let (mut viewer, mut omitted) = (Viewer::default(), entries.iter().map(|entry| entry.omitted).sum());
        let root = Inference { goal: root, depth: 0, choices: Vec::new(), is_fact: false, fact: None, lemma: None };
        // For each entry from `first` on: its goal if that is in the tree, and the positions of its children.
        let mut nodes: Vec<Option<Inference>> = vec![Some(root)];
        let mut children: Vec<Vec<usize>> = vec![Vec::new()];
        for (at, entry) in entries.iter().rev().enumerate().skip(1) {
            nodes.push(None);
            children.push(Vec::new());
            let Some(parent_at) = entry.parent.checked_sub(first) else { continue };
            let Some(parent) = &mut nodes[parent_at] else { continue };
            parent.choices.extend(entry.choice.map(|choice| *choice.get(&search.machine)));
            let Some(goal) = entry.goal else { continue };
            children[parent_at].push(at);
            let callee: Option<&Body> = goal.callee(&search.machine);
            let tabled = goal.as_call().filter(|_| callee.is_some_and(is_tabled));
            let lemma: Option<usize> = tabled.and_then(|call| lemmas.find(search, call));
            omitted += u64::from(tabled.is_some() && lemma.is_none());
            let (goal, facts) = (goal.instance(search, &mut viewer), callee.filter(|body| body.is_fact_relation()));
            let db = search.machine.extensions.peek::<RunDb>();
            let fact = db.zip(facts).and_then(|(run, relation)| run.db.find(relation, &goal.values));
            let (depth, is_fact) = (parent.depth + 1, facts.is_some());
            nodes[at] = Some(Inference { goal, depth, choices: Vec::new(), is_fact, fact, lemma });
        }
        // A goal that had to wait was entered long after its parent, so the entries are not in preorder.
        let (mut goals, mut pending) = (Vec::new(), vec![0]);
        while let Some(at) = pending.pop() {
            goals.extend(nodes[at].take());
            pending.extend(children[at].iter().rev());
        }
        Derivation { goals, omitted }
    }
}
