//! What a call of a fact relation answers, and in what order.

use kanren_core::prelude::*;

use crate::support::*;
use crate::{edge, path};

#[derive(Logic)]
enum Shape {
    Dot,
    Line(i64, i64),
}

/// Terms of every kind and size, many of them nearly alike.
pub fn distinct_terms() -> Vec<Term> {
    let mut terms = Vec::new();
    for length in [0, 1, 7, 8, 13, 14, 15, 300, 1778, 1779, 4000] {
        let (text, other) = ("x".repeat(length), "x".repeat(length) + "é");
        terms.extend([term!(text), Term::symbol(&text), term!(other), term!([text, 1])]);
    }
    terms.extend([0, 1, -1, (1 << 59) - 1, 1 << 59, -(1 << 59) - 1, i64::MAX, i64::MIN].map(|n| term!(n)));
    terms.extend([0.0, -1.0, 1.0, f64::NAN, f64::INFINITY].map(|x| term!(x)));
    terms.extend([term!(true), term!(false), term!('x'), term!([]), term!(()), term!([[]]), term!(((),))]);
    terms.extend([term!([1, 2]), term!((1, 2)), term!([1, ..2]), term!([[1], 2]), term!(Shape::Line(1, 2))]);
    terms.extend([term!(Shape::Dot), term!(None), term!(Some(1)), term!(Some(1.0))]);
    terms.extend([1000, 1001].map(|count| term!({ vec![0; count] })));
    terms
}

#[test]
fn every_kind_of_term_is_a_key() {
    let terms = distinct_terms();
    let db: Db = terms.iter().enumerate().map(|(at, term)| fact!(edge(term, at))).collect();
    assert_eq!(db.len(), terms.len());
    for (at, term) in terms.iter().enumerate() {
        assert_eq!(run!(|q: usize| edge(term, q)).with_db(&db).to_vec().unwrap(), [at], "{term}");
        assert_eq!(run!(|q: Term| edge(q, at)).with_db(&db).to_vec().unwrap(), std::slice::from_ref(term));
        assert_eq!(shown(run!(|_q| edge(term, at)).with_db(&db)).len(), 1, "{term}");
    }
}

#[test]
fn a_key_is_found_however_it_was_put_together() {
    let (mut db, rest) = (path(10), term!([2, 3]));
    assert!(db.insert(fact!(edge([1, ..rest], :found))));
    assert!(!db.insert(fact!(edge([1, 2, 3], :found))));
    let bound_later = run!(|q| fresh!(|key, x, tail| {
        key == [1, x, ..tail];
        x == 2;
        tail == [3];
        edge(key, q)
    }));
    assert_eq!(answers(bound_later.with_db(&db)), [":found"]);
}

#[test]
fn facts_are_an_or_that_suspends_once() {
    defne! {
        fn written_out(_, _) { (1, :a), (2, :b), (1, :c), (3, :c), (1, :d), (2, :e) }
    }
    defrel! {
        fn slow(x, y) { conde!(x == y, slow([x], y)) }
    }
    fn program(relation: fn(Term, Term) -> Goal) -> Query {
        run!(60, |x, y, z| conde!(
            {
                relation(x, y);
                slow(y, z)
            },
            slow(0, z),
            {
                relation(1, y);
                relation(x, z)
            }
        ))
    }
    let db = db![edge(1, :a), edge(2, :b), edge(1, :c), edge(3, :c), edge(1, :d), edge(2, :e)];
    let expected = shown(program(written_out));
    assert_eq!(shown(program(edge).with_db(&db)), expected);
    for (name, tuning) in tunings() {
        assert_eq!(shown(tuning.apply(&program(edge).with_db(&db))), expected, "{name}");
    }
}

#[test]
fn passing_over_many_rows_does_not_suspend() {
    let mut db = path(500);
    db.insert(fact!(edge([:last], 0)));
    let query = run!(|q| conde!(edge([q], _), membero(q, [:other]))).with_db(&db);
    assert_eq!(shown(query), [":last", ":other"]);
}

#[test]
fn constraints_and_negation_apply_to_facts() {
    let db = path(6);
    assert_eq!(
        answers(
            run!(|q| {
                q != 2;
                pred!(|q: i64| q % 2 == 0);
                edge(q, _)
            })
            .with_db(&db)
        ),
        ["0", "4"]
    );
    assert_eq!(
        answers(
            run!(|q| {
                edge(_, q);
                not!(edge(q, _))
            })
            .with_db(&db)
        ),
        ["6"]
    );
    assert_eq!(answers(run!(|q| findall!(q, |x| edge(x, _))).with_db(&db)), ["[0, 1, 2, 3, 4, 5]"]);
}

#[test]
fn a_lookup_takes_the_same_steps_among_few_facts_and_many() {
    let db = path(20_000);
    assert_eq!(shown(run!(|q| edge(q, 19_999)).with_db(&db).max_steps(20)), ["19998"]);
    assert_eq!(shown(run!(1, |q| edge(q, _)).with_db(&db).max_steps(100)), ["0"]);
    assert_eq!(failure(run!(|q| edge([q], _)).with_db(&db).max_steps(100)), ErrorKind::StepLimit);
}

#[test]
fn so_does_a_lookup_by_the_parts_of_a_constructor_or_a_tuple() {
    let mut db: Db = (0..20_000).map(|n| fact!(edge(0, (Shape::Line(n, 7), "far")))).collect();
    db.insert(fact!(edge(0, (Shape::Dot, "near"))));
    for query in [run!(|q| edge(0, (Shape::Line(19_999, q), _))), run!(|q| edge(_, (q, "near")))] {
        assert_eq!(query.with_db(&db).max_steps(20).to_vec().unwrap().len(), 1);
    }
}

#[test]
fn a_scan_holds_no_more_than_one_row() {
    let query = run!(|q: i64| edge(q, _)).with_db(&path(50_000)).max_memory(1 << 20);
    assert!(query.iter().map(Result::unwrap).eq(0..50_000));
    assert!(query.depth_first().iter().map(Result::unwrap).eq(0..50_000));
}

#[test]
fn a_deep_fact_needs_no_stack() {
    on_a_small_stack(|| {
        let deep = || (0..50_000).fold(term!(0), |inner, _| term!(Some(inner)));
        let (mut db, key) = (path(10), deep());
        db.insert(fact!(edge({ deep() }, :deep)));
        assert_eq!(shown(run!(|q| edge(key, q)).with_db(&db)), [":deep"]);
        assert!(db.remove(&fact!(edge(key, :deep))));
    });
}

#[test]
fn columns_past_the_thirty_second_count() {
    macro_rules! wide {
        ($($column:ident)*) => {
            db_rel!(wide($($column,)* y, z));
            $(let $column = 0;)*
            let db: Db = (0..9).map(|i| fact!(wide($($column,)* { i / 3 }, { i % 3 }))).collect();
            assert_eq!(shown(run!(|q| wide($($column,)* q, 1)).with_db(&db)), ["0", "1", "2"]);
            assert_eq!(shown(run!(|_q| wide($($column,)* 2, 1)).with_db(&db)).len(), 1);
        };
    }
    wide!(a0 a1 a2 a3 a4 a5 a6 a7 b0 b1 b2 b3 b4 b5 b6 b7 c0 c1 c2 c3 c4 c5 c6 c7 d0 d1 d2 d3 d4 d5 d6 d7);
}

#[test]
fn rows_that_differ_only_in_where_a_text_is_cut_do_not_collide() {
    db_rel!(cut(front, back));
    let halves = |at: usize| ("abcdefg".repeat(at), "abcdefg".repeat(250 - at));
    let mut db = Db::new();
    db.load(cut, (1..250).map(|at| Ok::<_, String>(halves(at)))).unwrap();
    let steps = |at| {
        let (front, back) = halves(at);
        let query = run!(|_| cut(front, back)).with_db(&db);
        (1..).find(|&steps| query.clone().max_steps(steps).to_vec().is_ok()).unwrap()
    };
    // In one chain, the rows that begin alike would each be tried.
    assert!(steps(125) < 250, "{}", steps(125));
}
