//! Constraints on lists. One whose list has an unknown end waits for it.

use super::formula::Relation;
use super::interval::Interval;
use super::linear::{Linear, post_sum};
use super::propagate::solve;
use super::propagator::Propagator;
use super::ranges::Ranges;
use super::solver::Solver;
use super::variable::IntVar;
use super::{distinct, element};
use crate::machine::{Field, Key, Machine, Slot, Word, record};
use crate::term::{Error, ErrorKind};

record! {
    /// What is asked of a list, which comes with two more terms.
    #[derive(PartialEq, Eq)]
    pub(super) enum Demand {
        /// `list in a..b`, where a wildcard is no end.
        Range,
        /// `list in a..=b`.
        InclusiveRange,
        /// `list in a`.
        Among,
        /// `a in list`.
        Choices,
        /// `a` is the propagator for the items known so far, if there is one.
        Distinct,
        /// The total is `a`.
        Sum,
        /// The index is `a` and the value `b`.
        Element,
        /// `fd::label` met variables without bounds, which are left to the end of the branch.
        Label,
    }

    /// A demand that waits. It hangs on the end of its list, and is on the roster.
    pub(crate) struct Pending {
        pub(crate) is_open: Slot<bool>,
        pub(super) demand: Demand,
        pub(super) list: Word,
        a: Word,
        b: Word,
    }
}

use Demand::{Among, Choices, Distinct, Element, InclusiveRange, Label, Range, Sum};

impl Demand {
    pub(super) fn post(self, solver: &mut Solver, [list, a, b]: [Word; 3]) -> bool {
        if matches!(self, Range | InclusiveRange | Among) {
            return self.confine(solver, list, [a, b]);
        }
        let (mut items, mut end) = (Vec::new(), solver.walk(list));
        while end.is(Key::PAIR) {
            let [item, rest] = solver.fields(end);
            items.push(solver.walk(item));
            end = solver.walk(rest);
        }
        if !solver.charge(items.len()) || !(end.is_var() || end == Word::NIL) {
            return false;
        }
        match self {
            Distinct => {
                if a != Word::NIL {
                    Propagator::from_word(a).finish(solver);
                }
                let Some(propagator) = distinct::post(solver, &items) else { return false };
                end == Word::NIL || self.wait(solver, end, [list, propagator.word(), b])
            }
            _ if end.is_var() => self.wait(solver, end, [list, a, b]),
            Sum => post_sum(solver, items, a),
            Element => element::post(solver, &[&[a, b], &items[..]].concat()),
            _ => Among.confine(solver, a, [list, Word::NIL]),
        }
    }

    /// Applies `in` to an integer, or to those of a list at any depth.
    fn confine(self, solver: &mut Solver, subject: Word, terms: [Word; 2]) -> bool {
        let [a, b] = terms.map(|term| solver.walk(term));
        let end = |word: Word, none: i128| {
            if word == Word::WILDCARD { Some(none) } else { solver.as_int(word).map(i128::from) }
        };
        let allowed: Option<Ranges> = if self == Among {
            solver.items(a).map(|item| Some(Interval::point(solver.as_int(item)?.into()))).collect()
        } else {
            let step = Interval::point((self == Range).into());
            let ends = end(a, Interval::ALL.low).zip(end(b, Interval::ALL.high));
            ends.map(|(low, high)| Interval::at_least(low).meet(Interval::at_most(high) - step).into())
        };
        // Each with whether it is the rest of a list, where a variable is not taken for an integer.
        let (mut next, mut later, mut visited) = (Some((subject, false)), Vec::new(), 0);
        while let Some((part, is_rest)) = next.take().or_else(|| later.pop()) {
            let part = solver.walk(part);
            let holds = if part.is(Key::PAIR) {
                let [item, rest] = solver.fields(part);
                later.push((rest, true));
                next = Some((item, false));
                true
            } else if part == Word::NIL || is_rest {
                part == Word::NIL || part.is_var() && self.wait(solver, part, [part, a, b])
            } else if let Some(allowed) = &allowed {
                confine_to(solver, part, allowed)
            } else {
                self.confine_by_variables(solver, part, [a, b])
            };
            if !holds || !solver.tally(&mut visited) {
                return false;
            }
        }
        true
    }

    fn confine_by_variables(self, solver: &mut Solver, x: Word, [a, b]: [Word; 2]) -> bool {
        if self == Among {
            let index = solver.var();
            return Element.post(solver, [a, index, x]);
        }
        [(a, x, false), (x, b, self == Range)].into_iter().all(|(low, high, is_strict)| {
            [low, high].contains(&Word::WILDCARD)
                || Linear::post_terms(solver, Relation::AtMost, [(1, low), (-1, high)], is_strict.into())
        })
    }

    fn wait(self, machine: &mut Machine, end: Word, terms: [Word; 3]) -> bool {
        let pending = self.enrol(machine, terms);
        machine.watch(end, pending);
        machine.chain_of(end).sort().is_none()
    }

    pub(super) fn enrol(self, machine: &mut Machine, [list, a, b]: [Word; 3]) -> Pending {
        let pending = Pending { is_open: machine.slot(true), demand: self, list, a, b };
        machine.enrol(pending);
        pending
    }
}

fn confine_to(solver: &mut Solver, x: Word, allowed: &Ranges) -> bool {
    if !x.is_var() {
        return solver.as_int(x).is_some_and(|value| allowed.contains(value.into()));
    }
    IntVar::of(solver, x).is_some_and(|x| match allowed.parts() {
        [interval] => x.restrict(solver, *interval),
        parts => x.intersect(solver, parts),
    })
}

impl Pending {
    /// Those of this branch that are still open, latest first.
    pub(super) fn all(machine: &Machine) -> impl Iterator<Item = Self> {
        machine.roster().only(machine).filter(|pending: &Self| pending.is_open.get(machine))
    }

    pub(crate) fn resume(self, machine: &mut Machine) -> bool {
        machine.set(self.is_open, false);
        let (list, terms) = (machine.walk(self.list), [self.list, self.a, self.b]);
        if list.is_var() {
            return self.demand.wait(machine, list, terms);
        }
        (list == Word::NIL || list.is(Key::PAIR)) && solve(machine, |solver| self.demand.post(solver, terms))
    }

    /// The error for one that cannot go on waiting, and says why.
    pub(crate) fn stuck(self, kind: ErrorKind, why: &str) -> Error {
        let name = match self.demand {
            Label => return Error::new(kind, "`fd::label` needs a range for each variable, as in `fd!(x in 0..=9)`"),
            Range | InclusiveRange | Among | Choices => "fd!(.. in ..)",
            Distinct => "fd::distinct",
            Sum => "fd::sum",
            Element => "fd::element",
        };
        Error::new(kind, format!("`{name}` waits for the end of its list, {why}"))
    }
}
