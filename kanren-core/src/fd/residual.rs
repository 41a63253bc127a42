//! The integer constraints that are left on a term's variables, copied out of a branch.

use std::fmt;

use rustc_hash::FxHashSet;

use super::agenda::solve;
use super::formula::Relation;
use super::interval::Interval;
use super::label::Variables;
use super::pending::Pending;
use super::propagator::Propagator;
use super::rule::Rule;
use super::unknown::Unknown;
use super::{gaps, leftovers, print};
use crate::machine::{Exporter, Machine, Watch, Word};
use crate::term::{ErrorKind, Namer, Term, Var, View};

/// A constraint on integers that is left in an [`Answer`](crate::Answer), as [`Constraint::Integer`](crate::Constraint).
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
        print::rule(out, &self.rule, self.operands.len(), &mut |out, at| namer.write(out, &self.operands[at]))
    }

    /// Posts the constraint on the words that `import` gives for its terms.
    pub(crate) fn post(
        &self,
        machine: &mut Machine,
        mut import: impl FnMut(&mut Machine, &Term) -> Option<Word>,
    ) -> bool {
        let operands: Option<Vec<Word>> = self.operands.iter().map(|operand| import(machine, operand)).collect();
        operands.is_some_and(|operands| solve(machine, |machine| self.rule.post(machine, &operands)))
    }

    /// The constraints on the variables that `exporter` has met, in canonical order. It meets the variables that they
    /// connect to as well. `None` after raising an error.
    #[inline]
    pub(crate) fn all(machine: &mut Machine, exporter: &mut Exporter) -> Option<Vec<Self>> {
        let is_watched = |&(var, _): &(Word, _)| machine.watchers(var).any(|watcher| watcher.watch == Watch::Integer);
        if machine.get(machine.integers) == Word::NIL && !exporter.variables.iter().any(is_watched) {
            return Some(Vec::new());
        }
        Self::collect(machine, exporter)
    }

    fn collect(machine: &mut Machine, exporter: &mut Exporter) -> Option<Vec<Self>> {
        if leftovers::shows_all(machine) {
            for unknown in Variables::of_branch(machine).integers {
                exporter.export(machine, unknown.variable(machine))?;
            }
        }
        let (mut found, mut propagators, mut at) = (Vec::new(), FxHashSet::default(), 0);
        while let Some(&(var, _)) = exporter.variables.get(at) {
            at += 1;
            for watcher in machine.watchers(var).collect::<Vec<_>>() {
                let first = machine.walk(watcher.words[0]);
                if watcher.watch == Watch::Integer && first == Word::NIL {
                    let why = "so it cannot be copied; give the list its length first";
                    let error = Pending(watcher.words[1]).stuck(machine, ErrorKind::Unsupported, why);
                    return machine.or_raise(Err(error));
                }
                // A variable with few values cannot always be chosen to satisfy a disequality, so it has to be shown.
                if watcher.watch == Watch::Disequality
                    && first.is_var()
                    && Unknown::find(machine, first).is_some_and(|other| other.is_bounded(machine))
                {
                    exporter.export(machine, first)?;
                }
            }
            let Some(unknown) = Unknown::find(machine, var) else { continue };
            let (domain, mut rules) =
                (unknown.domain(machine).ranges(machine), rules_on(machine, unknown, &mut propagators));
            if domain.parts() != [Interval::ALL] || !is_constrained(machine, unknown) {
                rules.push((Rule::In(domain), vec![var]));
            }
            for (rule, operands) in rules {
                exporter.bytes += size_of::<Self>() + size_of::<Term>() * operands.len();
                let operands =
                    operands.into_iter().map(|word| exporter.export(machine, word)).collect::<Option<_>>()?;
                found.push(Self { rule, operands });
            }
            machine.charge(64).then_some(())?;
        }
        let mut namer = Namer::default();
        exporter.variables.iter().for_each(|(_, var)| _ = namer.number(var));
        let mut keyed: Vec<_> = found.into_iter().map(|residual| residual.normalised(&mut namer)).collect();
        keyed.sort_by(|a, b| a.0.cmp(&b.0));
        keyed.dedup_by(|a, b| a.0 == b.0);
        Some(keyed.into_iter().map(|(_, residual)| residual).collect())
    }

    /// The constraint in a form that does not depend on how it was posted, after a key to sort it by.
    fn normalised(mut self, namer: &mut Namer) -> ((bool, Vec<usize>, String), Self) {
        let mut number = |term: &Term| if let View::Var(var) = term.view() { Some(namer.number(var)) } else { None };
        if let Rule::Linear { relation, coefficients, constant } = &mut self.rule {
            let mut terms: Vec<(i64, Term)> = coefficients.drain(..).zip(self.operands.drain(..)).collect();
            terms.retain(|(coefficient, operand)| {
                let View::Int(value) = operand.view() else { return true };
                let sum = constant.checked_add(i128::from(*coefficient) * i128::from(value));
                sum.map(|sum| *constant = sum).is_none()
            });
            terms.sort_by_key(|(_, operand)| number(operand));
            if *relation != Relation::AtMost
                && terms.first().is_some_and(|first| first.0 < 0)
                && terms.iter().all(|term| term.0 != i64::MIN)
            {
                terms.iter_mut().for_each(|term| term.0 = -term.0);
                *constant = constant.saturating_neg();
            }
            (*coefficients, self.operands) = terms.into_iter().unzip();
        }
        let (numbers, mut text) = (self.operands.iter().filter_map(number).collect(), String::new());
        self.write(&mut text, namer).expect("a string takes any text");
        ((!matches!(self.rule, Rule::In(_)), numbers, text), self)
    }
}

fn open_gaps(machine: &Machine, unknown: Unknown) -> impl Iterator<Item = (Unknown, i64)> {
    gaps::of(machine, unknown).into_iter().filter(|(other, _)| other.value(machine).is_none())
}

fn is_constrained(machine: &Machine, unknown: Unknown) -> bool {
    unknown.propagators(machine).next().is_some() || open_gaps(machine, unknown).next().is_some()
}

/// The constraints between `unknown` and other variables, less the propagators that have been `seen`.
pub(super) fn rules_on(
    machine: &mut Machine,
    unknown: Unknown,
    seen: &mut FxHashSet<Propagator>,
) -> Vec<(Rule, Vec<Word>)> {
    let propagators: Vec<Propagator> = unknown.propagators(machine).filter(|&found| seen.insert(found)).collect();
    let mut rules: Vec<_> = propagators.into_iter().map(|propagator| propagator.describe(machine)).collect();
    rules.extend(open_gaps(machine, unknown).map(|(other, offset)| {
        (Rule::pair(Relation::Differs, offset), vec![unknown.variable(machine), other.variable(machine)])
    }));
    rules.retain(|(rule, operands)| !follows_from_bounds(machine, rule, operands));
    rules.reverse();
    rules
}

/// A propagator is not woken by every change that leaves it nothing to say.
fn follows_from_bounds(machine: &Machine, rule: &Rule, operands: &[Word]) -> bool {
    let Rule::Linear { relation, coefficients, constant } = rule else { return false };
    let term = |(&by, &operand)| Interval::between(by, by) * Unknown::bounds_of(machine, operand);
    let sum = coefficients.iter().zip(operands).map(term).fold(Interval::point(*constant), |sum, term| sum + term);
    relation.verdict(sum) == Some(true)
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
