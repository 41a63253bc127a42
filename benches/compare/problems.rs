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

/// The product that the search with many branches takes apart.
pub const PRODUCT: i64 = 5040;

/// The length of the list that the search with one branch reverses.
pub const LONG_LIST: i64 = 5000;

/// `count` numbers below `modulus`, in no order.
pub fn scattered(count: i64, modulus: i64) -> Vec<i64> {
    (1..=count).map(|i| i * 7919 % modulus).collect()
}
