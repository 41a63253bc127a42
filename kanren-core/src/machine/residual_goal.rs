//! Constraints that nobody knows to be satisfiable. A branch holds only provided that they do.

use super::{Chain, Machine, Word};
use crate::term::{Error, ErrorKind, Site};

/// What an open watcher of the store says of itself, if it is such a constraint.
#[derive(Clone, Copy)]
pub(crate) struct ResidualGoal {
    /// A cell that was made when it was posted. The heap keeps its order, so that tells its age.
    pub(crate) birth: Word,
    /// The relation that it is a call of.
    pub(crate) site: &'static Site,
    /// A term of all that it is about.
    pub(crate) terms: Word,
    /// What it waits for, if a query may not end without that.
    pub(crate) need: Option<&'static str>,
}

impl ResidualGoal {
    /// The error for one on which the outcome of `goals` would depend.
    pub(crate) fn would_decide(self, goals: &str) -> Error {
        let name: &str = self.site.relation;
        let message: String =
            format!("a call of `{name}` still waits, so it cannot decide {goals}; bind its arguments first");
        self.unbound(message)
    }

    /// The error for one that no answer may show.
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
    /// Those of this branch with their links, oldest first.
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

    /// One that this branch has posted since the cell `mark` was made.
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
