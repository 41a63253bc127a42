//! Telling an observer that a call has an answer.
//!
//! In the written order, an observer pushes a frame before a call, and that runs when the call holds. Here the body
//! goals of many calls take turns, and a frame on the continuation would change the order of answers. So the frames are
//! set aside, and run when the search first turns to a goal that is older than the call's body. For an observer of
//! `appendo([1], [], l); membero(x, l)`, `appendo` has its answer when `membero` is chosen.

use crate::machine::{Heap, Ref, record};
use crate::search::{Frame, Search};

record! {
    /// The frames that have been set aside for the calls of one resolvent, innermost first.
    pub(super) struct OpenCalls(Option<Ref<OpenCall>>)

    struct OpenCall {
        frame: Frame,
        /// The step that made the call's body goals.
        since: u64,
        outer: OpenCalls,
    }
}

impl OpenCalls {
    pub(super) const NONE: Self = Self(None);

    /// Takes the observer's frames, which come before `base`, off the continuation, for a call whose body goals are
    /// made at step `since`.
    pub(super) fn open(&mut self, search: &mut Search, base: Frame, since: u64) {
        for frame in search.take_frames_before(base).into_iter().rev() {
            *self = Self(Some(search.machine.add(OpenCall { frame, since, outer: *self })));
        }
    }

    /// Takes out the frames of the calls that the next goal, made at step `birth`, does not descend from. With no next
    /// goal, that is all of them. The innermost comes last, so that it runs first once the caller has pushed them.
    pub(super) fn close(&mut self, heap: &Heap, birth: Option<u64>) -> Vec<Frame> {
        let mut frames: Vec<Frame> = Vec::new();
        while let Some(OpenCall { frame, since, outer }) = self.0.map(|call| heap.read(call))
            && birth.is_none_or(|birth| birth < since)
        {
            frames.push(frame);
            *self = outer;
        }
        frames.reverse();
        frames
    }
}
