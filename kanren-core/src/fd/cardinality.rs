//! Several `fd::count`s of known values over one list, as one propagator, which `count.rs` starts. An item is *open*
//! while it has more than one value. A `bool` result is `false` if the counts cannot hold.
//!
//! Each total is bounded as it would be alone, and also by what the others leave. Then two matchings tell whether the
//! totals can be met together: one gives each item a value that has room, and one gives each value the items that it
//! lacks. See Quimper, López-Ortiz, van Beek and Golynski, *Improved Algorithms for the Global Cardinality Constraint*,
//! 2004.

use std::ops::Range;

use super::interval::Interval;
use super::propagator::{Kind, Propagator, event};
use super::ranges::Ranges;
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Field, Heap, Ref, Word, record};

record! {
    /// The propagator's state is the latest of these, and its body is the list of items.
    pub(super) struct Counted {
        pub(super) value: IntVar,
        pub(super) total: IntVar,
        earlier: Option<Ref<Counted>>,
    }
}

/// What the items make of one counted value.
struct Tally {
    value: i128,
    total: IntVar,
    /// How many items have the value, and how many others may.
    sure: i128,
    maybe: i128,
}

/// An open item that may have a counted value.
struct Candidate {
    item: IntVar,
    /// Where its spans are in [`Survey::spans`].
    spans: Range<usize>,
    /// Whether all its values are counted.
    is_covered: bool,
}

/// The state of the items at the start of a run.
struct Survey {
    /// Sorted by value.
    tallies: Vec<Tally>,
    candidates: Vec<Candidate>,
    /// The counted values of each candidate in turn, as ranges of positions in `tallies`.
    spans: Vec<Range<usize>>,
}

/// Starts the propagator for a list of integer variables, with its first count.
pub(super) fn start(solver: &mut Solver, items: Word, value: IntVar, total: IntVar) -> Propagator {
    let counted: Ref<Counted> = solver.add(Counted { value, total, earlier: None });
    let propagator: Propagator = solver.start(Kind::Cardinality, counted.word(), items);
    let items: Vec<IntVar> = IntVar::listed(solver, items).collect();
    items.into_iter().for_each(|item| item.subscribe(solver, propagator, event::ANY));
    total.subscribe(solver, propagator, event::BOUNDS);
    propagator
}

/// Adds the count of a known value. If that is counted already, the two totals are unified.
pub(super) fn add(solver: &mut Solver, propagator: Propagator, value: IntVar, total: IntVar) -> bool {
    let same = counts(solver, propagator).find(|counted| counted.value.value(solver) == value.value(solver));
    if let Some(counted) = same {
        let (old, new) = (counted.total.term(solver), total.term(solver));
        return solver.unify(old, new);
    }
    let earlier: Option<Ref<Counted>> = propagator.state(solver).map(Ref::from_word);
    let counted: Ref<Counted> = solver.add(Counted { value, total, earlier });
    propagator.set_state(solver, Some(counted.word()));
    total.subscribe(solver, propagator, event::BOUNDS);
    if !propagator.is_scheduled(solver) {
        solver.schedule(propagator);
    }
    true
}

pub(super) fn counts(heap: &Heap, propagator: Propagator) -> impl Iterator<Item = Counted> {
    heap.follow(propagator.state(heap).map(Ref::from_word), |counted: Counted| counted.earlier)
}

pub(super) fn items(heap: &Heap, propagator: Propagator) -> impl Iterator<Item = IntVar> {
    IntVar::listed(heap, propagator.body(heap))
}

pub(super) fn run(solver: &mut Solver, propagator: Propagator) -> bool {
    let survey: Survey = Survey::of(solver, propagator);
    if survey.candidates.is_empty() {
        propagator.finish(solver);
    }
    solver.charge(survey.tallies.len() + survey.spans.len())
        && survey.bound_totals(solver)
        && survey.narrow_items(solver)
        // After a change, the next run will know more.
        && (propagator.is_scheduled(solver) || survey.can_be_met(solver))
}

impl Survey {
    fn of(heap: &Heap, propagator: Propagator) -> Self {
        let tally = |own: Counted| Tally { value: own.value.bounds(heap).low, total: own.total, sure: 0, maybe: 0 };
        let mut tallies: Vec<Tally> = counts(heap, propagator).map(tally).collect();
        tallies.sort_unstable_by_key(|tally| tally.value);
        let (mut candidates, mut spans) = (Vec::with_capacity(32), Vec::with_capacity(32));
        for item in items(heap, propagator) {
            if let Some(value) = item.value(heap) {
                if let Ok(at) = tallies.binary_search_by_key(&value.into(), |tally| tally.value) {
                    tallies[at].sure += 1;
                }
                continue;
            }
            let (first, mut is_covered) = (spans.len(), true);
            item.domain(heap).each_part(heap, |Interval { low, high }| {
                let span: Range<usize> =
                    tallies.partition_point(|own| own.value < low)..tallies.partition_point(|own| own.value <= high);
                is_covered &= span.len() as i128 == high - low + 1;
                if !span.is_empty() {
                    // For now `maybe` has the difference from the value before.
                    tallies[span.start].maybe += 1;
                    tallies.get_mut(span.end).into_iter().for_each(|after| after.maybe -= 1);
                    spans.push(span);
                }
            });
            if spans.len() > first {
                candidates.push(Candidate { item, spans: first..spans.len(), is_covered });
            }
        }
        (1..tallies.len()).for_each(|at| tallies[at].maybe += tallies[at - 1].maybe);
        Self { tallies, candidates, spans }
    }

    /// For each value, how many of the candidates are to have it.
    fn demands(&self, heap: &Heap) -> Vec<Interval> {
        let demand = |&Tally { total, sure, maybe, .. }: &Tally| {
            let Interval { low, high } = total.bounds(heap);
            Interval { low: (low - sure).max(0), high: (high - sure).min(maybe) }
        };
        self.tallies.iter().map(demand).collect()
    }

    /// A total gets at least the covered candidates that the others cannot take, and at most those that they can spare.
    fn bound_totals(&self, solver: &mut Solver) -> bool {
        let demands: Vec<Interval> = self.demands(solver);
        let (least, most) = demands.iter().fold((0, 0), |(least, most), own| (least + own.low, most + own.high));
        let covered: i128 = self.candidates.iter().filter(|candidate| candidate.is_covered).count() as i128;
        self.tallies.iter().zip(demands).all(|(tally, own)| {
            let low: i128 = own.low.max(covered - (most - own.high));
            let high: i128 = own.high.min(self.candidates.len() as i128 - (least - own.low));
            tally.total.restrict(solver, Interval { low: tally.sure + low, high: tally.sure + high })
        })
    }

    /// Gives a value to all that may have it if its total needs them, and takes it from them if its total is reached.
    fn narrow_items(&self, solver: &mut Solver) -> bool {
        let mut reached: Vec<i64> = Vec::new();
        for (at, tally) in self.tallies.iter().enumerate().filter(|(_, tally)| tally.maybe > 0) {
            let total: Interval = tally.total.bounds(solver);
            if total.high == tally.sure {
                reached.push(tally.value as i64);
            } else if total.low == tally.sure + tally.maybe {
                let may_have = |own: &&Candidate| self.spans[own.spans.clone()].iter().any(|span| span.contains(&at));
                let value: Interval = Interval::point(tally.value);
                if !self.candidates.iter().filter(may_have).all(|own| own.item.restrict(solver, value)) {
                    return false;
                }
            }
        }
        reached.is_empty() || {
            let free: Ranges = Ranges::without_all(reached);
            self.candidates.iter().all(|candidate| candidate.item.intersect(solver, free.parts()))
        }
    }

    /// The two matchings.
    fn can_be_met(&self, heap: &Heap) -> bool {
        let demands: Vec<Interval> = self.demands(heap);
        let covered: Vec<&Candidate> = self.candidates.iter().filter(|candidate| candidate.is_covered).collect();
        let lacking: Vec<i128> = demands.iter().map(|demand| demand.low).collect();
        self.can_match(covered.len() as i128, &covered, demands.iter().map(|demand| demand.high).collect())
            && self.can_match(lacking.iter().sum(), &Vec::from_iter(&self.candidates), lacking)
    }

    /// Whether `wanted` of the `candidates` can get values, if each value has this much `room`.
    ///
    /// Each candidate in turn looks for an augmenting path: it takes a value with room, or else a full one whose holder
    /// can move on in the same way.
    fn can_match(&self, mut wanted: i128, candidates: &[&Candidate], mut room: Vec<i128>) -> bool {
        let values = |at: usize| self.spans[candidates[at].spans.clone()].iter().cloned().flatten();
        let mut given: Vec<Option<usize>> = vec![None; candidates.len()];
        // For each full value that a search has come to, the candidate that would take it if its holder moved on.
        let (mut taker, mut later): (Vec<Option<usize>>, Vec<usize>) = (vec![None; room.len()], Vec::new());
        for first in 0..candidates.len() {
            if wanted == 0 {
                break;
            }
            let mut next: Option<usize> = Some(first);
            while let Some(mut at) = next {
                if let Some(mut value) = values(at).find(|&value| room[value] > 0) {
                    (room[value], wanted) = (room[value] - 1, wanted - 1);
                    if at != first {
                        // Back along the path, each candidate takes the value that the one after it has left.
                        while let Some(left) = given[at].replace(value) {
                            (at, value) = (taker[left].expect("the search came through that value"), left);
                        }
                        taker.fill(None);
                        later.clear();
                    }
                    given[at] = Some(value);
                    break;
                }
                for value in values(at) {
                    if taker[value].is_none() {
                        taker[value] = Some(at);
                        later.extend((0..first).filter(|&holder| given[holder] == Some(value)));
                    }
                }
                next = later.pop();
            }
        }
        wanted == 0
    }
}
