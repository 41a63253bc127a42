//! Lowering `fd!`. Each condition joined by `&&` becomes a `Goal::Test` of its own, which posts the constraint.
//!
//! `membership` lowers a condition that is one `in`. For any other, `expression` gives a formula and `posting` a test.

mod expression;
mod formula;
mod membership;
mod posting;

use proc_macro2::{Span, TokenStream};

use super::Lowering;
use crate::ir::{Goal, Term, Var};
use crate::syntax::arithmetic::Scalar;
use crate::syntax::ast;
use crate::syntax::fd::{Expression, Kind};
use crate::tokens::code;
use expression::Operands;

/// What one condition needs besides its own test. Lowering the parts of the condition adds to it.
#[derive(Default)]
struct Extras {
    /// The tests that give hidden variables their meaning. They run before the condition's own.
    definitions: Vec<Goal>,
    /// The casts among the definitions, so that a variable is cast only once.
    casts: Vec<Cast>,
    /// The variables in the condition. After it, each whose type is unsigned is kept from being negative.
    may_be_unsigned: Vec<(Var, Span)>,
}

/// `result == operand as i64`.
struct Cast {
    operand: Var,
    /// Whether the operand stands as a condition, and so must be a `bool`.
    is_condition: bool,
    result: Var,
}

impl Extras {
    /// Adds `term` to `may_be_unsigned`, if it is a variable.
    fn note_variable(&mut self, term: &Term) {
        if let &Term::Var(var, span) = term
            && self.may_be_unsigned.iter().all(|&(known, _)| known != var)
        {
            self.may_be_unsigned.push((var, span));
        }
    }
}

impl Lowering<'_> {
    pub(super) fn integer_goal(&mut self, condition: &Expression) -> Goal {
        let mut extras: Extras = Extras::default();
        let goal: Goal = match &condition.kind {
            Kind::And(parts) => Goal::All(parts.iter().map(|part| self.integer_goal(part)).collect()),
            Kind::InRange { subject, ends, is_inclusive } => self.in_range(subject, ends, *is_inclusive, &mut extras),
            Kind::InList(subject, list) if !is_few_cases(subject, list) => self.in_list(subject, list, &mut extras),
            _ => {
                let mut operands: Operands = Operands::new(&mut extras);
                let formula = self.formula(condition, &mut operands);
                self.post_with_opposite(formula, &operands, condition.span)
            }
        };
        let Extras { definitions: mut goals, may_be_unsigned, .. } = extras;
        goals.push(goal);
        // These come last, since by then the goal has often computed the variable.
        goals.extend(may_be_unsigned.into_iter().filter_map(|(var, span)| self.not_negative(var, span)));
        self.after_evaluations(|_| Goal::All(goals))
    }

    /// The test that keeps a variable from being negative, if its type may be unsigned, or a list of such integers.
    fn not_negative(&mut self, var: Var, span: Span) -> Option<Goal> {
        let written: Option<Scalar> = self.integer_type(var);
        if written.is_some_and(Scalar::is_signed) {
            return None;
        }
        let (ty, mut args): (TokenStream, Vec<Term>) = (self.declared_type(var)?, vec![Term::Var(var, span)]);
        // How many levels of lists lie around the unsigned integers. With `None`, for any other type, the test holds.
        let depth: TokenStream = if written.is_some() {
            code!(&::core::option::Option::Some(0))
        } else {
            self.constant(
                &code!(::core::option::Option<::core::primitive::u32>),
                code!(#ty.unsigned_depth()),
                &mut args,
            )
        };
        let site: TokenStream = self.site(span, &[]);
        let call = code!(__k::fd::not_negative(#depth, &mut __search.machine, &#site, __words[0]));
        let verdict = code!(__k::fd::is_not_negative(#depth, &__search.machine, __words[0]));
        Some(Goal::declaration(call, args, verdict))
    }

    /// The type of `var`, if that is written as one of Rust's integers.
    fn integer_type(&self, var: Var) -> Option<Scalar> {
        Scalar::written_as(self.scope[var].ty.as_ref()?).filter(|scalar| scalar.is_integer())
    }
}

/// Whether `subject in list` is better taken for an `||`, as `a - b in [-1, 1]` is. A variable for `a - b` would pass
/// on only its bounds.
fn is_few_cases(subject: &Expression, list: &ast::Term) -> bool {
    matches!(subject.kind, Kind::Sum(_))
        && matches!(list, ast::Term::List { items, tail: None, .. } if items.len() <= 4)
}
