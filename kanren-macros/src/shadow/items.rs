//! The shadows of relations: what rust-analyzer sees in their place. Each is a function with the real signature, and a
//! body that never runs but mentions the user's names in their scopes.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use super::Shadow;
use super::scope::Declaration;
use super::terms::Place;
use crate::syntax::attributes::split_off;
use crate::syntax::embedded::{attributes, visibility};
use crate::syntax::{Cursor, is_name};
use crate::tokens::code;

/// The attributes that are the macros' own.
const OWN_ATTRIBUTES: [&str; 4] = ["tabled", "waits", "pure", "__checked"];

impl Shadow<'_> {
    /// The functions for the input of `definer`, which is `defrel`, `defne` or the like.
    pub(super) fn relations(&mut self, input: &mut Cursor, definer: &str) -> TokenStream {
        let mut functions = TokenStream::new();
        while !input.is_empty() {
            let start: usize = input.position;
            functions.extend(self.relation(input, definer));
            // A token that starts no relation is passed over.
            input.position = input.position.max(start + 1);
        }
        functions
    }

    fn relation(&mut self, input: &mut Cursor, definer: &str) -> Option<TokenStream> {
        let (mut attributes, visibility) = (attributes(input).ok()?, visibility(input).ok()?);
        if !input.eat_word("fn") && !input.at_call(0) {
            return None;
        }
        let (name, start): (Ident, usize) = (input.ident().filter(is_name)?, input.position);
        if input.at("<") {
            input.skip_balanced(|input| input.at_group(Delimiter::Parenthesis));
        }
        let (generics, mut inside) = (input.since(start), Cursor::inside(&input.group(Delimiter::Parenthesis)?));
        let parameters: Vec<Declaration> = std::iter::from_fn(|| Declaration::next(&mut inside)).collect();
        let mut options: Vec<Group> = Vec::new();
        for own in OWN_ATTRIBUTES {
            let uses: Vec<Cursor>;
            (attributes, uses) = split_off(own, attributes);
            options.extend(uses.into_iter().filter_map(|mut arguments| arguments.any_group()));
        }
        input.open_invisible();
        let block: Option<Group> = input.group(Delimiter::Brace);
        let (krate, signature, value) = (self.krate, self.signature(&parameters), self.value());
        let body: TokenStream = self.deferred(|this| {
            let mut statements: TokenStream = this.declare_all(&parameters);
            statements.extend(options.iter().map(|options| this.options(options)));
            let places: Vec<Place> = parameters.iter().map(|parameter| this.place_of(parameter.ty.as_ref())).collect();
            statements.extend(block.map(|block| match definer {
                "defrel" => this.goals(&mut Cursor::inside(&block)),
                _ => this.clauses(&block, &places),
            }));
            statements
        });
        // To the Rust code in the body, a type parameter is `Term`.
        let aliases = generics.clone().into_iter().filter(|token| matches!(token, TokenTree::Ident(_)));
        let body: TokenStream = code!(#(type #aliases = #krate::Term;)* #body #value);
        Some(code!(#attributes #visibility fn #name #generics(#signature) -> #krate::Goal { #body }))
    }

    /// The parameters of the Rust function. The body declares them again, with the user's spans.
    fn signature(&self, parameters: &[Declaration]) -> TokenStream {
        let krate: &TokenStream = self.krate;
        let written = parameters.iter().map(|Declaration { name, ty, .. }| {
            let mut name: Ident = name.clone();
            name.set_span(Span::mixed_site());
            code!(#name: #krate::Term<#ty>)
        });
        let unwritten = [code!(tokens), code!(rest)].into_iter().filter(|_| self.in_rule);
        let parameters = written.chain(unwritten.map(|name| code!(#name: #krate::Term)));
        code!(#(#parameters),*)
    }

    /// Mentions the parameters and functions in the arguments of an attribute, but not a key before `=`.
    fn options(&mut self, options: &Group) -> TokenStream {
        self.between_commas(options, &mut |this, input, _| {
            if input.at_ident() && input.at_ahead(1, "=") {
                input.advance();
            }
            this.term(input, None)
        })
    }
}
