//! Committed choice and `everyg!`.

use crate::endless::{always, forever};
use crate::support::{NONE, answers, shown};
use kanren_core::prelude::*;

#[test]
fn falling_through_keeps_earlier_bindings_and_drops_those_of_the_test() {
    let query = run!(|x, y, z| {
        x == 1;
        conda!(
            {
                {
                    y == 2;
                    z != 3;
                    membero(x, [0, 2])
                }
            },
            { z == 3 }
        )
    });
    assert_eq!(answers(query), ["(1, _0, 3)"]);
}

#[test]
fn commitment_covers_the_test_alone() {
    assert_eq!(
        answers(run!(|x| {
            membero(x, [1, 2]);
            conda!(
                {
                    x == 2;
                    fail()
                },
                { succeed() }
            )
        })),
        ["1"]
    );
    assert_eq!(
        answers(run!(|x| condu!({
            succeed();
            membero(x, [1, 2])
        }))),
        ["1", "2"]
    );
}

#[test]
fn conda_keeps_every_answer_of_the_test_and_condu_the_first() {
    assert_eq!(answers(run!(|x| conda!({ membero(x, [1, 2]) }, { x == 3 }))), ["1", "2"]);
    assert_eq!(answers(run!(|x| condu!({ membero(x, [1, 2]) }, { x == 3 }))), ["1"]);
    assert_eq!(
        answers(run!(|x| {
            condu!({ membero(x, [1, 2]) }, { x == 3 });
            x == 2
        })),
        NONE
    );
}

#[test]
fn onceo_ends_an_endless_goal_in_each_branch() {
    assert_eq!(
        answers(run!(|x| {
            membero(x, [1, 2]);
            onceo!(always())
        })),
        ["1", "2"]
    );
}

#[test]
fn a_test_that_never_ends_hides_no_other_answer() {
    let query =
        run!(1, |q| conde!(conda!({ forever() }, { q == 0 }), onceo!(forever()), not!(forever()), membero(q, [1])));
    assert_eq!(shown(query), ["1"]);
    assert_eq!(shown(run!(1, |q| conde!(findall!(q, |_x| always()), membero(q, [1])))), ["1"]);
}

#[test]
fn everyg_applies_its_goal_to_each_element() {
    let bits = run!(|l| {
        l == [_, _];
        everyg!(l, |x| membero(x, [0, 1]))
    });
    assert_eq!(answers(bits), ["[0, 0]", "[0, 1]", "[1, 0]", "[1, 1]"]);
    assert_eq!(answers(run!(|q| everyg!([], |_x| fail()))), ["_0"]);
    assert_eq!(answers(run!(|q| everyg!([1, 2], |x| x == q))), NONE);
    assert_eq!(answers(run!(|q| everyg!([[1, 1], [], [1]], |row| everyg!(row, |x| x == q)))), ["1"]);
}

#[test]
fn everyg_makes_new_variables_for_each_element() {
    assert_eq!(
        answers(run!(|l| {
            l == [_, _];
            everyg!(l, |x| x == [_])
        })),
        ["[[_0], [_1]]"]
    );
}

#[test]
fn everyg_takes_a_list_that_is_not_known_yet() {
    assert_eq!(
        shown(run!(1, |l| {
            everyg!(l, |x| x == 1);
            l == [_, _]
        })),
        ["[1, 1]"]
    );
}
