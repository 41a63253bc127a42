//! Logic-grid puzzles as positions: each thing is an integer, the number of its house, and the clues are data.
//!
//! It solves Einstein's puzzle, then generates one with ten houses and ten attributes and solves that.

use std::collections::HashMap;

use kanren_core::Error;
use kanren_core::prelude::*;

#[derive(Clone, Copy)]
enum Clue<'a> {
    At(&'a str, usize),
    Same(&'a str, &'a str),
    JustLeftOf(&'a str, &'a str),
    LeftOf(&'a str, &'a str),
    NextTo(&'a str, &'a str),
}

use Clue::{At, JustLeftOf, LeftOf, NextTo, Same};

/// For each attribute, its things: one for each house.
type Grid<'a> = Vec<Vec<&'a str>>;

/// Up to two solutions, each with the things in the order of their houses.
fn solve<'a>(attributes: &Grid<'a>, clues: &[Clue]) -> Result<Vec<Grid<'a>>, Error> {
    let house_of: HashMap<&str, Term> = attributes.iter().flatten().map(|&thing| (thing, Term::var())).collect();
    let rows =
        Term::list(attributes.iter().map(|things| Term::list(things.iter().map(|thing| house_of[thing].clone()))));
    let clues = Goal::all(clues.iter().map(|&clue| match clue {
        At(a, house) => fd!({ house_of[a] } == house),
        Same(a, b) => fd!({ house_of[a] } == { house_of[b] }),
        JustLeftOf(a, b) => fd!({ house_of[a] } + 1 == { house_of[b] }),
        LeftOf(a, b) => fd!({ house_of[a] } < { house_of[b] }),
        NextTo(a, b) => fd!(abs({ house_of[a] } - { house_of[b] }) == 1),
    }));
    let houses = attributes[0].len();
    let query = run!(2, |positions: Vec<Vec<usize>>| {
        positions == rows;
        fd!(positions in 1..=houses);
        everyg!(positions, |row| fd::distinct(row));
        rust!(clues);
    });
    let arrange = |(things, positions): (&Vec<&'a str>, Vec<usize>)| {
        let mut placed: Vec<_> = positions.into_iter().zip(things).collect();
        placed.sort_unstable();
        placed.into_iter().map(|(_, &thing)| thing).collect()
    };
    query.iter().map(|positions| Ok(attributes.iter().zip(positions?).map(arrange).collect())).collect()
}

fn report(attributes: &Grid, clues: &[Clue]) -> Result<(), Error> {
    let solutions = solve(attributes, clues)?;
    println!("{} clues, {}:", clues.len(), ["no solution", "one solution", "several solutions"][solutions.len()]);
    let width = attributes.iter().flatten().map(|thing| thing.len()).max().unwrap_or(0);
    for row in solutions.first().into_iter().flatten() {
        let cells: String = row.iter().map(|thing| format!("  {thing:width$}")).collect();
        println!("{}", cells.trim_end());
    }
    Ok(())
}

fn einstein() -> Result<(), Error> {
    let attributes = vec![
        vec!["Brit", "Dane", "German", "Norwegian", "Swede"],
        vec!["blue", "green", "red", "white", "yellow"],
        vec!["beer", "coffee", "milk", "tea", "water"],
        vec!["Blend", "Blue Master", "Dunhill", "Pall Mall", "Prince"],
        vec!["birds", "cats", "dogs", "fish", "horses"],
    ];
    let clues = [
        Same("Brit", "red"),
        Same("Swede", "dogs"),
        Same("Dane", "tea"),
        JustLeftOf("green", "white"),
        Same("green", "coffee"),
        Same("Pall Mall", "birds"),
        Same("yellow", "Dunhill"),
        At("milk", 3),
        At("Norwegian", 1),
        NextTo("Blend", "cats"),
        NextTo("horses", "Dunhill"),
        Same("Blue Master", "beer"),
        Same("German", "Prince"),
        NextTo("Norwegian", "blue"),
        NextTo("Blend", "water"),
    ];
    report(&attributes, &clues)
}

/// A random clue that is true of `truth`, about the thing in one row and house.
fn clue_about<'a>(truth: &Grid<'a>, row: usize, house: usize, rng: &mut fastrand::Rng) -> Clue<'a> {
    let (thing, others) = (truth[row][house], &truth[(row + rng.usize(1..truth.len())) % truth.len()]);
    let (right, left) = (others.get(house + 1), house.checked_sub(1).map(|left| others[left]));
    match (rng.u8(..10), right, left) {
        (0, ..) => At(thing, house + 1),
        (1 | 2, Some(right), _) => JustLeftOf(thing, right),
        (3, Some(_), _) => LeftOf(thing, others[rng.usize(house + 1..others.len())]),
        (4, Some(&neighbour), _) | (5, _, Some(neighbour)) => NextTo(thing, neighbour),
        _ => Same(thing, others[house]),
    }
}

/// Plants a solution, gives a clue about each thing, and adds more for as long as there is a rival.
fn generated() -> Result<(), Error> {
    let names: Vec<Vec<String>> = ('a'..='j').map(|row| (0..10).map(|n| format!("{row}{n}")).collect()).collect();
    let attributes: Grid = names.iter().map(|row| row.iter().map(String::as_str).collect()).collect();
    let planted = |row: usize| (0..10).map(|house| attributes[row][(7 * house + 3 * row) % 10]).collect();
    let truth: Grid = (0..10).map(planted).collect();

    let mut rng = fastrand::Rng::with_seed(1);
    let places = || (0..10).flat_map(|row| (0..10).map(move |house| (row, house)));
    let mut clues: Vec<Clue> = places().map(|(row, house)| clue_about(&truth, row, house, &mut rng)).collect();
    while let Some(rival) = solve(&attributes, &clues)?.into_iter().find(|solution| *solution != truth) {
        let wrong: Vec<_> = places().filter(|&(row, house)| rival[row][house] != truth[row][house]).collect();
        let (row, house) = wrong[rng.usize(..wrong.len())];
        clues.push(clue_about(&truth, row, house, &mut rng));
    }
    report(&attributes, &clues)
}

fn main() -> Result<(), Error> {
    print!("Einstein's puzzle, ");
    einstein()?;
    print!("\nTen houses and ten attributes, ");
    generated()
}
