//! What a watched run knows of a goal from the goals around it: the calls that it is in, how far through the query it
//! is, and whether its failure is worth reporting. A [`Context`] is the interpreter's observer, so each goal has its
//! own copy. `observer` works it out, and the listeners read it.

use super::goals::{Activation, GoalRef};
use crate::interpret::Env;
use crate::machine::{Handle, Heap, Word, record};
use crate::search::ir::{Form, Source};

/// The progress of a branch that has passed every goal of the query.
pub(crate) const FINISHED: u64 = 1 << 58;

record! {
    pub(crate) struct Context {
        /// The innermost goal that the user wrote around this one, within the body.
        pub(crate) source: Option<Handle<Source>>,
        /// The innermost call.
        pub(crate) call: Option<Activation>,
        /// The tuple of arguments, on the way from a call to its callee.
        pub(crate) arguments: Option<Word>,
        /// Where the goal's stretch of the way from zero to [`FINISHED`] starts. The goals of a conjunction divide
        /// their stretch evenly. In `{ a(x); b(x) }`, all the recursion of `a` is in the first half, so `b` is further
        /// on.
        pub(crate) progress: u64,
        pub(crate) stretch: u64,
        /// In a parse, the whole list of tokens.
        pub(crate) input: Option<Word>,
        pub(crate) cover: Cover,
        /// The number, in the branch's proof, of the goal that this one is under, unless the proof had no room for that
        /// goal.
        pub(crate) parent: Option<usize>,
        /// Whether the goal is in the body of a tabled relation, where a call may end and yet have answers later.
        pub(crate) in_table: bool,
    }

    /// What keeps a goal's failures from being reported.
    #[derive(PartialEq, Eq)]
    pub(crate) enum Cover {
        Nothing,
        /// The goal is inside a call of the library, which answers for it.
        Library,
        /// The goal is under one `not!`. Its proof is kept, to say why that fails.
        Negated,
        /// The goal is in a table that was first called under a cover. Its proof is kept for later callers.
        Table,
        /// The goal is under `findall!` or some other cover, and is no part of a proof.
        Aside,
    }
}

impl Context {
    pub(crate) const QUERY: Self = Self {
        source: None,
        call: None,
        arguments: None,
        progress: 0,
        stretch: FINISHED,
        input: None,
        cover: Cover::Nothing,
        parent: Some(0),
        in_table: false,
    };

    /// Whether the goal has no cover, so that its failure is reported.
    pub(crate) fn is_shown(self) -> bool {
        self.cover == Cover::Nothing
    }

    pub(crate) fn is_in_proof(self) -> bool {
        !matches!(self.cover, Cover::Library | Cover::Aside)
    }

    pub(crate) fn source(self, heap: &Heap) -> Option<&'static Source> {
        self.source.map(|source| source.as_static(heap))
    }

    pub(crate) fn form(self, heap: &Heap) -> Option<&'static Form> {
        self.source(heap).map(|source| &source.form)
    }

    pub(crate) fn depth(self, heap: &Heap) -> u64 {
        self.call.map_or(0, |call| call.depth(heap))
    }

    /// The calls around the goal, innermost first.
    pub(crate) fn calls(self, heap: &Heap) -> impl Iterator<Item = Activation> {
        self.call.into_iter().flat_map(|call| call.chain(heap))
    }

    /// The innermost goal that the user wrote.
    pub(crate) fn goal(self, heap: &mut Heap, env: Env) -> Option<GoalRef> {
        self.source(heap).map(|source| GoalRef::new(heap, source, env)).or(self.call.map(GoalRef::from))
    }
}
