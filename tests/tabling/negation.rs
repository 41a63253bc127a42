//! Negation on a cycle, against the alternating fixpoint.

use std::collections::BTreeSet;

use fastrand::Rng;
use kanren_core::{Tables, prelude::*};

use crate::graphs::{edge, graph};
use crate::guards::wins;
use crate::seeds::seeds;
use crate::support::*;

db_rel!(rule(head, body));

defrel! {
    #[tabled]
    fn proved(head) { fresh!(|body| { rule(head, body); all_hold(body) }) }

    /// The same with one table for all atoms, which each literal reads through.
    #[tabled]
    fn derived(head) { fresh!(|body| { rule(head, body); all_derived(body) }) }

    fn is_derived(head) { fresh!(|any| { derived(any); any == head }) }
}

defne! {
    fn all_hold(body) {
        ([]),
        ([(0, a, _), ..rest]) => { proved(a); all_hold(rest) },
        ([(1, a, _), ..rest]) => { not!(proved(a)); all_hold(rest) },
        ([(2, a, b), ..rest]) => { not!({ proved(a); not!(proved(b)) }); all_hold(rest) },
        ([(3, a, b), ..rest]) => { not!(conde!(proved(a), proved(b))); all_hold(rest) },
    }

    fn all_derived(body) {
        ([]),
        ([(0, a, _), ..rest]) => { is_derived(a); all_derived(rest) },
        ([(1, a, _), ..rest]) => { not!(is_derived(a)); all_derived(rest) },
        ([(2, a, b), ..rest]) => { not!({ is_derived(a); not!(is_derived(b)) }); all_derived(rest) },
        ([(3, a, b), ..rest]) => { not!(conde!(is_derived(a), is_derived(b))); all_derived(rest) },
    }
}

/// A head, and literals as `all_hold` takes them.
type Rule = (i64, Vec<(u8, i64, i64)>);
type Atoms = BTreeSet<i64>;

/// The true atoms, and those that are not false. The goal under a nested `not!` is an atom of its own, below zero.
fn well_founded(rules: &[Rule]) -> (Atoms, Atoms) {
    let mut normal: Vec<(i64, Vec<(bool, i64)>)> = Vec::new();
    for (head, body) in rules {
        let mut literals = Vec::new();
        for &(kind, a, b) in body {
            match kind {
                0 | 1 => literals.push((kind == 0, a)),
                2 => {
                    let own = -1 - normal.len() as i64;
                    normal.push((own, vec![(true, a), (false, b)]));
                    literals.push((false, own));
                }
                _ => literals.extend([(false, a), (false, b)]),
            }
        }
        normal.push((*head, literals));
    }
    let follows = |assumed: &Atoms| {
        let mut known = Atoms::new();
        while let Some((head, _)) = normal.iter().find(|(head, body)| {
            let holds =
                |&(is_positive, a): &(bool, i64)| if is_positive { known.contains(&a) } else { !assumed.contains(&a) };
            !known.contains(head) && body.iter().all(holds)
        }) {
            known.insert(*head);
        }
        known
    };
    let mut sure = Atoms::new();
    while follows(&follows(&sure)) != sure {
        sure = follows(&follows(&sure));
    }
    let possible = follows(&sure);
    (sure.split_off(&0), possible.into_iter().filter(|&a| a >= 0).collect())
}

/// The answers, sorted, and whether the run then ends with `Unsupported`.
fn outcome(query: Query<i64>) -> (Vec<i64>, bool) {
    let mut results = Vec::from_iter(query.iter());
    let error = results.pop_if(|last| last.is_err()).map(Result::unwrap_err);
    assert!(error.as_ref().is_none_or(|error| error.kind() == ErrorKind::Unsupported), "{error:?}");
    let mut found = Vec::from_iter(results.into_iter().map(Result::unwrap));
    found.sort_unstable();
    (found, error.is_some())
}

fn searches(query: Query<i64>) -> [Query<i64>; 3] {
    [query.clone(), query.clone().depth_first(), query.any_order()]
}

fn check(seed: u64, relation: fn(Term) -> Goal, atoms: i64, rules: &[Rule], db: &Db) {
    let ((sure, possible), tables, mut random) = (well_founded(rules), Tables::new(), Rng::with_seed(seed));
    let (all, one) = (Atoms::from_iter(0..atoms), random.i64(0..atoms));
    let questions = [
        (run!(|x: i64| relation(x)), sure.clone(), possible.clone()),
        (
            run!(|x: i64| {
                each!(x, 0..atoms);
                relation(x)
            }),
            sure.clone(),
            possible.clone(),
        ),
        (
            run!(|x: i64| {
                x == one;
                relation(x)
            }),
            &sure & &[one].into(),
            &possible & &[one].into(),
        ),
        (
            run!(|x: i64| {
                relation(x);
                x != one
            }),
            &sure - &[one].into(),
            &possible - &[one].into(),
        ),
        (
            run!(|x: i64| {
                each!(x, 0..atoms);
                not!(relation(x))
            }),
            &all - &possible,
            &all - &sure,
        ),
    ];
    for (number, (query, sure, possible)) in questions.into_iter().enumerate() {
        let (query, expected) =
            (query.with_db(db).max_steps(10_000_000), (Vec::from_iter(sure.clone()), sure != possible));
        let (_, tuning) = random.choice(tunings()).unwrap();
        _ = query.clone().with_tables(&tables).max_steps(1 << random.u8(4..12)).first();
        let others = [tuning.apply(&query), query.clone().parallel()];
        let ways = searches(query.clone()).into_iter().chain(searches(query.with_tables(&tables))).chain(others);
        for (way, query) in ways.enumerate() {
            assert_eq!(outcome(query), expected, "seed {seed}, question {number}, way {way}: {rules:?}");
        }
    }
}

#[test]
fn games_follow_the_well_founded_semantics() {
    for seed in seeds("KANREN_SEEDS", 0..40) {
        let mut random = Rng::with_seed(seed);
        let moves = Vec::from_iter((0..random.usize(4..16)).map(|_| (random.i64(0..9), random.i64(0..9))));
        let rules = Vec::from_iter(moves.iter().map(|&(x, y)| (x, vec![(1, y, 0)])));
        check(seed, wins, 9, &rules, &graph(moves));
    }
}

#[test]
fn so_do_programs_with_positive_loops_and_nested_negation() {
    for seed in seeds("KANREN_SEEDS", 0..60) {
        let mut random = Rng::with_seed(seed);
        let atoms = random.i64(2..9);
        let mut rules = Vec::from_iter((0..random.i64(1..=2 * atoms)).map(|_| {
            let length = [0, 1, 1, 1, 1, 2, 2, 3][random.usize(..8)];
            let literal = |_| ([0, 0, 0, 1, 1, 1, 2, 3][random.usize(..8)], random.i64(0..atoms), random.i64(0..atoms));
            let body = Vec::from_iter((0..length).map(literal));
            (random.i64(0..atoms), body)
        }));
        for relation in [proved, derived] {
            check(seed, relation, atoms, &rules, &rules.iter().map(|(head, body)| fact!(rule(head, body))).collect());
            random.shuffle(&mut rules);
        }
    }
}

/// 1 and 2 are drawn, 5 is won and 6 is lost.
fn a_draw() -> Db {
    graph([(1, 2), (2, 1), (5, 1), (5, 6)])
}

#[test]
fn a_summary_or_a_choice_is_refused_only_if_an_undefined_answer_could_decide_it() {
    defrel! {
        #[tabled(min = x)]
        fn least(from, x) { wins(x); fd!(x >= from) }

        #[tabled(min = x)]
        fn least_lost(x) { membero(x, [6, 5]); not!(wins(x)) }
    }
    let cases = [
        (run!(|n: i64| findall!(count(n), |x| wins(x))), (vec![], true)),
        (
            run!(|n: i64| findall!(count(n), |x| {
                wins(x);
                x != 1;
                x != 2
            })),
            (vec![1], false),
        ),
        (
            run!(|n: i64| {
                onceo!(fresh!(|x| {
                    membero(x, [1, 2, 5]);
                    wins(x)
                }));
                n == 0
            }),
            (vec![0], false),
        ),
        (
            run!(|n: i64| condu!(
                {
                    wins(1);
                    n == 1
                },
                {
                    succeed();
                    n == 0
                }
            )),
            (vec![], true),
        ),
        (
            run!(|n: i64| conda!(
                {
                    wins(1);
                    n == 1
                },
                n == 0
            )),
            (vec![], true),
        ),
        (
            run!(|n: i64| {
                wins(1);
                onceo!(wins(5));
                n == 0;
                n == 1
            }),
            (vec![], false),
        ),
        (run!(|x: i64| least(0, x)), (vec![], true)),
        (run!(|x: i64| least(3, x)), (vec![5], false)),
        (run!(|x: i64| least_lost(x)), (vec![6], false)),
        // Labelling wakes the negation.
        (
            run!(|n: i64| fresh!(|x| {
                fd!(x in 1..=2);
                not!(wins(x));
                n == 0
            })),
            (vec![], true),
        ),
    ];
    for (number, (query, expected)) in cases.into_iter().enumerate() {
        for query in searches(query.with_db(&a_draw())) {
            assert_eq!(outcome(query), expected, "case {number}");
        }
    }
}

#[test]
fn a_best_table_on_a_cycle_through_negation_is_refused() {
    defrel! {
        #[tabled(min = cost)]
        fn price(cost) { conde!(cost == 5, { cheap(); cost == 9 }) }

        #[tabled]
        fn cheap() { not!(price(9)) }
    }
    for query in searches(run!(|cost: i64| price(cost))) {
        assert_eq!(outcome(query), (vec![], true));
    }
}

#[test]
fn an_endless_table_gives_its_true_answers_past_an_undefined_one() {
    defrel! {
        #[tabled]
        fn numbers(n) { conde!({ wins(1); n == 0 }, n == 1, fresh!(|m| { numbers(m); fd!(n == m + 1) })) }
    }
    for query in searches(run!(3, |n: i64| numbers(n)).with_db(&a_draw()).max_steps(100_000)) {
        assert_eq!(outcome(query), (vec![1, 2, 3], false));
    }
}

#[test]
fn a_long_cycle_takes_linear_work_and_no_stack() {
    on_a_small_stack(|| {
        let size = 4_000;
        let ring = || (0..size).map(|n| (n, (n + 1) % size));
        let ask = |db: Db| outcome(run!(|x: i64| wins(x)).with_db(&db).max_steps(200 * size as u64));
        assert_eq!(ask(graph(ring())), (vec![], true));
        assert_eq!(ask(graph(ring().chain([(0, -1)]))), (Vec::from_iter((0..size).step_by(2)), false));
        assert_eq!(ask(graph(ring().chain((0..size).map(|n| (n, (7 * n + 3) % size))))), (vec![], true));

        // Each atom follows from the next, and the last from the absence of any one.
        let chain = (0..size).map(|n| fact!(rule(n, [(0, { n + 1 }, 0)])));
        let db: Db = chain.chain((0..size).map(|n| fact!(rule(size, [(1, n, 0)])))).collect();
        let query = run!(|x: i64| {
            x == 0;
            proved(x)
        });
        assert_eq!(outcome(query.with_db(&db).max_steps(200 * size as u64)), (vec![], true));
    });
}

#[test]
fn an_explanation_and_a_trace_end_as_the_query_does() {
    let query = run!(|x| wins(x)).with_db(&a_draw());
    let error = query.to_vec().unwrap_err().to_string();
    assert!(error.contains("the table of `wins`") && error.contains("neither true nor false"), "{error}");
    let traced = query.trace(|_| {});
    assert_eq!(traced.unwrap_err().to_string(), error);
    let explanation = run!(|_| wins(1)).with_db(&a_draw()).explain().to_string();
    assert!(explanation.contains("neither true nor false"), "{explanation}");

    // The move from 1 to 2 is tried first, and its condition turns out false. That of the move from 2 turns out true.
    let query = run!(|_| {
        wins(1);
        wins(2)
    })
    .with_db(&db![edge(1, 2), edge(2, 3), edge(3, 1), edge(1, 4)]);
    let explanation = query.depth_first().explain().to_string();
    let shown = ["edge(1, 2)", "edge(1, 4)", "edge(2, 3)"].map(|fact| explanation.contains(fact));
    assert_eq!(shown, [false, true, true], "{explanation}");
}
