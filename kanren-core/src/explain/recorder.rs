//! What is kept of a run that is being watched.

use rustc_hash::FxHashMap;

use super::call::{Call, CallSite};
use super::clash::Posted;
use super::derivation::Proof;
use super::failure::{Calls, Deaths};
use super::instance::{Instance, Place};
use super::lemma::Lemmas;
use super::profile::Tally;
use super::trace::Event;
use super::tree::Sketch;
use super::view::Viewer;
use crate::machine::{Extension, Heap, Machine, Object, Root};
use crate::query::Request;
use crate::search::{Body, Search, Step};
use crate::term::Site;

/// What an event is taken to weigh, with its terms.
const EVENT_BYTES: usize = 512;

/// What a run is watched for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Explanation,
    Trace,
    Profile,
    Tree,
}

impl Purpose {
    /// Whether the answers and failures of every call are wanted.
    pub(super) fn follows_calls(self) -> bool {
        matches!(self, Self::Trace | Self::Profile)
    }
}

pub(super) struct Recorder {
    pub(super) purpose: Purpose,
    /// Whether derivations have `==`, `!=` and the like.
    pub(super) keeps_tests: bool,
    pub(super) query: &'static Site,
    pub(super) tally: Tally,
    pub(super) deaths: Deaths,
    pub(super) posted: Posted,
    pub(super) proof: Proof,
    pub(super) lemmas: Lemmas,
    /// A chain of calls that is at least half as long as the longest.
    pub(super) deepest: Calls,
    /// The first goal whose Rust code raised an error, and the calls that led to it.
    pub(super) culprit: Option<(Instance, Calls)>,
    pub(super) sketch: Option<Sketch>,
    /// The events that the callback has not had yet.
    pub(super) events: Vec<Event>,
    /// How to go on once it has.
    pub(super) resume: Option<Step>,
    /// By the addresses of the name, the goal's text and the body, and the goal's line.
    call_sites: FxHashMap<[usize; 4], Object>,
}

impl Extension for Recorder {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.posted, visitor);
        Root::visit(&mut self.proof, visitor);
        if let Some(sketch) = &mut self.sketch {
            Root::visit(&mut sketch.tip, visitor);
            Root::visit(&mut sketch.choice, visitor);
        }
    }

    fn bytes(&self) -> usize {
        self.events.len() * EVENT_BYTES
    }
}

impl Recorder {
    pub(super) fn new(machine: &mut Machine, purpose: Purpose, request: &Request) -> Self {
        Self {
            purpose,
            keeps_tests: request.wanted.is_some(),
            query: request.site,
            tally: Tally::default(),
            deaths: Deaths::default(),
            posted: Posted::new(machine),
            proof: Proof::new(machine),
            lemmas: Lemmas::default(),
            deepest: Calls::default(),
            culprit: None,
            sketch: None,
            events: Vec::new(),
            resume: None,
            call_sites: FxHashMap::default(),
        }
    }

    pub(super) fn of(search: &mut Search) -> &mut Self {
        search.machine.extensions.get().expect("the run is watched")
    }

    /// Whether the current step may go on. A trace and a tree keep the order of the plain search, at O(depth) a call.
    pub(super) fn is_due(search: &mut Search) -> bool {
        matches!(Self::of(search).purpose, Purpose::Explanation | Purpose::Profile) || search.turn().is_some()
    }

    /// Lends the run's recorder beside the search.
    pub(super) fn with<T>(search: &mut Search, work: impl FnOnce(&mut Self, &mut Search) -> T) -> T {
        let mut recorder = search.machine.extensions.take::<Self>().expect("the run is watched");
        let result = work(&mut recorder, search);
        search.machine.extensions.put(recorder);
        result
    }

    /// The [`CallSite`] at `place`. `is_own` says that `body` is that of the relation `name`.
    pub(super) fn call_site(&mut self, name: &'static str, place: Place, body: &'static Body, is_own: bool) -> Object {
        let key =
            [name.as_ptr().addr(), place.text.as_ptr().addr(), std::ptr::from_ref(body).addr(), place.line as usize];
        let make = || Object::new(CallSite { name, place, body, relation: self.tally.row(name, body, is_own) });
        self.call_sites.entry(key).or_insert_with(make).clone()
    }

    /// Ends a step with `step`, after the callback has had any events. Those of a table's work wait for its caller.
    pub(super) fn deliver_then(search: &mut Search, step: Step) -> Step {
        if search.machine.has_fault() || Self::of(search).events.is_empty() || search.machine.extensions.hold_search() {
            return step;
        }
        Self::of(search).resume = Some(step);
        Step::Report
    }
}

impl Calls {
    /// The chain that ends in `innermost`.
    pub(super) fn of(heap: &Heap, viewer: &mut Viewer, innermost: Option<Call>) -> Self {
        innermost.map_or_else(Self::default, |call| Self {
            kept: call.chain(heap).map(|call| call.instance(heap, viewer)).collect(),
            depths: call.chain(heap).map(|call| call.depth(heap)).collect(),
        })
    }
}
