//! How good a choice a pending goal is, as one number. `assess` works it out, and the goal with the least runs first.
//!
//! For example, a call with two viable clauses on a list of three items is [`Class::Finite`], so it runs before every
//! guess, and its *order* within that class packs `(0, 2, 3)`: see [`Rank::finite`].

use crate::machine::record;

/// The greatest size of an argument that a rank tells from others.
pub(super) const MAX_SIZE: u64 = 16;

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// The goal does not fork, and is no step of a recursion.
    Immediate,
    /// The goal has one clause or fact left, and an instantiated argument to work on.
    Determinate,
    /// The goal is a search of its own, or reads a table, and is first in line.
    Subsearch,
    /// The goal forks, and its recursion is known to end.
    Finite,
    /// The goal may fork without end.
    Guess,
    /// The goal must come after all others.
    Last,
    /// The goal may not run yet.
    Blocked,
}

record! {
    /// From the highest bits down: a [`Class`], an order within the class, and the goal's age.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub(super) struct Rank(u64)
}

impl Rank {
    const AGE_BITS: u32 = 21;
    const ORDER_BITS: u32 = 35;
    /// The lowest bits of the order hold a size.
    const SIZE_BITS: u32 = 5;
    /// In [`Class::Finite`], the bits above the size hold the number of alternatives.
    const WIDTH_BITS: u32 = 20;

    #[inline]
    pub(super) const fn of(class: Class) -> Self {
        Self::new(class, 0)
    }

    #[inline]
    const fn new(class: Class, order: u64) -> Self {
        Self(((class as u64) << Self::ORDER_BITS | order) << Self::AGE_BITS)
    }

    /// The fewest `unbounded_steps` first, which counts the goal's ancestors in a recursion that was not known to end.
    /// Then the fewest clauses or facts, and then the smallest `size`, the greatest known length of an argument.
    #[inline]
    pub(super) fn finite(unbounded_steps: u32, alternatives: usize, size: u64) -> Self {
        let steps: u64 = ones(Self::ORDER_BITS - Self::WIDTH_BITS - Self::SIZE_BITS).min(unbounded_steps.into());
        let width: u64 = ones(Self::WIDTH_BITS).min(alternatives as u64);
        Self::new(Class::Finite, (steps << Self::WIDTH_BITS | width) << Self::SIZE_BITS | size)
    }

    /// The fewest unbound arguments first, and then the largest `size`.
    #[inline]
    pub(super) fn guess(unbound: usize, size: u64) -> Self {
        Self::new(Class::Guess, (unbound as u64) << Self::SIZE_BITS | (MAX_SIZE - size))
    }

    /// The rank of a goal that was born at step `birth`, and is suspended during time slice `slice`. Determinate goals
    /// take turns by slices. Among equals the youngest comes first, so that a branch finishes what it has begun.
    #[inline]
    pub(super) fn dated(self, birth: u64, slice: u64) -> Self {
        let youth: u64 = !birth & ones(Self::AGE_BITS);
        match self {
            _ if self.is(Class::Last) => self,
            _ if self.is(Class::Determinate) => {
                Self(Self::new(Class::Determinate, slice & ones(Self::ORDER_BITS)).0 | youth)
            }
            _ => Self(self.0 | youth),
        }
    }

    #[inline]
    pub(super) fn is(self, class: Class) -> bool {
        self.0 >> (Self::ORDER_BITS + Self::AGE_BITS) == class as u64
    }

    /// Whether the goal is a guess with no term of known length to work on.
    #[inline]
    pub(super) fn is_blind(self) -> bool {
        self.is(Class::Guess) && self.0 >> Self::AGE_BITS & ones(Self::SIZE_BITS) == MAX_SIZE
    }
}

/// A mask of the lowest `bits`.
const fn ones(bits: u32) -> u64 {
    (1 << bits) - 1
}
