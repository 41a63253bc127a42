//! The values that an integer variable may still take, in one word. A domain never changes: `solver.rs` puts a smaller
//! one in its place. Those that are not *inline*, in the word itself, are allocated in the heap.
//!
//! | Values | Word |
//! |---|---|
//! | All in `0..58` | Inline, as an even integer: a *bit set*, shifted by one. |
//! | An interval with 29-bit ends | Inline, as an odd integer: the high end, the low end, and a one. |
//! | Any other interval | The tuple of its ends, with `[]` for an infinite one. |
//! | With holes, and 29-bit ends under 3,712 apart | *Chunked*: a tuple of up to 64 chunks, after three other fields. |
//! | Anything else | A Rust object, [`Scattered`]. |
//!
//! A *chunk* has a bit for each of 58 consecutive values, as many as a bit set: from 100 on, `{100, 102}` is `0b101`.
//!
//! A set has only the first form that fits, and is never empty. Of the integers past an end of `i64` it has all or
//! none (see [`Interval::rounded_beyond_i64`]).

use super::interval::{INFINITY, Interval};
use super::ranges::{Ranges, each_run};
use crate::machine::{Field, Heap, Object, Word, record, tag};

/// How many values a bit set or a chunk has room for. A word holds 60 bits, less the sign and the mark of the form.
pub(super) const BITS: i64 = 58;
const END_BITS: u32 = 29;
/// A bit set with every value.
const FULL: u64 = (1 << BITS) - 1;
const MAX_CHUNKS: usize = 64;
/// The fields of a chunked domain: the interval from its least value to its greatest, as an inline domain; its size;
/// the value at which its first chunk starts; and then the chunks.
const HULL: usize = 0;
const SIZE: usize = 1;
const ORIGIN: usize = 2;
const FIRST_CHUNK: usize = 3;
/// Stands for the low end of `i64::MAX + 1..`, or the high end of `..=i64::MIN - 1`. No other finite end can be outside
/// `i64`, and any word that is neither an integer nor `[]` would do.
const BEYOND: Word = Word::bool(true);
/// The size of a domain with an infinite end.
pub(super) const UNBOUNDED: u64 = u64::MAX;

record! {
    pub(super) struct Domain(Word)
}

/// The size is kept, since labelling often asks for it.
struct Scattered {
    ranges: Ranges,
    size: u64,
}

/// The bits from `low` to `high`, which are in `0..BITS`.
pub(super) fn bit_range(low: i64, high: i64) -> u64 {
    (2 << high) - (1 << low)
}

/// The chunk of `low..=high` that starts at the value `from`.
#[inline]
pub(super) fn chunk_of_range(low: i64, high: i64, from: i64) -> u64 {
    let (low, high) = ((low - from).max(0), (high - from).min(BITS - 1));
    if low <= high { bit_range(low, high) } else { 0 }
}

/// A set as chunks outside the heap. The first starts at the value `origin`.
pub(super) struct Chunks {
    origin: i64,
    chunks: [u64; MAX_CHUNKS],
}

impl Chunks {
    /// The values from `origin` to `last` that are in any of `parts`.
    #[inline]
    pub(super) fn of(parts: &[Interval], (origin, last): (i64, i64)) -> Self {
        let mut chunks: [u64; MAX_CHUNKS] = [0; MAX_CHUNKS];
        for part in parts.iter().map(|part| part.meet(Interval::between(origin, last))).filter(|part| !part.is_empty())
        {
            let (low, high) = (part.low as i64 - origin, part.high as i64 - origin);
            (low / BITS..high / BITS + 1).for_each(|at| chunks[at as usize] |= chunk_of_range(low, high, at * BITS));
        }
        Self { origin, chunks }
    }

    /// The chunk that starts at the value `from`, which is a multiple of 58 past the origin.
    #[inline]
    pub(super) fn at(&self, from: i64) -> u64 {
        self.chunks[((from - self.origin) / BITS) as usize]
    }
}

/// The 58 bits of `chunks` from `offset` on.
#[inline(always)]
fn bits_at(chunks: &[Word], offset: i64) -> u64 {
    if let (&[only], 0..BITS) = (chunks, offset) {
        return u64::from_word(only) >> offset;
    }
    let (at, shift) = (offset.div_euclid(BITS), offset.rem_euclid(BITS));
    let chunk = |at: i64| chunks.get(at as usize).map_or(0, |&word| u64::from_word(word));
    (chunk(at) >> shift | chunk(at + 1) << (BITS - shift)) & FULL
}

fn fits_i29(Interval { low, high }: Interval) -> bool {
    low >= -(1 << (END_BITS - 1)) && high < 1 << (END_BITS - 1)
}

/// Whether [`MAX_CHUNKS`] chunks are enough for the values from `low` to `high`.
pub(super) fn is_chunkable(low: i64, high: i64) -> bool {
    high - low < MAX_CHUNKS as i64 * BITS
}

impl Domain {
    pub(super) fn of_bits(bits: u64) -> Self {
        Self(Word::small((bits << 1).cast_signed()))
    }

    /// An interval whose ends fit in [`END_BITS`].
    pub(super) fn of_i29_interval(low: i64, high: i64) -> Self {
        if low >= 0 && high < BITS {
            return Self::of_bits(bit_range(low, high));
        }
        Self(Word::small((high << END_BITS | low & ((1 << END_BITS) - 1)) << 1 | 1))
    }

    /// The set whose chunk from the value `from` on is `chunk(heap, from)`. `None` if it is empty. It lies within `low`
    /// and `high`, which are the [`chunkable_ends`](Self::chunkable_ends) of some domain.
    #[inline]
    pub(super) fn of_chunks(
        heap: &mut Heap,
        (low, high): (i64, i64),
        chunk: impl Fn(&Heap, i64) -> u64,
    ) -> Option<Self> {
        // One chunk is the commonest case, and saves clearing the large buffer.
        match high - low < BITS {
            true => Self::of_chunks_in(heap, &mut [Word(0); FIRST_CHUNK + 1], (low, high), chunk),
            false => Self::of_chunks_in(heap, &mut [Word(0); FIRST_CHUNK + MAX_CHUNKS], (low, high), chunk),
        }
    }

    #[inline(always)]
    fn of_chunks_in(
        heap: &mut Heap,
        fields: &mut [Word],
        (low, high): (i64, i64),
        chunk: impl Fn(&Heap, i64) -> u64,
    ) -> Option<Self> {
        let mut length: usize = FIRST_CHUNK;
        let (mut least, mut most, mut size, mut from) = (None, low, 0, low);
        while from <= high {
            let bits: u64 = chunk(heap, from);
            if bits != 0 {
                least.get_or_insert(from + i64::from(bits.trailing_zeros()));
                (most, size) = (from + i64::from(bits.ilog2()), size + i64::from(bits.count_ones()));
            }
            (fields[length], length, from) = (bits.word(), length + 1, from + BITS);
        }
        let hull: Self = Self::of_i29_interval(least?, most);
        if size == most - least? + 1 {
            return Some(hull);
        }
        if hull.bits().is_some() {
            return Some(Self::of_bits(bits_at(&fields[FIRST_CHUNK..length], -low)));
        }
        fields[..FIRST_CHUNK].copy_from_slice(&[hull.word(), size.word(), low.word()]);
        Some(Self(heap.tuple_of(&fields[..length])))
    }

    /// The interval must have been [rounded](Interval::rounded_beyond_i64).
    pub(super) fn of_interval(heap: &mut Heap, Interval { low, high }: Interval) -> Self {
        if fits_i29(Interval { low, high }) {
            return Self::of_i29_interval(low as i64, high as i64);
        }
        let outside = |end: i128| if end.abs() == INFINITY { Word::NIL } else { BEYOND };
        let mut word = |end: i128| i64::try_from(end).map_or_else(|_| outside(end), |end| heap.int(end));
        let ends: [Word; 2] = [word(low), word(high)];
        Self(heap.tuple(ends))
    }

    /// The set must have been [rounded](Ranges::rounded_beyond_i64).
    pub(super) fn of_ranges(heap: &mut Heap, ranges: Ranges) -> Self {
        let bounds = ranges.bounds();
        if ranges.parts().len() == 1 {
            Self::of_interval(heap, bounds)
        } else if bounds.low >= 0 && bounds.high < BITS.into() {
            Self::of_bits(ranges.parts().iter().map(|part| bit_range(part.low as i64, part.high as i64)).sum())
        } else if fits_i29(bounds) && is_chunkable(bounds.low as i64, bounds.high as i64) {
            let ends: (i64, i64) = (bounds.low as i64, bounds.high as i64);
            let chunks: Chunks = Chunks::of(ranges.parts(), ends);
            Self::of_chunks(heap, ends, |_, from| chunks.at(from)).expect("the set is not empty")
        } else {
            let (size, bytes) = (size_within(bounds, || ranges.size()), size_of_val(ranges.parts()));
            // The heap owns the object, and counts its bytes toward the memory in use.
            Self(heap.keep_heavy(Object::new(Scattered { ranges, size }), bytes))
        }
    }

    /// The members, if the domain is a bit set.
    pub(super) fn bits(self) -> Option<u64> {
        let payload = self.word().as_small();
        (self.word().tag() == tag::INT && payload & 1 == 0).then_some(payload.cast_unsigned() >> 1)
    }

    /// The ends, if the domain is held in the word itself.
    #[inline(always)]
    pub(super) fn inline_ends(self) -> Option<(i64, i64)> {
        if let Some(bits) = self.bits() {
            return Some((bits.trailing_zeros().into(), (bits | 1).ilog2().into()));
        }
        let ends = self.word().as_small() >> 1;
        (self.word().tag() == tag::INT).then_some((ends << (64 - END_BITS) >> (64 - END_BITS), ends >> END_BITS))
    }

    #[inline(always)]
    pub(super) fn is_chunked(self) -> bool {
        self.word().is_compound() && self.word().arity() > FIRST_CHUNK
    }

    /// The ends, if the domain is inline or chunked. They then have 29 bits, which leaves room to compute in `i64`.
    #[inline(always)]
    pub(super) fn i29_ends(self, heap: &Heap) -> Option<(i64, i64)> {
        self.inline_ends()
            .or_else(|| if self.is_chunked() { Self(heap.field(self.word(), HULL)).inline_ends() } else { None })
    }

    /// The ends, if they are so close that each subset of the domain is inline or chunked.
    #[inline]
    pub(super) fn chunkable_ends(self, heap: &Heap) -> Option<(i64, i64)> {
        self.i29_ends(heap).filter(|&(low, high)| is_chunkable(low, high))
    }

    /// The members among the 58 values from `from` on, as bits. The domain must be inline or chunked.
    #[inline(always)]
    pub(super) fn chunk(self, heap: &Heap, from: i64) -> u64 {
        if self.is_chunked() {
            let fields: &[Word] = heap.all_fields(self.word());
            return bits_at(&fields[FIRST_CHUNK..], from - i64::from_word(fields[ORIGIN]));
        }
        match (self.bits(), from) {
            (Some(bits), 0..64) => bits >> from,
            (Some(bits), -63..0) => bits << -from & FULL,
            (Some(_), _) => 0,
            (None, _) => self.inline_ends().map_or(0, |(low, high)| chunk_of_range(low, high, from)),
        }
    }

    #[inline(always)]
    pub(super) fn bounds(self, heap: &Heap) -> Interval {
        self.inline_ends().map_or_else(|| self.bounds_in_heap(heap), |(low, high)| Interval::between(low, high))
    }

    fn bounds_in_heap(self, heap: &Heap) -> Interval {
        if let Some((low, high)) = self.i29_ends(heap) {
            return Interval::between(low, high);
        }
        if let Some(scattered) = self.scattered(heap) {
            return scattered.ranges.bounds();
        }
        let end = |word: Word, infinite: i128, beyond: i128| match heap.as_int(word) {
            Some(end) => end.into(),
            None if word == BEYOND => beyond,
            None => infinite,
        };
        let [low, high] = heap.fields(self.word());
        Interval { low: end(low, -INFINITY, Interval::I64.high + 1), high: end(high, INFINITY, Interval::I64.low - 1) }
    }

    fn scattered(self, heap: &Heap) -> Option<&Scattered> {
        if self.word().tag() == tag::OBJECT { heap.object(self.word()).as_any().downcast_ref() } else { None }
    }

    /// Whether every value between the ends is a member.
    pub(super) fn is_interval(self) -> bool {
        match self.bits() {
            // Adding the lowest bit carries through the first run of ones, and leaves any other run.
            Some(bits) => (bits + (bits & bits.wrapping_neg())) & bits == 0,
            None => self.word().tag() != tag::OBJECT && !self.is_chunked(),
        }
    }

    /// The only member, if there is just one.
    #[inline(always)]
    pub(super) fn value(self, heap: &Heap) -> Option<i64> {
        match self.bits() {
            Some(bits) => (bits & (bits - 1) == 0).then(|| bits.trailing_zeros().into()),
            None => match self.inline_ends() {
                Some((low, high)) => (low == high).then_some(low),
                None if self.is_chunked() => None,
                None => {
                    Some(self.bounds_in_heap(heap)).filter(|bounds| bounds.is_point()).map(|bounds| bounds.low as i64)
                }
            },
        }
    }

    #[inline(always)]
    pub(super) fn size(self, heap: &Heap) -> u64 {
        self.bits().map_or_else(|| self.size_unless_bits(heap), |bits| bits.count_ones().into())
    }

    /// The size, unless it is one.
    #[inline(always)]
    pub(super) fn size_if_open(self, heap: &Heap) -> Option<u64> {
        match self.bits() {
            Some(bits) => (bits & (bits - 1) != 0).then(|| bits.count_ones().into()),
            None => Some(self.size_unless_bits(heap)).filter(|&size| size > 1),
        }
    }

    #[inline(always)]
    fn size_unless_bits(self, heap: &Heap) -> u64 {
        self.inline_ends().map_or_else(|| self.size_in_heap(heap), |(low, high)| (high - low + 1).cast_unsigned())
    }

    fn size_in_heap(self, heap: &Heap) -> u64 {
        if self.is_chunked() {
            return u64::from_word(heap.field(self.word(), SIZE));
        }
        let bounds = self.bounds_in_heap(heap);
        self.scattered(heap).map_or_else(|| size_within(bounds, || bounds.high - bounds.low + 1), |set| set.size)
    }

    #[inline(always)]
    pub(super) fn contains(self, heap: &Heap, value: i128) -> bool {
        match self.bits() {
            Some(bits) => (0..BITS.into()).contains(&value) && bits >> value & 1 != 0,
            None if self.is_chunked() => {
                i32::try_from(value).is_ok_and(|value| self.chunk(heap, value.into()) & 1 != 0)
            }
            None => {
                self.scattered(heap).map_or_else(|| self.bounds(heap).contains(value), |set| set.ranges.contains(value))
            }
        }
    }

    pub(super) fn ranges(self, heap: &Heap) -> Ranges {
        self.meet(heap, &[Interval::ALL])
    }

    /// The members that are also in the sorted intervals of `other`.
    pub(super) fn meet(self, heap: &Heap, other: &[Interval]) -> Ranges {
        if let Some(scattered) = self.scattered(heap) {
            return scattered.ranges.meet(other);
        }
        let mut parts: Vec<Interval> = Vec::new();
        self.each_part(heap, |part| parts.push(part));
        Ranges::union_of(parts).meet(other)
    }

    /// Visits intervals that make up the domain, in order. Two of them may touch.
    #[inline]
    pub(super) fn each_part(self, heap: &Heap, mut visit: impl FnMut(Interval)) {
        if let Some(bits) = self.bits() {
            each_run(bits, 0, &mut visit);
        } else if let Some(scattered) = self.scattered(heap) {
            scattered.ranges.parts().iter().copied().for_each(visit);
        } else if self.is_chunked() {
            let fields: &[Word] = heap.all_fields(self.word());
            for (at, &chunk) in (0..).zip(&fields[FIRST_CHUNK..]) {
                each_run(u64::from_word(chunk), i64::from_word(fields[ORIGIN]) + at * BITS, &mut visit);
            }
        } else {
            visit(self.bounds(heap));
        }
    }
}

/// The size of a set with these bounds. A finite `count` is capped below [`UNBOUNDED`].
fn size_within(bounds: Interval, count: impl FnOnce() -> i128) -> u64 {
    if bounds.is_bounded() { count().min((UNBOUNDED - 1).into()) as u64 } else { UNBOUNDED }
}
