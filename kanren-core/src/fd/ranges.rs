//! Sets of integers, as sorted intervals.

use super::interval::{INFINITY, Interval};

/// The intervals are not empty, and no two of them touch.
#[derive(Clone, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Ranges {
    parts: Vec<Interval>,
}

impl Ranges {
    /// The union of any intervals.
    pub(super) fn union_of(mut parts: Vec<Interval>) -> Self {
        parts.retain(|part| !part.is_empty());
        sort_by_low(&mut parts);
        parts.dedup_by(|next, kept| {
            let touches = next.low <= kept.high + 1;
            if touches {
                kept.high = kept.high.max(next.high);
            }
            touches
        });
        Self { parts }
    }

    pub(crate) fn parts(&self) -> &[Interval] {
        &self.parts
    }

    /// Every integer but these.
    pub(crate) fn without_all(mut values: Vec<i64>) -> Self {
        values.sort_unstable();
        let (mut parts, mut low) = (Vec::with_capacity(values.len() + 1), -INFINITY);
        for value in values.into_iter().map(i128::from) {
            parts.push(Interval { low, high: value - 1 });
            low = value + 1;
        }
        parts.push(Interval { low, high: INFINITY });
        Self::union_of(parts)
    }

    pub(crate) fn bounds(&self) -> Interval {
        match (self.parts.first(), self.parts.last()) {
            (Some(first), Some(last)) => Interval { low: first.low, high: last.high },
            _ => Interval::EMPTY,
        }
    }

    /// How many members a bounded set has.
    pub(crate) fn size(&self) -> i128 {
        self.parts.iter().map(|part| part.high - part.low + 1).sum()
    }

    pub(crate) fn contains(&self, value: i128) -> bool {
        self.parts.get(self.parts.partition_point(|part| part.high < value)).is_some_and(|part| part.low <= value)
    }

    pub(crate) fn values(&self) -> impl Iterator<Item = i128> {
        self.parts.iter().flat_map(|part| part.low..=part.high)
    }

    pub(crate) fn shifted(&self, offset: i128) -> Self {
        Self { parts: self.parts.iter().map(|&part| part + Interval::point(offset)).collect() }
    }

    /// The members that are also in the sorted intervals of `other`.
    pub(crate) fn meet(&self, other: &[Interval]) -> Self {
        let (mut common, mut left, mut right) = (Vec::with_capacity(self.parts.len() + 1), self.parts(), other);
        while let ([first, after_first @ ..], [second, after_second @ ..]) = (left, right) {
            common.extend(Some(first.meet(*second)).filter(|part| !part.is_empty()));
            if first.high < second.high { left = after_first } else { right = after_second }
        }
        Self { parts: common }
    }

    /// Takes in all the integers past an end of `i64` if it has any of them, as [`Interval::rounded_beyond_i64`] does.
    pub(crate) fn rounded_beyond_i64(self) -> Self {
        let fits = self.bounds().meet(Interval::I64) == self.bounds();
        if fits { self } else { self.parts.into_iter().map(Interval::rounded_beyond_i64).collect() }
    }
}

impl From<Interval> for Ranges {
    fn from(interval: Interval) -> Self {
        Self { parts: if interval.is_empty() { Vec::new() } else { vec![interval] } }
    }
}

/// The union of any intervals.
impl FromIterator<Interval> for Ranges {
    fn from_iter<I: IntoIterator<Item = Interval>>(intervals: I) -> Self {
        Self::union_of(Vec::from_iter(intervals))
    }
}

/// A function of its own, so that the sort is compiled once.
pub(super) fn sort_by_low(intervals: &mut [Interval]) {
    intervals.sort_unstable_by_key(|interval| interval.low);
}

/// Visits each run of ones in at most 63 `bits`, of which the lowest stands for `origin`.
#[inline]
pub(crate) fn each_run(mut bits: u64, origin: i64, visit: &mut impl FnMut(Interval)) {
    while bits != 0 {
        // Adding the lowest bit clears the first run, and sets the bit after it.
        let carried: u64 = bits + (bits & bits.wrapping_neg());
        let (first, after) = (i64::from(bits.trailing_zeros()), i64::from(carried.trailing_zeros()));
        visit(Interval::between(origin + first, origin + after - 1));
        bits &= carried;
    }
}

/// The positions of the ones in `bits`, lowest first.
pub(crate) fn ones(mut bits: u64) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros());
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
