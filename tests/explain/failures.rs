//! Where an empty search died, and why.

use kanren_core::explain::{Cause, Failure};
use kanren_core::prelude::*;

use crate::{assert_says, edge, empty, lookupo, patho};

db_rel!(role(user, role, region));

#[track_caller]
fn furthest<T>(query: Query<T>) -> Failure {
    empty(query).failures()[0].clone()
}

#[track_caller]
fn assert_clash(cause: &Cause, left: Term, right: Term) {
    assert!(
        matches!(cause, Cause::Clash { left: one, right: other, .. } if (one, other) == (&left, &right)),
        "{cause:?}"
    );
}

#[track_caller]
fn broken<T>(query: Query<T>) -> Vec<String> {
    match furthest(query).cause() {
        Cause::Constraint { goals, .. } => goals.iter().map(|goal| goal.source().to_owned()).collect(),
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn nearest<T>(query: Query<T>) -> (Vec<String>, Option<(usize, usize)>) {
    match furthest(query).cause() {
        Cause::NoFact { nearest, swapped, .. } => (nearest.iter().map(ToString::to_string).collect(), *swapped),
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_clash_names_the_parts_that_differ() {
    let failure = furthest(run!(|q| { q == [1, (:blue, _)]; q == [_, (:red, 2)] }));
    assert_eq!(failure.goal().to_string(), "[1, (:blue, _)] == [_, (:red, 2)]");
    assert_clash(failure.cause(), term!(:blue), term!(:red));
    assert_clash(furthest(run!(|q| (q, q) == (1, 2))).cause(), term!(1), term!(2));
}

#[test]
fn slips_that_are_easy_to_read_past_are_named() {
    assert_says(furthest(run!(|q| { q == "a"; q == :a })), "a string never equals a symbol");
    assert_says(
        furthest(run!(|q| {
            q == 1;
            q == 1.0
        })),
        "an integer never equals a float",
    );
    assert_says(
        furthest(run!(|q| {
            q == [1, 2];
            q == [1]
        })),
        "the lists differ in length",
    );
    assert_says(furthest(run!(|q| q == [q])), "_0 cannot be [_0], which contains it");
}

#[test]
fn the_goal_that_was_furthest_comes_first() {
    // The lookup goes through more calls than the test after it, and still is less far through the query.
    let query = run!(|q| fresh!(|key| { lookupo([(:a, 1), (:b, 2), (:c, 3)], key, q); q == 4 }));
    let failure = furthest(query);
    assert_eq!((failure.goal().source(), failure.count(), failure.depth()), ("q == 4", 3, 0));
}

#[test]
fn a_call_that_no_clause_matches_is_one_failure() {
    let failure = furthest(run!(|q| lookupo([(:a, 1), (:b, 2)], :z, q)));
    assert_eq!(failure.goal().to_string(), "lookupo([], :z, _)");
    let calls: Vec<String> = failure.calls().iter().map(ToString::to_string).collect();
    assert_eq!(calls, ["lookupo([(:b, 2)], :z, _)", "lookupo([(:a, 1), (:b, 2)], :z, _)"]);
    let Cause::NoClause { clauses, .. } = failure.cause() else { panic!("{failure}") };
    let heads: Vec<&str> = clauses.iter().map(|(clause, _)| clause.source()).collect();
    assert_eq!(heads, ["([(key, value), ..], _, _)", "([(other, _), ..rest], _, _)"]);
    assert_clash(&clauses[0].1, term!([]), term!([(:z, _), ..]));
}

#[test]
fn a_clause_that_nearly_matches_is_reported() {
    assert_says(empty(run!(|_| lookupo([(:a, 1)], :a, 2))), "but 1 is not 2");
}

#[test]
fn the_broken_constraint_is_told_from_the_others() {
    assert_eq!(broken(run!(|q| { q != :a; symbolo(q); q != :b; q == :b })), ["q != :b"]);
    assert_eq!(broken(run!(|q| { q != :a; symbolo(q); q != :b; q == 1 })), ["symbolo(q)"]);
    assert_eq!(broken(run!(|q| { q != []; absento(:a, q); q == [:b, [:a]] })), ["absento(:a, q)"]);
    assert_eq!(
        broken(run!(|x, y| {
            (x, y) != (1, 2);
            y != 3;
            x == 1;
            y == 2
        })),
        ["(x, y) != (1, 2)"]
    );
    assert_eq!(
        broken(run!(|x, y| {
            x != 1;
            distincto([x, y]);
            x == y
        })),
        ["distincto([x, y])"]
    );
    assert!(matches!(
        furthest(run!(|q| {
            q == 1;
            q != 1
        }))
        .cause(),
        Cause::Equal
    ));
}

#[test]
fn a_constraint_on_integers_is_named_with_its_ranges() {
    assert_eq!(
        broken(run!(|x| {
            fd!(x in 1..=9);
            fd!(x > 3);
            x != 7;
            x == 2
        })),
        ["fd!(x > 3)"]
    );
    let query = run!(|x, y, z| {
        fd!([x, y, z] in 1..=9);
        fd!(x <= z);
        fd::distinct([x, y, z]);
        x == 1;
        y == 1
    });
    assert_eq!(broken(query), ["fd::distinct([x, y, z])"]);
    let query = run!(|x, y, z| {
        fd!([x, y, z] in 0..=9);
        fd::disjoint([x, y], [2, 2]);
        fd::cumulative([x, z], [1, 1], [1, 1], 2);
        (x, y) == (1, 2)
    });
    assert_eq!(broken(query), ["fd::disjoint([x, y], [2, 2])"]);

    let failure = furthest(run!(|x, y| {
        fd!([x, y] in 1..=9);
        fd!(y < 5);
        fd!(x < y);
        x == 4
    }));
    assert_says(&failure, "4 breaks `fd!(x < y)`");
    assert_says(&failure, "which had x in 1..=3, y in 2..=4");
    assert_says(
        furthest(run!(|x, y| {
            fd!(x in 1..=9);
            fd!(y > 2);
            fd!(x - y > 7)
        })),
        "with x in 1..=9, y >= 3",
    );
}

#[test]
fn integers_with_no_labelling_are_a_failure_and_a_conflict() {
    let explanation = empty(run!(|x, y, z| {
        fd!([x, y, z] in 1..=2);
        fd!(x != y);
        fd!(y != z);
        fd!(z != x)
    }));
    assert!(matches!(explanation.failures()[0].cause(), Cause::NoLabelling));
    assert_eq!(explanation.conflict().unwrap().clues().len(), 4);
}

#[test]
fn the_library_answers_for_its_own_inside() {
    let explanation = empty(run!(|_| membero(3, [1, 2])));
    let [failure] = explanation.failures() else { panic!("{explanation}") };
    assert_eq!((failure.goal().source(), failure.goal().file()), ("membero(3, [1, 2])", file!()));

    // A call that gave answers has not failed, though it ran out in the end.
    let explanation = empty(run!(|q| {
        membero(q, [1, 2]);
        q == 3
    }));
    assert_eq!(explanation.failures().iter().map(|failure| failure.goal().source()).collect::<Vec<_>>(), ["q == 3"]);
}

#[test]
fn a_call_whose_answers_were_ruled_out_names_the_constraints() {
    let db = db![edge(1, 2)];
    for query in [
        run!(|q| {
            q != 1;
            membero(q, [1])
        }),
        run!(|q| {
            q != 1;
            edge(q, 2)
        })
        .with_db(&db),
    ] {
        let failure = furthest(query);
        let Cause::NoAnswer { constraints, .. } = failure.cause() else { panic!("{failure}") };
        assert_eq!(constraints[0].source(), "q != 1");
    }
}

#[test]
fn the_nearest_facts_are_shown() {
    let db = db![role("ann", :viewer, :us), role("bob", :admin, :eu), role("bob", :viewer, :asia), role("cy", :x, :y)];
    let facts = |query: Query| nearest(query.with_db(&db));
    assert_eq!(facts(run!(|_| role("bob", :admin, :us))).0[0], r#"role("bob", :admin, :eu)"#);
    assert_eq!(facts(run!(|_| role("anne", _, _))).0[0], r#"role("ann", :viewer, :us)"#);
    assert_eq!(facts(run!(|_| role("bob", :eu, :admin))).1, Some((1, 2)));
    assert_says(
        empty(run!(|_| role(:cy, _, _)).with_db(&db)),
        r#"role("cy", :x, :y) (a string never equals a symbol)"#,
    );
    assert_says(empty(run!(|_| edge(_, _)).with_db(&db)), "the database has no `edge` facts at all");
}

#[test]
fn the_nearest_fact_is_found_among_many() {
    let db: Db = (0..20_000).map(|at| fact!(edge(at, { at * 10 }))).collect();
    assert_eq!(nearest(run!(|_| edge(15_000, 150_001)).with_db(&db).show_data()).0[0], "edge(15000, 150000)");
}

#[test]
fn failures_under_negation_are_no_mistake() {
    let explanation = empty(run!(|q| {
        q == 2;
        not!(membero(q, [1]));
        not!(conde!(q == 1, q == 2))
    }));
    let [failure] = explanation.failures() else { panic!("{explanation}") };
    assert_eq!(failure.goal().to_string(), "not!(conde!(q == 1, q == 2)) with q = 2");
    assert!(matches!(failure.cause(), Cause::Negation));
}

#[test]
fn a_goal_that_waited_is_blamed_when_it_fails() {
    let failure = furthest(run!(|q| {
        pred!(|q: i64| q > 3);
        q == 2
    }));
    assert_eq!(failure.goal().to_string(), "pred!(|q: i64| q > 3) with q = 2");
    assert_eq!(
        furthest(run!(|q| {
            not!(q == 2);
            q == 2
        }))
        .goal()
        .source(),
        "not!(q == 2)"
    );
}

#[test]
fn every_kind_of_goal_can_take_the_blame() {
    let source = |query: Query| furthest(query).goal().source().to_owned();
    assert_eq!(source(run!(|q| each!(q, "".chars()))), r#"each!(q, "".chars())"#);
    assert_eq!(source(run!(|_| findall!([1], |x| membero(x, [1, 2])))), "findall!([1], |x| membero(x, [1, 2]))");
    assert_eq!(source(run!(|_| everyg!([1, :a], |x| numbero(x)))), "numbero(x)");
    assert_eq!(source(run!(|_| everyg!(:a, |x| numbero(x)))), "everyg!(:a, |x| numbero(x))");
    assert_eq!(
        source(run!(|q| conda!(
            {
                q == 1;
                fail()
            },
            q == 2
        ))),
        "fail()"
    );
    assert_eq!(
        source(run!(|q| {
            q == 1;
            project!(|q: i64| q == { q + 1 })
        })),
        "q == { q + 1 }"
    );
    assert_eq!(source(run!(|_| matche!((1) { (2), (3) }))), "matche!((1) { (2), (3) })");
}

#[test]
fn goals_from_rust_stay_observed() {
    fn countdown(n: Term) -> Goal {
        project!(|n: i64| rust!(if n == 0 { all!(n == 1) } else { all!(countdown({ n - 1 })) }))
    }
    let failure = furthest(run!(|_| countdown(2)));
    assert_eq!(failure.goal().to_string(), "0 == 1");
    let calls: Vec<String> = failure.calls().iter().map(ToString::to_string).collect();
    assert_eq!(calls, ["countdown(0)", "countdown(1)", "countdown(2)"]);

    let any = |x: Term| Goal::any((1..=3).map(|i| all!(x == i)));
    let failure = furthest(run!(|q| {
        q == 0;
        any(q)
    }));
    assert_eq!((failure.goal().source(), failure.count(), failure.calls()[0].relation()), ("x == i", 3, Some("any")));
}

#[test]
fn a_table_shows_where_its_goals_died() {
    let db = db![edge(1, 2), edge(2, 1)];
    let failure = furthest(run!(|_| patho(1, 3)).with_db(&db));
    assert_eq!(failure.goal().source(), "edge(stop, to)");
    assert_eq!(failure.calls()[0].to_string(), "patho(1, 3)");
}
