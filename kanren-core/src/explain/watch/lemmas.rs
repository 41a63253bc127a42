//! The derivations of answers in tables. A caller gets only the answer, so they are kept on the side, as *lemmas*.
//!
//! A lemma's *claim* is the whole tuple of arguments, with its constraints. When the body of `path(1, _)` ends with
//! `path(1, 3)`, its proof `path(1, 2); edge(2, 3)` becomes the lemma for that claim, and names the lemma for
//! `path(1, 2)`. A lemma can only name earlier ones, so no derivation goes round in a circle. `diagnosis` adds
//! the lemmas, which all branches share, and `proof` looks them up.

use std::collections::HashMap;

use rustc_hash::FxHashSet;

use super::causes::tentatively;
use super::goals::Activation;
use crate::constraints::{self, Literal, Program, Reified};
use crate::explain::report::{Derivation, Inference, parts};
use crate::machine::{Limits, Machine};
use crate::search::Search;
use crate::term::Term;

/// The most goals and choices that a derivation keeps.
pub(super) const MAX_GOALS: usize = 10_000;
/// The most open claims that a call is compared with, if no claim is the call itself.
const MAX_COMPARED: usize = 256;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Claim {
    /// The address of a tabled relation's body.
    relation: usize,
    /// The tuple of arguments.
    answer: Reified,
}

#[derive(Default)]
pub(super) struct Lemmas {
    /// By the lemma's number.
    derivations: Vec<Derivation>,
    numbers: HashMap<Claim, usize>,
    /// The claims that have variables, which a caller may bind later.
    open: Vec<(Claim, usize)>,
    /// The derivations that rest on a `not!` that tabling has delayed, each with its conditions. Each is a lemma only
    /// once its conditions are known to hold.
    conditional: HashMap<Claim, Vec<(Vec<Literal>, usize)>>,
    /// About how much memory the lemmas take. They may have a quarter of the limit.
    bytes: usize,
}

impl Lemmas {
    /// Keeps what `derive` gives for the answer that `call` has now, unless that has a lemma or there is no room.
    pub(super) fn add(
        &mut self,
        search: &mut Search,
        call: Activation,
        derive: impl FnOnce(&Self, &mut Search) -> Derivation,
    ) {
        if self.bytes >= search.machine.clock.limits.max_memory / 4 {
            return;
        }
        let Some(claim) = claim(search, call).filter(|claim| !self.numbers.contains_key(claim)) else { return };
        let derivation: Derivation = derive(self, search);
        self.bytes += claim.answer.bytes + size_of_val(&derivation.goals[..]);
        for Inference { goal, .. } in &derivation.goals {
            self.bytes += goal.values.iter().map(|value| parts(value).count()).sum::<usize>() * 2 * size_of::<Term>();
        }
        if search.machine.has_conditions() {
            self.conditional.entry(claim).or_default().push((search.machine.literals(), self.derivations.len()));
        } else {
            if !claim.answer.term.is_ground() {
                self.open.push((claim.clone(), self.derivations.len()));
            }
            self.numbers.insert(claim, self.derivations.len());
        }
        self.derivations.push(derivation);
    }

    /// The number of a lemma that proves `call`, as it stands now.
    pub(super) fn find(&self, search: &mut Search, call: Activation) -> Option<usize> {
        let claim: Claim = claim(search, call)?;
        let decided = || {
            let (candidates, program) = (self.conditional.get(&claim)?, search.machine.extensions.peek::<Program>()?);
            candidates.iter().find(|(conditions, _)| program.holds(conditions)).map(|&(_, number)| number)
        };
        self.numbers.get(&claim).copied().or_else(decided).or_else(|| {
            let mut open = self.open.iter().filter(|(other, _)| other.relation == claim.relation).take(MAX_COMPARED);
            let subsumes = |general: &Claim| meet(&general.answer, &claim.answer).as_ref() == Some(&claim.answer);
            open.find(|(general, _)| subsumes(general)).map(|&(_, number)| number)
        })
    }

    /// `derivation`, with each lemma under the first goal that names it.
    pub(super) fn expand(&self, Derivation { goals: mut pending, mut omitted }: Derivation) -> Derivation {
        let (mut goals, mut seen) = (Vec::new(), FxHashSet::default());
        pending.reverse();
        while let Some(mut inference) = pending.pop() {
            if let Some(lemma) =
                inference.lemma.filter(|&lemma| seen.insert(lemma)).map(|lemma| &self.derivations[lemma])
            {
                inference.choices.clone_from(&lemma.goals[0].choices);
                omitted += lemma.omitted;
                if goals.len() + pending.len() < MAX_GOALS {
                    let nested = |goal: &Inference| Inference { depth: inference.depth + goal.depth, ..goal.clone() };
                    pending.extend(lemma.goals[1..].iter().rev().map(nested));
                } else {
                    omitted += lemma.goals.len() as u64 - 1;
                }
            }
            goals.push(inference);
        }
        Derivation { goals, omitted }
    }
}

/// The claim of `call` as it stands now; `None` if its arguments cannot be copied out.
fn claim(search: &mut Search, call: Activation) -> Option<Claim> {
    let (relation, args) = (std::ptr::from_ref(call.site(&search.machine).body).addr(), call.args(&search.machine));
    let mut answer: Reified = tentatively(search, |search| Reified::take_part(&mut search.machine, args))?;
    if answer.term.is_ground() {
        answer.constraints.clear();
    }
    Some(Claim { relation, answer })
}

/// The most general answer that is a case of both, if there is one. It is `other` just when `one` subsumes that.
pub(crate) fn meet(one: &Reified, other: &Reified) -> Option<Reified> {
    let mut machine: Machine = Machine::new(Limits::default(), constraints::WATCHERS);
    let (one, other) = (one.restore(&mut machine)?, other.restore(&mut machine)?);
    if machine.unify(one, other) { Reified::take_part(&mut machine, other) } else { None }
}
