//! The tagged 64-bit word that stands for a term inside a run.
//!
//! ```text
//!  63           32 31      12 11     4 3   0
//! |  heap index   |    id    |  arity | tag |   compound
//! |  heap index   |   label  | length | tag |   record, chain of watchers
//! |  heap index   |                   | tag |   variable, slot, object
//! |              payload              | tag |   integer, short text, constant
//! ```
//!
//! An odd tag means that no variable is reachable, so the occurs check and copying pass such a word by. The macros
//! write the words of literals themselves, in their `words.rs`.

use crate::term::{Constructor, TextKind};

/// A term, or a piece of the machine's own data. It is valid until the next collection, which runs only between steps.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Word(pub u64);

const TAG: u64 = 0xf;
const GROUND: u64 = 1;

pub(crate) mod tag {
    pub const VAR: u64 = 0x0;
    pub const COMPOUND: u64 = 0x2;
    pub const GROUND_COMPOUND: u64 = 0x3;
    /// In a variable's cell: unbound, with the stamp that it was made under.
    pub const UNBOUND: u64 = 0x4;
    /// In a variable's cell: unbound, with a chain of watchers.
    pub const WATCHED: u64 = 0x6;
    pub const INT: u64 = 0x7;
    pub const RECORD: u64 = 0x8;
    pub const TEXT: u64 = 0x9;
    /// During a collection: the cell has changes on the trail, chained from this entry.
    pub const TRAILED: u64 = 0xa;
    pub const CONSTANT: u64 = 0xb;
    pub const SLOT: u64 = 0xc;
    pub const OBJECT: u64 = 0xd;
}

/// The ids of the machine's own compounds. From `FLOAT` to `LAST_SYMBOL` they are atoms too big for a word.
pub(crate) mod id {
    pub const TUPLE: u32 = 0;
    pub const PAIR: u32 = 1;
    pub const NIL: u32 = 2;
    pub const FLOAT: u32 = 3;
    pub const BIG_INT: u32 = 4;
    /// Each kind of long text has an id for each hash of this many bits.
    pub const HASH_BITS: u32 = 14;
    pub const LONG_STRING: u32 = 1 << HASH_BITS;
    pub const LONG_SYMBOL: u32 = 2 << HASH_BITS;
    pub const LAST_SYMBOL: u32 = (3 << HASH_BITS) - 1;
}

/// The most fields that a compound has.
pub(crate) const MAX_ARITY: usize = 255;
/// The most bytes of text that a word holds.
pub(crate) const SHORT_TEXT: usize = 7;

/// The constructor and arity of a compound, ready to compare with a word in one instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Key(pub u32);

impl Key {
    /// A non-empty list: its first item and the rest.
    pub const PAIR: Self = Self::new(id::PAIR, 2);

    #[inline(always)]
    pub(crate) const fn new(id: u32, arity: usize) -> Self {
        Self(id << 12 | (arity as u32) << 4 | tag::GROUND_COMPOUND as u32)
    }

    /// A tuple with this many fields.
    #[inline]
    pub const fn tuple(arity: usize) -> Self {
        Self::new(id::TUPLE, arity)
    }

    #[inline(always)]
    pub(crate) fn of(constructor: &Constructor) -> Self {
        Self::new(constructor.id, constructor.arity())
    }

    /// The compound whose fields start at `index`.
    #[inline(always)]
    pub(crate) const fn at(self, index: usize, ground: bool) -> Word {
        Word((index as u64) << 32 | (self.0 as u64 & !GROUND) | ground as u64)
    }

    /// The compound without fields, or a word that stands for the key.
    #[inline(always)]
    pub const fn unit(self) -> Word {
        self.at(0, true)
    }
}

/// What a [`tag::CONSTANT`] word holds.
pub(crate) enum Constant {
    Wildcard,
    Bool(bool),
    Char(char),
}

impl Word {
    /// `[]`.
    pub const NIL: Self = Key::new(id::NIL, 0).unit();
    /// The `_` of a disequality. It stands only in constraints, never in a binding.
    pub const WILDCARD: Self = Self::constant(0, 0);

    /// In a record, no value. It is no term.
    pub(crate) const NONE: Self = Self(0x1);

    /// A [`Constant`], whose `variant` is 0 for the wildcard, 1 for a `bool` and 2 for a `char`. It lies where an arity
    /// would.
    #[inline(always)]
    const fn constant(variant: u64, value: u32) -> Self {
        Self((value as u64) << 32 | variant << 4 | tag::CONSTANT)
    }

    /// `true` or `false`.
    #[inline]
    pub const fn bool(value: bool) -> Self {
        Self::constant(1, value as u32)
    }

    /// A character.
    #[inline]
    pub const fn char(value: char) -> Self {
        Self::constant(2, value as u32)
    }

    /// An integer that fits in 60 bits.
    #[inline]
    pub const fn small(value: i64) -> Self {
        Self((value << 4).cast_unsigned() | tag::INT)
    }

    #[inline]
    pub(crate) const fn short_text(kind: TextKind, bytes: &[u8]) -> Self {
        assert!(bytes.len() <= SHORT_TEXT);
        let (mut packed, mut rest) = (0, bytes);
        while let [earlier @ .., last] = rest {
            (packed, rest) = (packed << 8 | *last as u64, earlier);
        }
        Self::packed_text(kind, bytes.len(), packed)
    }

    /// Short text from its bytes in little-endian order, padded with zeros.
    #[inline(always)]
    pub(crate) const fn packed_text(kind: TextKind, length: usize, packed: u64) -> Self {
        Self(packed << 8 | (kind as u64) << 7 | (length as u64) << 4 | tag::TEXT)
    }

    #[inline(always)]
    pub(crate) const fn pointer(tag: u64, index: usize) -> Self {
        Self((index as u64) << 32 | tag)
    }

    #[inline(always)]
    pub(crate) const fn record(label: u32, length: usize, index: usize) -> Self {
        Self(Self::pointer(tag::RECORD, index).0 | (label as u64) << 12 | (length as u64) << 4)
    }

    #[inline(always)]
    pub(crate) const fn tag(self) -> u64 {
        self.0 & TAG
    }

    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        (self.0 >> 32) as usize
    }

    #[inline(always)]
    pub(crate) const fn with_index(self, index: usize) -> Self {
        Self((index as u64) << 32 | self.0 & 0xffff_ffff)
    }

    #[inline(always)]
    pub(crate) const fn arity(self) -> usize {
        (self.0 >> 4 & 0xff) as usize
    }

    /// Which constructor a compound has.
    #[inline(always)]
    pub(crate) const fn id(self) -> u32 {
        debug_assert!(self.is_compound());
        self.label()
    }

    /// The 20 bits that a record's owner may use. In a compound they are the id.
    #[inline(always)]
    pub(super) const fn label(self) -> u32 {
        self.0 as u32 >> 12
    }

    pub(super) const fn with_label(self, label: u32) -> Self {
        Self(self.0 & !0xffff_f000 | (label as u64) << 12)
    }

    #[inline(always)]
    pub(super) const fn with_tag(self, tag: u64) -> Self {
        Self(self.0 & !TAG | tag)
    }

    /// Whether the word is a variable. After a walk, that means an unbound one.
    #[inline]
    pub const fn is_var(self) -> bool {
        self.0 & TAG == tag::VAR
    }

    /// Whether the word is a compound with this key.
    #[inline]
    pub const fn is(self, key: Key) -> bool {
        (self.0 | GROUND) as u32 == key.0
    }

    #[inline(always)]
    pub(crate) const fn key(self) -> Key {
        Key((self.0 | GROUND) as u32)
    }

    #[inline(always)]
    pub(crate) const fn is_compound(self) -> bool {
        self.tag() | GROUND == tag::GROUND_COMPOUND
    }

    /// The outermost layer of a walked term: an atom that fits in a word, or else the key.
    #[inline(always)]
    pub(crate) const fn principal(self) -> Self {
        if self.is_compound() { self.key().unit() } else { self }
    }

    /// Whether two walked words may unify, as far as their outermost layers tell.
    #[inline]
    pub fn may_meet(self, other: Self) -> bool {
        self == other || self.is_var() || other.is_var() || self.is_compound() && self.is(other.key())
    }

    /// Whether the word holds an index into the heap.
    #[inline(always)]
    pub(crate) const fn is_pointer(self) -> bool {
        use tag::*;
        const POINTERS: u64 = 1 << VAR | 1 << COMPOUND | 1 << GROUND_COMPOUND | 1 << RECORD | 1 << WATCHED | 1 << SLOT;
        POINTERS >> self.tag() & 1 == 1
    }

    /// How many cells of the heap the word points to.
    #[inline(always)]
    pub(crate) const fn extent(self) -> usize {
        match self.tag() {
            tag::COMPOUND | tag::GROUND_COMPOUND | tag::RECORD | tag::WATCHED => self.arity(),
            tag::VAR => 1,
            tag::SLOT => 2,
            _ => 0,
        }
    }

    /// Whether the word is a compound whose fields are terms, and not the pieces of a big atom.
    #[inline(always)]
    pub(crate) const fn has_subterms(self) -> bool {
        self.is_compound() && self.arity() > 0 && !matches!(self.id(), id::FLOAT..=id::LAST_SYMBOL)
    }

    /// Whether the word is known to reach no variable. A term whose variables were bound later is not.
    #[inline(always)]
    pub(crate) const fn is_ground(self) -> bool {
        self.0 & GROUND != 0
    }

    /// Whether a variable with this word in its cell is unbound: the tag is `UNBOUND` or `WATCHED`, which differ in one
    /// bit.
    #[inline(always)]
    pub(crate) const fn marks_unbound(self) -> bool {
        self.tag() & !2 == tag::UNBOUND
    }

    /// The value of a [`tag::INT`] word.
    #[inline(always)]
    pub(crate) const fn as_small(self) -> i64 {
        self.0.cast_signed() >> 4
    }

    /// The kind, length and zero-padded bytes of a [`tag::TEXT`] word.
    #[inline(always)]
    pub(crate) const fn as_text(self) -> (TextKind, usize, [u8; 8]) {
        let kind = if self.0 >> 7 & 1 == TextKind::Symbol as u64 { TextKind::Symbol } else { TextKind::String };
        (kind, (self.0 >> 4 & 7) as usize, (self.0 >> 8).to_le_bytes())
    }

    pub(crate) fn as_constant(self) -> Constant {
        match self.arity() {
            0 => Constant::Wildcard,
            1 => Constant::Bool(self.index() != 0),
            _ => Constant::Char(char::from_u32(self.index() as u32).expect("the word was made from a `char`")),
        }
    }
}
