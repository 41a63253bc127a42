//! `!=`. A disequality watches only the first place where its sides may differ, and goes on from there when woken.

use crate::machine::{Machine, Watch, Word, tag};

/// In a slot that two watchers share: the other has taken the constraint over.
const TAKEN: Word = Word::bool(true);

/// What a comparison found first.
pub(super) enum Difference {
    /// The sides are the same term, up to wildcards.
    None,
    /// They can never be.
    Certain,
    /// It depends on `var`. `rest` is what has not been compared, as a chain of `(left, right, rest)`.
    Possible { var: Word, other: Word, rest: Word },
}

/// Makes two terms differ for good.
#[inline(never)]
pub fn differ(machine: &mut Machine, [left, right]: [Word; 2]) -> bool {
    post(machine, left, right, Word::NIL)
}

#[inline]
fn post(machine: &mut Machine, left: Word, right: Word, rest: Word) -> bool {
    match first_difference(machine, left, right, rest) {
        Difference::None => return false,
        Difference::Certain => {}
        Difference::Possible { var, other, rest } if other.is_var() => {
            // Either may be bound to the other, and only one of them must carry the constraint on.
            let shared = machine.slot(rest);
            machine.watch(var, Watch::Disequality, [other, shared]);
            machine.watch(other, Watch::Disequality, [var, shared]);
        }
        Difference::Possible { var, other, rest } => {
            if other.tag() == tag::INT
                && rest == Word::NIL
                && let Some(holds) = crate::fd::exclude(machine, var, other)
            {
                return holds;
            }
            machine.watch(var, Watch::Disequality, [other, rest]);
        }
    }
    true
}

#[inline]
pub(super) fn wake(machine: &mut Machine, value: Word, [other, rest]: [Word; 2]) -> bool {
    let Some(remaining) = remaining(machine, rest) else { return true };
    if rest.tag() == tag::SLOT {
        machine.set(rest, TAKEN);
    }
    post(machine, value, other, remaining)
}

/// What a watcher has yet to compare, unless its twin has taken over.
#[inline]
fn remaining(machine: &Machine, rest: Word) -> Option<Word> {
    Some(if rest.tag() == tag::SLOT { machine.get(rest) } else { rest }).filter(|&rest| rest != TAKEN)
}

/// The two sides, as lists, of the disequality that a watcher of `var` stands for.
pub(super) fn sides(machine: &mut Machine, var: Word, [other, rest]: [Word; 2]) -> Option<[Word; 2]> {
    let (mut lefts, mut rights, mut rest) = (vec![var], vec![other], remaining(machine, rest)?);
    while rest != Word::NIL {
        let [left, right, later] = machine.fields(rest);
        lefts.push(left);
        rights.push(right);
        rest = later;
    }
    Some([lefts, rights].map(|side| machine.list(&side, Word::NIL)))
}

/// Compares two terms, and then `rest`. A limit that is passed meanwhile counts as no difference.
#[inline]
pub(super) fn first_difference(machine: &mut Machine, mut left: Word, mut right: Word, mut rest: Word) -> Difference {
    let mut visited = 0;
    while machine.tally(&mut visited) {
        (left, right) = (machine.walk(left), machine.walk(right));
        if left == right || left == Word::WILDCARD || right == Word::WILDCARD {
            if rest == Word::NIL {
                break;
            }
            [left, right, rest] = machine.fields(rest);
        } else if left.is_var() {
            return Difference::Possible { var: left, other: right, rest };
        } else if right.is_var() {
            return Difference::Possible { var: right, other: left, rest };
        } else if left.is_compound() && left.is(right.key()) {
            for at in (1..left.arity()).rev() {
                let (left, right) = (machine.field(left, at), machine.field(right, at));
                if left != right {
                    rest = machine.tuple([left, right, rest]);
                }
            }
            (left, right) = (machine.field(left, 0), machine.field(right, 0));
        } else {
            return Difference::Certain;
        }
    }
    Difference::None
}
