//! What a branch must still account for at its end, besides labelling: constraints that wait for a list, and those on
//! unbounded integers, which cannot be labelled. Reification and committed choice call this.

use rustc_hash::FxHashSet;

use super::cycles;
use super::interval::Interval;
use super::label::Variables;
use super::pending::{Demand, Pending, Request};
use super::propagate::solve;
use super::variable::{IntVar, overflow};
use crate::machine::{Machine, Numbered, Word};
use crate::term::{Error, ErrorKind};

/// How many values the search for a *witness*, one solution of the constraints, may try, besides two for each variable.
const TRIES: usize = 512;
/// How far from its first guess it goes for one variable.
const REACH: i128 = 8;

/// Whether the branch has any unbound integer, or a constraint that waits.
pub(crate) fn any_left(machine: &Machine) -> bool {
    machine.open_links().any(|link| [IntVar::KIND, Pending::KIND].contains(&link.kind()))
}

/// A list of `answer` and of the terms that `fd::label` has left for the end.
pub(crate) fn to_be_labelled(machine: &mut Machine, answer: Word) -> Word {
    let requests = Pending::all(machine).map(|pending| machine.read(pending.request));
    let deferred = requests.filter(|request| request.demand == Demand::Label).map(|request| request.list);
    let terms: Vec<Word> = [answer].into_iter().chain(deferred).collect();
    machine.list(&terms, Word::NIL)
}

impl Pending {
    /// The error for a constraint that still waits for its list, or for `fd::label` if it still waits for a range.
    pub(crate) fn complaint(self, machine: &mut Machine) -> Option<Error> {
        let Request { demand, list, .. } = machine.read(self.request);
        let waits = demand != Demand::Label || Variables::of(machine, list).is_none_or(|left| !left.is_empty());
        waits.then(|| self.stuck(machine, ErrorKind::Unbound, "and nothing is left to bind it"))
    }
}

/// Whether a constraint waits for its list, or `fd::label` for a range.
pub(crate) fn any_waiting(machine: &mut Machine) -> bool {
    Pending::all(machine).collect::<Vec<_>>().into_iter().any(|pending| pending.complaint(machine).is_some())
}

/// Whether the constraints on some unbounded variables can hold. `None` if neither a contradiction nor a witness is
/// found. Variables that are connected to `shown` will be part of the answer with their constraints, so they need no
/// witness. `see` is called while the others are bound to theirs.
pub(crate) fn unbounded_can_hold(
    machine: &mut Machine,
    mut integers: Vec<IntVar>,
    shown: &[IntVar],
    see: &mut dyn FnMut(&mut Machine),
) -> Option<bool> {
    if integers.is_empty() {
        see(machine);
        return Some(true);
    }
    if !cycles::may_hold(machine, integers.clone()) {
        return Some(false);
    }
    if integers.iter().any(|integer| !integer.bounds(machine).fits()) {
        return Some(machine.raise(overflow()));
    }
    let (mut connected, mut propagators) = (FxHashSet::default(), FxHashSet::default());
    let mut later = shown.to_vec();
    while let Some(integer) = later.pop() {
        if connected.insert(integer) {
            later.extend(
                integer.neighbours(machine, &mut propagators).into_iter().filter_map(|var| IntVar::find(machine, var)),
            );
        }
    }
    integers.retain(|integer| !connected.contains(integer));
    has_witness(machine, &integers, see).then_some(true)
}

/// Raises the error for constraints on `integers` that may or may not have a solution. Gives `false`.
#[cold]
pub(crate) fn raise_undecided(machine: &mut Machine, integers: &[IntVar]) -> bool {
    let message: &str = "cannot tell whether constraints on unbounded integers hold; give them ranges with `fd!`";
    let site = integers.iter().filter(|integer| !integer.is_bounded(machine)).find_map(|integer| integer.site(machine));
    machine.posting(site, |machine| machine.raise(Error::new(ErrorKind::Unbound, message)))
}

/// Looks among small numbers for values that satisfy the constraints, and leaves no trace.
fn has_witness(machine: &mut Machine, integers: &[IntVar], see: &mut dyn FnMut(&mut Machine)) -> bool {
    // Either end of the list may hold the variables that the others follow from.
    let backward: Vec<IntVar> = integers.iter().rev().copied().collect();
    [integers, &backward].into_iter().any(|order| !machine.has_fault() && guess_in_order(machine, order, see))
}

/// Backtracks over a few values of each variable: the nearest to 0 within its bounds, then one more, one less, etc.
fn guess_in_order(machine: &mut Machine, integers: &[IntVar], see: &mut dyn FnMut(&mut Machine)) -> bool {
    let start = machine.attempt(true);
    // For each variable with a value: its position, how many guesses it has had, and the state before the last.
    let (mut made, mut at, mut guesses) = (Vec::new(), 0, 0);
    let mut found = false;
    for _ in 0..TRIES + 2 * integers.len() {
        at += integers[at..].iter().take_while(|integer| !integer.variable(machine).is_var()).count();
        found = at == integers.len();
        if found || machine.has_fault() {
            break;
        }
        if guesses > 2 * REACH {
            let Some((earlier, count, attempt)) = made.pop() else { break };
            machine.retract(attempt);
            (at, guesses) = (earlier, count);
            continue;
        }
        let (integer, attempt) = (integers[at].current(machine).unwrap_or(integers[at]), machine.attempt(true));
        let bounds = integer.bounds(machine);
        let distance = if guesses % 2 == 0 { -guesses / 2 } else { guesses / 2 + 1 };
        let value = Interval::point(0.clamp(bounds.low, bounds.high) + distance);
        guesses += 1;
        if solve(machine, |solver| integer.restrict(solver, value)) {
            made.push((at, std::mem::take(&mut guesses), attempt));
        } else {
            // An overflow is the fault of the guess.
            machine.dismiss_fault();
            machine.retract(attempt);
        }
    }
    if found {
        see(machine);
    }
    machine.retract(start) && found
}
