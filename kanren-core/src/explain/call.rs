//! The chain of calls that leads to a goal. It lives in the heap, so it goes when its branches do.

use super::instance::{Instance, Place, Shape, parts};
use super::view::Viewer;
use crate::interpret::Env;
use crate::machine::{Field, Handle, Heap, Object, Ref, Word, record, tag};
use crate::search::outline::Source;
use crate::search::{Body, Search};

/// A chain keeps this many of its outermost calls, and up to about as many of its innermost.
const KEPT: u64 = 24;

record! {
    pub(super) struct Call(Ref<Called>)

    struct Called {
        site: Handle<CallSite>,
        /// A tuple.
        args: Word,
        /// One for a call in the query itself.
        depth: u64,
        outer: Option<Call>,
    }

    /// A goal that can be shown later, with the values that it has by then. It is a [`Call`], unless it is labelled as
    /// [`WRITTEN`].
    pub(super) struct Mention(Ref<Written>)

    struct Written {
        source: Handle<Source>,
        env: Env,
    }
}

const WRITTEN: u32 = 1;

/// What stays the same between the calls that one goal makes of one relation.
pub(super) struct CallSite {
    pub(super) name: &'static str,
    pub(super) place: Place,
    pub(super) body: &'static Body,
    /// The relation's row in the profile.
    pub(super) relation: usize,
}

impl Call {
    pub(super) fn new(heap: &mut Heap, site: Object, args: Word, caller: Option<Self>) -> Self {
        let depth = caller.map_or(1, |caller| caller.depth(heap) + 1);
        let outer = caller.map(|caller| if depth.is_multiple_of(KEPT) { caller.shortened(heap) } else { caller });
        let site = Handle::from_word(heap.keep(site));
        Self(heap.add(Called { site, args, depth, outer }))
    }

    /// The same call, with only the outermost calls around it.
    fn shortened(self, heap: &mut Heap) -> Self {
        let outer = self.chain(heap).skip(1).find(|call| call.depth(heap) <= KEPT);
        Self(heap.add(Called { outer, ..heap.read(self.0) }))
    }

    /// The same call on other arguments.
    pub(super) fn with_args(self, heap: &mut Heap, args: Word) -> Self {
        Self(heap.add(Called { args, ..heap.read(self.0) }))
    }

    pub(super) fn site(self, heap: &Heap) -> &CallSite {
        heap.read(self.0).site.get(heap)
    }

    pub(super) fn args(self, heap: &Heap) -> Word {
        heap.read(self.0).args
    }

    pub(super) fn depth(self, heap: &Heap) -> u64 {
        heap.read(self.0).depth
    }

    /// This call and those around it, innermost first. The middle of a long chain is missing.
    pub(super) fn chain(self, heap: &Heap) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |call| heap.read(call.0).outer)
    }

    pub(super) fn instance(self, heap: &Heap, viewer: &mut Viewer) -> Instance {
        let site = self.site(heap);
        Instance::new(heap, viewer, site.place, Shape::Call(site.name), heap.all_fields(self.args(heap)))
    }
}

impl Mention {
    pub(super) fn new(heap: &mut Heap, source: &'static Source, env: Env) -> Self {
        let source = Handle::of_static(heap, source);
        Self(heap.add_labelled(WRITTEN, Written { source, env }, []))
    }

    pub(super) fn as_call(self) -> Option<Call> {
        (self.0.label() != WRITTEN).then(|| Call(self.0.cast()))
    }

    fn as_goal(self, heap: &Heap) -> (&'static Source, Env) {
        let Written { source, env } = heap.read(self.0);
        (source.as_static(heap), env)
    }

    /// The body that it calls, if it is a call.
    pub(super) fn callee(self, heap: &Heap) -> Option<&'static Body> {
        self.as_call().map(|call| call.site(heap).body)
    }

    pub(super) fn place(self, heap: &Heap) -> Place {
        self.as_call().map_or_else(|| self.as_goal(heap).0.into(), |call| call.site(heap).place)
    }

    pub(super) fn words(self, search: &mut Search) -> Vec<Word> {
        if let Some(call) = self.as_call() {
            return search.machine.all_fields(call.args(&search.machine)).to_vec();
        }
        let (source, env) = self.as_goal(&search.machine);
        parts(search, source, env).1
    }

    pub(super) fn instance(self, search: &mut Search, viewer: &mut Viewer) -> Instance {
        if let Some(call) = self.as_call() {
            return call.instance(&search.machine, viewer);
        }
        let (source, env) = self.as_goal(&search.machine);
        Instance::of(search, viewer, source, env)
    }
}

impl From<Call> for Mention {
    fn from(call: Call) -> Self {
        Self(call.0.cast())
    }
}

pub(super) fn is_tabled(body: &Body) -> bool {
    body.outline.is_some_and(|outline| outline.is_tabled)
}

/// The arguments of a goal that Rust code made. Its captures that are not terms are none.
pub(super) fn terms_among(heap: &Heap, captures: Word) -> Vec<Word> {
    heap.all_fields(captures).iter().copied().filter(|word| word.tag() != tag::OBJECT).collect()
}
