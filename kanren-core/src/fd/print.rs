//! Writing a constraint as the goal that would post it.

use std::fmt::{Result, Write};

use super::formula::{Factor, Formula, Operator, Relation, Sum};
use super::interval::{INFINITY, Interval};
use super::ranges::Ranges;
use super::rule::Rule;

/// Writes the operand at a position.
type Operand<'a> = dyn FnMut(&mut dyn Write, usize) -> Result + 'a;

/// A gap in a domain with up to this many values is written as that many disequalities.
const SPELLED_OUT: i128 = 3;

pub(super) fn rule(out: &mut dyn Write, rule: &Rule, count: usize, operand: &mut Operand<'_>) -> Result {
    let mut printer = Printer { out, operand };
    match rule {
        Rule::Distinct => printer.between("fd::distinct(", |this| this.lists(1, count), ")"),
        Rule::Element => {
            printer.between("fd::element(", |this| this.operand(0), ", [")?;
            printer.operands(2..count)?;
            printer.between("], ", |this| this.operand(1), ")")
        }
        Rule::Count => {
            printer.between("fd::count([", |this| this.operands(2..count), "], ")?;
            printer.between("", |this| this.joined([1, 0], ", ", Printer::operand), ")")
        }
        Rule::Circuit => printer.between("fd::circuit(", |this| this.lists(1, count), ")"),
        Rule::Disjoint => printer.between("fd::disjoint(", |this| this.lists(2, count / 2), ")"),
        Rule::Cumulative => {
            printer.between("fd::cumulative(", |this| this.lists(3, count / 3), ", ")?;
            printer.between("", |this| this.operand(count - 1), ")")
        }
        Rule::In(ranges) => printer.between("fd!(", |this| this.domain(ranges), ")"),
        Rule::Formula(formula) => printer.between("fd!(", |this| this.formula(formula), ")"),
        Rule::Linear { relation, coefficients, constant } => {
            let terms: Vec<_> = coefficients.iter().copied().zip((0..).map(Factor::Operand)).collect();
            printer.between("fd!(", |this| this.comparison(*relation, &terms, *constant), ")")
        }
    }
}

struct Printer<'a, 'b> {
    out: &'a mut dyn Write,
    operand: &'a mut Operand<'b>,
}

impl Printer<'_, '_> {
    fn between(&mut self, before: &str, inside: impl FnOnce(&mut Self) -> Result, after: &str) -> Result {
        self.out.write_str(before)?;
        inside(self)?;
        self.out.write_str(after)
    }

    fn joined<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut write: impl FnMut(&mut Self, T) -> Result,
    ) -> Result {
        let mut items = items.into_iter().enumerate();
        items
            .try_for_each(|(at, item)| self.between(if at == 0 { "" } else { separator }, |this| write(this, item), ""))
    }

    fn operand(&mut self, at: usize) -> Result {
        (self.operand)(self.out, at)
    }

    fn operands(&mut self, positions: std::ops::Range<usize>) -> Result {
        self.joined(positions, ", ", Self::operand)
    }

    /// Writes the first operands as `count` lists of this `length`.
    fn lists(&mut self, count: usize, length: usize) -> Result {
        self.joined(0..count, ", ", |this, at| {
            this.between("[", |this| this.operands(at * length..(at + 1) * length), "]")
        })
    }

    fn domain(&mut self, ranges: &Ranges) -> Result {
        let gaps = ranges.parts().windows(2).map(|pair| pair[0].high + 1..pair[1].low);
        if gaps.clone().any(|gap| gap.end - gap.start > SPELLED_OUT) {
            return self.joined(ranges.parts(), " || ", |this, &part| this.interval(part));
        }
        let bounds = Some(ranges.bounds()).filter(|&bounds| bounds != Interval::ALL || ranges.parts().len() == 1);
        if let Some(bounds) = bounds {
            self.interval(bounds)?;
            self.out.write_str(if ranges.parts().len() > 1 { " && " } else { "" })?;
        }
        self.joined(gaps.flatten(), " && ", |this, value| {
            this.operand(0).and_then(|()| write!(this.out, " != {value}"))
        })
    }

    fn interval(&mut self, Interval { low, high }: Interval) -> Result {
        self.operand(0)?;
        match (low == -INFINITY, high == INFINITY) {
            (true, true) => write!(self.out, " in .."),
            (true, false) => write!(self.out, " <= {high}"),
            (false, true) => write!(self.out, " >= {low}"),
            (false, false) if low == high => write!(self.out, " == {low}"),
            (false, false) => write!(self.out, " in {low}..={high}"),
        }
    }

    fn formula(&mut self, formula: &Formula) -> Result {
        match formula {
            Formula::Compare(relation, sum) => self.comparison(*relation, sum.0, sum.1),
            Formula::Or(parts) => self.joined(*parts, " || ", Self::formula),
            Formula::And(parts) => self.joined(*parts, " && ", |this, part| match part {
                Formula::Or(_) => this.between("(", |this| this.formula(part), ")"),
                _ => this.formula(part),
            }),
        }
    }

    /// Puts each term on the side where it is positive.
    fn comparison(&mut self, relation: Relation, terms: &[(i64, Factor)], mut constant: i128) -> Result {
        let side = |sign: i128| -> Vec<(i128, &Factor)> {
            let signed = terms.iter().map(|(coefficient, factor)| (sign * i128::from(*coefficient), factor));
            signed.filter(|term| term.0 > 0 || term.0 == 0 && sign > 0).collect()
        };
        let (mut left, mut right) = (side(1), side(-1));
        let is_strict = relation == Relation::AtMost && constant == 1;
        constant -= i128::from(is_strict);
        let is_mirrored = left.is_empty();
        if is_mirrored {
            (left, right, constant) = (right, left, -constant);
        }
        let symbol = match relation {
            Relation::Equals => " == ",
            Relation::Differs => " != ",
            Relation::AtMost => [[" <= ", " < "], [" >= ", " > "]][usize::from(is_mirrored)][usize::from(is_strict)],
        };
        let on_left = if constant > 0 && !right.is_empty() { constant } else { 0 };
        self.sum(&left, on_left)?;
        self.out.write_str(symbol)?;
        self.sum(&right, on_left - constant)
    }

    fn sum(&mut self, terms: &[(i128, &Factor)], constant: i128) -> Result {
        for (at, &(coefficient, factor)) in terms.iter().enumerate() {
            self.out.write_str([["", "-"], [" + ", " - "]][usize::from(at > 0)][usize::from(coefficient < 0)])?;
            if coefficient.abs() == 1 {
                self.factor(factor)?;
            } else {
                write!(self.out, "{} * ", coefficient.abs())?;
                self.tight_factor(factor)?;
            }
        }
        match constant {
            _ if terms.is_empty() => write!(self.out, "{constant}"),
            0 => Ok(()),
            _ => write!(self.out, " {} {}", if constant < 0 { '-' } else { '+' }, constant.unsigned_abs()),
        }
    }

    fn plain_sum(&mut self, sum: &Sum) -> Result {
        let terms: Vec<_> = sum.0.iter().map(|(coefficient, factor)| (i128::from(*coefficient), factor)).collect();
        self.sum(&terms, sum.1)
    }

    /// A sum beside `*`, `/` or `%`.
    fn tight_sum(&mut self, sum: &Sum) -> Result {
        match sum {
            Sum([], _) => self.plain_sum(sum),
            Sum([(1, factor)], 0) => self.tight_factor(factor),
            _ => self.between("(", |this| this.plain_sum(sum), ")"),
        }
    }

    fn tight_factor(&mut self, factor: &Factor) -> Result {
        match factor {
            Factor::Operand(_)
            | Factor::Abs(_)
            | Factor::Apply(Operator::Min | Operator::Max | Operator::Power, ..) => self.factor(factor),
            _ => self.between("(", |this| this.factor(factor), ")"),
        }
    }

    fn factor(&mut self, factor: &Factor) -> Result {
        match factor {
            Factor::Operand(at) => self.operand(*at),
            Factor::Abs(sum) => self.between("abs(", |this| this.plain_sum(sum), ")"),
            Factor::Square(sum) => self.joined([sum, sum], " * ", Self::tight_sum),
            Factor::Apply(operator, left, right) => {
                let mut call = |name| self.between(name, |this| this.joined([left, right], ", ", Self::plain_sum), ")");
                match operator {
                    Operator::Min => call("min("),
                    Operator::Max => call("max("),
                    Operator::Multiply => self.joined([left, right], " * ", Self::tight_sum),
                    Operator::Divide => self.joined([left, right], " / ", Self::tight_sum),
                    Operator::Remainder => self.joined([left, right], " % ", Self::tight_sum),
                    Operator::Power => {
                        let is_name: bool = matches!(left, Sum([(1, Factor::Operand(_))], 0));
                        let [open, close] = if is_name { ["", ""] } else { ["(", ")"] };
                        self.between(open, |this| this.plain_sum(left), close)?;
                        self.between(".pow(", |this| this.plain_sum(right), ")")
                    }
                }
            }
        }
    }
}
