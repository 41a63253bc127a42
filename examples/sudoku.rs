//! Solves a sudoku, and says whether the solution is unique.
//!
//! ```text
//! cargo run --example sudoku -- "53..7.... 6..195... .98....6. 8...6...3 4..8.3..1 7...2...6 .6....28. ...419..5 ....8..79"
//! ```
//!
//! A blank is `.`, `0` or `_`. White space and grid lines are ignored. With no argument it solves a hard puzzle.

use std::process::ExitCode;

use kanren_core::prelude::*;

/// By Arto Inkala.
const HARD: &str = "8........ ..36..... .7..9.2.. .5...7... ....457.. ...1...3. ..1....68 ..85...1. .9....4..";

/// The first two solutions, which are enough to tell whether there is just one.
fn solutions(clues: &[Option<u8>]) -> Query<Vec<u8>> {
    let cells: Vec<Term> = clues.iter().map(|clue| clue.map_or_else(Term::var, |digit| term!(digit))).collect();
    let units = (0..9).flat_map(|n| {
        let unit = |place: &dyn Fn(usize) -> usize| Term::list((0..9).map(|i| cells[place(i)].clone()));
        [unit(&|i| 9 * n + i), unit(&|i| 9 * i + n), unit(&|i| 27 * (n / 3) + 3 * (n % 3) + 9 * (i / 3) + i % 3)]
    });
    let units: Vec<Term> = units.collect();
    run!(2, |grid: Vec<u8>| {
        grid == cells;
        fd!(grid in 1..=9);
        everyg!(units, |unit| fd::distinct(unit));
    })
}

fn is_grid_line(c: char) -> bool {
    matches!(c, '|' | '-' | '+' | '=' | '!' | '¦' | '–' | '—' | '\u{2500}'..='\u{257f}')
}

/// Whether a line is a horizontal rule. Its corners, as in `.-----.-----.`, are not cells.
fn is_rule(line: &str) -> bool {
    let is_corner = |c: char| ".:'*".contains(c);
    let count = |test: &dyn Fn(char) -> bool| line.chars().filter(|&c| test(c)).count();
    line.chars().all(|c| c.is_whitespace() || is_grid_line(c) || is_corner(c))
        && count(&|c| c == '-' || c == '=') > count(&is_corner)
}

fn parse(text: &str) -> Result<Vec<Option<u8>>, String> {
    let mut cells = Vec::new();
    for c in text.lines().filter(|line| !is_rule(line)).flat_map(str::chars) {
        match c {
            '1'..='9' => cells.push(Some(c as u8 - b'0')),
            '.' | '0' | '_' => cells.push(None),
            _ if c.is_whitespace() || is_grid_line(c) => {}
            _ => {
                let (row, column) = (cells.len() / 9 + 1, cells.len() % 9 + 1);
                return Err(format!("{c:?} at row {row}, column {column} is neither a digit nor a blank"));
            }
        }
    }
    if cells.len() == 81 { Ok(cells) } else { Err(format!("a puzzle has 81 cells, and this has {}", cells.len())) }
}

fn print(grid: &[u8]) {
    for (at, row) in grid.chunks(9).enumerate() {
        if at == 3 || at == 6 {
            println!("------+-------+------");
        }
        let thirds: Vec<String> = row.chunks(3).map(|d| format!("{} {} {}", d[0], d[1], d[2])).collect();
        println!("{}", thirds.join(" | "));
    }
}

fn solve(text: &str) -> Result<(), String> {
    let clues = parse(text).map_err(|mistake| format!("{mistake}; write 1 to 9, or `.`, `0` or `_` for a blank"))?;
    let found = solutions(&clues).to_vec().map_err(|error| error.to_string())?;
    print(found.first().ok_or("this puzzle has no solution")?);
    println!("The solution is {}.", if found.len() == 1 { "unique" } else { "not unique" });
    Ok(())
}

fn main() -> ExitCode {
    // A puzzle that was not quoted comes in pieces.
    let pieces: Vec<String> = std::env::args_os().skip(1).map(|piece| piece.to_string_lossy().into_owned()).collect();
    match solve(&if pieces.is_empty() { HARD.to_owned() } else { pieces.join("\n") }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}
