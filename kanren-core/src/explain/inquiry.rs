//! Finishing an explanation: running its trials, hiding its data, and putting its suspects in order.
//!
//! `question` hands over what its first runs found. A *trial* is a run of the query with edits, a *survey* lists what
//! may be edited, a *repair* is an edit that meets the user's [`Aim`], and a *stall* is a recursive call that does not
//! shrink. *Data* is the facts that are not written as literals, which an explanation must not give away.

use super::report::{
    Cause, Conflict, Explanation, Failure, GOAL_WIDTH, GoalPrinter, Instance, Outcome, Privacy, Suspect, clip,
    error_text, reason,
};
use super::trials::{Aim, Ending, MAX_STEPS, Repairs, Runner, Sample, Survey, conflict, missing, nearest, recursion};
use crate::term::{Error, Term};

/// The most suspects of one explanation.
const MAX_SUSPECTS: usize = 10;
/// With no other suspects, this many of the furthest failures are listed as suspects.
const FURTHEST: usize = 3;

/// An explanation in the making.
pub(super) struct Inquiry {
    pub(super) runner: Runner,
    pub(super) explanation: Explanation,
    pub(super) aim: Aim,
    /// What the query gives as it stands.
    pub(super) before: Sample,
    /// Whether the query is known to have the answer in the outcome, so that its derivation is public.
    pub(super) is_confirmed: bool,
    /// An error that stops the query, though the outcome is an answer, and the words that go before it.
    pub(super) later_error: Option<(String, Error)>,
}

impl Inquiry {
    pub(super) fn new(runner: Runner, explanation: Explanation, aim: Aim, before: Sample) -> Self {
        Self { runner, explanation, aim, before, is_confirmed: true, later_error: None }
    }

    pub(super) fn finish(self) -> Explanation {
        let Self { mut runner, mut explanation, aim, before, is_confirmed, later_error } = self;
        // From here on, effectful code is only replayed.
        runner.journal.seal();
        let (wanted, is_empty) = (aim.wanted(), matches!(explanation.outcome, Outcome::Empty));
        let may_loop: bool = match (&explanation.outcome, &aim, &before.end) {
            (Outcome::Stopped(error), ..) | (_, Aim::End, Ending::Stopped(error)) => error.is_limit(),
            (_, aim, end) => matches!((aim, end), (Aim::End, Ending::TooLong)),
        };
        let stall = if may_loop { recursion::find(&mut runner, wanted) } else { None };
        if matches!((&aim, &before.end, &stall), (Aim::End, Ending::TooLong, None))
            && runner.request.limits.max_steps > MAX_STEPS
        {
            // No loop was found, and the query may take more steps than were tried, so it may well end.
            return explanation;
        }
        let mut survey: Survey = Survey::take(&mut runner, wanted, if is_empty { 2 * explanation.steps } else { 0 });
        if is_empty {
            explanation.conflict = conflict::find(&mut runner, &survey, wanted, explanation.steps);
        }
        survey.add_facts(&runner, &explanation);
        let repairs: Repairs<'_> = Repairs::find(&mut runner, &survey, &aim, &before);
        // A failed call of facts mentions a swap of its arguments only if that swap is a repair.
        for failure in &mut explanation.failures {
            nearest::add_swap(&runner.request, failure, repairs.swaps(failure.goal.location));
        }
        if is_empty {
            // The trials have made calls that the query did not, so more of the program is known now.
            survey = Survey::take(&mut runner, wanted, 0);
        }

        let mut privacy: Privacy = privacy(&runner, &survey, &explanation, is_confirmed);
        privacy.hide(&mut explanation);
        // The answer may hold data that the query would not give, so only what was asked about is shown.
        if privacy.is_on()
            && !is_confirmed
            && let (Outcome::Answer(answer), Some(wanted)) = (&mut explanation.outcome, wanted)
        {
            (answer.0.term, answer.0.constraints) = (wanted.term.clone(), Vec::new());
        }
        if is_empty && let Some(constant) = missing::constant(&runner.focused(wanted), &survey, &explanation.failures) {
            explanation.remarks.push(format!("Note that nothing gives `{}`.", clip(constant, GOAL_WIDTH / 2)));
        }

        let mut suspects: Vec<Suspect> = repairs.suspects(&mut privacy);
        if let Some(stall) = stall.map(|stall| stall.suspect(&runner.request, &mut privacy)) {
            // The stall comes first, unless there is a convincing repair on another line.
            let is_elsewhere = |other: &Suspect| (other.file(), other.line()) != (stall.file(), stall.line());
            let is_second: bool = repairs.is_convincing() && is_elsewhere(&suspects[0]);
            suspects.retain(is_elsewhere);
            suspects.insert(usize::from(is_second), stall);
        }
        if let Some((lead, error)) = later_error {
            explanation.remarks.push(format!("{lead}: {}", error_text(&privacy.error(&error), !suspects.is_empty())));
        }
        if suspects.is_empty() {
            (suspects, explanation.repeats_suspects) = (suspects_without_edits(&explanation), true);
        }
        suspects.truncate(MAX_SUSPECTS);
        Explanation { suspects, hides_data: privacy.has_hidden, ..explanation }
    }
}

/// What may be shown, after the runs so far.
fn privacy(runner: &Runner, survey: &Survey, explanation: &Explanation, is_confirmed: bool) -> Privacy {
    let Some(db) = runner.request.db.as_ref().filter(|_| runner.has_read_data && !runner.request.shows_data) else {
        return Privacy::default();
    };
    let text: Vec<Term> = survey.text();
    let mut public: Vec<&Term> = text.iter().collect();
    for relation in db.relations() {
        db.rows_with(relation, false).for_each(|row| public.extend(row));
    }
    if is_confirmed {
        explanation.derivation().iter().for_each(|inference| public.extend(inference.goal.values()));
    }
    let mut privacy: Privacy = Privacy::showing(&public);
    // Data is left out of the nearest facts.
    let has_data = |name: &str| db.relations().any(|relation| relation.site.relation == name && db.has_data(relation));
    let mut unmatched = explanation.failures.iter().filter(|failure| matches!(failure.cause, Cause::NoFact { .. }));
    privacy.has_hidden = unmatched.any(|failure| failure.goal.relation().is_some_and(has_data));
    privacy
}

/// The goal of an error, the goals of the conflict without which there is an answer, and the furthest failures: the
/// first of them on each line.
fn suspects_without_edits(Explanation { culprit, conflict, failures, .. }: &Explanation) -> Vec<Suspect> {
    let mut suspects: Vec<Suspect> = Vec::new();
    let mut add = |goal: &Instance, reason: String| {
        if suspects.iter().all(|other| (other.file(), other.line()) != (goal.file(), goal.line())) {
            suspects.push(Suspect::new(goal.location, vec![reason]));
        }
    };
    if let Some((goal, _)) = culprit {
        add(goal, "the error arose here".to_owned());
    }
    for clue in conflict.as_ref().map_or(&[][..], Conflict::clues).iter().filter(|clue| clue.is_suspect()) {
        add(clue.goal(), "without it, there is an answer".to_owned());
    }
    for Failure { goal, cause, .. } in failures.iter().take(FURTHEST) {
        let reason: String = reason(&mut GoalPrinter::default(), goal, cause);
        add(goal, format!("the search died here: {}", reason.trim_end_matches(':')));
    }
    suspects
}
