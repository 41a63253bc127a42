//! `absento`.

use super::differ;
use crate::machine::{Machine, Watch, Watcher, Word};

/// How far down a variable's chain to look for the same constraint. A repeat costs only time.
const LOOK_BACK: usize = 8;

/// Makes `needle` differ from `term` and from every part of it, now and later.
#[inline]
pub(crate) fn absent(machine: &mut Machine, needle: Word, term: Word) -> bool {
    let needle = machine.walk(needle);
    if needle.is_var() || needle.is_compound() {
        machine.all_subterms(term, |machine, part| match part.is_var() {
            // The needle may be the one that gets bound.
            true => {
                part != needle && (!watch(machine, needle, part) || !needle.is_var() || differ(machine, [needle, part]))
            }
            false => differ(machine, [needle, part]),
        })
    } else {
        machine.all_subterms(term, |machine, part| {
            if part.is_var() {
                watch(machine, needle, part);
            }
            part != needle
        })
    }
}

/// Hangs the constraint on `var`; `false` if it is there already.
#[inline(never)]
fn watch(machine: &mut Machine, needle: Word, var: Word) -> bool {
    let is_same = |watcher: Watcher| watcher.watch == Watch::Absence && watcher.words[0] == needle;
    let is_new = !machine.watchers(var).take(LOOK_BACK).any(is_same);
    if is_new {
        machine.watch(var, Watch::Absence, [needle, Word::NIL]);
    }
    is_new
}
