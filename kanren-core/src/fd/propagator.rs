//! A constraint in the heap, which narrows its variables' domains whenever they change. This is the header that all
//! have; `dispatch.rs` says which file has the rest of each.

use crate::machine::{Field, Heap, Machine, Record, Ref, Slot, Word, record};

/// The kinds of change to a domain, as bits.
pub(super) mod event {
    /// The lower bound rose.
    pub const LOW: i64 = 1;
    pub const HIGH: i64 = 2;
    pub const BOUNDS: i64 = LOW | HIGH;
    /// Some value went.
    pub const ANY: i64 = 4;
    /// One value is left.
    pub const FIXED: i64 = 8;
    /// A change that a variable can go through only a few times: it became fixed, or lost an infinite end.
    pub const PROGRESS: i64 = 16;

    #[inline(always)]
    pub fn of_change(low: bool, high: bool, fixed: bool) -> i64 {
        ANY | (i64::from(low) * LOW) | (i64::from(high) * HIGH) | (i64::from(fixed) * (FIXED | PROGRESS))
    }
}

record! {
    /// What a propagator enforces, simplest first. `Precedence` is `x + c <= y`, and `Offset` is `x + c == y`.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub(super) enum Kind {
        Precedence, Offset, Linear, Formula, Distinct, Element, Count, Cardinality, Circuit, Disjoint, Cumulative,
    }

    /// Its label is its [`Kind`], whose file declares the record that follows the header.
    pub(super) struct Propagator(Ref<Header>)

    struct Header {
        /// Whether it is on the agenda. That is never so between steps, so all branches can share it.
        is_scheduled: bool,
        /// What its kind keeps between runs, or `None` if it has nothing more to say in this branch.
        state: Slot<Option<Word>>,
    }
}

impl Kind {
    /// Whether it is `x + c <= y` or `x + c == y`.
    pub(super) fn is_pair(self) -> bool {
        self <= Self::Offset
    }

    /// Whether it is linear. The others are costly, and run only when no cheap one is due.
    #[inline(always)]
    pub(super) fn is_cheap(self) -> bool {
        self <= Self::Linear
    }
}

impl Propagator {
    pub(super) fn new(heap: &mut Heap, kind: Kind, state: Word, body: impl Record) -> Self {
        let state = heap.slot(Some(state));
        Self(heap.add_labelled(kind as u32, Header { is_scheduled: false, state }, body))
    }

    pub(super) fn kind(self) -> Kind {
        Kind::from_word(Word::small(self.0.label().into()))
    }

    pub(super) fn body<B: Record>(self, heap: &Heap) -> B {
        let (_, body): (Header, B) = heap.read(self.0.cast());
        body
    }

    pub(super) fn state(self, heap: &Heap) -> Option<Word> {
        heap.read(self.0).state.get(heap)
    }

    pub(super) fn set_state(self, machine: &mut Machine, state: Option<Word>) {
        machine.set(machine.read(self.0).state, state);
    }

    pub(super) fn is_alive(self, heap: &Heap) -> bool {
        self.state(heap).is_some()
    }

    /// Takes the propagator out of this branch. Gives `true`, so that a run can end with it.
    pub(super) fn finish(self, machine: &mut Machine) -> bool {
        self.set_state(machine, None);
        true
    }

    pub(super) fn is_scheduled(self, heap: &Heap) -> bool {
        heap.read(self.0).is_scheduled
    }

    /// A running propagator may also set this for a while, so that its own changes do not wake it.
    pub(super) fn set_scheduled(self, heap: &mut Heap, is_scheduled: bool) {
        // The flag is the header's first cell.
        heap.overwrite(self.0.cast(), is_scheduled);
    }
}
