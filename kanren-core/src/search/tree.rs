//! The tree of branches, held as a zipper: the forks above the current branch are a stack, and the rest is a slab.
//!
//! A fork on the stack is a [`Level`], whose left side holds the current branch. A parked one is a [`Fork`] in the
//! slab, a vector whose vacant places are used again. Each side is a [`Stream`]: a *delay*, which counts suspensions,
//! and then an *event*, which is an answer, an end, or a branch that has yet to run.
//!
//! The sides of a fair fork suspend in turn, left first. With delays of 3 on the left and 1 on the right, the right
//! side's event comes first, after three suspensions of the fork, and the left side then has one to go.

use super::Frame;
use super::pace::Budget;
use crate::machine::{Field, Root, Spare, Version, Word, spare, tag};

const SPARE_PATH: Spare<Level> = spare!(Level, 256 << 10);
const SPARE_FORKS: Spare<Fork> = spare!(Fork, 256 << 10);

/// How a fork shares time between its sides.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Join {
    /// The sides take turns at each suspension.
    Fair,
    /// The right side starts when the left has ended.
    Sequence,
    /// A sequence whose left side can cancel the right.
    SoftCut,
    /// No fork: the left side is an answer of the level outside, which has gone on before its place is known.
    Ahead,
}

/// The book's stream, with its leading suspensions counted.
///
/// It is three plain words and not an enum, so that the scheduler can keep one in registers.
#[derive(Clone, Copy)]
pub(super) struct Stream {
    pub(super) delay: u64,
    /// A branch's frame, the place in the slab of a fork or of a list of answers, or `[]` if there is nothing.
    content: Word,
    version: Version,
}

/// What is needed to take a branch up. It is an answer of the fork above if its frame is that fork's barrier.
#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub(super) frame: Frame,
    pub(super) version: Version,
}

/// The tags of a stream's content when that is a place in the slab. Any two that a frame and `[]` lack would do.
const FORK: u64 = tag::INT;
const LIST: u64 = tag::CONSTANT;

impl Stream {
    pub(super) const EMPTY: Self = Self { delay: 0, content: Word::NIL, version: Version::ROOT };
    /// The right side of a level that is [ahead](Join::Ahead). It is not empty, so that the level outlasts a failure.
    pub(super) const NEVER: Self = Self { content: Word::NONE, ..Self::EMPTY };

    pub(super) fn of(Branch { frame, version }: Branch) -> Self {
        Self { delay: 0, content: frame.word(), version }
    }

    pub(super) fn of_list(first: usize) -> Self {
        Self { content: Word::pointer(LIST, first), ..Self::EMPTY }
    }

    /// The stream behind `delay` more suspensions.
    pub(super) fn after(self, delay: u64) -> Self {
        Self { delay: self.delay + delay, ..self }
    }

    pub(super) fn is_empty(self) -> bool {
        self.content == Word::NIL
    }

    /// Whether the stream is a branch that stands at `barrier`.
    pub(super) fn is_at(self, barrier: Frame) -> bool {
        self.content == barrier.word()
    }

    pub(super) fn branch(self) -> Option<Branch> {
        (self.content.tag() == tag::RECORD)
            .then_some(Branch { frame: Frame::from_word(self.content), version: self.version })
    }

    /// For a stream that is a branch.
    #[inline(always)]
    pub(super) fn change_frame(&mut self, change: impl FnOnce(Word) -> Word) {
        self.content = change(self.content);
    }

    pub(super) fn fork(self) -> Option<usize> {
        (self.content.tag() == FORK).then_some(self.content.index())
    }

    pub(super) fn list(self) -> Option<usize> {
        (self.content.tag() == LIST).then_some(self.content.index())
    }
}

/// Shows the collector a stream, if it is a branch.
fn visit_stream(content: &mut Word, version: &mut Version, visitor: &mut dyn FnMut(Root<'_>)) {
    if content.tag() == tag::RECORD {
        visitor(Root::Word(content));
        visitor(Root::Version(version));
    }
}

/// A fork, seen from its left side.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) join: Join,
    /// The continuation when the fork was made. Branches that reach it are the fork's answers, and go on in the order
    /// in which the fork gives them: this stands for the book's `bind`.
    pub(super) barrier: Frame,
    /// The suspensions that come before the fork. After a [`flip`](Self::flip) it may be minus one.
    pub(super) delay: u64,
    pub(super) right: Stream,
    /// How far the left side may run.
    pub(super) budget: Budget,
    /// For a soft cut, how many budgets it has had.
    pub(super) age: u8,
    /// For a soft cut, the low bits of the search's [effort](super::pace::Progress::effort) when it began.
    pub(super) birth: u32,
    /// A shortcut for `catch_up`, set once no level outside this one has a delay left: the length of the path up to the
    /// innermost fair level outside, or zero. Only a fair level can put another branch first, so those in between are
    /// skipped.
    pub(super) fair_above: Option<u32>,
}

impl Level {
    /// Whether an event of the left side, `delay` suspensions from now, comes before any of the right.
    pub(super) fn left_is_first(&self, delay: u64) -> bool {
        if self.join == Join::Fair { delay <= self.right.delay } else { self.join != Join::Ahead }
    }

    /// Lets `delay` suspensions of the left side pass, when it is first.
    pub(super) fn pass(&mut self, delay: u64) {
        self.delay = self.delay.wrapping_add(delay);
        self.budget.spend(delay);
        if self.join == Join::Fair {
            self.delay += delay;
            self.right.delay -= delay;
        }
    }

    /// Lets time pass until a side has an event, and makes that side the left; `true` if the sides were swapped.
    pub(super) fn advance(&mut self, left: &mut Stream) -> bool {
        if self.left_is_first(left.delay) {
            self.pass(std::mem::take(&mut left.delay));
            return false;
        }
        let right_delay = std::mem::take(&mut self.right.delay);
        self.delay = self.delay.wrapping_add(2 * right_delay + 1);
        left.delay -= right_delay + 1;
        std::mem::swap(left, &mut self.right);
        true
    }

    /// Makes `left` the right side of a fair fork, whichever is first, and gives the new left side. That side must
    /// still lose ties, so it gets one more suspension, and the fork one fewer to make up for it.
    pub(super) fn flip(&mut self, left: Stream) -> Stream {
        self.delay = self.delay.wrapping_sub(1);
        std::mem::replace(&mut self.right, left).after(1)
    }
}

/// A level with its left side, or an item of a [list of answers](super::answers). The sides lie field by field, so that
/// all fits in 48 bytes.
#[derive(Clone, Copy)]
pub(super) struct Fork {
    pub(super) join: Join,
    pub(super) age: u8,
    /// In a list, whether the answer has failed.
    pub(super) has_failed: bool,
    pub(super) barrier: Frame,
    /// In a list, the delay of the left side. Other forks are parked with none, so a soft cut keeps its `birth` here.
    pub(super) left_delay: u32,
    pub(super) right_delay: u64,
    /// Left, then right, as are the versions.
    pub(super) contents: [Word; 2],
    pub(super) versions: [Version; 2],
}

impl Fork {
    #[inline(always)]
    pub(super) fn new(join: Join, barrier: Frame, left: Stream, right: Stream) -> Self {
        let left_delay: u32 = left.delay.try_into().expect("an answer runs ahead for one burst");
        let (contents, versions) = ([left.content, right.content], [left.version, right.version]);
        Self { join, age: 0, has_failed: false, barrier, left_delay, right_delay: right.delay, contents, versions }
    }

    pub(super) fn right(&self) -> Stream {
        Stream { delay: self.right_delay, content: self.contents[1], version: self.versions[1] }
    }

    pub(super) fn set_right(&mut self, right: Stream) {
        (self.right_delay, self.contents[1], self.versions[1]) = (right.delay, right.content, right.version);
    }
}

#[derive(Clone)]
pub(super) struct Tree {
    /// The forks above the current branch, outermost first.
    pub(super) path: Vec<Level>,
    /// How far the whole tree may run before it is next entered from the top.
    pub(super) budget: Budget,
    /// The slab.
    pub(super) forks: Vec<Fork>,
    vacant: Vec<u32>,
    /// How many of the forks are answers that have failed.
    failed_answers: usize,
}

impl Tree {
    pub(super) fn new(budget: Budget) -> Self {
        Self { path: Vec::new(), budget, forks: Vec::new(), vacant: Vec::new(), failed_answers: 0 }
    }

    /// A tree with the buffers of the thread's last run.
    pub(super) fn reusing_room(budget: Budget) -> Self {
        Self { path: SPARE_PATH.take(), forks: SPARE_FORKS.take(), ..Self::new(budget) }
    }

    /// Leaves the buffers for the thread's next run.
    pub(super) fn give_up_room(&mut self) {
        SPARE_PATH.keep_room(&mut self.path);
        SPARE_FORKS.keep_room(&mut self.forks);
    }

    #[inline(always)]
    pub(super) fn barrier(&self) -> Frame {
        self.path.last().map_or(Frame::NO_BARRIER, |level| level.barrier)
    }

    /// Whether the path takes another level without growing.
    #[inline(always)]
    pub(super) fn has_room(&self) -> bool {
        self.path.len() != self.path.capacity()
    }

    /// The budget of the side that is under the first `depth` levels.
    pub(super) fn budget_at(&mut self, depth: usize) -> &mut Budget {
        self.path.get_mut(depth.wrapping_sub(1)).map_or(&mut self.budget, |level| &mut level.budget)
    }

    /// How many of the forks in the slab still have work in them.
    pub(super) fn parked_forks(&self) -> usize {
        self.forks.len() - self.vacant.len() - self.failed_answers
    }

    /// Puts `level` in the slab with its `left` side, and gives the stream of the two. The level must have
    /// [advanced](Level::advance), and `left` must not have ended.
    #[inline(always)]
    pub(super) fn park(&mut self, level: &Level, left: Stream) -> Stream {
        debug_assert_eq!(left.delay, 0);
        let fork: Fork = Fork::new(level.join, level.barrier, Stream { delay: 0, ..left }, level.right);
        let index: usize = self.add(Fork { age: level.age, left_delay: level.birth, ..fork });
        Stream { delay: level.delay, content: Word::pointer(FORK, index), ..Stream::EMPTY }
    }

    #[inline(always)]
    pub(super) fn add(&mut self, fork: Fork) -> usize {
        self.failed_answers += usize::from(fork.has_failed);
        let index: usize = self.vacant.pop().map_or(self.forks.len(), |index| index as usize);
        match self.forks.get_mut(index) {
            Some(place) => *place = fork,
            None => self.forks.push(fork),
        }
        index
    }

    /// The level and the left side of a fork, which leaves the slab.
    #[inline(always)]
    pub(super) fn open(&mut self, index: usize, delay: u64) -> (Level, Stream) {
        let place = &mut self.forks[index];
        let (Fork { join, age, barrier, left_delay, contents, versions, .. }, right) = (*place, place.right());
        (place.barrier, place.contents) = (Frame::NO_BARRIER, [Word::NIL; 2]);
        self.vacant.push(index as u32);
        let left = Stream { delay: 0, content: contents[0], version: versions[0] };
        (Level { join, barrier, delay, right, budget: Budget::NONE, age, birth: left_delay, fair_above: None }, left)
    }

    /// As [`open`](Self::open), for an item of a list of answers.
    #[inline(always)]
    pub(super) fn open_answer(&mut self, index: usize, delay: u64) -> (Level, Stream) {
        let Fork { has_failed, left_delay, .. } = self.forks[index];
        self.failed_answers -= usize::from(has_failed);
        let (level, outcome) = self.open(index, delay);
        (Level { birth: 0, ..level }, outcome.after(left_delay.into()))
    }

    /// Frees the forks of a stream that will never run.
    #[inline(always)]
    pub(super) fn discard(&mut self, stream: Stream) {
        if stream.fork().or(stream.list()).is_some() {
            self.discard_forks(stream);
        }
    }

    fn discard_forks(&mut self, stream: Stream) {
        let (mut next, mut later) = (Some(stream), Vec::new());
        while let Some(stream) = next.take().or_else(|| later.pop()) {
            if let Some(index) = stream.fork().or(stream.list()) {
                let (level, left) =
                    if stream.list().is_some() { self.open_answer(index, 0) } else { self.open(index, 0) };
                next = Some(left);
                later.push(level.right);
            }
        }
    }

    pub(super) fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        for level in &mut self.path {
            Root::visit(&mut level.barrier, visitor);
            visit_stream(&mut level.right.content, &mut level.right.version, visitor);
        }
        // Neighbours often have one barrier, as the items of a list do, and it need be shown only once.
        let (mut shown, mut moved): (Frame, Frame) = (Frame::NO_BARRIER, Frame::NO_BARRIER);
        for fork in &mut self.forks {
            if fork.barrier != Frame::NO_BARRIER {
                if fork.barrier != shown {
                    (shown, moved) = (fork.barrier, fork.barrier);
                    Root::visit(&mut moved, visitor);
                }
                fork.barrier = moved;
            }
            for (content, version) in fork.contents.iter_mut().zip(&mut fork.versions) {
                visit_stream(content, version, visitor);
            }
        }
    }

    pub(super) fn bytes(&self) -> usize {
        size_of_val(&self.path[..]) + size_of_val(&self.forks[..])
    }
}
