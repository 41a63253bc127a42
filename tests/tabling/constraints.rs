//! Answers with variables and constraints.

use kanren_core::prelude::*;

use crate::support::*;

defrel! {
    #[tabled]
    fn two(x) { conde!(x == 1, x == 2) }

    #[tabled]
    fn not_one(x) { x != 1 }

    #[tabled]
    fn apart(x, y) { conde!(x != y, y != x, apart(y, x)) }

    #[tabled]
    fn either_is_a_symbol(x, y) { conde!(symbolo(x), symbolo(y), either_is_a_symbol(y, x)) }

    #[tabled]
    fn clean(l) { fresh!(|x| { l == [x]; absento(:dirt, x) }) }

    #[tabled]
    fn shapes(x) { conde!(x == (_, _), fresh!(|y| x == (y, y)), fresh!(|y, z| x == (z, y)), shapes(x)) }

    #[tabled]
    fn same_shapes(x) { shapes(x) }

    #[tabled]
    fn only_two(x) { x != 1; two(x) }

    #[tabled]
    fn above_one(x) { pred!(|x: i64| x > 1); two(x) }

    #[tabled]
    fn digit(x) { conde!(fd!(x in 0..=2), fd!(x in 2..=3), digit(x)) }

    #[tabled]
    fn above(x, y) { conde!(fd!(x > y), above(x, y)) }

    #[tabled]
    fn within(steps, x) { conde!({ steps == 0; x == 0 }, fresh!(|s, y| { within(s, y); fd!(steps == s + 1 && steps < 4 && x == y + 2) })) }

    #[tabled]
    fn large(x) { pred!(|x: i64| x > 9) }
}

#[test]
fn a_callers_constraints_stay_out_of_the_table() {
    assert_eq!(
        answers(run!(|x, y| {
            x != 1;
            two(x);
            two(y)
        })),
        ["(2, 1)", "(2, 2)"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            only_two(x);
            two(y)
        })),
        ["(2, 1)", "(2, 2)"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            above_one(x);
            two(y)
        })),
        ["(2, 1)", "(2, 2)"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            pred!(|y: i64| y > 1);
            two(x);
            two(y)
        })),
        ["(1, 2)", "(2, 2)"]
    );
    assert_eq!(
        answers(run!(|x| conde!(
            {
                symbolo(x);
                two(x)
            },
            two(x)
        ))),
        ["1", "2"]
    );
}

#[test]
fn an_answer_keeps_its_constraints() {
    assert_eq!(
        answers(run!(|x, y| {
            not_one(x);
            not_one(y)
        })),
        ["(_0, _1) where _0 != 1, _1 != 1"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            not_one(x);
            not_one(y);
            y == 1
        })),
        NONE
    );
    assert_eq!(answers(run!(|l| clean(l))), ["[_0] where absento(:dirt, _0)"]);
    assert_eq!(answers(run!(|l| { clean(l); l == [[:dirt]] })), NONE);
}

#[test]
fn answers_that_differ_only_in_their_variables_names_come_once() {
    assert_eq!(answers(run!(|x| shapes(x))), ["(_0, _0)", "(_0, _1)"]);
    assert_eq!(answers(run!(|x| same_shapes(x))), ["(_0, _0)", "(_0, _1)"]);
    assert_eq!(answers(run!(|x, y| apart(x, y))), ["(_0, _1) where _0 != _1"]);
    assert_eq!(
        answers(run!(|x, y| either_is_a_symbol(x, y))),
        ["(_0, _1) where symbolo(_0)", "(_0, _1) where symbolo(_1)"]
    );
}

#[test]
fn each_use_of_an_answer_has_variables_of_its_own() {
    let both = run!(|x, y| {
        shapes(x);
        shapes(y);
        x == (1, 1);
        y == (2, 3)
    });
    assert_eq!(answers(both), ["((1, 1), (2, 3))"; 2]);
}

#[test]
fn a_call_that_repeats_a_variable_has_its_own_table() {
    assert_eq!(
        answers(run!(|x| conde!(apart(x, x), {
            apart(x, _);
            x == 1
        }))),
        ["1"]
    );
}

#[test]
fn a_goal_that_still_waits_is_an_error() {
    assert_eq!(
        answers(run!(|x| {
            x == 10;
            large(x)
        })),
        ["10"]
    );
    let error = run!(|x| {
        large(x);
        x == 10
    })
    .to_vec()
    .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unbound);
    assert!(error.to_string().contains("`x`") && error.to_string().contains("`large`"), "{error}");
}

#[test]
fn bounded_integers_are_labelled_and_others_keep_their_constraints() {
    assert_eq!(answers(run!(|x| digit(x))), ["0", "1", "2", "3"]);
    assert_eq!(
        answers(run!(|x, y| {
            fd!(x > 2);
            digit(x);
            digit(y);
            fd!(y < 2)
        })),
        ["(3, 0)", "(3, 1)"]
    );
    assert_eq!(
        answers(run!(|x, y| {
            above(x, y);
            fd!([x, y] in 1..=3)
        })),
        ["(2, 1)", "(3, 1)", "(3, 2)"]
    );
    assert_eq!(answers(run!(|x, y| above(x, y))), answers(run!(|x, y| fd!(x > y))));
    assert_eq!(answers(run!(|steps, x| within(steps, x))), ["(0, 0)", "(1, 2)", "(2, 4)", "(3, 6)"]);
}
