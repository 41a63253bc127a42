//! Choosing the value that leaves the other variables the most room.
//!
//! The *promise* of a value is the chance that no variable which must differ from this one would take it, if each took
//! one of its values at random. See Geelen, *Dual Viewpoint Heuristics for Binary Constraint Satisfaction Problems*,
//! 1992.

use super::distinct;
use super::domain::BITS;
use super::propagator::Kind;
use super::ranges::ones;
use super::variable::IntVar;
use crate::machine::Heap;

/// The values with the greatest promise, among those of `integer`. Both are sets with a bit for each value. Only
/// `fd::distinct` counts as making variables differ.
pub(super) fn best_values(heap: &Heap, integer: IntVar, bits: u64) -> u64 {
    let mut promise: [f64; BITS as usize] = [1.0; BITS as usize];
    let groups = integer.propagators(heap).filter(|own| own.kind() == Kind::Distinct);
    let rivals = groups.flat_map(|group| distinct::operands(heap, group)).filter(|&rival| rival != integer);
    for theirs in rivals.filter_map(|rival| rival.domain(heap).bits()) {
        let spared: f64 = 1.0 - 1.0 / f64::from(theirs.count_ones());
        ones(theirs & bits).for_each(|value| promise[value as usize] *= spared);
    }
    let greatest: f64 = ones(bits).map(|value| promise[value as usize]).fold(0.0, f64::max);
    ones(bits).filter(|&value| promise[value as usize] >= greatest).map(|value| 1 << value).sum()
}
