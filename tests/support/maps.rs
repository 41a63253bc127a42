//! Seeded maps to colour.

use kanren_core::prelude::*;

/// The borders of a planar map in which each new region lies between three that touch. The regions are shuffled.
pub fn planar_map(regions: usize) -> Vec<(usize, usize)> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut name: Vec<usize> = (0..regions).collect();
    rng.shuffle(&mut name);
    let (mut corners, mut borders) = (vec![[0, 1, 2]], vec![(0, 1), (1, 2), (0, 2)]);
    for new in 3..regions {
        let [a, b, c] = corners.swap_remove(rng.usize(..corners.len()));
        corners.extend([[a, b, new], [a, c, new], [b, c, new]]);
        borders.extend([(a, new), (b, new), (c, new)]);
    }
    borders.into_iter().map(|(a, b)| (name[a], name[b])).collect()
}

/// That the regions on each border differ.
pub fn apart(regions: &[Term], borders: &[(usize, usize)]) -> Goal {
    Goal::all(borders.iter().map(|&(a, b)| all!({ regions[a] } != { regions[b] })))
}
