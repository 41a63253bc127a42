//! Patterns as data, for the engine's `machine/template.rs` to match or build in one call. That file has the format,
//! with an example. In short, a template is a byte string with one 64-bit *part* for each cell of the term, and the generated
//! code passes an array of *slots* for the variables and constructors in it.

use proc_macro2::{Ident, Literal, TokenStream};

use super::matching::{Layout, MAX_UNROLLED, Pattern, compounds};
use super::{Block, Emitter, words};
use crate::ir::{Term, Var};
use crate::tokens::{code, number};

/// The tags of the parts that are no atoms, as the engine has them.
const BLANK: u64 = 0x0;
const OPEN: u64 = 0x2;
const CELL: u64 = 0x4;
const DEPENDENT: u64 = 0x6;
const CONSTRUCTOR: u64 = 0x8;
const GROUND: u64 = 0xa;
const NEW: u64 = 0xc;
const KNOWN: u64 = 0xe;
const TAG: u64 = 0xf;
/// A number that no slot has.
const NO_SLOT: usize = 0xffff;
/// With this many subterms, each the longest text, the offsets in an image still fit in 16 bits.
const MAX_SUBTERMS: usize = 1024;

#[derive(Default)]
pub(super) struct Template {
    parts: Vec<u64>,
    /// What each slot holds at first.
    slots: Vec<TokenStream>,
    /// The variables that get their words from it, each with its slot.
    new: Vec<(Var, usize)>,
}

/// Whether `term` can be a template. The places of named fields are not known until the program runs.
pub(super) fn fits(term: &Term) -> bool {
    let (mut fits, mut subterms): (bool, usize) = (compounds(term) <= MAX_UNROLLED, 0);
    term.each_part(&mut |part| {
        fits &= match part {
            Term::Data(data) => data.is_positional(),
            Term::List(items, Some(_), _) => !items.is_empty(),
            _ => true,
        };
        subterms += 1;
    });
    fits && subterms <= MAX_SUBTERMS
}

fn bytes(parts: &[u64]) -> Literal {
    let mut bytes: Vec<u8> = Vec::new();
    parts.iter().for_each(|part| bytes.extend_from_slice(&part.to_le_bytes()));
    Literal::byte_string(&bytes)
}

fn with_slot(tag: u64, slot: usize) -> u64 {
    (slot as u64) << 12 | tag
}

/// Whether the part is an atom, whose tags are odd, or a compound of literals.
fn is_literal(part: u64) -> bool {
    part & 1 == 1 || part & TAG == GROUND
}

impl Template {
    /// Its bytes, if it has only literals.
    pub(super) fn if_ground(&self) -> Option<Literal> {
        self.parts.iter().all(|&part| is_literal(part)).then(|| bytes(&self.parts))
    }

    fn add_slot(&mut self, value: TokenStream) -> usize {
        self.slots.push(value);
        self.slots.len() - 1
    }

    /// Adds the cell of a variable, and gives the part that stands for the variable.
    fn add_variable(&mut self, tag: u64, slot: usize) -> u64 {
        self.parts.push(with_slot(CELL, slot));
        (self.parts.len() as u64 - 1) << 32 | with_slot(tag, slot)
    }

    /// Adds the `fields` of a compound whose cells start at `first`, and gives the place of both, as a part has it.
    fn add_fields(&mut self, first: usize, fields: &[u64]) -> u64 {
        let offset: usize = self.parts.len();
        self.parts.extend(fields);
        (first as u64) << 48 | (offset as u64) << 32
    }

    /// As [`add_fields`](Self::add_fields), and gives the whole part.
    fn add_compound(&mut self, key: u32, first: usize, fields: &[u64]) -> u64 {
        let tag: u64 = match fields {
            _ if fields.iter().all(|&field| is_literal(field)) => GROUND,
            _ if fields.iter().any(|field| matches!(field & TAG, BLANK | NEW | OPEN)) => OPEN,
            _ => DEPENDENT,
        };
        self.add_fields(first, fields) | u64::from(key) & !TAG | tag
    }
}

impl Emitter<'_> {
    /// Unifies `word` with a term that [`fits`], whose new variables are declared and not yet assigned.
    pub(super) fn match_template(&mut self, word: &TokenStream, term: &Term, block: &mut Block) {
        let template: Template = self.template(term, block);
        let (parts, slots) = (bytes(&template.parts), &template.slots);
        if template.new.is_empty() {
            return block.fail_unless(&code!(__search.machine.matches(#word, #parts, &mut [#(#slots),*])));
        }
        let array: Ident = self.unused_name();
        block.push(code!(let mut #array = [#(#slots),*];));
        block.fail_unless(&code!(__search.machine.matches(#word, #parts, &mut #array)));
        for (var, slot) in template.new {
            let (name, slot) = (self.name(var), number(slot));
            block.push(code!(#name = #array[#slot];));
            block.defined.insert(var);
        }
    }

    /// An expression that builds a term that [`fits`], whose variables exist.
    pub(super) fn instance(&mut self, term: &Term, block: &mut Block) -> TokenStream {
        let Template { parts, slots, .. } = self.template(term, block);
        let parts: Literal = bytes(&parts);
        code!(__search.machine.instance(#parts, &mut [#(#slots),*]))
    }

    pub(super) fn template(&mut self, term: &Term, block: &mut Block) -> Template {
        let mut template: Template = Template::default();
        let root: u64 = self.part(Pattern::of(term), &mut template, block);
        template.parts.push(root);
        template
    }

    /// Adds the cells under `pattern`, and gives the part that stands for it.
    fn part(&mut self, pattern: Pattern<'_>, template: &mut Template, block: &mut Block) -> u64 {
        let first: usize = template.parts.len();
        if let Some(atom) = pattern.atom() {
            return atom;
        }
        if let Some((key, pieces)) = words::long_text(pattern.term) {
            return template.add_compound(key, first, &pieces);
        }
        if let Some(Layout { key, fields }) = self.layout(pattern, block) {
            let fields: Vec<u64> = fields.into_iter().map(|(_, field)| self.part(field, template, block)).collect();
            return match pattern.term {
                Term::List(..) => template.add_compound(words::PAIR, first, &fields),
                Term::Tuple(..) => template.add_compound(words::tuple(fields.len()), first, &fields),
                _ => {
                    let slot: usize = template.add_slot(code!(#key.unit()));
                    template.add_fields(first, &fields) | (fields.len() as u64) << 4 | with_slot(CONSTRUCTOR, slot)
                }
            };
        }
        match pattern.term {
            Term::Blank => template.add_variable(BLANK, NO_SLOT),
            Term::Var(var, _) if !block.defined.contains(var) => {
                if let Some(&(_, slot)) = template.new.iter().find(|(new, _)| new == var) {
                    return with_slot(KNOWN, slot);
                }
                let slot: usize = template.add_slot(code!(__k::Word::NIL));
                template.new.push((*var, slot));
                template.add_variable(NEW, slot)
            }
            term => {
                let word: TokenStream = self.build_as_is(term, block);
                with_slot(KNOWN, template.add_slot(word))
            }
        }
    }
}
