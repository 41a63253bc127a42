//! A query with a mistake in it has no answer, and says why.

use kanren_core::prelude::*;

db_rel!(lefto(left, right));

defrel! {
    /// The first house is red, and the house to the right of the red one is blue.
    fn coloro(house, color) {
        conde!(
            { house == :first; color == :red },
            fresh!(|red_house| {
                lefto(house, red_house); // The mistake: the houses are swapped.
                coloro(red_house, :red);
                color == :blue;
            }),
        )
    }
}

fn main() {
    let street = db![lefto(:first, :second), lefto(:second, :third)];
    let query = run!(|color| coloro(:second, color)).with_db(&street);
    println!("{}", query.explain());
}
