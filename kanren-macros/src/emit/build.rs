//! Code that builds a term in the heap, for an argument or for a variable that a pattern meets unbound.
//!
//! A small step builds each compound in line. A large one, where `Emitter::outlined` is set, builds from a template.

use proc_macro2::{Ident, TokenStream};

use super::matching::compounds;
use super::{Block, Emitter, template, words};
use crate::constant_ir::{cached_key, path_function};
use crate::ir::{Data, Literal, Term, Var};
use crate::tokens::{code, position};

/// Longer lists are built by a loop.
const MAX_UNROLLED_ITEMS: usize = 3;

/// A constant expression for the term, if it fits in a word.
pub(super) fn atom(term: &Term) -> Option<TokenStream> {
    words::atom(term).map(|atom| code!(__k::Word(#atom)))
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
        // Templates and outlined operations walk the fields themselves.
        let is_outlined: bool = self.outlined && template::fits(term);
        if term.children().is_empty() || is_outlined {
            term.vars().into_iter().for_each(|var| self.define(var, block));
            if term.children().is_empty() || compounds(term) == 1 && matches!(term, Term::List(..)) {
                return self.build_as_is(term, block);
            }
            let instance: TokenStream = self.instance(term, block);
            let word: Ident = self.temporary(block, &instance);
            return code!(#word);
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
        let mut all =
            |terms: Vec<&Term>| terms.into_iter().map(|term| self.build_as_is(term, block)).collect::<Vec<_>>();
        let value = match term {
            Term::Var(var, _) => {
                let name = self.name(*var);
                return code!(#name);
            }
            _ if words::long_text(term).is_some() => self.instance(term, block),
            Term::Literal(Literal::Int(value), _) => code!(__search.machine.int(#value)),
            Term::Literal(Literal::Float(bits), _) => code!(__search.machine.float_from_bits(#bits)),
            Term::Literal(Literal::String(text), _) => code!(__search.machine.string(#text)),
            Term::Literal(Literal::Symbol(name), _) => code!(__search.machine.symbol(#name)),
            Term::Constant(path) => {
                let function: Ident = path_function(path, false);
                code!(#function(__search))
            }
            Term::List(items, tail, _) => {
                let mut words = all(term.children());
                let tail = tail.as_ref().and_then(|_| words.pop()).unwrap_or_else(|| code!(__k::Word::NIL));
                if items.len() <= MAX_UNROLLED_ITEMS {
                    let pair: TokenStream = self.operation("pair");
                    return words.into_iter().rev().fold(tail, |rest, item| {
                        let word = self.temporary(block, &code!(#pair(#item, #rest)));
                        code!(#word)
                    });
                }
                code!(__search.machine.list(&[#(#words),*], #tail))
            }
            Term::Tuple(..) => {
                let words = all(term.children());
                code!(__search.machine.tuple([#(#words),*]))
            }
            Term::Data(data) if data.is_positional() => {
                let (words, key) = (all(term.children()), self.key(data, block));
                code!(__search.machine.compound(#key, [#(#words),*]))
            }
            Term::Data(data) => {
                let (words, case, wildcards) = (all(term.children()), self.case(data, block), data.wildcards);
                let positions = data.fields.iter().map(|(field, _)| position(&case, field));
                let data: TokenStream = self.operation("data");
                code!(#data(#case, [#((#positions, #words)),*], #wildcards))
            }
            Term::Blank | Term::Wildcard | Term::Literal(..) => {
                let new_var: TokenStream = self.operation("var");
                code!(#new_var())
            }
        };
        let word = self.temporary(block, &value);
        code!(#word)
    }

    /// An expression for the constructor's `Key`. It may add to `block`, as [`case`](Self::case) does.
    pub(super) fn key(&mut self, data: &Data, block: &mut Block) -> TokenStream {
        let Some(cache) = cached_key(data) else {
            let case: Ident = self.case(data, block);
            return code!(#case.key());
        };
        let key: Ident = Ident::new(&format!("{cache}_value"), cache.span());
        if !block.cases.contains(&key) {
            block.push(code!(let #key = __search.machine.admit_key(&#cache);));
            block.cases.push(key.clone());
        }
        code!(#key)
    }

    /// The local for the constructor's `Case`, which has its key and its fields' places. The first use in `block` declares it.
    pub(super) fn case(&mut self, data: &Data, block: &mut Block) -> Ident {
        let function: Ident = path_function(&data.constructor.path, true);
        let case: Ident = Ident::new(&format!("{function}_case"), function.span());
        if !block.cases.contains(&case) {
            let value: TokenStream = match data.captured.map(|var| self.name(var)) {
                Some(captured) => code!(__search.machine.captured_case(#captured)),
                None => code!(#function()),
            };
            block.push(code!(let #case = __search.machine.admit(#value);));
            block.cases.push(case.clone());
        }
        case
    }
}
