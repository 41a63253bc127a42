//! Finding a minimal set of goals that cannot all hold.
//!
//! This is Zeller's delta debugging, over sets of the edit "omit". A clue stays omitted if the query still has no
//! answer without it. For `{ x == 1; y == 2; x != 1 }`, omitting `x != 1` gives an answer, so that clue is needed;
//! omitting `y == 2` gives none, so that clue goes; and `x == 1` is needed too. A *clue* is a goal that may be omitted
//! (see `clues`), and each run without some is a *trial*.

use std::sync::Arc;

use super::clues::{ClueId, ClueTree};
use super::mutant::{Mutant, Omissions};
use super::runner::{Ending, Runner};
use super::survey::Survey;
use crate::explain::report::{Clue, Conflict};
use crate::query::Wanted;

/// A trial may well be endless, so it gets only this many times the steps of the query.
const TRIAL_FACTOR: u64 = 10;
/// All the trials together may cost this many times the steps of the query.
const BUDGET_FACTOR: u64 = 400;
/// A shorter query counts as having this many steps.
const MIN_STEPS: u64 = 5_000;
/// Of more clues than this, whole groups are omitted first.
const MAX_SINGLY: usize = 24;
/// As many clues as are easy to read.
const READABLE: usize = 8;

/// What a trial without some clues has found.
#[derive(PartialEq, Eq)]
enum Finding {
    StillEmpty,
    Answer,
    /// An error other than a limit, such as a variable that nothing binds any more.
    Error,
    Undecided,
}

struct Shrinker<'a> {
    runner: &'a mut Runner,
    tree: &'a Arc<ClueTree>,
    wanted: Option<&'a Wanted>,
    /// The steps of the query itself.
    steps: u64,
    /// Trials stop when the runner has spent this much.
    budget: u64,
    /// The clues without which a trial has been undecided. They are likely to be what keeps the search finite.
    bounding: Vec<ClueId>,
}

/// A conflict in a query that has no `wanted` answer and takes `steps` to show that. `None` if the query has only one
/// clue, or no trial bears the conflict out.
pub(crate) fn find(runner: &mut Runner, survey: &Survey, wanted: Option<&Wanted>, steps: u64) -> Option<Conflict> {
    let (tree, all, steps) = (&survey.clues, survey.clues.clues(0), steps.max(MIN_STEPS));
    let budget: u64 = runner.spent.saturating_add(steps.saturating_mul(BUDGET_FACTOR));
    let mut shrinker = Shrinker { runner, tree, wanted, steps, budget, bounding: Vec::new() };
    if all.len() < 2 || shrinker.omit(&mut all.clone(), &[]) != Finding::StillEmpty {
        return None;
    }
    // Which conflict is found depends on the order, and a smaller one is easier to read.
    let (mut kept, mut doubtful) = shrinker.shrink(all.iter().rev().copied().collect());
    if kept.len() > 3 && kept.len() < all.len() {
        (kept, doubtful) = std::cmp::min_by_key((kept, doubtful), shrinker.shrink(all), |(kept, _)| kept.len());
    }
    let describe = |id: ClueId| {
        let clues: Vec<ClueId> = tree.clues(id);
        let is_needed: bool = clues.iter().any(|clue| !doubtful.contains(clue));
        Clue {
            is_needed,
            is_suspect: shrinker.run(&clues, false, &clues) == Finding::Answer,
            ..tree.nodes[id].clue.clone()
        }
    };
    let clues: Vec<Clue> = summarise(tree, 0, &kept).into_iter().map(describe).collect();
    (!clues.is_empty()).then_some(Conflict { clues })
}

/// The `kept` clues under `id`, in order. A call stands for its clues if they are all kept, and are not the only ones
/// kept. So does a goal with several arms, but only if more than [`READABLE`] clues are kept.
fn summarise(tree: &ClueTree, id: ClueId, kept: &[ClueId]) -> Vec<ClueId> {
    let (node, clues) = (&tree.nodes[id], tree.clues(id));
    let has_alternatives: bool = clues.iter().any(|&clue| tree.nodes[clue].clue.is_alternative);
    let is_brief: bool = if has_alternatives { kept.len() > READABLE } else { node.clue.goal.relation().is_some() };
    if clues.iter().all(|clue| kept.contains(clue)) && (!node.is_divided || is_brief && clues.len() < kept.len()) {
        return vec![id];
    }
    let children: &[ClueId] = if node.is_divided { &node.children } else { &[] };
    children.iter().map(|&child| summarise(tree, child, kept)).collect::<Vec<_>>().concat()
}

impl Shrinker<'_> {
    /// Omits clues from the front of `kept`. This gives those that are left, and those of them not seen to be needed.
    fn shrink(&mut self, mut kept: Vec<ClueId>) -> (Vec<ClueId>, Vec<ClueId>) {
        let mut size: usize = kept.len() / 2;
        while kept.len() > MAX_SINGLY && size > 1 {
            for group in kept.clone().chunks(size) {
                self.omit(&mut kept, group);
            }
            size /= 2;
        }
        // Each with how many clues there were then. With fewer, its trial may be short enough.
        let mut undecided: Vec<(ClueId, usize)> = Vec::new();
        for clue in kept.clone() {
            if self.omit(&mut kept, &[clue]) == Finding::Undecided {
                undecided.push((clue, kept.len()));
            }
        }
        undecided.retain(|&(clue, count)| count == kept.len() || self.omit(&mut kept, &[clue]) == Finding::Undecided);
        (kept, undecided.into_iter().map(|(clue, _)| clue).collect())
    }

    /// Runs only the `kept` clues that are not in `group`, and keeps only those if they have no answer.
    fn omit(&mut self, kept: &mut Vec<ClueId>, group: &[ClueId]) -> Finding {
        let rest: Vec<ClueId> = kept.iter().copied().filter(|clue| !group.contains(clue)).collect();
        let outcome: Finding = self.run(&rest, true, group);
        if outcome == Finding::StillEmpty {
            *kept = rest;
        }
        outcome
    }

    /// Looks for one answer without the `listed` clues or, if `is_complement`, with only those. `latest` are the clues
    /// that this trial is about.
    fn run(&mut self, listed: &[ClueId], is_complement: bool, latest: &[ClueId]) -> Finding {
        if self.runner.is_spent(self.budget) {
            return Finding::Undecided;
        }
        let factor: u64 = if latest.iter().any(|clue| self.bounding.contains(clue)) { 1 } else { TRIAL_FACTOR };
        let omitted =
            Omissions { tree: Arc::clone(self.tree), listed: listed.iter().copied().collect(), is_complement };
        let mutant: Mutant = Mutant { edits: Vec::new(), omitted: Some(omitted) };
        let sample = mutant.run(self.runner, self.wanted, self.steps.saturating_mul(factor), 1);
        match sample.end {
            _ if !sample.answers.is_empty() => Finding::Answer,
            Ending::Complete => Finding::StillEmpty,
            Ending::Stopped(error) if !error.is_limit() => Finding::Error,
            _ => {
                if let &[only] = latest {
                    self.bounding.push(only);
                }
                Finding::Undecided
            }
        }
    }
}
