//! Calls that are answered from the kept table of a more general one, and those that must not be.

use std::collections::BTreeSet;

use fastrand::Rng;
use kanren_core::{Tables, prelude::*};

use crate::graphs::closure;
use crate::seeds::seeds;
use crate::support::*;

/// Too few for any of the bodies here.
const FEW_STEPS: u64 = 200;

db_rel!(arc(from, to), number(n));

defrel! {
    #[tabled]
    fn leads(x, y) { conde!(arc(x, y), fresh!(|z| { leads(x, z); arc(z, y); not!(number(y)) })) }
}

/// Nodes of several sorts, one of which has a part twice.
fn node(n: i64) -> Term {
    let part: Term = term!((Some(n), "text that is too long for a word"));
    match n % 3 {
        0 => term!(n),
        1 => term!({ format!("the node with the number {n}") }),
        _ => term!((part, 0.5, part)),
    }
}

fn arcs(pairs: impl IntoIterator<Item = (i64, i64)>) -> Db {
    pairs.into_iter().map(|(x, y)| fact!(arc({ node(x) }, { node(y) }))).collect()
}

fn holds(x: i64, y: i64) -> Query {
    let (x, y) = (node(x), node(y));
    run!(|_| leads(x, y))
}

#[test]
fn a_general_table_answers_every_kind_of_call_through_writes() {
    for seed in seeds("KANREN_SEEDS", 0..8) {
        let (mut rng, tables) = (Rng::with_seed(seed), Tables::new());
        let mut pairs = BTreeSet::from_iter((0..40).map(|_| (rng.i64(0..18), rng.i64(0..18))));
        let mut db: Db = arcs(pairs.clone());
        for turn in 0..12 {
            let kept = |query: Query| query.with_db(&db).with_tables(&tables);
            if turn % 3 == 0 {
                shown(kept(run!(|x, y| leads(x, y))));
            }
            let (paths, [a, b]) = (closure(&pairs), [(); 2].map(|_| rng.i64(0..18)));
            let (from, to) = (node(a), node(b));
            type Filter<'a> = &'a dyn Fn(i64, i64) -> bool;
            let calls: [(Query, Filter); 5] = [
                (
                    run!(|x, y| {
                        (x, y) == (from, to);
                        leads(x, y)
                    }),
                    &|x, y| (x, y) == (a, b),
                ),
                (
                    run!(|x, y| {
                        x == from;
                        leads(x, y)
                    }),
                    &|x, _| x == a,
                ),
                (
                    run!(|x, y| {
                        y == to;
                        leads(x, y)
                    }),
                    &|_, y| y == b,
                ),
                (
                    run!(|x, y| {
                        x == y;
                        leads(x, y)
                    }),
                    &|x, y| x == y,
                ),
                (
                    run!(|x, y| {
                        x == from;
                        y == (_, _, _);
                        leads(x, y)
                    }),
                    &|x, y| x == a && y % 3 == 2,
                ),
            ];
            for (query, is_asked) in calls {
                let asked = paths.iter().filter(|&&(x, y)| is_asked(x, y));
                let expected = BTreeSet::from_iter(asked.map(|&(x, y)| term!(({ node(x) }, { node(y) })).to_string()));
                let mut found = shown(kept(query));
                found.sort();
                assert_eq!(found, Vec::from_iter(expected), "seed {seed}, turn {turn}");
            }
            let fact = fact!(arc(from, to));
            assert!(db.remove(&fact) || db.insert(fact));
            assert!(pairs.remove(&(a, b)) || pairs.insert((a, b)));
        }
    }
}

#[test]
fn it_takes_a_few_steps_and_an_unfinished_one_can_only_say_yes() {
    let (db, tables) = (arcs((0..3_000).map(|n| (n, n + 1))), Tables::new());
    let ask =
        |y: i64| holds(0, y).with_db(&db).with_tables(&tables).max_steps(FEW_STEPS).exists().map_err(|it| it.kind());
    let all = run!(|y| leads(0, y)).with_db(&db).with_tables(&tables);
    assert_eq!(all.iter().take(1_000).count(), 1_000);
    assert_eq!([997, 998, 999, 2_999].map(ask), [Ok(true), Ok(true), Ok(true), Err(ErrorKind::StepLimit)]);
    assert_eq!(all.iter().count(), 3_000);
    assert_eq!([2_998, 2_999, 3_000, 3_001].map(ask), [Ok(true), Ok(true), Ok(true), Ok(false)]);
}

#[test]
fn a_table_that_read_it_depends_on_what_it_read() {
    defrel! {
        #[tabled]
        fn is_cut_off(y) { not!(leads(0, y)) }
    }
    let (mut db, tables) = (arcs((0..300).map(|n| (n, n + 1))), Tables::new());
    let ask = |db: &Db| run!(|_| is_cut_off(303)).with_db(db).with_tables(&tables);
    shown(run!(|y| leads(0, y)).with_db(&db).with_tables(&tables));
    assert!(ask(&db).max_steps(FEW_STEPS).exists().unwrap());
    db.insert(fact!(arc(150, 303)));
    assert!(!ask(&db).exists().unwrap());
}

fn unless_bound(x: Term) -> Goal {
    if x.get::<i64>().is_ok() { succeed() } else { number(x) }
}

defrel! {
    #[tabled]
    fn committed(x) { conda!(number(x), x == 500) }
    #[tabled]
    fn through_a_table(x) { committed(x) }
    #[tabled]
    fn plain(x) { unless_bound(x) }
    #[tabled]
    fn in_range(x) { fd!(x in 0..100) }
    #[tabled]
    fn open(x) { conde!(number(x), x != 7) }
}

#[test]
fn no_table_serves_whose_goals_depend_on_their_place_or_whose_answers_are_open() {
    let db: Db = (0..100).map(|n| fact!(number(n))).collect();
    type Relation = fn(Term) -> Goal;
    let cases: [(Relation, Term); 5] = [
        (committed, term!(500)),
        (through_a_table, term!(500)),
        (plain, term!(500)),
        (in_range, term!([1, 2])),
        (open, term!(500)),
    ];
    for (relation, value) in cases {
        let tables = Tables::new();
        assert!(shown(run!(|x| relation(x)).with_db(&db).with_tables(&tables)).len() >= 100);
        assert!(run!(|_| relation(value)).with_db(&db).with_tables(&tables).exists().unwrap());
    }
}
