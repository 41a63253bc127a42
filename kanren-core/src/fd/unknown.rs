//! What is known of one integer variable, and the ways to learn more.

use super::domain::{BITS, Domain, UNBOUNDED, bit_range};
use super::interval::{INFINITY, Interval};
use super::propagator::{Propagator, event};
use super::ranges::Ranges;
use crate::machine::{Machine, Sort, Watch, Word, roster};
use crate::term::{Error, ErrorKind};

/// The record of an integer variable: `(domain, variable, gaps, subscribers)`, all slots but the variable. It hangs on
/// the variable as a watcher, and propagators point straight at it. A constant has one too where that saves a case.
///
/// A method that narrows the domain gives `false` if nothing is left. It must run under [`solve`](super::agenda::solve).
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Unknown(pub(super) Word);

const DOMAIN: usize = 0;
const VARIABLE: usize = 1;
const GAPS: usize = 2;
const SUBSCRIBERS: usize = 3;

/// In place of the subscribers: the variable was unified with another, whose record has taken over.
const RETIRED: Word = Word::bool(false);

impl Unknown {
    /// The record of an unbound variable, if it is an integer.
    #[inline]
    pub(crate) fn find(machine: &Machine, var: Word) -> Option<Self> {
        if machine.chain_of(var).confined_to() != Some(Sort::Number) {
            return None;
        }
        let mut records = machine.watchers(var).filter(|watcher| watcher.watch == Watch::Integer);
        records.find(|watcher| watcher.words[0] != Word::NIL).map(|watcher| Self(watcher.words[0]))
    }

    /// Makes a term an integer, if it can be one.
    #[inline]
    pub(super) fn of(machine: &mut Machine, word: Word) -> Option<Self> {
        let word = machine.walk(word);
        if word.is_var() {
            return Self::find(machine, word).or_else(|| Self::create(machine, word));
        }
        let domain = Domain::of_interval(machine, Interval::point(machine.as_int(word)?.into()));
        let (domain, nothing) = (machine.slot(domain.0), machine.slot(Word::NIL));
        Some(Self(machine.tuple([domain, word, nothing, nothing])))
    }

    fn create(machine: &mut Machine, var: Word) -> Option<Self> {
        match machine.chain_of(var).confined_to() {
            None => machine.confine(var, Sort::Number),
            Some(Sort::Number) => {}
            Some(_) => return None,
        }
        let excluded: Vec<i64> = (machine.watchers(var))
            .filter(|watcher| watcher.watch == Watch::Disequality && watcher.words[1] == Word::NIL)
            .filter_map(|watcher| machine.as_int(watcher.words[0]))
            .collect();
        let domain = if excluded.is_empty() {
            Domain::of_interval(machine, Interval::ALL)
        } else {
            Domain::of_ranges(machine, Ranges::without_all(excluded))
        };
        let [domain, gaps, subscribers] = [domain.0, Word::NIL, Word::NIL].map(|value| machine.slot(value));
        let unknown = Self(machine.tuple([domain, var, gaps, subscribers]));
        unknown.hang_on(machine, var);
        roster::enrol(machine, machine.integers, var, super::pending::is_open);
        Some(unknown)
    }

    pub(super) fn hang_on(self, machine: &mut Machine, var: Word) {
        machine.watch(var, Watch::Integer, [self.0, Word::NIL]);
    }

    #[inline(always)]
    pub(crate) fn variable(self, machine: &Machine) -> Word {
        machine.walk(machine.field(self.0, VARIABLE))
    }

    /// The value if it is known, even if the variable has yet to be bound to it, and otherwise the variable.
    pub(super) fn term(self, machine: &mut Machine) -> Word {
        match self.value(machine) {
            Some(value) => machine.int(value),
            None => self.variable(machine),
        }
    }

    #[inline(always)]
    pub(super) fn domain(self, machine: &Machine) -> Domain {
        Domain(machine.get(machine.field(self.0, DOMAIN)))
    }

    #[inline(always)]
    pub(crate) fn bounds(self, machine: &Machine) -> Interval {
        self.domain(machine).bounds(machine)
    }

    #[inline(always)]
    pub(super) fn value(self, machine: &Machine) -> Option<i64> {
        self.domain(machine).value(machine)
    }

    /// The bounds of a walked term.
    pub(super) fn bounds_of(machine: &Machine, term: Word) -> Interval {
        let known = match machine.as_int(term) {
            None if term.is_var() => Self::find(machine, term).map(|unknown| unknown.bounds(machine)),
            value => value.map(|value| Interval::between(value, value)),
        };
        known.unwrap_or(Interval::ALL)
    }

    pub(crate) fn is_bounded(self, machine: &Machine) -> bool {
        self.domain(machine).size(machine) != UNBOUNDED
    }

    /// Whether a walked term is, or may become, one of the values that are left.
    pub(crate) fn may_be(self, machine: &Machine, term: Word) -> bool {
        term.is_var()
            || term == Word::WILDCARD
            || machine.as_int(term).is_some_and(|value| self.domain(machine).contains(machine, value.into()))
    }

    /// The slot with the chain of this variable's [`gaps`](super::gaps).
    #[inline(always)]
    pub(super) fn gaps(self, machine: &Machine) -> Word {
        machine.field(self.0, GAPS)
    }

    /// Has `propagator` woken by `events`, and when the value becomes known.
    pub(super) fn subscribe(self, machine: &mut Machine, propagator: Propagator, events: i64) {
        if self.value(machine).is_none() {
            let slot = machine.field(self.0, SUBSCRIBERS);
            let link = [propagator.0, Word::small(events | event::FIXED), machine.get(slot)];
            let link = machine.tuple(link);
            machine.set(slot, link);
        }
    }

    /// The propagators that still constrain the variable, latest first.
    pub(super) fn propagators(self, machine: &Machine) -> impl Iterator<Item = Propagator> {
        let first = machine.get(machine.field(self.0, SUBSCRIBERS));
        links(machine, first).map(|[propagator, _, _]| Propagator(propagator)).filter(|found| found.is_alive(machine))
    }

    pub(super) fn retire(self, machine: &mut Machine) {
        machine.set(machine.field(self.0, SUBSCRIBERS), RETIRED);
    }

    #[inline(always)]
    pub(super) fn is_retired(self, machine: &Machine) -> bool {
        machine.get(machine.field(self.0, SUBSCRIBERS)) == RETIRED
    }

    /// The record that speaks for the variable now. `None` if that one was retired and the variable is bound.
    #[inline(always)]
    pub(super) fn current(self, machine: &Machine) -> Option<Self> {
        if self.is_retired(machine) { self.heir(machine) } else { Some(self) }
    }

    #[cold]
    fn heir(self, machine: &Machine) -> Option<Self> {
        Some(self.variable(machine)).filter(|word| word.is_var()).and_then(|var| Self::find(machine, var))
    }

    /// Keeps the values within `limits`.
    #[inline]
    pub(super) fn restrict(self, machine: &mut Machine, limits: Interval) -> bool {
        let domain = self.domain(machine);
        let Some((low, high)) = domain.short_bounds() else { return self.restrict_long(machine, limits) };
        let new = limits.meet(Interval::between(low, high));
        !new.is_empty() && self.shrink(machine, (low, high), (new.low as i64, new.high as i64))
    }

    /// Moves the ends of a domain with [`short_bounds`](Domain::short_bounds) from `old` in to `low..=high`.
    #[inline]
    pub(super) fn shrink(self, machine: &mut Machine, old: (i64, i64), (low, high): (i64, i64)) -> bool {
        if old == (low, high) {
            return true;
        }
        if let Some(bits) = self.domain(machine).bits() {
            return self.replace_bits(machine, bits, bits & bit_range(low, high));
        }
        let events = event::of_change(low != old.0, high != old.1, low == high);
        self.replace(machine, Domain::of_short(low, high), events)
    }

    fn restrict_long(self, machine: &mut Machine, limits: Interval) -> bool {
        let domain = self.domain(machine);
        let old = domain.bounds(machine);
        let new = old.meet(limits);
        if new == old || new.is_empty() {
            return new == old;
        }
        if !domain.is_interval() || !new.fits() {
            return self.intersect(machine, &[limits]);
        }
        let new = new.widened();
        let domain = Domain::of_interval(machine, new);
        new == old || self.replace_long(machine, domain, old, new)
    }

    /// Keeps the values in the sorted intervals of `allowed`.
    pub(super) fn intersect(self, machine: &mut Machine, allowed: &[Interval]) -> bool {
        let domain = self.domain(machine);
        if let Some(bits) = domain.bits() {
            let inside = allowed.iter().map(|part| part.meet(Interval::between(0, BITS - 1)));
            let masks = inside.filter(|part| !part.is_empty()).map(|part| bit_range(part.low as i64, part.high as i64));
            return self.replace_bits(machine, bits, bits & masks.sum::<u64>());
        }
        let ranges = domain.meet(machine, allowed);
        let (old, new) = (domain.bounds(machine), ranges.bounds());
        if new.is_empty() || !machine.charge(ranges.parts().len()) {
            return false;
        }
        // A mere bound outside `i64` may come of constraints that cannot hold, so that error waits for the branch's end.
        if new.is_point() && !new.fits() {
            return machine.raise(overflow());
        }
        let ranges = ranges.widened();
        let new = ranges.bounds();
        if new == old && ranges == domain.ranges(machine) {
            return true;
        }
        let domain = Domain::of_ranges(machine, ranges);
        self.replace_long(machine, domain, old, new)
    }

    #[inline]
    pub(super) fn remove(self, machine: &mut Machine, value: i128) -> bool {
        let domain = self.domain(machine);
        if !domain.contains(machine, value) {
            return true;
        }
        match domain.bits() {
            Some(bits) => self.replace_bits(machine, bits, bits & !(1 << value)),
            None => self.remove_member(machine, value),
        }
    }

    fn remove_member(self, machine: &mut Machine, value: i128) -> bool {
        let (bounds, sides) = (self.bounds(machine), [Interval::at_most(value - 1), Interval::at_least(value + 1)]);
        if value == bounds.low || value == bounds.high {
            self.restrict(machine, sides[usize::from(value == bounds.low)])
        } else {
            self.intersect(machine, &sides)
        }
    }

    /// Replaces the bit set `old` by its subset `new`.
    #[inline(always)]
    pub(super) fn replace_bits(self, machine: &mut Machine, old: u64, new: u64) -> bool {
        if new == old || new == 0 {
            return new != 0;
        }
        let gone = old ^ new;
        let events = event::of_change(gone & old & old.wrapping_neg() != 0, gone > new, new & (new - 1) == 0);
        self.replace(machine, Domain::of_bits(new), events)
    }

    fn replace_long(self, machine: &mut Machine, domain: Domain, old: Interval, new: Interval) -> bool {
        let mut events = event::of_change(new.low != old.low, new.high != old.high, new.is_point());
        if events & event::LOW != 0 && old.low == -INFINITY || events & event::HIGH != 0 && old.high == INFINITY {
            events |= event::PROGRESS;
        }
        self.replace(machine, domain, events)
    }

    #[inline(always)]
    fn replace(self, machine: &mut Machine, domain: Domain, events: i64) -> bool {
        let [slot, _, _, subscribers] = machine.fields(self.0);
        machine.set(slot, domain.0);
        if events & event::FIXED != 0 {
            machine.agenda.fixed.push(self.0);
        }
        let first = machine.get(subscribers);
        if first != Word::NIL {
            super::agenda::notify(machine, first, events);
        }
        true
    }
}

/// The links of a chain of tuples, each of which ends with the next.
#[inline(always)]
pub(super) fn links<const N: usize>(machine: &Machine, mut chain: Word) -> impl Iterator<Item = [Word; N]> {
    std::iter::from_fn(move || next_link(machine, &mut chain))
}

/// As [`links`], one at a time, for a loop that changes the machine.
#[inline(always)]
pub(super) fn next_link<const N: usize>(machine: &Machine, chain: &mut Word) -> Option<[Word; N]> {
    let link: [Word; N] = chain.is(crate::machine::Key::tuple(N)).then(|| machine.fields(*chain))?;
    *chain = link[N - 1];
    Some(link)
}

#[cold]
pub(super) fn overflow() -> Error {
    Error::new(ErrorKind::Overflow, "an integer constraint needs a value that does not fit in `i64`")
}
