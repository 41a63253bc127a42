//! A branch's list of the constraints that it must account for at its end.

use super::{Machine, Word};

/// The fewest additions between two prunings.
const SLACK: usize = 16;

/// Adds `entry` to the roster in `slot`. Now and then, drops the entries that are no longer `open`.
pub(crate) fn enrol(machine: &mut Machine, slot: Word, entry: Word, open: impl Fn(&Machine, Word) -> bool) {
    let (mut list, mut countdown) = read(machine, slot);
    if countdown == 0 {
        let kept: Vec<Word> = machine.items(list).filter(|&entry| open(machine, entry)).collect();
        (list, countdown) = (machine.list(&kept, Word::NIL), kept.len().max(SLACK));
    }
    let list = machine.pair(entry, list);
    let roster = machine.tuple([list, Word::small(countdown as i64 - 1)]);
    machine.set(slot, roster);
}

/// The entries of the roster in `slot`, latest first.
pub(crate) fn entries(machine: &Machine, slot: Word) -> impl Iterator<Item = Word> {
    machine.items(read(machine, slot).0)
}

fn read(machine: &Machine, slot: Word) -> (Word, usize) {
    match machine.get(slot) {
        Word::NIL => (Word::NIL, SLACK),
        roster => (machine.field(roster, 0), machine.field(roster, 1).as_small() as usize),
    }
}
