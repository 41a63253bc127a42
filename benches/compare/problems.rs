//! The inputs that both kanren's workloads and the checks need.

/// Arto Inkala's puzzle of 2012, row by row, with 0 for a blank.
pub const SUDOKU: &str = "800000000003600000070090200050007000000045700000100030001000068008500010090000400";

/// Fisher and Thompson's 6 by 6 job shop. Each job is a sequence of (machine, duration).
pub const JOBS: [[(i64, i64); 6]; 6] = [
    [(2, 1), (0, 3), (1, 6), (3, 7), (5, 3), (4, 6)],
    [(1, 8), (2, 5), (4, 10), (5, 10), (0, 10), (3, 4)],
    [(2, 5), (3, 4), (5, 8), (0, 9), (1, 1), (4, 7)],
    [(1, 5), (0, 5), (2, 5), (3, 3), (4, 8), (5, 9)],
    [(2, 9), (1, 3), (4, 5), (5, 4), (0, 3), (3, 1)],
    [(1, 3), (3, 3), (5, 9), (0, 10), (4, 4), (2, 1)],
];

/// Lawrence's 10 by 5 job shop `la02`.
pub const LAWRENCE: [[(i64, i64); 5]; 10] = [
    [(0, 20), (3, 87), (1, 31), (4, 76), (2, 17)],
    [(4, 25), (2, 32), (0, 24), (1, 18), (3, 81)],
    [(1, 72), (2, 23), (4, 28), (0, 58), (3, 99)],
    [(2, 86), (1, 76), (4, 97), (0, 45), (3, 90)],
    [(4, 27), (0, 42), (3, 48), (2, 17), (1, 46)],
    [(1, 67), (0, 98), (4, 48), (3, 27), (2, 62)],
    [(4, 28), (1, 12), (3, 19), (0, 80), (2, 50)],
    [(1, 63), (0, 94), (2, 98), (3, 50), (4, 80)],
    [(4, 14), (0, 75), (2, 50), (1, 41), (3, 55)],
    [(4, 72), (2, 18), (1, 37), (3, 79), (0, 61)],
];

pub const TOWNS: usize = 18;

/// The rounded distances between towns that lie scattered over a square.
pub fn distances() -> [[i64; TOWNS]; TOWNS] {
    let towns: [(f64, f64); TOWNS] = std::array::from_fn(|i| ((i * i * 37 % 101) as f64, (i * i * i * 53 % 97) as f64));
    towns.map(|from| towns.map(|to| (from.0 - to.0).hypot(from.1 - to.1).round() as i64))
}

/// The roster. Shift 0 is a day off, and 3 is the night. Nobody has over five nights, six working days in a row, or an earlier
/// shift than the day before.
pub const PEOPLE: usize = 18;
pub const DAYS: usize = 28;
/// How many people each day's shifts 1, 2 and 3 need.
pub const STAFFING: [usize; 3] = [6, 5, 3];

/// The product that the search with many branches takes apart.
pub const PRODUCT: i64 = 5040;

/// The length of the list that the search with one branch reverses.
pub const LONG_LIST: i64 = 5000;

/// `count` numbers below `modulus`, in no order.
pub fn scattered(count: i64, modulus: i64) -> Vec<i64> {
    (1..=count).map(|i| i * 7919 % modulus).collect()
}
