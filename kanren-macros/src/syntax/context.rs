//! Bindings of contexts: `#[context] store: &dyn Store`.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::{Cursor, Parsed};
use crate::diagnostic::mistake;

/// Reads `#[context]`, and says whether it was there.
pub fn context_mark(input: &mut Cursor) -> Parsed<bool> {
    input.open_invisible();
    let span = input.span();
    if !input.eat("#") {
        return Ok(false);
    }
    let is_context = input.group(Delimiter::Bracket).is_some_and(|group| {
        let mut inside = Cursor::inside(&group);
        inside.open_invisible();
        inside.eat_word("context") && inside.is_empty()
    });
    if is_context { Ok(true) } else { mistake(span, "the only attribute that a binding takes is `#[context]`") }
}

/// The `T` of a type that is written `&T`.
pub fn referent_of(ty: &TokenStream) -> Option<TokenStream> {
    match &Vec::from_iter(ty.clone())[..] {
        [TokenTree::Group(fragment)] if fragment.delimiter() == Delimiter::None => referent_of(&fragment.stream()),
        [TokenTree::Punct(and), referent @ ..]
            if and.as_char() == '&' && referent.first().is_some_and(|it| !["mut", "'"].contains(&&*it.to_string())) =>
        {
            Some(referent.iter().cloned().collect())
        }
        _ => None,
    }
}
