//! A constraint in the heap, which narrows its variables' domains whenever they change.

use super::rule::Rule;
use super::{distinct, element, linear, nonlinear, pairs};
use crate::machine::{Key, Machine, Word};

/// The kinds of change to a domain, as bits.
pub(super) mod event {
    pub const LOW: i64 = 1;
    pub const HIGH: i64 = 2;
    pub const BOUNDS: i64 = LOW | HIGH;
    pub const ANY: i64 = 4;
    pub const FIXED: i64 = 8;
    /// A change that a variable can go through only a few times: it became fixed, or lost an infinite end.
    pub const PROGRESS: i64 = 16;

    #[inline(always)]
    pub fn of_change(low: bool, high: bool, fixed: bool) -> i64 {
        ANY | (i64::from(low) * LOW) | (i64::from(high) * HIGH) | (i64::from(fixed) * (FIXED | PROGRESS))
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Precedence,
    Offset,
    Linear,
    Formula,
    Element,
    Distinct,
}

const KINDS: [Kind; 6] = [Kind::Precedence, Kind::Offset, Kind::Linear, Kind::Formula, Kind::Element, Kind::Distinct];

/// A compound of a flag for being on the agenda, a slot with its state, and fields. Its id is its kind.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Propagator(pub(super) Word);

const HEADER: usize = 2;
/// The state of a propagator that has nothing more to say in this branch.
const DONE: Word = Word::bool(true);

impl Propagator {
    /// Makes a propagator and puts it on the agenda. It has yet to subscribe to its variables.
    pub(super) fn new<const N: usize>(machine: &mut Machine, kind: Kind, state: Word, fields: [Word; N]) -> Self {
        let mut cells = [Word::bool(false); 8];
        cells[1] = machine.slot(state);
        cells[HEADER..HEADER + N].copy_from_slice(&fields);
        let propagator = Self(machine.compound_of(Key::new(kind as u32, HEADER + N), &cells[..HEADER + N]));
        super::agenda::schedule(machine, propagator);
        propagator
    }

    #[inline(always)]
    pub(super) fn kind(self) -> Kind {
        KINDS[self.0.id() as usize]
    }

    #[inline(always)]
    pub(super) fn fields<const N: usize>(self, machine: &Machine) -> [Word; N] {
        machine.fields(self.0.with_index(self.0.index() + HEADER))
    }

    #[inline(always)]
    pub(super) fn state(self, machine: &Machine) -> Word {
        machine.get(machine.field(self.0, 1))
    }

    #[inline(always)]
    pub(super) fn set_state(self, machine: &mut Machine, state: Word) {
        machine.set(machine.field(self.0, 1), state);
    }

    #[inline(always)]
    pub(super) fn is_alive(self, machine: &Machine) -> bool {
        self.state(machine) != DONE
    }

    /// Takes the propagator out of this branch. Gives `true`, so that a run can end with it.
    #[inline(always)]
    pub(super) fn finish(self, machine: &mut Machine) -> bool {
        self.set_state(machine, DONE);
        true
    }

    #[inline(always)]
    pub(super) fn is_scheduled(self, machine: &Machine) -> bool {
        machine.field(self.0, 0) == Word::bool(true)
    }

    /// The flag is clear between steps, so all branches can share it.
    #[inline(always)]
    pub(super) fn set_scheduled(self, machine: &mut Machine, scheduled: bool) {
        machine.cells()[self.0.index()] = Word::bool(scheduled);
    }

    /// Narrows domains; `false` if the constraint cannot hold. With every variable fixed, it decides and finishes.
    #[inline(always)]
    pub(super) fn run(self, machine: &mut Machine) -> bool {
        match self.kind() {
            Kind::Precedence => pairs::run_precedence(machine, self),
            Kind::Offset => pairs::run_offset(machine, self),
            Kind::Linear => linear::run(machine, self),
            Kind::Formula => nonlinear::run(machine, self),
            Kind::Element => element::run(machine, self),
            Kind::Distinct => distinct::run(machine, self),
        }
    }

    /// What the propagator stands for, and the terms that it is about.
    pub(super) fn describe(self, machine: &mut Machine) -> (Rule, Vec<Word>) {
        match self.kind() {
            Kind::Precedence | Kind::Offset => pairs::describe(machine, self),
            Kind::Linear => linear::describe(machine, self),
            Kind::Formula => nonlinear::describe(machine, self),
            Kind::Element => element::describe(machine, self),
            Kind::Distinct => distinct::describe(machine, self),
        }
    }
}
