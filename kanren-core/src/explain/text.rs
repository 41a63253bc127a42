//! An explanation on one screen.

use std::fmt;

use super::conflict::{Clue, Conflict};
use super::derivation::Inference;
use super::instance::Shape;
use super::print::{Printer, WIDTH, best, clip, counted, grouped, table};
use super::profile::Usage;
use super::wording::{GOAL_WIDTH, chain, indented, located};
use super::{Explanation, Outcome, Question, Suspect, steps};
use crate::term::Error;

/// The most lines of an explanation.
const SCREEN: usize = 24;
/// The most suspects that are shown.
const MAX_SHOWN: usize = 5;
/// Beside suspects, a conflict inside clauses is shown only if it has no more goals than this.
const FEW_CLUES: usize = 4;
/// The most relations that are named for using the steps.
const MAX_BUSY: usize = 6;

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut lines: Vec<String> = vec![self.heading()];
        lines.extend(self.remark.clone());
        self.add_suspects(&mut lines);
        match &self.outcome {
            Outcome::Empty => self.add_emptiness(&mut lines),
            Outcome::Answer(_) => self.add_proof(&mut lines),
            Outcome::Stopped(error) => self.add_stoppage(&mut lines, error),
        }
        f.write_str(&lines.join("\n"))
    }
}

/// Starts a paragraph, unless there is only a heading so far.
fn begin(lines: &mut Vec<String>, sentence: &str) {
    match &mut lines[..] {
        [heading] if heading.ends_with('.') => *heading += &format!(" {sentence}"),
        [_] => lines.push(sentence.to_owned()),
        _ => lines.extend([String::new(), sentence.to_owned()]),
    }
}

impl Explanation {
    fn heading(&self) -> String {
        let flat = |error: &Error| clip(error, 4 * WIDTH).replace('\n', " ");
        match (&self.question, &self.outcome) {
            (Question::First, Outcome::Empty) => "No answer.".to_owned(),
            (Question::First, Outcome::Answer(answer)) => format!("The first answer is {}", clip(answer, WIDTH)),
            (Question::First, Outcome::Stopped(error)) => format!("Stopped before any answer: {}", flat(error)),
            (Question::One(term), Outcome::Empty) => format!("{term} is not an answer."),
            (Question::One(_), Outcome::Answer(answer)) => format!("{} is an answer.", clip(answer, WIDTH)),
            (Question::One(term), Outcome::Stopped(error)) => {
                format!("Stopped while looking for {term}: {}", flat(error))
            }
        }
    }

    /// The lines that are kept for the first failure, if it is a `not!`. The goals behind a denial are what is asked for.
    fn denial_lines(&self) -> usize {
        self.failures.first().filter(|first| first.derivation.len() > 1).map_or(0, |first| first.lines().len() + 5)
    }

    fn add_suspects(&self, lines: &mut Vec<String>) {
        let room: usize = SCREEN.saturating_sub(lines.len() + 1 + self.denial_lines());
        let shown: &[Suspect] = &self.suspects[..self.suspects.len().min((room / 2).clamp(1, MAX_SHOWN))];
        if shown.is_empty() || self.repeats_suspects {
            return;
        }
        let is_doubt: bool = matches!((&self.question, &self.outcome), (Question::One(_), Outcome::Answer(_)));
        let heading: &str = match (is_doubt, shown.len()) {
            (true, 1) => "If that is wrong, this is the suspect:",
            (true, _) => "If that is wrong, these are the suspects, the likeliest first:",
            (false, 1) => "The suspect:",
            (false, _) => "The suspects, the likeliest first:",
        };
        begin(lines, heading);
        lines.push(String::new());
        lines.extend(shown.iter().flat_map(|suspect| indented(suspect.lines())));
    }

    fn add_emptiness(&self, lines: &mut Vec<String>) {
        let says_more = |conflict: &&Conflict| match (&conflict.clues[..], self.failures.first()) {
            ([only], Some(failure)) => {
                failure.calls().iter().chain([&failure.goal]).all(|goal| goal.place != only.goal.place)
            }
            (clues, Some(_)) if clues.iter().all(Clue::is_alternative) => false,
            // To list every clause that takes part adds nothing to a suspect.
            (clues, _) => self.repeats_suspects || clues.len() <= FEW_CLUES || !clues.iter().any(Clue::is_alternative),
        };
        let (length, is_given) = (lines.len(), matches!(self.question, Question::One(_)));
        self.conflict
            .iter()
            .filter(says_more)
            .for_each(|conflict| add_conflict(lines, conflict, is_given, SCREEN.saturating_sub(self.denial_lines())));
        match self.failures.len() {
            0 if lines.len() == length && !is_given => begin(lines, "The query has no alternative to try."),
            1 => self.add_failures(lines, "The search died at this goal:"),
            _ => self.add_failures(lines, "The search died at these goals, the furthest first:"),
        }
    }

    /// Adds as many failures as fit, under `heading`.
    fn add_failures(&self, lines: &mut Vec<String>, heading: &str) {
        for (at, failure) in self.failures.iter().enumerate() {
            let (block, left) = (failure.lines(), self.failures.len() - at);
            let opening: usize = if at == 0 && lines.len() > 1 { 2 } else { 0 };
            if lines.len() + opening + 1 + block.len() + 2 * usize::from(left > 1) > SCREEN {
                if at > 0 {
                    let more = counted(left as u64, "more goal");
                    lines.extend([String::new(), format!("It also died at {more}; `failures()` lists them all.")]);
                }
                return;
            }
            if at == 0 {
                begin(lines, heading);
            }
            lines.push(String::new());
            lines.extend(indented(block));
        }
    }

    fn add_proof(&self, lines: &mut Vec<String>) {
        let goals: Vec<&Inference> = steps::telling(&self.derivation);
        if goals.is_empty() {
            return begin(lines, "It follows from the goals of the query itself, with no call and no choice.");
        }
        begin(lines, "It follows from:");
        lines.push(String::new());
        let room = SCREEN - lines.len() - if goals.len() + lines.len() > SCREEN || self.omitted > 0 { 2 } else { 0 };
        lines.extend(steps::rows(&goals, room));
        let left = goals.len().saturating_sub(room) as u64 + self.omitted;
        if left > 0 {
            let more = counted(left, "more goal");
            lines.extend([String::new(), format!("It also follows from {more}; see `derivation()`.")]);
        }
    }

    fn add_stoppage(&self, lines: &mut Vec<String>, error: &Error) {
        let mut add = |heading: Option<String>, block: Vec<String>| {
            if lines.len() + 2 + block.len() <= SCREEN {
                lines.extend([String::new()].into_iter().chain(heading).chain(indented(block)));
            }
        };
        if let Some((goal, calls)) = &self.culprit {
            add(None, [located(goal)].into_iter().chain(indented(chain(&mut Printer::default(), calls))).collect());
        }
        if !error.is_limit() {
            return;
        }
        add(Some("This is where the steps went:".to_owned()), self.spending());
        if self.deepest.depth() > 0 {
            let heading: String = format!("Calls were nested at least {} deep:", grouped(self.deepest.depth()));
            add(Some(heading), chain(&mut Printer::default(), &self.deepest));
        }
        self.add_failures(lines, "So far, branches had died here, the furthest first:");
    }

    /// A table of the relations that took the most steps.
    fn spending(&self) -> Vec<String> {
        let in_relations: u64 = self.relations.iter().map(Usage::steps).sum();
        let total = self.steps.max(in_relations).max(1);
        let share = |steps: u64| format!("{}%", u128::from(steps) * 100 / u128::from(total));
        let row =
            |usage: &Usage| [usage.name().to_owned(), share(usage.steps), counted(usage.calls, "call"), usage.place()];
        let mut rows: Vec<[String; 4]> = self.relations.iter().take(MAX_BUSY).map(row).collect();
        let own = total - in_relations;
        if own > total / 20 {
            rows.push(["the query's own goals".to_owned(), share(own), String::new(), String::new()]);
        }
        table(rows)
    }
}

/// Adds the conflict, if its `lines` can end by line `last`. `is_given` says that it is one with a given answer.
fn add_conflict(lines: &mut Vec<String>, Conflict { clues }: &Conflict, is_given: bool, last: usize) {
    let suspects = clues.iter().filter(|clue| clue.is_suspect).count();
    let is_marked = |clue: &Clue| clue.is_suspect && suspects < clues.len();
    let (these, this) = if is_given { ("For it, these", "For it, this") } else { ("These", "This") };
    let heading: String = match clues.len() {
        1 => format!("{this} goal cannot hold, whatever the others say:"),
        count if clues.iter().any(Clue::is_alternative) => {
            format!("{these} {count} goals rule out every clause and arm:")
        }
        2 => format!("{these} two goals cannot both hold:"),
        count => format!("{these} {count} goals cannot all hold:"),
    };
    let mut notes = Vec::new();
    if suspects > 0 && clues.len() > 1 {
        let which = match suspects {
            2 if clues.len() == 2 => "either of them",
            _ if suspects == clues.len() => "any one of them",
            1 => "the one marked *",
            _ => "any one marked *",
        };
        notes.push(format!(
            "Without {which}, {}.",
            if is_given { "it is an answer" } else { "the query has an answer" }
        ));
    }
    match clues.iter().filter(|clue| !clue.is_needed).collect::<Vec<_>>()[..] {
        [] => {}
        [Clue { goal, .. }] => notes.push(format!(
            "The goal at line {} may play no part; without it, the search was too long to tell.",
            goal.line()
        )),
        _ => notes.push("Some of them may play no part; without them, the search was too long to tell.".to_owned()),
    }

    let room: usize = last.saturating_sub(lines.len() + notes.len() + if lines.len() > 1 { 5 } else { 3 });
    if room < clues.len().min(3) {
        return;
    }
    begin(lines, &heading);
    // The line that would count one more goal may as well show it.
    let shown = best(clues.len(), room + usize::from(clues.len() == room + 1), |at| !clues[at].is_suspect);
    let row = |&at: &usize| {
        let Clue { goal, is_generated, .. } = &clues[at];
        let text = match goal.shape {
            Shape::Clause => format!("the clause {}", clip(goal.source(), GOAL_WIDTH)),
            _ if !is_generated => clip(goal.source(), GOAL_WIDTH),
            Shape::Comparison(_) if goal.in_rule().is_none() => {
                format!("{}, as {}", clip(goal.source(), GOAL_WIDTH / 2), Printer::default().goal(goal, GOAL_WIDTH / 2))
            }
            _ => Printer::default().goal(goal, GOAL_WIDTH),
        };
        [format!("{} {text}", if is_marked(&clues[at]) { '*' } else { ' ' }), format!("at {}", goal.place)]
    };
    lines.push(String::new());
    lines.extend(table(shown.iter().map(row)));
    if shown.len() < clues.len() {
        lines.push(format!("  and {} more; `conflict()` lists them all", clues.len() - shown.len()));
    }
    if !notes.is_empty() {
        lines.push(String::new());
    }
    lines.extend(notes);
}
