//! A sparse array whose clones share all that neither has changed.

use std::sync::Arc;

use super::Row;

const BITS: u32 = 6;
const FANOUT: usize = 1 << BITS;

/// `width` items for each row.
#[derive(Clone)]
pub(super) struct Pages<T> {
    root: Node<T>,
    /// How far to shift a row's number for its place in the root.
    shift: u32,
    width: usize,
    /// What an item is until it is written.
    blank: T,
}

#[derive(Clone)]
enum Node<T> {
    Blank,
    Branch(Arc<[Node<T>; FANOUT]>),
    Page(Arc<[T]>),
}

impl<T: Clone> Pages<T> {
    pub(super) fn new(width: usize, blank: T) -> Self {
        Self { root: Node::Blank, shift: 0, width, blank }
    }

    /// The items of a row, unless its whole page is blank.
    #[inline]
    pub(super) fn get(&self, row: Row) -> Option<&[T]> {
        let (mut node, mut shift) = (self.covers(row).then_some(&self.root)?, self.shift);
        loop {
            let at = (row >> shift) as usize % FANOUT;
            match node {
                Node::Branch(children) => (node, shift) = (&children[at], shift - BITS),
                Node::Page(items) => return Some(&items[at * self.width..][..self.width]),
                Node::Blank => return None,
            }
        }
    }

    pub(super) fn get_mut(&mut self, row: Row) -> &mut [T] {
        while !self.covers(row) {
            let mut children = [const { Node::Blank }; FANOUT];
            std::mem::swap(&mut children[0], &mut self.root);
            (self.root, self.shift) = (Node::Branch(Arc::new(children)), self.shift + BITS);
        }
        let (mut node, mut shift) = (&mut self.root, self.shift);
        loop {
            let at = (row >> shift) as usize % FANOUT;
            match node {
                Node::Branch(children) => (node, shift) = (&mut Arc::make_mut(children)[at], shift - BITS),
                Node::Page(items) => return &mut Arc::make_mut(items)[at * self.width..][..self.width],
                Node::Blank if shift > 0 => *node = Node::Branch(Arc::new([const { Node::Blank }; FANOUT])),
                Node::Blank => {
                    *node = Node::Page(std::iter::repeat_n(self.blank.clone(), FANOUT * self.width).collect())
                }
            }
        }
    }

    /// Makes a row blank again.
    pub(super) fn clear(&mut self, row: Row) {
        let blank = self.blank.clone();
        self.get_mut(row).fill(blank);
    }

    #[inline]
    fn covers(&self, row: Row) -> bool {
        row >> self.shift < FANOUT as Row
    }
}
