//! An explanation on one screen.

use std::fmt;

use super::conflict::{Clue, Conflict};
use super::derivation::Inference;
use super::failure::{Calls, Cause, Failure};
use super::instance::{Instance, Shape};
use super::print::{Printer, WIDTH, clip, counted, grouped, length};
use super::profile::{Usage, table};
use super::{Explanation, Outcome};
use crate::query::Answer;
use crate::term::{Error, Term, View};

/// The most lines of an explanation.
const SCREEN: usize = 24;
/// The most characters of a goal that has its place beside it.
const GOAL_WIDTH: usize = 80;
/// The most lines for a list of clauses or constraints, and for a chain of calls.
const MAX_LISTED: usize = 4;
/// The most relations that are named for using the steps.
const MAX_BUSY: usize = 8;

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
        let mut lines = self.conflict.as_ref().map(conflict).unwrap_or_default();
        let heading = match self.failures.len() {
            0 if lines.is_empty() => return vec!["No answer. The query has no alternative to try.".to_owned()],
            1 => "The search died at this goal:",
            _ => "The search died at these goals, the furthest first:",
        };
        let heading = if lines.is_empty() {
            vec![format!("No answer. {heading}")]
        } else {
            vec![String::new(), heading.to_owned()]
        };
        self.add_failures(&mut lines, heading);
        lines
    }

    /// Adds as many failures as fit, under `heading`.
    fn add_failures(&self, lines: &mut Vec<String>, mut heading: Vec<String>) {
        for (at, failure) in self.failures.iter().enumerate() {
            let (block, left) = (failure.lines(), self.failures.len() - at);
            if lines.len() + heading.len() + 1 + block.len() + 2 * usize::from(left > 1) > SCREEN {
                if at > 0 {
                    let more = counted(left as u64, "more goal");
                    lines.extend([String::new(), format!("It also died at {more}; `failures()` lists them all.")]);
                }
                return;
            }
            lines.append(&mut heading);
            lines.push(String::new());
            lines.extend(block);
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
        let mut by_depth: Vec<usize> = (0..goals.len()).collect();
        by_depth.sort_by_key(|&at| goals[at].depth);
        by_depth.truncate(room);
        by_depth.sort_unstable();
        let mut printer = Printer::default();
        let row = |&at: &usize| {
            let indent = "  ".repeat(1 + goals[at].depth - goals[0].depth);
            let goal = printer.goal(&goals[at].goal, GOAL_WIDTH.saturating_sub(indent.len()));
            [indent + &goal, grounds(goals[at])]
        };
        lines.extend(table(&by_depth.iter().map(row).collect::<Vec<_>>()));
        let left = (goals.len() - by_depth.len()) as u64 + self.omitted;
        if left > 0 {
            lines.extend([String::new(), format!("It takes {} too; see `derivation()`.", counted(left, "more goal"))]);
        }
        lines
    }

    fn stoppage(&self, error: &Error) -> Vec<String> {
        let mut lines = vec![format!("Stopped before any answer: {}", clip(error, 4 * WIDTH).replace('\n', " "))];
        if let Some((goal, calls)) = &self.culprit {
            let mut printer = Printer::default();
            lines.extend([String::new(), format!("  {}", located(goal))]);
            let details = [tried(&mut printer, goal).into_iter().collect(), chain(&mut printer, calls)].concat();
            lines.extend(details.iter().map(|line| format!("    {line}")));
        }
        if !error.is_limit() {
            return lines;
        }
        if !self.relations.is_empty() {
            let total = self.relations.iter().map(Usage::steps).sum::<u64>().max(self.steps).max(1);
            let row = |usage: &Usage| {
                let share = format!("{}% of the steps", (u128::from(usage.steps) * 100 / u128::from(total)));
                [format!("  {}", usage.name()), share, counted(usage.calls, "call"), usage.place()]
            };
            lines.extend([String::new(), "These relations were using the steps:".to_owned()]);
            lines.extend(table(&self.relations.iter().take(MAX_BUSY).map(row).collect::<Vec<_>>()));
        }
        if self.deepest.depth > 0 {
            lines.extend([String::new(), format!("Calls were nested at least {} deep:", grouped(self.deepest.depth))]);
            lines.extend(chain(&mut Printer::default(), &self.deepest).iter().map(|line| format!("  {line}")));
        }
        self.add_failures(
            &mut lines,
            vec![String::new(), "So far, branches had died here, the furthest first:".to_owned()],
        );
        lines
    }
}

fn conflict(Conflict { clues, is_minimal }: &Conflict) -> Vec<String> {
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
            _ if suspects == clues.len() => "any one of them",
            1 => "the one marked *",
            _ => "any one marked *",
        };
        notes.push(format!("Without {which}, the query has an answer."));
    }
    if !is_minimal {
        notes.push("Fewer may be enough: without some of them, the search was too long to finish.".to_owned());
    }

    let room = SCREEN - 4 - notes.len();
    let mut shown: Vec<usize> = (0..clues.len()).collect();
    shown.sort_by_key(|&at| !clues[at].is_suspect);
    shown.truncate(room);
    shown.sort_unstable();
    let row = |&at: &usize| {
        let Clue { goal, is_generated, .. } = &clues[at];
        let text =
            if *is_generated { Printer::default().goal(goal, GOAL_WIDTH) } else { clip(goal.source(), GOAL_WIDTH) };
        [format!("{} {text}", if is_marked(&clues[at]) { '*' } else { ' ' }), format!("at {}", goal.place)]
    };
    lines.push(String::new());
    lines.extend(table(&shown.iter().map(row).collect::<Vec<_>>()));
    if shown.len() < clues.len() {
        lines.push(format!("  and {} more; `conflict()` lists them all", clues.len() - shown.len()));
    }
    if !notes.is_empty() {
        lines.push(String::new());
    }
    [lines, notes].concat()
}

/// Why a goal of a derivation holds.
fn grounds(inference: &Inference) -> String {
    let Some(first) = inference.choices.first() else {
        return format!("{}at {}", if inference.is_fact { "a fact, asked for " } else { "" }, inference.goal.place);
    };
    let later = inference
        .choices
        .iter()
        .skip(1)
        .take(2)
        .map(|choice| format!(", then {} at line {}", choice.name(), choice.line()));
    format!("by {} at {}{}", first.name(), first.place, later.collect::<String>())
}

fn located(goal: &Instance) -> String {
    format!("{}  at {}", clip(goal.source(), GOAL_WIDTH), goal.place)
}

/// The values that a goal saw, unless its text shows them.
fn tried(printer: &mut Printer, goal: &Instance) -> Option<String> {
    let values = printer.values(goal, WIDTH);
    (!values.is_empty() && values != goal.source()).then(|| format!("tried {values}"))
}

impl Failure {
    fn lines(&self) -> Vec<String> {
        let mut printer = Printer::default();
        let times = if self.count > 1 { format!(", {} times", grouped(self.count)) } else { String::new() };
        let mut details: Vec<String> = tried(&mut printer, &self.goal).into_iter().collect();
        let lead = if details.is_empty() { "fails:" } else { "but" };
        details.push(format!("{lead} {}", reason(&mut printer, &self.goal, &self.cause)));
        details.extend(evidence(&mut printer, &self.cause).iter().map(|line| format!("  {line}")));
        details.extend(chain(&mut printer, &self.calls));
        let heading = format!("  {}{times}", located(&self.goal));
        [heading].into_iter().chain(details.iter().map(|line| format!("    {line}"))).collect()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().iter().map(|line| &line[2..]).collect::<Vec<_>>().join("\n"))
    }
}

/// The cause, in one phrase.
pub(super) fn reason(printer: &mut Printer, goal: &Instance, cause: &Cause) -> String {
    let mut pair = |one: &Term, other: &Term| -> [String; 2] {
        printer.terms(&[one.clone(), other.clone()], GOAL_WIDTH).try_into().expect("two terms have two texts")
    };
    match cause {
        Cause::Clash(left, right) => {
            let [one, other] = pair(left, right);
            format!("{one} is not {other}{}", hint(left, right).map(|hint| format!(" ({hint})")).unwrap_or_default())
        }
        Cause::Cycle(variable, term) => {
            let [variable, term] = pair(variable, term);
            format!("{variable} cannot be {term}, which contains it")
        }
        Cause::Equal => "the two sides are equal".to_owned(),
        Cause::Constraint { value, goals } => {
            let value = match value.view() {
                View::Var(_) => "making the two variables equal".to_owned(),
                _ => printer.terms(std::slice::from_ref(value), GOAL_WIDTH / 2).concat(),
            };
            match &goals[..] {
                [] => format!("{value} breaks an earlier constraint"),
                [goal] => format!("{value} breaks `{}` at {}", clip(goal.source(), GOAL_WIDTH / 2), goal.place),
                _ => format!("{value} is ruled out by these together:"),
            }
        }
        Cause::NoClause(clauses) if clauses.is_empty() => "it has no alternatives".to_owned(),
        Cause::NoClause(_) => "no clause matches".to_owned(),
        Cause::NoFact { nearest, .. } if nearest.is_empty() => {
            format!("the database has no `{}` facts at all", goal.relation().unwrap_or_default())
        }
        Cause::NoFact { .. } => "no fact matches".to_owned(),
        Cause::Negation => "the negated goal has an answer".to_owned(),
        Cause::NoAnswer { constraints } if !constraints.is_empty() => "it has no answer that also meets:".to_owned(),
        Cause::NoAnswer { .. } if goal.source().starts_with("findall!") => "its answers make another list".to_owned(),
        Cause::NoAnswer { .. } if matches!(goal.shape, Shape::Call(_)) => "it has no answer".to_owned(),
        Cause::NoAnswer { .. } => "it does not hold".to_owned(),
        Cause::NoLabelling => "every goal held, but no choice of integers meets all the constraints".to_owned(),
    }
}

/// Names a slip that is easy to read past.
fn hint(left: &Term, right: &Term) -> Option<&'static str> {
    let one_way = |one: &Term, other: &Term| match (one.view(), other.view()) {
        (View::Str(_), View::Symbol(_)) => Some("a string never equals a symbol"),
        (View::Int(_), View::Float(_)) => Some("an integer never equals a float"),
        (View::Str(_), View::Char(_)) => Some("a string never equals a char"),
        (View::List(_), View::Tuple(_)) => Some("a list never equals a tuple"),
        (View::Tuple(_), View::Tuple(_)) => Some("the tuples differ in length"),
        (View::List(_), View::List(_)) => Some("one list is longer than the other"),
        (View::Data(one), View::Data(other)) if one.type_path() != other.type_path() => {
            Some("they are of different types")
        }
        _ => None,
    };
    one_way(left, right).or_else(|| one_way(right, left))
}

/// The lines that go under a reason.
fn evidence(printer: &mut Printer, cause: &Cause) -> Vec<String> {
    let lines: Vec<String> = match cause {
        Cause::Constraint { goals, .. } if goals.len() == 1 => Vec::new(),
        Cause::Constraint { goals, .. } | Cause::NoAnswer { constraints: goals } => goals.iter().map(located).collect(),
        Cause::NoClause(clauses) => {
            let row = |(clause, cause): &(Instance, Cause)| {
                let patterns = format!("line {}: {}", clause.line(), clip(clause.source(), GOAL_WIDTH / 2));
                [patterns, reason(printer, clause, cause).trim_end_matches(':').to_owned()]
            };
            table(&clauses.iter().map(row).collect::<Vec<_>>())
        }
        Cause::NoFact { nearest, swapped: Some((one, other)) } => {
            let which = match nearest[0].terms().len() {
                2 => "the arguments".to_owned(),
                _ => format!("arguments {} and {}", one + 1, other + 1),
            };
            vec![format!("nearest: {}, which would match with {which} swapped", clip(&nearest[0], GOAL_WIDTH))]
        }
        Cause::NoFact { nearest, .. } if !nearest.is_empty() => {
            let mut facts: Vec<String> = nearest.iter().map(|fact| clip(fact, GOAL_WIDTH)).collect();
            while facts.len() > 1 && facts.iter().map(|fact| length(fact) + 2).sum::<usize>() > WIDTH {
                facts.pop();
            }
            vec![format!("nearest: {}", facts.join(", "))]
        }
        _ => Vec::new(),
    };
    if lines.len() <= MAX_LISTED {
        return lines;
    }
    let more = format!("and {} more", lines.len() - (MAX_LISTED - 1));
    lines.into_iter().take(MAX_LISTED - 1).chain([more]).collect()
}

/// The calls, innermost first. Of a long chain, the two ends say the most.
fn chain(printer: &mut Printer, Calls { kept, depth }: &Calls) -> Vec<String> {
    let mut line = |call: &Instance| format!("in {}, called at {}", printer.goal(call, GOAL_WIDTH), call.place);
    if kept.len() <= MAX_LISTED {
        return kept.iter().map(line).collect();
    }
    // Where the innermost recursion was entered says more than another turn of it.
    let entry = kept.iter().position(|call| call.relation() != kept[0].relation()).unwrap_or(kept.len());
    let outer = [(entry - 1).clamp(1, kept.len() - 2), kept.len() - 1].map(|at| &kept[at]);
    let skipped = format!("   ({} not shown)", counted(depth - 3, "call"));
    vec![line(&kept[0]), line(outer[0]), line(outer[1]), skipped]
}
