//! Shortest routes, written in every way, against Floyd and Warshall's algorithm.

use std::collections::BTreeMap;

use kanren_core::{Tables, prelude::*};

use crate::seeds::seeds;
use crate::support::*;

db_rel!(pub road(from, to, km));

defrel! {
    #[tabled(min = km)]
    pub fn left(x, y, km) {
        conde!(fresh!(|z, a, b| { left(x, z, a); road(z, y, b); fd!(km == a + b) }), road(x, y, km))
    }

    #[tabled(min = km)]
    pub fn right(x, y, km) {
        conde!(road(x, y, km), fresh!(|z, a, b| { road(x, z, a); right(z, y, b); fd!(km == a + b) }))
    }

    #[tabled(min = km)]
    fn double(x, y, km) {
        conde!(road(x, y, km), fresh!(|z, a, b| { double(x, z, a); double(z, y, b); fd!(km == a + b) }))
    }

    #[tabled(min = km)]
    fn odd(x, y, km) { conde!(road(x, y, km), fresh!(|z, a, b| { even(x, z, a); road(z, y, b); fd!(km == a + b) })) }

    /// Its cost is the negative, so that `min` and `max` meet in one recursion.
    #[tabled(max = gain)]
    fn even_gain(gain, x, y) { fresh!(|z, a, b| { road(x, z, a); odd(z, y, b); fd!(gain + a + b == 0) }) }

    fn even(x, y, km) { fresh!(|gain| { even_gain(gain, x, y); fd!(km + gain == 0) }) }

    #[tabled(min = km)]
    fn mutual(x, y, km) { conde!(odd(x, y, km), even(x, y, km)) }

    #[tabled(min = km, keep = stops)]
    pub fn via(x, y, km, stops) {
        conde!(
            { road(x, y, km); stops == [y] },
            fresh!(|z, a, b, earlier| { via(x, z, a, earlier); road(z, y, b); fd!(km == a + b); stops == [y, ..earlier] }),
        )
    }

    // A plain table inside the recursion, which sees answers that are later beaten and must show none of them.
    #[tabled(min = km)]
    fn through_plain(x, y, km) {
        conde!(road(x, y, km), fresh!(|z, a, b| { plain_inside(x, z, a); plain_inside(z, y, b); fd!(km == a + b) }))
    }

    #[tabled]
    fn plain_inside(x, y, km) { through_plain(x, y, km) }

    // The same with a table that has no variables, and so ends at its first answer.
    #[tabled(min = km)]
    fn through_ground(x, y, km) {
        conde!(road(x, y, km), fresh!(|z, a, b| { through_ground(x, z, a); is_length(x, z, a); road(z, y, b); fd!(km == a + b) }))
    }

    #[tabled]
    fn is_length(x, y, km) { through_ground(x, y, km) }

    fn checked(x, y, km) { through_ground(x, y, _); each!(km, -9..30); is_length(x, y, km) }

    // Tables outside the recursion, which a beaten answer would mislead.
    #[tabled]
    fn plain_outside(x, y, km) { right(x, y, km) }

    #[tabled(max = km)]
    fn worst_outside(x, y, km) { conde!(left(x, y, km), double(x, y, km), plain_inside(x, y, km)) }

    #[tabled]
    fn under_guards(x, y, km) { findall!(max(km) by (x, y), |a| { mutual(x, y, a); not!(fresh!(|b| { right(x, y, b); b != a })) }) }
}

type Relation = fn(Term, Term, Term) -> Goal;
const ROUTES: [Relation; 10] =
    [left, right, double, mutual, through_plain, plain_inside, checked, plain_outside, worst_outside, under_guards];

type Road = (i64, i64, i64);

pub fn roads(roads: impl IntoIterator<Item = Road>) -> Db {
    roads.into_iter().map(|(from, to, km)| fact!(road(from, to, km))).collect()
}

/// With ties, zeros, loops and parallel roads. Some may be negative, though no cycle is.
fn random_roads(random: &mut fastrand::Rng, nodes: i64, has_negatives: bool) -> Vec<Road> {
    let heights = Vec::from_iter((0..nodes).map(|_| if has_negatives { random.i64(0..6) } else { 0 }));
    let count = random.i64(0..=3 * nodes);
    let mut road = || {
        let (from, to) = (random.i64(0..nodes), random.i64(0..nodes));
        (from, to, random.i64(0..4) + heights[to as usize] - heights[from as usize])
    };
    (0..count).map(|_| road()).collect()
}

fn floyd_warshall(roads: &[Road], nodes: i64) -> BTreeMap<(i64, i64), i64> {
    let mut best = BTreeMap::new();
    let offer =
        |best: &mut BTreeMap<_, i64>, ends, km: i64| _ = best.insert(ends, km.min(*best.get(&ends).unwrap_or(&km)));
    roads.iter().for_each(|&(from, to, km)| offer(&mut best, (from, to), km));
    for mid in 0..nodes {
        for (from, to) in (0..nodes).flat_map(|from| (0..nodes).map(move |to| (from, to))) {
            if let (Some(&a), Some(&b)) = (best.get(&(from, mid)), best.get(&(mid, to))) {
                offer(&mut best, (from, to), a + b);
            }
        }
    }
    best
}

#[test]
fn every_recursion_gives_the_shortest_routes_in_every_search() {
    let tunings = tunings();
    for seed in seeds("KANREN_SEEDS", 0..30) {
        let mut random = fastrand::Rng::with_seed(seed);
        let nodes = random.i64(1..7);
        let edges = random_roads(&mut random, nodes, seed % 2 == 1);
        let (db, best, tables) = (roads(edges.clone()), floyd_warshall(&edges, nodes), Tables::new());
        for (number, relation) in ROUTES.into_iter().enumerate() {
            // Two calls side by side drive tables that they share.
            let other = ROUTES[random.usize(..ROUTES.len())];
            let [from, to] = [(); 2].map(|()| random.bool().then(|| random.i64(0..nodes)));
            let [start, end] = [from, to].map(|given| given.map_or_else(Term::var, |given| term!(given)));
            let query = run!(|x: i64, y: i64, km: i64| {
                (x, y) == (start, end);
                conde!(relation(x, y, km), other(x, y, km))
            });
            let query = query.with_db(&db).max_steps(10_000_000);
            let wanted =
                best.iter().filter(|((x, y), _)| from.is_none_or(|it| it == *x) && to.is_none_or(|it| it == *y));
            let expected = Vec::from_iter(wanted.flat_map(|(&(x, y), &km)| [(x, y, km); 2]));

            let kept = query.clone().with_tables(&tables);
            _ = kept.clone().max_steps(1 << random.u8(3..11)).to_vec();
            let searches =
                [query.clone(), query.clone().depth_first(), query.clone().any_order(), query.clone().parallel()];
            for (search, query) in searches.into_iter().chain([kept.clone(), kept]).enumerate() {
                let mut found =
                    query.to_vec().unwrap_or_else(|error| panic!("seed {seed}, relation {number}: {error}"));
                found.sort_unstable();
                assert_eq!(found, expected, "seed {seed}, relation {number}, search {search}, {edges:?}");
            }
            let (name, tuning) = &tunings[random.usize(usize::from(nodes > 3)..tunings.len())];
            assert_eq!(tuning.apply(&query).to_vec().unwrap(), query.to_vec().unwrap(), "seed {seed}, {name}");
        }
    }
}

#[test]
fn a_witness_is_a_route_of_the_best_length() {
    for seed in seeds("KANREN_SEEDS", 0..30) {
        let edges = random_roads(&mut fastrand::Rng::with_seed(seed), 9, seed % 2 == 1);
        let query = run!(|x: i64, y: i64, km: i64, stops: Vec<i64>| via(x, y, km, stops));
        let mut best = floyd_warshall(&edges, 9);
        for (from, to, km, mut stops) in query.with_db(&roads(edges.clone())).to_vec().unwrap() {
            stops.push(from);
            let leg = |ends: &[i64]| edges.iter().filter(|it| [it.1, it.0] == ends).map(|it| it.2).min().unwrap();
            assert_eq!((stops[0], stops.windows(2).map(leg).sum::<i64>()), (to, km), "seed {seed}");
            assert_eq!(best.remove(&(from, to)), Some(km), "seed {seed}");
        }
        assert!(best.is_empty(), "seed {seed}");
    }
}
