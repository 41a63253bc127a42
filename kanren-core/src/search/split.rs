//! For `.parallel()`: running a search in slices, and handing some of its branches to a new search on a copy of the
//! machine.

use super::tree::{Join, Stream};
use super::{Code, Search, Step};
use crate::machine::{Pinned, Word};
use crate::term::Error;

/// How a slice of a search ends.
pub(crate) enum Slice {
    Answer(Word),
    /// The search has used its steps, and goes on with this code.
    Interrupted(Code),
    Ended,
}

impl Search {
    /// As [`run`](Self::run), but stops when the clock reaches `end`.
    pub(crate) fn run_until(&mut self, step: Step, end: u64) -> Result<Slice, Error> {
        self.machine.clock.end_slice_at(end);
        Ok(match (self.run(step)?, self.interrupted.take()) {
            (_, Some(code)) => Slice::Interrupted(code),
            (Some(answer), None) => Slice::Answer(answer),
            (None, None) => Slice::Ended,
        })
    }

    pub(crate) fn bytes(&self) -> usize {
        self.machine.bytes_in_use() + self.tree.bytes()
    }

    /// Moves about half of the parked branches to a new search, which goes on from [`Step::Fail`]. Call it between
    /// slices. `None`, with nothing moved, if there is no branch to move or the copy cannot run them.
    ///
    /// Branches under a soft cut stay together, since one of them may cancel the others.
    pub(crate) fn split(&mut self) -> Option<Box<Self>> {
        let outside_soft_cuts = self.tree.path.iter().take_while(|level| level.join != Join::SoftCut).count();
        let is_alive =
            |&depth: &usize| self.tree.path[depth].join != Join::Ahead && !self.tree.path[depth].right.is_empty();
        // An outer fork tends to hold more work than an inner one, so every other fork is a fair half.
        let moved: Vec<usize> = (0..outside_soft_cuts).filter(is_alive).step_by(2).collect();
        if moved.is_empty() {
            return None;
        }
        let mut other = Box::new(Self::new(self.machine.duplicate(), self.pace, self.collect_every_step));
        (other.codes, other.tree, other.contexts) = (self.codes.clone(), self.tree.clone(), self.contexts.clone());
        (other.interpreter, other.whereabouts) = (self.interpreter, self.whereabouts);
        for depth in (0..other.tree.path.len()).filter(|depth| moved.binary_search(depth).is_err()) {
            other.drop_right_side(depth);
        }
        other.tree.path.truncate(outside_soft_cuts);
        // After `Level::flip` a delay may be minus one, which only the current branch makes up for.
        other.tree.path.iter_mut().for_each(|level| level.delay = 0);
        other.set_args(&[]);
        // After a collection the copy holds only what the moved branches reach.
        if other.collect(super::succeed).is_err() || other.machine.holds::<Pinned>() {
            return None;
        }
        moved.into_iter().for_each(|depth| self.drop_right_side(depth));
        Some(other)
    }

    fn drop_right_side(&mut self, depth: usize) {
        let right = std::mem::replace(&mut self.tree.path[depth].right, Stream::EMPTY);
        self.tree.discard(right);
    }
}
