//! `featureo`.

use crate::support::{NONE, answers, shown, with_kept_tables};
use crate::waits::is_unbound;
use fastrand::Rng;
use kanren_core::maps::featureo;
use kanren_core::prelude::*;
use std::collections::HashMap;

defrel! {
    #[tabled]
    fn has(map, key, value) { featureo(map, [(key, value)]) }
}

#[test]
fn a_map_need_only_have_the_entries_named() {
    let person = HashMap::from([("age", 3), ("a rather long key", 95)]);
    assert_eq!(with_kept_tables(run!(|a, h| featureo(person, [("a rather long key", h), ("age", a)]))), ["(3, 95)"]);
    assert_eq!(with_kept_tables(run!(|n| featureo(person, [("weight", n)]))), NONE);
    assert_eq!(with_kept_tables(run!(|x| featureo([(:y, 1), (:x, 2), (:x, 3)], [(:x, x)]))), ["2"]);
    let json = serde_json::json!({"name": "Ada", "address": {"city": "London"}});
    let city =
        run!(|city: String| fresh!(|at| all!(featureo(at, [("city", city)]); featureo(json, [("address", at)]))));
    assert_eq!(city.to_vec().unwrap(), ["London"]);
}

#[test]
fn what_is_no_list_of_pairs_has_no_entries() {
    for other in [term!(5), term!([1]), term!([(:b, 1, 2)]), term!([(:b, 1), ..2])] {
        assert_eq!(shown(run!(|_| featureo(other, [(:a, _)]))), NONE);
        assert_eq!(shown(run!(|_| featureo([(:b, 1)], other))), NONE);
    }
}

#[test]
fn all_that_is_asked_of_an_open_end_shows_as_one_constraint() {
    let merged = run!(|m, x| all!(featureo([(:z, 0), ..m], [(:b, x), (:z, _)]); featureo(m, [(:a, 1), (:b, 2)])));
    assert_eq!(with_kept_tables(merged), ["(_0, 2) where featureo(_0, [(:a, 1), (:b, 2)])"]);
    assert_eq!(with_kept_tables(run!(|m, n| all!(featureo(m, [(:a, 3)]); featureo(n, [(:a, 4)]); m == n))), NONE);
    assert_eq!(with_kept_tables(run!(|x| featureo(_, [(:a, x)]))), ["_0 where featureo(_1, [(:a, _0)])"]);
    let entries = run!(|x, more| featureo([(:a, 1)], [(:a, x), ..more]));
    assert_eq!(with_kept_tables(entries), ["(1, _0) where featureo([(:a, 1)], _0)"]);
}

#[test]
fn a_key_must_become_ground() {
    is_unbound(run!(|k| featureo([(:a, 1)], [(k, 1)])));
    is_unbound(run!(|k| featureo([([k], 1), (:a, 2)], [(:a, _)])));
    assert_eq!(with_kept_tables(run!(|v| fresh!(|k| all!(has([([1, 2], 3)], k, v); k == [1, _]; k == [_, 2])))), ["3"]);
}

#[test]
fn tables_and_copies_keep_it() {
    assert_eq!(with_kept_tables(run!(|m| all!(has(m, :a, 1); has(m, :a, 2)))), NONE);
    assert_eq!(with_kept_tables(run!(|v| fresh!(|m| all!(has(m, :a, v); m == [(:a, 1)])))), ["1"]);
    let copy = run!(|n| fresh!(|m| all!(featureo(m, [(:a, 1)]); copy_termo(m, n); m == [(:a, 1)])));
    assert_eq!(answers(copy), ["_0 where featureo(_0, [(:a, 1)])"]);
}

#[test]
fn one_that_waits_decides_nothing() {
    is_unbound(run!(|_| not!(featureo(_, [(:a, 1)]))));
    is_unbound(run!(|l| findall!(l, |m| featureo(m, [(:a, 1)]))));
    is_unbound(run!(|_| conda!(featureo(_, [(:a, 1)]), succeed())));
    assert_eq!(run!(|n: i64| all!(n == 1; featureo(_, [(:a, n)]))).to_vec().unwrap_err().kind(), ErrorKind::Unbound);
    // This one was there before the choice, which only moves it on.
    let older = run!(|m| all!(featureo(m, [(:a, 1)]); onceo!(m == [(:b, 2), ..])));
    assert_eq!(answers(older), ["[(:b, 2), .._0] where featureo(_0, [(:a, 1)])"]);
}

/// The map and the entries become known a cell, a key or a value at a time, in any order.
#[test]
fn the_order_in_which_a_map_becomes_known_changes_nothing() {
    let mut held = 0;
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let mut pairs = |most| Vec::from_iter((0..rng.usize(1..=most)).map(|_| (rng.i64(0..3), rng.i64(0..2))));
        let lists = [pairs(6), pairs(2), pairs(2)];
        let found = |&(key, value): &(i64, i64)| lists[0].iter().find(|pair| pair.0 == key) == Some(&(key, value));
        let holds = lists[1..].iter().flatten().all(found);

        let [map, alias, first, second] = [(); 4].map(|()| Term::var());
        let mut goals = vec![all!(featureo(map, first)), all!(featureo(alias, second)), all!(map == alias)];
        for (mut end, list) in [map, first, second].into_iter().zip(&lists) {
            for &(key, value) in list {
                let [pair, k, v, rest] = [(); 4].map(|()| Term::var());
                goals.extend([all!(end == [pair, ..rest]), all!(pair == ([k], v)), all!(k == key), all!(v == value)]);
                end = rest;
            }
            goals.push(all!(end == []));
        }
        rng.shuffle(&mut goals);
        let goal = Goal::all(goals);
        assert_eq!(shown(run!(|_| rust!(goal))), if holds { &["_0"][..] } else { &[] }, "seed {seed}");
        held += usize::from(holds);
    }
    assert!(held > 10, "only {held} held");
}

#[test]
fn a_map_that_grows_is_searched_once() {
    defne! {
        fn grow(n, map) { (0, [(0, :last)]), (_, [(n, n), ..rest]) => fresh!(|m| { fd!(n > 0 && m == n - 1); grow(m, rest) }) }
    }
    let query = run!(|v| fresh!(|map| all!(featureo(map, [(0, v)]); grow(50_000, map))));
    assert_eq!(shown(query.max_steps(1_000_000)), [":last"]);
}
