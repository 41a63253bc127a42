//! The commonest operations as calls that are never inlined. The macros use these in large steps, where inlined copies
//! would take most of a user's build time.

use super::{Case, Key, Machine, Word};

impl Machine {
    /// As [`walk`](Self::walk).
    #[inline]
    pub fn walk_outlined(&self, word: Word) -> Word {
        if word.is_var() { self.walk_variable(word) } else { word }
    }

    #[inline(never)]
    fn walk_variable(&self, var: Word) -> Word {
        self.walk(var)
    }

    /// As [`walked_field`](super::Heap::walked_field).
    #[inline(never)]
    pub fn walked_field_outlined(&self, compound: Word, at: usize) -> Word {
        self.walked_field(compound, at)
    }

    /// As [`var`](Self::var).
    #[inline(never)]
    pub fn var_outlined(&mut self) -> Word {
        self.var()
    }

    /// As [`pair`](Self::pair), of terms that have not been walked.
    #[inline(never)]
    pub fn pair_outlined(&mut self, head: Word, tail: Word) -> Word {
        let (head, tail): (Word, Word) = (self.walk(head), self.walk(tail));
        self.pair(head, tail)
    }

    /// As [`data`](Self::data).
    #[inline]
    pub fn data_outlined<const N: usize>(&mut self, case: Case, given: [(usize, Word); N], wildcards: bool) -> Word {
        self.partial_outlined(case.key(), case.fields.len(), &given, wildcards)
    }

    #[inline(never)]
    fn partial_outlined(&mut self, key: Key, arity: usize, given: &[(usize, Word)], wildcards: bool) -> Word {
        self.partial(key, arity, given, wildcards)
    }

    /// As [`bind`](Self::bind).
    #[inline(never)]
    pub fn bind_outlined(&mut self, var: Word, value: Word) -> bool {
        self.bind(var, value)
    }
}
