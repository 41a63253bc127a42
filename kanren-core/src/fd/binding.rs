//! What `==` and `!=` do to integer variables.

use super::formula::Relation;
use super::interval::Interval;
use super::propagate::solve;
use super::rule::Rule;
use super::solver::Solver;
use super::variable::IntVar;
use super::{disequalities, dispatch};
use crate::machine::{Machine, Values, Word};

impl IntVar {
    /// Reacts to the binding of its variable to `value`.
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
            return machine.watch_domain(value, Values::Integers, self);
        };
        solve(machine, |solver| merge(solver, self, heir))
    }
}

/// Posts again all that `old` was under, so that constraints such as `x < y` see that their variables are now one.
fn merge(solver: &mut Solver, old: IntVar, heir: IntVar) -> bool {
    let domain = old.domain(solver).ranges(solver);
    let variable = old.variable(solver);
    let mut rules = Vec::new();
    for (other, offset) in disequalities::of(solver, old) {
        rules.push((Rule::pair(Relation::Differs, offset), vec![variable, other.term(solver)]));
    }
    for propagator in old.propagators(solver).collect::<Vec<_>>() {
        if propagator.is_alive(solver) {
            rules.extend(dispatch::describe(solver, propagator));
            propagator.finish(solver);
        }
    }
    old.retire(solver);
    solver.charge(8 * rules.len())
        && heir.intersect(solver, domain.parts())
        && rules.iter().rev().all(|(rule, operands)| rule.post(solver, operands))
}

/// Takes `term` out of the domain of `var`. `None` if that does not solve_for_last `var != term`.
pub(crate) fn exclude(machine: &mut Machine, var: Word, term: Word) -> Option<bool> {
    let (value, integer) = (machine.as_int(term)?, IntVar::find(machine, var)?);
    machine.touch(var);
    Some(solve(machine, |solver| integer.remove(solver, value.into())))
}
