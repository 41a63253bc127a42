//! Constraints on lists: `fd!(.. in ..)` and the relations of `fd`. Each is a [`Request`], which reads its lists and
//! posts propagators. If a list has an unknown end, the request waits there as a [`Pending`], and is posted again when
//! that is bound. A `bool` result is `false` if the constraint cannot hold, or after an error.

use super::bounded::NeedsBounds;
use super::declare::impose_types;
use super::formula::Relation;
use super::interval::Interval;
use super::linear::Linear;
use super::ordinal::to_integers;
use super::propagate::solve;
use super::propagator::Propagator;
use super::ranges::Ranges;
use super::rule::Rule;
use super::solver::Solver;
use super::typed::TypedVar;
use super::variable::{IntVar, integer};
use super::{distinct, dot};
use crate::machine::{Field, Handle, Heap, Key, Machine, Ref, Slot, Word, record};
use crate::term::{Error, ErrorKind, Site};

record! {
    /// Which constraint a [`Request`] is, and what its terms `a` and `b` mean.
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
        /// The total is `a` and the value `b`.
        Count,
        /// The weights are `a` and the total `b`.
        Dot,
        Circuit,
        /// The lengths are `a`.
        Disjoint,
        /// The lengths are `a`, and `b` is a tuple of the needs and the capacity.
        Cumulative,
        /// `fd::label` met variables without bounds, which are left to the end of the branch.
        Label,
    }

    /// A constraint on a list.
    pub(super) struct Request {
        pub(super) demand: Demand,
        pub(super) list: Word,
        pub(super) a: Word,
        pub(super) b: Word,
        /// For `in`, how many levels of lists are declared around the integers.
        pub(super) depth: u32,
        /// Once it has waited, a cell that was made at its first wait. Cells lie in the order of their making, so this
        /// tells its age.
        pub(super) birth: Option<Word>,
    }

    /// A request that waits. It hangs on the end of its list, and is in the store.
    pub(crate) struct Pending {
        pub(crate) is_open: Slot<bool>,
        pub(super) request: Ref<Request>,
        site: Option<Handle<Site>>,
    }
}

use Demand::{
    Among, Choices, Circuit, Count, Cumulative, Disjoint, Distinct, Dot, Element, InclusiveRange, Label, Range, Sum,
};

impl Demand {
    fn name(self) -> &'static str {
        match self {
            Range | InclusiveRange | Among | Choices => "fd!(.. in ..)",
            Distinct => "fd::distinct",
            Sum => "fd::sum",
            Element => "fd::element",
            Count => "fd::count",
            Dot => "fd::dot",
            Circuit => "fd::circuit",
            Disjoint => "fd::disjoint",
            Cumulative => "fd::cumulative",
            Label => "fd::label",
        }
    }
}

impl Request {
    pub(super) fn new(demand: Demand, [list, a, b]: [Word; 3]) -> Self {
        Self { demand, list, a, b, depth: 0, birth: None }
    }

    pub(super) fn post(self, solver: &mut Solver) -> bool {
        let Self { demand, list, a, b, .. } = self;
        if matches!(demand, Range | InclusiveRange | Among) {
            return self.confine(solver);
        }
        let Some((mut items, end)) = self.items_of(solver, list) else { return false };
        match demand {
            Distinct => {
                // The items known so far differ at once. When more are known, a new propagator replaces that one.
                if a != Word::NIL {
                    Propagator::from_word(a).finish(solver);
                }
                if !to_integers(solver, &mut items) {
                    return false;
                }
                let Some(propagator) = distinct::post(solver, &items) else { return false };
                end == Word::NIL || Self { a: propagator.word(), ..self }.wait(solver, end)
            }
            _ if end.is_var() => self.wait(solver, end),
            Sum => dot::post(solver, items.into_iter().map(|item| (1, item)).collect(), a),
            Element => Rule::Element.post(solver, &[&[a, b], &items[..]].concat()),
            Count => {
                // The value and the items may be of an enumeration.
                let mut operands: Vec<Word> = [&[a, b], &items[..]].concat();
                to_integers(solver, &mut operands[1..]) && Rule::Count.post(solver, &operands)
            }
            Circuit => Rule::Circuit.post(solver, &items),
            Dot | Disjoint | Cumulative => self.post_in_columns(solver, items),
            // `Choices`, whose list is now known.
            _ => Self { demand: Among, list: a, a: list, ..self }.confine(solver),
        }
    }

    /// The known items of a list, and its end: `[]` or a variable. `None` after raising an error.
    fn items_of(self, machine: &mut Machine, list: Word) -> Option<(Vec<Word>, Word)> {
        let (mut items, mut end) = (Vec::new(), machine.walk(list));
        while end.is(Key::PAIR) {
            let [item, rest] = machine.fields(end);
            items.push(machine.walk(item));
            end = machine.walk(rest);
        }
        let is_list: bool = end.is_var() || end == Word::NIL || machine.not_a_list(self.demand.name(), end);
        (is_list && machine.charge(items.len())).then_some((items, end))
    }

    /// Posts a constraint on several lists of one length. `operands` are the items of the first.
    fn post_in_columns(self, solver: &mut Solver, mut operands: Vec<Word>) -> bool {
        let (Self { demand, a, b, .. }, length) = (self, operands.len());
        let needs: Option<Word> = (demand == Cumulative).then(|| solver.field(b, 0));
        for list in [a].into_iter().chain(needs) {
            let Some((items, end)) = self.items_of(solver, list) else { return false };
            if end.is_var() {
                return items.len() <= length && self.wait(solver, end);
            }
            if items.len() != length {
                return false;
            }
            operands.extend(items);
        }
        match demand {
            Disjoint => Rule::Disjoint.post(solver, &operands),
            Cumulative => {
                operands.push(solver.field(b, 1));
                Rule::Cumulative.post(solver, &operands)
            }
            _ => self.post_dot(solver, &operands[length..], &operands[..length]),
        }
    }

    fn post_dot(self, solver: &mut Solver, weights: &[Word], items: &[Word]) -> bool {
        // Weights tend to be bound from the first on, so waiting for the last saves waking for each.
        if let Some(&unknown) = weights.iter().rfind(|weight| weight.is_var()) {
            let pending: Pending = self.add_to_store(solver);
            solver.watch(unknown, pending);
            return true;
        }
        let terms = weights.iter().zip(items).map(|(&weight, &item)| Some((integer(solver, weight)?, item)));
        let holds: bool = terms.collect::<Option<_>>().is_some_and(|terms| dot::post(solver, terms, self.b));
        // The total has bounds once the items have.
        NeedsBounds::note(solver, Dot.name(), items);
        holds
    }

    /// Applies `in` to an integer, or to those of a list at any depth.
    fn confine(self, solver: &mut Solver) -> bool {
        let allowed: Option<Ranges> = self.known_values(solver);
        // Each part comes with its declared depth, which for the rest of a list is at least one.
        let (mut next, mut later, mut visited) = (Some((self.list, self.depth)), Vec::new(), 0);
        while let Some((part, depth)) = next.take().or_else(|| later.pop()) {
            let part = solver.walk(part);
            let holds = if part.is(Key::PAIR) {
                let [item, rest] = solver.fields(part);
                later.push((rest, depth.max(1)));
                next = Some((item, depth.saturating_sub(1)));
                true
            } else if part == Word::NIL {
                true
            } else if depth > 0 && part.is_var() {
                Self { list: part, depth, ..self }.wait(solver, part)
            } else if depth > 0 {
                solver.not_a_list(self.demand.name(), part)
            } else if let Some(allowed) = &allowed {
                confine_to(solver, part, allowed)
            } else {
                self.confine_by_variables(solver, part)
            };
            if !holds || !solver.tally(&mut visited) {
                return false;
            }
        }
        true
    }

    /// The values after `in`, if all that gives them is an integer already.
    fn known_values(self, heap: &Heap) -> Option<Ranges> {
        if self.demand == Among {
            // An empty list may as well be one of `bool`s.
            heap.items(self.a).next()?;
            return heap.items(self.a).map(|item| Some(Interval::point(heap.as_int(item)?.into()))).collect();
        }
        let end = |word: Word, none: i128| match heap.walk(word) {
            Word::WILDCARD => Some(none),
            word => heap.as_int(word).map(i128::from),
        };
        let (low, high) = (end(self.a, Interval::ALL.low)?, end(self.b, Interval::ALL.high)?);
        let step = Interval::point((self.demand == Range).into());
        Some(Interval::at_least(low).meet(Interval::at_most(high) - step).into())
    }

    /// Applies `in` to one term, where [`known_values`](Self::known_values) has no set for it.
    fn confine_by_variables(self, solver: &mut Solver, x: Word) -> bool {
        let Self { demand, a, b, .. } = self;
        if demand == Among {
            let index = solver.var();
            return Self::new(Element, [a, index, x]).post(solver);
        }
        [(a, x, false), (x, b, demand == Range)].into_iter().all(|(low, high, is_strict)| {
            [low, high].contains(&Word::WILDCARD)
                || Linear::post_terms(solver, Relation::AtMost, [(1, low), (-1, high)], is_strict.into())
        })
    }

    /// Waits for the variable `end`. `false` if that can be no list, as after `symbolo`.
    fn wait(self, machine: &mut Machine, end: Word) -> bool {
        let pending = self.add_to_store(machine);
        machine.watch(end, pending);
        // The items must have their type before they are taken for integers. The latest watcher wakes first, so the
        // types hang on `end` once more.
        TypedVar::all_on(machine, end).collect::<Vec<_>>().into_iter().for_each(|typed| machine.watch(end, typed));
        machine.chain_of(end).sort().is_none()
    }

    pub(super) fn add_to_store(self, machine: &mut Machine) -> Pending {
        let is_open: Slot<bool> = machine.slot(true);
        let request: Ref<Self> = machine.add(Self { birth: self.birth.or(Some(is_open.word())), ..self });
        let pending = Pending { is_open, request, site: machine.keep_site() };
        machine.add_to_store(pending);
        pending
    }
}

fn confine_to(solver: &mut Solver, x: Word, allowed: &Ranges) -> bool {
    if !x.is_var() {
        return integer(solver, x).is_some_and(|value| allowed.contains(value.into()));
    }
    IntVar::of(solver, x).is_some_and(|x| match allowed.parts() {
        [interval] => x.restrict(solver, *interval),
        parts => x.intersect(solver, parts),
    })
}

impl Pending {
    /// Those of this branch that are still open, latest first.
    pub(super) fn all(machine: &Machine) -> impl Iterator<Item = Self> {
        machine.stored().only(machine).filter(|pending: &Self| pending.is_open.get(machine))
    }

    pub(crate) fn birth(self, heap: &Heap) -> Option<Word> {
        heap.read(self.request).birth
    }

    pub(crate) fn terms(self, heap: &Heap) -> Vec<Word> {
        match heap.read(self.request) {
            Request { demand: Distinct, list, .. } => vec![list],
            Request { list, a, b, .. } => vec![list, a, b],
        }
    }

    /// Posts the request again, once what it waited for is bound.
    pub(crate) fn resume(self, machine: &mut Machine) -> bool {
        machine.set(self.is_open, false);
        let (request, site) = (machine.read(self.request), self.site.map(|site| site.as_static(machine)));
        impose_types(machine) && machine.posting(site, |machine| solve(machine, |solver| request.post(solver)))
    }

    /// The error for a request that cannot go on waiting. `why` ends the message.
    pub(crate) fn stuck(self, heap: &Heap, kind: ErrorKind, why: &str) -> Error {
        let error: Error = match heap.read(self.request).demand {
            Label => Error::new(kind, "`fd::label` needs a range for each variable, as in `fd!(x in 0..=9)`"),
            Dot => Error::new(kind, format!("`fd::dot` waits for its weights and the ends of its lists, {why}")),
            demand => Error::new(kind, format!("`{}` waits for the end of its list, {why}", demand.name())),
        };
        if let Some(site) = self.site { error.at(site.as_static(heap)) } else { error }
    }
}
