//! The constraints on lists, and lists that are not known yet.

use kanren_core::prelude::*;

use crate::support::*;

#[test]
fn in_reaches_into_nested_lists() {
    assert_eq!(answers(run!(|a, b| fd!([[a], [], [[b], 1]] in 1..=2 && a < b))), ["(1, 2)"]);
    assert_eq!(failure(run!(|l| { l == [1, :a]; fd!(l in 0..=9) })), ErrorKind::Conversion);
    assert_eq!(
        answers(run!(|l| {
            l == [];
            fd!(l in 0..0)
        })),
        ["[]"]
    );
}

#[test]
fn in_reaches_into_a_tail_that_holds_a_typed_list() {
    let query = run!(|a: i64, row: Vec<u8>| {
        fd!([a, ..[row]] in 1..=2 && a > 1);
        row == [_];
    });
    assert_eq!(query.to_vec().unwrap(), [(2, vec![1]), (2, vec![2])]);
}

#[test]
fn the_list_may_come_later() {
    assert_eq!(
        answers(run!(|l| {
            fd::sum(l, 3);
            lengtho(l, 2);
            fd!(l in 1..=9)
        })),
        ["[1, 2]", "[2, 1]"]
    );
    assert_eq!(
        answers(run!(|l| {
            fd::distinct(l);
            lengtho(l, 2);
            fd!(l in 1..=2)
        })),
        ["[1, 2]", "[2, 1]"]
    );
    assert_eq!(
        answers(run!(|i| fresh!(|l| {
            fd::element(i, l, 5);
            l == [5, 6, 5]
        }))),
        ["0", "2"]
    );
    assert_eq!(
        answers(run!(|x| fresh!(|l| {
            fd!(x in l);
            l == [4, 2]
        }))),
        ["2", "4"]
    );
    assert_eq!(
        answers(run!(|l| {
            fd!([1, ..l] in 1..=2);
            l == [_]
        })),
        ["[1]", "[2]"]
    );
}

#[test]
fn distinct_holds_of_the_items_known_so_far() {
    assert_eq!(answers(run!(|rest| fd::distinct([1, 1, ..rest]))), NONE);
    assert_eq!(
        answers(run!(|l| {
            fd::distinct(l);
            l == [1, 1, ..]
        })),
        NONE
    );
}

#[test]
fn what_is_no_list_of_integers_is_an_error() {
    assert_eq!(
        failure(run!(|l| {
            fd::sum(l, 3);
            l == 3
        })),
        ErrorKind::Conversion
    );
    assert_eq!(failure(run!(|_| fd::distinct([:a, :b]))), ErrorKind::Conversion);
}

#[test]
fn an_empty_list_has_no_element_and_a_sum_of_zero() {
    assert_eq!(answers(run!(|i| fd::element(i, [], _))), NONE);
    assert_eq!(answers(run!(|x| fd::element(-1, [1], x))), NONE);
    assert_eq!(answers(run!(|total| fd::sum([], total))), ["0"]);
}

#[test]
fn a_list_that_never_ends_is_an_error_that_names_the_constraint() {
    let error = run!(|l| fd::distinct(l)).to_vec().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unbound);
    assert!(error.to_string().contains("fd::distinct"), "{error}");

    let error = run!(|l| {
        fd::sum(l, 1);
        copy_termo(l, _);
        l == [1]
    })
    .to_vec()
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("fd::sum"), "{error}");
}

#[test]
fn a_length_keeps_to_its_domain() {
    assert_eq!(
        answers(run!(|l| fresh!(|n| {
            fd!(n in 1..=2);
            lengtho(l, n)
        }))),
        ["[_0, _1]", "[_0]"]
    );
    assert_eq!(answers(run!(|n| { fd!(n > 0); lengtho([:a, :b], n) })), ["2"]);
    assert_eq!(
        answers(run!(|n| {
            fd!(n < 0);
            lengtho(_, n)
        })),
        NONE
    );
}

#[test]
fn distinct_sees_pigeonholes_without_labelling() {
    for (low, holes) in [(1, 19), (-10, 19), (1000, 200)] {
        let (pigeons, free) = (Vec::from_iter((0..=holes).map(|_| Term::var())), Term::var());
        let all = [&pigeons[..], std::slice::from_ref(&free)].concat();
        let query = run!(|_| {
            fd!(pigeons in low..low + holes && free in -500..5000);
            fd::distinct(all)
        });
        assert_eq!(query.max_steps(2000).first().unwrap(), None);
    }
    assert_eq!(
        answers(run!(|z| fresh!(|x, y| {
            fd!([x, y] in [1, 3] && z in 1..=3);
            fd::distinct([x, y, z]);
            nonlvaro(z);
        }))),
        ["2"]
    );
}

#[test]
fn labelling_takes_the_smallest_domain_first() {
    let query = run!(|x: i64, y: i64| { fd!(x in 1..=3 && y in 1..=2); fd::label([[x], (y, :a)]) });
    assert_eq!(query.to_vec().unwrap(), [(1, 1), (2, 1), (3, 1), (1, 2), (2, 2), (3, 2)]);
}

#[test]
fn a_label_before_the_range_waits_for_it() {
    assert_eq!(
        answers(run!(|_| fresh!(|x| {
            fd::label([x]);
            fd!(x in 1..=2)
        }))),
        ["_0", "_0"]
    );
    assert_eq!(
        failure(run!(|x| {
            fd!(x > 0);
            fd::label([x])
        })),
        ErrorKind::Unbound
    );
}
