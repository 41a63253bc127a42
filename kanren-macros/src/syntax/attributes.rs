//! Takes the macros' own attributes, which must not reach the compiler, out of those of a relation.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::Cursor;
use super::ast::ArgumentCheck;

/// The other attributes, and the checks in `#[__checked(list(l), ..)]`.
pub(super) fn split_off_checks(attributes: TokenStream) -> (TokenStream, Vec<ArgumentCheck>) {
    let (others, found): (TokenStream, Vec<Cursor>) = split_off("__checked", attributes);
    let mut checks: Vec<ArgumentCheck> = Vec::new();
    for list in found.into_iter().filter_map(|mut arguments| arguments.group(Delimiter::Parenthesis)) {
        for pair in Vec::from_iter(list.stream()).windows(2) {
            if let [TokenTree::Ident(expected), TokenTree::Group(parentheses)] = pair
                && let Ok(parameter) = syn::parse2(parentheses.stream())
            {
                checks.push(ArgumentCheck { expected: expected.clone(), parameter });
            }
        }
    }
    (others, checks)
}

/// The other attributes, and what follows the name in each `#[name ..]`.
pub fn split_off(name: &str, attributes: TokenStream) -> (TokenStream, Vec<Cursor>) {
    let (mut others, mut found) = (Vec::new(), Vec::new());
    for token in attributes {
        if let TokenTree::Group(brackets) = &token {
            let mut inside = Cursor::inside(brackets);
            inside.open_invisible();
            if inside.eat_word(name) && !inside.at("::") {
                found.push(inside);
                // Drops the `#`.
                others.pop();
                continue;
            }
        }
        others.push(token);
    }
    (others.into_iter().collect(), found)
}
