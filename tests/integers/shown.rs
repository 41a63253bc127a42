//! What an answer says of its unbounded integers.

use kanren_core::prelude::*;

use crate::support::*;

#[track_caller]
fn assert_shows(query: Query<Answer>, constraints: &str) {
    let [answer] = &answers(query)[..] else { panic!("expected one answer") };
    assert_eq!(answer.split_once(" where ").map(|(_, shown)| shown), Some(constraints));
}

#[test]
fn domains() {
    assert_shows(run!(|x| fd!(x > 3)), "fd!(_0 >= 4)");
    assert_shows(run!(|x| fd!(x < 0 && x != -5)), "fd!(_0 <= -1 && _0 != -5)");
    assert_shows(run!(|x| fd!(x != 3)), "fd!(_0 != 3)");
    assert_shows(run!(|x| fd!(x < 0 || x > 9)), "fd!(_0 <= -1 || _0 >= 10)");
    assert_shows(run!(|x| fd!(x == x)), "fd!(_0 in ..)");
}

#[test]
fn constraints_read_as_they_would_be_written() {
    assert_shows(run!(|x, y| fd!(x > y)), "fd!(_1 < _0)");
    assert_shows(run!(|x, y| fd!(y == x + 1)), "fd!(_0 + 1 == _1)");
    assert_shows(run!(|x, y| fd!(y != x - 2)), "fd!(_0 != _1 + 2)");
    assert_shows(
        run!(|x, y, z| {
            fd!(x + 2 * y + z >= 10);
            z == 3
        }),
        "fd!(_0 + 2 * _1 >= 7)",
    );
    assert_shows(run!(|x| fd!(x % 2 == 0)), "fd!(_0 % 2 == 0)");
    assert_shows(run!(|x, y, z| fd!(x * (y + 1) != min(z, 3))), "fd!(_0 * (_1 + 1) != min(_2, 3))");
    assert_shows(run!(|x, y| fd!(!(x <= y && y <= 0))), "fd!(_1 < _0 || _1 > 0)");
    assert_shows(run!(|x, y| fd::distinct([x, y])), "fd::distinct([_0, _1])");
}

#[test]
fn hidden_variables_that_matter_are_shown() {
    assert_shows(run!(|q| fresh!(|half| fd!(q == 2 * half))), "fd!(_0 == 2 * _1)");
    assert_shows(
        run!(|q| fresh!(|k, r| fd!(q == 5 * k + r && r in 1..=2))),
        "fd!(_1 in 1..=2), fd!(_0 == 5 * _2 + _1)",
    );
    assert_shows(
        run!(|q| fresh!(|h| {
            fd!(h in 1..=2);
            q != h
        })),
        "_0 != _1, fd!(_1 in 1..=2)",
    );
    assert_shows(run!(|q| fresh!(|h| fd!(q > 0 && h > 0))), "fd!(_0 >= 1)");
}

#[test]
fn the_order_of_posting_does_not_show() {
    let expected = "fd!(_0 >= 1 && _0 != 5), fd!(_1 >= 2), fd!(_0 < _1)";
    assert_shows(
        run!(|x, y| {
            x != 5;
            numbero(x);
            fd!(x > 0);
            fd!(x < y)
        }),
        expected,
    );
    assert_shows(run!(|x, y| { fd!(y > x && x < y); fd!(x >= 1); x != 5; x != :a }), expected);
}

#[test]
fn what_the_domains_imply_is_left_out() {
    assert_shows(
        run!(|y| fresh!(|x| {
            fd!(x < y);
            x == 3
        })),
        "fd!(_0 >= 4)",
    );
    assert_shows(run!(|x, y| fd!(x < y && x != y + 1 && x <= 0 && y >= 5)), "fd!(_0 <= 0), fd!(_1 >= 5)");
}

#[test]
fn a_typed_answer_needs_a_value() {
    assert_eq!(run!(|x: i64| fd!(x > 0)).to_vec().unwrap_err().kind(), ErrorKind::Unbound);
}
