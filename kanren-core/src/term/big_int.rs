//! Integers beyond `i64`.

use std::fmt;

/// An integer that some Rust integer type has, and `i64` does not. [`Term::get`](super::Term::get) gives it as that type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BigInt {
    is_positive: bool,
    /// Those of a `u128` if it is positive, and of an `i128` if not.
    bits: u128,
}

impl fmt::Display for BigInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_positive { self.bits.fmt(f) } else { self.bits.cast_signed().fmt(f) }
    }
}

impl fmt::Debug for BigInt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
