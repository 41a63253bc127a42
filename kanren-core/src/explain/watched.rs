//! A run with a [`Recorder`].

use super::blame::reached_the_end;
use super::context::Context;
use super::print::clip;
use super::recorder::{Purpose, Recorder};
use super::trace::Event;
use super::tree::{Kind, LABEL_WIDTH, SearchTree, Sketch};
use crate::constraints::Snapshot;
use crate::interpret::install;
use crate::query::{Request, Run};
use crate::search::{Search, Step};
use crate::tabling;
use crate::term::Error;

pub(super) struct Watched {
    run: Run,
    /// How many more answers are wanted, unless all are.
    wanted: Option<usize>,
}

impl Watched {
    pub(super) fn start(request: &Request, purpose: Purpose) -> Self {
        let run = Run::start_with(request, false, |search| {
            let recorder = Recorder::new(&mut search.machine, purpose, request);
            search.machine.extensions.put(Box::new(recorder));
            search.push(reached_the_end, []);
            install(search, Context::QUERY);
        });
        Self { run, wanted: request.at_most.filter(|_| purpose != Purpose::Explanation) }
    }

    /// The next answer. Events go to `callback` on the way.
    pub(super) fn next(&mut self, callback: &mut dyn FnMut(&Event)) -> Result<Option<Snapshot>, Error> {
        if self.wanted == Some(0) {
            return Ok(None);
        }
        let search = &mut *self.run.search;
        let mut step = std::mem::replace(&mut self.run.next_step, Step::Fail);
        loop {
            // The callback may take any time.
            search.machine.clock.limits.check_time()?;
            let reported = search.run(step);
            let recorder = Recorder::of(search);
            recorder.events.drain(..).for_each(|event| callback(&event));
            let Some(answer) = reported? else { return Ok(None) };
            let Some(resume) = recorder.resume.take() else {
                self.wanted = self.wanted.map(|count| count - 1);
                return self.run.snapshot(answer).map(Some);
            };
            step = tabling::resume(search, resume);
        }
    }

    /// Runs to the end, and gives each answer to `consume`.
    pub(super) fn drain(&mut self, mut consume: impl FnMut(&mut Search, Snapshot)) -> Result<(), Error> {
        while let Some(snapshot) = self.next(&mut |_| {})? {
            consume(&mut self.run.search, snapshot);
            self.run.search.machine.take_fault()?;
        }
        Ok(())
    }

    /// Runs until the tree is full.
    pub(super) fn draw(mut self, max_nodes: usize) -> SearchTree {
        let search = &mut self.run.search;
        let root = clip(format_args!("run!(|{}| ..)", Recorder::of(search).query.variables.join(", ")), LABEL_WIDTH);
        Recorder::of(search).sketch = Some(Sketch::new(&mut search.machine, root, max_nodes));
        let ended = self.drain(|search, snapshot| {
            let label = format!("✓ {}", clip(snapshot, LABEL_WIDTH));
            Recorder::with(search, |recorder, search| {
                recorder.sketch.as_mut().map(|sketch| sketch.add(&mut search.machine, Kind::Answer, label))
            });
        });
        let (recorder, mut search) = self.finish();
        recorder.sketch.expect("the tree was started").finish(&mut search, ended.err())
    }

    pub(super) fn finish(mut self) -> (Recorder, Box<Search>) {
        (*self.run.search.machine.extensions.take().expect("the run is watched"), self.run.search)
    }
}
