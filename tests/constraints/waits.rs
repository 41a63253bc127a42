//! Relations that are marked `#[waits]`. The random programs of `tests/mixed` hold their ground answers to brute force.

use crate::support::{NONE, answers, failure, on_a_small_stack, shown, tunings, with_kept_tables};
use kanren_core::Constraint;
use kanren_core::prelude::*;
use std::sync::atomic::{AtomicUsize, Ordering};

#[derive(Logic)]
enum Ty {
    Int,
    List(Box<Ty>),
    Fun(Box<Ty>, Box<Ty>),
}
use Ty::*;

defne! {
    #[waits(t)]
    fn comparable(t) { (Int), (List(item)) => comparable(item) }

    #[waits(a || out)]
    fn lazy_append(a, b, out) { ([], _, b), ([x, ..rest], _, [x, ..more]) => lazy_append(rest, b, more) }

    #[waits(l)]
    fn all_ones(l) { ([]), ([1, ..rest]) => all_ones(rest) }

    #[waits(l)]
    fn endless(l) { ([_, ..rest]) => { endless(rest); rest == [_, ..] } }

    fn ones(n, l) { (0, []), (_, [1, ..rest]) => fresh!(|m| { fd!(n > 0 && m == n - 1); ones(m, rest) }) }
}

defrel! {
    #[waits(x && y)]
    fn before(x, y) { pred!(|x: i64, y: i64| x < y) }

    #[waits(x || (y && z))]
    fn report(x, y, z, ran) { ran == true }

    #[waits(n)]
    fn odd(n) { fd!(n % 2 == 1) }

    #[tabled]
    fn comparable_list(t) { t == List(_); comparable(t) }

    #[tabled]
    fn hides(n, also_plainly) { n == 1; conde!(comparable(_), also_plainly == true) }

    #[tabled(min = cost)]
    fn cheapest(cost) { conde!(cost == 2, { cost == 1; comparable(_) }) }

    #[tabled]
    #[waits(x)]
    fn reaches(x, y) { conde!(x == y, fresh!(|z| { reaches(x, z); membero((z, y), [(1, 2), (2, 1)]) })) }
}

mod namesake {
    use kanren_core::prelude::*;

    defrel! {
        #[waits(t)]
        pub fn comparable(t) { t != super::Ty::Int }

        #[tabled]
        pub fn either(t) { conde!(comparable(t), super::comparable(t)) }
    }
}

#[track_caller]
pub fn is_unbound(query: Query<Answer>) {
    for (name, tuning) in tunings() {
        for query in [query.clone(), query.clone().any_order()] {
            assert_eq!(failure(tuning.apply(&query)), ErrorKind::Unbound, "{name}");
        }
    }
    for query in [query.clone().depth_first(), query.parallel()] {
        assert_eq!(failure(query), ErrorKind::Unbound);
    }
}

#[test]
fn a_call_runs_as_far_as_its_argument_is_known() {
    assert_eq!(with_kept_tables(run!(|t| all!(comparable(t); t == Fun(_, _)))), NONE);
    assert_eq!(with_kept_tables(run!(|t| all!(comparable(t); t == List(List(Int))))), ["List(List(Int))"]);
    assert_eq!(with_kept_tables(run!(|t| all!(comparable(t); t == List(_)))), ["List(_0) where comparable(_0)"]);
    assert_eq!(with_kept_tables(run!(|y| before(3, y))), ["_0 where before(3, _0)"]);
    let splits = run!(|a, b| fresh!(|out| all!(lazy_append(a, b, out); out == [1, 2])));
    assert_eq!(with_kept_tables(splits), ["([1, 2], [])", "([1], [2])", "([], [1, 2])"]);
}

#[test]
fn a_condition_is_met_as_rust_would_read_it() {
    for mask in 0..8 {
        let [a, b, c] = [1, 2, 4].map(|bit| if mask & bit == 0 { term!(_) } else { term!([_]) });
        let later = run!(|ran| fresh!(|x, y, z| all!(report(x, y, z, ran); z == c; y == b; x == a)));
        for query in [run!(|ran| report(a, b, c, ran)), later] {
            let [answer] = &with_kept_tables(query)[..] else { panic!("one answer") };
            assert_eq!(answer == "true", mask & 1 != 0 || mask & 6 == 6, "{mask}: {answer}");
        }
    }
}

#[test]
fn a_body_runs_once_and_not_for_variables_that_only_meet() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    defrel! {
        #[waits(x || y)]
        fn counted(x, y) { pred!(|| RUNS.fetch_add(1, Ordering::Relaxed) < 100) }
    }
    assert_eq!(shown(run!(|x, y| all!(counted(x, y); x == y))), ["(_0, _0) where counted(_0, _0)"]);
    assert_eq!(RUNS.load(Ordering::Relaxed), 0);
    assert_eq!(shown(run!(|x, y| all!(counted(x, y); x == y; y == 1))), ["(1, 1)"]);
    assert_eq!(RUNS.load(Ordering::Relaxed), 1);
}

#[test]
fn an_answer_shows_each_call_once_and_hidden_ones_too() {
    let twice = run!(|a, b| all!(comparable(a); comparable(b); a == b));
    assert_eq!(with_kept_tables(twice), ["(_0, _0) where comparable(_0)"]);
    assert_eq!(with_kept_tables(run!(|q| all!(q == 1; comparable(_)))), ["1 where comparable(_0)"]);
    let hidden = run!(|q| fresh!(|t| all!(q == 1; t != Int; comparable(t))));
    assert_eq!(with_kept_tables(hidden), ["1 where _0 != Int, comparable(_0)"]);

    let answer = run!(|y| before(3, y)).first().unwrap().unwrap();
    let [Constraint::Waiting(call)] = answer.constraints() else { panic!("{answer}") };
    assert_eq!((call.relation(), call.arguments()), ("before", &[term!(3), term!(_)][..]));
}

#[test]
fn relations_of_one_name_stay_apart() {
    let both = run!(|t| all!(comparable(t); namesake::comparable(t)));
    assert_eq!(with_kept_tables(both), ["_0 where comparable(_0), comparable(_0)"]);
    let either = run!(|t| all!(namesake::either(t); membero(t, [Int, Fun(Int, Int)])));
    assert_eq!(with_kept_tables(either), ["Fun(Int, Int)", "Int"]);
}

#[test]
fn tables_keep_a_call() {
    assert_eq!(with_kept_tables(run!(|t| all!(comparable_list(t); t == List(Fun(_, _))))), NONE);
    assert_eq!(with_kept_tables(run!(|t| all!(comparable_list(t); t == List(Int)))), ["List(Int)"]);
    assert_eq!(with_kept_tables(run!(|t| comparable_list(t))), ["List(_0) where comparable(_0)"]);
    assert_eq!(with_kept_tables(run!(|n| hides(n, false))), ["1 where comparable(_0)"]);
    assert_eq!(with_kept_tables(run!(|q| all!(q == 0; hides(1, false)))), ["0 where comparable(_0)"]);
    assert!(shown(run!(|q| all!(q == 0; hides(1, true)))).contains(&"0".to_owned()));
    assert_eq!(with_kept_tables(run!(|y| fresh!(|x| all!(reaches(x, y); x == 1)))), ["1", "2"]);
}

#[test]
fn a_copy_has_the_calls_on_its_variables_and_no_others() {
    assert_eq!(answers(run!(|t| fresh!(|u| all!(comparable(u); copy_termo(u, t); t == Fun(_, _))))), NONE);
    let unrelated = run!(|t| fresh!(|u| all!(comparable(u); copy_termo([_], t); u == Int)));
    assert_eq!(answers(unrelated), ["[_0]"]);
    let unawaited = run!(|c| fresh!(|a, b| all!(lazy_append(a, b, _); copy_termo(b, c); a == [])));
    assert_eq!(answers(unawaited), ["_0 where lazy_append(_1, _0, _2)"]);
}

#[test]
fn a_waiting_call_decides_nothing() {
    is_unbound(run!(|_| not!(comparable(_))));
    is_unbound(run!(|_| not!(hides(1, false))));
    is_unbound(run!(|l| findall!(l, |t| comparable(t))));
    is_unbound(run!(|n| findall!(count(n), |t| comparable(t))));
    is_unbound(run!(|k, n| findall!(count(n) by k, |t| { k == 1; comparable(t) })));
    is_unbound(run!(|cost| cheapest(cost)));
    is_unbound(run!(|q| conda!(comparable(_), q == 2)));
    is_unbound(run!(|q| condu!(comparable_list(_), q == 2)));
    is_unbound(run!(|_| onceo!(comparable(_))));
    is_unbound(run!(|t| all!(comparable(t); conda!(t == List(_), t == Int))));
    let error = run!(|q: i64| all!(q == 1; comparable(_))).to_vec().unwrap_err();
    assert!(error.kind() == ErrorKind::Unbound && error.to_string().contains("`comparable`"), "{error}");
}

#[test]
fn a_call_that_decides_nothing_is_no_error() {
    let outside = run!(|q, t| all!(comparable(t); onceo!(membero(1, [1, 1])); not!(fail()); q == 1));
    assert_eq!(with_kept_tables(outside), ["(1, _0) where comparable(_0)"]);
    assert_eq!(
        with_kept_tables(run!(|t| conda!(
            {
                succeed();
                comparable(t)
            },
            fail()
        ))),
        ["_0 where comparable(_0)"]
    );
    assert_eq!(with_kept_tables(run!(|t| conda!(fail(), comparable(t)))), ["_0 where comparable(_0)"]);
    assert_eq!(answers(run!(|t| conda!(conde!(t == Int, comparable(t)), fail()))), ["Int", "_0 where comparable(_0)"]);
    assert_eq!(answers(run!(|t| all!(comparable(t); conda!(t == Fun(_, _), t == Int)))), ["Int"]);
}

#[test]
fn labelling_wakes_calls_on_hidden_integers() {
    let hidden = run!(|q: i64| fresh!(|n| all!(fd!(n in 0..=1_000_000); odd(n); q == 1)));
    assert_eq!(hidden.max_steps(10_000).to_vec().unwrap(), [1]);
    assert_eq!(with_kept_tables(run!(|_| fresh!(|n| all!(fd!(n in [2, 4]); odd(n))))), NONE);
    assert_eq!(with_kept_tables(run!(|_| not!(fresh!(|n| all!(fd!(n in [2, 4]); odd(n)))))), ["_0"]);
    let late = run!(|q| fresh!(|n| all!(q == 1; fd!(n in 1..=2); when!(|n: i64| comparable(_)))));
    assert_eq!(with_kept_tables(late), ["1 where comparable(_0)"]);
    let settled = run!(|q| fresh!(|n, t| all!(q == 1; comparable(t); fd!(n in 1..=2); when!(|n: i64| t == Int))));
    assert_eq!(with_kept_tables(settled), ["1"]);
}

#[test]
fn calls_that_wake_one_another_for_ever_starve_no_other_branch() {
    let query = run!(1, |q| conde!(fresh!(|l| all!(endless(l); l == [_, ..])), membero(q, [1]))).max_steps(1_000_000);
    for query in [query.clone(), query.clone().any_order(), query.parallel()] {
        assert_eq!(shown(query), ["1"]);
    }
}

#[test]
fn a_long_stream_takes_linear_time_and_no_stack() {
    on_a_small_stack(|| {
        let stream = run!(|_| fresh!(|l| all!(all_ones(l); all_ones(l); ones(50_000, l))));
        assert_eq!(shown(stream.max_steps(2_000_000)), ["_0"]);
    });
}
