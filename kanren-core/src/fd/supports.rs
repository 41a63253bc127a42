//! Domain consistency for a formula of two or three variables with values in `0..58`, from a table of its solutions. A
//! domain is a `u64` with a bit for each value. `nonlinear.rs` keeps the table, and narrows the variables.
//!
//! The table has a row for each value of `z`, and in it a bit for each value of `y - x`. For `abs(a - b) == 1` there is
//! no `z`, and the one row has the bits -1 and 1. For `a + b == 9 || a == 2 * b`, which is not about a difference,
//! there is no `x`: `z` is `a`, and row 4 has the bits 5 and 2. A missing variable counts as 0.

use super::domain::BITS;
use super::formula::{Factor, Formula, Sum};
use super::ranges::ones;

/// The bit of the difference 0.
const ZERO: i64 = BITS - 1;
/// The domain of a variable that is missing.
const MISSING: u64 = 1;
/// The *roles* that a variable may have, which index the arrays here.
const X: usize = 0;
const Y: usize = 1;
const Z: usize = 2;

pub(super) struct Supports {
    /// For each operand that was open when the formula was posted, whether it is `x`, `y` or `z`.
    roles: Vec<Option<usize>>,
    /// The first operand of each of `x`, `y` and `z`.
    pub(super) operands: [Option<usize>; 3],
    /// The domains that the rows are complete for. Branches share the table, so it only grows.
    covered: [u64; 3],
    rows: Vec<u128>,
}

impl Supports {
    /// `variables` has for each operand the number of its variable, unless it is a constant. There are `count` of
    /// those. Unless a table `is_wanted`, the formula gets one only if one row will do.
    pub(super) fn new(formula: &Formula, variables: &[Option<usize>], count: usize, is_wanted: bool) -> Option<Self> {
        let orders: &[[usize; 3]] = match count {
            2 if !is_wanted => &[[X, Y, Z]],
            2 => &[[X, Y, Z], [Z, Y, X]],
            3 if is_wanted => &[[X, Y, Z], [X, Z, Y], [Z, X, Y]],
            _ => return None,
        };
        // An order gives each variable its role.
        orders.iter().find_map(|order| {
            let roles: Vec<Option<usize>> = variables.iter().map(|variable| Some(order[(*variable)?])).collect();
            let fits: bool = !roles.contains(&Some(X)) || is_about_difference(formula, &roles);
            let operands: [Option<usize>; 3] = [X, Y, Z].map(|role| roles.iter().position(|&own| own == Some(role)));
            fits.then(|| Self { roles, operands, covered: [0; 3], rows: Vec::new() })
        })
    }

    /// Extends the table to these domains, and gives how many evaluations that took. `constant` has the other operands.
    /// `None` if a result is too large to decide on.
    pub(super) fn cover(
        &mut self,
        formula: &Formula,
        domains: [Option<u64>; 3],
        constant: impl Fn(usize) -> Option<i64>,
    ) -> Option<usize> {
        let wanted: [u64; 3] = [X, Y, Z].map(|role| self.covered[role] | domains[role].unwrap_or(MISSING));
        if wanted == self.covered {
            return Some(0);
        }
        let [xs, ys, zs] = wanted;
        let differences: u128 = ones(xs).fold(0, |all, x| all | u128::from(ys) << (ZERO - i64::from(x)));
        self.rows.resize(zs.ilog2() as usize + 1, 0);
        for z in ones(zs) {
            for bit in (0..2 * BITS).filter(|bit| differences >> bit & 1 == 1) {
                let values: [i64; 3] = [0, bit - ZERO, z.into()];
                let holds: bool =
                    formula.holds(&|at| self.roles[at].map(|role| values[role]).or_else(|| constant(at)))?;
                self.rows[z as usize] |= u128::from(holds) << bit;
            }
        }
        self.covered = wanted;
        Some((differences.count_ones() * zs.count_ones()) as usize)
    }

    /// The values that are in some solution, and whether all combinations of those are solutions.
    pub(super) fn filter(&self, domains: [Option<u64>; 3]) -> ([u64; 3], bool) {
        let [xs, ys, zs] = domains.map(|domain| domain.unwrap_or(MISSING));
        let (mut kept, mut everywhere, mut pairs): ([u64; 3], u64, u32) = ([0; 3], ys, 0);
        // `pairs` counts the `(x, z)` that have some `y`, and `everywhere` has each `y` that suits them all.
        for z in ones(zs) {
            let row: u128 = self.rows[z as usize];
            for x in ones(xs) {
                let partners: u64 = (row >> (ZERO - i64::from(x))) as u64 & ys;
                if partners != 0 {
                    kept = [kept[X] | 1 << x, kept[Y] | partners, kept[Z] | 1 << z];
                    (everywhere, pairs) = (everywhere & partners, pairs + 1);
                }
            }
        }
        (kept, everywhere == kept[Y] && pairs == kept[X].count_ones() * kept[Z].count_ones())
    }
}

/// Whether adding one number to both `x` and `y` changes nothing.
fn is_about_difference(formula: &Formula, roles: &[Option<usize>]) -> bool {
    let weight = |(coefficient, factor): &(i64, Factor)| match factor {
        Factor::Operand(at) if matches!(roles[*at], Some(X | Y)) => i128::from(*coefficient),
        _ => 0,
    };
    let mut holds: bool = true;
    formula.each_sum(&mut |Sum(terms, _)| holds &= terms.iter().map(weight).sum::<i128>() == 0);
    holds
}
