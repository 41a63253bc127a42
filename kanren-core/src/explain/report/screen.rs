//! How an [`Explanation`] prints, on one screen. After the outcome come the suspects, and then the conflict and the
//! failures, or the derivation, or where the steps went. Each paragraph takes what room is left.

use std::fmt;

use super::conflict::{Clue, Conflict};
use super::explanation::{Explanation, Outcome};
use super::failure::Cause;
use super::layout::{WIDTH, clip, counted, grouped, indented, length, table};
use super::printer::GoalPrinter;
use super::profile::Usage;
use super::suspect::Suspect;
use super::wording::{chain, error_text, located, run_out};
use crate::term::Error;

/// The most lines of an explanation.
const HEIGHT: usize = 24;
const LINE_WIDTH: usize = 120;
/// The most suspects that are shown.
const MAX_SHOWN: usize = 5;
/// Beside suspects, a conflict inside clauses is shown only if it has no more goals than this.
const FEW_CLUES: usize = 4;
/// The most relations that are named for using the steps.
const MAX_BUSY: usize = 6;

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let footer: &[&str] =
            if self.hides_data { &["", "Data is hidden, as `…`; `show_data()` shows it."] } else { &[] };
        let mut screen = Screen { lines: vec![self.heading()], height: HEIGHT - footer.len() };
        self.remarks.iter().for_each(|remark| screen.add_sentence(remark));
        for remark in [self.furthest_token(), self.exhausted_types()].iter().flatten() {
            screen.add_sentence(remark);
        }
        self.add_suspects(&mut screen);
        match &self.outcome {
            Outcome::Empty => self.add_emptiness(&mut screen),
            Outcome::Answer(_) => self.add_derivation(&mut screen),
            Outcome::Stopped(error) => self.add_stoppage(&mut screen, error),
        }
        f.write_str(&screen.lines.join("\n"))?;
        footer.iter().try_for_each(|line| write!(f, "\n{line}"))
    }
}

struct Screen {
    lines: Vec<String>,
    height: usize,
}

impl Screen {
    /// How many lines the next paragraph may have under its heading, not counting the empty lines around that heading.
    fn room(&self) -> usize {
        self.height.saturating_sub(self.lines.len() + 2 + usize::from(self.lines.len() > 1))
    }

    /// Adds a sentence, to the first line if that is the only one and has room.
    fn add_sentence(&mut self, sentence: &str) {
        match &mut self.lines[..] {
            [first] if first.ends_with('.') && length(first) + length(sentence) < LINE_WIDTH => {
                *first += &format!(" {sentence}")
            }
            _ => self.lines.push(sentence.to_owned()),
        }
    }

    fn add(&mut self, heading: &str, body: Vec<String>) {
        if self.lines.len() > 1 {
            self.lines.push(String::new());
        }
        self.add_sentence(heading);
        if !body.is_empty() {
            self.lines.push(String::new());
            self.lines.extend(body);
        }
    }
}

impl Explanation {
    fn heading(&self) -> String {
        let flat = |error: &Error| error_text(error, !self.repeats_suspects);
        match (&self.asked, &self.outcome) {
            (None, Outcome::Empty) => "No answer.".to_owned(),
            (None, Outcome::Answer(answer)) => format!("The first answer is {}", clip(answer, WIDTH)),
            (None, Outcome::Stopped(error)) => format!("Stopped before any answer: {}", flat(error)),
            (Some(term), Outcome::Empty) => format!("{term} is not an answer."),
            (Some(_), Outcome::Answer(answer)) => format!("{} is an answer.", clip(answer, WIDTH)),
            (Some(term), Outcome::Stopped(error)) => format!("Stopped while looking for {term}: {}", flat(error)),
        }
    }

    fn furthest_token(&self) -> Option<String> {
        let (offset, token) = self.failures.first()?.token.as_ref()?;
        let token: String = token.as_ref().map_or("the end of its input".to_owned(), |token| clip(token, WIDTH / 2));
        Some(format!("The parse got as far as {token}, at offset {offset}."))
    }

    fn exhausted_types(&self) -> Option<String> {
        let Cause::Exhausted { types, .. } = &self.failures.first()?.cause else { return None };
        matches!(self.outcome, Outcome::Empty).then(|| format!("{}.", run_out(types)))
    }

    /// If the first failure is a `not!`, the lines that earlier paragraphs leave free for it, with its heading and a
    /// last line. The goals behind the negated answer are what the user is after.
    fn negation_lines(&self) -> usize {
        self.failures.first().filter(|first| first.derivation().len() > 1).map_or(0, |first| first.lines().len() + 5)
    }

    fn add_suspects(&self, screen: &mut Screen) {
        let room: usize = screen.room().saturating_sub(self.negation_lines());
        let shown = &self.suspects[..self.suspects.len().min((room / 2).clamp(1, MAX_SHOWN))];
        if shown.is_empty() || self.repeats_suspects {
            return;
        }
        let is_doubted: bool = self.asked.is_some() && matches!(self.outcome, Outcome::Answer(_));
        let heading: &str = match (is_doubted, shown.len()) {
            (true, 1) => "If that is wrong, this is the suspect:",
            (true, _) => "If that is wrong, these are the suspects, the likeliest first:",
            (false, 1) => "The suspect:",
            (false, _) => "The suspects, the likeliest first:",
        };
        screen.add(heading, indented(shown.iter().map(Suspect::lines).collect::<Vec<_>>().concat()));
    }

    fn add_emptiness(&self, screen: &mut Screen) {
        let (room, is_about_one) = (screen.room().saturating_sub(self.negation_lines()), self.asked.is_some());
        if let Some(conflict) = self.conflict.as_ref().filter(|conflict| self.is_worth_showing(conflict))
            && let Some(lines) = conflict.lines(room, is_about_one)
        {
            screen.add(&conflict.heading(is_about_one), lines);
        } else if self.failures.is_empty() && !is_about_one {
            screen.add("The query has no alternative to try.", Vec::new());
        }
        match self.failures.len() {
            1 => self.add_failures(screen, "The search died at this goal:"),
            _ => self.add_failures(screen, "The search died at these goals, the furthest first:"),
        }
    }

    /// Whether the conflict says more than the failures and the suspects do.
    fn is_worth_showing(&self, Conflict { clues }: &Conflict) -> bool {
        match (&clues[..], self.failures.first()) {
            ([only], Some(failure)) => {
                failure.calls().iter().chain([&failure.goal]).all(|goal| goal.location != only.goal.location)
            }
            (clues, Some(_)) if clues.iter().all(Clue::is_alternative) => false,
            // To list every clause that takes part adds nothing to a suspect.
            (clues, _) => self.repeats_suspects || clues.len() <= FEW_CLUES || !clues.iter().any(Clue::is_alternative),
        }
    }

    /// Adds as many failures as fit.
    fn add_failures(&self, screen: &mut Screen, heading: &str) {
        let mut body: Vec<String> = Vec::new();
        for (at, failure) in self.failures.iter().enumerate() {
            let (block, left) = (failure.lines(), self.failures.len() - at);
            if body.len() + block.len() + 2 * usize::from(left > 1) > screen.room() {
                if at > 0 {
                    body.push(format!(
                        "It also died at {}; `failures()` lists them all.",
                        counted(left as u64, "more goal")
                    ));
                }
                break;
            }
            body.extend(indented(block));
            if left > 1 {
                body.push(String::new());
            }
        }
        if !body.is_empty() {
            screen.add(heading, body);
        }
    }

    fn add_derivation(&self, screen: &mut Screen) {
        let (mut rows, mut left_out) = self.derivation.rows(screen.room());
        if left_out > 0 {
            (rows, left_out) = self.derivation.rows(screen.room().saturating_sub(2));
            let more: String = counted(left_out, "more goal");
            let note: String = match self.derivation.omitted {
                0 => format!("It also follows from {more}; see `derivation()`."),
                omitted => {
                    format!("It also follows from at least {more}; `derivation()` leaves out {}.", grouped(omitted))
                }
            };
            rows.extend([String::new(), note]);
        }
        if rows.is_empty() {
            screen.add("It follows from the goals of the query itself, with no call and no choice.", rows);
        } else {
            screen.add("It follows from:", rows);
        }
    }

    fn add_stoppage(&self, screen: &mut Screen, error: &Error) {
        let mut add = |heading: &str, block: Vec<String>| {
            if !block.is_empty() && block.len() <= screen.room() {
                screen.add(heading, indented(block));
            }
        };
        if let Some((goal, calls)) = &self.culprit {
            let calls = indented(chain(&mut GoalPrinter::default(), calls));
            add("The error arose here:", [vec![located(goal)], calls].concat());
        } else if let Some((file, line)) = error.location().filter(|_| !self.repeats_suspects && !error.is_limit()) {
            add("The error arose here:", vec![format!("{file}:{line}")]);
        }
        if error.is_limit() {
            add("This is where the steps went:", self.spending());
            let heading: String = format!("Calls were nested at least {} deep:", grouped(self.deepest.depth()));
            add(&heading, chain(&mut GoalPrinter::default(), &self.deepest));
            self.add_failures(screen, "So far, branches had died here, the furthest first:");
        }
    }

    /// A table of the relations that took the most steps.
    fn spending(&self) -> Vec<String> {
        let in_relations: u64 = self.relations.iter().map(Usage::steps).sum();
        let total = self.steps.max(in_relations).max(1);
        let share = |steps: u64| format!("{}%", u128::from(steps) * 100 / u128::from(total));
        let row = |usage: &Usage| {
            vec![usage.name().to_owned(), share(usage.steps), counted(usage.calls, "call"), usage.defined_at()]
        };
        let mut rows: Vec<Vec<String>> = self.relations.iter().take(MAX_BUSY).map(row).collect();
        let own = total - in_relations;
        if own > total / 20 {
            rows.push(vec!["the query's own goals".to_owned(), share(own), String::new(), String::new()]);
        }
        table(rows)
    }
}
