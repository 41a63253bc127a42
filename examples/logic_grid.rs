//! A logic-grid puzzle. Five boats have raced, each with a sail of its own colour and from a port of its own.
//!
//! Each thing is a variable for the place where its boat finished, so "the Egret has the red sail" is `egret == red`.

use kanren_core::Error;
use kanren_core::prelude::*;

use Place::{Fifth, First, Fourth, Second, Third};

#[derive(Logic, Debug, Clone, Copy, PartialEq)]
#[rustfmt::skip]
enum Place { First, Second, Third, Fourth, Fifth }

const BOATS: [&str; 5] = ["Albatross", "Bittern", "Curlew", "Dunlin", "Egret"];
const SAILS: [&str; 5] = ["blue", "green", "red", "white", "yellow"];
const PORTS: [&str; 5] = ["Ayr", "Leith", "Oban", "Troon", "Wick"];

defrel! {
    /// `thing` is either `a` or `b`, which differ.
    fn eithero(thing: Place, a: Place, b: Place) { fd!((thing == a) ^ (thing == b) && a != b) }

    /// `thing` is neither `a` nor `b`, which differ.
    fn neithero(thing: Place, a: Place, b: Place) { distincto([thing, a, b]) }
}

defne! {
    /// The places, in the order of `BOATS`, `SAILS` and `PORTS`, agree with the clues.
    fn clueso(boats: [Place; 5], sails: [Place; 5], ports: [Place; 5]) {
        (
            [albatross, bittern, curlew, dunlin, egret],
            [blue, green, red, white, yellow],
            [ayr, leith, oban, troon, wick],
        ) => {
            everyg!([boats, sails, ports], |places| distincto(places));
            // The red sail is on either the Egret or the boat from Ayr.
            eithero(red, egret, ayr);
            // The boat from Ayr either has the yellow sail or came first.
            eithero(ayr, yellow, First);
            // The Albatross neither has the green sail nor is from Wick.
            neithero(albatross, green, wick);
            // The Curlew neither has the blue sail nor is from Troon.
            neithero(curlew, blue, troon);
            // Of the Bittern and the boat from Oban, one has the green sail and the other came fourth.
            eithero(green, bittern, oban);
            eithero(Fourth, bittern, oban);
            green != Fourth;
            // The Dunlin came just behind the yellow sail, and the Egret next to the white one.
            fd!(dunlin as i64 == yellow as i64 + 1 && abs(egret as i64 - white as i64) == 1);
            // The Curlew beat the white sail, and the boat from Troon beat the red one.
            fd!(curlew < white && troon < red);
            // The boat from Leith has the blue sail, the one from Wick came third, and the Albatross was not last.
            leith == blue;
            wick == Third;
            albatross != Fifth;
        },
    }
}

fn main() -> Result<(), Error> {
    let query = run!(|boats: [Place; 5], sails: [Place; 5], ports: [Place; 5]| clueso(boats, sails, ports));
    let solutions = query.to_vec()?;
    for (boats, sails, ports) in &solutions {
        for place in [First, Second, Third, Fourth, Fifth] {
            let cells: String = [(BOATS, boats), (SAILS, sails), (PORTS, ports)]
                .iter()
                .flat_map(|(names, places)| names.iter().zip(*places).find(|(_, own)| **own == place))
                .map(|(name, _)| format!("{name:11}"))
                .collect();
            println!("{:8}{}", format!("{place:?}"), cells.trim_end());
        }
    }
    println!("Solutions: {}", solutions.len());
    Ok(())
}
