//! Guards, and clauses that commit.

use kanren_core::prelude::*;

use crate::support::{NONE, answers, failure, in_every_search};

defne! {
    fn sizeo(n, size) {
        (_, _) if fd!(n < 10) => size == :small,
        (_, _) if { fd!(n > 5); n != 8 } => size == :large,
        (_, :seven) if n == 7,
    }
}

defna! {
    fn inserto(x, l, out) {
        (_, [], _) => out == [x],
        (_, [y, ..], _) if fd!(x < y) => out == [x, ..l],
        (_, [y, ..rest], _) => fresh!(|others| { out == [y, ..others]; inserto(x, rest, others) }),
    }

    fn any_or_zero(l, x) {
        (_, _) if membero(x, l) => x != 1,
        (_, 0),
    }

    #[tabled]
    fn collatz(n, steps) {
        (1, _) => steps == 0,
        (_, _) if fd!(n % 2 == 0) => fresh!(|m, s| { fd!(m == n / 2); collatz(m, s); fd!(steps == s + 1) }),
        (_, _) => fresh!(|m, s| { fd!(m == 3 * n + 1); collatz(m, s); fd!(steps == s + 1) }),
    }
}

defnu! {
    fn first_or_zero(l, x) {
        (_, _) if membero(x, l) => x != 1,
        (_, 0),
    }

    fn only_clause(l, x) { ([_, ..rest], _) if membero(x, rest) }
}

#[test]
fn a_guard_is_a_first_goal() {
    assert_eq!(in_every_search(run!(|size| sizeo(7, size))), [":large", ":seven", ":small"]);
    assert_eq!(in_every_search(run!(|size| sizeo(8, size))), [":small"]);
    assert_eq!(in_every_search(run!(|size| sizeo(12, size))), [":large"]);
    let query = run!(|q| matche!(([3, 8]) { ([x, _]) if fd!(x > 5) => q == x, ([_, y]) if fd!(y > 5) => q == y }));
    assert_eq!(in_every_search(query), ["8"]);
}

#[test]
fn the_first_clause_whose_patterns_and_guard_hold_is_the_only_one() {
    assert_eq!(in_every_search(run!(|l| inserto(4, [1, 3, 5, 7], l))), ["[1, 3, 4, 5, 7]"]);
    assert_eq!(in_every_search(run!(|l| inserto(9, [1], l))), ["[1, 9]"]);
    assert_eq!(in_every_search(run!(|steps| collatz(6, steps))), ["8"]);
    assert_eq!(answers(run!(|x| any_or_zero([1, 2, 3], x))), ["2", "3"]);
    assert_eq!(answers(run!(|x| any_or_zero([1], x))), NONE);
    assert_eq!(answers(run!(|x| any_or_zero([], x))), ["0"]);
}

#[test]
fn defnu_keeps_the_first_answer_of_the_test() {
    assert_eq!(answers(run!(|x| first_or_zero([2, 3], x))), ["2"]);
    assert_eq!(answers(run!(|x| first_or_zero([1, 2], x))), NONE);
    assert_eq!(answers(run!(|x| first_or_zero([], x))), ["0"]);
    assert_eq!(answers(run!(|x| only_clause([1, 2, 3], x))), ["2"]);
}

#[test]
fn matcha_and_matchu_commit() {
    let l = [4, 5, 6];
    let head = run!(|q| matcha!((l) { ([]) => q == 0, ([x, ..]) => q == x, ([_, y, ..]) => q == y }));
    assert_eq!(in_every_search(head), ["4"]);
    assert_eq!(answers(run!(|q| matcha!((l) { ([_, ..rest]) if membero(q, rest), (_) => q == 0 }))), ["5", "6"]);
    assert_eq!(answers(run!(|q| matchu!((l) { ([_, ..rest]) if membero(q, rest), (_) => q == 0 }))), ["5"]);
}

#[test]
fn a_guard_commits_only_once_it_is_proved() {
    let waiting = run!(|q| matcha!((q) { (n) if pred!(|n: i64| n > 0), (0) }));
    assert_eq!(failure(waiting), ErrorKind::Unbound);
    let pigeons = run!(|q| fresh!(|a, b, c| matcha!(([a, b, c]) {
        (all) if { fd!([a, b, c] in 1..=2); distincto(all) } => q == :fit,
        (_) => q == :crowded,
    })));
    assert_eq!(answers(pigeons), [":crowded"]);
}

#[test]
fn many_committed_clauses_are_taken_in_order() {
    macro_rules! doubles {
        ($($n:literal)+) => {
            defna! { fn doubled(key, value) { ((:odd, 1), _) => value == :first, $(((_, $n), _) => value == [$n, $n],)+ (_, :none) } }
        };
    }
    doubles!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35);
    for n in 0..=36 {
        let expected = if n == 36 { ":none".to_owned() } else { format!("[{n}, {n}]") };
        assert_eq!(answers(run!(|q| doubled((:even, n), q))), [expected]);
    }
    assert_eq!(answers(run!(|kind, q| doubled((kind, 1), q))), ["(:odd, :first)"]);
    assert_eq!(answers(run!(|n, q| { fd!(n in 33..=40); doubled((:odd, n), q) })), ["(33, [33, 33])"]);
}

#[test]
fn a_goal_that_the_patterns_wake_is_part_of_the_test() {
    let query = run!(|x, q| {
        pred!(|x: i64| x > 1);
        matcha!((x) { (1) => q == :a, (2) => q == :b, (_) => q == :c })
    });
    assert_eq!(answers(query), ["(2, :b)"]);
}
