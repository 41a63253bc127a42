//! What the occurs check remembers of large terms, so that taking one apart piece by piece is not quadratic.
//!
//! A *region* is a set of compounds and variables that holds all that its members reach. So a variable outside the
//! region occurs in no member. When a member is bound, that shows on the trail, and its value joins at the next check.
//! Nothing ever has to leave, since undoing a binding makes no term reach more.
//!
//! Say that a loop binds a new variable to each tail of a long list of variables. The first check takes the whole list
//! into the region. Each later one finds that the tail is a member and the new variable is not, with no walk down the
//! list. For a variable that is a member, the region tells nothing, and the caller must search.

use super::{Attempt, Machine, Version, Word};

const BITS: usize = u64::BITS as usize;

#[derive(Default)]
pub(super) struct Region {
    /// A bit for the first cell of each member.
    members: Vec<u64>,
    /// The version in which the members reach nothing else.
    version: Version,
    /// The terms that are yet to join, kept for its allocation.
    pending: Vec<Word>,
}

impl Region {
    #[inline(always)]
    pub(super) fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    #[inline(always)]
    pub(super) fn contains(&self, cell: usize) -> bool {
        self.members.get(cell / BITS).is_some_and(|bits| bits >> (cell % BITS) & 1 == 1)
    }

    /// `false` if `cell` was a member already.
    fn insert(&mut self, cell: usize) -> bool {
        if self.members.len() <= cell / BITS {
            self.members.resize(cell / BITS + 1, 0);
        }
        let known: u64 = self.members[cell / BITS];
        self.members[cell / BITS] |= 1 << (cell % BITS);
        known >> (cell % BITS) & 1 == 0
    }
}

impl Machine {
    /// Takes `term` into the region, and tells whether the unbound `var` is a member. Also true after raising a limit.
    pub(super) fn shares_region(&mut self, var: Word, term: Word) -> bool {
        let mut pending: Vec<Word> = std::mem::take(&mut self.region.pending);
        pending.push(term);
        if !self.region.is_empty() {
            let changed = self.trail.cells_changed_from(self.region.version);
            pending.extend(changed.filter(|&cell| self.region.contains(cell)).map(|cell| self.heap.cells[cell]));
        }
        self.region.version = self.version();
        // With a new stamp, every later binding of a member goes on the trail.
        self.renew_stamp();
        let mut visited: usize = 0;
        while let Some(word) = pending.pop() {
            if word.is_ground() || word.marks_unbound() || !self.region.insert(word.index()) {
                continue;
            }
            pending.extend_from_slice(&self.heap.cells[word.index()..][..word.extent()]);
            if !self.tally(&mut visited) {
                self.region = Region::default();
                return true;
            }
        }
        self.region.pending = pending;
        self.region.contains(var.index())
    }

    /// Keeps the region true when all since `attempt` has been undone and freed. Gives what `retract` does.
    #[cold]
    pub(super) fn retract_region(&mut self, attempt: Attempt) -> bool {
        let (members, end): (&mut Vec<u64>, usize) = (&mut self.region.members, self.heap.top as usize);
        members.truncate(end / BITS + 1);
        if let Some(last) = members.get_mut(end / BITS) {
            *last &= (1 << (end % BITS)) - 1;
        }
        if self.region.version.0 as usize > self.trail.entries.len() {
            self.region.version = attempt.version;
        }
        self.renew_stamp();
        !self.has_fault()
    }
}
