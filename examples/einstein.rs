//! Einstein's puzzle: five houses, fifteen clues, and one question. Who keeps the fish?

use kanren_core::Error;
use kanren_core::prelude::*;

use Color::{Blue, Green, Red, White, Yellow};
use Drink::{Beer, Coffee, Milk, Tea, Water};
use Owner::{Brit, Dane, German, Norwegian, Swede};
use Pet::{Birds, Cats, Dogs, Fish, Horses};
use Smoke::{Blend, BlueMaster, Dunhill, PallMall, Prince};

#[derive(Logic, Debug)]
struct House {
    color: Color,
    owner: Owner,
    drink: Drink,
    smoke: Smoke,
    pet: Pet,
}

#[derive(Logic, Debug)]
#[rustfmt::skip]
enum Color { Red, Green, White, Yellow, Blue }

#[derive(Logic, Debug)]
#[rustfmt::skip]
enum Owner { Brit, Swede, Dane, Norwegian, German }

#[derive(Logic, Debug)]
#[rustfmt::skip]
enum Drink { Tea, Coffee, Milk, Beer, Water }

#[derive(Logic, Debug)]
#[rustfmt::skip]
enum Smoke { PallMall, Dunhill, Blend, BlueMaster, Prince }

#[derive(Logic, Debug)]
#[rustfmt::skip]
enum Pet { Dogs, Birds, Cats, Horses, Fish }

defne! {
    /// `y` stands directly to the right of `x` in `l`.
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }
}

defrel! {
    /// `x` and `y` are neighbours in `l`.
    fn nexto(x, y, l) { conde!(righto(x, y, l), righto(y, x, l)) }

    /// The five houses, from left to right, agree with the fifteen clues.
    fn clueso(street: Vec<House>) {
        street == [_, _, _, _, _];
        membero(House { owner: Brit, color: Red, .. }, street);
        membero(House { owner: Swede, pet: Dogs, .. }, street);
        membero(House { owner: Dane, drink: Tea, .. }, street);
        righto(House { color: Green, .. }, House { color: White, .. }, street);
        membero(House { color: Green, drink: Coffee, .. }, street);
        membero(House { smoke: PallMall, pet: Birds, .. }, street);
        membero(House { color: Yellow, smoke: Dunhill, .. }, street);
        street == [_, _, House { drink: Milk, .. }, _, _];
        street == [House { owner: Norwegian, .. }, ..];
        nexto(House { smoke: Blend, .. }, House { pet: Cats, .. }, street);
        nexto(House { pet: Horses, .. }, House { smoke: Dunhill, .. }, street);
        membero(House { smoke: BlueMaster, drink: Beer, .. }, street);
        membero(House { owner: German, smoke: Prince, .. }, street);
        nexto(House { owner: Norwegian, .. }, House { color: Blue, .. }, street);
        nexto(House { smoke: Blend, .. }, House { drink: Water, .. }, street);
    }
}

fn main() -> Result<(), Error> {
    let query = run!(|street: Vec<House>, who: Owner| {
        clueso(street);
        membero(House { owner: who, pet: Fish, .. }, street);
    });

    // Reading every answer searches to the end, which proves that there is no other.
    let solutions = query.to_vec()?;
    for (street, who) in &solutions {
        print_row(["COLOUR", "OWNER", "DRINK", "SMOKE", "PET"].map(String::from));
        for House { color, owner, drink, smoke, pet } in street {
            print_row([color as &dyn std::fmt::Debug, owner, drink, smoke, pet].map(|cell| format!("{cell:?}")));
        }
        println!("\nThe {who:?} keeps the fish.");
    }
    match solutions.len() {
        1 => println!("There is no other solution."),
        count => println!("There are {count} solutions."),
    }
    Ok(())
}

fn print_row(cells: [String; 5]) {
    println!("{}", cells.map(|cell| format!("{cell:12}")).concat().trim_end());
}
