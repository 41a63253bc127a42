//! Assessing a pending goal: whether it may run yet, and its [`Rank`].
//!
//! | Call of `appendo` | Viable clauses | Class | Why |
//! |---|--:|---|---|
//! | `([1, ..t], s, out)` | 1 | determinate | The recursion goes down an instantiated argument. |
//! | `(l, s, [1, 2])` | 2 | finite | It goes down a list of known length. |
//! | `(l, s, [1, ..t])` | 2 | guess | No argument that shrinks has a known length. |
//!
//! The resolvent assesses each new or woken goal. A clause is *viable* unless a probe rules it out. Assessing also
//! lists in [`Probe::relevant`] the variables that the goal is to listen to. It changes nothing that another goal can
//! see, except that `fd::minimize` and `fd::maximize` let the goals behind them in line go first.

use super::clauses::{Clause, Clauses};
use super::pending::PendingGoal;
use super::probe::Probe;
use super::procedure::{GoalKind, Procedure, Subsearch};
use super::rank::{Class, MAX_SIZE, Rank};
use super::recursion::{Mask, positions};
use crate::constraints::first_unbound;
use crate::facts::estimate;
use crate::interpret::Env;
use crate::machine::{Heap, Machine, Word, record, tag};
use crate::search::ir::GoalIr;
use crate::search::{Members, Search};

/// A recursion that is not known to end takes at most this many steps as a determinate goal while there are goals
/// before it in line, which may be there to stop it.
const MAX_LEAD: u32 = 64;
/// Put in place of the input of a subsearch whose speculation has met effectful code. The subsearch then waits until it
/// is first in line.
pub(super) const MAY_NOT_OVERTAKE: Word = Word::bool(false);

record! {
    pub(super) struct Assessment {
        pub(super) rank: Rank,
        /// For a goal with clauses, those that may hold.
        pub(super) viable: Mask,
        /// Whether running the goal may be a step of an endless recursion.
        pub(super) is_unbounded: bool,
    }
}

impl Assessment {
    /// For a goal that cannot hold, and is run at once only so that its failure or its error is seen.
    pub(super) const DOOMED: Self = Self::of(Rank::of(Class::Immediate));

    const fn of(rank: Rank) -> Self {
        Self { rank, viable: 0, is_unbounded: false }
    }
}

impl Probe {
    /// `None` if the goal has no answer. The variables whose binding could change the result are left in `relevant`. A
    /// goal that `is_alone` in the resolvent runs whatever its rank, so its rank is not worked out.
    #[inline(always)]
    pub(super) fn assess(
        &mut self,
        search: &mut Search,
        pending: &mut PendingGoal,
        procedure: &Procedure,
        is_alone: bool,
    ) -> Option<Assessment> {
        let (heap, args): (&Heap, Word) = (&search.machine, pending.goal.args);
        self.relevant.clear();
        self.args.clear();
        let clauses: &Clauses = match procedure.kind {
            GoalKind::Rules(ir, _) if ir.is_tabled && self.listen_for(pending.segment.blocker(heap)) => {
                return Some(Assessment::of(Rank::of(Class::Blocked)));
            }
            GoalKind::Rules(_, clauses) => {
                heap.all_fields(args).iter().for_each(|&arg| self.args.push(heap.walk(arg)));
                clauses
            }
            GoalKind::Disjunction(clauses) => {
                self.args.extend(clauses.parameters.iter().map(|&local| Env(args).get(heap, local)));
                clauses
            }
            _ => return self.rank_other(search, pending, procedure, is_alone).map(Assessment::of),
        };
        let candidates: Mask = clauses.candidates(&self.args);
        // To run the only candidate is as good as to probe it.
        if candidates.is_power_of_two()
            && let Some(assessment) = self.as_determinate(heap, pending, clauses, candidates, is_alone)
        {
            return Some(assessment);
        }
        let viable: Mask = self.viable(search, clauses, candidates);
        if viable == 0 {
            // A test that comes before the clauses may raise an error.
            return clauses.common.iter().any(|goal| matches!(goal, GoalIr::Test(..))).then_some(Assessment::DOOMED);
        }
        if (is_alone || viable != candidates && viable.is_power_of_two())
            && let Some(assessment) = self.as_determinate(&search.machine, pending, clauses, viable, is_alone)
        {
            return Some(assessment);
        }
        Some(self.as_choice(&search.machine, pending, clauses, viable))
    }

    /// Assesses a call with one viable clause. `None` if the clause could only build terms without end, since it
    /// shrinks no instantiated argument, and no argument is an integer or a compound of known length.
    #[inline(always)]
    fn as_determinate(
        &self,
        heap: &Heap,
        pending: &PendingGoal,
        clauses: &Clauses,
        viable: Mask,
        is_alone: bool,
    ) -> Option<Assessment> {
        let mut rank: Rank = Rank::of(Class::Determinate);
        let clause: &Clause = &clauses.clauses[viable.trailing_zeros() as usize];
        if is_alone || self.shrinks(clause, |arg| !arg.is_var()) && !is_mutual(heap, pending, clauses, viable) {
            return Some(Assessment { rank, viable, is_unbounded: false });
        }
        if !self.args.iter().any(|&arg| arg.tag() == tag::INT || arg.has_subterms() && is_closed(heap, arg)) {
            return None;
        }
        if pending.lineage.unbounded_steps >= MAX_LEAD && pending.segment.blocker(heap).is_some() {
            rank = Rank::finite(pending.lineage.unbounded_steps, usize::MAX, MAX_SIZE);
        }
        Some(Assessment { rank, viable, is_unbounded: true })
    }

    /// Assesses a call that is not determinate.
    fn as_choice(&mut self, heap: &Heap, pending: &PendingGoal, clauses: &Clauses, viable: Mask) -> Assessment {
        let is_finite: bool = positions(viable)
            .all(|at| self.shrinks(&clauses.clauses[at], |arg| is_closed(heap, arg)))
            && !is_mutual(heap, pending, clauses, viable);
        let (mut size, mut unbound) = (0, 0);
        for &arg in &self.args {
            unbound += usize::from(arg.is_var());
            match spine_length(heap, arg) {
                Ok(length) => size = size.max(length),
                Err(end) if !is_finite => self.relevant.push(end),
                Err(_) => {}
            }
        }
        let (steps, alternatives) = (pending.lineage.unbounded_steps, viable.count_ones() as usize);
        let rank: Rank = if is_finite { Rank::finite(steps, alternatives, size) } else { Rank::guess(unbound, size) };
        Assessment { rank, viable, is_unbounded: !is_finite }
    }

    /// Whether each call that `clause` makes of its own relation shrinks an argument that passes `test`.
    #[inline(always)]
    fn shrinks(&self, clause: &Clause, test: impl Fn(Word) -> bool) -> bool {
        clause.recursions.iter().all(|&smaller| positions(smaller).any(|at| test(self.args[at])))
    }

    /// Ranks a goal that has no clauses; `None` if it has no answer.
    #[inline(never)]
    fn rank_other(
        &mut self,
        search: &mut Search,
        pending: &mut PendingGoal,
        procedure: &Procedure,
        is_alone: bool,
    ) -> Option<Rank> {
        if self.must_wait(search, pending, procedure) {
            return Some(Rank::of(Class::Blocked));
        }
        let (machine, args): (&mut Machine, Word) = (&mut search.machine, pending.goal.args);
        let alternatives: usize = match procedure.kind {
            GoalKind::Facts(_) if is_alone => 1,
            GoalKind::Facts(relation) => {
                self.args.extend(machine.all_fields(args).iter().map(|&arg| machine.walk(arg)));
                self.relevant.extend(self.args.iter().filter_map(|&arg| spine_length(machine, arg).err()));
                estimate(machine, relation, &self.args)
            }
            GoalKind::All => 1,
            GoalKind::Any => machine.shared_object::<Members>(machine.field(args, 0)).len(),
            GoalKind::Every if self.listen_for(Some(input(machine, args)).filter(|list| list.is_var())) => {
                return Some(Rank::guess(1, 0));
            }
            GoalKind::Every => 1,
            GoalKind::Each => {
                let item: Option<&Word> = machine.all_fields(input(machine, args)).first();
                return Some(Rank::guess(item.is_some_and(|&item| machine.walk(item).is_var()).into(), 0));
            }
            // Nothing can interrupt a subsearch, and it might not end on a value that a goal before it would refuse.
            GoalKind::Subsearch(_) if self.listen_for(pending.segment.blocker(machine)) => usize::MAX,
            GoalKind::Subsearch(_) | GoalKind::Table => return Some(Rank::of(Class::Subsearch)),
            GoalKind::Label => return Some(Rank::of(Class::Guess)),
            GoalKind::Optimum => {
                pending.segment.step_aside(machine);
                return Some(Rank::of(Class::Last));
            }
            _ => return Some(Rank::of(Class::Immediate)),
        };
        match alternatives {
            0 => None,
            1 => Some(Rank::of(Class::Determinate)),
            _ => Some(Rank::finite(pending.lineage.unbounded_steps, alternatives, 0)),
        }
    }

    /// Whether a goal that has no clauses may not run yet.
    ///
    /// A goal that waits for a variable keeps its place for as long as a goal before it could bind that. Once it is
    /// first in line it runs, which hangs it on the variable as in any search.
    fn must_wait(&mut self, search: &mut Search, pending: &mut PendingGoal, procedure: &Procedure) -> bool {
        let (machine, args): (&mut Machine, Word) = (&mut search.machine, pending.goal.args);
        // A strict goal also waits for the optimums that have stepped aside before it.
        let is_strict: bool = procedure.has_effects
            || matches!(procedure.kind, GoalKind::Subsearch(_)) && input(machine, args) == MAY_NOT_OVERTAKE;
        let blocker =
            if is_strict { pending.segment.strict_blocker(machine) } else { pending.segment.blocker(machine) };
        let Some(blocker) = blocker else { return false };
        let must_wait: bool = match procedure.kind {
            GoalKind::WhenGround => {
                let Some((var, rest)) = first_unbound(machine, input(machine, args)) else { return false };
                // What has been found to be ground is not looked through again.
                let (env, left) = (machine.field(args, 0), machine.pair(var, rest));
                pending.goal.args = machine.pair(env, left);
                self.listen_for(Some(var))
            }
            GoalKind::Until(condition) => {
                let args: &[Word] = machine.all_fields(input(machine, args));
                self.relevant
                    .extend(condition.awaited.iter().map(|&at| machine.walk(args[at])).filter(|arg| arg.is_var()));
                !(condition.holds)(machine, args)
            }
            _ if is_strict => true,
            GoalKind::Subsearch(Subsearch::Grouped(key)) => {
                let key: Word = Env(machine.field(args, 0)).build(search, key);
                self.listen_for(first_unbound(&mut search.machine, key).map(|(var, _)| var))
            }
            GoalKind::Subsearch(Subsearch::Streaming) | GoalKind::Table | GoalKind::Label | GoalKind::Optimum => true,
            _ => false,
        };
        must_wait && self.listen_for(Some(blocker))
    }

    /// Notes `variable` as relevant, so that its binding wakes the goal; `false` if there is none.
    #[inline]
    fn listen_for(&mut self, variable: Option<Word>) -> bool {
        self.relevant.extend(variable);
        variable.is_some()
    }
}

/// The walked input of a [`Runnable::Goal`](crate::interpret::Runnable::Goal).
fn input(heap: &Heap, args: Word) -> Word {
    heap.walk(heap.field(args, 1))
}

/// Whether a viable clause may carry on a recursion through other relations, which is never known to end.
#[inline(always)]
fn is_mutual(heap: &Heap, pending: &PendingGoal, clauses: &Clauses, viable: Mask) -> bool {
    clauses.calling_others & viable != 0 && pending.is_reentry(heap)
}

/// How many compounds lie along the last fields of a walked term, up to [`MAX_SIZE`]; or the variable where they end.
#[inline]
fn spine_length(heap: &Heap, mut word: Word) -> Result<u64, Word> {
    let mut length: u64 = 0;
    while word.has_subterms() && length < MAX_SIZE {
        (word, length) = (heap.walk(heap.field(word, word.arity() - 1)), length + 1);
    }
    if word.is_var() { Err(word) } else { Ok(length) }
}

/// Whether a walked term has a known length, or is so long that it counts as having one.
#[inline]
fn is_closed(heap: &Heap, word: Word) -> bool {
    word.is_ground() || spine_length(heap, word).is_ok()
}
