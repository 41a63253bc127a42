//! Numbers and text. What does not fit in a word becomes a ground compound of pieces that do, so unification and the
//! collector need no special case, and nothing is interned.
//!
//! A float, or an `i64` beyond 60 bits, has its two halves as fields. Long text has pieces of seven bytes:
//! `"hello, world"` is `"hello, "` and `"world"`. The pieces under one key are a *block*.

use super::word::{MAX_ARITY, SHORT_TEXT, id};
use super::{Heap, Key, Word, tag};
use crate::term::{BigInt, TextKind};

impl Key {
    /// The most bytes of text under one key. The last field is then the rest of the text.
    pub(crate) const TEXT_BLOCK: usize = SHORT_TEXT * (MAX_ARITY - 1);
    pub(crate) const FLOAT: Self = Self::new(id::FLOAT, 2);
    /// An `i64` that does not fit in a word. A wider integer is `BEYOND_I64`.
    pub(crate) const BIG_INT: Self = Self::new(id::BIG_INT, 2);
    pub(crate) const BEYOND_I64: Self = Self::new(id::BIG_INT, 3);

    /// The key of one `block` of text. Its id holds a hash, so that most texts differ by their keys alone. The macros
    /// compute the same.
    #[inline(always)]
    pub(crate) fn long_text(kind: TextKind, block: &[u8], has_rest: bool) -> Self {
        let ends = [block.first_chunk(), block.last_chunk()].map(|end| end.map_or(0, |&end| u64::from_le_bytes(end)));
        let hash: u64 =
            ends.iter().fold(block.len() as u64, |hash, end| (hash ^ end).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let first: u32 = if kind == TextKind::Symbol { id::LONG_SYMBOL } else { id::LONG_STRING };
        Self::new(
            first + (hash >> (u64::BITS - id::HASH_BITS)) as u32,
            block.len().div_ceil(SHORT_TEXT) + usize::from(has_rest),
        )
    }
}

impl Heap {
    /// Any `i64`.
    #[inline]
    pub fn int(&mut self, value: i64) -> Word {
        let small = Word::small(value);
        if small.as_small() == value { small } else { self.halves(Key::BIG_INT, value) }
    }

    pub(super) fn big_int(&mut self, value: BigInt) -> Word {
        self.compound(Key::BEYOND_I64, value.pieces().map(Word::small))
    }

    /// The value of a walked word, if it is an integer that fits in `i64`.
    #[inline]
    pub(crate) fn as_int(&self, word: Word) -> Option<i64> {
        if word.tag() == tag::INT { Some(word.as_small()) } else { word.is(Key::BIG_INT).then(|| self.joined(word)) }
    }

    #[inline]
    pub(crate) fn as_float(&self, word: Word) -> Option<f64> {
        word.is(Key::FLOAT).then(|| f64::from_bits(self.joined(word).cast_unsigned()))
    }

    /// A float. Floats unify by their bits, so `-0.0` becomes `0.0`.
    pub fn float(&mut self, value: f64) -> Word {
        let value: f64 = if value == 0.0 { 0.0 } else { value };
        self.halves(Key::FLOAT, value.to_bits().cast_signed())
    }

    fn halves(&mut self, key: Key, bits: i64) -> Word {
        self.compound(key, [Word::small(bits >> 32), Word::small(bits & 0xffff_ffff)])
    }

    /// The 64 bits of a [`Key::FLOAT`] or a [`Key::BIG_INT`].
    pub(super) fn joined(&self, halves: Word) -> i64 {
        let [high, low] = self.fields(halves);
        high.as_small() << 32 | low.as_small()
    }

    /// Any symbol.
    #[inline]
    pub fn symbol(&mut self, name: &str) -> Word {
        self.text(TextKind::Symbol, name.as_bytes())
    }

    /// Any string.
    #[inline]
    pub fn string(&mut self, text: &str) -> Word {
        self.text(TextKind::String, text.as_bytes())
    }

    pub(super) fn text(&mut self, kind: TextKind, bytes: &[u8]) -> Word {
        if bytes.len() <= SHORT_TEXT { Word::short_text(kind, bytes) } else { self.long_text(kind, bytes) }
    }

    /// A chain of blocks, built from the last.
    fn long_text(&mut self, kind: TextKind, bytes: &[u8]) -> Word {
        if bytes.len() <= Key::TEXT_BLOCK {
            return self.text_block(kind, bytes, None);
        }
        let blocks = bytes.chunks(Key::TEXT_BLOCK).rev();
        blocks.fold(None, |rest, block| Some(self.text_block(kind, block, rest))).expect("long text is not empty")
    }

    /// One block, whose last field is the `rest` of the text if there is any. Such a block is full.
    #[inline(always)]
    fn text_block(&mut self, kind: TextKind, mut block: &[u8], rest: Option<Word>) -> Word {
        let key: Key = Key::long_text(kind, block, rest.is_some());
        let (start, end): (usize, Option<&[u8; 8]>) = (self.allocate(key.unit().arity()), block.last_chunk());
        let (cells, mut cell): (&mut [Word], usize) = (&mut self.cells, start);
        // Eight bytes are loaded at once, and the one too many is shifted out.
        while let Some(&piece) = block.first_chunk() {
            cells[cell] = Word::packed_text(kind, SHORT_TEXT, u64::from_le_bytes(piece));
            (cell, block) = (cell + 1, &block[SHORT_TEXT..]);
        }
        cells[cell] = match end {
            Some(&end) => Word::packed_text(kind, block.len(), u64::from_le_bytes(end) >> (64 - 8 * block.len())),
            None => Word::short_text(kind, block),
        };
        if let Some(rest) = rest {
            cells[cell + 1] = rest;
        }
        key.at(start, true)
    }

    pub(super) fn read_long_text(&self, mut text: Word) -> String {
        let mut bytes = Vec::with_capacity(text.arity() * SHORT_TEXT);
        while text.is_compound() {
            for &piece in self.all_fields(text) {
                text = piece;
                if piece.tag() == tag::TEXT {
                    let (_, length, packed) = piece.as_text();
                    bytes.extend_from_slice(&packed[..length]);
                }
            }
        }
        String::from_utf8(bytes).expect("text is UTF-8")
    }
}
