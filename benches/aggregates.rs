//! Shortest routes and groups, beside SWI-Prolog and ascent: `cargo bench -p kanren-benches --bench aggregates [-- NODES]`.
//!
//! All read the same random graph, with ten roads for each node, and every timed run checks its answers. Loading the facts
//! is not timed. Indexing them is, since ascent does that in its run.

#[path = "ratios/peer.rs"]
mod peer;
mod ratios;

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::fmt::Write;
use std::process::Command;
use std::time::Duration;

use kanren_core::prelude::*;
use peer::{Digest, compare, output, rust_peer};
use ratios::{best, report, timed};

const NODES: usize = 100_000;
const FACTS: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/roads.txt");

type Road = (usize, usize, u64);

db_rel!(road(from, to, km));

defrel! {
    #[tabled(min = km)]
    fn route(from, to, km) {
        conde!(
            road(from, to, km),
            fresh!(|mid, before, last| { route(from, mid, before); road(mid, to, last); fd!(km == before + last) }),
        )
    }
}

fn main() {
    let nodes: usize = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(NODES);
    let roads: Vec<Road> = generate(nodes);
    let mut text: String = String::new();
    roads.iter().for_each(|road| writeln!(text, "road{road:?}.").unwrap());
    std::fs::write(FACTS, text).unwrap();
    let prolog: String = output(Command::new("swipl").args(["-O", "prolog/aggregates.pl", FACTS]));
    let ascent: String = rust_peer("ascent-routes", &[FACTS]);

    let expected: Digest = dijkstra(nodes, &roads);
    let ours: Duration = routes(&roads, expected);
    compare("routes", ours, expected, "SWI-Prolog", &prolog);
    compare("routes", ours, expected, "ascent", &ascent);
    let mut longest_first: Vec<Road> = roads.clone();
    longest_first.sort_by_key(|road| Reverse(road.2));
    report("routes, the longest roads first", routes(&longest_first, expected), "in a random order", ours);

    let by_node: Query<(u64, u64)> = run!(|key: u64, total: u64| findall!(sum(total) by key, |km| road(key, _, km)));
    let by_length: Query<(u64, u64)> = run!(|key: u64, total: u64| findall!(sum(total) by key, |to| road(_, to, key)));
    let sum_by_node = |roads: &[Road]| groups(&by_node, roads, |road| (road.0 as u64, road.2));
    let (ours, expected) = groups(&by_length, &roads, |road| (road.2, road.1 as u64));
    compare("sum_by_length", ours, expected, "SWI-Prolog", &prolog);
    let (ours, expected) = sum_by_node(&roads);
    compare("sum_by_node", ours, expected, "SWI-Prolog", &prolog);
    report("sum_by_node", ours, "10 times a tenth", 10 * sum_by_node(&generate(nodes / 10)).0);
}

fn generate(nodes: usize) -> Vec<Road> {
    let (mut random, mut seen) = (fastrand::Rng::with_seed(1), BTreeSet::new());
    let roads = std::iter::repeat_with(|| (random.usize(..nodes), random.usize(..nodes), random.u64(1..=1000)));
    roads.filter(|&road| seen.insert(road)).take(10 * nodes).collect()
}

fn load(roads: &[Road]) -> Db {
    roads.iter().map(|(from, to, km)| fact!(road(from, to, km))).collect()
}

fn digest(query: &Query<(u64, u64)>) -> Digest {
    query.iter().map(Result::unwrap).fold((0, 0), |(count, sum), (_, value)| (count + 1, sum + value))
}

/// Of the routes from node 0 that take at least one road.
fn dijkstra(nodes: usize, roads: &[Road]) -> Digest {
    let mut onward: Vec<Vec<(usize, u64)>> = vec![Vec::new(); nodes];
    roads.iter().for_each(|&(from, to, km)| onward[from].push((to, km)));
    let mut pending: BinaryHeap<Reverse<(u64, usize)>> = onward[0].iter().map(|&(to, km)| Reverse((km, to))).collect();
    let mut least: Vec<Option<u64>> = vec![None; nodes];
    while let Some(Reverse((km, node))) = pending.pop() {
        if least[node].is_none() {
            least[node] = Some(km);
            pending.extend(onward[node].iter().map(|&(to, last)| Reverse((km + last, to))));
        }
    }
    (least.iter().flatten().count(), least.iter().flatten().sum())
}

fn routes(roads: &[Road], expected: Digest) -> Duration {
    let round = |_| {
        let query: Query<(u64, u64)> = run!(|to: u64, km: u64| route(0, to, km)).with_db(&load(roads));
        timed(&|| assert_eq!(digest(&query), expected))
    };
    (0..3).map(round).min().unwrap()
}

fn groups(query: &Query<(u64, u64)>, roads: &[Road], key_and_value: fn(&Road) -> (u64, u64)) -> (Duration, Digest) {
    let keys: BTreeSet<u64> = roads.iter().map(|road| key_and_value(road).0).collect();
    let expected: Digest = (keys.len(), roads.iter().map(|road| key_and_value(road).1).sum());
    let query: Query<(u64, u64)> = query.clone().with_db(&load(roads));
    (best(|| assert_eq!(digest(&query), expected)), expected)
}
