//! Finding the suspect lines of a program by mutation.
//!
//! A *trial* runs the query with one small edit of a goal or a fact. A *repair* is an edit that helps: the query then
//! does what the user wants of it (see `aim`). Lines are ranked by the *scores* of their repairs, which are log
//! likelihoods in bits (see `prior`).
//!
//! An edit may well make the query endless. So its trial is cut short, and tried again later with more steps. As in
//! Levin's universal search, each edit gets a share of the time that goes with its score: one that scores three bits
//! less than another has its 500 steps when the other has had 4,000.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use super::aim::{Aim, Judge};
use super::edit::{Change, Edit};
use super::mutant::Mutant;
use super::runner::{Ending, MAX_ANSWERS, MAX_STEPS, Runner, Sample};
use super::site::{MutationSite, SiteKind};
use super::survey::Survey;
use super::{consistency, nearest, prior};
use crate::explain::report::{Location, Privacy, Suspect, is_atom};
use crate::term::sorting;

/// The cost of all the trials together, in compiled steps: so much for each edit, within the two bounds.
const BUDGET_OF_EDIT: u64 = 40_000;
const MIN_BUDGET: u64 = 7_000_000;
const MAX_BUDGET: u64 = 25_000_000;
/// The fewest and the most steps of an edit's first trial.
const MIN_FIRST_STEPS: u64 = 500;
const MAX_FIRST_STEPS: u64 = 200_000;
/// Each trial of an edit gets this many times the steps of the one before.
const GROWTH: u64 = 4;
/// Once an edit has helped, those that promise this many bits less for their time are not tried.
const GIVE_UP_GAP: f32 = 10.0;
/// A line that scores this many bits less than the best is not worth the reader's time.
const SHOWN_GAP: f32 = 12.0;
/// Facts on one line are rivals if their edits score within this many bits. So many of them are shown.
const RIVAL_GAP: f32 = 4.0;
const MAX_RIVALS: usize = 3;
/// What an edit loses if the query then holds of any value.
const LAX_COST: f32 = 6.0;
/// How many of the best edits are weighed further.
const MAX_WEIGHED: usize = 48;
/// An edit with this score cuts the budget to the least, and comes before a call that does not shrink.
const CONVINCING: f32 = -6.5;

/// An edit that helps.
struct Repair {
    edit: Edit,
    score: f32,
    after: Sample,
}

struct EditTrial {
    edit: Edit,
    /// The steps of its next run.
    steps: u64,
    /// Whether the edit has passed the quick test of [`Judge::demand`], or need not.
    meets_demand: bool,
    /// The repair, if the edit helped in its latest trial.
    repair: Option<Repair>,
}

/// The edits that were seen to help, the best first.
pub(crate) struct Repairs<'a> {
    judge: Judge<'a>,
    found: Vec<Repair>,
}

impl<'a> Repairs<'a> {
    /// `before` is what the query gives as it stands.
    pub(crate) fn find(runner: &mut Runner, survey: &Survey, aim: &'a Aim, before: &'a Sample) -> Self {
        let judge: Judge<'_> = Judge { aim, before, is_yes_or_no: runner.request.site.variables == ["_"] };
        let (mut edits, mut repairs) = (prior::ranked_edits(survey), Self { judge, found: Vec::new() });
        // Nearly any edit changes a lone answer, and nothing tells which of the new ones is right.
        if matches!(aim, Aim::Lose(_)) && before.answers.len() == 1 && !repairs.judge.has_open_answer(before) {
            edits.retain(|edit| edit.evidence.is_some());
        }
        repairs.try_all(runner, edits);
        repairs.sort();
        let sites: Vec<&MutationSite> = survey.sites_of_run().map(|site| &**site).collect();
        for repair in repairs.found.iter_mut().take(MAX_WEIGHED) {
            repair.score += consistency::score(&sites, &repair.edit);
        }
        if let Aim::Lose(_) = aim {
            repairs.discount_breakage()
        } else {
            repairs.discount_laxity(runner)
        }
        repairs.sort();
        repairs
    }

    fn sort(&mut self) {
        sorting::sort_by(&mut self.found, |one, other| other.score.total_cmp(&one.score));
    }

    /// Tries the `edits`, in the order in which their runs fall due, and keeps the repairs. A run is *due* at its cost
    /// divided by its edit's likelihood. Each repair sets a deadline for the others.
    fn try_all(&mut self, runner: &mut Runner, edits: Vec<Edit>) {
        let usual: u64 = if self.judge.before.is_complete() { 2 * self.judge.before.steps } else { 0 };
        let (steps, meets_demand) = (usual.clamp(MIN_FIRST_STEPS, MAX_FIRST_STEPS), self.judge.demand().is_none());
        let mut trials: Vec<EditTrial> =
            edits.into_iter().map(|edit| EditTrial { edit, steps, meets_demand, repair: None }).collect();
        let due = |score: f32, cost: u64| (cost as f32 * (-score).exp2()) as u64;
        let first = trials.iter().enumerate().map(|(at, trial)| Reverse((due(trial.edit.score, MIN_FIRST_STEPS), at)));
        let (mut queue, mut deadline): (BinaryHeap<Reverse<(u64, usize)>>, u64) = (first.collect(), u64::MAX);
        let (begin, tuned) = (runner.spent, runner.request.tuning.trial_steps);
        let mut budget: u64 =
            begin + tuned.unwrap_or((BUDGET_OF_EDIT * trials.len() as u64).clamp(MIN_BUDGET, MAX_BUDGET));
        while let Some(Reverse((_, at))) =
            queue.pop().filter(|&Reverse((time, _))| time <= deadline && !runner.is_spent(budget))
        {
            let (trial, start) = (&mut trials[at], runner.spent);
            let (needs_more, cost) = (self.try_one(runner, trial), runner.spent - start);
            if needs_more && trial.steps < runner.request.limits.max_steps.min(MAX_STEPS) {
                trial.steps *= GROWTH;
                queue.push(Reverse((due(trial.edit.score, cost * GROWTH), at)));
            } else if let Some(repair) = trial.repair.as_ref().filter(|_| !needs_more) {
                deadline = deadline.min(due(repair.score - GIVE_UP_GAP, cost));
                if repair.score >= CONVINCING {
                    budget = budget.min(begin + MIN_BUDGET);
                }
            }
        }
        self.found = trials.into_iter().filter_map(|trial| trial.repair).collect();
    }

    /// Runs the trial, and says whether it needs more steps to tell what its edit does.
    fn try_one(&self, runner: &mut Runner, EditTrial { edit, steps, meets_demand, repair }: &mut EditTrial) -> bool {
        let mutant = || Mutant { edits: vec![edit.clone()], omitted: None };
        if !*meets_demand {
            let sample: Sample = mutant().run(runner, self.judge.aim.wanted(), *steps, 1);
            let has_answer: bool = !sample.answers.is_empty();
            *meets_demand = self.judge.demand() == Some(has_answer) && (has_answer || sample.is_complete());
            if !*meets_demand {
                return matches!(sample.end, Ending::TooLong);
            }
        }
        // A few more answers than before are enough to show that an edit lets too much through.
        let count: usize = MAX_ANSWERS.min(32 + self.judge.before.answers.len());
        let after: Sample = mutant().run(runner, None, *steps, count);
        // Without the call or the clause that does the work, anything at all is an answer.
        let is_void: bool =
            matches!((&edit.change, &edit.site.kind), (Change::Omit, SiteKind::Call(_) | SiteKind::Head(_)))
                && (self.judge.has_open_answer(&after) || !after.is_complete());
        let (score, needs_more) = (self.judge.score(&after).filter(|_| !is_void), matches!(after.end, Ending::TooLong));
        *repair = score.map(|score| Repair { edit: edit.clone(), score: edit.score + score, after });
        needs_more
    }

    /// Lowers the scores of edits of one site that leave the same answers. If many edits do alike, they only break the
    /// site.
    fn discount_breakage(&mut self) {
        for at in 0..self.found.len() {
            let Repair { edit, after, .. } = &self.found[at];
            let is_alike =
                |other: &&Repair| Arc::ptr_eq(&other.edit.site, &edit.site) && other.after.answers == after.answers;
            self.found[at].score -= 2.0 * (self.found.iter().filter(is_alike).count() as f32).log2();
        }
    }

    /// Lowers the scores of edits that let anything through. If `coloro(_, Green)` fails and `coloro(_, _)` holds, then
    /// `Green` is the obstacle. An edit that also lets a made-up value pass in its place has nothing to do with
    /// `Green`.
    fn discount_laxity(&mut self, runner: &mut Runner) {
        let is_obstacle = |edit: &&Edit| {
            let is_in_query =
                edit.site.goal.as_ref().is_some_and(|goal| std::ptr::eq(goal.body, runner.request.goal.body));
            is_in_query && is_atom(edit.part()) && edit.is_blanking()
        };
        let Some(obstacle) = self.found.iter().map(|repair| &repair.edit).find(is_obstacle) else { return };
        let made_up: Edit = Edit { change: Change::Renew, ..obstacle.clone() };
        for Repair { edit, score, after } in self.found.iter_mut().take(MAX_WEIGHED) {
            let only_loosens: bool = matches!(edit.change, Change::Flip | Change::Omit);
            let is_lax: bool = if Arc::ptr_eq(&edit.site, &made_up.site) {
                only_loosens
            } else {
                let mutant: Mutant = Mutant { edits: vec![edit.clone(), made_up.clone()], omitted: None };
                let sample: Sample = mutant.run(runner, self.judge.aim.wanted(), 2 * after.steps + MIN_FIRST_STEPS, 1);
                // A finite type refuses the made-up value, which then tells nothing.
                !sample.answers.is_empty() || only_loosens && matches!(sample.end, Ending::Stopped(_))
            };
            if is_lax {
                *score -= LAX_COST;
            }
        }
    }

    /// The lines, the best first, each with its best edit. A line's likelihood is the sum of those of its edits.
    pub(crate) fn suspects(&self, privacy: &mut Privacy) -> Vec<Suspect> {
        let mut lines: Vec<(&Repair, f32)> = Vec::new();
        let line = |repair: &Repair| (repair.edit.site.location.file, repair.edit.site.location.line);
        for repair in &self.found {
            match lines.iter_mut().find(|(best, _)| line(best) == line(repair)) {
                // The logarithm of the sum of the two likelihoods.
                Some((_, score)) => *score += (1.0 + (repair.score - *score).exp2()).log2(),
                None => lines.push((repair, repair.score)),
            }
        }
        sorting::sort_by(&mut lines, |(_, one), (_, other)| other.total_cmp(one));
        let suspect = |Repair { edit, after, .. }: &Repair| {
            let reason: String = format!("{}: then {}", edit.advice(privacy), self.judge.effect(after, privacy));
            let mut suspect: Suspect = Suspect::new(edit.site.location, vec![reason]);
            if let SiteKind::Fact(_) = edit.site.kind {
                suspect.text = edit.site.text_with(&edit.site.terms).unwrap_or_default();
            }
            suspect
        };
        let top: f32 = lines.first().map_or(0.0, |&(_, score)| score);
        let mut shown: Vec<&Repair> = Vec::new();
        for (best, _) in lines.iter().take_while(|(_, score)| top - score <= SHOWN_GAP) {
            shown.extend(self.with_rivals(best));
        }
        shown.into_iter().map(suspect).collect()
    }

    /// The best repair of a line and, if that respells a fact, those that respell other facts on the line and do about
    /// as well. With `edge(:start, :middle), edge(:midlle, :end)`, nothing tells which spelling is right.
    fn with_rivals<'r>(&'r self, best: &'r Repair) -> Vec<&'r Repair> {
        let fact_line = |Repair { edit, .. }: &Repair| {
            let respells: bool =
                matches!(&edit.change, Change::Replace(new) if nearest::distance(edit.part(), new).is_some());
            let Location { file, line, .. } = edit.site.location;
            (respells && matches!(edit.site.kind, SiteKind::Fact(_))).then_some((file, line))
        };
        let mut rivals: Vec<&Repair> = vec![best];
        for repair in self.found.iter().take_while(|repair| best.score - repair.score <= RIVAL_GAP) {
            let is_new: bool = rivals.iter().all(|rival| !Arc::ptr_eq(&rival.edit.site, &repair.edit.site));
            if is_new
                && rivals.len() < MAX_RIVALS
                && fact_line(repair).is_some_and(|line| Some(line) == fact_line(best))
            {
                rivals.push(repair);
            }
        }
        rivals
    }

    /// Whether the best edit is one of a goal, and scores well. A change of facts can end almost any search.
    pub(crate) fn is_convincing(&self) -> bool {
        self.found.first().is_some_and(|best| best.score >= CONVINCING && best.edit.site.goal.is_some())
    }

    /// The pairs of arguments, of the goal at `location`, whose swap is a repair.
    pub(crate) fn swaps(&self, location: Location) -> impl Iterator<Item = (usize, usize)> {
        self.found.iter().filter_map(move |Repair { edit, .. }| match edit.change {
            Change::Swap(one, other) if edit.site.location == location && edit.path.is_empty() => Some((one, other)),
            _ => None,
        })
    }
}
