//! The loop that chooses one goal after another, and has the interpreter run it.
//!
//! A call or a disjunction is *unfolded* inside the loop: the interpreter expands a viable clause, whose body goals take the
//! call's place, and the other clauses are left to a new branch. Any other goal is a step of the search proper, after which
//! the loop goes on from the [inbox](super::inbox). With an observer or without, the same goals are chosen, and the same
//! forks made, apart from those for clauses that fail at once.

use std::ops::ControlFlow::{self, Break, Continue};

use super::assess::Assessment;
use super::clauses::{Clauses, MAX_ARMS};
use super::inbox::{Inbox, InboxSlot, cons, uncons};
use super::line::Segment;
use super::pending::{Invocation, Lineage, PendingGoal};
use super::procedure::{Kind, Procedure, Procedures};
use super::recursion::Mask;
use super::resolvent::{Assessor, Choice, Resolvent};
use super::speculation::SpeculationSlot;
use crate::interpret::{BodyGoal, Env, Evaluate, Runnable, Selection, select};
use crate::machine::{Extension, Ref, Root, Word, record};
use crate::search::{Frame, Search, Step};

/// What a run in any order keeps between its steps.
#[derive(Clone)]
struct Run {
    evaluator: &'static dyn Evaluate,
    assessor: Assessor,
    inbox: InboxSlot,
    speculation: SpeculationSlot,
    /// The goals of the clause that has just been expanded.
    body_goals: Vec<BodyGoal>,
}

impl Extension for Run {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.inbox, visitor);
        Root::visit(&mut self.speculation, visitor);
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(self.clone()))
    }
}

impl Run {
    fn of(search: &Search) -> &Self {
        search.machine.extensions.peek().expect("the search is in any order")
    }
}

/// Makes `search` choose its goal order.
pub(super) fn install(search: &mut Search) {
    static SELECTION: Selection = Selection { add, isolate: hide_inbox, unfold: unfold_observed };
    let evaluator: &dyn Evaluate = select(search, &SELECTION);
    let mut assessor: Assessor = Assessor::default();
    assessor.is_observed = evaluator.is_observed();
    let (inbox, speculation) = (InboxSlot::new(&mut search.machine), SpeculationSlot::new(&mut search.machine));
    search.machine.extensions.put(Box::new(Run { evaluator, assessor, inbox, speculation, body_goals: Vec::new() }));
}

fn hide_inbox(search: &mut Search) {
    Run::of(search).inbox.hide(search);
}

/// A branch, for the length of one step of the search, which may run many goals.
struct Solver<'a> {
    search: &'a mut Search,
    run: Box<Run>,
    resolvent: Resolvent,
}

/// Whether the loop goes on, or how it ends.
type Flow = ControlFlow<Exit>;

enum Exit {
    Step(Step),
    /// The interpreter is to run this goal, once the solver has been put away.
    Run(Runnable, Invocation),
}

const FAIL: Flow = Break(Exit::Step(Step::Fail));

record! {
    /// The arguments of the step that enters the next arm of a disjunction.
    struct Arms {
        resolvent: Ref<Resolvent>,
        /// The goal that is being unfolded, with the disjunction's environment and observer.
        parent: Ref<PendingGoal>,
        viable: Mask,
        next: usize,
    }
}

impl<'a> Solver<'a> {
    /// A step that does `first`, and then runs goals until one needs a step of its own or the search must look up.
    #[inline(always)]
    fn step(search: &'a mut Search, resolvent: Resolvent, first: impl FnOnce(&mut Self) -> Flow) -> Step {
        let run: Box<Run> = search.machine.extensions.take().expect("the search is in any order");
        let mut solver: Self = Self { search, run, resolvent };
        let exit: Exit = first(&mut solver).break_value().unwrap_or_else(|| solver.solve());
        let Self { search, run, .. } = solver;
        let evaluator: &dyn Evaluate = run.evaluator;
        search.machine.extensions.put(run);
        match exit {
            Exit::Step(step) => step,
            Exit::Run(code, goal) => evaluator.run(search, code, goal.args, goal.observer),
        }
    }

    #[inline(never)]
    fn solve(&mut self) -> Exit {
        // An error comes before the next choice.
        let mut may_go_on: bool = !self.search.machine.clock.is_ringing();
        while may_go_on {
            let flow: Flow = match self.resolvent.choose(self.search, &mut self.run.assessor) {
                Choice::Run(pending, assessment) => self.run(pending, assessment),
                Choice::Fail => FAIL,
                Choice::Succeed => {
                    let frames: Vec<Frame> = self.resolvent.open_calls.close(&self.search.machine, None);
                    self.succeed_with(frames)
                }
            };
            if let Break(exit) = flow {
                return exit;
            }
            may_go_on = self.search.machine.clock.advance(1);
        }
        let resume = |search: &mut Search| {
            let resolvent: Resolvent = search.state();
            Solver::step(search, resolvent, |_| Continue(()))
        };
        Exit::Step(self.search.jump_with(resume, self.resolvent))
    }

    #[inline(always)]
    fn run(&mut self, pending: PendingGoal, assessment: Assessment) -> Flow {
        match self.procedure(&pending).kind {
            _ if self.run.assessor.is_observed => self.run_observed(pending, assessment),
            Kind::Rules(..) | Kind::Disjunction(_) => self.unfold(pending, assessment.viable),
            Kind::Constraint(body) => {
                self.search.load_args(pending.goal.args);
                self.run.body_goals.clear();
                if matches!((body.code)(self.search), Step::Succeed) { self.replace(&pending) } else { FAIL }
            }
            _ => self.hand_over(pending, assessment),
        }
    }

    #[inline(always)]
    fn procedure(&self, pending: &PendingGoal) -> &Procedure {
        self.run.assessor.procedures.get(pending.goal.procedure)
    }

    #[inline(always)]
    fn clauses(&self, pending: &PendingGoal) -> Option<&'static Clauses> {
        let (Kind::Rules(_, clauses) | Kind::Disjunction(clauses)) = self.procedure(pending).kind else { return None };
        Some(clauses)
    }

    /// Unfolds a call or a disjunction, with its `viable` clauses.
    fn unfold(&mut self, mut pending: PendingGoal, mut viable: Mask) -> Flow {
        let clauses: &Clauses = self.clauses(&pending).expect("the goal has clauses");
        let Invocation { args, observer, .. } = pending.goal;
        if let Procedure { code: Runnable::Body(body), kind: Kind::Rules(outline, _), .. } = *self.procedure(&pending) {
            self.search.note_call(body);
            self.run.body_goals.clear();
            if !self.run.evaluator.expand_body(self.search, outline, args, observer, &mut self.run.body_goals) {
                return FAIL;
            }
            // Goals that have been woken must run before a fork.
            match self.run.body_goals[..] {
                [BodyGoal { args, observer, .. }]
                    if clauses.arms.is_some() && self.search.machine.ready().is_empty() =>
                {
                    pending.goal = Invocation { args, observer, ..pending.goal };
                }
                _ => return self.replace(&pending),
            }
        }
        let arms = clauses.arms.expect("the goal is a disjunction");
        if self.run.assessor.is_observed {
            let observer =
                self.run.evaluator.begin_choice(self.search, arms, Env(pending.goal.args), pending.goal.observer);
            let Some(observer) = observer else { return FAIL };
            (pending.goal.observer, viable) = (observer, clauses.all());
        }
        let Some(at) = next_arm(viable, 0, arms.len()) else { return FAIL };
        if let Some(next) = next_arm(viable, at + 1, arms.len()) {
            let (resolvent, parent) = (self.search.machine.add(self.resolvent), self.search.machine.add(pending));
            self.search.or_else(other_arms, Arms { resolvent, parent, viable, next });
        }
        self.enter_arm(&pending, clauses, at)
    }

    #[inline(always)]
    fn enter_arm(&mut self, parent: &PendingGoal, clauses: &Clauses, at: usize) -> Flow {
        let (arms, Invocation { args, observer, .. }) = (clauses.arms.unwrap_or_default(), parent.goal);
        self.run.body_goals.clear();
        if !self.run.evaluator.expand_arm(self.search, (arms, at), Env(args), observer, &mut self.run.body_goals) {
            return FAIL;
        }
        self.replace(parent)
    }

    /// Puts the goals that have just been expanded in the place of `parent`.
    fn replace(&mut self, parent: &PendingGoal) -> Flow {
        if !self.search.machine.ready().is_empty() {
            // The goals that have been woken go in that place too, and before these.
            self.put_away(*parent, Assessment::DOOMED);
            return Break(Exit::Step(deliver_next(
                self.search,
                &mut self.run.assessor.procedures,
                &self.run.body_goals,
            )));
        }
        let mut segment: Segment = parent.segment;
        let calls_others: bool = self.clauses(parent).is_some_and(|clauses| clauses.calling_others != 0);
        if self.run.body_goals.is_empty() {
            segment.close(&mut self.search.machine);
        }
        while let Some(goal) = self.run.body_goals.pop() {
            let Some(goal) = Invocation::of(self.search, &mut self.run.assessor.procedures, &goal) else { return FAIL };
            let mut lineage: Lineage = Lineage { birth: self.resolvent.ageing.steps, ..parent.lineage };
            if calls_others && !goal.is_recursive {
                lineage.callers = parent.callers_with_itself(&mut self.search.machine);
            }
            let segment: Segment = segment.split_off(&mut self.search.machine, self.run.body_goals.is_empty());
            self.resolvent.push(&mut self.search.machine, PendingGoal { goal, segment, lineage });
        }
        Continue(())
    }

    /// Makes a list of goals, last first, pending in `segment`.
    fn replace_by_list(&mut self, mut segment: Segment, lineage: Lineage, mut goals: Word) -> Flow {
        if goals == Word::NIL {
            segment.close(&mut self.search.machine);
        }
        while goals != Word::NIL {
            let goal: Invocation;
            (goal, goals) = uncons(&self.search.machine, goals);
            let segment: Segment = segment.split_off(&mut self.search.machine, goals == Word::NIL);
            self.resolvent.push(&mut self.search.machine, PendingGoal { goal, segment, lineage });
        }
        Continue(())
    }

    /// Puts the resolvent in an inbox, to be taken up again when the goal that is `running` holds.
    fn put_away(&mut self, running: PendingGoal, assessment: Assessment) {
        self.search.push(collect, []);
        let (resolvent, running) = (self.search.machine.add(self.resolvent), self.search.machine.add(running));
        let inbox = Inbox { resolvent, running, assessment, collector: self.search.continuation(), goals: Word::NIL };
        self.run.inbox.put(&mut self.search.machine, inbox);
    }

    /// Ends the step by going on with a goal that needs steps of its own.
    #[inline(never)]
    fn hand_over(&mut self, pending: PendingGoal, assessment: Assessment) -> Flow {
        let Procedure { code, kind, has_effects } = *self.procedure(&pending);
        let is_effect: bool = matches!(kind, Kind::Table) || has_effects && matches!(kind, Kind::Step | Kind::Each);
        if is_effect && self.run.speculation.is_speculating(&self.search.machine) {
            return Break(Exit::Step(self.run.speculation.abandon(self.search)));
        }
        self.put_away(pending, assessment);
        match kind {
            // Each labelling that an optimum tries must pass the goals that it wakes.
            Kind::Optimum => self.run.inbox.hide(self.search),
            Kind::Subsearch(_) if pending.segment.strict_blocker(&self.search.machine).is_some() => {
                self.run.speculation.begin(self.search, self.run.inbox, pending.goal);
            }
            _ => {}
        }
        Break(Exit::Run(code, pending.goal))
    }

    /// Runs a goal after the observer has heard of the calls that the search is turning from. A call goes to the
    /// observer, and is unfolded when it comes back.
    #[inline(never)]
    fn run_observed(&mut self, pending: PendingGoal, assessment: Assessment) -> Flow {
        let run = |search: &mut Search| {
            let (resolvent, (pending, assessment)): (Ref<Resolvent>, (Ref<PendingGoal>, Assessment)) = search.state();
            let (resolvent, pending) = (search.machine.read(resolvent), search.machine.read(pending));
            search.machine.clock.refund();
            Solver::step(search, resolvent, |solver| match solver.procedure(&pending).kind {
                Kind::Disjunction(_) => solver.unfold(pending, assessment.viable),
                _ => solver.hand_over(pending, assessment),
            })
        };
        let frames: Vec<Frame> = self.resolvent.open_calls.close(&self.search.machine, Some(pending.lineage.birth));
        let (resolvent, pending) = (self.search.machine.add(self.resolvent), self.search.machine.add(pending));
        self.search.push_with(run, (resolvent, (pending, assessment)));
        self.succeed_with(frames)
    }

    /// Ends the step by going on with `frames`, the last first.
    fn succeed_with(&mut self, frames: Vec<Frame>) -> Flow {
        frames.into_iter().for_each(|frame| self.search.push_closure(frame));
        Break(Exit::Step(Step::Succeed))
    }
}

/// The first of `count` arms, from the one at `from` on, that is `viable`.
#[inline(always)]
fn next_arm(viable: Mask, from: usize, count: usize) -> Option<usize> {
    let at: usize = if from < MAX_ARMS { from + (viable >> from).trailing_zeros() as usize } else { from };
    (at < count).then_some(at)
}

/// The step that enters the next arm of a disjunction.
fn other_arms(search: &mut Search) -> Step {
    let arms @ Arms { resolvent, parent, viable, next: at } = search.state();
    let (resolvent, parent) = (search.machine.read(resolvent), search.machine.read(parent));
    Solver::step(search, resolvent, |solver| {
        let clauses: &Clauses = solver.clauses(&parent).expect("the goal has clauses");
        if let Some(next) = next_arm(viable, at + 1, clauses.arms.unwrap_or_default().len()) {
            solver.search.or_else(other_arms, Arms { next, ..arms });
        }
        solver.enter_arm(&parent, clauses, at)
    })
}

/// As [`Selection::unfold`]. The frame that would have emptied the inbox stays on the continuation, and finds none.
fn unfold_observed(search: &mut Search, observer: Word) -> Step {
    let inbox: Inbox = Run::of(search).inbox.take(&mut search.machine).expect("the call was chosen");
    let (mut resolvent, mut call) = (search.machine.read(inbox.resolvent), search.machine.read(inbox.running));
    resolvent.open_calls.open(search, inbox.collector, resolvent.ageing.steps);
    call.goal.observer = observer;
    Solver::step(search, resolvent, |solver| solver.unfold(call, inbox.assessment.viable))
}

/// As [`Selection::add`].
fn add(search: &mut Search, goals: &[BodyGoal]) -> Step {
    let mut run: Box<Run> = search.machine.extensions.take().expect("the search is in any order");
    let step: Step = deliver_next(search, &mut run.assessor.procedures, goals);
    search.machine.extensions.put(run);
    step
}

/// Ends the step by delivering `goals` in the next, so that the goals that have been woken deliver theirs first.
fn deliver_next(search: &mut Search, procedures: &mut Procedures, goals: &[BodyGoal]) -> Step {
    let mut list: Word = Word::NIL;
    for goal in goals {
        let Some(goal) = Invocation::of(search, procedures, goal) else { return Step::Fail };
        list = cons(&mut search.machine, goal, list);
    }
    if goals.is_empty() { Step::Succeed } else { search.jump(deliver, [list]) }
}

/// The step that puts a list of goals in the inbox, or else runs them as a resolvent of their own.
fn deliver(search: &mut Search) -> Step {
    let ([goals], inbox) = (search.args(), Run::of(search).inbox);
    search.machine.clock.refund();
    if inbox.deliver(&mut search.machine, goals) {
        return Step::Succeed;
    }
    let (segment, resolvent) = (Segment::whole_line(&mut search.machine), Resolvent::new(&mut search.machine));
    Solver::step(search, resolvent, |solver| solver.replace_by_list(segment, Lineage::ROOT, goals))
}

/// The step that empties the inbox, and goes on with its resolvent.
fn collect(search: &mut Search) -> Step {
    let Some(inbox) = Run::of(search).inbox.take(&mut search.machine) else {
        search.machine.clock.refund();
        return Step::Succeed;
    };
    let (resolvent, parent) = (search.machine.read(inbox.resolvent), search.machine.read(inbox.running));
    Solver::step(search, resolvent, |solver| {
        // Whether a call goes through its Rust function depends on earlier runs, and must not show.
        let is_look_up: bool = matches!(solver.procedure(&parent).code, Runnable::Function);
        let birth: u64 = if is_look_up { parent.lineage.birth } else { resolvent.ageing.steps };
        solver.replace_by_list(parent.segment, Lineage { birth, ..parent.lineage }, inbox.goals)
    })
}
