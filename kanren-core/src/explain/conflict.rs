//! A minimal set of goals that cannot all hold.
//!
//! The clues of a query are the goals that every answer must pass: those of its conjunction, and of the conjunctions
//! that these call. One run finds them. Then the query runs again without one clue after another, and a clue stays out
//! if there is still no answer.

use super::clues::{ClueId, Clues, Role, Spine};
use super::instance::Instance;
use crate::interpret::install;
use crate::machine::Limits;
use crate::query::{Request, Run};

/// A run without some clues may take this many times the steps of the query, or `MIN_PATIENCE`. It may well be endless.
const PATIENCE: u64 = 16;
const MIN_PATIENCE: u64 = 20_000;
/// All those runs together may take this many times as many steps as one.
const TOTAL_PATIENCE: u64 = 16;
/// Of more clues than this, whole groups are left out first.
const FEW: usize = 24;

/// Goals of a query that cannot all hold, whatever its other goals say.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub(super) clues: Vec<Clue>,
    pub(super) is_minimal: bool,
}

impl Conflict {
    /// The goals, in the order in which they run.
    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }

    /// Whether each goal was seen to be needed. If not, a search without one of them was too long to finish.
    pub fn is_minimal(&self) -> bool {
        self.is_minimal
    }
}

/// One goal of a [`Conflict`].
#[derive(Clone, Debug)]
pub struct Clue {
    pub(super) goal: Instance,
    pub(super) is_suspect: bool,
    /// Whether Rust code made it, so that its text may not tell it from others.
    pub(super) is_generated: bool,
}

impl Clue {
    /// The goal, with the values that it saw when it was first reached.
    pub fn goal(&self) -> &Instance {
        &self.goal
    }

    /// Whether the whole query was seen to have an answer without this one goal. If just one goal is wrong, it is such
    /// a one.
    pub fn is_suspect(&self) -> bool {
        self.is_suspect
    }
}

#[derive(PartialEq, Eq)]
enum Verdict {
    Empty,
    Answer,
    /// An error other than a limit, such as a variable that nothing binds any more.
    Error,
    Unknown,
}

struct Trials<'a> {
    request: &'a Request,
    limits: &'a Limits,
    clues: Option<Box<Clues>>,
    steps_for_one: u64,
    steps_left: u64,
}

/// A conflict in a query that has no answer, unless it has only one clue. `limits` have been started.
pub(super) fn find(request: &Request, limits: &Limits) -> Option<Conflict> {
    let clues = Some(Box::new(Clues::new(request.site)));
    let mut trials = Trials { request, limits, clues, steps_for_one: u64::MAX, steps_left: u64::MAX };
    (trials.run() == Verdict::Empty).then_some(())?;
    trials.steps_for_one = (u64::MAX - trials.steps_left).saturating_mul(PATIENCE).max(MIN_PATIENCE);
    trials.steps_left = trials.steps_for_one.saturating_mul(TOTAL_PATIENCE);
    let all = trials.clues().settle();
    if all.len() < 2 {
        return None;
    }

    // Which conflict is found depends on the order, and a smaller one is easier to read.
    let mut best = trials.shrink(all.iter().rev().copied().collect());
    if best.0.len() > 3 && best.0.len() < all.len() {
        let other = trials.shrink(all);
        if other.0.len() < best.0.len() {
            best = other;
        }
    }
    let (kept, is_minimal) = best;
    let shown = trials.clues().summarise(&kept);
    let clue = |id| {
        trials.clues().cast(Role::Whole, &[id], Role::Out);
        let is_suspect = trials.run() == Verdict::Answer;
        trials.clues().describe(id, is_suspect)
    };
    (!shown.is_empty()).then(|| Conflict { clues: shown.into_iter().map(clue).collect(), is_minimal })
}

impl Trials<'_> {
    fn clues(&mut self) -> &mut Clues {
        self.clues.as_mut().expect("no run has the clues")
    }

    /// Leaves out of `kept`, from the front, all that the rest conflict without. Says if all the rest are needed.
    fn shrink(&mut self, mut kept: Vec<ClueId>) -> (Vec<ClueId>, bool) {
        let mut group = if kept.len() > FEW { kept.len() / 2 } else { 1 };
        loop {
            let (mut at, mut is_minimal) = (0, true);
            while at < kept.len() {
                let rest = [&kept[..at], &kept[kept.len().min(at + group)..]].concat();
                self.clues().cast(Role::Out, &rest, Role::Whole);
                match self.run() {
                    Verdict::Empty => kept = rest,
                    verdict => (at, is_minimal) = (at + group, is_minimal && verdict != Verdict::Unknown),
                }
            }
            if group == 1 {
                return (kept, is_minimal);
            }
            group = if kept.len() > FEW { group / 2 } else { 1 };
        }
    }

    /// Looks for one answer, with the clues in the roles that they have.
    fn run(&mut self) -> Verdict {
        if self.steps_left == 0 || self.limits.check_time().is_err() {
            return Verdict::Unknown;
        }
        let mut request = self.request.clone();
        request.limits.max_steps = self.limits.max_steps.min(self.steps_for_one).min(self.steps_left);
        let clues = self.clues.take().expect("no other run has the clues");
        let mut run = Run::start_with(&request, false, |search| {
            search.limits.deadline = self.limits.deadline;
            search.put_extension(clues);
            install(search, Spine::QUERY);
        });
        let verdict = match run.next() {
            Ok(None) => Verdict::Empty,
            Ok(Some(_)) => Verdict::Answer,
            Err(error) if error.is_limit() => Verdict::Unknown,
            Err(_) => Verdict::Error,
        };
        self.steps_left = self.steps_left.saturating_sub(run.search.clock);
        self.clues = run.search.take_extension();
        verdict
    }
}
