//! The one way in which an explanation runs its query.
//!
//! All the runs share a timeout and a [`Journal`]. The first runs the query as it is written, and records what its
//! effectful code gives. Then the journal is sealed, and each later run is a *trial*, which can only replay that.

use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::constraints::Reified;
use crate::explain::watch::meet;
use crate::query::{Request, Run, Tuning, Wanted};
use crate::search::{Journal, Search};
use crate::tabling::stay_top_down;
use crate::term::{Error, ErrorKind, Term};

/// The most steps that are taken to see what answers the query has, and whether it ends.
pub(crate) const MAX_STEPS: u64 = 1_000_000;
/// The most answers of a sample.
pub(crate) const MAX_ANSWERS: usize = 128;
/// What it costs to start a run, in steps.
const START_COST: u64 = 300;
/// Code without effects may still panic on an edit's values. Each panic prints its message, so few are put up with.
const MAX_PANICS: usize = 8;

pub(crate) struct Runner {
    /// The query, with its timeout started.
    pub(crate) request: Request,
    pub(crate) journal: Journal,
    /// Whether a run has called a relation with *data*: facts that are not written as literals.
    pub(crate) has_read_data: bool,
    /// The cost of the runs so far, in compiled steps.
    pub(super) spent: u64,
    panics: usize,
}

/// The first answers of a run.
pub(crate) struct Sample {
    pub(crate) answers: Vec<Reified>,
    pub(crate) end: Ending,
    pub(crate) steps: u64,
}

/// Why a sample has no more answers.
pub(crate) enum Ending {
    /// The query has no more, or asks for no more.
    Complete,
    /// As many answers as were asked for have been taken, and there may be more.
    TooMany,
    /// The run has used up its steps.
    TooLong,
    /// The run came to effectful code with new inputs, or to a panic.
    Undecided,
    Stopped(Error),
}

impl Runner {
    pub(crate) fn new(request: &Request) -> Self {
        let request: Request = Request { limits: request.limits.started(), ..request.clone() };
        let journal: Journal = Journal::new(request.limits.max_memory / 8);
        Self { request, journal, has_read_data: false, spent: 0, panics: 0 }
    }

    /// The query, narrowed to the answer that is `wanted`.
    pub(crate) fn focused(&self, wanted: Option<&Wanted>) -> Request {
        Request { wanted: wanted.cloned(), ..self.request.clone() }
    }

    /// Gives a new search the journal, and has it note which fact relations it calls. Follow the run with
    /// [`note_reads`](Self::note_reads).
    pub(crate) fn attach(&self, search: &mut Search) {
        search.use_journal(&self.journal);
        // The machine notes these only once it has been asked for them.
        search.machine.take_facts_read(|_| {});
    }

    pub(crate) fn note_reads(&mut self, run: &mut Run) {
        let has_data = |relation| self.request.db.as_ref().is_some_and(|db| db.has_data(relation));
        run.search.machine.take_facts_read(|relation| self.has_read_data |= has_data(relation));
    }

    /// Starts a run of at most `steps`. `prepare` gets the search just before it enters the goal.
    pub(crate) fn start(&self, mut request: Request, steps: u64, prepare: impl FnOnce(&mut Search)) -> Run {
        (request.limits.max_steps, request.tuning) = (steps.min(request.limits.max_steps), Tuning::default());
        Run::start_with(&request, false, |search| {
            self.attach(search);
            // A bottom-up model would pass by the interpreter, which edits goals or has to see them.
            stay_top_down(search);
            prepare(search);
        })
    }

    /// The next answers of `run`, up to `count`. This charges the run's steps to `spent`.
    pub(crate) fn sample(&mut self, run: &mut Run, count: usize) -> Sample {
        let mut answers: Vec<Reified> = Vec::new();
        let end: Ending = loop {
            if answers.len() == count {
                break Ending::TooMany;
            }
            // A panic in the query as it is written is the caller's to see.
            let next =
                if self.journal.is_sealed() { catch_unwind(AssertUnwindSafe(|| run.next())) } else { Ok(run.next()) };
            self.panics += usize::from(next.is_err());
            match next {
                Ok(Ok(Some(answer))) => answers.push(answer),
                Ok(Ok(None)) => break Ending::Complete,
                Ok(Err(error)) if error.kind() == ErrorKind::StepLimit => break Ending::TooLong,
                Ok(Err(error)) if !self.journal.take_undecided() => break Ending::Stopped(error),
                _ => break Ending::Undecided,
            }
        };
        self.note_reads(run);
        let steps: u64 = run.search.machine.clock.now();
        self.spent += START_COST + steps;
        Sample { answers, end, steps }
    }

    /// As [`sample`](Self::sample), from the start of a run, and with no more answers than the query asks for.
    pub(crate) fn first_answers(&mut self, run: &mut Run, count: usize) -> Sample {
        let sample: Sample = self.sample(run, count.min(self.request.at_most.unwrap_or(count)));
        if self.request.at_most == Some(sample.answers.len()) {
            Sample { end: Ending::Complete, ..sample }
        } else {
            sample
        }
    }

    /// Whether trials must stop, if their budget ends when `limit` is spent.
    pub(super) fn is_spent(&self, limit: u64) -> bool {
        self.spent >= limit || self.panics >= MAX_PANICS || self.request.limits.check_time().is_err()
    }
}

impl Sample {
    pub(crate) fn is_complete(&self) -> bool {
        matches!(self.end, Ending::Complete)
    }

    /// How many answers are `term`, up to the names of variables.
    pub(crate) fn count(&self, term: &Term) -> usize {
        self.answers.iter().filter(|answer| answer.term == *term).count()
    }

    /// The answer that is `term`, or else the first that unifies with it.
    pub(crate) fn fitting(&self, term: &Term) -> Option<&Reified> {
        let wanted: Reified = Reified { term: term.clone(), constraints: Vec::new(), bytes: 0 };
        let unifies =
            |answer: &&Reified| !(term.is_ground() && answer.term.is_ground()) && meet(answer, &wanted).is_some();
        self.answers.iter().find(|answer| answer.term == *term).or_else(|| self.answers.iter().find(unifies))
    }
}
