//! References to running goals, and the call stack, for explanations and traces to print.
//!
//! An `Activation` is one call with a link to its caller, and a `GoalRef` is either a call or any other goal that the
//! user wrote. Both are heap records that point at the goal's terms. So nothing is copied until a goal is shown, and
//! the collector frees them with their branch.

use super::view::{Viewer, values_of};
use crate::explain::report::{CallChain, Instance, Location, Notation};
use crate::interpret::Env;
use crate::machine::{Field, Handle, Heap, Object, Ref, Word, record, tag};
use crate::search::ir::{Form, GoalIr, Local, Source};
use crate::search::{Body, Search};

/// A call stack keeps this many of its outermost calls, and up to about as many of its innermost.
const KEPT: u64 = 24;

record! {
    /// One call of a relation or function.
    pub(crate) struct Activation(Ref<Called>)

    struct Called {
        site: Handle<CallSite>,
        /// A tuple.
        args: Word,
        /// The depth in the call stack, which is 1 for a call in the query itself.
        depth: u64,
        outer: Option<Activation>,
    }

    /// Any goal. It is shown with the bindings that hold when it is viewed. Unless labelled [`WRITTEN`], the record is
    /// an [`Activation`].
    pub(crate) struct GoalRef(Ref<Written>)

    struct Written {
        source: Handle<Source>,
        env: Env,
    }
}

/// The label on a pointer to a [`Written`].
const WRITTEN: u32 = 1;

/// What stays the same between the calls that one goal makes of one relation.
pub(crate) struct CallSite {
    pub(crate) name: &'static str,
    pub(crate) location: Location,
    pub(crate) body: &'static Body,
    /// The relation's row in the run's tally.
    pub(crate) row: usize,
    /// Whether the relation is a rule of a grammar, whose last two arguments are its tokens and what it leaves of them.
    pub(crate) is_rule: bool,
}

impl Activation {
    /// A call on the tuple `args`. `site` holds a [`CallSite`]. Every [`KEPT`] levels the middle of the stack is
    /// dropped, so that a deep recursion does not keep all its arguments alive.
    pub(crate) fn new(heap: &mut Heap, site: Object, args: Word, caller: Option<Self>) -> Self {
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
    pub(crate) fn with_args(self, heap: &mut Heap, args: Word) -> Self {
        Self(heap.add(Called { args, ..heap.read(self.0) }))
    }

    pub(crate) fn site(self, heap: &Heap) -> &CallSite {
        heap.read(self.0).site.get(heap)
    }

    pub(crate) fn args(self, heap: &Heap) -> Word {
        heap.read(self.0).args
    }

    pub(crate) fn depth(self, heap: &Heap) -> u64 {
        heap.read(self.0).depth
    }

    /// This call and those around it, innermost first. The middle of a long chain is missing.
    pub(crate) fn chain(self, heap: &Heap) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |call| heap.read(call.0).outer)
    }

    pub(crate) fn instance(self, heap: &Heap, viewer: &mut Viewer) -> Instance {
        let site = self.site(heap);
        viewer.instance(heap, site.location, Notation::Call(site.name), heap.all_fields(self.args(heap)))
    }
}

impl GoalRef {
    pub(crate) fn new(heap: &mut Heap, source: &'static Source, env: Env) -> Self {
        let source = Handle::of_static(heap, source);
        Self(heap.add_labelled(WRITTEN, Written { source, env }, []))
    }

    pub(crate) fn as_call(self) -> Option<Activation> {
        (self.0.label() != WRITTEN).then(|| Activation(self.0.cast()))
    }

    fn as_goal(self, heap: &Heap) -> (&'static Source, Env) {
        let Written { source, env } = heap.read(self.0);
        (source.as_static(heap), env)
    }

    /// The body that the goal calls, if it is a call.
    pub(crate) fn callee(self, heap: &Heap) -> Option<&'static Body> {
        self.as_call().map(|call| call.site(heap).body)
    }

    pub(crate) fn location(self, heap: &Heap) -> Location {
        if let Some(call) = self.as_call() {
            return call.site(heap).location;
        }
        let (source, _) = self.as_goal(heap);
        source.into()
    }

    /// The terms to show of the goal: a call's arguments, a comparison's sides, or the variables that it names.
    pub(crate) fn words(self, search: &mut Search) -> Vec<Word> {
        if let Some(call) = self.as_call() {
            return search.machine.all_fields(call.args(&search.machine)).to_vec();
        }
        let (source, env) = self.as_goal(&search.machine);
        let (_, words) = values_of(search, source, env);
        words
    }

    /// The goal's [`words`](Self::words), and the variables that it names, even if those are bound.
    pub(crate) fn words_and_variables(self, search: &mut Search) -> Vec<Word> {
        let mut words: Vec<Word> = self.words(search);
        if self.as_call().is_none() {
            let (source, env) = self.as_goal(&search.machine);
            let mut add = |local: Local| words.push(env.unwalked(&search.machine, local));
            match (&source.form, source.node.parts().last().unwrap_or(&source.node)) {
                (Form::Other(named), _) => named.iter().for_each(|&(_, local)| add(local)),
                (_, GoalIr::Unify(left, right) | GoalIr::Differ(left, right)) => {
                    [left, right].iter().filter_map(|side| side.variable()).for_each(add)
                }
                _ => {}
            }
        }
        words
    }

    pub(crate) fn instance(self, search: &mut Search, viewer: &mut Viewer) -> Instance {
        if let Some(call) = self.as_call() {
            return call.instance(&search.machine, viewer);
        }
        let (source, env) = self.as_goal(&search.machine);
        viewer.goal(search, source, env)
    }
}

impl From<Activation> for GoalRef {
    fn from(call: Activation) -> Self {
        Self(call.0.cast())
    }
}

/// The `calls`, innermost first, as they stand now.
pub(crate) fn view_calls(heap: &Heap, viewer: &mut Viewer, calls: impl Iterator<Item = Activation>) -> CallChain {
    let (kept, depths) = calls.map(|call| (call.instance(heap, viewer), call.depth(heap))).unzip();
    CallChain { kept, depths }
}

pub(crate) fn is_tabled(body: &Body) -> bool {
    body.ir.is_some_and(|ir| ir.is_tabled)
}

/// The arguments of a goal that Rust code made: those of its captures that are terms.
pub(crate) fn terms_among(heap: &Heap, captures: Word) -> Vec<Word> {
    heap.all_fields(captures).iter().copied().filter(|word| word.tag() != tag::OBJECT).collect()
}
