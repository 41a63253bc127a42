//! The goals where branches died.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::call::is_tabled;
use super::derivation::Inference;
use super::instance::Instance;
use crate::facts::Fact;
use crate::search::Body;
use crate::term::Term;

/// A goal where branches of the search died, as the one that had got furthest saw it.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(super) goal: Instance,
    pub(super) cause: Cause,
    pub(super) calls: Calls,
    pub(super) count: u64,
    pub(super) derivation: Vec<Inference>,
}

impl Failure {
    /// The goal, with the values that it failed on.
    pub fn goal(&self) -> &Instance {
        &self.goal
    }

    /// Why it failed on those.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// The calls that led to the goal, innermost first. Of a long chain, only both ends are kept.
    pub fn calls(&self) -> &[Instance] {
        &self.calls.kept
    }

    /// How many calls led to the goal.
    pub fn depth(&self) -> u64 {
        self.calls.depth()
    }

    /// How many branches died at this goal.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// If the goal is a `not!`, that and then the goals behind the answer of the negated goal, each before those that it
    /// used.
    pub fn derivation(&self) -> &[Inference] {
        &self.derivation
    }

    pub(super) fn new(goal: Instance, cause: Cause, calls: Calls) -> Self {
        Self { goal, cause, calls, count: 1, derivation: Vec::new() }
    }
}

/// A chain of calls.
#[derive(Clone, Debug, Default)]
pub(super) struct Calls {
    /// Innermost first.
    pub(super) kept: Vec<Instance>,
    /// The depth of each.
    pub(super) depths: Vec<u64>,
}

impl Calls {
    pub(super) fn depth(&self) -> u64 {
        self.depths.first().copied().unwrap_or(0)
    }
}

/// Why a goal failed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Cause {
    /// Unification met two parts that differ.
    #[non_exhaustive]
    Clash {
        /// The part of the left side, or of the argument.
        left: Term,
        /// The part of the right side, or of the pattern.
        right: Term,
    },
    /// Unification would have put a variable inside its own value.
    #[non_exhaustive]
    Cycle {
        /// The variable.
        variable: Term,
        /// The value, which holds it.
        term: Term,
    },
    /// The sides of `!=` are equal.
    Equal,
    /// Unification gave a variable a value that a constraint rules out.
    #[non_exhaustive]
    Constraint {
        /// The value.
        value: Term,
        /// The goals whose constraints rule it out, or if none does alone, all those on the variable. A goal that
        /// ran hundreds of constraints ago is missing.
        goals: Vec<Instance>,
    },
    /// The patterns of no clause match.
    #[non_exhaustive]
    NoClause {
        /// Each clause, with the reason.
        clauses: Vec<(Instance, Cause)>,
    },
    /// No fact of the database matches.
    #[non_exhaustive]
    NoFact {
        /// Up to three of the relation's facts, the most alike first. It is empty if the relation has none.
        nearest: Vec<Fact>,
        /// The positions, from 0, of two arguments that match the first of those when they change places.
        /// It is `None` unless swapping them in the source was seen to help.
        swapped: Option<(usize, usize)>,
        /// Whether the relation has any facts.
        has_facts: bool,
    },
    /// The goal under `not!` has an answer, which [`Failure::derivation`] has.
    Negation,
    /// A goal that is not looked into has no answer: a relation of the library, a test in Rust, or a constraint.
    #[non_exhaustive]
    NoAnswer {
        /// The goals that had put constraints on its variables.
        constraints: Vec<Instance>,
    },
    /// Every goal held, but no labelling of the integers meets all their constraints.
    NoLabelling,
}

/// How far a branch had got.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Reach {
    /// Its place among the goals that must hold one after another.
    pub(super) progress: u64,
    pub(super) depth: u64,
}

impl Reach {
    /// Whether this is worth the time that it takes to describe. In a deep recursion each level is a little further.
    fn surpasses(self, known: Self) -> bool {
        self.progress > known.progress || self.progress == known.progress && self.depth > known.depth + known.depth / 8
    }
}

/// A failure, with what is needed to rank it and to finish it.
pub(super) struct Death {
    pub(super) failure: Failure,
    pub(super) reach: Reach,
    /// What the goal called, if it is a call.
    pub(super) callee: Option<&'static Body>,
}

/// Tells the goals of the source apart: the address of its text, its line, and the address of what it called.
pub(super) type GoalKey = (usize, u32, usize);

/// One record for each goal of the source, so a long search takes no more room than a short one.
#[derive(Default)]
pub(super) struct Deaths {
    records: Vec<Death>,
    positions: FxHashMap<GoalKey, usize>,
}

impl Deaths {
    /// Counts a death. It is described only if it is the furthest at its goal.
    pub(super) fn add(&mut self, goal: GoalKey, reach: Reach, describe: impl FnOnce() -> Death) {
        let at = *self.positions.entry(goal).or_insert(self.records.len());
        let Some(known) = self.records.get_mut(at) else { return self.records.push(describe()) };
        let count = known.failure.count + 1;
        if reach.surpasses(known.reach) {
            *known = describe();
        }
        known.failure.count = count;
    }

    /// The furthest first. Among equals, a call that found nothing says more than one of several tests that failed.
    pub(super) fn ranked(mut self) -> Vec<Death> {
        let is_test = |death: &Death| death.failure.goal.relation().is_none();
        self.records.sort_by_key(|death| (Reverse(death.reach.progress), is_test(death), Reverse(death.reach.depth)));
        // That a table is empty says less than where its goals died, unless it is the furthest.
        let mut is_first = true;
        self.records.retain(|death| std::mem::take(&mut is_first) || !death.callee.is_some_and(is_tabled));
        self.records
    }
}
