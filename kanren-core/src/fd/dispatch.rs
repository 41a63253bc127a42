//! Which file does the work of each kind of propagator.

use super::linear::Linear;
use super::ordinal::post_on_values;
use super::propagator::{Kind, Propagator};
use super::rule::Rule;
use super::solver::Solver;
use super::variable::IntVar;
use super::{count, distinct, element, linear, nonlinear, pairs};
use crate::machine::{Machine, Word};

/// Narrows domains; `false` if the constraint cannot hold. With every variable fixed, it decides and finishes.
#[inline(always)]
pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    match propagator.kind() {
        Kind::Precedence => pairs::run_precedence(solver, propagator),
        Kind::Offset => pairs::run_offset(solver, propagator),
        Kind::Linear => linear::run(solver, propagator),
        Kind::Formula => nonlinear::run(solver, propagator),
        Kind::Element => element::run(solver, propagator),
        Kind::Count => count::run(solver, propagator),
        Kind::Distinct => distinct::run(solver, propagator),
    }
}

/// What a propagator stands for, and the terms that it is about.
pub(super) fn describe(machine: &mut Machine, propagator: Propagator) -> (Rule, Vec<Word>) {
    let (rule, operands) = match propagator.kind() {
        Kind::Precedence | Kind::Offset => pairs::describe(machine, propagator),
        Kind::Linear => linear::describe(machine, propagator),
        Kind::Formula => nonlinear::describe(machine, propagator),
        Kind::Element => (Rule::Element, element::operands(machine, propagator)),
        Kind::Count => (Rule::Count, count::operands(machine, propagator)),
        Kind::Distinct => (Rule::Distinct, distinct::operands(machine, propagator).collect()),
    };
    (rule, operands.into_iter().map(|operand| operand.term(machine)).collect())
}

impl Rule {
    pub(super) fn post(&self, solver: &mut Solver, operands: &[Word]) -> bool {
        match self {
            Self::In(ranges) => IntVar::of(solver, operands[0]).is_some_and(|x| x.intersect(solver, ranges.parts())),
            Self::Linear { relation, coefficients, constant } => {
                let terms = coefficients.iter().copied().zip(operands.iter().copied());
                Linear::post_terms(solver, *relation, terms, *constant)
            }
            Self::Formula(formula) => nonlinear::post(solver, formula, operands),
            Self::Distinct => distinct::post(solver, operands).is_some(),
            Self::Element => post_on_values(solver, operands.to_vec(), element::post),
            Self::Count => count::post(solver, operands),
        }
    }
}
