//! Finding the constraints that an answer must show. Its other variables are *hidden*: they need only have some value.
//!
//! Most hidden variables have endless values, and can be chosen to satisfy any `!=` or `absento` that mentions them. A
//! *finite* one, such as a bounded integer, cannot. So it is shown, with its own constraints, as soon as a constraint
//! that has no other way out ties it to a variable that is shown.
//!
//! No choice of values is known to satisfy a residual goal, so one is never dropped.

use rustc_hash::FxHashSet;

use super::Constraint;
use super::kind::methods;
use super::mention::index_goals;
use crate::machine::{Chain, Exporter, Machine, Values, Word};
use crate::term::{Term, sorting};

#[derive(Default)]
pub(super) struct Projection {
    pub(super) purpose: Purpose,
    /// It has the variables that are shown so far.
    pub(super) exporter: Exporter,
    pub(super) kept: Vec<Constraint>,
    /// The variables of the term itself, if any variable may have a type.
    pub(super) in_term: FxHashSet<Word>,
    /// For a kind to note the records that it has reported, when they hang on several variables.
    pub(super) seen: FxHashSet<Word>,
    finite: FxHashSet<Word>,
    /// The same, in the order found.
    finite_in_order: Vec<Word>,
    /// Whether the watchers that are being asked hang on a hidden variable.
    pub(super) is_host_hidden: bool,
    put_off: Vec<Avoidable>,
}

/// A constraint that is kept only if enough of its variables come to be shown.
struct Avoidable {
    terms: [Word; 2],
    variables: Vec<Word>,
    make: fn(Term, Term) -> Constraint,
}

/// What a term is copied out for.
#[derive(Clone, Copy, PartialEq, Default)]
pub(super) enum Purpose {
    /// It is an answer of the query, and is never posted again.
    Answer,
    /// It is an answer of a table or under `findall!`.
    #[default]
    Subgoal,
    /// Its branch goes on, and so still answers for the goals that wait on other variables.
    Copy,
}

impl Projection {
    pub(super) fn new(purpose: Purpose) -> Self {
        Self { purpose, ..Self::default() }
    }

    /// Copies a term out, and shows its variables. `None`, here and below, after raising an error.
    #[inline]
    pub(super) fn show(&mut self, machine: &mut Machine, term: Word) -> Option<Term> {
        self.exporter.export(machine, term)
    }

    fn show_all(&mut self, machine: &mut Machine, terms: &[Word]) -> Option<Vec<Term>> {
        terms.iter().map(|&term| self.show(machine, term)).collect()
    }

    /// Whether any variable is shown.
    pub(super) fn shows_any(&self) -> bool {
        !self.exporter.variables.is_empty()
    }

    pub(super) fn note_finite(&mut self, variable: Word) {
        if self.finite.insert(variable) {
            self.finite_in_order.push(variable);
        }
    }

    /// Keeps the constraint that `make` gives for `terms`. It must hang on each of their variables.
    pub(super) fn keep(
        &mut self,
        machine: &mut Machine,
        terms: &[Word],
        make: impl FnOnce(Vec<Term>) -> Constraint,
    ) -> Option<()> {
        if !self.is_host_hidden {
            let terms: Vec<Term> = self.show_all(machine, terms)?;
            self.kept.push(make(terms));
        }
        Some(())
    }

    /// As [`keep`](Self::keep), for one that any of its variables could satisfy by having a value that nothing else has.
    pub(super) fn keep_unless_avoidable(
        &mut self,
        machine: &mut Machine,
        terms: [Word; 2],
        make: fn(Term, Term) -> Constraint,
    ) -> Option<()> {
        let variables = machine.variables(&terms)?;
        self.keep_or_put_off(machine, Avoidable { terms, variables, make })
    }

    fn keep_or_put_off(&mut self, machine: &mut Machine, constraint: Avoidable) -> Option<()> {
        let (variables, is_shown) = (&constraint.variables, |&var: &Word| self.exporter.has_met(var));
        // Each may be too small to be charged for, and there can be millions.
        if !machine.charge(16 + variables.len()) {
            return None;
        }
        if variables.iter().any(is_shown) && variables.iter().all(|var| is_shown(var) || self.finite.contains(var)) {
            let [first, second] = constraint.terms;
            let (first, second) = (self.show(machine, first), self.show(machine, second));
            self.kept.push((constraint.make)(first?, second?));
        } else {
            self.put_off.push(constraint);
        }
        Some(())
    }

    /// Finds the constraints on what is shown, which may show more.
    pub(super) fn complete(&mut self, machine: &mut Machine) -> Option<()> {
        if machine.may_have_types() {
            self.in_term.extend(self.exporter.variables.iter().map(|&(variable, _)| variable));
        }
        let stored: Vec<Chain> = if self.purpose == Purpose::Copy {
            index_goals(machine)?
        } else {
            for (link, _) in machine.residual_goals() {
                if !machine.charge(16) {
                    return None;
                }
                (methods(link.kind()).show)(link, machine, self)?;
            }
            machine.open_links().collect()
        };
        for link in stored {
            (methods(link.kind()).announce)(link, machine, self)?;
        }
        let mut asked = self.ask_shown(machine, 0)?;
        // A constraint may hang on none but a hidden one of its variables.
        let (seen, finite) = (std::mem::take(&mut self.seen), std::mem::take(&mut self.finite_in_order));
        self.is_host_hidden = true;
        for var in finite.into_iter().rev() {
            if !self.exporter.has_met(var) && machine.chain_of(var).links(machine).nth(1).is_some() {
                self.ask(machine, var)?;
            }
        }
        (self.is_host_hidden, self.seen) = (false, seen);
        loop {
            asked = self.ask_shown(machine, asked)?;
            std::mem::take(&mut self.put_off)
                .into_iter()
                .try_for_each(|avoidable| self.keep_or_put_off(machine, avoidable))?;
            if asked == self.exporter.variables.len() {
                return Some(());
            }
        }
    }

    /// Asks about the variables from number `asked` on, and gives how many there are by then.
    fn ask_shown(&mut self, machine: &mut Machine, mut asked: usize) -> Option<usize> {
        while let Some(&(var, _)) = self.exporter.variables.get(asked) {
            self.ask(machine, var)?;
            asked += 1;
        }
        Some(asked)
    }

    fn ask(&mut self, machine: &mut Machine, var: Word) -> Option<()> {
        let mut links: Vec<Chain> = machine.chain_of(var).links(machine).collect();
        sorting::sort_by_key(&mut links, |link| link.kind());
        // That an integer variable is a number goes without saying, unless it is to fail on other values later.
        let is_implied: bool = self.purpose == Purpose::Answer && machine.chain_of(var).has_domain(Values::Integers);
        if let Some(sort) = machine.chain_of(var).sort().filter(|_| !is_implied) {
            self.keep(machine, &[var], |mut terms| Constraint::of_sort(sort, terms.swap_remove(0)))?;
        }
        links.into_iter().try_for_each(|link| (methods(link.kind()).residuals)(link, machine, var, self))
    }
}
