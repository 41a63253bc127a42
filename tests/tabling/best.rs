//! Tables that keep the best: what callers see, what is an error, and how work grows.

use kanren_core::{Tables, prelude::*};

use crate::routes::{left, right, road, roads, via};
use crate::support::*;

fn triangle() -> Db {
    roads([(1, 3, 9), (1, 2, 3), (2, 3, 1), (3, 1, 2)])
}

defrel! {
    #[tabled(min = cost, keep = (first, second))]
    fn least(offers, first, key, cost, second) { membero((key, cost, first, second), offers) }

    #[tabled(max = worth)]
    fn greatest(offers, worth) { membero(worth, offers) }

    #[tabled(max = km)]
    fn longest(from, to, km) {
        conde!(road(from, to, km), fresh!(|mid, a, b| { longest(from, mid, a); road(mid, to, b); fd!(km == a + b) }))
    }
}

defne! {
    #[tabled(max = worth, keep = taken)]
    fn pack(items, room, worth, taken) {
        ([], _, 0, []),
        ([_, ..rest], _, _, _) => pack(rest, room, worth, taken),
        ([(size, value), ..rest], _, _, [(size, value), ..others]) => fresh!(|left, more| {
            fd!(size <= room && left == room - size);
            pack(rest, left, more, others);
            fd!(worth == more + value);
        }),
    }

    #[tabled(min = edits)]
    fn distance(from, to, edits) {
        ([], [], 0),
        ([same, ..a], [same, ..b], _) => distance(a, b, edits),
        ([_, ..a], [_, ..b], _) => fresh!(|n| { distance(a, b, n); fd!(edits == n + 1) }),
        ([_, ..a], _, _) => fresh!(|n| { distance(a, to, n); fd!(edits == n + 1) }),
        (_, [_, ..b], _) => fresh!(|n| { distance(from, b, n); fd!(edits == n + 1) }),
    }
}

#[test]
fn a_bound_cost_or_witness_is_unified_with_the_best() {
    let ask = |query: Query<Answer>| in_every_search(query.with_db(&triangle()));
    assert_eq!(ask(run!(|km, stops| via(1, 3, km, stops))), ["(4, [3, 2])"]);
    assert_eq!(ask(run!(|_| via(1, 3, 9, _))), NONE);
    assert_eq!(ask(run!(|km| via(1, 3, km, [3]))), NONE);
    assert_eq!(ask(run!(|to| via(1, to, 4, [_, _]))), ["3"]);
    assert_eq!(
        ask(run!(|km| {
            fd!(km > 4);
            left(1, _, km)
        })),
        ["6"]
    );
    // The cost and the key may be one variable.
    assert_eq!(ask(run!(|x| least([(1, 1, 0, 0), (2, 2, 0, 0), (2, 0, 0, 0)], _, x, x, _))), ["1"]);
}

#[test]
fn costs_are_in_the_order_of_terms() {
    assert_eq!(in_every_search(run!(|x| greatest([0.5, -2.0, 1e9, 3.0], x))), ["1000000000.0"]);
    assert_eq!(in_every_search(run!(|x| greatest([(1, :z), (2, :a), (2, :b), (0, :zz)], x))), ["(2, :b)"]);
    assert_eq!(in_every_search(run!(|x| greatest(["a long text", "b", "a longer text"], x))), ["\"b\""]);
    assert_eq!(in_every_search(run!(|x| greatest([{ i64::MAX - 1 }, i64::MAX, i64::MIN], x))), [i64::MAX.to_string()]);
    assert_eq!(in_every_search(run!(|x| greatest([], x))), NONE);
    assert_eq!(in_every_search(run!(|x| greatest([7, 0.5], x))), ["7"]);
    assert_eq!(in_every_search(run!(|x| greatest([(1, 7.0), (1, 8)], x))), ["(1, 8)"]);
}

#[test]
fn only_a_witness_may_be_open() {
    defrel! {
        #[tabled(min = cost, keep = (x, y))]
        fn blank(x, key, cost, y) { membero((x, key, cost, y), [(1, :a, 2, 1), (_, :a, 1, [_]), (6, :b, 5, 7)]) }

        #[tabled(min = cost, keep = witness)]
        fn constrained(key, cost, witness) { key == :k; conde!({ cost == 2; witness == 0 }, { cost == 1; witness != 0 }) }

        #[tabled(min = cost)]
        fn labelled(key, cost) { fd!(key in 0..2 && cost in 0..9 && cost > 3 * key) }
    }
    assert_eq!(in_every_search(run!(|x, k, c, y| blank(x, k, c, y))), ["(6, :b, 5, 7)", "(_0, :a, 1, [_1])"]);
    assert_eq!(in_every_search(run!(|k, c, w| constrained(k, c, w))), ["(:k, 1, _0) where _0 != 0"]);
    assert_eq!(in_every_search(run!(|key, cost| labelled(key, cost))), ["(0, 1)", "(1, 4)"]);

    defrel! {
        #[tabled(min = cost)]
        fn open(which, key, cost) { conde!((key, cost) == (1, 1), (which, key, cost) == (1, 1, [_]), (which, cost) == (2, 1)) }
    }
    for (which, name) in [(1, "`cost`"), (2, "`key`")] {
        let error = run!(|key, cost| open(which, key, cost)).first().unwrap_err();
        assert!(error.kind() == ErrorKind::Unbound && error.to_string().starts_with(name), "{error}");
        assert!(error.to_string().contains("in `open` at"), "{error}");
    }
}

#[test]
fn it_may_wait_for_its_key_but_a_call_that_waits_may_not_decide_what_is_best() {
    defrel! {
        #[waits(x)]
        fn small(x) { membero(x, [1, 2]) }

        #[waits(key)]
        #[tabled(min = cost)]
        fn cheapest(key, cost) { conde!(cost == 2, fresh!(|x| { cost == 1; small(x); membero(key, [[x], :unknown]) })) }
    }
    assert_eq!(
        in_every_search(run!(|cost| fresh!(|key| {
            cheapest(key, cost);
            key == [2]
        }))),
        ["1"]
    );
    assert_eq!(in_every_search(run!(|cost| cheapest([3], cost))), ["2"]);
    assert_eq!(failure(run!(|cost| cheapest(:unknown, cost))), ErrorKind::Unbound);
    assert_eq!(failure(run!(|n| findall!(count(n) by 0, |x| small(x)))), ErrorKind::Unbound);
}

#[test]
fn a_cycle_that_improves_for_ever_meets_a_limit_and_gives_no_answer() {
    let db = roads([(1, 2, -1), (2, 1, -1)]);
    for query in [run!(|km| left(1, 2, km)), run!(|km| right(1, 2, km))] {
        let query = query.with_db(&db).with_tables(&Tables::new());
        for query in [query.clone(), query.clone().depth_first(), query.clone().any_order(), query.parallel()] {
            assert_eq!(query.clone().max_steps(20_000).first().unwrap_err().kind(), ErrorKind::StepLimit);
            assert_eq!(query.max_memory(1 << 17).first().unwrap_err().kind(), ErrorKind::MemoryLimit);
        }
    }
}

#[test]
fn an_endless_neighbour_does_not_starve_it_nor_it_a_neighbour() {
    defrel! {
        #[tabled]
        fn natural(n) { conde!(n == 0, fresh!(|m| { natural(m); fd!(n == m + 1) })) }

        #[tabled]
        fn beside(x) { conde!(fresh!(|km| left(8, 9, km)), natural(x), fresh!(|km| { left(1, 3, km); x == [km] })) }
    }
    let db = &triangle().union(&roads([(8, 9, -1), (9, 8, -1)]));
    let first = |query: Query<i64>| query.with_db(db).max_steps(1_000_000).first().unwrap();
    assert_eq!(first(run!(|km: i64| conde!(left(8, 9, km), left(1, 3, km)))), Some(4));
    assert_eq!(
        first(run!(|km: i64| fresh!(|x| {
            beside(x);
            x == [km]
        }))),
        Some(4)
    );
}

#[test]
fn recursion_through_negation_is_still_unsupported() {
    defrel! {
        #[tabled(min = n)]
        fn paradox(n) { conde!(n == 2, { n == 1; not!(paradox(1)) }) }
    }
    assert_eq!(failure(run!(|n| paradox(n))), ErrorKind::Unsupported);
}

#[test]
fn a_finished_table_is_kept_until_its_facts_change() {
    let (query, mut db) = (run!(|km| left(1, 3, km)).with_tables(&Tables::new()), triangle());
    assert_eq!(failure(query.clone().with_db(&db).max_steps(12)), ErrorKind::StepLimit);
    assert_eq!(shown(query.clone().with_db(&db)), ["4"]);
    assert_eq!(shown(query.clone().with_db(&db).max_steps(12)), ["4"]);
    db.insert(fact!(road(1, 3, 2)));
    assert_eq!(shown(query.with_db(&db)), ["2"]);
}

#[test]
fn the_derivation_is_that_of_the_best_answer() {
    let explanation = run!(|km| left(1, 3, km)).with_db(&triangle()).explain();
    let facts = explanation.derivation().iter().filter(|inference| inference.is_fact());
    assert_eq!(Vec::from_iter(facts.map(|fact| fact.goal().to_string())), ["road(1, 2, 3)", "road(2, 3, 1)"]);
    let text = run!(|_| left(1, 3, 9)).with_db(&triangle()).show_data().explain().to_string();
    assert!(["#[tabled(min = km)]", "9 == 4", "left(1, 3, 9)"].iter().all(|part| text.contains(part)), "{text}");
}

#[test]
fn knapsacks_are_those_of_plain_dynamic_programming() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let items = Vec::from_iter((0..random.usize(..9)).map(|_| (random.usize(..6), random.i64(0..5))));
        let mut best = [0; 13];
        for &(size, value) in &items {
            (size..=12).rev().for_each(|room| best[room] = best[room].max(best[room - size] + value));
        }
        let query = run!(|worth: i64, taken: Vec<(usize, i64)>| pack(items, 12, worth, taken));
        for query in [query.clone(), query.clone().depth_first(), query.any_order()] {
            let [(worth, taken)] = &query.to_vec().unwrap()[..] else { panic!("seed {seed}: not one answer") };
            let (size, value) = taken.iter().fold((0, 0), |sum, item| (sum.0 + item.0, sum.1 + item.1));
            assert!(*worth == best[12] && value == *worth && size <= 12, "seed {seed}: {worth} by {taken:?}");
        }
    }
}

#[test]
fn edit_distances_are_those_of_plain_dynamic_programming() {
    for seed in 0..12 {
        let mut random = fastrand::Rng::with_seed(seed);
        let [from, to] = [(); 2].map(|()| Vec::from_iter((0..random.usize(..12)).map(|_| random.char('a'..='c'))));
        let mut row = Vec::from_iter(0..=to.len());
        for (at, a) in from.iter().enumerate() {
            let above = std::mem::replace(&mut row, vec![at + 1]);
            for (at, b) in to.iter().enumerate() {
                row.push((above[at] + usize::from(a != b)).min(above[at + 1] + 1).min(row[at] + 1));
            }
        }
        assert_eq!(run!(|edits: usize| distance(from, to, edits)).to_vec().unwrap(), [row[to.len()]], "seed {seed}");
    }
}

/// A chain of diamonds has exponentially many routes, and each order below meets some strategy with the worst first.
#[test]
fn no_order_of_the_facts_makes_it_exponential() {
    const DIAMONDS: i64 = 40;
    for (sign, is_reversed) in [(1, false), (1, true), (-1, false), (-1, true)] {
        // The way round looks worse at its first road, and is better by less at each diamond.
        let diamond = |at: i64| {
            let (gain, from) = (1 << (DIAMONDS - at), 2 * at);
            [(from, from + 2, 0), (from, from + 1, gain), (from + 1, from + 2, -2 * gain)]
        };
        let mut edges = Vec::from_iter((0..DIAMONDS).flat_map(diamond).map(|(from, to, km)| (from, to, sign * km)));
        if is_reversed {
            edges.reverse();
        }
        let (end, gained) = (2 * DIAMONDS, (2 << DIAMONDS) - 2);
        let (least, most) = if sign == 1 { (-gained, 0) } else { (0, gained) };
        let query = run!(|a: i64, b: i64, c: i64| {
            left(0, end, a);
            right(0, end, b);
            longest(0, end, c)
        });
        assert_eq!(query.with_db(&roads(edges)).max_steps(200_000).to_vec().unwrap(), [(least, least, most)]);
    }
}

#[test]
fn work_is_linear_in_the_roads_and_takes_no_stack() {
    on_a_small_stack(|| {
        const NODES: i64 = 5000;
        // The long roads come first, and are never the best.
        let ring = |length, km| (0..NODES).map(move |at| (at, (at + length) % NODES, km));
        let db = roads(ring(7, 9).chain(ring(2, 3)).chain(ring(1, 1)));
        for query in [run!(|km: i64| left(0, 0, km)), run!(|km: i64| right(0, 0, km))] {
            assert_eq!(query.with_db(&db).max_steps(100 * NODES as u64).to_vec().unwrap(), [NODES]);
        }
        let (from, to) = (vec!['a'; NODES as usize], ['b']);
        assert_eq!(run!(|n: i64| distance(from, to, n)).max_steps(200 * NODES as u64).to_vec().unwrap(), [NODES]);
    });
}

#[test]
fn beaten_answers_are_freed() {
    defrel! {
        #[tabled(max = record, keep = note)]
        fn latest(record, note) {
            fresh!(|day| { each!(day, 0..60_000); record == (day, "a text of some length"); note == [day, day] })
        }
    }
    assert_eq!(shown(run!(|day, note| latest((day, _), note)).max_memory(1 << 20)), ["(59999, [59999, 59999])"]);
}

#[test]
fn a_cost_that_holds_its_path_is_linear() {
    defrel! {
        #[tabled(min = cost)]
        fn ladder(top, rung, cost) {
            conde!(
                { rung == 0; cost == (0, []) },
                fresh!(|below, before, steps, length, side| {
                    ladder(top, below, (before, steps));
                    fd!(below < top && rung == below + 1 && length == before + 1);
                    membero(side, [:right, :left]);
                    cost == (length, [side, ..steps]);
                }),
            )
        }
        fn climb(top, first) { fresh!(|rung, cost| { ladder(top, rung, cost); rung == top; cost == (top, [first, ..]) }) }
    }
    // The paths have 4.5 million items between them, which would take 36 MB and 560,000 steps to copy once.
    assert_eq!(shown(run!(|first| climb(3000, first)).max_memory(8 << 20).max_steps(300_000)), [":left"]);
}
