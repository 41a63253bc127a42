//! The pieces of Rust inside the language: names, paths, attributes and expressions.

use std::sync::LazyLock;

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parse;

use super::ast::Path;
use super::{Cursor, Parsed};
use crate::diagnostic::mistake;
use crate::tokens::{code, grouped};

/// The most tokens of a type, path or attribute. `syn` recurses once for each, at worst.
const MAX_TOKENS: usize = 256;

/// Every token of `stream`, at any depth, in no particular order.
pub fn all_tokens(stream: &TokenStream) -> impl Iterator<Item = TokenTree> + use<> {
    let mut pending = Vec::from_iter(stream.clone());
    std::iter::from_fn(move || {
        let token = pending.pop()?;
        if let TokenTree::Group(group) = &token {
            pending.extend(group.stream());
        }
        Some(token)
    })
}

/// What `parser` makes of `tokens`, if they are valid Rust and not too many.
pub fn rust_syntax<P: syn::parse::Parser>(parser: P, tokens: &TokenStream) -> Option<P::Output> {
    // Another crate may have turned on `syn`'s feature `full`, and then `syn` can judge the expressions too.
    static IS_FULL: LazyLock<bool> = LazyLock::new(|| syn::parse_str::<syn::Expr>("loop {}").is_ok());
    if all_tokens(tokens).nth(MAX_TOKENS).is_some() {
        return None;
    }
    parser.parse2(if *IS_FULL { tokens.clone() } else { opaque(tokens.clone()) }).ok()
}

/// `tokens`, with each array length and const argument that `syn` cannot parse put in a macro, which it skips.
/// To parse them all `syn` needs its feature `full`, which slows every user's build.
pub fn opaque(tokens: TokenStream) -> TokenStream {
    let hidden = |expression: TokenStream| code!({ __k::expression!(#expression) });
    let tokens = Vec::from_iter(tokens.into_iter().map(bare_block));
    let is_at =
        |at: usize, any: &str| matches!(tokens.get(at), Some(TokenTree::Punct(it)) if any.contains(it.as_char()));
    // A const argument stands between the marks of a list of generic arguments.
    let is_argument = |at: usize| is_at(at.wrapping_sub(1), "<,=") && is_at(at + 1, ",>");
    let convert = |at: usize| match &tokens[at] {
        TokenTree::Group(group) if is_argument(at) && group.delimiter() == Delimiter::Brace => {
            let (block, inside) = (group.to_token_stream(), group.stream());
            if syn::parse2::<syn::GenericArgument>(block.clone()).is_ok() { block } else { hidden(code!({ #inside })) }
        }
        TokenTree::Group(group) if !is_at(at.wrapping_sub(1), "!") => {
            grouped(group.delimiter(), group.span(), opaque(group.stream())).into_token_stream()
        }
        other => other.to_token_stream(),
    };
    // An array's length follows a `;`.
    let end = (0..tokens.len()).find(|&at| is_at(at, ";")).map_or(tokens.len(), |semicolon| semicolon + 1);
    let length: TokenStream = tokens[end..].iter().cloned().collect();
    let is_read = length.is_empty() || syn::parse2::<syn::Expr>(length.clone()).is_ok();
    let (before, length) = ((0..end).map(convert), if is_read { length } else { hidden(length) });
    code!(#(#before)* #length)
}

/// The block that `token` is, if it is a `macro_rules!` fragment of one.
pub fn bare_block(token: TokenTree) -> TokenTree {
    if let TokenTree::Group(fragment) = &token
        && fragment.delimiter() == Delimiter::None
        && let [TokenTree::Group(block)] = &Vec::from_iter(fragment.stream())[..]
        && block.delimiter() == Delimiter::Brace
    {
        return block.clone().into();
    }
    token
}

/// Whether a type ends in `+`. Rust allows that, but not where generated code puts it: in `<Type as Trait>`.
pub fn is_unfinished(ty: &TokenStream) -> bool {
    match ty.clone().into_iter().last() {
        Some(TokenTree::Group(group)) => group.delimiter() == Delimiter::None && is_unfinished(&group.stream()),
        last => matches!(last, Some(TokenTree::Punct(punct)) if punct.as_char() == '+'),
    }
}

/// Whether the identifier can name a variable, a field or a relation.
pub fn is_name(ident: &Ident) -> bool {
    ident != "$crate" && syn::parse2::<Ident>(ident.to_token_stream()).is_ok()
}

/// The path that comes next, if one does.
pub fn path(input: &mut Cursor) -> Option<Path> {
    let start = input.position;
    let path =
        segments(input).filter(|path| !path.is_contextual || rust_syntax(syn::ExprPath::parse, &path.tokens).is_some());
    if path.is_none() {
        input.position = start;
    }
    path
}

/// Reads as much of a path as there is, without judging its generic arguments.
fn segments(input: &mut Cursor) -> Option<Path> {
    let (start, mut last) = (input.position, None);
    let is_keyword = |name: &Ident| ["self", "Self", "super", "crate", "$crate"].contains(&&*name.to_string());
    let is_segment = |name: &Ident| is_keyword(name) || is_name(name);
    let mut is_contextual = input.at_word("Self") || eat_angle_brackets(input);
    loop {
        let segment = input.position;
        let has_colons = input.eat("::");
        if has_colons && last.is_some() && eat_angle_brackets(input) {
            is_contextual = true;
        } else if (has_colons || segment == start)
            && let Some(name) = input.ident().filter(is_segment)
        {
            last = Some(name);
        } else {
            input.position = segment;
            let is_name = segment == start + 1 && last.as_ref().is_some_and(|name| !is_keyword(name));
            return Some(Path { tokens: input.since(start), last: last?, is_name, is_contextual });
        }
    }
}

fn eat_angle_brackets(input: &mut Cursor) -> bool {
    input.eat("<") && {
        input.skip_balanced(|input| input.at(">"));
        input.eat(">")
    }
}

/// The group of a macro call, when the `!` comes next.
pub fn macro_arguments(input: &mut Cursor) -> Option<Group> {
    let is_call = matches!(input.peek_at(1), Some(TokenTree::Group(group)) if group.delimiter() != Delimiter::None);
    if is_call && input.eat("!") { input.any_group() } else { None }
}

/// Outer attributes and doc comments.
pub fn attributes(input: &mut Cursor) -> Parsed<TokenStream> {
    input.open_invisible();
    let start = input.position;
    while input.at("#") {
        let (attribute, span) = (input.position, input.span());
        input.advance();
        // What follows the name is for the attribute to judge.
        let is_valid = input.group(Delimiter::Bracket).is_some_and(|group| {
            let mut inside = Cursor::inside(&group);
            inside.open_invisible();
            let is_named = path(&mut inside).is_some_and(|name| !name.is_contextual) || inside.eat_word("unsafe");
            let has_arguments = is_named && inside.any_group().is_some_and(|it| it.delimiter() != Delimiter::None);
            has_arguments && inside.is_empty()
                || rust_syntax(syn::Attribute::parse_outer, &input.since(attribute)).is_some()
        });
        if !is_valid {
            return mistake(span, "expected an attribute, as in `#[tabled]`");
        }
    }
    Ok(input.since(start))
}

pub fn visibility(input: &mut Cursor) -> Parsed<TokenStream> {
    input.open_invisible();
    let (start, span) = (input.position, input.span());
    if input.eat_word("pub") {
        input.group(Delimiter::Parenthesis);
    }
    let tokens = input.since(start);
    input.open_invisible();
    match rust_syntax(syn::Visibility::parse, &tokens) {
        Some(_) => Ok(tokens),
        None => mistake(span, "expected a visibility, such as `pub` or `pub(crate)`"),
    }
}

/// The user's Rust code as one expression. Inside a macro of its own, a slip in it cannot spoil the code around.
pub fn expression(code: TokenStream, span: Span) -> TokenStream {
    let has_statements =
        code.clone().into_iter().any(|token| matches!(token, TokenTree::Punct(end) if end.as_char() == ';'));
    // Without braces a lone expression is borrowed, not moved.
    let code = if has_statements { grouped(Delimiter::Brace, span, code).into_token_stream() } else { code };
    code!(@span=> __k::expression! { #code })
}

/// The code that [`expression`] has wrapped, in brackets.
pub fn unwrapped(expression: &TokenStream) -> TokenStream {
    expression.clone().into_iter().last().into_token_stream()
}
