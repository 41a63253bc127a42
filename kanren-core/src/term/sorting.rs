//! A stable sort that is compiled once. Each call of one of std's compiles a whole copy, which adds a fifth of a second
//! to every release build, so those are kept for where speed matters.

use std::cmp::Ordering;

pub(crate) fn sort_by<T>(items: &mut [T], mut compare: impl FnMut(&T, &T) -> Ordering) {
    if items.len() > 1 {
        let swaps: Vec<usize> = swaps(items.len(), &mut |one, other| compare(&items[one], &items[other]));
        apply(&swaps, items);
    }
}

pub(crate) fn sort_by_key<T, K: Ord>(items: &mut [T], mut key: impl FnMut(&T) -> K) {
    sort_by(items, |one, other| key(one).cmp(&key(other)));
}

/// As [`sort_by_key`], with one call of `key` for each item.
pub(crate) fn sort_by_cached_key<T, K: Ord>(items: &mut [T], key: impl FnMut(&T) -> K) {
    if items.len() > 1 {
        let keys: Vec<K> = items.iter().map(key).collect();
        apply(&swaps(keys.len(), &mut |one, other| keys[one].cmp(&keys[other])), items);
    }
}

fn apply<T>(swaps: &[usize], items: &mut [T]) {
    for (at, &other) in swaps.iter().enumerate() {
        items.swap(at, other);
    }
}

/// For each position in turn, the one to swap it with so that the items end up sorted.
fn swaps(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources: Vec<usize> = (0..length).collect();
    sources.sort_by(|&one, &other| compare(one, other));
    for at in 0..length {
        // An item that stood before this position has been swapped away, perhaps more than once.
        while sources[at] < at {
            sources[at] = sources[sources[at]];
        }
    }
    sources
}

#[cfg(test)]
mod tests {
    #[test]
    fn it_sorts_as_std_does() {
        let mut random = fastrand::Rng::with_seed(1);
        for length in 0..200 {
            let mut ours: Vec<(u8, usize)> = (0..length).map(|at| (random.u8(..20), at)).collect();
            let mut expected: Vec<(u8, usize)> = ours.clone();
            super::sort_by_key(&mut ours, |item| item.0);
            expected.sort_by_key(|item| item.0);
            assert_eq!(ours, expected);
        }
    }
}
