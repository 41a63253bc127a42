//! Integers beyond `i64`.

use std::cmp::Ordering;
use std::fmt;
use std::sync::Arc;

use super::Repr;

/// An integer that some Rust integer type has, and `i64` does not. [`Term::get`](super::Term::get) gives it as that
/// type.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BigInt {
    /// This comes first, so that the derived order is that of the values.
    is_positive: bool,
    /// The bits of a `u128` if it is positive, and of an `i128` if not.
    bits: u128,
}

impl Repr {
    /// Any integer.
    #[inline]
    pub(crate) fn integer<T: Copy + TryInto<i64> + TryInto<i128> + TryInto<u128>>(value: T) -> Self {
        if let Ok(value) = value.try_into() {
            return Self::Int(value);
        }
        // What is no `u128` is negative, and so an `i128`.
        Self::BigInt(Arc::new(match (value.try_into(), value.try_into()) {
            (Ok(bits), _) => BigInt { is_positive: true, bits },
            (_, signed) => BigInt { is_positive: false, bits: signed.map_or(0, i128::cast_unsigned) },
        }))
    }

    /// The integer that `text` is in decimal.
    #[cfg(any(feature = "json", feature = "serde"))]
    pub(crate) fn parse_integer(text: &str) -> Option<Self> {
        text.parse::<i128>().map(Self::integer).or_else(|_| text.parse::<u128>().map(Self::integer)).ok()
    }
}

impl BigInt {
    /// The memory that one takes in a term, with the counts of its `Arc` and what the allocator adds.
    pub(crate) const BYTES: usize = size_of::<Self>() + 32;

    pub(crate) fn narrow<T: TryFrom<i128> + TryFrom<u128>>(self) -> Option<T> {
        if self.is_positive { self.bits.try_into().ok() } else { self.bits.cast_signed().try_into().ok() }
    }

    pub(crate) fn is_positive(self) -> bool {
        self.is_positive
    }

    /// The nearest float.
    pub(crate) fn rounded(self) -> f64 {
        if self.is_positive { self.bits as f64 } else { self.bits.cast_signed() as f64 }
    }

    /// How the integer compares with its nearest float.
    pub(crate) fn rounding(self) -> Ordering {
        match self.rounded() {
            // A cast would saturate.
            near if near == u128::MAX as f64 => Ordering::Less,
            near if self.is_positive => self.bits.cmp(&(near as u128)),
            near => self.bits.cast_signed().cmp(&(near as i128)),
        }
    }

    /// Three numbers of at most 48 bits, for the heap's words, highest bits first. The first has 32 bits, and
    /// `is_positive` above them.
    pub(crate) fn pieces(self) -> [i64; 3] {
        let piece = |shift: u32| (self.bits >> shift) as i64 & 0xffff_ffff_ffff;
        [i64::from(self.is_positive) << 32 | piece(96), piece(48), piece(0)]
    }

    pub(crate) fn from_pieces(pieces: [i64; 3]) -> Self {
        Self {
            is_positive: pieces[0] >> 32 == 1,
            bits: pieces.iter().fold(0, |bits, &piece| bits << 48 | piece as u128),
        }
    }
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
