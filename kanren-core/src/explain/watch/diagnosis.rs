//! The watched run of an explanation. `question` calls [`diagnose`], whose listener, [`Diagnosis`], keeps the furthest
//! failure of each goal, and the proof of each branch.
//!
//! The proof and the tokens of a parse are in slots, and so belong to the branch. All else is shared by the branches.
//! The steps that are added here refund the clock, so that they do not count toward the query's limit.

use std::cmp::Reverse;

use super::context::{Context, Cover, FINISHED};
use super::exhaustion;
use super::goals::{Activation, GoalRef, view_calls};
use super::lemmas::Lemmas;
use super::proof::Proof;
use super::ranking::{BranchProgress, FailedGoal, FurthestFailures, GoalKey, Lengths};
use super::recorder::{Describe, Recorder, RunListener};
use super::run;
use super::view::{Viewer, values_of};
use crate::explain::report::{CallChain, Cause, Choice, Explanation, Failure, Instance, Location, Outcome};
use crate::interpret::Env;
use crate::machine::{Extension, Key, Machine, Root, Slot, Word};
use crate::query::{Answer, Request, Run};
use crate::search::ir::{Form, Source};
use crate::search::{Body, Search, Step};

/// A parse fails further at each token, so its failures keep only this many calls at each end of their chain.
const PARSE_CALLS: u64 = 2;
/// A chain of calls is not worth showing for its depth until it is this long.
const MIN_DEEPEST: u64 = 16;

struct Diagnosis {
    /// Whether derivations have `==`, `!=` and the like.
    keeps_tests: bool,
    proof: Proof,
    /// The proofs of the answers in tables.
    lemmas: Lemmas,
    failures: FurthestFailures,
    /// The tokens that were left when the branch last started on a rule or a part of one.
    tokens: Slot<Word>,
    lengths: Lengths,
    /// A chain of calls that is at least half as long as the longest so far. To copy it at each new depth would be
    /// slow.
    deepest: CallChain,
    /// The first goal whose Rust code raised an error, and the calls that led to it.
    culprit: Option<(Instance, CallChain)>,
}

/// Watches `request` up to its first answer. `prepare` gets the search before it starts.
///
/// This gives the explanation so far, the body that each of its failures called, and the run, which can go on
/// unwatched.
pub(crate) fn diagnose(
    request: &Request,
    prepare: impl FnOnce(&mut Search),
) -> (Explanation, Vec<Option<&'static Body>>, Run) {
    let mut run: Run = run::start(request, |search| {
        prepare(search);
        search.push(reached_the_end, []);
        Diagnosis {
            keeps_tests: request.wanted.is_some(),
            proof: Proof::new(&mut search.machine),
            lemmas: Lemmas::default(),
            failures: FurthestFailures::default(),
            tokens: search.machine.slot(Word::NIL),
            lengths: Lengths::default(),
            deepest: CallChain::default(),
            culprit: None,
        }
    });
    let mut explanation: Explanation = Explanation::new(match run.next() {
        Ok(None) => Outcome::Empty,
        Ok(Some(answer)) => Outcome::Answer(Answer(answer)),
        Err(error) => Outcome::Stopped(error),
    });
    explanation.steps = run.search.machine.clock.now();
    explanation.relations = Recorder::of(&mut run.search).tally.ranked(explanation.steps);
    Recorder::of(&mut run.search).is_muted = true;
    let callees = Recorder::with_listener(&mut run.search, |diagnosis: &mut Diagnosis, search| {
        diagnosis.fill_in(search, Instance::of_query(request.site), &mut explanation)
    });
    (explanation, callees, run)
}

impl Diagnosis {
    /// Moves what was kept into `explanation`, and gives the body that each of its failures called.
    fn fill_in(
        &mut self,
        search: &mut Search,
        query: Instance,
        explanation: &mut Explanation,
    ) -> Vec<Option<&'static Body>> {
        if let Outcome::Answer(_) = explanation.outcome {
            let derivation = off_the_clock(search, |search| self.proof.derivation(search, &self.lemmas, 0, query));
            explanation.derivation = self.lemmas.expand(derivation);
            return Vec::new();
        }
        let mut failures: Vec<FailedGoal> = std::mem::take(&mut self.failures).ranked().collect();
        if let Outcome::Stopped(error) = &explanation.outcome {
            // A branch that was stopped at its very end has not failed.
            failures.retain(|(failure, _)| !failure.is_of_labelling);
            explanation.deepest = std::mem::take(&mut self.deepest);
            explanation.culprit = self.culprit.take().filter(|_| !error.is_limit());
        }
        let callees: Vec<Option<&Body>>;
        (explanation.failures, callees) = failures.into_iter().unzip();
        for Failure { derivation, .. } in &mut explanation.failures {
            *derivation = self.lemmas.expand(std::mem::take(derivation));
        }
        callees
    }
}

impl Extension for Diagnosis {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.proof, visitor);
        Root::visit(&mut self.tokens, visitor);
        // The keys are words, which the collector may move.
        self.lengths.by_list.clear();
    }
}

impl RunListener for Diagnosis {
    fn reached(&mut self, search: &mut Search, context: Context, source: &'static Source, env: Env) {
        if source.takes_tokens && matches!(source.form, Form::Comparison) {
            // Such a comparison has the tokens on its left.
            let (_, sides) = values_of(search, source, env);
            search.machine.set(self.tokens, sides[0]);
        }
        let is_kept: bool = context.cover == Cover::Negated || self.keeps_tests && context.is_in_proof();
        let is_test = || {
            matches!(source.form, Form::Comparison)
                || ["fd", "pred"].iter().any(|name| Location::from(source).is_macro(name))
        };
        if is_kept && is_test() {
            let (goal, depth) = (GoalRef::new(&mut search.machine, source, env), context.depth(&search.machine));
            self.proof.add_goal(&mut search.machine, context.parent, goal, depth + 1);
        }
    }

    fn entered(&mut self, search: &mut Search, context: &mut Context, goal: GoalRef) {
        let (depth, machine) = (context.depth(&search.machine), &mut search.machine);
        if context.is_in_proof() {
            context.parent = self.proof.add_goal(machine, context.parent, goal, depth);
        }
        // A rule of a grammar has its tokens as its last argument but one.
        if let Some(args) = goal.as_call().filter(|call| call.site(machine).is_rule).map(|call| call.args(machine)) {
            machine.set(self.tokens, machine.field(args, args.arity() - 2));
        }
        if depth >= MIN_DEEPEST.max(2 * self.deepest.depth()) {
            self.deepest = view_calls(machine, &mut Viewer::default(), context.calls(machine));
        }
    }

    fn entered_table(&mut self, search: &mut Search, context: &mut Context) {
        // The body runs in a strand of its own, and starts a proof of its own, which becomes a lemma.
        self.proof.clear(&mut search.machine);
        search.push_with(keep_lemma, context.call);
        context.parent = Some(0);
        if !context.is_in_proof() {
            context.cover = Cover::Table;
        }
    }

    fn chose(&mut self, machine: &mut Machine, context: Context, choice: Choice) {
        if let Some(parent) = context.parent.filter(|_| context.is_in_proof()) {
            self.proof.add_choice(machine, parent, choice);
        }
    }

    fn failed(&mut self, search: &mut Search, context: Context, goal: GoalRef, describe: Describe<'_>) {
        let (heap, tokens) = (&search.machine, search.machine.walk(self.tokens.get(&search.machine)));
        let (location, callee) = (goal.location(heap), goal.callee(heap));
        let key =
            (location.text.as_ptr().addr(), location.line, callee.map_or(0, |body| std::ptr::from_ref(body).addr()));
        // In a parse, how many tokens the input has, and how many are left.
        let lengths = context.input.and_then(|input| self.lengths.of(heap, input).zip(self.lengths.of(heap, tokens)));
        // A call that fails is not among the calls that led to it.
        let depth: u64 = context.depth(heap) - u64::from(callee.is_some());
        let progress =
            BranchProgress { goals: context.progress, tokens_left: lengths.map(|(_, left)| Reverse(left)), depth };
        let describe = |search: &mut Search| {
            let mut viewer: Viewer = Viewer::default();
            let ((goal, cause), heap) = (describe(search, &mut viewer), &search.machine);
            let is_kept = |at: u64| at <= depth && (lengths.is_none() || at <= PARSE_CALLS || at + PARSE_CALLS > depth);
            let calls = view_calls(heap, &mut viewer, context.calls(heap).filter(|call| is_kept(call.depth(heap))));
            let mut failure: Failure = Failure::new(goal, cause, calls);
            if let Some(offset) = lengths.and_then(|(all, left)| all.checked_sub(left)) {
                failure.token = Some((offset, tokens.is(Key::PAIR).then(|| viewer.view(heap, heap.field(tokens, 0)))));
            }
            if let (Cause::Negation, Some(negation)) = (&failure.cause, context.parent) {
                failure.derivation = self.proof.derivation(search, &self.lemmas, negation, failure.goal.clone());
            }
            (failure, callee)
        };
        self.failures.add(key, progress, || off_the_clock(search, describe));
    }

    fn raised(&mut self, search: &mut Search, context: Context, source: &'static Source, env: Env) {
        let mut viewer: Viewer = Viewer::default();
        let goal: Instance = viewer.goal(search, source, env);
        self.culprit.get_or_insert((goal, view_calls(&search.machine, &mut viewer, context.calls(&search.machine))));
    }
}

/// Runs `work` without spending the query's steps, and drops any error that it raises.
fn off_the_clock<T>(search: &mut Search, work: impl FnOnce(&mut Search) -> T) -> T {
    let mut spare = search.machine.clock.duplicate();
    spare.limits.max_steps = u64::MAX;
    let (clock, had_fault) = (std::mem::replace(&mut search.machine.clock, spare), search.machine.has_fault());
    let result: T = work(search);
    search.machine.clock = clock;
    if !had_fault {
        _ = search.machine.take_fault();
    }
    result
}

/// The step after the body of a tabled relation, whose call is the argument.
fn keep_lemma(search: &mut Search) -> Step {
    search.machine.clock.refund();
    let call: Activation = search.state();
    Recorder::with_listener(search, |Diagnosis { lemmas, proof, .. }, search| {
        let root: Instance = Instance::bare(call.site(&search.machine).location);
        off_the_clock(search, |search| {
            lemmas.add(search, call, |lemmas, search| proof.derivation(search, lemmas, 0, root))
        });
    });
    Step::Succeed
}

/// The step after the last goal of the query. It notes a failure of labelling in advance, which is shown only if no
/// answer comes of any branch.
fn reached_the_end(search: &mut Search) -> Step {
    search.machine.clock.refund();
    let &mut Recorder { query, posted, .. } = Recorder::of(search);
    let describe = |search: &mut Search| {
        let exhausted: Option<Cause> = exhaustion::at_the_end(search, &mut Viewer::default(), posted);
        let failure: Failure =
            Failure::new(Instance::bare(query), exhausted.unwrap_or(Cause::NoLabelling), CallChain::default());
        (Failure { is_of_labelling: true, ..failure }, None)
    };
    let progress: BranchProgress = BranchProgress { goals: FINISHED, ..BranchProgress::default() };
    Recorder::with_listener(search, |it: &mut Diagnosis, search| {
        it.failures.add(GoalKey::default(), progress, || off_the_clock(search, describe))
    });
    Step::Succeed
}
