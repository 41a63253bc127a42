//! Running propagators to a fixed point. Every change to a domain starts in [`solve`].
//!
//! A run makes *progress* if it fixes a variable, leaving it one value, or gives it a bound where it had none. Other
//! runs are *idle*, and after many of those the loop looks for a contradiction by other means.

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

/// Runs `narrow`, propagates, binds the variables that are fixed, and only then wakes their other watchers. `false` if
/// the constraints cannot hold, or after raising an error.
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

/// Propagates if all is `consistent` so far, and gives the agenda back to the machine, empty.
fn finish(machine: &mut Machine, mut agenda: Box<Agenda>, consistent: bool) -> bool {
    let consistent = consistent && propagate(machine, &mut agenda);
    // Taking a propagator clears its mark of being scheduled, which all branches share.
    while !consistent && (Solver { machine, agenda: &mut agenda }).take_next().is_some() {}
    agenda.fixed.clear();
    agenda.idle_runs = 0;
    let wave: Wave = std::mem::take(&mut agenda.wave);
    machine.extensions.put(agenda);
    consistent && (wave != Wave::CatchingUp || catch_up(machine))
}

/// The loop. It takes the two parts of a `Solver` and not the whole, since the compiler then knows that no cell of the
/// heap overlaps either, and reloads less.
fn propagate(machine: &mut Machine, agenda: &mut Agenda) -> bool {
    // The disequalities of the first `announced` fixed variables have been enforced.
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

/// Each time that the idle runs have doubled, reverses the agenda and looks for a contradiction around `propagator`.
/// `false` if there is one.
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
        // With no other watcher to wake, a plain write does what unification would.
        if is_ours_alone {
            machine.write(variable, value);
        }
        is_ours_alone || machine.unify(variable, value)
    });
    // Their watchers have closed, so the store may be due for pruning.
    machine.note_churn(fixed.len());
    holds
}
