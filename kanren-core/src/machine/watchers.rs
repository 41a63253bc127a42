//! The one mechanism behind all constraints: watchers hang on a variable and wake when it is bound.

use super::{Key, Machine, Sort, Word, tag};

/// Who is watching. The layer that sets a watcher gives its two words their meaning.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Watch {
    Disequality,
    Absence,
    Goal,
    Integer,
}

const WATCHES: [Watch; 4] = [Watch::Disequality, Watch::Absence, Watch::Goal, Watch::Integer];

/// One link of a variable's chain.
#[derive(Clone, Copy)]
pub(crate) struct Watcher {
    pub(crate) watch: Watch,
    pub(crate) words: [Word; 2],
    /// The rest of the chain.
    pub(crate) next: Word,
}

// The id of a chain's word holds the first link's `Watch`, and above that the variable's `Sort`.
const SORT_SHIFT: u32 = 2;

impl Word {
    const fn chain(id: u32, arity: usize, index: usize) -> Self {
        Self(Key::new(id, arity).at(index, false).0 | tag::WATCHED)
    }

    /// The sort that a variable with this chain is confined to.
    #[inline]
    pub(crate) fn confined_to(self) -> Option<Sort> {
        [None, Some(Sort::Symbol), Some(Sort::Number), Some(Sort::String)][(self.id() >> SORT_SHIFT & 3) as usize]
    }
}

impl Machine {
    /// The chain of an unbound variable, which may be empty.
    #[inline]
    pub(crate) fn chain_of(&self, var: Word) -> Word {
        let cell = self.heap[var.index()];
        if cell.tag() == tag::WATCHED { cell } else { Word::chain(0, 0, 0) }
    }

    /// The first link of a chain.
    #[inline]
    pub(crate) fn link(&self, chain: Word) -> Option<Watcher> {
        (chain.arity() > 0).then(|| {
            let [first, second, next] = self.fields(chain);
            Watcher { watch: WATCHES[(chain.id() & 3) as usize], words: [first, second], next }
        })
    }

    /// The watchers of an unbound variable, latest first.
    #[inline]
    pub(crate) fn watchers(&self, var: Word) -> impl Iterator<Item = Watcher> {
        std::iter::successors(self.link(self.chain_of(var)), |watcher| self.link(watcher.next))
    }

    /// Hangs a watcher on an unbound variable.
    #[inline]
    pub(crate) fn watch(&mut self, var: Word, watch: Watch, words: [Word; 2]) {
        let (chain, index) = (self.chain_of(var), self.heap.len());
        self.heap.extend_from_slice(&[words[0], words[1], chain]);
        self.write(var.index(), Word::chain(chain.id() & !3 | watch as u32, 3, index));
    }

    /// Confines an unbound variable that has no sort yet.
    #[inline]
    pub(crate) fn confine(&mut self, var: Word, sort: Sort) {
        let chain = self.chain_of(var);
        self.write(var.index(), Word::chain(chain.id() | (sort as u32) << SORT_SHIFT, chain.arity(), chain.index()));
    }

    /// Runs `work` as if no variable had a constraint. What it binds must then be retracted.
    pub(crate) fn without_waking<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let wake = std::mem::replace(&mut self.wake, |_, _, _| true);
        let result = work(self);
        self.wake = wake;
        result
    }

    /// Binds an unbound variable to an atom that its watchers are known to have no quarrel with.
    #[inline]
    pub(crate) fn bind_without_waking(&mut self, var: Word, atom: Word) {
        self.write(var.index(), atom);
    }

    /// Wakes the watchers of every variable bound so far, unless an outer call is doing that already.
    #[inline]
    pub(super) fn wake_watchers(&mut self) -> bool {
        if self.waking {
            return true;
        }
        self.waking = true;
        let mut consistent = true;
        while consistent && let Some((var, chain)) = self.woken.pop() {
            consistent = (self.wake)(self, var, chain);
        }
        self.woken.clear();
        self.waking = false;
        consistent
    }
}
