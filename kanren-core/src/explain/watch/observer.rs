//! The observer of a watched run. The interpreter calls these methods, which carry the [`Context`] from goal to goal,
//! and tell the listener in the run's [`Recorder`] what happens.
//!
//! They also count calls and steps in the recorder's tally, note the goals that leave constraints (see `causes`), and
//! give *ports* to some goals, to hear when those answer or end (see `ports`). A goal is *blamed* if its failure is to
//! be reported, which a [`Cover`] prevents.

use super::context::{Context, Cover};
use super::goals::{Activation, GoalRef, is_tabled, terms_among};
use super::recorder::Recorder;
use super::{blame, ports};
use crate::explain::report::{Choice, Location};
use crate::interpret::{Env, Observer, holds, run_body, run_compiled};
use crate::machine::{Field, Handle, Heap, Ref, Word};
use crate::search::ir::{Form, GoalIr, Source, Task};
use crate::search::{Body, Role, Search, Step};

impl Observer for Context {
    fn unpack(search: &mut Search, packed: Word) -> Self {
        let context: Self = search.machine.read(Ref::from_word(packed));
        context.start_timing(search);
        context
    }

    fn conjunct(self, at: usize, count: usize) -> Self {
        let stretch: u64 = self.stretch / count as u64;
        Self { progress: self.progress + stretch * at as u64, stretch, ..self }
    }

    fn written(self, search: &mut Search, source: &'static Source, env: Env) -> Option<Self> {
        Recorder::with(search, |recorder, search| recorder.listener.reached(search, self, source, env));
        Some(Self { source: Some(Handle::of_static(&mut search.machine, source)), ..self })
    }

    fn choice(self, search: &mut Search, arms: &'static [GoalIr], env: Env) -> Option<Self> {
        (!blame::is_blamed(search, self) || blame::has_arm_or_report(search, self, arms, env)).then_some(self)
    }

    fn arm(self, search: &mut Search, arms: &'static [GoalIr], at: usize) {
        if let Some(source) = first_source(&arms[at]).or(self.source(&search.machine)) {
            let choice =
                Choice { number: at + 1, is_clause: matches!(source.form, Form::Clause(..)), location: source.into() };
            Recorder::with(search, |recorder, search| recorder.listener.chose(&mut search.machine, self, choice));
        }
    }

    fn check(self, search: &mut Search, node: &'static GoalIr, env: Env) -> bool {
        let is_blamed: bool = blame::is_blamed(search, self);
        // A check that fails is undone, so that it is described with the values that it started from.
        let attempt = search.machine.attempt(is_blamed);
        let holds: bool = holds(search, node, env);
        // A test that stands for no goal of the user's only checks an argument, or declares a type.
        let is_constraint: bool = matches!(
            (node, self.form(&search.machine)),
            (GoalIr::Differ(..), _) | (GoalIr::Test(..), Some(Form::Other(_)))
        );
        if holds && is_constraint {
            self.note_constraint(search, |heap| self.goal(heap, env), Some((node, env)));
        } else if !holds && is_blamed && search.machine.retract(attempt) {
            blame::report_check(search, self, node, env);
        }
        holds
    }

    fn call(self, search: &mut Search, args: &[Word]) -> Self {
        Self { arguments: Some(search.machine.tuple_of(args)), ..self }
    }

    fn before_native(self, search: &mut Search, node: &'static GoalIr, env: Env) {
        let form: Option<&Form> = self.form(&search.machine);
        // A negated goal that has an answer comes to a last step, which cuts its other answers off.
        let refutes: bool = matches!(
            (self.cover, form, node),
            (Cover::Negated, Some(Form::Not(_)), GoalIr::Native(Task::Settle, .., [], _))
        );
        // A choice has only steps that commit it, and `rust!` gives a goal that answers for itself.
        let may_fail: bool = blame::is_blamed(search, self) && !matches!(form, Some(Form::Choice | Form::Rust));
        if !refutes && !may_fail {
            return;
        }
        let Some(goal) = self.goal(&mut search.machine, env) else { return };
        if refutes {
            return blame::report_negation(search, self, goal);
        }
        if matches!(node, GoalIr::Native(.., None)) {
            ports::add(search, self, goal);
        }
        if matches!(form, Some(Form::Not(_) | Form::Other(_))) {
            self.note_constraint(search, |_| Some(goal), None);
        }
    }

    fn native_failed(self, search: &mut Search, node: &'static GoalIr, env: Env) {
        if search.machine.has_fault() {
            if let Some(source) = self.source(&search.machine).filter(|_| self.cover != Cover::Library) {
                Recorder::with(search, |recorder, search| recorder.listener.raised(search, self, source, env));
            }
        } else if matches!(node, GoalIr::Native(.., Some(_)))
            && blame::is_blamed(search, self)
            && let Some(goal) = self.goal(&mut search.machine, env)
        {
            blame::report_no_answer(search, self, goal);
        }
    }

    fn deferred(mut self, search: &mut Search, env: Env, argument: Option<Word>) -> Self {
        if let (None, Some(call), Some(args)) = (self.source, self.call, argument) {
            // The body of a tabled relation runs on a copy of the arguments.
            (self.call, self.in_table) = (Some(call.with_args(&mut search.machine, args)), true);
            Recorder::with(search, |recorder, search| recorder.listener.entered_table(search, &mut self));
        } else if let Some(source @ Source { form: Form::Not(_) | Form::FindAll(_), .. }) = self.source(&search.machine)
        {
            let (goal, is_blamed) = (GoalRef::new(&mut search.machine, source, env), blame::is_blamed(search, self));
            Recorder::with(search, |recorder, search| recorder.listener.entered(search, &mut self, goal));
            let is_negation: bool = matches!(source.form, Form::Not(_));
            if is_blamed && !is_negation {
                ports::add(search, self, goal);
            }
            self.cover = if is_blamed && is_negation { Cover::Negated } else { Cover::Aside };
        }
        self
    }

    fn body(mut self, search: &mut Search, body: &'static Body, args: Word) -> Step {
        if Recorder::of(search).is_muted {
            return run_compiled(search, self, body, args);
        }
        // The innermost call, if it is of a relation that the user did not write.
        let library: Option<&Body> = self.call.map(|call| call.site(&search.machine).body).filter(|it| it.is_opaque());
        let is_users: bool = !body.is_opaque() || body.is_fact_relation();
        if let Some(library) = library.filter(|_| self.cover == Cover::Library && is_users) {
            // The user's code answers for itself. A relation that `mapo` was given stands under that call. The goals of
            // a closure, and a call that `copy_termo` copies, belong to the caller.
            (self.cover, self.source) = (Cover::Nothing, None);
            if !body.is_relation() || library.ir.is_none() {
                self.call = self.calls(&search.machine).nth(1);
            }
        } else if library.is_some() {
            // What the library calls counts as the call that the user made.
            if body.role == Role::Constraint {
                self.note_constraint(search, |_| None, None);
            }
            return run_body(search, Self { arguments: None, ..self }, body, args);
        }
        if Recorder::is_early(search) {
            search.machine.clock.refund();
            return Step::AwaitTurn;
        }
        // A call of a plain function is entered under the function's name, and then under that of any relation that it
        // gave.
        let mut is_own: bool = false;
        if let (Some(given), Some(&Form::Call(name))) = (self.arguments.take(), self.form(&search.machine)) {
            is_own = body.is_relation() && body.site.relation.rsplit("::").next() == Some(name);
            self = self.enter(search, if is_own { body.site.relation } else { name }, given, body, is_own);
        }
        if body.is_relation() && !is_own {
            // Rust code made this goal.
            let terms: Vec<Word> = terms_among(&search.machine, args);
            let terms: Word = search.machine.tuple_of(&terms);
            self = self.enter(search, body.site.relation, terms, body, true);
        }
        let step: Step = run_body(search, self, body, args);
        Recorder::pause_then(search, step)
    }
}

impl Context {
    /// Enters a call of `name`, and gives the context inside it. `is_own` says that `name` is the relation whose body
    /// is `body`, and not a plain function that gave that body.
    fn enter(mut self, search: &mut Search, name: &'static str, args: Word, body: &'static Body, is_own: bool) -> Self {
        let (call, outside) = Recorder::with(search, |recorder, search| {
            let (heap, source) = (&search.machine, self.source(&search.machine));
            let around: Location = self.call.map_or(recorder.query, |call| call.site(heap).location);
            let site = recorder.call_site(name, source.map_or(around, Location::from), body, is_own);
            let call: Activation = Activation::new(&mut search.machine, site, args, self.call);
            let site = call.site(&search.machine);
            recorder.tally.rows[site.row].calls += 1;
            if site.is_rule && source.is_none_or(|source| !source.takes_tokens) {
                // Within a parse, progress is counted in tokens.
                (self.input, self.stretch) = (Some(search.machine.field(args, args.arity() - 2)), 0);
            }
            (self.call, self.source) = (Some(call), None);
            let outside: Self = self;
            recorder.listener.entered(search, &mut self, call.into());
            (call, outside)
        });
        self.start_timing(search);
        // A leaf is a relation of the library or of facts, which is not looked into.
        let (is_leaf, is_table) = (is_own && body.is_opaque(), is_own && is_tabled(body));
        if !Recorder::blames(search) || outside.is_shown() && (is_leaf || is_table && !self.in_table) {
            ports::add(search, outside, call.into());
        }
        if is_leaf && body.ir.is_none() && !body.is_fact_relation() {
            self.note_constraint(search, |_| Some(call.into()), None);
        }
        if is_leaf {
            self.cover = if self.is_shown() { Cover::Library } else { Cover::Aside };
        }
        self
    }

    /// Charges the steps from the current one on to the relation around the goal.
    fn start_timing(self, search: &mut Search) {
        let relation: Option<usize> = self.call.map(|call| call.site(&search.machine).row);
        let clock: u64 = search.machine.clock.now().saturating_sub(1);
        Recorder::of(search).tally.switch_to(relation, clock);
    }

    /// Notes in the branch's postings that `goal`, or the library's call around it, may leave a constraint, by way of
    /// `check`.
    fn note_constraint(
        self,
        search: &mut Search,
        goal: impl FnOnce(&mut Heap) -> Option<GoalRef>,
        check: Option<(&'static GoalIr, Env)>,
    ) {
        let goal: Option<GoalRef> = match self.cover {
            _ if !Recorder::blames(search) => None,
            Cover::Nothing => goal(&mut search.machine),
            Cover::Library => self.call.map(GoalRef::from),
            _ => None,
        };
        if let Some(goal) = goal {
            Recorder::of(search).posted.add(&mut search.machine, goal, check);
        }
    }
}

/// The first thing that the user wrote in `node`.
fn first_source(node: &'static GoalIr) -> Option<&'static Source> {
    match node {
        GoalIr::Written(source) => Some(source),
        GoalIr::All(..) | GoalIr::Reads(..) => node.parts().iter().find_map(first_source),
        _ => None,
    }
}
