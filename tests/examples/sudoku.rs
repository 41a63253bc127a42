use crate::{output, run, run_with_input};

const ROWS: [&str; 9] = [
    "53..7....",
    "6..195...",
    ".98....6.",
    "8...6...3",
    "4..8.3..1",
    "7...2...6",
    ".6....28.",
    "...419..5",
    "....8..79",
];

const SOLVED: &str = "\
5 3 4 | 6 7 8 | 9 1 2
6 7 2 | 1 9 5 | 3 4 8
1 9 8 | 3 4 2 | 5 6 7
------+-------+------
8 5 9 | 7 6 1 | 4 2 3
4 2 6 | 8 5 3 | 7 9 1
7 1 3 | 9 2 4 | 8 5 6
------+-------+------
9 6 1 | 5 3 7 | 2 8 4
2 8 7 | 4 1 9 | 6 3 5
3 4 5 | 2 8 6 | 1 7 9
The solution is unique.
";

fn framed(bar: &str, [top, middle, bottom]: [&str; 3], newline: &str) -> String {
    let rows = ROWS.map(|row| format!("{bar} {} {bar} {} {bar} {} {bar}", &row[..3], &row[3..6], &row[6..]));
    let bands = Vec::from_iter(rows.chunks(3).map(|band| band.join(newline)));
    [top, &bands[0], middle, &bands[1], middle, &bands[2], bottom].join(newline)
}

#[test]
fn takes_a_puzzle_however_it_is_laid_out() {
    for puzzle in [
        ROWS.concat(),
        ROWS.concat().replace('.', "-"),
        format!("{:?}", ROWS.map(|row| Vec::from_iter(row.chars().map(|c| c.to_digit(10).unwrap_or(0))))),
        ROWS.map(|row| Vec::from_iter(row.chars().map(String::from)).join(",").replace('.', "")).join("\r\n"),
        ROWS.map(|row| String::from_iter(row.chars().flat_map(|c| [c, ';'])).replace('.', "")).join("\r"),
        framed("|", ["-------------------"; 3], "\n").replace('.', "-"),
        framed("", ["", "---|---|---", ""], "\n").replace('.', "-"),
        ROWS.join("\t").replace('.', "0"),
        framed("|", ["+-----+-----+-----+"; 3], "\r\n").replace('.', "_"),
        framed("│", ["┌─────┬─────┬─────┐", "├─────┼─────┼─────┤", "└─────┴─────┴─────┘"], "\n"),
        framed("|", [".-----.-----.-----.", ":-----+-----+-----:", "'-----'-----'-----'"], "\n"),
    ] {
        assert_eq!(output("sudoku", &[&puzzle]), SOLVED, "{puzzle}");
    }
    assert_eq!(output("sudoku", &ROWS), SOLVED);
}

#[test]
fn reads_standard_input() {
    for arguments in [&[][..], &["-"]] {
        assert_eq!(run_with_input("sudoku", arguments, &ROWS.join("\n")).stdout, SOLVED.as_bytes());
    }
    assert!(!run_with_input("sudoku", &[], "53..7").status.success());
}

#[test]
fn a_row_of_dashes_may_be_a_row_of_blanks() {
    let mut rows = ROWS.map(|row| row.replace('.', "-"));
    rows[1] = "-".repeat(9);
    let puzzle = Vec::from_iter(rows.chunks(3).map(|band| band.join("\n"))).join("\n-----------\n");
    assert_eq!(output("sudoku", &[&puzzle]), output("sudoku", &[&rows.concat().replace('-', ".")]));
}

#[test]
fn solves_a_hard_one_by_default() {
    let printed = output("sudoku", &[]);
    assert!(printed.starts_with("8 1 2 | 7 5 3 | 6 4 9\n") && printed.ends_with("is unique.\n"), "{printed}");
}

#[test]
fn says_when_there_are_more_solutions() {
    assert!(output("sudoku", &[&".".repeat(81)]).ends_with("The solution is not unique.\n"));
}

#[test]
fn names_what_is_wrong() {
    let puzzle = ROWS.concat();
    for (puzzle, complaint) in [
        (puzzle[1..].to_owned(), "81 cells, and this has 80"),
        (format!("{puzzle}.."), "81 cells, and this has 83"),
        (puzzle.replacen("195", "1x5", 1), "'x' at row 2, column 5"),
        (puzzle.replacen("53", "55", 1), "no solution"),
    ] {
        let result = run("sudoku", &[&puzzle]);
        let message = String::from_utf8_lossy(&result.stderr);
        assert!(!result.status.success() && result.stdout.is_empty() && message.contains(complaint), "{message}");
    }
}
