//! How branches share one heap.
//!
//! Cells are always changed in place, so reading a binding is one load. A change to a cell that another branch can see
//! is also logged. The entries form a tree, and a branch's state is a *version*: a node of that tree. Switching to
//! another version undoes entries up to the common ancestor and redoes them down again (Baker's shallow binding).
//! Depth-first search is the case where nothing is ever redone.

use super::{Machine, Word, tag};

/// The cell of a variable that is older than every fork.
pub(super) const ANCIENT: Word = Word(tag::UNBOUND);

/// The state after some entry of the log. A parent is always less than its children.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub(crate) struct Version(pub(super) u32);

impl Version {
    /// The state before every entry.
    pub(crate) const ROOT: Self = Self(0);

    #[inline(always)]
    pub(super) fn entry(self) -> usize {
        (self.0 as usize).wrapping_sub(1)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) cell: u32,
    pub(super) parent: Version,
    /// The value that the cell does not hold now: the old one while the entry is in force, else the new one.
    pub(super) other: Word,
}

#[derive(Clone, Default)]
pub(super) struct Log {
    pub(super) entries: Vec<Entry>,
    pub(super) current: Version,
    /// Entries redone since the last collection, which shortens the way between versions.
    pub(super) redone: usize,
    route: Vec<Version>,
}

/// A point that the current step can go back to.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub(crate) version: Version,
    fresh: Word,
    heap: usize,
}

impl Machine {
    /// Makes every variable so far old, as a fork must. The stamp after the new one is kept for the other branch.
    #[inline(always)]
    pub(crate) fn renew_stamp(&mut self) {
        self.last_stamp += 2;
        self.fresh = Word(self.last_stamp << 4 | tag::UNBOUND);
    }

    /// The stamp of the current branch.
    #[inline(always)]
    pub(crate) fn stamp(&self) -> Word {
        self.fresh
    }

    /// The stamp for the other branch of the fork that renewed the current one.
    #[inline(always)]
    pub(crate) fn sibling_stamp(&self) -> Word {
        Word(self.fresh.0 + (1 << 4))
    }

    /// No variable so far has a later stamp.
    pub(super) fn newest_stamp(&self) -> Word {
        Word((self.last_stamp + 1) << 4 | tag::UNBOUND)
    }

    #[inline(always)]
    pub(crate) fn version(&self) -> Version {
        self.log.current
    }

    /// Whether the current version is fewer than `changes` away from its `ancestor`.
    pub(crate) fn is_within(&self, changes: usize, ancestor: Version) -> bool {
        let parent = |version: &Version| Some(self.log.entries.get(version.entry())?.parent);
        std::iter::successors(Some(self.log.current), parent).take(changes).any(|version| version == ancestor)
    }

    /// Changes a variable's cell, for this branch only.
    #[inline(always)]
    pub(super) fn write(&mut self, cell: usize, value: Word) {
        let old = std::mem::replace(&mut self.heap[cell], value);
        if old != self.fresh {
            self.record(cell, old);
        }
    }

    #[inline(always)]
    pub(super) fn record(&mut self, cell: usize, old: Word) {
        self.log.entries.push(Entry { cell: cell as u32, parent: self.log.current, other: old });
        self.log.current = Version(self.log.entries.len() as u32);
    }

    /// Takes up the branch with this version and stamp.
    #[inline(always)]
    pub(crate) fn enter_branch(&mut self, version: Version, stamp: Word) {
        self.fresh = stamp;
        self.switch(version);
    }

    #[inline(always)]
    pub(super) fn switch(&mut self, target: Version) {
        let mut version = self.log.current;
        while version > target {
            version = self.toggle(version);
        }
        self.log.current = target;
        if version != target {
            self.cross(version, target);
        }
    }

    /// Switches to a version that is not an ancestor.
    fn cross(&mut self, mut from: Version, mut to: Version) {
        while from != to {
            if from > to {
                from = self.toggle(from);
            } else {
                self.log.route.push(to);
                to = self.log.entries[to.entry()].parent;
            }
        }
        self.log.redone += self.log.route.len();
        while let Some(version) = self.log.route.pop() {
            self.toggle(version);
        }
    }

    /// Undoes or redoes one entry, and gives its parent.
    #[inline(always)]
    fn toggle(&mut self, version: Version) -> Version {
        let entry = &mut self.log.entries[version.entry()];
        std::mem::swap(&mut entry.other, &mut self.heap[entry.cell as usize]);
        entry.parent
    }

    /// Marks a point to [`retract`](Self::retract) to or to fork from, if `needed`.
    #[inline]
    pub fn attempt(&mut self, needed: bool) -> Attempt {
        let attempt = Attempt { version: self.log.current, fresh: self.fresh, heap: self.heap.len() };
        if needed {
            self.renew_stamp();
        }
        attempt
    }

    /// Undoes and frees everything since `attempt`; `false` if an error was raised meanwhile.
    #[inline(never)]
    pub fn retract(&mut self, attempt: Attempt) -> bool {
        while self.log.current != attempt.version
            && let Some(entry) = self.log.entries.pop()
        {
            self.heap[entry.cell as usize] = entry.other;
            self.log.current = entry.parent;
        }
        self.heap.truncate(attempt.heap);
        self.fresh = attempt.fresh;
        self.ready.clear();
        self.fault.is_none()
    }

    /// The variables bound or watched since `attempt`, latest first.
    pub(crate) fn changed_since(&self, attempt: Attempt) -> impl Iterator<Item = Word> {
        let since = move |version: Version| (version != attempt.version).then(|| &self.log.entries[version.entry()]);
        std::iter::successors(since(self.log.current), move |entry| since(entry.parent))
            .map(|entry| Word::pointer(tag::VAR, entry.cell as usize))
    }

    /// A mutable cell that holds `value`.
    #[inline]
    pub(crate) fn slot(&mut self, value: Word) -> Word {
        let index = self.heap.len();
        // Beside the value is the stamp of the last branch to log a change, which need not log another.
        self.heap.extend_from_slice(&[value, self.fresh]);
        Word::pointer(tag::SLOT, index)
    }

    /// What a slot holds in this branch.
    #[inline(always)]
    pub(crate) fn get(&self, slot: Word) -> Word {
        self.heap[slot.index()]
    }

    /// Changes a slot for this branch.
    #[inline(always)]
    pub(crate) fn set(&mut self, slot: Word, value: Word) {
        let old = std::mem::replace(&mut self.heap[slot.index()], value);
        if std::mem::replace(&mut self.heap[slot.index() + 1], self.fresh) != self.fresh {
            self.record(slot.index(), old);
        }
    }

    /// Changes a slot for every branch. Use either this or [`set`](Self::set) on one slot, never both.
    #[inline(always)]
    pub(crate) fn set_for_all(&mut self, slot: Word, value: Word) {
        self.heap[slot.index()] = value;
    }
}
