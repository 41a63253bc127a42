//! A sparse array whose clones share all that neither has changed.
//!
//! It is a tree of fixed height: volumes of chapters of pages of rows. Each holds 64 of the next. A write copies only
//! the shared nodes on its way down.

use std::sync::Arc;

use super::Row;

const FANOUT: usize = 64;

/// `None` while all below it is blank.
type Shared<T> = Option<Arc<T>>;
type Chapter<T> = [Shared<[T]>; FANOUT];
type Volume<T> = [Shared<Chapter<T>>; FANOUT];

/// `width` items for each row.
#[derive(Clone)]
pub(super) struct Pages<T> {
    volumes: Vec<Shared<Volume<T>>>,
    width: usize,
    /// What an item is until it is written.
    blank: T,
}

/// The volume of a row, its chapter there, and its page in that chapter.
#[inline(always)]
fn address(row: Row) -> (usize, usize, usize) {
    let row = row as usize;
    (row / FANOUT.pow(3), row / FANOUT.pow(2) % FANOUT, row / FANOUT % FANOUT)
}

impl<T: Clone> Pages<T> {
    pub(super) fn new(width: usize, blank: T) -> Self {
        Self { volumes: Vec::new(), width, blank }
    }

    #[inline(always)]
    fn page(&self, row: Row) -> Option<&[T]> {
        let (volume, chapter, page) = address(row);
        self.volumes.get(volume)?.as_ref()?[chapter].as_ref()?[page].as_deref()
    }

    /// The items of a row, unless its whole page is blank.
    #[inline(always)]
    pub(super) fn get(&self, row: Row) -> Option<&[T]> {
        Some(&self.page(row)?[row as usize % FANOUT * self.width..][..self.width])
    }

    pub(super) fn get_mut(&mut self, row: Row) -> &mut [T] {
        let width: usize = self.width;
        &mut self.page_mut(row)[row as usize % FANOUT * width..][..width]
    }

    #[inline(always)]
    fn page_mut(&mut self, row: Row) -> &mut [T] {
        let (volume, chapter, page) = address(row);
        if volume >= self.volumes.len() {
            self.volumes.resize(volume + 1, None);
        }
        let page = &mut unshared(&mut unshared(&mut self.volumes[volume])[chapter])[page];
        let page = page.get_or_insert_with(|| vec![self.blank.clone(); FANOUT * self.width].into());
        Arc::make_mut(page)
    }

    /// Makes a row blank again.
    pub(super) fn clear(&mut self, row: Row) {
        let blank = self.blank.clone();
        self.get_mut(row).fill(blank);
    }
}

/// The children of `node`, for writing. The node is made if it is blank, and copied if it is shared.
fn unshared<T: ?Sized>(node: &mut Shared<[Shared<T>; FANOUT]>) -> &mut [Shared<T>; FANOUT] {
    Arc::make_mut(node.get_or_insert_with(|| Arc::new([const { None }; FANOUT])))
}

/// For an array with one item in each row.
impl<T: Copy + PartialEq> Pages<T> {
    pub(super) fn from_items(blank: T, items: &[T]) -> Self {
        let mut pages: Self = Self::new(1, blank);
        for (at, chunk) in items.chunks(FANOUT).enumerate().filter(|(_, chunk)| chunk.iter().any(|&item| item != blank))
        {
            pages.page_mut((at * FANOUT) as Row)[..chunk.len()].copy_from_slice(chunk);
        }
        pages
    }

    #[inline(always)]
    pub(super) fn item(&self, row: Row) -> T {
        self.page(row).map_or(self.blank, |page| page[row as usize % FANOUT])
    }

    pub(super) fn item_mut(&mut self, row: Row) -> &mut T {
        &mut self.page_mut(row)[row as usize % FANOUT]
    }

    /// Changes the items of two rows, and finds their page only once if they share it.
    #[inline]
    pub(super) fn change_both(&mut self, [a, b]: [Row; 2], on_a: impl FnOnce(&mut T), on_b: impl FnOnce(&mut T)) {
        let page: &mut [T] = self.page_mut(a);
        on_a(&mut page[a as usize % FANOUT]);
        let is_same_page: bool = a as usize / FANOUT == b as usize / FANOUT;
        on_b(if is_same_page { &mut page[b as usize % FANOUT] } else { self.item_mut(b) });
    }

    /// The rows where two arrays differ, unless there are more than `most`. What the arrays share is passed over whole.
    pub(super) fn differences(&self, other: &Self, most: usize) -> Option<Vec<Row>> {
        let mut rows: Vec<Row> = Vec::new();
        for (volume, ours, theirs) in unlike(0, &self.volumes, &other.volumes) {
            for (chapter, ours, theirs) in unlike(volume, children(ours), children(theirs)) {
                for (page, ..) in unlike(chapter, children(ours), children(theirs)) {
                    let lines = (0..FANOUT).map(|line| (page * FANOUT + line) as Row);
                    rows.extend(lines.filter(|&row| self.item(row) != other.item(row)));
                    if rows.len() > most {
                        return None;
                    }
                }
            }
        }
        Some(rows)
    }
}

/// The children that two nodes numbered `parent` do not share, each pair after its number.
fn unlike<'a, T: ?Sized>(
    parent: usize,
    ours: &'a [Shared<T>],
    theirs: &'a [Shared<T>],
) -> impl Iterator<Item = (usize, Option<&'a T>, Option<&'a T>)> {
    let child = |node: &'a [Shared<T>], at: usize| node.get(at).and_then(Option::as_deref);
    (0..ours.len().max(theirs.len()))
        .map(move |at| (parent * FANOUT + at, child(ours, at), child(theirs, at)))
        .filter(|(_, ours, theirs)| ours.map(std::ptr::from_ref) != theirs.map(std::ptr::from_ref))
}

fn children<T>(node: Option<&[T; FANOUT]>) -> &[T] {
    node.map_or(&[], |children| children)
}
