//! What a branch must still account for at its end, besides labelling.

use rustc_hash::FxHashSet;

use super::agenda::solve;
use super::cycles;
use super::interval::Interval;
use super::label::Variables;
use super::pending::{Demand, Pending, is_open};
use super::residual::rules_on;
use super::unknown::{Unknown, overflow};
use crate::machine::{Machine, Word, roster};
use crate::term::ErrorKind;

/// How many values the search for a witness may try, besides two for each variable.
const TRIES: usize = 512;
/// How far from its first guess it goes for one variable.
const REACH: i128 = 8;

/// Whether the branch has any unbound integer, or a constraint that waits.
#[inline]
pub(crate) fn any_left(machine: &Machine) -> bool {
    machine.get(machine.integers) != Word::NIL
        && roster::entries(machine, machine.integers).any(|entry| is_open(machine, entry))
}

/// A list of `answer` and of the terms that `fd::label` has left for the end.
pub(crate) fn to_be_labelled(machine: &mut Machine, answer: Word) -> Word {
    let deferred = Pending::all(machine).filter(|pending| pending.demand(machine) == Demand::Label);
    let terms: Vec<Word> = [answer].into_iter().chain(deferred.map(|pending| pending.terms(machine)[0])).collect();
    machine.list(&terms, Word::NIL)
}

fn first_waiting(machine: &mut Machine) -> Option<Pending> {
    Pending::all(machine).collect::<Vec<_>>().into_iter().rev().find(|pending| {
        pending.demand(machine) != Demand::Label
            || Variables::of(machine, pending.terms(machine)[0]).is_none_or(|left| !left.is_empty())
    })
}

/// Whether a constraint waits for its list, or `fd::label` for a range.
pub(crate) fn any_waiting(machine: &mut Machine) -> bool {
    first_waiting(machine).is_some()
}

/// Raises an error if [`any_waiting`].
pub(crate) fn check_none_waiting(machine: &mut Machine) -> bool {
    first_waiting(machine).is_none_or(|pending| {
        machine.raise(pending.stuck(machine, ErrorKind::Unbound, "and nothing is left to bind it"))
    })
}

/// Whether the constraints on the unbounded variables can hold, if that can be told. Those that are connected to
/// `shown` will be part of the answer, so they get the benefit of the doubt.
pub(crate) fn unbounded_can_hold(machine: &mut Machine, shown: &Variables) -> Option<bool> {
    let mut unknowns = Variables::of_branch(machine).integers;
    if unknowns.is_empty() {
        return Some(true);
    }
    if !cycles::may_hold(machine, unknowns.clone()) {
        return Some(false);
    }
    if unknowns.iter().any(|unknown| !unknown.bounds(machine).fits()) {
        return Some(machine.raise(overflow()));
    }
    let (mut connected, mut propagators) = (FxHashSet::default(), FxHashSet::default());
    let mut later = shown.integers.clone();
    while let Some(unknown) = later.pop() {
        if connected.insert(unknown) {
            let operands = rules_on(machine, unknown, &mut propagators).into_iter().flat_map(|(_, operands)| operands);
            later.extend(operands.filter(|word| word.is_var()).filter_map(|var| Unknown::find(machine, var)));
        }
    }
    unknowns.retain(|unknown| !connected.contains(unknown));
    has_witness(machine, &unknowns).then_some(true)
}

/// Looks among small numbers for values that satisfy the constraints, and leaves no trace.
fn has_witness(machine: &mut Machine, unknowns: &[Unknown]) -> bool {
    // Either end of the list may hold the variables that the others follow from.
    let backward: Vec<Unknown> = unknowns.iter().rev().copied().collect();
    [unknowns, &backward].into_iter().any(|order| machine.fault.is_none() && guess_in_order(machine, order))
}

fn guess_in_order(machine: &mut Machine, unknowns: &[Unknown]) -> bool {
    let start = machine.attempt(true);
    // For each variable with a value: its position, how many guesses it has had, and the state before the last.
    let (mut made, mut at, mut guesses) = (Vec::new(), 0, 0);
    let mut found = false;
    for _ in 0..TRIES + 2 * unknowns.len() {
        at += unknowns[at..].iter().take_while(|unknown| !unknown.variable(machine).is_var()).count();
        found = at == unknowns.len();
        if found || machine.fault.is_some() {
            break;
        }
        if guesses > 2 * REACH {
            let Some((earlier, count, attempt)) = made.pop() else { break };
            machine.retract(attempt);
            (at, guesses) = (earlier, count);
            continue;
        }
        let (unknown, attempt) = (unknowns[at].current(machine).unwrap_or(unknowns[at]), machine.attempt(true));
        let bounds = unknown.bounds(machine);
        let distance = if guesses % 2 == 0 { -guesses / 2 } else { guesses / 2 + 1 };
        let value = Interval::point(0.clamp(bounds.low, bounds.high) + distance);
        guesses += 1;
        if solve(machine, |machine| unknown.restrict(machine, value)) {
            made.push((at, std::mem::take(&mut guesses), attempt));
        } else {
            // An overflow is the fault of the guess.
            machine.fault.take_if(|error| !error.is_limit());
            machine.retract(attempt);
        }
    }
    machine.retract(start) && found
}

/// Has this branch's answer show all its integer constraints, even those that are not connected to it.
pub(crate) fn show_all(machine: &mut Machine) {
    roster::enrol(machine, machine.integers, SHOW_ALL, is_open);
}

const SHOW_ALL: Word = Word::bool(true);

/// Whether [`show_all`] was called, so that even a ground answer has constraints.
#[inline]
pub(crate) fn shows_all(machine: &Machine) -> bool {
    machine.get(machine.integers) != Word::NIL && roster::entries(machine, machine.integers).next() == Some(SHOW_ALL)
}
