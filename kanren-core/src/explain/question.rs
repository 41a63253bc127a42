//! The runs that go into one explanation.
//!
//! The first run is the query as it is written, and is the only one that runs effectful code. What it finds gives the
//! *aim* of the trials that follow. Last, the data is hidden.

use super::report::{
    Cause, Explanation, Failure, GOAL_WIDTH, Outcome, Printer, Privacy, Suspect, WIDTH, clip, counted, error_text,
    reason,
};
use super::trials::{
    Aim, End, MAX_ANSWERS, MAX_STEPS, Repairs, Runner, Sample, Survey, conflict, missing, nearest, recursion,
};
use super::watch::diagnose;
use crate::query::{Request, Run, Wanted};
use crate::term::{Error, ErrorKind, Term, View};

/// The most suspects of one explanation.
const MAX_SUSPECTS: usize = 10;
/// How many failures stand in for suspects.
const FURTHEST: usize = 3;

/// One explanation in the making.
struct Inquiry {
    runner: Runner,
    explanation: Explanation,
    /// The answer that is asked about.
    wanted: Option<Wanted>,
    /// Whether the query is known to have the answer in the outcome, so that its derivation is public.
    is_confirmed: bool,
    /// What ended the search after its first answer, and the words that go before it.
    later_error: Option<(String, Error)>,
}

pub(super) fn about_the_first(request: &Request) -> Explanation {
    let mut runner: Runner = Runner::new(request);
    let (explanation, mut run) = watch(&mut runner, None);
    let mut inquiry = Inquiry { runner, explanation, wanted: None, is_confirmed: true, later_error: None };
    let has_limit: bool = request.limits.max_steps < u64::MAX || request.limits.timeout.is_some();
    let nothing = |end: End| Sample { answers: Vec::new(), end, steps: inquiry.explanation.steps };
    let (aim, before) = match &inquiry.explanation.outcome {
        Outcome::Empty => (Some(Aim::Any), nothing(End::Complete)),
        Outcome::Stopped(error) => (Some(Aim::End), nothing(End::Stopped(error.clone()))),
        Outcome::Answer(_) if has_limit && request.at_most.is_none() => inquiry.look_further(&mut run),
        Outcome::Answer(_) => return inquiry.explanation,
    };
    drop(run);
    inquiry.runner.journal.seal();
    let may_loop: bool =
        matches!(&before.end, End::TooLong) || matches!(&before.end, End::Stopped(error) if error.is_limit());
    if aim.is_none() && !may_loop {
        return inquiry.explanation;
    }
    inquiry.finish(aim, &before, may_loop)
}

/// `doubts` says that the user may not want the answer.
pub(super) fn about_one(request: &Request, answer: Result<Term, Error>, doubts: bool) -> Explanation {
    let term: Term = match answer.and_then(|term| of_right_shape(request, term)) {
        Ok(term) => term,
        Err(error) => {
            return Explanation { asked: Some("that".to_owned()), ..Explanation::new(Outcome::Stopped(error)) };
        }
    };
    let mut runner: Runner = Runner::new(request);
    let (before, is_answer) = run_as_written(&mut runner, &term);

    // To give the answer first is quicker and fails nearer the fault, but a goal may depend on what is known when.
    let mut wanted: Wanted = Wanted { term, is_given: true };
    let mut explanation: Explanation = watch(&mut runner, Some(&wanted)).0;
    let holds_if_given: bool = matches!(explanation.outcome, Outcome::Answer(_));
    let is_wrong: bool = match explanation.outcome {
        Outcome::Stopped(_) => runner.journal.take_undecided() || is_answer.is_some(),
        _ => is_answer == Some(!holds_if_given),
    };
    if is_wrong {
        wanted.is_given = false;
        explanation = watch(&mut runner, Some(&wanted)).0;
        explanation.failures.retain(|failure| !matches!(failure.cause, Cause::NoLabelling));
        if holds_if_given {
            let remark = "It holds if it is given from the start, so a committed choice or an optimum passes it over.";
            explanation.remarks.push(remark.to_owned());
        }
    }
    explanation.asked = Some(clip(&wanted.term, GOAL_WIDTH));

    let is_listed: bool =
        before.count(&wanted.term) > 0 || !wanted.term.is_ground() && before.fitting(&wanted.term).is_some();
    let is_confirmed: bool = match &explanation.outcome {
        // A given value may lead to an answer that the query itself would not give.
        Outcome::Answer(answer) if request.at_most.is_some() || !wanted.term.is_ground() => {
            before.fitting(answer.term()).is_some()
        }
        _ => is_answer == Some(true),
    };
    let mut inquiry = Inquiry { runner, explanation, wanted: Some(wanted.clone()), is_confirmed, later_error: None };
    let (aim, may_loop) = match &inquiry.explanation.outcome {
        Outcome::Answer(_) if doubts => (Some(Aim::Lose(wanted.clone())), false),
        Outcome::Answer(_) => ((!is_listed).then(|| Aim::Show(wanted.clone())), false),
        Outcome::Stopped(error) => (Some(Aim::Gain(wanted.clone())), error.is_limit()),
        Outcome::Empty => (Some(Aim::Gain(wanted.clone())), false),
    };
    if matches!(inquiry.explanation.outcome, Outcome::Answer(_)) && !is_listed {
        inquiry.remark_on_absence(&before, &wanted.term);
    }
    inquiry.finish(aim, &before, may_loop)
}

fn of_right_shape(request: &Request, answer: Term) -> Result<Term, Error> {
    let names: &[&str] = request.site.variables;
    match answer.view() {
        _ if names.len() == 1 => Ok(answer),
        View::Tuple(values) if values.len() == names.len() => Ok(answer),
        View::Var(_) => Ok(answer),
        _ => {
            let message = format!(
                "expected a tuple with a value for each of ({}), found `{}`",
                names.join(", "),
                answer.abridged()
            );
            Err(Error::new(ErrorKind::Conversion, message).at(request.site))
        }
    }
}

/// The query's first answers, and whether `term` is an answer of its goal, if that came to light. This seals the journal.
fn run_as_written(runner: &mut Runner, term: &Term) -> (Sample, Option<bool>) {
    let mut run: Run = runner.start(runner.focused(None), MAX_STEPS, |_| {});
    let before: Sample = runner.sample(&mut run, runner.at_most(MAX_ANSWERS));
    // Past its count, the query would run no more effectful code.
    let count: Option<usize> = runner.request.at_most.take();
    let mut left: usize = count.map_or(usize::MAX, |count| count - before.answers.len());
    let (mut is_answer, mut is_cut) = (before.fitting(term).is_some(), left == 0 || matches!(before.end, End::TooMany));
    let mut is_complete: bool = before.is_complete();
    while is_cut && !is_answer {
        if left == 0 {
            runner.journal.seal();
        }
        let next: Sample = runner.sample(&mut run, 1);
        left = left.saturating_sub(1);
        (is_answer, is_cut, is_complete) =
            (next.fitting(term).is_some(), matches!(next.end, End::TooMany), next.is_complete());
    }
    runner.request.at_most = count;
    runner.journal.seal();
    (before, (is_answer || is_complete).then_some(is_answer))
}

/// What one watched run shows, up to its first answer that is `wanted`.
fn watch(runner: &mut Runner, wanted: Option<&Wanted>) -> (Explanation, Run) {
    let (mut explanation, callees, mut run) = diagnose(&runner.focused(wanted), |search| runner.attach(search));
    runner.note_reads(&mut run);
    for (failure, callee) in explanation.failures.iter_mut().zip(callees) {
        if let Some(relation) = callee.filter(|callee| callee.is_fact_relation()) {
            nearest::explain(&runner.request, relation, failure);
        }
    }
    (explanation, run)
}

impl Inquiry {
    /// Sees whether the query, whose `run` has given one answer, also ends. This gives the aim of any edits, and the answers.
    fn look_further(&mut self, run: &mut Run) -> (Option<Aim>, Sample) {
        let steps: u64 = self.runner.request.limits.max_steps.min(MAX_STEPS.max(self.explanation.steps));
        run.search.machine.clock.limits.max_steps = steps;
        let mut before: Sample = self.runner.sample(run, MAX_ANSWERS);
        if let Outcome::Answer(first) = &self.explanation.outcome {
            before.answers.insert(0, first.0.clone());
        }
        let mut count: u64 = before.answers.len() as u64;
        while let End::TooMany = before.end {
            let more: Sample = self.runner.sample(run, MAX_ANSWERS);
            (count, before.end) = (count + more.answers.len() as u64, more.end);
        }
        let answers: String = counted(count, "answer");
        match &before.end {
            End::Stopped(error) => {
                self.later_error = Some((format!("After {answers}, the search stops"), error.clone()))
            }
            End::TooLong => self
                .explanation
                .remarks
                .push(format!("The search had not ended after {answers} and {}.", counted(steps, "step"))),
            _ => return (None, before),
        }
        // A search that is only longer than this look needs no edit, unless it loops.
        let is_faulty: bool = !matches!(before.end, End::TooLong) || steps == self.runner.request.limits.max_steps;
        (is_faulty.then_some(Aim::End), before)
    }

    /// Says why the user may not have seen `term`, which is an answer.
    fn remark_on_absence(&mut self, before: &Sample, term: &Term) {
        let count: String = counted(before.answers.len() as u64, "answer");
        let remark: String = match (before.fitting(term), &before.end) {
            (Some(open), _) => format!("But the query gives it only as a case of {}.", clip(open, WIDTH / 2)),
            (None, End::Complete) => format!("But the query asks for {count}, and it comes later."),
            (None, End::TooMany) => format!("But it is not among the first {count}."),
            (None, End::Stopped(error)) => {
                return self.later_error = Some(("But the search stops before it".to_owned(), error.clone()));
            }
            (None, _) => format!("But the search did not get to it in {}.", counted(before.steps, "step")),
        };
        self.explanation.remarks.push(remark);
    }

    /// Runs the trials. `before` is what the query gives as it stands.
    fn finish(self, aim: Option<Aim>, before: &Sample, may_loop: bool) -> Explanation {
        let Self { mut runner, mut explanation, wanted, is_confirmed, later_error } = self;
        let (wanted, is_empty) = (wanted.as_ref(), matches!(explanation.outcome, Outcome::Empty));
        let mut survey: Survey = Survey::take(&mut runner, wanted, if is_empty { 2 * explanation.steps } else { 0 });
        if is_empty {
            explanation.conflict = conflict::find(&mut runner, &survey, wanted, explanation.steps);
        }
        let stall = may_loop.then(|| recursion::find(&mut runner, wanted)).flatten();
        let aim: Option<Aim> = aim.or(stall.as_ref().map(|_| Aim::End));
        survey.add_facts(&runner, &explanation);
        let repairs: Option<Repairs<'_>> = aim.as_ref().map(|aim| Repairs::find(&mut runner, &survey, aim, before));
        for failure in &mut explanation.failures {
            let location = failure.goal.location;
            nearest::add_swap(&runner.request, failure, repairs.iter().flat_map(|repairs| repairs.swaps(location)));
        }
        if is_empty {
            // The trials have made calls that the query did not, so more of the program is known now.
            survey = Survey::take(&mut runner, wanted, 0);
        }

        let mut privacy: Privacy = privacy(&runner, &survey, &explanation, is_confirmed);
        privacy.hide(&mut explanation);
        if let (Outcome::Answer(answer), Some(wanted), false) = (&mut explanation.outcome, wanted, is_confirmed)
            && privacy.is_on()
        {
            (answer.0.term, answer.0.constraints) = (wanted.term.clone(), Vec::new());
        }
        if let Some(constant) =
            missing::constant(&runner.focused(wanted), &survey, &explanation.failures).filter(|_| is_empty)
        {
            explanation.remarks.push(format!("Note that nothing gives `{}`.", clip(constant, GOAL_WIDTH / 2)));
        }
        let mut suspects: Vec<Suspect> = repairs.iter().flat_map(|repairs| repairs.suspects(&mut privacy)).collect();
        if let Some(stall) = stall.map(|stall| stall.suspect(&runner.request, &mut privacy)) {
            let is_second: bool =
                repairs.is_some_and(|repairs| repairs.is_convincing()) && suspects[0].line() != stall.line();
            suspects.insert(usize::from(is_second), stall);
        }
        if let Some((lead, error)) = later_error {
            explanation.remarks.push(format!("{lead}: {}", error_text(&privacy.error(&error), !suspects.is_empty())));
        }
        if suspects.is_empty() {
            (suspects, explanation.repeats_suspects) = (suspects_without_edits(&explanation), true);
        }
        let mut lines = std::collections::HashSet::new();
        suspects
            .retain(|suspect| lines.insert((suspect.file().to_owned(), suspect.line())) && lines.len() <= MAX_SUSPECTS);
        Explanation { suspects, hides_data: privacy.has_hidden, ..explanation }
    }
}

fn privacy(runner: &Runner, survey: &Survey, explanation: &Explanation, is_confirmed: bool) -> Privacy {
    let Some(db) = runner.request.db.as_ref().filter(|_| runner.has_read_data && !runner.request.shows_data) else {
        return Privacy::default();
    };
    let text: Vec<Term> = survey.text();
    let facts = db.relations().flat_map(|relation| db.rows_with(relation, false).flatten());
    let derived = explanation.derivation().iter().filter(|_| is_confirmed).flat_map(|inference| &inference.goal.values);
    let mut privacy: Privacy = Privacy::showing(text.iter().chain(facts).chain(derived));
    // Data is left out of the nearest facts.
    let has_data = |name: &str| db.relations().any(|relation| relation.site.relation == name && db.has_data(relation));
    let mut unmatched = explanation.failures.iter().filter(|failure| matches!(failure.cause, Cause::NoFact { .. }));
    privacy.has_hidden = unmatched.any(|failure| failure.goal.relation().is_some_and(has_data));
    privacy
}

/// The goal of an error, the goals of the conflict without which there is an answer, and the furthest failures.
fn suspects_without_edits(Explanation { culprit, conflict, failures, .. }: &Explanation) -> Vec<Suspect> {
    let culprit = culprit.iter().map(|(goal, _)| (goal, "the error arose here".to_owned()));
    let clues = conflict.iter().flat_map(|conflict| conflict.clues()).filter(|clue| clue.is_suspect());
    let clues = clues.map(|clue| (clue.goal(), "without it, there is an answer".to_owned()));
    let failures = failures.iter().take(FURTHEST).map(|Failure { goal, cause, .. }| {
        (goal, format!("the search died here: {}", reason(&mut Printer::default(), goal, cause).trim_end_matches(':')))
    });
    culprit.chain(clues).chain(failures).map(|(goal, reason)| Suspect::new(goal.location, vec![reason])).collect()
}
