//! Disequality, kinds and absence: the cases that other systems get wrong. The reference tests try random ones.

use crate::support::{NONE, answers};
use kanren_core::prelude::*;

#[test]
fn a_disequality_is_checked_again_after_later_bindings() {
    assert_eq!(
        answers(run!(|head, tail| {
            [head, ..tail] != [2];
            head == 2;
            tail == []
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|head, tail| {
            [head, ..tail] != [2];
            tail == [];
            head == 2
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y, z| {
            x != y;
            y == z;
            z == x
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y, a, b| {
            x != y;
            x == [a];
            y == [b];
            b == a
        })),
        NONE
    );
}

#[test]
fn one_difference_between_tuples_is_enough() {
    let query = run!(|x, y| {
        (x, y) != (0, 1);
        membero(x, [0, 1]);
        membero(y, [0, 1])
    });
    assert_eq!(answers(query), ["(0, 0)", "(1, 0)", "(1, 1)"]);
    assert_eq!(
        answers(run!(|x, y| {
            (x, y) != (0, 1);
            x == 0
        })),
        ["(0, _0) where _0 != 1"]
    );
}

#[test]
fn a_wildcard_rules_out_a_shape_and_a_variable_only_one_value() {
    assert_eq!(
        answers(run!(|q| {
            q != [_, 1];
            membero(q, [[0, 1], [0, 2], 5])
        })),
        ["5", "[0, 2]"]
    );
    assert_eq!(
        answers(run!(|q| fresh!(|a| {
            q != [a, 1];
            q == [0, 1]
        }))),
        ["[0, 1]"]
    );
    assert_eq!(
        answers(run!(|q| {
            [_, ..] != q;
            q == [_, _]
        })),
        NONE
    );
    assert_eq!(answers(run!(|q| q != [_, ..])), ["_0 where _0 != [_, ..]"]);
    assert_eq!(answers(run!(|q| q != _)), NONE);
}

#[test]
fn wildcards_that_meet_one_variable_must_agree() {
    let narrowed = |value: Term| {
        answers(run!(|q| {
            (q, q) != ([_, 1], [2, _]);
            q == value
        }))
        .len()
    };
    assert_eq!([term!([2, 1]), term!([2, 2]), term!([1, 1])].map(narrowed), [0, 1, 1]);
}

#[test]
fn each_kind_accepts_its_own_atoms() {
    let atoms = term!([:a, "a", 'a', 1, -9223372036854775808, 1.5, true, [], [1], (), None]);
    assert_eq!(
        answers(run!(|q| {
            symbolo(q);
            membero(q, atoms)
        })),
        [":a"]
    );
    assert_eq!(
        answers(run!(|q| {
            membero(q, atoms);
            stringo(q)
        })),
        ["\"a\""]
    );
    assert_eq!(
        answers(run!(|q| {
            numbero(q);
            membero(q, atoms)
        })),
        ["-9223372036854775808", "1", "1.5"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            symbolo(x);
            numbero(y);
            x == y
        })),
        NONE
    );
}

#[test]
fn absence_reaches_every_part_of_a_term() {
    for whole in [term!(:a), term!([1, [:a]]), term!([1, ..:a]), term!((1, :a)), term!(Some(:a))] {
        assert_eq!(answers(run!(|q| { absento(:a, q); q == whole })), NONE);
        assert_eq!(answers(run!(|q| { absento(q, whole); q == :a })), NONE);
        assert_eq!(answers(run!(|q| { absento(q, whole); q == :b })), [":b"]);
    }
    assert_eq!(
        answers(run!(|q| {
            absento([1, 2], q);
            q == [0, 1, 2]
        })),
        NONE
    );
    assert_eq!(
        answers(run!(|x, y| {
            absento(x, y);
            y == [x]
        })),
        NONE
    );
    assert_eq!(answers(run!(|q| { absento(:a, q); q == (1, _) })), ["(1, _0) where absento(:a, _0)"]);
}

#[test]
fn only_constraints_that_matter_are_shown() {
    assert_eq!(answers(run!(|q| fresh!(|hidden| q != hidden))), ["_0"]);
    assert_eq!(answers(run!(|q| q != [q])), ["_0"]);
    assert_eq!(
        answers(run!(|x, y| {
            y != x;
            x != y
        })),
        ["(_0, _1) where _0 != _1"]
    );
    assert_eq!(
        answers(run!(|q| {
            q != 1;
            symbolo(q)
        })),
        ["_0 where symbolo(_0)"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            (x, y) != (1, 2);
            x != 1
        })),
        ["(_0, _1) where _0 != 1"]
    );
    assert_eq!(answers(run!(|q| { q != [:a]; absento(:a, q) })), ["_0 where absento(:a, _0)"]);
    assert_eq!(
        answers(run!(|q| {
            q != [1];
            q != [_]
        })),
        ["_0 where _0 != [_]"]
    );
}

#[test]
fn a_constraint_stays_in_its_branch() {
    assert_eq!(
        answers(run!(|q| { conde!(q != 1, symbolo(q), succeed()); membero(q, [1, :a]) })),
        ["1", ":a", ":a", ":a"]
    );
}

#[test]
fn a_constraint_prints_on_its_own() {
    let answer = run!(|x, y| {
        symbolo(x);
        y != [1, _]
    })
    .first()
    .unwrap()
    .unwrap();
    assert_eq!(Vec::from_iter(answer.constraints().iter().map(ToString::to_string)), ["_0 != [1, _]", "symbolo(_0)"]);
}
