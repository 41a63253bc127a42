//! The collector: it runs between steps, compacts the heap and prunes the log.
//!
//! 1. Undo the whole log, so that cells hold their oldest values and entries their new ones.
//! 2. Find the entries that lead to a live version. Write for good those that every branch able to see the cell has.
//! 3. Chain the others from their cells. An entry then survives, and keeps its value alive, only if its cell does.
//! 4. Mark what the roots reach, skipping variables that are bound for good, and slide it down.
//! 5. Close up the log and redo it to the current version.

use super::compact::{Marker, mark_ground, skip_bound};
use super::log::{ANCIENT, Entry};
use super::{Machine, Version, Word, tag};
use crate::term::{Error, Var};

/// No collection runs before this much is in use. It is small enough to keep a short-lived heap in the cache.
const FIRST_THRESHOLD: usize = 384 << 10;
/// The heap may grow to this many times its live size before the next collection.
const GROWTH: usize = 4;
/// A small heap may grow this much, up to the size of a typical outer cache...
const SMALL_GROWTH: usize = 32;
const SMALL_THRESHOLD: usize = 4 << 20;
/// ...or up to this, after a collection that freed little, as the next is likely to do too.
const EAGER_THRESHOLD: usize = 64 << 20;
/// Heap indexes have 32 bits.
const ADDRESSABLE: u64 = 24 << 30;
/// What a variable held by Rust code is taken to weigh.
const VAR_BYTES: usize = 48;

/// Something outside the heap that the collector must keep alive and up to date.
pub(crate) enum Root<'a> {
    Word(&'a mut Word),
    Version(&'a mut Version),
}

/// The layer that drives the machine.
pub(crate) trait Roots {
    /// Shows every root. It is called more than once in a collection.
    fn visit(&mut self, visitor: &mut dyn FnMut(Root<'_>));

    /// Keeps the code that a live [`tag::CODE`] word refers to, and gives its new index.
    fn keep_code(&mut self, index: usize) -> usize;

    /// The memory that the layer takes after the collection.
    fn bytes(&self) -> usize;
}

pub(super) struct Collector {
    threshold: usize,
    pub(super) capacity: usize,
    /// The length of the log and the newest stamp after the last collection.
    previous: (usize, Word),
    /// Nodes that the occurs check has visited, since then, in large terms that turned out to have no variables.
    pub(super) needless_visits: usize,
}

impl Collector {
    pub(super) fn new(max_memory: usize) -> Self {
        let capacity = max_memory.min(usize::try_from(ADDRESSABLE).unwrap_or(usize::MAX));
        Self { threshold: FIRST_THRESHOLD.min(capacity / 2), capacity, previous: (0, ANCIENT), needless_visits: 0 }
    }

    #[cfg(feature = "parallel")]
    pub(super) fn set_capacity(&mut self, capacity: usize) {
        (self.capacity, self.threshold) = (capacity, self.threshold.min(capacity / 4 * 3));
    }
}

/// What the collector knows of one entry of the log.
#[derive(Clone, Copy)]
struct Note {
    survives: bool,
    /// Its new number, or that of its nearest surviving ancestor.
    renumbered: Version,
    /// Whether more than one live version or live child hangs on it.
    branches: bool,
    /// First a stamp from after the start of its unbranched stretch; once it is chained, what its cell held before.
    link: Word,
}

impl Machine {
    pub(crate) fn bytes_in_use(&self) -> usize {
        size_of_val(&self.heap[..])
            + size_of_val(&self.log.entries[..])
            + self.objects.bytes
            + VAR_BYTES * (self.lent.len() + self.adopted.len())
            + self.extensions.iter().map(|extension| extension.bytes()).sum::<usize>()
    }

    /// Whether it is time to collect, when the driving layer takes `other_bytes`.
    pub(crate) fn wants_collection(&self, other_bytes: usize) -> bool {
        // A collection also saves time: it shortens the log, and marks the terms that have become ground.
        let time_to_save = self.log.redone + self.collector.needless_visits;
        time_to_save.max(self.bytes_in_use() + other_bytes) > self.collector.threshold
    }

    /// Frees what `roots` do not reach, and checks what is left against the memory limit. Registers are not roots.
    pub(crate) fn collect(&mut self, roots: &mut impl Roots) -> Result<(), Error> {
        let mut current = self.log.current;
        self.switch(Version::ROOT);
        let before = self.bytes_in_use();
        let (mut notes, numbers) = self.drop_dead_entries(current, roots);
        self.settle_or_chain(&mut notes);
        self.compact_heap(&mut notes, roots);
        if std::mem::take(&mut self.collector.needless_visits) > self.heap.len() {
            mark_ground(&mut self.heap);
        }
        self.close_up_log(&mut notes);
        let mut renumber = |root: Root<'_>| {
            if let Root::Version(version) = root {
                *version = notes[numbers[version.0 as usize].0 as usize].renumbered;
            }
        };
        renumber(Root::Version(&mut current));
        self.visit_all(roots, &mut renumber);
        self.switch(current);
        self.log.redone = 0;
        self.collector.previous = (self.log.entries.len(), self.newest_stamp());

        // Half the limit is kept free, so that a collection never has to run again at once.
        let (live, capacity) = (self.bytes_in_use() + roots.bytes(), self.collector.capacity);
        let was_futile = self.bytes_in_use() > before / 2;
        let least = (SMALL_GROWTH * live).min(if was_futile { EAGER_THRESHOLD } else { SMALL_THRESHOLD });
        self.collector.threshold = (GROWTH * live).max(least).max(FIRST_THRESHOLD).min(capacity / 4 * 3);
        self.heap.shrink_to(2 * self.collector.threshold / size_of::<Word>());
        if live <= capacity / 2 { Ok(()) } else { Err(self.limits.out_of_memory()) }
    }

    fn visit_all(&mut self, roots: &mut impl Roots, visitor: &mut dyn FnMut(Root<'_>)) {
        roots.visit(visitor);
        for extension in self.extensions.iter_mut() {
            extension.visit(visitor);
        }
    }

    /// Keeps only the entries that lead to a live version. Gives a note for the root and for each of them, and the new
    /// number of each old version.
    fn drop_dead_entries(&mut self, current: Version, roots: &mut impl Roots) -> (Vec<Note>, Vec<Version>) {
        // A live version counts twice, since a stretch must end at it even if it has one child.
        let mut uses = vec![0_u8; self.log.entries.len() + 1];
        uses[current.0 as usize] = 2;
        self.visit_all(roots, &mut |root| {
            if let Root::Version(version) = root {
                uses[version.0 as usize] = 2;
            }
        });
        let (entries, mut live, mut end) = (&mut self.log.entries, Vec::new(), uses.len());
        while let Some(at) = uses[1..end].iter().rposition(|&uses| uses > 0) {
            let parent = &mut uses[entries[at].parent.0 as usize];
            (*parent, end) = (parent.saturating_add(1), at + 1);
            live.push(at as u32);
        }

        let note = |uses, link| Note { survives: false, renumbered: Version::ROOT, branches: uses > 1, link };
        // The trunk, which every live version has, has the oldest stamp.
        let (mut notes, mut numbers) = (vec![note(uses[0], ANCIENT)], vec![Version::ROOT; uses.len()]);
        notes.reserve_exact(live.len());
        let (old_entries, old_stamp) = self.collector.previous;
        for (kept, at) in live.into_iter().rev().map(|at| at as usize).enumerate() {
            let parent = numbers[entries[at].parent.0 as usize];
            let above = notes[parent.0 as usize];
            let stamp = if at < old_entries { old_stamp } else { Word(u64::MAX) };
            notes.push(note(uses[at + 1], if above.branches { stamp } else { above.link }));
            (entries[kept], numbers[at + 1]) = (Entry { parent, ..entries[at] }, Version(kept as u32 + 1));
        }
        entries.truncate(notes.len() - 1);
        (notes, numbers)
    }

    fn settle_or_chain(&mut self, notes: &mut [Note]) {
        for (at, (entry, note)) in self.log.entries.iter().zip(&mut notes[1..]).enumerate() {
            let cell = &mut self.heap[entry.cell as usize];
            // A variable made after the stretch began is seen only by branches that have the whole stretch.
            if note.link == ANCIENT || cell.tag() == tag::UNBOUND && cell.0 > note.link.0 {
                *cell = entry.other;
            } else {
                note.link = std::mem::replace(cell, Word::pointer(tag::LOGGED, at));
            }
        }
    }

    /// Replaces every word outside the heap and the log by `update` of it.
    fn update_roots(&mut self, roots: &mut impl Roots, mut update: impl FnMut(&mut Self, Word) -> Word) {
        let (lent, mut adopted) = (std::mem::take(&mut self.lent), std::mem::take(&mut self.adopted));
        let mut extensions = std::mem::take(&mut self.extensions);
        for var in &lent {
            var.relocate(update(self, Word(var.word())).0);
        }
        for word in adopted.values_mut() {
            *word = update(self, *word);
        }
        (self.waiting, self.integers) = (update(self, self.waiting), update(self, self.integers));
        self.scope_start = update(self, self.scope_start);
        let mut visitor = |root: Root<'_>| {
            if let Root::Word(word) = root {
                *word = update(self, *word);
            }
        };
        roots.visit(&mut visitor);
        extensions.iter_mut().for_each(|extension| extension.visit(&mut visitor));
        (self.lent, self.adopted, self.extensions) = (lent, adopted, extensions);
    }

    fn compact_heap(&mut self, notes: &mut [Note], roots: &mut impl Roots) {
        self.lent.retain(Var::is_shared);
        self.adopted.retain(|var, _| var.is_shared());
        let mut marker = Marker::new(self.heap.len());
        self.update_roots(roots, |machine, word| marker.mark(&machine.heap, word));
        let entries = &mut self.log.entries;
        let mut mover = marker.sweep(&mut self.heap, |at| {
            notes[at + 1].survives = true;
            (entries[at].other, notes[at + 1].link)
        });
        mover.take_objects(&mut self.objects);
        for (entry, _) in entries.iter_mut().zip(&notes[1..]).filter(|(_, note)| note.survives) {
            entry.cell = mover.new_index(entry.cell as usize) as u32;
            entry.other = mover.moved(skip_bound(&self.heap, entry.other), &mut self.objects);
        }
        self.update_roots(roots, |machine, word| mover.moved(word, &mut machine.objects));
        mover.slide(&mut self.heap, &mut self.objects, |index| roots.keep_code(index));
    }

    fn close_up_log(&mut self, notes: &mut [Note]) {
        let (entries, mut kept) = (&mut self.log.entries, 0);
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
