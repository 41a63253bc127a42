//! `fd::minimize` and `fd::maximize`.

use kanren_core::Logic;
use kanren_core::prelude::*;

use crate::support::*;

#[test]
fn each_branch_gets_its_own_best() {
    let query = run!(|limit, x| {
        membero(limit, [10, 50]);
        fd!(x >= 0 && x * x <= limit);
        fd::maximize(x, [x])
    });
    assert_eq!(answers(query), ["(10, 3)", "(50, 7)"]);
}

#[test]
fn ties_give_one_answer_and_no_labelling_gives_none() {
    let query = run!(|cost| fresh!(|a, b| {
        fd!([a, b] in 0..=5 && cost == abs(a - b));
        fd::minimize(cost, [a, b])
    }));
    assert_eq!(answers(query), ["0"]);
    let query = run!(|a, b, c| {
        fd!([a, b, c] in 0..=1 && a != b && b != c && a != c);
        fd::minimize(a, [a, b, c])
    });
    assert_eq!(answers(query), NONE);
}

#[test]
fn later_goals_do_not_take_part() {
    assert_eq!(
        answers(run!(|x| {
            fd!(x in 1..=3);
            fd::minimize(x, [x]);
            x != 1
        })),
        NONE
    );
}

#[test]
fn earlier_goals_that_wait_do() {
    assert_eq!(
        answers(run!(|x| {
            fd!(x in 1..=9);
            pred!(|x: i64| x % 4 == 0);
            fd::maximize(x, [x])
        })),
        ["8"]
    );
    let query = run!(|x, cost| {
        fd!(x in -3..=3);
        when!(|x: i64| cost == { (x - 1).pow(2) });
        fd::minimize(cost, [x])
    });
    assert_eq!(answers(query), ["(1, 0)"]);
}

#[test]
fn the_other_variables_must_have_a_labelling() {
    let query = run!(|x| fresh!(|a, b, c| {
        fd!(x in 0..=5 && [a, b, c] in 0..=x && a != b && b != c && a != c);
        fd::minimize(x, [x]);
    }));
    assert_eq!(answers(query), ["2"]);
}

#[test]
fn the_cost_need_not_follow_from_the_variables() {
    assert_eq!(
        answers(run!(|x, end| {
            fd!(x in 2..=4 && end >= x + 3);
            fd::minimize(end, [x])
        })),
        ["(2, 5)"]
    );
    assert_eq!(
        answers(run!(|x, end| {
            fd!(x in 2..=4 && end <= x + 3);
            fd::maximize(end, [x])
        })),
        ["(4, 7)"]
    );
}

#[test]
fn the_search_may_unify_its_variables() {
    let query = run!(|i, cost| fresh!(|a, b| {
        fd!(a in 500..=1_000_000_000 && b in 300..=1_000_000_000 && a * a >= 360_000 && b > a);
        fd::element(i, [b, a], cost);
        fd::minimize(cost, [i, a, b]);
    }));
    assert_eq!(answers(query.max_steps(100_000)), ["(1, 600)"]);
}

#[test]
fn a_huge_range_is_halved() {
    let query = run!(|x: i64| {
        fd!(x in i64::MIN..=i64::MAX && x % 1000 == 1);
        fd::maximize(x, [x])
    });
    assert_eq!(query.max_steps(1_000_000).to_vec().unwrap(), [i64::MAX / 1000 * 1000 + 1]);
    let query = run!(|x: i64| {
        fd!(x in i64::MIN..=i64::MAX);
        fd::maximize(x, [x])
    });
    assert_eq!(query.max_steps(1_000_000).to_vec().unwrap(), [i64::MAX]);
}

#[test]
fn what_has_no_bound_is_an_error() {
    assert_eq!(
        failure(run!(|x| {
            fd!(x > 0);
            fd::minimize(x, [x])
        })),
        ErrorKind::Unbound
    );
    assert_eq!(
        failure(run!(|x, cost| {
            fd!(x in 0..=1 && cost > x);
            fd::maximize(cost, [x])
        })),
        ErrorKind::Unbound
    );
}

#[test]
fn a_limit_carries_the_best_so_far() {
    // Any labelling is easy to find, and to prove that 14 different numbers reach 14 takes every permutation.
    let xs = Vec::from_iter((0..14).map(|_| Term::var()));
    let pairs = xs.iter().enumerate().flat_map(|(at, x)| xs[..at].iter().map(move |y| fd!(x != y)));
    let differ = Goal::all(pairs);
    let query = run!(|top| {
        fd!(top <= 20 && xs in 1..=top);
        rust!(differ);
        fd::minimize(top, xs)
    });
    assert_eq!(query.clone().parallel().max_steps(20_000).to_vec().unwrap_err().best_cost(), Some(14));
    let error = query.max_steps(20_000).to_vec().unwrap_err();
    assert_eq!((error.kind(), error.best_cost()), (ErrorKind::StepLimit, Some(14)));
    let mut values = Vec::<i64>::from_term(error.best_labelling().unwrap()).unwrap();
    values.sort_unstable();
    assert_eq!(values, Vec::from_iter(1..=14));
}

#[test]
fn a_limit_after_it_has_ended_carries_nothing() {
    let query = run!(|x, l| {
        fd!(x in 1..=3);
        fd::minimize(x, [x]);
        membero(x, l)
    });
    assert_eq!(query.max_steps(1000).to_vec().unwrap_err().best_labelling(), None);
}
