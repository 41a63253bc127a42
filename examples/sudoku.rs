//! Solves a sudoku, and says whether the solution is unique.
//!
//! ```text
//! cargo run --example sudoku -- "53..7.... 6..195... .98....6. 8...6...3 4..8.3..1 7...2...6 .6....28. ...419..5 ....8..79"
//! cargo run --example sudoku < puzzle.txt
//! ```
//!
//! A blank is `.`, `0`, `_`, `-` or an empty field of a spreadsheet. White space, grid lines, commas, brackets and quotes
//! are ignored. Given no puzzle, it solves a hard one.

use std::io::{self, IsTerminal};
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

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '–' | '—' | '−')
}

fn is_layout(c: char) -> bool {
    c.is_whitespace() || "|+=!¦,;[](){}\"'\u{feff}".contains(c) || ('\u{2500}'..='\u{257f}').contains(&c)
}

/// What dashes stand for. Only the number of cells can tell a row of blanks from a rule.
#[derive(Clone, Copy, PartialEq)]
enum Dashes {
    GridLines,
    Blanks,
    BlanksUnlessAlone,
    BlanksUnlessAloneAndNotNine,
}

/// Whether a line is a horizontal rule. Its corners, as in `.-----.-----.`, are not cells.
fn is_rule(line: &str, dashes: Dashes) -> bool {
    let is_corner = |c: char| ".:'*+".contains(c);
    let count = |test: &dyn Fn(char) -> bool| line.chars().filter(|&c| test(c)).count();
    let is_row = match dashes {
        Dashes::Blanks => true,
        Dashes::BlanksUnlessAloneAndNotNine => count(&is_dash) == 9,
        Dashes::GridLines | Dashes::BlanksUnlessAlone => false,
    };
    line.chars().all(|c| is_layout(c) || is_dash(c) || is_corner(c))
        && count(&|c| is_dash(c) || c == '=') > count(&is_corner)
        && !(is_row && count(&is_corner) == 0)
}

/// A row of a spreadsheet, with its empty fields filled in. Any other line stays as it is.
fn filled(line: &str) -> String {
    let mut fields: Vec<&str> = line.split([',', ';', '\t']).map(|field| field.trim_matches(is_layout)).collect();
    if fields.len() == 10 && fields[9].is_empty() {
        fields.pop();
    }
    if matches!(fields.len(), 9 | 81) && fields.iter().all(|field| field.chars().count() <= 1) {
        fields.iter().map(|&field| if field.is_empty() { "." } else { field }).collect()
    } else {
        line.to_owned()
    }
}

fn cells(text: &str, dashes: Dashes) -> Result<Vec<Option<u8>>, String> {
    let mut cells = Vec::new();
    for c in text.split(['\n', '\r']).filter(|line| !is_rule(line, dashes)).map(filled).collect::<String>().chars() {
        match c {
            '1'..='9' => cells.push(Some(c as u8 - b'0')),
            '.' | '0' | '_' => cells.push(None),
            _ if is_dash(c) && dashes != Dashes::GridLines => cells.push(None),
            _ if is_dash(c) || is_layout(c) => {}
            _ => {
                let (row, column) = (cells.len() / 9 + 1, cells.len() % 9 + 1);
                return Err(format!("{c:?} at row {row}, column {column} is neither a digit nor a blank"));
            }
        }
    }
    Ok(cells)
}

fn parse(text: &str) -> Result<Vec<Option<u8>>, String> {
    let mut best: Vec<Option<u8>> = cells(text, Dashes::BlanksUnlessAloneAndNotNine)?;
    for dashes in [Dashes::GridLines, Dashes::BlanksUnlessAlone, Dashes::Blanks] {
        best = std::cmp::min_by_key(best, cells(text, dashes)?, |cells| cells.len().abs_diff(81));
    }
    if best.len() == 81 { Ok(best) } else { Err(format!("a puzzle has 81 cells, and this has {}", best.len())) }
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
    let clues =
        parse(text).map_err(|mistake| format!("{mistake}; write 1 to 9, or `.`, `0`, `_` or `-` for a blank"))?;
    let found = solutions(&clues).to_vec().map_err(|error| error.to_string())?;
    print(found.first().ok_or("this puzzle has no solution")?);
    println!("The solution is {}.", if found.len() == 1 { "unique" } else { "not unique" });
    Ok(())
}

/// The arguments, or else standard input, or else the hard puzzle.
fn puzzle() -> Result<String, String> {
    // A puzzle that was not quoted comes in pieces.
    let pieces: Vec<String> = std::env::args_os().skip(1).map(|piece| piece.to_string_lossy().into_owned()).collect();
    let read = || io::read_to_string(io::stdin()).map_err(|error| format!("cannot read standard input: {error}"));
    match &pieces[..] {
        [] => {
            let input: String = if io::stdin().is_terminal() { String::new() } else { read()? };
            if !input.trim().is_empty() {
                return Ok(input);
            }
            eprintln!("No puzzle was given, so here is a hard one.");
            Ok(HARD.to_owned())
        }
        [only] if only == "-" => read(),
        _ => Ok(pieces.join("\n")),
    }
}

fn main() -> ExitCode {
    match puzzle().and_then(|text| solve(&text)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}
