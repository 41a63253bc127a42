//! Régin's filtering for "all different", on bit sets: each `u64` has a bit for each value that a variable may take.
//!
//! It finds one *matching*, in which each set *owns* a different value. Another value stays in a set only if the owners
//! can shift to make room. Of `{1, 2}`, `{1, 2}` and `{1, 2, 3}`, the first two can swap, but neither can move to 3, so
//! the third loses 1 and 2.

use super::ranges::ones;

/// Removes from at most 64 sets each value that is in no choice of a different value from every set; `false` if there
/// is no such choice.
pub(super) fn keep_matchable(sets: &mut [u64]) -> bool {
    let union: u64 = sets.iter().fold(0, |all, set| all | set);
    if union.count_ones() as usize > sets.len() && !may_be_tight(sets) {
        return true;
    }
    let mut matching = Matching { owners: [0; 64], used: 0 };
    for at in 0..sets.len() {
        if !matching.augment(sets, at, &mut 0) {
            return false;
        }
    }
    // A set can take another's value if the other can move on, and so on, to a free value or back to the first's.
    // So the values fall into components: those that lead to a free value, and then each strongly connected one. An
    // owner keeps only the values of its own component.
    let mut left: u64 = matching.used;
    let mut component: u64 = matching.leading_to(sets, !left, left);
    loop {
        ones(component & left).for_each(|value| sets[matching.owner(value)] &= component);
        left &= !component;
        if left == 0 {
            return true;
        }
        let root: u64 = left & left.wrapping_neg();
        component = matching.leading_to(sets, root, matching.reached_from(sets, root, left));
    }
}

/// Whether some of the sets may have only as many values as there are of them, while others are left to lose those.
fn may_be_tight(sets: &[u64]) -> bool {
    let mut with_size: [u8; 65] = [0; 65];
    sets.iter().for_each(|set| with_size[set.count_ones() as usize] += 1);
    let mut no_larger: usize = 0;
    (0..sets.len()).any(|size| {
        no_larger += usize::from(with_size[size]);
        no_larger >= size.max(1)
    })
}

struct Matching {
    /// For each used value, the set that has it.
    owners: [u8; 64],
    used: u64,
}

impl Matching {
    fn owner(&self, value: u32) -> usize {
        self.owners[value as usize & 63].into()
    }

    /// `targets`, and the values in `among` whose owners can move toward them.
    fn leading_to(&self, sets: &[u64], mut targets: u64, among: u64) -> u64 {
        loop {
            let before: u64 = targets;
            for value in ones(among & !before) {
                targets |= u64::from(sets[self.owner(value)] & targets != 0) << value;
            }
            if targets == before {
                return targets;
            }
        }
    }

    /// `root`, and the values in `among` that its owner can move to, and so on.
    fn reached_from(&self, sets: &[u64], root: u64, among: u64) -> u64 {
        let (mut reached, mut done) = (root, 0);
        while reached != done && reached != among {
            let new: u64 = reached & !std::mem::replace(&mut done, reached);
            reached |= ones(new).fold(0, |all, value| all | sets[self.owner(value)]) & among;
        }
        reached
    }

    /// Finds a value for the set `at`, moving others on as needed. It goes at most one level deep for each value.
    fn augment(&mut self, sets: &[u64], at: usize, tried: &mut u64) -> bool {
        let found = ones(sets[at] & !self.used).next().or_else(|| {
            let untried = sets[at] & !*tried;
            *tried |= untried;
            ones(untried).find(|&value| self.augment(sets, self.owner(value), tried))
        });
        let Some(value) = found else { return false };
        self.owners[value as usize & 63] = at as u8;
        self.used |= 1 << value;
        true
    }
}
