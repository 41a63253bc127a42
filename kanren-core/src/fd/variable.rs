//! An integer variable in the heap: its domain, and the constraints on it. `solver.rs` has the methods that narrow it.
//!
//! It is *fixed* once it has one value left, and *open* until then. When two are unified, one is *retired*, and its
//! constraints are posted again on the other.

use std::hash::{Hash, Hasher};

use super::domain::{Domain, UNBOUNDED};
use super::enumeration::Enumeration;
use super::interval::Interval;
use super::propagator::{Propagator, event};
use super::ranges::Ranges;
use crate::machine::{Field, Handle, Heap, Key, Machine, Record, Ref, Slot, Sort, Values, Word, record};
use crate::term::{Error, ErrorKind, Site};

record! {
    /// An integer variable. It hangs on the logic variable as a watcher, and propagators point straight at it. A
    /// constant has one too where that saves a case.
    #[derive(PartialEq)]
    pub(crate) struct IntVar(Ref<Knowledge>)

    /// The cells that variables and constants both have.
    pub(super) struct Knowledge {
        pub(super) domain: Slot<Domain>,
        /// The logic variable, or the constant.
        variable: Word,
        pub(super) disequalities: Slot<Option<Ref<Disequality>>>,
        /// [`RETIRED`] once the variable has been unified with another, whose record has taken over.
        pub(super) subscribers: Slot<Option<Ref<Subscriber>>>,
    }

    /// The cells of a variable that is no constant.
    struct VariableCells {
        knowledge: Knowledge,
        /// The constraint that made it an integer.
        site: Option<Handle<Site>>,
        history: Slot<Option<Ref<History>>>,
    }

    /// What a labelling has learnt of a variable, for `weights.rs`. All the labelling's branches share the record.
    pub(super) struct History {
        /// A record that stands for the labelling.
        pub(super) owner: Word,
        /// The part of the weight that does not fade: one failure for each of the variable's constraints.
        pub(super) base: i64,
        pub(super) weight: i64,
        /// The value in the best labelling so far, or else where the last run stopped.
        pub(super) best: Option<i64>,
    }

    /// On `x`: `other` is not `x + base + i` for any bit `i` of `offsets`.
    pub(super) struct Disequality {
        pub(super) other: IntVar,
        pub(super) base: i64,
        pub(super) offsets: u64,
        pub(super) next: Option<Ref<Disequality>>,
    }

    /// A link in the list of the propagators on a variable.
    pub(super) struct Subscriber {
        pub(super) propagator: Propagator,
        /// The [`event`]s that wake it.
        pub(super) wanted: i64,
        pub(super) next: Option<Ref<Subscriber>>,
    }
}

/// A marker in place of a list of subscribers. It points to a record without cells, so the collector follows nothing.
pub(super) const RETIRED: Word = Word::record(0, 0, 0);

impl Eq for IntVar {}

impl Hash for IntVar {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.word().hash(state);
    }
}

impl IntVar {
    /// The integer variable that a walked term is, if it is one.
    #[inline]
    pub(crate) fn find(heap: &Heap, term: Word) -> Option<Self> {
        let chain = term.is_var().then(|| heap.chain_of(term)).filter(|chain| chain.has_domain(Values::Integers))?;
        chain.only(heap).next()
    }

    /// Makes a term an integer. `None` if its sort rules that out, or after raising an error.
    #[inline]
    pub(super) fn of(machine: &mut Machine, word: Word) -> Option<Self> {
        let variable = machine.walk(word);
        if variable.is_var() {
            let Some(known) = Self::find(machine, variable) else { return Self::create(machine, variable) };
            // A committed choice looks on the trail for the variables that its test has constrained.
            machine.touch(variable);
            return Some(known);
        }
        let value = Interval::point(integer(machine, variable)?.into());
        let domain = Domain::of_interval(machine, value);
        // Both lists of a constant stay empty, so they share a slot.
        let (domain, disequalities) = (machine.slot(domain), machine.slot(None));
        Some(Self(machine.add(Knowledge {
            domain,
            variable,
            disequalities,
            subscribers: Slot::from_word(disequalities.word()),
        })))
    }

    /// The words of the integer variables for all of `terms`.
    pub(super) fn of_each(machine: &mut Machine, terms: &[Word]) -> Option<Vec<Word>> {
        terms.iter().map(|&term| Self::of(machine, term).map(Field::word)).collect()
    }

    /// The integer variables in a list of their words.
    pub(super) fn listed(heap: &Heap, list: Word) -> impl Iterator<Item = Self> {
        heap.items(list).map(Self::from_word)
    }

    /// Makes an unbound variable an integer, with every value but those that `!=` has ruled out already.
    fn create(machine: &mut Machine, variable: Word) -> Option<Self> {
        if machine.chain_of(variable).has_domain(Values::Typed) {
            not_an_integer(machine, variable);
            return None;
        }
        let excluded: Vec<i64> = machine.excluded_from(variable).filter_map(|term| machine.as_int(term)).collect();
        let domain = if excluded.is_empty() {
            Domain::of_interval(machine, Interval::ALL)
        } else {
            Domain::of_ranges(machine, Ranges::without_all(excluded))
        };
        Self::with_domain(machine, variable, domain)
    }

    /// Makes an unbound variable an integer with more than one value. `None` if its sort rules that out.
    #[inline]
    pub(super) fn with_domain(machine: &mut Machine, variable: Word, domain: Domain) -> Option<Self> {
        let (domain, disequalities, subscribers) = (machine.slot(domain), machine.slot(None), machine.slot(None));
        let (knowledge, site) = (Knowledge { domain, variable, disequalities, subscribers }, machine.keep_site());
        let history = machine.slot(None);
        let integer = Self(machine.add(VariableCells { knowledge, site, history }).cast());
        machine.add_to_store(integer);
        machine.watch_domain(variable, Values::Integers, integer).then_some(integer)
    }

    /// Raises the error for the binding of its variable to `value`, which is no integer. Gives `false`.
    #[cold]
    pub(super) fn raise_not_an_integer(self, machine: &mut Machine, value: Word) -> bool {
        machine.posting(self.site(machine), |machine| not_an_integer(machine, value))
    }

    /// Where the constraint that made its variable an integer was written.
    pub(super) fn site(self, heap: &Heap) -> Option<&'static Site> {
        heap.read::<VariableCells>(self.0.cast()).site.map(|site| site.as_static(heap))
    }

    /// `None` for a constant, whose record is shorter.
    #[inline]
    pub(super) fn history(self, heap: &Heap) -> Option<Slot<Option<Ref<History>>>> {
        (self.word().arity() == VariableCells::LEN).then(|| heap.read::<VariableCells>(self.0.cast()).history)
    }

    pub(super) fn knowledge(self, heap: &Heap) -> Knowledge {
        heap.read(self.0)
    }

    pub(crate) fn variable(self, heap: &Heap) -> Word {
        heap.walk(self.knowledge(heap).variable)
    }

    /// The value if it is known, even if the variable has yet to be bound to it, and otherwise the variable.
    #[inline]
    pub(super) fn term(self, machine: &mut Machine) -> Word {
        match self.value(machine) {
            Some(value) => machine.int(value),
            None => self.variable(machine),
        }
    }

    pub(super) fn domain(self, heap: &Heap) -> Domain {
        self.knowledge(heap).domain.get(heap)
    }

    #[inline(always)]
    pub(crate) fn bounds(self, heap: &Heap) -> Interval {
        self.domain(heap).bounds(heap)
    }

    #[inline(always)]
    pub(super) fn value(self, heap: &Heap) -> Option<i64> {
        self.domain(heap).value(heap)
    }

    /// The bounds of a walked term, which are infinite unless it is an integer or has a domain.
    pub(super) fn bounds_of(heap: &Heap, term: Word) -> Interval {
        let known = match heap.as_int(term) {
            None => Self::find(heap, term).map(|integer| integer.bounds(heap)),
            value => value.map(|value| Interval::between(value, value)),
        };
        known.unwrap_or(Interval::ALL)
    }

    pub(crate) fn is_bounded(self, heap: &Heap) -> bool {
        self.domain(heap).size(heap) != UNBOUNDED
    }

    /// Whether its domain has at least one end.
    pub(crate) fn has_bound(self, heap: &Heap) -> bool {
        self.bounds(heap) != Interval::ALL
    }

    /// Whether a walked term is, or may become, one of the values that are left.
    pub(crate) fn may_be(self, heap: &Heap, term: Word) -> bool {
        term.is_var()
            || term == Word::WILDCARD
            || heap.as_int(term).is_some_and(|value| self.domain(heap).contains(heap, value.into()))
    }

    /// Has `propagator` woken by `events`, and when the value becomes known.
    pub(super) fn subscribe(self, machine: &mut Machine, propagator: Propagator, events: i64) {
        if self.value(machine).is_none() {
            let slot = self.knowledge(machine).subscribers;
            let subscriber = Subscriber { propagator, wanted: events | event::FIXED, next: slot.get(machine) };
            let link = machine.add(subscriber);
            machine.set(slot, Some(link));
        }
    }

    /// The propagators that still constrain the variable, latest first.
    pub(super) fn propagators(self, heap: &Heap) -> impl Iterator<Item = Propagator> {
        let first = self.knowledge(heap).subscribers.get(heap).filter(|_| !self.is_retired(heap));
        heap.follow(first, |link| link.next).map(|link| link.propagator).filter(|found| found.is_alive(heap))
    }

    pub(super) fn retire(self, machine: &mut Machine) {
        machine.set(self.knowledge(machine).subscribers, Some(Ref::from_word(RETIRED)));
    }

    pub(super) fn is_retired(self, heap: &Heap) -> bool {
        self.knowledge(heap).subscribers.get(heap).word() == RETIRED
    }

    /// The record that speaks for the variable now. `None` if that one was retired and the variable is bound.
    #[inline(always)]
    pub(super) fn current(self, heap: &Heap) -> Option<Self> {
        if self.is_retired(heap) { Self::find(heap, self.variable(heap)) } else { Some(self) }
    }
}

#[cold]
pub(super) fn overflow() -> Error {
    Error::new(ErrorKind::Overflow, "an integer constraint needs a value that does not fit in `i64`")
}

/// The value of a walked operand that is no variable. `None` after raising an error.
#[inline]
pub(super) fn integer(machine: &mut Machine, operand: Word) -> Option<i64> {
    let value: Option<i64> = machine.as_int(operand);
    if value.is_none() {
        not_an_integer(machine, operand);
    }
    value
}

/// Raises the error, and gives `false`.
#[cold]
fn not_an_integer(machine: &mut Machine, found: Word) -> bool {
    if found.is_of(Sort::INTEGER) {
        return machine.raise(overflow());
    }
    let remedy: &str = if found.is(Key::PAIR) || found == Word::NIL {
        "an unbound variable is taken for an integer, so declare the type of one that is a list, as in `|xs: Vec<i64>|`"
    } else if found.is_var() || Enumeration::of_value(found).is_some() {
        "to count it as a number, write `x as i64`; to pass over such values, write `integero(x)` before the constraint"
    } else {
        "to pass over such values, write `integero(x)` before the constraint"
    };
    let found: String =
        if found.is_var() { "a variable that is declared with another type".to_owned() } else { machine.quote(found) };
    machine.clash("an integer", &found, remedy)
}
