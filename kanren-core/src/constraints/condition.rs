//! Conditions: what a branch takes for granted when negation on a cycle cannot be decided yet, or is undefined.
//!
//! A condition is a residual goal, so a scope answers only for its own, and labelling does not lose it. What becomes of
//! an answer that has some depends on whose answer it is:
//!
//! | Answer of | Result |
//! |---|---|
//! | A table | A rule of the [`Program`], whose head is the answer. |
//! | The goal under `not!` | A rule too. The `not!` then holds on condition that its head is false. |
//! | The query | It is passed over, and the run ends with an error. |
//! | The test of `condu!` or `onceo!` | It is passed over, and is an error if no other comes. |
//! | Anything else | An error. |
//!
//! The program is the run's ground program, which tabling solves later, and an [`Atom`] is one of its statements. An
//! answer that is *passed over* fails, and leaves an error behind for later.

use std::sync::{Arc, OnceLock};

use super::Kind;
use super::well_founded::{Atom, Literal, Program, Truth};
use crate::machine::{Extension, Handle, Heap, Machine, ResidualGoal, Watcher, Word, record};
use crate::search::{Search, Step};
use crate::term::{Error, Site};

record! {
    /// In the store of a branch that makes this `claim` about the `atom`.
    pub(super) struct Condition {
        atom: Atom,
        claim: Claim,
        /// The tabled relation on the cycle.
        site: Handle<Site>,
        /// A cell made when the condition was posted, whose index tells its age.
        birth: Word,
    }

    #[derive(PartialEq)]
    enum Claim {
        True,
        False,
        /// No condition: the branch has left the soft cut of its `not!`, and its answers prove the atom.
        Proves,
    }
}

impl Watcher for Condition {
    fn residual_goal(self, heap: &Heap) -> Option<ResidualGoal> {
        let site: &Site = self.site.as_static(heap);
        Some(ResidualGoal { birth: self.birth, site, terms: Word::NIL, need: None, is_undefined: true })
    }
}

impl Kind for Condition {}

impl Condition {
    fn post(machine: &mut Machine, atom: Atom, claim: Claim, site: Handle<Site>) {
        let birth: Word = machine.var();
        machine.add_residual_goal(Self { atom, claim, site, birth });
    }

    fn literal(self) -> Option<Literal> {
        (self.claim != Claim::Proves).then_some(Literal { atom: self.atom, is_positive: self.claim == Claim::True })
    }

    /// The error for when the outcome of `goals` would depend on this condition.
    fn would_decide(self, heap: &Heap, goals: &str) -> Error {
        self.residual_goal(heap).expect("a condition never closes").would_decide(goals)
    }
}

impl Machine {
    /// The conditions of this scope, latest first.
    #[inline]
    fn conditions(&self) -> impl Iterator<Item = Condition> {
        self.may_have_residual_goals().then(|| self.stored().only(self)).into_iter().flatten()
    }

    #[inline]
    pub(crate) fn has_conditions(&self) -> bool {
        self.may_have_residual_goals() && self.conditions().next().is_some()
    }

    /// What the answer of this scope rests on.
    pub(crate) fn literals(&self) -> Vec<Literal> {
        self.conditions().filter_map(Condition::literal).collect()
    }

    /// Goes on as if `atom`, an answer of the relation at `site`, were true.
    #[cold]
    pub(crate) fn assume(&mut self, atom: Atom, site: &'static Site) {
        if atom == Atom::UNDEFINED || Program::of(self).truth(atom) != Truth::True {
            let site: Handle<Site> = Handle::of_static(self, site);
            Condition::post(self, atom, Claim::True, site);
        }
    }
}

/// Has the innermost `not!` hold only on condition that `atom` is false.
fn qualify_negation(search: &mut Search, atom: Atom, site: Handle<Site>) {
    let assume_false = |search: &mut Search| {
        let (atom, site): (Atom, Handle<Site>) = search.state();
        Condition::post(&mut search.machine, atom, Claim::False, site);
        Step::Succeed
    };
    search.before_otherwise(assume_false, (atom, site));
}

/// Lets the innermost `not!` go on without the current branch, which is about to park in a table of the relation at
/// `site`.
pub(crate) fn delay_negation(search: &mut Search, site: &'static Site) {
    let (atom, site) = (Program::of(&mut search.machine).add_atom(), Handle::of_static(&mut search.machine, site));
    qualify_negation(search, atom, site);
    Condition::post(&mut search.machine, atom, Claim::Proves, site);
}

/// The step that ends the goal under `not!` or `findall!`, for an answer with conditions.
pub(super) fn end_subgoal(search: &mut Search) -> Step {
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    let (conditions, body): (Vec<Condition>, Vec<Literal>) =
        (search.machine.conditions().collect(), search.machine.literals());
    if let Some(detached) = conditions.iter().find(|condition| condition.claim == Claim::Proves) {
        Program::of(&mut search.machine).add_rule(detached.atom, body);
    } else if search.soft_cuts().next() != Some(true) {
        // The innermost soft cut is no `not!`.
        search.machine.raise(conditions[0].would_decide(&search.machine, "a `findall!`"));
    } else if body.iter().all(|literal| literal.atom == Atom::UNDEFINED) {
        // So the query's own branches, which may move to another thread, never name an atom of this run.
        qualify_negation(search, Atom::UNDEFINED, conditions[0].site);
    } else {
        let program: &mut Program = Program::of(&mut search.machine);
        let atom: Atom = program.add_atom();
        program.add_rule(atom, body);
        qualify_negation(search, atom, conditions[0].site);
    }
    Step::Fail
}

/// Whether the current answer of the test of `condu!` or `onceo!`, is passed over, since it has a condition that is
/// younger than the test's commit `flag`. If so, the later arms are made to start with an error.
pub(super) fn is_passed_over(search: &mut Search, flag: Word) -> bool {
    let Some(latest) = search.machine.conditions().next().filter(|latest| latest.birth.index() > flag.index()) else {
        return false;
    };
    let refuse = |search: &mut Search| {
        let error: Error = search.state::<Condition>().would_decide(&search.machine, "a `condu!` or `onceo!`");
        Step::when(search.machine.raise(error))
    };
    search.before_otherwise(refuse, latest);
    true
}

/// The error for the first undefined answer of the query. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct PassedOver(Arc<OnceLock<Error>>);

impl Extension for PassedOver {
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(self.clone()))
    }
}

impl PassedOver {
    /// The one of this run, which is made at the first call.
    pub(crate) fn of(machine: &mut Machine) -> Self {
        let passed: Box<Self> = machine.extensions.take().unwrap_or_default();
        machine.extensions.put(passed.clone());
        *passed
    }

    /// How a run ends that has no more answers: with the error, if an answer was passed over.
    pub(crate) fn end<T>(passed: Option<&Self>) -> Result<Option<T>, Error> {
        passed.and_then(|passed| passed.0.get()).map_or(Ok(None), |error| Err(error.clone()))
    }
}

/// The step that ends a branch of the query, for an answer with conditions.
pub(super) fn end_query(search: &mut Search) -> Step {
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    let (passed, machine) = (PassedOver::of(&mut search.machine), &search.machine);
    let latest: Condition = machine.conditions().next().expect("the answer has a condition");
    passed.0.get_or_init(|| latest.would_decide(machine, "whether the query has another answer"));
    Step::Fail
}
