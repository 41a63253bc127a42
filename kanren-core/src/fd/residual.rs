//! The integer constraints that are left on a variable, and their form in an answer. Each is a [`Rule`] and its
//! operands. Listing them changes no domain, and takes the machine only to make terms of large integers.

use std::fmt;

use rustc_hash::FxHashSet;

use super::formula::Relation;
use super::interval::{INFINITY, Interval};
use super::propagate::solve;
use super::propagator::Propagator;
use super::rule::Rule;
use super::variable::IntVar;
use super::{disequalities, dispatch, print};
use crate::machine::{Field, Heap, Machine, Word};
use crate::term::{Namer, Term, Var, View, sorting};

/// A constraint on integers that is left in an [`Answer`](crate::Answer), as
/// [`Constraint::Integer`](crate::Constraint).
///
/// It prints as the goal that would post it, with its variables numbered from `_0`.
///
/// ```
/// use kanren_core::{Constraint, prelude::*};
///
/// let answer = run!(|x, y| fd!(x < y)).first()?.unwrap();
/// let [Constraint::Integer(less)] = answer.constraints() else { panic!() };
/// assert_eq!(less.to_string(), "fd!(_0 < _1)");
/// assert_eq!(less.variables().count(), 2);
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Residual {
    pub(crate) rule: Rule,
    pub(crate) operands: Vec<Term>,
}

impl Residual {
    /// The variables that it is about. They need not all be in the answer's term.
    pub fn variables(&self) -> impl Iterator<Item = &Var> {
        self.operands.iter().filter_map(|operand| if let View::Var(var) = operand.view() { Some(var) } else { None })
    }

    pub(crate) fn write(&self, out: &mut dyn fmt::Write, namer: &mut Namer) -> fmt::Result {
        out.write_str(&print::rule(&self.rule, self.operands.len(), &mut |at| {
            let mut text: String = String::new();
            namer.write(&mut text, &self.operands[at]).expect("a string takes any text");
            text
        }))
    }

    /// Posts the constraint on these words for its operands.
    pub(crate) fn post(&self, machine: &mut Machine, operands: &[Word]) -> bool {
        solve(machine, |solver| self.rule.post(solver, operands))
    }

    /// The constraint in a form that does not depend on how it was posted. A linear one has its known terms in the
    /// constant, its variables in the order of their names, and for `==` and `!=` a positive first coefficient.
    pub(crate) fn normalised(mut self, namer: &mut Namer) -> Self {
        let mut number = |term: &Term| if let View::Var(var) = term.view() { Some(namer.number(var)) } else { None };
        if let Rule::Linear { relation, coefficients, constant } = &mut self.rule {
            let mut terms: Vec<(i64, Term)> = coefficients.drain(..).zip(self.operands.drain(..)).collect();
            terms.retain(|(coefficient, operand)| {
                let View::Int(value) = operand.view() else { return true };
                let sum = constant.checked_add(i128::from(*coefficient) * i128::from(value));
                sum.map(|sum| *constant = sum).is_none()
            });
            sorting::sort_by_key(&mut terms, |(_, operand)| number(operand));
            if *relation != Relation::AtMost
                && terms.first().is_some_and(|&(by, _)| by < 0)
                && terms.iter().all(|&(by, _)| by != i64::MIN)
            {
                terms.iter_mut().for_each(|(by, _)| *by = -*by);
                *constant = constant.saturating_neg();
            }
            (*coefficients, self.operands) = terms.into_iter().unzip();
        }
        self
    }
}

fn open_disequalities(heap: &Heap, integer: IntVar) -> impl Iterator<Item = (IntVar, i64)> {
    disequalities::of(heap, integer).into_iter().filter(|(other, _)| other.value(heap).is_none())
}

impl IntVar {
    /// All that is known of the variable, less the propagators that have been `seen`. The others are added to `seen`.
    pub(crate) fn rules(self, machine: &mut Machine, seen: &mut FxHashSet<Word>) -> Vec<(Rule, Vec<Word>)> {
        let (domain, mut rules) = (self.domain(machine).ranges(machine), rules_on(machine, self, seen));
        let is_constrained =
            self.propagators(machine).next().is_some() || open_disequalities(machine, self).next().is_some();
        if domain.parts() != [Interval::ALL] || !is_constrained {
            rules.push((Rule::In(domain), vec![self.variable(machine)]));
        }
        rules
    }

    /// The terms that share a constraint with it, less those of the propagators that have been `seen`.
    pub(crate) fn neighbours(self, machine: &mut Machine, seen: &mut FxHashSet<Word>) -> Vec<Word> {
        rules_on(machine, self, seen).into_iter().flat_map(|(_, operands)| operands).collect()
    }

    /// Whether it is sure to have endless values, whatever those of the other variables are.
    pub(crate) fn has_endless_values(self, machine: &mut Machine) -> bool {
        let (bounds, variable) = (self.bounds(machine), self.variable(machine));
        if bounds.is_bounded() {
            return false;
        }
        let rules = rules_on(machine, self, &mut FxHashSet::default());
        // Whether a rule lets the variable go on for ever upward, for a `sign` of 1, or else downward.
        let allows = |sign: i64, (rule, operands): &(Rule, Vec<Word>)| match rule {
            Rule::Linear { relation: Relation::AtMost, coefficients, .. } => {
                coefficients.iter().zip(operands).all(|(by, &operand)| operand != variable || by.signum() != sign)
            }
            other => matches!(other, Rule::Distinct | Rule::Linear { relation: Relation::Differs, .. }),
        };
        let may_grow = |sign: i64, end: i128| end.abs() == INFINITY && rules.iter().all(|rule| allows(sign, rule));
        may_grow(1, bounds.high) || may_grow(-1, bounds.low)
    }
}

/// The constraints between `integer` and other variables, less the propagators that have been `seen`.
fn rules_on(machine: &mut Machine, integer: IntVar, seen: &mut FxHashSet<Word>) -> Vec<(Rule, Vec<Word>)> {
    let propagators: Vec<Propagator> =
        integer.propagators(machine).filter(|&found| seen.insert(found.word())).collect();
    let mut rules: Vec<(Rule, Vec<Word>)> = Vec::new();
    for propagator in propagators {
        rules.extend(dispatch::describe(machine, propagator));
    }
    for (other, offset) in open_disequalities(machine, integer) {
        rules.push((Rule::pair(Relation::Differs, offset), vec![integer.variable(machine), other.variable(machine)]));
    }
    rules.retain(|(rule, operands)| !follows_from_bounds(machine, rule, operands));
    rules.reverse();
    rules
}

/// Whether a linear rule holds for all values within the bounds. Its propagator may not have been woken to see that.
fn follows_from_bounds(heap: &Heap, rule: &Rule, operands: &[Word]) -> bool {
    let Rule::Linear { relation, coefficients, constant } = rule else { return false };
    let term = |(&by, &operand)| Interval::between(by, by) * IntVar::bounds_of(heap, operand);
    let sum = coefficients.iter().zip(operands).map(term).fold(Interval::point(*constant), |sum, term| sum + term);
    relation.decide(sum) == Some(true)
}

impl fmt::Display for Residual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write(f, &mut Namer::default())
    }
}

impl fmt::Debug for Residual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
