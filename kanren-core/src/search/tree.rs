//! The tree of branches, held as a zipper: the forks above the current branch are a stack, and the rest is a slab.

use super::pace::Budget;
use crate::machine::{Root, Version, Word};

/// A barrier that no frame equals.
pub(super) const NO_BARRIER: Word = Word::small(0);

/// How a fork shares time between its sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Join {
    /// The sides take turns at each suspension.
    Fair,
    /// The right side starts when the left has ended.
    Sequence,
    /// A sequence whose left side can cancel the right.
    Guard,
}

/// The book's stream, with its leading suspensions counted.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub(super) delay: u64,
    pub(super) node: Node,
}

#[derive(Clone, Copy)]
pub(super) enum Node {
    Empty,
    /// A branch that is to run `frame`. It is an answer of the fork above if that frame is the fork's barrier.
    Leaf {
        frame: Word,
        stamp: Word,
        version: Version,
    },
    Fork(u32),
}

impl Stream {
    pub(super) const EMPTY: Self = Self { delay: 0, node: Node::Empty };

    #[inline(always)]
    pub(super) fn after(self, delay: u64) -> Self {
        Self { delay: self.delay + delay, ..self }
    }

    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        matches!(self.node, Node::Empty)
    }

    /// The frame that is to run, if the stream is one branch.
    #[inline(always)]
    pub(super) fn frame(&self) -> Option<Word> {
        if let Node::Leaf { frame, .. } = self.node { Some(frame) } else { None }
    }

    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        if let Node::Leaf { frame, version, .. } = &mut self.node {
            visitor(Root::Word(frame));
            visitor(Root::Version(version));
        }
    }
}

/// A fork, seen from its left side.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) join: Join,
    /// The continuation when the fork was made. Branches that reach it are the fork's answers, and go on in the order
    /// in which the fork gives them: this stands for the book's `bind`.
    pub(super) barrier: Word,
    /// The suspensions that come before the fork.
    pub(super) delay: u64,
    pub(super) right: Stream,
    /// How far the left side may run.
    pub(super) budget: Budget,
    /// For a guard, how many budgets it has had.
    pub(super) age: u8,
}

impl Level {
    /// Whether an event of the left side, `delay` suspensions from now, comes before any of the right.
    #[inline(always)]
    pub(super) fn left_is_first(&self, delay: u64) -> bool {
        self.join != Join::Fair || delay <= self.right.delay
    }

    /// Lets `delay` suspensions of the left side pass, when it is first.
    #[inline(always)]
    pub(super) fn pass(&mut self, delay: u64) {
        self.delay += delay;
        self.budget.spend(delay);
        if self.join == Join::Fair {
            self.delay += delay;
            self.right.delay -= delay;
        }
    }

    /// Lets time pass until a side has an event, and makes that side the left; `true` if the sides were swapped.
    #[inline(always)]
    pub(super) fn advance(&mut self, left: &mut Stream) -> bool {
        if self.left_is_first(left.delay) {
            self.pass(std::mem::take(&mut left.delay));
            return false;
        }
        let right_delay = std::mem::take(&mut self.right.delay);
        self.delay += 2 * right_delay + 1;
        left.delay -= right_delay + 1;
        std::mem::swap(left, &mut self.right);
        true
    }
}

#[derive(Clone, Copy)]
struct Fork {
    join: Join,
    age: u8,
    barrier: Word,
    sides: [Stream; 2],
}

const VACANT: Fork = Fork { join: Join::Fair, age: 0, barrier: NO_BARRIER, sides: [Stream::EMPTY; 2] };

#[derive(Clone)]
pub(super) struct Tree {
    /// The forks above the current branch, outermost first.
    pub(super) path: Vec<Level>,
    /// How far the whole tree may run before it is next entered from the top.
    pub(super) budget: Budget,
    forks: Vec<Fork>,
    vacant: Vec<u32>,
}

impl Tree {
    pub(super) fn new(budget: Budget) -> Self {
        Self { path: Vec::new(), budget, forks: Vec::new(), vacant: Vec::new() }
    }

    #[inline(always)]
    pub(super) fn barrier(&self) -> Word {
        self.path.last().map_or(NO_BARRIER, |level| level.barrier)
    }

    /// The budget of the side that is under the first `depth` levels.
    #[inline(always)]
    pub(super) fn budget_at(&mut self, depth: usize) -> &mut Budget {
        self.path.get_mut(depth.wrapping_sub(1)).map_or(&mut self.budget, |level| &mut level.budget)
    }

    pub(super) fn parked_forks(&self) -> usize {
        self.forks.len() - self.vacant.len()
    }

    /// The stream that a level and its left side make.
    #[inline]
    pub(super) fn close(&mut self, mut level: Level, mut left: Stream) -> Stream {
        level.advance(&mut left);
        if left.is_empty() {
            return level.right.after(level.delay);
        }
        self.park(&level, left)
    }

    /// As [`close`](Self::close), when the level has advanced and its left side has not ended.
    #[inline(always)]
    pub(super) fn park(&mut self, level: &Level, left: Stream) -> Stream {
        let fork = Fork { join: level.join, age: level.age, barrier: level.barrier, sides: [left, level.right] };
        let index = self.vacant.pop().unwrap_or(self.forks.len() as u32);
        match self.forks.get_mut(index as usize) {
            Some(place) => *place = fork,
            None => self.forks.push(fork),
        }
        Stream { delay: level.delay, node: Node::Fork(index) }
    }

    /// The level and the left side of a fork, which leaves the slab.
    #[inline(always)]
    pub(super) fn open(&mut self, index: u32, delay: u64) -> (Level, Stream) {
        let Fork { join, age, barrier, sides: [left, right] } =
            std::mem::replace(&mut self.forks[index as usize], VACANT);
        self.vacant.push(index);
        (Level { join, barrier, delay, right, budget: Budget::NONE, age }, left)
    }

    pub(super) fn discard(&mut self, stream: Stream) {
        let (mut next, mut later) = (Some(stream), Vec::new());
        while let Some(stream) = next.take().or_else(|| later.pop()) {
            if let Node::Fork(index) = stream.node {
                let (level, left) = self.open(index, 0);
                next = Some(left);
                later.push(level.right);
            }
        }
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        for level in &mut self.path {
            visitor(Root::Word(&mut level.barrier));
            level.right.visit(visitor);
        }
        for fork in &mut self.forks {
            visitor(Root::Word(&mut fork.barrier));
            fork.sides.iter_mut().for_each(|side| side.visit(visitor));
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.path[..]) + size_of_val(&self.forks[..])
    }
}
