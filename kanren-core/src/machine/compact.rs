//! Marking the live cells of the heap and sliding them down.
//!
//! Sliding needs no second heap, and keeps cells in the order in which they were made, so each branch's data stays
//! together. Most words point to older cells, so one sweep from the top marks nearly everything with no stack.
//!
//! The collector marks its roots with a [`Marker`], whose sweep gives a [`Mover`]. A cell's new index is the number of
//! live cells before it: if only cells 0, 2 and 5 are live, 5 moves to 2.

use super::objects::Objects;
use super::{REGISTERS, Word, tag};

const BITS: usize = u64::BITS as usize;

/// Follows the bindings that every branch has.
pub(super) fn skip_bound(heap: &[Word], mut word: Word) -> Word {
    while word.is_var() {
        let cell = heap[word.index()];
        if cell.marks_unbound() || cell.tag() == tag::TRAILED {
            break;
        }
        word = cell;
    }
    word
}

pub(super) struct Marker {
    /// One bit for each cell.
    live: Vec<u64>,
    /// The sweep has passed the cells from here up.
    swept: usize,
    /// Cells that were marked after the sweep had passed them, and whose words are yet to be followed.
    missed: Vec<usize>,
}

impl Marker {
    pub(super) fn new(cells: usize) -> Self {
        Self { live: vec![0; cells / BITS + 1], swept: cells, missed: Vec::new() }
    }

    /// Marks the cells that `word` points to, and gives the word to use in its place.
    pub(super) fn mark(&mut self, heap: &[Word], word: Word) -> Word {
        let word = skip_bound(heap, word);
        let (start, count) = (word.index(), word.extent());
        if count > 0 && self.live[start / BITS] >> (start % BITS) & 1 == 0 {
            if start % BITS + count < BITS {
                self.live[start / BITS] |= ((1 << count) - 1) << (start % BITS);
            } else {
                self.mark_each(start, count);
            }
            if start >= self.swept {
                self.missed.extend(start..start + count);
            }
        }
        word
    }

    #[inline(never)]
    fn mark_each(&mut self, start: usize, count: usize) {
        (start..start + count).for_each(|cell| self.live[cell / BITS] |= 1 << (cell % BITS));
    }

    /// Marks all that the marked cells reach. `revive` takes the number of a trail entry whose cell is live, and gives
    /// its value and what the cell held before.
    pub(super) fn sweep(mut self, heap: &mut [Word], mut revive: impl FnMut(usize) -> (Word, Word)) -> Mover {
        for block in (0..self.live.len()).rev() {
            let mut below = u64::MAX;
            while self.live[block] & below != 0 {
                let bit = (self.live[block] & below).ilog2();
                (below, self.swept) = ((1 << bit) - 1, block * BITS + bit as usize);
                let mut cell = self.swept;
                loop {
                    let mut word = heap[cell];
                    while word.tag() == tag::TRAILED {
                        let value;
                        (value, word) = revive(word.index());
                        self.mark(heap, value);
                    }
                    heap[cell] = if word.is_pointer() { self.mark(heap, word) } else { word };
                    let Some(missed) = self.missed.pop() else { break };
                    cell = missed;
                }
            }
        }
        self.mark_each(0, REGISTERS);
        let mut before = 0;
        let blocks = self.live.into_iter().map(|live| {
            before += live.count_ones();
            Block { live, before: before - live.count_ones() }
        });
        Mover { blocks: blocks.collect(), old_objects: Objects::default(), moved_objects: Vec::new() }
    }
}

/// The marks of 64 cells.
#[derive(Clone, Copy)]
struct Block {
    live: u64,
    /// The live cells in earlier blocks.
    before: u32,
}

/// Knows where each live cell and object goes.
pub(super) struct Mover {
    blocks: Vec<Block>,
    old_objects: Objects,
    moved_objects: Vec<Option<Word>>,
}

impl Mover {
    /// Empties the table of objects. Those that a moved word refers to are put back.
    pub(super) fn take_objects(&mut self, objects: &mut Objects) {
        self.old_objects = std::mem::take(objects);
        self.moved_objects = vec![None; self.old_objects.table.len()];
    }

    pub(super) fn new_index(&self, cell: usize) -> usize {
        let Block { live, before } = self.blocks[cell / BITS];
        (before + (live & ((1 << (cell % BITS)) - 1)).count_ones()) as usize
    }

    /// What `word` becomes.
    pub(super) fn moved(&mut self, word: Word, objects: &mut Objects) -> Word {
        // A compound without fields points to cell zero, which stays where it is.
        if word.is_pointer() {
            word.with_index(self.new_index(word.index()))
        } else if word.tag() == tag::OBJECT {
            self.moved_object(word.index(), objects)
        } else {
            word
        }
    }

    #[inline(never)]
    fn moved_object(&mut self, index: usize, objects: &mut Objects) -> Word {
        *self.moved_objects[index].get_or_insert_with(|| {
            let (object, bytes) = self.old_objects.table[index].clone();
            objects.add(object, bytes)
        })
    }

    /// Moves the live cells down and updates their words. Gives the number of cells that are kept.
    pub(super) fn slide(mut self, heap: &mut [Word], objects: &mut Objects) -> u32 {
        let mut kept = REGISTERS;
        for block in REGISTERS / BITS..self.blocks.len() {
            let mut live = self.blocks[block].live;
            if block == REGISTERS / BITS {
                live &= u64::MAX << (REGISTERS % BITS);
            }
            while live != 0 {
                let word = heap[block * BITS + live.trailing_zeros() as usize];
                heap[kept] = self.moved(word, objects);
                (kept, live) = (kept + 1, live & (live - 1));
            }
        }
        kept as u32
    }
}

/// Marks as ground the compounds of a compacted heap whose variables have all been bound for good. Terms built from the
/// outside in point to later cells, and others to earlier ones, so there is a pass each way.
pub(super) fn mark_ground(heap: &mut [Word]) {
    for cell in (REGISTERS..heap.len()).rev().chain(REGISTERS..heap.len()) {
        let word = heap[cell];
        if word.tag() == tag::COMPOUND && heap[word.index()..][..word.arity()].iter().all(|field| field.is_ground()) {
            heap[cell] = word.key().at(word.index(), true);
        }
    }
}
