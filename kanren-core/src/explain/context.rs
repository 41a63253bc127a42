//! The observer that feeds the [`Recorder`].

use super::call::{Call, Mention, is_tabled, terms_among};
use super::derivation::{Choice, EntryId, first_source, is_test};
use super::failure::Calls;
use super::instance::{Instance, Place};
use super::lemma::keep_lemma;
use super::print::Printer;
use super::recorder::{Purpose, Recorder};
use super::trace::{Event, EventKind};
use super::tree::{Kind, LABEL_WIDTH};
use super::view::Viewer;
use crate::interpret::{Env, Observer, holds, run_body};
use crate::machine::{Field, Handle, Heap, Machine, Ref, Word, record};
use crate::search::outline::{Form, Plan, Source, Task};
use crate::search::{Body, Role, Search, Step};

/// The progress of a branch that has passed every goal of the query.
pub(super) const FINISHED: u64 = 1 << 58;

/// Where in the search a goal stands.
#[derive(Clone, Copy)]
pub(super) struct Context {
    /// The innermost goal that the user wrote around this one, within the body.
    pub(super) source: Option<&'static Source>,
    pub(super) call: Option<Call>,
    /// The arguments, on the way from a call to its callee.
    calling: Option<Word>,
    /// The goal's stretch of the way from zero to [`FINISHED`]. The goals of a conjunction divide their stretch among
    /// them, so a later goal is further on than all the recursion in an earlier one.
    pub(super) progress: u64,
    stretch: u64,
    pub(super) cover: Cover,
    /// The goal of the derivation that this one is under, unless that was left out.
    pub(super) entry: Option<EntryId>,
    /// Whether it is in the body of a tabled relation, where a call may end and yet have answers later.
    pub(super) in_table: bool,
}

record! {
    /// A [`Context`] in the heap.
    struct Packed {
        source: Option<Handle<Source>>,
        call: Option<Call>,
        calling: Option<Word>,
        progress: u64,
        stretch: u64,
        library: Option<Call>,
        /// Unless it is `None`, whether the goal is negated.
        aside: Option<bool>,
        entry: Option<EntryId>,
        in_table: bool,
    }
}

/// What hides a goal's failures.
#[derive(Clone, Copy)]
pub(super) enum Cover {
    None,
    /// It is inside this call of the library, which answers for it.
    Library(Call),
    /// It is under `not!` or `findall!`, where failing is no mistake.
    Aside,
    /// It is under one `not!`, whose failure the derivation of this goal explains.
    Negated,
}

impl Context {
    pub(super) const QUERY: Self = Self {
        source: None,
        call: None,
        calling: None,
        progress: 0,
        stretch: FINISHED,
        cover: Cover::None,
        entry: Some(0),
        in_table: false,
    };

    pub(super) fn is_shown(self) -> bool {
        matches!(self.cover, Cover::None)
    }

    /// Whether the goal is part of a derivation.
    fn is_derived(self) -> bool {
        matches!(self.cover, Cover::None | Cover::Negated)
    }

    /// Whether a failure here is recorded.
    pub(super) fn takes_blame(self, search: &mut Search) -> bool {
        self.is_shown() && !Recorder::of(search).purpose.follows_calls()
    }

    pub(super) fn depth(self, heap: &Heap) -> u64 {
        self.call.map_or(0, |call| call.depth(heap))
    }

    /// The goal that stands for this place.
    pub(super) fn mention(self, heap: &mut Heap, env: Env) -> Option<Mention> {
        self.source.map(|source| Mention::new(heap, source, env)).or(self.call.map(Mention::from))
    }

    /// Enters a call of `name`. `is_own` says that `body` is the relation's own, and not what a plain function gave.
    fn enter(mut self, search: &mut Search, name: &'static str, args: Word, body: &'static Body, is_own: bool) -> Self {
        let (is_leaf, was_shown) = (is_own && body.is_opaque(), self.is_shown());
        let purpose = Recorder::with(search, |recorder, search| {
            let place = self.place(&search.machine, recorder);
            let call = Call::new(&mut search.machine, recorder.call_site(name, place, body, is_own), args, self.call);
            (self.call, self.source) = (Some(call), None);
            recorder.note_call(&search.machine, call);
            if self.is_derived() {
                self.show(search, recorder, call.into());
            }
            recorder.purpose
        });
        let call = self.call.expect("the call has been entered");
        // A table's work is no part of its caller's branch, so it is not drawn.
        let (is_table, is_drawn) = (is_own && is_tabled(body), purpose == Purpose::Tree);
        if purpose.follows_calls() || was_shown && (is_leaf || is_table && !self.in_table) {
            self.watch(search, call.into());
        }
        if is_leaf && body.outline.is_none() && !body.is_fact_relation() {
            self.post(search, |_| Some(call.into()), None);
        }
        if was_shown && (is_leaf || is_table && is_drawn) {
            self.cover = Cover::Library(call);
        } else if is_leaf && self.is_derived() {
            self.cover = Cover::Aside;
        }
        self
    }

    /// Starts on the body of a tabled relation, which runs apart from `call`, on a copy of its arguments.
    fn enter_table(self, search: &mut Search, call: Call, args: Word) -> Self {
        let (call, recorder) = (call.with_args(&mut search.machine, args), Recorder::of(search));
        if let (Purpose::Explanation, true, proof) = (recorder.purpose, self.is_derived(), recorder.proof) {
            proof.clear(&mut search.machine);
            search.push_with(keep_lemma, call);
        }
        Self { call: Some(call), entry: Some(0), in_table: true, ..self }
    }

    fn place(self, heap: &Heap, recorder: &Recorder) -> Place {
        let around = || self.call.map_or(Instance::of_query(recorder.query).place, |call| call.site(heap).place);
        self.source.map_or_else(around, Place::from)
    }

    /// Adds `goal` to the derivation or to the tree.
    fn show(&mut self, search: &mut Search, recorder: &mut Recorder, goal: Mention) {
        if recorder.purpose == Purpose::Explanation {
            let depth = self.depth(&search.machine);
            self.entry = recorder.proof.add_goal(&mut search.machine, self.entry, goal, depth);
        } else if let Some(sketch) = &mut recorder.sketch {
            let label = Printer::default().goal(&goal.instance(search, &mut Viewer::default()), LABEL_WIDTH);
            sketch.add(&mut search.machine, Kind::Goal, label);
        }
    }

    /// Notes that the goal here may leave a constraint.
    fn post(
        self,
        search: &mut Search,
        goal: impl FnOnce(&mut Heap) -> Option<Mention>,
        check: Option<(&'static Plan, Env)>,
    ) {
        let &mut Recorder { purpose, posted, .. } = Recorder::of(search);
        let goal = match self.cover {
            _ if purpose.follows_calls() => None,
            Cover::None => goal(&mut search.machine),
            Cover::Library(call) => Some(call.into()),
            Cover::Aside | Cover::Negated => None,
        };
        if let Some(goal) = goal {
            posted.add(&mut search.machine, goal, check);
        }
    }

    fn form(self) -> Option<&'static Form> {
        self.source.map(|source| &source.form)
    }
}

impl Recorder {
    fn note_call(&mut self, machine: &Machine, call: Call) {
        let (relation, depth) = (call.site(machine).relation, call.depth(machine));
        self.tally.switch_to(Some(relation), machine.clock.now().saturating_sub(1));
        self.note(machine, EventKind::Call, call);
        if self.purpose == Purpose::Explanation && depth >= 16.max(2 * self.deepest.depth()) {
            self.deepest = Calls::of(machine, &mut Viewer::default(), Some(call));
        }
    }

    pub(super) fn note(&mut self, heap: &Heap, kind: EventKind, call: Call) {
        let usage = &mut self.tally.rows[call.site(heap).relation];
        *match kind {
            EventKind::Call => &mut usage.calls,
            EventKind::Answer => &mut usage.answers,
            EventKind::Failure => &mut usage.failures,
        } += 1;
        if self.purpose == Purpose::Trace {
            let goal = call.instance(heap, &mut Viewer::default());
            self.events.push(Event { kind, goal, depth: call.depth(heap) });
        }
    }
}

impl Observer for Context {
    fn pack(self, search: &mut Search) -> Word {
        let Self { call, calling, progress, stretch, entry, in_table, .. } = self;
        let source = self.source.map(|source| Handle::of_static(&mut search.machine, source));
        let library = if let Cover::Library(call) = self.cover { Some(call) } else { None };
        let aside = matches!(self.cover, Cover::Aside | Cover::Negated).then_some(self.is_derived());
        let packed = Packed { source, call, calling, progress, stretch, library, aside, entry, in_table };
        search.machine.add(packed).word()
    }

    fn unpack(search: &mut Search, packed: Word) -> Self {
        let Packed { source, call, calling, progress, stretch, library, aside, entry, in_table } =
            search.machine.read(Ref::from_word(packed));
        let relation = call.map(|call| call.site(&search.machine).relation);
        let clock = search.machine.clock.now().saturating_sub(1);
        Recorder::of(search).tally.switch_to(relation, clock);
        let cover: Cover = match (library, aside) {
            (Some(call), _) => Cover::Library(call),
            (_, Some(true)) => Cover::Negated,
            (_, Some(false)) => Cover::Aside,
            (_, None) => Cover::None,
        };
        let source = source.map(|source| source.as_static(&search.machine));
        Self { source, call, calling, progress, stretch, cover, entry, in_table }
    }

    fn conjunct(self, at: usize, count: usize) -> Self {
        let stretch = self.stretch / count as u64;
        Self { progress: self.progress + stretch * at as u64, stretch, ..self }
    }

    fn written(self, search: &mut Search, source: &'static Source, env: Env) -> Option<Self> {
        let &mut Recorder { keeps_tests, proof, .. } = Recorder::of(search);
        if (keeps_tests && self.is_shown() || matches!(self.cover, Cover::Negated)) && is_test(source) {
            let (goal, depth) = (Mention::new(&mut search.machine, source, env), self.depth(&search.machine));
            proof.add_goal(&mut search.machine, self.entry, goal, depth + 1);
        }
        Some(Self { source: Some(source), ..self })
    }

    fn choice(self, search: &mut Search, arms: &'static [Plan], env: Env) -> Option<Self> {
        (!self.takes_blame(search) || self.may_choose(search, arms, env)).then_some(self)
    }

    fn arm(self, search: &mut Search, arms: &'static [Plan], at: usize) {
        let Some(source) = first_source(&arms[at]).or(self.source).filter(|_| self.is_derived()) else { return };
        let recorder = Recorder::of(search);
        if let Some(slot) = recorder.sketch.as_ref().map(|sketch| sketch.choice) {
            let choice = Handle::new(&mut search.machine, Choice::new(source, at));
            search.machine.set(slot, Some(choice));
        } else if let (Purpose::Explanation, Some(entry), proof) = (recorder.purpose, self.entry, recorder.proof) {
            proof.add_choice(&mut search.machine, entry, source, at);
        }
    }

    fn check(self, search: &mut Search, plan: &'static Plan, env: Env) -> bool {
        let takes_blame = self.takes_blame(search);
        let attempt = search.machine.attempt(takes_blame);
        if holds(search, plan, env) {
            if !matches!(plan, Plan::Unify(..)) {
                self.post(search, |heap| self.mention(heap, env), Some((plan, env)));
            }
            return true;
        }
        if takes_blame && search.machine.retract(attempt) {
            self.blame_check(search, plan, env);
        }
        false
    }

    fn call(self, search: &mut Search, args: &[Word]) -> Self {
        Self { calling: Some(search.machine.tuple_of(args)), ..self }
    }

    fn before_native(self, search: &mut Search, plan: &'static Plan, env: Env) {
        // The last step of a negated goal cuts its other answers off.
        if let (
            Cover::Negated,
            Some(source @ Source { form: Form::Not(_), .. }),
            Plan::Native(Task::Settle, .., [], _),
        ) = (self.cover, self.source, plan)
        {
            let goal: Mention = Mention::new(&mut search.machine, source, env);
            return self.blame_goal(search, goal);
        }
        // A choice has only steps that commit it, and `rust!` gives a goal that answers for itself.
        if !self.takes_blame(search) || matches!(self.form(), Some(Form::Choice | Form::Rust)) {
            return;
        }
        let Some(goal) = self.mention(&mut search.machine, env) else { return };
        if matches!(plan, Plan::Native(.., None)) {
            self.watch(search, goal);
        }
        if matches!(self.form(), Some(Form::Not(_) | Form::Other(_))) {
            self.post(search, |_| Some(goal), None);
        }
    }

    fn native_failed(self, search: &mut Search, plan: &'static Plan, env: Env) {
        if search.machine.has_fault() {
            let mut viewer = Viewer::default();
            let culprit = self.source.filter(|_| !matches!(self.cover, Cover::Library(_))).map(|goal| {
                (Instance::of(search, &mut viewer, goal, env), Calls::of(&search.machine, &mut viewer, self.call))
            });
            let known = &mut Recorder::of(search).culprit;
            *known = known.take().or(culprit);
        } else if matches!(plan, Plan::Native(.., Some(_)))
            && self.takes_blame(search)
            && let Some(goal) = self.mention(&mut search.machine, env)
        {
            self.blame_goal(search, goal);
        }
    }

    fn deferred(mut self, search: &mut Search, env: Env, argument: Option<Word>) -> Self {
        if let (None, Some(call), Some(args)) = (self.source, self.call, argument) {
            return self.enter_table(search, call, args);
        }
        let Some(source @ Source { form: Form::Not(_) | Form::FindAll(_), .. }) = self.source else { return self };
        if self.takes_blame(search) {
            let goal = Mention::new(&mut search.machine, source, env);
            Recorder::with(search, |recorder, search| self.show(search, recorder, goal));
            if matches!((&source.form, Recorder::of(search).purpose), (Form::Not(_), Purpose::Explanation)) {
                return Self { cover: Cover::Negated, ..self };
            }
            self.watch(search, goal);
        } else if self.is_derived() && Recorder::of(search).purpose == Purpose::Explanation {
            let goal = Mention::new(&mut search.machine, source, env);
            Recorder::with(search, |recorder, search| self.show(search, recorder, goal));
        }
        Self { cover: Cover::Aside, ..self }
    }

    fn body(mut self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        // The library calls a relation of the user's only to copy a call that waits, which then answers for itself.
        if let Cover::Library(call) = self.cover
            && self.call.is_some_and(|call| call.site(&search.machine).body.is_opaque())
            && body.is_relation()
            && !body.is_opaque()
        {
            (self.call, self.cover) = (call.chain(&search.machine).nth(1), Cover::None);
        }
        if self.call.is_some_and(|call| call.site(&search.machine).body.is_opaque()) {
            // What the library calls is its own affair, and counts as the call that the user made.
            if body.role == Role::Constraint {
                self.post(search, |_| None, None);
            }
            return run_body(search, Self { calling: None, ..self }, body, args);
        }
        if !Recorder::is_due(search) {
            search.machine.clock.refund();
            return Step::AwaitTurn;
        }
        let mut is_entered = !body.is_relation();
        if let (Some(given), Some(&Form::Call(name))) = (self.calling.take(), self.form()) {
            let is_own = body.is_relation() && body.site.relation.rsplit("::").next() == Some(name);
            self = self.enter(search, if is_own { body.site.relation } else { name }, given, body, is_own);
            is_entered |= is_own;
        }
        if !is_entered {
            // Rust code made this goal.
            let terms = terms_among(&search.machine, args);
            let terms = search.machine.tuple_of(&terms);
            self = self.enter(search, body.site.relation, terms, body, true);
        }
        let step = run_body(search, self, body, args);
        Recorder::deliver_then(search, step)
    }
}
