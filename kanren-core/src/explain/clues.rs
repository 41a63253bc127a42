//! The goals that a conflict may be made of, and the observer that leaves some of them out.

use rustc_hash::FxHashMap;

use super::call::{is_tabled, terms_among};
use super::conflict::Clue;
use super::instance::{Instance, Shape};
use super::view::Viewer;
use crate::interpret::{Env, Observer, holds, run_body, run_compiled};
use crate::machine::{Extension, Field, Ref, Word, record};
use crate::search::outline::{Form, Plan, Source};
use crate::search::{self, Body, Search, Step};
use crate::term::Site;

/// A conjunction that would take the clues past this number counts as one.
const MAX_CLUES: usize = 2000;
/// How many calls and Rust goals deep clues are looked for. It bounds the recursion here.
const MAX_DEPTH: usize = 8;

/// As many clues as are easy to read.
const FEW_CLUES: usize = 8;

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
    /// Whether it is in one of several clauses or arms.
    is_alternative: bool,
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
    /// The first clue that called each relation, by the address of its body. No other is divided.
    callers: FxHashMap<usize, ClueId>,
    /// The role of the clues that the first run did not reach; `None` during that run.
    unreached: Option<Role>,
}

impl Extension for Clues {}

impl Clues {
    pub(super) fn new(query: &Site) -> Self {
        let (goal, children) = (Instance::of_query(query), Vec::new());
        let root = Node {
            goal,
            children,
            depth: 0,
            role: Role::Divided,
            overflows: false,
            is_generated: false,
            is_alternative: false,
        };
        Self { nodes: vec![root], ids: FxHashMap::default(), callers: FxHashMap::default(), unreached: None }
    }

    /// After the first run, decides which goals are divided into clues, and gives those clues in order.
    pub(super) fn settle(&mut self) -> Vec<ClueId> {
        for id in (0..self.nodes.len()).rev() {
            self.nodes[id].role = if self.is_list_of_clues(id) { Role::Divided } else { Role::Whole };
        }
        self.leaves(0)
    }

    /// A relation that is called more than once, as `nexto` is, is a word that clues are put in. Its calls of itself do
    /// not count.
    fn is_list_of_clues(&self, id: ClueId) -> bool {
        let node = &self.nodes[id];
        let Some(name) = node.goal.relation() else { return !node.overflows && !node.children.is_empty() };
        let has_parts = match node.children[..] {
            [] => false,
            [only] => self.nodes[only].role == Role::Divided,
            _ => !node.overflows,
        };
        let calls = |other: &Node| usize::from(other.goal.relation() == Some(name));
        has_parts && self.nodes.iter().map(calls).sum::<usize>() == self.sum_under(id, &calls)
    }

    fn sum_under(&self, id: ClueId, count: &impl Fn(&Node) -> usize) -> usize {
        count(&self.nodes[id])
            + self.nodes[id].children.iter().map(|&child| self.sum_under(child, count)).sum::<usize>()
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

    /// The `kept` clues in order. A call stands for its own if they are all there, and are not the only ones. So does
    /// a call or a choice with alternatives, but only among many clues.
    pub(super) fn summarise(&self, kept: &[ClueId]) -> Vec<ClueId> {
        let (mut shown, mut pending) = (Vec::new(), vec![0]);
        while let Some(id) = pending.pop() {
            let (node, leaves) = (&self.nodes[id], self.leaves(id));
            let is_whole = leaves.iter().all(|leaf| kept.contains(leaf));
            let has_alternatives: bool = leaves.iter().any(|&leaf| self.nodes[leaf].is_alternative);
            let is_brief: bool = if has_alternatives { kept.len() > FEW_CLUES } else { node.goal.relation().is_some() };
            if node.role != Role::Divided {
                shown.extend(is_whole.then_some(id));
            } else if is_whole && is_brief && leaves.len() < kept.len() {
                shown.push(id);
            } else {
                pending.extend(node.children.iter().rev());
            }
        }
        shown
    }

    pub(super) fn describe(&self, id: ClueId, is_needed: bool, is_suspect: bool) -> Clue {
        let &Node { ref goal, is_generated, is_alternative, .. } = &self.nodes[id];
        Clue { goal: goal.clone(), is_needed, is_suspect, is_generated, is_alternative }
    }

    fn add(
        &mut self,
        parent: ClueId,
        position: Position,
        goal: Instance,
        may_divide: bool,
        in_arm: bool,
    ) -> Option<ClueId> {
        let id = self.nodes.len();
        if id == MAX_CLUES {
            self.nodes[parent].overflows = true;
            return None;
        }
        let outer = &mut self.nodes[parent];
        outer.children.push(id);
        let (depth, is_generated) = (outer.depth + 1, outer.is_generated || matches!(position, Position::Member(_)));
        let is_alternative: bool = outer.is_alternative || in_arm;
        let role = if may_divide && depth < MAX_DEPTH { Role::Divided } else { Role::Whole };
        self.nodes.push(Node {
            goal,
            children: Vec::new(),
            depth,
            role,
            overflows: false,
            is_generated,
            is_alternative,
        });
        self.ids.insert((parent, position), id);
        Some(id)
    }
}

record! {
    pub(super) struct Spine {
        /// The divided clue that a goal is directly in. With none, the goal runs compiled.
        clue: Option<ClueId>,
        /// Whether the goal is in one of several arms of that.
        in_arm: bool,
        /// Whether it is the head of a clause, which is left out.
        skips_head: bool,
    }
}

impl Spine {
    pub(super) const QUERY: Self = Self::inside(Some(0));

    const fn inside(clue: Option<ClueId>) -> Self {
        Self { clue, in_arm: false, skips_head: false }
    }

    /// Goes into the clue at `position`, unless that is left out. `describe` gives it, and whether it may have clues.
    fn descend(
        self,
        search: &mut Search,
        position: Position,
        describe: impl FnOnce(&mut Search, &Instance) -> (Instance, bool),
    ) -> Option<Self> {
        let Some(parent) = self.clue else { return Some(Self::inside(None)) };
        let mut clues = search.machine.extensions.take::<Clues>().expect("the run has clues");
        let mut id = clues.ids.get(&(parent, position)).copied();
        if id.is_none() && clues.unreached.is_none() && !clues.nodes[parent].overflows {
            let (goal, may_divide) = describe(search, &clues.nodes[parent].goal);
            id = clues.add(parent, position, goal, may_divide, self.in_arm);
        }
        let role = id.map_or(clues.unreached.unwrap_or(Role::Whole), |id| clues.nodes[id].role);
        search.machine.extensions.put(clues);
        (role != Role::Out).then_some(Self::inside(id.filter(|_| role == Role::Divided)))
    }
}

impl Observer for Spine {
    fn pack(self, search: &mut Search) -> Word {
        search.machine.add(self).word()
    }

    fn unpack(search: &mut Search, packed: Word) -> Self {
        search.machine.read(Ref::from_word(packed))
    }

    fn member(self, search: &mut Search, at: usize, _: usize) -> Option<Self> {
        self.descend(search, Position::Member(at), |_, parent| (Instance::bare(parent.place), true))
    }

    fn written(self, search: &mut Search, source: &'static Source, env: Env) -> Option<Self> {
        let position: Position = Position::Written(std::ptr::from_ref(source).addr());
        let describe = |search: &mut Search, _: &Instance| {
            // To leave out a test of a committed choice might take answers away.
            let is_plain_choice: bool = matches!(source.form, Form::Choice) && !matches!(source.plan, Plan::Reads(..));
            let goal: Instance = Instance::of(search, &mut Viewer::default(), source, env);
            (goal, is_plain_choice || matches!(source.form, Form::Call(_) | Form::Rust))
        };
        match source.form {
            Form::Clause(0, _) => Some(Self { skips_head: false, ..self }),
            Form::Clause(..) => Some(Self { skips_head: self.descend(search, position, describe).is_none(), ..self }),
            _ => self.descend(search, position, describe),
        }
    }

    fn choice(self, _: &mut Search, arms: &'static [Plan], _: Env) -> Option<Self> {
        Some(Self { in_arm: self.in_arm || arms.len() > 1, ..self })
    }

    fn check(self, search: &mut Search, plan: &'static Plan, env: Env) -> bool {
        self.skips_head || holds(search, plan, env)
    }

    fn body(self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        let Some(id) = self.clue else { return run_compiled(search, self, body, args) };
        let mut clues = search.machine.extensions.take::<Clues>().expect("the run has clues");
        let goal = &mut clues.nodes[id].goal;
        if body.is_relation() && goal.relation().is_none() {
            // Only now is it known what Rust code has made.
            let (terms, shape) = (terms_among(&search.machine, args), Shape::Call(body.site.relation));
            *goal = Instance::new(&search.machine, &mut Viewer::default(), goal.place, shape, &terms);
        }
        let is_first: bool =
            !body.is_relation() || *clues.callers.entry(std::ptr::from_ref(body).addr()).or_insert(id) == id;
        search.machine.extensions.put(clues);
        if body.role == search::Role::All || is_first && body.outline.is_some() && !body.is_opaque() && !is_tabled(body)
        {
            run_body(search, self, body, args)
        } else {
            run_compiled(search, Self::inside(None), body, args)
        }
    }
}
