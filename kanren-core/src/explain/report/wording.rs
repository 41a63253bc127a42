//! How a [`Failure`] prints: its goal, the values that the goal saw, the reason, the evidence, and the calls that led
//! there. `screen`, the suspects and the search tree use the same words.

use std::fmt;

use super::failure::{CallChain, Cause, Failure};
use super::instance::{Instance, Notation};
use super::layout::{ELLIPSIS, GOAL_WIDTH, WIDTH, clip, counted, grouped, indented, length, table};
use super::printer::GoalPrinter;
use crate::facts::Fact;
use crate::term::{Error, Term, View};

/// The most lines for a list of arguments, clauses or constraints, and the most calls that are all listed.
const MAX_LISTED: usize = 4;
/// The most lines for the derivation of a negated goal.
const MAX_DERIVED: usize = 6;

impl Failure {
    /// The goal, and under it what happened.
    pub(crate) fn lines(&self) -> Vec<String> {
        let mut printer = GoalPrinter::default();
        let times = if self.count > 1 { format!(", {} times", grouped(self.count)) } else { String::new() };
        let mut details = values(&mut printer, &self.goal);
        let lead = if details.is_empty() { "fails:" } else { "but" };
        details.push(format!("{lead} {}", reason(&mut printer, &self.goal, &self.cause)));
        details.extend(indented(evidence(&mut printer, &self.goal, &self.cause)));
        let (rows, left_out) = self.derivation.rows(MAX_DERIVED);
        details.extend(rows);
        if left_out > 0 {
            details.push(format!("  and {left_out} more"));
        }
        details.extend(chain(&mut printer, &self.calls));
        [vec![located(&self.goal) + &times], indented(details)].concat()
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.lines().join("\n"))
    }
}

/// An error and its source, on one line. Where suspects follow, the error's own place is left out, since it is seldom
/// the fault.
pub(crate) fn error_text(error: &Error, has_suspects: bool) -> String {
    let message: String = if has_suspects { error.message().to_owned() } else { error.to_string() };
    let source: String = std::error::Error::source(error).map(|source| format!(": {source}")).unwrap_or_default();
    clip(message + &source, 4 * WIDTH).replace('\n', " ")
}

/// The goal as it was written, and where.
pub(crate) fn located(goal: &Instance) -> String {
    let kind = if matches!(goal.notation, Notation::Clause) { "the clause " } else { "" };
    format!("{kind}{}  at {}", clip(goal.source(), GOAL_WIDTH), goal.location)
}

/// The values that a goal saw, unless its text shows them.
fn values(printer: &mut GoalPrinter, goal: &Instance) -> Vec<String> {
    let text = GoalPrinter::default().goal(goal, WIDTH);
    match &goal.notation {
        Notation::Variables(named) if named.is_empty() => Vec::new(),
        Notation::Variables(named) => vec![format!("tried with {}", printer.variables(named, &goal.values, WIDTH))],
        _ if text == goal.source() => Vec::new(),
        Notation::Call(name)
            if text.contains(ELLIPSIS) && goal.in_rule().is_none() && (2..=MAX_LISTED).contains(&goal.values.len()) =>
        {
            let opening = format!("tried {name}(");
            let arguments = printer.each_within(&goal.values, WIDTH.saturating_sub(name.len()));
            let text = arguments.join(&format!(",\n{}", " ".repeat(length(&opening))));
            format!("{opening}{text})").lines().map(str::to_owned).collect()
        }
        _ => vec![format!("tried {}", printer.goal(goal, WIDTH))],
    }
}

/// The cause, in one phrase.
pub(crate) fn reason(printer: &mut GoalPrinter, goal: &Instance, cause: &Cause) -> String {
    let mut pair = |one: &Term, other: &Term| -> [String; 2] {
        printer.terms(&[one.clone(), other.clone()], GOAL_WIDTH).try_into().expect("two terms have two texts")
    };
    match cause {
        Cause::Clash { left, right } => {
            let [one, other] = pair(left, right);
            format!("{one} is not {other}{}", hint(left, right).map(|hint| format!(" ({hint})")).unwrap_or_default())
        }
        Cause::Cycle { variable, term } => {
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
                [goal] => format!("{value} breaks `{}` at {}", clip(goal.source(), GOAL_WIDTH / 2), goal.location),
                _ => format!("{value} is ruled out by these constraints:"),
            }
        }
        Cause::NoClause { clauses } if clauses.is_empty() => "it has no alternatives".to_owned(),
        Cause::NoClause { .. } => "no clause matches".to_owned(),
        Cause::NoFact { has_facts: false, .. } => {
            format!("the database has no `{}` facts at all", goal.relation().unwrap_or_default())
        }
        Cause::NoFact { .. } => "no fact matches".to_owned(),
        Cause::Negation => "the negated goal has an answer".to_owned(),
        Cause::NoAnswer { constraints } if !constraints.is_empty() => "it has no answer that also meets:".to_owned(),
        Cause::NoAnswer { .. } if goal.location.is_macro("findall") => {
            "its answers give another result, or none".to_owned()
        }
        Cause::NoAnswer { .. } if goal.values.iter().all(Term::is_ground) => "it does not hold".to_owned(),
        Cause::NoAnswer { .. } => "it has no answer".to_owned(),
        Cause::Exhausted { types, goals } if goals.is_empty() => run_out(types),
        Cause::Exhausted { types, .. } => format!("{}, which these goals take away:", run_out(types)),
        Cause::NoLabelling => "the last goal held, but no choice of integers meets all the constraints".to_owned(),
    }
}

pub(super) fn run_out(types: &[String]) -> String {
    format!("`{}` {} run out of values", types.join("` and `"), if types.len() == 1 { "has" } else { "have" })
}

/// Names a difference that is easy to read past.
fn hint(left: &Term, right: &Term) -> Option<&'static str> {
    let one_way = |one: &Term, other: &Term| match (one.view(), other.view()) {
        (View::Str(_), View::Symbol(_)) => Some("a string never equals a symbol"),
        (View::Int(_), View::Float(_)) => Some("an integer never equals a float"),
        (View::Str(_), View::Char(_)) => Some("a string never equals a char"),
        (View::List(_), View::Tuple(_)) => Some("a list never equals a tuple"),
        (View::Tuple(one), View::Tuple(other)) if one.len() != other.len() => Some("the tuples differ in length"),
        (View::List(one), View::List(other)) if one.items().next().is_none() && other.tail().is_none() => {
            other.items().next().map(|_| "the lists differ in length")
        }
        (View::Data(one), View::Data(other)) if one.type_path() != other.type_path() => {
            Some("they are of different types")
        }
        _ => None,
    };
    one_way(left, right).or_else(|| one_way(right, left))
}

/// The lines that go under a reason.
fn evidence(printer: &mut GoalPrinter, goal: &Instance, cause: &Cause) -> Vec<String> {
    let mut lines: Vec<String> = match cause {
        Cause::Constraint { goals, .. } if goals.len() == 1 => match &goals[0].notation {
            Notation::Variables(named) if named.len() > 1 => {
                vec![format!("which had {}", printer.variables(named, &goals[0].values, WIDTH))]
            }
            _ => Vec::new(),
        },
        Cause::Constraint { goals, .. } | Cause::Exhausted { goals, .. } | Cause::NoAnswer { constraints: goals } => {
            let row = |goal: &Instance| vec![clip(goal.source(), GOAL_WIDTH), format!("at {}", goal.location)];
            table(goals.iter().map(row).collect())
        }
        Cause::NoClause { clauses } => {
            let row = |(clause, cause): &(Instance, Cause)| {
                let patterns = format!("line {}: {}", clause.line(), clip(clause.source(), GOAL_WIDTH / 2));
                vec![patterns, reason(printer, clause, cause).trim_end_matches(':').to_owned()]
            };
            table(clauses.iter().map(row).collect())
        }
        Cause::NoFact { nearest, swapped, .. } if !nearest.is_empty() => vec![nearest_facts(goal, nearest, *swapped)],
        _ => Vec::new(),
    };
    if lines.len() > MAX_LISTED {
        let more: usize = lines.split_off(MAX_LISTED - 1).len();
        lines.push(format!("and {more} more"));
    }
    lines
}

fn nearest_facts(goal: &Instance, nearest: &[Fact], swapped: Option<(usize, usize)>) -> String {
    let mut facts: Vec<String> = nearest.iter().map(|fact| clip(fact, GOAL_WIDTH)).collect();
    if let Some((one, other)) = swapped {
        let which = if goal.values.len() == 2 {
            "the arguments".to_owned()
        } else {
            format!("arguments {} and {}", one + 1, other + 1)
        };
        return format!("nearest: {}, which would match with {which} swapped", facts[0]);
    }
    if let Some(hint) = goal.values.iter().zip(nearest[0].terms()).find_map(|(arg, term)| hint(arg, term)) {
        return format!("nearest: {} ({hint})", facts[0]);
    }
    while facts.len() > 1 && facts.iter().map(|fact| length(fact) + 2).sum::<usize>() > WIDTH {
        facts.pop();
    }
    format!("nearest: {}", facts.join(", "))
}

/// The calls, innermost first. A long chain shows both ends, and where the innermost recursion began.
pub(crate) fn chain(printer: &mut GoalPrinter, CallChain { kept, depths }: &CallChain) -> Vec<String> {
    let recursion = kept.iter().take_while(|call| call.relation() == kept[0].relation()).count();
    let is_shown =
        |&at: &usize| kept.len() <= MAX_LISTED || at == 0 || at + 1 == recursion.max(2) || at + 1 == kept.len();
    let (mut lines, mut inner_depth) = (Vec::new(), None);
    for at in (0..kept.len()).filter(is_shown) {
        let skipped = inner_depth.replace(depths[at]).map_or(0, |inner| inner - depths[at] - 1);
        if skipped > 0 {
            lines.push(format!("in {}", counted(skipped, "more call")));
        }
        lines.push(format!("in {}, called at {}", printer.goal(&kept[at], GOAL_WIDTH), kept[at].location));
    }
    lines
}
