//! Running propagators until none has more to say.

use super::solver::{Agenda, Solver};
use super::{cycles, dispatch, gaps};
use crate::machine::Machine;

/// After this many runs without progress, bounds may be chasing one another round a cycle.
const SUSPICIOUS: u32 = 1 << 11;

/// Runs `narrow` and then propagates. `false` if the constraints cannot hold.
#[inline]
pub(super) fn solve(machine: &mut Machine, narrow: impl FnOnce(&mut Solver) -> bool) -> bool {
    machine.holding_watchers(|machine| {
        let mut agenda: Box<Agenda> = machine.extensions.take().unwrap_or_default();
        let consistent = narrow(&mut Solver { machine, agenda: &mut agenda });
        finish(machine, agenda, consistent)
    })
}

fn finish(machine: &mut Machine, mut agenda: Box<Agenda>, consistent: bool) -> bool {
    let solver = &mut Solver { machine, agenda: &mut agenda };
    let consistent = consistent && propagate(solver);
    while !consistent && solver.take_next().is_some() {}
    agenda.fixed.clear();
    agenda.idle_runs = 0;
    machine.extensions.put(agenda);
    consistent
}

fn propagate(solver: &mut Solver) -> bool {
    let (mut announced, mut work) = (0, 0);
    loop {
        let holds = if let Some(&fixed) = solver.agenda.fixed.get(announced) {
            announced += 1;
            gaps::enforce(solver, fixed)
        } else if let Some(propagator) = solver.take_next() {
            solver.agenda.idle_runs += 1;
            (solver.agenda.idle_runs != SUSPICIOUS || cycles::may_hold_around(solver, propagator))
                && (!propagator.is_alive(solver) || dispatch::run(solver, propagator))
        } else {
            return bind_fixed(solver) && solver.charge(work);
        };
        if !holds || !solver.tally(&mut work) {
            return false;
        }
    }
}

/// Binds the variables that were fixed. This comes last, since most propagation ends in failure.
fn bind_fixed(Solver { machine, agenda }: &mut Solver) -> bool {
    agenda.fixed.iter().all(|&integer| {
        let (variable, value) = (integer.variable(machine), integer.term(machine));
        let is_ours_alone = variable.is_var() && machine.chain_of(variable).is_only(machine, integer);
        if is_ours_alone {
            machine.write(variable, value);
        }
        is_ours_alone || machine.unify(variable, value)
    })
}
