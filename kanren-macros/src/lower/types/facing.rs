//! Two static checks of a term against the one that it *faces*: its counterpart in a unification, or its parameter.
//!
//! - Rust code that gives a `Result` is a compile error unless the other side is a `Result` too, since an `Err` would
//!   pass for a term that does not match.
//! - An integer literal must fit the type that it has to unify with, so `x == 300` is a compile error for `x: u8`.

use proc_macro2::{Ident, Span, TokenStream};

use super::term_in_field;
use crate::ir::{Literal, Term, Var};
use crate::lower::Lowering;
use crate::syntax::arithmetic::{Expression, parse};
use crate::syntax::ast;
use crate::tokens::code;

impl Lowering<'_> {
    /// Notes that `var` holds the value of `code`, which must not be a `Result` unless one is asked for.
    pub(in crate::lower) fn expect_no_result(&mut self, var: Var, code: &TokenStream, span: Span) {
        let is_scalar: bool = matches!(parse(code), Some(Expression::Binary(..) | Expression::Literal(..)));
        self.scope[var].result_check = (!is_scalar).then_some(span);
    }

    /// If `term` comes from Rust code and has not been checked yet, checks that it is a `Result` only if `expected` is.
    pub(in crate::lower) fn refuse_result(&mut self, expected: Option<&TokenStream>, term: &Term) {
        let &Term::Var(var, _) = term else { return };
        let Some(span) = self.scope[var].result_check.take() else { return };
        let (expected, found) = (expected.cloned().unwrap_or_else(|| code!(__k::of::<__k::Any>())), self.kind(term));
        self.checks.push(code!(@span=> __k::parts::ask(#expected).and(#found).vet();));
    }

    /// Lets `subject` hold `Result`s if any of its `patterns` takes one apart.
    pub(in crate::lower) fn allow_results<'p>(
        &mut self,
        subject: &Term,
        mut patterns: impl Iterator<Item = &'p ast::Term>,
    ) {
        if patterns.any(has_result) {
            subject.vars().into_iter().for_each(|var| self.scope[var].result_check = None);
        }
    }

    /// Checks the corresponding parts of two terms. The range of an integer is checked only if the terms `must_unify`.
    pub(in crate::lower) fn check_facing(&mut self, left: &Term, right: &Term, must_unify: bool) {
        match (left, right) {
            (Term::List(one, ..), Term::List(other, ..)) | (Term::Tuple(one, _), Term::Tuple(other, _)) => {
                one.iter().zip(other).for_each(|(left, right)| self.check_facing(left, right, must_unify));
            }
            (Term::Data(one), Term::Data(other)) if one.constructor.path.last == other.constructor.path.last => {
                for (field, left) in &one.fields {
                    if let Some(right) = term_in_field(other, field) {
                        self.check_facing(left, right, must_unify);
                    }
                }
            }
            _ => {
                self.face(left, right, must_unify);
                self.face(right, left, must_unify);
            }
        }
    }

    /// Both checks of `term` against `other`, unless `other` is itself an unchecked value of Rust code.
    fn face(&mut self, term: &Term, other: &Term, must_unify: bool) {
        if let &Term::Var(var, _) = other {
            if self.scope[var].result_check.is_some() {
                return;
            }
            if must_unify && bits_needed(term).is_some() {
                let path: Option<&TokenStream> = self.scope[var].path.as_ref();
                let parameter = || path.map(|path| code!(__k::parts::ask(__k::parts::type_of(&#path)).parameter()));
                self.declared_type(var).or_else(parameter).iter().for_each(|ty| self.check_range(ty, term));
            }
        }
        if matches!(term, Term::Var(var, _) if self.scope[*var].result_check.is_some())
            && let Some(kind) = self.kind(other)
        {
            self.refuse_result(Some(&kind), term);
        }
    }

    /// Checks `arg` against the type that the local `ty` gets from a column of a fact relation.
    pub(in crate::lower) fn check_argument(&mut self, ty: &Ident, arg: &Term) {
        self.check(Some(code!(#ty.kind())), arg);
        self.check_range(&code!(#ty), arg);
    }

    /// If `term` is an integer literal, checks that it fits the type that the expression `ty` gives.
    pub(super) fn check_range(&mut self, ty: &TokenStream, term: &Term) {
        if let Some((bits, span)) = bits_needed(term).zip(term.span()) {
            self.checks.push(
                code!(@span=> __k::parts::ask(#ty).content().and(__k::of::<__k::parts::Literal<#bits>>()).fit();),
            );
        }
    }
}

/// For an integer literal, the `BITS` of the engine's `Holds`: the bits, beside a sign, of the narrowest type that has
/// the integer, negated if the integer is negative. So 200 gives 8, and -200 gives -15. `None` for 0 to 127, which
/// every type has.
fn bits_needed(term: &Term) -> Option<i16> {
    let (is_negative, size): (bool, u128) = match term {
        Term::Literal(Literal::Int(value), _) => (*value < 0, value.unsigned_abs().into()),
        Term::Constant(path) => path.large_integer()?,
        _ => return None,
    };
    let width: i16 = (u128::BITS - (size - u128::from(is_negative)).leading_zeros()) as i16;
    if is_negative {
        [7, 15, 31, 63, 127].into_iter().find(|&bits| bits >= width).map(|bits| -bits)
    } else {
        [7, 8, 15, 16, 31, 32, 63, 64, 127, 128].into_iter().find(|&bits| bits >= width).filter(|&bits| bits > 7)
    }
}

/// Whether `Ok` or `Err` is in `pattern`.
fn has_result(pattern: &ast::Term) -> bool {
    match pattern {
        ast::Term::Data { constructor, fields } => {
            let name: &Ident = &constructor.path.last;
            name == "Ok" || name == "Err" || fields.iter().any(|(_, field)| has_result(field))
        }
        ast::Term::List { items, .. } | ast::Term::Tuple(items, _) => items.iter().any(has_result),
        _ => false,
    }
}
