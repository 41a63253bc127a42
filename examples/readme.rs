//! The program on the README's first screen.

use kanren_core::prelude::*;

defne! {
    /// `y` stands directly to the right of `x` in `l`.
    fn righto(x, y, l) {
        (_, _, [x, y, ..]),
        (_, _, [_, ..rest]) => righto(x, y, rest),
    }
}

fn main() -> Result<(), kanren_core::Error> {
    let query = run!(|houses| {
        houses == [:red, _, _];
        righto(:red, :blue, houses);
        membero(:green, houses);
    });
    for answer in query {
        println!("{}", answer?); // [:red, :blue, :green]
    }
    Ok(())
}
