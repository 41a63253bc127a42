//! A first puzzle, in four steps. Three houses stand in a row. The first is red, and the one to its right is blue.

use kanren_core::Error;
use kanren_core::prelude::*;

use Color::{Blue, Green, Red};
use House::{First, Second, Third};
use Pet::{Dog, Parrot};

#[derive(Logic)]
#[rustfmt::skip]
enum House { First, Second, Third }

#[derive(Logic)]
#[rustfmt::skip]
enum Color { Red, Blue, Green }

#[derive(Logic)]
#[rustfmt::skip]
enum Pet { Cat, Dog, Parrot }

defne! {
    /// `left` stands directly to the left of `right`.
    fn lefto(left: House, right: House) { (First, Second), (Second, Third) }

    /// `y` stands directly to the right of `x` in `l`.
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }
}

defrel! {
    /// What the clues say outright.
    fn coloro(house: House, color: Color) {
        conde!(
            { house == First; color == Red },
            fresh!(|red: House| { lefto(red, house); coloro(red, Red); color == Blue }),
        )
    }

    /// `x` and `y` are neighbours in `l`.
    fn nexto(x, y, l) { conde!(righto(x, y, l), righto(y, x, l)) }

    /// The parrot lives next to the blue house.
    fn parroto(street: Vec<(Color, Pet)>) {
        street == [(Red, _), _, _];
        righto((Red, _), (Blue, _), street);
        membero((Green, _), street);
        nexto((Blue, _), (_, Parrot), street);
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
    // 1. One relation answers in both directions, but it knows nothing about green.
    ask("What colour is the second house?", run!(|color| coloro(Second, color)))?;
    ask("Which house is blue?", run!(|house| coloro(house, Blue)))?;

    // 2. `House` has three values, so green gets the one that is left.
    let green = run!(|answer| fresh!(|red: House, blue: House, green: House| {
        red == First;
        lefto(red, blue);
        distincto([red, blue, green]);
        answer == green;
    }));
    ask("Which house is green?", green)?;

    // 3. A list says the same: its length counts the houses, and its order places them.
    let colors = run!(|street| {
        street == [Red, _, _];
        righto(Red, Blue, street);
        membero(Green, street);
    });
    ask("What does the street look like?", colors)?;

    // 4. Pets. Too few clues give several answers, and `_0` stands for what no clue settles.
    ask("Where is the parrot?", run!(|street| parroto(street)))?;
    let all_pets = run!(|street| fresh!(|a: Pet, b: Pet, c: Pet| {
        parroto(street);
        membero((Green, Dog), street);
        street == [(_, a), (_, b), (_, c)];
        distincto([a, b, c]);
    }));
    ask("And if the green house has the dog, and the pets all differ?", all_pets)
}
