//! Reachability, written in every way, against a search of the graph.

use std::collections::BTreeSet;

use kanren_core::{Tables, prelude::*};

use crate::support::*;

db_rel!(pub edge(from, to));

defrel! {
    #[tabled]
    pub fn left(x, y) { conde!(fresh!(|z| { left(x, z); edge(z, y) }), edge(x, y)) }

    #[tabled]
    pub fn right(x, y) { conde!(fresh!(|z| { edge(x, z); right(z, y) }), edge(x, y)) }

    #[tabled]
    fn double(x, y) { conde!(fresh!(|z| { double(x, z); double(z, y) }), edge(x, y)) }

    #[tabled]
    fn backward(x, y) { conde!(fresh!(|z| { edge(z, y); backward(x, z) }), edge(x, y)) }

    #[tabled]
    fn odd(x, y) { fresh!(|z| { conde!(x == z, even(x, z)); edge(z, y) }) }

    #[tabled]
    fn even(x, y) { fresh!(|z| { edge(x, z); odd(z, y) }) }

    #[tabled]
    fn mutual(x, y) { conde!(odd(x, y), even(x, y)) }

    #[tabled]
    fn through_rust(x, y) { conde!(one_more(x, y), edge(x, y)) }
}

fn one_more(x: Term, y: Term) -> Goal {
    fresh!(|z| {
        through_rust(x, z);
        edge(z, y)
    })
}

type Relation = fn(Term, Term) -> Goal;
const CLOSURES: [Relation; 6] = [left, right, double, backward, mutual, through_rust];

pub fn graph(edges: impl IntoIterator<Item = (i64, i64)>) -> Db {
    let mut db = Db::default();
    db.extend(edges.into_iter().map(|(from, to)| fact!(edge(from, to))));
    db
}

pub fn random_edges(random: &mut fastrand::Rng, nodes: i64) -> BTreeSet<(i64, i64)> {
    (0..random.i64(0..=2 * nodes)).map(|_| (random.i64(0..nodes), random.i64(0..nodes))).collect()
}

pub fn closure(edges: &BTreeSet<(i64, i64)>) -> BTreeSet<(i64, i64)> {
    let (mut paths, mut pending) = (BTreeSet::new(), Vec::from_iter(edges.iter().copied()));
    while let Some((from, to)) = pending.pop() {
        if paths.insert((from, to)) {
            pending.extend(edges.range((to, 0)..(to + 1, 0)).map(|&(_, next)| (from, next)));
        }
    }
    paths
}

/// What `answers` gives for these values.
pub fn printed<T: std::fmt::Debug>(values: impl IntoIterator<Item = T>) -> Vec<String> {
    let mut printed: Vec<String> = values.into_iter().map(|value| format!("{value:?}")).collect();
    printed.sort();
    printed
}

/// As `answers`, which is slow, for the first seeds; for the others, the plain searches alone.
#[track_caller]
pub fn checked(seed: u64, query: Query<Answer>) -> Vec<String> {
    if seed < 3 {
        return answers(query);
    }
    let kept = query.clone().with_tables(&Tables::new());
    let [interleaved, depth_first] = [query.clone(), query.depth_first()].map(|query| printed(query.to_vec().unwrap()));
    assert_eq!(depth_first, interleaved, "depth-first");
    for wanted in [1, interleaved.len() / 2] {
        kept.iter().take(wanted).for_each(drop);
    }
    assert_eq!(printed(kept.to_vec().unwrap()), interleaved, "going on from kept tables");
    interleaved
}

#[test]
fn every_closure_is_right_in_every_mode() {
    for seed in 0..40 {
        let mut random = fastrand::Rng::with_seed(seed);
        let nodes = random.i64(1..8);
        let edges = random_edges(&mut random, nodes);
        let (paths, db, node) = (closure(&edges), graph(edges), random.i64(0..nodes));
        let select = |pick: &dyn Fn(i64, i64) -> Option<i64>| printed(paths.iter().filter_map(|&(x, y)| pick(x, y)));
        for (at, path) in CLOSURES.into_iter().enumerate() {
            let case = format!("seed {seed}, closure {at}");
            let (from, to) = (select(&|x, y| (x == node).then_some(y)), select(&|x, y| (y == node).then_some(x)));
            assert_eq!(checked(seed, run!(|x, y| path(x, y)).with_db(&db)), printed(&paths), "{case}");
            assert_eq!(checked(seed, run!(|y| path(node, y)).with_db(&db)), from, "{case}");
            assert_eq!(checked(seed, run!(|x| path(x, node)).with_db(&db)), to, "{case}");
            assert_eq!(
                checked(seed, run!(|x| path(x, x)).with_db(&db)),
                select(&|x, y| (x == y).then_some(x)),
                "{case}"
            );
            let each_pair = run!(|x, y| {
                each!(x, 0..nodes);
                each!(y, 0..nodes);
                path(x, y)
            });
            assert_eq!(checked(seed, each_pair.with_db(&db)), printed(&paths), "{case}");
        }
    }
}

#[test]
fn tables_that_take_many_turns_are_whole() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let edges: BTreeSet<_> = (0..70).map(|_| (random.i64(0..40), random.i64(0..40))).collect();
        let (paths, db) = (closure(&edges), graph(edges));
        for path in CLOSURES {
            for query in [
                run!(|x, y| path(x, y)),
                run!(|x, y| {
                    each!(x, 0..40);
                    path(x, y)
                }),
            ] {
                let query = query.with_db(&db);
                let (mut all, mut depth_first) = (shown(query.clone()), shown(query.clone().depth_first()));
                let lazily: Vec<String> = query.iter().map(|answer| answer.unwrap().to_string()).collect();
                assert_eq!(lazily, all, "seed {seed}");
                all.sort();
                depth_first.sort();
                assert_eq!((&all, &depth_first), (&printed(&paths), &all), "seed {seed}");
            }
        }
    }
}

#[test]
fn a_run_does_not_see_the_tables_of_another() {
    let query = run!(|q| left(0, q));
    assert_eq!(answers(query.clone().with_db(&graph([(0, 1), (1, 0)]))), ["0", "1"]);
    assert_eq!(answers(query.with_db(&graph([(0, 2)]))), ["2"]);
}

#[test]
fn a_parallel_search_has_the_same_answers() {
    let edges: BTreeSet<_> = (0..60).flat_map(|node| [(node, (node + 1) % 50), (node, (7 * node + 3) % 60)]).collect();
    let (paths, db) = (closure(&edges), graph(edges));
    let nodes = Vec::from_iter(0..60);
    for path in [left, right, mutual] {
        for query in [
            run!(|x, y| path(x, y)),
            run!(|x, y| {
                membero(x, nodes);
                path(x, y);
                onceo!(path(y, _))
            }),
        ] {
            let mut found = shown(query.with_db(&db).parallel());
            found.sort();
            assert_eq!(found, printed(&paths));
        }
    }
}
