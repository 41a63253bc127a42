//! Narrowing domains, and the agenda of what each change leaves to do. `propagate.rs` works the agenda off.
//!
//! A method that narrows a variable puts a new [`Domain`] in its slot, and schedules the propagators that subscribe to
//! that change. It gives `false` if no value is left, or after raising an error. Each has a case for each form of
//! domain (bit set, inline interval, chunked, or other), which `domain.rs` describes.

use std::collections::VecDeque;
use std::ops::{Deref, DerefMut};

use super::backlog::{self, Wave};
use super::domain::{BITS, Chunks, Domain, bit_range, chunk_of_range};
use super::interval::{INFINITY, Interval};
use super::propagator::{Kind, Propagator, event};
use super::ranges::Ranges;
use super::variable::{IntVar, RETIRED, Subscriber, overflow};
use crate::machine::{Extension, Field, Heap, Machine, Record, Ref, Word};

/// After this many runs without [`event::PROGRESS`], only progress wakes propagators. Each still runs when its last
/// variable is fixed, so no answer changes: the rest of the work falls to labelling, which lets other branches have
/// their turn.
const STALLED: u32 = 1 << 16;

/// What is left to do in a propagation. It is empty between steps, so the collector need not see it.
#[derive(Default)]
pub(super) struct Agenda {
    /// The variables that have one value left.
    pub(super) fixed: Vec<IntVar>,
    cheap: VecDeque<Propagator>,
    costly: VecDeque<Propagator>,
    /// How many propagators have run since the last [`event::PROGRESS`].
    pub(super) idle_runs: u32,
    /// Whether part of this propagation may be put off.
    pub(super) wave: Wave,
    /// How often a domain that is not a bit set has changed.
    pub(super) range_changes: u64,
    /// What failed last, for labelling to learn from. Its words are valid only in the step that noted it.
    pub(super) failure: Option<Failure>,
}

#[derive(Clone, Copy)]
pub(super) enum Failure {
    Propagator(Propagator),
    /// A `!=` between these.
    Disequality([IntVar; 2]),
}

impl Agenda {
    /// Notes what failed, and gives `false`.
    #[inline(always)]
    pub(super) fn blame(&mut self, failure: Failure) -> bool {
        self.failure = Some(failure);
        false
    }

    /// Reverses the cheap propagators. In `a < b < c < ..`, one sweep from the left carries a lower bound to the end,
    /// and one from the right carries it a single link, so a slow propagation may do better the other way round.
    pub(super) fn turn_round(&mut self) {
        self.cheap.make_contiguous().reverse();
    }
}

impl Extension for Agenda {}

/// The machine during a propagation. Only [`solve`](super::propagate::solve) makes one, so no change to a domain can go
/// unpropagated. The watchers of what it binds wake afterwards.
pub(crate) struct Solver<'a> {
    pub(super) machine: &'a mut Machine,
    pub(super) agenda: &'a mut Agenda,
}

impl Deref for Solver<'_> {
    type Target = Machine;

    fn deref(&self) -> &Machine {
        self.machine
    }
}

impl DerefMut for Solver<'_> {
    fn deref_mut(&mut self) -> &mut Machine {
        self.machine
    }
}

impl Solver<'_> {
    /// Makes a propagator and puts it on the agenda. It has yet to subscribe to its variables.
    pub(super) fn start(&mut self, kind: Kind, state: Word, body: impl Record) -> Propagator {
        let propagator = Propagator::new(self, kind, state, body);
        self.schedule(propagator);
        propagator
    }

    #[inline(always)]
    pub(super) fn schedule(&mut self, propagator: Propagator) {
        propagator.set_scheduled(self, true);
        let queue = if propagator.kind().is_cheap() { &mut self.agenda.cheap } else { &mut self.agenda.costly };
        queue.push_back(propagator);
    }

    #[inline(always)]
    pub(super) fn take_next(&mut self) -> Option<Propagator> {
        let propagator = self.agenda.cheap.pop_front().or_else(|| self.agenda.costly.pop_front())?;
        propagator.set_scheduled(self, false);
        Some(propagator)
    }

    /// Schedules those of a chain of subscribers that asked for one of `events`.
    pub(super) fn notify(machine: &mut Machine, agenda: &mut Agenda, first: Ref<Subscriber>, events: i64) {
        // A variable that has been unified with another has no subscribers, but disequalities may still narrow it.
        if first.word() == RETIRED {
            return;
        }
        if events & event::PROGRESS != 0 {
            agenda.idle_runs = 0;
        } else if agenda.idle_runs >= backlog::LONG
            && (agenda.idle_runs >= STALLED
                || agenda.wave != Wave::Full && backlog::put_off(machine, &mut agenda.wave, first, events))
        {
            return;
        }
        let mut link: Option<Ref<Subscriber>> = Some(first);
        while let Some(Subscriber { propagator, wanted, next }) = link.map(|link| machine.read(link)) {
            if wanted & events != 0 && !propagator.is_scheduled(machine) && propagator.is_alive(machine) {
                Solver { machine, agenda }.schedule(propagator);
            }
            link = next;
        }
    }
}

impl IntVar {
    /// Keeps the values within `limits`.
    #[inline]
    pub(super) fn restrict(self, solver: &mut Solver, limits: Interval) -> bool {
        let domain = self.domain(solver);
        let Some((low, high)) = domain.inline_ends() else { return self.restrict_in_heap(solver, limits) };
        let new = limits.meet(Interval::between(low, high));
        !new.is_empty() && self.shrink(solver, (low, high), (new.low as i64, new.high as i64))
    }

    /// Moves the ends of a domain with [`inline_ends`](Domain::inline_ends) from `old` in to `new`.
    #[inline(always)]
    pub(super) fn shrink(self, solver: &mut Solver, old: (i64, i64), new: (i64, i64)) -> bool {
        old == new || self.move_ends(solver, old, new)
    }

    #[inline]
    fn move_ends(self, solver: &mut Solver, (old_low, old_high): (i64, i64), (low, high): (i64, i64)) -> bool {
        if let Some(bits) = self.domain(solver).bits() {
            return self.replace_bits(solver, bits, bits & bit_range(low, high));
        }
        let events = event::of_change(low != old_low, high != old_high, low == high);
        solver.agenda.range_changes += 1;
        self.replace(solver, Domain::of_i29_interval(low, high), events)
    }

    fn restrict_in_heap(self, solver: &mut Solver, limits: Interval) -> bool {
        let domain = self.domain(solver);
        let old = domain.bounds(solver);
        let new = old.meet(limits);
        if new == old || new.is_empty() {
            return new == old;
        }
        if domain.is_chunked() {
            return self.retain(solver, |_, from| chunk_of_range(new.low as i64, new.high as i64, from));
        }
        if !domain.is_interval() || !new.fits() {
            return self.intersect(solver, &[limits]);
        }
        let new = new.rounded_beyond_i64();
        let domain = Domain::of_interval(solver, new);
        new == old || self.replace_any(solver, domain, old, new)
    }

    /// Keeps the values in any of the intervals of `allowed`.
    pub(super) fn intersect(self, solver: &mut Solver, allowed: &[Interval]) -> bool {
        let domain = self.domain(solver);
        if let Some(bits) = domain.bits() {
            let inside = allowed.iter().map(|part| part.meet(Interval::between(0, BITS - 1)));
            let masks = inside.filter(|part| !part.is_empty()).map(|part| bit_range(part.low as i64, part.high as i64));
            return self.replace_bits(solver, bits, bits & masks.fold(0, |all, mask| all | mask));
        }
        if let Some(ends) = domain.chunkable_ends(solver) {
            let chunks: Chunks = Chunks::of(allowed, ends);
            return solver.charge(allowed.len()) && self.retain(solver, |_, from| chunks.at(from));
        }
        let ranges = domain.meet(solver, Ranges::union_of(allowed.to_vec()).parts());
        let (old, new) = (domain.bounds(solver), ranges.bounds());
        if new.is_empty() || !solver.charge(ranges.parts().len()) {
            return false;
        }
        // A bound outside `i64` may come of constraints that cannot hold, so its error waits for the branch's end.
        if new.is_point() && !new.fits() {
            return solver.raise(overflow());
        }
        let ranges = ranges.rounded_beyond_i64();
        let new = ranges.bounds();
        if new == old && ranges == domain.ranges(solver) {
            return true;
        }
        let domain = Domain::of_ranges(solver, ranges);
        self.replace_any(solver, domain, old, new)
    }

    /// Keeps the values that are allowed. `allowed(heap, from)` has a bit for each of the 58 values from `from` on. The
    /// domain must have [`chunkable_ends`](Domain::chunkable_ends).
    #[inline]
    pub(super) fn retain(self, solver: &mut Solver, allowed: impl Fn(&Heap, i64) -> u64) -> bool {
        let old: Domain = self.domain(solver);
        if let Some(bits) = old.bits() {
            return self.replace_bits(solver, bits, bits & allowed(solver, 0));
        }
        let ends: (i64, i64) = old.chunkable_ends(solver).expect("the domain is chunkable");
        let new: Option<Domain> =
            Domain::of_chunks(solver, ends, |heap, from| old.chunk(heap, from) & allowed(heap, from));
        new.is_some_and(|new| new.size(solver) == old.size(solver) || self.replace_chunkable(solver, new, ends))
    }

    fn replace_chunkable(self, solver: &mut Solver, domain: Domain, (old_low, old_high): (i64, i64)) -> bool {
        let (low, high) = domain.i29_ends(solver).expect("the domain is chunkable");
        solver.agenda.range_changes += 1;
        self.replace(solver, domain, event::of_change(low != old_low, high != old_high, low == high))
    }

    pub(super) fn remove(self, solver: &mut Solver, value: i128) -> bool {
        let domain = self.domain(solver);
        match (domain.bits(), domain.inline_ends()) {
            (None, Some(old @ (low, high))) if value == low.into() => {
                low < high && self.shrink(solver, old, (low + 1, high))
            }
            _ if !domain.contains(solver, value) => true,
            (Some(bits), _) => self.replace_bits(solver, bits, bits & !(1 << value)),
            _ => self.remove_member(solver, value),
        }
    }

    fn remove_member(self, solver: &mut Solver, value: i128) -> bool {
        let (bounds, below, above) = (self.bounds(solver), Interval::at_most(value - 1), Interval::at_least(value + 1));
        if value == bounds.low || value == bounds.high {
            self.restrict(solver, if value == bounds.low { above } else { below })
        } else if self.domain(solver).chunkable_ends(solver).is_some() {
            self.retain(solver, |_, from| !chunk_of_range(value as i64, value as i64, from))
        } else {
            self.intersect(solver, &[below, above])
        }
    }

    /// Replaces the bit set `old` by its subset `new`.
    #[inline(always)]
    pub(super) fn replace_bits(self, solver: &mut Solver, old: u64, new: u64) -> bool {
        if new == old || new == 0 {
            return new != 0;
        }
        let gone = old ^ new;
        let (has_lost_lowest, has_lost_highest) = (gone & old & old.wrapping_neg() != 0, gone > new);
        let events = event::of_change(has_lost_lowest, has_lost_highest, new & (new - 1) == 0);
        self.replace(solver, Domain::of_bits(new), events)
    }

    fn replace_any(self, solver: &mut Solver, domain: Domain, old: Interval, new: Interval) -> bool {
        let mut events = event::of_change(new.low != old.low, new.high != old.high, new.is_point());
        if events & event::LOW != 0 && old.low == -INFINITY || events & event::HIGH != 0 && old.high == INFINITY {
            events |= event::PROGRESS;
        }
        solver.agenda.range_changes += 1;
        self.replace(solver, domain, events)
    }

    /// Every change to a domain ends here. Gives `true`.
    #[inline(always)]
    fn replace(self, solver: &mut Solver, domain: Domain, events: i64) -> bool {
        let knowledge = self.knowledge(solver);
        solver.set(knowledge.domain, domain);
        if events & event::FIXED != 0 {
            solver.agenda.fixed.push(self);
        }
        if let Some(first) = knowledge.subscribers.get(solver) {
            Solver::notify(solver.machine, solver.agenda, first, events);
        }
        true
    }
}
