//! A derivation in words.

use super::derivation::{Choice, Inference};
use super::instance::{Instance, Shape};
use super::print::{ELLIPSIS, Printer, best, clip, length, table};
use super::wording::GOAL_WIDTH;

/// A row for each of as many `goals` as there is `room` for. The outer levels say the most, so the deepest are left out
/// first, and tests before calls.
pub(super) fn rows(goals: &[&Inference], room: usize) -> Vec<String> {
    let shown: Vec<usize> = best(goals.len(), room, |at| (goals[at].depth, goals[at].goal.relation().is_none()));
    let mut printer: Printer = Printer::default();
    let row = |&at: &usize| {
        let indent: String = "  ".repeat(1 + (goals[at].depth - goals[0].depth) as usize);
        let goal: String = whole(&mut printer, &goals[at].goal, GOAL_WIDTH.saturating_sub(indent.len()));
        [indent + &goal, grounds(goals[at])]
    };
    table(shown.iter().map(row))
}

/// The goals of `derivation` that say something. Its root does if it took a choice.
pub(super) fn telling(derivation: &[Inference]) -> Vec<&Inference> {
    derivation.iter().filter(|inference| inference.depth > 0 || !inference.choices.is_empty()).collect()
}

/// The goal with its values. If they would be cut and its text would not, then that, which names what matters in them.
fn whole(printer: &mut Printer, goal: &Instance, width: usize) -> String {
    let starts_constant = |next: char| next.is_uppercase() || next.is_ascii_digit() || matches!(next, ':' | '"');
    let has_constants: bool = goal.source().contains(starts_constant);
    let text: String = clip(goal.source(), width);
    let values: String = match &goal.shape {
        Shape::Variables(_) if text.starts_with("fd!") => clip(filled_in(printer, goal), width),
        Shape::Comparison(_) if length(&text) < width / 2 && goal.in_rule().is_none() => {
            match printer.goal(goal, width.saturating_sub(length(&text) + ", as ".len())) {
                values if values == text => values,
                values => format!("{text}, as {values}"),
            }
        }
        _ => printer.goal(goal, width),
    };
    if values.contains(ELLIPSIS) && !text.contains(ELLIPSIS) && has_constants { text } else { values }
}

/// The text of the goal, with the value of each variable in place of its name.
fn filled_in(printer: &mut Printer, goal: &Instance) -> String {
    let Shape::Variables(variables) = &goal.shape else { return goal.source().to_owned() };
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
        let place = inference.goal.place;
        return match inference.fact().and_then(|fact| fact.location()) {
            Some((file, line)) => format!("a fact at {file}:{line}"),
            None if inference.is_fact => format!("a fact, asked for at {place}"),
            None => format!("at {place}"),
        };
    };
    let then = |choice: &Choice| format!(", then {} at line {}", choice.name(), choice.line());
    format!("by {} at {}{}", first.name(), first.place, later.iter().take(2).map(then).collect::<String>())
}
