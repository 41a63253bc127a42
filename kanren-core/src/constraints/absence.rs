//! `absento`.

use rustc_hash::FxHashSet;

use super::{Constraint, Kind, Projection, differ};
use crate::machine::{Machine, Numbered, Watcher, Word, record};

/// How far down a variable's chain to look for the same constraint. A repeat costs only time.
const LOOK_BACK: usize = 8;

record! {
    /// The variable neither is nor holds `needle`.
    pub(super) struct Absence {
        needle: Word,
    }
}

/// Makes `needle` differ from `term` and from every part of it, now and later.
#[inline]
pub(crate) fn absent(machine: &mut Machine, needle: Word, term: Word) -> bool {
    let needle = machine.walk(needle);
    if needle.is_var() || needle.is_compound() || needle == Word::WILDCARD {
        return absent_by_differing(machine, needle, term);
    }
    let test = |machine: &mut Machine, part: Word| {
        if part.is_var() {
            watch(machine, needle, part);
        }
        part != needle
    };
    machine.all_parts(term, |_| true, test)
}

#[inline(never)]
fn absent_by_differing(machine: &mut Machine, needle: Word, term: Word) -> bool {
    let test = |machine: &mut Machine, part: Word| match part.is_var() {
        // The needle may be the one that gets bound.
        true => {
            ![part, Word::WILDCARD].contains(&needle)
                && (!watch(machine, needle, part) || !needle.is_var() || differ(machine, [needle, part]))
        }
        false => differ(machine, [needle, part]),
    };
    machine.all_parts(term, |_| true, test)
}

/// Hangs the constraint on `var`; `false` if it is there already.
#[inline(never)]
fn watch(machine: &mut Machine, needle: Word, var: Word) -> bool {
    let mut latest = machine.chain_of(var).links(machine).take(LOOK_BACK);
    let is_new = !latest.any(|link| link.kind() == Absence::KIND && link.first::<Absence>(machine).needle == needle);
    drop(latest);
    if is_new {
        machine.watch(var, Absence { needle });
    }
    is_new
}

impl Watcher for Absence {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        absent(machine, self.needle, value)
    }
}

impl Kind for Absence {
    fn residuals(self, machine: &mut Machine, host: Word, projection: &mut Projection) -> Option<()> {
        projection.keep_unless_avoidable(machine, [self.needle, host], Constraint::Absent)
    }

    fn terms(self, _: &mut Machine, _: &mut FxHashSet<Word>) -> Vec<Word> {
        vec![self.needle]
    }
}
