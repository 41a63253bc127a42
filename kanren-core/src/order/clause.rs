//! Clauses, and finding those that a call may still use.

use super::routine::{Callee, RoutineId};
use super::template::{Register, Registers, Template, outermost};
use crate::constraints::differ;
use crate::machine::{Word, tag};
use crate::search::Search;
use crate::search::outline::Test;

/// A set of clauses or of arguments, by position. It fits in a record.
pub(super) type Mask = u64;

/// How many members a [`Mask`] may have.
pub(super) const MASK_BITS: usize = 59;

/// The positions in `mask`, lowest first.
#[inline]
pub(super) fn positions(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

/// A conjunction, in which the order that was written matters only among goals of one kind.
pub(super) struct Clause {
    pub(super) arity: usize,
    pub(super) registers: usize,
    /// The first of each is built, and the second matched against that.
    pub(super) equations: Box<[[Template; 2]]>,
    pub(super) checks: Box<[Check]>,
    /// Its other goals, from the last to the first.
    pub(super) spawns: Box<[Spawn]>,
    /// For each call of its own relation, the arguments that are smaller than its own.
    pub(super) recursions: Box<[Mask]>,
}

pub(super) enum Check {
    Differ([Template; 2]),
    Test(Test, Box<[Template]>),
}

/// A goal that becomes a pending call.
pub(super) struct Spawn {
    /// With none, it is the clause's own.
    pub(super) routine: Option<RoutineId>,
    /// What may lead to the routine that a [`Function`](super::routine::Routine::Function) would.
    pub(super) callee: Option<Callee>,
    pub(super) args: Box<[Template]>,
    pub(super) is_recursive: bool,
}

impl Clause {
    /// Runs the primitive goals, on arguments that have been loaded.
    #[inline]
    pub(super) fn holds(&self, search: &mut Search, registers: &mut Registers) -> bool {
        for [subject, pattern] in &self.equations {
            let subject = registers.build(search, subject);
            if !registers.unify(search, subject, pattern) {
                return false;
            }
        }
        self.checks.iter().all(|check| match check {
            Check::Differ([left, right]) => {
                let sides = [registers.build(search, left), registers.build(search, right)];
                differ(&mut search.machine, sides)
            }
            Check::Test(test, args) => registers.with_built(search, args, test),
        })
    }

    /// False only if [`holds`](Self::holds) would be.
    fn may_hold(&self, search: &mut Search, registers: &mut Registers) -> bool {
        registers.forget(self.arity..self.registers);
        for [subject, pattern] in &self.equations {
            let subject = registers.build(search, subject);
            if !registers.may_unify(&search.machine, subject, pattern) {
                return false;
            }
        }
        self.checks.iter().all(|check| check.may_hold(search, registers))
    }
}

impl Check {
    /// Decides it if that takes no more than comparing atoms, or arithmetic on known integers.
    fn may_hold(&self, search: &mut Search, registers: &mut Registers) -> bool {
        match self {
            Self::Differ(sides) => {
                let [left, right] = sides.each_ref().map(|side| registers.peek(&search.machine, side));
                left != right || left == Word::NONE || left.has_subterms()
            }
            Self::Test(test, args) => {
                let mut values = args.iter().map(|arg| registers.peek(&search.machine, arg));
                if let Some(other) = values.find(|value| value.tag() != tag::INT) {
                    registers.touched.extend(other.is_var().then_some(other));
                    return true;
                }
                // An overflow is for the clause to raise, if it gets that far.
                registers.with_built(search, args, test) || search.machine.take_fault().is_err()
            }
        }
    }
}

/// A disjunction of clauses.
pub(super) struct Rules {
    pub(super) arity: usize,
    /// The most that a clause has.
    pub(super) registers: usize,
    pub(super) clauses: Box<[Clause]>,
    switches: Box<[Switch]>,
    /// The clauses that call other relations and not their own.
    pub(super) delegating: Mask,
    /// The arguments that are smaller in every call of the relation by itself.
    pub(super) measure: Mask,
}

/// The clauses that the outermost layer of one argument allows.
struct Switch {
    argument: Register,
    cases: Box<[(Word, Mask)]>,
    otherwise: Mask,
}

impl Switch {
    fn on(argument: Register, clauses: &[Clause]) -> Option<Self> {
        let demand = |clause: &Clause| {
            clause.equations.iter().find_map(|[subject, pattern]| {
                pattern.outermost().filter(|_| matches!(*subject, Template::Known(register) if register == argument))
            })
        };
        let demands: Vec<Option<Word>> = clauses.iter().map(demand).collect();
        let allowed =
            |case| demands.iter().rev().fold(0, |mask, &own| mask << 1 | Mask::from(own.is_none() || own == case));
        let is_first = |&(at, case): &(usize, &Option<Word>)| !demands[..at].contains(case);
        let cases = demands.iter().enumerate().filter(is_first).filter_map(|(_, &case)| Some((case?, allowed(case))));
        let cases: Box<[_]> = cases.collect();
        (!cases.is_empty()).then(|| Self { argument, cases, otherwise: allowed(None) })
    }
}

impl Rules {
    pub(super) fn new(arity: usize, clauses: Vec<Clause>, delegating: Mask) -> Self {
        let recursions = clauses.iter().flat_map(|clause| clause.recursions.iter().copied());
        Self {
            arity,
            registers: clauses.iter().map(|clause| clause.registers).fold(arity, usize::max),
            switches: (0..arity).filter_map(|argument| Switch::on(argument, &clauses)).collect(),
            measure: recursions.reduce(|common, mask| common & mask).unwrap_or(0),
            clauses: clauses.into(),
            delegating,
        }
    }

    /// The clauses that the outermost layers of the walked `args` allow.
    #[inline]
    pub(super) fn candidates(&self, args: &[Word]) -> Mask {
        let mut mask = (1 << self.clauses.len()) - 1;
        for Switch { argument, cases, otherwise } in &self.switches {
            if !args[*argument].is_var() {
                let layer = outermost(args[*argument]);
                mask &= cases.iter().find(|case| case.0 == layer).map_or(*otherwise, |case| case.1);
            }
        }
        mask
    }

    /// Those of the `candidates` that may hold for the arguments that have been loaded. The variables that could rule
    /// out more of them are left in `touched`.
    pub(super) fn probe(&self, search: &mut Search, registers: &mut Registers, candidates: Mask) -> Mask {
        let mut viable = 0;
        for at in positions(candidates) {
            let before = registers.touched.len();
            if self.clauses[at].may_hold(search, registers) {
                viable |= 1 << at;
            } else {
                registers.touched.truncate(before);
            }
        }
        viable
    }
}
