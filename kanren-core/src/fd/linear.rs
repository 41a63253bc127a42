//! `a * x + b * y + ... + c` compared with zero: one propagator for any number of terms.
//!
//! It bounds each term by what the others leave: in `x + y <= 10` with `y` at least 3, `x` is at most 7. A variable is
//! *open* while it has more than one value. A `bool` result is `false` on failure or after an error.

use super::formula::Relation;
use super::interval::{INFINITY, Interval, gcd};
use super::propagator::{Kind, Propagator, event};
use super::rule::Rule;
use super::solver::Solver;
use super::triples;
use super::variable::{IntVar, integer, overflow};
use crate::machine::{Field, Heap, Ref, Word, record};

/// A term's bound beyond this is rounded outward, so that sums of bounds cannot overflow.
const HUGE: i128 = 1 << 96;
/// An equation with a term whose range is wider than this is tested for divisibility. Bounds alone would refute
/// `2 * x == 2 * y + 1` one value at a time.
const WIDE: i128 = 1 << 10;
/// So many terms are quick to go through: they need no hash map, and a run over them is not put on the clock.
const FEW_TERMS: usize = 16;

record! {
    /// The body of a propagator.
    struct Comparison {
        relation: Relation,
        addends: Addends,
        shape: Shape,
        /// The constant, in pieces of 56 bits, since a cell holds no `i128`.
        top: i64,
        high: i64,
        low: i64,
    }

    /// Which faster ways of running a comparison may apply.
    #[derive(PartialEq)]
    enum Shape {
        Any,
        /// The coefficients and the constant are so small that sums of 29-bit values fit in `i64`.
        FitsI64,
        /// It is also `x + y + c == z`, in that order, and suits [`triples`].
        Triple,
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
    /// Coefficients, each with an unbound variable. [`post`](Self::post) puts the word of its [`IntVar`] in its place.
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
        let is_reduced: bool = matches!(self.terms[..], [(1 | -1, x), (1 | -1, y)] if x != y);
        if !is_reduced {
            self.combine_repeats();
            if let Some(holds) = self.reduce(relation) {
                return holds;
            }
        }
        match (&self.terms[..], i32::try_from(self.constant)) {
            (&[(sign @ (1 | -1), x)], _) => post_single(solver, relation, sign, IntVar::from_word(x), self.constant),
            (&[(1, x), (-1, y)] | &[(-1, y), (1, x)], Ok(offset)) => {
                super::pairs::post(solver, relation, IntVar::from_word(x), IntVar::from_word(y), offset.into())
            }
            _ => self.install(solver, relation),
        }
    }

    /// Makes `x + y + x` into `2 * x + y`, unless a coefficient would overflow, and drops the terms that come to zero.
    fn combine_repeats(&mut self) {
        // The order of terms decides how far one run gets, so it must not depend on where records lie in the heap.
        let mut first_places = rustc_hash::FxHashMap::default();
        for at in 0..self.terms.len() {
            let (coefficient, integer) = self.terms[at];
            let first = if self.terms.len() <= FEW_TERMS {
                self.terms.iter().position(|&(_, other)| other == integer).unwrap_or(at)
            } else {
                *first_places.entry(integer).or_insert(at)
            };
            let (so_far, _) = self.terms[first];
            if first != at
                && let Some(sum) = so_far.checked_add(coefficient)
            {
                (self.terms[first], self.terms[at]) = ((sum, integer), (0, integer));
            }
        }
        self.terms.retain(|&(by, _)| by != 0);
    }

    /// Divides by the coefficients' common divisor. Gives whether the comparison holds, if no value can change that.
    fn reduce(&mut self, relation: Relation) -> Option<bool> {
        let divisor = i128::from(self.terms.iter().fold(0, |divisor, (by, _)| gcd(divisor, by.unsigned_abs())));
        if divisor <= 1 {
            return (divisor == 0).then(|| relation.holds(self.constant));
        }
        if relation != Relation::AtMost && self.constant % divisor != 0 {
            return Some(relation == Relation::Differs);
        }
        self.terms.iter_mut().for_each(|(by, _)| *by = (i128::from(*by) / divisor) as i64);
        self.constant = -(-self.constant).div_euclid(divisor);
        None
    }

    /// For [`Shape::Triple`], this also rewrites the equation as `x + y - z + c == 0`.
    fn shape(&mut self, heap: &Heap, relation: Relation) -> Shape {
        let coefficients: u128 = self.terms.iter().map(|(by, _)| u128::from(by.unsigned_abs())).sum();
        // A value of 29 bits is at most `1 << 28` in size, so the whole sum stays below `1 << 60`.
        if coefficients + (self.constant.unsigned_abs() >> 28) >= 1 << 32 {
            return Shape::Any;
        }
        let &[(a @ (1 | -1), x), (b @ (1 | -1), y), (c @ (1 | -1), z)] = &self.terms[..] else { return Shape::FitsI64 };
        let sign: i64 = a + b + c;
        if relation != Relation::Equals || sign.abs() != 1 || !triples::may_suit(heap, [x, y, z].map(IntVar::from_word))
        {
            return Shape::FitsI64;
        }
        let (x, y, z) = if a != sign {
            (y, z, x)
        } else if b != sign {
            (x, z, y)
        } else {
            (x, y, z)
        };
        self.terms.copy_from_slice(&[(1, x), (1, y), (-1, z)]);
        self.constant *= i128::from(sign);
        Shape::Triple
    }

    /// Makes the propagator, and subscribes it to the changes that could let it narrow more.
    fn install(mut self, solver: &mut Solver, relation: Relation) -> bool {
        let shape: Shape = self.shape(solver, relation);
        let addends = self.terms.iter().rev().fold(None, |next, &(coefficient, integer)| {
            let coefficient = solver.int(coefficient);
            Some(solver.add(Addend { coefficient, integer: IntVar::from_word(integer), next }))
        });
        let piece = |shift: u32| (self.constant >> shift & ((1 << 56) - 1)) as i64;
        let (top, high, low) = ((self.constant >> 112) as i64, piece(56), piece(0));
        let propagator = solver.start(Kind::Linear, Word::NIL, Comparison { relation, addends, shape, top, high, low });
        for (coefficient, integer) in self.terms {
            let events = match relation {
                Relation::Equals if shape == Shape::Triple => event::ANY,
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

fn parts(heap: &Heap, propagator: Propagator) -> (Relation, Addends, i128) {
    let Comparison { relation, addends, top, high, low, .. } = propagator.body(heap);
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

/// The least value of a sum, from which a term can be taken out again.
#[derive(Clone, Copy)]
struct LowerBound {
    finite: i128,
    infinite_terms: usize,
}

impl LowerBound {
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

fn term_bounds(heap: &Heap, coefficient: i64, integer: IntVar) -> Interval {
    let bounds: Interval = integer.bounds(heap);
    match coefficient {
        1 => bounds,
        -1 => -bounds,
        _ => bounds * Interval::point(coefficient.into()),
    }
}

#[inline(never)]
pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let Comparison { relation, addends, shape, high, low, .. } = propagator.body(solver);
    // For these shapes the constant has at most 61 bits.
    let constant: i64 = high << 56 | low;
    if shape == Shape::Triple
        && let Some(holds) = run_triple(solver, propagator, addends, constant)
    {
        return holds;
    }
    if shape != Shape::Any
        && relation != Relation::Differs
        && let Some(holds) = run_in_i64(solver, propagator, relation, addends, constant)
    {
        return holds;
    }
    run_in_i128(solver, propagator)
}

/// `None`, with nothing done, if the domains are too large.
fn run_triple(solver: &mut Solver, propagator: Propagator, mut chain: Addends, constant: i64) -> Option<bool> {
    let integers: [IntVar; 3] = [(); 3].map(|()| next_term(solver, &mut chain).expect("there are three terms").1);
    // A second run would find nothing new, so these changes need not wake this propagator.
    propagator.set_scheduled(solver, true);
    let holds: Option<bool> = triples::narrow(solver, integers, constant);
    propagator.set_scheduled(solver, false);
    holds
}

/// The commonest case of [`run_in_i128`], where all the domains have 29-bit ends. `None` for any other.
#[inline(always)]
fn run_in_i64(
    solver: &mut Solver,
    propagator: Propagator,
    relation: Relation,
    first: Addends,
    constant: i64,
) -> Option<bool> {
    let (mut least, mut most, mut widest, mut count, mut open) = (constant, constant, 0, 0, 0);
    for Addend { coefficient, integer, .. } in solver.follow(first, |addend| addend.next) {
        let (low, high) = integer.domain(solver).i29_ends(solver)?;
        let (low, high) = (coefficient.as_small() * low, coefficient.as_small() * high);
        (least, most, widest) = (least + low.min(high), most + low.max(high), widest.max((high - low).abs()));
        (count, open) = (count + 1, open + usize::from(low != high));
    }
    let is_equation: bool = relation == Relation::Equals;
    if count > FEW_TERMS && !solver.charge(count) || least > 0 || is_equation && most < 0 {
        return Some(false);
    }
    if most <= 0 && (!is_equation || open == 0) {
        return Some(propagator.finish(solver));
    }
    if open == 1 {
        // The narrowing below leaves the last open variable only values that hold.
        propagator.finish(solver);
    } else if is_equation && i128::from(widest) > WIDE && !is_divisible(solver, first, constant.into()) {
        return Some(false);
    }
    // How far a term may rise from its least value, and fall from its greatest.
    let (rise, fall) = (-least, if is_equation { most } else { i64::MAX });
    // If even the widest term has that much room, there is nothing to narrow.
    let mut chain: Addends = first.filter(|_| widest > rise.min(fall));
    while let Some(Addend { coefficient, integer, next }) = chain.map(|addend| solver.read(addend)) {
        let ((low, high), size) = (integer.domain(solver).i29_ends(solver)?, coefficient.as_small().abs());
        if (high - low) * size > rise.min(fall) {
            let (up, down) = if coefficient.as_small() > 0 { (rise, fall) } else { (fall, rise) };
            let [up, down] = [up, down].map(|slack| (if size == 1 { slack } else { slack / size }).min(high - low));
            if !integer.restrict(solver, Interval::between(high - down, low + up)) {
                return Some(false);
            }
        }
        chain = next;
    }
    Some(true)
}

#[inline(never)]
fn run_in_i128(solver: &mut Solver, propagator: Propagator) -> bool {
    let (relation, mut chain, constant) = parts(solver, propagator);
    // The least values of the sum and of its negation.
    let mut least: LowerBound = LowerBound { finite: constant, infinite_terms: 0 };
    let mut negated: LowerBound = LowerBound { finite: -constant, infinite_terms: 0 };
    let (mut count, mut open, mut widest) = (0, 0, 0);
    for (coefficient, integer) in terms(solver, chain) {
        let bounds = term_bounds(solver, coefficient, integer);
        least.add(bounds.low);
        negated.add(-bounds.high);
        widest = widest.max(bounds.high - bounds.low);
        (count, open) = (count + 1, open + usize::from(!bounds.is_point()));
    }
    if count > FEW_TERMS && !solver.charge(count) {
        return false;
    }
    let (is_positive, is_negative) = (least.is_at_least(1), negated.is_at_least(1));
    match relation {
        Relation::Differs if is_positive || is_negative => return propagator.finish(solver),
        Relation::AtMost if negated.is_at_least(0) => return propagator.finish(solver),
        Relation::Equals if is_negative => return false,
        _ if is_positive => return false,
        _ if open <= 1 || widest >= HUGE && has_at_most_one_open(solver, chain) => {
            return solve_for_last(solver, propagator);
        }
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
fn has_at_most_one_open(heap: &Heap, chain: Addends) -> bool {
    terms(heap, chain).filter(|(_, integer)| integer.value(heap).is_none()).nth(1).is_none()
}

/// Replaces a propagator that has at most one open variable by a change to its domain.
fn solve_for_last(solver: &mut Solver, propagator: Propagator) -> bool {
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
    let mut open = terms().filter(|(_, integer)| integer.value(heap).is_none());
    let above_one = |divisor: u64, (by, _): (i64, IntVar)| Some(gcd(divisor, by.unsigned_abs())).filter(|&n| n > 1);
    let divisor = i128::from(open.try_fold(0, above_one).unwrap_or(1));
    let known = terms().filter_map(|(coefficient, x)| Some(i128::from(coefficient) * i128::from(x.value(heap)?)));
    divisor <= 1 || known.fold(constant % divisor, |sum, term| (sum + term) % divisor) == 0
}

pub(super) fn describe(heap: &Heap, propagator: Propagator) -> (Rule, Vec<IntVar>) {
    let (relation, chain, constant) = parts(heap, propagator);
    let (coefficients, integers) = terms(heap, chain).unzip();
    (Rule::Linear { relation, coefficients, constant }, integers)
}
