//! What `==` and `!=` do to integer variables: they narrow domains through a [`Solver`], which propagates the change.
//!
//! Each `bool` here says whether the branch goes on. It is `false` if the constraints cannot hold, or after an error.

use super::formula::Relation;
use super::interval::Interval;
use super::propagate::solve;
use super::rule::Rule;
use super::solver::Solver;
use super::variable::IntVar;
use super::{disequalities, dispatch};
use crate::machine::{Machine, Values, Word};

impl IntVar {
    /// Wakes as a watcher, once unification has bound its logic variable to `value`, which may be another variable.
    pub(crate) fn bound_to(self, machine: &mut Machine, value: Word) -> bool {
        // An earlier watcher of the same variable may have led to a binding.
        let value = machine.walk(value);
        if !value.is_var() {
            let Some(value) = machine.as_int(value) else { return self.raise_not_an_integer(machine, value) };
            return self.value(machine) == Some(value)
                || solve(machine, |solver| self.restrict(solver, Interval::between(value, value)));
        }
        let Some(heir) = Self::find(machine, value) else {
            if machine.chain_of(value).has_domain(Values::Typed) {
                return self.raise_not_an_integer(machine, value);
            }
            // The other variable has no domain, so this one moves there.
            return machine.watch_domain(value, Values::Integers, self);
        };
        solve(machine, |solver| merge(solver, self, heir))
    }
}

/// Retires `old`, whose logic variable has been bound to that of `heir`. Its domain and its constraints are posted
/// again on `heir`, so that one such as `x < y` sees that its variables are now one.
fn merge(solver: &mut Solver, old: IntVar, heir: IntVar) -> bool {
    let domain = old.domain(solver).ranges(solver);
    let variable = old.variable(solver);
    let mut rules = Vec::new();
    for (other, offset) in disequalities::of(solver, old) {
        rules.push((Rule::pair(Relation::Differs, offset), vec![variable, other.term(solver)]));
    }
    for propagator in old.propagators(solver).collect::<Vec<_>>() {
        // One that has the variable twice is listed twice.
        if propagator.is_alive(solver) {
            rules.extend(dispatch::describe(solver, propagator));
            propagator.finish(solver);
        }
    }
    old.retire(solver);
    // Each rule is one step, or 8 nodes, on the clock. They were listed latest first, and are posted oldest first.
    solver.charge(8 * rules.len())
        && heir.intersect(solver, domain.parts())
        && rules.iter().rev().all(|(rule, operands)| rule.post(solver, operands))
}

/// Posts `var != term` by taking `term` out of the domain of `var`. `None`, with nothing done, unless `term` is an
/// integer and `var` has a domain.
pub(crate) fn exclude(machine: &mut Machine, var: Word, term: Word) -> Option<bool> {
    let (value, integer) = (machine.as_int(term)?, IntVar::find(machine, var)?);
    // A committed choice looks on the trail for the variables that its test has constrained.
    machine.touch(var);
    Some(solve(machine, |solver| integer.remove(solver, value.into())))
}
