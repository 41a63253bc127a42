//! Labelling: trying values, smallest domain first and lowest value first.
//!
//! The forks are sequences, so the search is depth-first whatever the query's is. Each suspends once, which gives the
//! branches outside their turns.

use super::contradiction::may_hold_near;
use super::domain::{BITS, Domain, UNBOUNDED};
use super::finite::select_all;
use super::interval::Interval;
use super::pending::{Demand, Request};
use super::propagate::{catch_up, solve};
use super::solver::{Agenda, Solver};
use super::typed::TypedVar;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Key, Machine, Word, record};
use crate::search::{Code, Join, Search, Step};

/// A larger domain is halved, so that propagation can refute many values at once.
const TRIED_IN_TURN: i128 = 256;
/// Before it goes on into this many values, after a first side that has ended, labelling looks for a contradiction.
const WORTH_REFUTING: i128 = 1 << 10;
/// The smallest domain is looked for among this many open variables, or labelling a long list would be quadratic.
const WINDOW: usize = 1024;

record! {
    /// The arguments of the second side of a fork.
    struct Side {
        integer: IntVar,
        values: Domain,
        state: [Word; 2],
    }
}

/// The variables of a term.
pub(crate) struct Variables {
    pub(crate) integers: Vec<IntVar>,
    has_others: bool,
}

impl Variables {
    /// `None` after raising a limit.
    pub(crate) fn of(machine: &mut Machine, term: Word) -> Option<Self> {
        let variables = machine.variables(&[term])?;
        Some(Self::among(machine, &variables))
    }

    /// The integers among some unbound variables, and the selectors of those that have a type.
    pub(crate) fn among(heap: &Heap, variables: &[Word]) -> Self {
        let mut found: Self = Self { integers: Vec::with_capacity(variables.len()), has_others: false };
        for &var in variables {
            if let Some(integer) = IntVar::find(heap, var) {
                found.integers.push(integer);
                continue;
            }
            let selector = |typed: TypedVar| IntVar::find(heap, typed.selector(heap)?);
            found.integers.extend(TypedVar::all_on(heap, var).filter_map(selector));
            // A constructor with fields brings more variables.
            found.has_others |=
                TypedVar::find(heap, var).and_then(|typed| typed.enumeration(heap).and(selector(typed))).is_none();
        }
        found
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.integers.is_empty() && !self.has_others
    }

    pub(crate) fn any_bounded(&self, heap: &Heap) -> bool {
        self.integers.iter().any(|integer| integer.is_bounded(heap))
    }

    /// The unbound integer variables of this branch, oldest first.
    pub(crate) fn of_branch(machine: &Machine) -> Self {
        let vars = machine.stored().only(machine).map(|integer: IntVar| integer.variable(machine));
        let mut integers: Vec<IntVar> = vars.filter_map(|var| IntVar::find(machine, var)).collect();
        integers.reverse();
        Self { integers, has_others: false }
    }

    pub(crate) fn to_list(&self, machine: &mut Machine) -> Word {
        self.integers.iter().rev().fold(Word::NIL, |rest, integer| machine.pair(integer.word(), rest))
    }

    /// Ends the step by labelling the integers that are bounded, or come to be.
    pub(crate) fn label(&self, search: &mut Search) -> Step {
        let list = self.to_list(&mut search.machine);
        search.jump(label_next, [list, Word::NIL])
    }
}

/// `fd::label`.
pub(super) fn label(search: &mut Search) -> Step {
    let [term] = search.args();
    if !catch_up(&mut search.machine) || !select_all(&mut search.machine, term) {
        return Step::Fail;
    }
    if !search.machine.ready().is_empty() {
        return Step::Jump(label);
    }
    let Some(variables) = Variables::of(&mut search.machine, term) else { return Step::Fail };
    if variables.has_others || !variables.integers.iter().all(|integer| integer.is_bounded(&search.machine)) {
        if !variables.any_bounded(&search.machine) {
            Request::new(Demand::Label, [term, Word::NIL, Word::NIL]).add_to_store(&mut search.machine);
            return Step::Succeed;
        }
        search.push(label, [term]);
    }
    variables.label(search)
}

fn label_next(search: &mut Search) -> Step {
    let [list, _] = search.args();
    let Some((integer, list)) = choose(&mut search.machine, list) else { return Step::Succeed };
    split(search, integer, true, [label_next, |search| resume(search, label_next)], [list, Word::NIL])
}

/// The open variable of a list with the smallest finite domain, and the list from its first open variable on. The list
/// may come in a tuple, after a size that no domain is below.
#[inline]
pub(crate) fn choose(machine: &mut Machine, mut list: Word) -> Option<(IntVar, Word)> {
    let (mut best, mut least, mut from, mut open, mut visited) = (None, UNBOUNDED, None, 0, 0);
    let mut floor: u64 = 2;
    if list.is(Key::tuple(2)) {
        (floor, list) = (u64::from_word(machine.field(list, 0)), machine.field(list, 1));
    }
    while list.is(Key::PAIR) && least > floor && open < WINDOW {
        let [integer, rest] = machine.fields(list);
        if let Some(integer) = IntVar::from_word(integer).current(machine)
            && let Some(size) = integer.domain(machine).size_if_open(machine)
        {
            from.get_or_insert(list);
            open += usize::from(size != UNBOUNDED);
            if size < least {
                (best, least) = (Some(integer), size);
            }
        }
        (list, visited) = (rest, visited + 1);
    }
    machine.clock.advance(visited / 16);
    best.zip(from)
}

/// Ends the step by forking on a bounded variable, lower values first. Both sides go on with `steps[0]`, whose arguments
/// are `state`: a list to [`choose`] from, and one more. `steps[1]` must [`resume`] with it.
#[inline]
pub(crate) fn split(
    search: &mut Search,
    integer: IntVar,
    is_smallest: bool,
    steps: [Code; 2],
    state: [Word; 2],
) -> Step {
    let Some(bits) = integer.domain(&search.machine).bits() else {
        return split_range(search, integer, is_smallest, steps, state);
    };
    let lowest: u64 = bits & bits.wrapping_neg();
    leave_side(search, steps[1], Side { integer, values: Domain::of_bits(bits ^ lowest), state });
    take_side(search, steps[0], state, |solver| integer.replace_bits(solver, bits, lowest))
}

/// It saves looking for the smallest domain again, for as long as no other changes. They are all too large for bit sets.
#[inline(never)]
fn split_range(search: &mut Search, integer: IntVar, is_smallest: bool, steps: [Code; 2], state: [Word; 2]) -> Step {
    let size: u64 = integer.domain(&search.machine).size(&search.machine);
    let changes = |machine: &Machine| machine.extensions.peek().map_or(0, |agenda: &Agenda| agenda.range_changes);
    loop {
        let (Interval { low, high }, before): (Interval, u64) =
            (integer.bounds(&search.machine), changes(&search.machine));
        let middle: i128 = if high - low < TRIED_IN_TURN { low } else { low + (high - low) / 2 };
        let parts: [Interval; 2] = [Interval { low, high: middle }, Interval { low: middle + 1, high }];
        let step: Step = fork(search, integer, parts, steps, state);
        let machine: &mut Machine = &mut search.machine;
        let is_only_change: bool = changes(machine) == before + 1 && machine.ready().is_empty();
        if matches!(step, Step::Fail) || !(is_smallest && size > BITS as u64 && is_only_change) {
            return step;
        }
        if integer.value(machine).is_some() {
            let floored: Word = machine.tuple([size.min(1 << 58).word(), state[0]]);
            return search.jump(steps[0], [floored, state[1]]);
        }
        if integer.domain(machine).bits().is_some() {
            return step;
        }
    }
}

/// As [`split`], into these two parts of the domain.
pub(super) fn fork(search: &mut Search, x: IntVar, parts: [Interval; 2], steps: [Code; 2], state: [Word; 2]) -> Step {
    let later = Domain::of_interval(&mut search.machine, parts[1]);
    leave_side(search, steps[1], Side { integer: x, values: later, state });
    take_side(search, steps[0], state, |solver| x.restrict(solver, parts[0]))
}

#[inline(always)]
fn leave_side(search: &mut Search, code: Code, side: Side) {
    search.suspend();
    search.branch(Join::Sequence, code, side);
}

/// Takes the second side of a fork.
#[inline]
pub(crate) fn resume(search: &mut Search, next: Code) -> Step {
    let Side { integer, values, state } = search.state();
    if let (Some(old), Some(new)) = (integer.domain(&search.machine).bits(), values.bits()) {
        return take_side(search, next, state, |solver| integer.replace_bits(solver, old, old & new));
    }
    let values: Interval = values.bounds(&search.machine);
    let step: Step = take_side(search, next, state, |solver| integer.restrict(solver, values));
    if matches!(step, Step::Fail) || is_plausible(&mut search.machine, integer, values) { step } else { Step::Fail }
}

/// `false` if a second side, which has restricted `integer` to `values`, is seen to have no solution.
#[inline(always)]
pub(super) fn is_plausible(machine: &mut Machine, integer: IntVar, values: Interval) -> bool {
    values.high - values.low < WORTH_REFUTING || may_hold_near(machine, &[integer])
}

/// The variable, the values and the state that a fork left for the current step.
pub(super) fn second_side(search: &Search) -> (IntVar, Interval, [Word; 2]) {
    let Side { integer, values, state } = search.state();
    (integer, values.bounds(&search.machine), state)
}

#[inline(always)]
fn take_side(search: &mut Search, next: Code, state: [Word; 2], narrow: impl FnOnce(&mut Solver) -> bool) -> Step {
    if solve(&mut search.machine, narrow) { search.jump(next, state) } else { Step::Fail }
}
