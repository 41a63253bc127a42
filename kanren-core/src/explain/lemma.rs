//! The derivations of answers in tables. A caller gets only the answer, so they are kept on the side.

use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Call;
use super::derivation::{Inference, MAX_ENTRIES};
use super::recorder::Recorder;
use super::view::{Viewer, bytes};
use crate::search::{Search, Step};
use crate::term::Term;

/// About the most memory that the kept derivations take together.
const MAX_BYTES: usize = 64 << 20;

/// The address of a tabled relation's body, and the arguments of an answer.
type Claim = (usize, Term);

/// The first derivation of each answer, which therefore uses only answers that came before it.
#[derive(Default)]
pub(super) struct Lemmas {
    derivations: FxHashMap<Claim, (Vec<Inference>, u64)>,
    bytes: usize,
}

impl Lemmas {
    /// `derivation`, with that of each tabled goal under the goal where it first stands, and how many goals are left out.
    pub(super) fn fill_in(&self, (derivation, mut omitted): (Vec<Inference>, u64)) -> (Vec<Inference>, u64) {
        let (mut filled, mut seen) = (Vec::new(), FxHashSet::default());
        let mut pending: Vec<Inference> = derivation.into_iter().rev().collect();
        while let Some(mut inference) = pending.pop() {
            let claim = inference.table.map(|table| (table, Term::tuple(inference.goal.values.iter().cloned())));
            if let Some((claim, (goals, more))) = claim.and_then(|claim| self.derivations.get_key_value(&claim))
                && seen.insert(claim)
            {
                inference.choices.clone_from(&goals[0].choices);
                if filled.len() + pending.len() < MAX_ENTRIES {
                    let nested = |goal: &Inference| Inference { depth: inference.depth + goal.depth, ..goal.clone() };
                    pending.extend(goals[1..].iter().rev().map(nested));
                } else {
                    omitted += goals.len() as u64 - 1;
                }
                omitted += more;
            }
            filled.push(inference);
        }
        (filled, omitted)
    }
}

/// The step after the body of a tabled relation, whose call is the argument.
pub(super) fn keep_lemma(search: &mut Search) -> Step {
    search.machine.clock.refund();
    let call: Call = search.state();
    Recorder::with(search, |Recorder { lemmas, proof, .. }, search| {
        if lemmas.bytes >= MAX_BYTES.min(search.machine.clock.limits.max_memory / 4) {
            return;
        }
        let goal = call.instance(&search.machine, &mut Viewer::default());
        let claim =
            (std::ptr::from_ref(call.site(&search.machine).body).addr(), Term::tuple(goal.values.iter().cloned()));
        lemmas.derivations.entry(claim).or_insert_with(|| {
            let derivation = proof.derivation(search, goal);
            let weigh =
                |inference: &Inference| size_of::<Inference>() + inference.goal.values.iter().map(bytes).sum::<usize>();
            lemmas.bytes += derivation.0.iter().map(weigh).sum::<usize>();
            derivation
        });
    });
    Step::Succeed
}
