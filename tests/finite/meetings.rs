//! Finite types together with the rest of the language.

use kanren_core::prelude::*;

use crate::support::*;
use crate::{Color, Color::*, Kind, Kind::*, values};

#[test]
fn a_test_commits_only_if_its_variables_have_values() {
    let query = run!(|q| conda!(
        {
            fresh!(|a: bool, b: bool, c: bool| {
                a != b;
                b != c;
                a != c
            });
            q == 1
        },
        q == 2
    ));
    assert_eq!(in_every_search(query), ["2"]);
    let nested = run!(|q| conda!(
        {
            fresh!(|o: Option<bool>| {
                o != None;
                o != Some(true);
                o != Some(false)
            });
            q == 1
        },
        q == 2
    ));
    assert_eq!(in_every_search(nested), ["2"]);
}

#[test]
fn once_keeps_the_values_of_what_had_no_type_before() {
    defrel! {
        fn cool(c: Color) { c != Red }
        fn painted(o: Option<Color>) { o != None }
    }
    assert_eq!(answers(run!(|q| onceo!(cool(q)))), ["Blue"]);
    assert_eq!(answers(run!(|q| onceo!(painted(q)))), ["Some(Red)"]);
    assert_eq!(values(run!(|c: Color| onceo!(cool(c)))), [Blue, Green]);
    assert_eq!(
        values(run!(|l: Vec<Color>| fresh!(|c| {
            l == [c];
            onceo!(cool(c))
        }))),
        [[Blue], [Green]]
    );
}

#[test]
fn an_answer_shows_a_hidden_variable_that_may_run_out() {
    let query = run!(|q| fresh!(|b: bool| {
        (q, b) != (1, true);
        (q, b) != (1, false)
    }));
    let expected =
        "_0 where (_0, _1) != (1, false), (_0, _1) != (1, true), fd!(_2 in 0..=1), fd::element(_2, [false, true], _1)";
    assert_eq!(in_every_search(query), [expected]);
    assert_eq!(in_every_search(run!(|q| fresh!(|o: Option<bool>| q != o))), ["_0 where _0 != _1, _1: Option<bool>"]);
}

#[test]
fn a_table_keeps_such_a_variable() {
    defrel! { #[tabled] fn not_one(q) { fresh!(|b: bool| { (q, b) != (1, true); (q, b) != (1, false) }) } }
    assert_eq!(
        in_every_search(run!(|q| {
            not_one(q);
            membero(q, [1, 2])
        })),
        ["2"]
    );
}

#[test]
fn a_table_keeps_the_type_of_an_open_answer() {
    defrel! { #[tabled] fn any_kind(k: Kind) { k == k } }
    assert_eq!(in_every_search(run!(|q| any_kind(q))), ["_0"]);
    assert_eq!(
        in_every_search(run!(|q| {
            any_kind(q);
            q != Knight
        })),
        ["Knave"]
    );
}

#[test]
fn a_call_that_waits_gets_each_value() {
    defne! { #[waits(k)] fn truthful(k: Kind) { (Knight) } }
    assert_eq!(in_every_search(run!(|q| truthful(q))), ["Knight"]);
}

#[test]
fn a_group_has_each_value_of_its_key() {
    let query = run!(|a: Color, n: usize| findall!(count(n) by a, |b: Color| fd!(a < b)));
    assert_eq!(values(query), [(Red, 2), (Blue, 1)]);
}

#[test]
fn an_optimum_labels_finite_variables() {
    let query = run!(|a: Color, o: Option<bool>, cost: i64| {
        o != None;
        fd!(cost == 5 - a as i64);
        fd::minimize(cost, (a, o))
    });
    assert_eq!(query.to_vec().unwrap(), [(Green, Some(false), 3)]);
}

#[test]
fn a_constraint_that_waits_for_its_list_finds_the_items_typed() {
    let query = run!(|l: Vec<Color>| {
        fd::distinct(l);
        fd::count(l, Green, 0);
        l == [Red, _]
    });
    assert_eq!(values(query), [[Red, Blue]]);
}

#[test]
fn an_item_of_everyg_and_a_field_of_a_pattern_have_their_types() {
    #[derive(Logic)]
    enum Tree {
        Leaf(Color),
        Node(Box<Tree>, Box<Tree>),
    }
    defne! { fn green_leaf(tree) { (Tree::Leaf(c)) => { c != Red; c != Blue } } }
    assert_eq!(in_every_search(run!(|q| green_leaf(q))), ["Leaf(Green)"]);
    assert_eq!(in_every_search(run!(|q| matche!((q) { (Tree::Leaf(c)) => fd!(c < Blue) }))), ["Leaf(Red)"]);
    assert_eq!(
        in_every_search(run!(|q| {
            q == [_];
            everyg!(q, |k: Kind| k != Knave)
        })),
        ["[Knight]"]
    );
}

#[test]
fn a_generic_function_knows_each_type() {
    fn all_but<T: Logic>(value: T) -> Vec<T> {
        run!(|other: T| other != value).to_vec().unwrap()
    }
    assert_eq!(
        (all_but(Blue), all_but(true), all_but(Some(Knave))),
        (vec![Red, Green], vec![false], vec![None, Some(Knight)])
    );
}

#[test]
fn structs_pointers_and_empty_enums_are_finite() {
    #[derive(Logic, Debug, PartialEq, Eq, PartialOrd, Ord)]
    enum Void {}
    #[derive(Logic, Debug, PartialEq, Eq, PartialOrd, Ord)]
    struct Pair {
        left: Box<Kind>,
        right: Result<bool, Void>,
    }
    assert_eq!(values(run!(|_pair: Pair| succeed())).len(), 4);
    assert_eq!(values(run!(|_o: Option<Void>| succeed())), [None]);
    assert_eq!(in_every_search(run!(|_| fresh!(|_v: Void| succeed()))), NONE);
}

#[test]
fn types_that_hold_each_other_are_not_finite() {
    #[derive(Logic, Debug)]
    struct Even(Option<Box<Odd>>);
    #[derive(Logic, Debug)]
    struct Odd(Box<Even>, bool);
    assert_eq!(run!(|_even: Even| succeed()).first().unwrap_err().kind(), ErrorKind::Unbound);
    assert_eq!(run!(|even: Even| even == Even(Some(Odd(Even(None), _)))).to_vec().unwrap().len(), 2);
}

#[test]
fn limits_stop_the_labelling_of_a_large_type() {
    let endless = run!(|_bits: [bool; 64]| succeed()).max_steps(10_000);
    assert_eq!(endless.to_vec().unwrap_err().kind(), ErrorKind::StepLimit);
}

#[test]
fn the_error_for_another_type_names_the_declaration() {
    #[rustfmt::skip]
    let (line, query) = (line!(), run!(|_| fresh!(|c: Color, any| { c == any; any == Knight })));
    let error = query.first().unwrap_err().to_string();
    assert!(
        error.contains("expected `Color`, found `Knight`") && error.contains(&format!("meetings.rs:{line}")),
        "{error}"
    );
}

#[test]
fn many_goals_that_wait_for_hidden_variables_are_linear() {
    let many: Vec<Term> = (0..20_000).map(|_| Term::var()).collect();
    let query = run!(|_| fresh!(|l: Vec<bool>| all!(l == many; everyg!(l, |b| pred!(|b: bool| b)))));
    assert!(query.max_steps(100 * 20_000).exists().unwrap());
}
