//! Hiding *data*, the facts that are not written as literals, from an explanation. `inquiry` does so in place, once the
//! trials have run.
//!
//! Nothing tracks where a value came from. Once a run has read data, an atom shows only if it is known to be *public*:
//! in the program's text, in the query's own values, or in the derivation of an answer that the query has.

use std::collections::HashSet;

use super::derivation::Derivation;
use super::explanation::{Explanation, Outcome};
use super::failure::{CallChain, Cause};
use super::instance::{Instance, Notation};
use super::layout::{ELLIPSIS, WIDTH, clip};
use super::terms::{ellipsis, fields, is_atom, parts, rebuilt};
use crate::term::{Error, Repr, Term};

/// The most parts of one term that are made public. A term with shared parts may have far more than it takes room for.
const MAX_PUBLIC_PARTS: usize = 1 << 20;

#[derive(Default)]
pub(crate) struct Privacy {
    /// `None` if all atoms are public.
    public: Option<HashSet<Term>>,
    /// Whether anything has been hidden so far. The explanation then says so.
    pub(crate) has_hidden: bool,
}

impl Privacy {
    /// Hides every atom but those in `terms`.
    pub(crate) fn showing(terms: &[&Term]) -> Self {
        let mut public: HashSet<Term> = HashSet::new();
        for term in terms {
            public.extend(parts(term).take(MAX_PUBLIC_PARTS).filter(|part| is_atom(part)).cloned());
        }
        Self { public: Some(public), has_hidden: false }
    }

    pub(crate) fn is_on(&self) -> bool {
        self.public.is_some()
    }

    /// Whether `atom` must be hidden, which is then noted.
    fn hides(&mut self, atom: &Term) -> bool {
        let hides: bool = is_atom(atom) && self.public.as_ref().is_some_and(|public| !public.contains(atom));
        self.has_hidden |= hides;
        hides
    }

    /// Whether `term` has an atom that is not public, in which case the caller must not show it.
    pub(crate) fn withholds(&mut self, term: &Term) -> bool {
        parts(term).any(|part| self.hides(part))
    }

    /// `term`, with `…` for its hidden atoms. It recurses, so `term` must be of bounded depth.
    pub(crate) fn term(&mut self, term: &Term) -> Term {
        if !fields(term).is_empty() {
            return rebuilt(term, |fields| fields.iter_mut().for_each(|field| self.hide_term(field)));
        }
        if self.hides(term) { ellipsis() } else { term.clone() }
    }

    fn hide_term(&mut self, term: &mut Term) {
        *term = self.term(term);
    }

    pub(crate) fn hide_goal(&mut self, goal: &mut Instance) {
        goal.values.iter_mut().for_each(|value| self.hide_term(value));
        if let Notation::Variables(variables) = &mut goal.notation {
            for bound in variables.iter_mut().flat_map(|variable| &mut variable.bounds) {
                bound.take_if(|bound| self.hides(&Repr::Int(*bound).term()));
            }
        }
    }

    fn hide_goals(&mut self, goals: &mut [Instance]) {
        goals.iter_mut().for_each(|goal| self.hide_goal(goal));
    }

    fn hide_derivation(&mut self, derivation: &mut Derivation) {
        for inference in &mut derivation.goals {
            self.hide_goal(&mut inference.goal);
            // A fact that no longer equals the goal's values has hidden data.
            inference.fact.take_if(|fact| fact.terms() != inference.goal.values);
        }
    }

    fn hide_cause(&mut self, cause: &mut Cause) {
        match cause {
            Cause::Clash { left, right } | Cause::Cycle { variable: left, term: right } => {
                self.hide_term(left);
                self.hide_term(right);
            }
            Cause::Constraint { value, goals } => {
                self.hide_term(value);
                self.hide_goals(goals);
            }
            Cause::NoClause { clauses } => {
                for (clause, cause) in clauses {
                    self.hide_goal(clause);
                    self.hide_cause(cause);
                }
            }
            Cause::NoAnswer { constraints: goals } | Cause::Exhausted { goals, .. } => self.hide_goals(goals),
            // Data is never among the nearest facts.
            Cause::NoFact { .. } | Cause::Equal | Cause::Negation | Cause::NoLabelling => {}
        }
    }

    /// Hides the data in all that the watched run and the search for a conflict have found.
    pub(crate) fn hide(&mut self, explanation: &mut Explanation) {
        if !self.is_on() {
            return;
        }
        self.hide_derivation(&mut explanation.derivation);
        for failure in &mut explanation.failures {
            self.hide_goal(&mut failure.goal);
            self.hide_goals(&mut failure.calls.kept);
            self.hide_cause(&mut failure.cause);
            self.hide_derivation(&mut failure.derivation);
            if let Some((_, Some(token))) = &mut failure.token {
                self.hide_term(token);
            }
        }
        if let Some(conflict) = &mut explanation.conflict {
            conflict.clues.iter_mut().for_each(|clue| self.hide_goal(&mut clue.goal));
        }
        self.hide_goals(&mut explanation.deepest.kept);
        if let Some((goal, CallChain { kept, .. })) = &mut explanation.culprit {
            self.hide_goal(goal);
            self.hide_goals(kept);
        }
        if let Outcome::Stopped(error) = &mut explanation.outcome {
            *error = self.error(error);
        }
    }

    /// `error` without its source and the values in its message. The engine quotes both terms and names between
    /// backticks, so of the quoted pieces only names, public atoms and what follows "expected " stay. Of the text
    /// around them, numbers go.
    pub(crate) fn error(&mut self, error: &Error) -> Error {
        let Some(public) = self.public.as_ref().filter(|_| !error.is_limit() || error.best_cost().is_some()) else {
            return error.clone();
        };
        let public: Vec<String> = public.iter().map(|atom| clip(atom, WIDTH)).collect();
        let is_name = |text: &str| {
            let is_word: bool = text.chars().all(|next| next.is_alphanumeric() || "_!:".contains(next));
            is_word && text.starts_with(char::is_lowercase) && text.parse::<bool>().is_err() || text == "#[pure]"
        };
        let is_number =
            |word: &str| word.trim_start_matches(['-', '(']).starts_with(|next: char| next.is_ascii_digit());
        let mut pieces: Vec<String> = Vec::new();
        for (at, piece) in error.message().split('`').enumerate() {
            pieces.push(if at % 2 == 0 {
                piece.split(' ').map(|word| if is_number(word) { ELLIPSIS } else { word }).collect::<Vec<_>>().join(" ")
            } else if is_name(piece) || public.iter().any(|atom| atom == piece) || pieces[at - 1].ends_with("expected ")
            {
                piece.to_owned()
            } else {
                ELLIPSIS.to_owned()
            });
        }
        let message: String = pieces.join("`");
        self.has_hidden |= message != error.message() || std::error::Error::source(error).is_some();
        error.reworded(message)
    }
}
