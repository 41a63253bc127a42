//! Random programs that mix all features, against brute force, under every search.
//!
//! A failure shows the seed and a smaller program that also fails. To try more, give a range of seeds in `KANREN_SEEDS`,
//! or run the fuzz target `engine`, which makes the same check.

mod check;
mod compose;
mod generate;
mod oracle;
mod program;
mod seeded;
#[path = "../reference/seeds.rs"]
mod seeds;
#[path = "../support/mod.rs"]
mod support;

use check::check;
use generate::program;

#[test]
fn mixed_programs_give_the_answers_of_brute_force() {
    let seeds = seeds::seeds("KANREN_SEEDS", 0..90);
    let compare = |seed| {
        let choices = seeded::choices(seed);
        check(&program(&choices)).unwrap_or_else(|fault| {
            eprintln!("seed {seed}: {fault}\n{:?}", program(&choices));
            let (choices, fault) = shrink(choices, fault);
            panic!("after shrinking: {fault}\n{:?}", program(&choices))
        })
    };
    let answers: usize = seeds.clone().map(compare).sum();
    assert!(answers > seeds.count(), "only {answers} answers were compared");
}

/// Drops and zeroes choices for as long as the check still fails.
fn shrink(mut choices: Vec<u8>, mut fault: String) -> (Vec<u8>, String) {
    loop {
        let before = choices.clone();
        for (length, zeroes) in [(64, 0), (8, 0), (5, 0), (4, 0), (2, 0), (1, 0), (1, 1)] {
            for at in (0..choices.len()).rev().step_by(if length > 8 { length } else { 1 }) {
                let mut smaller = choices.clone();
                smaller.splice(at..choices.len().min(at + length), vec![0; zeroes]);
                if smaller != choices
                    && let Err(other) = check(&program(&smaller))
                {
                    (choices, fault) = (smaller, other);
                }
            }
        }
        if choices == before {
            return (choices, fault);
        }
    }
}
