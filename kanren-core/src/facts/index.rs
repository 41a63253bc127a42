//! Rows grouped by their hash on some columns.
//!
//! An index never compares terms. Rows whose hashes collide share a chain, and whoever walks it tells them apart.
//!
//! A *chain* is a doubly linked list of rows, in the order of insertion. Its version (see `version`) is the later of
//! two times: the *stamp* of its last row, when that was added, and its latest *edit*, which is any other change.

use super::Row;
use super::chains::Chains;
use super::pages::Pages;

#[derive(Clone)]
pub(super) struct Index {
    chains: Chains,
    /// Blank for a row that is alone in its chain, so an index on a unique key has no pages here.
    links: Pages<Link>,
    /// For the last row of a chain, the time of the chain's latest edit.
    edits: Pages<u64>,
    /// Stands for the edits from before the index was made: none of those is later than this time.
    made: u64,
}

#[derive(Clone, Copy, PartialEq)]
struct Link {
    previous: Row,
    next: Row,
}

const END: Row = Row::MAX;
const ALONE: Link = Link { previous: END, next: END };

/// An index that nobody reads yet. A flat array fills several times faster than pages, each of which may be shared.
pub(super) struct NewIndex {
    chains: Chains,
    links: Vec<Link>,
}

impl NewIndex {
    /// For rows below `end`.
    pub(super) fn new(end: usize) -> Self {
        Self { chains: Chains::new(), links: vec![ALONE; end] }
    }

    #[inline]
    pub(super) fn add(&mut self, hash: u32, row: Row) {
        if let Some(previous) = self.chains.append(hash, row) {
            (self.links[previous as usize].next, self.links[row as usize].previous) = (row, previous);
        }
    }

    /// `removed` is the time of the latest removal from the table.
    pub(super) fn finish(self, removed: u64) -> Index {
        Index {
            chains: self.chains,
            links: Pages::from_items(ALONE, &self.links),
            edits: Pages::new(1, 0),
            made: removed,
        }
    }
}

impl Index {
    pub(super) fn new() -> Self {
        Self { chains: Chains::new(), links: Pages::new(1, ALONE), edits: Pages::new(1, 0), made: 0 }
    }

    #[inline]
    pub(super) fn first(&self, hash: u32) -> Option<Row> {
        self.chains.get(hash).map(|chain| chain.first)
    }

    #[inline(always)]
    pub(super) fn next(&self, row: Row) -> Option<Row> {
        Some(self.links.item(row).next).filter(|&next| next != END)
    }

    /// The rows with this hash, oldest first.
    pub(super) fn chain(&self, hash: u32) -> impl Iterator<Item = Row> + Clone {
        std::iter::successors(self.first(hash), |&row| self.next(row))
    }

    /// The rows with this hash, newest first.
    pub(super) fn backwards(&self, hash: u32) -> impl Iterator<Item = Row> {
        let previous = |&row: &Row| Some(self.links.item(row).previous).filter(|&previous| previous != END);
        std::iter::successors(self.chains.get(hash).map(|chain| chain.last), previous)
    }

    pub(super) fn add(&mut self, hash: u32, row: Row) {
        if let Some(previous) = self.chains.append(hash, row) {
            self.links.change_both([previous, row], |link| link.next = row, |link| link.previous = previous);
        }
    }

    /// Puts `row` into the chain with this hash, directly before `next`.
    pub(super) fn add_before(&mut self, next: Row, hash: u32, row: Row) {
        let previous = std::mem::replace(&mut self.links.item_mut(next).previous, row);
        *self.links.item_mut(row) = Link { previous, next };
        *self.after(previous, hash) = row;
    }

    pub(super) fn remove(&mut self, hash: u32, row: Row) {
        let Link { previous, next } = self.links.item(row);
        if previous == END && next == END {
            return self.chains.remove(hash);
        }
        *self.after(previous, hash) = next;
        *self.before(next, hash) = previous;
        self.links.clear(row);
    }

    /// Notes that the chain with this hash, if any is left, has been edited at `time`.
    pub(super) fn note_edit(&mut self, hash: u32, time: u64) {
        if let Some(chain) = self.chains.get(hash) {
            *self.edits.item_mut(chain.last) = time;
        }
    }

    /// A time at which the chain with this hash was as it is now, given the `stamps` of the rows. Zero if it is empty.
    #[inline]
    pub(super) fn version(&self, hash: u32, stamps: &Pages<u64>) -> u64 {
        self.chains.get(hash).map_or(0, |chain| stamps.item(chain.last).max(self.edits.item(chain.last)).max(self.made))
    }

    /// The link to the row after `row`. For `END`, the link to the chain's first row.
    fn after(&mut self, row: Row, hash: u32) -> &mut Row {
        if row == END { &mut self.chains.get_mut(hash).first } else { &mut self.links.item_mut(row).next }
    }

    /// The link to the row before `row`. For `END`, the link to the chain's last row.
    fn before(&mut self, row: Row, hash: u32) -> &mut Row {
        if row == END { &mut self.chains.get_mut(hash).last } else { &mut self.links.item_mut(row).previous }
    }
}
