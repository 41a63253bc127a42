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
            self.grow();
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

    #[cold]
    fn grow(&mut self) {
        let mut children = [const { Node::Blank }; FANOUT];
        std::mem::swap(&mut children[0], &mut self.root);
        (self.root, self.shift) = (Node::Branch(Arc::new(children)), self.shift + BITS);
    }

    #[inline]
    fn covers(&self, row: Row) -> bool {
        row >> self.shift < FANOUT as Row
    }
}

/// For an array with one item in each row.
impl<T: Copy> Pages<T> {
    #[inline]
    pub(super) fn item(&self, row: Row) -> T {
        self.get(row).map_or(self.blank, |items| items[0])
    }

    pub(super) fn item_mut(&mut self, row: Row) -> &mut T {
        &mut self.get_mut(row)[0]
    }

    /// The rows where two arrays differ, unless there are more than `most`. What they share costs nothing.
    pub(super) fn differences(&self, other: &Self, most: usize) -> Option<Vec<Row>>
    where
        T: PartialEq,
    {
        let (mut own, mut other) = (self.clone(), other.clone());
        let shift = own.shift.max(other.shift);
        for pages in [&mut own, &mut other] {
            while pages.shift < shift {
                pages.grow();
            }
        }
        let (mut rows, mut pending) = (Vec::new(), vec![(&own.root, &other.root, 0, shift)]);
        while let Some((left, right, start, shift)) = pending.pop() {
            match (left, right) {
                (Node::Blank, Node::Blank) => {}
                (Node::Branch(left), Node::Branch(right)) if Arc::ptr_eq(left, right) => {}
                (Node::Page(left), Node::Page(right)) if Arc::ptr_eq(left, right) => {}
                _ if shift == 0 => {
                    let item = |node: &Node<T>, at| if let Node::Page(items) = node { items[at] } else { self.blank };
                    rows.extend(
                        (0..FANOUT).filter(|&at| item(left, at) != item(right, at)).map(|at| start | at as Row),
                    );
                }
                _ => pending.extend(
                    (0..FANOUT).map(|at| (left.child(at), right.child(at), start | (at as Row) << shift, shift - BITS)),
                ),
            }
            if rows.len() > most {
                return None;
            }
        }
        Some(rows)
    }
}

impl<T> Node<T> {
    /// A child of a branch, or of the blank that stands for one.
    fn child(&self, at: usize) -> &Self {
        if let Self::Branch(children) = self { &children[at] } else { self }
    }
}
