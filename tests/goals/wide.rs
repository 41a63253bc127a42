//! Relations of many clauses, which are indexed and whose patterns are data, against the same clauses as run-time terms.

use kanren_core::prelude::*;

use crate::support::shown;

#[derive(Logic)]
enum Shape {
    Dot,
    Line(i64),
    Both(Term, Term),
}
use Shape::{Both, Dot, Line};

/// Defines a relation with these clauses, and a function that gives their patterns as terms.
macro_rules! both_ways {
    ($relation:ident, $patterns:ident, |$($var:ident),*| $($clause:tt)+) => {
        defne! {
            #[allow(unused_variables)]
            fn $relation(first, second, third) { $($clause),+ }
        }

        fn $patterns() -> Vec<Term> {
            $(let $var = Term::var();)*
            vec![$(term!($clause)),+]
        }
    };
}

both_ways!(general, general_patterns, |x, y|
    (1, :a, 0)
    (1, :b, 1)
    (2, :a, 2)
    (x, x, 3)
    (_, :a, 4)
    (:a_symbol_of_some_length, _, 5)
    (:a_symbol_of_some_weight, x, [x])
    ("a_symbol_of_some_length", 1, 7)
    (1.0, 4611686018427387904, 8)
    ([], [], 9)
    ([..x], [1, ..x], 10)
    ([x, ..y], y, x)
    ([x, y, x], (y, [x]), 12)
    ([[1, 2], [x]], _, (x, x))
    ((x, y), (y, x), 14)
    ((_, [_, ..]), Some([x, "a string of some length"]), x)
    (Dot, None, 16)
    (Line(1), Some(Dot), 17)
    (Line(x), Both(x, [y]), y)
    (Both(x, Both(y, x)), y, 19)
    (x, [:a, (x, 1)], 20)
    ([x, (y, :a)], x, [y, ..x])
    (_, _, 22)
);

both_ways!(literal, literal_patterns, | |
    (1, :a, 0)
    (1, :b, 1)
    (1, :a, 0)
    (:a_symbol_of_some_length, :a, 3)
    (:a_symbol_of_some_weight, :b, 4)
    ("a_symbol_of_some_length", _, 5)
    ([1, 2], [], 6)
    ([1, 3], (1, [1]), 7)
    (_, "a string of some length", 8)
    ((1, :a), 1.0, [[1]])
);

/// Each argument of each clause, and some that no clause has. They share variables, which makes for cycles.
fn arguments(patterns: &[Term]) -> Vec<Term> {
    let (u, v) = (Term::var(), Term::var());
    let others = term!([u, v, [u], [u, ..v], (u, v), [v, (u, :a)], Both(u, Both(v, 1)), 3, :a_symbol_of_some_height]);
    let mut all = Vec::<Term>::from_term(&others).unwrap();
    for pattern in patterns {
        let (first, second, _) = <(Term, Term, Term)>::from_term(pattern).unwrap();
        all.extend([first, second]);
    }
    all
}

fn check(relation: fn(Term, Term, Term) -> Goal, patterns: fn() -> Vec<Term>) {
    let (arguments, patterns) = (arguments(&patterns()), patterns());
    for a in &arguments {
        for b in &arguments {
            let matching = |pattern: &Term| {
                shown(run!(|q| fresh!(|c| {
                    (a, b, c) == pattern;
                    q == (a, b, c)
                })))
            };
            let mut expected: Vec<String> = patterns.iter().flat_map(matching).collect();
            let query = run!(|q| fresh!(|c| {
                relation(a, b, c);
                q == (a, b, c)
            }));
            assert_eq!(shown(query.clone().depth_first()), expected, "{a}, {b}");
            let mut interleaved = shown(query);
            interleaved.sort();
            expected.sort();
            assert_eq!(interleaved, expected, "{a}, {b}");
        }
    }
}

#[test]
fn many_clauses_match_as_their_patterns_unify() {
    check(general, general_patterns);
}

#[test]
fn many_rows_of_literals_match_as_they_unify() {
    check(literal, literal_patterns);
}
