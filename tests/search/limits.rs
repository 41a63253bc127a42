//! Limits stop every kind of runaway query, and are never mistaken for the end of its answers.

use crate::endless::{always, forever};
use crate::support::{failure, shown};
use kanren_core::CancelToken;
use kanren_core::prelude::*;
use std::time::Duration;

defrel! {
    fn grow(l) { grow([0, ..l]) }

    fn branch(l) { conde!(branch([0, ..l]), branch([1, ..l])) }
}

defne! {
    /// `tree` is `leaf` doubled once for each of `levels`: small in memory, and huge as a tree.
    fn doubled(levels, leaf, tree) {
        ([], _, leaf),
        ([_, ..rest], _, _) => doubled(rest, (leaf, leaf), tree),
    }
}

const LEVELS: [u8; 64] = [0; 64];

fn endless_queries() -> Vec<Query<Answer>> {
    vec![
        run!(|_q| forever()),
        run!(|_q| forever()).depth_first(),
        run!(|_q| {
            always();
            fail()
        }),
        run!(|_q| not!(forever())),
        run!(|_q| onceo!(forever())).depth_first(),
        run!(|q| findall!(q, |_x| forever())),
        run!(|q| {
            each!(q, 0_i64..);
            q == -1
        }),
    ]
}

#[test]
fn a_step_limit_stops_every_endless_search() {
    for query in endless_queries() {
        assert_eq!(failure(query.max_steps(5_000)), ErrorKind::StepLimit);
    }
}

#[test]
fn a_timeout_stops_every_endless_search() {
    for query in endless_queries() {
        assert_eq!(failure(query.timeout(Duration::from_millis(5))), ErrorKind::Timeout);
    }
}

#[test]
fn another_thread_cancels_every_endless_search() {
    for query in endless_queries() {
        let token = CancelToken::new();
        let query = query.cancel_on(&token);
        let search = std::thread::spawn(move || failure(query));
        std::thread::sleep(Duration::from_millis(2));
        token.cancel();
        assert_eq!(search.join().unwrap(), ErrorKind::Cancelled);
    }
}

#[test]
fn a_memory_limit_stops_every_kind_of_growth() {
    let queries = [
        run!(|q| grow(q)),
        run!(|q| branch(q)),
        run!(|q| branch(q)).depth_first(),
        run!(|_q| not!(grow([]))),
        run!(|q| findall!(q, |_x| always())),
        run!(|q| findall!(q, |x| each!(x, (0_i64..).map(|n| format!("{n:1000}"))))),
        run!(|q| lengtho(q, 9223372036854775807)),
    ];
    for (index, query) in queries.into_iter().enumerate() {
        assert_eq!(failure(query.max_memory(2 << 20)), ErrorKind::MemoryLimit, "query {index}");
    }
}

#[test]
fn answers_before_a_limit_are_kept_and_none_follows_it() {
    let query = run!(|q| conde!(membero(q, [1, 2]), forever())).max_steps(5_000);
    let seen: Vec<_> = query.iter().map(|answer| answer.map(|a| a.to_string()).map_err(|e| e.kind())).collect();
    assert_eq!(seen, [Ok("1".to_owned()), Ok("2".to_owned()), Err(ErrorKind::StepLimit)]);
}

#[test]
fn a_query_within_its_limits_is_untouched_each_time_it_is_read() {
    let query = run!(|q| appendo([1], [2], q)).max_steps(1_000).max_memory(1 << 20).timeout(Duration::MAX);
    for _ in 0..500 {
        assert_eq!(shown(query.clone()), ["[1, 2]"]);
    }
}

/// Sharing may let the engine finish these at once. If it does not, it must stop when told to.
#[test]
fn limits_hold_inside_one_operation_on_a_huge_term() {
    let queries = || {
        [
            run!(|_q| fresh!(|a, b| {
                doubled(LEVELS, _, a);
                doubled(LEVELS, _, b);
                a == b
            })),
            run!(|_q| fresh!(|a, b| {
                doubled(LEVELS, 1, a);
                doubled(LEVELS, 1, b);
                conde!(a != b, succeed())
            })),
            run!(|_q| fresh!(|a| { doubled(LEVELS, _, a); absento(:x, a) })),
            run!(|_q| fresh!(|a| {
                doubled(LEVELS, _, a);
                copy_termo(a, _)
            })),
            run!(|_q| fresh!(|a| {
                doubled(LEVELS, 1, a);
                not!(a == 1)
            })),
            run!(|_q| findall!(_, |a| doubled(LEVELS, 1, a))),
            run!(|q| doubled(LEVELS, _, q)),
            run!(|q| { doubled(LEVELS, 1, q) }),
        ]
    };
    let ends = |query: Query<Answer>, limit| match query.first() {
        Ok(answer) => assert!(answer.is_some()),
        Err(error) => assert!([limit, ErrorKind::MemoryLimit].contains(&error.kind()), "{error}"),
    };
    queries().into_iter().for_each(|query| ends(query.timeout(Duration::from_millis(10)), ErrorKind::Timeout));
    queries().into_iter().for_each(|query| ends(query.max_steps(10_000), ErrorKind::StepLimit));
}

#[test]
fn limits_hold_while_a_shared_answer_becomes_a_rust_value() {
    #[derive(Logic, Debug)]
    enum Tree {
        Leaf,
        Fork(Box<Tree>, Box<Tree>),
    }
    defne! {
        fn fullo(levels, tree) {
            ([], Tree::Leaf),
            ([_, ..rest], Tree::Fork(half, half)) => fullo(rest, half),
        }
    }
    let query = run!(|tree: Tree| fullo(LEVELS, tree)).max_memory(4 << 20);
    assert_eq!(query.first().unwrap_err().kind(), ErrorKind::MemoryLimit);
    let query = run!(|tree| {
        fullo(LEVELS, tree);
        pred!(|tree: Tree| matches!(tree, Tree::Leaf))
    })
    .max_memory(4 << 20);
    assert_eq!(failure(query), ErrorKind::MemoryLimit);
}

#[test]
fn a_limit_names_the_relation_that_was_running() {
    // An optimised build gives the first two one function.
    defrel! {
        #[allow(deprecated, reason = "it is meant not to end")]
        fn spin(x) { spin(x) }
        #[allow(deprecated, reason = "it is meant not to end")]
        fn twirl(x) { twirl(x) }
        fn done(x) { x == 1 }
        fn through_the_library(x) { membero(x, [1]); through_the_library(x) }
    }
    let queries = [
        ("`spin`", run!(|x| spin(x))),
        (
            "`twirl`",
            run!(|x| {
                done(x);
                twirl(x)
            }),
        ),
        ("`through_the_library`", run!(|x| through_the_library(x))),
    ];
    for (name, query) in queries {
        for query in [query.clone(), query.clone().depth_first(), query.clone().any_order()] {
            let error = query.max_steps(10_000).to_vec().unwrap_err().to_string();
            assert!(error.contains(name), "{name}: {error}");
        }
    }
    let error = run!(|l| {
        done(_);
        membero(1, l);
        fail()
    })
    .max_steps(10_000)
    .to_vec()
    .unwrap_err()
    .to_string();
    assert!(error.contains("`membero`"), "a relation that ended long ago is not to blame: {error}");
}
