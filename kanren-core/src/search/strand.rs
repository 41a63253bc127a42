//! Several searches on one machine. One runs; the others are set aside whole, and go on later as if nothing had
//! happened.
//!
//! Tabling swaps strands to run its producers. A producer's outermost fork has a *timer* as its right side: a step that
//! hands control back to tabling.

use super::pace::Burst;
use super::tree::Tree;
use super::{Code, Frame, Search, Step, Turn};
use crate::machine::{Root, Version};

/// A tree of branches that is not running, with the branch that was.
pub(crate) struct Strand {
    tree: Tree,
    frame: Frame,
    version: Version,
    delay: u64,
    burst: Burst,
}

impl Strand {
    pub(crate) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.frame, visitor);
        visitor(Root::Version(&mut self.version));
        self.tree.visit(visitor);
    }

    pub(crate) fn bytes(&self) -> usize {
        size_of::<Self>() + self.tree.bytes()
    }
}

impl Search {
    /// Takes out every branch. The current one is to go on with `code`, on its present arguments.
    pub(crate) fn set_aside(&mut self, code: Code) -> Strand {
        let (frame, delay) = (self.save_step(code), self.delay);
        Strand { tree: self.take_tree(), frame, version: self.machine.version(), delay, burst: self.burst }
    }

    /// Drops every branch.
    pub(crate) fn abandon(&mut self) {
        self.take_tree();
    }

    fn take_tree(&mut self) -> Tree {
        (self.delay, self.barrier) = (0, Frame::NO_BARRIER);
        let empty = Tree::new(self.tree.budget);
        std::mem::replace(&mut self.tree, empty)
    }

    /// Goes on with `strand`, in a search that has no branches.
    pub(crate) fn resume(&mut self, strand: Strand) -> Step {
        self.tree = strand.tree;
        (self.delay, self.burst, self.barrier) = (strand.delay, strand.burst, self.tree.barrier());
        self.machine.enter_branch(strand.version);
        Step::Jump(self.pop(strand.frame))
    }

    /// Starts a branch from `version`, in a search that has none. A sibling runs `timer` when the branch
    /// and all that it forks have ended, or, unless the search is depth-first, have suspended `slice` times.
    pub(crate) fn begin(&mut self, version: Version, cont: Frame, timer: Code, slice: u64) {
        self.machine.enter_branch(version);
        (self.delay, self.cont) = (0, Frame::NO_BARRIER);
        self.or_else(timer, []);
        self.tree.path[0].right.delay = slice;
        self.cont = cont;
    }

    /// If the timer is all that is left beside the current branch, drops them both and gives `true`.
    pub(crate) fn end_if_last(&mut self, _: Turn) -> bool {
        let is_last = self.tree.path.len() == 1;
        if is_last {
            self.tree.path.clear();
            self.barrier = Frame::NO_BARRIER;
        }
        is_last
    }

    /// The frame to go on with when the current goal holds.
    pub(crate) fn continuation(&self) -> Frame {
        self.cont
    }

    pub(crate) fn suspend_times(&mut self, count: u64) {
        self.delay += count;
    }

    pub(crate) fn has_siblings(&self) -> bool {
        !self.tree.path.is_empty()
    }
}
