//! The facts of each workload, which the peer in `peers/src/bin/ascent-datalog.rs` reads too.

pub type Pairs = Vec<(u32, u32)>;

/// Knuth's linear congruential generator, since the peers have no crate for this.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as u32 % bound
    }

    /// About `count` distinct pairs, each within one of `blocks` blocks of `size` numbers.
    fn pairs(&mut self, count: usize, blocks: u32, size: u32) -> Pairs {
        let pair = |_| {
            let base: u32 = size * self.below(blocks);
            (base + self.below(size), base + self.below(size))
        };
        std::collections::BTreeSet::from_iter((0..count).map(pair)).into_iter().collect()
    }
}

/// The statements `p = &x`, `p = q`, `p = *q` and `*p = q` of 400 functions.
pub fn pointers() -> [Pairs; 4] {
    let mut random = Random(1);
    [12_000, 16_000, 6_000, 6_000].map(|count| random.pairs(count, 400, 60))
}

/// Each child with its parent, in 20 trees.
pub fn families() -> Pairs {
    let mut random = Random(2);
    (0..20)
        .flat_map(|tree| (1..500).map(move |n| (500 * tree, n)))
        .map(|(root, n)| (root + n, root + random.below(n)))
        .collect()
}

/// The jumps from point to point of 200 functions, and the points with the variable that each assigns.
pub fn flow() -> [Pairs; 2] {
    let mut random = Random(3);
    let mut next: Pairs = random.pairs(2_000, 200, 100);
    next.retain(|&(from, to)| to != from + 1);
    next.extend((0..20_000).filter(|at| at % 100 != 99).map(|at| (at, at + 1)));
    [next, (0..20_000).step_by(2).map(|at| (at, random.below(20))).collect()]
}
