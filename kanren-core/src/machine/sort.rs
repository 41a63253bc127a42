//! Sorts: symbols, strings, numbers and integers.

use super::word::id;
use super::{Word, tag};
use crate::term::TextKind;

/// The kinds of atom that a variable can be confined to. A sort has the bits of every sort that it lies within.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) struct Sort(pub(super) u32);

impl Sort {
    pub(crate) const SYMBOL: Self = Self(0b0001);
    pub(crate) const STRING: Self = Self(0b0010);
    pub(crate) const NUMBER: Self = Self(0b0100);
    pub(crate) const INTEGER: Self = Self(0b1100);

    /// Whether every atom of `other` is of this sort, as every integer is a number.
    #[inline(always)]
    pub(crate) fn includes(self, other: Self) -> bool {
        self.0 & other.0 == self.0
    }

    /// The sort of the atoms that are of both, if there are any.
    #[inline(always)]
    pub(crate) fn meet(self, other: Self) -> Option<Self> {
        (self.includes(other) || other.includes(self)).then_some(Self(self.0 | other.0))
    }
}

impl Word {
    /// Whether a walked value is of `sort`.
    #[inline]
    pub(crate) fn is_of(self, sort: Sort) -> bool {
        sort.includes(match self.tag() {
            tag::INT => Sort::INTEGER,
            tag::TEXT if self.as_text().0 == TextKind::Symbol => Sort::SYMBOL,
            tag::TEXT => Sort::STRING,
            tag::GROUND_COMPOUND => match self.id() {
                id::BIG_INT => Sort::INTEGER,
                id::FLOAT => Sort::NUMBER,
                id::LONG_STRING..id::LONG_SYMBOL => Sort::STRING,
                id::LONG_SYMBOL..=id::LAST_SYMBOL => Sort::SYMBOL,
                _ => return false,
            },
            _ => return false,
        })
    }
}
