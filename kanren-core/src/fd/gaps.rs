//! `y != x + c`. It has nothing to say until a side is fixed, so it is no propagator but an entry on both variables.
//!
//! An entry on `x` is `(y, base, offsets, next)`: `y` is not `x + base + i` for any bit `i` of `offsets`. Constraints
//! posted in a row on one pair, like the three between two queens, share an entry and cost one step.

use super::domain::BITS;
use super::ranges::ones;
use super::unknown::{Unknown, links, next_link};
use crate::machine::{Machine, Word};

pub(super) fn post(machine: &mut Machine, x: Unknown, y: Unknown, offset: i64) -> bool {
    match (x.value(machine), y.value(machine)) {
        (Some(x), _) => y.remove(machine, i128::from(x) + i128::from(offset)),
        (_, Some(y)) => x.remove(machine, i128::from(y) - i128::from(offset)),
        _ => {
            add(machine, x, y, offset);
            add(machine, y, x, -offset);
            true
        }
    }
}

fn add(machine: &mut Machine, owner: Unknown, other: Unknown, offset: i64) {
    let slot = owner.gaps(machine);
    let (mut base, mut offsets, mut rest) = (offset, 1, machine.get(slot));
    if let Some([latest, old_base, old_offsets, next]) = links(machine, rest).next()
        && latest == other.0
    {
        let (old_base, old_offsets) = (old_base.as_small(), old_offsets.as_small());
        let lowest = old_base.min(offset);
        if offset.max(old_base + i64::from(old_offsets.ilog2())) - lowest < BITS {
            (base, offsets, rest) = (lowest, old_offsets << (old_base - lowest) | 1 << (offset - lowest), next);
        }
    }
    let entry = machine.tuple([other.0, Word::small(base), Word::small(offsets), rest]);
    machine.set(slot, entry);
}

/// Removes from other domains what the value of `fixed` rules out.
#[inline]
pub(super) fn enforce(machine: &mut Machine, fixed: Unknown) -> bool {
    let mut entries = machine.get(fixed.gaps(machine));
    if entries == Word::NIL {
        return true;
    }
    let value = fixed.value(machine).expect("the variable is fixed");
    while let Some([other, base, offsets, _]) = next_link(machine, &mut entries) {
        let (other, base, offsets) = (Unknown(other), base.as_small(), offsets.as_small().cast_unsigned());
        let holds = if let Some(bits) = other.domain(machine).bits() {
            let ruled_out = match value.saturating_add(base) {
                shift @ 0..64 => offsets << shift,
                shift @ -63..0 => offsets >> -shift,
                _ => 0,
            };
            other.replace_bits(machine, bits, bits & !ruled_out)
        } else {
            remove_each(machine, other, i128::from(value) + i128::from(base), offsets)
        };
        if !holds {
            return false;
        }
    }
    true
}

#[inline(never)]
fn remove_each(machine: &mut Machine, unknown: Unknown, base: i128, offsets: u64) -> bool {
    ones(offsets).all(|offset| unknown.remove(machine, base + i128::from(offset)))
}

/// Each `(y, c)` for which `y != x + c` is kept on `x`.
pub(super) fn of(machine: &Machine, x: Unknown) -> Vec<(Unknown, i64)> {
    let entries = links(machine, machine.get(x.gaps(machine))).filter(|&[y, _, _, _]| !Unknown(y).is_retired(machine));
    let spread = |[y, base, offsets, _]: [Word; 4]| {
        ones(offsets.as_small().cast_unsigned()).map(move |offset| (Unknown(y), base.as_small() + i64::from(offset)))
    };
    entries.flat_map(spread).collect()
}
