//! `x + y + c == z` on small domains, where it removes every impossible value: each value of `y` shifts the set of `x`.
//!
//! For `x` in `{0, 4}`, `y` in `{1, 2}`, `z` in `{2, 3, 5}` and no `c`: `y = 1` gives `{1, 5}` and so supports `x = 4`
//! and `z = 5`, and `y = 2` supports `x = 0` and `z = 2`. Nothing supports `z = 3`. `linear.rs` calls this.

use super::domain::BITS;
use super::interval::Interval;
use super::ranges::ones;
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::Heap;

/// The members of a domain that fits in two chunks, of 58 values each.
#[derive(Clone, Copy)]
struct Set {
    integer: IntVar,
    low: i64,
    /// The lowest bit stands for `low`.
    bits: u128,
}

impl Set {
    #[inline(always)]
    fn of(heap: &Heap, integer: IntVar) -> Option<Self> {
        let domain = integer.domain(heap);
        let (low, high) = domain.i29_ends(heap).filter(|(low, high)| high - low < 2 * BITS)?;
        let upper: u64 = if high - low < BITS { 0 } else { domain.chunk(heap, low + BITS) };
        Some(Self { integer, low, bits: u128::from(upper) << BITS | u128::from(domain.chunk(heap, low)) })
    }

    #[inline(always)]
    fn keep(self, solver: &mut Solver, bits: u128) -> bool {
        bits == self.bits || self.integer.retain(solver, |_, from| shifted(bits, self.low - from) as u64)
    }
}

#[inline]
fn shifted(bits: u128, by: i64) -> u128 {
    match by {
        0..128 => bits << by,
        -127..0 => bits >> -by,
        _ => 0,
    }
}

/// Whether an equation on these variables is worth waking for each lost value: none is known to be large, or two are
/// small.
pub(super) fn may_suit(heap: &Heap, integers: [IntVar; 3]) -> bool {
    let is_large = |bounds: &Interval| bounds.is_bounded() && bounds.high - bounds.low >= BITS.into();
    integers.map(|integer| integer.bounds(heap)).into_iter().filter(is_large).count() < 2
}

/// Narrows to a fixed point, and gives whether any solution is left. `None` if the domains are too large.
pub(super) fn narrow(solver: &mut Solver, [x, y, z]: [IntVar; 3], constant: i64) -> Option<bool> {
    let (x, y, z) = (Set::of(solver, x)?, Set::of(solver, y)?, Set::of(solver, z)?);
    let (x, y) = if y.bits <= x.bits { (x, y) } else { (y, x) };
    let (mut xs, mut ys, mut zs): (u128, u64, u128) = (0, 0, 0);
    for at in ones(y.bits.try_into().ok()?) {
        let shift: i64 = x.low + y.low + i64::from(at) + constant - z.low;
        let partners: u128 = x.bits & shifted(z.bits, -shift);
        if partners != 0 {
            (xs, ys, zs) = (xs | partners, ys | 1 << at, zs | shifted(partners, shift));
        }
    }
    Some(x.keep(solver, xs) && y.keep(solver, ys.into()) && z.keep(solver, zs))
}
