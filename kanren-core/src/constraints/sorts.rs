//! `symbolo`, `numbero` and `stringo`.

use crate::machine::{Machine, Sort, Word};

/// Makes `word` be of `sort`, now or whenever it is bound.
#[inline]
pub(crate) fn has_sort(machine: &mut Machine, word: Word, sort: Sort) -> bool {
    let word = machine.walk(word);
    if !word.is_var() {
        return word.sort() == Some(sort);
    }
    match machine.chain_of(word).confined_to() {
        Some(known) => known == sort,
        None => {
            machine.confine(word, sort);
            true
        }
    }
}
