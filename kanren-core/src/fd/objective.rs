//! Choosing which term of a cost to fork on, where the cost is a sum. An optimisation's guide calls this. A variable is
//! *open* while it has more than one value.
//!
//! The *regret* of a term is what it would cost to miss its best value: in a knapsack the worth of an item, and in a
//! tour the detour to the second nearest town. The term with the greatest regret goes first, so that the second side is
//! refuted soonest.

use rustc_hash::FxHashSet;

use super::formula::Relation;
use super::interval::Interval;
use super::linear;
use super::propagator::{Kind, Propagator};
use super::rule::Rule;
use super::variable::IntVar;
use super::weights::WINDOW;
use crate::machine::{Field, Heap, Machine, Ref, Word, record};

record! {
    /// A link in the list of the terms of a cost.
    pub(super) struct Addend {
        integer: IntVar,
        /// How much worse the cost gets when the variable grows by one.
        slope: i64,
        next: Option<Ref<Addend>>,
    }
}

/// The terms of `cost`, which is to be minimised if `sign` is 1. It looks through partial sums, but not through the
/// variables that are `labelled`.
pub(super) fn addends(
    machine: &mut Machine,
    cost: IntVar,
    sign: i64,
    labelled: &FxHashSet<IntVar>,
) -> Option<Ref<Addend>> {
    let (mut later, mut seen, mut first) = (vec![(cost, sign)], FxHashSet::default(), None);
    while let Some((integer, slope)) = later.pop() {
        let may_expand: bool = integer == cost || !labelled.contains(&integer);
        match definition(machine, integer, &seen).filter(|_| may_expand) {
            Some((equation, terms)) => {
                seen.insert(equation.word());
                // A slope must fit in a cell.
                later.extend(
                    terms.into_iter().map(|(term, by)| (term, by.saturating_mul(slope).clamp(-1 << 58, 1 << 58))),
                );
            }
            None if integer == cost => {}
            None => first = Some(machine.add(Addend { integer, slope, next: first })),
        }
    }
    first
}

/// The longest equation on `integer` that has not been `seen`, and its other open variables with their coefficients
/// when it is solved for `integer`. For `cost - 3 * x - y == 0` those are `(x, 3)` and `(y, 1)`.
fn definition(heap: &Heap, integer: IntVar, seen: &FxHashSet<Word>) -> Option<(Propagator, Vec<(IntVar, i64)>)> {
    let linear = integer.propagators(heap).filter(|own| own.kind() == Kind::Linear && !seen.contains(&own.word()));
    let equations = linear.filter_map(|own| match linear::describe(heap, own) {
        (Rule::Linear { relation: Relation::Equals, coefficients, .. }, operands) => {
            Some((own, coefficients, operands))
        }
        _ => None,
    });
    let (equation, coefficients, operands) = equations.max_by_key(|(_, coefficients, _)| coefficients.len())?;
    let own: i64 = coefficients[operands.iter().position(|&operand| operand == integer)?];
    let terms =
        operands.into_iter().zip(coefficients).filter(|&(term, _)| term != integer && term.value(heap).is_none());
    Some((equation, terms.map(|(term, by)| (term, by.saturating_mul(-own.signum()))).collect()))
}

/// The open term with the greatest regret, and whether its high values are the better ones.
pub(super) fn choose(machine: &mut Machine, addends: Option<Ref<Addend>>) -> Option<(IntVar, bool)> {
    let (mut best, mut greatest, mut visited) = (None, 0, 0);
    let is_open = |own: &Addend| {
        visited += 1;
        own.integer.value(machine).is_none() && own.integer.is_bounded(machine) && !own.integer.is_retired(machine)
    };
    for Addend { integer, slope, .. } in machine.follow(addends, |own| own.next).filter(is_open).take(WINDOW) {
        let regret: i128 = i128::from(slope.abs()) * first_step(machine, integer, slope < 0);
        if regret > greatest {
            (best, greatest) = (Some((integer, slope < 0)), regret);
        }
    }
    // Looking at 16 variables counts as one step.
    machine.clock.advance(visited / 16);
    best
}

/// How far apart the two lowest values of an open variable are, or the two highest.
fn first_step(heap: &Heap, integer: IntVar, is_highest: bool) -> i128 {
    if integer.domain(heap).is_interval() {
        return 1;
    }
    let (Interval { low, high }, mut step) = (integer.bounds(heap), i128::MAX);
    integer.domain(heap).each_part(heap, |part| {
        let (near, far) =
            if is_highest { (high - part.high, high - part.low) } else { (part.low - low, part.high - low) };
        if far > 0 {
            step = step.min(near.max(1));
        }
    });
    step
}
