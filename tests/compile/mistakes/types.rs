//! Values without `Logic`, and terms of different types.

use kanren_core::prelude::*;

#[derive(Logic, Clone)]
enum Color {
    Red,
}

#[derive(Logic, Clone)]
enum Pet {
    Dog,
    Fish(u8),
}

#[derive(Logic)]
struct House {
    color: Color,
}

#[derive(Logic)]
enum Tree<T> {
    Leaf,
    Node(Box<Tree<T>>, T),
}

#[derive(Logic)]
struct Sorted<T: Ord>(Vec<T>);

#[derive(Clone)]
struct Plain(u8);

enum Bare {
    Unit,
}

fn paint(color: Term<Color>) -> Goal {
    all!(color == Color::Red)
}

fn not_a_goal(_: Term) -> bool {
    true
}

fn not_terms(_: i64) -> Goal {
    succeed()
}

defrel! {
    fn unify(color: Color) { color == Pet::Dog }
    fn differ(color: Color, pet: Pet) { color != pet }
    fn literal(n: u8) { n == "one" }
    fn symbol(name: String) { name == :ann }
    fn float(n: f64) { n == 1 }
    fn item(colors: Vec<Color>) { colors == [Color::Red, Pet::Fish(_)] }
    fn tail(colors: Vec<Color>, pets: Vec<Pet>) { colors == [_, ..pets] }
    fn not_a_list(color: Color) { color == [] }
    fn in_tuple(pair: (Color, Pet)) { pair == (_, Color::Red) }
    fn tuple_length(pair: (Color, Pet)) { pair == (_, _, _) }
    fn in_option(color: Option<Color>) { color == Some(Pet::Dog) }
    fn in_field(house) { house == House { color: Pet::Dog } }
    fn in_generic(tree: Tree<Color>) { tree == Tree::Node(Tree::Leaf, 1) }
    fn generics(colors: Tree<Color>, pets: Tree<Pet>) { colors == pets }
    fn bounded(numbers: Sorted<u8>) { numbers == Sorted(['a']) }
    fn side_by_side(color: Color, pet: Pet) { [Some(color), ..] == [Some(pet), _] }
    fn sibling(pet: Pet) { unify(pet) }
    fn itself(color: Color, pet: Pet) { itself(pet, _) ; color == _ }
    fn plain_function(pet: Pet) { paint(pet) }
    fn computed(color: Color) { color == { 1 + 1 } }
    fn items(color: Color) { each!(color, 0..3) }
    fn projected(color: Color) { pred!(|color: i64| color > 3) }
    fn gathered(colors: Vec<Color>) { findall!(colors, |pet: Pet| pet == Pet::Dog) }
    fn elements(colors: Vec<Color>) { everyg!(colors, |pet: Pet| pet == Pet::Dog) }

    fn parameter_without_logic(plain: Plain) { plain == _ }
    fn constructor_without_logic(x) { x == Plain(1) }
    fn variant_without_logic(x) { x == Bare::Unit }
    fn value_without_logic(x) { x == { Plain(1) } }
    fn function_without_goal(x) { not_a_goal(x) }
    fn function_without_terms(x) { not_terms(x) }
    fn test_without_bool(x) { pred!(|x: i64| x + 1) }
    fn code_without_goal(x) { rust!(not_a_goal(x)) }
    fn unprojected(x, y) { y == { x + 1 } }
}

defne! {
    fn pattern(color: Color) {
        (Pet::Dog),
    }
}

fn main() {
    let (plain, pet) = (Plain(1), Pet::Dog);
    let _ = run!(|q| q == plain);
    let _ = run!(|q: Vec<Plain>| q == [_]);
    let _ = run!(|q: &str| q == "text");
    let _ = run!(|q: Color| q == pet);
    let _ = run!(|q| fresh!(|color: Color| { color == 1; q == color }));
    let _ = run!(|q| paint(Pet::Dog));
    let _ = run!(|q| pet(q));
    let _ = run!(|q| each!(q, 3));
    let _ = term!(House { color: 3 });
    let _ = term!([plain]);
}

fn captures_what_threads_cannot_share(counter: std::cell::Cell<i64>) {
    let _ = run!(|q| { q == 1; pred!(|q: i64| q == counter.get()) });
}

defrel! {
    fn typed_list(numbers: Vec<i64>, anything: Vec<Term>) { numbers == anything }
    fn dotted_arguments() { typed_list([3, ..4], [[3, ..4], ..:end]) }
}

defne! { fn misspelt_type(color: Colour, colors: Vec<Colr>) { (Color::Red, [first]) => color == first } }
