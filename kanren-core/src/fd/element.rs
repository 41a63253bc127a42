//! `fd::element`. Its fields are the index, the value, and the list of items.

use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::ranges::Ranges;
use super::rule::Rule;
use super::unknown::Unknown;
use crate::machine::{Machine, Word};

/// `operands` are the index, the value, and then the items.
pub(super) fn post(machine: &mut Machine, operands: &[Word]) -> bool {
    let unknowns = operands.iter().map(|&operand| Some(Unknown::of(machine, operand)?.0)).collect::<Option<Vec<_>>>();
    let Some([index, value, items @ ..]) = unknowns.as_deref() else { return false };
    let list = machine.list(items, Word::NIL);
    let propagator = Propagator::new(machine, Kind::Element, Word::NIL, [*index, *value, list]);
    unknowns.iter().flatten().for_each(|&unknown| Unknown(unknown).subscribe(machine, propagator, event::ANY));
    Unknown(*index).restrict(machine, Interval::new(0, items.len() as i128 - 1))
}

pub(super) fn run(machine: &mut Machine, propagator: Propagator) -> bool {
    let [index, value, items] = propagator.fields(machine);
    let (index, value) = (Unknown(index), Unknown(value));
    if let Some(at) = index.value(machine) {
        let item = Unknown(machine.items(items).nth(at as usize).expect("the index is within the list"));
        let (item, value) = (item.term(machine), value.term(machine));
        return propagator.finish(machine) && machine.unify(item, value);
    }
    let (indexes, wanted) = (index.domain(machine), value.domain(machine).ranges(machine));
    let (mut places, mut values, mut count) = (Vec::new(), Vec::new(), 0);
    for (at, item) in (0..).zip(machine.items(items)).filter(|&(at, _)| indexes.contains(machine, at)) {
        let before = values.len();
        match Unknown(item).value(machine) {
            Some(item) => values.extend(wanted.contains(item.into()).then(|| Interval::between(item, item))),
            None => values.extend_from_slice(Unknown(item).domain(machine).meet(machine, wanted.parts()).parts()),
        }
        places.extend((values.len() > before).then(|| Interval::point(at)));
        count = at as usize;
    }
    machine.charge(count)
        && index.intersect(machine, Ranges::from_iter(places).parts())
        && value.intersect(machine, Ranges::from_iter(values).parts())
}

pub(super) fn describe(machine: &mut Machine, propagator: Propagator) -> (Rule, Vec<Word>) {
    let [index, value, items] = propagator.fields(machine);
    let unknowns: Vec<Word> = [index, value].into_iter().chain(machine.items(items)).collect();
    (Rule::Element, unknowns.into_iter().map(|unknown| Unknown(unknown).term(machine)).collect())
}
