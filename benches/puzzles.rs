//! Enums beside integers, and the spellings of "next to": `cargo bench -p kanren-benches --bench puzzles`.

#[path = "../tests/support/grids.rs"]
mod grids;
#[path = "../tests/support/maps.rs"]
mod maps;
mod ratios;

use std::time::Duration;

use kanren_core::prelude::*;
use ratios::{best, report};

const REGIONS: usize = 100;
const HOUSES: usize = 20;

#[derive(Logic)]
#[rustfmt::skip]
enum Ink { Cyan, Magenta, Yellow, Black }

fn main() {
    colouring();
    for seed in 0..4 {
        let (truth, clues) = grids::generate(HOUSES, seed);
        let time = |apart: grids::Spelling| -> Duration {
            best(|| assert_eq!(grids::query(HOUSES, &clues, apart).to_vec().unwrap(), std::slice::from_ref(&truth)))
        };
        let [(first, with_abs), others @ ..] = grids::SPELLINGS;
        for (name, apart) in others {
            report(&format!("grid {seed} of {HOUSES} by {HOUSES}, with `{name}`"), time(apart), first, time(with_abs));
        }
    }
}

fn colouring() {
    let regions: Vec<Term> = (0..REGIONS).map(|_| Term::var()).collect();
    let apart: Goal = maps::apart(&regions, &maps::planar_map(REGIONS));
    let same: Goal = apart.clone();
    let with_enum: Query<Vec<Ink>> = run!(|map: Vec<Ink>| all!(map == regions; rust!(apart)));
    let with_integers: Query<Vec<i64>> = run!(|map: Vec<i64>| all!(map == regions; fd!(map in 0..4); rust!(same)));
    // Three regions that touch decide all the others.
    let ours: Duration = best(|| assert_eq!(with_enum.to_vec().unwrap().len(), 4 * 3 * 2));
    let theirs: Duration = best(|| assert_eq!(with_integers.to_vec().unwrap().len(), 4 * 3 * 2));
    report(&format!("colouring {REGIONS} regions with an enum"), ours, "with integers", theirs);
}
