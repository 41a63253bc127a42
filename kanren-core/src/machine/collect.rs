//! The collector: it runs between steps, compacts the heap and prunes the trail.
//!
//! 1. Find the entries that lead to a live version from the *trunk*, the part of the trail that they all have. Undo
//!    them, so that cells hold their values at the end of the trunk and entries their new ones. Drop the others.
//! 2. Write for good those that every branch able to see the cell has.
//! 3. Chain the others from their cells. An entry then survives, and keeps its value alive, only if its cell does.
//! 4. Mark what the roots reach, skipping variables that are bound for good, and slide it down.
//! 5. Close up the trail and redo it to the current version.
//!
//! Say that a branch binds `x` and forks three ways, each side binds `y`, and one side fails. The entry for `x` is the
//! trunk, so that binding becomes permanent. The failed side's entry is dropped. The other two are chained from the
//! cell of `y`, and survive if a root reaches `y`.
//!
//! A *stretch* is a run of entries along which no live branch parts from another. Every word and version may change in
//! a collection, so whatever holds one outside the heap must show it as a [`Root`].

use super::compact::{Marker, mark_ground, skip_bound};
use super::region::Region;
use super::trail::Entry;
use super::{Field, Heap, Machine, Stamp, Version, Word, tag};
use crate::term::Error;

/// No collection runs before this much is in use. It is small enough to keep a short-lived heap in the cache.
const FIRST_THRESHOLD: usize = 384 << 10;
/// The heap may grow to this many times its live size before the next collection.
const GROWTH: usize = 4;
/// A small heap may grow this much, up to the size of a typical outer cache...
const SMALL_GROWTH: usize = 32;
const SMALL_THRESHOLD: usize = 4 << 20;
/// ...or up to this, after a collection that freed little, as the next is likely to do too.
const EAGER_THRESHOLD: usize = 64 << 20;
/// Fewer visits than this are not worth a collection.
const FEW_VISITS: usize = 16 << 10;
/// Heap indexes have 32 bits.
const ADDRESSABLE: u64 = 24 << 30;

/// Something outside the heap that the collector must keep alive and up to date.
pub(crate) enum Root<'a> {
    Word(&'a mut Word),
    Version(&'a mut Version),
}

impl Root<'_> {
    fn update(self, update: impl FnOnce(Word) -> Word) {
        if let Self::Word(word) = self {
            *word = update(*word);
        }
    }

    /// Shows `visitor` a typed word.
    pub(crate) fn visit<F: Field>(field: &mut F, visitor: &mut dyn FnMut(Root<'_>)) {
        let mut word = field.word();
        visitor(Root::Word(&mut word));
        *field = F::from_word(word);
    }
}

/// The layer that drives the machine.
pub(crate) trait Roots {
    /// Shows every root. It is called more than once in a collection.
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>));

    /// The memory that the layer takes after the collection.
    fn bytes(&self) -> usize;
}

pub(super) struct Collector {
    /// The bytes in use at which the next collection runs.
    threshold: usize,
    /// The memory limit, in bytes.
    capacity: usize,
    /// What the last collection left.
    live: usize,
    /// The length of the trail and the newest stamp after the last collection.
    previous: (usize, Stamp),
    /// Nodes visited since then in long walks, which pass by what is marked ground.
    pub(super) visits: usize,
}

impl Collector {
    pub(super) fn new(max_memory: usize) -> Self {
        let capacity = max_memory.min(usize::try_from(ADDRESSABLE).unwrap_or(usize::MAX));
        let threshold = FIRST_THRESHOLD.min(capacity / 2);
        Self { threshold, capacity, live: 0, previous: (0, Stamp::ANCIENT), visits: 0 }
    }

    /// Caps `wanted` below the capacity, to leave room for one step. The cap is higher when much is live, so that
    /// collections do not follow each other at once.
    fn set_threshold(&mut self, wanted: usize) {
        let Self { live, capacity, .. } = *self;
        self.threshold = wanted.min(if live <= capacity / 2 { capacity / 4 * 3 } else { capacity / 16 * 15 });
    }
}

/// What the collector knows of one version. Note zero is for the root, and note `at + 1` for entry `at` of the trail.
#[derive(Clone, Copy)]
struct Note {
    survives: bool,
    /// Its new number, or that of its nearest surviving ancestor.
    renumbered: Version,
    /// Whether more than one live version or live child hangs on it.
    branches: bool,
    /// First a stamp from after the start of the entry's stretch. Once the entry is chained, what its cell held before.
    link: Word,
}

impl Machine {
    pub(crate) fn bytes_in_use(&self) -> usize {
        size_of_val(self.heap.used())
            + size_of_val(&self.trail.entries[..])
            + self.heap.objects.bytes
            + self.external.bytes()
            + self.extensions.iter().map(|extension| extension.bytes()).sum::<usize>()
    }

    /// Checks, where no collection can run, that `extra` more bytes are within the limit.
    pub(crate) fn check_room(&self, extra: usize) -> Result<(), Error> {
        let fits = self.bytes_in_use().saturating_add(extra) <= self.collector.capacity;
        if fits { Ok(()) } else { Err(self.clock.limits.out_of_memory()) }
    }

    /// Whether so little was live at the last collection that memory may be spent on speed.
    #[inline(always)]
    pub(crate) fn has_room_to_spare(&self) -> bool {
        self.collector.live < self.collector.capacity / 8
    }

    /// Lowers the memory limit by what the run's other threads use.
    #[cfg(feature = "parallel")]
    pub(crate) fn share_memory(&mut self, used_elsewhere: usize) {
        let capacity = Collector::new(self.clock.limits.max_memory).capacity.saturating_sub(used_elsewhere);
        self.collector.capacity = capacity;
        self.collector.set_threshold(self.collector.threshold);
    }

    /// Notes a walk that marks on ground terms might have saved. The collector makes those once they would pay.
    #[inline(always)]
    pub(crate) fn note_visits(&mut self, nodes: usize) {
        self.collector.visits += nodes;
    }

    /// Whether it is time to collect, when the driving layer takes `other_bytes`.
    pub(crate) fn wants_collection(&self, other_bytes: usize) -> bool {
        // A collection also saves time: it shortens the trail, and marks the terms that have become ground.
        let in_use: usize = self.bytes_in_use() + other_bytes;
        self.trail.redone.max(in_use) > self.collector.threshold || self.collector.visits > in_use.max(FEW_VISITS)
    }

    /// Frees what `roots` do not reach, and checks what is left against the memory limit. Registers are not roots.
    pub(crate) fn collect(&mut self, roots: &mut impl Roots) -> Result<(), Error> {
        let mut current = self.trail.current;
        let before = self.bytes_in_use();
        let (mut notes, numbers) = self.drop_dead_entries(current, roots);
        self.make_permanent_or_chain(&mut notes);
        self.compact_heap(&mut notes, roots);
        if std::mem::take(&mut self.collector.visits) > self.heap.used().len() {
            mark_ground(&mut self.heap.cells[..self.heap.top as usize]);
        }
        self.close_up_trail(&mut notes);
        let mut renumber = |root: Root<'_>| {
            if let Root::Version(version) = root {
                *version = notes[numbers[version.0 as usize].0 as usize].renumbered;
            }
        };
        renumber(Root::Version(&mut current));
        self.visit_roots(roots, &mut renumber);
        self.trail.switch(&mut self.heap.cells, current);
        (self.trail.redone, self.region) = (0, Region::default());
        self.collector.previous = (self.trail.entries.len(), self.trail.newest_stamp());

        if self.bytes_in_use() + roots.bytes() > self.collector.capacity / 2 {
            self.extensions.iter_mut().for_each(|extension| extension.shed());
        }
        let (live, capacity) = (self.bytes_in_use() + roots.bytes(), self.collector.capacity);
        let was_futile = self.bytes_in_use() > before / 2;
        let least = live.saturating_mul(SMALL_GROWTH).min(if was_futile { EAGER_THRESHOLD } else { SMALL_THRESHOLD });
        self.collector.live = live;
        self.collector.set_threshold(live.saturating_mul(GROWTH).max(least).max(FIRST_THRESHOLD));
        let enough: usize = (self.collector.threshold / size_of::<Word>() * 2).max(self.heap.used().len());
        if self.heap.cells.len() > enough {
            self.heap.resize(enough);
        }
        if live <= capacity / 8 * 7 { Ok(()) } else { Err(self.clock.limits.out_of_memory()) }
    }

    pub(super) fn visit_roots(&mut self, roots: &mut impl Roots, visitor: &mut dyn FnMut(Root<'_>)) {
        self.update_roots(roots, |_, root| visitor(root));
    }

    /// Shows `update` every word and version outside the heap and the trail.
    fn update_roots(&mut self, roots: &mut impl Roots, mut update: impl FnMut(&mut Heap, Root<'_>)) {
        let mut visitor = |root: Root<'_>| update(&mut self.heap, root);
        self.external.visit(&mut visitor);
        self.store.visit(&mut visitor);
        roots.visit(&mut visitor);
        self.extensions.iter_mut().for_each(|extension| extension.visit(&mut visitor));
    }

    /// Makes the end of the trunk the root, and keeps only the entries that lead from there to a live version. Gives a
    /// note for the root and for each of them, and the new number of each old version.
    fn drop_dead_entries(&mut self, current: Version, roots: &mut impl Roots) -> (Vec<Note>, Vec<Version>) {
        // A live version counts twice, since a stretch must end at it even if it has one child.
        let mut uses = vec![0_u8; self.trail.entries.len() + 1];
        uses[current.0 as usize] = 2;
        // How many ways from live versions toward the root have not yet met. The trunk ends where they all have.
        let mut ways: usize = 1;
        self.visit_roots(roots, &mut |root| {
            if let Root::Version(version) = root {
                ways += usize::from(std::mem::replace(&mut uses[version.0 as usize], 2) == 0);
            }
        });
        let (mut live, mut end): (Vec<u32>, usize) = (Vec::new(), uses.len());
        loop {
            end = uses[..end].iter().rposition(|&uses| uses > 0).expect("all ways meet at the root");
            if ways == 1 {
                break;
            }
            let parent: &mut u8 = &mut uses[self.trail.entries[end - 1].parent.0 as usize];
            ways -= usize::from(*parent > 0);
            *parent = parent.saturating_add(1);
            live.push(end as u32 - 1);
        }
        self.trail.switch(&mut self.heap.cells, Version(end as u32));
        self.trail.current = Version::ROOT;

        let entries: &mut Vec<Entry> = &mut self.trail.entries;
        let note = |uses, link| Note { survives: false, renumbered: Version::ROOT, branches: uses > 1, link };
        let (mut notes, mut numbers) = (vec![note(uses[end], Word::NONE)], vec![Version::ROOT; uses.len()]);
        notes.reserve_exact(live.len());
        let (old_entries, old_stamp) = self.collector.previous;
        for (kept, at) in live.into_iter().rev().map(|at| at as usize).enumerate() {
            let parent = numbers[entries[at].parent.0 as usize];
            let above = notes[parent.0 as usize];
            // Only for an entry from before the last collection is a later stamp known. No variable's stamp is above
            // `MAX`.
            let stamp = if at < old_entries { old_stamp.0 } else { Word(u64::MAX) };
            notes.push(note(uses[at + 1], if above.branches { stamp } else { above.link }));
            (entries[kept], numbers[at + 1]) = (Entry { parent, ..entries[at] }, Version(kept as u32 + 1));
        }
        entries.truncate(notes.len() - 1);
        (notes, numbers)
    }

    /// Steps 2 and 3.
    fn make_permanent_or_chain(&mut self, notes: &mut [Note]) {
        for (at, (entry, note)) in self.trail.entries.iter().zip(&mut notes[1..]).enumerate() {
            let cell = &mut self.heap.cells[entry.cell as usize];
            // A variable made after the stretch began is seen only by branches that have the whole stretch.
            if cell.tag() == tag::UNBOUND && cell.0 > note.link.0 {
                *cell = entry.other;
            } else {
                note.link = std::mem::replace(cell, Word::pointer(tag::TRAILED, at));
            }
        }
    }

    /// Step 4, which also finds the entries that survive.
    fn compact_heap(&mut self, notes: &mut [Note], roots: &mut impl Roots) {
        self.external.prune();
        let mut marker = Marker::new(self.heap.used().len());
        self.update_roots(roots, |heap, root| root.update(|word| marker.mark(&heap.cells, word)));
        let entries = &mut self.trail.entries;
        let mut mover = marker.sweep(&mut self.heap.cells, |at| {
            notes[at + 1].survives = true;
            (entries[at].other, notes[at + 1].link)
        });
        mover.take_objects(&mut self.heap.objects);
        for (entry, _) in entries.iter_mut().zip(&notes[1..]).filter(|(_, note)| note.survives) {
            entry.cell = mover.new_index(entry.cell as usize) as u32;
            entry.other = mover.moved(skip_bound(&self.heap.cells, entry.other), &mut self.heap.objects);
        }
        self.update_roots(roots, |heap, root| root.update(|word| mover.moved(word, &mut heap.objects)));
        self.heap.top = mover.slide(&mut self.heap.cells, &mut self.heap.objects);
    }

    /// Drops the entries that have not survived, and notes the new number of each version.
    fn close_up_trail(&mut self, notes: &mut [Note]) {
        let (entries, mut kept) = (&mut self.trail.entries, 0);
        for at in 0..entries.len() {
            let parent = notes[entries[at].parent.0 as usize].renumbered;
            notes[at + 1].renumbered = if notes[at + 1].survives {
                entries[kept] = Entry { parent, ..entries[at] };
                kept += 1;
                Version(kept as u32)
            } else {
                parent
            };
        }
        entries.truncate(kept);
    }
}
