//! What `fd!` does not take.

use kanren_core::prelude::*;

defrel! {
    fn assigns(x, y) { fd!(x = y + 1) }
    fn from_prolog(x, y) { fd!(x #= y); fd!(x =< y) }
    fn chained(x) { fd!(1 < x < 9) }
    fn two_conditions(x, y) { fd!(x in 1..=9, y in 1..=9) }
    fn power(x, y) { fd!(x ** 2 == y); fd!(x ^ 2 == y) }
    fn no_condition(x) { fd!(x + 1); fd!() }
    fn no_domain(x) { fd!(x in 9); fd!(x in 1...9) }
    fn not_an_integer(x) { fd!(x == 1.5); fd!([x, :red] in 1..=9) }
    fn functions(x, l) { fd!(distinct(l)); fd!(sqrt(x) == 2); fd!(min(x) == 2); fd!(x.abs() == 2) }
    fn unknown_variable(total) { fd!(totl > 0) }
    fn typed(word: String, words: Vec<String>) { fd!(word > 0); fd!(words in 1..=9); fd::label(word, words) }
}

fn main() {
    let half = 0.5_f64;
    let _ = run!(|q| fd!(q < half));
    let _ = fd!(1 + 99999999999999999999 == 2);
}
