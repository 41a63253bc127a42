//! `y != x + c`. It can remove nothing until one side is *fixed*, with one value left. So it is no propagator but an
//! entry in a list on each of its variables, which the propagation loop has [`enforce`] go through when that is fixed.
//!
//! Constraints posted in a row on one pair, like the three between two queens, share one [`Disequality`] entry.

use super::domain::BITS;
use super::ranges::ones;
use super::solver::{Failure, Solver};
use super::variable::{Disequality, IntVar};
use crate::machine::{Heap, Machine};

/// Posts `y != x + offset`. `false` if that leaves a variable no value.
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

/// Notes `other != owner + offset` on `owner`: in a copy of its latest entry, if the offsets fit in one set of bits.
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

/// Removes from other domains what the value of `fixed` rules out. If one is left empty, notes the pair for labelling
/// to learn from, and gives `false`.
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

/// Each `(y, c)` for which `y != x + c` is kept on `x`, latest entry first. Those on a retired `y`, which has been
/// unified with another variable, are left out: they were posted again on that one.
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
