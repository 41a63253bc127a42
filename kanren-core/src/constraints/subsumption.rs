//! Finding the constraints of an answer that may imply another, without trying every pair.
//!
//! The *leaves* of a constraint are its variables and atoms. To break one binds only its own variables, to terms made of
//! its own leaves. So that can break another only if it has all the other's leaves, the rarest among them.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::machine::{Machine, Word};
use crate::term::SeededMap;

/// Equal leaves have equal numbers.
pub(super) type Leaf = u64;

/// The leaves of `terms`, each once. `None` after raising a limit.
pub(super) fn leaves(machine: &mut Machine, terms: &[Word]) -> Option<Vec<Leaf>> {
    let mut found: Vec<Leaf> = Vec::new();
    let mut note = |machine: &mut Machine, part: Word| {
        if part.is_compound() && part.arity() > 0 {
            found.extend((!part.has_subterms()).then(|| FxBuildHasher.hash_one(machine.export_atom(part))));
        } else if part != Word::WILDCARD && part != Word::NIL {
            // The sides of a disequality may be lists of its places, whose ends are no part of what it says.
            found.push(part.0);
        }
        true
    };
    if !terms.iter().all(|&term| machine.all_parts(term, |_| true, &mut note)) {
        return None;
    }
    found.sort_unstable();
    found.dedup();
    Some(found)
}

/// The numbers of constraints, each under its rarest leaf.
pub(super) struct SubsumptionIndex(SeededMap<Leaf, Vec<usize>>);

impl SubsumptionIndex {
    pub(super) fn new<'a>(constraints: impl Iterator<Item = (usize, &'a [Leaf])> + Clone) -> Self {
        let mut counts: SeededMap<Leaf, usize> = SeededMap::default();
        constraints.clone().flat_map(|(_, leaves)| leaves).for_each(|&leaf| *counts.entry(leaf).or_default() += 1);
        let mut by_leaf: SeededMap<Leaf, Vec<usize>> = SeededMap::default();
        for (number, leaves) in constraints {
            if let Some(&rarest) = leaves.iter().min_by_key(|leaf| counts[leaf]) {
                by_leaf.entry(rarest).or_default().push(number);
            }
        }
        Self(by_leaf)
    }

    /// Those that may imply a constraint with these leaves.
    pub(super) fn of(&self, leaves: &[Leaf]) -> impl Iterator<Item = usize> {
        leaves.iter().filter_map(|leaf| self.0.get(leaf)).flatten().copied()
    }
}
