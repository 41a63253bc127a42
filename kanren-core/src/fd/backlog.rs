//! Changes of bounds whose propagation has been put off.
//!
//! A chain such as `x < y && y < z && ...` is often posted link by link, and each link sends a *wave* of new bounds
//! down all the others, which is quadratic. So a branch that has had many long waves cuts them short, and catches up
//! ever more rarely: the latest wave then does for all. It puts off changes to lower bounds or to upper bounds, never
//! both. Along a chain, the other end is enough to tell a failure or a fixed variable.
//!
//! The machine keeps one such record for each branch, so `declare.rs` keeps the work that it puts off here too.

use super::propagator::event;
use super::variable::Subscriber;
use crate::machine::{Field, Machine, Ref, Word, record};

/// A wave is long after this many runs of propagators without [`event::PROGRESS`].
pub(super) const LONG: u32 = 32;
/// A branch runs this many long waves in full.
const IN_FULL: u64 = 64;

/// What is to become of the current propagation.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Wave {
    /// It runs in full.
    #[default]
    Full,
    /// It is that of a new constraint, and has not been long so far.
    Short,
    /// It has grown long, and the rest of it is put off where it can be.
    CutShort,
    /// It runs in full, and then the backlog does.
    CatchingUp,
}

record! {
    #[derive(Default)]
    struct Backlog {
        long_waves: u64,
        /// The events that have been put off, and the subscribers who have yet to be told of them.
        events: i64,
        untold: Option<Ref<Untold>>,
        /// The latest entry in the log of `declare.rs`: the terms whose parts have yet to be given their types.
        log: Option<Word>,
    }

    struct Untold {
        subscribers: Ref<Subscriber>,
        earlier: Option<Ref<Untold>>,
    }
}

fn load(machine: &Machine) -> Backlog {
    machine.backlog().map_or_else(Backlog::default, |backlog| machine.read(backlog))
}

fn save(machine: &mut Machine, backlog: Backlog) {
    let backlog: Ref<Backlog> = machine.add(backlog);
    machine.set_backlog(backlog);
}

pub(super) fn log<E>(machine: &Machine) -> Option<Ref<E>> {
    load(machine).log.map(Ref::from_word)
}

pub(super) fn set_log(machine: &mut Machine, log: Option<Word>) {
    save(machine, Backlog { log, ..load(machine) });
}

/// For a wave that has grown long: decides what becomes of the `wave`, and puts `subscribers` on the backlog if they
/// can wait to be told of `events`. `false` if they must be told now.
#[cold]
pub(super) fn put_off(machine: &mut Machine, wave: &mut Wave, subscribers: Ref<Subscriber>, events: i64) -> bool {
    let is_link = |Subscriber { propagator, .. }| propagator.kind().is_pair() || !propagator.is_alive(machine);
    if *wave == Wave::CatchingUp || !machine.follow(Some(subscribers), |link| link.next).all(is_link) {
        return false;
    }
    let mut backlog: Backlog = load(machine);
    if *wave == Wave::Short {
        backlog.long_waves += 1;
        let is_due: bool = backlog.long_waves < IN_FULL || backlog.long_waves.is_power_of_two();
        *wave = if is_due { Wave::CatchingUp } else { Wave::CutShort };
        save(machine, backlog);
    }
    let events: i64 = events | backlog.events;
    let can_wait: bool = *wave == Wave::CutShort && events & event::BOUNDS != event::BOUNDS;
    if can_wait {
        let untold: Option<Ref<Untold>> = Some(machine.add(Untold { subscribers, earlier: backlog.untold }));
        save(machine, Backlog { events, untold, ..backlog });
    }
    can_wait
}

/// Empties the backlog. Gives the events, and those to tell of them, latest first.
pub(super) fn take(machine: &mut Machine) -> (i64, Vec<Ref<Subscriber>>) {
    let Backlog { long_waves, events, untold, log } = load(machine);
    if untold.is_some() {
        save(machine, Backlog { long_waves, log, ..Backlog::default() });
    }
    (events, machine.follow(untold, |link| link.earlier).map(|link| link.subscribers).collect())
}
