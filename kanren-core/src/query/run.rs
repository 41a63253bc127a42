//! Setting a search up and taking answers from it.

use super::Tuning;
use super::columns::Values;
use crate::constraints::{self, Snapshot};
use crate::facts::{Db, RunDb};
use crate::fd::{Unfinished, leftovers};
use crate::interpret::{self, Unobserved};
use crate::machine::{Key, Limits, Machine, Word};
use crate::search::{Goal, Pace, Search, Step};
use crate::term::{Error, Site};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Strategy {
    Interleaved,
    DepthFirst,
}

/// All that a query says, apart from the type of its answers.
#[derive(Clone)]
pub(crate) struct Request {
    /// Names the query's variables.
    pub(crate) site: &'static Site,
    pub(crate) goal: Goal,
    pub(crate) at_most: Option<usize>,
    pub(crate) db: Option<Db>,
    pub(crate) strategy: Strategy,
    #[cfg(feature = "parallel")]
    pub(crate) parallel: bool,
    pub(crate) limits: Limits,
    pub(crate) tuning: Tuning,
}

impl Request {
    pub(crate) fn new(site: &'static Site, at_most: Option<usize>, goal: Goal) -> Self {
        Self {
            site,
            goal,
            at_most,
            db: None,
            strategy: Strategy::Interleaved,
            #[cfg(feature = "parallel")]
            parallel: false,
            limits: Limits::default(),
            tuning: Tuning::default(),
        }
    }
}

pub(crate) struct Run {
    pub(crate) search: Box<Search>,
    pub(crate) next_step: Step,
}

impl Run {
    /// `exhaustive` says that every answer will be asked for.
    pub(crate) fn start(request: &Request, exhaustive: bool) -> Self {
        Self::start_with(request, exhaustive, |search| {
            if request.tuning.interpreted {
                interpret::install(search, Unobserved);
            }
        })
    }

    /// As [`start`](Self::start). `prepare` gets the search just before it enters the goal.
    pub(crate) fn start_with(request: &Request, exhaustive: bool, prepare: impl FnOnce(&mut Search)) -> Self {
        let pace = match (request.strategy, request.tuning.run_ahead) {
            (Strategy::DepthFirst, _) => Pace::DEPTH_FIRST,
            (Strategy::Interleaved, Some(allowance)) => Pace::fixed(allowance),
            (Strategy::Interleaved, None) => Pace::interleaved(exhaustive, &request.limits),
        };
        let machine = Machine::new(request.limits.started(), constraints::wake);
        let mut search = Box::new(Search::new(machine, pace, request.tuning.collect_every_step));
        if let Some(db) = &request.db {
            search.put_extension(Box::new(RunDb(db.clone())));
        }

        let count = request.site.variables.len();
        let mut answer = Word::NIL;
        for at in 0..count {
            answer = search.var();
            search.set_arg(at, answer);
        }
        if count != 1 {
            search.set_arg_count(count);
            let variables = search.all_fields(search.all_args()).to_vec();
            answer = search.compound_of(Key::tuple(count), &variables);
        }
        search.push(finish, [answer]);
        prepare(&mut search);
        let next_step = search.enter_after(&request.goal, count);
        Self { search, next_step }
    }

    pub(crate) fn next(&mut self) -> Result<Option<Snapshot>, Error> {
        self.next_word()?.map_or(Ok(None), |answer| self.snapshot(answer))
    }

    /// As [`next`](Self::next), for a query with `count` variables.
    #[inline]
    pub(super) fn next_values(&mut self, count: usize) -> Result<Option<Values>, Error> {
        let Some(answer) = self.next_word()? else { return Ok(None) };
        match Values::flat(&self.search, answer, count).filter(|_| !leftovers::shows_all(&self.search)) {
            None => Ok(self.snapshot(answer)?.map(Values::Whole)),
            flat => Ok(flat),
        }
    }

    #[inline]
    fn next_word(&mut self) -> Result<Option<Word>, Error> {
        self.search.limits.check_time()?;
        let found = self.search.run(std::mem::replace(&mut self.next_step, Step::Fail));
        found.map_err(|error| Unfinished::of(&mut self.search).add_best(error))
    }

    fn snapshot(&mut self, answer: Word) -> Result<Option<Snapshot>, Error> {
        let snapshot = Snapshot::take(&mut self.search, answer);
        self.search.fault.take().map_or(Ok(snapshot), Err)
    }
}

/// The last frame of a query.
fn finish(search: &mut Search) -> Step {
    if !constraints::has_loose_ends(search) {
        return report(search);
    }
    let [answer] = search.args();
    search.push(report, [answer]);
    search.jump(|search| constraints::conclude_query(search, search.args()), [answer])
}

fn report(search: &mut Search) -> Step {
    if search.has_turn() { Step::Report } else { Step::AwaitTurn }
}
