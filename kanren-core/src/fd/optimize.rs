//! `fd::minimize` and `fd::maximize`: branch and bound, in rounds under a guard.
//!
//! Each labelling found lowers a limit that the rest of the round must keep to. A round that only creeps downward is
//! given up, and later ones aim halfway between the best cost and the best that is not ruled out. To maximise is to
//! minimise the negated cost, the *score*.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use super::agenda::solve;
use super::interval::{INFINITY, Interval};
use super::label::{Variables, choose, fork, resume, split};
use super::unknown::Unknown;
use crate::machine::{Exporter, Extension, Machine, Object, Word};
use crate::search::{Code, Search, Step};
use crate::term::{Error, ErrorKind, Term};

const IMPROVEMENTS_PER_ROUND: u32 = 32;

/// What all the branches of one optimisation share.
struct Progress {
    /// 1 to minimise, -1 to maximise.
    sign: i128,
    /// The best score and its labelling.
    best: Option<(i128, Term)>,
    /// No score is lower.
    floor: i128,
    /// The highest score that this round still looks for.
    limit: i128,
    improvements: u32,
}

type Shared = Mutex<Progress>;

/// The optimisations of a run that have not ended, oldest first.
#[derive(Default)]
struct Unfinished(Vec<Weak<Shared>>);

impl Extension for Unfinished {}

/// Adds to a limit the best labelling of the optimisation that it stopped, if any.
#[cold]
pub(crate) fn with_best_so_far(machine: &mut Machine, error: Error) -> Error {
    let Some(unfinished) = machine.extension::<Unfinished>().filter(|_| error.is_limit()) else { return error };
    let best = unfinished.0.iter().filter_map(Weak::upgrade).find_map(|shared| {
        let progress = lock(&shared);
        progress.best.clone().map(|(score, labelling)| ((score * progress.sign) as i64, labelling))
    });
    error.with_best(best)
}

fn lock(shared: &Shared) -> MutexGuard<'_, Progress> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What a step gets beside the list of variables left to label: the tuple `(progress, cost, term)`.
#[derive(Clone, Copy)]
struct State {
    word: Word,
    shared: Word,
    cost: Unknown,
    term: Word,
}

impl State {
    fn read(machine: &Machine, word: Word) -> Self {
        let [shared, cost, term] = machine.fields(word);
        Self { word, shared, cost: Unknown(cost), term }
    }

    fn progress(self, machine: &Machine) -> MutexGuard<'_, Progress> {
        lock(machine.object(self.shared).as_any().downcast_ref().expect("the object is the progress"))
    }
}

/// Turns costs into scores, and back.
fn signed(values: Interval, sign: i128) -> Interval {
    if sign > 0 { values } else { -values }
}

pub(super) fn optimize(search: &mut Search, [cost, term]: [Word; 2], sign: i128) -> Step {
    let Some(cost) = Unknown::of(search, cost) else { return Step::Fail };
    let floor = signed(cost.bounds(search), sign).low.max(-(1 << 63));
    let shared = Arc::new(Mutex::new(Progress { sign, best: None, floor, limit: INFINITY, improvements: 0 }));
    let mut unfinished = search.take_extension::<Unfinished>().unwrap_or_default();
    unfinished.0.retain(|other| other.strong_count() > 0);
    unfinished.0.push(Arc::downgrade(&shared));
    search.put_extension(unfinished);
    let shared = search.keep(Object::Shared(shared));
    let state = search.tuple([shared, cost.0, term]);
    start_round(search, state)
}

fn start_round(search: &mut Search, state: Word) -> Step {
    search.guard(end_round, [state]);
    search.jump(descend, [Word::NIL, state])
}

fn end_round(search: &mut Search) -> Step {
    let state = State::read(search, search.args::<1>()[0]);
    let mut progress = state.progress(search);
    let Some((best, labelling)) = progress.best.clone() else { return Step::Fail };
    if progress.improvements < IMPROVEMENTS_PER_ROUND {
        progress.floor = progress.limit + 1;
    }
    if progress.floor < best {
        (progress.limit, progress.improvements) = ((progress.floor + best - 1).div_euclid(2), 0);
        drop(progress);
        return start_round(search, state.word);
    }
    let cost = signed(Interval::point(best), progress.sign);
    drop(progress);
    let ended = Arc::downgrade(&search.shared_object::<Shared>(state.shared));
    if let Some(unfinished) = search.extension::<Unfinished>() {
        unfinished.0.retain(|other| !other.ptr_eq(&ended));
    }
    let Some(labelling) = search.import(&labelling) else { return Step::Fail };
    Step::when(solve(search, |machine| state.cost.restrict(machine, cost) && machine.unify(state.term, labelling)))
}

/// Labels the term, then the cost, then whatever else must have a value for the labelling to count.
fn descend(search: &mut Search) -> Step {
    let [open, state] = search.args();
    let state = State::read(search, state);
    let Progress { sign, limit, improvements, .. } = *state.progress(search);
    let allowed = signed(Interval::at_most(limit), sign);
    if improvements == IMPROVEMENTS_PER_ROUND || !solve(search, |machine| state.cost.restrict(machine, allowed)) {
        return Step::Fail;
    }
    if !search.ready.is_empty() {
        return Step::Jump(descend);
    }
    let steps: [Code; 2] = [descend, |search| resume(search, descend)];
    if let Some((unknown, open)) = choose(search, open) {
        return split(search, unknown, steps, [open, state.word]);
    }
    let Some(mut variables) = Variables::of(search, state.term) else { return Step::Fail };
    let scores = signed(state.cost.bounds(search), sign);
    if !variables.any_bounded(search) {
        if variables.is_empty() && !scores.is_point() && scores.low > -INFINITY && scores.low < i64::MAX.into() {
            let parts = [Interval::point(scores.low), Interval { low: scores.low + 1, ..scores }];
            return fork(search, state.cost, parts.map(|part| signed(part, sign)), steps, [Word::NIL, state.word]);
        }
        let is_labelled = variables.is_empty();
        variables = Variables::of_branch(search);
        if !variables.any_bounded(search) {
            return if is_labelled && scores.is_point() {
                record(search, state, scores.low)
            } else {
                unbounded(search, sign, is_labelled)
            };
        }
    }
    let open = variables.to_list(search);
    search.jump(descend, [open, state.word])
}

fn record(search: &mut Search, state: State, score: i128) -> Step {
    if !search.has_turn() {
        return Step::AwaitTurn;
    }
    if let Some(labelling) = Exporter::default().export(search, state.term) {
        let mut progress = state.progress(search);
        (progress.best, progress.limit) = (Some((score, labelling)), score - 1);
        progress.improvements += 1;
    }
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
    Step::when(search.raise(Error::new(ErrorKind::Unbound, message)))
}
