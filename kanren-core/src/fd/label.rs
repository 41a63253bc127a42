//! Labelling: giving each bounded variable each of its values.
//!
//! This file finds the variables and starts the labelling; `fork.rs` makes its choices. One that may be hard runs under
//! a soft cut until its first answer, so that its [`Guide`] can have it start again.

use super::finite::select_all;
use super::fork::{Labeller, Labelling};
use super::guide::Guide;
use super::pending::{Demand, Request};
use super::propagate::catch_up;
use super::typed::TypedVar;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Machine, Word};
use crate::search::{Search, Step};

/// With at most this many combinations of values, a bad choice costs too little for a guide to pay.
const EASY: u64 = 1 << 16;

/// The unbound variables of a term, as labelling sees them.
pub(crate) struct Variables {
    pub(crate) integers: Vec<IntVar>,
    /// Whether some variable would be left, or would bring new ones, once the integers have values.
    has_others: bool,
}

impl Variables {
    /// `None` after raising a limit.
    pub(crate) fn of(machine: &mut Machine, term: Word) -> Option<Self> {
        let variables = machine.variables(&[term])?;
        Some(Self::among(machine, &variables))
    }

    /// The integers among some unbound variables, and the selectors of those that have a type.
    pub(crate) fn among(heap: &Heap, variables: &[Word]) -> Self {
        let mut found: Self = Self { integers: Vec::with_capacity(variables.len()), has_others: false };
        for &var in variables {
            if let Some(integer) = IntVar::find(heap, var) {
                found.integers.push(integer);
                continue;
            }
            let selector = |typed: TypedVar| IntVar::find(heap, typed.selector(heap)?);
            found.integers.extend(TypedVar::all_on(heap, var).filter_map(selector));
            // A constructor with fields brings more variables.
            found.has_others |=
                TypedVar::find(heap, var).and_then(|typed| typed.enumeration(heap).and(selector(typed))).is_none();
        }
        found
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.integers.is_empty() && !self.has_others
    }

    pub(crate) fn any_bounded(&self, heap: &Heap) -> bool {
        self.integers.iter().any(|integer| integer.is_bounded(heap))
    }

    /// The unbound integer variables of this branch, oldest first.
    pub(crate) fn of_branch(machine: &Machine) -> Self {
        let vars = machine.stored().only(machine).map(|integer: IntVar| integer.variable(machine));
        let mut integers: Vec<IntVar> = vars.filter_map(|var| IntVar::find(machine, var)).collect();
        integers.reverse();
        integers.into()
    }

    /// A list of the integers in the heap.
    pub(super) fn to_list(&self, machine: &mut Machine) -> Word {
        self.integers.iter().rev().fold(Word::NIL, |rest, integer| machine.pair(integer.word(), rest))
    }

    /// Ends the step by labelling the integers that are bounded, or come to be.
    pub(crate) fn label(&self, search: &mut Search) -> Step {
        self.label_for::<Alone>(search, Word::NIL)
    }

    /// As [`label`](Self::label), with the steps of `L`.
    pub(crate) fn label_for<L: Labeller>(&self, search: &mut Search, context: Word) -> Step {
        let machine: &mut Machine = &mut search.machine;
        let mut sizes = self.integers.iter().map(|integer| integer.domain(machine).size(machine));
        let is_easy: bool = self.integers.len() < 2
            || sizes.try_fold(1, |product, size| size.checked_mul(product).filter(|&all| all <= EASY)).is_some();
        let list: Word = self.to_list(machine);
        if is_easy {
            return search.jump_with(L::step, Labelling { open: list, share: None, context });
        }
        let guide: Guide = Guide::first(machine, list, None, false);
        Labelling::start_run::<L>(search, guide, context, end_run::<L>)
    }
}

impl From<Vec<IntVar>> for Variables {
    fn from(integers: Vec<IntVar>) -> Self {
        Self { integers, has_others: false }
    }
}

/// Comes after a run without an answer, and starts another if the guide abandoned that one.
fn end_run<L: Labeller>(search: &mut Search) -> Step {
    let (guide, context): (Guide, Word) = search.state();
    if !guide.is_abandoned(&search.machine) {
        return Step::Fail;
    }
    let guide: Guide = guide.next(&mut search.machine, |_| Vec::new());
    Labelling::start_run::<L>(search, guide, context, end_run::<L>)
}

impl Labelling {
    /// Ends the step with the next fork. `None` if the labelling is complete.
    #[inline(always)]
    pub(crate) fn go_on<L: Labeller>(self, search: &mut Search) -> Option<Step> {
        let step: Option<Step> = self.fork::<L>(search);
        if let (None, Some(guide)) = (&step, self.guide(&search.machine)) {
            guide.end_restarts(search);
        }
        step
    }
}

/// Labelling as a goal of its own.
struct Alone;

impl Labeller for Alone {
    fn step(search: &mut Search) -> Step {
        search.state::<Labelling>().go_on::<Self>(search).unwrap_or(Step::Succeed)
    }
}

/// The step of `fd::label`. If no variable can be labelled yet, it leaves a note for the end of the branch.
pub(super) fn label(search: &mut Search) -> Step {
    let [term] = search.args();
    if !catch_up(&mut search.machine) || !select_all(&mut search.machine, term) {
        return Step::Fail;
    }
    if !search.machine.ready().is_empty() {
        // The goals that have woken go first.
        return Step::Jump(label);
    }
    let Some(variables) = Variables::of(&mut search.machine, term) else { return Step::Fail };
    if variables.has_others || !variables.integers.iter().all(|integer| integer.is_bounded(&search.machine)) {
        if !variables.any_bounded(&search.machine) {
            Request::new(Demand::Label, [term, Word::NIL, Word::NIL]).add_to_store(&mut search.machine);
            return Step::Succeed;
        }
        // Values for the bounded variables may give the others bounds, so this runs again afterwards.
        search.push(label, [term]);
    }
    variables.label(search)
}
