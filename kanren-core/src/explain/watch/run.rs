//! Starting a watched run, and driving it for [`Query::trace`](crate::Query::trace), `profile` and `search_tree`. Each
//! has its own listener, which hears what the run does.

use super::context::Context;
use super::recorder::{Recorder, RunListener};
use super::trace::{Event, Tracer};
use super::tree::{SearchTree, TreeBuilder};
use crate::constraints::{PassedOver, Reified};
use crate::explain::report::{Instance, Profile};
use crate::interpret::install;
use crate::machine::Extension;
use crate::query::{Request, Run};
use crate::search::{Search, Step};
use crate::tabling;
use crate::term::Error;

/// Starts a run of `request` under the listener that `listen` gives.
pub(super) fn start<L: RunListener>(request: &Request, listen: impl FnOnce(&mut Search) -> L) -> Run {
    Run::start_with(request, false, |search| {
        let listener: Box<L> = Box::new(listen(search));
        let recorder = Recorder::new(&mut search.machine, listener, Instance::of_query(request.site).location);
        search.machine.extensions.put(Box::new(recorder));
        install(search, Context::QUERY);
    })
}

/// Gives each answer of the query to `consume`.
fn drain(run: &mut Run, request: &Request, mut consume: impl FnMut(&mut Search, Reified)) -> Result<(), Error> {
    for _ in 0..request.at_most.unwrap_or(usize::MAX) {
        let Some(answer) = run.next()? else { break };
        consume(&mut run.search, answer);
        // A search tree that is full raises an error to stop the run.
        run.search.machine.take_fault()?;
    }
    Ok(())
}

/// The answers of the query. Events go to `callback` on the way: the search pauses when the listener has some, so this
/// drives the search itself, in place of [`Run::next`].
pub(crate) fn trace(
    request: &Request,
    mut callback: impl FnMut(&Event),
) -> impl Iterator<Item = Result<Reified, Error>> {
    let mut run: Run = start(request, |_| Tracer::default());
    let mut next = move || loop {
        let search: &mut Search = &mut run.search;
        // The callback may take any time.
        search.machine.clock.limits.check_time()?;
        let reported = search.run(std::mem::replace(&mut run.next_step, Step::Fail));
        let events: Vec<Event> =
            Recorder::with_listener(search, |tracer: &mut Tracer, _| std::mem::take(&mut tracer.events));
        events.iter().for_each(&mut callback);
        // The search has ended.
        let Some(answer) = reported? else { return PassedOver::end(search.machine.extensions.peek()) };
        // The search has only paused, and has no answer.
        if let Some(resume) = Recorder::of(search).resume.take() {
            run.next_step = tabling::resume(search, resume);
            continue;
        }
        let answer: Reified = run.reified(answer)?;
        if run.is_new(&answer)? {
            return Ok(Some(answer));
        }
    };
    std::iter::from_fn(move || next().transpose()).take(request.at_most.unwrap_or(usize::MAX))
}

/// The listener of a profile, for which the tally has all that it needs.
struct Profiler;

impl Extension for Profiler {}

impl RunListener for Profiler {
    fn blames(&self) -> bool {
        false
    }
}

pub(crate) fn profile(request: &Request) -> Profile {
    let (mut run, mut answers) = (start(request, |_| Profiler), 0);
    let error: Option<Error> = drain(&mut run, request, |_, _| answers += 1).err();
    let steps: u64 = run.search.machine.clock.now();
    Profile { relations: Recorder::of(&mut run.search).tally.ranked(steps), steps, answers, error }
}

pub(crate) fn search_tree(request: &Request, max_nodes: usize) -> SearchTree {
    let mut run: Run = start(request, |search| TreeBuilder::new(&mut search.machine, request.site, max_nodes));
    let ended = drain(&mut run, request, |search, answer| {
        Recorder::with_listener(search, |builder: &mut TreeBuilder, search| {
            builder.add_answer(&mut search.machine, answer)
        });
    });
    TreeBuilder::finish(&mut run.search, ended.err())
}
