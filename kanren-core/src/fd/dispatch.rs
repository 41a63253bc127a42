//! Which file runs and describes each kind of propagator, and which posts each [`Rule`].

use super::bounded::NeedsBounds;
use super::linear::Linear;
use super::ordinal::to_integers;
use super::propagator::{Kind, Propagator};
use super::rule::Rule;
use super::solver::Solver;
use super::tasks::Resource;
use super::variable::IntVar;
use super::{cardinality, circuit, count, cumulative, disjoint, distinct, element, linear, nonlinear, pairs};
use crate::machine::{Heap, Machine, Word};

/// Narrows domains; `false` if the constraint cannot hold. With every variable fixed, it decides and finishes.
#[inline(always)]
pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    match propagator.kind() {
        Kind::Precedence => pairs::run_precedence(solver, propagator),
        Kind::Offset => pairs::run_offset(solver, propagator),
        Kind::Linear => linear::run(solver, propagator),
        Kind::Formula => nonlinear::run(solver, propagator),
        Kind::Distinct => distinct::run(solver, propagator),
        _ => run_rarer(solver, propagator),
    }
}

/// Kept out of the propagation loop, which would otherwise run short of registers.
#[inline(never)]
fn run_rarer(solver: &mut Solver, propagator: Propagator) -> bool {
    match propagator.kind() {
        Kind::Element => element::run(solver, propagator),
        Kind::Count => count::run(solver, propagator),
        Kind::Cardinality => cardinality::run(solver, propagator),
        Kind::Circuit => circuit::run(solver, propagator),
        Kind::Disjoint => disjoint::run(solver, propagator),
        _ => cumulative::run(solver, propagator),
    }
}

/// The rule of a propagator and its operands. A `Cardinality` is several `fd::count`s in one, and gives their items and
/// then their totals, which cannot be posted: [`describe`] takes it apart.
pub(super) fn parts(heap: &Heap, propagator: Propagator) -> (Rule, Vec<IntVar>) {
    match propagator.kind() {
        Kind::Precedence | Kind::Offset => pairs::describe(heap, propagator),
        Kind::Linear => linear::describe(heap, propagator),
        Kind::Formula => nonlinear::describe(heap, propagator),
        Kind::Element => (Rule::Element, element::operands(heap, propagator)),
        Kind::Count => (Rule::Count, count::operands(heap, propagator)),
        Kind::Cardinality => {
            let totals = cardinality::counts(heap, propagator).map(|counted| counted.total);
            (Rule::Count, cardinality::items(heap, propagator).chain(totals).collect())
        }
        Kind::Distinct => (Rule::Distinct, distinct::operands(heap, propagator).collect()),
        Kind::Circuit => (Rule::Circuit, circuit::operands(heap, propagator)),
        Kind::Disjoint => (Rule::Disjoint, disjoint::operands(heap, propagator)),
        Kind::Cumulative => (Rule::Cumulative, propagator.body::<Resource>(heap).operands(heap)),
    }
}

/// The constraints that a propagator stands for, each with the terms that it is about.
pub(super) fn describe(machine: &mut Machine, propagator: Propagator) -> Vec<(Rule, Vec<Word>)> {
    let rules: Vec<(Rule, Vec<IntVar>)> = if propagator.kind() == Kind::Cardinality {
        let operands = |total, value| [total, value].into_iter().chain(cardinality::items(machine, propagator));
        let counts = cardinality::counts(machine, propagator);
        counts.map(|counted| (Rule::Count, operands(counted.total, counted.value).collect())).collect()
    } else {
        vec![parts(machine, propagator)]
    };
    rules.into_iter().map(|(rule, operands)| (rule, operands.iter().map(|x| x.term(machine)).collect())).collect()
}

impl Rule {
    /// `false` if the constraint cannot hold, or after raising an error.
    pub(super) fn post(&self, solver: &mut Solver, operands: &[Word]) -> bool {
        // For the constraints that an answer may not leave on an unbounded variable.
        let mut bounded = |name: &'static str, post: fn(&mut Solver, &[Word]) -> bool| {
            let holds: bool = post(solver, operands);
            NeedsBounds::note(solver, name, operands);
            holds
        };
        match self {
            Self::Count => bounded("fd::count", count::post),
            Self::Disjoint => bounded("fd::disjoint", disjoint::post),
            Self::Cumulative => bounded("fd::cumulative", cumulative::post),
            Self::Circuit => circuit::post(solver, operands),
            Self::In(ranges) => IntVar::of(solver, operands[0]).is_some_and(|x| x.intersect(solver, ranges.parts())),
            Self::Linear { relation, coefficients, constant } => {
                let terms = coefficients.iter().copied().zip(operands.iter().copied());
                Linear::post_terms(solver, *relation, terms, *constant)
            }
            Self::Formula(formula) => nonlinear::post(solver, formula, operands),
            Self::Distinct => distinct::post(solver, operands).is_some(),
            Self::Element => {
                // The value and the items may be of an enumeration.
                let mut operands: Vec<Word> = operands.to_vec();
                to_integers(solver, &mut operands[1..]) && element::post(solver, &operands)
            }
        }
    }
}
