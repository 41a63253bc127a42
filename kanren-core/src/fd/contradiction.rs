//! Looking for a contradiction among the constraints nearest to a variable, when to walk its range would take long.
//!
//! Propagation calls this when bounds creep, and labelling before it goes on into a wide range. It gathers constraints
//! breadth first, and hands them to `elimination.rs`. It changes no domain, and only puts its work on the clock.

use super::elimination::{Cases, MAX_VARIABLES, Row, cases, refute};
use super::formula::Relation;
use super::interval::Interval;
use super::propagator::{Kind, Propagator};
use super::rule::Rule;
use super::variable::IntVar;
use super::{disequalities, dispatch};
use crate::machine::{Field, Machine, Word};

/// How many propagators are taken, and how many disequalities of each variable.
const NEAREST: usize = 16;

/// `false` if the constraints around `integers` cannot hold.
#[cold]
pub(super) fn may_hold_near(machine: &mut Machine, integers: &[IntVar]) -> bool {
    let mut variables: Vec<Word> = integers.iter().take(MAX_VARIABLES).map(|x| x.variable(machine)).collect();
    let (mut seen, mut constraints): (Vec<Word>, Vec<Cases>) = (Vec::new(), Vec::new());
    for at in 0..MAX_VARIABLES {
        let Some(integer) = variables.get(at).and_then(|&var| IntVar::find(machine, var)) else { continue };
        let is_new = |found: &Propagator| found.kind() <= Kind::Formula && !seen.contains(&found.word());
        let found: Vec<Propagator> = integer.propagators(machine).filter(is_new).take(NEAREST - seen.len()).collect();
        seen.extend(found.iter().map(|found| found.word()));
        let mut rules: Vec<(Rule, Vec<Word>)> = Vec::new();
        found.into_iter().for_each(|found| rules.extend(dispatch::describe(machine, found)));
        for (other, offset) in disequalities::of(machine, integer).into_iter().take(NEAREST) {
            // Each is on both its variables, so one with an earlier variable has been taken already.
            let operands: Vec<Word> = vec![variables[at], other.term(machine)];
            if !variables[..at].contains(&operands[1]) {
                rules.push((Rule::pair(Relation::Differs, offset), operands));
            }
        }
        constraints.extend(rules.iter().filter_map(|(rule, terms)| cases_of(machine, &mut variables, rule, terms)));
    }
    let bounds: Vec<Interval> = variables.iter().map(|&var| IntVar::bounds_of(machine, var)).collect();
    let (is_refuted, rows): (bool, usize) = refute(constraints, &bounds);
    machine.charge(rows) && !is_refuted
}

/// The rule as linear rows, in which a variable goes by its position in `variables`. New ones are added there. `None`
/// if there is no room for them, or the rule has no such form.
fn cases_of(machine: &Machine, variables: &mut Vec<Word>, rule: &Rule, operands: &[Word]) -> Option<Cases> {
    let known: usize = variables.len();
    let mut row = |&operand: &Word| {
        if let Some(value) = machine.as_int(operand) {
            return Some(Row::constant(value.into()));
        }
        let at: usize = variables.iter().position(|&var| var == operand).unwrap_or(variables.len());
        if at == variables.len() {
            variables.push(operand);
        }
        (at < MAX_VARIABLES).then(|| Row::variable(at))
    };
    let Some(operands) = operands.iter().map(&mut row).collect::<Option<Vec<Row>>>() else {
        variables.truncate(known);
        return None;
    };
    match rule {
        Rule::Formula(formula) => cases(formula, &operands),
        Rule::Linear { relation, coefficients, constant } => {
            let mut terms = coefficients.iter().zip(operands);
            terms.try_fold(Row::constant(*constant), |sum, (&by, operand)| sum.plus(by, operand))?.compared(*relation)
        }
        _ => None,
    }
}
