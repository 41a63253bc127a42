//! The observer that feeds the [`Recorder`].

use super::call::{Call, Mention, is_opaque, is_tabled};
use super::derivation::{Choice, EntryId, first_source};
use super::failure::Calls;
use super::instance::{Instance, Place};
use super::lemma::keep_lemma;
use super::print::Printer;
use super::recorder::{Purpose, Recorder};
use super::trace::{Event, EventKind};
use super::tree::{Kind, LABEL_WIDTH};
use super::view::Viewer;
use crate::interpret::{Env, Observer, holds, refund_step, run_body};
use crate::machine::{Key, Object, Word, tag};
use crate::search::outline::{Form, Plan, Source};
use crate::search::{Body, Search, Step};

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
    entry: Option<EntryId>,
    /// Whether it is in the body of a tabled relation, where a call may end and yet have answers later.
    pub(super) in_table: bool,
}

/// What hides a goal's failures.
#[derive(Clone, Copy)]
pub(super) enum Cover {
    None,
    /// It is inside this call of the library, which answers for it.
    Library(Call),
    /// It is under `not!` or `findall!`, where failing is no mistake.
    Aside,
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

    /// Whether a failure here is recorded.
    pub(super) fn takes_blame(self, search: &mut Search) -> bool {
        self.is_shown() && !Recorder::of(search).purpose.follows_calls()
    }

    pub(super) fn depth(self, search: &Search) -> u64 {
        self.call.map_or(0, |call| call.depth(search))
    }

    /// The goal that stands for this place.
    pub(super) fn mention(self, search: &mut Search, env: Env) -> Option<Mention> {
        self.source.map(|source| Mention::new(search, source, env)).or(self.call.map(Mention::from))
    }

    /// Enters a call of `name`. `is_own` says that `body` is the relation's own, and not what a plain function gave.
    fn enter(mut self, search: &mut Search, name: &'static str, args: Word, body: &'static Body, is_own: bool) -> Self {
        let (is_leaf, was_shown) = (is_own && is_opaque(body), self.is_shown());
        let purpose = Recorder::with(search, |recorder, search| {
            let place = self.place(search, recorder);
            let call = Call::new(search, recorder.call_site(name, place, body, is_own), args, self.call);
            (self.call, self.source) = (Some(call), None);
            recorder.note_call(search, call);
            if was_shown {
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
        if is_leaf && body.outline.is_none() && !body.is_fact_relation {
            self.post(search, |_| Some(call.into()), None);
        }
        if was_shown && (is_leaf || is_table && is_drawn) {
            self.cover = Cover::Library(call);
        }
        self
    }

    /// Starts on the body of a tabled relation, which runs apart from `call`, on a copy of its arguments.
    fn enter_table(self, search: &mut Search, call: Call, args: Word) -> Self {
        let (call, recorder) = (call.with_args(search, args), Recorder::of(search));
        if let (Purpose::Explanation, true, proof) = (recorder.purpose, self.is_shown(), recorder.proof) {
            proof.clear(search);
            search.push(keep_lemma, [call.0]);
        }
        Self { call: Some(call), entry: Some(0), in_table: true, ..self }
    }

    fn place(self, search: &Search, recorder: &Recorder) -> Place {
        let around = || self.call.map_or(Instance::of_query(recorder.query).place, |call| call.site(search).place);
        self.source.map_or_else(around, Place::from)
    }

    /// Adds `goal` to the derivation or to the tree.
    fn show(&mut self, search: &mut Search, recorder: &mut Recorder, goal: Mention) {
        if recorder.purpose == Purpose::Explanation {
            self.entry = recorder.proof.add_goal(search, self.entry, goal, self.depth(search));
        } else if let Some(sketch) = &mut recorder.sketch {
            let label = Printer::default().goal(&goal.instance(search, &mut Viewer::default()), LABEL_WIDTH);
            sketch.add(search, Kind::Goal, label);
        }
    }

    /// Notes that the goal here may leave a constraint.
    fn post(
        self,
        search: &mut Search,
        goal: impl FnOnce(&mut Search) -> Option<Mention>,
        check: Option<(&'static Plan, Env)>,
    ) {
        let recorder = Recorder::of(search);
        let (purpose, posted) = (recorder.purpose, recorder.posted);
        let goal = match self.cover {
            _ if purpose.follows_calls() => None,
            Cover::None => goal(search),
            Cover::Library(call) => Some(call.into()),
            Cover::Aside => None,
        };
        if let Some(goal) = goal {
            posted.add(search, goal, check);
        }
    }

    fn form(self) -> Option<&'static Form> {
        self.source.map(|source| &source.form)
    }
}

impl Recorder {
    fn note_call(&mut self, search: &mut Search, call: Call) {
        let (relation, depth) = (call.site(search).relation, call.depth(search));
        self.tally.switch_to(Some(relation), search.clock.saturating_sub(1));
        self.note(search, EventKind::Call, call);
        if self.purpose == Purpose::Explanation && depth >= 16.max(2 * self.deepest.depth()) {
            self.deepest = Calls::of(search, &mut Viewer::default(), Some(call));
        }
    }

    pub(super) fn note(&mut self, search: &Search, kind: EventKind, call: Call) {
        let usage = &mut self.tally.rows[call.site(search).relation];
        *match kind {
            EventKind::Call => &mut usage.calls,
            EventKind::Answer => &mut usage.answers,
            EventKind::Failure => &mut usage.failures,
        } += 1;
        if self.purpose == Purpose::Trace {
            self.events.push(Event {
                kind,
                goal: call.instance(search, &mut Viewer::default()),
                depth: call.depth(search),
            });
        }
    }
}

impl Observer for Context {
    fn pack(self, search: &mut Search) -> Word {
        let source = self.source.map_or(Word::NIL, |source| search.keep(Object::Static(source)));
        let cover = match self.cover {
            Cover::None => Word::bool(false),
            Cover::Library(call) => call.0,
            Cover::Aside => Word::bool(true),
        };
        let [progress, stretch] = [self.progress, self.stretch].map(|part| Word::small(part as i64));
        let [call, calling, entry] = [self.call.map(|call| call.0), self.calling, self.entry.map(Word::small)]
            .map(|word| word.unwrap_or(Word::NIL));
        search.tuple([source, call, calling, progress, stretch, cover, entry, Word::bool(self.in_table)])
    }

    fn unpack(search: &mut Search, packed: Word) -> Self {
        let [source, call, calling, progress, stretch, cover, entry, in_table] = search.fields(packed);
        let given = |word: Word| (word != Word::NIL).then_some(word);
        let call = Call::from_word(call);
        let (relation, clock) = (call.map(|call| call.site(search).relation), search.clock.saturating_sub(1));
        Recorder::of(search).tally.switch_to(relation, clock);
        Self {
            source: given(source).map(|source| search.static_object(source)),
            call,
            calling: given(calling),
            progress: progress.as_small() as u64,
            stretch: stretch.as_small() as u64,
            cover: match cover.tag() {
                tag::CONSTANT if cover == Word::bool(true) => Cover::Aside,
                tag::CONSTANT => Cover::None,
                _ => Cover::Library(Call(cover)),
            },
            entry: given(entry).map(Word::as_small),
            in_table: in_table == Word::bool(true),
        }
    }

    fn conjunct(self, at: usize, count: usize) -> Self {
        let stretch = self.stretch / count as u64;
        Self { progress: self.progress + stretch * at as u64, stretch, ..self }
    }

    fn written(self, _: &mut Search, source: &'static Source, _: Env) -> Option<Self> {
        Some(Self { source: Some(source), ..self })
    }

    fn choice(self, search: &mut Search, arms: &'static [Plan], env: Env) -> Option<Self> {
        (!self.takes_blame(search) || self.may_choose(search, arms, env)).then_some(self)
    }

    fn arm(self, search: &mut Search, arms: &'static [Plan], at: usize) {
        let Some(source) = first_source(&arms[at]).or(self.source).filter(|_| self.is_shown()) else { return };
        let recorder = Recorder::of(search);
        if let Some(slot) = recorder.sketch.as_ref().map(|sketch| sketch.choice) {
            let choice = search.keep(Object::new(Choice::new(source, at)));
            search.set(slot, choice);
        } else if let (Purpose::Explanation, Some(entry), proof) = (recorder.purpose, self.entry, recorder.proof) {
            proof.add_choice(search, entry, source, at);
        }
    }

    fn check(self, search: &mut Search, plan: &'static Plan, env: Env) -> bool {
        let takes_blame = self.takes_blame(search);
        let attempt = search.attempt(takes_blame);
        if holds(search, plan, env) {
            // The test that opens the goal under `not!` or `findall!` has no terms.
            if !matches!(plan, Plan::Unify(..) | Plan::Test(_, [])) {
                self.post(search, |search| self.mention(search, env), Some((plan, env)));
            }
            return true;
        }
        if takes_blame && search.retract(attempt) {
            self.blame_check(search, plan, env);
        }
        false
    }

    fn call(self, search: &mut Search, args: &[Word]) -> Self {
        Self { calling: Some(search.compound_of(Key::tuple(args.len()), args)), ..self }
    }

    fn before_native(self, search: &mut Search, plan: &'static Plan, env: Env) {
        // A choice has only steps that commit it, and `rust!` gives a goal that answers for itself.
        if !self.takes_blame(search) || matches!(self.form(), Some(Form::Choice | Form::Rust)) {
            return;
        }
        let Some(goal) = self.mention(search, env) else { return };
        if matches!(plan, Plan::Native(.., None)) {
            self.watch(search, goal);
        }
        if matches!(self.form(), Some(Form::Not(_) | Form::Other(_))) {
            self.post(search, |_| Some(goal), None);
        }
    }

    fn native_failed(self, search: &mut Search, plan: &'static Plan, env: Env) {
        if search.fault.is_some() {
            let (mut viewer, goal) =
                (Viewer::default(), self.source.filter(|_| !matches!(self.cover, Cover::Library(_))));
            let culprit = goal
                .map(|goal| (Instance::of(search, &mut viewer, goal, env), Calls::of(search, &mut viewer, self.call)));
            let known = &mut Recorder::of(search).culprit;
            *known = known.take().or(culprit);
        } else if matches!(plan, Plan::Native(.., Some(_)))
            && self.takes_blame(search)
            && let Some(goal) = self.mention(search, env)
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
            let goal = Mention::new(search, source, env);
            Recorder::with(search, |recorder, search| self.show(search, recorder, goal));
            self.watch(search, goal);
        }
        Self { cover: Cover::Aside, ..self }
    }

    fn body(mut self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        if self.call.is_some_and(|call| is_opaque(call.site(search).body)) {
            // What the library calls is its own affair, and counts as the call that the user made.
            if body.outline.is_none() && body.suspensions == 0 {
                self.post(search, |_| None, None);
            }
            return run_body(search, Self { calling: None, ..self }, body, args);
        }
        if !Recorder::is_due(search) {
            refund_step(search);
            return Step::AwaitTurn;
        }
        let mut is_entered = !body.is_relation();
        if let (Some(given), Some(&Form::Call(name))) = (self.calling.take(), self.form()) {
            let is_own = body.is_relation() && body.site.relation.rsplit("::").next() == Some(name);
            self = self.enter(search, if is_own { body.site.relation } else { name }, given, body, is_own);
            is_entered |= is_own;
        }
        if !is_entered {
            // Rust code made this goal. Its captures that are not terms are no arguments.
            let terms: Vec<Word> =
                search.all_fields(args).iter().copied().filter(|word| word.tag() != tag::OBJECT).collect();
            let terms = search.compound_of(Key::tuple(terms.len()), &terms);
            self = self.enter(search, body.site.relation, terms, body, true);
        }
        let step = run_body(search, self, body, args);
        Recorder::deliver_then(search, step)
    }
}
