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
    #[inline]
    pub fn unify(&mut self, left: Word, right: Word) -> bool {
        left == right || self.unify_different(left, right)
    }

    fn unify_different(&mut self, left: Word, right: Word) -> bool {
        let unified = self.unify_outermost(left, right).unwrap_or_else(|(left, right)| {
            self.recursion_left = RECURSION;
            self.unify_fields(left, right)
        });
        if self.unfinished.is_empty() && self.woken.is_empty() { unified } else { self.finish_unifying(unified) }
    }

    /// Unifies a term with an atom that fits in a word.
    #[inline]
    pub fn unify_atom(&mut self, word: Word, atom: Word) -> bool {
        word == atom || self.unify_other_with_atom(word, atom)
    }

    #[inline(never)]
    fn unify_other_with_atom(&mut self, word: Word, atom: Word) -> bool {
        let word = self.walk(word);
        word == atom || word.is_var() && self.bind(word, atom)
    }

    /// Binds the unbound `var` to `value`, which is not a variable and does not hold `var`.
    #[inline]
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

    /// Binds `var`, whose cell holds `old`, and leaves its watchers for when the whole unification is done.
    #[inline(always)]
    fn bind_quietly(&mut self, var: Word, old: Word, value: Word) {
        self.heap[var.index()] = value;
        if old != self.fresh {
            self.record(var.index(), old);
            if old.tag() == tag::WATCHED {
                self.note_woken(var, old);
            }
        }
    }

    #[inline(never)]
    fn note_woken(&mut self, var: Word, watchers: Word) {
        self.woken.push((var, watchers));
    }

    /// The walked word, and its cell if it is a variable.
    #[inline(always)]
    fn walk_to_cell(&self, mut word: Word) -> (Word, Option<Word>) {
        while word.is_var() {
            let cell = self.heap[word.index()];
            if cell.marks_unbound() {
                return (word, Some(cell));
            }
            word = cell;
        }
        (word, None)
    }

    /// Unifies two terms, unless both are compounds with one key and their fields must be looked at.
    #[inline(always)]
    fn unify_outermost(&mut self, left: Word, right: Word) -> Result<bool, (Word, Word)> {
        let ((left, left_cell), (right, right_cell)) = (self.walk_to_cell(left), self.walk_to_cell(right));
        let (var, old, value) = match (left_cell, right_cell) {
            _ if left == right => return Ok(true),
            (None, None) => {
                return if left.is(right.key()) && left.is_compound() { Err((left, right)) } else { Ok(false) };
            }
            // Binding the younger needs no log entry and makes no chain; binding the unwatched wakes nothing.
            (Some(own), Some(other))
                if other.tag() == tag::UNBOUND && (own.tag() == tag::WATCHED || other.0 > own.0) =>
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
            if self.recursion_left == 0 {
                self.unfinished.push((left, right));
                return true;
            }
            self.recursion_left -= 1;
            let (mut ours, mut theirs) = (left.index(), right.index());
            let last = ours + left.arity() - 1;
            while ours < last {
                match self.unify_outermost(self.heap[ours], self.heap[theirs]) {
                    Ok(true) => {}
                    Err((left, right)) if self.unify_fields(left, right) => {}
                    _ => return false,
                }
                (ours, theirs) = (ours + 1, theirs + 1);
            }
            match self.unify_outermost(self.heap[ours], self.heap[theirs]) {
                Ok(unified) => return unified,
                Err(compounds) => (left, right) = compounds,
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
