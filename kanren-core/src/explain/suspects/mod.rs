//! The places that are most likely to be wrong.
//!
//! Most faults in a small program are one token. So this looks for small edits that would make the query do what the
//! user wants:
//!
//! 1. One run lists the *spots*: the goals, heads of clauses and facts that take part (`survey`, `spot`).
//! 2. Each spot has its edits, each with the odds that it undoes a slip (`edit`, `odds`).
//! 3. The query runs with one edit at a time (`trials`, `edited`), and its answers take from the odds or rule the edit
//!    out (`aim`).

mod aim;
mod edit;
mod edited;
mod odds;
mod spot;
mod survey;
mod trials;

use std::fmt;
use std::sync::Arc;

use rustc_hash::FxHashMap;

pub(super) use aim::Aim;
use edit::{Change, Edit};
use trials::Finding;

use super::instance::Place;
use super::print::clip;
use super::sample::Sample;
use super::wording::GOAL_WIDTH;
use crate::facts::Fact;
use crate::query::Request;
use crate::term::Term;

/// The most suspects of one explanation.
const MAX_SUSPECTS: usize = 10;
/// A line whose odds are this many bits below the best is not worth the reader's time.
const MAX_GAP: f32 = 10.0;

/// A place in the source that may be wrong: a goal, the patterns of a clause, or a fact.
///
/// It prints as the place and, on the next lines, the reason, which says what to try.
#[derive(Clone, Debug)]
pub struct Suspect {
    text: String,
    file: &'static str,
    line: u32,
    reasons: Vec<String>,
}

impl Suspect {
    /// The text of the goal, the patterns or the fact.
    pub fn source(&self) -> &str {
        &self.text
    }

    /// The file that holds it.
    pub fn file(&self) -> &str {
        self.file
    }

    /// The line where it starts. For a fact that was loaded, that is the line of its `db_rel!`.
    pub fn line(&self) -> u32 {
        self.line
    }

    pub(super) fn new(place: Place, reasons: Vec<String>) -> Self {
        Self { text: place.text.to_owned(), file: place.file, line: place.line, reasons }
    }

    pub(super) fn lines(&self) -> Vec<String> {
        let place: String = format!("{}  at {}:{}", clip(&self.text, GOAL_WIDTH), self.file, self.line);
        [place].into_iter().chain(self.reasons.iter().map(|reason| format!("  {reason}"))).collect()
    }
}

impl fmt::Display for Suspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().join("\n"))
    }
}

/// Keeps the first suspect of each line.
pub(super) fn one_for_each_line(all: impl IntoIterator<Item = Suspect>) -> Vec<Suspect> {
    let mut kept: Vec<Suspect> = Vec::new();
    for suspect in all {
        if kept.len() < MAX_SUSPECTS
            && kept.iter().all(|known| (known.file, known.line) != (suspect.file, suspect.line))
        {
            kept.push(suspect);
        }
    }
    kept
}

/// The edits that were seen to help.
#[derive(Default)]
pub(super) struct Repairs(Vec<Finding>);

impl Repairs {
    /// `before` is what the query gives as it stands. Of a large relation, only the `facts` given are looked at, and
    /// those that hold one of the `values`.
    pub(super) fn find(request: &Request, aim: &Aim, before: &Sample, facts: Vec<Fact>, values: &[&Term]) -> Self {
        let survey = survey::take(request, aim, facts, values);
        let mut edits: Vec<Edit> = odds::ranked_edits(&survey);
        // Nearly any edit changes a lone answer, and nothing tells which of the new ones is right.
        if matches!(aim, Aim::Lose(_)) && before.answers.len() == 1 && !before.has_open_answers() {
            edits.retain(|edit| edit.evidence.is_some());
        }
        let mut findings: Vec<Finding> = trials::try_all(request, aim, before, edits);
        if let Aim::Lose(_) = aim {
            // If many edits of one spot have the same effect, they only break it.
            let key = |finding: &Finding| (Arc::as_ptr(&finding.edit.spot), finding.answers);
            let mut alike: FxHashMap<_, f32> = FxHashMap::default();
            findings.iter().for_each(|finding| *alike.entry(key(finding)).or_default() += 1.0);
            findings.iter_mut().for_each(|finding| finding.odds -= 2.0 * alike[&key(finding)].log2());
        }
        findings.sort_by(|one, other| other.odds.total_cmp(&one.odds));
        Self(findings)
    }

    /// The lines, the likeliest first, each with its likeliest edit. The odds of a line are those of all its edits.
    pub(super) fn suspects(&self) -> Vec<Suspect> {
        let mut lines: Vec<(&Finding, f32)> = Vec::new();
        let line = |finding: &Finding| (finding.edit.spot.place.file, finding.edit.spot.place.line);
        for finding in &self.0 {
            match lines.iter_mut().find(|(best, _)| line(best) == line(finding)) {
                Some((_, odds)) => *odds += (1.0 + (finding.odds - *odds).exp2()).log2(),
                None => lines.push((finding, finding.odds)),
            }
        }
        lines.sort_by(|one, other| other.1.total_cmp(&one.1));
        let suspect = |&(Finding { edit, effect, .. }, _odds): &(&Finding, f32)| Suspect {
            text: edit.spot.text(),
            ..Suspect::new(edit.spot.place, vec![format!("{}: {effect}", edit.advice())])
        };
        lines.iter().take_while(|(_, odds)| lines[0].1 - odds <= MAX_GAP).take(MAX_SUSPECTS).map(suspect).collect()
    }

    /// Whether it helps to swap these two arguments of the goal that failed.
    pub(super) fn has_swap(&self, goal: Place, arguments: (usize, usize)) -> bool {
        self.0.iter().any(|Finding { edit, .. }| {
            edit.spot.place == goal
                && matches!(edit.change, Change::Swap(one, other) if edit.path.is_empty() && (one, other) == arguments)
        })
    }
}
