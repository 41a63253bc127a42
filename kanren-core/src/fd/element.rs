//! The propagator of `fd::element`: `items[index] == value`.
//!
//! It keeps the indexes whose item can be the value, and the values that such an item can have. Once the index is
//! known, it unifies that item with the value. A `bool` result is `false` if the constraint cannot hold.

use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Word, record};

record! {
    struct Element {
        index: IntVar,
        value: IntVar,
        /// A list of integer variables.
        items: Word,
    }
}

/// `operands` are the index, the value, and then the items.
pub(super) fn post(solver: &mut Solver, operands: &[Word]) -> bool {
    let Some(all) = IntVar::of_each(solver, operands) else { return false };
    let (index, value, items) =
        (IntVar::from_word(all[0]), IntVar::from_word(all[1]), solver.list(&all[2..], Word::NIL));
    let propagator = solver.start(Kind::Element, Word::NIL, Element { index, value, items });
    all.iter().for_each(|&integer| IntVar::from_word(integer).subscribe(solver, propagator, event::ANY));
    index.restrict(solver, Interval::new(0, all.len() as i128 - 3))
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let Element { index, value, items } = propagator.body(solver);
    if let Some(at) = index.value(solver) {
        let item = IntVar::listed(solver, items).nth(at as usize).expect("the index is within the list");
        let (item, value) = (item.term(solver), value.term(solver));
        return propagator.finish(solver) && solver.unify(item, value);
    }
    let (indexes, wanted) = (index.domain(solver), value.domain(solver));
    let size: usize = indexes.size(solver) as usize;
    // The indexes and the values to keep, and the position of the list `rest` in `items`.
    let (mut places, mut values, mut position) = (Vec::with_capacity(size), Vec::with_capacity(size), 0);
    // `ranges` is `wanted` as intervals, made only if some item is not known.
    let (mut rest, mut ranges) = (items, None);
    indexes.each_part(solver, |part| {
        for at in part.low as usize..part.high as usize + 1 {
            (position..at).for_each(|_| rest = solver.field(rest, 1));
            let (item, before) = (IntVar::from_word(solver.field(rest, 0)).domain(solver), values.len());
            match item.value(solver) {
                Some(item) if wanted.contains(solver, item.into()) => values.push(Interval::between(item, item)),
                Some(_) => {}
                None => values
                    .extend(item.meet(solver, ranges.get_or_insert_with(|| wanted.ranges(solver)).parts()).parts()),
            }
            if values.len() > before {
                places.push(Interval::between(at as i64, at as i64));
            }
            position = at;
        }
    });
    // Among known items a second run would find nothing new, so these changes need not wake this propagator.
    let is_final: bool = ranges.is_none() && index != value;
    propagator.set_scheduled(solver, is_final);
    let holds: bool = (places.len() == size || index.intersect(solver, &places)) && value.intersect(solver, &values);
    if is_final {
        propagator.set_scheduled(solver, false);
    }
    holds && solver.charge(position)
}

pub(super) fn operands(heap: &Heap, propagator: Propagator) -> Vec<IntVar> {
    let Element { index, value, items } = propagator.body(heap);
    [index, value].into_iter().chain(IntVar::listed(heap, items)).collect()
}
