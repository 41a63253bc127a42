//! Numbers, text and symbols.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use syn::Lit;

use super::ast::{Literal, Path, spelling};
use super::{Cursor, Parsed};
use crate::diagnostic::mistake;

/// The literal that comes next, if one does.
pub fn literal(input: &mut Cursor) -> Parsed<Option<Literal>> {
    if input.at(":") && !input.at("::") {
        input.advance();
        return symbol(input).map(Some);
    }
    for value in [false, true] {
        if input.eat_word(&value.to_string()) {
            return Ok(Some(Literal::Bool(value)));
        }
    }
    let (minus, mut minuses) = (input.span(), 0);
    while input.eat("-") {
        minuses += 1;
        input.open_invisible();
    }
    let sign = if minuses % 2 == 0 { "" } else { "-" };
    let negated = || mistake(minus, "`-` goes only before a number; write a Rust expression in braces, or use `fd!`");
    let Some(TokenTree::Literal(token)) = input.peek().cloned() else {
        return if minuses == 0 { Ok(None) } else { negated() };
    };
    input.advance();
    let span = token.span();
    // A literal from another macro may hold a sign of its own, which cancels this one.
    let float = |digits: &str, single: bool| {
        let text = format!("{sign}{digits}").replace("--", "");
        match if single { text.parse().map(widen) } else { text.parse() } {
            Ok(value) if value.is_finite() => Ok(Literal::Float(value.to_bits())),
            _ => {
                let ty = if single { "f32" } else { "f64" };
                mistake(span, format!("this number is out of range for `{ty}`; for infinity write `{ty}::INFINITY`"))
            }
        }
    };
    let literal = Lit::new(token);
    let suffix = literal.suffix();
    Ok(Some(match &literal {
        Lit::Int(int) if matches!(suffix, "f32" | "f64") => float(int.base10_digits(), suffix == "f32")?,
        Lit::Int(int) => integer(&format!("{sign}{}", int.base10_digits()).replace("--", ""), suffix, span)?,
        Lit::Float(number) if matches!(suffix, "" | "f32" | "f64") => float(number.base10_digits(), suffix == "f32")?,
        _ if !suffix.is_empty() => unknown_suffix(suffix, span)?,
        _ if minuses > 0 => return negated(),
        Lit::Byte(byte) => Literal::Int(byte.value().into()),
        Lit::Char(character) => Literal::Char(character.value()),
        Lit::Str(text) => Literal::String(text.value()),
        _ => return mistake(span, "this kind of literal is not a term; write a string, or a Rust value in braces"),
    }))
}

/// An integer beyond `i64`, if one comes next. It is a constant like `u64::MAX`, whose path is the literal.
pub fn large_integer(input: &mut Cursor) -> Option<Path> {
    let is_negative: bool = input.at("-");
    let Some(TokenTree::Literal(token)) = input.peek_at(is_negative.into()) else { return None };
    let (Lit::Int(int), span) = (Lit::new(token.clone()), token.span()) else { return None };
    let digits: String = format!("{}{}", if is_negative { "-" } else { "" }, int.base10_digits());
    let fits: bool = match int.suffix() {
        _ if digits.parse::<i64>().is_ok() => false,
        "" => digits.parse::<i128>().is_ok() || digits.parse::<u128>().is_ok(),
        "i128" => digits.parse::<i128>().is_ok(),
        "u128" => digits.parse::<u128>().is_ok(),
        "u64" | "usize" => digits.parse::<u64>().is_ok(),
        _ => false,
    };
    if !fits {
        return None;
    }
    input.position += 1 + usize::from(is_negative);
    let tokens: TokenStream =
        format!("{digits}{}", if digits.starts_with('-') { "i128" } else { "u128" }).parse().ok()?;
    Some(Path { tokens, last: Ident::new("Integer", span), is_name: false, is_contextual: false })
}

fn integer(digits: &str, suffix: &str, span: Span) -> Parsed<Literal> {
    let Ok(value) = digits.parse::<i64>() else {
        let (ty, remedy) = match suffix {
            "" => ("every type of Rust's".to_owned(), "use a float or a string"),
            _ => (format!("`{suffix}`"), "leave the suffix off, as terms need none"),
        };
        return mistake(span, format!("this integer is out of range for {ty}; {remedy}"));
    };
    let fits = match suffix {
        "" | "i64" | "i128" | "isize" => true,
        "u64" | "u128" | "usize" => value >= 0,
        "i8" => i8::try_from(value).is_ok(),
        "i16" => i16::try_from(value).is_ok(),
        "i32" => i32::try_from(value).is_ok(),
        "u8" => u8::try_from(value).is_ok(),
        "u16" => u16::try_from(value).is_ok(),
        "u32" => u32::try_from(value).is_ok(),
        _ => return unknown_suffix(suffix, span),
    };
    if fits {
        return Ok(Literal::Int(value));
    }
    mistake(span, format!("this integer is out of range for `{suffix}`; leave the suffix off, as terms need none"))
}

fn unknown_suffix(suffix: &str, span: Span) -> Parsed<Literal> {
    mistake(span, format!("`{suffix}` is not a suffix for this literal; leave it off"))
}

fn symbol(input: &mut Cursor) -> Parsed<Literal> {
    input.open_invisible();
    let span = input.span();
    if let Some(name) = input.ident() {
        if let Some(TokenTree::Ident(more)) = input.peek_at(1).filter(|_| input.at("-")) {
            return mistake(input.span(), format!("a symbol with a `-` goes in quotes: `:\"{name}-{more}\"`"));
        }
        return Ok(Literal::Symbol(spelling(&name)));
    }
    if let Some(TokenTree::Literal(token)) = input.peek()
        && let Lit::Str(name) = Lit::new(token.clone())
        && name.suffix().is_empty()
    {
        input.advance();
        return Ok(Literal::Symbol(name.value()));
    }
    mistake(span, "expected a symbol's name after `:`, as in `:red` or `:\"pall mall\"`")
}

/// The term that the engine makes of an `f32`: the `f64` with its shortest decimal, if that leads back to it.
fn widen(value: f32) -> f64 {
    value.to_string().parse().ok().filter(|&wide: &f64| wide as f32 == value).unwrap_or(value.into())
}
