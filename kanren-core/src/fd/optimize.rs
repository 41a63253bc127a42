//! `fd::minimize` and `fd::maximize`: branch and bound, in rounds under a soft cut.
//!
//! Each labelling found lowers a limit that the rest of the round must keep to, and then fails. A round that only
//! *creeps* downward, with 16 improvements, is given up. The next asks for the *floor*, the bound that propagation
//! gave, which is often met and is the easiest to refute. Later ones ask for ever larger gains, but never for more than
//! half of what is not ruled out. When the floor reaches the best, that labelling is the one answer. To maximise is to
//! minimise the negated cost, the *score*.
//!
//! Each round is a run of a [`Guide`]. After one that the guide abandons, the next asks for any gain.

use std::sync::{Arc, Mutex, MutexGuard};

use super::declare::impose_types;
use super::finite::{select_all, select_constrained};
use super::fork::{Labeller, Labelling};
use super::guide::Guide;
use super::interval::{INFINITY, Interval};
use super::label::Variables;
use super::propagate::{catch_up, solve};
use super::solver::Solver;
use super::variable::IntVar;
use crate::machine::{Exporter, Extension, Field, Handle, Heap, Machine, Object, Ref, Word, record};
use crate::search::{Search, Step};
use crate::term::{Error, ErrorKind, Term, lock};

const IMPROVEMENTS_PER_ROUND: u32 = 16;

/// What all the branches of one optimisation share. It is outside the heap, so it outlives backtracking.
struct Progress {
    /// 1 to minimise, -1 to maximise.
    sign: i128,
    /// The best score and its labelling.
    best: Option<(i128, Term)>,
    /// No score is lower.
    floor: i128,
    /// The highest score that this round still looks for.
    limit: i128,
    /// How many labellings this round has found.
    improvements: u32,
    /// The gain that the next round asks for, unless it asks for the floor.
    stride: Option<i128>,
}

impl Progress {
    /// Sets the limit for the next round, after one that has ended. `false` if the search is over.
    fn plan_round(&mut self, was_abandoned: bool) -> bool {
        let was_creeping: bool = self.improvements >= IMPROVEMENTS_PER_ROUND;
        if was_abandoned && !was_creeping {
            self.limit = self.best.as_ref().map_or(INFINITY, |(best, _)| best - 1);
        } else {
            let Some((best, _)) = self.best else { return false };
            if !was_creeping {
                // The round has ruled out every score up to its limit.
                self.floor = self.limit + 1;
            }
            let Self { floor, stride, .. } = *self;
            if floor >= best {
                return false;
            }
            self.limit = stride.map_or(floor, |stride| (floor + best - 1).div_euclid(2).max(best - stride));
            self.stride = Some(stride.map_or(IMPROVEMENTS_PER_ROUND.into(), |stride| (2 * stride).min(1 << 64)));
        }
        self.improvements = 0;
        true
    }
}

type Shared = Mutex<Progress>;

/// The optimisations that have not ended, oldest first, so that a limit can report their best. Clones share them.
#[derive(Clone, Default)]
pub(crate) struct Unfinished {
    optimisations: Arc<Mutex<Vec<Arc<Shared>>>>,
}

impl Extension for Unfinished {
    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(self.clone()))
    }
}

impl Unfinished {
    pub(crate) fn of(machine: &mut Machine) -> Self {
        let unfinished = machine.extensions.take::<Self>().unwrap_or_default();
        machine.extensions.put(unfinished.clone());
        *unfinished
    }

    /// If `error` is a limit, adds to it the best labelling of the optimisation that it stopped, if any.
    #[cold]
    pub(crate) fn add_best(&self, error: Error) -> Error {
        let best = lock(&self.optimisations).iter().rev().filter(|_| error.is_limit()).find_map(|shared| {
            let progress = lock(shared);
            progress.best.clone().map(|(score, labelling)| ((score * progress.sign) as i64, labelling))
        });
        error.with_best(best)
    }
}

record! {
    /// The context of the labelling.
    struct State {
        progress: Handle<Shared>,
        cost: IntVar,
        term: Word,
    }
}

impl State {
    fn load(machine: &mut Machine, word: Word) -> Self {
        let state @ Self { cost, .. } = machine.read(Ref::from_word(word));
        // The cost may have been unified with another integer since the search began.
        let variable = cost.variable(machine);
        Self { cost: cost.current(machine).or_else(|| IntVar::of(machine, variable)).unwrap_or(cost), ..state }
    }

    /// Rules out the costs that the round no longer looks for.
    fn keep_to_limit(self, solver: &mut Solver) -> bool {
        let Progress { sign, limit, improvements, .. } = *self.progress(solver);
        improvements < IMPROVEMENTS_PER_ROUND && self.cost.restrict(solver, signed(Interval::at_most(limit), sign))
    }

    fn progress(self, heap: &Heap) -> MutexGuard<'_, Progress> {
        lock(self.progress.get(heap))
    }
}

/// Turns costs into scores, and back.
fn signed(values: Interval, sign: i128) -> Interval {
    if sign > 0 { values } else { -values }
}

/// The step of `fd::minimize`, for a `sign` of 1, and of `fd::maximize`, for -1.
pub(super) fn optimize(search: &mut Search, [cost, term]: [Word; 2], sign: i128) -> Step {
    if !catch_up(&mut search.machine) || !impose_types(&mut search.machine) {
        return Step::Fail;
    }
    let Some(cost) = IntVar::of(&mut search.machine, cost) else { return Step::Fail };
    let floor = signed(cost.bounds(&search.machine), sign).low.max(Interval::I64.low);
    let stride: Option<i128> = (floor == Interval::I64.low).then_some(IMPROVEMENTS_PER_ROUND.into());
    let shared = Arc::new(Mutex::new(Progress { sign, best: None, floor, limit: INFINITY, improvements: 0, stride }));
    let unfinished = Unfinished::of(&mut search.machine);
    // Those that no branch holds any more have been cut off.
    lock(&unfinished.optimisations).retain(|other| Arc::strong_count(other) > 1);
    lock(&unfinished.optimisations).push(Arc::clone(&shared));
    let progress = Handle::from_word(search.machine.keep(Object::Shared(shared)));
    let state: Word = search.machine.add(State { progress, cost, term }).word();
    let Some(variables) = Variables::of(&mut search.machine, term) else { return Step::Fail };
    let variables: Word = variables.to_list(&mut search.machine);
    let guide: Guide = Guide::first(&mut search.machine, variables, Some(cost), sign < 0);
    Labelling::start_run::<Optimum>(search, guide, state, end_round)
}

/// Comes after each round: starts the next, or gives the best labelling as the answer.
fn end_round(search: &mut Search) -> Step {
    let (guide, word): (Guide, Word) = search.state();
    let state = State::load(&mut search.machine, word);
    if state.progress(&search.machine).plan_round(guide.is_abandoned(&search.machine)) {
        let guide: Guide = guide.next(&mut search.machine, |machine| Variables::of_branch(machine).integers);
        return Labelling::start_run::<Optimum>(search, guide, word, end_round);
    }
    let Some((best, labelling)) = state.progress(&search.machine).best.clone() else { return Step::Fail };
    let cost = signed(Interval::point(best), state.progress(&search.machine).sign);
    let ended = search.machine.shared_object::<Shared>(state.progress.word());
    lock(&Unfinished::of(&mut search.machine).optimisations).retain(|other| !Arc::ptr_eq(other, &ended));
    let Some(labelling) = search.machine.import(&labelling) else { return Step::Fail };
    Step::when(solve(&mut search.machine, |solver| {
        state.cost.restrict(solver, cost) && solver.unify(state.term, labelling)
    }))
}

/// Labels the term, then the cost, then whatever else must have a value for the labelling to count.
fn descend(search: &mut Search) -> Step {
    let labelling: Labelling = search.state();
    let guide: Guide = labelling.guide(&search.machine).expect("an optimisation has a guide");
    if guide.must_wait(search) {
        return Step::AwaitTurn;
    }
    let state = State::load(&mut search.machine, labelling.context);
    if !solve(&mut search.machine, |solver| state.keep_to_limit(solver)) {
        return Step::Fail;
    }
    if !search.machine.ready().is_empty() {
        guide.note_woken(search);
        return Step::Jump(descend);
    }
    if let Some(step) = labelling.fork::<Optimum>(search) {
        return step;
    }
    if !select_all(&mut search.machine, state.term) || !select_constrained(&mut search.machine) {
        return Step::Fail;
    }
    if !search.machine.ready().is_empty() {
        guide.note_woken(search);
        return Step::Jump(descend);
    }
    let Some(mut variables) = Variables::of(&mut search.machine, state.term) else { return Step::Fail };
    let sign = state.progress(&search.machine).sign;
    let scores = signed(state.cost.bounds(&search.machine), sign);
    if !variables.any_bounded(&search.machine) {
        if variables.is_empty() && !scores.is_point() && scores.low > -INFINITY && scores.low < i64::MAX.into() {
            return labelling.fork_at_end::<Optimum>(search, state.cost, sign < 0);
        }
        let is_labelled = variables.is_empty();
        variables = Variables::of_branch(&search.machine);
        if !variables.any_bounded(&search.machine) {
            return if is_labelled && scores.is_point() {
                record(search, state, guide, scores.low)
            } else {
                unbounded(search, sign, is_labelled)
            };
        }
    }
    let open = variables.to_list(&mut search.machine);
    search.jump_with(descend, Labelling { open, ..labelling })
}

struct Optimum;

impl Labeller for Optimum {
    fn step(search: &mut Search) -> Step {
        descend(search)
    }

    /// The limit has often fallen since the fork.
    fn before_second_side(solver: &mut Solver, state: Word) -> bool {
        State::load(solver, state).keep_to_limit(solver)
    }
}

/// Keeps this labelling as the best, and fails so that the search goes on. It waits for its turn, since other branches
/// see the new limit.
fn record(search: &mut Search, state: State, guide: Guide, score: i128) -> Step {
    if search.turn().is_none() {
        return Step::AwaitTurn;
    }
    if let Some(labelling) = Exporter::default().export(&mut search.machine, state.term) {
        let mut progress = state.progress(&search.machine);
        (progress.best, progress.limit) = (Some((score, labelling)), score - 1);
        progress.improvements += 1;
    }
    guide.note_best(&mut search.machine);
    Step::Fail
}

#[cold]
fn unbounded(search: &mut Search, sign: i128, is_labelled: bool) -> Step {
    let (name, side) = if sign > 0 { ("minimize", "a lower") } else { ("maximize", "an upper") };
    let message = if is_labelled {
        format!("`fd::{name}` needs {side} bound on its cost, and the goals before it give none")
    } else {
        format!("`fd::{name}` needs a range for each variable, as in `fd!(x in 0..=9)`, from the goals before it")
    };
    Step::when(search.machine.raise(Error::new(ErrorKind::Unbound, message)))
}
