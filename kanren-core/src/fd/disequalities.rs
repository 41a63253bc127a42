//! `y != x + c`. It has nothing to say until a side is fixed, so it is no propagator but an entry on both variables.
//!
//! Constraints posted in a row on one pair, like the three between two queens, share a [`Disequality`] and cost one step.

use super::domain::BITS;
use super::ranges::ones;
use super::solver::{Failure, Solver};
use super::variable::{Disequality, IntVar};
use crate::machine::{Heap, Machine};

pub(super) fn post(solver: &mut Solver, x: IntVar, y: IntVar, offset: i64) -> bool {
    match (x.value(solver), y.value(solver)) {
        (Some(x), _) => y.remove(solver, i128::from(x) + i128::from(offset)),
        (_, Some(y)) => x.remove(solver, i128::from(y) - i128::from(offset)),
        _ => {
            add(solver, x, y, offset);
            add(solver, y, x, -offset);
            true
        }
    }
}

fn add(machine: &mut Machine, owner: IntVar, other: IntVar, offset: i64) {
    let slot = owner.knowledge(machine).disequalities;
    let mut entry = Disequality { other, base: offset, offsets: 1, next: slot.get(machine) };
    if let Some(latest) = entry.next.map(|latest| machine.read(latest)).filter(|latest| latest.other == other) {
        let base = latest.base.min(offset);
        if offset.max(latest.base + i64::from(latest.offsets.ilog2())) - base < BITS {
            entry =
                Disequality { base, offsets: latest.offsets << (latest.base - base) | 1 << (offset - base), ..latest };
        }
    }
    let link = machine.add(entry);
    machine.set(slot, Some(link));
}

/// Removes from other domains what the value of `fixed` rules out.
#[inline(always)]
pub(super) fn enforce(solver: &mut Solver, fixed: IntVar) -> bool {
    let mut entries = fixed.knowledge(solver).disequalities.get(solver);
    if entries.is_none() {
        return true;
    }
    let value = fixed.value(solver).expect("the variable is fixed");
    while let Some(Disequality { other, base, offsets, next }) = entries.map(|link| solver.read(link)) {
        entries = next;
        let holds = if let Some(bits) = other.domain(solver).bits() {
            let ruled_out = match value.saturating_add(base) {
                shift @ 0..64 => offsets << shift,
                shift @ -63..0 => offsets >> -shift,
                _ => 0,
            };
            other.replace_bits(solver, bits, bits & !ruled_out)
        } else {
            remove_each(
                Solver { machine: solver.machine, agenda: solver.agenda },
                other,
                i128::from(value) + i128::from(base),
                offsets,
            )
        };
        if !holds {
            return solver.agenda.blame(Failure::Disequality([fixed, other]));
        }
    }
    true
}

#[inline(never)]
fn remove_each(mut solver: Solver, integer: IntVar, base: i128, offsets: u64) -> bool {
    ones(offsets).all(|offset| integer.remove(&mut solver, base + i128::from(offset)))
}

/// Each `(y, c)` for which `y != x + c` is kept on `x`.
pub(super) fn of(heap: &Heap, x: IntVar) -> Vec<(IntVar, i64)> {
    let mut found: Vec<(IntVar, i64)> = Vec::new();
    for Disequality { other, base, offsets, .. } in
        heap.follow(x.knowledge(heap).disequalities.get(heap), |entry| entry.next)
    {
        if !other.is_retired(heap) {
            found.extend(ones(offsets).map(|offset| (other, base + i64::from(offset))));
        }
    }
    found
}
