//! Probing: finding the clauses that a call may still use, without binding anything.
//!
//! For `membero(1, [2, ..t])`, the clause `(_, [x, ..])` is ruled out, since 1 is not 2. For `membero(y, [2, ..t])`
//! both clauses are *viable*, and `y` is *relevant*: binding it could rule one out. A probe may keep a clause that
//! would fail, and never drops one that would hold. `assess` probes each call that it ranks. The values of a clause's
//! variables are kept in the [`Probe`], and any error that a test or a constant raises is taken back.

use super::clauses::{Clause, Clauses};
use super::recursion::{Mask, positions};
use crate::machine::{Case, Heap, Key, Word, tag};
use crate::search::Search;
use crate::search::ir::{CaseOf, GoalIr, Pattern, constant};

/// How many compounds a probe enters to compare two terms.
const MAX_COMPARED: u32 = 24;
/// The value of a variable of which the probe knows nothing.
const UNKNOWN: Word = Word::NONE;

/// Room for probing. Nothing here outlasts a step.
#[derive(Clone, Default)]
pub(super) struct Probe {
    /// The walked arguments of the goal in hand.
    pub(super) args: Vec<Word>,
    /// The unbound variables whose binding could change what has been found of the goal in hand.
    pub(super) relevant: Vec<Word>,
    /// The value of each variable of the clause in hand, by number, or [`UNKNOWN`].
    values: Vec<Word>,
    operands: Vec<Word>,
}

impl Probe {
    /// Those of the `candidates` that may hold of [`args`](Self::args).
    pub(super) fn viable(&mut self, search: &mut Search, clauses: &Clauses, candidates: Mask) -> Mask {
        if self.values.len() < clauses.variable_count {
            self.values.resize(clauses.variable_count, UNKNOWN);
        }
        for (&parameter, &arg) in clauses.parameters.iter().zip(&self.args) {
            self.values[parameter as usize] = arg;
        }
        let mut viable: Mask = 0;
        for at in positions(candidates) {
            let before: usize = self.relevant.len();
            if self.may_hold(search, &clauses.clauses[at]) {
                viable |= 1 << at;
            } else {
                self.relevant.truncate(before);
            }
        }
        viable
    }

    #[inline(always)]
    fn may_hold(&mut self, search: &mut Search, clause: &Clause) -> bool {
        for &local in &clause.variables {
            self.values[local as usize] = UNKNOWN;
        }
        for &(subject, pattern) in &clause.equations {
            let subject: Word = self.values[subject as usize];
            if subject != UNKNOWN && !self.may_unify(search, subject, pattern) {
                return false;
            }
        }
        clause.checks.iter().all(|check| self.may_pass(search, check))
    }

    /// False only if a disequality or a test would fail. It is decided if that takes no more than comparing atoms, or
    /// arithmetic on known integers.
    fn may_pass(&mut self, search: &mut Search, check: &GoalIr) -> bool {
        match check {
            GoalIr::Differ(left, right) => {
                let (left, right) = (self.peek(search, left), self.peek(search, right));
                left != right || left == UNKNOWN || left.is_var() || left.has_subterms()
            }
            GoalIr::Test(test, args, _) => {
                self.operands.clear();
                for arg in *args {
                    let value: Word = self.peek(search, arg);
                    if value.tag() != tag::INT {
                        self.relevant.extend(Some(value).filter(|value| value.is_var()));
                        return true;
                    }
                    self.operands.push(value);
                }
                // An overflow is for the clause to raise, if it gets that far.
                test(search, &self.operands) || search.machine.take_fault().is_err()
            }
            _ => unreachable!("a clause has no other check"),
        }
    }

    /// The walked value of a variable or a constant, or else [`UNKNOWN`].
    #[inline(always)]
    fn peek(&self, search: &mut Search, pattern: &Pattern) -> Word {
        match *pattern {
            Pattern::Var(local) | Pattern::New(local) => self.values[local as usize],
            Pattern::Blank | Pattern::Wildcard | Pattern::List([_, ..]) => UNKNOWN,
            Pattern::Tailed(_) | Pattern::Tuple(_) | Pattern::Data(..) => UNKNOWN,
            Pattern::Constant(evaluate) => {
                let value: Word = evaluate(search);
                // One that does not convert is for the clause to raise.
                if search.machine.take_fault().is_ok() && !value.is_var() { value } else { UNKNOWN }
            }
            _ => constant(search, pattern),
        }
    }

    /// False only if unifying `word` with `pattern` would fail. The macros limit how deep this recurses.
    #[inline(always)]
    fn may_unify(&mut self, search: &mut Search, word: Word, pattern: &Pattern) -> bool {
        let word: Word = search.machine.walk(word);
        match *pattern {
            Pattern::Blank => true,
            Pattern::Var(local) | Pattern::New(local) if self.values[local as usize] == UNKNOWN => {
                self.values[local as usize] = word;
                true
            }
            _ => self.may_match(search, word, pattern),
        }
    }

    fn may_match(&mut self, search: &mut Search, mut word: Word, pattern: &Pattern) -> bool {
        if let Some((items, tail)) = pattern.as_list() {
            for item in items {
                if !word.is(Key::PAIR) {
                    return self.listen_if_unbound(word);
                }
                let [head, rest] = search.machine.fields(word);
                if !self.may_unify(search, head, item) {
                    return false;
                }
                word = search.machine.walk(rest);
            }
            return self.may_unify(search, word, tail);
        }
        match *pattern {
            Pattern::Var(local) | Pattern::New(local) => {
                self.may_equal(&search.machine, word, self.values[local as usize], &mut { MAX_COMPARED })
            }
            _ if word.is_var() => self.listen_if_unbound(word),
            Pattern::Tuple(fields) => {
                word.is(Key::tuple(fields.len()))
                    && (0..fields.len()).all(|at| self.may_unify(search, search.machine.field(word, at), &fields[at]))
            }
            Pattern::Data(CaseOf::Path(case), fields, _) => {
                let case: Case = case();
                if !word.is(case.key()) {
                    return case.check_name().is_err();
                }
                fields.iter().all(|(position, field)| {
                    self.may_unify(search, search.machine.field(word, position.within(case)), field)
                })
            }
            _ => {
                let value: Word = self.peek(search, pattern);
                value == UNKNOWN || self.may_equal(&search.machine, word, value, &mut { MAX_COMPARED })
            }
        }
    }

    /// Whether the walked `word` is an unbound variable. If so, it is noted as relevant.
    #[inline(always)]
    fn listen_if_unbound(&mut self, word: Word) -> bool {
        if word.is_var() {
            self.relevant.push(word);
        }
        word.is_var()
    }

    /// As [`may_unify`](Self::may_unify), for two walked words. It enters at most `budget` compounds. It does not ask
    /// whether they are marked as ground, since the time at which the collector marks them must not show in the order
    /// of answers.
    #[inline(always)]
    fn may_equal(&mut self, heap: &Heap, left: Word, right: Word, budget: &mut u32) -> bool {
        if self.listen_if_unbound(left) || self.listen_if_unbound(right) {
            return true;
        }
        if !left.is_compound() || !left.is(right.key()) {
            return left == right;
        }
        left.index() == right.index() || *budget == 0 || self.fields_may_equal(heap, left, right, budget)
    }

    fn fields_may_equal(&mut self, heap: &Heap, left: Word, right: Word, budget: &mut u32) -> bool {
        *budget -= 1;
        let mut fields = heap.all_fields(left).iter().zip(heap.all_fields(right));
        fields.all(|(&left, &right)| self.may_equal(heap, heap.walk(left), heap.walk(right), budget))
    }
}
