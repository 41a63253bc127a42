//! The goals that every answer must pass, and the observer that leaves some of them out.

use rustc_hash::FxHashMap;

use super::call::{is_opaque, is_tabled, terms_among};
use super::conflict::Clue;
use super::instance::{Instance, Shape};
use super::view::Viewer;
use crate::interpret::{Env, Observer, run_body, run_compiled};
use crate::machine::{Extension, Field, Word};
use crate::search::outline::{Form, Plan, Source};
use crate::search::{self, Body, Search, Step};
use crate::term::Site;

/// A conjunction that would take the clues past this number counts as one.
const MAX_CLUES: usize = 2000;
/// How many calls and Rust goals deep clues are looked for. It bounds the recursion here.
const MAX_DEPTH: usize = 8;

/// A clue's position in [`Clues`]. The query is zero.
pub(super) type ClueId = usize;

/// How a clue takes part in a run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Out,
    /// It runs as it is.
    Whole,
    /// Each of its own clues has a role.
    Divided,
}

struct Node {
    goal: Instance,
    children: Vec<ClueId>,
    depth: usize,
    role: Role,
    /// Whether it has more clues than there is room for.
    overflows: bool,
    /// Whether it is one of the goals of a `Goal::all`, or inside one.
    is_generated: bool,
}

/// Where a clue stands in its parent.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Position {
    /// The address of its source.
    Written(usize),
    Member(usize),
}

/// The clues of a query, as a tree. Each comes after its parent.
pub(super) struct Clues {
    nodes: Vec<Node>,
    ids: FxHashMap<(ClueId, Position), ClueId>,
    /// The role of the clues that the first run did not reach; `None` during that run.
    unreached: Option<Role>,
}

impl Extension for Clues {}

impl Clues {
    pub(super) fn new(query: &Site) -> Self {
        let (goal, children) = (Instance::of_query(query), Vec::new());
        let root = Node { goal, children, depth: 0, role: Role::Divided, overflows: false, is_generated: false };
        Self { nodes: vec![root], ids: FxHashMap::default(), unreached: None }
    }

    /// After the first run, decides which goals are divided into clues, and gives those clues in order.
    pub(super) fn settle(&mut self) -> Vec<ClueId> {
        for id in (0..self.nodes.len()).rev() {
            self.nodes[id].role = if self.is_list_of_clues(id) { Role::Divided } else { Role::Whole };
        }
        self.leaves(0)
    }

    /// A relation that is called more than once, as `nexto` is, is a word that clues are put in.
    fn is_list_of_clues(&self, id: ClueId) -> bool {
        let node = &self.nodes[id];
        let Some(name) = node.goal.relation() else { return !node.overflows && !node.children.is_empty() };
        let has_parts = match node.children[..] {
            [] => false,
            [only] => self.nodes[only].role == Role::Divided,
            _ => !node.overflows,
        };
        has_parts && self.nodes.iter().filter(|other| other.goal.relation() == Some(name)).count() == 1
    }

    /// The clue itself, or if it is divided, those that it comes down to.
    pub(super) fn leaves(&self, id: ClueId) -> Vec<ClueId> {
        match self.nodes[id].role {
            Role::Divided => self.nodes[id].children.iter().flat_map(|&child| self.leaves(child)).collect(),
            Role::Out | Role::Whole => vec![id],
        }
    }

    /// Gives `role` to the clues in `chosen`, and `usual` to all the others.
    pub(super) fn cast(&mut self, usual: Role, chosen: &[ClueId], role: Role) {
        self.unreached = Some(usual);
        self.leaves(0).into_iter().for_each(|id| self.nodes[id].role = usual);
        chosen.iter().for_each(|&id| self.nodes[id].role = role);
    }

    /// The `kept` clues in order. A call stands for its own if they are all there, and are not the only ones.
    pub(super) fn summarise(&self, kept: &[ClueId]) -> Vec<ClueId> {
        let (mut shown, mut pending) = (Vec::new(), vec![0]);
        while let Some(id) = pending.pop() {
            let (node, leaves) = (&self.nodes[id], self.leaves(id));
            let is_whole = leaves.iter().all(|leaf| kept.contains(leaf));
            if node.role != Role::Divided {
                shown.extend(is_whole.then_some(id));
            } else if is_whole && node.goal.relation().is_some() && leaves.len() < kept.len() {
                shown.push(id);
            } else {
                pending.extend(node.children.iter().rev());
            }
        }
        shown
    }

    pub(super) fn describe(&self, id: ClueId, is_needed: bool, is_suspect: bool) -> Clue {
        Clue { goal: self.nodes[id].goal.clone(), is_needed, is_suspect, is_generated: self.nodes[id].is_generated }
    }

    fn add(&mut self, parent: ClueId, position: Position, goal: Instance, may_divide: bool) -> Option<ClueId> {
        let id = self.nodes.len();
        if id == MAX_CLUES {
            self.nodes[parent].overflows = true;
            return None;
        }
        let outer = &mut self.nodes[parent];
        outer.children.push(id);
        let (depth, is_generated) = (outer.depth + 1, outer.is_generated || matches!(position, Position::Member(_)));
        let role = if may_divide && depth < MAX_DEPTH { Role::Divided } else { Role::Whole };
        self.nodes.push(Node { goal, children: Vec::new(), depth, role, overflows: false, is_generated });
        self.ids.insert((parent, position), id);
        Some(id)
    }
}

/// The divided clue that a goal is directly in. With none, the goal runs compiled.
#[derive(Clone, Copy)]
pub(super) struct Spine(Option<ClueId>);

impl Spine {
    pub(super) const QUERY: Self = Self(Some(0));

    /// Goes into the clue at `position`, unless that is left out. `describe` gives it, and whether it may have clues.
    fn descend(
        self,
        search: &mut Search,
        position: Position,
        describe: impl FnOnce(&mut Search, &Instance) -> (Instance, bool),
    ) -> Option<Self> {
        let Some(parent) = self.0 else { return Some(self) };
        let mut clues = search.machine.extensions.take::<Clues>().expect("the run has clues");
        let mut id = clues.ids.get(&(parent, position)).copied();
        if id.is_none() && clues.unreached.is_none() && !clues.nodes[parent].overflows {
            let (goal, may_divide) = describe(search, &clues.nodes[parent].goal);
            id = clues.add(parent, position, goal, may_divide);
        }
        let role = id.map_or(clues.unreached.unwrap_or(Role::Whole), |id| clues.nodes[id].role);
        search.machine.extensions.put(clues);
        (role != Role::Out).then_some(Self(id.filter(|_| role == Role::Divided)))
    }
}

impl Observer for Spine {
    fn pack(self, _: &mut Search) -> Word {
        self.0.word()
    }

    fn unpack(_: &mut Search, packed: Word) -> Self {
        Self(Field::from_word(packed))
    }

    fn member(self, search: &mut Search, at: usize, _: usize) -> Option<Self> {
        self.descend(search, Position::Member(at), |_, parent| (Instance::bare(parent.place), true))
    }

    fn written(self, search: &mut Search, source: &'static Source, env: Env) -> Option<Self> {
        if matches!(source.form, Form::Clause(_)) {
            return Some(self);
        }
        self.descend(search, Position::Written(std::ptr::from_ref(source).addr()), |search, _| {
            let goal = Instance::of(search, &mut Viewer::default(), source, env);
            (goal, matches!(source.form, Form::Call(_) | Form::Rust))
        })
    }

    fn choice(self, _: &mut Search, arms: &'static [Plan], _: Env) -> Option<Self> {
        Some(Self(self.0.filter(|_| arms.len() == 1)))
    }

    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        let Some(id) = self.0 else { return run_compiled(search, self, body, args) };
        let mut clues = search.machine.extensions.take::<Clues>().expect("the run has clues");
        let goal = &mut clues.nodes[id].goal;
        if body.is_relation() && goal.relation().is_none() {
            // Only now is it known what Rust code has made.
            let (terms, shape) = (terms_among(&search.machine, args), Shape::Call(body.site.relation));
            *goal = Instance::new(&search.machine, &mut Viewer::default(), goal.place, shape, &terms);
        }
        search.machine.extensions.put(clues);
        if body.role == search::Role::All || body.outline.is_some() && !is_opaque(body) && !is_tabled(body) {
            run_body(search, self, body, args)
        } else {
            run_compiled(search, Self(None), body, args)
        }
    }
}
