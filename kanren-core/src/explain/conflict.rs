//! A minimal set of goals that cannot all hold.
//!
//! The clues of a query are its goals, those in their arms, and the patterns and goals of the relations that it calls
//! once. One run finds them. Then the query runs again without one clue after another, and a clue stays out
//! if there is still no answer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::clues::{ClueId, Clues, Role, Spine};
use super::instance::Instance;
use crate::interpret::install;
use crate::query::{Request, Run};

/// A run without some clues may take this many times the steps of the query. It may well be endless.
const PATIENCE: u64 = 10;
/// All those runs together may take this many times the steps of the query.
const TOTAL_PATIENCE: u64 = 200;
/// A shorter query counts as having this many steps.
const MIN_UNIT: u64 = 5_000;
/// Of more clues than this, whole groups are left out first.
const FEW: usize = 24;

/// Goals of a query that cannot all hold, whatever its other goals say.
#[derive(Clone, Debug)]
pub struct Conflict {
    pub(super) clues: Vec<Clue>,
}

impl Conflict {
    /// The goals, in the order in which they run.
    pub fn clues(&self) -> &[Clue] {
        &self.clues
    }

    /// Whether each goal [is needed](Clue::is_needed).
    pub fn is_minimal(&self) -> bool {
        self.clues.iter().all(Clue::is_needed)
    }
}

/// One goal of a [`Conflict`].
#[derive(Clone, Debug)]
pub struct Clue {
    pub(super) goal: Instance,
    pub(super) is_needed: bool,
    pub(super) is_suspect: bool,
    /// Whether Rust code made it, so that its text may not tell it from others.
    pub(super) is_generated: bool,
    pub(super) is_alternative: bool,
}

impl Clue {
    /// The goal, with the values that it saw when it was first reached.
    pub fn goal(&self) -> &Instance {
        &self.goal
    }

    /// Whether the other goals of the conflict were seen not to conflict without this one. If not, their search was too
    /// long to finish.
    pub fn is_needed(&self) -> bool {
        self.is_needed
    }

    /// Whether the whole query was seen to have an answer without this one goal. If just one goal is wrong, it is such
    /// a one.
    pub fn is_suspect(&self) -> bool {
        self.is_suspect
    }

    /// Whether it stands in one of several clauses or arms, or is the patterns of one. The conflict then has a goal in
    /// each of the others too.
    pub fn is_alternative(&self) -> bool {
        self.is_alternative
    }
}

#[derive(PartialEq, Eq)]
enum Verdict {
    Empty,
    Answer,
    /// An error other than a limit, such as a variable that nothing binds any more, or a panic of Rust code on a value
    /// that nothing rules out any more.
    Error,
    Unknown,
}

struct Trials<'a> {
    request: &'a Request,
    clues: Option<Box<Clues>>,
    /// The steps of the query itself, or the least that a run is given.
    unit: u64,
    steps_left: u64,
    /// The clues without which a run has been too long. They are likely to be what keeps the search finite.
    bounding: Vec<ClueId>,
}

/// Clues that conflict.
struct Core {
    kept: Vec<ClueId>,
    /// Those of them that were not seen to be needed.
    doubtful: Vec<ClueId>,
}

/// A conflict in a query that has no answer, unless it has only one clue. Its limits have been started.
pub(super) fn find(request: &Request) -> Option<Conflict> {
    let clues = Some(Box::new(Clues::new(request.site)));
    let mut trials = Trials { request, clues, unit: 0, steps_left: u64::MAX, bounding: Vec::new() };
    (trials.run(u64::MAX) == Verdict::Empty).then_some(())?;
    let all = trials.clues().settle();
    if all.len() < 2 {
        return None;
    }
    trials.unit = (u64::MAX - trials.steps_left).max(MIN_UNIT);
    trials.steps_left = trials.unit.saturating_mul(TOTAL_PATIENCE);

    // Which conflict is found depends on the order, and a smaller one is easier to read.
    let mut core = trials.shrink(all.iter().rev().copied().collect());
    if core.kept.len() > 3 && core.kept.len() < all.len() {
        let other = trials.shrink(all);
        if other.kept.len() < core.kept.len() {
            core = other;
        }
    }
    let shown = trials.clues().summarise(&core.kept);
    let clue = |id| {
        let leaves = trials.clues().leaves(id);
        let is_needed = leaves.iter().any(|leaf| !core.doubtful.contains(leaf));
        trials.clues().cast(Role::Whole, &leaves, Role::Out);
        let is_suspect = trials.run_without(&leaves) == Verdict::Answer;
        trials.clues().describe(id, is_needed, is_suspect)
    };
    (!shown.is_empty()).then(|| Conflict { clues: shown.into_iter().map(clue).collect() })
}

impl Trials<'_> {
    fn clues(&mut self) -> &mut Clues {
        self.clues.as_mut().expect("no run has the clues")
    }

    /// Leaves out of `kept`, from the front, all that the rest conflict without.
    fn shrink(&mut self, mut kept: Vec<ClueId>) -> Core {
        let mut size = kept.len() / 2;
        while kept.len() > FEW && size > 1 {
            for group in kept.clone().chunks(size) {
                self.leave_out(&mut kept, group);
            }
            size /= 2;
        }
        // Each with how many clues there were then. With fewer, its run may be short enough.
        let mut undecided = Vec::new();
        for clue in kept.clone() {
            if self.leave_out(&mut kept, &[clue]) == Verdict::Unknown {
                undecided.push((clue, kept.len()));
            }
        }
        undecided
            .retain(|&(clue, count)| count == kept.len() || self.leave_out(&mut kept, &[clue]) == Verdict::Unknown);
        Core { kept, doubtful: undecided.into_iter().map(|(clue, _)| clue).collect() }
    }

    /// Runs only the `kept` clues that are not in `group`, and keeps only those if they have no answer.
    fn leave_out(&mut self, kept: &mut Vec<ClueId>, group: &[ClueId]) -> Verdict {
        let rest: Vec<ClueId> = kept.iter().copied().filter(|clue| !group.contains(clue)).collect();
        self.clues().cast(Role::Out, &rest, Role::Whole);
        let verdict = self.run_without(group);
        if verdict == Verdict::Empty {
            *kept = rest;
        }
        verdict
    }

    /// Runs the clues in the roles that they have, of which `missing` have just been left out.
    fn run_without(&mut self, missing: &[ClueId]) -> Verdict {
        let is_hopeless = missing.iter().any(|clue| self.bounding.contains(clue));
        let verdict = self.run(self.unit.saturating_mul(if is_hopeless { 1 } else { PATIENCE }));
        if let (Verdict::Unknown, &[clue]) = (&verdict, missing) {
            self.bounding.push(clue);
        }
        verdict
    }

    /// Looks for one answer.
    fn run(&mut self, max_steps: u64) -> Verdict {
        if self.steps_left == 0 || self.request.limits.check_time().is_err() {
            return Verdict::Unknown;
        }
        let mut request = self.request.clone();
        request.limits.max_steps = request.limits.max_steps.min(max_steps).min(self.steps_left);
        let clues = self.clues.take().expect("no other run has the clues");
        let mut run = Run::start_with(&request, false, |search| {
            search.machine.extensions.put(clues);
            install(search, Spine::QUERY);
        });
        let verdict = match catch_unwind(AssertUnwindSafe(|| run.next())) {
            Ok(Ok(None)) => Verdict::Empty,
            Ok(Ok(Some(_))) => Verdict::Answer,
            Ok(Err(error)) if error.is_limit() => Verdict::Unknown,
            Ok(Err(_)) | Err(_) => Verdict::Error,
        };
        self.steps_left = self.steps_left.saturating_sub(run.search.machine.clock.now());
        self.clues = run.search.machine.extensions.take();
        verdict
    }
}
