//! `a * x + b * y + ... + c` compared with zero: one propagator for any number of terms.

use super::formula::Relation;
use super::interval::{INFINITY, Interval, gcd};
use super::propagator::{Kind, Propagator, event};
use super::rule::Rule;
use super::solver::Solver;
use super::variable::{IntVar, integer, overflow};
use crate::machine::{Field, Heap, Ref, Word, record};

/// A term's bound beyond this is rounded outward, so that sums of bounds cannot overflow.
const HUGE: i128 = 1 << 96;
/// A sum with more slack than this is worth a test of divisibility, which bounds would take long to stand in for.
const WIDE: i128 = 1 << 10;
/// A sum with more items is added up in blocks.
const LONG_SUM: usize = 64;
const BLOCK: usize = 12;

record! {
    /// The body of a propagator.
    struct Comparison {
        relation: Relation,
        addends: Addends,
        /// The constant, in pieces of 56 bits.
        top: i64,
        high: i64,
        low: i64,
    }

    struct Addend {
        /// Any integer, as a term.
        coefficient: Word,
        integer: IntVar,
        next: Addends,
    }
}

type Addends = Option<Ref<Addend>>;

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
        solver: &mut Solver,
        relation: Relation,
        terms: impl IntoIterator<Item = (i64, Word)>,
        constant: i128,
    ) -> bool {
        let mut linear = Self { terms: Vec::new(), constant };
        for (coefficient, operand) in terms {
            let operand = solver.walk(operand);
            if operand.is_var() {
                linear.terms.push((coefficient, operand));
                continue;
            }
            let Some(value) = integer(solver, operand) else { return false };
            let Some(sum) = linear.constant.checked_add(i128::from(coefficient) * i128::from(value)) else {
                return solver.raise(overflow());
            };
            linear.constant = sum;
        }
        linear.post(solver, relation)
    }

    /// Posts the expression in `relation` to zero, in the simplest form that it has.
    pub(super) fn post(mut self, solver: &mut Solver, relation: Relation) -> bool {
        if self.constant.unsigned_abs() >= INFINITY.unsigned_abs() {
            return solver.raise(overflow());
        }
        if let ([(coefficient @ (1 | -1), var)], Relation::Equals) = (&self.terms[..], relation)
            && let Ok(value) = i64::try_from(-self.constant * i128::from(*coefficient))
        {
            let value = solver.int(value);
            return solver.unify(*var, value);
        }
        for (_, operand) in &mut self.terms {
            let Some(integer) = IntVar::of(solver, *operand) else { return false };
            *operand = integer.word();
        }
        self.combine_repeats();
        if let Some(holds) = self.reduce(relation) {
            return holds;
        }
        match (&self.terms[..], i32::try_from(self.constant)) {
            (&[(sign @ (1 | -1), x)], _) => post_single(solver, relation, sign, IntVar::from_word(x), self.constant),
            (&[(1, x), (-1, y)] | &[(-1, y), (1, x)], Ok(offset)) => {
                super::pairs::post(solver, relation, IntVar::from_word(x), IntVar::from_word(y), offset)
            }
            _ => self.install(solver, relation),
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

    fn install(self, solver: &mut Solver, relation: Relation) -> bool {
        let addends = self.terms.iter().rev().fold(None, |next, &(coefficient, integer)| {
            let coefficient = solver.int(coefficient);
            Some(solver.add(Addend { coefficient, integer: IntVar::from_word(integer), next }))
        });
        let [high, low] = [self.constant >> 56, self.constant].map(|part| (part & ((1 << 56) - 1)) as i64);
        let top = (self.constant >> 112) as i64;
        let propagator = solver.start(Kind::Linear, Word::NIL, Comparison { relation, addends, top, high, low });
        for (coefficient, integer) in self.terms {
            let events = match relation {
                Relation::Equals => event::BOUNDS,
                Relation::AtMost if coefficient > 0 => event::LOW,
                Relation::AtMost => event::HIGH,
                Relation::Differs => event::FIXED,
            };
            IntVar::from_word(integer).subscribe(solver, propagator, events);
        }
        true
    }
}

/// `sign * x + constant` in `relation` to zero.
pub(super) fn post_single(solver: &mut Solver, relation: Relation, sign: i64, x: IntVar, constant: i128) -> bool {
    let root = if sign > 0 { -constant } else { constant };
    match relation {
        Relation::Differs => x.remove(solver, root),
        Relation::Equals => x.restrict(solver, Interval::point(root)),
        Relation::AtMost if sign > 0 => x.restrict(solver, Interval::at_most(root)),
        Relation::AtMost => x.restrict(solver, Interval::at_least(root)),
    }
}

/// Posts that `items` add up to `total`. A run costs the length of its sum, so a long one becomes a tree of short ones.
/// Partial sums of modest bounds cannot overflow, and are fixed once the items are, so they never show.
pub(super) fn post_sum(solver: &mut Solver, items: Vec<Word>, total: Word) -> bool {
    let post = |solver: &mut Solver, items: &[Word], total: Word| {
        Linear::post_terms(solver, Relation::Equals, items.iter().map(|&x| (1, x)).chain([(-1, total)]), 0)
    };
    let is_modest = |&item: &Word| IntVar::bounds_of(solver, item).abs().high <= i32::MAX.into();
    if items.len() <= LONG_SUM || !items.iter().all(is_modest) {
        return post(solver, &items, total);
    }
    let mut level: Vec<Word> = items;
    while level.len() > BLOCK {
        let sums: Vec<Word> = level.chunks(BLOCK).map(|_| solver.var()).collect();
        if !level.chunks(BLOCK).zip(&sums).all(|(block, &sum)| post(solver, block, sum)) {
            return false;
        }
        level = sums;
    }
    post(solver, &level, total)
}

fn parts(heap: &Heap, propagator: Propagator) -> (Relation, Addends, i128) {
    let Comparison { relation, addends, top, high, low } = propagator.body(heap);
    (relation, addends, [top, high, low].into_iter().fold(0, |constant, part| constant << 56 | i128::from(part)))
}

/// Takes the first coefficient and variable off a chain.
fn next_term(heap: &Heap, chain: &mut Addends) -> Option<(i64, IntVar)> {
    let Addend { coefficient, integer, next } = heap.read((*chain)?);
    *chain = next;
    Some((heap.as_int(coefficient).unwrap_or_default(), integer))
}

fn terms(heap: &Heap, mut chain: Addends) -> impl Iterator<Item = (i64, IntVar)> {
    std::iter::from_fn(move || next_term(heap, &mut chain))
}

/// One end of a sum, from which a term can be taken out again.
#[derive(Clone, Copy)]
struct End {
    finite: i128,
    infinite_terms: usize,
}

impl End {
    /// Takes in the least value of a term.
    fn add(&mut self, least: i128) {
        if least < -HUGE { self.infinite_terms += 1 } else { self.finite += least.min(HUGE) }
    }

    /// The least value of all the terms but one, unless it is infinite.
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
fn term_bounds(heap: &Heap, coefficient: i64, integer: IntVar) -> Interval {
    let Some((low, high)) = integer.domain(heap).short_bounds() else {
        return integer.bounds(heap) * Interval::point(coefficient.into());
    };
    let (low, high) = if coefficient > 0 { (low, high) } else { (high, low) };
    Interval { low: i128::from(coefficient) * i128::from(low), high: i128::from(coefficient) * i128::from(high) }
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let (relation, mut chain, constant) = parts(solver, propagator);
    // The least values of the sum and of its negation.
    let [mut least, mut negated] = [constant, -constant].map(|finite| End { finite, infinite_terms: 0 });
    let (mut count, mut open, mut widest) = (0, 0, 0);
    for (coefficient, integer) in terms(solver, chain) {
        let bounds = term_bounds(solver, coefficient, integer);
        least.add(bounds.low);
        negated.add(-bounds.high);
        widest = widest.max(bounds.high - bounds.low);
        (count, open) = (count + 1, open + usize::from(!bounds.is_point()));
    }
    if count > 16 && !solver.charge(count) {
        return false;
    }
    let (is_positive, is_negative) = (least.is_at_least(1), negated.is_at_least(1));
    match relation {
        Relation::Differs if is_positive || is_negative => return propagator.finish(solver),
        Relation::AtMost if negated.is_at_least(0) => return propagator.finish(solver),
        Relation::Equals if is_negative => return false,
        _ if is_positive => return false,
        _ if open <= 1 || widest >= HUGE && is_nearly_known(solver, chain) => return settle(solver, propagator),
        Relation::Differs => return true,
        Relation::Equals if widest > WIDE && !is_divisible(solver, chain, constant) => return false,
        _ => {}
    }
    if least.infinite_terms + negated.infinite_terms == 0
        && widest <= -least.finite
        && (relation == Relation::AtMost || widest <= -negated.finite)
    {
        return true;
    }
    while let Some((coefficient, integer)) = next_term(solver, &mut chain) {
        let bounds = term_bounds(solver, coefficient, integer);
        let high = least.without(bounds.low).map_or(INFINITY, |others| -others);
        let low = negated.without(-bounds.high).filter(|_| relation == Relation::Equals).unwrap_or(-INFINITY);
        if (low > bounds.low || high < bounds.high) && !integer.restrict(solver, divide(low, high, coefficient)) {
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
fn is_nearly_known(heap: &Heap, chain: Addends) -> bool {
    terms(heap, chain).filter(|(_, integer)| integer.value(heap).is_none()).nth(1).is_none()
}

/// Replaces a propagator that has at most one open variable by a change to its domain.
fn settle(solver: &mut Solver, propagator: Propagator) -> bool {
    let (relation, mut chain, mut constant) = parts(solver, propagator);
    let mut last = None;
    while let Some((coefficient, integer)) = next_term(solver, &mut chain) {
        match integer.value(solver) {
            Some(value) => constant = constant.saturating_add(i128::from(coefficient) * i128::from(value)),
            None => last = Some((coefficient, integer)),
        }
        if constant.unsigned_abs() >= INFINITY.unsigned_abs() {
            return solver.raise(overflow());
        }
    }
    propagator.finish(solver);
    let Some((coefficient, integer)) = last else { return relation.holds(constant) };
    let roots = divide(if relation == Relation::AtMost { -INFINITY } else { -constant }, -constant, coefficient);
    match relation {
        Relation::Differs => roots.is_empty() || integer.remove(solver, roots.low),
        _ => integer.restrict(solver, roots),
    }
}

/// Whether the open terms' common divisor divides the rest of the sum.
fn is_divisible(heap: &Heap, chain: Addends, constant: i128) -> bool {
    let terms = || terms(heap, chain);
    let open = terms().filter(|(_, integer)| integer.value(heap).is_none());
    let divisor = i128::from(open.fold(0, |divisor, (coefficient, _)| gcd(divisor, coefficient.unsigned_abs())));
    let known = terms().filter_map(|(coefficient, x)| Some(i128::from(coefficient) * i128::from(x.value(heap)?)));
    divisor <= 1 || known.fold(constant % divisor, |sum, term| (sum + term) % divisor) == 0
}

pub(super) fn describe(heap: &Heap, propagator: Propagator) -> (Rule, Vec<IntVar>) {
    let (relation, chain, constant) = parts(heap, propagator);
    let (coefficients, integers) = terms(heap, chain).unzip();
    (Rule::Linear { relation, coefficients, constant }, integers)
}
