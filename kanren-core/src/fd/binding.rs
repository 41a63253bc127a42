//! What `==` and `!=` do to integer variables.

use super::agenda::solve;
use super::formula::Relation;
use super::gaps;
use super::interval::Interval;
use super::pending::Pending;
use super::rule::Rule;
use super::unknown::Unknown;
use crate::machine::{Machine, Word};

/// Reacts to the binding of a watched variable to the walked `value`.
pub(crate) fn wake(machine: &mut Machine, value: Word, [unknown, pending]: [Word; 2]) -> bool {
    if unknown == Word::NIL {
        return solve(machine, |machine| Pending(pending).resume(machine));
    }
    // An earlier watcher of the same variable may have led to a binding.
    let (unknown, value) = (Unknown(unknown), machine.walk(value));
    if !value.is_var() {
        let Some(value) = machine.as_int(value) else { return false };
        return unknown.value(machine) == Some(value)
            || solve(machine, |machine| unknown.restrict(machine, Interval::between(value, value)));
    }
    match Unknown::find(machine, value) {
        Some(heir) => solve(machine, |machine| merge(machine, unknown, heir)),
        None => {
            unknown.hang_on(machine, value);
            true
        }
    }
}

/// Posts again all that `old` was under, so that constraints such as `x < y` see that their variables are now one.
fn merge(machine: &mut Machine, old: Unknown, heir: Unknown) -> bool {
    let domain = old.domain(machine).ranges(machine);
    let variable = old.variable(machine);
    let mut rules = Vec::new();
    for (other, offset) in gaps::of(machine, old) {
        rules.push((Rule::pair(Relation::Differs, offset), vec![variable, other.term(machine)]));
    }
    for propagator in old.propagators(machine).collect::<Vec<_>>() {
        if propagator.is_alive(machine) {
            rules.push(propagator.describe(machine));
            propagator.finish(machine);
        }
    }
    old.retire(machine);
    machine.charge(8 * rules.len())
        && heir.intersect(machine, domain.parts())
        && rules.iter().rev().all(|(rule, operands)| rule.post(machine, operands))
}

/// Takes `term` out of the domain of `var`. `None` if that does not settle `var != term`.
#[inline]
pub(crate) fn exclude(machine: &mut Machine, var: Word, term: Word) -> Option<bool> {
    let (value, unknown) = (machine.as_int(term)?, Unknown::find(machine, var)?);
    Some(solve(machine, |machine| unknown.remove(machine, value.into())))
}
