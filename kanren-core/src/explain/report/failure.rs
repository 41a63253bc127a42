//! The goals where branches failed, and the causes, as an explanation gives them to the user. `watch` makes them, and
//! `wording` prints them.

use super::derivation::{Derivation, Inference};
use super::instance::Instance;
use crate::facts::Fact;
use crate::term::Term;

/// A goal where branches of the search failed, as the one that had got furthest saw it.
#[derive(Clone, Debug)]
pub struct Failure {
    pub(crate) goal: Instance,
    pub(crate) cause: Cause,
    pub(crate) calls: CallChain,
    pub(crate) count: u64,
    pub(crate) derivation: Derivation,
    /// Whether every goal held, and labelling then failed.
    pub(crate) is_of_labelling: bool,
    /// In a parse, the offset that it had reached, and the token there unless the input had ended.
    pub(crate) token: Option<(u64, Option<Term>)>,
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

    /// How many branches failed at this goal.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// If the goal is a `not!`, that and then the goals behind the answer of the negated goal, each before those that
    /// it used.
    pub fn derivation(&self) -> &[Inference] {
        &self.derivation.goals
    }

    /// In a rule of a grammar, how many tokens of the input come before the one that the parse had reached.
    pub fn offset(&self) -> Option<u64> {
        self.token.as_ref().map(|&(offset, _)| offset)
    }

    pub(crate) fn new(goal: Instance, cause: Cause, calls: CallChain) -> Self {
        Self { goal, cause, calls, count: 1, derivation: Derivation::default(), is_of_labelling: false, token: None }
    }
}

/// The calls that led to a goal. The middle of a long chain is missing.
#[derive(Clone, Debug, Default)]
pub(crate) struct CallChain {
    /// Innermost first.
    pub(crate) kept: Vec<Instance>,
    /// The depth of each.
    pub(crate) depths: Vec<u64>,
}

impl CallChain {
    pub(crate) fn depth(&self) -> u64 {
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
        /// Up to three of the relation's facts, the most alike first. [Data](crate::Query::show_data) is left out.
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
    /// A variable of a finite type has no value left that meets the goal; or if every goal held, none that meets them
    /// all.
    #[non_exhaustive]
    Exhausted {
        /// The types that have run out of values.
        types: Vec<String>,
        /// The goals that took the values away.
        goals: Vec<Instance>,
    },
    /// Every goal held, but no labelling of the integers meets all their constraints.
    NoLabelling,
}
