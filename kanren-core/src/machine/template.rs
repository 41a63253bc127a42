//! Templates: patterns as static data, which one call matches or builds.
//!
//! Unrolled code for every pattern of a large relation would take most of a user's build time. A template is an image of
//! the cells that the pattern takes in the heap, as little-endian words, and ends with the word for the whole. All the cells
//! under a compound come just before its fields, so building any part copies one stretch of the image.
//!
//! A part has offsets in the image where a word has its index. Variables are numbered *slots* of an array that the caller has, and
//! a part has its slot where a word has its id. `[:push, x]` is:
//!
//! ```text
//! 0 CELL(slot 0)   1 NEW(slot 0, cell 0)   2 []   3 :push   4 OPEN(pair at 1)   5 OPEN(pair at 3)
//! ```
//!
//! The macros limit the size of a template, and so the recursion here.

use super::heap::walk;
use super::{Key, Machine, Word, tag};

// The tags of parts. A part with an odd tag is that very atom.
/// Any term.
const BLANK: u64 = 0x0;
/// A compound with a new variable in it.
const OPEN: u64 = 0x2;
/// The cell of a new variable, which goes into the slot if there is such a slot.
const CELL: u64 = 0x4;
/// A compound that is ground if the known terms in it are.
const DEPENDENT: u64 = 0x6;
/// A compound whose key is in the slot.
const CONSTRUCTOR: u64 = 0x8;
/// A compound of literals. Long text is one too.
const GROUND: u64 = 0xa;
/// Any term, which goes into the slot.
const NEW: u64 = 0xc;
/// The term in the slot.
const KNOWN: u64 = 0xe;

type Image<'t> = &'t [[u8; 8]];

#[derive(Clone, Copy)]
struct Part(Word);

impl Part {
    #[inline(always)]
    fn new(bytes: &[u8; 8]) -> Self {
        Self(Word(u64::from_le_bytes(*bytes)))
    }

    #[inline(always)]
    fn root(image: Image<'_>) -> Self {
        Self::new(&image[image.len() - 1])
    }

    #[inline(always)]
    fn slot(self) -> usize {
        self.0.label() as usize
    }

    /// Where the fields of a compound start, or where the cell of a variable is.
    #[inline(always)]
    fn offset(self) -> usize {
        self.0.index() & 0xffff
    }

    /// Where the cells under a compound start.
    #[inline(always)]
    fn first(self) -> usize {
        self.0.index() >> 16
    }

    #[inline(always)]
    fn key(self, slots: &[Word]) -> Key {
        if self.0.tag() == CONSTRUCTOR { slots[self.slot()].key() } else { self.0.with_tag(tag::COMPOUND).key() }
    }

    /// The word for a compound whose fields have been built at `index`.
    #[inline(always)]
    fn compound(self, index: usize, cells: &[Word], slots: &[Word]) -> Word {
        if self.0.tag() == OPEN {
            return self.0.with_index(index);
        }
        let fields: &[Word] = &cells[index..index + self.0.arity()];
        self.key(slots).at(index, fields.iter().all(|field| field.is_ground()))
    }
}

/// The key of a template of literals that is a compound.
pub(crate) fn key(template: &[u8]) -> Key {
    Part::root(template.as_chunks().0).key(&[])
}

impl Machine {
    /// Unifies `word` with the pattern of `template`, which is a compound.
    #[inline(never)]
    pub fn matches(&mut self, word: Word, template: &[u8], slots: &mut [Word]) -> bool {
        let image: Image<'_> = template.as_chunks().0;
        self.match_compound(word, Part::root(image), image, slots)
    }

    /// The term of `template`, which is a compound.
    #[inline(never)]
    pub fn instance(&mut self, template: &[u8], slots: &mut [Word]) -> Word {
        let image: Image<'_> = template.as_chunks().0;
        self.build(Part::root(image), image, slots).0
    }

    #[inline(always)]
    fn match_compound(&mut self, word: Word, part: Part, image: Image<'_>, slots: &mut [Word]) -> bool {
        let word: Word = self.walk(word);
        if word.is_var() {
            self.bind_to_instance(word, part, image, slots)
        } else {
            word.is(part.key(slots)) && self.match_fields(word, part, image, slots)
        }
    }

    fn match_fields(&mut self, word: Word, compound: Part, image: Image<'_>, slots: &mut [Word]) -> bool {
        let mut at: usize = 0;
        while at < word.arity() {
            let (field, part): (Word, Part) = (self.heap.field(word, at), Part::new(&image[compound.offset() + at]));
            let holds: bool = match part.0.tag() {
                _ if part.0.is_ground() => self.unify_atom(field, part.0),
                BLANK => true,
                NEW => {
                    slots[part.slot()] = field;
                    true
                }
                KNOWN => self.unify(field, slots[part.slot()]),
                _ => self.match_compound(field, part, image, slots),
            };
            if !holds {
                return false;
            }
            at += 1;
        }
        true
    }

    #[inline(never)]
    fn bind_to_instance(&mut self, var: Word, part: Part, image: Image<'_>, slots: &mut [Word]) -> bool {
        let (built, has_open_slots): (Word, bool) = self.build(part, image, slots);
        let mut stretch = image[part.first()..part.offset() + part.0.arity()].iter().map(Part::new);
        let holds_var = |part: Part| part.0.tag() == KNOWN && self.occurs(var, slots[part.slot()]);
        !(has_open_slots && stretch.any(holds_var)) && self.bind(var, built)
    }

    /// The word for `compound`, and whether one of the known terms in it is not ground.
    #[inline(always)]
    fn build(&mut self, compound: Part, image: Image<'_>, slots: &mut [Word]) -> (Word, bool) {
        let stretch: Image<'_> = &image[compound.first()..compound.offset() + compound.0.arity()];
        let (mut cell, fresh): (usize, Word) = (self.allocate(stretch.len()), self.fresh.0);
        let base: usize = cell.wrapping_sub(compound.first());
        let (cells, mut has_open_slots): (&mut [Word], bool) = (&mut self.heap.cells, false);
        for bytes in stretch {
            let part: Part = Part::new(bytes);
            let index = || base.wrapping_add(part.offset());
            cells[cell] = match part.0.tag() {
                _ if part.0.is_ground() => part.0,
                BLANK | NEW => Word::pointer(tag::VAR, index()),
                OPEN => part.0.with_index(index()),
                GROUND => part.0.with_tag(tag::GROUND_COMPOUND).with_index(index()),
                DEPENDENT | CONSTRUCTOR => part.compound(index(), cells, slots),
                CELL => {
                    if let Some(slot) = slots.get_mut(part.slot()) {
                        *slot = Word::pointer(tag::VAR, cell);
                    }
                    fresh
                }
                _ => {
                    debug_assert_eq!(part.0.tag(), KNOWN);
                    let known: Word = walk(cells, slots[part.slot()]);
                    has_open_slots |= !known.is_ground();
                    known
                }
            };
            cell += 1;
        }
        (compound.compound(base.wrapping_add(compound.offset()), cells, slots), has_open_slots)
    }
}
