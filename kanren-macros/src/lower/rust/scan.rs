//! Questions about a run of Rust tokens, for the files beside this one, which scan the user's code and do not parse it.

use proc_macro2::{Delimiter, Spacing, TokenTree};

use crate::syntax::{bare_block, is_name};

/// Whether `token` is this word or this one character.
pub(super) fn is(token: &TokenTree, text: &str) -> bool {
    match token {
        TokenTree::Ident(word) => word == text,
        TokenTree::Punct(punct) => text.len() == 1 && text.starts_with(punct.as_char()),
        _ => false,
    }
}

/// Whether `tokens` start with the operator of these two characters.
pub(super) fn starts_with(tokens: &[TokenTree], first: char, second: &str) -> bool {
    matches!(tokens, [TokenTree::Punct(one), other, ..]
        if one.as_char() == first && one.spacing() == Spacing::Joint && is(other, second))
}

pub(super) fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}

/// Whether `token` is a block, or a `macro_rules!` fragment of one.
pub(super) fn is_block(token: &TokenTree) -> bool {
    is_group(Some(&bare_block(token.clone())), Delimiter::Brace)
}

/// Whether an operator after `tokens` has a left side.
pub(super) fn ends_operand(tokens: &[TokenTree]) -> bool {
    match tokens {
        [.., tick, TokenTree::Ident(_)] if is(tick, "'") => false,
        [.., TokenTree::Ident(word)] => {
            is_name(word) || ["self", "Self", "await", "true", "false", "_"].iter().any(|operand| word == operand)
        }
        [.., last @ TokenTree::Punct(_)] => is(last, "?"),
        [.., _] => true,
        [] => false,
    }
}

/// How many of `tokens` there are up to and including the first block or `;`.
pub(super) fn through_block(tokens: &[TokenTree]) -> usize {
    tokens.iter().position(|token| is_block(token) || is(token, ";")).map_or(tokens.len(), |last| last + 1)
}

/// Whether a `<` after `tokens`, in an expression, is a bracket.
pub(super) fn starts_generics(tokens: &[TokenTree]) -> bool {
    let in_type = |token: &&TokenTree| !is(token, "as") && (matches!(token, TokenTree::Ident(_)) || is(token, ":"));
    let is_cast = tokens.iter().rev().find(|token| !in_type(token)).is_some_and(|token| is(token, "as"));
    let is_shift = matches!(tokens, [left @ .., last] if is(last, "<") && ends_operand(left));
    is_cast || !ends_operand(tokens) && !is_shift
}
