//! An unbound variable that has a type with finite parts.
//!
//! The integer solver does the reasoning. Once something constrains the variable, it gets a *selector*: a hidden
//! integer whose value is the position of the variable's constructor in its type. Binding either binds the other. For
//! `c: Color`, `c != Red` takes 0 from the domain of the selector, and labelling the selector labels `c`. For
//! `Option<Color>`, the selector's value 1 binds the variable to `Some(_)`, whose field is then declared in its turn.
//!
//! A committed choice asks whether a variable had its type before the test began. Cells lie in the heap in the order of
//! their making, so a cell serves as the time at which it was made.

use super::domain::Domain;
use super::enumeration::Enumeration;
use super::interval::Interval;
use super::solver::Solver;
use super::variable::IntVar;
use crate::convert::schema::{Finiteness, Layout, Schema};
use crate::machine::{Handle, Heap, Key, Machine, Ref, Slot, Values, Word, record};
use crate::term::Site;

record! {
    /// Hangs on the variable, and is in the store.
    #[derive(PartialEq)]
    pub(crate) struct TypedVar(Ref<Typing>)

    /// The watcher on a selector, which binds the typed variable.
    pub(crate) struct Selector(pub(crate) TypedVar)

    pub(super) struct Typing {
        variable: Word,
        pub(super) declaration: Declaration,
        selector: Slot<Option<Word>>,
        /// Whether it was the selector that bound the variable.
        is_selected: Slot<bool>,
        /// The time from which the variable has had the type, as a cell.
        since: Slot<Word>,
    }

    /// A statement that some term is of a type.
    pub(super) struct Declaration {
        pub(super) schema: Handle<Schema>,
        pub(super) site: Option<Handle<Site>>,
        /// The time of the declaration, as a cell. The parts of a term have that of the whole.
        pub(super) birth: Word,
    }
}

impl TypedVar {
    /// The type that a walked term has been given last, if it is unbound and has one.
    #[inline]
    pub(crate) fn find(heap: &Heap, term: Word) -> Option<Self> {
        Self::all_on(heap, term).next()
    }

    /// A variable may have several types, such as `(Color, Term)` and `(Term, bool)`.
    #[inline]
    pub(crate) fn all_on(heap: &Heap, term: Word) -> impl Iterator<Item = Self> {
        let chain = term.is_var().then(|| heap.chain_of(term)).filter(|chain| chain.has_domain(Values::Typed));
        chain.into_iter().flat_map(|chain| chain.only(heap))
    }

    pub(super) fn new(machine: &mut Machine, variable: Word, declaration: Declaration) -> Self {
        let (selector, is_selected): (Slot<Option<Word>>, Slot<bool>) = (machine.slot(None), machine.slot(false));
        let since: Slot<Word> = machine.slot(declaration.since(variable));
        let typed: Self = Self(machine.add(Typing { variable, declaration, selector, is_selected, since }));
        machine.add_to_store(typed);
        typed
    }

    pub(crate) fn variable(self, heap: &Heap) -> Word {
        heap.walk(heap.read(self.0).variable)
    }

    /// The variable itself, even if it is bound.
    pub(crate) fn cell(self, heap: &Heap) -> Word {
        heap.read(self.0).variable
    }

    /// Whether it is bound because its other values have been taken away.
    pub(crate) fn was_left_one_value(self, heap: &Heap) -> bool {
        heap.read(self.0).is_selected.get(heap)
    }

    /// Whether its type is `bool` or a fieldless enum.
    pub(crate) fn is_enumerated(self, heap: &Heap) -> bool {
        self.enumeration(heap).is_some()
    }

    pub(super) fn declaration(self, heap: &Heap) -> Declaration {
        heap.read(self.0).declaration
    }

    pub(crate) fn schema(self, heap: &Heap) -> &'static Schema {
        self.declaration(heap).schema.as_static(heap)
    }

    pub(super) fn enumeration(self, heap: &Heap) -> Option<Enumeration> {
        Enumeration::of_schema(self.schema(heap))
    }

    pub(crate) fn is_finite(self, heap: &Heap) -> bool {
        self.schema(heap).finiteness() == Finiteness::Whole
    }

    /// Whether the variable existed, and was declared, before the cell `mark` was made.
    pub(crate) fn is_older_than(self, heap: &Heap, mark: Word) -> bool {
        self.since(heap).index() < mark.index()
    }

    pub(super) fn since(self, heap: &Heap) -> Word {
        heap.read(self.0).since.get(heap)
    }

    /// Moves the time from which the variable has had its type back to `since`, if that is earlier.
    pub(super) fn backdate(self, machine: &mut Machine, since: Word) {
        if !self.is_older_than(machine, since) {
            machine.set(machine.read(self.0).since, since);
        }
    }

    /// The walked selector, if there is one yet.
    pub(crate) fn selector(self, heap: &Heap) -> Option<Word> {
        heap.read(self.0).selector.get(heap).map(|selector| heap.walk(selector))
    }

    /// How many constructors the variable may be labelled with. The length of a list is never guessed, and nor is the
    /// variant of an enum that is not finite.
    pub(super) fn choices(self, heap: &Heap) -> Option<usize> {
        match &self.schema(heap).layout {
            Layout::Bool => Some(2),
            Layout::Tuple(_) => Some(1),
            Layout::Data(variants) if variants.len() == 1 || self.is_finite(heap) => Some(variants.len()),
            _ => None,
        }
    }

    /// Whether it could have a selector, and has none.
    pub(crate) fn can_be_selected(self, heap: &Heap) -> bool {
        self.selector(heap).is_none() && self.choices(heap).is_some()
    }

    /// The term with the constructor at `position`, and new variables for its fields.
    pub(super) fn instance(self, machine: &mut Machine, position: usize) -> Word {
        let (key, arity): (Key, usize) = match &self.schema(machine).layout {
            Layout::Tuple(fields) => (Key::tuple(fields.len()), fields.len()),
            Layout::Data(variants) => {
                let (constructor, fields) = &variants[position];
                (Key::of(constructor), fields.len())
            }
            _ => return Enumeration::Bool.value(position),
        };
        machine.partial(key, arity, &[], false)
    }

    /// The position of the constructor of a walked value, if the type has it.
    pub(super) fn position(self, heap: &Heap, value: Word) -> Option<usize> {
        match (self.enumeration(heap), &self.schema(heap).layout) {
            (Some(enumeration), _) => enumeration.position(value),
            (_, Layout::Data(variants)) => variants.iter().position(|(own, _)| value.is(Key::of(own))),
            (_, Layout::Tuple(fields)) => value.is(Key::tuple(fields.len())).then_some(0),
            _ => None,
        }
    }

    /// The selector, which is made now if there is none. The variable must have [`choices`](Self::choices). `None` if
    /// the branch fails.
    pub(super) fn select(self, solver: &mut Solver) -> Option<IntVar> {
        if let Some(selector) = self.selector(solver) {
            return IntVar::of(solver, selector);
        }
        let (selector, count): (Word, usize) = (solver.var(), self.choices(solver)?);
        self.set_selector(solver, selector);
        solver.watch(selector, Selector(self));
        if count == 1 {
            return if solver.unify(selector, Word::small(0)) { IntVar::of(solver, selector) } else { None };
        }
        let domain: Domain = Domain::of_interval(solver, Interval::between(0, count as i64 - 1));
        IntVar::with_domain(solver, selector, domain)
    }

    pub(super) fn set_selector(self, machine: &mut Machine, selector: Word) {
        machine.set(machine.read(self.0).selector, Some(selector));
    }

    /// The list of the type's values, if they are atoms.
    pub(crate) fn values(self, heap: &Heap) -> Option<Vec<Word>> {
        let enumeration: Enumeration = self.enumeration(heap)?;
        Some((0..enumeration.len()).map(|position| enumeration.value(position)).collect())
    }
}

/// The type of a walked value or variable, if it is an enumeration.
#[inline]
pub(super) fn enumeration_of(machine: &Machine, term: Word) -> Option<Enumeration> {
    if term.is_var() {
        TypedVar::find(machine, term)?.enumeration(machine)
    } else {
        Enumeration::of_value(term).map(|(enumeration, _)| enumeration)
    }
}

/// A walked term as a message shows it.
pub(super) fn describe(machine: &mut Machine, term: Word) -> String {
    match TypedVar::find(machine, term) {
        Some(typed) => format!("a variable of type `{}`", typed.schema(machine).name()),
        None if term.is_var() => "an integer variable".to_owned(),
        None => machine.quote(term),
    }
}

impl Declaration {
    /// A cell as old as the moment from which `variable` has had this type.
    pub(super) fn since(self, variable: Word) -> Word {
        if variable.index() > self.birth.index() { variable } else { self.birth }
    }

    /// Raises the error for `found`, which is not of the type. Gives `false`.
    #[cold]
    pub(super) fn raise_wrong_type(self, machine: &mut Machine, found: Word) -> bool {
        let wanted: String = format!("`{}`", self.schema.as_static(machine).name());
        let site: Option<&Site> = self.site.map(|site| site.as_static(machine));
        let found: String = describe(machine, found);
        let remedy: &str = "correct the term, or declare the variable as a `Term` to let it take anything";
        machine.posting(site, |machine| machine.clash(&wanted, &found, remedy))
    }
}

impl Selector {
    /// Wakes when the selector is bound, and gives the variable that constructor. A value that is no position is left
    /// to the selector's integer domain, which fails.
    pub(crate) fn bound_to(self, machine: &mut Machine, value: Word) -> bool {
        let (Self(typed), value): (Self, Word) = (self, machine.walk(value));
        if value.is_var() {
            machine.watch(value, self);
            return true;
        }
        let is_position = |&position: &usize| Some(position) < typed.choices(machine);
        let position: Option<usize> = machine.as_int(value).and_then(|value| value.try_into().ok()).filter(is_position);
        let variable: Word = typed.variable(machine);
        let Some(position) = position.filter(|_| variable.is_var()) else { return true };
        let instance: Word = typed.instance(machine, position);
        machine.set(machine.read(typed.0).is_selected, true);
        machine.bind(variable, instance)
    }
}
