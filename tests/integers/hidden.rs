//! Variables that an answer does not show, and goals that wait for labelling.

use kanren_core::prelude::*;

use crate::support::*;

#[test]
fn they_need_one_labelling() {
    assert_eq!(answers(run!(|q| fresh!(|h| fd!(q in 1..=2 && h in 1..=3)))), ["1", "2"]);
    assert_eq!(answers(run!(|_| fresh!(|a, b, c| fd!([a, b, c] in 1..=2 && a != b && b != c && a != c)))), NONE);
    assert_eq!(
        answers(run!(|_| fresh!(|h| {
            fd!(h in 1..=3);
            not!(h == 1)
        }))),
        ["_0"]
    );
    assert_eq!(
        answers(run!(|_| fresh!(|h| {
            fd!(h in 1..=3);
            pred!(|h: i64| h > 3)
        }))),
        NONE
    );
}

#[test]
fn a_woken_goal_that_adds_to_the_answer_loses_nothing() {
    let query = run!(|q| fresh!(|h| {
        fd!(h in 1..=5);
        when!(|h: i64| q == { h % 3 })
    }));
    assert_eq!(answers(query), ["0", "1", "2"]);
}

#[test]
fn a_woken_goal_may_bring_more_integers() {
    let query = run!(|x, y| {
        fd!(x in 1..=2);
        when!(|x: i64| fd!(y in 1..=x))
    });
    assert_eq!(answers(query), ["(1, 1)", "(2, 1)", "(2, 2)"]);
}

#[test]
fn labelling_may_end_a_list() {
    let query = run!(|l| fresh!(|n| {
        fd!(n in 1..=2);
        fd::sum(l, 2);
        when!(|n: i64| {
            lengtho(l, n);
            fd!(l in 1..=2)
        });
    }));
    assert_eq!(answers(query), ["[1, 1]", "[2]"]);
}

#[test]
fn an_answer_that_no_labelling_can_change_ends_the_search() {
    let query = run!(|_| fresh!(|hs| {
        lengtho(hs, 40);
        fd!(hs in 0..=9);
        pred!(|hs: Vec<i64>| hs.len() == 40)
    }));
    assert_eq!(shown(query.max_steps(100_000)), ["_0"]);
}

#[test]
fn a_goal_that_waits_for_an_unbounded_integer_is_an_error() {
    assert_eq!(
        failure(run!(|x| {
            fd!(x > 0);
            not!(x == 2)
        })),
        ErrorKind::Unbound
    );
}

#[test]
fn negation_and_findall_label_their_own() {
    let is_prime = run!(|n| {
        fd!(n in 2..12);
        not!(fresh!(|a, b| fd!([a, b] in 2..n && a * b == n)))
    });
    assert_eq!(answers(is_prime), ["11", "2", "3", "5", "7"]);
    assert_eq!(
        answers(run!(|n| {
            fd!(n in 1..=3);
            not!(fd!(n == 2 * _))
        })),
        ["1", "3"]
    );
    assert_eq!(
        answers(run!(|xs| findall!(xs, |x| fresh!(|h| fd!(x in 1..=3 && h in 1..=3 && x <= h))))),
        ["[1, 2, 3]"]
    );
    assert_eq!(
        answers(run!(|n, xs| {
            fd!(n in 1..=2);
            findall!(xs, |x| fd!(x in 0..n))
        })),
        ["(1, [0])", "(2, [0, 1])"]
    );
}

#[test]
fn copies_keep_their_constraints() {
    assert_eq!(answers(run!(|xs| findall!(xs, |x| fd!(x > 3)))), ["[_0] where fd!(_0 >= 4)"]);
    let query = run!(|q| fresh!(|x, half| {
        fd!(x == 2 * half);
        copy_termo(x, q);
        fd!(q in 1..=5)
    }));
    assert_eq!(answers(query), ["2", "4"]);
}

#[test]
fn unbounded_ones_must_be_able_to_hold() {
    assert_eq!(
        answers(run!(|q| fresh!(|a, b| {
            q == 1;
            fd!(a < b && a > 1000)
        }))),
        ["1"]
    );
    assert_eq!(
        answers(run!(|q| fresh!(|a, b| {
            q == 1;
            fd!(a < b && b < a)
        }))),
        NONE
    );
    assert_eq!(
        answers(run!(|q| fresh!(|a, b| {
            q == 1;
            fd!(2 * a == 2 * b + 1)
        }))),
        NONE
    );

    // No square is 2 more than a multiple of 4, which is more than propagation can know.
    let undecided = answers(run!(|q| fresh!(|a, b| {
        q == 1;
        fd!(a * a == 4 * b + 2)
    })));
    assert!(
        undecided[0].starts_with("1 where ") && undecided[0].ends_with("fd!(_1 * _1 == 4 * _0 + 2)"),
        "{undecided:?}"
    );
    assert_eq!(failure(run!(|_| not!(fresh!(|a, b| fd!(a * a == 4 * b + 2))))), ErrorKind::Unbound);
}
