//! Finding the constraints of an answer that may imply another, without trying every pair.
//!
//! `simplify` tests whether A implies B by making the sides of B equal, and seeing whether that violates A. The
//! *leaves* of a constraint are its variables and atoms. The test binds only variables of B, to terms made of leaves of
//! B, so it can violate A only if B has every leaf of A. It is enough to list A under its rarest leaf, and to look
//! under each leaf of B. Thus `x != 1` is found for `(x, y) != (1, 2)`, and `z != 3` is not.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::machine::{Machine, Word};
use crate::term::SeededMap;

/// The bits of a word, or the hash of an atom that is too large for one. A collision only costs a needless test.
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

    /// The numbers of the constraints that may imply a constraint with these leaves.
    pub(super) fn of(&self, leaves: &[Leaf]) -> impl Iterator<Item = usize> {
        leaves.iter().filter_map(|leaf| self.0.get(leaf)).flatten().copied()
    }
}
