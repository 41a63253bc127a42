//! The runs that go into one explanation.

use super::failure::{Cause, Death, Failure};
use super::instance::Instance;
use super::print::{Printer, WIDTH, clip, counted};
use super::recorder::Purpose;
use super::sample::{End, MAX_ANSWERS, Sample};
use super::suspects::{Aim, Repairs, Suspect, one_for_each_line};
use super::watched::Watched;
use super::wording::{GOAL_WIDTH, reason};
use super::{Explanation, Outcome, conflict, nearest, recursion};
use crate::facts::Fact;
use crate::query::{Answer, Request, Run, Tuning, Wanted};
use crate::term::{Error, ErrorKind, Term, View};

/// The most steps that are taken to see what answers the query has, and whether it ends.
const STEPS: u64 = 1_000_000;
/// The most values of failed calls that are looked for among the facts.
const MAX_VALUES: usize = 4;
/// How many failures stand in for suspects.
const FURTHEST: usize = 3;

#[derive(Clone, Debug)]
pub(super) enum Question {
    First,
    /// About this answer, as it prints.
    One(String),
}

pub(super) fn about_the_first(request: &Request) -> Explanation {
    let request: &Request = &started(request);
    let mut explanation: Explanation = watch(request, Question::First);
    let has_limit: bool = request.limits.max_steps < u64::MAX || request.limits.timeout.is_some();
    match &explanation.outcome {
        Outcome::Empty => {
            let before: Sample = Sample::empty(request, End::Complete, explanation.steps);
            explanation.suspect(request, None, Some((&Aim::Any, &before)));
        }
        Outcome::Stopped(error) => {
            let endless = error.is_limit().then(|| recursion::endless_call(request)).flatten();
            let before: Sample = Sample::empty(request, End::Stopped(error.clone()), explanation.steps);
            explanation.suspect(request, endless, Some((&Aim::End, &before)));
        }
        Outcome::Answer(_) if has_limit && request.at_most.is_none() => explanation.look_further(request),
        Outcome::Answer(_) => {}
    }
    explanation
}

/// `doubts` says that the user may not want the answer.
pub(super) fn about_one(request: &Request, answer: Result<Term, Error>, doubts: bool) -> Explanation {
    let term: Term = match answer.and_then(|term| of_right_shape(request, term)) {
        Ok(term) => term,
        Err(error) => return Explanation::new(Question::One("that".to_owned()), Outcome::Stopped(error)),
    };
    let (request, question) = (&started(request), Question::One(clip(&term, GOAL_WIDTH)));
    let every: Request = Request { at_most: None, ..bounded(request) };
    let mut before: Sample = Sample::take(&mut Run::start(&every, false), &every, MAX_ANSWERS);
    let known: Option<bool> = Some(before.has(&term)).filter(|&has| has || matches!(before.end, End::Complete));

    // To give the answer first is quicker and fails nearer the fault, but a goal may depend on what is known when.
    let mut focused: Request =
        Request { wanted: Some(Wanted { term: term.clone(), is_given: true }), ..request.clone() };
    let mut explanation: Explanation = watch(&focused, question.clone());
    let agrees =
        |has: bool| matches!((has, &explanation.outcome), (true, Outcome::Answer(_)) | (false, Outcome::Empty));
    let wanted: Wanted = Wanted { term, is_given: known.is_none_or(agrees) };
    if !wanted.is_given {
        focused.wanted = Some(wanted.clone());
        let was_found: bool = matches!(explanation.outcome, Outcome::Answer(_));
        explanation = watch(&focused, question);
        explanation.failures.retain(|failure| !matches!(failure.cause, Cause::NoLabelling));
        let remark: &str =
            "It holds if it is given from the start, so a committed choice or an optimum passes it over.";
        explanation.remark = was_found.then(|| remark.to_owned());
    }

    if let Some(count) = request.at_most.filter(|&count| count <= before.answers.len()) {
        before.answers.truncate(count);
        before.end = End::Complete;
    }
    let is_listed: bool = before.count(&wanted.term) > 0 || !wanted.term.is_ground() && before.has(&wanted.term);
    let mut endless: Option<Suspect> = None;
    let aim: Option<Aim> = match &explanation.outcome {
        Outcome::Answer(_) => {
            explanation.remark = (!is_listed).then(|| absence(&before, &wanted.term));
            if doubts { Some(Aim::Lose(wanted)) } else { (!is_listed).then_some(Aim::Show(wanted)) }
        }
        Outcome::Stopped(error) if error.is_limit() => {
            endless = recursion::endless_call(&focused);
            Some(Aim::Gain(wanted))
        }
        _ => Some(Aim::Gain(wanted)),
    };
    explanation.suspect(request, endless, aim.as_ref().map(|aim| (aim, &before)));
    explanation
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

/// Why the user may not have seen `term`, which is an answer.
fn absence(before: &Sample, term: &Term) -> String {
    let count: String = counted(before.answers.len() as u64, "answer");
    match (before.fitting(term), &before.end) {
        (Some(open), _) => format!("But the query gives it only as a case of {}.", clip(open, WIDTH / 2)),
        (None, End::Complete) => format!("But the query asks for {count}, and it comes later."),
        (None, End::TooMany) => format!("But it is not among the first {count}."),
        (None, End::TooLong) => format!("But the search did not get to it in {}.", counted(before.steps, "step")),
        (None, End::Stopped(error)) => format!("But the search stops before it: {}", clip(error, 2 * WIDTH)),
    }
}

/// All runs of this share one timeout.
fn started(request: &Request) -> Request {
    Request { limits: request.limits.started(), ..request.clone() }
}

fn bounded(request: &Request) -> Request {
    let tuning: Tuning = Tuning { trial_steps: request.tuning.trial_steps, ..Tuning::default() };
    let mut request: Request = Request { tuning, tables: None, ..request.clone() };
    request.limits.max_steps = request.limits.max_steps.min(STEPS);
    request
}

/// What one watched run shows, up to its first answer.
fn watch(request: &Request, question: Question) -> Explanation {
    let mut run: Watched = Watched::start(request, Purpose::Explanation);
    let outcome: Outcome = match run.next(&mut |_| {}) {
        Ok(None) => Outcome::Empty,
        Ok(Some(snapshot)) => Outcome::Answer(Answer(snapshot)),
        Err(error) => Outcome::Stopped(error),
    };
    let (recorder, mut search) = run.finish();
    let ((derivation, omitted), deaths) = if let Outcome::Answer(_) = outcome {
        let derivation = recorder.proof.derivation(&mut search, Instance::of_query(request.site));
        (recorder.lemmas.fill_in(derivation), Vec::new())
    } else {
        ((Vec::new(), 0), recorder.deaths.ranked())
    };
    let (steps, is_empty) = (search.machine.clock.now(), matches!(outcome, Outcome::Empty));
    drop(search);
    // A branch that was stopped at its very end has not failed.
    let deaths = deaths.into_iter().filter(|death| is_empty || !matches!(death.failure.cause, Cause::NoLabelling));
    let finish = |death: Death| {
        let mut failure: Failure = with_nearest_facts(death, request);
        failure.derivation = recorder.lemmas.fill_in((failure.derivation, 0)).0;
        failure
    };
    Explanation {
        failures: deaths.map(finish).collect(),
        conflict: is_empty.then(|| conflict::find(request)).flatten(),
        derivation,
        omitted,
        relations: recorder.tally.finish(steps),
        steps,
        deepest: recorder.deepest,
        culprit: recorder.culprit.filter(|_| matches!(&outcome, Outcome::Stopped(error) if !error.is_limit())),
        ..Explanation::new(question, outcome)
    }
}

fn with_nearest_facts(Death { mut failure, callee, .. }: Death, request: &Request) -> Failure {
    let facts = callee.filter(|body| body.is_fact_relation());
    if let (Some(relation), Some(db), Cause::NoAnswer { constraints }) = (facts, &request.db, &failure.cause)
        && let Some(cause) = nearest::no_fact(db, relation, &failure.goal.values, !constraints.is_empty(), request)
    {
        failure.cause = cause;
    }
    failure
}

impl Explanation {
    fn new(question: Question, outcome: Outcome) -> Self {
        Self {
            question,
            outcome,
            remark: None,
            suspects: Vec::new(),
            repeats_suspects: false,
            failures: Vec::new(),
            conflict: None,
            derivation: Vec::new(),
            omitted: 0,
            relations: Vec::new(),
            steps: 0,
            deepest: Default::default(),
            culprit: None,
        }
    }

    /// Sees whether the query, which has an answer, also ends.
    fn look_further(&mut self, request: &Request) {
        let further: Request = bounded(request);
        let mut run: Run = Run::start(&further, true);
        let mut before: Sample = Sample::take(&mut run, &further, MAX_ANSWERS);
        let mut count: u64 = before.answers.len() as u64;
        while let End::TooMany = before.end {
            let more: Sample = Sample::take(&mut run, &further, MAX_ANSWERS);
            (count, before.end) = (count + more.answers.len() as u64, more.end);
        }
        drop(run);
        let (answers, steps) = (counted(count, "answer"), counted(further.limits.max_steps, "step"));
        let (remark, endless) = match &before.end {
            End::Stopped(error) if error.is_limit() && error.kind() != ErrorKind::MemoryLimit => {
                (format!("After {answers}, the search was stopped: {}", clip(error, 2 * WIDTH)), None)
            }
            End::Stopped(error) => {
                let endless = error.is_limit().then(|| recursion::endless_call(request)).flatten();
                (format!("After {answers}, the search stops: {}", clip(error, 2 * WIDTH)), endless)
            }
            End::TooLong => {
                (format!("The search had not ended after {answers} and {steps}."), recursion::endless_call(request))
            }
            End::Complete | End::TooMany => return,
        };
        self.remark = Some(remark.replace('\n', " "));
        // A search that is only longer than this look needs no edit.
        let is_faulty: bool =
            endless.is_some() || !matches!(before.end, End::TooLong) || request.limits.max_steps <= STEPS;
        self.suspect(request, endless, is_faulty.then_some((&Aim::End, &before)));
    }

    /// Finds the suspects. The sample has what the query gives as it stands.
    fn suspect(&mut self, request: &Request, endless: Option<Suspect>, aim: Option<(&Aim, &Sample)>) {
        let unmatched = self.failures.iter().filter(|failure| matches!(failure.cause, Cause::NoFact { .. }));
        let values: Vec<&Term> = unmatched
            .flat_map(|failure| &failure.goal.values)
            .filter(|value| value.is_ground())
            .take(MAX_VALUES)
            .collect();
        let find = |(aim, before)| Repairs::find(&bounded(request), aim, before, self.facts(), &values);
        let repairs: Repairs = aim.map(find).unwrap_or_default();
        for Failure { goal, cause, .. } in &mut self.failures {
            if let Cause::NoFact { swapped, .. } = cause {
                swapped.take_if(|&mut arguments| !repairs.has_swap(goal.place, arguments));
            }
        }
        self.suspects = one_for_each_line(endless.into_iter().chain(repairs.suspects()));
        if self.suspects.is_empty() {
            let suspect = |Failure { goal, cause, .. }: &Failure| {
                let reason: String = reason(&mut Printer::default(), goal, cause);
                Suspect::new(goal.place, vec![format!("the search died here: {}", reason.trim_end_matches(':'))])
            };
            let culprit =
                self.culprit.iter().map(|(goal, _)| Suspect::new(goal.place, vec!["the error arose here".to_owned()]));
            let clues = self.conflict.iter().flat_map(|conflict| conflict.clues()).filter(|clue| clue.is_suspect());
            let clues =
                clues.map(|clue| Suspect::new(clue.goal.place, vec!["without it, there is an answer".to_owned()]));
            self.suspects =
                one_for_each_line(culprit.chain(clues).chain(self.failures.iter().take(FURTHEST).map(suspect)));
            self.repeats_suspects = true;
        }
    }

    /// The facts that the answer rests on, or that a failure does or nearly matches.
    fn facts(&self) -> Vec<Fact> {
        let nearest = self.failures.iter().flat_map(|failure| match &failure.cause {
            Cause::NoFact { nearest, .. } => &nearest[..],
            _ => &[],
        });
        let inferences = self.derivation.iter().chain(self.failures.iter().flat_map(Failure::derivation));
        nearest.chain(inferences.filter_map(|inference| inference.fact())).cloned().collect()
    }
}
