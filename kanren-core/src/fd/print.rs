//! Writing a constraint as the goal that would post it, for an answer to show. A [`Factor`] is what a coefficient
//! multiplies in a sum: an operand, or an operation that is not linear.

use std::ops::Range;

use super::formula::{Factor, Formula, Operator, Relation, Sum};
use super::interval::{INFINITY, Interval};
use super::ranges::Ranges;
use super::rule::Rule;

/// A hole in a domain with up to this many values is written as that many disequalities.
const SPELLED_OUT: i128 = 3;

/// The text of a rule with `count` operands. `operand` gives the text of the one at a position, and is called in the
/// order in which they are written, so that it can number the variables.
pub(super) fn rule(rule: &Rule, count: usize, operand: &mut dyn FnMut(usize) -> String) -> String {
    Printer { operand }.rule(rule, count)
}

struct Printer<'a> {
    operand: &'a mut dyn FnMut(usize) -> String,
}

impl Printer<'_> {
    fn rule(&mut self, rule: &Rule, count: usize) -> String {
        match rule {
            Rule::Distinct => format!("fd::distinct({})", self.list(0..count)),
            Rule::Element => format!("fd::element({}, {}, {})", self.operand(0), self.list(2..count), self.operand(1)),
            Rule::Count => format!("fd::count({}, {}, {})", self.list(2..count), self.operand(1), self.operand(0)),
            Rule::Circuit => format!("fd::circuit({})", self.list(0..count)),
            Rule::Disjoint => format!("fd::disjoint({})", self.lists(2, count / 2)),
            Rule::Cumulative => format!("fd::cumulative({}, {})", self.lists(3, count / 3), self.operand(count - 1)),
            Rule::In(ranges) => format!("fd!({})", self.domain(ranges)),
            Rule::Formula(formula) => format!("fd!({})", self.formula(formula)),
            Rule::Linear { relation, coefficients, constant } => {
                let terms: Vec<_> = coefficients.iter().copied().zip((0..).map(Factor::Operand)).collect();
                format!("fd!({})", self.comparison(*relation, &terms, *constant))
            }
        }
    }

    fn joined(&mut self, count: usize, separator: &str, item: &dyn Fn(&mut Self, usize) -> String) -> String {
        (0..count).map(|at| item(self, at)).collect::<Vec<String>>().join(separator)
    }

    fn operand(&mut self, at: usize) -> String {
        (self.operand)(at)
    }

    fn list(&mut self, positions: Range<usize>) -> String {
        format!("[{}]", self.joined(positions.len(), ", ", &|this, at| this.operand(positions.start + at)))
    }

    /// The first operands, as `count` lists of this `length`.
    fn lists(&mut self, count: usize, length: usize) -> String {
        self.joined(count, ", ", &|this, at| this.list(at * length..(at + 1) * length))
    }

    fn domain(&mut self, ranges: &Ranges) -> String {
        let parts: &[Interval] = ranges.parts();
        let holes = parts.windows(2).map(|pair| pair[0].high + 1..pair[1].low);
        if holes.clone().any(|hole| hole.end - hole.start > SPELLED_OUT) {
            return self.joined(parts.len(), " || ", &|this, at| this.interval(parts[at]));
        }
        let mut conditions: Vec<String> = Vec::new();
        if ranges.bounds() != Interval::ALL || parts.len() == 1 {
            conditions.push(self.interval(ranges.bounds()));
        }
        for value in holes.flatten() {
            conditions.push(format!("{} != {value}", self.operand(0)));
        }
        conditions.join(" && ")
    }

    fn interval(&mut self, Interval { low, high }: Interval) -> String {
        let x: String = self.operand(0);
        match (low == -INFINITY, high == INFINITY) {
            (true, true) => format!("{x} in .."),
            (true, false) => format!("{x} <= {high}"),
            (false, true) => format!("{x} >= {low}"),
            (false, false) if low == high => format!("{x} == {low}"),
            (false, false) => format!("{x} in {low}..={high}"),
        }
    }

    fn formula(&mut self, formula: &Formula) -> String {
        match formula {
            Formula::Compare(relation, Sum(terms, constant)) => self.comparison(*relation, terms, *constant),
            Formula::Or(parts) => self.joined(parts.len(), " || ", &|this, at| this.formula(&parts[at])),
            Formula::And(parts) => self.joined(parts.len(), " && ", &|this, at| match &parts[at] {
                part @ Formula::Or(_) => format!("({})", this.formula(part)),
                part => this.formula(part),
            }),
        }
    }

    /// Puts each term on the side where it is positive: `x - y + 1 <= 0` is `x < y`, and `-y + 3 <= 0` is `y >= 3`.
    fn comparison(&mut self, relation: Relation, terms: &[(i64, Factor)], mut constant: i128) -> String {
        let (mut left, mut right) = (Vec::new(), Vec::new());
        for (coefficient, factor) in terms {
            let side = if *coefficient >= 0 { &mut left } else { &mut right };
            side.push((i128::from(*coefficient).abs(), factor));
        }
        let is_strict = relation == Relation::AtMost && constant == 1;
        constant -= i128::from(is_strict);
        let is_mirrored = left.is_empty();
        if is_mirrored {
            (left, right, constant) = (right, left, -constant);
        }
        let symbol = match relation {
            Relation::Equals => "==",
            Relation::Differs => "!=",
            Relation::AtMost if is_mirrored && is_strict => ">",
            Relation::AtMost if is_mirrored => ">=",
            Relation::AtMost if is_strict => "<",
            Relation::AtMost => "<=",
        };
        let on_left = if constant > 0 && !right.is_empty() { constant } else { 0 };
        format!("{} {symbol} {}", self.sum(&left, on_left), self.sum(&right, on_left - constant))
    }

    fn sum(&mut self, terms: &[(i128, &Factor)], constant: i128) -> String {
        let mut text: String = String::new();
        for (at, &(coefficient, factor)) in terms.iter().enumerate() {
            text += match (at, coefficient) {
                (0, 0..) => "",
                (0, _) => "-",
                (_, 0..) => " + ",
                _ => " - ",
            };
            text += &match coefficient.abs() {
                1 => self.factor(factor),
                size => format!("{size} * {}", self.tight_factor(factor)),
            };
        }
        match constant {
            _ if terms.is_empty() => constant.to_string(),
            0 => text,
            _ => format!("{text} {} {}", if constant < 0 { '-' } else { '+' }, constant.unsigned_abs()),
        }
    }

    fn plain_sum(&mut self, Sum(terms, constant): &Sum) -> String {
        let terms: Vec<_> = terms.iter().map(|(coefficient, factor)| (i128::from(*coefficient), factor)).collect();
        self.sum(&terms, *constant)
    }

    /// A sum beside `*`, `/` or `%`, in brackets if it needs them there.
    fn tight_sum(&mut self, sum: &Sum) -> String {
        match sum {
            Sum([], _) => self.plain_sum(sum),
            Sum([(1, factor)], 0) => self.tight_factor(factor),
            _ => format!("({})", self.plain_sum(sum)),
        }
    }

    fn tight_factor(&mut self, factor: &Factor) -> String {
        match factor {
            Factor::Operand(_)
            | Factor::Abs(_)
            | Factor::Apply(Operator::Min | Operator::Max | Operator::Power, ..) => self.factor(factor),
            _ => format!("({})", self.factor(factor)),
        }
    }

    fn factor(&mut self, factor: &Factor) -> String {
        match factor {
            Factor::Operand(at) => self.operand(*at),
            Factor::Abs(sum) => format!("abs({})", self.plain_sum(sum)),
            Factor::Square(sum) => format!("{} * {}", self.tight_sum(sum), self.tight_sum(sum)),
            Factor::Apply(operator, left, right) => match operator {
                Operator::Min => format!("min({}, {})", self.plain_sum(left), self.plain_sum(right)),
                Operator::Max => format!("max({}, {})", self.plain_sum(left), self.plain_sum(right)),
                Operator::Multiply => format!("{} * {}", self.tight_sum(left), self.tight_sum(right)),
                Operator::Divide => format!("{} / {}", self.tight_sum(left), self.tight_sum(right)),
                Operator::Remainder => format!("{} % {}", self.tight_sum(left), self.tight_sum(right)),
                Operator::Power if matches!(left, Sum([(1, Factor::Operand(_))], 0)) => {
                    format!("{}.pow({})", self.plain_sum(left), self.plain_sum(right))
                }
                Operator::Power => format!("({}).pow({})", self.plain_sum(left), self.plain_sum(right)),
            },
        }
    }
}
