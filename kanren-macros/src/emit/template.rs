//! Patterns as data, for the engine's `machine/template.rs` to match or build in one call.

use proc_macro2::{Ident, Literal, TokenStream};

use super::build::is_positional;
use super::matching::{MAX_UNROLLED, compounds};
use super::{Block, Emitter, words};
use crate::ir::{Term, Var};
use crate::tokens::{code, number};

/// The tags of the parts that are no words.
const KNOWN: u64 = 0x0;
const NEW: u64 = 0x4;
const BLANK: u64 = 0x6;
const CONSTRUCTOR: u64 = 0x8;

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
    let mut fits: bool = compounds(term) <= MAX_UNROLLED;
    term.each_part(&mut |part| fits &= !matches!(part, Term::Data(data) if !is_positional(data)));
    fits
}

/// The template of these `parts`.
pub(super) fn bytes(parts: &[u64]) -> Literal {
    Literal::byte_string(&Vec::from_iter(parts.iter().flat_map(|part| part.to_le_bytes())))
}

impl Template {
    /// Its bytes, if it has only literals.
    pub(super) fn if_ground(&self) -> Option<Literal> {
        (self.slots.is_empty() && !self.parts.contains(&BLANK)).then(|| bytes(&self.parts))
    }

    fn add_slot(&mut self, tag: u64, value: TokenStream) {
        self.parts.push((self.slots.len() as u64) << 32 | tag);
        self.slots.push(value);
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
        self.add_parts(term, &mut template, block);
        template
    }

    fn add_parts(&mut self, term: &Term, template: &mut Template, block: &mut Block) {
        if let Some(atom) = words::atom(term) {
            return template.parts.push(atom);
        }
        if let Some((key, pieces)) = words::long_text(term) {
            return template.parts.extend([words::opening(key)].into_iter().chain(pieces));
        }
        match term {
            Term::Blank => return template.parts.push(BLANK),
            Term::Var(var, _) if !block.defined.contains(var) => {
                if let Some(&(_, slot)) = template.new.iter().find(|(new, _)| new == var) {
                    return template.parts.push((slot as u64) << 32 | KNOWN);
                }
                template.new.push((*var, template.slots.len()));
                return template.add_slot(NEW, code!(__k::Word::NIL));
            }
            Term::List(items, tail, _) => {
                for item in items {
                    template.parts.push(words::opening(words::PAIR));
                    self.add_parts(item, template, block);
                }
                return match tail {
                    Some(tail) => self.add_parts(tail, template, block),
                    None => template.parts.push(words::NIL),
                };
            }
            Term::Tuple(fields, _) => template.parts.push(words::opening(words::tuple(fields.len()))),
            Term::Data(data) => {
                let case: Ident = self.case(data, block);
                template.add_slot(CONSTRUCTOR, code!(#case.key().unit()));
            }
            _ => {
                let word: TokenStream = self.build_as_is(term, block);
                return template.add_slot(KNOWN, word);
            }
        }
        term.children().into_iter().for_each(|field| self.add_parts(field, template, block));
    }
}
