//! Running propagators until none has more to say.

use super::propagator::{Kind, Propagator, event};
use super::unknown::{Unknown, next_link};
use super::{cycles, gaps};
use crate::machine::{Machine, Word};

/// After this many runs without [`event::PROGRESS`], bounds may be chasing one another round a cycle.
const SUSPICIOUS: u32 = 1 << 11;
/// After this many, only progress wakes propagators. Each still runs when its last variable is fixed, so no answer
/// changes: the rest of the work falls to labelling, which lets other branches have their turn.
const STALLED: u32 = 1 << 16;

/// Runs `narrow` and then propagates, unless an outer call will. `false` if the constraints cannot hold.
#[inline]
pub(super) fn solve(machine: &mut Machine, narrow: impl FnOnce(&mut Machine) -> bool) -> bool {
    let outermost = !std::mem::replace(&mut machine.agenda.running, true);
    let consistent = narrow(machine);
    if outermost { finish(machine, consistent) } else { consistent }
}

fn finish(machine: &mut Machine, consistent: bool) -> bool {
    let consistent = consistent && propagate(machine);
    if !consistent {
        while let Some(propagator) = take_next(machine) {
            propagator.set_scheduled(machine, false);
        }
        machine.agenda.fixed.clear();
    }
    (machine.agenda.running, machine.agenda.idle_runs) = (false, 0);
    consistent
}

fn propagate(machine: &mut Machine) -> bool {
    let (mut announced, mut work) = (0, 0);
    loop {
        if let Some(&fixed) = machine.agenda.fixed.get(announced) {
            announced += 1;
            if !gaps::enforce(machine, Unknown(fixed)) {
                return false;
            }
        } else if let Some(propagator) = take_next(machine) {
            propagator.set_scheduled(machine, false);
            machine.agenda.idle_runs += 1;
            if machine.agenda.idle_runs == SUSPICIOUS && !cycles::may_hold_around(machine, propagator)
                || propagator.is_alive(machine) && !propagator.run(machine)
            {
                return false;
            }
        } else if announced == 0 {
            return machine.charge(work);
        } else if !bind_fixed(machine, std::mem::take(&mut announced)) {
            return false;
        }
        if !machine.tally(&mut work) {
            return false;
        }
    }
}

/// Binds the first `count` variables that were fixed. This comes last, since most propagation ends in failure.
fn bind_fixed(machine: &mut Machine, count: usize) -> bool {
    for at in 0..count {
        let unknown = Unknown(machine.agenda.fixed[at]);
        let (variable, value) = (unknown.variable(machine), unknown.term(machine));
        let is_ours_alone = variable.is_var()
            && (machine.link(machine.chain_of(variable)))
                .is_some_and(|only| only.words[0] == unknown.0 && machine.link(only.next).is_none());
        if is_ours_alone {
            machine.bind_without_waking(variable, value);
        } else if !machine.unify(variable, value) {
            return false;
        }
    }
    machine.agenda.fixed.drain(..count);
    true
}

#[inline(always)]
fn take_next(machine: &mut Machine) -> Option<Propagator> {
    machine.agenda.cheap.pop_front().or_else(|| machine.agenda.costly.pop_front()).map(Propagator)
}

#[inline(always)]
pub(super) fn schedule(machine: &mut Machine, propagator: Propagator) {
    propagator.set_scheduled(machine, true);
    let is_cheap = propagator.0.id() < Kind::Formula as u32;
    if is_cheap { &mut machine.agenda.cheap } else { &mut machine.agenda.costly }.push_back(propagator.0);
}

/// Schedules those of a chain of subscribers that asked for one of `events`.
pub(super) fn notify(machine: &mut Machine, mut subscribers: Word, events: i64) {
    if events & event::PROGRESS != 0 {
        machine.agenda.idle_runs = 0;
    } else if machine.agenda.idle_runs >= STALLED {
        return;
    }
    while let Some([propagator, wanted, _]) = next_link(machine, &mut subscribers) {
        let propagator = Propagator(propagator);
        if wanted.as_small() & events != 0 && !propagator.is_scheduled(machine) && propagator.is_alive(machine) {
            schedule(machine, propagator);
        }
    }
}
