//! `grammar!`.

use crate::support::with_kept_tables;
use crate::support::{NONE, shown};
use kanren_core::{grammar, prelude::*};

#[derive(Logic, Debug, PartialEq)]
enum Expr {
    Digit(char),
    Sub(Box<Expr>, Box<Expr>),
}
use Expr::*;

grammar! {
    #[tabled]
    fn difference(tree: Expr) {
        (Sub(a, b)) => { difference(a); " − "; digit(b) },
        (_) => digit(tree),
    }

    fn digit(tree: Expr) { (Digit(c)) => { [c]; goal!(membero(c, ['1', '2', '3'])) } }

    /// Its variables have the names that the unwritten ones have in the docs.
    fn forms(rest, tokens) {
        (:empty, 0),
        (:nothing, 0) => { ""; [] },
        (:goals, _) => { fd!(tokens in 1..=3); tokens != 2; pred!(|tokens: i64| tokens < 3); goal!(not!(fail())) },
        (:choice, _) => { [:a]; conde!({ [:b, tokens] }, tokens == 0); [:c] },
        (:matched, _) => fresh!(|x| { [x]; matche!((x, tokens) { (1, 1), (2, _) => [tokens] }) }),
        (:outside, _) => { elsewhere::any(tokens); by_hand(tokens) },
    }

    #[waits(item)]
    fn later(item) { (_) => [item] }

    #[tabled]
    fn marks(n) { (0), (_) => fresh!(|fewer| { marks(fewer); "!"; fd!(n == fewer + 1) }) }

    fn repeated(items) { ([]), ([item, ..more]) => { [item]; ","; repeated(more) } }
}

mod elsewhere {
    kanren_core::grammar! {
        pub fn any(token) { (_) => [token] }
    }
}

fn by_hand(token: Term, tokens: Term, rest: Term) -> Goal {
    all!(tokens == [token, ..rest])
}

defne! {
    fn repeated_by_hand(items, tokens, rest) {
        ([], _, tokens),
        ([item, ..more], [item, ',', ..later], _) => repeated_by_hand(more, later, rest),
    }
}

#[test]
fn one_grammar_parses_and_prints() {
    let text: Vec<char> = "1 − 2 − 3".chars().collect();
    assert_eq!(
        with_kept_tables(run!(|t| difference(t, text, [])).max_steps(100_000)),
        ["Sub(Sub(Digit('1'), Digit('2')), Digit('3'))"]
    );
    let printed = run!(|l: Vec<char>| difference(Sub(Sub(Digit('1'), Digit('2')), Digit('3')), l, []));
    assert_eq!(printed.to_vec().unwrap(), [text]);
    assert_eq!(with_kept_tables(run!(|t| difference(t, ['1', ' '], []))), NONE);
}

#[test]
fn a_left_recursive_rule_that_ends_in_a_terminal_ends_in_any_order() {
    assert_eq!(with_kept_tables(run!(|n| marks(n, ['!', '!', '!'], ['!'])).max_steps(100_000)), ["2"]);
}

#[test]
fn each_form_passes_the_tokens_through() {
    let taken = |form: &str| {
        let form = Term::symbol(form);
        with_kept_tables(run!(|n, tokens| forms(form, n, tokens, [:end])))
    };
    assert_eq!(taken("empty"), ["(0, [:end])"]);
    assert_eq!(taken("nothing"), ["(0, [:end])"]);
    assert_eq!(taken("goals"), ["(1, [:end])"]);
    assert_eq!(taken("choice"), ["(0, [:a, :c, :end])", "(_0, [:a, :b, _0, :c, :end])"]);
    assert_eq!(taken("matched"), ["(1, [1, :end])", "(_0, [2, _0, :end])"]);
    assert_eq!(taken("outside"), ["(_0, [_0, _0, :end])"]);
}

#[test]
fn a_rule_may_wait() {
    assert_eq!(with_kept_tables(run!(|x, l| later(x, l, []))), ["(_0, _1) where later(_0, _1, [])"]);
    assert_eq!(with_kept_tables(run!(|l| fresh!(|x| all!(later(x, l, []); x == 1)))), ["[1]"]);
}

#[test]
fn a_rule_gives_the_answers_of_the_relation_that_one_would_write() {
    let [ours, theirs] = [repeated, repeated_by_hand].map(|rule| shown(run!(5, |a, b, c| rule(a, b, c))));
    assert_eq!(ours, theirs);
    assert_eq!(ours[1], "([_0], [_0, ',', .._1], _1)");
}
