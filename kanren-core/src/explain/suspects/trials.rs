//! Trying edits, within a budget.
//!
//! An edit may well make the query endless. So its run is cut short, and tried again later with more steps. As in
//! Levin's universal search, each edit gets a share of the time that goes with its odds.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::BuildHasher;
use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::FxBuildHasher;

use super::aim::Aim;
use super::edit::{Change, Edit};
use super::edited;
use super::spot::Kind;
use crate::explain::sample::{End, MAX_ANSWERS, Sample};
use crate::query::Request;

/// The time of all the runs together, in compiled steps.
const BUDGET: u64 = 7_000_000;
/// What it costs to start a run.
const START_COST: u64 = 300;
/// The fewest and the most steps of an edit's first run.
const FIRST_STEPS: [u64; 2] = [500, 200_000];
/// Each run of an edit gets this many times the steps of the one before.
const GROWTH: u64 = 4;
/// Once an edit has helped, those that promise this many times less for their time are not tried.
const PATIENCE: f32 = 512.0;
/// An edit may give Rust code values that it panics on. Each panic prints its message, so only a few are put up with.
const MAX_PANICS: usize = 8;

/// An edit that helps.
pub(super) struct Finding {
    pub(super) edit: Edit,
    pub(super) odds: f32,
    pub(super) effect: String,
    /// A hash of the answers that the query then has.
    pub(super) answers: u64,
}

struct Trial {
    edit: Edit,
    /// The steps of its next run.
    steps: u64,
    meets_demand: bool,
    /// What is known so far.
    finding: Option<Finding>,
}

struct Trials<'a> {
    aim: &'a Aim,
    before: &'a Sample,
    request: &'a Request,
    spent: u64,
    panics: usize,
}

/// The `edits` that help.
pub(super) fn try_all(request: &Request, aim: &Aim, before: &Sample, edits: Vec<Edit>) -> Vec<Finding> {
    let usual: u64 = if let End::Complete = before.end { 2 * before.steps } else { 0 };
    let (steps, meets_demand) = (usual.clamp(FIRST_STEPS[0], FIRST_STEPS[1]), aim.demand(before).is_none());
    let mut all: Vec<Trial> =
        edits.into_iter().map(|edit| Trial { edit, steps, meets_demand, finding: None }).collect();
    let due = |odds: f32, cost: u64| (cost as f32 * (-odds).exp2()) as u64;
    let first = all.iter().enumerate().map(|(at, trial)| Reverse((due(trial.edit.odds, FIRST_STEPS[0]), at)));
    let (mut queue, mut last): (BinaryHeap<Reverse<(u64, usize)>>, u64) = (first.collect(), u64::MAX);
    let mut trials: Trials<'_> = Trials { aim, before, request, spent: 0, panics: 0 };
    while let Some(Reverse((_, at))) = queue.pop().filter(|&Reverse((time, _))| time <= last && !trials.is_over()) {
        let (trial, start) = (&mut all[at], trials.spent);
        let is_decided: bool = trials.decide(trial);
        let cost: u64 = trials.spent - start;
        if let Some(finding) = trial.finding.as_ref().filter(|_| is_decided) {
            last = last.min(due(finding.odds - PATIENCE.log2(), cost));
        } else if !is_decided && trial.steps < request.limits.max_steps {
            trial.steps *= GROWTH;
            queue.push(Reverse((due(trial.edit.odds, cost * GROWTH), at)));
        }
    }
    all.into_iter().filter_map(|trial| trial.finding).collect()
}

impl Trials<'_> {
    fn is_over(&self) -> bool {
        self.spent >= self.request.tuning.trial_steps.unwrap_or(BUDGET)
            || self.panics == MAX_PANICS
            || self.request.limits.check_time().is_err()
    }

    /// Whether the trial's steps are enough to tell what its edit does.
    fn decide(&mut self, Trial { edit, steps, meets_demand, finding }: &mut Trial) -> bool {
        if !*meets_demand {
            let Some(sample) = self.run(&self.aim.focused(self.request), edit, *steps, 1) else { return true };
            match (sample.answers.is_empty(), sample.end) {
                (true, End::TooLong) => return false,
                (true, End::Stopped(_)) => return true,
                (is_empty, _) if self.aim.demand(self.before) == Some(is_empty) => return true,
                _ => *meets_demand = true,
            }
        }
        let count: usize = MAX_ANSWERS.min(32 + self.before.answers.len());
        let Some(after) = self.run(self.request, edit, *steps, count) else { return true };
        // Without the call or the clause that does the work, anything at all is an answer.
        let is_void: bool = matches!((&edit.change, &edit.spot.kind), (Change::Omit, Kind::Call(_) | Kind::Head(_)))
            && (after.has_open_answers() || !matches!(after.end, End::Complete));
        *finding = self.aim.judge(self.before, &after).filter(|_| !is_void).map(|(odds, effect)| {
            let answers = after.answers.iter().map(|answer| FxBuildHasher.hash_one(answer));
            Finding { edit: edit.clone(), odds: edit.odds + odds, effect, answers: answers.fold(0, u64::wrapping_add) }
        });
        !matches!(after.end, End::TooLong)
    }

    /// At most `count` answers with the edit; `None` after a panic.
    fn run(&mut self, request: &Request, edit: &Edit, steps: u64, count: usize) -> Option<Sample> {
        let mut run = edited::start(request, edit, steps);
        let sample: Option<Sample> = catch_unwind(AssertUnwindSafe(|| Sample::take(&mut run, request, count))).ok();
        self.panics += usize::from(sample.is_none());
        self.spent += START_COST + edited::cost(&run);
        sample
    }
}
