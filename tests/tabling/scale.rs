//! Long chains and large terms take steps in proportion to their size, and no native stack.

use kanren_core::prelude::*;

use crate::graphs::{edge, graph, left, right};
use crate::guards::wins;
use crate::support::*;

const SIZE: i64 = 30_000;

defrel! {
    #[tabled]
    fn depth(x, n) {
        conde!({ x == 0; n == 0 }, fresh!(|y, m| { edge(y, x); depth(y, m); project!(|m: i64| n == { m + 1 }) }))
    }

    /// Each level is a cycle, which has to be completed before the level above can go on.
    #[tabled]
    fn looping_wins(x) { conde!(looping_wins(x), fresh!(|y| { edge(x, y); not!(looping_wins(y)) })) }
}

defne! {
    #[tabled]
    fn copied(l, copy) {
        ([], []),
        ([x, ..rest], [x, ..rest_copy]) => copied(rest, rest_copy),
    }

    #[tabled]
    fn doubled(count, tree) {
        ([], :leaf),
        ([_, ..rest], (half, half)) => doubled(rest, half),
    }
}

#[track_caller]
fn assert_linear<T: PartialEq + std::fmt::Debug>(query: Query<T>, expected: &[T]) {
    let query = query.max_steps(100 * SIZE as u64);
    assert_eq!(query.to_vec().unwrap(), expected);
    assert_eq!(query.depth_first().to_vec().unwrap(), expected);
}

#[test]
fn a_long_ring() {
    on_a_small_stack(|| {
        let db = graph((0..SIZE).map(|node| (node, (node + 1) % SIZE)));
        assert_linear(run!(|q: i64| left(0, q)).with_db(&db), &Vec::from_iter((1..SIZE).chain([0])));
        assert_linear(
            run!(|q: i64| {
                q == 0;
                right(0, q)
            })
            .with_db(&db),
            &[0],
        );
        assert_linear(
            run!(|q: i64| {
                q == -1;
                right(0, q)
            })
            .with_db(&db),
            &[],
        );
    });
}

#[test]
fn a_long_chain_of_distinct_calls() {
    on_a_small_stack(|| {
        let db = graph((0..SIZE).map(|node| (node, node + 1)));
        assert_linear(run!(|n: i64| depth(SIZE, n)).with_db(&db), &[SIZE]);
    });
}

#[test]
fn a_long_chain_of_negations() {
    on_a_small_stack(|| {
        let db = graph((0..SIZE / 4).map(|node| (node, node + 1)));
        for game in [wins, looping_wins] {
            assert_linear(
                run!(|x: i64| {
                    membero(x, [0, 1]);
                    game(x)
                })
                .with_db(&db),
                &[1],
            );
        }
    });
}

#[test]
fn calls_and_answers_share_their_parts() {
    on_a_small_stack(|| {
        let list = Vec::from_iter(0..SIZE);
        assert_linear(run!(|copy: Vec<i64>| copied(list, copy)).max_memory(128 << 20), &[list]);
        assert_linear(
            run!(|q: i64| {
                doubled({ vec![0; 200] }, _);
                q == 1
            }),
            &[1],
        );
    });
}

#[test]
fn reachability_does_not_touch_what_it_cannot_reach() {
    let db = graph((0..SIZE).map(|node| (node, node / 5 * 5 + (node + 1) % 5)));
    for path in [left, right] {
        assert_eq!(answers(run!(|q| path(10, q)).with_db(&db).max_steps(2000)), ["10", "11", "12", "13", "14"]);
    }
}
