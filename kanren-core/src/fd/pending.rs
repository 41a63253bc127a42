//! Constraints on lists. One whose list has an unknown end waits for it.
//!
//! A branch's roster, `Machine::integers`, has its integer variables and the [`Pending`] constraints.

use super::formula::Relation;
use super::interval::Interval;
use super::linear::Linear;
use super::propagator::Propagator;
use super::ranges::Ranges;
use super::unknown::Unknown;
use super::{distinct, element};
use crate::machine::{Key, Machine, Watch, Word, roster};
use crate::term::{Error, ErrorKind};

/// What is asked of a list, which comes with two more terms.
#[derive(Clone, Copy, PartialEq, Eq)]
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

use Demand::{Among, Choices, Distinct, Element, InclusiveRange, Label, Range, Sum};

const DEMANDS: [Demand; 8] = [Range, InclusiveRange, Among, Choices, Distinct, Sum, Element, Label];

impl Demand {
    pub(super) fn post(self, machine: &mut Machine, [list, a, b]: [Word; 3]) -> bool {
        if matches!(self, Range | InclusiveRange | Among) {
            return self.confine(machine, list, [a, b]);
        }
        let (mut items, mut end) = (Vec::new(), machine.walk(list));
        while end.is(Key::PAIR) {
            let [item, rest] = machine.fields(end);
            items.push(machine.walk(item));
            end = machine.walk(rest);
        }
        if !machine.charge(items.len()) || !(end.is_var() || end == Word::NIL) {
            return false;
        }
        match self {
            Distinct => {
                if a != Word::NIL {
                    Propagator(a).finish(machine);
                }
                let Some(propagator) = distinct::post(machine, &items) else { return false };
                end == Word::NIL || self.wait(machine, end, [list, propagator.0, b])
            }
            _ if end.is_var() => self.wait(machine, end, [list, a, b]),
            Sum => Linear::post_terms(machine, Relation::Equals, items.into_iter().map(|x| (1, x)).chain([(-1, a)]), 0),
            Element => element::post(machine, &[&[a, b], &items[..]].concat()),
            _ => Among.confine(machine, a, [list, Word::NIL]),
        }
    }

    /// Applies `in` to an integer, or to those of a list at any depth.
    fn confine(self, machine: &mut Machine, subject: Word, terms: [Word; 2]) -> bool {
        let [a, b] = terms.map(|term| machine.walk(term));
        let end = |word: Word, none: i128| {
            if word == Word::WILDCARD { Some(none) } else { machine.as_int(word).map(i128::from) }
        };
        let allowed: Option<Ranges> = if self == Among {
            machine.items(a).map(|item| Some(Interval::point(machine.as_int(item)?.into()))).collect()
        } else {
            let step = Interval::point((self == Range).into());
            let ends = end(a, Interval::ALL.low).zip(end(b, Interval::ALL.high));
            ends.map(|(low, high)| Interval::at_least(low).meet(Interval::at_most(high) - step).into())
        };
        // Each with whether it is the rest of a list, where a variable is not taken for an integer.
        let (mut next, mut later, mut visited) = (Some((subject, false)), Vec::new(), 0);
        while let Some((part, is_rest)) = next.take().or_else(|| later.pop()) {
            let part = machine.walk(part);
            let holds = if part.is(Key::PAIR) {
                let [item, rest] = machine.fields(part);
                later.push((rest, true));
                next = Some((item, false));
                true
            } else if part == Word::NIL || is_rest {
                part == Word::NIL || part.is_var() && self.wait(machine, part, [part, a, b])
            } else if let Some(allowed) = &allowed {
                confine_to(machine, part, allowed)
            } else {
                self.confine_by_variables(machine, part, [a, b])
            };
            if !holds || !machine.tally(&mut visited) {
                return false;
            }
        }
        true
    }

    fn confine_by_variables(self, machine: &mut Machine, x: Word, [a, b]: [Word; 2]) -> bool {
        if self == Among {
            let index = machine.var();
            return Element.post(machine, [a, index, x]);
        }
        [(a, x, false), (x, b, self == Range)].into_iter().all(|(low, high, is_strict)| {
            [low, high].contains(&Word::WILDCARD)
                || Linear::post_terms(machine, Relation::AtMost, [(1, low), (-1, high)], is_strict.into())
        })
    }

    fn wait(self, machine: &mut Machine, end: Word, terms: [Word; 3]) -> bool {
        let pending = self.enrol(machine, terms);
        machine.watch(end, Watch::Integer, [Word::NIL, pending.0]);
        machine.chain_of(end).confined_to().is_none()
    }

    pub(super) fn enrol(self, machine: &mut Machine, [list, a, b]: [Word; 3]) -> Pending {
        let is_open = machine.slot(Word::bool(true));
        let pending = Pending(machine.tuple([is_open, Word::small(self as i64), list, a, b]));
        roster::enrol(machine, machine.integers, pending.0, self::is_open);
        pending
    }
}

fn confine_to(machine: &mut Machine, x: Word, allowed: &Ranges) -> bool {
    if !x.is_var() {
        return machine.as_int(x).is_some_and(|value| allowed.contains(value.into()));
    }
    Unknown::of(machine, x).is_some_and(|x| match allowed.parts() {
        [interval] => x.restrict(machine, *interval),
        parts => x.intersect(machine, parts),
    })
}

/// `(is open, demand, list, a, b)`.
#[derive(Clone, Copy)]
pub(super) struct Pending(pub(super) Word);

impl Pending {
    /// Those of this branch that are still open, latest first.
    pub(super) fn all(machine: &Machine) -> impl Iterator<Item = Self> {
        roster::entries(machine, machine.integers).filter(|&entry| !entry.is_var() && is_open(machine, entry)).map(Self)
    }

    pub(super) fn demand(self, machine: &Machine) -> Demand {
        DEMANDS[machine.field(self.0, 1).as_small() as usize]
    }

    pub(super) fn terms(self, machine: &Machine) -> [Word; 3] {
        let [_, _, list, a, b] = machine.fields(self.0);
        [list, a, b]
    }

    pub(super) fn resume(self, machine: &mut Machine) -> bool {
        machine.set(machine.field(self.0, 0), Word::bool(false));
        let (demand, terms) = (self.demand(machine), self.terms(machine));
        let list = machine.walk(terms[0]);
        if list.is_var() {
            return demand.wait(machine, list, terms);
        }
        (list == Word::NIL || list.is(Key::PAIR)) && demand.post(machine, terms)
    }

    /// The error for one that cannot go on waiting, and says why.
    pub(super) fn stuck(self, machine: &Machine, kind: ErrorKind, why: &str) -> Error {
        let name = match self.demand(machine) {
            Label => return Error::new(kind, "`fd::label` needs a range for each variable, as in `fd!(x in 0..=9)`"),
            Range | InclusiveRange | Among | Choices => "fd!(.. in ..)",
            Distinct => "fd::distinct",
            Sum => "fd::sum",
            Element => "fd::element",
        };
        Error::new(kind, format!("`{name}` waits for the end of its list, {why}"))
    }
}

/// Whether a walked entry of the roster still matters.
pub(super) fn is_open(machine: &Machine, entry: Word) -> bool {
    entry.is_var() || entry.is(Key::tuple(5)) && machine.get(machine.field(entry, 0)) == Word::bool(true)
}
