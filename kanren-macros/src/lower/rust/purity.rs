//! Tells from its tokens whether Rust code only names things that exist already.
//!
//! The [`Shape`] of the code in `rust!` or `each!` decides whether the engine must treat that code as effectful.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};

use super::scan::is;
use crate::syntax::ast::is_capitalised;
use crate::syntax::{Cursor, arithmetic, as_group, path, unwrapped};

/// Methods that only copy, convert or measure their receiver.
const READERS: [&str; 9] = ["clone", "cast", "into", "to_owned", "to_string", "len", "min", "max", "pow"];

/// The shapes of code that are known to do nothing but read their operands.
#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    Name,
    /// One call of a function by its path.
    Call,
    Range,
    /// An array of literals.
    Literals,
    /// Anything else, which may have effects.
    Other,
}

pub fn shape(code: &TokenStream) -> Shape {
    let group: Group = without_brackets(as_group(code.clone()));
    if !only_reads(&group, false) {
        let mut input = Cursor::inside(&group);
        let args: Option<Group> = path(&mut input).and_then(|_| input.group(Delimiter::Parenthesis));
        let is_call: bool = input.is_empty() && args.is_some_and(|args| only_reads(&args, false));
        return if is_call { Shape::Call } else { Shape::Other };
    }
    let mut input = Cursor::inside(&group);
    if (0..group.stream().into_iter().count()).any(|at| input.at_ahead(at, "..")) {
        return Shape::Range;
    }
    input.eat("&");
    let shape: Shape = match input.group(Delimiter::Bracket) {
        Some(items) if only_reads(&items, true) => Shape::Literals,
        None if path(&mut input).is_some() => Shape::Name,
        _ => Shape::Other,
    };
    if input.is_empty() { shape } else { Shape::Other }
}

/// Whether `code` is arithmetic if its variables are scalars.
pub fn is_formula(code: &TokenStream) -> bool {
    arithmetic::parse(code).is_some() && only_reads(&as_group(unwrapped(code)), false)
}

/// The innermost group that still holds all that `group` does.
fn without_brackets(mut group: Group) -> Group {
    loop {
        let mut input = Cursor::inside(&group);
        match input.any_group() {
            Some(inner) if input.is_empty() && inner.delimiter() != Delimiter::Bracket => group = inner,
            _ => return group,
        }
    }
}

/// Whether `group` has only literals, names, operators and constructors. `is_constant` rules out variables.
fn only_reads(group: &Group, is_constant: bool) -> bool {
    let mut pending: Vec<Group> = vec![group.clone()];
    while let Some(group) = pending.pop() {
        let tokens: Vec<TokenTree> = group.stream().into_iter().collect();
        for (at, token) in tokens.iter().enumerate() {
            let is_allowed: bool = match token {
                TokenTree::Group(inner) => {
                    pending.push(inner.clone());
                    !runs_code(&tokens[..at], inner.delimiter())
                }
                TokenTree::Ident(word) if is_constant => word == "true" || word == "false" || is_capitalised(word),
                TokenTree::Punct(punct) => punct.as_char() != '?',
                _ => true,
            };
            if !is_allowed {
                return false;
            }
        }
    }
    true
}

/// Whether a group that follows `before` is the arguments of a function or a macro, or an index.
fn runs_code(before: &[TokenTree], delimiter: Delimiter) -> bool {
    match (before, delimiter) {
        ([.., TokenTree::Ident(name), bang], _) if is(bang, "!") => name != "term" && name != "vec",
        (_, Delimiter::Brace | Delimiter::None) => false,
        ([.., dot, TokenTree::Ident(name)], Delimiter::Parenthesis) if is(dot, ".") => {
            // After `..`, the name is a function's.
            let is_method: bool = !matches!(before, [.., dot, _, _] if is(dot, "."));
            !is_method || !READERS.iter().any(|reader| name == reader)
        }
        ([.., TokenTree::Ident(name)], Delimiter::Parenthesis) => !is_capitalised(name),
        // The `>` may end generic arguments, as in `f::<u8>()`.
        ([.., TokenTree::Punct(punct)], _) => punct.as_char() == '>',
        _ => !before.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_that_reads_has_a_known_shape() {
        let cases: [(Shape, &[&str]); 5] = [
            (Shape::Name, &["goal", "(goal)", "&items", "config::ITEMS"]),
            (Shape::Call, &["f()", "a::f::<u8>(x, 3, &y)", "{ f(x.clone(), Some(n + 1), term!([x])) }"]),
            (Shape::Range, &["0..10", "1..=n * 2", "0..", "(0..names.len())", "'a'..='z'", "0..i64::MAX"]),
            (Shape::Literals, &["[1, -2]", "&[\"a\", \"b\"]", "[(1, true), (2, false)]", "[Color::Red]", "[0; 3]"]),
            (Shape::Other, &["f(g(x))", "f(log.note(1))", "log.goal()", "f(x)(y)", "f(v[i])", "f(x)?", "m!(x)"]),
        ];
        let others = ["{ note(); f(x) }", "0..next()", "0..len()", "(0..3).map(note)", "[note(1)]", "f(g::<u8>())"];
        for (expected, codes) in cases.into_iter().chain([(Shape::Other, &others[..])]) {
            for code in codes {
                assert!(shape(&code.parse().unwrap()) == expected, "{code}");
            }
        }
    }
}
