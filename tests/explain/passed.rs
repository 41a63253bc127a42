//! Explanations of relations that take relations.

use kanren_core::prelude::*;

db_rel!(edge(from, to));

defrel! {
    fn succo(n: i64, next: i64) { fd!(next == n + 1) }
    fn twice(f: fn(_, _), x, z) { fresh!(|y| { f(x, y); f(y, z) }) }
    fn either(pair: fn(_, _), single: fn(_), x) { single(x); pair(x, x) }
}

defne! {
    #[tabled]
    fn closure<T>(step: fn(T, T), from: T, to: T) {
        (_, _, _) => step(from, to),
        (_, _, _) => fresh!(|mid| { closure(step, from, mid); step(mid, to) }),
    }
}

/// The goals under the query itself.
fn derivation(query: &Query) -> Vec<String> {
    query.explain().derivation().iter().skip(1).map(|inference| inference.goal().to_string()).collect()
}

#[test]
fn a_derivation_shows_the_relations_name() {
    let cases: [(Query, &[&str]); 4] = [
        (run!(|q| twice(succo, 1, q)), &["twice(succo, 1, 3)", "succo(1, 2)", "succo(2, 3)"]),
        (run!(|q| mapo(succo, [1, 5], q)), &["mapo(succo, [1, 5], [2, 6])", "succo(1, 2)", "succo(5, 6)"]),
        (run!(|_| closure(edge, 1, 3)), &["closure(edge, 1, 3)", "closure(edge, 1, 2)", "edge(1, 2)", "edge(2, 3)"]),
        (
            run!(|n, q| {
                n == 7;
                mapo(
                    |x, y| {
                        succo(x, y);
                        x != n
                    },
                    [1],
                    q,
                )
            }),
            &["mapo((|x, y| { succo(x, y); x != n } with n = 7), [1], [2])", "succo(1, 2)"],
        ),
    ];
    for (query, expected) in cases {
        let query = query.with_db(&db![edge(1, 2), edge(2, 3)]);
        assert_eq!(derivation(&query), expected);
        let mut in_any_order = derivation(&query.any_order());
        in_any_order.retain(|goal| !expected.contains(&&**goal));
        assert_eq!(in_any_order, [""; 0]);
    }
}

#[test]
fn a_failure_is_found_inside_what_the_library_was_given() {
    let furthest = |query: Query| query.explain().failures()[0].goal().to_string();
    assert_eq!(furthest(run!(|_| mapo(succo, [1, 2], [2, 4]))), "fd!(next == n + 1) with next = 4, n = 2");
    assert_eq!(furthest(run!(|_| mapo(|x, y| x == [y], [[1], [2]], [1, 3]))), "[2] == [3]");
    assert_eq!(furthest(run!(|_| mapo(edge, [1], [3])).with_db(&db![edge(1, 2)])), "edge(1, 3)");
}

#[test]
fn a_suspect_is_written_with_its_closure() {
    let text = run!(|_| closure(|a, b| edge(b, a), 1, 3)).with_db(&db![edge(1, 2), edge(2, 3)]).explain().to_string();
    assert!(text.contains("try `closure(|a, b| edge(b, a), 3, 1)`"), "{text}");
}

#[test]
fn edits_that_misplace_a_relation_are_passed_over() {
    let text = run!(|_| either(succo, symbolo, 1)).explain().to_string();
    assert!(text.contains("symbolo(1)") && !text.contains("either(symbolo"), "{text}");
}

#[test]
fn hiding_data_leaves_the_relations_name() {
    let mut db = Db::new();
    db.load(edge, [Ok::<_, std::io::Error>((41, 977))]).unwrap();
    let text = run!(|_| closure(edge, 41, 3)).with_db(&db).explain().to_string();
    assert!(text.contains("closure(edge, 41, 3)") && !text.contains("977"), "{text}");
}
