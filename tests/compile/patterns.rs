//! The types that the variables of patterns get. The programs that they refuse are in `mistakes/patterns.rs`.

use std::any::type_name_of_val;
use std::collections::BTreeMap;

use kanren_core::prelude::*;

use crate::support::{answers, in_every_search};

#[derive(Logic)]
enum User {
    Level(u8),
    Named { name: String, friends: Vec<(u16, Option<Box<Self>>)> },
    Open(Term),
}

#[derive(Logic)]
enum Tree<T> {
    Leaf(T),
    Fork(u32, Box<Self>),
}

/// The name of a value's type, without its modules.
fn ty<T>(value: &T) -> String {
    let pieces = type_name_of_val(value).split_inclusive(['<', ' ', '(']);
    pieces.filter_map(|piece| piece.rsplit("::").next()).collect()
}

/// The type of `x` between bars, where `pattern` matches `value` as a parameter that is declared so.
macro_rules! seen {
    ($x:ident in $pattern:tt $(: $ty:ty)? = $($value:tt)+) => {{
        defne! { fn seen(_subject $(: $ty)?, q) { ($pattern, _) => project!(|$x| q == { ty(&$x) }) } }
        run!(|q: String| seen($($value)+, q)).first().unwrap().unwrap()
    }};
}

#[test]
fn between_bars_a_variable_has_the_type_of_its_field_item_or_parameter() {
    assert_eq!(seen!(x in x: i8 = 1), "i8");
    assert_eq!(seen!(x in (User::Level(x)) = User::Level(1)), "u8");
    assert_eq!(seen!(x in [x, ..]: Vec<u8> = [1]), "u8");
    assert_eq!(seen!(x in [_, ..x]: [u8; 2] = [1, 2]), "Vec<u8>");
    assert_eq!(seen!(x in [(_, x)]: BTreeMap<char, Box<i16>> = [('a', 1)]), "Box<i16>");
    assert_eq!(seen!(x in (Some([Ok(x)])): Option<Box<[Result<f32, u8>; 1]>> = Some([Ok(1.5)])), "f32");
    assert_eq!(seen!(x in (Tree::Fork(_, Tree::Leaf(x))): Tree<u16> = Tree::Fork(1, Tree::Leaf(2))), "u16");
    let friend = term!(User::Named { name: "a", friends: [(1, Some(User::Level(2)))] });
    assert_eq!(seen!(x in (User::Named { friends: [(x, _)], .. }) = friend), "u16");
    assert_eq!(seen!(x in (User::Named { friends: [(_, Some(User::Level(x)))], .. }) = friend), "u8");
    assert_eq!(seen!(x in (Tree::Fork(x, _)) = Tree::Fork(1, _)), "u32");
}

#[test]
fn where_no_type_is_declared_it_is_a_term() {
    assert_eq!(seen!(x in [x] = [1]), "Term");
    assert_eq!(seen!(x in (Some(x)) = Some(1)), "Term");
    assert_eq!(seen!(x in (User::Open(x)) = User::Open(1)), "Term");
    assert_eq!(seen!(x in (Tree::Leaf(x)) = Tree::Leaf(1)), "Term");
    assert_eq!(seen!(x in (Tree::Fork(_, x)) = Tree::Fork(1, Tree::Leaf(1))), "Term");
    assert_eq!(seen!(x in (User::Open([_, ..x])) = User::Open([1, ..2])), "Term");
}

#[test]
fn a_plain_functions_parameter_and_a_rust_value_give_their_kinds() {
    fn first_is_big(list: Term<Vec<u8>>) -> Goal {
        matche!((list) { ([first, ..]) => pred!(|first| first > 9) })
    }
    assert_eq!(
        answers(run!(|q| {
            membero(q, [[1], [10]]);
            first_is_big(q)
        })),
        ["[10]"]
    );
    let numbers = vec![1, 300];
    assert_eq!(
        answers(run!(|q| matche!((numbers) { ([a, b]) => { b == 300; when!(|a, b| q == { a + b }) } }))),
        ["301"]
    );
}

#[test]
fn a_type_between_the_bars_still_counts_and_arithmetic_has_no_effects() {
    defne! {
        fn scaled(user, q) { (User::Level(n), _) => when!(|n: i64| q == { n * 1000 }) }
        fn senior(user, list) { (User::Level(n), _) => { membero(0, list); pred!(|n| n > 5) } }
    }
    assert_eq!(in_every_search(run!(|q| scaled(User::Level(2), q))), ["2000"]);
    assert!(run!(|list| senior(User::Level(2), list)).any_order().max_steps(10_000).to_vec().unwrap().is_empty());
}
