//! `!=`. A disequality watches only the first place where its sides may differ, and goes on from there when woken.
//!
//! `(x, y) != (1, 2)` hangs on `x`, with `1` as the other side and the pair `y`, `2` as the rest. Binding `x` to 3
//! satisfies it, and binding `x` to 1 moves it to `y`.

use rustc_hash::FxHashSet;

use super::{Constraint, Kind, Projection};
use crate::fd::{self, IntVar};
use crate::machine::{Field, Heap, Machine, Ref, Slot, Walk, Watcher, Word, record, tag};

record! {
    /// The variable differs from `other`, or else some pair of the `rest` differ.
    pub(super) struct Disequality {
        other: Word,
        rest: Rest,
        /// If `other` is a variable, a twin of this watcher hangs there. The first to wake sets this slot, which closes
        /// both, and posts the constraint again.
        is_taken: Option<Slot<bool>>,
    }

    /// Two parts that have not been compared.
    struct Uncompared {
        left: Word,
        right: Word,
        next: Rest,
    }
}

type Rest = Option<Ref<Uncompared>>;

/// Makes two terms differ for good. `false` if they are the same.
#[inline(never)]
pub fn differ(machine: &mut Machine, [left, right]: [Word; 2]) -> bool {
    post(machine, [left, right], None)
}

/// Whether two terms are the same, up to wildcards. A limit that is passed meanwhile counts as a difference.
pub(super) fn are_same(machine: &mut Machine, left: Word, right: Word) -> bool {
    compare(machine, [left, right], &mut None, |_, _, _| false)
}

fn may_differ([left, right]: [Word; 2]) -> bool {
    left != right && left != Word::WILDCARD && right != Word::WILDCARD
}

fn have_same_constructor([left, right]: [Word; 2]) -> bool {
    left.is_compound() && left.is(right.key())
}

/// Compares two terms and then the `rest`, which it uses up, and shows `see` each place where they part. `false` as
/// soon as `see` gives that, or after raising a limit.
fn compare(
    machine: &mut Machine,
    sides: [Word; 2],
    rest: &mut Rest,
    mut see: impl FnMut(&mut Machine, &mut Walk<2>, [Word; 2]) -> bool,
) -> bool {
    machine.traverse(sides, |machine, walk, parts| {
        if may_differ(parts) && have_same_constructor(parts) {
            walk.enter(machine, parts, |_, fields| may_differ(fields));
        } else if may_differ(parts) && !see(machine, walk, parts) {
            return false;
        }
        if let Some(link) = rest.filter(|_| walk.pending().is_empty()) {
            let Uncompared { left, right, next } = machine.read(link);
            walk.push([left, right]);
            *rest = next;
        }
        true
    })
}

#[inline(always)]
fn post(machine: &mut Machine, [left, right]: [Word; 2], rest: Rest) -> bool {
    let sides: [Word; 2] = [machine.walk(left), machine.walk(right)];
    if may_differ(sides) && !have_same_constructor(sides) {
        hang(machine, sides, rest)
    } else {
        post_inside(machine, sides, rest)
    }
}

/// Finds the first place where the sides part, and hangs the constraint there with all that follows as its rest.
#[inline(never)]
fn post_inside(machine: &mut Machine, sides: [Word; 2], mut rest: Rest) -> bool {
    let mut first = None;
    compare(machine, sides, &mut rest, |_, walk, parts| {
        let is_open = parts.iter().any(|part| part.is_var());
        first = Some((parts, if is_open { walk.pending().to_vec() } else { Vec::new() }));
        false
    });
    let Some((parts, pending)) = first else { return false };
    let rest =
        pending.into_iter().fold(rest, |next, [left, right]| Some(machine.add(Uncompared { left, right, next })));
    hang(machine, parts, rest)
}

/// Leaves the constraint on two parts that are not the same, unless they never can be.
#[inline]
fn hang(machine: &mut Machine, [left, right]: [Word; 2], rest: Rest) -> bool {
    let (var, other) = if left.is_var() { (left, right) } else { (right, left) };
    if !var.is_var() {
        return true;
    }
    // The domain of an integer or of a finite type may be able to say it all.
    if other.tag() == tag::INT
        && rest.is_none()
        && let Some(holds) = fd::exclude(machine, var, other)
    {
        return holds;
    }
    if rest.is_none()
        && let Some(holds) = fd::finite::differ(machine, var, other)
    {
        return holds;
    }
    let is_taken = other.is_var().then(|| machine.slot(false));
    machine.watch(var, Disequality { other, rest, is_taken });
    if other.is_var() {
        machine.watch(other, Disequality { other: var, rest, is_taken });
    }
    true
}

impl Watcher for Disequality {
    fn wake(self, machine: &mut Machine, value: Word) -> bool {
        if !self.is_open(machine) {
            return true;
        }
        if let Some(is_taken) = self.is_taken {
            machine.set(is_taken, true);
        }
        post(machine, [value, self.other], self.rest)
    }

    fn is_open(self, heap: &Heap) -> bool {
        self.is_taken.is_none_or(|is_taken| !is_taken.get(heap))
    }

    fn excluded(self) -> Option<Word> {
        (self.rest.is_none() && self.is_taken.is_none()).then_some(self.other)
    }
}

impl Kind for Disequality {
    /// The sides are lists of the places where they part, since what they share may be vast.
    fn residuals(mut self, machine: &mut Machine, host: Word, projection: &mut Projection) -> Option<()> {
        let mut places = Vec::new();
        // Twins report only once, and a place whose parts can never be equal satisfies the constraint.
        let may_break = self.is_open(machine)
            && self.is_taken.is_none_or(|twins| projection.seen.insert(twins.word()))
            && compare(machine, [host, self.other], &mut self.rest, |machine, _, [left, right]| {
                places.push([left, right]);
                let may_be = |var, term| IntVar::find(machine, var).is_none_or(|integer| integer.may_be(machine, term));
                (left.is_var() || right.is_var()) && may_be(left, right) && may_be(right, left)
            });
        if !may_break {
            return if machine.has_fault() { None } else { Some(()) };
        }
        let mut list = |side: usize| places.iter().rev().fold(Word::NIL, |rest, at| machine.pair(at[side], rest));
        let sides = if let [only] = places[..] { only } else { [list(0), list(1)] };
        projection.keep_unless_avoidable(machine, sides, Constraint::Differ)
    }

    fn terms(self, machine: &mut Machine, _: &mut FxHashSet<Word>) -> Vec<Word> {
        let mut terms: Vec<Word> = Vec::new();
        for Uncompared { left, right, .. } in machine.follow(self.rest, |pair| pair.next) {
            terms.extend([left, right]);
        }
        terms.push(self.other);
        terms
    }
}
