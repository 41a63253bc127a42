//! The values that an integer variable may still take, in one word.
//!
//! | Values | Word |
//! |---|---|
//! | All in `0..58` | An even integer: a bit set. |
//! | An interval with 29-bit ends | An odd integer that holds both. |
//! | Any other interval | The tuple of its ends, with `[]` for an infinite one. |
//! | Anything else | An object: the [`Ranges`], and their size. |
//!
//! A set has only the first form that fits, and is never empty. Its ends are [`widened`](Interval::widened).

use super::interval::{INFINITY, Interval};
use super::ranges::Ranges;
use crate::machine::{Heap, Object, Word, record, tag};

/// A bit set has the values below this.
pub(super) const BITS: i64 = 58;
const END_BITS: u32 = 29;
/// The finite end of an interval that lies wholly outside `i64`.
const BEYOND: Word = Word::bool(true);
/// The size of a domain with an infinite end.
pub(super) const UNBOUNDED: u64 = u64::MAX;

record! {
    pub(super) struct Domain(Word)
}

struct Scattered {
    ranges: Ranges,
    size: u64,
}

/// The bits from `low` to `high`, which are in `0..BITS`.
pub(super) fn bit_range(low: i64, high: i64) -> u64 {
    (2 << high) - (1 << low)
}

impl Domain {
    pub(super) fn of_bits(bits: u64) -> Self {
        Self(Word::small((bits << 1).cast_signed()))
    }

    /// An interval whose ends fit in [`END_BITS`].
    pub(super) fn of_short(low: i64, high: i64) -> Self {
        if low >= 0 && high < BITS {
            return Self::of_bits(bit_range(low, high));
        }
        Self(Word::small((high << END_BITS | low & ((1 << END_BITS) - 1)) << 1 | 1))
    }

    /// An interval whose ends have been [`widened`](Interval::widened).
    pub(super) fn of_interval(heap: &mut Heap, Interval { low, high }: Interval) -> Self {
        if low >= -(1 << (END_BITS - 1)) && high < 1 << (END_BITS - 1) {
            return Self::of_short(low as i64, high as i64);
        }
        let outside = |end: i128| if end.abs() == INFINITY { Word::NIL } else { BEYOND };
        let ends = [low, high].map(|end| i64::try_from(end).map_or_else(|_| outside(end), |end| heap.int(end)));
        Self(heap.tuple(ends))
    }

    /// A set whose ends have been [`widened`](Interval::widened).
    pub(super) fn of_ranges(heap: &mut Heap, ranges: Ranges) -> Self {
        let bounds = ranges.bounds();
        if ranges.parts().len() == 1 {
            Self::of_interval(heap, bounds)
        } else if bounds.low >= 0 && bounds.high < BITS.into() {
            Self::of_bits(ranges.parts().iter().map(|part| bit_range(part.low as i64, part.high as i64)).sum())
        } else {
            let (size, bytes) = (size_within(bounds, || ranges.size()), size_of_val(ranges.parts()));
            Self(heap.keep_heavy(Object::new(Scattered { ranges, size }), bytes))
        }
    }

    pub(super) fn bits(self) -> Option<u64> {
        let payload = self.0.as_small();
        (self.0.tag() == tag::INT && payload & 1 == 0).then_some(payload.cast_unsigned() >> 1)
    }

    /// The ends, if the domain is held in the word itself.
    #[inline(always)]
    pub(super) fn short_bounds(self) -> Option<(i64, i64)> {
        if let Some(bits) = self.bits() {
            return Some((bits.trailing_zeros().into(), (bits | 1).ilog2().into()));
        }
        let ends = self.0.as_small() >> 1;
        (self.0.tag() == tag::INT).then_some((ends << (64 - END_BITS) >> (64 - END_BITS), ends >> END_BITS))
    }

    #[inline(always)]
    pub(super) fn bounds(self, heap: &Heap) -> Interval {
        self.short_bounds().map_or_else(|| self.long_bounds(heap), |(low, high)| Interval::between(low, high))
    }

    fn long_bounds(self, heap: &Heap) -> Interval {
        if let Some(scattered) = self.scattered(heap) {
            return scattered.ranges.bounds();
        }
        let end = |word: Word, infinite: i128, beyond: i128| match heap.as_int(word) {
            Some(end) => end.into(),
            None if word == BEYOND => beyond,
            None => infinite,
        };
        let [low, high] = heap.fields(self.0);
        Interval { low: end(low, -INFINITY, Interval::I64.high + 1), high: end(high, INFINITY, Interval::I64.low - 1) }
    }

    fn scattered(self, heap: &Heap) -> Option<&Scattered> {
        (self.0.tag() == tag::OBJECT).then(|| heap.object(self.0).as_any().downcast_ref())?
    }

    /// Whether every value between the ends is a member.
    pub(super) fn is_interval(self) -> bool {
        self.bits().map_or(self.0.tag() != tag::OBJECT, |bits| (bits + (bits & bits.wrapping_neg())) & bits == 0)
    }

    /// The only member, if there is just one.
    #[inline(always)]
    pub(super) fn value(self, heap: &Heap) -> Option<i64> {
        match self.bits() {
            Some(bits) => (bits & (bits - 1) == 0).then(|| bits.trailing_zeros().into()),
            None => match self.short_bounds() {
                Some((low, high)) => (low == high).then_some(low),
                None => Some(self.long_bounds(heap)).filter(|bounds| bounds.is_point()).map(|bounds| bounds.low as i64),
            },
        }
    }

    #[inline(always)]
    pub(super) fn size(self, heap: &Heap) -> u64 {
        self.bits().map_or_else(|| self.size_of_others(heap), |bits| bits.count_ones().into())
    }

    /// The size, unless it is one.
    #[inline(always)]
    pub(super) fn size_if_open(self, heap: &Heap) -> Option<u64> {
        match self.bits() {
            Some(bits) => (bits & (bits - 1) != 0).then(|| bits.count_ones().into()),
            None => Some(self.size_of_others(heap)).filter(|&size| size > 1),
        }
    }

    #[inline(always)]
    fn size_of_others(self, heap: &Heap) -> u64 {
        self.short_bounds().map_or_else(|| self.long_size(heap), |(low, high)| (high - low + 1).cast_unsigned())
    }

    fn long_size(self, heap: &Heap) -> u64 {
        let bounds = self.long_bounds(heap);
        self.scattered(heap).map_or_else(|| size_within(bounds, || bounds.high - bounds.low + 1), |set| set.size)
    }

    pub(super) fn contains(self, heap: &Heap, value: i128) -> bool {
        match (self.bits(), self.scattered(heap)) {
            (Some(bits), _) => (0..BITS.into()).contains(&value) && bits >> value & 1 != 0,
            (_, Some(scattered)) => scattered.ranges.contains(value),
            _ => self.bounds(heap).contains(value),
        }
    }

    pub(super) fn ranges(self, heap: &Heap) -> Ranges {
        self.meet(heap, &[Interval::ALL])
    }

    /// The members that are also in the sorted intervals of `other`.
    pub(super) fn meet(self, heap: &Heap, other: &[Interval]) -> Ranges {
        match (self.bits(), self.scattered(heap)) {
            (Some(bits), _) => Ranges::from_bits(bits).meet(other),
            (_, Some(scattered)) => scattered.ranges.meet(other),
            _ => Ranges::from(self.bounds(heap)).meet(other),
        }
    }
}

fn size_within(bounds: Interval, count: impl FnOnce() -> i128) -> u64 {
    if bounds.is_bounded() { count().min((UNBOUNDED - 1).into()) as u64 } else { UNBOUNDED }
}
