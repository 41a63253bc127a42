//! The forks of a labelling. Each has two sides, such as `x == 1` and then the other values of `x`. The step that forks
//! leaves the second side to the search as a branch, and itself narrows and propagates for the first.
//!
//! The forks are sequences, so the search is depth-first whatever the query's is. Each suspends once, which gives the
//! branches outside their turns. A variable is *open* while it has more than one value.
//!
//! A labelling that may be hard has a [`Guide`], which chooses the forks, is told of failures, and may abandon the run.

use super::conflicts::{Conflict, Order};
use super::contradiction::may_hold_near;
use super::domain::{BITS, Domain, UNBOUNDED};
use super::guide::{Choice, Guide, WHOLE};
use super::interval::Interval;
use super::propagate::solve;
use super::ranges::Ranges;
use super::solver::{Agenda, Solver};
use super::variable::IntVar;
use super::weights::WINDOW;
use crate::machine::{Field, Heap, Key, Machine, Ref, Word, record};
use crate::search::{Code, Join, Search, Step, Turn};

/// A larger domain is halved, so that propagation can refute many values at once.
const TRIED_IN_TURN: i128 = 256;
/// Before it goes on into this many values, after a first side that has ended, labelling looks for a contradiction.
const WORTH_REFUTING: i128 = 1 << 10;

/// What a labelling is for: `fd::label`, an answer, or an optimisation.
pub(crate) trait Labeller {
    /// The step after each choice. Its state is a [`Labelling`], which it [goes on](Labelling::go_on) with.
    fn step(search: &mut Search) -> Step;

    /// Narrows domains before the second side of a fork does, so that one propagation serves both.
    fn before_second_side(_: &mut Solver, _context: Word) -> bool {
        true
    }
}

record! {
    /// A node of the tree of choices.
    pub(crate) struct Labelling {
        /// A list of the variables that may still be open. Or else a tuple `(size, list)`, where no open domain is
        /// smaller than `size`, so that the search for the smallest can stop early.
        pub(super) open: Word,
        /// `None` if there is no guide.
        pub(super) share: Option<Ref<Share>>,
        /// Whatever the [`Labeller`] needs.
        pub(crate) context: Word,
    }

    /// The part of a run's tree that is guessed to lie under a node, within `0..WHOLE`. So `from` tells the guide how
    /// far the run has come.
    pub(super) struct Share {
        guide: Ref<Guide>,
        from: u64,
        to: u64,
        /// How many forks lie above the node.
        depth: u64,
    }

    /// The second side of a fork on a variable.
    struct SecondSide {
        integer: IntVar,
        values: Domain,
        labelling: Labelling,
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    First,
    Second,
}

impl Labelling {
    /// Starts a run under a soft cut. When it has ended or been abandoned, `afterward` gets the guide and the context.
    pub(super) fn start_run<L: Labeller>(
        search: &mut Search,
        mut guide: Guide,
        context: Word,
        afterward: Code,
    ) -> Step {
        search.branch(Join::SoftCut, afterward, (guide, context));
        guide.afterward = search.latest_alternative();
        let machine: &mut Machine = &mut search.machine;
        let (open, guide) = (guide.ordered(machine), machine.add(guide));
        let share: Ref<Share> = machine.add(Share { guide, from: 0, to: WHOLE, depth: 0 });
        search.jump_with(L::step, Self { open, share: Some(share), context })
    }

    #[inline(always)]
    pub(super) fn guide(self, heap: &Heap) -> Option<Guide> {
        self.share.map(|share| heap.read(heap.read(share).guide))
    }

    /// Ends the step with the next fork. `None` if no bounded variable is open.
    #[inline(always)]
    pub(super) fn fork<L: Labeller>(self, search: &mut Search) -> Option<Step> {
        if let Some(guide) = self.guide(&search.machine) {
            return self.fork_as_guided::<L>(search, guide);
        }
        let (integer, open) = smallest(&mut search.machine, self.open)?;
        Some(Self { open, ..self }.fork_low::<L>(search, integer, true))
    }

    #[inline(never)]
    fn fork_as_guided<L: Labeller>(mut self, search: &mut Search, guide: Guide) -> Option<Step> {
        if guide.must_wait(search) {
            return Some(Step::AwaitTurn);
        }
        let machine: &mut Machine = &mut search.machine;
        if guide.is_plain() {
            let (smallest, open) = smallest(machine, self.open)?;
            let integer: IntVar = guide.culprit_among(machine, open).unwrap_or(smallest);
            return Some(Self { open, ..self }.fork_low::<L>(search, integer, integer == smallest));
        }
        let choice: Choice;
        (choice, self.open) = guide.choose(machine, self.open)?;
        Some(match choice {
            Choice::Low(integer) => self.fork_at_end::<L>(search, integer, false),
            Choice::High(integer) => self.fork_at_end::<L>(search, integer, true),
            Choice::Value(integer, value) => self.fork_at::<L>(search, integer, Interval::point(value)),
            Choice::Tasks(Conflict::Hopeless) => Step::Fail,
            Choice::Tasks(Conflict::Between([first, second])) => {
                let [left, right] = self.halves(&mut search.machine, 2);
                search.suspend();
                search.branch(Join::Sequence, resume_order::<L>, (second, right));
                left.take::<L>(search, &[first.precedence.x, first.precedence.y], Side::First, |solver| {
                    first.post(solver)
                })
            }
        })
    }

    /// Forks on a bounded variable, lower values first. `is_smallest` says that no open domain is smaller.
    #[inline(always)]
    fn fork_low<L: Labeller>(self, search: &mut Search, integer: IntVar, is_smallest: bool) -> Step {
        let Some(bits) = integer.domain(&search.machine).bits() else {
            return self.fork_range::<L>(search, integer, is_smallest);
        };
        let lowest: u64 = bits & bits.wrapping_neg();
        let left: Self =
            self.leave_side::<L>(search, integer, Domain::of_bits(bits ^ lowest), || bits.count_ones().into());
        left.take::<L>(search, &[integer], Side::First, |solver| integer.replace_bits(solver, bits, lowest))
    }

    /// Tries one end before the halves of a large range, so that a schedule takes as many forks in any unit of time.
    pub(super) fn fork_at_end<L: Labeller>(self, search: &mut Search, integer: IntVar, is_highest: bool) -> Step {
        let mirrored = |values: Interval| if is_highest { -values } else { values };
        let bounds @ Interval { low, high } = mirrored(integer.bounds(&search.machine));
        let end: Interval = mirrored(Interval::point(low));
        let middle: i128 = first_part(bounds).high;
        if middle == low || !bounds.is_bounded() {
            return self.fork_at::<L>(search, integer, end);
        }
        // The side that is left last is taken first.
        let mut left: Self = self;
        for (low, high) in [(middle + 1, high), (low + 1, middle)] {
            let values: Domain = Domain::of_interval(&mut search.machine, mirrored(Interval { low, high }));
            left = left.leave_side::<L>(search, integer, values, || 2);
        }
        left.take::<L>(search, &[integer], Side::First, |solver| integer.restrict(solver, end))
    }

    /// [`fork_low`](Self::fork_low) for a domain that is no bit set. If it is the smallest, and too large for a bit
    /// set, so are all the others, and the agenda counts each change to one. While this variable's is the only change,
    /// it is still the smallest, so the loop forks on it again without looking.
    #[inline(never)]
    fn fork_range<L: Labeller>(mut self, search: &mut Search, integer: IntVar, is_smallest: bool) -> Step {
        let size: u64 = integer.domain(&search.machine).size(&search.machine);
        let changes = |machine: &Machine| machine.extensions.peek().map_or(0, |agenda: &Agenda| agenda.range_changes);
        loop {
            let before: u64 = changes(&search.machine);
            let step: Step = self.fork_at::<L>(search, integer, first_part(integer.bounds(&search.machine)));
            let is_only_change: bool = changes(&search.machine) == before + 1 && search.machine.ready().is_empty();
            if matches!(step, Step::Fail) || !(is_smallest && size > BITS as u64 && is_only_change) {
                return step;
            }
            // `fork_at` has left the next node as the state of the next step.
            self = search.state();
            if integer.value(&search.machine).is_some() {
                // The size is capped to fit in a cell.
                let open: Word = search.machine.tuple([size.min(1 << 58).word(), self.open]);
                return search.jump_with(L::step, Self { open, ..self });
            }
            if integer.domain(&search.machine).bits().is_some() {
                return step;
            }
        }
    }

    /// Forks into the values in `first`, and then the others.
    #[inline]
    fn fork_at<L: Labeller>(self, search: &mut Search, integer: IntVar, first: Interval) -> Step {
        let machine: &mut Machine = &mut search.machine;
        let (domain, Interval { low, high }) = (integer.domain(machine), integer.bounds(machine));
        let (below, above) = (Interval { low, high: first.low - 1 }, Interval { low: first.high + 1, high });
        let others: Domain = if below.is_empty() || above.is_empty() {
            Domain::of_interval(machine, if below.is_empty() { above } else { below })
        } else {
            Domain::of_ranges(machine, Ranges::union_of(vec![below, above]))
        };
        let ways: u64 = if first.is_point() { domain.size(machine) } else { 2 };
        let left: Self = self.leave_side::<L>(search, integer, others, || ways);
        left.take::<L>(search, &[integer], Side::First, |solver| integer.restrict(solver, first))
    }

    /// Leaves `values` to a second side, and gives the node for the first, which is one of `ways` like choices.
    #[inline(always)]
    fn leave_side<L: Labeller>(
        self,
        search: &mut Search,
        integer: IntVar,
        values: Domain,
        ways: impl FnOnce() -> u64,
    ) -> Self {
        let [left, labelling] = if self.share.is_some() { self.halves(&mut search.machine, ways()) } else { [self; 2] };
        search.suspend();
        search.branch(Join::Sequence, resume::<L>, SecondSide { integer, values, labelling });
        left
    }

    /// The nodes for the two sides of a fork. The first gets one part in `ways` of the share.
    fn halves(self, heap: &mut Heap, ways: u64) -> [Self; 2] {
        let Some(Share { guide, from, to, depth }) = self.share.map(|share| heap.read(share)) else { return [self; 2] };
        let middle: u64 = from + (to - from) / heap.read(guide).ways(ways);
        let mut node = |from, to| Self { share: Some(heap.add(Share { guide, from, to, depth: depth + 1 })), ..self };
        [node(from, middle), node(middle, to)]
    }

    /// Ends the step by taking one side of a fork on `integers`.
    #[inline(always)]
    fn take<L: Labeller>(
        self,
        search: &mut Search,
        integers: &[IntVar],
        side: Side,
        narrow: impl FnOnce(&mut Solver) -> bool,
    ) -> Step {
        let holds: bool = solve(&mut search.machine, |solver| {
            solver.agenda.failure = None;
            (side == Side::First || L::before_second_side(solver, self.context)) && narrow(solver)
        });
        if self.share.is_some() && (!holds || !search.machine.ready().is_empty()) {
            self.tell_guide(search, holds, integers, side);
        }
        if holds { search.jump_with(L::step, self) } else { Step::Fail }
    }

    /// Reports that a side has failed, or else that it has woken a goal.
    #[inline(never)]
    fn tell_guide(self, search: &mut Search, holds: bool, integers: &[IntVar], side: Side) {
        match self.guide(&search.machine) {
            Some(guide) if holds => guide.note_woken(search),
            Some(guide) => guide.note_failure(&mut search.machine, integers, side == Side::First),
            None => {}
        }
    }

    /// Asks the guide before the second side of a fork, and gives the node to go on with. The error is how the step
    /// ends instead: it waits for its turn, or it drops the rest of an abandoned run.
    #[inline(never)]
    fn backtrack(self, search: &mut Search, share: Ref<Share>) -> Result<Self, Step> {
        let Share { guide, from, depth, .. } = search.machine.read(share);
        let guide: Guide = search.machine.read(guide);
        if guide.must_wait(search) {
            return Err(Step::AwaitTurn);
        }
        if guide.is_idle(&search.machine) {
            return Ok(Self { share: None, ..self });
        }
        if guide.may_backtrack(&mut search.machine, from, depth) {
            return Ok(self);
        }
        let turn: Turn = search.turn().ok_or(Step::AwaitTurn)?;
        guide.note_abandoned(&mut search.machine);
        search.cut_back_to(turn, guide.afterward);
        Err(Step::Fail)
    }
}

/// The lowest value, or the lower half of a large range.
fn first_part(Interval { low, high }: Interval) -> Interval {
    Interval { low, high: if high - low < TRIED_IN_TURN { low } else { low + (high - low) / 2 } }
}

/// The open variable of a [list](Labelling::open) with the smallest finite domain, and the list from its first open
/// variable on.
#[inline]
fn smallest(machine: &mut Machine, mut list: Word) -> Option<(IntVar, Word)> {
    let (mut best, mut least, mut from, mut open, mut visited) = (None, UNBOUNDED, None, 0, 0);
    // No open domain is smaller than this.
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
    // Looking at 16 variables counts as one step.
    machine.clock.advance(visited / 16);
    best.zip(from)
}

/// Takes the second side of a fork on a variable.
fn resume<L: Labeller>(search: &mut Search) -> Step {
    let SecondSide { integer, values, mut labelling } = search.state();
    if let Some(share) = labelling.share {
        match labelling.backtrack(search, share) {
            Ok(resumed) => labelling = resumed,
            Err(step) => return step,
        }
    }
    if let Some(new) = integer.domain(&search.machine).bits().and(values.bits()) {
        return labelling.take::<L>(search, &[integer], Side::Second, |solver| integer.retain(solver, |_, _| new));
    }
    resume_range::<L>(search, SecondSide { integer, values, labelling })
}

#[inline(never)]
fn resume_range<L: Labeller>(search: &mut Search, SecondSide { integer, values, labelling }: SecondSide) -> Step {
    let bounds: Interval = values.bounds(&search.machine);
    let step: Step = labelling.take::<L>(search, &[integer], Side::Second, |solver| match values.is_interval() {
        true => integer.restrict(solver, bounds),
        false => integer.intersect(solver, values.ranges(solver).parts()),
    });
    let is_wide: bool = bounds.high - bounds.low >= WORTH_REFUTING;
    if matches!(step, Step::Fail) || !is_wide || may_hold_near(&mut search.machine, &[integer]) {
        step
    } else {
        Step::Fail
    }
}

/// Takes the second side of a fork on the order of two tasks.
fn resume_order<L: Labeller>(search: &mut Search) -> Step {
    let (order, labelling): (Order, Labelling) = search.state();
    match labelling.backtrack(search, labelling.share.expect("only a guide orders tasks")) {
        Ok(resumed) => resumed
            .take::<L>(search, &[order.precedence.x, order.precedence.y], Side::Second, |solver| order.post(solver)),
        Err(step) => step,
    }
}
