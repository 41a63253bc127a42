//! `grammar!`.

use crate::support::with_kept_tables;
use crate::support::{NONE, shown};
use kanren_core::prelude::*;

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

grammar! {
    fn letter(c) { (_) if [c] => pred!(|c: char| c.is_alphabetic()) }
    fn word(letters) {
        ([c]) => { letter(c); not!(letter(_)) },
        ([c, ..more]) => { letter(c); word(more) },
    }
    fn not_a_keyword(letters) { (_) => { not!({ "if"; not!(letter(_)) }); word(letters); not!(letters == ['x']) } }
    fn sign(n) { (_) => conda!({ "-"; n == -1 }, { "+"; n == 1 }, n == 0) }
    fn dash() { () => onceo!(conde!("--", "-")) }
    fn arrow(n) { (_) => condu!({ { "-"; ">" }; n == 2; " " }, { "-"; n == 1 }) }
    fn quoted(quote, c) { (_, _) => matcha!((quote) { (:yes) if "'" => { [c]; "'" }, (_) if [c] }) }
}

#[test]
fn negation_looks_ahead() {
    let parse = |text: &str| {
        let text = Vec::from_iter(text.chars());
        with_kept_tables(run!(|letters, rest| not_a_keyword(letters, text, rest)))
    };
    assert_eq!(parse("ab c"), ["(['a', 'b'], [' ', 'c'])"]);
    assert_eq!(parse("ifs"), ["(['i', 'f', 's'], [])"]);
    assert_eq!(parse("if x"), NONE);
    assert_eq!(parse("x"), NONE);
}

#[test]
fn committed_choice_passes_the_tokens_through() {
    assert_eq!(with_kept_tables(run!(|n, rest| sign(n, ['-', '1'], rest))), ["(-1, ['1'])"]);
    assert_eq!(with_kept_tables(run!(|n, rest| sign(n, ['1'], rest))), ["(0, ['1'])"]);
    assert_eq!(shown(run!(|rest| dash(['-', '-', '-'], rest))), ["['-']"]);
    assert_eq!(with_kept_tables(run!(|n, rest| arrow(n, ['-', '>', ' ', 'x'], rest))), ["(2, ['x'])"]);
    assert_eq!(with_kept_tables(run!(|n, rest| arrow(n, ['-', '>', 'x'], rest))), NONE);
    assert_eq!(with_kept_tables(run!(|c| quoted(:yes, c, ['\'', 'a', '\''], []))), ["'a'"]);
    assert_eq!(with_kept_tables(run!(|c| quoted(:no, c, ['\''], []))), ["'\\''"]);
}

#[test]
fn a_test_does_not_see_what_must_be_left_over() {
    assert_eq!(with_kept_tables(run!(|n| sign(n, ['-'], ['-']))), NONE);
    assert_eq!(shown(run!(|_| dash(['-', '-'], ['-']))), NONE);
    assert_eq!(with_kept_tables(run!(|c, rest| { rest == ['\'']; quoted(:yes, c, ['\'', '\''], rest) })), NONE);
}
