//! The chain of calls that leads to a goal. It lives in the heap, so it goes when its branches do.

use super::instance::{Instance, Place, Shape, parts};
use super::view::Viewer;
use crate::interpret::Env;
use crate::machine::{Object, Word};
use crate::search::outline::{Plan, Source};
use crate::search::{Body, Search};

/// A chain keeps this many of its outermost calls, and up to about as many of its innermost.
const KEPT: u64 = 24;

/// One call.
#[derive(Clone, Copy)]
pub(super) struct Call(pub(super) Word);

/// What stays the same between the calls that one goal makes of one relation.
pub(super) struct CallSite {
    pub(super) name: &'static str,
    pub(super) place: Place,
    pub(super) body: &'static Body,
    /// The relation's row in the profile.
    pub(super) relation: usize,
}

impl Call {
    pub(super) fn new(search: &mut Search, site: Object, args: Word, caller: Option<Self>) -> Self {
        let depth = caller.map_or(1, |caller| caller.depth(search) + 1);
        let outer = caller.map(|caller| if depth.is_multiple_of(KEPT) { caller.shortened(search) } else { caller });
        let site = search.keep(site);
        Self(search.tuple([site, args, Word::small(depth as i64), outer.map_or(Word::NIL, |outer| outer.0)]))
    }

    /// The same call, with only the outermost calls around it.
    fn shortened(self, search: &mut Search) -> Self {
        let [site, args, depth] = search.fields(self.0);
        let outer = self.chain(search).skip(1).find(|call| call.depth(search) <= KEPT);
        Self(search.tuple([site, args, depth, outer.map_or(Word::NIL, |outer| outer.0)]))
    }

    /// The same call on other arguments.
    pub(super) fn with_args(self, search: &mut Search, args: Word) -> Self {
        let [site, _, depth, outer] = search.fields(self.0);
        Self(search.tuple([site, args, depth, outer]))
    }

    /// The call that `word` is, unless it is `[]`.
    pub(super) fn from_word(word: Word) -> Option<Self> {
        (word != Word::NIL).then_some(Self(word))
    }

    pub(super) fn site(self, search: &Search) -> &CallSite {
        search.object(search.field(self.0, 0)).as_any().downcast_ref().expect("a call starts with its site")
    }

    /// A tuple.
    pub(super) fn args(self, search: &Search) -> Word {
        search.field(self.0, 1)
    }

    /// One for a call in the query itself.
    pub(super) fn depth(self, search: &Search) -> u64 {
        search.field(self.0, 2).as_small() as u64
    }

    /// This call and those around it, innermost first. The middle of a long chain is missing.
    pub(super) fn chain(self, search: &Search) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |call| Self::from_word(search.field(call.0, 3)))
    }

    pub(super) fn instance(self, search: &Search, viewer: &mut Viewer) -> Instance {
        let site = self.site(search);
        Instance::new(search, viewer, site.place, Shape::Call(site.name), search.all_fields(self.args(search)))
    }
}

/// A goal in the heap that can be shown later, with the values that it has by then: a call, or any other with its
/// variables.
#[derive(Clone, Copy)]
pub(super) struct Mention(pub(super) Word);

impl Mention {
    pub(super) fn new(search: &mut Search, source: &'static Source, env: Env) -> Self {
        let source = search.keep(Object::Static(source));
        Self(search.tuple([source, env.0]))
    }

    pub(super) fn as_call(self) -> Option<Call> {
        (self.0.arity() != 2).then_some(Call(self.0))
    }

    fn as_goal(self, search: &Search) -> (&'static Source, Env) {
        let [source, env] = search.fields(self.0);
        (search.static_object(source), Env(env))
    }

    pub(super) fn place(self, search: &Search) -> Place {
        self.as_call().map_or_else(|| self.as_goal(search).0.into(), |call| call.site(search).place)
    }

    pub(super) fn words(self, search: &mut Search) -> Vec<Word> {
        if let Some(call) = self.as_call() {
            return search.all_fields(call.args(search)).to_vec();
        }
        let (source, env) = self.as_goal(search);
        parts(search, source, env).1
    }

    pub(super) fn instance(self, search: &mut Search, viewer: &mut Viewer) -> Instance {
        if let Some(call) = self.as_call() {
            return call.instance(search, viewer);
        }
        let (source, env) = self.as_goal(search);
        Instance::of(search, viewer, source, env)
    }
}

impl From<Call> for Mention {
    fn from(call: Call) -> Self {
        Self(call.0)
    }
}

/// Whether `body` is a relation whose inside the user did not write.
pub(super) fn is_opaque(body: &Body) -> bool {
    match body.outline {
        Some(outline) => outline.module.starts_with(concat!(env!("CARGO_CRATE_NAME"), "::")),
        None => body.is_relation(),
    }
}

/// Whether `body` only looks its call up in a table. Any other native step is part of a goal that the user wrote.
pub(super) fn is_tabled(body: &Body) -> bool {
    body.outline.is_some_and(|outline| matches!(outline.plan, Plan::Native(..)))
}
