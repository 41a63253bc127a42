//! Rust expressions in which the macros can see that nothing has an effect: operators and a few inherent methods, on
//! projected scalars, literals and constants.
//!
//! Each is written again with checked operations. That copy gives up, by `?`, wherever the original might panic, wrap
//! or mean something else, and the original then runs in its turn. So a wrong guess at a type costs only time.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::ToTokens;

use super::Lowering;
use super::scope::Name;
use crate::ir::{Shortcut, Term};
use crate::syntax::arithmetic::{Expression, Scalar, parse};
use crate::syntax::ast::{Path, is_same_name};
use crate::tokens::{code, inlined, local, number};

/// Past this many captures a goal takes no more for the sake of speed, so that it still fits in a step.
const MANY_CAPTURES: usize = 64;

/// Writes the checked copy of one expression. Its *operands* are `names` and then `captured`, each in a numbered local.
#[derive(Default)]
struct Translator {
    is_in_relation: bool,
    /// The names that the code sees, each with its type.
    names: Vec<(Ident, Scalar)>,
    /// The values that it takes from the Rust code around a goal macro.
    captured: Vec<(TokenStream, Scalar)>,
    may_panic: bool,
}

/// What stands in for a piece of code that is arithmetic.
pub(super) struct Arithmetic {
    pub(super) shortcut: Shortcut,
    /// The arguments to add to those of the code.
    pub(super) scalars: Vec<Term>,
    /// A `bool` for whether the code may panic on the arguments in hand, unless it never does.
    pub(super) may_panic: Option<TokenStream>,
}

impl Lowering<'_> {
    /// The arithmetic in a piece of `code`, or `None` if the code is anything else. Adds the checked copy to the setup.
    ///
    /// The piece has `count` arguments: its result, then the `names` that it sees, then any others. The scalars that
    /// the copy captures come after those.
    pub(super) fn arithmetic(
        &mut self,
        code: &TokenStream,
        names: &[Name],
        count: usize,
        is_test: bool,
    ) -> Option<Arithmetic> {
        let mut translator = Translator { is_in_relation: self.relation.is_some(), ..Translator::default() };
        for name in names {
            translator.names.push((name.token.clone(), Scalar::written_as(name.projected.as_ref()?)?));
        }
        let expression: Expression = parse(code)?;
        let ty = if is_test { Scalar::BOOL } else { translator.common_type(&[&expression]) };
        let value = translator.translate(&expression, ty)?;
        let Translator { names: typed, captured, may_panic, .. } = translator;
        if !captured.is_empty() && self.captures.len() >= MANY_CAPTURES {
            return None;
        }
        let mut reads: Vec<TokenStream> = Vec::new();
        let mut read = |written: TokenStream, ty: Scalar, argument: usize| {
            let (name, at) = (local("operand", reads.len()), number(argument));
            reads.push(code!(let #name = __k::scalar::read::<#written, #ty>(&__search.machine, __words[#at])?;));
        };
        for (at, &(_, ty)) in typed.iter().enumerate() {
            read(names[at].projected.clone()?, ty, 1 + at);
        }
        for (at, &(_, ty)) in captured.iter().enumerate() {
            read(code!(#ty), ty, count + at);
        }
        let scalars = captured.iter().map(|(path, ty)| self.capture_scalar(path, *ty)).collect();
        let (name, inlined) = (self.local("arithmetic"), inlined());
        let (ty, result, shortcut) = if is_test {
            let test: Shortcut = Shortcut::Test(code!(#name(__search, &__words)));
            (code!(::core::primitive::bool), code!(::core::option::Option::Some(#value)), test)
        } else {
            let word: TokenStream = code!(__k::scalar::Scalar::word(#value, &mut __search.machine));
            (code!(__k::Word), word, Shortcut::Value(code!(#name(__search, &__words))))
        };
        self.setup.push(code! {
            #inlined
            fn #name(__search: &mut __k::Search, __words: &[__k::Word]) -> ::core::option::Option<#ty> {
                #(#reads)* #result
            }
        });
        Some(Arithmetic { shortcut, scalars, may_panic: may_panic.then(|| code!(#name(__search, &__words).is_none())) })
    }

    fn capture_scalar(&mut self, path: &TokenStream, ty: Scalar) -> Term {
        let (var, holder) = self.capture_object("_scalar");
        self.setup.push(code!(let #holder = __k::scalar::capture::<#ty>(&#path);));
        Term::var(var)
    }
}

/// The type of a method's arguments and that of its result, where `None` is the receiver's, and whether it may panic.
type Signature = (&'static [Option<Scalar>], Option<Scalar>, bool);

fn signature(receiver: Scalar, method: &str) -> Option<Signature> {
    let (is_integer, is_signed, is_float) = (receiver.is_integer(), receiver.is_signed(), receiver.is_float());
    // Only inherent methods that take `self` by value, and those of `Ord`: no trait of the user's can come before them.
    Some(match method {
        "abs" if is_signed || is_float => (&[], None, is_signed),
        "signum" if is_signed || is_float => (&[], None, false),
        "isqrt" if is_integer => (&[], None, is_signed),
        "pow" if is_integer => (&[Some(Scalar::U32)], None, true),
        "min" | "max" => (&[None], None, false),
        "rem_euclid" | "div_euclid" if is_integer || is_float => (&[None], None, is_integer),
        "abs_diff" if is_integer => (&[None], Scalar::named(&format!("u{}", &receiver.name()[1..])), false),
        "wrapping_add" | "wrapping_sub" | "wrapping_mul" | "saturating_add" | "saturating_sub" | "saturating_mul"
            if is_integer =>
        {
            (&[None], None, false)
        }
        "count_ones" | "leading_zeros" | "trailing_zeros" if is_integer => (&[], Some(Scalar::U32), false),
        "is_positive" | "is_negative" if is_signed => (&[], Some(Scalar::BOOL), false),
        "sqrt" | "floor" | "ceil" | "round" | "trunc" | "fract" if is_float => (&[], None, false),
        "is_nan" | "is_finite" if is_float => (&[], Some(Scalar::BOOL), false),
        "is_alphabetic" | "is_alphanumeric" | "is_numeric" | "is_whitespace" | "is_lowercase" | "is_uppercase"
            if receiver == Scalar::CHAR =>
        {
            (&[], Some(Scalar::BOOL), false)
        }
        _ => return None,
    })
}

fn is_comparison(operator: &str) -> bool {
    ["==", "!=", "<", "<=", ">", ">="].contains(&operator)
}

/// What an expression shows of its type. Where two meet, the later variant wins, so `1 + x` has the type of `x`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Hint {
    /// A number without a suffix, as is `Float`.
    Integer,
    /// A Rust value, whose type the macros cannot see.
    Constant,
    Float,
    Known(Scalar),
}

impl Translator {
    /// The number and the type of the operand that `path` names, if that is among `names`.
    fn operand(&self, path: &Path) -> Option<(usize, Scalar)> {
        let at: usize = self.names.iter().position(|(known, _)| path.is_name && is_same_name(known, &path.last))?;
        self.names.get(at).map(|&(_, ty)| (at, ty))
    }

    /// The one type that all of `expressions` have.
    fn common_type(&self, expressions: &[&Expression]) -> Scalar {
        match expressions.iter().map(|expression| self.hint(expression)).max() {
            Some(Hint::Known(ty)) => ty,
            Some(Hint::Float) => Scalar::F64,
            Some(Hint::Constant) => Scalar::I64,
            _ => Scalar::I32,
        }
    }

    fn hint(&self, expression: &Expression) -> Hint {
        match expression {
            Expression::Literal(_, Some(ty)) | Expression::Cast(_, _, ty) => Hint::Known(*ty),
            Expression::Literal(token, None) if is_float_literal(token) => Hint::Float,
            Expression::Literal(..) => Hint::Integer,
            Expression::Path(path) => self.operand(path).map_or(Hint::Constant, |(_, ty)| Hint::Known(ty)),
            Expression::Binary(operator, _) if is_comparison(operator) || ["&&", "||"].contains(operator) => {
                Hint::Known(Scalar::BOOL)
            }
            Expression::Binary("<<" | ">>", sides) => self.hint(&sides[0]),
            Expression::Unary(_, inner) => self.hint(inner),
            Expression::Binary(_, sides) => self.hint(&sides[0]).max(self.hint(&sides[1])),
            Expression::If(parts) => self.hint(&parts[1]).max(self.hint(&parts[2])),
            Expression::Method(name, parts) => match self.hint(&parts[0]) {
                Hint::Known(ty) => {
                    Hint::Known(signature(ty, &name.to_string()).and_then(|(_, result, _)| result).unwrap_or(ty))
                }
                unknown => unknown,
            },
        }
    }

    /// `expression` as one of type `ty`, unless it cannot be that.
    fn translate(&mut self, expression: &Expression, ty: Scalar) -> Option<TokenStream> {
        Some(match expression {
            Expression::Literal(token, own) => {
                let fits: bool =
                    own.map_or(ty.is_number() && ty.is_float() == is_float_literal(token), |own| own == ty);
                return fits.then(|| code!(::core::convert::identity::<#ty>(#token)));
            }
            Expression::Path(path) => self.path(path, ty)?,
            Expression::Unary(operator, inner) => match (*operator, &**inner, self.translate(inner, ty)?) {
                // The sign is part of a literal, or `-128_i8` would overflow.
                ("-", Expression::Literal(token, _), _) if ty.is_signed() || ty.is_float() => {
                    code!(::core::convert::identity::<#ty>(-#token))
                }
                ("-", _, inner) if ty.is_signed() => {
                    self.may_panic = true;
                    code!(#ty::checked_neg(#inner)?)
                }
                ("-", _, inner) if ty.is_float() => code!((-#inner)),
                ("!", _, inner) if ty.is_integer() || ty == Scalar::BOOL => code!((!#inner)),
                _ => return None,
            },
            Expression::Binary(operator, sides) => self.binary(operator, sides, ty)?,
            Expression::Cast(inner, written, target) => {
                // A bare literal takes the type that it is cast to, and so has no type to cast from.
                if matches!(self.hint(inner), Hint::Integer | Hint::Float) {
                    return None;
                }
                let from: Scalar = self.common_type(&[inner]);
                let is_allowed = if *target == Scalar::CHAR {
                    from.name() == "u8"
                } else {
                    target.is_integer() || ty.is_number() && from.is_number()
                };
                let inner = self.translate(inner, from).filter(|_| *target == ty && is_allowed)?;
                code!(__k::scalar::alias::<#written, #ty>(#inner as #ty)?)
            }
            Expression::If(parts) => {
                let [test, yes, no] = &**parts;
                let test: TokenStream = self.translate(test, Scalar::BOOL)?;
                let (yes, no) = (self.translate(yes, ty)?, self.translate(no, ty)?);
                code!((if #test { #yes } else { #no }))
            }
            Expression::Method(name, parts) => {
                let Hint::Known(receiver) = self.hint(&parts[0]) else { return None };
                let (parameters, result, may_panic) = signature(receiver, &name.to_string())?;
                if !(parameters.len() + 1 == parts.len() && result.unwrap_or(receiver) == ty) {
                    return None;
                }
                let mut args: Vec<TokenStream> = vec![self.translate(&parts[0], receiver)?];
                for (part, parameter) in parts[1..].iter().zip(parameters) {
                    args.push(self.translate(part, parameter.unwrap_or(receiver))?);
                }
                let method =
                    Ident::new(&format!("{}{name}", if may_panic { "checked_" } else { "" }), Span::mixed_site());
                self.may_panic |= may_panic;
                let give_up = may_panic.then(|| code!(?));
                code!(#receiver::#method(#(#args),*) #give_up)
            }
        })
    }

    /// Any path but an operand's is a Rust value: a goal macro captures it, and a relation can name only a constant.
    fn path(&mut self, path: &Path, ty: Scalar) -> Option<TokenStream> {
        let tokens: &TokenStream = &path.tokens;
        let at: usize = match self.operand(path) {
            Some((at, own)) if own == ty => at,
            Some(_) => return None,
            None if self.is_in_relation => {
                return path.is_capitalised().then(|| code!(__k::scalar::exactly::<#ty>(&#tokens)?));
            }
            None => {
                self.captured.push((tokens.clone(), ty));
                self.names.len() + self.captured.len() - 1
            }
        };
        Some(local("operand", at).into_token_stream())
    }

    fn binary(&mut self, operator: &str, [left, right]: &[Expression; 2], ty: Scalar) -> Option<TokenStream> {
        let [left_type, right_type] = match operator {
            "<<" | ">>" => [ty, self.common_type(&[right])],
            _ if is_comparison(operator) => [self.common_type(&[left, right]); 2],
            _ => [ty; 2],
        };
        let (left, right) = (self.translate(left, left_type)?, self.translate(right, right_type)?);
        let checked =
            [("+", "add"), ("-", "sub"), ("*", "mul"), ("/", "div"), ("%", "rem"), ("<<", "shl"), (">>", "shr")];
        if let Some((_, name)) =
            checked.iter().find(|(known, _)| *known == operator && ty.is_integer() && right_type.is_integer())
        {
            let method = Ident::new(&format!("checked_{name}"), Span::mixed_site());
            let is_shift: bool = name.starts_with("sh");
            let right = if is_shift { code!(::core::convert::TryInto::try_into(#right).ok()?) } else { right };
            self.may_panic = true;
            return Some(code!(#ty::#method(#left, #right)?));
        }
        let is_total = match operator {
            "+" | "-" | "*" | "/" | "%" => ty.is_float(),
            "&" | "|" | "^" => ty.is_integer() || ty == Scalar::BOOL,
            _ => ty == Scalar::BOOL && !["<<", ">>"].contains(&operator),
        };
        let operator: TokenStream = operator.parse().ok().filter(|_| is_total)?;
        Some(code!((#left #operator #right)))
    }
}

fn is_float_literal(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Literal(literal) if matches!(syn::Lit::new(literal.clone()), syn::Lit::Float(_)))
}
