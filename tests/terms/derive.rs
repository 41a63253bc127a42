//! `#[derive(Logic)]` on types of every shape.

use crate::std_types::comes_back;
use crate::support::{NONE, answers};
use fastrand::Rng;
use kanren_core::prelude::*;
use std::collections::BTreeMap;

#[derive(Logic, Debug, Clone, PartialEq)]
struct Marker;

#[derive(Logic, Debug, Clone, PartialEq)]
struct Meters(f64);

#[derive(Logic, Debug, Clone, PartialEq)]
struct Point {
    x: i64,
    r#type: char,
}

#[derive(Logic, Debug, Clone, PartialEq)]
enum Tree<T> {
    Leaf,
    Node(Box<Tree<T>>, T, Box<Tree<T>>),
}

#[derive(Logic, Debug, Clone, PartialEq)]
struct Grid<T, const N: usize>
where
    T: Clone,
{
    cells: [T; N],
}

#[derive(Logic, Debug, Clone, PartialEq)]
enum Everything {
    Unit,
    EmptyTuple(),
    EmptyStruct {},
    Structs(Marker, Meters, Point),
    Named { text: String, flag: bool, next: Option<Box<Everything>> },
    Many(Vec<Everything>),
    Generic(Tree<Wrapped>, Grid<u8, 2>),
    Either(Result<(i8, u32), Box<Everything>>),
    Table(BTreeMap<String, Everything>),
}

/// Recursive through another type.
#[derive(Logic, Debug, Clone, PartialEq)]
struct Wrapped(Box<Everything>);

fn random(rng: &mut Rng, depth: u32) -> Everything {
    let text = |rng: &mut Rng| (0..rng.usize(..30)).map(|_| rng.char(..)).collect();
    let inner = |rng: &mut Rng| Box::new(random(rng, depth - 1));
    match rng.u32(..if depth == 0 { 4 } else { 12 }) {
        0 => Everything::Unit,
        1 => Everything::EmptyTuple(),
        2 => Everything::EmptyStruct {},
        3 => Everything::Structs(Marker, Meters(rng.f64()), Point { x: rng.i64(..), r#type: rng.char(..) }),
        4..=5 => Everything::Named { text: text(rng), flag: rng.bool(), next: rng.bool().then(|| inner(rng)) },
        6..=7 => Everything::Many((0..rng.usize(..4)).map(|_| *inner(rng)).collect()),
        8..=9 => {
            let tree = Tree::Node(Tree::Leaf.into(), Wrapped(inner(rng)), Tree::Leaf.into());
            Everything::Generic(tree, Grid { cells: [rng.u8(..), rng.u8(..)] })
        }
        10 => Everything::Either(if rng.bool() { Ok((rng.i8(..), rng.u32(..))) } else { Err(inner(rng)) }),
        _ => Everything::Table((0..rng.usize(..3)).map(|_| (text(rng), *inner(rng))).collect()),
    }
}

#[test]
fn every_derived_value_comes_back_unchanged() {
    for seed in 0..300 {
        comes_back(random(&mut Rng::with_seed(seed), 5));
    }
}

#[test]
fn values_that_branch_and_nest_deeply_come_back_unchanged() {
    for seed in 0..10 {
        let rng = &mut Rng::with_seed(seed);
        let spine = |rng: &mut Rng, end| {
            (0..rng.usize(..70)).fold(end, |inner, _| Everything::Many(vec![random(rng, 1), inner, random(rng, 1)]))
        };
        let branches = Everything::Many((0..3).map(|_| spine(rng, Everything::Unit)).collect());
        comes_back(spine(rng, branches));
    }
}

#[test]
fn derived_values_unify_when_they_are_equal() {
    let values: Vec<_> = (0..40).map(|seed| random(&mut Rng::with_seed(seed), 1)).collect();
    for value in &values {
        let equal = values.iter().filter(|other| *other == value).count();
        assert_eq!(run!(|_q| membero(value, values)).to_vec().unwrap().len(), equal, "{value:?}");
    }
}

#[test]
fn derived_values_print_as_debug_does() {
    for seed in 0..200 {
        let value = random(&mut Rng::with_seed(seed), 3);
        // A map is a list of pairs, and prints as one.
        if !format!("{value:?}").contains("Table") {
            assert_eq!(term!(value).to_string(), format!("{value:?}"));
        }
    }
}

#[test]
fn a_constructor_in_a_term_is_the_rust_value() {
    let point = Point { x: 1, r#type: 'a' };
    assert_eq!(term!(Point { r#type: 'a', x: 1 }), term!(point));
    assert_eq!(
        term!(Everything::Structs(Marker, Meters(0.5), point)),
        term!({ Everything::Structs(Marker, Meters(0.5), point) })
    );
    assert_eq!(term!(Everything::EmptyTuple()), term!({ Everything::EmptyTuple() }));
    assert_eq!(term!(Everything::EmptyStruct {}), term!({ Everything::EmptyStruct {} }));
}

#[test]
fn a_partial_pattern_leaves_the_other_fields_open() {
    assert_eq!(answers(run!(|q| q == Point { x: 1, .. })), ["Point { x: 1, type: _0 }"]);
    assert_eq!(answers(run!(|x| Point { x, .. } == Point { x: 1, r#type: 'a' })), ["1"]);
    assert_eq!(
        answers(run!(|q| {
            q != Point { x: 1, .. };
            q == Point { x: 1, r#type: 'a' }
        })),
        NONE
    );
}

#[test]
fn a_generic_type_needs_no_arguments() {
    defne! {
        fn flatteno(tree, items) {
            (Tree::Leaf, []),
            (Tree::Node(left, item, right), _) => fresh!(|before, after| {
                appendo(before, [item, ..after], items);
                flatteno(left, before);
                flatteno(right, after);
            }),
        }
    }
    // The Catalan number counts the shapes of a tree.
    assert_eq!(run!(|tree: Tree<u8>| flatteno(tree, [1, 2, 3, 4])).to_vec().unwrap().len(), 14);
    let one = Tree::Node(Tree::Leaf.into(), "one".to_owned(), Tree::Leaf.into());
    assert_eq!(run!(|tree: Tree<String>| flatteno(tree, ["one"])).to_vec().unwrap(), [one]);
    assert_eq!(answers(run!(|q| q == Grid { cells: [1, 2] })), ["Grid { cells: [1, 2] }"]);
}

#[test]
fn a_parameter_may_share_its_name_with_an_associated_type() {
    use std::ops::{Add, Range};

    #[derive(Logic, Debug, Clone, PartialEq)]
    struct Total<Output, T: Add<Output = Output>>(T, Output)
    where
        Range<T>: Iterator<Item: Clone>;

    #[derive(Logic, Debug, Clone, PartialEq)]
    struct Batch<Item, List>(Item, List)
    where
        List: IntoIterator<Item = Item>,
        Vec<List>: IntoIterator<Item: Clone>;

    comes_back(Total(1, 2));
    comes_back(Batch('a', vec!['b']));
}

mod paint {
    use kanren_core as renamed;

    #[derive(renamed::Logic, Debug, PartialEq)]
    #[logic(crate = renamed)]
    pub enum Color {
        Red,
        Mixed(u8, u8),
    }
}

mod politics {
    #[derive(kanren_core::Logic, Debug, PartialEq)]
    pub enum Color {
        Red,
    }
}

#[test]
fn a_type_is_the_same_under_every_name() {
    use paint::Color::{self as Hue, Mixed, Red as Crimson};
    type Shade = paint::Color;
    type Spot = Point;
    type Numbers = Tree<i64>;
    assert_eq!([term!(Crimson), term!(Hue::Red), term!(Shade::Red)], [(); 3].map(|()| term!(paint::Color::Red)));
    assert_eq!(answers(run!(|a, b| Mixed(a, 2) == Shade::Mixed(1, b))), ["(1, 2)"]);
    assert_eq!(answers(run!(|x| Spot { x, .. } == Point { x: 1, .. })), ["1"]);
    assert_eq!(
        answers(run!(|q| {
            q == Numbers::Leaf;
            q == Tree::Leaf
        })),
        ["Leaf"]
    );
    assert_eq!(answers(run!(|q| matche!((Hue::Mixed(1, 2)) { (Crimson), (Mixed(_, q)) }))), ["2"]);
}

#[test]
fn types_of_one_name_are_different() {
    assert_eq!(
        answers(run!(|q| {
            q == paint::Color::Red;
            q == politics::Color::Red
        })),
        NONE
    );
    let error = run!(|q: paint::Color| membero(q, [politics::Color::Red])).first().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Conversion);
}

#[test]
fn types_of_one_path_are_different() {
    let first = {
        #[derive(Logic)]
        struct Twin;
        term!(Twin)
    };
    let second = {
        #[derive(Logic)]
        struct Twin;
        term!(Twin)
    };
    assert_eq!(
        answers(run!(|q| conde!(
            {
                first == second;
                q == 1
            },
            {
                first == first;
                q == 2
            }
        ))),
        ["2"]
    );
}

#[test]
fn an_open_answer_converts_only_to_a_term() {
    let error = run!(|spot: Point| spot == Point { x: 1, .. }).first().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unbound);
    assert!(error.to_string().contains("spot"), "{error}");

    let open = run!(|spot: Term<Point>| spot == Point { x: 1, .. }).first().unwrap().unwrap();
    let closed = run!(|spot: Point| {
        spot == open;
        spot == Point { r#type: 'a', .. }
    });
    assert_eq!(closed.to_vec().unwrap(), [Point { x: 1, r#type: 'a' }]);
}

#[test]
fn static_types_pass_through_relations_and_plain_functions() {
    defrel! { fn xo(point: Point, x: i64) { point == Point { x, .. } } }
    fn origin(point: Term<Point>) -> Goal {
        fresh!(|x: u8| {
            xo(point, x);
            x == 0
        })
    }
    assert_eq!(answers(run!(|q| origin(q))), ["Point { x: 0, type: _0 }"]);
    let retyped: Term<Point> = term!(_).cast();
    assert_eq!(
        answers(run!(|q| {
            origin(retyped);
            xo(retyped, q)
        })),
        ["0"]
    );
}
