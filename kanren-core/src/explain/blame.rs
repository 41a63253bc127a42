//! Noticing that a goal has failed, and saying why.

use super::call::Mention;
use super::clash::{Posted, would_hold};
use super::context::{Context, FINISHED};
use super::failure::{Calls, Cause, Death, Failure, Reach};
use super::instance::{Instance, Shape};
use super::print::{Printer, clip};
use super::recorder::{Purpose, Recorder};
use super::tail::LastCalls;
use super::trace::EventKind;
use super::tree::{Kind, LABEL_WIDTH};
use super::view::Viewer;
use super::wording::reason;
use crate::interpret::{Env, Observer, holds};
use crate::machine::{Common, Word, record};
use crate::search::outline::{Form, Pattern, Plan, Source};
use crate::search::{Body, Join, Search, Step};

record! {
    /// The arguments of the steps that keep watch on a goal.
    struct Watch {
        has_answered: Common<bool>,
        last_calls: LastCalls,
        goal: Mention,
        context: Word,
        /// The node of the search tree that came before the goal.
        tip: Option<usize>,
    }
}

impl Context {
    /// Has the engine tell when the goal that is about to run gives an answer, and when it ends.
    ///
    /// The second is a branch that comes after all the goal's own. It fails without suspending, so it changes no order,
    /// and it starts from the state before the goal.
    pub(super) fn watch(self, search: &mut Search, goal: Mention) {
        if let Some(call) =
            goal.as_call().filter(|_| Recorder::of(search).purpose == Purpose::Profile && !self.in_table)
            && let Some(Watch { last_calls, .. }) = search.sole_heir(answered, ended)
        {
            let relation: usize = call.site(&search.machine).relation;
            return last_calls.add(&mut search.machine, relation);
        }
        let (has_answered, context) = (Common::new(&mut search.machine, false), self.pack(search));
        let tip_slot = Recorder::of(search).sketch.as_ref().map(|sketch| sketch.tip);
        let tip = tip_slot.and_then(|slot| slot.get(&search.machine));
        tip_slot.inspect(|&slot| search.machine.set(slot, None));
        let watch = Watch { has_answered, last_calls: LastCalls::new(&mut search.machine), goal, context, tip };
        search.branch(Join::Sequence, ended, watch);
        tip_slot.inspect(|&slot| search.machine.set(slot, tip));
        search.push_with(answered, watch);
    }

    /// Whether some arm is worth trying. If none is, that is one failure, and not one for each clause.
    pub(super) fn may_choose(self, search: &mut Search, arms: &'static [Plan], env: Env) -> bool {
        let matches = |search: &mut Search, head: &[Plan]| {
            would_hold(search, |search| head.iter().all(|plan| holds(search, plan, env)))
        };
        if arms.iter().any(|arm| clause(arm).is_none_or(|(_, head)| matches(search, head))) {
            return true;
        }
        if let Some(goal) = self.mention(&mut search.machine, env).filter(|_| !search.machine.has_fault()) {
            self.blame(search, goal, |search, viewer, posted| {
                let mismatches = arms.iter().filter_map(clause).filter_map(|(source, head)| {
                    let attempt = search.machine.attempt(true);
                    let fails = |plan: &&Plan| {
                        !would_hold(search, |search| holds(search, plan, env)) || !holds(search, plan, env)
                    };
                    let mismatch =
                        head.iter().find(fails).map(|plan| mismatch(search, viewer, posted, source, plan, env));
                    search.machine.retract(attempt);
                    mismatch
                });
                let mismatches = mismatches.collect();
                (goal.instance(search, viewer), Cause::NoClause { clauses: mismatches })
            });
        }
        false
    }

    /// Records that a unification, a disequality or a test has failed. The branch is as it was before that.
    pub(super) fn blame_check(self, search: &mut Search, plan: &'static Plan, env: Env) {
        if self.only_selects(search, plan, env) {
            return;
        }
        let Some(goal) = self.mention(&mut search.machine, env) else { return };
        match (plan, self.source) {
            (Plan::Unify(..), Some(source)) => {
                self.blame(search, goal, |search, viewer, posted| mismatch(search, viewer, posted, source, plan, env))
            }
            (Plan::Differ(..), _) => {
                self.blame(search, goal, |search, viewer, _| (goal.instance(search, viewer), Cause::Equal))
            }
            _ => self.blame_goal(search, goal),
        }
    }

    /// Whether this is a clause for another kind of term, as `[]` is for a list with items. Another clause does match.
    fn only_selects(self, search: &mut Search, plan: &Plan, env: Env) -> bool {
        let (Some(Source { form: Form::Clause(..), .. }), Plan::Unify(subject, pattern)) = (self.source, plan) else {
            return false;
        };
        !matches!(pattern, Pattern::Var(_)) && !env.build(search, subject).may_meet(env.build(search, pattern))
    }

    /// Records that a goal that is not looked into has no answer.
    pub(super) fn blame_goal(self, search: &mut Search, goal: Mention) {
        let is_negation = goal.as_call().is_none() && matches!(self.source, Some(Source { form: Form::Not(_), .. }));
        self.blame(search, goal, |search, viewer, posted| {
            let instance = goal.instance(search, viewer);
            if is_negation {
                return (instance, Cause::Negation);
            }
            (instance, Cause::NoAnswer { constraints: posted.bearing_on(search, viewer, goal) })
        });
    }

    fn blame(
        self,
        search: &mut Search,
        goal: Mention,
        describe: impl FnOnce(&mut Search, &mut Viewer, Posted) -> (Instance, Cause),
    ) {
        Recorder::with(search, |recorder, search| {
            let (mut viewer, posted, proof) = (Viewer::default(), recorder.posted, recorder.proof);
            let (place, body) = (goal.place(&search.machine), goal.callee(&search.machine));
            if let Some(sketch) = &mut recorder.sketch {
                let (instance, cause) = describe(search, &mut viewer, posted);
                return sketch.add(&mut search.machine, Kind::Failure, failure_label(&instance, &cause, body));
            }
            let key = (place.text.as_ptr().addr(), place.line, body.map_or(0, |body| std::ptr::from_ref(body).addr()));
            // A call that fails is not among the calls that led to it.
            let around = goal.as_call().map_or(self.call, |call| call.chain(&search.machine).nth(1));
            let depth = self.depth(&search.machine) - u64::from(body.is_some());
            let reach = Reach { progress: self.progress, depth };
            recorder.deaths.add(key, reach, || {
                let (goal, cause) = describe(search, &mut viewer, posted);
                let calls = Calls::of(&search.machine, &mut viewer, around);
                let negation = self.entry.filter(|_| matches!(cause, Cause::Negation));
                let derivation = negation.map(|entry| proof.under(search, entry, goal.clone()).0).unwrap_or_default();
                Death { failure: Failure { derivation, ..Failure::new(goal, cause, calls) }, reach, callee: body }
            });
        });
    }
}

/// The source and the unifications of the head, if `arm` is a clause.
fn clause(arm: &'static Plan) -> Option<(&'static Source, &'static [Plan])> {
    let Plan::Written(source @ Source { form: Form::Clause(head, _), plan: Plan::All(goals, _), .. }) = arm else {
        return None;
    };
    Some((source, &goals[..*head as usize]))
}

/// Describes a unification that fails.
fn mismatch(
    search: &mut Search,
    viewer: &mut Viewer,
    posted: Posted,
    source: &'static Source,
    plan: &Plan,
    env: Env,
) -> (Instance, Cause) {
    let Plan::Unify(left, right) = plan else { unreachable!("only a unification has a clash") };
    let [left, right] = [left, right].map(|side| env.build(search, side));
    let shape = if matches!(source.form, Form::Clause(..)) { Shape::Clause } else { Shape::Comparison("==") };
    let instance = Instance::new(&search.machine, viewer, source.into(), shape, &[left, right]);
    (instance, posted.clash(search, viewer, left, right))
}

fn failure_label(goal: &Instance, cause: &Cause, callee: Option<&Body>) -> String {
    let mut printer = Printer::default();
    let reason = match cause {
        Cause::NoAnswer { .. } if callee.is_some_and(Body::is_fact_relation) => "no fact matches".to_owned(),
        Cause::NoAnswer { .. } => "no answer".to_owned(),
        _ => clip(reason(&mut printer, goal, cause), LABEL_WIDTH),
    };
    match goal.shape {
        // A call or a negation has a node of its own.
        _ if callee.is_some() || matches!(cause, Cause::Negation) => format!("✗ {reason}"),
        Shape::Variables(_) => format!("{}\n✗ {reason}", printer.goal(goal, LABEL_WIDTH)),
        _ => format!("{}\n✗ {reason}", clip(goal.source(), LABEL_WIDTH)),
    }
}

/// Tells the trace and the profile, if they are wanted.
fn note(search: &mut Search, kind: EventKind, goal: Mention) {
    Recorder::with(search, |recorder, search| {
        if let Some(call) = goal.as_call().filter(|_| recorder.purpose.follows_calls()) {
            recorder.note(&search.machine, kind, call);
        }
    });
}

fn answered(search: &mut Search) -> Step {
    search.machine.clock.refund();
    if !Recorder::is_due(search) {
        return Step::AwaitTurn;
    }
    let Watch { has_answered, last_calls, goal, .. } = search.state();
    last_calls.answer(search);
    has_answered.set(&mut search.machine, true);
    note(search, EventKind::Answer, goal);
    Recorder::deliver_then(search, Step::Succeed)
}

fn ended(search: &mut Search) -> Step {
    let Watch { has_answered, last_calls, goal, context, tip } = search.state();
    last_calls.end(search);
    search.machine.clock.refund();
    if has_answered.get(&search.machine) {
        return Step::Fail;
    }
    if !Recorder::is_due(search) {
        return Step::AwaitTurn;
    }
    let context = Context::unpack(search, context);
    if !context.in_table || goal.callee(&search.machine).is_some_and(Body::is_opaque) {
        note(search, EventKind::Failure, goal);
    }
    if context.takes_blame(search) {
        if let Some(slot) = Recorder::of(search).sketch.as_ref().map(|sketch| sketch.tip) {
            search.machine.set(slot, tip);
        }
        context.blame_goal(search, goal);
    }
    Recorder::deliver_then(search, Step::Fail)
}

/// The step after the last goal of the query. If no answer comes of it, then labelling has failed.
pub(super) fn reached_the_end(search: &mut Search) -> Step {
    search.machine.clock.refund();
    let recorder = Recorder::of(search);
    let (goal, reach) = (Instance::of_query(recorder.query), Reach { progress: FINISHED, depth: 0 });
    let failure = Failure::new(goal, Cause::NoLabelling, Calls::default());
    recorder.deaths.add((0, 0, 0), reach, || Death { failure, reach, callee: None });
    Step::Succeed
}
