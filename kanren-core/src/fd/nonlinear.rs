//! Formulas that are not one linear comparison. One propagator works on the whole tree, with no variables for its
//! parts, and gives way to simpler ones as operands become known.
//!
//! A run first sees whether the bounds decide the formula, or leave an `||` one arm. If not, it narrows by a table of
//! [`Supports`] if the domains are small, value by value if one variable is left, and otherwise by intervals. A
//! variable is *open* while it has more than one value. A `bool` result is `false` on failure or after an error.

use std::sync::Mutex;

use super::disjunction::{InlineEnds, post_simple};
use super::formula::{Factor, Formula, NoValue, Operator, Relation, Sum};
use super::interval::Interval;
use super::linear::Linear;
use super::narrowing::{narrow, project};
use super::pairs::Pair;
use super::propagator::{Kind, Propagator, event};
use super::ranges::Ranges;
use super::rule::Rule;
use super::solver::Solver;
use super::supports::Supports;
use super::variable::{IntVar, overflow};
use crate::machine::{Field, Handle, Heap, Machine, Word, record};
use crate::term::lock;

/// When one variable is left, a domain up to this size is tried value by value.
const TRIED_ONE_BY_ONE: u64 = 128;
/// Narrowing a formula takes about as long as evaluating it this many times.
const NARROWING_PASSES: u64 = 24;

record! {
    /// The body of a propagator.
    struct Tree {
        formula: Handle<Formula>,
        /// A tuple of integer variables.
        operands: Word,
        /// Whether the formula is linear and small enough for the fast path, [`InlineEnds`].
        is_simple: bool,
        /// The table of its solutions, which all branches share and fill in as they need it.
        supports: Option<Handle<Mutex<Supports>>>,
        /// Whether it would have supports if it were posted with only two variables left.
        awaits_pair: bool,
    }
}

/// Posts `formula`, whose operands are integers or variables.
pub(super) fn post(solver: &mut Solver, formula: &'static Formula, operands: &[Word]) -> bool {
    match formula {
        Formula::And(parts) => return parts.iter().all(|part| post(solver, part, operands)),
        Formula::Or(_) => {
            if let Some(holds) = formula.holds(&|at| solver.as_int(solver.walk(operands[at]))) {
                return holds;
            }
        }
        Formula::Compare(relation, sum) => match linearise(solver, sum, operands) {
            Ok(linear) => return linear.post(solver, *relation),
            Err(NoValue::Undefined) => return false,
            Err(NoValue::Undecided) => {}
        },
    }
    // This may be part of a larger formula. The operands of the other parts become 0, so as not to wake it.
    let mut mentioned = vec![Word::small(0); operands.len()];
    formula.each_operand(&mut |at| mentioned[at] = operands[at]);
    let Some(mentioned) = IntVar::of_each(solver, &mentioned) else { return false };
    let (variables, count) = number_variables(solver, &mentioned);
    // Among three or more variables, as in a schedule, a table costs inequalities more than it saves.
    let wants_table: bool = (count == 2 || formula.has_equation()) && formula.has_cases();
    let supports: Option<Supports> = Supports::new(formula, &variables, count, wants_table);
    let events: i64 = if supports.is_some() { event::ANY } else { event::BOUNDS };
    let tree: Tree = Tree {
        formula: Handle::of_static(solver, formula),
        operands: solver.tuple_of(&mentioned),
        is_simple: InlineEnds::suit(formula),
        supports: supports.map(|supports| Handle::new(solver, Mutex::new(supports))),
        awaits_pair: wants_table && count > 2,
    };
    let propagator = solver.start(Kind::Formula, Word::NIL, tree);
    mentioned.into_iter().for_each(|integer| IntVar::from_word(integer).subscribe(solver, propagator, events));
    true
}

/// For each of `integers` that is open, the number of its variable; and how many variables there are. It stops at the
/// fourth, which is too many for a table.
fn number_variables(heap: &Heap, integers: &[Word]) -> (Vec<Option<usize>>, usize) {
    let (mut numbers, mut met): (Vec<Option<usize>>, Vec<Word>) = (Vec::new(), Vec::new());
    for &integer in integers {
        let is_open: bool = IntVar::from_word(integer).value(heap).is_none();
        if is_open && !met.contains(&integer) {
            met.push(integer);
        }
        if met.len() > 3 {
            break;
        }
        numbers.push(met.iter().position(|&own| own == integer));
    }
    (numbers, met.len())
}

/// The sum as a linear expression, if what is known of the operands makes it one.
fn linearise(heap: &Heap, sum: &Sum, operands: &[Word]) -> Result<Linear, NoValue> {
    let mut linear = Linear::default();
    add_scaled(&mut linear, sum, 1, &|at| heap.walk(operands[at]), heap).map(|()| linear)
}

/// Adds `scale` times the sum to `linear`. A product is linear if one side is known.
fn add_scaled(
    linear: &mut Linear,
    &Sum(terms, constant): &Sum,
    scale: i64,
    operand: &impl Fn(usize) -> Word,
    heap: &Heap,
) -> Result<(), NoValue> {
    let known = |at| heap.as_int(operand(at));
    let times = |scale: i64, value: i128| value.checked_mul(scale.into()).ok_or(NoValue::Undecided);
    let small = |value: i128| i64::try_from(value).map_err(|_| NoValue::Undecided);
    let add = |linear: &mut Linear, value: i128| {
        linear.constant.checked_add(value).map(|sum| linear.constant = sum).ok_or(NoValue::Undecided)
    };
    add(linear, times(scale, constant)?)?;
    for (coefficient, factor) in terms {
        let scale = small(times(scale, (*coefficient).into())?)?;
        match (factor.value(&known), factor) {
            (Ok(value), _) => add(linear, times(scale, value)?)?,
            (Err(NoValue::Undecided), Factor::Operand(at)) => linear.terms.push((scale, operand(*at))),
            (Err(NoValue::Undecided), Factor::Apply(Operator::Multiply, left, right)) => {
                let (by, other) = match left.value(&known) {
                    Ok(by) => (by, right),
                    Err(_) => (right.value(&known)?, left),
                };
                add_scaled(linear, other, small(times(scale, by)?)?, operand, heap)?;
            }
            (Err(reason), _) => return Err(reason),
        }
    }
    Ok(())
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let tree @ Tree { formula, operands, is_simple, .. } = propagator.body(solver);
    let formula = formula.as_static(solver);
    let inline = if is_simple { InlineEnds::of(solver, operands) } else { None };
    let parts = if let Formula::Or(parts) = formula { parts } else { std::slice::from_ref(formula) };
    // How many arms may still hold, and the last of them.
    let (mut possible, mut count) = (formula, 0);
    for part in parts {
        let outcome = match &inline {
            Some(inline) => inline.decide(part),
            None => part.decide(&|at| operand(solver, operands, at).bounds(solver)),
        };
        match outcome {
            Some(true) => return propagator.finish(solver),
            Some(false) => {}
            None => (possible, count) = (part, count + 1),
        }
    }
    match (formula, count) {
        (_, 0) => false,
        (Formula::Or(_), 1) => propagator.finish(solver) && commit(solver, possible, operands, is_simple),
        _ => keep_supported(solver, propagator, tree).unwrap_or_else(|| {
            // An `||` on several bounded variables is left as it is until it has one arm or one variable.
            matches!(formula, Formula::Or(_)) && inline.is_some_and(|inline| inline.open_count() > 1)
                || Undecided { propagator, formula, operands }.narrow(solver)
        }),
    }
}

/// Removes every impossible value, if the formula has supports and two or three bit sets are all that is open.
/// Otherwise `None`.
#[inline]
fn keep_supported(solver: &mut Solver, propagator: Propagator, tree: Tree) -> Option<bool> {
    let is_small = |&integer: &Word| {
        let domain = IntVar::from_word(integer).domain(solver);
        domain.bits().is_some() || domain.value(solver).is_some()
    };
    let may_apply: bool = tree.supports.is_some() || tree.awaits_pair;
    if !(may_apply && solver.all_fields(tree.operands).iter().all(is_small)) {
        return None;
    }
    if let Some(holds) = filter(solver, propagator, tree) {
        return Some(holds);
    }
    if tree.awaits_pair
        && let (_, 2) = number_variables(solver, solver.all_fields(tree.operands))
    {
        let (formula, operands) = (tree.formula.as_static(solver), terms(solver, tree.operands));
        return Some(propagator.finish(solver) && post(solver, formula, &operands));
    }
    None
}

/// Narrows by the table. `None` if there is none, or it cannot cover these domains.
#[inline(never)]
fn filter(solver: &mut Solver, propagator: Propagator, Tree { formula, operands, supports, .. }: Tree) -> Option<bool> {
    let (formula, mut supports) = (formula.as_static(solver), lock(supports?.get(solver)));
    let integers: [Option<IntVar>; 3] = supports.operands.map(|at| Some(operand(solver, operands, at?)));
    let mut old: [Option<u64>; 3] = [None; 3];
    for (role, integer) in integers.into_iter().enumerate().filter_map(|(role, integer)| Some((role, integer?))) {
        old[role] = Some(integer.domain(solver).bits()?);
    }
    let evaluations: usize = supports.cover(formula, old, |at| operand(solver, operands, at).value(solver))?;
    let (new, is_entailed) = supports.filter(old);
    drop(supports);
    let narrow = |solver: &mut Solver, role: usize| {
        integers[role].zip(old[role]).is_none_or(|(integer, old)| integer.replace_bits(solver, old, new[role]))
    };
    let holds: bool =
        (evaluations == 0 || solver.charge(evaluations * formula.size())) && (0..3).all(|role| narrow(solver, role));
    Some(holds && (!is_entailed || propagator.finish(solver)))
}

/// Posts one arm of an `||`, on the tuple of its `operands`.
fn commit(solver: &mut Solver, formula: &'static Formula, operands: Word, is_simple: bool) -> bool {
    let simple = match formula {
        Formula::And(parts) => Some(parts.iter().all(|part| commit(solver, part, operands, is_simple))),
        Formula::Compare(relation, sum) if is_simple => post_simple(solver, *relation, sum, operands),
        _ => None,
    };
    simple.unwrap_or_else(|| {
        let operands = terms(solver, operands);
        post(solver, formula, &operands)
    })
}

/// For an `||` of two arms that put two variables in opposite orders, and so exclude each other: the precedence in
/// each.
pub(super) fn opposite_precedences(heap: &Heap, propagator: Propagator) -> Option<(Pair, Pair)> {
    let Tree { formula, operands, .. } = propagator.body(heap);
    let Formula::Or([first, second]) = formula.as_static(heap) else { return None };
    let precedences = |arm: &'static Formula| {
        let parts: &[Formula] = if let Formula::And(parts) = arm { parts } else { std::slice::from_ref(arm) };
        parts.iter().filter_map(move |part| precedence(heap, part, operands))
    };
    let mut pairs = precedences(first).flat_map(|first| precedences(second).map(move |second| (first, second)));
    pairs.find(|(first, second)| first.x == second.y && first.y == second.x && first.offset + second.offset > 0)
}

/// The formula as `x + offset <= y`, if it comes to that.
fn precedence(heap: &Heap, formula: &Formula, operands: Word) -> Option<Pair> {
    let Formula::Compare(Relation::AtMost, sum) = formula else { return None };
    let variables: Vec<Word> = (0..operands.arity()).map(|at| operand(heap, operands, at).variable(heap)).collect();
    let Linear { terms, constant } = linearise(heap, sum, &variables).ok()?;
    let ([(1, x), (-1, y)] | [(-1, y), (1, x)]) = terms[..] else { return None };
    // The offset must fit in a cell.
    let offset: i64 = i64::try_from(constant).ok().filter(|offset| x != y && offset.unsigned_abs() < 1 << 58)?;
    Some(Pair { x: IntVar::find(heap, x)?, y: IntVar::find(heap, y)?, offset })
}

/// Replaces an `||` by one of its arms.
pub(super) fn commit_to_arm(solver: &mut Solver, propagator: Propagator, arm: usize) -> bool {
    let Tree { formula, operands, is_simple, .. } = propagator.body(solver);
    let Formula::Or(arms) = formula.as_static(solver) else { unreachable!("only an `||` has arms") };
    propagator.finish(solver) && commit(solver, &arms[arm], operands, is_simple)
}

/// A propagator whose formula may yet go either way.
struct Undecided {
    propagator: Propagator,
    formula: &'static Formula,
    operands: Word,
}

impl Undecided {
    fn integers(&self, heap: &Heap) -> impl Iterator<Item = IntVar> {
        heap.all_fields(self.operands).iter().map(|&integer| IntVar::from_word(integer))
    }

    fn narrow(&self, solver: &mut Solver) -> bool {
        // The only variable left, which may be several operands.
        let (mut last, mut is_alone, mut all_bounded) = (None, true, true);
        for integer in self.integers(solver) {
            let bounds = integer.bounds(solver);
            all_bounded &= bounds.is_bounded();
            if !bounds.is_point() {
                is_alone &= *last.get_or_insert(integer) == integer;
            }
        }
        let values: u64 = last.filter(|_| is_alone).map_or(0, |last| last.domain(solver).size(solver));
        let passes: u64 = NARROWING_PASSES + if values <= TRIED_ONE_BY_ONE { values } else { 0 };
        if !solver.charge(passes as usize * self.formula.size()) {
            return false;
        }
        let Some(last) = last else {
            let holds = self.formula.holds(&|at| operand(solver, self.operands, at).value(solver));
            return holds.unwrap_or_else(|| solver.raise(overflow())) && self.propagator.finish(solver);
        };
        if let Formula::Compare(relation, sum) = self.formula {
            let operands = terms(solver, self.operands);
            if let Ok(linear) = linearise(solver, sum, &operands) {
                return self.propagator.finish(solver) && linear.post(solver, *relation);
            }
        }
        if is_alone && let Some(solutions) = self.solutions(solver, last) {
            return self.propagator.finish(solver) && last.intersect(solver, solutions.parts());
        }
        if matches!(self.formula, Formula::Or(_)) && all_bounded && !is_alone {
            return true;
        }
        self.narrow_bounds(solver) && (!is_alone || self.finish_if_entailed(solver, last))
    }

    /// Whether the formula holds if `last` is `value`.
    fn holds(&self, heap: &Heap, last: IntVar, value: i64) -> Option<bool> {
        self.formula.holds(&|at| match operand(heap, self.operands, at) {
            integer if integer == last => Some(value),
            integer => integer.value(heap),
        })
    }

    /// The values of `last` for which the formula holds. `None` if there are too many to try, or one overflows.
    fn solutions(&self, heap: &Heap, last: IntVar) -> Option<Ranges> {
        let domain = last.domain(heap);
        if domain.size(heap) > TRIED_ONE_BY_ONE {
            return None;
        }
        let mut solutions: Vec<Interval> = Vec::new();
        for value in domain.ranges(heap).values() {
            if self.holds(heap, last, value as i64)? {
                solutions.push(Interval::point(value));
            }
        }
        Some(Ranges::union_of(solutions))
    }

    fn narrow_bounds(&self, solver: &mut Solver) -> bool {
        let mut bounds: Vec<Interval> = self.integers(solver).map(|integer| integer.bounds(solver)).collect();
        if let Formula::Compare(relation, sum) = self.formula {
            return narrow(*relation, sum, &mut bounds).is_some()
                && (0..bounds.len()).all(|at| operand(solver, self.operands, at).restrict(solver, bounds[at]));
        }
        (0..bounds.len())
            .filter(|&at| !bounds[at].is_point())
            .all(|at| operand(solver, self.operands, at).intersect(solver, project(self.formula, at, &bounds).parts()))
    }

    /// Ends the propagator if the formula holds for every value of `last`. Gives `true`.
    fn finish_if_entailed(&self, machine: &mut Machine, last: IntVar) -> bool {
        let holds_throughout = |&part: &Interval| {
            let bounds = |at| match operand(machine, self.operands, at) {
                integer if integer == last => part,
                integer => integer.bounds(machine),
            };
            self.formula.decide(&bounds) == Some(true)
        };
        !last.domain(machine).ranges(machine).parts().iter().all(holds_throughout) || self.propagator.finish(machine)
    }
}

fn terms(machine: &mut Machine, operands: Word) -> Vec<Word> {
    (0..operands.arity()).map(|at| operand(machine, operands, at).term(machine)).collect()
}

fn operand(heap: &Heap, operands: Word, at: usize) -> IntVar {
    IntVar::from_word(heap.field(operands, at))
}

pub(super) fn describe(heap: &Heap, propagator: Propagator) -> (Rule, Vec<IntVar>) {
    let Tree { formula, operands, .. } = propagator.body(heap);
    (Rule::Formula(formula.as_static(heap)), (0..operands.arity()).map(|at| operand(heap, operands, at)).collect())
}
