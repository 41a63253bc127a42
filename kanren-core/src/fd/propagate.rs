//! Running propagators until none has more to say.

use super::backlog::{self, Wave};
use super::propagator::Propagator;
use super::solver::{Agenda, Failure, Solver};
use super::variable::IntVar;
use super::{contradiction, cycles, disequalities, dispatch};
use crate::machine::Machine;

/// After this many runs without progress, bounds may be chasing one another round a cycle.
const SUSPICIOUS: u32 = 1 << 8;
/// After this many, it is worth following that cycle however far it goes.
const VERY_SUSPICIOUS: u32 = 1 << 11;

/// Runs `narrow` and then propagates. `false` if the constraints cannot hold.
#[inline]
pub(super) fn solve(machine: &mut Machine, narrow: impl FnOnce(&mut Solver) -> bool) -> bool {
    machine.holding_watchers(|machine| {
        let mut agenda: Box<Agenda> = machine.extensions.take().unwrap_or_default();
        let consistent = narrow(&mut Solver { machine, agenda: &mut agenda });
        finish(machine, agenda, consistent)
    })
}

/// As [`solve`], for a new constraint. Part of the propagation may be left to [`catch_up`].
#[inline]
pub(super) fn solve_lazily(machine: &mut Machine, post: impl FnOnce(&mut Solver) -> bool) -> bool {
    solve(machine, |solver| {
        solver.agenda.wave = Wave::Short;
        post(solver)
    })
}

/// Does the propagation that has been put off. `false` if the constraints cannot hold.
pub(crate) fn catch_up(machine: &mut Machine) -> bool {
    let (events, untold) = backlog::take(machine);
    untold.into_iter().all(|subscribers| {
        solve(machine, |solver| {
            Solver::notify(solver.machine, solver.agenda, subscribers, events);
            true
        })
    })
}

fn finish(machine: &mut Machine, mut agenda: Box<Agenda>, consistent: bool) -> bool {
    let consistent = consistent && propagate(machine, &mut agenda);
    while !consistent && (Solver { machine, agenda: &mut agenda }).take_next().is_some() {}
    agenda.fixed.clear();
    agenda.idle_runs = 0;
    let wave: Wave = std::mem::take(&mut agenda.wave);
    machine.extensions.put(agenda);
    consistent && (wave != Wave::CatchingUp || catch_up(machine))
}

/// It takes the solver apart, since the compiler then knows that no cell overlaps either part, and reloads less.
fn propagate(machine: &mut Machine, agenda: &mut Agenda) -> bool {
    let (mut announced, mut work) = (0, 0);
    loop {
        let holds = if let Some(&fixed) = agenda.fixed.get(announced) {
            announced += 1;
            disequalities::enforce(&mut Solver { machine, agenda }, fixed)
        } else if let Some(propagator) = (Solver { machine, agenda }).take_next() {
            agenda.idle_runs += 1;
            (!agenda.idle_runs.is_multiple_of(SUSPICIOUS) || reconsider(machine, agenda, propagator))
                && (!propagator.is_alive(machine) || dispatch::run(&mut Solver { machine, agenda }, propagator))
                || agenda.blame(Failure::Propagator(propagator))
        } else {
            return bind_fixed(machine, &agenda.fixed) && machine.charge(work);
        };
        if !holds || !machine.tally(&mut work) {
            return false;
        }
    }
}

/// Tries other ways each time that the runs without progress have doubled. `false` if the constraints cannot hold.
#[cold]
fn reconsider(machine: &mut Machine, agenda: &mut Agenda, propagator: Propagator) -> bool {
    if !agenda.idle_runs.is_power_of_two() {
        return true;
    }
    agenda.turn_round();
    let (_, operands) = dispatch::parts(machine, propagator);
    let open = operands.into_iter().filter(|operand| operand.value(machine).is_none());
    let integers: Vec<IntVar> = open.filter_map(|operand| IntVar::find(machine, operand.variable(machine))).collect();
    contradiction::may_hold_near(machine, &integers)
        && (agenda.idle_runs != VERY_SUSPICIOUS || cycles::may_hold(machine, integers))
}

/// Binds the variables that were fixed. This comes last, since most propagation ends in failure.
fn bind_fixed(machine: &mut Machine, fixed: &[IntVar]) -> bool {
    let holds: bool = fixed.iter().all(|&integer| {
        let (variable, value) = (integer.variable(machine), integer.term(machine));
        let is_ours_alone = variable.is_var() && machine.chain_of(variable).is_only(machine, integer);
        if is_ours_alone {
            machine.write(variable, value);
        }
        is_ours_alone || machine.unify(variable, value)
    });
    machine.note_churn(fixed.len());
    holds
}
