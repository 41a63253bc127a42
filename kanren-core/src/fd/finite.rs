//! Values of `bool` and of fieldless enums in constraints, where each stands for an integer, and in labelling.

use super::declare::impose_types;
use super::propagate::solve;
use super::solver::Solver;
use super::typed::{Selector, TypedVar};
use super::variable::IntVar;
use super::{distinct, element, gaps};
use crate::convert::enumeration::Enumeration;
use crate::machine::{Heap, Key, Machine, Numbered, Values, Word};
use crate::term::Site;

/// The type of a walked value or variable, if it is an enumeration.
#[inline]
pub(super) fn enumeration_of(machine: &Machine, term: Word) -> Option<Enumeration> {
    if term.is_var() {
        TypedVar::find(machine, term)?.enumeration(machine)
    } else {
        Some(Enumeration::of_value(term)?.0)
    }
}

/// Settles `var != other` through selectors, if the unbound `var` is of an enumeration and `other` is too.
#[inline(always)]
pub(crate) fn differ(machine: &mut Machine, var: Word, other: Word) -> Option<bool> {
    if machine.chain_of(var).has_domain(Values::Typed) { differ_typed(machine, var, other) } else { None }
}

#[inline(never)]
fn differ_typed(machine: &mut Machine, var: Word, other: Word) -> Option<bool> {
    let typed: TypedVar = TypedVar::find(machine, var)?;
    let enumeration: Enumeration = typed.enumeration(machine)?;
    if !other.is_var() {
        return Some(enumeration.position(other).is_none_or(|position| typed.exclude(machine, &[position])));
    }
    let other: TypedVar =
        TypedVar::find(machine, other).filter(|other| other.enumeration(machine) == Some(enumeration))?;
    Some(solve(machine, |solver| match typed.select(solver).zip(other.select(solver)) {
        Some((x, y)) => x != y && gaps::post(solver, x, y, 0),
        None => false,
    }))
}

impl Machine {
    /// Has `fd::distinct` hold of a list that `distincto` goes through, if it has an end and its items are all of one
    /// enumeration. That changes no answer, and takes more values away than `!=` between each two does.
    #[inline(always)]
    pub fn check_distinct(&mut self, list: Word, _: &'static Site) -> bool {
        !self.may_have_types() || impose_types(self) && self.post_distinct(list)
    }

    #[inline(never)]
    fn post_distinct(&mut self, mut list: Word) -> bool {
        let (mut items, mut known): (Vec<Word>, Option<Enumeration>) = (Vec::new(), None);
        while self.walk(list).is(Key::PAIR) {
            let [item, rest] = self.fields(self.walk(list)).map(|field| self.walk(field));
            if enumeration_of(self, item).is_none_or(|own| *known.get_or_insert(own) != own) {
                return true;
            }
            items.push(item);
            list = rest;
        }
        self.walk(list) != Word::NIL
            || solve(self, |solver| to_integers(solver, &mut items) && distinct::post(solver, &items).is_some())
    }
}

/// Puts their discriminants in place of `operands` that are of an enumeration. They must all be of one type, and an unbound
/// variable without a type is an integer. `false` after raising an error.
#[inline]
pub(super) fn to_integers(solver: &mut Solver, operands: &mut [Word]) -> bool {
    operands.iter_mut().for_each(|operand| *operand = solver.walk(*operand));
    let first = operands.iter().find_map(|&operand| Some((operand, enumeration_of(solver, operand)?)));
    first.is_none_or(|(first, enumeration)| to_discriminants(solver, operands, first, enumeration))
}

#[inline(never)]
fn to_discriminants(solver: &mut Solver, operands: &mut [Word], first: Word, enumeration: Enumeration) -> bool {
    if let Some(&other) = operands.iter().find(|&&operand| enumeration_of(solver, operand) != Some(enumeration)) {
        let remedy: &str = "`fd!` compares values of one type, and takes an unbound variable without a type for an \
                            integer; declare its type, or write `as i64`";
        let wanted: String = format!("a value like {}", describe(solver, first));
        let found: String = describe(solver, other);
        return solver.clash(&wanted, &found, remedy);
    }
    operands.iter_mut().all(|operand| discriminant(solver, *operand, enumeration).map(|own| *operand = own).is_some())
}

/// A walked term as a message shows it.
pub(super) fn describe(machine: &mut Machine, term: Word) -> String {
    match TypedVar::find(machine, term) {
        Some(typed) => format!("a variable of type `{}`", typed.schema(machine).name()),
        None if term.is_var() => "an integer variable".to_owned(),
        None => machine.quote(term),
    }
}

/// The integer that `as i64` makes of a walked term of this type.
fn discriminant(solver: &mut Solver, term: Word, enumeration: Enumeration) -> Option<Word> {
    let Some(typed) = TypedVar::find(solver, term) else {
        return Some(solver.int(enumeration.discriminant(enumeration.position(term)?)));
    };
    let selector: Word = typed.select(solver)?.term(solver);
    let positions = 0..enumeration.len();
    if positions.clone().all(|position| enumeration.discriminant(position) == position as i64) {
        return Some(selector);
    }
    let mut operands: Vec<Word> = vec![selector, solver.var()];
    operands.extend(positions.map(|position| solver.int(enumeration.discriminant(position))));
    element::post(solver, &operands).then(|| operands[1])
}

/// Makes `integer` be `value as i64`. If the value `is_condition`, it must be a `bool`.
pub(super) fn cast(solver: &mut Solver, [value, integer]: [Word; 2], is_condition: bool) -> bool {
    let value: Word = solver.walk(value);
    let enumeration: Option<Enumeration> = enumeration_of(solver, value);
    if is_condition && enumeration != Some(Enumeration::Bool) {
        let found: String = describe(solver, value);
        return solver.clash("a `bool`", &found, "declare the variable as a `bool`, or compare it, as in `x != 0`");
    }
    let cast: Option<Word> = match enumeration {
        Some(enumeration) => discriminant(solver, value, enumeration),
        None => IntVar::of(solver, value).map(|_| value),
    };
    cast.is_some_and(|cast| solver.unify(integer, cast))
}

/// Gives a selector to each variable that `find` gives and that can have one, so that labelling takes it in. A struct gets its
/// only constructor at once, and its fields are then there to be found. So this may bind variables, and wake goals.
#[inline]
pub(crate) fn select(machine: &mut Machine, find: impl Fn(&mut Machine) -> Option<Vec<Word>>) -> bool {
    while machine.may_have_types() {
        let Some(variables) = impose_types(machine).then(|| find(machine)).flatten() else { return false };
        let typed = variables.into_iter().flat_map(|var| TypedVar::all_on(machine, var));
        let found: Vec<TypedVar> = typed.filter(|typed| typed.can_be_selected(machine)).collect();
        if found.is_empty() {
            break;
        }
        let select =
            |solver: &mut Solver, typed: TypedVar| !typed.variable(solver).is_var() || typed.select(solver).is_some();
        if !found.into_iter().all(|typed| solve(machine, |solver| select(solver, typed))) {
            return false;
        }
    }
    true
}

/// [`select`]s the variables of `term`.
pub(crate) fn select_all(machine: &mut Machine, term: Word) -> bool {
    select(machine, |machine| machine.variables(&[term]))
}

/// [`select`]s the variables of this branch on which a constraint hangs besides their type.
pub(crate) fn select_constrained(machine: &mut Machine) -> bool {
    select(machine, |machine| {
        Some(typed_variables(machine).into_iter().filter(|&var| is_constrained(machine, var)).collect())
    })
}

/// The unbound variables of this branch that have a type, oldest first.
pub(crate) fn typed_variables(machine: &Machine) -> Vec<Word> {
    let typed = machine.roster().only(machine).map(|typed: TypedVar| typed.variable(machine));
    let mut variables: Vec<Word> = typed.filter(|variable| variable.is_var()).collect();
    variables.reverse();
    variables
}

/// Whether an unbound variable has a constraint besides its type and its integer domain.
pub(crate) fn is_constrained(machine: &Machine, var: Word) -> bool {
    let mut links = machine.chain_of(var).links(machine);
    links.any(|link| ![TypedVar::KIND, IntVar::KIND, Selector::KIND].contains(&link.kind()) && machine.is_open(link))
}

impl IntVar {
    /// Its variable, and the unbound ones whose selector it is.
    pub(crate) fn hosts(self, heap: &Heap) -> impl Iterator<Item = Word> {
        let own: Word = self.variable(heap);
        let selected = heap.chain_of(own).only(heap).map(|Selector(typed)| typed.variable(heap));
        selected.filter(|variable| variable.is_var()).chain([own])
    }
}
