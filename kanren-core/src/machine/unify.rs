//! Unification.
//!
//! Small terms, the usual case, are unified by native recursion. After a fixed number of compounds the rest is put off
//! to a loop that obeys the limits and remembers where it has been, so shared structure costs its size in memory and
//! not its size as a tree.

use rustc_hash::FxHashSet;

use super::{Machine, Word, tag};

/// How many compounds a traversal may enter by native recursion.
pub(super) const RECURSION: u32 = 96;

impl Machine {
    /// Makes two terms equal, with the occurs check, and wakes the constraints that this touches.
    #[inline(always)]
    pub fn unify(&mut self, left: Word, right: Word) -> bool {
        left == right || self.unify_different(left, right)
    }

    fn unify_different(&mut self, left: Word, right: Word) -> bool {
        self.recursion_left = RECURSION;
        let unified = self.unify_some(left, right);
        if self.unfinished.is_empty() && self.woken.is_empty() { unified } else { self.finish_unifying(unified) }
    }

    /// Unifies a term with an atom that fits in a word.
    #[inline(always)]
    pub fn unify_atom(&mut self, word: Word, atom: Word) -> bool {
        let word = self.walk(word);
        word == atom || word.is_var() && self.bind(word, atom)
    }

    /// Binds the unbound `var` to `value`, which is not a variable and does not hold `var`.
    #[inline(always)]
    pub fn bind(&mut self, var: Word, value: Word) -> bool {
        let old = std::mem::replace(&mut self.heap[var.index()], value);
        old == self.fresh || self.bound_shared(var, old)
    }

    #[inline(never)]
    fn bound_shared(&mut self, var: Word, old: Word) -> bool {
        self.record(var.index(), old);
        old.tag() == tag::UNBOUND || {
            self.woken.push((var, old));
            self.wake_watchers()
        }
    }

    /// As [`bind`](Self::bind), but leaves the watchers for when the whole unification is done.
    #[inline(always)]
    fn bind_quietly(&mut self, var: Word, value: Word) {
        let old = std::mem::replace(&mut self.heap[var.index()], value);
        if old != self.fresh {
            self.record(var.index(), old);
            if old.tag() == tag::WATCHED {
                self.woken.push((var, old));
            }
        }
    }

    #[inline(always)]
    fn bind_checked(&mut self, var: Word, value: Word) -> bool {
        if value.is_var() {
            // Binding the younger needs no log entry and makes no chain; binding the unwatched wakes nothing.
            let (own, other) = (self.heap[var.index()], self.heap[value.index()]);
            let reversed = other.tag() == tag::UNBOUND && (own.tag() == tag::WATCHED || other.0 > own.0);
            if reversed { self.bind_quietly(value, var) } else { self.bind_quietly(var, value) }
        } else if self.occurs(var, value) {
            return false;
        } else {
            self.bind_quietly(var, value);
        }
        true
    }

    /// Unifies as far as `recursion_left` allows, and leaves the rest in `unfinished`.
    fn unify_some(&mut self, left: Word, right: Word) -> bool {
        let (left, right) = (self.walk(left), self.walk(right));
        self.unify_walked(left, right)
    }

    #[inline(always)]
    fn unify_walked(&mut self, left: Word, right: Word) -> bool {
        if left == right {
            true
        } else if left.is_var() {
            self.bind_checked(left, right)
        } else if right.is_var() {
            self.bind_checked(right, left)
        } else {
            left.is_compound() && left.is(right.key()) && self.unify_fields(left, right)
        }
    }

    /// Unifies the fields of two different compounds with one key, which therefore have fields.
    fn unify_fields(&mut self, mut left: Word, mut right: Word) -> bool {
        loop {
            if self.recursion_left == 0 {
                self.unfinished.push((left, right));
                return true;
            }
            self.recursion_left -= 1;
            let last = left.arity() - 1;
            for at in 0..last {
                let (left, right) = (self.walk(self.field(left, at)), self.walk(self.field(right, at)));
                if !self.unify_walked(left, right) {
                    return false;
                }
            }
            (left, right) = (self.walk(self.field(left, last)), self.walk(self.field(right, last)));
            if left == right || !left.is_compound() || !left.is(right.key()) {
                return self.unify_walked(left, right);
            }
        }
    }

    #[inline(never)]
    fn finish_unifying(&mut self, mut unified: bool) -> bool {
        if !self.unfinished.is_empty() {
            let mut seen = FxHashSet::default();
            while unified && let Some((left, right)) = self.unfinished.pop() {
                if seen.insert((left.index() as u32, right.index() as u32)) {
                    self.recursion_left = RECURSION;
                    unified = self.unify_fields(left, right) && self.charge((RECURSION - self.recursion_left) as usize);
                }
            }
            self.unfinished.clear();
        }
        if !unified && !self.waking {
            self.woken.clear();
        }
        unified && self.wake_watchers()
    }
}
