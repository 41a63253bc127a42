//! Searching a term: the occurs check, and a visit to every part.

use rustc_hash::FxHashSet;

use super::unify::RECURSION;
use super::{Machine, Word};

impl Machine {
    /// Whether the unbound `var` occurs in `word`. Also true once a limit is passed, so that the caller fails.
    #[inline]
    pub fn occurs(&mut self, var: Word, word: Word) -> bool {
        !word.is_ground() && self.occurs_in_open(var, word)
    }

    fn occurs_in_open(&mut self, var: Word, word: Word) -> bool {
        let mut recursion_left = RECURSION;
        self.may_occur(var, word, &mut recursion_left) && (recursion_left > 0 || self.occurs_in_large(var, word))
    }

    /// Exact, unless it runs out of recursion, and then true.
    fn may_occur(&self, var: Word, mut word: Word, recursion_left: &mut u32) -> bool {
        loop {
            word = self.walk(word);
            if word.is_ground() || word.is_var() {
                return word == var;
            }
            *recursion_left -= 1;
            if *recursion_left == 0 {
                return true;
            }
            let (&last, others) = self.all_fields(word).split_last().expect("an open compound has fields");
            for &field in others {
                if !field.is_ground() && self.may_occur(var, field, recursion_left) {
                    return true;
                }
            }
            word = last;
        }
    }

    #[cold]
    fn occurs_in_large(&mut self, var: Word, word: Word) -> bool {
        let (mut pending, mut seen) = (vec![self.walk(word)], FxHashSet::default());
        let (mut visited, mut compounds, mut is_open) = (0, 0, false);
        while let Some(compound) = pending.pop() {
            compounds += 1;
            let before = pending.len();
            for &field in self.all_fields(compound) {
                let field = self.walk(field);
                if field == var {
                    return true;
                }
                is_open |= field.is_var();
                if !field.is_ground() && !field.is_var() {
                    pending.push(field);
                }
            }
            // Only a compound that branches can multiply the work, so a plain list needs no set.
            if pending.len() > before + 1 && !seen.insert(compound.index() as u32) {
                pending.truncate(before);
            }
            if !self.tally(&mut visited) {
                return true;
            }
        }
        self.collector.needless_visits += if is_open { 0 } else { compounds };
        !self.charge(visited)
    }

    /// Whether `test` holds for `term` and every part of it, each walked. Also false once a limit is passed.
    #[inline]
    pub(crate) fn all_subterms(&mut self, term: Word, mut test: impl FnMut(&mut Self, Word) -> bool) -> bool {
        let term = self.walk(term);
        test(self, term) && (!term.has_subterms() || self.all_proper_subterms(term, test))
    }

    fn all_proper_subterms(&mut self, mut compound: Word, mut test: impl FnMut(&mut Self, Word) -> bool) -> bool {
        // The machine's stack is used from its top, since `test` may get here again.
        let (floor, mut visited) = (self.unvisited.len(), 0);
        let holds = 'search: loop {
            let mut next = None;
            for cell in compound.index()..compound.index() + compound.arity() {
                let part = self.walk(self.heap[cell]);
                if !test(self, part) {
                    break 'search false;
                }
                if part.has_subterms()
                    && let Some(earlier) = next.replace(part)
                {
                    self.unvisited.push(earlier);
                }
            }
            match next.or_else(|| (self.unvisited.len() > floor).then(|| self.unvisited.pop())?) {
                Some(next) if self.tally(&mut visited) => compound = next,
                unfinished => break unfinished.is_none(),
            }
        };
        self.unvisited.truncate(floor);
        holds
    }
}
