//! The exit and fail ports of a goal, as in Byrd's box model of Prolog.
//!
//! The exit port is a step after the goal. The fail port is a *lookout*: a branch that comes after all the goal's own
//! and starts from the state before it. A lookout fails without suspending, so it changes no order.
//!
//! `observer` adds the ports. They count answers and failures in the run's tally, and tell the listener. Their steps
//! refund the clock, so that they do not count toward the query's limit.

use super::blame;
use super::context::Context;
use super::goals::GoalRef;
use super::recorder::Recorder;
use super::tally::LastCalls;
use crate::machine::{Common, Ref, record};
use crate::search::{Body, Join, Search, Step};

record! {
    /// The arguments of both ports.
    struct ByrdBox {
        /// Shared by all branches, so that the lookout sees it.
        has_answered: Common<bool>,
        last_calls: LastCalls,
        goal: GoalRef,
        context: Ref<Context>,
    }
}

/// Gives ports to `goal`, which is about to run.
pub(super) fn add(search: &mut Search, context: Context, goal: GoalRef) {
    let &mut Recorder { ref listener, is_lookout, .. } = Recorder::of(search);
    let only_counts: bool = !listener.blames() && !listener.keeps_turns();
    // In a profile, a last call with no alternative left shares the ports of its caller.
    if let Some(call) = goal.as_call().filter(|_| only_counts && !context.in_table)
        && let Some(ByrdBox { last_calls, .. }) = search.sole_heir(exit, fail)
    {
        let row: usize = call.site(&search.machine).row;
        return last_calls.add(&mut search.machine, row);
    }
    let heap = &mut search.machine;
    let ports = ByrdBox {
        has_answered: Common::new(heap, false),
        last_calls: LastCalls::new(heap),
        goal,
        context: heap.add(context),
    };
    // Only the new branch sees `true`. A search tree must not take a lookout for work that is left.
    search.machine.set(is_lookout, true);
    search.branch(Join::Sequence, fail, ports);
    search.machine.set(is_lookout, false);
    search.push_with(exit, ports);
}

fn exit(search: &mut Search) -> Step {
    search.machine.clock.refund();
    if Recorder::is_early(search) {
        return Step::AwaitTurn;
    }
    let ByrdBox { has_answered, last_calls, goal, .. } = search.state();
    has_answered.set(&mut search.machine, true);
    Recorder::with(search, |recorder, search| last_calls.answer(&mut search.machine, &mut recorder.tally));
    count(search, goal, true);
    Recorder::pause_then(search, Step::Succeed)
}

fn fail(search: &mut Search) -> Step {
    search.machine.clock.refund();
    let ByrdBox { has_answered, last_calls, goal, context } = search.state();
    Recorder::with(search, |recorder, search| last_calls.end(&mut search.machine, &mut recorder.tally));
    if has_answered.get(&search.machine) {
        return Step::Fail;
    }
    if Recorder::is_early(search) {
        return Step::AwaitTurn;
    }
    let context: Context = search.machine.read(context);
    if !context.in_table || goal.callee(&search.machine).is_some_and(Body::is_opaque) {
        count(search, goal, false);
    }
    if blame::is_blamed(search, context) {
        blame::report_no_answer(search, context, goal);
    }
    Recorder::pause_then(search, Step::Fail)
}

/// Counts an answer or a failure, if every call has ports.
fn count(search: &mut Search, goal: GoalRef, has_answer: bool) {
    let Some(call) = goal.as_call().filter(|_| !Recorder::blames(search)) else { return };
    Recorder::with(search, |recorder, search| {
        let usage = &mut recorder.tally.rows[call.site(&search.machine).row];
        *(if has_answer { &mut usage.answers } else { &mut usage.failures }) += 1;
        recorder.listener.exited(&search.machine, call, has_answer);
    });
}
