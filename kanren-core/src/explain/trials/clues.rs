//! The goals that a conflict may be made of, as a tree.
//!
//! The root is the query. A *divided* node stands for its children, and the leaves under it are the *clues*. For
//!
//! ```text
//! run!(|x| { small(x); conde!(x == 3, x == 4) })      fn small(x) { membero(x, [1, 2]); x != 1 }
//! ```
//!
//! `small(x)` and the `conde!` are divided, which leaves four clues: `membero(..)`, `x != 1`, `x == 3` and `x == 4`.
//! A relation that is called from two places is not divided: like a relation of the library, it is taken to be sound,
//! and each call of it is one clue. `survey` builds the tree, and `conflict` omits its clues.

use rustc_hash::FxHashMap;

use crate::explain::report::{Clue, Instance};
use crate::search::Body;

/// A goal whose children would take the tree past this size is one clue.
const MAX_NODES: usize = 2000;
/// The most levels of the tree. It bounds the recursion here.
const MAX_DEPTH: usize = 8;

/// A node's position in the tree. The root is zero, and each node comes after its parent.
pub(super) type ClueId = usize;

/// Tells a node from its siblings.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum ClueKey {
    /// The address of its source.
    Written(usize),
    /// Its position in a `Goal::all`.
    Member(usize),
}

pub(super) struct ClueNode {
    pub(super) clue: Clue,
    parent: ClueId,
    pub(super) children: Vec<ClueId>,
    pub(super) is_divided: bool,
}

pub(super) struct ClueTree {
    pub(super) nodes: Vec<ClueNode>,
    pub(super) ids: FxHashMap<(ClueId, ClueKey), ClueId>,
    /// The first node that called each relation, by the address of its body.
    callers: FxHashMap<usize, ClueId>,
}

impl ClueTree {
    pub(super) fn new(query: Instance) -> Self {
        let clue =
            Clue { goal: query, is_needed: false, is_suspect: false, is_generated: false, is_alternative: false };
        let root = ClueNode { clue, parent: 0, children: Vec::new(), is_divided: true };
        Self { nodes: vec![root], ids: FxHashMap::default(), callers: FxHashMap::default() }
    }

    /// Adds a child to `parent`. If there is no room, `parent` becomes one clue and this gives `None`. `in_arm` says
    /// that the child is in one of several arms.
    pub(super) fn add(
        &mut self,
        parent: ClueId,
        key: ClueKey,
        goal: Instance,
        may_divide: bool,
        in_arm: bool,
    ) -> Option<ClueId> {
        let (id, is_divided) = (self.nodes.len(), may_divide && self.ancestors(parent).count() < MAX_DEPTH);
        let outer: &mut ClueNode = &mut self.nodes[parent];
        if id == MAX_NODES {
            outer.is_divided = false;
            return None;
        }
        outer.children.push(id);
        let is_generated: bool = outer.clue.is_generated || matches!(key, ClueKey::Member(_));
        let clue = Clue { goal, is_generated, is_alternative: outer.clue.is_alternative || in_arm, ..outer.clue };
        self.nodes.push(ClueNode { clue, parent, children: Vec::new(), is_divided });
        self.ids.insert((parent, key), id);
        Some(id)
    }

    /// Notes that the node `id` calls `relation`, and says whether it is the first that does. A call from a second
    /// place makes the first one clue.
    pub(super) fn add_call(&mut self, id: ClueId, relation: &Body) -> bool {
        let first: ClueId = *self.callers.entry(std::ptr::from_ref(relation).addr()).or_insert(id);
        // A relation's calls of itself do not count as a second place.
        if !self.ancestors(id).any(|ancestor| ancestor == first) {
            self.nodes[first].is_divided = false;
        }
        first == id
    }

    /// `id` and the nodes above it.
    fn ancestors(&self, id: ClueId) -> impl Iterator<Item = ClueId> {
        std::iter::successors(Some(id), |&id| (id > 0).then_some(self.nodes[id].parent))
    }

    /// Makes a clue of each node that has no children, and of each call that has just one clue inside.
    pub(super) fn finish(&mut self) {
        for id in (0..self.nodes.len()).rev() {
            self.nodes[id].is_divided &= match self.nodes[id].children[..] {
                [] => false,
                [only] => self.nodes[only].is_divided || self.nodes[id].clue.goal.relation().is_none(),
                _ => true,
            };
        }
    }

    /// The clues that `id` stands for, in order.
    pub(super) fn clues(&self, id: ClueId) -> Vec<ClueId> {
        let node: &ClueNode = &self.nodes[id];
        if !node.is_divided {
            return vec![id];
        }
        node.children.iter().map(|&child| self.clues(child)).collect::<Vec<_>>().concat()
    }
}
