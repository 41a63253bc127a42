//! Labelling: trying values, smallest domain first and lowest value first.
//!
//! The forks are sequences, so the search is depth-first whatever the query's is. Each suspends once, which gives the
//! branches outside their turns.

use super::agenda::solve;
use super::domain::{Domain, UNBOUNDED};
use super::interval::Interval;
use super::pending::Demand;
use super::unknown::Unknown;
use crate::machine::{Key, Machine, Word, roster};
use crate::search::{Code, Join, Search, Step};

/// A larger domain is halved, so that propagation can refute many values at once.
const TRIED_IN_TURN: i128 = 256;
/// The smallest domain is looked for among this many open variables, or labelling a long list would be quadratic.
const WINDOW: usize = 1024;

/// The variables of a term.
#[derive(Default)]
pub(crate) struct Variables {
    pub(crate) integers: Vec<Unknown>,
    pub(crate) others: Vec<Word>,
}

impl Variables {
    /// `None` after raising a limit.
    pub(crate) fn of(machine: &mut Machine, term: Word) -> Option<Self> {
        let mut found = Self::default();
        let note = |machine: &mut Machine, part: Word| {
            if part.is_var() {
                match Unknown::find(machine, part) {
                    Some(unknown) => found.integers.push(unknown),
                    None => found.others.push(part),
                }
            }
            true
        };
        (machine.walk(term).is_ground() || machine.all_subterms(term, note)).then_some(found)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.integers.is_empty() && self.others.is_empty()
    }

    pub(crate) fn any_bounded(&self, machine: &Machine) -> bool {
        self.integers.iter().any(|unknown| unknown.is_bounded(machine))
    }

    /// The unbound integer variables of this branch, oldest first.
    pub(crate) fn of_branch(machine: &Machine) -> Self {
        let vars = roster::entries(machine, machine.integers).filter(|entry| entry.is_var());
        let mut integers: Vec<Unknown> = vars.filter_map(|var| Unknown::find(machine, var)).collect();
        integers.reverse();
        Self { integers, others: Vec::new() }
    }

    pub(crate) fn to_list(&self, machine: &mut Machine) -> Word {
        self.integers.iter().rev().fold(Word::NIL, |rest, unknown| machine.pair(unknown.0, rest))
    }

    /// Ends the step by labelling the integers that are bounded, or come to be.
    pub(crate) fn label(&self, search: &mut Search) -> Step {
        let list = self.to_list(search);
        search.jump(label_next, [list, Word::NIL])
    }
}

/// `fd::label`.
pub(super) fn label(search: &mut Search) -> Step {
    let [term] = search.args();
    let Some(variables) = Variables::of(search, term) else { return Step::Fail };
    if !variables.others.is_empty() || !variables.integers.iter().all(|unknown| unknown.is_bounded(search)) {
        if !variables.any_bounded(search) {
            Demand::Label.enrol(search, [term, Word::NIL, Word::NIL]);
            return Step::Succeed;
        }
        search.push(label, [term]);
    }
    variables.label(search)
}

fn label_next(search: &mut Search) -> Step {
    let [list, _] = search.args();
    let Some((unknown, list)) = choose(search, list) else { return Step::Succeed };
    split(search, unknown, [label_next, |search| resume(search, label_next)], [list, Word::NIL])
}

/// The open variable of a list with the smallest finite domain, and the list from its first open variable on.
#[inline]
pub(crate) fn choose(machine: &mut Machine, mut list: Word) -> Option<(Unknown, Word)> {
    let (mut best, mut least, mut from, mut open, mut visited) = (None, UNBOUNDED, None, 0, 0);
    while list.is(Key::PAIR) && least > 2 && open < WINDOW {
        let [unknown, rest] = machine.fields(list);
        if let Some(unknown) = Unknown(unknown).current(machine)
            && let Some(size) = unknown.domain(machine).size_if_open(machine)
        {
            from.get_or_insert(list);
            open += usize::from(size != UNBOUNDED);
            if size < least {
                (best, least) = (Some(unknown), size);
            }
        }
        (list, visited) = (rest, visited + 1);
    }
    machine.clock += visited / 16;
    best.zip(from)
}

/// Ends the step by forking on a bounded variable, lower values first. Both sides go on with `steps[0]`, whose arguments
/// are `state`; `steps[1]` must [`resume`] with it.
#[inline]
pub(crate) fn split(search: &mut Search, unknown: Unknown, steps: [Code; 2], state: [Word; 2]) -> Step {
    let Interval { low, high } = unknown.bounds(search);
    let middle = if high - low < TRIED_IN_TURN { low } else { low + (high - low) / 2 };
    fork(search, unknown, [Interval { low, high: middle }, Interval { low: middle + 1, high }], steps, state)
}

/// As [`split`], into these two parts of the domain.
#[inline]
pub(super) fn fork(search: &mut Search, x: Unknown, parts: [Interval; 2], steps: [Code; 2], state: [Word; 2]) -> Step {
    let later = Domain::of_interval(search, parts[1]);
    search.suspend();
    search.branch(Join::Sequence, steps[1], &[x.0, later.0, state[0], state[1]]);
    take_side(search, x, parts[0], steps[0], state)
}

/// Takes the second side of a fork.
#[inline]
pub(crate) fn resume(search: &mut Search, next: Code) -> Step {
    let (unknown, values, state) = second_side(search);
    take_side(search, unknown, values, next, state)
}

/// The variable, the values and the state that a fork left for the current step.
#[inline]
pub(super) fn second_side(search: &Search) -> (Unknown, Interval, [Word; 2]) {
    let [unknown, values, first, second] = search.args();
    (Unknown(unknown), Domain(values).bounds(search), [first, second])
}

#[inline]
fn take_side(search: &mut Search, unknown: Unknown, values: Interval, next: Code, state: [Word; 2]) -> Step {
    if solve(search, |machine| unknown.restrict(machine, values)) { search.jump(next, state) } else { Step::Fail }
}
