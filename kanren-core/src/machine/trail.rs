//! How branches share one heap.
//!
//! Cells are always changed in place, so reading a binding is one load. A change to a cell that another branch can see
//! is also put on the trail. Its entries form a tree, and a branch's state is a *version*: a node of that tree.
//! Switching to another version undoes entries up to the common ancestor and redoes them down again (Baker's shallow
//! binding). Depth-first search is the case where nothing is ever redone.
//!
//! Say that one branch binds `x` to 1 and its sibling binds it to 2. Their entries have one parent. Switching swaps the
//! cell of `x` with the first entry, which leaves `x` unbound and the 1 in that entry, and then with the second.
//!
//! A variable whose cell still holds the current [`Stamp`] was made since the last fork. No other branch can see it, so
//! binding it needs no entry.

use super::{Field, Heap, Machine, Slot, Spare, Word, spare, tag};

const SPARE: Spare<Entry> = spare!(Entry, 512 << 10);

/// What the cell of an unbound variable holds: it stands for the stretch of a branch, between two forks, that made it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) struct Stamp(pub(super) Word);

impl Stamp {
    /// Older than every fork.
    pub(super) const ANCIENT: Self = Self::new(0);

    #[inline(always)]
    const fn new(number: u64) -> Self {
        Self(Word(number << 4 | tag::UNBOUND))
    }
}

/// The state after some entry of the trail. A parent is always less than its children.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default, Debug)]
pub(crate) struct Version(pub(super) u32);

impl Version {
    /// The state before every entry.
    pub(crate) const ROOT: Self = Self(0);

    /// The index of the entry that ends in this version. For the root it is out of range.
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

#[derive(Clone)]
pub(super) struct Trail {
    pub(super) entries: Vec<Entry>,
    pub(super) current: Version,
    /// Entries redone since the last collection, which shortens the way between versions.
    pub(super) redone: usize,
    /// The entries that a switch has yet to redo, kept for its allocation.
    route: Vec<Version>,
    last_stamp: u64,
}

/// A point that the current step can go back to.
#[derive(Clone, Copy)]
pub struct Attempt {
    pub(crate) version: Version,
    heap_top: u32,
    fresh: Stamp,
}

impl Drop for Trail {
    fn drop(&mut self) {
        SPARE.keep_room(&mut self.entries);
    }
}

impl Trail {
    pub(super) fn new() -> Self {
        Self { entries: SPARE.take(), current: Version::ROOT, redone: 0, route: Vec::new(), last_stamp: 0 }
    }

    #[inline(always)]
    pub(super) fn renew_stamp(&mut self, heap: &mut Heap) {
        self.last_stamp += 1;
        heap.fresh = Stamp::new(self.last_stamp);
    }

    /// No variable so far has a later stamp.
    pub(super) fn newest_stamp(&self) -> Stamp {
        Stamp::new(self.last_stamp)
    }

    #[inline(always)]
    pub(super) fn record(&mut self, cell: usize, old: Word) {
        self.entries.push(Entry { cell: cell as u32, parent: self.current, other: old });
        self.current = Version(self.entries.len() as u32);
    }

    /// Makes `cells` hold the state of `target`.
    #[inline(always)]
    pub(super) fn switch(&mut self, cells: &mut [Word], target: Version) {
        let mut version = self.current;
        while version.0 > target.0 {
            version = self.toggle(cells, version);
        }
        self.current = target;
        if version.0 != target.0 {
            self.cross(cells, version, target);
        }
    }

    /// Switches to a version that is not an ancestor.
    fn cross(&mut self, cells: &mut [Word], mut from: Version, mut to: Version) {
        while from != to {
            if from > to {
                from = self.toggle(cells, from);
            } else {
                self.route.push(to);
                to = self.entries[to.entry()].parent;
            }
        }
        self.redone += self.route.len();
        while let Some(version) = self.route.pop() {
            self.toggle(cells, version);
        }
    }

    /// Undoes or redoes one entry, and gives its parent.
    #[inline(always)]
    fn toggle(&mut self, cells: &mut [Word], version: Version) -> Version {
        let entry = &mut self.entries[version.entry()];
        std::mem::swap(&mut entry.other, &mut cells[entry.cell as usize]);
        entry.parent
    }

    /// The cells of the entries that are in force now, and were not at `other`.
    pub(super) fn cells_changed_from(&self, mut other: Version) -> impl Iterator<Item = usize> {
        self.history().map_while(move |(version, entry)| {
            while other > version {
                other = self.entries[other.entry()].parent;
            }
            entry.filter(|_| version != other).map(|entry| entry.cell as usize)
        })
    }

    /// The current version and its ancestors, latest first, each with its entry. The root has none.
    fn history(&self) -> impl Iterator<Item = (Version, Option<&Entry>)> {
        let with_entry = |version: Version| (version, self.entries.get(version.entry()));
        std::iter::successors(Some(with_entry(self.current)), move |&(_, entry)| Some(with_entry(entry?.parent)))
    }
}

impl Machine {
    /// Makes every variable so far old, as a fork must.
    #[inline(always)]
    pub(crate) fn renew_stamp(&mut self) {
        self.trail.renew_stamp(&mut self.heap);
    }

    #[inline(always)]
    pub(crate) fn version(&self) -> Version {
        self.trail.current
    }

    /// Whether the current version is fewer than `changes` away from its `ancestor`.
    pub(crate) fn is_within(&self, changes: usize, ancestor: Version) -> bool {
        self.trail.history().take(changes).any(|(version, _)| version == ancestor)
    }

    /// Changes the cell of an unbound variable for this branch, and wakes nothing.
    #[inline(always)]
    pub(crate) fn write(&mut self, var: Word, value: Word) {
        let old = std::mem::replace(&mut self.heap.cells[var.index()], value);
        if old != self.fresh.0 {
            self.trail.record(var.index(), old);
        }
    }

    /// Changes a slot for this branch.
    #[inline(always)]
    pub(crate) fn set<T: Field>(&mut self, slot: Slot<T>, value: T) {
        let (cell, fresh) = (slot.word().index(), self.fresh.0);
        let stamp = std::mem::replace(&mut self.heap.cells[cell + 1], fresh);
        let old = std::mem::replace(&mut self.heap.cells[cell], value.word());
        if stamp != fresh {
            self.trail.record(cell, old);
        }
    }

    /// Takes up the branch with this version. It gets a new stamp, so that a parked branch need not keep one.
    #[inline(always)]
    pub(crate) fn enter_branch(&mut self, version: Version) {
        self.renew_stamp();
        self.trail.switch(&mut self.heap.cells, version);
    }

    /// Marks a point to [`retract`](Self::retract) to or to fork from. Either is sound only with `needed`, which makes
    /// every variable so far old.
    #[inline]
    pub fn attempt(&mut self, needed: bool) -> Attempt {
        let attempt = Attempt { version: self.trail.current, fresh: self.fresh, heap_top: self.top };
        if needed {
            self.renew_stamp();
        }
        attempt
    }

    /// Undoes and frees everything since `attempt`; `false` if an error was raised meanwhile.
    #[inline(never)]
    pub fn retract(&mut self, attempt: Attempt) -> bool {
        while self.trail.current != attempt.version
            && let Some(entry) = self.trail.entries.pop()
        {
            self.heap.cells[entry.cell as usize] = entry.other;
            self.trail.current = entry.parent;
        }
        self.heap.top = attempt.heap_top;
        self.heap.fresh = attempt.fresh;
        self.ready().clear();
        if self.region.is_empty() { !self.has_fault() } else { self.retract_region(attempt) }
    }

    /// Keeps all since `attempt`, from which nothing has forked. Variables that needed no entry on the trail again need
    /// none.
    #[inline]
    pub fn confirm(&mut self, attempt: Attempt) {
        if self.region.is_empty() {
            self.heap.fresh = attempt.fresh;
        }
    }

    /// The variables bound or watched since `attempt`, latest first.
    pub(crate) fn changed_since(&self, attempt: Attempt) -> impl Iterator<Item = Word> {
        self.changed_after(attempt.version)
    }

    /// The cells that have changed since `ancestor`, latest first, as variables.
    fn changed_after(&self, ancestor: Version) -> impl Iterator<Item = Word> {
        let since = self.trail.history().take_while(move |&(version, _)| version != ancestor);
        since.filter_map(|(_, entry)| Some(Word::pointer(tag::VAR, entry?.cell as usize)))
    }

    /// Lets `read` see the branch as it was at `ancestor`, with the variables that had watchers then and have been
    /// bound or constrained since.
    pub(crate) fn look_back<T>(&mut self, ancestor: Version, read: impl FnOnce(&mut Self, Vec<Word>) -> T) -> T {
        let (present, mut changed): (Version, Vec<Word>) = (self.version(), self.changed_after(ancestor).collect());
        self.enter_branch(ancestor);
        changed.retain(|var| self.cells[var.index()].tag() == tag::WATCHED);
        let found: T = read(self, changed);
        self.enter_branch(present);
        found
    }
}
