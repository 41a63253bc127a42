//! Parses the part of Rust's expressions that may be plain arithmetic, for `lower/arithmetic.rs` to write again with
//! checked operations. Anything else is no mistake: it gives `None`.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

use super::ast::{Path, is_capitalised};
use super::embedded::{all_tokens, path};
use super::{Cursor, as_group};
use crate::tokens::code;

/// The most tokens of an expression. This bounds the recursion, here and in what reads the result.
const MAX_TOKENS: usize = 200;

/// The binary operators by precedence, from the loosest. An operator comes before any that it starts with.
const OPERATORS: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<=", ">=", "<", ">"],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

const SCALARS: [&str; 16] = [
    "i8", "i16", "i32", "i64", "i128", "isize", "u8", "u16", "u32", "u64", "u128", "usize", "f32", "f64", "bool",
    "char",
];

/// A primitive type of the standard library.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scalar(&'static str);

impl Scalar {
    pub const BOOL: Self = Self("bool");
    pub const CHAR: Self = Self("char");
    pub const F64: Self = Self("f64");
    pub const I32: Self = Self("i32");
    pub const I64: Self = Self("i64");
    pub const U32: Self = Self("u32");

    pub fn named(name: &str) -> Option<Self> {
        SCALARS.iter().find(|known| **known == name).map(|known| Self(known))
    }

    /// The scalar that the type `ty` is spelt as.
    pub fn written_as(ty: &TokenStream) -> Option<Self> {
        Self::named(&ty.to_string())
    }

    pub fn name(self) -> &'static str {
        self.0
    }

    pub fn is_integer(self) -> bool {
        self.0.starts_with(['i', 'u'])
    }

    pub fn is_signed(self) -> bool {
        self.0.starts_with('i')
    }

    pub fn is_float(self) -> bool {
        self.0.starts_with('f')
    }

    pub fn is_number(self) -> bool {
        self.is_integer() || self.is_float()
    }
}

/// By its full path, which the user cannot shadow.
impl ToTokens for Scalar {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let name = Ident::new(self.0, Span::mixed_site());
        tokens.extend(code!(::core::primitive::#name));
    }
}

pub enum Expression {
    /// With its type, unless it is a number without a suffix.
    Literal(TokenTree, Option<Scalar>),
    Path(Path),
    Unary(&'static str, Box<Expression>),
    Binary(&'static str, Box<[Expression; 2]>),
    /// With the type as it is written.
    Cast(Box<Expression>, Ident, Scalar),
    /// The receiver comes first.
    Method(Ident, Vec<Expression>),
    /// The condition, and the two values.
    If(Box<[Expression; 3]>),
}

/// Parses the code that [`expression`](super::expression) has wrapped.
pub fn parse(wrapped: &TokenStream) -> Option<Expression> {
    let code = wrapped.clone().into_iter().last().filter(|_| all_tokens(wrapped).nth(MAX_TOKENS).is_none())?;
    whole(&as_group(code.into()))
}

/// All of `group`, as one expression.
fn whole(group: &Group) -> Option<Expression> {
    let mut input = Cursor::inside(group);
    // At the start of a block, an `if` or another block is a statement, and what follows it a new expression.
    let is_statement = input.at_word("if") || input.at_group(Delimiter::Brace);
    if is_statement { operand(&mut input) } else { binary(&mut input, 0) }.filter(|_| input.is_empty())
}

/// An expression whose operators are those from `level` on in [`OPERATORS`].
fn binary(input: &mut Cursor, level: usize) -> Option<Expression> {
    let Some(operators) = OPERATORS.get(level) else { return cast(input) };
    let mut left = binary(input, level + 1)?;
    let comes = |input: &Cursor, operator: &str| {
        input.at(operator) && !(matches!(operator, "|" | "&") && input.at(&operator.repeat(2)))
    };
    while let Some(&operator) = operators.iter().find(|operator| comes(input, operator)) {
        input.eat(operator);
        left = Expression::Binary(operator, Box::new([left, binary(input, level + 1)?]));
    }
    Some(left)
}

fn cast(input: &mut Cursor) -> Option<Expression> {
    let mut value = unary(input)?;
    while input.eat_word("as") {
        let written = input.ident()?;
        let ty = Scalar::named(&written.to_string())?;
        value = Expression::Cast(Box::new(value), written, ty);
    }
    Some(value)
}

fn unary(input: &mut Cursor) -> Option<Expression> {
    if let Some(operator) = ["-", "!"].into_iter().find(|operator| input.eat(operator)) {
        return Some(Expression::Unary(operator, Box::new(unary(input)?)));
    }
    let mut value = operand(input)?;
    while input.eat(".") {
        let (name, mut parts) = (input.ident()?, vec![value]);
        let mut args: Cursor = Cursor::inside(&input.group(Delimiter::Parenthesis)?);
        while !args.is_empty() {
            parts.push(binary(&mut args, 0).filter(|_| args.is_empty() || args.eat(","))?);
        }
        value = Expression::Method(name, parts);
    }
    Some(value)
}

fn operand(input: &mut Cursor) -> Option<Expression> {
    if input.eat_word("if") {
        let (condition, yes) = (binary(input, 0)?, whole(&input.group(Delimiter::Brace)?)?);
        let no = if input.eat_word("else") { operand(input)? } else { return None };
        return Some(Expression::If(Box::new([condition, yes, no])));
    }
    let ty = match input.peek()? {
        TokenTree::Group(_) => {
            return whole(&input.any_group().filter(|group| group.delimiter() != Delimiter::Bracket)?);
        }
        TokenTree::Ident(word) if word == "true" || word == "false" => Some(Scalar::BOOL),
        TokenTree::Literal(literal) => match syn::Lit::new(literal.clone()) {
            syn::Lit::Char(_) => Some(Scalar::CHAR),
            syn::Lit::Byte(_) => Scalar::named("u8"),
            number @ (syn::Lit::Int(_) | syn::Lit::Float(_)) if number.suffix().is_empty() => None,
            other => Some(Scalar::named(other.suffix())?),
        },
        _ => return path(input).filter(has_one_type).map(Expression::Path),
    };
    Some(Expression::Literal(input.advance()?, ty))
}

/// Whether the path has a type without the help of the code around it. `None` and a trait's constant do not.
fn has_one_type(path: &Path) -> bool {
    let is_module = |token: TokenTree| !matches!(token, TokenTree::Ident(name) if is_capitalised(&name));
    let mut tokens = Vec::from_iter(path.tokens.clone());
    tokens.pop();
    !path.is_contextual && path.last != "self" && path.last != "None" && tokens.into_iter().all(is_module)
}
