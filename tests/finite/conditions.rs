//! Conditions and finite values in `fd!`.

use kanren_core::prelude::*;

use crate::support::*;
use crate::{Coin, Color, Color::*, Kind, Kind::*, values};

type Row = (Color, Color, bool, bool, i64, i64);

fn rows() -> impl Iterator<Item = Row> {
    let color = |n: i64| [Red, Blue, Green][n as usize % 3];
    (0..900).map(move |n| (color(n / 300), color(n / 100), n / 50 % 2 == 1, n / 25 % 2 == 1, n / 5 % 5 - 2, n % 5 - 2))
}

/// Each condition holds in `fd!` of the very rows that it holds of in Rust, once each.
macro_rules! as_in_rust {
    (|$a:ident, $b:ident, $p:ident, $q:ident, $x:ident, $y:ident| $({ $($condition:tt)+ })+) => {$(
        #[allow(unused_variables, clippy::bool_comparison)]
        let expected: Vec<Row> = rows().filter(|&($a, $b, $p, $q, $x, $y)| $($condition)+).collect();
        let query = run!(|$a: Color, $b: Color, $p: bool, $q: bool, $x: i64, $y: i64| {
            fd!([$x, $y] in -2..=2);
            fd!($($condition)+);
        });
        let mut found = query.to_vec().unwrap();
        found.sort();
        assert!(found == expected, "{}", stringify!($($condition)+));
    )+};
}

#[test]
fn finite_values_are_compared() {
    as_in_rust!(|a, b, p, q, x, y| { a == Red } { a != b } { a < b } { a >= Blue } { a == Red || b == Red });
    as_in_rust!(|a, b, p, q, x, y| { p == q } { p < q });
}

#[test]
fn a_bool_is_a_condition() {
    as_in_rust!(|a, b, p, q, x, y| { p } { !p } { p && !q } { !p || x > 0 });
}

#[test]
fn conditions_are_compared() {
    as_in_rust!(|a, b, p, q, x, y| { (x < y) == (a == Red) } { p == (x > 0) } { p != (a == b) });
    as_in_rust!(|a, b, p, q, x, y| { (x == 0) ^ (y == 0) } { p ^ q } { p ^ q ^ (x > y) } { (p == (x > 0)) == (a < b) } { (x > 0) <= (y > 0) });
}

#[test]
fn values_and_conditions_count_as_integers() {
    as_in_rust!(|a, b, p, q, x, y|
        { x == a as i64 }
        { a as i64 + 1 == b as i64 }
        { p as i64 + q as i64 == x }
        { (x == y) as i64 + (a == b) as i64 == 1 }
    );
}

#[test]
fn a_value_is_one_of_a_list() {
    assert_eq!(values(run!(|c: Color| fd!(c in [Green, Red]))), [Red, Green]);
    assert_eq!(values(run!(|c: Color| fd!(!(c in [Green, Red])))), [Blue]);
}

#[test]
fn a_cast_gives_the_discriminant() {
    let query = run!(|a: Coin, b: Coin| fd!(a as i64 + b as i64 == 15 && a <= b));
    assert_eq!(values(query), [(Coin::Nickel, Coin::Dime)]);
}

#[test]
fn compared_conditions_never_fork() {
    let query = run!(|q: i64| fresh!(|x, y| {
        fd!([x, y] in 0..=9 && (x < 5) == (y < 5) && (x == 0) ^ (y == 0));
        q == 1
    }));
    assert_eq!(values(query), [1]);
}

#[test]
fn knights_and_knaves() {
    // A says that B is a knave. B says that A and C are of one kind.
    let kinds = run!(|a: Kind, b: Kind, c: Kind| fd!((a == Knight) == (b == Knave) && (b == Knight) == (a == c)));
    assert_eq!(values(kinds), [(Knight, Knave, Knave), (Knave, Knight, Knave)]);
    // A says that all three lie. B says that just one of them tells the truth.
    let honest =
        run!(|a: bool, b: bool, c: bool| fd!(a == (!a && !b && !c) && b == (a as i64 + b as i64 + c as i64 == 1)));
    assert_eq!(values(honest), [(false, true, false)]);
    assert_eq!(values(run!(|liar: bool| fd!(liar == !liar))), [false; 0]);
}

#[test]
fn the_module_takes_finite_values() {
    assert_eq!(values(run!(|c: Color| fd::distinct([Red, c, Blue]))), [Green]);
    let places = run!(|i: usize, c: Color| {
        fd::element(i, [Green, Red, Green], c);
        c != Red
    });
    assert_eq!(values(places), [(0, Green), (2, Green)]);
    assert_eq!(values(run!(|a: Color, b: Color| fd::count([a, Blue, b], Red, 2))), [(Red, Red)]);
    let labelled = run!(|n: i64| fresh!(|c: Color| {
        fd::label([c]);
        project!(|c: Color| n == { c as i64 })
    }));
    assert_eq!(values(labelled), [0, 1, 2]);
}

#[test]
fn powers_run_in_every_direction() {
    assert_eq!(
        values(run!(|y: i64| fresh!(|x| {
            fd!(y == x.pow(3));
            x == -4
        }))),
        [-64]
    );
    assert_eq!(values(run!(|x: i64| fd!(x in -100..=100 && x.pow(2) == 49))), [-7, 7]);
    assert_eq!(values(run!(|x: i64, n: i64| fd!([x, n] in 2..=9 && x.pow(n) == 64))), [(2, 6), (4, 3), (8, 2)]);
}

#[test]
fn a_negative_exponent_is_false() {
    assert_eq!(
        values(run!(|x: i64, n: i64| fd!(x in 0..=1 && n in -2..=1 && x.pow(n) == 1))),
        [(0, 0), (1, 0), (1, 1)]
    );
}

#[test]
fn a_minus_sign_applies_to_the_power() {
    assert_eq!(values(run!(|x: i64, y: i64| fd!(x == -2.pow(2) && y == (-2).pow(2)))), [(-4, 4)]);
}

#[test]
fn powers_agree_with_rust() {
    let all = (-6..=6_i64).flat_map(|x| (0..=6_u32).map(move |n| (x, i64::from(n), x.pow(n))));
    for (low, high) in [(-50_000, 50_000), (-30, -1), (0, 0), (1, 1), (2, 70), (-9, 9), (200, 5_000)] {
        let expected: Vec<_> = all.clone().filter(|row| (low..=high).contains(&row.2)).collect();
        let query = run!(|x: i64, n: i64, y: i64| fd!(y == x.pow(n) && y in low..=high && x in -6..=6 && n in -2..=6));
        assert_eq!(values(query), expected);
    }
}

#[test]
fn roots_and_logarithms_need_no_range() {
    assert_eq!(values(run!(|x: i64| fd!(x.pow(3) == -1_000_000_000))), [-1_000]);
    assert_eq!(values(run!(|n: i64| fd!(2.pow(n) == 1_099_511_627_776))), [40]);
    assert_eq!(run!(|y: i64| fd!(y == 2.pow(64))).first().unwrap_err().kind(), ErrorKind::Overflow);
}

#[test]
fn a_condition_that_divides_by_zero_is_neither_counted_nor_compared() {
    assert_eq!(values(run!(|y: i64, n: i64| fd!(y in 0..=2 && n == (4 / y > 2) as i64))), [(1, 1), (2, 0)]);
    assert_eq!(values(run!(|y: i64, b: bool| fd!(y in 0..=1 && !(b == (4 / y > 2))))), [(1, false)]);
    assert_eq!(
        values(run!(|y: i64, b: bool| fd!(y in 0..=2 && b == (y == 0 || 4 / y > 2)))),
        [(0, true), (1, true), (2, false)]
    );
    assert_eq!(values(run!(|y: i64| fd!(y in 0..=2 && (y == 0 || (4 / y > 2) as i64 == 0)))), [0, 2]);
}

#[test]
fn values_of_two_types_are_not_compared() {
    let queries = [
        run!(|_| fresh!(|c: Color, any| {
            any == Knight;
            fd!(c == any)
        })),
        run!(|_| fresh!(|c: Color, any| {
            any == c;
            fd!(any + 1 > 0)
        })),
        run!(|_| fresh!(|c: Color, open| fd!(c == open))),
        run!(|_| fresh!(|open| fd!(open || 1 > 0))),
        run!(|_| fresh!(|c: Color, any| {
            any == c;
            fd!(!any)
        })),
        run!(|_| fresh!(|c: Color| fd::distinct([c, 1]))),
        run!(|_| fresh!(|c: Color| fd::sum([c], 1))),
        run!(|_| fresh!(|c: Color, n| {
            fd!(n > 0);
            n == c
        })),
    ];
    queries.into_iter().for_each(|query| assert_eq!(failure(query), ErrorKind::Conversion));
}

#[test]
fn cases_remove_every_impossible_value() {
    let with_abs = run!(|x: i64, y: i64| {
        fd!(x in [0, 4, 11] && y in [1, 5, 6, 12] && abs(x - y) == 2);
        nonlvaro(x);
        nonlvaro(y)
    });
    assert_eq!(with_abs.to_vec().unwrap(), [(4, 6)]);
    let with_or = run!(|x: i64, y: i64| fresh!(|d, e| {
        fd!(x + d == y || y + e == x);
        fd!(x in [2, 6, 12] && y in [0, 4, 7, 9]);
        (d, e) == (1, 1);
        nonlvaro(x);
        nonlvaro(y);
    }));
    assert_eq!(with_or.to_vec().unwrap(), [(6, 7)]);
}

#[test]
fn unsigned_variables_are_known_through_aliases_patterns_and_lists() {
    type Count = u16;
    #[derive(Logic)]
    struct Stock(u8, i8);
    defne! { fn few(stock: Stock) { (Stock(have, owed)) => fd!(have < 1 && owed in -1..=0) } }
    assert_eq!(values(run!(|n: Count| fd!(n < 2))), [0, 1]);
    assert_eq!(in_every_search(run!(|q| few(q))), ["Stock(0, -1)", "Stock(0, 0)"]);
    assert_eq!(
        values(run!(|l: Vec<u8>| {
            fd!(l in ..2);
            l == [_]
        })),
        [[0], [1]]
    );
}
