//! Templates: patterns as static data, which one call matches or builds.
//!
//! Unrolled code for every pattern of a large relation would take most of a user's build time. A template lists the parts
//! of a pattern in prefix order, as little-endian words. Variables are numbered *slots* of an array that the caller has.
//!
//! | Tag | The part |
//! |---|---|
//! | `COMPOUND` | A compound with this key. Its fields follow. Long text is one too. |
//! | [`CONSTRUCTOR`] | The same, where the slot has the key. |
//! | [`KNOWN`] | The term in the slot. |
//! | [`NEW`] | Any term, which goes into the slot. |
//! | [`BLANK`] | Any term. |
//! | any odd one | This very atom. |
//!
//! So `[:push, x]` is `PAIR :push PAIR NEW(0) []`. The macros limit the size of a template, and so this recursion.

use super::{Key, Machine, Word, tag};

const KNOWN: u64 = tag::VAR;
const NEW: u64 = tag::UNBOUND;
const BLANK: u64 = tag::WATCHED;
const CONSTRUCTOR: u64 = tag::RECORD;

/// What is left of a template.
type Parts<'t> = &'t [[u8; 8]];

#[inline(always)]
fn split(parts: Parts<'_>) -> (Word, Parts<'_>) {
    let [first, rest @ ..] = parts else { unreachable!("a template is whole") };
    (Word(u64::from_le_bytes(*first)), rest)
}

/// The key of `part`, if it is a compound with fields.
#[inline(always)]
fn key_of(part: Word, slots: &[Word]) -> Option<Key> {
    match part.tag() {
        tag::COMPOUND => Some(part.key()),
        CONSTRUCTOR => Some(slots[part.index()].key()),
        _ => None,
    }
}

/// The outermost part of a template that starts with an atom or a key, as [`Word::principal`] gives it.
pub(crate) fn principal(template: &[u8]) -> Word {
    split(template.as_chunks().0).0.principal()
}

impl Machine {
    /// Unifies `word` with the pattern of `template`.
    #[inline(never)]
    pub fn matches(&mut self, word: Word, template: &[u8], slots: &mut [Word]) -> bool {
        self.match_part(word, template.as_chunks().0, slots).is_some()
    }

    /// The term of `template`.
    #[inline(never)]
    pub fn instance(&mut self, template: &[u8], slots: &mut [Word]) -> Word {
        self.build_part(None, template.as_chunks().0, slots).expect("only the occurs check fails").0
    }

    #[inline(always)]
    fn match_part<'t>(&mut self, word: Word, parts: Parts<'t>, slots: &mut [Word]) -> Option<Parts<'t>> {
        let (part, rest) = split(parts);
        let holds: bool = match part.tag() {
            _ if part.is_ground() => self.unify_atom(word, part),
            NEW => {
                slots[part.index()] = word;
                true
            }
            KNOWN => self.unify(word, slots[part.index()]),
            BLANK => true,
            _ => return self.match_compound(key_of(part, slots)?, word, rest, slots),
        };
        holds.then_some(rest)
    }

    fn match_compound<'t>(
        &mut self,
        key: Key,
        word: Word,
        mut fields: Parts<'t>,
        slots: &mut [Word],
    ) -> Option<Parts<'t>> {
        let word: Word = self.walk(word);
        if word.is_var() {
            let (built, rest) = self.build_compound(key, Some(word), fields, slots)?;
            return self.bind(word, built).then_some(rest);
        }
        if !word.is(key) {
            return None;
        }
        for cell in word.index()..word.index() + word.arity() {
            fields = self.match_part(self.cells[cell], fields, slots)?;
        }
        Some(fields)
    }

    /// `None` if the term would hold `outside`, the variable that is to be bound to it.
    #[inline(always)]
    fn build_part<'t>(
        &mut self,
        outside: Option<Word>,
        parts: Parts<'t>,
        slots: &mut [Word],
    ) -> Option<(Word, Parts<'t>)> {
        let (part, rest) = split(parts);
        let word: Word = match part.tag() {
            _ if part.is_ground() => part,
            NEW => {
                slots[part.index()] = self.var();
                slots[part.index()]
            }
            KNOWN => Some(self.walk(slots[part.index()]))
                .filter(|&word| outside.is_none_or(|var| self.is_free_of(word, var)))?,
            BLANK => self.var(),
            _ => return self.build_compound(key_of(part, slots)?, outside, rest, slots),
        };
        Some((word, rest))
    }

    fn build_compound<'t>(
        &mut self,
        key: Key,
        outside: Option<Word>,
        mut fields: Parts<'t>,
        slots: &mut [Word],
    ) -> Option<(Word, Parts<'t>)> {
        let arity: usize = key.unit().arity();
        let (start, mut is_ground): (usize, bool) = (self.allocate(arity), true);
        for cell in start..start + arity {
            let field: Word;
            (field, fields) = self.build_part(outside, fields, slots)?;
            self.heap.cells[cell] = field;
            is_ground &= field.is_ground();
        }
        Some((key.at(start, is_ground), fields))
    }
}
