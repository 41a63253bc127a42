//! Hashing and comparing stored terms against those in a run's heap, without copying either.
//!
//! Both are read as the words that the heap would hold: in prefix order, the key of each compound, each small atom, and
//! the key and the pieces of each big one. A key has the number of its parts, so no two rows read alike.
//! A *key* is a compound's constructor and arity. A *big* atom, such as long text, takes several words, its *pieces*.

use std::hash::{BuildHasher, Hasher as _};

use crate::machine::{Heap, Key, MAX_ARITY, Machine, Word, record};
use crate::term::{Node, Repr, Seed, SeededHasher, Shape, Term, TextKind};

record! {
    /// What an index goes by: some columns, and some parts of the others. For the call `r(1, (x, 2))`, `whole` has the
    /// first column, and `parts` is `ENTER` for the tuple, `SKIP` for `x` and `TAKE` for the 2.
    #[derive(PartialEq, Eq, Hash)]
    pub(super) struct Columns {
        /// A bit for each column that is hashed whole. The last stands for its own column and all later ones together.
        whole: u32,
        /// Two bits for each other column, and in prefix order for each field of an entered compound, lowest first.
        parts: u64,
    }
}

/// What an index does with a part of a row. To enter a compound is to hash its key and go on to its fields.
const SKIP: u64 = 0;
const TAKE: u64 = 1;
const ENTER: u64 = 2;
/// How many bits of [`Columns::parts`] a record can hold.
const PART_BITS: u32 = 58;

/// Takes the lowest two bits off `parts`.
fn next_part(parts: &mut u64) -> u64 {
    std::mem::replace(parts, *parts >> 2) & 3
}

impl Columns {
    pub(super) const NONE: Self = Self { whole: 0, parts: 0 };

    #[inline]
    pub(super) fn all(arity: usize) -> Self {
        Self { whole: ((1_u64 << arity.min(32)) - 1) as u32, parts: 0 }
    }

    #[inline]
    fn bit(column: usize) -> u32 {
        1 << column.min(31)
    }

    #[inline]
    fn has(self, column: usize) -> bool {
        self.whole & Self::bit(column) != 0
    }

    #[inline]
    pub(super) fn without_parts(self) -> Self {
        Self { parts: 0, ..self }
    }

    /// The columns and parts of the walked `args` that hold no variable. A list with a variable is left out whole.
    #[inline(always)]
    pub(super) fn ground_in(machine: &mut Machine, args: &[Word]) -> Self {
        let (mut ground, mut has_parts) = (Self::all(args.len()), false);
        for (at, &arg) in args.iter().enumerate() {
            if !arg.is_ground() && (arg.is_var() || !machine.is_ground_now(arg)) {
                ground.whole &= !Self::bit(at);
                has_parts |= !arg.is_var();
            }
        }
        if has_parts { ground.with_parts(machine, args) } else { ground }
    }

    #[inline(never)]
    fn with_parts(mut self, machine: &mut Machine, args: &[Word]) -> Self {
        let mut bits: u32 = 0;
        for (at, &arg) in args.iter().enumerate() {
            if !self.has(at) {
                self.add_part(machine, arg, &mut bits);
            }
        }
        self
    }

    /// Appends what to do with `word`. `bits` counts the bits of `parts` in use, which bounds the recursion.
    fn add_part(&mut self, machine: &mut Machine, word: Word, bits: &mut u32) {
        if *bits == PART_BITS {
            return;
        }
        let part: u64 = match word {
            _ if word.is_var() => SKIP,
            _ if word.is_ground() || machine.is_ground_now(word) => TAKE,
            // Each length of a list would need an index of its own.
            _ if word.is(Key::PAIR) => SKIP,
            _ => ENTER,
        };
        (self.parts, *bits) = (self.parts | part << *bits, *bits + 2);
        if part == ENTER {
            (0..word.arity()).for_each(|at| self.add_part(machine, machine.walk(machine.field(word, at)), bits));
        }
    }

    /// The hash of these columns and parts of a stored row.
    pub(super) fn hash_row(self, row: &[Term]) -> u32 {
        let (mut hasher, mut parts) = (Hasher::new(), self.parts);
        for (at, term) in row.iter().enumerate() {
            if self.has(at) {
                match small_word(term) {
                    Some(word) => hasher.add(word),
                    None => hasher.add_stored(Part::Term(term)),
                }
            } else if parts != 0 {
                hasher.add_stored_parts(Part::Term(term), &mut parts);
            }
        }
        hasher.finish()
    }

    /// The hash of these columns and parts of the walked `args`. `None` after raising a limit.
    #[inline(always)]
    pub(super) fn hash_args(self, machine: &mut Machine, args: &[Word]) -> Option<u32> {
        let (mut hasher, mut parts) = (Hasher::new(), self.parts);
        for (at, &arg) in args.iter().enumerate() {
            let is_within_limits: bool = if self.has(at) {
                hasher.add_ground(machine, arg)
            } else {
                parts == 0 || hasher.add_parts(machine, arg, &mut parts)
            };
            if !is_within_limits {
                return None;
            }
        }
        Some(hasher.finish())
    }
}

#[inline]
fn has_fields(word: Word) -> bool {
    word.is_compound() && word.arity() > 0
}

/// Hashes words. The methods that read the heap give `false` after raising a limit.
struct Hasher(SeededHasher);

impl Hasher {
    #[inline]
    fn new() -> Self {
        Self(Seed::default().build_hasher())
    }

    #[inline]
    fn add(&mut self, word: Word) {
        self.0.write_u64(word.0);
    }

    #[inline]
    fn finish(mut self) -> u32 {
        self.add(Word::NIL);
        (self.0.finish() >> 32) as u32
    }

    #[inline(always)]
    fn add_ground(&mut self, machine: &mut Machine, word: Word) -> bool {
        if has_fields(word) {
            return self.add_compound(machine, word);
        }
        self.add(word);
        true
    }

    fn add_parts(&mut self, machine: &mut Machine, word: Word, parts: &mut u64) -> bool {
        match next_part(parts) {
            TAKE => self.add_ground(machine, word),
            ENTER => {
                self.add(word.key().unit());
                (0..word.arity()).all(|at| self.add_parts(machine, machine.walk(machine.field(word, at)), parts))
            }
            _ => true,
        }
    }

    /// A row of another shape cannot match, so any hash will do for it.
    fn add_stored_parts(&mut self, part: Part<'_>, parts: &mut u64) {
        match (next_part(parts), part.layer()) {
            (TAKE, _) => self.add_stored(part),
            (ENTER, Layer::Compound(key, node)) => {
                self.add(key.unit());
                (0..node.fields.len()).for_each(|at| self.add_stored_parts(Part::field(node, at), parts));
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn add_compound(&mut self, machine: &mut Machine, word: Word) -> bool {
        // Entering a compound would visit a shared part once. A stored row repeats the part, so fields are pushed.
        machine.traverse([word], |machine, walk, [word]| {
            if word.has_subterms() {
                self.add(word.key().unit());
                machine.all_fields(word).iter().rev().for_each(|&field| walk.push([field]));
            } else if has_fields(word) {
                self.add(word.key().unit());
                for &piece in machine.all_fields(word) {
                    // The last piece of very long text is the rest of it.
                    if has_fields(piece) { walk.push([piece]) } else { self.add(piece) }
                }
            } else {
                self.add(word);
            }
            true
        })
    }

    #[inline(always)]
    fn add_big_atom(&mut self, atom: &Repr) {
        let Some((kind, mut text)) = atom.as_text() else {
            let key: Key = match atom {
                Repr::Float(_) => Key::FLOAT,
                Repr::Int(_) => Key::BIG_INT,
                _ => Key::BEYOND_I64,
            };
            self.add(key.unit());
            return each_piece(atom, |piece| self.add(piece));
        };
        while !text.is_empty() {
            let (block, rest) = text.split_at(text.len().min(Key::TEXT_BLOCK));
            self.add(Key::long_text(kind, block, !rest.is_empty()).unit());
            each_text_piece(kind, block, |piece| self.add(piece));
            text = rest;
        }
    }

    fn add_stored(&mut self, part: Part<'_>) {
        let (mut next, mut later) = (Some(part), Vec::new());
        while let Some(part) = next.take().or_else(|| later.pop()) {
            match part.layer() {
                Layer::Small(word) => self.add(word),
                Layer::Big(atom) => self.add_big_atom(atom),
                Layer::Pair(first, rest) => {
                    self.add(Key::PAIR.unit());
                    later.push(rest);
                    next = Some(first);
                }
                Layer::Compound(key, node) => {
                    self.add(key.unit());
                    for at in (0..node.fields.len()).rev() {
                        if let Some(following) = next.replace(Part::field(node, at)) {
                            later.push(following);
                        }
                    }
                }
            }
        }
    }
}

/// A stored term, or what is left of a stored list.
#[derive(Clone, Copy)]
enum Part<'a> {
    Term(&'a Term),
    /// One or more items, then the tail.
    Items(&'a [Term]),
}

/// The outermost layer of a [`Part`], as the heap would hold it.
enum Layer<'a> {
    Small(Word),
    Big(&'a Repr),
    Pair(Part<'a>, Part<'a>),
    Compound(Key, &'a Node),
}

impl<'a> Part<'a> {
    /// The field of a tuple, struct or variant that the heap holds at `place`.
    #[inline(always)]
    fn field(node: &'a Node, place: usize) -> Self {
        let at: usize = if let Shape::Data(constructor) = node.shape { constructor.field_at(place) } else { place };
        Self::Term(&node.fields[at])
    }

    #[inline(always)]
    fn layer(self) -> Layer<'a> {
        let items = match self {
            Self::Items(items) => items,
            Self::Term(Term { repr: Repr::Node(node), .. }) => match node.shape {
                Shape::List => &node.fields[..],
                // A longer tuple cannot be in the heap, so any key will do for it.
                Shape::Tuple => return Layer::Compound(Key::tuple(node.fields.len().min(MAX_ARITY)), node),
                Shape::Data(constructor) => return Layer::Compound(Key::of(constructor), node),
            },
            Self::Term(atom) => return small_word(atom).map_or(Layer::Big(&atom.repr), Layer::Small),
        };
        let rest = if let [_, tail] = items { Self::Term(tail) } else { Self::Items(&items[1..]) };
        Layer::Pair(Self::Term(&items[0]), rest)
    }
}

/// The word for an atom that fits in one.
#[inline(always)]
pub(super) fn small_word(term: &Term) -> Option<Word> {
    match &term.repr {
        &Repr::Int(value) => Some(Word::small(value)).filter(|word| word.as_small() == value),
        &Repr::ShortText { kind, length, bytes: [a, b, c, d, e, f, g, h, ..] } => (usize::from(length) <= TEXT_PIECE)
            .then(|| Word::packed_text(kind, length.into(), u64::from_le_bytes([a, b, c, d, e, f, g, h]))),
        &Repr::Bool(value) => Some(Word::bool(value)),
        &Repr::Char(value) => Some(Word::char(value)),
        Repr::Nil => Some(Word::NIL),
        Repr::Unit(constructor) => Some(Key::of(constructor).unit()),
        _ => None,
    }
}

/// The bytes of text in one word.
const TEXT_PIECE: usize = 7;
/// How many nodes of a term, and how many pieces of a big atom, [`may_match`] compares.
const MAX_COMPARED: usize = 32;

/// Visits the first [`MAX_COMPARED`] pieces that the heap holds a big atom in.
#[inline(always)]
fn each_piece(atom: &Repr, mut visit: impl FnMut(Word)) {
    let bits: i64 = match *atom {
        Repr::Int(value) => value,
        Repr::Float(value) => value.to_bits().cast_signed(),
        Repr::BigInt(ref value) => return value.pieces().map(Word::small).into_iter().for_each(visit),
        _ => {
            let (kind, text) = atom.as_text().expect("a fact's other atoms are small");
            return each_text_piece(kind, &text[..text.len().min(MAX_COMPARED * TEXT_PIECE)], visit);
        }
    };
    [bits >> 32, bits & 0xffff_ffff].into_iter().for_each(|half| visit(Word::small(half)));
}

#[inline(always)]
fn each_text_piece(kind: TextKind, text: &[u8], mut visit: impl FnMut(Word)) {
    // Pieces of a known length pack much faster.
    let (whole, rest) = text.as_chunks::<TEXT_PIECE>();
    for piece in whole {
        visit(Word::short_text(kind, piece));
    }
    if !rest.is_empty() {
        visit(Word::short_text(kind, rest));
    }
}

/// Whether `row` may unify with the walked `args`. It binds nothing, and gives up on large terms by saying yes.
#[inline(always)]
pub(super) fn may_match(heap: &Heap, args: &[Word], row: &[Term]) -> bool {
    for (&arg, term) in args.iter().zip(&row[..args.len()]) {
        let may = arg.is_var()
            || match small_word(term) {
                Some(word) => word == arg,
                None => may_unify(heap, arg, Part::Term(term), &mut { MAX_COMPARED }),
            };
        if !may {
            return false;
        }
    }
    true
}

fn may_unify(heap: &Heap, word: Word, part: Part<'_>, nodes_left: &mut usize) -> bool {
    if word.is_var() || *nodes_left == 0 {
        return true;
    }
    *nodes_left -= 1;
    let mut field = |at, part| may_unify(heap, heap.walk(heap.field(word, at)), part, nodes_left);
    match part.layer() {
        Layer::Small(small) => word == small,
        Layer::Big(atom) => {
            let mut same = has_fields(word) && !word.has_subterms();
            let mut pieces = if same { heap.all_fields(word).iter() } else { [].iter() };
            each_piece(atom, |piece| same &= pieces.next() == Some(&piece));
            same
        }
        Layer::Pair(first, rest) => word.is(Key::PAIR) && field(0, first) && field(1, rest),
        Layer::Compound(key, node) => word.is(key) && (0..word.arity()).all(|at| field(at, Part::field(node, at))),
    }
}
