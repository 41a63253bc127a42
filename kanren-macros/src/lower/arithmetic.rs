//! Rust expressions in which the macros can see that nothing has an effect: operators and a few inherent methods, on
//! projected scalars, literals and constants.
//!
//! Each is written again with checked operations. That copy gives up, by `?`, wherever the original might panic, wrap or
//! mean something else, and the original then runs in its turn. So a wrong guess at a type costs only time.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};

use super::Lowering;
use super::scope::Name;
use crate::ir::{Shortcut, Term, Var};
use crate::syntax::arithmetic::{Expression, Scalar, parse};
use crate::syntax::ast::is_same_name;
use crate::tokens::{code, inlined, local, number};

/// Past this many captures a goal takes no more for the sake of speed, so that it still fits in a step.
const MANY_CAPTURES: usize = 64;

struct Translator<'l, 'a> {
    lowering: &'l mut Lowering<'a>,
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
    /// The arithmetic in a piece of `code` that sees `names` and has `count` arguments.
    pub(super) fn arithmetic(
        &mut self,
        code: &TokenStream,
        names: &[Name],
        count: usize,
        is_test: bool,
    ) -> Option<Arithmetic> {
        let scalar = |name: &Name| Scalar::named(&name.projected.as_ref()?.to_string());
        let typed: Vec<_> =
            names.iter().map(|name| Some((name.token.clone(), scalar(name)?))).collect::<Option<_>>()?;
        let (expression, mut translator) =
            (parse(code)?, Translator { lowering: self, names: typed, captured: Vec::new(), may_panic: false });
        let ty = if is_test { Scalar::BOOL } else { translator.settled(&[&expression]) };
        let value = translator.translate(&expression, ty)?;
        let Translator { names: typed, captured, may_panic, .. } = translator;
        if !(captured.is_empty() || self.captures.len() < MANY_CAPTURES) {
            return None;
        }
        let written = names
            .iter()
            .map(|name| name.projected.clone())
            .zip(typed)
            .zip(1..)
            .map(|((written, (_, ty)), at)| (written, ty, at));
        let taken = captured.iter().zip(count..).map(|(&(_, ty), at)| (Some(code!(#ty)), ty, at));
        let reads = written.chain(taken).enumerate().map(|(operand, (written, ty, at))| {
            let (name, at) = (local("operand", operand), number(at));
            code!(let #name = __k::scalar::read::<#written, #ty>(&__search.machine, __words[#at])?;)
        });
        let reads: TokenStream = reads.collect();
        let scalars = captured.iter().map(|(path, ty)| Term::var(self.capture_scalar(path, *ty))).collect();
        let (name, inlined) = (self.local("arithmetic"), inlined());
        let (ty, result, shortcut) = if is_test {
            let test: Shortcut = Shortcut::Test(code!(#name(__search, &__words)));
            (code!(::core::primitive::bool), code!(::core::option::Option::Some(#value)), test)
        } else {
            let word: TokenStream = code!(__k::scalar::Scalar::word(#value, &mut __search.machine));
            (code!(__k::Word), word, Shortcut::Value(code!(#name(__search, &__words))))
        };
        self.borrows.push(code! {
            #inlined
            fn #name(__search: &mut __k::Search, __words: &[__k::Word]) -> ::core::option::Option<#ty> { #reads #result }
        });
        Some(Arithmetic { shortcut, scalars, may_panic: may_panic.then(|| code!(#name(__search, &__words).is_none())) })
    }

    fn capture_scalar(&mut self, path: &TokenStream, ty: Scalar) -> Var {
        let (var, holder) = self.capture("_scalar");
        self.borrows.push(code!(let #holder = __k::scalar::capture::<#ty>(&#path);));
        var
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

/// What a literal or a constant is taken for where nothing else tells. Later ones win.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Hint {
    Integer,
    Constant,
    Float,
    Known(Scalar),
}

impl Translator<'_, '_> {
    fn operand(&self, name: &Ident) -> Option<(usize, Scalar)> {
        self.names.iter().position(|(known, _)| is_same_name(known, name)).map(|at| (at, self.names[at].1))
    }

    /// The one type that all of `expressions` have.
    fn settled(&self, expressions: &[&Expression]) -> Scalar {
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
            Expression::Path(path) => {
                self.operand(&path.last).filter(|_| path.is_name).map_or(Hint::Constant, |(_, ty)| Hint::Known(ty))
            }
            Expression::Binary(operator, _) if is_comparison(operator) || ["&&", "||"].contains(operator) => {
                Hint::Known(Scalar::BOOL)
            }
            Expression::Binary("<<" | ">>", sides) => self.hint(&sides[0]),
            Expression::Unary(_, inner) => self.hint(inner),
            Expression::Binary(_, sides) => self.hint(&sides[0]).max(self.hint(&sides[1])),
            Expression::If(parts) => self.hint(&parts[1]).max(self.hint(&parts[2])),
            Expression::Method(name, parts) => match self.hint(&parts[0]) {
                Hint::Known(ty) => {
                    Hint::Known(signature(ty, &name.to_string()).and_then(|found| found.1).unwrap_or(ty))
                }
                unknown => unknown,
            },
        }
    }

    /// `expression` as one of type `ty`, unless it cannot be that.
    fn translate(&mut self, expression: &Expression, ty: Scalar) -> Option<TokenStream> {
        let is_number = ty.is_integer() || ty.is_float();
        Some(match expression {
            Expression::Literal(token, own) => {
                let fits = own.map_or(is_number && ty.is_float() == is_float_literal(token), |own| own == ty);
                fits.then(|| code!(::core::convert::identity::<#ty>(#token)))?
            }
            Expression::Path(path) => match self.operand(&path.last).filter(|_| path.is_name) {
                Some((at, own)) => (own == ty).then(|| local("operand", at)).map(|name| code!(#name))?,
                None if self.lowering.relation.is_none() => {
                    let name = local("operand", self.names.len() + self.captured.len());
                    self.captured.push((path.tokens.clone(), ty));
                    code!(#name)
                }
                None => path
                    .is_capitalised()
                    .then_some(&path.tokens)
                    .map(|path| code!(__k::scalar::exactly::<#ty>(&#path)?))?,
            },
            Expression::Unary("-", inner)
                if matches!(**inner, Expression::Literal(..)) && (ty.is_signed() || ty.is_float()) =>
            {
                let Expression::Literal(token, _) = &**inner else { return None };
                self.translate(inner, ty).map(|_| code!(::core::convert::identity::<#ty>(-#token)))?
            }
            Expression::Unary(operator, inner) => match (*operator, self.translate(inner, ty)?) {
                ("-", inner) if ty.is_signed() => {
                    self.may_panic = true;
                    code!(#ty::checked_neg(#inner)?)
                }
                ("-", inner) if ty.is_float() => code!((-#inner)),
                ("!", inner) if ty.is_integer() || ty == Scalar::BOOL => code!((!#inner)),
                _ => return None,
            },
            Expression::Binary(operator, sides) => self.binary(operator, sides, ty)?,
            Expression::Cast(inner, written, target) => {
                // A bare literal takes the type that it is cast to, and so has no type to cast from.
                let from = Some(self.settled(&[inner]))
                    .filter(|_| !matches!(self.hint(inner), Hint::Integer | Hint::Float))?;
                let is_allowed = if *target == Scalar::CHAR {
                    from.name() == "u8"
                } else {
                    target.is_integer() || is_number && (from.is_integer() || from.is_float())
                };
                let inner = self.translate(inner, from).filter(|_| *target == ty && is_allowed)?;
                code!(__k::scalar::alias::<#written, #ty>(#inner as #ty)?)
            }
            Expression::If(parts) => {
                let (test, yes, no) = (
                    self.translate(&parts[0], Scalar::BOOL)?,
                    self.translate(&parts[1], ty)?,
                    self.translate(&parts[2], ty)?,
                );
                code!((if #test { #yes } else { #no }))
            }
            Expression::Method(name, parts) => {
                let Hint::Known(receiver) = self.hint(&parts[0]) else { return None };
                let (parameters, result, may_panic) = signature(receiver, &name.to_string())?;
                if !(parameters.len() + 1 == parts.len() && result.unwrap_or(receiver) == ty) {
                    return None;
                }
                let types = [None].iter().chain(parameters).map(|parameter| parameter.unwrap_or(receiver));
                let args: Vec<_> =
                    parts.iter().zip(types).map(|(part, ty)| self.translate(part, ty)).collect::<Option<_>>()?;
                let method =
                    Ident::new(&format!("{}{name}", if may_panic { "checked_" } else { "" }), Span::mixed_site());
                self.may_panic |= may_panic;
                let give_up = may_panic.then(|| code!(?));
                code!(#receiver::#method(#(#args),*) #give_up)
            }
        })
    }

    fn binary(&mut self, operator: &str, [left, right]: &[Expression; 2], ty: Scalar) -> Option<TokenStream> {
        let [left_type, right_type] = match operator {
            "<<" | ">>" => [ty, self.settled(&[right])],
            _ if is_comparison(operator) => [self.settled(&[left, right]); 2],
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
