//! The ways out of a piece of Rust code: `?`, which stops the query, and `return`, which gives the code's value.
//!
//! No one closure can serve both, so in code that has a `?` of its own each `return` becomes a `break`. Finding them
//! takes only a scan of the tokens; `syn` would need its feature `full`, which slows every user's build.
//!
//! So `if x { return 1 } f()?` becomes `'__code: { if x { break '__code 1 } f().__or_stop(&__conversion_0)? }`.

use proc_macro2::{Group, Ident, Spacing, TokenStream, TokenTree};
use quote::{ToTokens, format_ident};

use super::scan::{ends_operand, is, is_block, starts_generics, starts_with, through_block};
use crate::syntax::{MAX_DEPTH, is_goal_macro, is_name};
use crate::tokens::{code, grouped, hidden};

/// Macros that are known to evaluate their arguments in place. Any other may put them in a closure.
const IN_PLACE: &str = "assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint eprintln \
    expression fact format format_args matches panic print println run term unreachable vec write writeln";
/// Goal macros whose Rust code runs later, and has exits of its own.
const DEFERRING: [&str; 5] = ["each", "pred", "project", "rust", "when"];
/// Goal macros whose bars declare logic variables.
const BINDING: [&str; 4] = ["everyg", "findall", "fresh", "run"];

/// If `code`, of type `ty`, has a `?` of its own: a block that gives its value in `Ok`, as the body of a closure or
/// future whose error is `Stop`.
pub fn fallible(code: &TokenStream, ty: &TokenStream) -> Option<TokenStream> {
    let mut exits = Exits::default();
    let (code, Exits { conversions, is_fallible, .. }) = (exits.rewrite(code.clone(), true), exits);
    // How an error converts is settled last, because its type may be inferred late, as that of `text.parse()?` is.
    is_fallible.then(|| {
        code!({
            use __k::OrStop as _;
            #(let #conversions = __k::Conversion::UNSETTLED;)*
            let __value: #ty = '__code: { #code };
            #(#conversions.settle();)*
            ::core::result::Result::Ok::<_, __k::Stop>(__value)
        })
    })
}

/// An expression for the value of `code`, in a function that returns `Error`s, if `code` has a `?` of its own.
pub fn attempted(code: &TokenStream, ty: &TokenStream) -> Option<TokenStream> {
    fallible(code, ty).map(|body| code!(__k::attempt(|| #body)?))
}

#[derive(Default)]
struct Exits {
    /// A local for each `?` that has been rewritten.
    conversions: Vec<Ident>,
    /// Whether a `?` has been seen, even one that was left as it is.
    is_fallible: bool,
    depth: usize,
}

impl Exits {
    /// Rewrites each `return` and `?`, except in the closures and items inside `code`, which have exits of their own.
    /// Without `has_closures`, bars declare logic variables and start no closure.
    fn rewrite(&mut self, code: TokenStream, has_closures: bool) -> TokenStream {
        let (tokens, mut output, mut at) = (Vec::from_iter(code), TokenStream::new(), 0);
        while let Some(token) = tokens.get(at) {
            let (before, rest) = tokens.split_at(at);
            let starts_closure = has_closures && is(token, "|") && !ends_operand(before) && !is_second_bar(before);
            let copied = if starts_closure { closure_length(rest) } else { item_length(rest) };
            at += copied.max(1);
            match token {
                _ if copied > 0 => output.extend(rest[..copied].iter().cloned()),
                TokenTree::Group(group) => output.extend(self.group(before, group).into_token_stream()),
                _ if is(token, "return") => output.extend(code!(@token.span()=> break '__code)),
                _ if is(token, "?") && ends_operand(before) => {
                    let conversion =
                        hidden(&format_ident!("__conversion_{}", self.conversions.len(), span = token.span()));
                    output.extend(code!(@token.span()=> .__or_stop(&#conversion) #token));
                    self.conversions.push(conversion);
                    self.is_fallible = true;
                }
                _ => token.to_tokens(&mut output),
            }
        }
        output
    }

    /// Rewrites the inside of a group that follows `before`. One that is no macro's is treated as `expression!` is.
    fn group(&mut self, before: &[TokenTree], group: &Group) -> Group {
        let name = match before {
            [.., TokenTree::Ident(name), bang] if is(bang, "!") && is_name(name) => name.to_string(),
            _ => "expression".to_owned(),
        };
        if DEFERRING.contains(&&*name) || self.depth == MAX_DEPTH {
            return group.clone();
        }
        let conversions = self.conversions.len();
        self.depth += 1;
        let rewritten = self.rewrite(group.stream(), !BINDING.contains(&&*name));
        self.depth -= 1;
        if is_goal_macro(&name) || IN_PLACE.split(' ').any(|known| known == name) {
            return grouped(group.delimiter(), group.span(), rewritten);
        }
        // Left as it is, a `?` there works whether or not it ends up in a closure.
        self.conversions.truncate(conversions);
        group.clone()
    }
}

/// Whether a bar after `tokens` ends `||`.
fn is_second_bar(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [.., TokenTree::Punct(bar)] if bar.as_char() == '|' && bar.spacing() == Spacing::Joint)
}

/// How many of `tokens` make the function, `async` block or macro definition that they start with, or zero.
fn item_length(tokens: &[TokenTree]) -> usize {
    match tokens {
        [word, block, ..] if is(word, "async") && is_block(block) => 2,
        [word, capture, block, ..] if is(word, "async") && is(capture, "move") && is_block(block) => 3,
        [word, _, _, _, ..] if is(word, "macro_rules") => 4,
        [word, TokenTree::Ident(_), ..] if is(word, "fn") => through_block(tokens),
        _ => 0,
    }
}

/// How many of `tokens`, which start with a bar, make a closure. It is zero if the bar leads a pattern.
fn closure_length(tokens: &[TokenTree]) -> usize {
    let (mut is_between_bars, mut angles) = (false, 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        let (before, rest) = tokens.split_at(at);
        let last = |text| before.last().is_some_and(|last| is(last, text));
        if starts_with(rest, '=', ">") {
            return 0;
        } else if is(token, "|") && (is_between_bars || !ends_operand(before) && !is_second_bar(before)) {
            is_between_bars = !is_between_bars;
        } else if is_between_bars {
            // A comma between parameters does not end the closure.
        } else if starts_with(rest, '-', ">") && last("|") {
            return at + through_block(rest);
        } else if is(token, "<") && !starts_with(rest, '<', "=") && (angles > 0 || starts_generics(before)) {
            angles += 1;
        } else if is(token, ">") && !last("-") {
            angles = angles.saturating_sub(1);
        } else if is(token, ";") || is(token, ",") && angles == 0 {
            return at;
        }
    }
    tokens.len()
}
