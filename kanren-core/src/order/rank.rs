//! How good a choice a call is.

use super::call::Call;
use super::clause::{Clause, Mask, Rules, positions};
use super::engine::Engine;
use super::routine::Routine;
use crate::facts::estimate;
use crate::machine::{Heap, Word, record, tag};
use crate::search::Members;
use crate::search::outline::Task;

/// A spine is followed for this many compounds. A longer one counts as closed.
const LONG: u64 = 16;
/// How many compounds of its arguments are looked through, each time, to see whether a call may overtake others.
const PATIENCE: u32 = 64;
/// A recursion that is not known to end takes this many steps ahead of the calls before it, which may be there to stop it.
const LEAD: u32 = 64;

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Class {
    /// It does not fork, and is no step of a recursion.
    Immediate,
    /// It has one clause left, and something to work on.
    Sure,
    /// It is a search of its own, or reads one, and the calls written before it have run.
    Subsearch,
    /// It forks, and its recursion is known to end.
    Finite,
    Guess,
    /// It must come after all others.
    Last,
    /// It may not run yet.
    Blocked,
}

/// When a call may run before those that are written before it.
enum Overtaking {
    Always,
    IfGround,
    Never,
}

record! {
    /// A class, then an order within that, and then the call's age, as one number. The least runs first.
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    pub(super) struct Rank(u64)

    pub(super) struct Verdict {
        pub(super) rank: Rank,
        /// For a call of rules, the clauses that may hold.
        pub(super) viable: Mask,
        /// Whether it may be a step of an endless recursion.
        pub(super) is_doubtful: bool,
    }
}

impl Verdict {
    fn of_rank(rank: Rank) -> Self {
        Self { rank, viable: 0, is_doubtful: false }
    }
}

impl Rank {
    const AGE_BITS: u32 = 21;
    const CLASS_SHIFT: u32 = 56;

    #[inline]
    fn new(class: Class, order: u64) -> Self {
        Self((class as u64) << Self::CLASS_SHIFT | order << Self::AGE_BITS)
    }

    /// The fewest doubts first, then the fewest alternatives, then the smallest.
    fn finite(call: &Call, width: usize, size: u64) -> Self {
        let (doubts, width) = (u64::from(call.lineage.doubts).min(0x3ff), width.min(0xf_ffff) as u64);
        Self::new(Class::Finite, doubts << 25 | width << 5 | size)
    }

    /// The fewest unbound arguments first, and then the largest.
    fn guess(unbound: usize, size: u64) -> Self {
        Self::new(Class::Guess, (unbound as u64) << 5 | (LONG - size))
    }

    /// Among equals the youngest comes first, so that a branch finishes what it has begun.
    #[inline]
    pub(super) fn of_call(self, call: &Call) -> Self {
        if self.is(Class::Last) { self } else { Self(self.0 | !call.lineage.birth & ((1 << Self::AGE_BITS) - 1)) }
    }

    /// Sure calls take turns.
    #[inline]
    pub(super) fn in_turn(self, turn: u64) -> Self {
        if self.is(Class::Sure) { Self::new(Class::Sure, turn & ((1 << 35) - 1)) } else { self }
    }

    #[inline]
    pub(super) fn is(self, class: Class) -> bool {
        self.0 >> Self::CLASS_SHIFT == class as u64
    }

    /// Whether it is a guess with no closed compound to work on.
    #[inline]
    pub(super) fn is_blind(self) -> bool {
        self.is(Class::Guess) && self.0 >> Self::AGE_BITS & 0x1f == LONG
    }
}

/// How many compounds there are along the last fields of a walked term, or the variable where those end.
#[inline]
fn spine(heap: &Heap, mut word: Word) -> Result<u64, Word> {
    let mut length = 0;
    while word.has_subterms() && length < LONG {
        (word, length) = (heap.walk(heap.field(word, word.arity() - 1)), length + 1);
    }
    if word.is_var() { Err(word) } else { Ok(length) }
}

#[inline]
fn is_closed(heap: &Heap, word: Word) -> bool {
    word.is_ground() || spine(heap, word).is_ok()
}

/// `Ok` for a ground term, and otherwise its first variable, unless it is too large to tell.
fn groundness(heap: &Heap, word: Word, patience: &mut u32) -> Result<(), Option<Word>> {
    if !word.has_subterms() {
        return if word.is_var() { Err(Some(word)) } else { Ok(()) };
    }
    *patience = patience.checked_sub(1).ok_or(None)?;
    heap.all_fields(word).iter().try_for_each(|&field| groundness(heap, heap.walk(field), patience))
}

/// Whether each call that `clause` makes of its own relation has a smaller argument of the kind that `test` asks for.
#[inline]
fn shrinks(clause: &Clause, args: &[Word], test: impl Fn(Word) -> bool) -> bool {
    clause.recursions.iter().all(|&smaller| positions(smaller).any(|at| test(args[at])))
}

impl Engine<'_> {
    /// `None` if the call has no answer. The variables whose binding could change the verdict are left in `touched`.
    /// A call that `is_alone` runs whatever its rank, so that is not worked out.
    #[inline]
    pub(super) fn assess(&mut self, call: &Call, routine: &Routine, is_alone: bool) -> Option<Verdict> {
        self.registers.touched.clear();
        let verdict: Option<Verdict> = match routine {
            Routine::Rules(rules) => self.assess_rules(call, rules, is_alone),
            _ => self.rank_other(call, routine, is_alone).map(Verdict::of_rank),
        };
        // An observer must see the call fail, and may even make it hold.
        verdict.or_else(|| call.goal.map(|_| Verdict::of_rank(Rank::new(Class::Sure, 0))))
    }

    #[inline]
    fn assess_rules(&mut self, call: &Call, rules: &Rules, is_alone: bool) -> Option<Verdict> {
        self.registers.load(&self.search.machine, call.args, rules.registers);
        let candidates = rules.candidates(self.registers.first(rules.arity));
        // To run the only candidate is as good as to probe it.
        if candidates.is_power_of_two()
            && let Some(verdict) = self.sure(call, rules, candidates, is_alone)
        {
            return Some(verdict);
        }
        let viable = rules.probe(self.search, &mut self.registers, candidates);
        if viable == 0 {
            return None;
        }
        let may_be_sure = is_alone || viable != candidates && viable.is_power_of_two();
        let sure = may_be_sure.then(|| self.sure(call, rules, viable, is_alone)).flatten();
        Some(sure.unwrap_or_else(|| self.unsure(call, rules, viable)))
    }

    /// The verdict on a call with one viable clause, if it is sure.
    #[inline(always)]
    fn sure(&self, call: &Call, rules: &Rules, viable: Mask, is_alone: bool) -> Option<Verdict> {
        let (heap, args) = (&self.search.machine, self.registers.first(rules.arity));
        let is_safe = is_alone
            || shrinks(&rules.clauses[viable.trailing_zeros() as usize], args, |arg| !arg.is_var())
                && !(rules.delegating & viable != 0 && call.is_reentry(heap));
        let is_food = |&arg: &Word| arg.tag() == tag::INT || arg.has_subterms() && is_closed(heap, arg);
        let must_yield: bool = !is_safe && call.lineage.doubts >= LEAD && call.place.blocker(heap).is_some();
        let rank: Rank = if must_yield { Rank::finite(call, usize::MAX, LONG) } else { Rank::new(Class::Sure, 0) };
        let verdict = Verdict { rank, viable, is_doubtful: !is_safe };
        (is_safe || args.iter().any(is_food)).then_some(verdict)
    }

    fn unsure(&mut self, call: &Call, rules: &Rules, viable: Mask) -> Verdict {
        let (heap, args) = (&self.search.machine, self.registers.first(rules.arity));
        let is_finite = positions(viable).all(|at| shrinks(&rules.clauses[at], args, |arg| is_closed(heap, arg)))
            && !(rules.delegating & viable != 0 && call.is_reentry(heap));
        let (mut size, mut unbound) = (0, 0);
        for at in 0..rules.arity {
            let arg = self.registers.first(rules.arity)[at];
            unbound += usize::from(arg.is_var());
            match spine(heap, arg) {
                Ok(length) => size = size.max(length),
                Err(end) if !is_finite => self.registers.touched.push(end),
                Err(_) => {}
            }
        }
        let width = viable.count_ones() as usize;
        let rank = if is_finite { Rank::finite(call, width, size) } else { Rank::guess(unbound, size) };
        Verdict { rank, viable, is_doubtful: !is_finite }
    }

    #[inline(never)]
    fn rank_other(&mut self, call: &Call, routine: &Routine, is_alone: bool) -> Option<Rank> {
        let machine = &mut self.search.machine;
        let of_width = |width| match width {
            0 => None,
            1 => Some(Rank::new(Class::Sure, 0)),
            _ => Some(Rank::finite(call, width, 0)),
        };
        let (class, overtaking): (Class, Overtaking) = match routine {
            Routine::Constraint(_)
            | Routine::Function(..)
            | Routine::Once(..)
            | Routine::Wait { .. }
            | Routine::StandIn(Task::Once) => return Some(Rank::new(Class::Immediate, 0)),
            Routine::Guard(guard) if guard.test.spawns.is_empty() => return Some(Rank::new(Class::Immediate, 0)),
            Routine::Facts(_) if is_alone => return of_width(1),
            Routine::Facts(relation) => {
                self.registers.load(machine, call.args, call.args.arity());
                let width = estimate(machine, relation, self.registers.first(call.args.arity()));
                let ends = machine.all_fields(call.args).iter().map(|&arg| spine(machine, machine.walk(arg)));
                self.registers.touched.extend(ends.filter_map(Result::err));
                return of_width(width);
            }
            Routine::All => return of_width(1),
            Routine::Any => return of_width(machine.shared_object::<Members>(machine.field(call.args, 0)).len()),
            Routine::Each(_) | Routine::StandIn(Task::Each) => {
                return Some(Rank::guess(usize::from(machine.walk(machine.field(call.args, 0)).is_var()), 0));
            }
            Routine::Guard(_) | Routine::StandIn(Task::Settle) => (Class::Subsearch, Overtaking::Always),
            Routine::Table(..) | Routine::StandIn(Task::Table) => (Class::Subsearch, Overtaking::IfGround),
            Routine::Placeholder => (Class::Immediate, Overtaking::IfGround),
            Routine::Label(_) => (Class::Guess, Overtaking::Never),
            _ => (Class::Last, Overtaking::Never),
        };
        let Some(blocker) = call.place.blocker(machine) else { return Some(Rank::new(class, 0)) };
        self.registers.touched.push(blocker);
        let obstacle: Result<(), Option<Word>> = match overtaking {
            Overtaking::Always => Ok(()),
            Overtaking::IfGround => groundness(machine, call.args, &mut { PATIENCE }),
            Overtaking::Never => Err(None),
        };
        self.registers.touched.extend(obstacle.err().flatten());
        Some(match obstacle {
            Err(_) => Rank::new(Class::Blocked, 0),
            // Nothing can interrupt it, and it might not end on a value that a call before it would refuse.
            Ok(()) if class == Class::Subsearch => Rank::finite(call, usize::MAX, 0),
            Ok(()) => Rank::new(class, 0),
        })
    }
}
