//! The attribute, and the terms that tables hold.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use kanren_core::prelude::*;

use crate::support::*;

#[derive(Clone, Debug, PartialEq, Logic)]
enum Expr {
    Number(i64),
    Minus(Box<Expr>, Box<Expr>),
}

defne! {
    /// A left-recursive grammar.
    #[tabled]
    #[inline]
    fn difference(tree: Expr, tokens, rest) {
        (Expr::Minus(left, Expr::Number(n)), _, _) => difference(left, tokens, ['-', n, ..rest]),
        (Expr::Number(n), [n, ..rest], _) => numbero(n),
    }
}

static RUNS: AtomicUsize = AtomicUsize::new(0);
static EARLY_RUNS: AtomicUsize = AtomicUsize::new(0);

defrel! {
    #[tabled]
    fn sum(tree, tokens, rest) {
        conde!(
            fresh!(|left, n, middle| { sum(left, tokens, middle); middle == ['+', n, ..rest]; tree == (left, n) }),
            tokens == [tree, ..rest],
        )
    }

    #[tabled]
    fn twice(x, items) { conde!(membero(x, items), membero(x, items)) }

    #[tabled]
    fn noted(x) { x == { RUNS.fetch_add(1, Relaxed) } }

    #[tabled]
    fn too_early(x) { x == { EARLY_RUNS.fetch_add(1, Relaxed) } }

    #[tabled]
    fn itself(x) { itself(x) }
}

macro_rules! constant {
    ($module:ident, #[$attribute:meta], $value:literal) => {
        mod $module {
            kanren_core::defrel! { #[$attribute] pub fn value(x) { conde!(x == $value, value(x)) } }
        }
    };
}
macro_rules! constants {
    () => {
        constant!(one, #[tabled], 1);
        constant!(two, #[tabled], 2);
    };
}
constants!();

#[test]
fn a_left_recursive_grammar_parses() {
    assert_eq!(answers(run!(|tree| sum(tree, [1, '+', 2, '+', 3], []))), ["((1, 2), 3)"]);
    let tree = run!(|tree: Expr| difference(tree, [5, '-', 3], [])).first().unwrap();
    assert_eq!(tree, Some(Expr::Minus(Box::new(Expr::Number(5)), Box::new(Expr::Number(3)))));
}

#[test]
fn every_kind_of_term_comes_back_as_it_was() {
    let long = "long ".repeat(1000);
    let items =
        term!([1, 1.0, i64::MAX, 'a', "a", :a, "a longer text", :"a longer text", long, [], [[]], Some(1), (1, 2)]);
    let expected = answers(run!(|x| membero(x, items)));
    assert_eq!(answers(run!(|x| twice(x, items))), expected);
    assert_eq!(
        answers(run!(|x| {
            membero(x, items);
            twice(x, items)
        })),
        expected
    );
}

#[test]
fn a_call_may_have_hundreds_of_variables() {
    let query = run!(|l: Vec<i64>| {
        lengtho(l, 300);
        twice(l, [{ vec![7; 300] }])
    });
    assert_eq!(query.to_vec().unwrap(), [[7; 300]]);
}

#[test]
fn the_body_runs_once_for_each_call_and_run() {
    let query = run!(|x, y| {
        noted(x);
        noted(y)
    });
    assert_eq!(shown(query.clone()), ["(0, 0)"]);
    assert_eq!(shown(query), ["(1, 1)"]);
}

#[test]
fn the_body_waits_for_the_calls_turn() {
    let query = run!(|q| conde!(fresh!(|l| { lengtho(l, 50); too_early(q) }), membero(q, [:first])));
    for (_, tuning) in tunings() {
        assert_eq!(tuning.apply(&query).first().unwrap().unwrap().to_string(), ":first");
    }
    assert_eq!(EARLY_RUNS.load(Relaxed), 0);
}

#[test]
fn a_relation_that_only_calls_itself_has_no_answer() {
    assert_eq!(answers(run!(|q| itself(q))), NONE);
}

#[test]
fn relations_of_one_name_and_line_have_their_own_tables() {
    assert_eq!(
        answers(run!(|x, y| {
            one::value(x);
            two::value(y)
        })),
        ["(1, 2)"]
    );
}
