//! Unification, and the occurs check.
//!
//! Small terms, the usual case, are handled by native recursion. After a fixed number of compounds the rest is left to
//! a [`Walk`](super::Walk).
//!
//! A binding changes the variable's cell, and goes on the trail unless the variable is new since the last fork.
//! Watchers wake only once the whole unification is done. A failure undoes nothing: the caller retracts, or the branch
//! ends. Many functions here differ only in what is inlined.

use super::heap::walk;
use super::{Key, Machine, Word, tag};

/// How many compounds a traversal may enter by native recursion.
const RECURSION: u32 = 96;
/// How many compounds the occurs check enters before it asks the [region](super::region): usually, and in a member of
/// it.
const BEFORE_REGION: u32 = 64;
const INSIDE_REGION: u32 = 4;

impl Machine {
    /// Makes two terms equal, with the occurs check, and wakes the constraints that this touches.
    #[inline]
    pub fn unify(&mut self, left: Word, right: Word) -> bool {
        left == right || self.unify_different(left, right)
    }

    /// What needs no recursion comes first, so that it saves no registers.
    #[inline(never)]
    fn unify_different(&mut self, left: Word, right: Word) -> bool {
        let (left, right): (Word, Word) = (self.walk(left), self.walk(right));
        let (var, value): (Word, Word) = match (left.is_var(), right.is_var()) {
            _ if left == right => return true,
            (false, false) => return left.is(right.key()) && left.is_compound() && self.unify_compounds(left, right),
            (true, true) => return self.unify_variables(left, right),
            (true, false) => (left, right),
            (false, true) => (right, left),
        };
        if value.is_ground() { self.bind_in_line(var, value) } else { self.bind_unless_it_occurs(var, value) }
    }

    #[inline(never)]
    fn bind_unless_it_occurs(&mut self, var: Word, value: Word) -> bool {
        !self.occurs_in_nonground(var, value) && self.bind(var, value)
    }

    #[inline(never)]
    fn unify_compounds(&mut self, left: Word, right: Word) -> bool {
        self.scratch.recursion_left = RECURSION;
        let unified: bool = self.unify_fields(left, right);
        let is_done = self.scratch.unfinished.is_empty() && !self.store.has_woken();
        if is_done { unified } else { self.finish_unifying(unified) }
    }

    #[inline(never)]
    fn unify_variables(&mut self, left: Word, right: Word) -> bool {
        self.unify_outermost(left, right) == Ok(true) && (!self.store.has_woken() || self.wake_watchers(true))
    }

    /// Unifies a term with an atom that fits in a word.
    #[inline]
    pub fn unify_atom(&mut self, word: Word, atom: Word) -> bool {
        word == atom || self.unify_other_with_atom(word, atom)
    }

    #[inline(never)]
    fn unify_other_with_atom(&mut self, word: Word, atom: Word) -> bool {
        let word = self.walk(word);
        word == atom || word.is_var() && self.bind_in_line(word, atom)
    }

    /// Unifies a term, which is most often a new variable, with an atom of any size.
    #[inline]
    pub fn unify_result(&mut self, word: Word, atom: Word) -> bool {
        let word: Word = self.walk(word);
        if word.is_var() { self.bind(word, atom) } else { self.unify(word, atom) }
    }

    /// Binds the unbound `var` to `value`, which is not a variable and does not hold `var`.
    #[inline]
    pub fn bind(&mut self, var: Word, value: Word) -> bool {
        let old = std::mem::replace(&mut self.heap.cells[var.index()], value);
        old == self.fresh.0 || self.trail_binding_outlined(var, old)
    }

    /// As [`bind`](Self::bind), with the usual entry on the trail made in line.
    #[inline(always)]
    fn bind_in_line(&mut self, var: Word, value: Word) -> bool {
        let old = std::mem::replace(&mut self.heap.cells[var.index()], value);
        old == self.fresh.0 || self.trail_binding(var, old)
    }

    #[inline(never)]
    fn trail_binding_outlined(&mut self, var: Word, old: Word) -> bool {
        self.trail_binding(var, old)
    }

    /// Trails the binding of `var`, whose cell held `old`, and wakes its watchers; `false` if one objects. All that
    /// needs a call is left to a last one, so that this saves no registers.
    #[inline(always)]
    fn trail_binding(&mut self, var: Word, old: Word) -> bool {
        if old.tag() != tag::UNBOUND || self.trail.entries.len() == self.trail.entries.capacity() {
            return self.trail_and_wake(var, old);
        }
        self.trail.record(var.index(), old);
        true
    }

    #[inline(never)]
    fn trail_and_wake(&mut self, var: Word, old: Word) -> bool {
        self.trail.record(var.index(), old);
        old.tag() == tag::UNBOUND || {
            self.store.note_bound(var, old);
            self.wake_watchers(true)
        }
    }

    /// Binds `var`, whose cell holds `old`, and leaves its watchers for when the whole unification is done.
    #[inline(always)]
    fn bind_quietly(&mut self, var: Word, old: Word, value: Word) {
        self.heap.cells[var.index()] = value;
        if old != self.fresh.0 {
            self.trail.record(var.index(), old);
            if old.tag() == tag::WATCHED {
                self.store.note_bound(var, old);
            }
        }
    }

    /// The walked word, and its cell if it is a variable.
    #[inline(always)]
    fn walk_to_cell(&self, mut word: Word) -> (Word, Option<Word>) {
        while word.is_var() {
            let cell = self.heap.cells[word.index()];
            if cell.marks_unbound() {
                return (word, Some(cell));
            }
            word = cell;
        }
        (word, None)
    }

    /// Unifies two terms as far as their outermost layers. `Ok` tells whether they unify. `Err` is no failure: it has
    /// two walked compounds with one key, whose fields are yet to be unified.
    #[inline(always)]
    fn unify_outermost(&mut self, left: Word, right: Word) -> Result<bool, (Word, Word)> {
        let ((left, left_cell), (right, right_cell)) = (self.walk_to_cell(left), self.walk_to_cell(right));
        let (var, old, value) = match (left_cell, right_cell) {
            _ if left == right => return Ok(true),
            (None, None) => {
                return if left.is(right.key()) && left.is_compound() { Err((left, right)) } else { Ok(false) };
            }
            // Of two variables, the right is bound if the guard holds. Binding the one with the later stamp seldom
            // needs a trail entry and makes no chain; binding the unwatched one wakes nothing.
            (Some(own), Some(other))
                if match (own.tag() == tag::WATCHED, other.tag() == tag::WATCHED) {
                    (false, false) if own != other => other.0 > own.0,
                    (own, other) if own != other => own,
                    _ => precedence(right) > precedence(left),
                } =>
            {
                (right, other, left)
            }
            (Some(own), Some(_)) => (left, own, right),
            (Some(own), None) if !self.occurs(left, right) => (left, own, right),
            (None, Some(other)) if !self.occurs(right, left) => (right, other, left),
            _ => return Ok(false),
        };
        self.bind_quietly(var, old, value);
        Ok(true)
    }

    /// Unifies the fields of two different compounds with one key, which therefore have fields. What `recursion_left`
    /// does not allow is left in `unfinished`.
    fn unify_fields(&mut self, mut left: Word, mut right: Word) -> bool {
        loop {
            if self.scratch.recursion_left == 0 {
                self.scratch.unfinished.push([left, right]);
                return true;
            }
            self.scratch.recursion_left -= 1;
            let [ours, theirs]: [Word; 2] = if left.arity() == 2 {
                let ([head, ours], [other, theirs]) = (self.fields(left), self.fields(right));
                if !self.unify_inner(head, other) {
                    return false;
                }
                // Along two lists, no tail needs a walk.
                if ours.is(Key::PAIR) && theirs.is(Key::PAIR) && ours != theirs {
                    (left, right) = (ours, theirs);
                    continue;
                }
                [ours, theirs]
            } else {
                let last: usize = left.arity() - 1;
                if !(0..last).all(|at| self.unify_inner(self.field(left, at), self.field(right, at))) {
                    return false;
                }
                [self.field(left, last), self.field(right, last)]
            };
            match self.unify_outermost(ours, theirs) {
                Ok(unified) => return unified,
                Err(compounds) => (left, right) = compounds,
            }
        }
    }

    #[inline(always)]
    fn unify_inner(&mut self, left: Word, right: Word) -> bool {
        match self.unify_outermost(left, right) {
            Ok(unified) => unified,
            Err((left, right)) => self.unify_fields(left, right),
        }
    }

    /// Unifies the pairs that were left in `unfinished`, and then wakes the watchers.
    #[inline(never)]
    fn finish_unifying(&mut self, mut unified: bool) -> bool {
        if let Some(last) = self.scratch.unfinished.pop() {
            let mut others = std::mem::take(&mut self.scratch.unfinished);
            unified = unified
                && self.traverse(last, |machine, walk, [left, right]| {
                    others.drain(..).for_each(|pair| walk.push(pair));
                    machine.unify_outermost(left, right).unwrap_or_else(|(left, right)| {
                        walk.enter(machine, [left, right], |_, [left, right]| left != right);
                        true
                    })
                });
        }
        self.wake_watchers(unified)
    }

    /// Whether the unbound `var` occurs in `word`. Also true once a limit is passed, so that the caller fails.
    #[inline]
    pub fn occurs(&mut self, var: Word, word: Word) -> bool {
        !word.is_ground() && self.occurs_in_nonground(var, word)
    }

    /// Whether the unbound `var` is nowhere in the walked `word`.
    #[inline]
    pub fn is_free_of(&mut self, word: Word, var: Word) -> bool {
        word.is_ground() || if word.is_var() { word != var } else { !self.occurs_in_nonground(var, word) }
    }

    fn occurs_in_nonground(&mut self, var: Word, word: Word) -> bool {
        let allowed: u32 = if self.region.contains(word.index()) { INSIDE_REGION } else { BEFORE_REGION };
        match look_for(&self.heap.cells, var, word, allowed) {
            FOUND => true,
            EXHAUSTED => self.occurs_in_large(var, word),
            _ => false,
        }
    }

    #[cold]
    fn occurs_in_large(&mut self, var: Word, word: Word) -> bool {
        self.note_visits(BEFORE_REGION as usize);
        let occurs: bool = self.shares_region(var, word)
            && match look_for(&self.heap.cells, var, word, RECURSION) {
                FOUND => true,
                EXHAUSTED => !self.all_parts(word, |part| !part.is_ground(), |_, part| part != var),
                _ => false,
            };
        occurs || !self.charge(BEFORE_REGION as usize)
    }
}

const EXHAUSTED: u32 = 0;
const FOUND: u32 = u32::MAX;

/// Looks for `var` in `word`. Gives [`FOUND`], or how many more compounds are `allowed`, which may be [`EXHAUSTED`].
fn look_for(cells: &[Word], var: Word, mut word: Word, mut allowed: u32) -> u32 {
    loop {
        word = walk(cells, word);
        if word.is_ground() || word.is_var() {
            return if word == var { FOUND } else { allowed };
        }
        allowed -= 1;
        if allowed == EXHAUSTED {
            return EXHAUSTED;
        }
        let (mut cell, last): (usize, usize) = (word.index(), word.index() + word.arity() - 1);
        while cell < last {
            let field: Word = walk(cells, cells[cell]);
            if field == var {
                return FOUND;
            }
            if !field.is_ground() && !field.is_var() {
                allowed = look_for(cells, var, field, allowed);
                if matches!(allowed, FOUND | EXHAUSTED) {
                    return allowed;
                }
            }
            cell += 1;
        }
        word = cells[last];
    }
}

/// A fixed order of variables that looks random. If equals are bound in that order, then however a program joins them,
/// chains stay logarithmic and watchers seldom move.
#[inline(always)]
fn precedence(var: Word) -> u32 {
    (var.index() as u32).wrapping_mul(0x9e37_79b9)
}
