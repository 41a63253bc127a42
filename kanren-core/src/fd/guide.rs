//! What steers a labelling that may be hard: when to start again, and how each *run* chooses.
//!
//! The first run takes the smallest domain and its lowest value. After a number of failures, a run estimates the size
//! of its tree from the share that it has covered (Kilby, Slaney, Thiébaux and Walsh, *Estimating Search Tree Size*,
//! 2006). If the end is not in sight, it is abandoned for one with another [`Style`], other ties and more failures to
//! spend (Gomes, Selman and Kautz, *Boosting Combinatorial Search through Randomization*, 1998). That number grows
//! without bound, so some run ends.
//!
//! No run is abandoned once it has given an answer, so none is lost or repeated. The order of answers depends only on
//! the counts kept here, and never on the clock or on other branches.
//!
//! `fork.rs` asks the guide at each fork and failure. The counts, the culprit and the variables' [`Weights`] are
//! changed in place and not on the trail, so that they outlive backtracking.

use rustc_hash::FxHashSet;

use super::conflicts::{self, Conflict, Contention};
use super::objective::{self, Addend};
use super::promise;
use super::ranges::ones;
use super::solver::{Agenda, Failure};
use super::variable::IntVar;
use super::weights::Weights;
use crate::machine::{Common, Field, Heap, Machine, Ref, Word, record};
use crate::search::{Frame, Search};

/// The share of its tree that a run has covered when it ends.
pub(super) const WHOLE: u64 = 1 << 58;
/// A value is drawn at random only from a domain this small. Any larger is halved.
const MAX_DRAWN: u64 = 1 << 12;
/// The failures after which the first run estimates its size.
const FIRST_STRETCH: u64 = 64;
/// A later run waits one failure longer for this many that came before it.
const GROWTH: u64 = 16;
/// A run goes on if it seems to need at most this many times the failures of all the runs so far.
const PATIENCE: f64 = 20.0;
/// So does one that gets a level deeper for this many failures: a long, loose problem fails often and is never stuck.
const FAILURES_PER_LEVEL: u64 = 8;

record! {
    /// One run of a labelling.
    pub(super) struct Guide {
        style: Style,
        counts: Ref<Counts>,
        /// The list of all the variables to label.
        pub(super) variables: Word,
        /// When optimising, the cost, and whether it is maximised.
        cost: Option<IntVar>,
        is_maximised: bool,
        /// The terms of the cost, and the propagators that keep tasks apart. Both are found at the first restart.
        addends: Option<Ref<Addend>>,
        contentions: Option<Ref<Contention>>,
        /// The variable of the last choice that failed at once.
        culprit: Common<Option<IntVar>>,
        /// The second goal of the run's soft cut.
        pub(super) afterward: Frame,
    }

    /// How a run chooses.
    #[derive(PartialEq)]
    enum Style {
        /// The smallest domain, and its lowest value.
        Plain,
        /// The order of tasks first. Then by weight, with the best labelling's value or else the lowest.
        Weighted,
        /// As `Weighted`, but with random ties, and a [promising](promise) value in place of the lowest. When not
        /// optimising, it tries first the values that the last such run had when it stopped.
        Random,
        /// The terms of the cost first, by *regret*: what it would cost to miss a term's best value.
        Regret,
    }

    /// What all the branches of a labelling share, from one run to the next.
    #[derive(Default)]
    struct Counts {
        restarts: u64,
        failures: u64,
        /// The failures before this run, and those at which it next estimates its size.
        started: u64,
        checkpoint: u64,
        /// The failures from one checkpoint to the next, and what the run had covered at the last.
        stretch: u64,
        covered: u64,
        /// The depth of the first failure since the last checkpoint.
        depth: Option<u64>,
        is_abandoned: bool,
        /// Whether there are to be no more restarts.
        is_final: bool,
        /// Whether this run has woken a goal. That may fork fairly, so each step then waits for its turn.
        has_woken: bool,
        /// How many random numbers have been drawn.
        draws: u64,
    }
}

/// What to fork on.
pub(super) enum Choice {
    /// The lower values first.
    Low(IntVar),
    High(IntVar),
    Value(IntVar, i128),
    Tasks(Conflict),
}

impl Counts {
    /// The counts at the start of a run.
    fn restarted(self) -> Self {
        let stretch: u64 = FIRST_STRETCH + self.failures / GROWTH;
        let Self { restarts, failures, draws, .. } = self;
        Self {
            restarts,
            failures,
            draws,
            started: failures,
            checkpoint: failures + stretch,
            stretch,
            ..Self::default()
        }
    }

    /// A number below `bound`, from Steele, Lea and Flood's SplitMix.
    fn draw(&mut self, bound: u64) -> u64 {
        self.draws += 1;
        let mixed = |state: u64, (shift, factor): (u32, u64)| (state ^ state >> shift).wrapping_mul(factor);
        let rounds = [(30, 0xbf58_476d_1ce4_e5b9), (27, 0x94d0_49bb_1331_11eb)];
        let random: u64 = rounds.into_iter().fold(self.draws.wrapping_mul(0x9e37_79b9_7f4a_7c15), mixed);
        ((u128::from(random) * u128::from(bound)) >> 64) as u64
    }
}

impl Guide {
    /// The first run. Only an optimisation has a `cost`.
    pub(super) fn first(machine: &mut Machine, variables: Word, cost: Option<IntVar>, is_maximised: bool) -> Self {
        let counts: Ref<Counts> = machine.add(Counts::default().restarted());
        let culprit: Common<Option<IntVar>> = Common::new(machine, None);
        Self {
            style: Style::Plain,
            counts,
            variables,
            cost,
            is_maximised,
            addends: None,
            contentions: None,
            culprit,
            afterward: Frame::NONE,
        }
    }

    /// The run after this one, in the state where this one began. `others` gives what may be labelled later.
    pub(super) fn next(mut self, machine: &mut Machine, others: fn(&Machine) -> Vec<IntVar>) -> Self {
        let mut counts: Counts = machine.read(self.counts);
        if counts.is_abandoned {
            let integers: Vec<IntVar> = IntVar::listed(machine, self.variables).collect();
            if counts.restarts == 0 {
                self.start_learning(machine, &integers, others(machine));
            }
            let cycle: &[Style] = match (self.cost, self.addends) {
                (None, _) => &[Style::Random, Style::Random, Style::Random, Style::Random, Style::Weighted],
                (_, None) => &[Style::Weighted, Style::Random],
                _ => &[Style::Regret, Style::Weighted, Style::Regret, Style::Random],
            };
            self.style = cycle[counts.restarts as usize % cycle.len()];
            counts.restarts += 1;
            integers.iter().for_each(|&integer| self.weights().fade(machine, integer));
        }
        machine.overwrite(self.counts, counts.restarted());
        self
    }

    /// Gives the variables their first weights, and finds the terms of the cost and the tasks.
    fn start_learning(&mut self, machine: &mut Machine, integers: &[IntVar], others: Vec<IntVar>) {
        integers.iter().chain(&others).for_each(|&integer| self.weights().start(machine, integer));
        let mut labelled: FxHashSet<IntVar> = integers.iter().copied().collect();
        let sign: i64 = if self.is_maximised { -1 } else { 1 };
        self.addends = self.cost.and_then(|cost| objective::addends(machine, cost, sign, &labelled));
        labelled.extend(others);
        self.contentions = conflicts::contentions(machine, self.variables, &labelled);
    }

    /// The variables in the order in which this run breaks ties.
    pub(super) fn ordered(self, machine: &mut Machine) -> Word {
        if !self.is_random() {
            return self.variables;
        }
        let mut integers: Vec<Word> = machine.items(self.variables).collect();
        self.update_counts(machine, |counts| {
            (1..integers.len()).for_each(|at| integers.swap(at, counts.draw(at as u64 + 1) as usize))
        });
        machine.list(&integers, Word::NIL)
    }

    fn weights(self) -> Weights {
        Weights { owner: self.counts.word() }
    }

    /// Changes the counts, for all branches.
    fn update_counts<T>(self, heap: &mut Heap, change: impl FnOnce(&mut Counts) -> T) -> T {
        let mut counts: Counts = heap.read(self.counts);
        let result: T = change(&mut counts);
        heap.overwrite(self.counts, counts);
        result
    }

    /// Into how many parts of about one size a choice of one value among `size` cuts the tree.
    pub(super) fn ways(self, size: u64) -> u64 {
        // The best value of a term leaves at least as much to search as all its others.
        if self.style == Style::Regret { 2 } else { size }
    }

    pub(super) fn is_plain(self) -> bool {
        self.style == Style::Plain
    }

    fn is_random(self) -> bool {
        self.style == Style::Random
    }

    pub(super) fn is_abandoned(self, heap: &Heap) -> bool {
        heap.read(self.counts).is_abandoned
    }

    /// Whether it has no more to say: the rest is plain labelling.
    pub(super) fn is_idle(self, heap: &Heap) -> bool {
        self.is_plain() && heap.read(self.counts).is_final
    }

    /// Makes this run the last, and commits its soft cut.
    pub(super) fn end_restarts(self, search: &mut Search) {
        if self.update_counts(&mut search.machine, |counts| !std::mem::replace(&mut counts.is_final, true)) {
            let flag: Word = search.commit_flag();
            let _ = search.commit(flag, false);
        }
    }

    /// Has later runs try the values of this labelling first.
    pub(super) fn note_best(self, heap: &mut Heap) {
        if heap.read(self.counts).restarts > 0 {
            let integers: Vec<IntVar> = IntVar::listed(heap, self.variables).collect();
            integers.into_iter().for_each(|integer| self.weights().note_best(heap, integer));
        }
    }

    /// Keeps the values at which a random run stopped, for the next such run to try first.
    pub(super) fn note_abandoned(self, heap: &mut Heap) {
        if self.cost.is_none() && self.is_random() {
            self.note_best(heap);
        }
    }

    /// Notes that a choice has woken a goal. In a table's body, that may be a recursive call, which cannot wait for
    /// answers under a soft cut, so in any scope the restarts end.
    pub(super) fn note_woken(self, search: &mut Search) {
        self.update_counts(&mut search.machine, |counts| counts.has_woken = true);
        if self.cost.is_none() && search.machine.is_in_scope() {
            self.end_restarts(search);
        }
    }

    /// Whether the step must wait for its turn before it reads or changes the counts.
    pub(super) fn must_wait(self, search: &mut Search) -> bool {
        search.machine.read(self.counts).has_woken && search.turn().is_none()
    }

    /// Notes that a choice on these variables has failed at once.
    pub(super) fn note_failure(self, machine: &mut Machine, integers: &[IntVar], is_first_side: bool) {
        let Counts { restarts, .. } = machine.read(self.counts);
        if is_first_side && (restarts > 0 || self.cost.is_some()) {
            self.culprit.set(machine, Some(integers[0]));
        }
        if restarts > 0 {
            let failure: Option<Failure> = machine.extensions.peek().and_then(|agenda: &Agenda| agenda.failure);
            self.weights().blame(machine, integers, failure);
        }
    }

    /// Counts a failure at this `depth`, after which the run has `covered` this much. `false` if it is to be abandoned.
    pub(super) fn may_backtrack(self, heap: &mut Heap, covered: u64, depth: u64) -> bool {
        self.update_counts(heap, |counts| {
            if counts.is_abandoned {
                return false;
            }
            counts.failures += 1;
            let gained: u64 = depth.saturating_sub(*counts.depth.get_or_insert(depth));
            if counts.failures < counts.checkpoint || counts.is_final {
                return true;
            }
            // Only the latest stretch counts, since a run may cover much at first and then be stuck.
            let rate: f64 = covered.saturating_sub(counts.covered) as f64 / counts.stretch as f64;
            let left: f64 = (WHOLE - covered) as f64 / rate;
            // Where regret applies, its runs tend to be far the smallest, so the others are given up sooner.
            let patience: f64 =
                if self.addends.is_some() && self.style != Style::Regret { PATIENCE / 10.0 } else { PATIENCE };
            counts.is_abandoned =
                left > patience * counts.failures as f64 && gained < counts.stretch / FAILURES_PER_LEVEL;
            (counts.covered, counts.depth, counts.stretch) = (covered, None, counts.failures - counts.started);
            counts.checkpoint += counts.stretch;
            !counts.is_abandoned
        })
    }

    /// The culprit, if it is still to be labelled. To try it first finds the earlier choice at fault, without going
    /// through those in between. See Lecoutre, Saïs, Tabary and Vidal, *Reasoning from Last Conflict(s) in Constraint
    /// Programming*, 2009.
    pub(super) fn culprit_among(self, heap: &Heap, open: Word) -> Option<IntVar> {
        let culprit: IntVar = self.culprit.get(heap)?;
        let is_open: bool = culprit.value(heap).is_none() && culprit.is_bounded(heap) && !culprit.is_retired(heap);
        (is_open && IntVar::listed(heap, open).any(|integer| integer == culprit)).then_some(culprit)
    }

    /// For a run that is not plain: what to fork on, and a list of the variables that are still `open`.
    pub(super) fn choose(self, machine: &mut Machine, open: Word) -> Option<(Choice, Word)> {
        let weights: Weights = self.weights();
        if self.style == Style::Regret
            && let Some((integer, is_high)) = objective::choose(machine, self.addends)
        {
            return Some((if is_high { Choice::High(integer) } else { Choice::Low(integer) }, open));
        }
        if let Some(conflict) = conflicts::choose(machine, self.contentions, weights) {
            return Some((Choice::Tasks(conflict), open));
        }
        let (integer, open) = match self.culprit_among(machine, open) {
            Some(culprit) => (culprit, open),
            None => weights.choose(machine, open)?,
        };
        let value: Option<i128> = self.value_for(machine, integer);
        Some((value.map_or(Choice::Low(integer), |value| Choice::Value(integer, value)), open))
    }

    /// The value to try first, unless it is the lowest. Tasks that are in order have room at their earliest starts.
    fn value_for(self, heap: &mut Heap, integer: IntVar) -> Option<i128> {
        let (domain, size) = (integer.domain(heap), integer.domain(heap).size(heap));
        if self.contentions.is_some() || size > MAX_DRAWN {
            return None;
        }
        let recalls: bool = self.cost.is_some() || self.is_random();
        let best: Option<i128> = self.weights().best(heap, integer).map(i128::from);
        if let Some(best) = best.filter(|&best| recalls && domain.contains(heap, best)) {
            return Some(best);
        }
        if !self.is_random() {
            return None;
        }
        let draw = |heap: &mut Heap, bound: u64| self.update_counts(heap, |counts| counts.draw(bound)) as usize;
        match domain.bits().map(|bits| promise::best_values(heap, integer, bits)) {
            Some(bits) => ones(bits).nth(draw(heap, bits.count_ones().into())).map(i128::from),
            None => domain.ranges(heap).values().nth(draw(heap, size)),
        }
    }
}
