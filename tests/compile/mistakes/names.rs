//! Unknown names, and the wrong number of things.

use kanren_core::prelude::*;

#[derive(Logic)]
struct House {
    color: Color,
    floors: u8,
}

#[derive(Logic)]
enum Color {
    Red,
    Mixed(u8, u8, u8),
}

defne! {
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, [_, ..rest]) => righto(x, y, rset),
        (_, _, [_, ..rest]) => righto(x, rest),
    }

    fn nexto(x, y, l) {
        (_, _, _) => righto(x, y, l, l),
    }
}

defrel! {
    fn too_few(houses) { membero(houses) }
    fn too_many(houses) { membero(:red, houses, 3) }
    fn unknown_relation(houses) { membro(:red, houses) }
    fn misspelt_variable(houses) { membero(:red, huoses); membero(:blue, huoses) }
    fn forgotten_fresh(l) { l == [first, ..] }
    fn out_of_scope(l) { fresh!(|x| l == [x]); x == 1 }
    fn unknown_projection(n) { project!(|m: i64| n == { m + 1 }) }
    fn repeated_parameter(x, x) { x == [y] }
    fn repeated_variable(l) { fresh!(|a, a| l == [a, b]) }
    fn unknown_field(house) { house == House { colour: _, .. } }
    fn missing_field(house) { house == House { floors: 2 } }
    fn repeated_field(house) { house == House { floors: 2, floors: 3, .. } }
    fn unknown_variant(color) { color == Color::Rde }
    fn unknown_variant_with_fields(color) { color == Color::Mix(1, 2, 3) }
    fn too_few_fields(color) { color == Color::Mixed(1, 2) }
    fn no_fields(color) { color == Color::Mixed }
    fn fields_of_a_unit(color) { color == Color::Red(1) }
    fn unknown_type(color: Colour) { color == Color::Red }
    fn unknown_constructor(house) { house == Huose { .. } }
}

fn main() {
    let _ = run!(|houses| membero(:red, huoses));
    let _ = run!(|q| membero(q));
    let _ = run!(|q| membro(q, [1]));
    let _ = run!(|q, q| q == 1);
    let _ = run!(|q| matche!((q, 1) { ([]) }));
    let _ = term!([1, nothing]);
}

defne! {
    fn lost_in_the_patterns(l, out) {
        ([l, ..t], _) =>
            out == [h, ..t],
    }
}
