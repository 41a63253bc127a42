//! Fourier and Motzkin's elimination, with cases: it refutes a few linear constraints, however wide their ranges are.
//!
//! Each constraint is a *row*, a sum that is at most zero. Adding rows cancels one variable after another: `x - y + 1`
//! and `y - x + 1` add up to 2, which is not at most zero. `!=`, `||`, `abs`, `min` and `max` split into *cases*, each
//! of which must be refuted.
//!
//! What is not linear in pieces, or overflows, gives `None` and is left out. So a refutation may be missed, but is
//! always right.

use super::formula::{Factor, Formula, Operator, Relation, Sum};
use super::interval::{Interval, gcd};

pub(super) const MAX_VARIABLES: usize = 8;
/// A constraint with more cases is left out.
const MAX_CASES: usize = 16;
/// How many rows one refutation may look at.
const MAX_ROWS_SEEN: usize = 256;

/// A linear expression. As a constraint, it is at most zero.
#[derive(Clone, Copy, Default)]
pub(super) struct Row {
    coefficients: [i64; MAX_VARIABLES],
    constant: i128,
}

/// A constraint as alternatives: all the rows of some case hold.
pub(super) type Cases = Vec<Vec<Row>>;

/// The value of an expression where all the `conditions` hold. `abs(x)` has two: `x` and `-x`.
#[derive(Clone)]
struct Piece {
    value: Row,
    conditions: Vec<Row>,
}

impl Row {
    pub(super) fn constant(constant: i128) -> Self {
        Self { constant, ..Self::default() }
    }

    pub(super) fn variable(at: usize) -> Self {
        Self { coefficients: std::array::from_fn(|other| (other == at).into()), constant: 0 }
    }

    /// `self + times * other`.
    pub(super) fn plus(mut self, times: i64, other: Self) -> Option<Self> {
        for (own, added) in self.coefficients.iter_mut().zip(other.coefficients) {
            *own = own.checked_add(times.checked_mul(added)?)?;
        }
        Some(Self { constant: self.constant.checked_add(other.constant.checked_mul(times.into())?)?, ..self })
    }

    fn times(self, times: i64) -> Option<Self> {
        Self::default().plus(times, self)
    }

    fn as_constant(self) -> Option<i64> {
        self.constant.try_into().ok().filter(|_| self.coefficients == [0; MAX_VARIABLES])
    }

    /// The cases in which the expression is in `relation` to zero.
    pub(super) fn compared(self, relation: Relation) -> Option<Cases> {
        Some(match relation {
            Relation::AtMost => vec![vec![self]],
            Relation::Equals => vec![vec![self, self.times(-1)?]],
            Relation::Differs => vec![vec![Self::constant(1).plus(1, self)?], vec![Self::constant(1).plus(-1, self)?]],
        })
    }

    /// The same constraint in lowest terms, which on integers may say more.
    fn reduced(self) -> Self {
        let divisor: u64 = self.coefficients.iter().fold(0, |divisor, by| gcd(divisor, by.unsigned_abs()));
        let Ok(divisor @ 2..) = i64::try_from(divisor) else { return self };
        let (whole, rest): (i128, i128) =
            (self.constant.div_euclid(divisor.into()), self.constant.rem_euclid(divisor.into()));
        Self { coefficients: self.coefficients.map(|by| by / divisor), constant: whole + i128::from(rest > 0) }
    }

    fn decide(&self, bounds: &[Interval]) -> Option<bool> {
        let terms = self.coefficients.iter().zip(bounds).filter(|(by, _)| **by != 0);
        let add = |sum: Interval, (&by, &values): (&i64, &Interval)| sum + Interval::between(by, by) * values;
        Relation::AtMost.decide(terms.fold(Interval::point(self.constant), add))
    }
}

/// `join` of each of `left` with each of `right`, unless there are too many.
fn product<T>(left: &[T], right: &[T], join: &dyn Fn(&T, &T) -> Option<T>) -> Option<Vec<T>> {
    if left.len() * right.len() > MAX_CASES {
        return None;
    }
    let mut joined: Vec<T> = Vec::with_capacity(left.len() * right.len());
    for left in left {
        for right in right {
            joined.push(join(left, right)?);
        }
    }
    Some(joined)
}

/// The pieces of the expression that `join` makes of two others.
fn combined(left: &[Piece], right: &[Piece], join: &dyn Fn(Row, Row) -> Option<Row>) -> Option<Vec<Piece>> {
    product(left, right, &|left, right| {
        let conditions: Vec<Row> = [&left.conditions[..], &right.conditions].concat();
        Some(Piece { value: join(left.value, right.value)?, conditions })
    })
}

/// The lesser of two expressions, or for a `sign` of -1 the greater.
fn extreme(sign: i64, left: &[Piece], right: &[Piece]) -> Option<Vec<Piece>> {
    let wins = |own: &Piece, other: &Piece| {
        let is_beyond: Row = own.value.plus(-1, other.value)?.times(sign)?;
        Some(Piece { value: own.value, conditions: [&own.conditions[..], &other.conditions, &[is_beyond]].concat() })
    };
    Some([product(left, right, &wins)?, product(right, left, &wins)?].concat())
}

/// The sum as linear pieces. `operands` has a variable or a constant for each position.
fn pieces(&Sum(terms, constant): &Sum, operands: &[Row]) -> Option<Vec<Piece>> {
    let plain = |value: Row| vec![Piece { value, conditions: Vec::new() }];
    terms.iter().try_fold(plain(Row::constant(constant)), |before, (coefficient, factor)| {
        let factor: Vec<Piece> = match factor {
            Factor::Operand(at) => plain(operands[*at]),
            Factor::Abs(inner) => {
                let inner: Vec<Piece> = pieces(inner, operands)?;
                extreme(-1, &inner, &combined(&plain(Row::default()), &inner, &|zero, row| zero.plus(-1, row))?)?
            }
            Factor::Apply(operator, left, right) => {
                let (left, right): (Vec<Piece>, Vec<Piece>) = (pieces(left, operands)?, pieces(right, operands)?);
                let scaled = |row: Row, by: Row| row.times(by.as_constant()?);
                match operator {
                    Operator::Min => extreme(1, &left, &right)?,
                    Operator::Max => extreme(-1, &left, &right)?,
                    Operator::Multiply => combined(&left, &right, &|a, b| scaled(a, b).or_else(|| scaled(b, a)))?,
                    Operator::Divide | Operator::Remainder | Operator::Power => return None,
                }
            }
            Factor::Square(_) => return None,
        };
        combined(&before, &factor, &|before, factor| before.plus(*coefficient, factor))
    })
}

/// Cases that cover all the ways for `formula` to hold.
pub(super) fn cases(formula: &Formula, operands: &[Row]) -> Option<Cases> {
    let both = |left: &Cases, right: &Cases| product(left, right, &|left, right| Some([&left[..], right].concat()));
    let alternatives: Option<Vec<Cases>> = match formula {
        Formula::Compare(relation, sum) => pieces(sum, operands)?
            .into_iter()
            .map(|piece| both(&piece.value.compared(*relation)?, &vec![piece.conditions]))
            .collect(),
        Formula::Or(parts) => parts.iter().map(|part| cases(part, operands)).collect(),
        Formula::And(parts) => {
            let mut known = parts.iter().filter_map(|part| cases(part, operands));
            return known.try_fold(vec![Vec::new()], |all, part| both(&all, &part));
        }
    };
    Some(alternatives?.concat()).filter(|cases| cases.len() <= MAX_CASES)
}

/// Whether `constraints` are seen to have no solution within `bounds`, and how many rows that took.
pub(super) fn refute(constraints: Vec<Cases>, bounds: &[Interval]) -> (bool, usize) {
    let (sure, choices): (Vec<Cases>, Vec<Cases>) = constraints.into_iter().partition(|cases| cases.len() == 1);
    let mut refutation: Refutation<'_> = Refutation { bounds, rows_seen: 0 };
    (refutation.by_cases(sure.concat().concat(), &choices), refutation.rows_seen)
}

struct Refutation<'a> {
    bounds: &'a [Interval],
    rows_seen: usize,
}

impl Refutation<'_> {
    /// Whether `rows` are refuted alone, or else with each way of taking one case from each of `choices`.
    fn by_cases(&mut self, rows: Vec<Row>, choices: &[Cases]) -> bool {
        self.by_elimination(rows.clone())
            || self.rows_seen < MAX_ROWS_SEEN
                && choices.split_first().is_some_and(|(cases, later)| {
                    cases.iter().all(|case| self.by_cases([&rows[..], case].concat(), later))
                })
    }

    /// Whether `rows` are refuted. The variable whose elimination makes the fewest rows goes first.
    fn by_elimination(&mut self, mut rows: Vec<Row>) -> bool {
        loop {
            let mut open: Vec<Row> = Vec::with_capacity(rows.len());
            for row in rows.into_iter().map(Row::reduced) {
                self.rows_seen += 1;
                match row.decide(self.bounds) {
                    Some(false) => return true,
                    Some(true) => {}
                    None => open.push(row),
                }
            }
            let count = |at: usize, sign: i64| open.iter().filter(|row| row.coefficients[at].signum() == sign).count();
            let sizes = (0..self.bounds.len()).map(|at| ((count(at, 1) + 1) * (count(at, -1) + 1), at));
            match sizes.filter(|&(size, _)| size > 1).min() {
                Some((size, at)) if self.rows_seen + size < MAX_ROWS_SEEN => rows = self.without(at, open),
                _ => return false,
            }
        }
    }

    /// What follows from `rows` and the bounds of the variable `at`, and does not mention it.
    fn without(&self, at: usize, mut rows: Vec<Row>) -> Vec<Row> {
        let Interval { low, high } = self.bounds[at];
        let ends = [(low, -1), (-high, 1)].into_iter().filter(|&(end, _)| i64::try_from(end).is_ok());
        rows.extend(ends.filter_map(|(end, sign)| Row::constant(end).plus(sign, Row::variable(at))));
        let with = |sign: i64| rows.iter().filter(move |row| row.coefficients[at].signum() == sign);
        let cancel = |upper: &Row, lower: &Row| {
            upper.times(lower.coefficients[at].checked_neg()?)?.plus(upper.coefficients[at], *lower)
        };
        let mut consequences: Vec<Row> = with(0).copied().collect();
        for upper in with(1) {
            consequences.extend(with(-1).filter_map(|lower| cancel(upper, lower)));
        }
        consequences
    }
}
