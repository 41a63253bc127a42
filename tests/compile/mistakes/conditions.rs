//! Finite values and conditions that `fd!` does not take.

use kanren_core::prelude::*;

#[derive(Logic)]
#[rustfmt::skip]
enum Color { Red, Blue }

#[derive(Logic)]
#[rustfmt::skip]
enum Shape { Dot, Line(i64) }

defrel! {
    fn not_cast(c: Color, n) { fd!(c + 1 == n); fd!(c in 0..2) }
    fn two_types(c: Color, b: bool) { fd!(c == b); fd!(c in [true]); fd!(b == 1) }
    fn with_fields(s: Shape, t: Shape) { fd!(s as i64 == 0); fd!(t != Shape::Dot) }
    fn no_bool(c: Color, n: i64) { fd!(c); fd!(n == (n > 0)) }
    fn not_counted(x, y) { fd!((x < y) + 1 == 2) }
    fn other_cast(x) { fd!(x as u8 == 2) }
    fn powers(x) { fd!(pow(x, 2) == 4); fd!(x.pow == 4) }
}

fn main() {}
