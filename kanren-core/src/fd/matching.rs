//! Régin's filtering for "all different", on bit sets.

use super::ranges::ones;

/// Removes from at most 64 sets each value that is in no choice of a different value from every set; `false` if there
/// is no such choice.
pub(super) fn keep_matchable(sets: &mut [u64]) -> bool {
    let mut matching = Matching { owners: [0; 64], used: 0 };
    for at in 0..sets.len() {
        if !matching.augment(sets, at, &mut 0) {
            return false;
        }
    }
    // A set can take another's value if the other can move on, and so on, to a free value or back to the first's.
    let (mut reach, used) = ([0_u64; 64], matching.used);
    let owner = |value: u32| usize::from(matching.owners[value as usize & 63]);
    ones(used).for_each(|value| reach[value as usize & 63] = sets[owner(value)]);
    for via in ones(used) {
        let onward = reach[via as usize & 63];
        for from in ones(used) {
            let reached = &mut reach[from as usize & 63];
            *reached |= onward & (*reached >> via & 1).wrapping_neg();
        }
    }
    let yielding = ones(used).filter(|&value| reach[value as usize & 63] & !used != 0);
    let available = yielding.fold(!used, |available, value| available | 1 << value);
    for own in ones(used) {
        let set = &mut sets[owner(own)];
        let stuck = ones(*set & !available).filter(|&value| reach[value as usize & 63] >> own & 1 == 0);
        *set = stuck.fold(*set, |set, value| set & !(1 << value));
    }
    true
}

struct Matching {
    /// For each used value, the set that has it.
    owners: [u8; 64],
    used: u64,
}

impl Matching {
    /// Finds a value for the set `at`, moving others on as needed. It goes at most one level deep for each value.
    fn augment(&mut self, sets: &[u64], at: usize, tried: &mut u64) -> bool {
        let found = ones(sets[at] & !self.used).next().or_else(|| {
            let untried = sets[at] & !*tried;
            *tried |= untried;
            ones(untried).find(|&value| self.augment(sets, self.owners[value as usize & 63].into(), tried))
        });
        let Some(value) = found else { return false };
        self.owners[value as usize & 63] = at as u8;
        self.used |= 1 << value;
        true
    }
}
