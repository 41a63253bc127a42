//! Seeded logic grids as integer constraints. The generator has a small solver of its own, which removes every impossible
//! value of each clue and proves in at most 200 nodes that a grid has one solution.
use kanren_core::prelude::*;

/// Thing `t` is value `t % houses` of attribute `t / houses`.
#[derive(Clone, Copy)]
pub enum Clue {
    At(usize, usize),
    NotAt(usize, usize),
    /// The second thing is this many houses to the right of the first.
    Offset(usize, usize, usize),
    /// They are this far apart, either way round.
    Apart(usize, usize, usize),
    LeftOf(usize, usize),
}
use Clue::*;

/// Narrows each thing's set of houses to a fixed point. False if one becomes empty.
fn narrow(houses: usize, clues: &[Clue], sets: &mut [u32]) -> bool {
    loop {
        let before = sets.to_vec();
        for &clue in clues {
            match clue {
                At(a, house) => sets[a] &= 1 << house,
                NotAt(a, house) => sets[a] &= !(1 << house),
                Offset(a, b, d) => {
                    sets[a] &= sets[b] >> d;
                    sets[b] &= sets[a] << d
                }
                Apart(a, b, d) => {
                    sets[a] &= sets[b] >> d | sets[b] << d;
                    sets[b] &= sets[a] >> d | sets[a] << d
                }
                LeftOf(a, b) if sets[a] == 0 || sets[b] == 0 => return false,
                LeftOf(a, b) => {
                    sets[b] &= !1 << sets[a].trailing_zeros();
                    sets[a] &= (1 << sets[b].max(1).ilog2()) - 1
                }
            }
        }
        for row in sets.chunks_mut(houses) {
            let (mut taken, mut once, mut twice) = (0, 0, 0);
            for &set in row.iter() {
                if set == 0 || set.is_power_of_two() && taken & set != 0 {
                    return false;
                }
                if set.is_power_of_two() {
                    taken |= set
                }
                twice |= once & set;
                once |= set;
            }
            if once.count_ones() as usize != houses {
                return false;
            }
            for set in row.iter_mut().filter(|set| !set.is_power_of_two()) {
                *set &= if *set & !twice != 0 { !twice } else { !taken };
            }
        }
        if before == sets {
            return true;
        }
    }
}

/// Whether a placing other than `truth` fits, or the `nodes` run out.
fn in_doubt(houses: usize, truth: &[usize], clues: &[Clue], mut sets: Vec<u32>, nodes: &mut u32) -> bool {
    if *nodes == 0 {
        return true;
    }
    *nodes -= 1;
    if !narrow(houses, clues, &mut sets) {
        return false;
    }
    let Some(thing) = (0..sets.len()).filter(|&t| !sets[t].is_power_of_two()).min_by_key(|&t| sets[t].count_ones())
    else {
        return sets.iter().zip(truth).any(|(&set, &house)| set != 1 << house);
    };
    (0..houses).filter(|house| sets[thing] >> house & 1 == 1).any(|house| {
        let mut next = sets.clone();
        next[thing] = 1 << house;
        in_doubt(houses, truth, clues, next, nodes)
    })
}

fn true_clue(rng: &mut fastrand::Rng, truth: &[usize]) -> Option<Clue> {
    let kind = rng.usize(..20);
    (0..1000).find_map(|_| {
        let (a, b) = (rng.usize(..truth.len()), rng.usize(..truth.len()));
        let (x, y) = (truth[a], truth[b]);
        match kind {
            _ if a == b => None,
            0 => Some(At(a, x)),
            1 | 2 => (x != y).then_some(NotAt(a, y)),
            3..=8 => (x == y).then_some(Offset(a, b, 0)),
            9..=11 => (x + 1 == y).then_some(Offset(a, b, 1)),
            12 => (x.abs_diff(y) == 1).then_some(Apart(a, b, 1)),
            13..=15 => (x.abs_diff(y) == kind - 12).then_some(Apart(a, b, kind - 12)),
            _ => (x < y).then_some(LeftOf(a, b)),
        }
    })
}

/// The house of each thing, and clues of which none can be spared.
pub fn generate(houses: usize, seed: u64) -> (Vec<usize>, Vec<Clue>) {
    let mut rng = fastrand::Rng::with_seed(seed << 16 | (houses << 8 | houses) as u64);
    let mut truth: Vec<usize> = (0..houses * houses).map(|thing| thing % houses).collect();
    truth.chunks_mut(houses).for_each(|row| rng.shuffle(row));
    let open = |clues: &[Clue]| in_doubt(houses, &truth, clues, vec![(1 << houses) - 1; truth.len()], &mut 200);
    let mut clues = Vec::new();
    while open(&clues) {
        clues.extend((0..truth.len()).filter_map(|_| true_clue(&mut rng, &truth)));
    }
    for at in (0..clues.len()).rev() {
        let clue = clues.remove(at);
        if open(&clues) {
            clues.insert(at, clue)
        }
    }
    rng.shuffle(&mut clues);
    (truth, clues)
}

/// A way to say that two things are some houses apart.
pub type Spelling = fn(&Term, &Term, usize) -> Goal;

pub const SPELLINGS: [(&str, Spelling); 6] = [
    ("abs", |a, b, d| fd!(abs(a - b) == d)),
    ("||", |a, b, d| fd!(a + d == b || b + d == a)),
    ("^", |a, b, d| fd!((a + d == b) ^ (b + d == a))),
    ("in", |a, b, d| fd!(a - b in [d, { -(d as i64) }])),
    ("pow", |a, b, d| fd!((a - b).pow(2) == d * d)),
    ("max", |a, b, d| fd!(max(a, b) - min(a, b) == d)),
];

/// A query for the house of each thing.
pub fn query(houses: usize, clues: &[Clue], apart: Spelling) -> Query<Vec<usize>> {
    let at: Vec<Term> = (0..houses * houses).map(|_| Term::var()).collect();
    let clues = Goal::all(clues.iter().map(|&clue| match clue {
        At(a, house) => fd!({ at[a] } == house),
        NotAt(a, house) => fd!({ at[a] } != house),
        Offset(a, b, d) => fd!({ at[a] } + d == { at[b] }),
        Apart(a, b, d) => apart(&at[a], &at[b], d),
        LeftOf(a, b) => fd!({ at[a] } < { at[b] }),
    }));
    let rows: Vec<&[Term]> = at.chunks(houses).collect();
    run!(|things: Vec<usize>| {
        things == at;
        fd!(things in 0..houses);
        everyg!(rows, |row| fd::distinct(row));
        rust!(clues);
    })
}
