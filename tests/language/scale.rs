//! Large terms, goals and searches, on a small stack. Anything quadratic here would take hours.

use crate::support::{failure, on_a_small_stack, shown};
use kanren_core::prelude::*;
use std::collections::HashSet;

const LARGE: usize = 200_000;

defne! {
    fn counto(l, n) {
        ([], :zero),
        ([_, ..rest], _) => fresh!(|m| { counto(rest, m); n == [m] }),
    }

    fn nested_negation(l) {
        ([]),
        ([_, ..rest]) => not!(not!(nested_negation(rest))),
    }

    fn nested_commitment(l) {
        ([]),
        ([_, ..rest]) => conda!({ onceo!(nested_commitment(rest)) }, { fail() }),
    }
}

defrel! {
    fn never(x) { x == [x] }

    fn churn(x) { fresh!(|y| { conde!(y == [1, 2, 3], never(x)); churn(y) }) }

    fn double(x) { fresh!(|y| { y == [x, x]; double(y) }) }
}

fn numbers() -> Vec<usize> {
    (0..LARGE).collect()
}

#[test]
fn long_lists_append_and_reverse() {
    on_a_small_stack(|| {
        let (list, reversed) = (numbers(), Vec::from_iter((0..LARGE).rev()));
        assert!(run!(|q: Vec<usize>| appendo(list, list, q)).to_vec().unwrap() == [list.repeat(2)]);
        assert!(run!(|q: Vec<usize>| reverseo(list, q)).to_vec().unwrap() == [&reversed[..]]);
        assert!(run!(|q: Vec<usize>| reverseo(q, list)).to_vec().unwrap() == [reversed]);
    })
}

#[test]
fn long_lists_are_measured_made_and_searched() {
    on_a_small_stack(|| {
        let list = numbers();
        assert_eq!(run!(|n: usize| lengtho(list, n)).to_vec().unwrap(), [LARGE]);
        assert_eq!(run!(|l: Vec<Term>| lengtho(l, LARGE)).to_vec().unwrap()[0].len(), LARGE);
        assert!(run!(|x: usize| membero(x, list)).to_vec().unwrap() == list);
        assert!(run!(|l: Vec<usize>| findall!(l, |x| membero(x, list))).to_vec().unwrap() == [&list[..]]);
        assert_eq!(shown(run!(|_q| everyg!(list, |x| numbero(x)))), ["_0"]);
    })
}

#[test]
fn deep_recursion_is_linear_under_both_searches() {
    on_a_small_stack(|| {
        let list = numbers();
        for query in [run!(|q| counto(list, q)), run!(|q| counto(list, q)).depth_first()] {
            assert_eq!(shown(query)[0].len(), 2 * LARGE + ":zero".len());
        }
    })
}

#[test]
fn searches_nest_deeply() {
    on_a_small_stack(|| {
        let list = vec![0; 3_000];
        for query in [run!(|_q| nested_negation(list)), run!(|_q| nested_commitment(list))] {
            assert_eq!(shown(query.clone().depth_first()), ["_0"]);
            assert_eq!(shown(query), ["_0"]);
        }
    })
}

fn nested(core: Term) -> Term {
    (0..LARGE).fold(core, |inner, _| term!([inner]))
}

#[test]
fn a_deep_term_compares_hashes_prints_and_drops() {
    on_a_small_stack(|| {
        assert_eq!(HashSet::from([nested(term!(0)), nested(term!(0))]).len(), 1);
        assert!(nested(term!(0)) < nested(term!(1)));
        assert!(format!("{:?}", nested(term!(0))).len() > 2 * LARGE);
    })
}

#[test]
fn a_deep_term_unifies_and_takes_constraints() {
    on_a_small_stack(|| {
        let hole = Term::var();
        let (open, closed) = (nested(hole.clone()), nested(term!(0)));
        assert_eq!(
            shown(run!(|q| {
                q == hole;
                open == closed
            })),
            ["0"]
        );
        assert_eq!(
            shown(run!(|q| {
                q == hole;
                open != closed
            })),
            ["_0 where _0 != 0"]
        );
        assert_eq!(shown(run!(|q| { q == hole; absento(:a, open) })), ["_0 where absento(:a, _0)"]);
        assert_eq!(
            shown(run!(|q| {
                q == hole;
                copy_termo(open, closed)
            })),
            ["_0"]
        );
        assert!(shown(run!(|_q| hole == open)).is_empty());
    })
}

#[derive(Logic)]
struct Chain(Option<Box<Chain>>);

impl Chain {
    /// Takes the chain apart link by link, since Rust's own drop would recurse.
    fn into_length(self) -> usize {
        let (mut length, mut rest) = (0, self.0);
        while let Some(link) = rest {
            (length, rest) = (length + 1, link.0);
        }
        length
    }
}

#[test]
fn a_deep_rust_value_goes_in_and_comes_out() {
    on_a_small_stack(|| {
        let chain = (0..LARGE).fold(Chain(None), |rest, _| Chain(Some(Box::new(rest))));
        let copy = run!(|q: Chain| q == chain).first().unwrap().unwrap();
        assert_eq!((chain.into_length(), copy.into_length()), (LARGE, LARGE));
    })
}

#[test]
fn goals_join_by_the_thousand() {
    fn conjunction(x: Term) -> Goal {
        (0..50_000).fold(all!(x == -1), |goal, i| Goal::all([goal, all!(x != i)]))
    }
    fn disjunction(x: Term) -> Goal {
        (0..50_000).fold(fail(), |goal, i| Goal::any([all!(x == i), goal]))
    }
    on_a_small_stack(|| {
        assert_eq!(shown(run!(|q| conjunction(q))), ["-1"]);
        assert_eq!(shown(run!(|q| disjunction(q))).len(), 50_000);
        assert_eq!(shown(run!(1, |q| disjunction(q))), ["49999"]);
    })
}

#[test]
fn hundreds_of_variables_stay_distinct() {
    on_a_small_stack(|| {
        let values = Vec::from_iter(0..400);
        let query = run!(|l: Vec<i64>| {
            lengtho(l, 400);
            distincto(l);
            appendo(values, [], l)
        });
        assert_eq!(query.to_vec().unwrap(), [values]);
    })
}

#[test]
fn memory_follows_what_is_live() {
    assert_eq!(failure(run!(|q| churn(q)).max_memory(4 << 20).max_steps(2_000_000)), ErrorKind::StepLimit);
}

#[test]
fn a_costly_neighbour_does_not_hold_up_an_answer() {
    assert_eq!(shown(run!(1, |q| conde!(double(_), appendo([1, 2], [3], q)))), ["[1, 2, 3]"]);
}
