//! What `!=`, `distincto` and labelling do to variables of finite types. Each gives them *selectors*, hidden integers
//! for the positions of their constructors, and leaves the rest to the solver. An *enumeration* is `bool` or a
//! fieldless enum.
//!
//! A function that changes the machine gives `false` if the constraints cannot hold, or after raising an error.

use super::declare::impose_types;
use super::enumeration::Enumeration;
use super::ordinal::to_integers;
use super::propagate::solve;
use super::solver::Solver;
use super::typed::{Selector, TypedVar, enumeration_of};
use super::variable::IntVar;
use super::{disequalities, distinct};
use crate::machine::{Heap, Key, Machine, Numbered, Values, Word};
use crate::term::Site;

/// Posts `var != other` on selectors. `None`, with nothing done, unless the unbound `var` is of an enumeration, and
/// `other` is bound or of the same one.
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
        Some((x, y)) => x != y && disequalities::post(solver, x, y, 0),
        None => false,
    }))
}

impl Machine {
    /// `distincto` calls this first. If `list` has a known end and its items are all of one enumeration, it posts
    /// `fd::distinct` on them too. That changes no answer, and takes more values away than `!=` between each two does.
    #[inline(always)]
    pub fn check_distinct(&mut self, list: Word, _: &'static Site) -> bool {
        !self.may_have_types() || impose_types(self) && self.post_distinct(list)
    }

    #[inline(never)]
    fn post_distinct(&mut self, mut list: Word) -> bool {
        let (mut items, mut known): (Vec<Word>, Option<Enumeration>) = (Vec::new(), None);
        while self.walk(list).is(Key::PAIR) {
            let [item, rest] = self.fields(self.walk(list));
            let item: Word = self.walk(item);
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

/// Gives a selector to each variable that `find` gives and that can have one, so that labelling takes it in. A struct
/// gets its only constructor at once, and its fields are then there to be found. So this may bind variables, and wake
/// goals.
#[inline]
pub(crate) fn select(machine: &mut Machine, find: impl Fn(&mut Machine) -> Option<Vec<Word>>) -> bool {
    !machine.may_have_types() || select_until_done(machine, &find)
}

fn select_until_done(machine: &mut Machine, find: &dyn Fn(&mut Machine) -> Option<Vec<Word>>) -> bool {
    while impose_types(machine)
        && let Some(variables) = find(machine)
    {
        let mut found: Vec<TypedVar> = Vec::new();
        for var in variables {
            found.extend(TypedVar::all_on(machine, var).filter(|typed| typed.can_be_selected(machine)));
        }
        if found.is_empty() {
            return true;
        }
        let select =
            |solver: &mut Solver, typed: TypedVar| !typed.variable(solver).is_var() || typed.select(solver).is_some();
        if !found.into_iter().all(|typed| solve(machine, |solver| select(solver, typed))) {
            break;
        }
    }
    false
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
    let typed = machine.stored().only(machine).map(|typed: TypedVar| typed.variable(machine));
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
    /// The logic variables that this integer stands for: the unbound ones whose selector it is, and then its own.
    pub(crate) fn hosts(self, heap: &Heap) -> impl Iterator<Item = Word> {
        let own: Word = self.variable(heap);
        let selected = heap.chain_of(own).only(heap).map(|Selector(typed)| typed.variable(heap));
        selected.filter(|variable| variable.is_var()).chain([own])
    }
}
