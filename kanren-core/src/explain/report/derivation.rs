//! Derivations, or proof trees, and their rows of text. `watch::proof` makes them, and `screen` and `wording` print
//! them.

use super::instance::{Instance, Location, NamedVariable, Notation};
use super::layout::{ELLIPSIS, GOAL_WIDTH, best, clip, length, table};
use super::printer::GoalPrinter;
use crate::facts::Fact;

/// A proof tree in preorder.
#[derive(Clone, Debug, Default)]
pub(crate) struct Derivation {
    pub(crate) goals: Vec<Inference>,
    /// How many goals are known to be missing.
    pub(crate) omitted: u64,
}

/// One goal of a derivation, with the values that it has in the answer.
#[derive(Clone, Debug)]
pub struct Inference {
    pub(crate) goal: Instance,
    pub(crate) depth: u64,
    pub(crate) choices: Vec<Choice>,
    pub(crate) is_fact: bool,
    pub(crate) fact: Option<Fact>,
    /// For a call of a tabled relation, the number of its *lemma*: the derivation of that answer, which `watch::lemmas`
    /// keeps.
    pub(crate) lemma: Option<usize>,
}

impl Inference {
    /// The goal: a call, a `not!` or a `findall!`. In a question about one answer and under a failed `not!`, it may
    /// also be `==`, `!=`, `fd!` or `pred!`.
    pub fn goal(&self) -> &Instance {
        &self.goal
    }

    /// Zero for the query, one for its goals, two for theirs, and so on.
    pub fn depth(&self) -> u64 {
        self.depth
    }

    /// The clauses and the arms of `conde!` that were taken in the body of the relation.
    pub fn choices(&self) -> &[Choice] {
        &self.choices
    }

    /// Whether the goal is a fact of the database.
    pub fn is_fact(&self) -> bool {
        self.is_fact
    }

    /// That fact, which knows where it was written. It is `None` for one that is too large for [`Instance::values`], or
    /// has hidden data.
    pub fn fact(&self) -> Option<&Fact> {
        self.fact.as_ref()
    }
}

/// A clause, or an arm of `conde!`, that was taken.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub(crate) number: usize,
    pub(crate) is_clause: bool,
    pub(crate) location: Location,
}

impl Choice {
    /// Which one it is, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The file that holds it.
    pub fn file(&self) -> &str {
        self.location.file
    }

    /// The line of its patterns or of its first goal.
    pub fn line(&self) -> u32 {
        self.location.line
    }

    /// Such as "clause 2".
    pub(crate) fn name(&self) -> String {
        format!("{} {}", if self.is_clause { "clause" } else { "arm" }, self.number)
    }
}

impl Derivation {
    /// At most `room` rows, and how many goals they leave out. The deepest goals are left out first, and tests before
    /// calls.
    pub(crate) fn rows(&self, room: usize) -> (Vec<String>, u64) {
        // The root says nothing new, unless it took a choice.
        let goals: Vec<&Inference> = self.goals.iter().filter(|it| it.depth > 0 || !it.choices.is_empty()).collect();
        let shown: Vec<usize> = best(goals.len(), room, |at| (goals[at].depth, goals[at].goal.relation().is_none()));
        let mut printer: GoalPrinter = GoalPrinter::default();
        let row = |&at: &usize| {
            let indent: String = "  ".repeat(1 + (goals[at].depth - goals[0].depth) as usize);
            let goal: String = goal_text(&mut printer, &goals[at].goal, GOAL_WIDTH.saturating_sub(indent.len()));
            vec![indent + &goal, grounds(goals[at])]
        };
        (table(shown.iter().map(row).collect()), self.omitted + (goals.len() - shown.len()) as u64)
    }
}

/// The goal with its values. If those would be cut short, and the source text is whole and has constants, the source
/// text.
fn goal_text(printer: &mut GoalPrinter, goal: &Instance, width: usize) -> String {
    let starts_constant = |next: char| next.is_uppercase() || next.is_ascii_digit() || matches!(next, ':' | '"');
    let has_constants: bool = goal.source().contains(starts_constant);
    let text: String = clip(goal.source(), width);
    let values: String = match &goal.notation {
        Notation::Variables(named) if goal.location.is_macro("fd") => clip(filled_in(printer, goal, named), width),
        Notation::Comparison(_) if length(&text) < width / 2 && goal.in_rule().is_none() => {
            match printer.goal(goal, width.saturating_sub(length(&text) + ", as ".len())) {
                values if values == text => values,
                values => format!("{text}, as {values}"),
            }
        }
        _ => printer.goal(goal, width),
    };
    if values.contains(ELLIPSIS) && !text.contains(ELLIPSIS) && has_constants { text } else { values }
}

/// The text of the goal, with the value of each bound variable in place of its name: `fd!(x >= 2)` as `fd!(3 >= 2)`.
fn filled_in(printer: &mut GoalPrinter, goal: &Instance, variables: &[NamedVariable]) -> String {
    let values: Vec<String> = printer.each_within(&goal.values, GOAL_WIDTH / 2);
    let is_word = |next: char| next.is_alphanumeric() || next == '_';
    let fill = |piece: &str| {
        let (word, after) = piece.split_at(piece.trim_end_matches(|next| !is_word(next)).len());
        let known = variables.iter().zip(&values).find(|(variable, value)| variable.name == word && *value != "_");
        known.filter(|_| !matches!(after, "(" | "!")).map_or(word, |(_, value)| value).to_owned() + after
    };
    goal.source().split_inclusive(|next| !is_word(next)).map(fill).collect()
}

/// Why a goal of a derivation holds.
fn grounds(inference: &Inference) -> String {
    let [first, later @ ..] = &inference.choices[..] else {
        let location = inference.goal.location;
        return match inference.fact().and_then(|fact| fact.location()) {
            Some((file, line)) => format!("a fact at {file}:{line}"),
            None if inference.is_fact => format!("a fact, asked for at {location}"),
            None => format!("at {location}"),
        };
    };
    let then = |choice: &Choice| format!(", then {} at line {}", choice.name(), choice.line());
    format!("by {} at {}{}", first.name(), first.location, later.iter().take(2).map(then).collect::<String>())
}
