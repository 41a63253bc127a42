//! Runs that are long enough to solve their Datalog relations bottom-up, against sets that Rust code works out.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use kanren_core::__private::Tuning;
use kanren_core::prelude::*;

use crate::seeds::seeds;
use crate::support::failure;

const NODES: i64 = 20;

#[derive(Logic, Clone, Copy)]
enum Kind {
    Road,
    Rail,
}

db_rel!(link(from, to, kind), named(node, name), never(node));

defrel! {
    #[tabled]
    fn path(x, y) { conde!(link(x, y, _), fresh!(|z| { path(x, z); path(z, y) })) }

    fn either_way(x, y) { conde!(link(x, y, Kind::Rail), link(y, x, Kind::Rail)) }

    #[tabled]
    fn odd(x, y) { conde!(either_way(x, y), fresh!(|z| { even(x, z); odd(z, y) })) }
    #[tabled]
    fn even(x, y) { fresh!(|z| { odd(x, z); odd(z, y) }) }

    /// One clause for each thing that a rule may have.
    #[tabled]
    fn found(way, x, y) {
        conde!(
            { way == 0; x != y; path(x, y); path(y, x) },
            { way == 1; not!(path(y, x)); path(x, y) },
            { way == 2; path(x, x); y == x },
            { way == 3; fd!(x + 2 < y); even(x, y) },
            { way == 4; path(x, y); named(y, "a name too long for a word") },
            { way == 5; path(x, y); not!(conde!(link(y, _, Kind::Road), fresh!(|z| { odd(y, z); z != x; not!(link(z, x, _)) }))) },
            { way == 6; x == 1; y == 2 },
            { way == 7; never(x); path(x, y) },
        )
    }
}

type Pair = (i64, i64);
type Pairs = BTreeSet<Pair>;

fn joined(left: &Pairs, right: &Pairs) -> Pairs {
    left.iter().flat_map(|&(x, z)| right.range((z, 0)..(z + 1, 0)).map(move |&(_, y)| (x, y))).collect()
}

/// The least set with `base` that is closed under joining with `step`.
fn closure(base: &Pairs, step: &Pairs) -> Pairs {
    let grown = |pairs: &Pairs| Some(pairs | &joined(pairs, step)).filter(|more| more != pairs);
    std::iter::successors(Some(base.clone()), grown).last().unwrap()
}

/// A database, and what `found` holds of there.
fn world(seed: u64) -> (Db, BTreeSet<(i64, i64, i64)>) {
    let mut rng = Rng::with_seed(seed);
    let [roads, rails] =
        [24, 14].map(|count| Pairs::from_iter((0..count).map(|_| (rng.i64(0..NODES), rng.i64(0..NODES)))));
    let mut db: Db = roads.iter().map(|&(x, y)| fact!(link(x, y, Kind::Road))).collect();
    db.extend(rails.iter().map(|&(x, y)| fact!(link(x, y, Kind::Rail))));
    db.extend((0..NODES).map(|n| fact!(named(n, { if n % 3 == 0 { "a name too long for a word" } else { "short" } }))));
    let (links, both): (Pairs, Pairs) = (&roads | &rails, rails.iter().flat_map(|&(x, y)| [(x, y), (y, x)]).collect());
    let (paths, odd) = (closure(&links, &links), closure(&both, &joined(&both, &both)));
    let is_stuck = |x: i64, y: i64| {
        !(0..NODES).any(|z| roads.contains(&(y, z)) || (odd.contains(&(y, z)) && z != x && !links.contains(&(z, x))))
    };
    let mut all = BTreeSet::from([(6, 1, 2)]);
    all.extend(joined(&odd, &odd).into_iter().filter(|&(x, y)| x + 2 < y).map(|(x, y)| (3, x, y)));
    for &(x, y) in &paths {
        let is_mutual = paths.contains(&(y, x));
        let ways = [(0, is_mutual && x != y), (1, !is_mutual), (2, x == y), (4, y % 3 == 0), (5, is_stuck(x, y))];
        all.extend(ways.into_iter().filter(|way| way.1).map(|(way, _)| (way, x, y)));
    }
    (db, all)
}

fn sorted<T: Ord>(query: Query<T>) -> Vec<T> {
    let mut answers = query.to_vec().unwrap();
    answers.sort();
    answers
}

#[test]
fn every_kind_of_rule_gives_its_answers_to_every_kind_of_call() {
    for seed in seeds("KANREN_SEEDS", 0..6) {
        let (db, all) = world(seed);
        // The first call solves the relation, and the later ones read that.
        let after = |call: Goal| all!(findall!(_, |way, x, y| found(way, x, y)); rust!(call));
        let (way, x, y) = (Term::var(), Term::var(), Term::var());
        type Filter = fn(&(i64, i64, i64)) -> bool;
        let calls: [(Goal, Filter); 5] = [
            (all!(found(way, x, y)), |_| true),
            (all!(x == 3; found(way, x, y)), |row| row.1 == 3),
            (all!(x == y; found(way, x, y)), |row| row.1 == row.2),
            (all!(way == 0; x == 1; y == 2; found(way, x, y)), |&row| row == (0, 1, 2)),
            (all!(way == 0; x == Some(_); found(way, x, y)), |_| false),
        ];
        for (call, filter) in calls {
            let goal = after(call);
            let query = run!(|row: (i64, i64, i64)| {
                row == (way, x, y);
                rust!(goal)
            })
            .with_db(&db);
            assert_eq!(sorted(query.any_order()), Vec::from_iter(all.iter().copied().filter(filter)), "seed {seed}");
        }
    }
}

/// A cycle of `size` nodes for each of `count` hundreds.
fn cycles(count: i64, size: i64) -> Db {
    let cycle = |base: i64| (0..size).map(move |n| fact!(link({ base + n }, { base + (n + 1) % size }, Kind::Road)));
    (0..count).flat_map(|at| cycle(100 * at)).collect()
}

/// Every pair within 80 groups of 8 nodes, which have a link each way between any two.
fn cliques() -> (Query<Pair>, Vec<Pair>) {
    let pairs = Vec::from_iter((0..80).flat_map(|at| (0..64).map(move |n| (100 * at + n / 8, 100 * at + n % 8))));
    let db: Db = pairs.iter().filter(|(x, y)| x != y).map(|&(x, y)| fact!(link(x, y, Kind::Road))).collect();
    (run!(|x: i64, y: i64| far(x, y)).with_db(&db), pairs)
}

defrel! {
    #[tabled]
    fn far(x, y) { conde!(link(x, y, _), fresh!(|z| { far(x, z); far(z, y); link(x, _, _) })) }
}

#[test]
fn the_model_saves_steps_and_is_left_out_where_tables_are_kept() {
    let (query, pairs) = cliques();
    for query in [query.clone(), query.clone().depth_first(), query.any_order()] {
        assert!(sorted(query.clone().max_steps(600_000)) == pairs);
        let kept = query.with_tables(&Tables::new()).max_steps(600_000);
        assert_eq!(kept.to_vec().err().map(|error| error.kind()), Some(ErrorKind::StepLimit));
    }
}

#[test]
fn neither_a_trace_nor_a_tuning_changes_the_order() {
    for query in [cliques().0, cliques().0.any_order()] {
        let answers = query.to_vec().unwrap();
        assert!(query.trace(|_| {}).unwrap() == answers);
        for tuning in
            [Tuning { interpreted: true, ..Tuning::default() }, Tuning { run_ahead: Some(0), ..Tuning::default() }]
        {
            assert!(tuning.apply(&query).to_vec().unwrap() == answers);
        }
    }
}

#[test]
fn an_explanation_owns_up_to_the_answers_that_came_from_the_model() {
    let query = run!(|x: i64, y: i64| {
        findall!(count(9_000), |x, y| far(x, y));
        far(x, y);
        (x, y) == (3_900, 3_900);
    });
    let text: String = query.with_db(&cycles(40, 15)).any_order().explain().to_string();
    assert!(text.contains("leaves out"), "{text}");
}

#[test]
fn the_model_stops_at_a_timeout() {
    // It would join for hours, and has no answer to show for it.
    defrel! {
        #[tabled]
        fn endless(x) { fresh!(|a, b, c, d| { link(a, _, _); link(b, _, _); link(c, _, _); link(d, x, _); fd!(a + b + c + d < 0) }) }
        #[tabled]
        fn either(x) { conde!(far(x, _), endless(x)) }
    }
    let query = run!(|x| either(x)).with_db(&cycles(40, 15)).any_order();
    assert_eq!(failure(query.timeout(Duration::from_millis(300))), ErrorKind::Timeout);
}

#[test]
fn the_model_does_no_more_work_than_the_limit_on_steps_allows() {
    // Any way to find the pairs makes a million joins.
    let query = run!(|x: i64, y: i64| path(x, y)).with_db(&cycles(1, 100)).any_order();
    assert_eq!(query.clone().max_steps(1_000_000).to_vec().unwrap().len(), 10_000);
    assert_eq!(query.max_steps(200_000).to_vec().err().map(|error| error.kind()), Some(ErrorKind::StepLimit));
}

#[test]
fn the_model_gives_its_memory_to_a_query_that_needs_it() {
    defrel! {
        #[tabled]
        fn beyond(x, y) { conde!(link(x, y, _), fresh!(|z| { beyond(x, z); link(z, y, _) })) }
        #[tabled]
        fn number(n) { each!(n, 0..260_000) }
    }
    // The model has all the pairs of each cycle, and the numbers then fill most of the memory.
    let query = run!(|n: i64| {
        findall!(count(_), |x, y| {
            each!(x, 0..100);
            beyond(x, y)
        });
        findall!(count(n), |n| number(n));
    });
    assert_eq!(sorted(query.with_db(&cycles(3, 100)).any_order().max_memory(3 << 20)), [260_000]);
}

#[test]
fn tests_take_compounds_too() {
    #[derive(Logic, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
    struct Seat(Option<bool>, i64);
    defrel! {
        #[tabled]
        fn near(x, y) { conde!(link(x, y, _), fresh!(|z: Seat| { near(x, z); near(z, y); link(x, _, _) })) }
    }
    let seat = |n: i64| Seat(Some(n % 2 == 0), n);
    let pairs =
        Vec::from_iter((0..80).flat_map(|at| (0..64).map(move |n| (seat(8 * at + n / 8), seat(8 * at + n % 8)))));
    let db: Db = pairs.iter().filter(|(x, y)| x != y).map(|&(x, y)| fact!(link(x, y, Kind::Road))).collect();
    let found = sorted(run!(|x: Seat, y: Seat| near(x, y)).with_db(&db).any_order().max_steps(600_000));
    assert!(found == Vec::from_iter(BTreeSet::from_iter(pairs)));
}

#[test]
fn a_table_that_keeps_the_best_is_no_datalog() {
    defrel! {
        #[tabled(min = y)]
        fn least(x, y) { far(x, y) }
        #[tabled]
        fn leader(x, y) { far(x, _); least(x, y) }
    }
    let found = sorted(run!(|x: i64, y: i64| leader(x, y)).with_db(&cycles(10, 20)).any_order());
    assert_eq!(found, Vec::from_iter((0..200).map(|n| (n / 20 * 100 + n % 20, n / 20 * 100))));
}

#[test]
fn an_error_that_only_the_model_meets_is_none_of_the_query() {
    defrel! {
        #[tabled]
        fn rising(x, y) { path(x, y); fd!(x < y) }
    }
    let mut db = cycles(1, 30);
    db.insert(fact!(link(:a, :b, Kind::Road)));
    assert_eq!(sorted(run!(|y: i64| rising(0, y)).with_db(&db).any_order()), Vec::from_iter(1..30));
    assert_eq!(run!(|x, y| rising(x, y)).with_db(&db).any_order().to_vec().unwrap_err().kind(), ErrorKind::Conversion);
}

#[test]
fn a_model_that_is_too_large_costs_no_answer_and_little_memory() {
    defrel! {
        #[tabled]
        fn beyond(x, y) { conde!(link(x, y, _), fresh!(|z| { beyond(x, z); link(z, y, _) })) }
    }
    let db: Db = (0..30_000).map(|n| fact!(link(n, { n + 1 }, Kind::Road))).collect();
    let query = run!(|y: i64| beyond(0, y)).with_db(&db).any_order().max_memory(8 << 20);
    assert_eq!(sorted(query), Vec::from_iter(1..=30_000));
}

#[test]
fn negation_on_a_cycle_is_left_to_the_tables() {
    defrel! {
        #[tabled]
        fn wins(x) { fresh!(|y| { link(x, y, _); not!(wins(y)) }) }
    }
    let db: Db = (0..8_000).map(|n| fact!(link(n, { n + 1 }, Kind::Road))).collect();
    assert_eq!(sorted(run!(|x: i64| wins(x)).with_db(&db).any_order()), Vec::from_iter((1..8_000).step_by(2)));
}
