//! Building terms in the heap.

use proc_macro2::{Ident, TokenStream};

use super::{Block, Emitter};
use crate::ir::{Data, Literal, Term, Var};
use crate::tokens::{case, code, position, with_constant};

/// The most bytes of text, and the most bits of an integer, that fit in one of the engine's words.
const SHORT_TEXT: usize = 7;
const SMALL_INT_BITS: u32 = 60;
/// Longer lists are built by a loop.
const MAX_UNROLLED_ITEMS: usize = 3;

/// A constant expression for the term, if it fits in a word.
pub(super) fn atom(term: &Term) -> Option<TokenStream> {
    Some(match term {
        Term::Wildcard => code!(__k::Word::WILDCARD),
        Term::List(items, None, _) if items.is_empty() => code!(__k::Word::NIL),
        Term::Literal(literal, _) => match literal {
            Literal::Int(value) if matches!(value >> (SMALL_INT_BITS - 1), 0 | -1) => code!(__k::Word::small(#value)),
            Literal::Bool(value) => code!(__k::Word::bool(#value)),
            Literal::Char(value) => code!(__k::Word::char(#value)),
            Literal::String(text) if text.len() <= SHORT_TEXT => code!(const { __k::Word::short_string(#text) }),
            Literal::Symbol(name) if name.len() <= SHORT_TEXT => code!(const { __k::Word::short_symbol(#name) }),
            _ => return None,
        },
        _ => return None,
    })
}

impl Emitter<'_> {
    /// Makes `var` a new variable, unless it exists.
    pub(super) fn define(&self, var: Var, block: &mut Block) {
        if block.defined.insert(var) {
            let (name, new_var) = (self.name(var), self.operation("var"));
            block.push(code!(let #name = #new_var();));
        }
    }

    pub(super) fn build_all(&mut self, terms: &[Term], block: &mut Block) -> Vec<TokenStream> {
        terms.iter().map(|term| self.build(term, block)).collect()
    }

    /// An expression without effects for the term's word.
    pub(super) fn build(&mut self, term: &Term, block: &mut Block) -> TokenStream {
        if term.children().is_empty() {
            term.vars().into_iter().for_each(|var| self.define(var, block));
            return self.build_as_is(term, block);
        }
        // A compound of walked fields can be marked ground. The walks must not outlive it: a head may be retracted.
        let (mut walks, walk) = (TokenStream::new(), self.operation("walk"));
        for var in term.vars() {
            let name = self.name(var);
            if block.defined.contains(&var) {
                walks.extend(code!(let #name = #walk(#name);))
            } else {
                self.define(var, block)
            }
        }
        let mut inner = block.nested();
        let (word, code) = (self.build_as_is(term, &mut inner), inner.code);
        let word = self.temporary(block, &code!({ #walks #code #word }));
        code!(#word)
    }

    /// As [`build`](Self::build), when the term's variables exist.
    pub(super) fn build_as_is(&mut self, term: &Term, block: &mut Block) -> TokenStream {
        if let Some(atom) = atom(term) {
            return atom;
        }
        let (new_var, pair) = (self.operation("var"), self.operation("pair"));
        let mut all =
            |terms: Vec<&Term>| terms.into_iter().map(|term| self.build_as_is(term, block)).collect::<Vec<_>>();
        let value = match term {
            Term::Var(var, _) => {
                let name = self.name(*var);
                return code!(#name);
            }
            Term::Literal(Literal::Int(value), _) => code!(__search.machine.int(#value)),
            Term::Literal(Literal::Float(bits), _) => code!(__search.machine.float_from_bits(#bits)),
            Term::Literal(Literal::String(text), _) => code!(__search.machine.string(#text)),
            Term::Literal(Literal::Symbol(name), _) => code!(__search.machine.symbol(#name)),
            Term::Constant(path) => {
                with_constant(path, |value| code!(@path.span()=> __search.machine.constant(#value)))
            }
            Term::List(items, tail, _) => {
                let mut words = all(term.children());
                let tail = tail.as_ref().and_then(|_| words.pop()).unwrap_or_else(|| code!(__k::Word::NIL));
                if items.len() <= MAX_UNROLLED_ITEMS {
                    return words.into_iter().rev().fold(tail, |rest, item| {
                        let word = self.temporary(block, &code!(#pair(#item, #rest)));
                        code!(#word)
                    });
                }
                let constant = items.iter().all(|item| atom(item).is_some()).then(|| code!(const));
                code!(__search.machine.list(&#constant { [#(#words),*] }, #tail))
            }
            Term::Tuple(..) => {
                let words = all(term.children());
                code!(__search.machine.tuple([#(#words),*]))
            }
            Term::Data(data) => {
                let (words, case, wildcards) = (all(term.children()), self.case(data, block), data.wildcards);
                let positions = data.fields.iter().map(|(field, _)| position(&case, field));
                code!(__search.machine.data(#case, [#((#positions, #words)),*], #wildcards))
            }
            Term::Blank | Term::Wildcard | Term::Literal(..) => code!(#new_var()),
        };
        let word = self.temporary(block, &value);
        code!(#word)
    }

    /// The name of the constructor's `Case`.
    pub(super) fn case(&mut self, data: &Data, block: &mut Block) -> Ident {
        let value = match data.captured.map(|var| self.name(var)) {
            Some(captured) => code!(__search.machine.captured_case(#captured)),
            None => case(&data.constructor),
        };
        let case = self.temporary(block, &value);
        block.push(code!(__search.machine.admit(#case);));
        case
    }
}
