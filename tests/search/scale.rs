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

/// Longer than rustc's recursion limit of 128, which counts repeats of a generic function along a chain of calls.
#[test]
fn a_long_chain_of_relations_compiles() {
    macro_rules! chain {
        ($($name:ident)*) => { chain!([$($name)*] [$($name)*]); };
        ([$($caller:ident)*] [$first:ident $($callee:ident)*]) => { chain!([$($caller)*] => [$($callee)* last]); };
        ([$($caller:ident)*] => [$($callee:ident)*]) => { $(defrel! { fn $caller(x) { $callee(x) } })* };
    }
    chain! {
        a0 a1 a2 a3 a4 a5 a6 a7 a8 a9 b0 b1 b2 b3 b4 b5 b6 b7 b8 b9 c0 c1 c2 c3 c4 c5 c6 c7 c8 c9
        d0 d1 d2 d3 d4 d5 d6 d7 d8 d9 e0 e1 e2 e3 e4 e5 e6 e7 e8 e9 f0 f1 f2 f3 f4 f5 f6 f7 f8 f9
        g0 g1 g2 g3 g4 g5 g6 g7 g8 g9 h0 h1 h2 h3 h4 h5 h6 h7 h8 h9 i0 i1 i2 i3 i4 i5 i6 i7 i8 i9
        j0 j1 j2 j3 j4 j5 j6 j7 j8 j9 k0 k1 k2 k3 k4 k5 k6 k7 k8 k9 l0 l1 l2 l3 l4 l5 l6 l7 l8 l9
        m0 m1 m2 m3 m4 m5 m6 m7 m8 m9 n0 n1 n2 n3 n4 n5 n6 n7 n8 n9 o0 o1 o2 o3 o4 o5 o6 o7 o8 o9
    }
    defrel! { fn last(x) { x == 7 } }
    assert_eq!(run!(|q: i64| a0(q)).to_vec().unwrap(), [7]);
}

#[test]
fn a_list_that_has_become_ground_is_not_searched_for_ever() {
    // Each `conso` binds a variable to the rest of the list, which takes an occurs check.
    defrel! { fn walko(l) { conde!(l == [], fresh!(|rest| { conso(_, rest, l); walko(rest) })) } }
    let items = vec![0; 100_000];
    let query = run!(|q| fresh!(|built| {
        appendo(items, [], built);
        walko(built);
        q == 1
    }));
    assert_eq!(shown(query.max_steps(20_000_000)), ["1"]);
}

#[test]
fn two_deep_branches_that_call_rust_take_turns_in_linear_time() {
    defne! {
        fn copyo(l, out) {
            ([], []),
            ([x, ..rest], [x, ..more]) => { conde!(x == -1, succeed()); pred!(|x: i64| x == 0); copyo(rest, more) },
        }
    }
    let items = vec![0; 50_000];
    let query = run!(|q: Vec<i64>| conde!(copyo(items, q), copyo(items, q)));
    assert_eq!(query.to_vec().unwrap(), [items.clone(), items]);
}

#[test]
fn queries_with_new_text_leave_nothing_behind() {
    let ask = |n: usize| {
        let (text, symbol) = (format!("a string that is new, number {n}"), Term::symbol(&format!("a new symbol, {n}")));
        let query =
            run!(|q: String| { membero((symbol, q), [(:other, "x"), (symbol, text)]); pred!(|q: String| q.len() > 1) });
        assert_eq!(query.to_vec().unwrap(), [text]);
    };
    ask(0);
    let used = allocation_counter::measure(|| (1..2000).for_each(ask));
    assert!(used.bytes_total > 0 && used.bytes_current == 0, "{used:?}");
}
