//! The propagator of `fd::circuit`: the successors differ, no path closes early, and every place can reach every other.
//! `next[place]` is the successor of a place. A `bool` result is `false` if there can be no circuit.
//!
//! If 0 leads to 3 and 3 to 1, then 1 may not lead to 0 unless those are all the places. See Caseau and Laburthe,
//! *Solving Small TSPs with Constraints*, 1997.

use super::distinct;
use super::domain::{BITS, Domain, is_chunkable};
use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::ranges::ones;
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Word};

pub(super) fn post(solver: &mut Solver, next: &[Word]) -> bool {
    let Some(integers) = IntVar::of_each(solver, next) else { return false };
    let places: Interval = Interval::new(0, next.len() as i128 - 1);
    let list: Word = solver.list(&integers, Word::NIL);
    let propagator: Propagator = solver.start(Kind::Circuit, Word::NIL, list);
    for integer in integers.into_iter().map(IntVar::from_word) {
        integer.subscribe(solver, propagator, event::ANY);
        if !integer.restrict(solver, places) {
            return false;
        }
    }
    distinct::post(solver, next).is_some()
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let next: Vec<IntVar> = operands(solver, propagator);
    let known: Vec<Option<usize>> = next.iter().map(|own| own.value(solver).map(|to| to as usize)).collect();
    let mut is_entered: Vec<bool> = vec![false; next.len()];
    if known.iter().flatten().any(|&to| std::mem::replace(&mut is_entered[to], true)) {
        return false;
    }
    let path = |first: usize| std::iter::successors(Some(first), |&place| known[place]);
    if !is_entered.contains(&false) {
        return propagator.finish(solver)
            && (next.is_empty() || path(0).take(next.len()).skip(1).all(|place| place != 0));
    }
    for first in (0..next.len()).filter(|&place| !is_entered[place]) {
        let (steps, last) = path(first).enumerate().last().expect("a path has its first place");
        if steps + 1 < next.len() && !next[last].remove(solver, first as i128) {
            return false;
        }
    }
    // After a change, the next run will know more. The test of connection needs domains that fit in chunks of bits.
    solver.charge(next.len() * next.len().div_ceil(BITS as usize))
        && (propagator.is_scheduled(solver) || !is_chunkable(0, next.len() as i64) || is_connected(solver, &next))
}

/// Whether place 0 leads to all the others, and all lead back to it.
fn is_connected(heap: &Heap, next: &[IntVar]) -> bool {
    let width: usize = BITS as usize;
    // The possible successors of a place, in chunks of 58 bits, each with its index. `marked` has the same form.
    let roads = |place: usize| {
        let domain: Domain = next[place].domain(heap);
        let (low, high) = domain.i29_ends(heap).expect("the domain is chunkable");
        (low / BITS..high / BITS + 1).map(move |at| (at as usize, domain.chunk(heap, at * BITS)))
    };
    let (mut marked, mut order): (Vec<u64>, Vec<usize>) =
        (vec![0; next.len().div_ceil(width)], Vec::with_capacity(next.len()));
    // Breadth first from place 0.
    marked[0] = 1;
    order.push(0);
    for done in 0..next.len() {
        let Some(&place) = order.get(done) else { return false };
        for (at, onward) in roads(place) {
            order.extend(ones(onward & !marked[at]).map(|bit| at * width + bit as usize));
            marked[at] |= onward;
        }
    }
    marked.fill(0);
    marked[0] = 1;
    // Now a mark means that a place leads back to 0, and `order` keeps the others. Those that were reached last tend to
    // be the nearest to the way back.
    order.reverse();
    order.pop();
    while !order.is_empty() {
        let before: usize = order.len();
        order.retain(|&place| {
            let leads_back: bool = roads(place).any(|(at, onward)| onward & marked[at] != 0);
            marked[place / width] |= u64::from(leads_back) << (place % width);
            !leads_back
        });
        if order.len() == before {
            return false;
        }
    }
    true
}

pub(super) fn operands(heap: &Heap, propagator: Propagator) -> Vec<IntVar> {
    IntVar::listed(heap, propagator.body(heap)).collect()
}
