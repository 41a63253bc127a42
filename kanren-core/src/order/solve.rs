//! The loop that chooses one goal after another, and has the interpreter run it.
//!
//! A call or a disjunction is *unfolded* inside the loop: the interpreter expands a viable clause, whose body goals
//! take the call's place, and the other clauses are left to a new branch. Any other goal is a step of the search
//! proper, after which the loop goes on from the [inbox](super::inbox). With an observer or without, the same goals are
//! chosen, and the same forks made, apart from those for clauses that fail at once.
//!
//! `any_order` starts a run with [`install`], and the interpreter then calls [`add`] with the query's goal. The
//! resolvent and the inbox belong to a branch, and [`RunState`] to the run. A step that only passes goals along refunds
//! the clock, so that it does not count toward the limit on steps.

use std::ops::ControlFlow::{self, Break, Continue};

use super::clauses::{Clauses, MAX_ARMS};
use super::inbox::{Inbox, InboxSlot, cons, uncons};
use super::line::Segment;
use super::pending::{Invocation, Lineage, PendingGoal};
use super::procedure::{GoalKind, Procedure, Procedures};
use super::recursion::{MASK_BITS, Mask};
use super::resolvent::{Assessor, Resolvent, Selected};
use super::speculation::SpeculationSlot;
use crate::interpret::{BodyGoal, Env, Evaluate, Runnable, Selection, enter_unobserved, select};
use crate::machine::{Extension, Ref, Root, Word, record};
use crate::search::ir::GoalIr;
use crate::search::{Frame, Search, Step};
use crate::tabling::Reordered;

/// What a run in any order keeps between its steps.
#[derive(Clone)]
struct RunState {
    evaluator: &'static dyn Evaluate,
    assessor: Assessor,
    inbox: InboxSlot,
    speculation: SpeculationSlot,
    /// The goals of the clause that has just been expanded.
    body_goals: Vec<BodyGoal>,
}

impl Extension for RunState {
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>)) {
        Root::visit(&mut self.inbox, visitor);
        Root::visit(&mut self.speculation, visitor);
    }

    #[cfg(feature = "parallel")]
    fn share(&self) -> Option<Box<dyn Extension>> {
        Some(Box::new(self.clone()))
    }
}

impl RunState {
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
    // Tabling reads this marker.
    search.machine.extensions.put(Box::new(Reordered));
    let (inbox, speculation) = (InboxSlot::new(&mut search.machine), SpeculationSlot::new(&mut search.machine));
    search.machine.extensions.put(Box::new(RunState {
        evaluator,
        assessor,
        inbox,
        speculation,
        body_goals: Vec::new(),
    }));
}

fn hide_inbox(search: &mut Search) {
    RunState::of(search).inbox.hide(search);
}

/// A branch, for the length of one step of the search, which may run many goals. It has the [`RunState`] on loan from
/// the machine.
struct Resolver<'a> {
    search: &'a mut Search,
    run: Box<RunState>,
    resolvent: Resolvent,
    /// The goal in hand. It changes in place, because copying a goal that has just been written stalls the processor.
    pending: PendingGoal,
    /// Whether `pending` is the first of the goals that have just become pending. That one is assessed next, so it need
    /// not go into the heap.
    is_new: bool,
}

/// Whether the loop goes on, or how it ends.
type Loop = ControlFlow<Step>;

const FAIL: Loop = Break(Step::Fail);

record! {
    /// The arguments of the step that enters the next arm of a disjunction.
    struct OtherArms {
        resolvent: Ref<Resolvent>,
        /// The goal that is being unfolded, with the disjunction's environment and observer.
        parent: Ref<PendingGoal>,
        viable: Mask,
        next: usize,
    }
}

impl<'a> Resolver<'a> {
    /// A step that does `begin`, and then runs goals until one needs a step of its own or the clock's alarm is due.
    #[inline(always)]
    fn step(
        search: &'a mut Search,
        resolvent: Resolvent,
        pending: PendingGoal,
        begin: impl FnOnce(&mut Self) -> Loop,
    ) -> Step {
        let run: Box<RunState> = search.machine.extensions.take().expect("the search is in any order");
        let mut resolver: Self = Self { search, run, resolvent, pending, is_new: false };
        let step: Step = begin(&mut resolver).break_value().unwrap_or_else(|| resolver.solve());
        resolver.search.machine.extensions.put(resolver.run);
        step
    }

    #[inline(never)]
    fn solve(&mut self) -> Step {
        // An error sets off the alarm, and the search must see it before the next choice.
        let mut may_go_on: bool = !self.search.machine.clock.is_ringing();
        while may_go_on {
            let is_new: bool = std::mem::take(&mut self.is_new);
            let flow: Loop = match self.resolvent.choose(self.search, &mut self.run.assessor, &mut self.pending, is_new)
            {
                Selected::Run(viable) => self.run(viable),
                Selected::Fail => FAIL,
                Selected::Succeed => {
                    let exits: Vec<Frame> = self.resolvent.open_calls.close(&self.search.machine, None);
                    exits.into_iter().for_each(|frame| self.search.push_closure(frame));
                    Break(Step::Succeed)
                }
            };
            if let Break(step) = flow {
                return step;
            }
            may_go_on = self.search.machine.clock.advance(1);
        }
        if self.is_new {
            self.resolvent.push(&mut self.search.machine, self.pending);
        }
        let resume = |search: &mut Search| Resolver::step(search, search.state(), PendingGoal::NONE, |_| Continue(()));
        self.search.jump_with(resume, self.resolvent)
    }

    #[inline(always)]
    fn run(&mut self, viable: Mask) -> Loop {
        match self.procedure().kind {
            _ if self.run.assessor.is_observed => self.hand_over(),
            GoalKind::Rules(..) | GoalKind::Disjunction(_) => self.unfold(viable),
            GoalKind::Constraint(body) => {
                self.search.load_args(self.pending.goal.args);
                self.run.body_goals.clear();
                if matches!((body.code)(self.search), Step::Succeed) { self.replace() } else { FAIL }
            }
            _ => self.hand_over(),
        }
    }

    #[inline(always)]
    fn procedure(&self) -> &Procedure {
        self.run.assessor.procedures.get(self.pending.goal.procedure)
    }

    #[inline(always)]
    fn clauses(&self) -> Option<&'static Clauses> {
        let (GoalKind::Rules(_, clauses) | GoalKind::Disjunction(clauses)) = self.procedure().kind else { return None };
        Some(clauses)
    }

    /// Unfolds a call or a disjunction, with its `viable` clauses. A call first runs the checks of its body. If only a
    /// disjunction is left, the call goes straight on as that disjunction.
    #[inline(always)]
    fn unfold(&mut self, viable: Mask) -> Loop {
        let clauses: &Clauses = self.clauses().expect("the goal has clauses");
        let Invocation { args, observer, .. } = self.pending.goal;
        if let Procedure { code: Runnable::Body(body), kind: GoalKind::Rules(ir, _), .. } = *self.procedure() {
            self.search.note_call(body);
            self.run.body_goals.clear();
            // The environment and the observer of the disjunction, if the call goes straight on to it.
            let mut at_disjunction: Option<(Word, Word)> = None;
            if let (Some(disjunction), false) = (clauses.disjunction, self.run.assessor.is_observed) {
                let Some(env) = enter_unobserved(self.search, ir, args, &clauses.common) else { return FAIL };
                if self.search.machine.ready().is_empty() {
                    at_disjunction = Some((env.0, observer));
                } else {
                    self.run.body_goals.push(BodyGoal::new(Runnable::Disjunction(disjunction), env.0, observer));
                }
            } else if !self.run.evaluator.expand_body(self.search, ir, args, observer, &mut self.run.body_goals) {
                return FAIL;
            } else if let ([only], Some(_)) = (&self.run.body_goals[..], clauses.disjunction)
                && self.search.machine.ready().is_empty()
            {
                at_disjunction = Some((only.args, only.observer));
            }
            // Goals that have been woken must run before a fork, so the disjunction then becomes pending.
            let Some(env_and_observer) = at_disjunction else { return self.replace() };
            (self.pending.goal.args, self.pending.goal.observer) = env_and_observer;
        }
        let arms: &[GoalIr] = clauses.arms();
        if self.run.assessor.is_observed {
            let Invocation { args, observer, .. } = self.pending.goal;
            let Some(observer) = self.run.evaluator.begin_choice(self.search, arms, Env(args), observer) else {
                return FAIL;
            };
            self.pending.goal.observer = observer;
        }
        let Some(at) = next_arm(viable, 0, arms.len()) else { return FAIL };
        if let Some(next) = next_arm(viable, at + 1, arms.len()) {
            let (resolvent, parent) = (self.search.machine.add(self.resolvent), self.search.machine.add(self.pending));
            self.search.or_else(other_arms, OtherArms { resolvent, parent, viable, next });
        }
        self.enter_arm(clauses, at)
    }

    #[inline(always)]
    fn enter_arm(&mut self, clauses: &Clauses, at: usize) -> Loop {
        let (arms, Invocation { args, observer, .. }) = (clauses.arms(), self.pending.goal);
        self.run.body_goals.clear();
        if !self.run.evaluator.expand_arm(self.search, (arms, at), Env(args), observer, &mut self.run.body_goals) {
            return FAIL;
        }
        self.replace()
    }

    /// Puts the goals that have just been expanded in the place of the goal in hand.
    fn replace(&mut self) -> Loop {
        if !self.search.machine.ready().is_empty() {
            // The goals that have been woken go in that place too, and before these.
            self.put_away();
            return Break(deliver_next(self.search, &mut self.run.assessor.procedures, &self.run.body_goals));
        }
        let mut segment: Segment = self.pending.segment;
        let calls_others: bool = self.clauses().is_some_and(|clauses| clauses.calling_others != 0);
        if self.run.body_goals.is_empty() {
            segment.close(&mut self.search.machine);
        }
        for at in (0..self.run.body_goals.len()).rev() {
            let RunState { assessor, body_goals, .. } = &mut *self.run;
            let Some(goal) = Invocation::of(self.search, &mut assessor.procedures, &body_goals[at]) else {
                return FAIL;
            };
            let mut lineage: Lineage = Lineage { birth: self.resolvent.ageing.steps, ..self.pending.lineage };
            if calls_others && !goal.is_recursive {
                lineage.callers = self.pending.callers_with_itself(&mut self.search.machine);
            }
            self.add(goal, &mut segment, lineage, at == 0);
        }
        Continue(())
    }

    /// Makes a list of goals, last first, pending in `segment`.
    fn replace_by_list(&mut self, mut segment: Segment, lineage: Lineage, mut goals: Word) -> Loop {
        if goals == Word::NIL {
            segment.close(&mut self.search.machine);
        }
        while goals != Word::NIL {
            let goal: Invocation;
            (goal, goals) = uncons(&self.search.machine, goals);
            self.add(goal, &mut segment, lineage, goals == Word::NIL);
        }
        Continue(())
    }

    /// Makes `goal` pending, at the end of what is left of `segment`. Goals are added last first, and the first
    /// becomes the goal in hand.
    #[inline(always)]
    fn add(&mut self, goal: Invocation, segment: &mut Segment, lineage: Lineage, is_first: bool) {
        let pending = PendingGoal { goal, segment: segment.split_off(&mut self.search.machine, is_first), lineage };
        if is_first {
            (self.pending, self.is_new) = (pending, true);
        } else {
            self.resolvent.push(&mut self.search.machine, pending);
        }
    }

    /// Puts the resolvent in an inbox, to be taken up again when the goal in hand holds.
    fn put_away(&mut self) {
        self.search.push(empty_inbox, []);
        let (resolvent, running) = (self.search.machine.add(self.resolvent), self.search.machine.add(self.pending));
        let inbox = Inbox { resolvent, running, emptier: self.search.continuation(), goals: Word::NIL };
        self.run.inbox.put(&mut self.search.machine, inbox);
    }

    /// Ends the step by going on with a goal that needs steps of its own. An observer first hears of the calls that the
    /// search is turning from.
    #[inline(never)]
    fn hand_over(&mut self) -> Loop {
        let exits: Vec<Frame> = self.resolvent.open_calls.close(&self.search.machine, Some(self.pending.lineage.birth));
        self.put_away();
        if exits.is_empty() {
            return Break(self.search.jump(start, []));
        }
        self.search.push(start, []);
        exits.into_iter().for_each(|frame| self.search.push_closure(frame));
        Break(Step::Succeed)
    }
}

/// The step that has the interpreter run the goal that the inbox was made for.
fn start(search: &mut Search) -> Step {
    search.machine.clock.refund();
    let &RunState { evaluator, inbox, speculation, ref assessor, .. } = RunState::of(search);
    let PendingGoal { goal, segment, .. } = inbox.running(&search.machine);
    let Procedure { code, kind, has_effects } = *assessor.procedures.get(goal.procedure);
    let is_effect: bool =
        matches!(kind, GoalKind::Table) || has_effects && matches!(kind, GoalKind::Step | GoalKind::Each);
    match kind {
        GoalKind::Disjunction(_) => return unfold_observed(search, goal.observer),
        _ if is_effect && speculation.is_speculating(&search.machine) => return speculation.abandon(search),
        GoalKind::Subsearch(_) if segment.strict_blocker(&search.machine).is_some() => {
            speculation.begin(search, inbox, goal)
        }
        // Each labelling that `fd::minimize` tries must pass the goals that it wakes, so those cannot be left pending.
        GoalKind::Optimum => inbox.hide(search),
        _ => {}
    }
    evaluator.run(search, code, goal.args, goal.observer)
}

/// The first of `count` arms, from the one at `from` on, that is `viable`. Arms from [`MAX_ARMS`] on always are.
#[inline(always)]
fn next_arm(viable: Mask, from: usize, count: usize) -> Option<usize> {
    let at: usize = if from < MAX_ARMS { from + (viable >> from).trailing_zeros() as usize } else { from };
    (at < count).then_some(at)
}

/// The step that enters the next arm of a disjunction.
fn other_arms(search: &mut Search) -> Step {
    let arms @ OtherArms { resolvent, parent, viable, next: at } = search.state();
    let (resolvent, parent) = (search.machine.read(resolvent), search.machine.read(parent));
    Resolver::step(search, resolvent, parent, |resolver| {
        let clauses: &Clauses = resolver.clauses().expect("the goal has clauses");
        if let Some(next) = next_arm(viable, at + 1, clauses.arms().len()) {
            resolver.search.or_else(other_arms, OtherArms { next, ..arms });
        }
        resolver.enter_arm(clauses, at)
    })
}

/// As [`Selection::unfold`]. Every clause is tried, for the observer to see it fail. The frame that would have emptied
/// the inbox stays on the continuation, and finds none.
fn unfold_observed(search: &mut Search, observer: Word) -> Step {
    let inbox: Inbox = RunState::of(search).inbox.take(&mut search.machine).expect("the call was chosen");
    let (mut resolvent, mut call) = (search.machine.read(inbox.resolvent), search.machine.read(inbox.running));
    resolvent.open_calls.open(search, inbox.emptier, resolvent.ageing.steps);
    call.goal.observer = observer;
    Resolver::step(search, resolvent, call, |resolver| resolver.unfold((1 << MASK_BITS) - 1))
}

/// As [`Selection::add`].
fn add(search: &mut Search, goals: &[BodyGoal]) -> Step {
    let mut run: Box<RunState> = search.machine.extensions.take().expect("the search is in any order");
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
    let ([goals], inbox) = (search.args(), RunState::of(search).inbox);
    search.machine.clock.refund();
    if inbox.deliver(&mut search.machine, goals) {
        return Step::Succeed;
    }
    let (segment, resolvent) = (Segment::whole_line(&mut search.machine), Resolvent::new(&mut search.machine));
    Resolver::step(search, resolvent, PendingGoal::NONE, |resolver| {
        resolver.replace_by_list(segment, Lineage::ROOT, goals)
    })
}

/// The step that empties the inbox, and goes on with its resolvent.
fn empty_inbox(search: &mut Search) -> Step {
    let Some(inbox) = RunState::of(search).inbox.take(&mut search.machine) else {
        search.machine.clock.refund();
        return Step::Succeed;
    };
    let (resolvent, parent) = (search.machine.read(inbox.resolvent), search.machine.read(inbox.running));
    Resolver::step(search, resolvent, parent, |resolver| {
        // Whether a call goes through its Rust function depends on earlier runs, and must not show.
        let is_look_up: bool = matches!(resolver.procedure().code, Runnable::Function);
        let birth: u64 = if is_look_up { parent.lineage.birth } else { resolvent.ageing.steps };
        resolver.replace_by_list(parent.segment, Lineage { birth, ..parent.lineage }, inbox.goals)
    })
}
