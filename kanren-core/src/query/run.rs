//! Setting a search up and taking answers from it.

use std::sync::Arc;

use super::columns::Values;
use super::{Seen, Tuning};
use crate::constraints::{self, PassedOver, Reified};
use crate::facts::{Db, RunDb};
use crate::fd::Unfinished;
use crate::interpret::{self, Unobserved};
use crate::machine::{Limits, Machine, Word};
use crate::search::{Contexts, Goal, Pace, Search, Step, Turn};
use crate::tabling::Tables;
use crate::term::{Error, Site, Term};

#[derive(Clone, Copy)]
pub(crate) enum Strategy {
    Interleaved,
    DepthFirst,
    /// Interleaved, with the goals in an order of the engine's choosing. The function sets a search up for that.
    AnyOrder(fn(&mut Search)),
}

impl Strategy {
    /// What kept tables know the strategy by.
    fn number(self) -> u8 {
        match self {
            Self::Interleaved => 0,
            Self::DepthFirst => 1,
            Self::AnyOrder(_) => 2,
        }
    }
}

/// All that a query says, apart from the type of its answers.
#[derive(Clone)]
pub(crate) struct Request {
    /// Names the query's variables.
    pub(crate) site: &'static Site,
    pub(crate) goal: Goal,
    pub(crate) at_most: Option<usize>,
    pub(crate) is_distinct: bool,
    /// `Db` and `Tables` are `Arc`s inside. The second `Arc` spares each run a write to a count that all threads share.
    pub(crate) db: Option<Arc<Db>>,
    pub(crate) tables: Option<Arc<Tables>>,
    pub(crate) contexts: Contexts,
    pub(crate) strategy: Strategy,
    #[cfg(feature = "parallel")]
    pub(crate) parallel: bool,
    pub(crate) limits: Limits,
    pub(crate) tuning: Tuning,
    /// Whether an answer must hold for sure, since it cannot show what it rests on.
    pub(crate) needs_proof: bool,
    /// Set by explanations that ask about one answer. The run then gives no other.
    pub(crate) wanted: Option<Wanted>,
    /// Whether an explanation may show facts that are not program text.
    pub(crate) shows_data: bool,
}

#[derive(Clone)]
pub(crate) struct Wanted {
    pub(crate) term: Term,
    /// Whether the query's variables get their values before its goal runs. If not, each answer is compared.
    pub(crate) is_given: bool,
}

impl Wanted {
    /// Makes the query's `answer` unify with the term: now, or else in a frame that runs after the goal.
    #[cold]
    fn impose(&self, search: &mut Search, answer: Word) {
        let Some(term) = search.machine.import(&self.term) else { return };
        if !(self.is_given && search.machine.unify(answer, term)) {
            let compare = |search: &mut Search| {
                let [answer, term] = search.args();
                Step::when(search.machine.unify(answer, term))
            };
            search.push(compare, [answer, term]);
        }
    }
}

impl Request {
    pub(super) fn new(site: &'static Site, at_most: Option<usize>, goal: Goal, needs_proof: bool) -> Self {
        Self {
            site,
            goal,
            at_most,
            is_distinct: false,
            db: None,
            tables: None,
            contexts: Contexts::NONE,
            strategy: Strategy::Interleaved,
            #[cfg(feature = "parallel")]
            parallel: false,
            limits: Limits::default(),
            tuning: Tuning::default(),
            needs_proof,
            wanted: None,
            shows_data: false,
        }
    }
}

/// A search that has been started, on one thread.
pub(crate) struct Run {
    pub(crate) search: Box<Search>,
    /// Where the search goes on: the goal at first, and after an answer, `Step::Fail`.
    pub(crate) next_step: Step,
    /// The answers so far, if the query is distinct.
    seen: Option<Box<Seen>>,
}

impl Run {
    /// `wants_all` says that every answer will be asked for.
    pub(crate) fn start(request: &Request, wants_all: bool) -> Self {
        Self::start_with(request, wants_all, |search| {
            // Explanations, by `start_with`, get no kept tables: they must see tables filled, and may omit goals.
            if let Some(tables) = &request.tables {
                tables.install(&mut search.machine, request.db.as_ref(), request.strategy.number());
            }
            if request.tuning.interpreted {
                interpret::install(search, Unobserved);
            }
        })
    }

    /// As [`start`](Self::start). `prepare` gets the search just before it enters the goal.
    pub(crate) fn start_with(request: &Request, wants_all: bool, prepare: impl FnOnce(&mut Search)) -> Self {
        let (mut search, variables) = Self::set_up(request, wants_all);
        prepare(&mut search);
        if let Strategy::AnyOrder(install) = request.strategy {
            install(&mut search);
        }
        let next_step = search.enter_with(&request.goal, &variables);
        Self { search, next_step, seen: Seen::of(request) }
    }

    /// A search whose last frame reports an answer, and the query's variables. Not generic, so it is compiled once.
    fn set_up(request: &Request, wants_all: bool) -> (Box<Search>, Vec<Word>) {
        let pace = match (request.strategy, request.tuning.run_ahead) {
            (Strategy::DepthFirst, _) => Pace::DEPTH_FIRST,
            (_, Some(steps)) => Pace::fixed(steps),
            (_, None) => Pace::interleaved(wants_all, &request.limits),
        };
        let machine = Machine::new(request.limits.started(), constraints::WATCHERS);
        let mut search = Box::new(Search::new(machine, pace, request.tuning.collect_every_step));
        if let Some(db) = &request.db {
            search.machine.extensions.put(RunDb::new(db));
        }
        search.contexts.values = request.contexts.clone();

        let variables: Vec<Word> = request.site.variables.iter().map(|_| search.machine.var()).collect();
        let answer = if let [only] = variables[..] { only } else { search.machine.tuple_of(&variables) };
        search.push(if request.needs_proof { finish::<true> } else { finish::<false> }, [answer]);
        if let Some(wanted) = &request.wanted {
            wanted.impose(&mut search, answer);
        }
        (search, variables)
    }

    pub(crate) fn next(&mut self) -> Result<Option<Reified>, Error> {
        while let Some(answer) = self.next_word()? {
            let answer: Reified = self.reified(answer)?;
            if self.is_new(&answer)? {
                return Ok(Some(answer));
            }
        }
        Ok(None)
    }

    /// `false` if the query is distinct and has given `answer` before. A distinct query remembers the answer.
    pub(crate) fn is_new(&mut self, answer: &Reified) -> Result<bool, Error> {
        self.seen.as_mut().map_or(Ok(true), |seen| seen.insert(answer, &self.search.machine.clock.limits))
    }

    /// As [`next`](Self::next), for a query with `count` variables. It does not leave repeats out.
    pub(super) fn next_values(&mut self, count: usize) -> Result<Option<Values>, Error> {
        let Some(answer) = self.next_word()? else { return Ok(None) };
        let machine = &self.search.machine;
        // An open constraint in the store, such as a waiting call, may show even in a ground answer.
        if let Some(values) = Values::atoms(machine, answer, count)
            && (!machine.has_loose_ends() || machine.open_links().next().is_none())
        {
            return Ok(Some(values));
        }
        Ok(Some(Values::Reified(self.reified(answer)?)))
    }

    /// Runs on to the next answer, which is still in the heap. The end is an error if an undefined answer was left out.
    fn next_word(&mut self) -> Result<Option<Word>, Error> {
        self.search.machine.clock.limits.check_time().map_err(|error| self.search.locate(error))?;
        match self.search.run(std::mem::replace(&mut self.next_step, Step::Fail)) {
            Ok(None) => PassedOver::end(self.search.machine.extensions.peek()),
            Err(error) => Err(Unfinished::of(&mut self.search.machine).add_best(self.search.locate(error))),
            answer => answer,
        }
    }

    /// Copies the current branch's `answer` out of the heap, with its constraints.
    pub(crate) fn reified(&mut self, answer: Word) -> Result<Reified, Error> {
        let machine = &mut self.search.machine;
        let copied = Reified::take_answer(machine, answer)
            .ok_or_else(|| machine.take_fault().expect_err("only an error stops a copy"));
        copied.map_err(|error| self.search.locate(error))
    }
}

/// The last frame of a query: reifies the answer if the branch has used its constraint store, and reports it.
fn finish<const NEEDS_PROOF: bool>(search: &mut Search) -> Step {
    if !search.machine.has_loose_ends() {
        return report(search);
    }
    let [answer] = search.args();
    search.push(report, [answer]);
    let reify = |search: &mut Search| match NEEDS_PROOF {
        true => constraints::reify_proof(search, search.args()),
        false => constraints::reify_for_query(search, search.args()),
    };
    search.jump(reify, [answer])
}

fn report(search: &mut Search) -> Step {
    search.turn().map_or(Step::AwaitTurn, Turn::report)
}
