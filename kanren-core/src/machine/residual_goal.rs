//! Residual goals: `#[waits]` calls and `featureo`s that still wait, and the conditions of negation on a cycle.
//!
//! Such a goal may have no solution, so its branch holds only if the goal does. An answer must show the goal, and a
//! `not!`, `findall!` or committed choice whose outcome would depend on it raises an error.

use super::{Chain, Machine, Word};
use crate::term::{Error, ErrorKind, Site};

/// What the machine knows of a residual goal. The goal itself is an open watcher in the store.
#[derive(Clone, Copy)]
pub(crate) struct ResidualGoal {
    /// A cell that was made when the goal was posted. The heap keeps its order, so the cell's index tells the goal's
    /// age.
    pub(crate) birth: Word,
    /// The relation that the goal calls.
    pub(crate) site: &'static Site,
    /// One term that holds all that the goal constrains.
    pub(crate) terms: Word,
    /// What the goal waits for, in words, if a query may not end while it waits.
    pub(crate) need: Option<&'static str>,
    /// Whether the goal is a tabled call that is neither true nor false, and not a call that waits.
    pub(crate) is_undefined: bool,
}

impl ResidualGoal {
    /// The error for when the outcome of `goals`, such as a `not!`, would depend on this goal.
    pub(crate) fn would_decide(self, goals: &str) -> Error {
        let name: &str = self.site.relation;
        if self.is_undefined {
            let message: String = format!(
                "the table of `{name}` rests on a cycle through `not!`, and an answer that is neither true nor false \
                 cannot decide {goals}; break the cycle, or rule that answer out with another goal"
            );
            return Error::new(ErrorKind::Unsupported, message).at(self.site);
        }
        let message: String =
            format!("a call of `{name}` still waits, so it cannot decide {goals}; bind its arguments first");
        self.unbound(message)
    }

    /// The error for ending a query with this goal, if no answer may show it.
    pub(crate) fn unmet_need(self) -> Option<Error> {
        let (name, need): (&str, &str) = (self.site.relation, self.need?);
        Some(self.unbound(format!("`{name}` waits for {need}, and nothing is left to bind it")))
    }

    fn unbound(self, message: String) -> Error {
        let error: Error = Error::new(ErrorKind::Unbound, message);
        if self.site.file.is_empty() { error } else { error.at(self.site) }
    }
}

impl Machine {
    /// The residual goals of this branch, each with its link in the store, oldest first.
    #[inline]
    pub(crate) fn residual_goals(&self) -> Vec<(Chain, ResidualGoal)> {
        if !self.may_have_residual_goals() {
            return Vec::new();
        }
        let mut found: Vec<(Chain, ResidualGoal)> =
            self.stored().links(self).filter_map(|link| Some((link, self.residual_goal(link)?))).collect();
        found.reverse();
        found
    }

    /// A residual goal that this branch has posted since the cell `mark` was made.
    #[inline]
    pub(crate) fn residual_goal_since(&self, mark: Word) -> Option<ResidualGoal> {
        if !self.may_have_residual_goals() {
            return None;
        }
        self.links_since(mark)
            .filter_map(|link| self.residual_goal(link))
            .find(|residual_goal| residual_goal.birth.index() > mark.index())
    }
}
