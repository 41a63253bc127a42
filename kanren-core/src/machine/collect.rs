//! The collector: Cheney's copying algorithm, run between steps, which also prunes the log.
//!
//! 1. Undo the whole log, so that cells hold their oldest values and entries their new ones.
//! 2. Find the entries that lead to a live version. Write for good those that every branch able to see the cell has.
//! 3. Chain the others from their cells. An entry then survives, and keeps its value alive, only if its cell does.
//! 4. Copy what the roots reach, skipping variables that are bound for good.
//! 5. Close up the log and redo it to the current version.

use super::log::{ANCIENT, Entry};
use super::objects::Objects;
use super::{Machine, REGISTERS, Version, Word, tag};
use crate::term::Error;

/// No collection runs before this much is in use. It is small enough to keep a short-lived heap in the cache.
const FIRST_THRESHOLD: usize = 384 << 10;
/// The heap may grow to this many times its live size before the next collection.
const GROWTH: usize = 3;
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
    /// The other half of a small heap, kept to save allocating it each time.
    spare: Vec<Word>,
}

impl Collector {
    pub(super) fn new(max_memory: usize) -> Self {
        let capacity = max_memory.min(usize::try_from(ADDRESSABLE).unwrap_or(usize::MAX));
        Self { threshold: FIRST_THRESHOLD.min(capacity / 2), capacity, spare: Vec::new() }
    }
}

/// What the collector knows of one entry of the log.
#[derive(Clone, Copy)]
struct Note {
    /// How many live versions and live children hang on it.
    uses: u8,
    survives: bool,
    /// Its new number, or that of its nearest surviving ancestor.
    renumbered: Version,
    /// First the stamp at the top of its unbranched stretch; once it is chained, what its cell held before.
    link: Word,
}

impl Machine {
    pub(super) fn bytes_in_use(&self) -> usize {
        size_of_val(&self.heap[..])
            + size_of_val(&self.log.entries[..])
            + self.objects.bytes
            + VAR_BYTES * (self.lent.len() + self.adopted.len())
            + self.extensions.iter().map(|extension| extension.bytes()).sum::<usize>()
    }

    /// Whether it is time to collect, when the driving layer takes `other_bytes`.
    pub(crate) fn wants_collection(&self, other_bytes: usize) -> bool {
        self.bytes_in_use() + other_bytes > self.collector.threshold || self.log.redone > self.collector.threshold
    }

    /// Frees what `roots` do not reach, and checks what is left against the memory limit. Registers are not roots.
    pub(crate) fn collect(&mut self, roots: &mut impl Roots) -> Result<(), Error> {
        let mut current = self.log.current;
        self.switch(Version::ROOT);
        let mut notes = self.note_live_entries(current, roots);
        self.settle_or_chain(&mut notes);
        self.copy_live(&mut notes, roots);
        self.close_up_log(&mut notes);
        let mut renumber = |root: Root<'_>| {
            if let Root::Version(version) = root {
                *version = notes[version.0 as usize].renumbered;
            }
        };
        renumber(Root::Version(&mut current));
        self.visit_all(roots, &mut renumber);
        self.switch(current);
        self.log.redone = 0;

        // A collection needs room for a copy of what is live, and should not have to run again at once.
        let (live, capacity) = (self.bytes_in_use() + roots.bytes(), self.collector.capacity);
        self.collector.threshold = (GROWTH * live).max(FIRST_THRESHOLD).min(capacity / 4 * 3);
        if live <= capacity / 2 { Ok(()) } else { Err(self.limits.out_of_memory()) }
    }

    fn visit_all(&mut self, roots: &mut impl Roots, visitor: &mut dyn FnMut(Root<'_>)) {
        roots.visit(visitor);
        for extension in &mut self.extensions {
            extension.visit(visitor);
        }
    }

    /// One note for each version, the root included.
    fn note_live_entries(&mut self, current: Version, roots: &mut impl Roots) -> Vec<Note> {
        let blank = Note { uses: 0, survives: false, renumbered: Version::ROOT, link: ANCIENT };
        let mut notes = vec![blank; self.log.entries.len() + 1];
        // A live version counts twice, since a stretch must end at it even if it has one child.
        notes[current.0 as usize].uses = 2;
        self.visit_all(roots, &mut |root| {
            if let Root::Version(version) = root {
                notes[version.0 as usize].uses = 2;
            }
        });
        for (at, entry) in self.log.entries.iter().enumerate().rev() {
            if notes[at + 1].uses > 0 {
                let parent = &mut notes[entry.parent.0 as usize];
                parent.uses = parent.uses.saturating_add(1);
            }
        }
        notes
    }

    fn settle_or_chain(&mut self, notes: &mut [Note]) {
        // The trunk, which every live version has, keeps the oldest stamp.
        for (at, entry) in self.log.entries.iter().enumerate() {
            let parent = notes[entry.parent.0 as usize];
            notes[at + 1].link = if parent.uses > 1 { entry.stamp } else { parent.link };
        }
        for (at, entry) in self.log.entries.iter().enumerate() {
            let (note, cell) = (&mut notes[at + 1], &mut self.heap[entry.cell as usize]);
            if note.uses == 0 {
                continue;
            }
            // A variable made after the stretch began is seen only by branches that have the whole stretch.
            if note.link == ANCIENT || cell.tag() == tag::UNBOUND && cell.0 > note.link.0 {
                *cell = entry.other;
            } else {
                note.link = std::mem::replace(cell, Word::pointer(tag::LOGGED, at));
            }
        }
    }

    fn copy_live<R: Roots>(&mut self, notes: &mut [Note], roots: &mut R) {
        let mut to = std::mem::take(&mut self.collector.spare);
        to.clear();
        to.resize(REGISTERS, Word::NIL);
        let old_objects = std::mem::take(&mut self.objects);
        let mut copier = Copier {
            from: &mut self.heap,
            to,
            entries: &mut self.log.entries,
            notes,
            revived: Vec::new(),
            moved_objects: vec![None; old_objects.table.len()],
            old_objects,
            objects: &mut self.objects,
        };

        self.lent.retain(|var| var.is_shared());
        for var in &self.lent {
            var.relocate(copier.copy(Word(var.word())).0);
        }
        self.adopted.retain(|var, _| var.is_shared());
        for word in self.adopted.values_mut().chain([&mut self.waiting, &mut self.integers]) {
            *word = copier.copy(*word);
        }
        let mut visitor = |root: Root<'_>| {
            if let Root::Word(word) = root {
                *word = copier.copy(*word);
            }
        };
        roots.visit(&mut visitor);
        for extension in &mut self.extensions {
            extension.visit(&mut visitor);
        }
        copier.scan(roots);

        let to = copier.to;
        let old = std::mem::replace(&mut self.heap, to);
        if size_of_val(&old[..]) <= 8 * FIRST_THRESHOLD {
            self.collector.spare = old;
        }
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

struct Copier<'a> {
    from: &'a mut [Word],
    to: Vec<Word>,
    entries: &'a mut [Entry],
    notes: &'a mut [Note],
    /// Entries whose cell has been copied and whose value has not.
    revived: Vec<usize>,
    old_objects: Objects,
    moved_objects: Vec<Option<Word>>,
    objects: &'a mut Objects,
}

impl Copier<'_> {
    fn scan(&mut self, roots: &mut impl Roots) {
        let mut scanned = REGISTERS;
        loop {
            while let Some(&word) = self.to.get(scanned) {
                self.to[scanned] = match word.tag() {
                    tag::CODE => word.with_index(roots.keep_code(word.index())),
                    _ => self.copy(word),
                };
                scanned += 1;
            }
            let Some(at) = self.revived.pop() else { return };
            self.entries[at].other = self.copy(self.entries[at].other);
        }
    }

    /// Moves what `word` points to, but not what that points to in turn.
    #[inline(always)]
    fn copy(&mut self, mut word: Word) -> Word {
        loop {
            return match word.tag() {
                tag::VAR => {
                    let cell = self.from[word.index()];
                    if !cell.marks_unbound() && !matches!(cell.tag(), tag::MOVED | tag::LOGGED) {
                        word = cell;
                        continue;
                    }
                    self.copy_cells(word, 1)
                }
                tag::SLOT => self.copy_cells(word, 2),
                tag::COMPOUND | tag::GROUND_COMPOUND | tag::WATCHED if word.arity() > 0 => {
                    self.copy_cells(word, word.arity())
                }
                tag::OBJECT => self.copy_object(word.index()),
                _ => word,
            };
        }
    }

    #[inline(always)]
    fn copy_cells(&mut self, word: Word, count: usize) -> Word {
        let (old, new) = (word.index(), self.to.len());
        let mut first = self.from[old];
        if first.tag() == tag::MOVED {
            return word.with_index(first.index());
        }
        while first.tag() == tag::LOGGED {
            let at = first.index();
            self.entries[at].cell = new as u32;
            self.notes[at + 1].survives = true;
            self.revived.push(at);
            first = self.notes[at + 1].link;
        }
        self.to.push(first);
        for at in old + 1..old + count {
            self.to.push(self.from[at]);
        }
        self.from[old] = Word::pointer(tag::MOVED, new);
        word.with_index(new)
    }

    fn copy_object(&mut self, index: usize) -> Word {
        *self.moved_objects[index].get_or_insert_with(|| {
            let (object, bytes) = self.old_objects.table[index].clone();
            self.objects.add(object, bytes)
        })
    }
}
