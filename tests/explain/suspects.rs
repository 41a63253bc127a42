//! The places that are most likely to be wrong. Each program has one slip, on the line that ends in its mark.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use kanren_core::explain::{Cause, Outcome};
use kanren_core::prelude::*;
use kanren_core::{Explanation, Tables};

use crate::{assert_says, edge, naturalo, patho};

#[track_caller]
fn assert_suspects(explanation: &Explanation, mark: &str, advice: &str) {
    let line = include_str!("suspects.rs").lines().position(|line| line.ends_with(&format!("// {mark}"))).unwrap() + 1;
    let first = &explanation.suspects().first().unwrap_or_else(|| panic!("{explanation}"));
    assert_eq!((first.file(), first.line() as usize), (file!(), line), "{explanation}");
    assert_says(first, advice);
    assert_says(explanation, advice);
    assert!(explanation.to_string().lines().count() <= 24, "{explanation}");
    let lines: Vec<u32> = explanation.suspects().iter().map(|suspect| suspect.line()).collect();
    assert!((1..lines.len()).all(|at| !lines[..at].contains(&lines[at])), "{explanation}");
}

defne! {
    fn joino(a, b, out) {
        ([], _, b),
        ([h, t], _, [h, ..r]) => // dots
            joino(t, b, r),
    }

    #[allow(unused_variables, reason = "that comes of the slip")]
    fn copyo(l, out) {
        ([], []),
        ([h, ..t], [h, ..r]) =>
            copyo(t, t), // variable
        ([:skip, ..r], r),
    }
}

defrel! {
    fn siblingo(a, b) {
        fresh!(|parent| {
            edge(parent, a);
            edge(parent, b);
            a == b; // comparison
        })
    }

    fn newo(x, y) {
        edge(x, y);
        not!(edge(x, x));
    }

    fn reacho(from, to) {
        conde!(
            edge(from, to),
            fresh!(|stop| {
                edge(from, stop);
                reacho(stop, to); // cycle
            }),
        )
    }
}

#[test]
fn a_slip_in_a_pattern() {
    assert_suspects(&run!(|q| joino([1, 2, 3], [4], q)).why_not([1, 2, 3, 4]), "dots", "`([h, ..t], _, [h, ..r])`");
}

#[test]
fn a_slip_in_a_variable() {
    assert_suspects(&run!(|q| copyo([1, 2], q)).why_not([1, 2]), "variable", "`copyo(t, r)` (nothing uses `r`)");
}

#[test]
fn a_slip_in_a_comparison_under_every_search() {
    let query = run!(|q| siblingo(2, q)).with_db(&db![edge(10, 2), edge(10, 7)]);
    for query in [query.clone().depth_first(), query.clone().any_order(), query.clone().parallel(), query] {
        assert_suspects(&query.why_not(7), "comparison", "`!=` for `==`");
    }
}

#[test]
fn an_edit_under_negation_may_name_another_variable() {
    let query = run!(|q| newo(:ann, q)).with_db(&db![edge(:ann, :ann), edge(:ann, :bob)]);
    let explanation = query.why_not(term!(:bob));
    let negated = explanation.suspects().iter().find(|suspect| suspect.source() == "edge(x, x)");
    assert_says(negated.unwrap_or_else(|| panic!("{explanation}")), "y");
}

#[test]
fn a_slip_in_arithmetic() {
    let query = run!(|x, y| {
        x == 10;
        fd!(y in 0..100);
        fd!(y != x * 3); // arithmetic
    });
    assert_suspects(&query.why_not((10, 30)), "arithmetic", "the opposite");
}

#[test]
fn an_answer_too_many() {
    let query = run!(|q| {
        membero(q, [:one, :two, :three]);
        q != :tow; // spelling
    });
    assert_suspects(&query.why(term!(:two)), "spelling", "`q != :two`");
}

#[test]
fn a_fact_among_many_and_through_kept_tables() {
    let mut db: Db = (0..5_000).map(|at| fact!(edge(at, at))).collect();
    db.insert(fact!(edge(:start, :middle)));
    db.insert(fact!(edge(:midlle, :end)));
    let (tables, query) = (Tables::new(), run!(|q| patho(:start, q)).with_db(&db));
    let query = query.with_tables(&tables);
    let answers = query.to_vec().unwrap();
    assert_says(query.why_not(term!(:end)), "try `edge(:middle, :end)`");
    assert_eq!(query.to_vec().unwrap(), answers, "no edit is left in the tables");

    // Here the fact with the slip is one that matched.
    db.extend([fact!(edge(:first, :secnod)), fact!(edge(:second, :third)), fact!(edge(:second, :fourth))]);
    let query = run!(|q| fresh!(|stop| { edge(:first, stop); edge(stop, q) })).with_db(&db);
    assert_says(query.why_not(term!(:third)), "try `edge(:first, :second)`");
}

#[test]
fn rival_spellings_on_one_line_are_both_named() {
    let db = db![edge(:start, :middle), edge(:midlle, :end)];
    let explanation =
        run!(|q| fresh!(|stop| all!(edge(:start, stop); edge(stop, q)))).with_db(&db).why_not(term!(:end));
    let named: Vec<&str> = explanation.suspects().iter().map(|suspect| suspect.source()).collect();
    assert!(named.contains(&"edge(:start, :middle)") && named.contains(&"edge(:midlle, :end)"), "{explanation}");
}

#[test]
fn a_swap_is_offered_only_if_it_helps() {
    let swapped = |query: Query| match query.with_db(&db![edge(1, 2)]).explain().failures()[0].cause() {
        Cause::NoFact { swapped, .. } => *swapped,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        swapped(run!(|q| {
            edge(2, q);
            q == 1
        })),
        Some((0, 1))
    );
    assert_eq!(
        swapped(run!(|q| {
            edge(2, q);
            q == 5
        })),
        None
    );
}

#[test]
fn a_loop_after_the_answers_is_named() {
    let query = run!(|q| reacho(1, q)).with_db(&db![edge(1, 2), edge(2, 1)]);
    assert!(query.explain().suspects().is_empty(), "with no limit, it stops at the first answer");
    let explanation = query.max_steps(5_000).explain();
    assert!(matches!(explanation.outcome(), Outcome::Answer(_)));
    assert_suspects(&explanation, "cycle", "`#[tabled]` on `reacho`");

    let query = run!(|l| {
        membero(1, l); // open
        l == [1];
    });
    assert_suspects(&query.clone().max_steps(5_000).explain(), "open", "`.any_order()`");
    assert!(query.any_order().max_steps(5_000).explain().suspects().is_empty());
}

#[test]
fn a_long_search_that_shrinks_is_no_loop() {
    let number = vec![term!(:s); 3_000];
    let explanation = run!(|_| naturalo(number)).max_steps(2_000).explain();
    assert!(matches!(explanation.outcome(), Outcome::Stopped(_)));
    assert!(!explanation.to_string().contains("shrink"), "{explanation}");
}

#[test]
fn a_limit_names_the_relation() {
    let query = run!(|q| naturalo(q));
    for query in [query.clone().depth_first(), query.clone().any_order(), query.clone().parallel(), query] {
        assert_says(query.clone().max_steps(3_000).to_vec().unwrap_err(), "in `naturalo` at tests/explain/main.rs");
    }
    let late = run!(|q| { naturalo(q); q == :never }).timeout(std::time::Duration::from_millis(200));
    assert_says(late.to_vec().unwrap_err(), "`naturalo`");
}

#[test]
fn a_panic_that_comes_of_an_edit_is_kept_in() {
    let explanation = run!(|q| {
        q == 1;
        pred!(|q: usize| [false, false][q])
    })
    .explain();
    assert!(matches!(explanation.outcome(), Outcome::Empty));
}

#[test]
fn the_work_is_linear_in_a_long_conjunction() {
    let work = |goals: i64| {
        let count = Arc::new(AtomicU64::new(0));
        let counter = Arc::clone(&count);
        let avoid = move |x: Term| {
            let counter = Arc::clone(&counter);
            Goal::all((0..goals).map(|i| {
                let counter = Arc::clone(&counter);
                all!(pred!(|x: i64| counter.fetch_add(1, Relaxed) < u64::MAX && x != i))
            }))
        };
        assert!(matches!(
            run!(|q| {
                q == { goals - 1 };
                avoid(q)
            })
            .why_not(goals - 1)
            .outcome(),
            Outcome::Empty
        ));
        count.load(Relaxed)
    };
    let (short, long) = (work(500), work(4_000));
    assert!(long < 16 * short, "{short} and {long}");
}

#[test]
fn a_slip_in_a_grammar() {
    kanren_core::grammar! {
        fn pair(a, b) {
            (_, _) => { item(a); [:coma]; item(b) }, // token
        }
        fn item(x) { (_) => [x] }
    }
    let query = run!(|a, b| pair(a, b, [:comma, :comma, 2], []));
    assert_suspects(&query.why_not(term!((:comma, 2))), "token", "`:comma` for `:coma`");
}

#[test]
fn a_slip_in_a_relation_that_waits() {
    defrel! {
        #[waits(x)]
        fn smallo(x) {
            membero(x, [:one, :tow]) // waiting
        }
    }
    let query = run!(|q| { smallo(q); membero(q, [:two, :ten]) });
    assert_suspects(&query.why_not(term!(:two)), "waiting", "`membero(x, [:one, :two])`");

    let waiting = run!(|q| smallo(q));
    assert_says(waiting.why_not(term!(:one)), "only as a case of _0 where smallo(_0)");
    assert!(matches!(waiting.why_not(term!(:six)).outcome(), Outcome::Empty));
    assert_says(waiting.why_not(term!(:two)), "`membero(x, [:one, :two])`");
}

#[test]
fn a_slip_in_a_partial_map() {
    use kanren_core::maps::featureo;
    defrel! {
        fn name_of(person, name) {
            featureo(person, [(:nmae, name)])
        }
    }
    let query = run!(|name| name_of([(:age, 3), (:name, :al)], name));
    assert_says(query.why_not(term!(:al)), "`featureo(person, [(:name, name)])`");
    assert!(matches!(query.why(term!(:al)).outcome(), Outcome::Empty));
}

#[test]
fn a_summary_has_no_rust_value_to_change() {
    let text = run!(|n| findall!(count(n), |x| membero(x, [:a, :b, :c]))).why_not(2).to_string();
    assert!(text.contains("tried with n = 2") && !text.contains("Rust value"), "{text}");
}

db_rel!(granto(group, action, file));

#[test]
fn of_two_swaps_the_one_that_keeps_sorts_apart_comes_first() {
    let db = db![
        granto(:staff, :read, :wiki),
        granto(:staff, :write, :notes),
        granto(:read, :sales, :prices), // sorts
        granto(:sales, :write, :offers),
    ];
    let query = run!(|file| granto(:sales, :read, file)).with_db(&db);
    assert_suspects(&query.why_not(term!(:prices)), "sorts", "`granto(:sales, :read, :prices)`");
}

#[test]
fn a_slip_that_makes_a_search_endless_comes_before_the_call_that_loops() {
    let query = run!(|q| {
        q != [:s, :s]; // endless
        naturalo(q);
    });
    let explanation = query.max_steps(3_000).explain();
    assert_suspects(&explanation, "endless", "`==` for `!=`");
    assert_says(&explanation.suspects()[1], "does not shrink");
}
