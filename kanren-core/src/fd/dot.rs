//! `fd::dot` and `fd::sum`, as linear equations with bounds consistency.
//!
//! A run of an equation costs its length, so a long one becomes a tree of short ones. See Harvey and Schimpf, *Bounds
//! Consistency Techniques for Long Linear Constraints*, 2002.

use super::formula::Relation;
use super::interval::Interval;
use super::linear::Linear;
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::Word;

/// A sum with more terms is added up in blocks.
const LONG: usize = 64;
const BLOCK: usize = 12;

/// Posts that `terms`, each a weight and an item, add up to `total`. Partial sums are made only of terms that
/// fit in `i32`, so they cannot overflow. They are fixed once the items are, so no answer shows them.
pub(super) fn post(solver: &mut Solver, mut terms: Vec<(i64, Word)>, total: Word) -> bool {
    let post = |solver: &mut Solver, terms: &[(i64, Word)], total: Word| {
        Linear::post_terms(solver, Relation::Equals, terms.iter().copied().chain([(-1, total)]), 0)
    };
    let fits_i32 = |&(weight, item): &(i64, Word)| {
        let item: Interval = IntVar::bounds_of(solver, item);
        item.is_bounded() && (item * Interval::between(weight, weight)).abs().high <= i32::MAX.into()
    };
    if terms.len() > LONG && terms.iter().all(fits_i32) {
        while terms.len() > BLOCK {
            let sums: Vec<(i64, Word)> = terms.chunks(BLOCK).map(|_| (1, solver.var())).collect();
            if !terms.chunks(BLOCK).zip(&sums).all(|(block, &(_, sum))| post(solver, block, sum)) {
                return false;
            }
            terms = sums;
        }
    }
    post(solver, &terms, total)
}
