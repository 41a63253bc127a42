//! Terms and goals in each other's places, and slips of punctuation.

use kanren_core::prelude::*;

#[derive(Logic)]
struct House {
    floors: u8,
}

defrel! {
    fn terms_as_goals(x) { x; [1, 2]; 3; true; succeed; Some(x); term!(x) }
    fn goals_as_terms(x) { x == membero(1, x); x == [conde!(x == 1)]; membero(x == 1, x) }
    fn out_of_range(x) { x == 9223372036854775808; x == 1e999; x == 300u8; x == 3px; x == b"bytes" }
    fn missing_commas(x) { x == [:red :blue :green]; membero(x [1]); conde!(x == 1 x == 2) }
    fn missing_semicolon(x) { x == 1 x != 2, membero(x, unknown) }
    fn tail_not_last(x) { x == [..x, 1]; x == (1, ..); x == House { .., floors: 1 } }
    fn nothing_there(x) { x == ; x == {}; x == :; ; }
    fn chained(x, y) { x == y == 1 }
    fn keyword(x) { x == type }
    fn rust_slip(x) { x == { 1 + } }
    fn returns(x) -> Goal { x == 1 }
    fn generic<T U>(x: T) { x == 1 }
    fn pattern_parameter([x, y]) { x == y }
    fn bad_type(x: 3, mut y) { x == y }
    without_fn(x) { x == 1 };
    fn clauses(x) { (1) => succeed(), (2) => fail() }
    fn callers(x) { returns(x); generic(x); pattern_parameter(x); bad_type(x, x); without_fn(x); clauses(x) }
}

defne! {
    fn goals(x, y) { x == 1; membero(x, y) }
    fn bare_pattern(l) {
        [] => succeed(),
        ([_, ..rest]) => bare_pattern(rest),
    }
    fn missing_comma(l) {
        ([])
        ([_, ..rest]) => missing_comma(rest)
        ([_, _]),
    }
    fn without_braces(l) {
        ([x, ..rest]) => x == 1; without_braces(rest),
    }
    fn several_in_a_clause(l, n) {
        ([x | rest], 'one) => { x = 1; several_in_a_clause(rest); n == m },
    }
}

fn main() {
    let _ = run!(q == 1);
    let _ = run!(q, q == 1);
    let _ = run!(|| succeed());
    let _ = run!(|q r| q == r);
    let _ = run!(|q| q == 1; q == 2).to_vec();
    let _ = run!(|q| run!(|r| q == r));
    let _ = run!(|q|).to_vec();
    let _ = run!(|q| fresh(|x| q == x));
    let _ = run!(|q| conde(q == 1, q == 2));
    let _ = all!(succeed(), succeed());
    let _ = conde!(succeed(); succeed());
    let _ = conda!({ succeed(), fail() });
    let _ = condu!(succeed() fail());
    let _ = onceo!();
    let _ = not!(succeed(), fail());
    let _ = fresh!(x, x == 1);
    let _ = matche!(x { (1) });
    let _ = findall!(|x| x == 1);
    let _ = everyg!([1], |x, y| x == y);
    let _ = project!(x, succeed());
    let _ = when!(|x: i64 succeed());
    let _ = pred!(||);
    let _ = each!(0..3);
    let _ = rust!();
    let _ = term!(1, 2);
    let _ = try_term!(1 == 2);
}
