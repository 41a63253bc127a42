//! Numbers, text and symbols.

use proc_macro2::TokenTree;
use syn::Lit;

use super::ast::{Literal, spelling};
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
    let (minus, sign) = (input.span(), if input.eat("-") { "-" } else { "" });
    if !sign.is_empty() {
        input.open_invisible();
    }
    let negated = || mistake(minus, "`-` goes only before a number; write a Rust expression in braces, or use `fd!`");
    let Some(TokenTree::Literal(token)) = input.peek().cloned() else {
        return if sign.is_empty() { Ok(None) } else { negated() };
    };
    input.advance();
    let span = token.span();
    let float = |digits: &str, single: bool| {
        let text = format!("{sign}{digits}");
        match if single { text.parse::<f32>().map(f64::from) } else { text.parse() } {
            Ok(value) if value.is_finite() => Ok(Literal::Float(value.to_bits())),
            _ => mistake(span, "this number is out of range for `f64`; for infinity write `f64::INFINITY`"),
        }
    };
    Ok(Some(match Lit::new(token) {
        Lit::Int(int) if int.suffix().starts_with('f') => float(int.base10_digits(), int.suffix() == "f32")?,
        Lit::Int(int) => match format!("{sign}{}", int.base10_digits()).replace("--", "").parse() {
            Ok(value) => Literal::Int(value),
            Err(_) => return mistake(span, "this integer is out of range; terms hold the range of `i64`"),
        },
        Lit::Float(number) => float(number.base10_digits(), number.suffix() == "f32")?,
        _ if !sign.is_empty() => return negated(),
        Lit::Byte(byte) => Literal::Int(byte.value().into()),
        Lit::Char(character) => Literal::Char(character.value()),
        Lit::Str(text) => Literal::String(text.value()),
        _ => return mistake(span, "this kind of literal is not a term; write a string, or a Rust value in braces"),
    }))
}

fn symbol(input: &mut Cursor) -> Parsed<Literal> {
    input.open_invisible();
    let span = input.span();
    match input.peek().cloned() {
        Some(TokenTree::Ident(name)) => {
            input.advance();
            return Ok(Literal::Symbol(spelling(&name)));
        }
        Some(TokenTree::Literal(token)) => {
            if let Lit::Str(name) = Lit::new(token) {
                input.advance();
                return Ok(Literal::Symbol(name.value()));
            }
        }
        _ => {}
    }
    mistake(span, "expected a symbol's name after `:`, as in `:red` or `:\"pall mall\"`")
}
