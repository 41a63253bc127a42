//! Right programs that the static types must not refuse. The wrong ones are in `mistakes/types.rs`.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use kanren_core::Symbol;
use kanren_core::prelude::*;

use crate::support::{NONE, answers};

#[derive(Logic, Clone)]
enum Tree<T> {
    Leaf,
    Node(Box<Self>, T),
}

#[test]
fn every_integer_width_is_one_type() {
    defrel! { fn sameo(a: u8, b: i128) { a == b } }
    let (wide, size) = (7_u64, 7_usize);
    let query = run!(|q: i16| {
        q == wide;
        sameo(size, q);
        q != i8::MAX;
        q == { 3 + 4 };
        each!(q, 0_u32..9);
        q != b'a'
    });
    assert_eq!(query.to_vec().unwrap(), [7]);
    assert_eq!(run!(|q: f32| q == { 0.5_f64 }).to_vec().unwrap(), [0.5]);
}

#[test]
fn all_text_is_one_type() {
    defrel! { fn sameo(a: &'static str, b: Box<str>) { a == b } }
    let (borrowed, owned, either) = ("a", String::from("a"), Cow::from("a"));
    let query = run!(|q: Rc<str>| {
        q == borrowed;
        sameo(owned, q);
        [either] == [q];
        q == { &owned[..] };
        q != "b"
    });
    assert_eq!(query.to_vec().unwrap(), [Rc::from("a")]);
}

#[test]
fn all_lists_are_one_type() {
    let (array, slice, queue, set) = ([1_u8, 2], &[1_i64, 2][..], VecDeque::from([1, 2]), BTreeSet::from([2_u16, 1]));
    let query = run!(|q: Vec<u32>| {
        q == array;
        q == slice;
        queue == q;
        set == [1, ..[2]];
        [_, ..] == q;
        q != []
    });
    assert_eq!(query.to_vec().unwrap(), [[1, 2]]);
    let map = BTreeMap::from([("a", 1)]);
    assert_eq!(run!(|q: Vec<(String, u8)>| map == q).to_vec().unwrap(), [[("a".to_owned(), 1)]]);
}

#[test]
fn type_arguments_are_compared_as_logic_types() {
    defrel! { fn topo(tree: Tree<(u8, String)>, top: Option<(i64, Box<str>)>) {
        fresh!(|item| { tree == Tree::Node(Tree::Leaf, item); top == Some(item) })
    } }
    let tree = Tree::Node(Box::new(Tree::Leaf), (1_usize, "a"));
    assert_eq!(
        answers(run!(|q| {
            topo(tree, q);
            q != None;
            topo(Tree::<(i8, &str)>::Node(_, _), q)
        })),
        ["Some((1, \"a\"))"]
    );
    let query = run!(|q: Result<u8, Symbol>| conde!(q == Ok(1), q == Err(:no)));
    assert_eq!(query.to_vec().unwrap(), [Ok(1), Err(Symbol::new("no"))]);
}

#[test]
fn what_has_no_type_goes_with_anything() {
    let (open, mixed) = (term!(_), vec![term!(1), term!(:a)]);
    assert_eq!(answers(run!(|q| conde!(q == 1, q == "a", q == Some([:b, 2]), q == Tree::Node(_, ())))).len(), 4);
    assert_eq!(
        answers(run!(|q| fresh!(|n: u8, word: String| {
            n == q;
            word == q;
            n == open
        }))),
        ["_0"]
    );
    assert_eq!(
        answers(run!(|q| {
            mixed == [1, q];
            mixed != ['c', Tree::Leaf]
        })),
        [":a"]
    );
    assert_eq!(answers(run!(|q| fresh!(|tree: Tree<Term>| tree == Tree::Node(Tree::Node(q, 1), "a")))), ["_0"]);
    assert_eq!(answers(run!(|q| conde!(1 == "a", [q] == (q,), Some(1) == Some(:a)))), NONE);
}

#[test]
fn a_generic_function_is_called_without_its_arguments() {
    fn sameo<T: Logic>(a: Term<T>, b: Term<T>) -> Goal {
        all!(a == b)
    }
    defrel! { fn one(n: u8) { sameo::<u8>(n, 1) } }
    assert_eq!(
        answers(run!(|q, r| {
            one(q);
            sameo(r, "a");
            sameo::<u8>(q, _)
        })),
        ["(1, \"a\")"]
    );
}

#[test]
fn a_variable_in_a_rust_call_fits_a_parameter_of_any_type() {
    struct Rules;
    impl Rules {
        #[expect(clippy::unused_self)]
        fn is(&self, value: u8, n: Term<u8>) -> Goal {
            all!(n == value)
        }
    }
    fn sameo<T: Logic>(a: Term<T>, b: Term<T>) -> Goal {
        all!(a == b)
    }
    fn one(x: impl kanren_core::ToTerm) -> Goal {
        let x = term!(x);
        all!(x == 1)
    }
    fn applied(relation: impl Fn(u8, Term, u8) -> Goal, x: Term) -> Goal {
        relation(0, x, 0)
    }
    defrel! { fn typed(n: u8) { n == 1 } }
    let query = run!(|q: u8| fresh!(|untyped| {
        rust!(typed(q));
        rust!(typed(untyped));
        rust!(sameo(q, untyped));
        rust!(sameo::<u8>(q, q));
        rust!(Rules.is(1, q));
        rust!(one(q));
        rust!(applied(|_, q, _| one(q), untyped));
        rust!({
            let q = 1;
            one(q)
        });
    }));
    assert_eq!(query.to_vec().unwrap(), [1]);
}

#[test]
fn a_cast_changes_the_static_type() {
    let number: Term<u8> = term!(1).cast();
    let text: Term<String> = number.clone().cast();
    assert_eq!(
        answers(run!(|q| {
            number == q;
            text != "a"
        })),
        ["1"]
    );
}
