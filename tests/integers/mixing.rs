//! Integers under tables, threads and explanations.

use kanren_core::prelude::*;

use crate::scale::queens;
use crate::support::*;

defrel! {
    #[tabled]
    fn reachableo(n) {
        conde!(n == 0, fresh!(|m| { reachableo(m); fd!(n == m + 3 && n < 10) }))
    }

    #[tabled]
    fn eveno(n) { fd!(n == 2 * _) }
}

#[test]
fn a_variable_that_differs_from_another_may_be_unified_with_a_third() {
    for query in [
        run!(|x, y, z| {
            fd!([x, y, z] in 1..=3 && x != y && z != y);
            x == z;
            y == 1
        }),
        run!(|x, y, z| {
            fd!([x, y, z] in 1..=3 && x != y && z != y);
            z == x;
            y == 1
        }),
    ] {
        assert_eq!(answers(query), ["(2, 1, 2)", "(3, 1, 3)"]);
    }
}

#[test]
fn tables_compute_and_keep_constraints() {
    assert_eq!(answers(run!(|n| reachableo(n))), ["0", "3", "6", "9"]);
    assert_eq!(
        answers(run!(|n| {
            fd!(n in 1..=7);
            reachableo(n)
        })),
        ["3", "6"]
    );
    assert_eq!(
        answers(run!(|n| {
            eveno(n);
            fd!(n in 1..=5)
        })),
        ["2", "4"]
    );
    assert_eq!(
        answers(run!(|n| {
            fd!(n in 1..=5);
            eveno(n)
        })),
        ["2", "4"]
    );
}

#[test]
fn threads_find_the_same_labellings() {
    let [mut alone, mut shared] = [queens(8), queens(8).parallel()].map(|query| query.to_vec().unwrap());
    alone.sort();
    shared.sort();
    assert_eq!(shared, alone);
}

#[test]
fn an_explanation_names_the_constraint_that_failed() {
    let explanation = run!(|x| {
        fd!(x in 1..=3);
        fd!(x > 5)
    })
    .explain()
    .to_string();
    assert!(explanation.contains("x > 5"), "{explanation}");
}
