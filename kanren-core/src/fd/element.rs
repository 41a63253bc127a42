//! `fd::element`.

use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::ranges::Ranges;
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
    let (indexes, wanted) = (index.domain(solver), value.domain(solver).ranges(solver));
    let (mut places, mut values, mut count) = (Vec::new(), Vec::new(), 0);
    for (at, item) in (0..).zip(IntVar::listed(solver, items)).filter(|&(at, _)| indexes.contains(solver, at)) {
        let before = values.len();
        match item.value(solver) {
            Some(item) => values.extend(wanted.contains(item.into()).then(|| Interval::between(item, item))),
            None => values.extend_from_slice(item.domain(solver).meet(solver, wanted.parts()).parts()),
        }
        places.extend((values.len() > before).then(|| Interval::point(at)));
        count = at as usize;
    }
    solver.charge(count)
        && index.intersect(solver, Ranges::from_iter(places).parts())
        && value.intersect(solver, Ranges::from_iter(values).parts())
}

pub(super) fn operands(heap: &Heap, propagator: Propagator) -> Vec<IntVar> {
    let Element { index, value, items } = propagator.body(heap);
    [index, value].into_iter().chain(IntVar::listed(heap, items)).collect()
}
