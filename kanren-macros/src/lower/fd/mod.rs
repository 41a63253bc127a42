//! Lowering `fd!`. Each condition joined by `&&` becomes a test of its own, which posts it.

mod expression;
mod formula;
mod membership;
mod posting;

use proc_macro2::Span;

use super::Lowering;
use crate::ir::{Goal, Var};
use crate::syntax::ast;
use crate::syntax::fd::{Expression, Kind};
use expression::Operands;

/// What one condition needs besides its own test.
#[derive(Default)]
struct Auxiliaries {
    /// The tests that give its hidden variables their meaning.
    goals: Vec<Goal>,
    /// Each variable that has been cast, whether as a condition, and the hidden variable for the result.
    casts: Vec<(Var, bool, Var)>,
    /// The user's variables in it.
    variables: Vec<(Var, Span)>,
}

impl Lowering<'_> {
    pub(super) fn integer_goal(&mut self, condition: &Expression) -> Goal {
        let mut auxiliaries: Auxiliaries = Auxiliaries::default();
        let goal: Goal = match &condition.kind {
            Kind::And(parts) => Goal::All(parts.iter().map(|part| self.integer_goal(part)).collect()),
            Kind::InRange { subject, ends, is_inclusive } => {
                self.in_range(subject, ends, *is_inclusive, &mut auxiliaries)
            }
            Kind::InList(subject, list) if !is_few_cases(subject, list) => {
                self.in_list(subject, list, &mut auxiliaries)
            }
            _ => {
                let mut operands: Operands = Operands::new(&mut auxiliaries);
                let formula = self.formula(condition, &mut operands);
                self.post_with_opposite(formula, &operands, condition.span)
            }
        };
        let Auxiliaries { mut goals, variables, .. } = auxiliaries;
        goals.push(goal);
        // These come last, since by then the goal has often computed the variable.
        goals.extend(variables.into_iter().filter_map(|(var, span)| self.not_negative(var, span)));
        self.after_evaluations(|_| Goal::All(goals))
    }
}

/// Whether `subject in list` is better taken for an `||`, as `a - b in [-1, 1]` is. A variable for `a - b` would pass on only
/// its bounds.
fn is_few_cases(subject: &Expression, list: &ast::Term) -> bool {
    matches!(subject.kind, Kind::Sum(_))
        && matches!(list, ast::Term::List { items, tail: None, .. } if items.len() <= 4)
}
