//! Goals that wait for terms to become ground.
//!
//! A waiter is `(state, goal, site, terms)`. It watches one variable at a time, with the list of parts that have not
//! been looked at, so a term that is bound piece by piece is looked through once.

use crate::machine::{Key, Machine, Object, Watch, Word, roster};
use crate::search::{Search, Step};
use crate::term::{Error, ErrorKind, Site};

const WAITING: Word = Word::bool(false);
const RELEASED: Word = Word::bool(true);

/// Runs the closure `goal` once all of `terms` are ground. The site has their names.
pub fn when_ground(search: &mut Search, site: &'static Site, goal: Word, terms: &[Word]) -> Step {
    if terms.iter().all(|&term| search.walk(term).is_ground()) {
        return search.enter_closure(goal, None);
    }
    let parts = search.list(terms, Word::NIL);
    match first_unbound(search, parts) {
        None if search.fault.is_some() => Step::Fail,
        None => search.enter_closure(goal, None),
        Some((var, rest)) => {
            let waiter = enrol(search, site, goal, terms);
            search.watch(var, Watch::Goal, [waiter, rest]);
            Step::Succeed
        }
    }
}

fn enrol(machine: &mut Machine, site: &'static Site, goal: Word, terms: &[Word]) -> Word {
    let (state, site) = (machine.slot(WAITING), machine.keep(Object::Static(site)));
    let terms = machine.compound_of(Key::tuple(terms.len()), terms);
    let waiter = machine.tuple([state, goal, site, terms]);
    roster::enrol(machine, machine.waiting, waiter, still_waits);
    waiter
}

fn still_waits(machine: &Machine, waiter: Word) -> bool {
    machine.get(machine.field(waiter, 0)) == WAITING
}

pub(super) fn wake(machine: &mut Machine, value: Word, [waiter, rest]: [Word; 2]) -> bool {
    if !still_waits(machine, waiter) {
        return true;
    }
    let parts = machine.pair(value, rest);
    if let Some((var, rest)) = first_unbound(machine, parts) {
        machine.watch(var, Watch::Goal, [waiter, rest]);
    } else {
        let [state, goal] = machine.fields(waiter);
        machine.set(state, RELEASED);
        machine.ready.push(goal);
        machine.alarm = 0;
    }
    machine.fault.is_none()
}

/// The first unbound variable in a list of terms, and what is left to look at. Also `None` after raising a limit.
fn first_unbound(machine: &mut Machine, mut parts: Word) -> Option<(Word, Word)> {
    let mut visited = 0;
    while parts != Word::NIL && machine.tally(&mut visited) {
        let [part, rest] = machine.fields(parts);
        let part = machine.walk(part);
        if part.is_var() {
            return Some((part, rest));
        }
        parts = rest;
        if !part.is_ground() {
            for at in (0..part.arity()).rev() {
                let field = machine.walk(machine.field(part, at));
                if !field.is_ground() {
                    parts = machine.pair(field, parts);
                }
            }
        }
    }
    None
}

/// Whether a goal of this branch still waits.
pub(super) fn any_left(machine: &Machine) -> bool {
    roster::entries(machine, machine.waiting).any(|waiter| still_waits(machine, waiter))
}

/// Raises an error if a goal of this branch still waits.
pub(super) fn check_none_left(machine: &mut Machine) -> bool {
    let Some(waiter) = roster::entries(machine, machine.waiting).filter(|&waiter| still_waits(machine, waiter)).last()
    else {
        return true;
    };
    let [_, _, site, terms] = machine.fields(waiter);
    let site = machine.static_object::<Site>(site);
    let unbound = site.variables.iter().enumerate().find(|&(at, _)| {
        let parts = machine.pair(machine.field(terms, at), Word::NIL);
        first_unbound(machine, parts).is_some()
    });
    let name = unbound.map_or("a variable", |(_, name)| name);
    let message = format!("a goal waits for `{name}` to become ground, and nothing is left to bind it");
    machine.raise(Error::new(ErrorKind::Unbound, message).at(site))
}
