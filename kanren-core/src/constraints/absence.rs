//! `absento`.

use super::differ;
use crate::machine::{Machine, Watch, Word};

/// How far down a variable's chain to look for the same constraint. A repeat costs only time.
const LOOK_BACK: usize = 8;

/// Makes `needle` differ from `term` and from every part of it, now and later.
pub(crate) fn absent(machine: &mut Machine, needle: Word, term: Word) -> bool {
    let needle = machine.walk(needle);
    let fits_in_word = !needle.is_var() && !needle.is_compound();
    machine.all_subterms(term, |machine, part| {
        if part == needle {
            return false;
        }
        if !part.is_var() {
            return fits_in_word || differ(machine, [needle, part]);
        }
        let is_known = |watcher: crate::machine::Watcher| watcher.watch == Watch::Absence && watcher.words[0] == needle;
        if machine.watchers(part).take(LOOK_BACK).any(is_known) {
            return true;
        }
        machine.watch(part, Watch::Absence, [needle, Word::NIL]);
        // The needle may be the one that gets bound.
        !needle.is_var() || differ(machine, [needle, part])
    })
}
