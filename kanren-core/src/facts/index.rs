//! Rows grouped by their hash on some columns.
//!
//! An index never compares terms. Rows whose hashes collide share a chain, and whoever walks it tells them apart.

use super::Row;
use super::chains::Chains;
use super::pages::Pages;

#[derive(Clone)]
pub(super) struct Index {
    chains: Chains,
    /// Blank for a row that is alone in its chain, so an index on a unique key has no pages here.
    links: Pages<Link>,
}

#[derive(Clone, Copy)]
struct Link {
    previous: Row,
    next: Row,
}

const END: Row = Row::MAX;
const ALONE: Link = Link { previous: END, next: END };

impl Index {
    pub(super) fn new() -> Self {
        Self { chains: Chains::new(), links: Pages::new(1, ALONE) }
    }

    #[inline]
    pub(super) fn first(&self, hash: u32) -> Option<Row> {
        self.chains.get(hash).map(|chain| chain.first)
    }

    #[inline]
    pub(super) fn next(&self, row: Row) -> Option<Row> {
        Some(self.link(row).next).filter(|&next| next != END)
    }

    /// The rows with this hash, oldest first.
    pub(super) fn chain(&self, hash: u32) -> impl Iterator<Item = Row> + Clone {
        std::iter::successors(self.first(hash), |&row| self.next(row))
    }

    pub(super) fn add(&mut self, hash: u32, row: Row) {
        if let Some(previous) = self.chains.append(hash, row) {
            self.link_mut(previous).next = row;
            self.link_mut(row).previous = previous;
        }
    }

    pub(super) fn remove(&mut self, hash: u32, row: Row) {
        let Link { previous, next } = self.link(row);
        if previous == END && next == END {
            return self.chains.remove(hash);
        }
        *(if previous == END { &mut self.chains.get_mut(hash).first } else { &mut self.link_mut(previous).next }) =
            next;
        *(if next == END { &mut self.chains.get_mut(hash).last } else { &mut self.link_mut(next).previous }) = previous;
        self.links.clear(row);
    }

    #[inline]
    fn link(&self, row: Row) -> Link {
        self.links.get(row).map_or(ALONE, |link| link[0])
    }

    fn link_mut(&mut self, row: Row) -> &mut Link {
        &mut self.links.get_mut(row)[0]
    }
}
