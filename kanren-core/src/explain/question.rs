//! The first runs of an explanation: the query as it is written, and a *watched* run, in the interpreter, which notes
//! failures and derivations.
//!
//! Only the first run has effects, which the [`Runner`]'s journal records. What these runs find gives the [`Aim`],
//! which is what the user is taken to want. An [`Inquiry`] then tries edits of the program toward that aim.

use std::panic::{AssertUnwindSafe, catch_unwind};

use super::inquiry::Inquiry;
use super::report::{Explanation, GOAL_WIDTH, Outcome, WIDTH, clip, counted};
use super::trials::{Aim, Ending, MAX_ANSWERS, MAX_STEPS, Runner, Sample, nearest};
use super::watch::diagnose;
use crate::query::{Request, Run, Wanted};
use crate::term::{Error, ErrorKind, Term, View};

/// [`Query::explain`](crate::Query::explain).
pub(super) fn about_the_first(request: &Request) -> Explanation {
    let mut runner: Runner = Runner::new(request);
    let (explanation, mut run) = watch(&mut runner, None);
    let has_limit: bool = request.limits.max_steps < u64::MAX || request.limits.timeout.is_some();
    let (aim, answers, end) = match &explanation.outcome {
        Outcome::Empty => (Aim::Any, Vec::new(), Ending::Complete),
        Outcome::Stopped(error) => (Aim::End, Vec::new(), Ending::Stopped(error.clone())),
        // `TooMany` says that there may be more answers, which `look_further` then takes.
        Outcome::Answer(first) if has_limit && request.at_most.is_none() => {
            (Aim::End, vec![first.0.clone()], Ending::TooMany)
        }
        Outcome::Answer(_) => return explanation,
    };
    let before: Sample = Sample { answers, end, steps: explanation.steps };
    let mut inquiry: Inquiry = Inquiry::new(runner, explanation, aim, before);
    look_further(&mut inquiry, &mut run);
    drop(run);
    if inquiry.before.is_complete() && !inquiry.before.answers.is_empty() {
        inquiry.explanation
    } else {
        inquiry.finish()
    }
}

/// If the query has given an answer, goes on with `run` to see whether it also ends, and notes that in the inquiry.
fn look_further(Inquiry { runner, explanation, before, later_error, .. }: &mut Inquiry, run: &mut Run) {
    let steps: u64 = runner.request.limits.max_steps.min(MAX_STEPS.max(before.steps));
    run.search.machine.clock.limits.max_steps = steps;
    let mut count: usize = before.answers.len();
    while let Ending::TooMany = before.end {
        let more: Sample = runner.sample(run, MAX_ANSWERS);
        (count, before.end) = (count + more.answers.len(), more.end);
        before.answers.extend(more.answers);
        before.answers.truncate(MAX_ANSWERS);
    }
    let (answers, steps) = (counted(count as u64, "answer"), counted(steps, "step"));
    match &before.end {
        Ending::Stopped(error) if count > 0 => {
            *later_error = Some((format!("After {answers}, the search stops"), error.clone()))
        }
        Ending::TooLong => explanation.remarks.push(format!("The search had not ended after {answers} and {steps}.")),
        _ => {}
    }
}

/// [`Query::why`](crate::Query::why) if the answer `is_doubted`, and otherwise
/// [`Query::why_not`](crate::Query::why_not).
pub(super) fn about_one(request: &Request, answer: Result<Term, Error>, is_doubted: bool) -> Explanation {
    let term: Term = match answer.and_then(|term| of_right_shape(request, term)) {
        Ok(term) => term,
        Err(error) => {
            return Explanation { asked: Some("that".to_owned()), ..Explanation::new(Outcome::Stopped(error)) };
        }
    };
    let mut runner: Runner = Runner::new(request);
    let (before, is_answer) = run_as_written(&mut runner, &term);
    let (explanation, wanted) = watch_for(&mut runner, term, is_answer);
    let term: Term = wanted.term.clone();
    // Whether the user would have seen `term` among the first answers.
    let is_listed: bool = before.count(&term) > 0 || !term.is_ground() && before.fitting(&term).is_some();
    let (aim, is_confirmed) = match &explanation.outcome {
        Outcome::Answer(answer) => {
            // A given value may lead to an answer that the query itself would not give.
            let is_sure: bool = is_answer == Some(true) && request.at_most.is_none() && term.is_ground();
            let is_confirmed: bool = is_sure || before.fitting(answer.term()).is_some();
            if is_listed && is_confirmed && !is_doubted {
                return explanation;
            }
            (if is_doubted { Aim::Lose(wanted) } else { Aim::Show(wanted) }, is_confirmed)
        }
        _ => (Aim::Gain(wanted), false),
    };
    let is_absent: bool = !is_listed && !matches!(aim, Aim::Gain(_));
    let mut inquiry: Inquiry = Inquiry { is_confirmed, ..Inquiry::new(runner, explanation, aim, before) };
    if is_absent {
        remark_on_absence(&mut inquiry, &term);
    }
    inquiry.finish()
}

/// `answer`, unless it cannot stand for the query's variables.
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

/// The query's first answers, and whether `term` is an answer of its goal, or `None` if the run stopped before that was
/// known. Past those first answers, it takes one at a time and keeps none. This seals the journal.
fn run_as_written(runner: &mut Runner, term: &Term) -> (Sample, Option<bool>) {
    let mut run: Run = runner.start(runner.focused(None), MAX_STEPS, |_| {});
    let before: Sample = runner.first_answers(&mut run, MAX_ANSWERS);
    let (count, mut seen) = (runner.request.at_most.unwrap_or(usize::MAX), before.answers.len());
    let mut latest: Option<Sample> = None;
    let is_answer: Option<bool> = loop {
        let sample: &Sample = latest.as_ref().unwrap_or(&before);
        if sample.fitting(term).is_some() {
            break Some(true);
        } else if !matches!(sample.end, Ending::TooMany) && (latest.is_some() || seen < count) {
            break sample.is_complete().then_some(false);
        } else if seen >= count {
            // Past its count, the query would run no more effectful code.
            runner.journal.seal();
        }
        (latest, seen) = (Some(runner.sample(&mut run, 1)), seen + 1);
    };
    runner.journal.seal();
    (before, is_answer)
}

/// Watches the search for `term`. `is_answer` is as [`run_as_written`] gave it.
///
/// To give the query's variables their values first is quicker, and fails nearer the fault. But a goal may depend on
/// what is known when, or have effects. So if that run disagrees with `is_answer`, panics or is undecided, a second run
/// compares each answer of the query with `term`.
fn watch_for(runner: &mut Runner, term: Term, is_answer: Option<bool>) -> (Explanation, Wanted) {
    let mut wanted: Wanted = Wanted { term, is_given: true };
    let given: Option<Explanation> = catch_unwind(AssertUnwindSafe(|| watch(runner, Some(&wanted)).0)).ok();
    let holds_if_given: bool = given.as_ref().is_some_and(|given| matches!(given.outcome, Outcome::Answer(_)));
    let is_right = |given: &Explanation| match given.outcome {
        Outcome::Stopped(_) => !runner.journal.take_undecided() && is_answer.is_none(),
        _ => is_answer != Some(!holds_if_given),
    };
    let mut explanation: Explanation = given.filter(is_right).unwrap_or_else(|| {
        wanted.is_given = false;
        let mut compared: Explanation = watch(runner, Some(&wanted)).0;
        // The branches that came to the end gave other answers, and labelling did not fail them.
        compared.failures.retain(|failure| !failure.is_of_labelling);
        if holds_if_given {
            let remark = "It holds if it is given from the start, so a committed choice or an optimum passes it over.";
            compared.remarks.push(remark.to_owned());
        }
        compared
    });
    explanation.asked = Some(clip(&wanted.term, GOAL_WIDTH));
    (explanation, wanted)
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

/// Says why the user may not have seen `term`, which is an answer.
fn remark_on_absence(Inquiry { explanation, before, later_error, .. }: &mut Inquiry, term: &Term) {
    let count: String = counted(before.answers.len() as u64, "answer");
    let remark: String = match (before.fitting(term), &before.end) {
        (Some(open), _) => format!("But the query gives it only as a case of {}.", clip(open, WIDTH / 2)),
        (None, Ending::Complete) => format!("But the query asks for {count}, and it comes later."),
        (None, Ending::TooMany) => format!("But it is not among the first {count}."),
        (None, Ending::Stopped(error)) => {
            return *later_error = Some(("But the search stops before it".to_owned(), error.clone()));
        }
        (None, _) => format!("But the search did not get to it in {}.", counted(before.steps, "step")),
    };
    explanation.remarks.push(remark);
}
