//! An explanation on one screen.

use std::fmt;

use super::conflict::{Clue, Conflict};
use super::derivation::{Choice, Inference};
use super::instance::{Instance, Shape};
use super::print::{ELLIPSIS, Printer, WIDTH, clip, counted, grouped, table};
use super::profile::Usage;
use super::wording::{GOAL_WIDTH, chain, indented, located};
use super::{Explanation, Outcome};
use crate::query::Answer;
use crate::term::Error;

/// The most lines of an explanation.
const SCREEN: usize = 24;
/// The most relations that are named for using the steps.
const MAX_BUSY: usize = 6;

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines = match &self.outcome {
            Outcome::Empty => self.emptiness(),
            Outcome::Answer(answer) => self.proof(answer),
            Outcome::Stopped(error) => self.stoppage(error),
        };
        f.write_str(&lines.join("\n"))
    }
}

impl Explanation {
    fn emptiness(&self) -> Vec<String> {
        let says_more = |conflict: &&Conflict| match (&conflict.clues[..], self.failures.first()) {
            ([only], Some(failure)) => {
                failure.calls().iter().chain([&failure.goal]).all(|goal| goal.place != only.goal.place)
            }
            _ => true,
        };
        let mut lines = self.conflict.as_ref().filter(says_more).map(conflict).unwrap_or_default();
        let heading = match self.failures.len() {
            0 if lines.is_empty() => return vec!["No answer. The query has no alternative to try.".to_owned()],
            1 => "The search died at this goal:",
            _ => "The search died at these goals, the furthest first:",
        };
        if lines.is_empty() {
            self.add_failures(&mut lines, &[&format!("No answer. {heading}")]);
        } else {
            self.add_failures(&mut lines, &["", heading]);
        }
        lines
    }

    /// Adds as many failures as fit, under `heading`.
    fn add_failures(&self, lines: &mut Vec<String>, mut heading: &[&str]) {
        for (at, failure) in self.failures.iter().enumerate() {
            let (block, left) = (failure.lines(), self.failures.len() - at);
            if lines.len() + heading.len() + 1 + block.len() + 2 * usize::from(left > 1) > SCREEN {
                if at > 0 {
                    let more = counted(left as u64, "more goal");
                    lines.extend([String::new(), format!("It also died at {more}; `failures()` lists them all.")]);
                }
                return;
            }
            lines.extend(std::mem::take(&mut heading).iter().map(|&line| line.to_owned()));
            lines.push(String::new());
            lines.extend(indented(block));
        }
    }

    fn proof(&self, answer: &Answer) -> Vec<String> {
        let mut lines = vec![format!("The first answer is {}", clip(answer, WIDTH))];
        let goals: Vec<&Inference> =
            self.derivation.iter().filter(|inference| inference.depth > 0 || !inference.choices.is_empty()).collect();
        if goals.is_empty() {
            lines.push("It follows from the goals of the query itself, with no call and no choice.".to_owned());
            return lines;
        }
        lines.extend(["It follows from:".to_owned(), String::new()]);

        // The outer levels say the most, so the deepest goals are left out first.
        let room = SCREEN - lines.len() - if goals.len() + lines.len() > SCREEN || self.omitted > 0 { 2 } else { 0 };
        let shown = best(goals.len(), room, |at| goals[at].depth);
        let mut printer = Printer::default();
        let row = |&at: &usize| {
            let indent = "  ".repeat(1 + (goals[at].depth - goals[0].depth) as usize);
            let goal = whole(&mut printer, &goals[at].goal, GOAL_WIDTH.saturating_sub(indent.len()));
            [indent + &goal, grounds(goals[at])]
        };
        lines.extend(table(shown.iter().map(row)));
        let left = (goals.len() - shown.len()) as u64 + self.omitted;
        if left > 0 {
            let more = counted(left, "more goal");
            lines.extend([String::new(), format!("It also follows from {more}; see `derivation()`.")]);
        }
        lines
    }

    fn stoppage(&self, error: &Error) -> Vec<String> {
        let mut lines = vec![format!("Stopped before any answer: {}", clip(error, 4 * WIDTH).replace('\n', " "))];
        if let Some((goal, calls)) = &self.culprit {
            let details = indented(chain(&mut Printer::default(), calls));
            lines.push(String::new());
            lines.extend(indented([located(goal)].into_iter().chain(details).collect()));
        }
        if !error.is_limit() {
            return lines;
        }
        lines.extend([String::new(), "This is where the steps went:".to_owned()]);
        lines.extend(indented(self.spending()));
        if self.deepest.depth() > 0 {
            lines
                .extend([String::new(), format!("Calls were nested at least {} deep:", grouped(self.deepest.depth()))]);
            lines.extend(indented(chain(&mut Printer::default(), &self.deepest)));
        }
        self.add_failures(&mut lines, &["", "So far, branches had died here, the furthest first:"]);
        lines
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

fn conflict(Conflict { clues }: &Conflict) -> Vec<String> {
    let suspects = clues.iter().filter(|clue| clue.is_suspect).count();
    let is_marked = |clue: &Clue| clue.is_suspect && suspects < clues.len();
    let mut lines = vec![match clues.len() {
        1 => "No answer. This goal cannot hold, whatever the others say:".to_owned(),
        2 => "No answer. These two goals cannot both hold:".to_owned(),
        count => format!("No answer. These {count} goals cannot all hold:"),
    }];
    let mut notes = Vec::new();
    if suspects > 0 && clues.len() > 1 {
        let which = match suspects {
            2 if clues.len() == 2 => "either of them",
            _ if suspects == clues.len() => "any one of them",
            1 => "the one marked *",
            _ => "any one marked *",
        };
        notes.push(format!("Without {which}, the query has an answer."));
    }
    match clues.iter().filter(|clue| !clue.is_needed).collect::<Vec<_>>()[..] {
        [] => {}
        [Clue { goal, .. }] => notes.push(format!(
            "The goal at line {} may play no part; without it, the search was too long to tell.",
            goal.line()
        )),
        _ => notes.push("Some of them may play no part; without them, the search was too long to tell.".to_owned()),
    }

    let shown = best(clues.len(), SCREEN - 4 - notes.len(), |at| !clues[at].is_suspect);
    let row = |&at: &usize| {
        let Clue { goal, is_generated, .. } = &clues[at];
        let text = match goal.shape {
            _ if !is_generated => clip(goal.source(), GOAL_WIDTH),
            Shape::Comparison(_) => {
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
    [lines, notes].concat()
}

/// Of the positions below `count`, the `room` that have the lowest `rank`, in their own order.
fn best<R: Ord>(count: usize, room: usize, rank: impl Fn(usize) -> R) -> Vec<usize> {
    let mut positions = Vec::from_iter(0..count);
    positions.sort_by_key(|&at| rank(at));
    positions.truncate(room);
    positions.sort_unstable();
    positions
}

/// The goal with its values. If they would be cut and its text would not, then that, which names what matters in them.
fn whole(printer: &mut Printer, goal: &Instance, width: usize) -> String {
    let starts_constant = |next: char| next.is_uppercase() || next.is_ascii_digit() || matches!(next, ':' | '"');
    let has_constants = goal.source().contains(starts_constant);
    let (text, values) = (clip(goal.source(), width), printer.goal(goal, width));
    if values.contains(ELLIPSIS) && !text.contains(ELLIPSIS) && has_constants { text } else { values }
}

/// Why a goal of a derivation holds.
fn grounds(inference: &Inference) -> String {
    let [first, later @ ..] = &inference.choices[..] else {
        return format!("{}at {}", if inference.is_fact { "a fact, asked for " } else { "" }, inference.goal.place);
    };
    let then = |choice: &Choice| format!(", then {} at line {}", choice.name(), choice.line());
    format!("by {} at {}{}", first.name(), first.place, later.iter().take(2).map(then).collect::<String>())
}
