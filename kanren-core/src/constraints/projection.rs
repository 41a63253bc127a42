//! Finding the constraints that an answer must show. Its other variables are *hidden*: they need only have some value.
//!
//! Most hidden variables have endless values, and can be chosen to satisfy any `!=` or `absento` that mentions them. A
//! *finite* one, such as a bounded integer, cannot. So it is shown, with its own constraints, as soon as a constraint
//! that has no other way out ties it to a variable that is shown.
//!
//! No choice of values is known to satisfy a residual goal, so one is never dropped.
//!
//! The projection *asks* a variable by calling [`Kind::residuals`](super::Kind::residuals) of each of its watchers,
//! which answer through `keep` and the like. With the answer `x`, `x != y` is dropped; after `fd!(y in 1..=2)` it is
//! kept, and `y` is then shown and asked in turn.

use rustc_hash::FxHashSet;

use super::Constraint;
use super::kind::methods;
use super::mention::index_goals;
use crate::machine::{Chain, Exporter, Machine, Values, Word};
use crate::term::{Term, sorting};

/// The state of copying out one answer.
#[derive(Default)]
pub(super) struct Projection {
    pub(super) purpose: Purpose,
    /// Copies terms out. The variables that it has met are those that are shown so far.
    pub(super) exporter: Exporter,
    /// The constraints that the answer will show.
    pub(super) kept: Vec<Constraint>,
    /// The variables of the term itself, if any variable may have a type.
    pub(super) in_term: FxHashSet<Word>,
    /// For a kind to note the records that it has reported, when they hang on several variables.
    pub(super) seen: FxHashSet<Word>,
    /// The variables of the branch that may have only finitely many values.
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
    /// An answer of the query, which is never posted again.
    Answer,
    /// An answer of a table or under `findall!`.
    #[default]
    Subgoal,
    /// A copy from a branch that goes on, as for `copy_termo`. Goals that wait only on other variables are left out.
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

    /// Keeps the constraint that `make` gives for `terms`. The constraint must hang on each of their variables, since
    /// nothing is kept while a hidden one is being asked.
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

    /// As [`keep`](Self::keep), for a constraint that any of its variables could satisfy by having a value that nothing
    /// else has.
    pub(super) fn keep_unless_avoidable(
        &mut self,
        machine: &mut Machine,
        terms: [Word; 2],
        make: fn(Term, Term) -> Constraint,
    ) -> Option<()> {
        let variables = machine.variables(&terms)?;
        self.keep_or_put_off(machine, Avoidable { terms, variables, make })
    }

    /// Keeps the constraint if some variable of it is shown and all the others are shown or finite.
    fn keep_or_put_off(&mut self, machine: &mut Machine, constraint: Avoidable) -> Option<()> {
        let (variables, is_shown) = (&constraint.variables, |&var: &Word| self.exporter.has_met(var));
        // There can be millions of constraints, each too small for its walk to count toward the limits.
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
        // A constraint may hang only on a hidden variable, so the finite ones that have a watcher besides their domain
        // are asked too. They get a `seen` of their own, since they are asked again if they come to be shown.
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
            for avoidable in std::mem::take(&mut self.put_off) {
                self.keep_or_put_off(machine, avoidable)?;
            }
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
