use kanren_core::prelude::*;

#[derive(Logic)]
enum Color { Red }
#[derive(Logic)]
enum Pet { Dog }
#[derive(Logic)]
enum Tree<T> { Leaf(T) }

defrel! {
    fn twice(step: fn(_, _), x, z) { fresh!(|y| { step(x, y); step(y, z) }) }
    fn unlike<T>(a: T, b: T) { a != b }
    fn chain<T>(step: fn(T, T), x: T) { step(x, _) }
    fn top<T>(tree: Tree<T>, x: T) { tree == Tree::Leaf(x) }
    fn owns(color: Color, pet: Pet) { color == Color::Red; pet == Pet::Dog }
}

defrel! {
    fn in_a_term(step: fn(_, _), y) { y == [step] }
    fn in_arithmetic(step: fn(_), y) { fd!(y == step + 1) }
    fn between_bars(step: fn(_)) { pred!(|step| true) }
    fn parameter_for_a_term(step: fn(_), l) { membero(step, l) }
    fn name_for_a_term(l) { membero(appendo, l) }
    fn name_in_a_term(l) { l == [in_a_term] }
    fn closure_for_a_term(l) { membero(|x| x == 1, l) }
    fn closure_in_a_term(l) { l == [|x| x == 1] }
    fn term_for_a_relation(f, l) { twice(f, [], l) }
    fn term_for_its_own(f: fn(_), l) { f(l); term_for_its_own(1, [l]) }
    fn undeclared(f, x) { f(x) }
    fn short_call(f: fn(_, _), x) { f(x) }
    fn mistyped_call(f: fn(Color)) { f(Pet::Dog) }
    fn three_for_two(l) { twice(appendo, [], l) }
    fn one_for_two(l) { twice(|x| x == 1, [], l) }
    fn misspelt(l) { twice(apendo, [], l) }
    #[waits(x)]
    fn waiting(f: fn(_), x) { f(x) }
    #[tabled(min = f)]
    fn best(f: fn(_), x) { f(x) }
    fn returning(f: fn(_) -> Goal) { f(1) }
    fn third_order(_f: fn(fn(_))) {}
    fn local(x) { fresh!(|f: fn(_)| x == f) }
}

defrel! {
    fn two_types(color: Color, pet: Pet) { unlike(color, pet) }
    fn two_literals() { unlike(1, 'a') }
    fn in_the_relation() { chain(owns, _) }
    fn in_the_closure(pet: Pet) { chain(|a: Color, b| a != b, pet) }
    fn in_a_list(pets: Vec<Pet>) { mapo(owns, pets, _) }
    fn in_a_derived_type(tree: Tree<Color>) { top(tree, Pet::Dog) }
    fn text(l) { mapo(|x, y| x == y, "abc", l) }
    fn bounded<T: Ord>(_x: T) {}
    fn clause<T>(_x: T) where T: Ord {}
    fn borrowed<'a>(_x) {}
}

defna! {
    fn matched(f: fn(_), x) { (1, _) => f(x) }
    fn two_guards(x) { (_) if x != 1; x != 2 => succeed() }
}

fn main() {
    let limit = 3;
    let _ = run!(|q| q == appendo);
    let _ = run!(|q| membero(appendo, q));
    let _ = run!(|q| twice(limit, 1, q));
    let _ = run!(|q| { twice(resto, [1], q); q == resto });
    let _ = run!(|q| mapo(|value, y| valeu == y, [], q));
}

defrel! {
    fn misspelt_parameter(step: fn(_), x) { step(x); setp(x) }
}
