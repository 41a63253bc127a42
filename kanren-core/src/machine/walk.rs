//! The one way to go through terms in the heap, singly or side by side.
//!
//! A walk takes no native stack, obeys the limits, and costs a term's size in memory and not its size as a tree. The
//! price of that last is that a part which is there several times may be seen only once.

use rustc_hash::FxHashSet;

use super::{Machine, Word};

/// A walk enters this many compounds before it starts to look out for repeats.
const UNCHECKED: usize = 64;

/// Room for traversals, kept to save allocating it each time.
#[derive(Default)]
pub(super) struct Scratch {
    /// The stack of a walk.
    pending: Vec<Word>,
    /// How many more compounds unification may enter by native recursion.
    pub(super) recursion_left: u32,
    /// The pairs that it has put off on running out of that.
    pub(super) unfinished: Vec<[Word; 2]>,
}

/// What is left of a walk through `N` terms at once.
pub(crate) struct Walk<const N: usize> {
    /// The top of the stack, which most walks never go beyond.
    next: Option<[Word; N]>,
    pending: Vec<Word>,
    entered: usize,
    seen: Option<FxHashSet<[Word; N]>>,
}

impl<const N: usize> Walk<N> {
    /// Has `parts` come next.
    #[inline(always)]
    pub(crate) fn push(&mut self, parts: [Word; N]) {
        if let Some(later) = self.next.replace(parts) {
            self.pending.extend_from_slice(&later);
        }
    }

    /// The parts that are yet to come, the next one last.
    #[inline]
    pub(crate) fn pending(&mut self) -> &mut [[Word; N]] {
        self.pending.extend(self.next.take().into_iter().flatten());
        self.pending.as_chunks_mut().0
    }

    /// Has those fields of `compounds`, which have one arity, come next that `matter` when walked, and gives their number.
    #[inline(always)]
    pub(crate) fn enter(
        &mut self,
        machine: &mut Machine,
        compounds: [Word; N],
        mut matter: impl FnMut(&mut Machine, [Word; N]) -> bool,
    ) -> usize {
        let mut added = 0;
        for at in (0..compounds[0].arity()).rev() {
            let fields = compounds.map(|compound| machine.walk(machine.field(compound, at)));
            if matter(machine, fields) {
                self.push(fields);
                added += 1;
            }
        }
        self.entered += 1;
        let is_sampled = || (compounds[0].index() as u32).wrapping_mul(0x9e37_79b9) >> 26 == 0;
        // Only a compound with several fields that matter can multiply the work. Of the others a sample is enough to cut
        // a long list short, so most lists cost few entries.
        let is_repeat =
            self.entered > UNCHECKED && (added > 1 || is_sampled()) && self.drop_if_repeat(compounds, added);
        if is_repeat { 0 } else { added }
    }

    #[inline(never)]
    fn drop_if_repeat(&mut self, compounds: [Word; N], fields: usize) -> bool {
        let is_repeat = !self.seen.get_or_insert_default().insert(compounds);
        if is_repeat {
            let before = self.pending().len() - fields;
            self.pending.truncate(N * before);
        }
        is_repeat
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<[Word; N]> {
        self.next.take().or_else(|| {
            let last = *self.pending.last_chunk()?;
            self.pending.truncate(self.pending.len() - N);
            Some(last)
        })
    }
}

impl Machine {
    /// Shows `see` the walked `terms`, and then, from the left, the parts that it asks the walk for. `false` as soon as
    /// it says so, or after raising a limit.
    #[inline(always)]
    pub(crate) fn traverse<const N: usize>(
        &mut self,
        mut terms: [Word; N],
        mut see: impl FnMut(&mut Self, &mut Walk<N>, [Word; N]) -> bool,
    ) -> bool {
        let mut walk = Walk { next: None, pending: std::mem::take(&mut self.scratch.pending), entered: 0, seen: None };
        let mut visited = 0;
        let holds = loop {
            terms = terms.map(|term| self.walk(term));
            if !see(self, &mut walk, terms) {
                break false;
            }
            let Some(next) = walk.pop() else { break true };
            terms = next;
            if !self.tally(&mut visited) {
                break false;
            }
        };
        if walk.entered > UNCHECKED {
            self.note_visits(walk.entered);
        }
        walk.pending.clear();
        self.scratch.pending = walk.pending;
        holds
    }

    /// Whether `test` holds for `term` and for each part of it, leaving out the parts that do not `matter` and all
    /// inside those. Also false after raising a limit.
    #[inline]
    pub(crate) fn all_parts(
        &mut self,
        term: Word,
        matter: impl Fn(Word) -> bool,
        mut test: impl FnMut(&mut Self, Word) -> bool,
    ) -> bool {
        let (term, mut holds) = (self.walk(term), true);
        test(self, term)
            && (!term.has_subterms()
                || self.traverse([term], |machine, walk, compound| {
                    walk.enter(machine, compound, |machine, [part]| {
                        holds = holds && (!matter(part) || test(machine, part));
                        part.has_subterms() && matter(part)
                    });
                    holds
                }))
    }

    /// Whether `term` holds no variable. Also false after raising a limit.
    pub(crate) fn is_ground_now(&mut self, term: Word) -> bool {
        self.all_parts(term, |part| !part.is_ground(), |_, part| !part.is_var())
    }

    /// The unbound variables of `terms`, perhaps with repeats. `None` after raising a limit.
    pub(crate) fn variables(&mut self, terms: &[Word]) -> Option<Vec<Word>> {
        let mut found = Vec::new();
        for &term in terms {
            match self.walk(term) {
                var if var.is_var() => found.push(var),
                open if !open.is_ground() => self.add_variables(open, &mut found).then_some(())?,
                _ => {}
            }
        }
        Some(found)
    }

    /// A compound's own fields come first, and then those inside its other fields from the last. Labelling and the order
    /// of an answer's constraints follow that.
    fn add_variables(&mut self, compound: Word, found: &mut Vec<Word>) -> bool {
        self.traverse([compound], |machine, walk, [part]| {
            let fields = machine.all_fields(part).iter().map(|&field| machine.walk(field));
            found.extend(fields.filter(|field| field.is_var()));
            let added = walk.enter(machine, [part], |_, [field]| !field.is_ground() && !field.is_var());
            if added > 1 {
                walk.pending().rchunks_mut(added).take(1).for_each(<[_]>::reverse);
            }
            true
        })
    }
}
