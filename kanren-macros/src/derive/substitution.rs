//! Putting other tokens in place of a type's parameters, so that the derive can write its bounds for another instance
//! of it.

use proc_macro2::{Group, Ident, Spacing, TokenStream, TokenTree};
use quote::ToTokens;
use syn::GenericParam;

use super::input::Input;
use crate::tokens::code;

pub struct Substitution {
    /// Each parameter's name, whether it is a lifetime, and what replaces the name.
    parameters: Vec<(Ident, bool, TokenStream)>,
    /// What replaces `Self`.
    pub this: TokenStream,
}

impl Substitution {
    pub fn new(input: &Input, replacement: impl Fn(&GenericParam, usize) -> TokenStream) -> Self {
        let entry = |(at, parameter): (usize, &GenericParam)| {
            let name = match parameter {
                GenericParam::Lifetime(parameter) => &parameter.lifetime.ident,
                GenericParam::Type(syn::TypeParam { ident, .. })
                | GenericParam::Const(syn::ConstParam { ident, .. }) => ident,
            };
            (name.clone(), matches!(parameter, GenericParam::Lifetime(_)), replacement(parameter, at))
        };
        Self { parameters: input.generics.params.iter().enumerate().map(entry).collect(), this: code!(Self) }
    }

    /// A name is left alone if it is *foreign*: after `::` or `.`, or an associated type as in `<Item = T>`.
    pub fn apply(&self, tokens: TokenStream) -> TokenStream {
        // `before` has a character for each earlier token: punctuation as it is, and a space for any other.
        let (tokens, mut before, mut open_angles) = (Vec::from_iter(tokens), String::new(), 0_usize);
        let replace = |(at, token): (usize, &TokenTree)| {
            let is_lifetime = before.ends_with('\'');
            let is_foreign = before.ends_with("::")
                || before.ends_with('.')
                || open_angles > 0 && !is_lifetime && tokens.get(at + 1).is_some_and(constrains_associated_type);
            before.push(if let TokenTree::Punct(punct) = token { punct.as_char() } else { ' ' });
            if before.ends_with('<') {
                open_angles += 1;
            } else if before.ends_with('>') && !before.ends_with("->") {
                open_angles = open_angles.saturating_sub(1);
            }
            match token {
                TokenTree::Ident(name) if !is_foreign => self.replacement(name, is_lifetime),
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), self.apply(group.stream())).into_token_stream()
                }
                other => other.to_token_stream(),
            }
        };
        tokens.iter().enumerate().map(replace).collect()
    }

    fn replacement(&self, name: &Ident, is_lifetime: bool) -> TokenStream {
        match self.parameters.iter().find(|(own, own_is_lifetime, _)| own == name && *own_is_lifetime == is_lifetime) {
            Some((.., replacement)) => replacement.clone(),
            None if name == "Self" && !is_lifetime => self.this.clone(),
            None => name.to_token_stream(),
        }
    }
}

/// Whether a name before this token is a trait's own, as in `Iterator<Item = T>` and `Iterator<Item: Ord>`.
fn constrains_associated_type(next: &TokenTree) -> bool {
    let TokenTree::Punct(next) = next else { return false };
    next.as_char() == '=' || next.as_char() == ':' && next.spacing() == Spacing::Alone
}
