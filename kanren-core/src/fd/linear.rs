//! `a * x + b * y + ... + c` compared with zero: one propagator for any number of terms.

use super::formula::Relation;
use super::interval::{INFINITY, Interval};
use super::propagator::{Kind, Propagator, event};
use super::rule::Rule;
use super::unknown::{Unknown, links, next_link, overflow};
use crate::machine::{Machine, Word};

/// A term's bound beyond this is rounded outward, so that sums of bounds cannot overflow.
const HUGE: i128 = 1 << 96;
/// A sum with more slack than this is worth a test of divisibility, which bounds would take long to stand in for.
const WIDE: i128 = 1 << 10;

/// A linear expression being put together.
#[derive(Default)]
pub(super) struct Linear {
    /// Unbound variables with their coefficients.
    pub(super) terms: Vec<(i64, Word)>,
    pub(super) constant: i128,
}

impl Linear {
    /// Posts `coefficient * operand + ... + constant` in `relation` to zero.
    pub(super) fn post_terms(
        machine: &mut Machine,
        relation: Relation,
        terms: impl IntoIterator<Item = (i64, Word)>,
        constant: i128,
    ) -> bool {
        let mut linear = Self { terms: Vec::new(), constant };
        for (coefficient, operand) in terms {
            let operand = machine.walk(operand);
            if operand.is_var() {
                linear.terms.push((coefficient, operand));
                continue;
            }
            let Some(value) = machine.as_int(operand) else { return false };
            let Some(sum) = linear.constant.checked_add(i128::from(coefficient) * i128::from(value)) else {
                return machine.raise(overflow());
            };
            linear.constant = sum;
        }
        linear.post(machine, relation)
    }

    /// Posts the expression in `relation` to zero, in the simplest form that it has.
    pub(super) fn post(mut self, machine: &mut Machine, relation: Relation) -> bool {
        if self.constant.unsigned_abs() >= INFINITY.unsigned_abs() {
            return machine.raise(overflow());
        }
        if let ([(coefficient @ (1 | -1), var)], Relation::Equals) = (&self.terms[..], relation)
            && let Ok(value) = i64::try_from(-self.constant * i128::from(*coefficient))
        {
            let value = machine.int(value);
            return machine.unify(*var, value);
        }
        for (_, operand) in &mut self.terms {
            let Some(unknown) = Unknown::of(machine, *operand) else { return false };
            *operand = unknown.0;
        }
        self.combine_repeats();
        if let Some(holds) = self.reduce(relation) {
            return holds;
        }
        match (&self.terms[..], i32::try_from(self.constant)) {
            (&[(sign @ (1 | -1), x)], _) => post_single(machine, relation, sign, Unknown(x), self.constant),
            (&[(1, x), (-1, y)] | &[(-1, y), (1, x)], Ok(offset)) => {
                super::pairs::post(machine, relation, Unknown(x), Unknown(y), offset)
            }
            _ => self.install(machine, relation),
        }
    }

    fn combine_repeats(&mut self) {
        let absorbs = |kept: &mut (i64, Word), repeat: (i64, Word)| {
            let sum = kept.0.checked_add(repeat.0).filter(|_| kept.1 == repeat.1);
            sum.map(|sum| kept.0 = sum).is_some()
        };
        // The order of terms decides how far one run gets, so it must not depend on where records lie in the heap.
        let mut first_places = rustc_hash::FxHashMap::default();
        for at in 0..self.terms.len() {
            let term = self.terms[at];
            let first = if self.terms.len() <= 16 {
                self.terms.iter().position(|other| other.1 == term.1).unwrap_or(at)
            } else {
                *first_places.entry(term.1).or_insert(at)
            };
            if first != at && absorbs(&mut self.terms[first], term) {
                self.terms[at].0 = 0;
            }
        }
        self.terms.retain(|term| term.0 != 0);
    }

    /// Divides by the coefficients' common divisor, and gives the verdict if that settles it.
    fn reduce(&mut self, relation: Relation) -> Option<bool> {
        let divisor = i128::from(self.terms.iter().fold(0, |divisor, term| gcd(divisor, term.0.unsigned_abs())));
        if divisor <= 1 {
            return (divisor == 0).then(|| relation.holds(self.constant));
        }
        if relation != Relation::AtMost && self.constant % divisor != 0 {
            return Some(relation == Relation::Differs);
        }
        self.terms.iter_mut().for_each(|term| term.0 = (i128::from(term.0) / divisor) as i64);
        self.constant = -(-self.constant).div_euclid(divisor);
        None
    }

    /// The fields are the relation, a chain of `(coefficient, unknown, next)`, and the constant's halves.
    fn install(self, machine: &mut Machine, relation: Relation) -> bool {
        let chain = self.terms.iter().rev().fold(Word::NIL, |next, &(coefficient, unknown)| {
            let coefficient = machine.int(coefficient);
            machine.tuple([coefficient, unknown, next])
        });
        let [high, low] = [self.constant >> 56, self.constant & ((1 << 56) - 1)];
        let [top, high, low] = [high >> 56, high & ((1 << 56) - 1), low].map(|part| Word::small(part as i64));
        let fields = [Word::small(relation as i64), chain, top, high, low];
        let propagator = Propagator::new(machine, Kind::Linear, Word::NIL, fields);
        for (coefficient, unknown) in self.terms {
            let events = match relation {
                Relation::Equals => event::BOUNDS,
                Relation::AtMost if coefficient > 0 => event::LOW,
                Relation::AtMost => event::HIGH,
                Relation::Differs => event::FIXED,
            };
            Unknown(unknown).subscribe(machine, propagator, events);
        }
        true
    }
}

/// `sign * x + constant` in `relation` to zero.
pub(super) fn post_single(machine: &mut Machine, relation: Relation, sign: i64, x: Unknown, constant: i128) -> bool {
    let root = if sign > 0 { -constant } else { constant };
    match relation {
        Relation::Differs => x.remove(machine, root),
        Relation::Equals => x.restrict(machine, Interval::point(root)),
        Relation::AtMost if sign > 0 => x.restrict(machine, Interval::at_most(root)),
        Relation::AtMost => x.restrict(machine, Interval::at_least(root)),
    }
}

fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 && a != 1 {
        (a, b) = (b, a % b);
    }
    a
}

#[inline(always)]
fn parts(machine: &Machine, propagator: Propagator) -> (Relation, Word, i128) {
    let [relation, chain, top, high, low] = propagator.fields(machine);
    let constant = [top, high, low].iter().fold(0, |constant, part| constant << 56 | i128::from(part.as_small()));
    ([Relation::Equals, Relation::Differs, Relation::AtMost][relation.as_small() as usize], chain, constant)
}

#[inline(always)]
fn term(machine: &Machine, [coefficient, unknown, _]: [Word; 3]) -> (i64, Unknown) {
    (machine.as_int(coefficient).unwrap_or_default(), Unknown(unknown))
}

/// One end of a sum, from which a term can be taken out again.
#[derive(Clone, Copy)]
struct End {
    finite: i128,
    infinite_terms: usize,
}

impl End {
    /// Takes in the least value of a term.
    #[inline(always)]
    fn add(&mut self, least: i128) {
        if least < -HUGE { self.infinite_terms += 1 } else { self.finite += least.min(HUGE) }
    }

    /// The least value of all the terms but one, unless it is infinite.
    #[inline(always)]
    fn without(self, least: i128) -> Option<i128> {
        if least < -HUGE {
            (self.infinite_terms == 1).then_some(self.finite)
        } else {
            (self.infinite_terms == 0).then(|| self.finite - least.min(HUGE))
        }
    }

    fn is_at_least(self, value: i128) -> bool {
        self.infinite_terms == 0 && self.finite >= value
    }
}

#[inline(always)]
fn term_bounds(machine: &Machine, coefficient: i64, unknown: Unknown) -> Interval {
    let Some((low, high)) = unknown.domain(machine).short_bounds() else {
        return unknown.bounds(machine) * Interval::point(coefficient.into());
    };
    let (low, high) = if coefficient > 0 { (low, high) } else { (high, low) };
    Interval { low: i128::from(coefficient) * i128::from(low), high: i128::from(coefficient) * i128::from(high) }
}

pub(super) fn run(machine: &mut Machine, propagator: Propagator) -> bool {
    let (relation, mut chain, constant) = parts(machine, propagator);
    // The least values of the sum and of its negation.
    let [mut least, mut negated] = [constant, -constant].map(|finite| End { finite, infinite_terms: 0 });
    let (mut count, mut open, mut widest) = (0, 0, 0);
    for link in links(machine, chain) {
        let (coefficient, unknown) = term(machine, link);
        let bounds = term_bounds(machine, coefficient, unknown);
        least.add(bounds.low);
        negated.add(-bounds.high);
        widest = widest.max(bounds.high - bounds.low);
        (count, open) = (count + 1, open + usize::from(!bounds.is_point()));
    }
    if count > 16 && !machine.charge(count) {
        return false;
    }
    let (is_positive, is_negative) = (least.is_at_least(1), negated.is_at_least(1));
    match relation {
        Relation::Differs if is_positive || is_negative => return propagator.finish(machine),
        Relation::AtMost if negated.is_at_least(0) => return propagator.finish(machine),
        Relation::Equals if is_negative => return false,
        _ if is_positive => return false,
        _ if open <= 1 || widest >= HUGE && is_nearly_known(machine, chain) => return settle(machine, propagator),
        Relation::Differs => return true,
        Relation::Equals if widest > WIDE && !is_divisible(machine, chain, constant) => return false,
        _ => {}
    }
    if least.infinite_terms + negated.infinite_terms == 0
        && widest <= -least.finite
        && (relation == Relation::AtMost || widest <= -negated.finite)
    {
        return true;
    }
    while let Some(link) = next_link(machine, &mut chain) {
        let (coefficient, unknown) = term(machine, link);
        let bounds = term_bounds(machine, coefficient, unknown);
        let high = least.without(bounds.low).map_or(INFINITY, |others| -others);
        let low = negated.without(-bounds.high).filter(|_| relation == Relation::Equals).unwrap_or(-INFINITY);
        if (low > bounds.low || high < bounds.high) && !unknown.restrict(machine, divide(low, high, coefficient)) {
            return false;
        }
    }
    true
}

/// The values whose product with `coefficient` is from `low` to `high`.
#[inline]
fn divide(low: i128, high: i128, coefficient: i64) -> Interval {
    let size = coefficient.unsigned_abs();
    let floor = |end: i128| match (i64::try_from(end), i64::try_from(size)) {
        _ if end >= INFINITY || size == 1 => end,
        (Ok(end), Ok(size)) => end.div_euclid(size).into(),
        _ => end.div_euclid(size.into()),
    };
    let values = Interval::new(-floor(-low), floor(high));
    if coefficient > 0 { values } else { -values }
}

/// Whether at most one variable is not fixed, which rounded bounds do not tell.
fn is_nearly_known(machine: &Machine, chain: Word) -> bool {
    links(machine, chain).filter(|&[_, unknown, _]| Unknown(unknown).value(machine).is_none()).nth(1).is_none()
}

/// Replaces a propagator that has at most one open variable by a change to its domain.
fn settle(machine: &mut Machine, propagator: Propagator) -> bool {
    let (relation, mut chain, mut constant) = parts(machine, propagator);
    let mut last = None;
    while let Some(link) = next_link(machine, &mut chain) {
        let (coefficient, unknown) = term(machine, link);
        match unknown.value(machine) {
            Some(value) => constant = constant.saturating_add(i128::from(coefficient) * i128::from(value)),
            None => last = Some((coefficient, unknown)),
        }
        if constant.unsigned_abs() >= INFINITY.unsigned_abs() {
            return machine.raise(overflow());
        }
    }
    propagator.finish(machine);
    let Some((coefficient, unknown)) = last else { return relation.holds(constant) };
    let roots = divide(if relation == Relation::AtMost { -INFINITY } else { -constant }, -constant, coefficient);
    match relation {
        Relation::Differs => roots.is_empty() || unknown.remove(machine, roots.low),
        _ => unknown.restrict(machine, roots),
    }
}

/// Whether the open terms' common divisor divides the rest of the sum.
fn is_divisible(machine: &Machine, chain: Word, constant: i128) -> bool {
    let terms = || links(machine, chain).map(|link| term(machine, link));
    let open = terms().filter(|(_, unknown)| unknown.value(machine).is_none());
    let divisor = i128::from(open.fold(0, |divisor, (coefficient, _)| gcd(divisor, coefficient.unsigned_abs())));
    let known = terms().filter_map(|(coefficient, x)| Some(i128::from(coefficient) * i128::from(x.value(machine)?)));
    divisor <= 1 || known.fold(constant % divisor, |sum, term| (sum + term) % divisor) == 0
}

pub(super) fn describe(machine: &mut Machine, propagator: Propagator) -> (Rule, Vec<Word>) {
    let (relation, chain, constant) = parts(machine, propagator);
    let (coefficients, unknowns): (_, Vec<_>) = links(machine, chain).map(|link| term(machine, link)).unzip();
    (Rule::Linear { relation, coefficients, constant }, unknowns.iter().map(|unknown| unknown.term(machine)).collect())
}
