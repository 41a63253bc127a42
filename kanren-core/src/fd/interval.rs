//! Interval arithmetic, wide enough that no result on `i64`s is rounded.

use std::ops::{Add, Mul, Neg, Sub};

/// An end this far out stands for infinity.
pub(crate) const INFINITY: i128 = 1 << 125;

/// The integers from `low` to `high`. An operation gives an interval that holds every possible result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub(crate) struct Interval {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

impl Interval {
    pub(crate) const ALL: Self = Self { low: -INFINITY, high: INFINITY };
    pub(crate) const EMPTY: Self = Self { low: 1, high: 0 };
    pub(crate) const I64: Self = Self { low: i64::MIN as i128, high: i64::MAX as i128 };

    /// Ends that are too far out are rounded outward.
    pub(crate) fn new(low: i128, high: i128) -> Self {
        Self { low: low.clamp(-INFINITY, INFINITY - 1), high: high.clamp(1 - INFINITY, INFINITY) }
    }

    pub(crate) fn between(low: i64, high: i64) -> Self {
        Self { low: low.into(), high: high.into() }
    }

    pub(crate) fn point(value: i128) -> Self {
        Self::new(value, value)
    }

    pub(crate) fn at_least(low: i128) -> Self {
        Self::new(low, INFINITY)
    }

    pub(crate) fn at_most(high: i128) -> Self {
        Self::new(-INFINITY, high)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub(crate) fn is_point(self) -> bool {
        self.low == self.high
    }

    pub(crate) fn is_bounded(self) -> bool {
        self.low > -INFINITY && self.high < INFINITY
    }

    pub(crate) fn contains(self, value: i128) -> bool {
        self.low <= value && value <= self.high
    }

    /// The intersection.
    pub(crate) fn meet(self, other: Self) -> Self {
        Self { low: self.low.max(other.low), high: self.high.min(other.high) }
    }

    /// Whether some member is an `i64`.
    pub(crate) fn fits(self) -> bool {
        !self.meet(Self::I64).is_empty()
    }

    /// Takes in all the integers past an end of `i64` if it has any of them: `0..=2^70` becomes `0..`, and
    /// `2^70..=2^71` becomes `2^63..`. No variable can have such a value, so domains do not tell them apart.
    pub(crate) fn rounded_beyond_i64(self) -> Self {
        let Self { low: min, high: max } = Self::I64;
        Self {
            low: if self.low < min { -INFINITY } else { self.low.min(max + 1) },
            high: if self.high > max { INFINITY } else { self.high.max(min - 1) },
        }
    }

    /// The least interval that holds both.
    pub(crate) fn hull(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self { low: self.low.min(other.low), high: self.high.max(other.high) },
        }
    }

    /// The values that the lesser of a member of each can have.
    pub(crate) fn min(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.min(other.high) }
    }

    pub(crate) fn max(self, other: Self) -> Self {
        -(-self).min(-other)
    }

    pub(crate) fn abs(self) -> Self {
        Self { low: self.low.max(-self.high).max(0), high: self.high.max(-self.low) }
    }

    /// The members whose absolute value is in `magnitude`.
    pub(crate) fn with_magnitude(self, magnitude: Self) -> Self {
        let magnitude = magnitude.meet(Self::at_least(0));
        self.meet(magnitude).hull(self.meet(-magnitude))
    }

    /// The square roots of the members, taken as not negative.
    pub(crate) fn roots(self) -> Self {
        if self.high < 0 {
            return Self::EMPTY;
        }
        let low = if self.low > 0 { (self.low - 1).isqrt() + 1 } else { 0 };
        Self { low, high: if self.high == INFINITY { INFINITY } else { self.high.isqrt() } }
    }

    /// `self.pow(exponent)`. Empty if the exponent can only be negative.
    pub(crate) fn power(self, exponent: Self) -> Self {
        let exponent: Self = exponent.meet(Self::at_least(0));
        // A result is at its extremes at an end of the bases or near 0, and at the least or greatest exponent of a
        // parity.
        let bases = [self.low, -1, 0, 1, self.high].into_iter().filter(|&base| self.contains(base));
        let exponents = [exponent.low, exponent.low + 1, exponent.high - 1, exponent.high];
        let results = bases.flat_map(|base| {
            exponents.into_iter().filter(|&own| exponent.contains(own)).map(move |own| saturating_power(base, own))
        });
        results.map(Self::point).fold(Self::EMPTY, Self::hull)
    }

    /// The members that give one of `power` when raised to one of `exponent`, which has no negative member.
    pub(crate) fn bases(self, power: Self, exponent: Self) -> Self {
        // The greatest magnitude whose power is at most `limit`.
        let root = |limit: i128, exponent: i128| {
            let bits = (0..125).rev().map(|bit| 1_i128 << bit);
            let fit =
                |root: i128, bit: i128| if saturating_power(root | bit, exponent) <= limit { root | bit } else { root };
            if limit >= INFINITY { INFINITY } else { bits.fold(0, fit) }
        };
        let size: Self = power.abs();
        let least: i128 = if size.low > 1 { root(size.low - 1, exponent.high) + 1 } else { 0 };
        let most: i128 = if exponent.low > 0 { root(size.high, exponent.low) } else { INFINITY };
        let is_odd: bool = exponent.is_point() && exponent.low % 2 == 1;
        let sign: Self = match (power.high < 0, is_odd && power.low >= 0) {
            (true, _) => Self::at_most(-1),
            (_, true) => Self::at_least(0),
            _ => Self::ALL,
        };
        self.meet(sign).with_magnitude(Self::new(least, most))
    }

    /// The hull of `part(positive members)` and `-part(-negative members)`, each cut down to `within`. So `part` need
    /// only deal with positive divisors.
    fn by_sign(self, within: Self, part: impl Fn(Self) -> Self) -> Self {
        let positive = |side: Self| Some(side.meet(Self::at_least(1))).filter(|side| !side.is_empty());
        let [right, left] = [self, -self].map(|side| positive(side).map_or(Self::EMPTY, &part));
        right.meet(within).hull((-left).meet(within))
    }

    /// `self / divisor`, truncated. Empty if the divisor can only be zero.
    pub(crate) fn quotient(self, divisor: Self) -> Self {
        divisor.by_sign(Self::ALL, |divisor| {
            let highest = |high: i128| match high {
                INFINITY => INFINITY,
                0.. => high / divisor.low,
                _ => high / divisor.high,
            };
            Self { low: -highest(-self.low), high: highest(self.high) }
        })
    }

    /// `self % divisor`. Empty if the divisor can only be zero.
    pub(crate) fn remainder(self, divisor: Self) -> Self {
        let quotient = self.quotient(divisor);
        if quotient.is_empty() {
            return quotient;
        }
        let limit = divisor.largest_remainder();
        let signed = Self { low: self.low.clamp(-limit, 0), high: self.high.clamp(0, limit) };
        if quotient.is_point() { signed.meet(self - quotient * divisor) } else { signed }
    }

    /// The largest magnitude of a remainder, when this is the divisor.
    pub(crate) fn largest_remainder(self) -> i128 {
        (self.abs() - Self::point(1)).high.max(0)
    }

    /// The members that give one of `product` when multiplied by one of `other`: multiplication undone.
    pub(crate) fn factors(self, product: Self, other: Self) -> Self {
        if product.contains(0) && other.contains(0) {
            return self;
        }
        other.by_sign(self, |other| {
            let highest = |high: i128| match high {
                INFINITY => INFINITY,
                0.. => high / other.low,
                _ => high.div_euclid(other.high),
            };
            Self { low: -highest(-product.low), high: highest(product.high) }
        })
    }
}

/// `base.pow(exponent)`, for an exponent that is not negative. `None` if that does not fit.
pub(super) fn power(base: i128, exponent: i128) -> Option<i128> {
    // Past 128, only the exponent's parity can matter.
    base.checked_pow(exponent.min(128 + exponent % 2) as u32)
}

fn saturating_power(base: i128, exponent: i128) -> i128 {
    power(base, exponent).unwrap_or(if base < 0 && exponent % 2 == 1 { i128::MIN } else { i128::MAX })
}

pub(super) fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 && a != 1 {
        (a, b) = (b, a % b);
    }
    a
}

impl Neg for Interval {
    type Output = Self;

    fn neg(self) -> Self {
        Self { low: -self.high, high: -self.low }
    }
}

impl Add for Interval {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let low = if self.low.min(other.low) == -INFINITY { -INFINITY } else { self.low + other.low };
        let high = if self.high.max(other.high) == INFINITY { INFINITY } else { self.high + other.high };
        Self::new(low, high)
    }
}

impl Sub for Interval {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Interval {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let [a, b] = [self.low, self.high].map(|end| end.saturating_mul(other.low));
        let [c, d] = [self.low, self.high].map(|end| end.saturating_mul(other.high));
        Self::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d))
    }
}
