//! A first puzzle, in four steps. Three houses stand in a row, and the first is red.

use kanren_core::Error;
use kanren_core::prelude::*;

// A fact relation: which house stands directly to the left of which. A database supplies the facts.
db_rel!(lefto(left, right));

defrel! {
    /// The first house is red, and the one to its right is blue.
    fn coloro(house, color) {
        conde!(
            { house == :first; color == :red },
            fresh!(|red_house| { lefto(red_house, house); coloro(red_house, :red); color == :blue }),
        )
    }

    /// `x` and `y` are neighbours in `l`.
    fn nexto(x, y, l) { conde!(righto(x, y, l), righto(y, x, l)) }

    /// Each house is `(color, pet)`. The parrot lives next to the blue house.
    fn parroto(houses) {
        houses == [(:red, _), _, _];
        righto((:red, _), (:blue, _), houses);
        membero((:green, _), houses);
        nexto((:blue, _), (_, :parrot), houses);
    }
}

defne! {
    /// `y` stands directly to the right of `x` in `l`.
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }
}

fn ask(question: &str, query: Query<Answer>) -> Result<(), Error> {
    println!("{question}");
    for answer in query {
        println!("  {}", answer?);
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    // 1. Facts and a rule. One relation answers in both directions, but it knows nothing about the third house.
    let street = db![lefto(:first, :second), lefto(:second, :third)];
    ask("What colour is the second house?", run!(|color| coloro(:second, color)).with_db(&street))?;
    ask("Which house is blue?", run!(|house| coloro(house, :blue)).with_db(&street))?;

    // 2. Exactly three houses have exactly three colours, so green gets the house that is left.
    let green = run!(|green| fresh!(|red, blue| {
        permuteo([:first, :second, :third], [red, blue, green]);
        coloro(red, :red);
        coloro(blue, :blue);
    }));
    ask("Which house is green?", green.with_db(&street))?;

    // 3. A list says the same without facts: its length counts the houses, and its order places them.
    let colors = run!(|houses| {
        houses == [:red, _, _];
        righto(:red, :blue, houses);
        membero(:green, houses);
    });
    ask("What does the street look like?", colors)?;

    // 4. Pets. Too few clues give several answers, and `_0` stands for what no clue settles.
    ask("Where is the parrot?", run!(|houses| parroto(houses)))?;
    ask("And if the green house has the dog?", run!(|houses| { parroto(houses); membero((:green, :dog), houses) }))
}
