//! Habits from Prolog, Scheme, core.logic and plain Rust.

use kanren_core::prelude::*;

defrel! {
    fn equals(x) { x = 1 }
    fn differs(x) { x =/= 1 }
    fn bar(l, a, d) { l == [a | d] }
    fn dot(l, a, d) { l == [a . d] }
    fn three_dots(l, a, d) { l == [a, ...d] }
    fn quote(x) { x == 'sym }
    fn dashed(x) { x == :pall-mall }
    fn question(r) { membero(?r, [1]) }
    fn brackets(x, y) { conde!([x == 1, y == 2], { x == 2; y == 1 }) }
    fn parentheses(x, y) { conde!((x == 1, y == 2), (== x 1), (membero x y)) }
    fn full_stop(x) { membero(x, [1]). }
    fn arithmetic(x, y) { x == y + 1; x is y; x < y; x in 1..9 }
    fn boolean(x) { x == 1 && x != 2; x == 1 || x == 2; !membero(x, []) }
    fn statements(x) { let y = 1; if x == 1 { fail() }; match x { _ => fail() }; for i in 0..3 {}; return x }
    fn expressions(x, l) { x == l.len(); x == l[0]; x == &l; x == Box::new(l); x == l as u8; l.is_empty() }
    fn annotations(x) { x: i64 == 1; x == [0; 3] }
    parent(x, y) :- father(x, y).
    fn neck(x) :- equals(x).
}

defne! {
    fn at(l) {
        ([_, d @ ..]) => at(d),
    }
    fn question_pattern(l) {
        ([_, ..?r]) => question_pattern(r),
    }
    fn arrows(l) {
        ([_, ..d]) :- arrows(d),
        ([_, ..d]) -> arrows(d),
    }
    fn guard(x) {
        (y) if y > 1 => succeed(),
        (1) | (2) => succeed(),
    }
}

fn main() {
    let _ = run!(*, |q| q == 1);
    let _ = run!(|?q| q == 1);
    let _ = run!(|q| |x| q == x);
    let _ = run!(|u, n| u.name == n);
    let _ = run!(|u, n| n == u.name);
    let _ = run!(|q| matche!((q) { (:a | :b) }));
    let _ = run!(|q| matche!((q) { (Some(1 | 2)) }));
}
