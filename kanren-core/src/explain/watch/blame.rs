//! Describing a goal that has failed. `observer` and `ports` call these, and each tells the run's listener of one
//! failure, with a closure that works out the [`Cause`]. Any unification that this takes is undone.
//!
//! An *opaque* goal is one that is not looked into: a relation of the library, a test in Rust, or a constraint.
//! [`Postings`] are the goals that have left constraints in the branch.

use super::causes::{Postings, tentatively};
use super::context::Context;
use super::exhaustion;
use super::goals::GoalRef;
use super::recorder::Recorder;
use super::view::Viewer;
use crate::explain::report::{Cause, Instance, Notation};
use crate::interpret::{Env, holds};
use crate::machine::Word;
use crate::search::ir::{Form, GoalIr, Source};
use crate::search::{Body, Search};

/// Whether a failure in `context` is reported.
pub(super) fn is_blamed(search: &mut Search, context: Context) -> bool {
    context.is_shown() && Recorder::blames(search)
}

/// Whether some arm is worth trying. If no clause matches, that is reported as one failure, and not one for each
/// clause.
pub(super) fn has_arm_or_report(search: &mut Search, context: Context, arms: &'static [GoalIr], env: Env) -> bool {
    let mut matches = |head: &[GoalIr]| tentatively(search, |search| head.iter().all(|node| holds(search, node, env)));
    if arms.iter().any(|arm| clause(arm).is_none_or(|(_, head)| matches(head))) {
        return true;
    }
    if let Some(goal) = context.goal(&mut search.machine, env).filter(|_| !search.machine.has_fault()) {
        report(search, context, goal, &|search, viewer, posted| {
            let first_mismatch = |(source, head): (&'static Source, &[GoalIr])| {
                tentatively(search, |search| {
                    // The unifications before the one that fails are made, and that one is not.
                    let fails =
                        |node: &&GoalIr| !tentatively(search, |it| holds(it, node, env)) || !holds(search, node, env);
                    head.iter().find(fails).map(|node| mismatch(search, viewer, posted, source, node, env))
                })
            };
            let clauses = arms.iter().filter_map(clause).filter_map(first_mismatch).collect();
            (goal.instance(search, viewer), Cause::NoClause { clauses })
        });
    }
    false
}

/// Reports a unification, a disequality or a test.
pub(super) fn report_check(search: &mut Search, context: Context, node: &'static GoalIr, env: Env) {
    let Some(goal) = context.goal(&mut search.machine, env) else { return };
    match (node, context.source(&search.machine)) {
        // A clause for another kind of term, as `[]` is for a list with items, is no mistake. Another clause does
        // match.
        (GoalIr::Unify(subject, pattern), Some(Source { form: Form::Clause(..), .. }))
            if pattern.variable().is_none() && !env.build(search, subject).may_meet(env.build(search, pattern)) => {}
        (GoalIr::Unify(..), Some(source)) => {
            report(search, context, goal, &|search, viewer, posted| {
                mismatch(search, viewer, posted, source, node, env)
            });
        }
        (GoalIr::Differ(..), _) => report(search, context, goal, &|search, viewer, posted| {
            let (instance, words) = (goal.instance(search, viewer), goal.words_and_variables(search));
            (instance, exhaustion::in_goal(search, viewer, posted, &words, true).unwrap_or(Cause::Equal))
        }),
        _ => report_opaque(search, context, goal, true),
    }
}

/// Reports an opaque goal that has ended without an answer.
pub(super) fn report_no_answer(search: &mut Search, context: Context, goal: GoalRef) {
    let narrows =
        |body: &Body| body.is_opaque() && ["distincto", "distinct", "element", "count"].contains(&body.site.relation);
    let is_constraint: bool = goal.callee(&search.machine).is_some_and(narrows);
    report_opaque(search, context, goal, is_constraint);
}

/// If the goal `is_constraint`, the cause may be that it took the last value from a variable of a finite type.
fn report_opaque(search: &mut Search, context: Context, goal: GoalRef, is_constraint: bool) {
    report(search, context, goal, &|search, viewer, posted| {
        let (instance, words) = (goal.instance(search, viewer), goal.words_and_variables(search));
        if is_constraint && let Some(exhausted) = exhaustion::in_goal(search, viewer, posted, &words, true) {
            return (instance, exhausted);
        }
        (instance, Cause::NoAnswer { constraints: posted.bearing_on(search, viewer, goal) })
    });
}

/// Reports a `not!` whose negated goal has an answer.
pub(super) fn report_negation(search: &mut Search, context: Context, goal: GoalRef) {
    report(search, context, goal, &|search, viewer, _| (goal.instance(search, viewer), Cause::Negation));
}

fn report(
    search: &mut Search,
    context: Context,
    goal: GoalRef,
    describe: &dyn Fn(&mut Search, &mut Viewer, Postings) -> (Instance, Cause),
) {
    Recorder::with(search, |&mut Recorder { ref mut listener, posted, .. }, search| {
        listener.failed(search, context, goal, &|search, viewer| describe(search, viewer, posted));
    });
}

/// The source and the unifications of the head, if `arm` is a clause.
fn clause(arm: &'static GoalIr) -> Option<(&'static Source, &'static [GoalIr])> {
    let GoalIr::Written(source @ Source { form: Form::Clause(head, _), node: GoalIr::All(goals, _), .. }) = arm else {
        return None;
    };
    Some((source, &goals[..*head as usize]))
}

/// Describes a unification that fails.
fn mismatch(
    search: &mut Search,
    viewer: &mut Viewer,
    posted: Postings,
    source: &'static Source,
    node: &GoalIr,
    env: Env,
) -> (Instance, Cause) {
    let GoalIr::Unify(left, right) = node else { unreachable!("only a unification has a clash") };
    let variables: Vec<Word> =
        [left, right].iter().filter_map(|side| Some(env.unwalked(&search.machine, side.variable()?))).collect();
    let (left, right) = (env.build(search, left), env.build(search, right));
    let notation = if matches!(source.form, Form::Clause(..)) { Notation::Clause } else { Notation::Comparison("==") };
    let instance: Instance = viewer.instance(&search.machine, source.into(), notation, &[left, right]);
    let cause: Cause = posted.clash(search, viewer, left, right);
    // Two atoms may clash since a variable was bound to the last value that its type had left.
    let is_value = |side: Word| !search.machine.walk(side).has_subterms();
    let may_be_last: bool = matches!(cause, Cause::Clash { .. }) && is_value(left) && is_value(right);
    if may_be_last && let Some(exhausted) = exhaustion::in_goal(search, viewer, posted, &variables, false) {
        return (instance, exhausted);
    }
    (instance, cause)
}
