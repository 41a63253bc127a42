//! The user's Rust code, which goes into the shadow, the expansion for rust-analyzer, much as it is.
//!
//! Code is *deferred* if it runs during the search. Its shadow is a closure, so that `?` and `return` stay inside it. A
//! *view* is a second `let` of a logic variable, with the type that the code sees; `scope.rs` keeps those.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;

use super::Shadow;
use crate::lower::rust::mentions;
use crate::lower::rust::usage::Usage;
use crate::tokens::{code, grouped};

impl Shadow<'_> {
    /// A statement for `code`.
    pub(super) fn rust(&mut self, code: &TokenStream) -> TokenStream {
        self.rust_using(code, &Usage::of(code, Vec::new()).free)
    }

    /// A statement for the code of `rust!` or `each!`, which sees all the logic variables. In a macro of the user's,
    /// any word may be one.
    pub(super) fn rust_over_terms(&mut self, code: &TokenStream, is_macro: bool) -> TokenStream {
        let words: Vec<Ident> = mentions(code);
        let uses: Vec<Ident> = if is_macro { words.clone() } else { Usage::of(code, Vec::new()).free };
        self.deferred(|this| {
            let (views, code) = (this.view_as_terms(&words), this.rust_using(code, &uses));
            code!(#views #code)
        })
    }

    /// A scope in which Rust code runs during the search.
    pub(super) fn deferred(&mut self, scan: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        let was_deferred: bool = std::mem::replace(&mut self.is_deferred, true);
        let block: TokenStream = self.scoped(scan);
        self.is_deferred = was_deferred;
        block
    }

    fn rust_using(&mut self, code: &TokenStream, uses: &[Ident]) -> TokenStream {
        let uses: Vec<String> = uses.iter().map(identity).collect();
        let (bars, code) = (self.is_deferred.then(|| code!(||)), self.resolved(code, &uses));
        code!(let _ = #bars { #code };)
    }

    /// `code`, with the tokens in `uses` noted as uses of their variables, and with calls that no logic variable hides.
    fn resolved(&mut self, code: &TokenStream, uses: &[String]) -> TokenStream {
        let tokens: Vec<TokenTree> = Vec::from_iter(code.clone());
        let resolve = |(at, token): (usize, &TokenTree)| match (token, tokens.get(at + 1)) {
            (TokenTree::Group(group), _) => {
                grouped(group.delimiter(), group.span(), self.resolved(&group.stream(), uses)).into_token_stream()
            }
            (TokenTree::Ident(name), Some(TokenTree::Group(next))) if next.delimiter() == Delimiter::Parenthesis => {
                self.function(name).into_token_stream()
            }
            (TokenTree::Ident(name), _) if uses.contains(&identity(name)) => self.variable(name),
            _ => token.to_token_stream(),
        };
        tokens.iter().enumerate().map(resolve).collect()
    }
}

/// Text that tells a token from all others. Only its `Debug` shows where it is.
fn identity(name: &Ident) -> String {
    format!("{name:?}")
}
