//! Integer constraints, to the stored form and back. `format::FormulaNode` explains factors, sums and conditions.

use std::collections::HashMap;
use std::sync::{LazyLock, Mutex};

use super::Checked;
use super::allowance::Budget;
use super::format::{FormulaNode, StoredRule, StoredSum, Wide};
use crate::fd::parts::{Factor, Formula, INFINITY, Interval, Operator, Ranges, Rule, Sum};
use crate::term::lock;

/// Printing and comparing a formula recurse, which suits one from a program's source. This many nodes deep is about
/// half as many operators.
const MAX_DEPTH: usize = 256;
/// What a node or a coefficient takes, in the formula and in the table of known ones.
const NODE_BYTES: usize = 192;

/// The formulas that have been read. A rule holds its formula for `'static`, so each is leaked, but only once.
static KNOWN: LazyLock<Mutex<HashMap<Vec<FormulaNode>, &'static Formula>>> = LazyLock::new(Mutex::default);

/// Fails for a formula that is too deep to be read again.
pub(super) fn write(rule: &Rule) -> Checked<StoredRule> {
    let end = |value: i128| (value.abs() != INFINITY).then_some(Wide(value));
    Ok(match rule {
        Rule::In(ranges) => StoredRule::In(ranges.parts().iter().map(|part| (end(part.low), end(part.high))).collect()),
        Rule::Linear { relation, coefficients, constant } => {
            StoredRule::Linear(*relation, StoredSum::new(coefficients.iter().copied(), *constant))
        }
        Rule::Formula(formula) => {
            let mut nodes = Vec::new();
            write_formula(formula, &mut nodes);
            check_formula(&nodes)?;
            StoredRule::Formula(nodes)
        }
        Rule::Distinct => StoredRule::Distinct,
        Rule::Element => StoredRule::Element,
        Rule::Count => StoredRule::Count,
        Rule::Circuit => StoredRule::Circuit,
        Rule::Disjoint => StoredRule::Disjoint,
        Rule::Cumulative => StoredRule::Cumulative,
    })
}

fn write_formula(formula: &Formula, nodes: &mut Vec<FormulaNode>) {
    let (parts, node) = match formula {
        Formula::Compare(relation, sum) => {
            write_sum(sum, nodes);
            return nodes.push(FormulaNode::Compare(*relation));
        }
        Formula::And(parts) => (parts, FormulaNode::And(parts.len())),
        Formula::Or(parts) => (parts, FormulaNode::Or(parts.len())),
    };
    parts.iter().for_each(|part| write_formula(part, nodes));
    nodes.push(node);
}

fn write_sum(Sum(terms, constant): &Sum, nodes: &mut Vec<FormulaNode>) {
    for (_, factor) in *terms {
        let (sums, node): (&[&Sum], _) = match factor {
            Factor::Operand(at) => (&[], FormulaNode::Operand(*at)),
            Factor::Abs(sum) => (&[sum], FormulaNode::Abs),
            Factor::Square(sum) => (&[sum], FormulaNode::Square),
            Factor::Apply(Operator::Multiply, left, right) => (&[left, right], FormulaNode::Multiply),
            Factor::Apply(Operator::Divide, left, right) => (&[left, right], FormulaNode::Divide),
            Factor::Apply(Operator::Remainder, left, right) => (&[left, right], FormulaNode::Remainder),
            Factor::Apply(Operator::Min, left, right) => (&[left, right], FormulaNode::Min),
            Factor::Apply(Operator::Max, left, right) => (&[left, right], FormulaNode::Max),
            Factor::Apply(Operator::Power, left, right) => (&[left, right], FormulaNode::Power),
        };
        sums.iter().for_each(|sum| write_sum(sum, nodes));
        nodes.push(node);
    }
    nodes.push(FormulaNode::Sum(StoredSum::new(terms.iter().map(|&(coefficient, _)| coefficient), *constant)));
}

/// The rule, which is to have this many operands.
pub(super) fn read(stored: &StoredRule, operands: usize, budget: &mut Budget) -> Checked<Rule> {
    let is_missing = |node: &FormulaNode| matches!(*node, FormulaNode::Operand(at) if at >= operands);
    Ok(match stored {
        StoredRule::In(ranges) if operands == 1 => Rule::In(read_ranges(ranges)?),
        StoredRule::Linear(relation, sum) if operands == sum.coefficients.len() => {
            Rule::Linear { relation: *relation, coefficients: sum.narrowed()?, constant: sum.constant.0 }
        }
        StoredRule::Formula(nodes) if !nodes.iter().any(is_missing) => Rule::Formula(known_formula(nodes, budget)?),
        StoredRule::Distinct => Rule::Distinct,
        StoredRule::Element if operands >= 2 => Rule::Element,
        StoredRule::Count if operands >= 2 => Rule::Count,
        StoredRule::Circuit => Rule::Circuit,
        StoredRule::Disjoint if operands.is_multiple_of(2) => Rule::Disjoint,
        StoredRule::Cumulative if operands % 3 == 1 => Rule::Cumulative,
        _ => return Err(format!("the number of operands, {operands}, does not fit the rule")),
    })
}

fn read_ranges(stored: &[(Option<Wide>, Option<Wide>)]) -> Checked<Ranges> {
    let end = |end: Option<Wide>, infinity| match end {
        Some(Wide(value)) if value.abs() >= INFINITY => Err(format!("{value} is too far out for the end of a range")),
        _ => Ok(end.map_or(infinity, |end| end.0)),
    };
    let part = |&(low, high)| Ok(Interval { low: end(low, -INFINITY)?, high: end(high, INFINITY)? });
    let parts: Vec<Interval> = stored.iter().map(part).collect::<Checked<_>>()?;
    if parts.is_empty() || parts.iter().any(|part| part.is_empty()) || !parts.is_sorted_by(|a, b| a.high + 1 < b.low) {
        return Err("expected one or more ranges, none empty, in order and with gaps between them".to_owned());
    }
    Ok(parts.into_iter().collect())
}

/// The formula that `nodes` make, which is kept in [`KNOWN`]. If `budget` forbids that yet, gives an empty stand-in.
fn known_formula(nodes: &[FormulaNode], budget: &mut Budget) -> Checked<&'static Formula> {
    let mut known = lock(&KNOWN);
    if let Some(formula) = known.get(nodes) {
        return Ok(formula);
    }
    check_formula(nodes)?;
    let size = |node: &FormulaNode| if let FormulaNode::Sum(sum) = node { 1 + sum.coefficients.len() } else { 1 };
    if !budget.may_keep(NODE_BYTES * nodes.iter().map(size).sum::<usize>()) {
        return Ok(&Formula::And(&[]));
    }
    Ok(*known.entry(nodes.to_vec()).or_insert(Box::leak(Box::new(build_formula(nodes)))))
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Factor,
    Sum,
    Condition,
}

/// Checks that `nodes` make one condition. Building leaks memory, so bad input must be refused before that.
fn check_formula(nodes: &[FormulaNode]) -> Checked<()> {
    use FormulaNode as N;
    // The kind and the depth of each part that no node has taken yet.
    let mut stack: Vec<(Kind, usize)> = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let (count, takes, makes) = match node {
            N::Operand(_) => (0, Kind::Sum, Kind::Factor),
            N::Abs | N::Square => (1, Kind::Sum, Kind::Factor),
            N::Multiply | N::Divide | N::Remainder | N::Min | N::Max | N::Power => (2, Kind::Sum, Kind::Factor),
            N::Sum(sum) => (sum.narrowed()?.len(), Kind::Factor, Kind::Sum),
            N::Compare(_) => (1, Kind::Sum, Kind::Condition),
            N::And(count) | N::Or(count) => (*count, Kind::Condition, Kind::Condition),
        };
        let fits = |&start: &usize| stack[start..].iter().all(|&(kind, _)| kind == takes);
        let start = stack.len().checked_sub(count).filter(fits);
        let start = start.ok_or_else(|| format!("node {at} of the formula does not have its parts before it"))?;
        let depth = 1 + stack.drain(start..).map(|(_, depth)| depth).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(format!("the formula is more than {MAX_DEPTH} nodes deep"));
        }
        stack.push((makes, depth));
    }
    let [(Kind::Condition, _)] = stack[..] else { return Err("the formula is not one condition".to_owned()) };
    Ok(())
}

fn build_formula(nodes: &[FormulaNode]) -> Formula {
    fn pop<T>(stack: &mut Vec<T>) -> T {
        stack.pop().expect("the formula has been checked")
    }
    fn apply(operator: Operator, sums: &mut Vec<Sum>) -> Factor {
        let right = pop(sums);
        Factor::Apply(operator, pop(sums), right)
    }
    fn last<T>(stack: &mut Vec<T>, count: usize) -> impl Iterator<Item = T> {
        stack.drain(stack.len() - count..)
    }
    let (mut factors, mut sums, mut conditions) = (Vec::new(), Vec::new(), Vec::new());
    for node in nodes {
        match node {
            FormulaNode::Operand(at) => factors.push(Factor::Operand(*at)),
            FormulaNode::Abs => factors.push(Factor::Abs(pop(&mut sums))),
            FormulaNode::Square => factors.push(Factor::Square(pop(&mut sums))),
            FormulaNode::Multiply => factors.push(apply(Operator::Multiply, &mut sums)),
            FormulaNode::Divide => factors.push(apply(Operator::Divide, &mut sums)),
            FormulaNode::Remainder => factors.push(apply(Operator::Remainder, &mut sums)),
            FormulaNode::Min => factors.push(apply(Operator::Min, &mut sums)),
            FormulaNode::Max => factors.push(apply(Operator::Max, &mut sums)),
            FormulaNode::Power => factors.push(apply(Operator::Power, &mut sums)),
            FormulaNode::Sum(StoredSum { coefficients, constant }) => {
                let terms = coefficients.iter().map(|wide| wide.0 as i64).zip(last(&mut factors, coefficients.len()));
                sums.push(Sum(Box::leak(terms.collect()), constant.0));
            }
            FormulaNode::Compare(relation) => conditions.push(Formula::Compare(*relation, pop(&mut sums))),
            FormulaNode::And(count) | FormulaNode::Or(count) => {
                let parts = Box::leak(last(&mut conditions, *count).collect());
                conditions.push(if let FormulaNode::And(_) = node { Formula::And(parts) } else { Formula::Or(parts) });
            }
        }
    }
    pop(&mut conditions)
}

impl StoredSum {
    fn new(coefficients: impl Iterator<Item = i64>, constant: i128) -> Self {
        Self { coefficients: coefficients.map(|value| Wide(value.into())).collect(), constant: Wide(constant) }
    }

    /// The coefficients as the solver holds them.
    fn narrowed(&self) -> Checked<Vec<i64>> {
        let narrow =
            |&Wide(value)| i64::try_from(value).map_err(|_| format!("the coefficient {value} is not an `i64`"));
        self.coefficients.iter().map(narrow).collect()
    }
}
