//! A sparse array whose clones share all that neither has changed.
//!
//! It is a tree of fixed height: volumes of chapters of pages of rows. A million rows make four volumes.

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

/// The volume, chapter, page and line of a row.
#[inline(always)]
fn address(row: Row) -> [usize; 4] {
    let row = row as usize;
    [row / FANOUT.pow(3), row / FANOUT.pow(2) % FANOUT, row / FANOUT % FANOUT, row % FANOUT]
}

impl<T: Clone> Pages<T> {
    pub(super) fn new(width: usize, blank: T) -> Self {
        Self { volumes: Vec::new(), width, blank }
    }

    #[inline(always)]
    fn page(&self, row: Row) -> Option<&[T]> {
        let [volume, chapter, page, _] = address(row);
        self.volumes.get(volume)?.as_ref()?[chapter].as_ref()?[page].as_deref()
    }

    /// The items of a row, unless its whole page is blank.
    #[inline(always)]
    pub(super) fn get(&self, row: Row) -> Option<&[T]> {
        Some(&self.page(row)?[address(row)[3] * self.width..][..self.width])
    }

    pub(super) fn get_mut(&mut self, row: Row) -> &mut [T] {
        let width: usize = self.width;
        &mut self.page_mut(row)[address(row)[3] * width..][..width]
    }

    #[inline(always)]
    fn page_mut(&mut self, row: Row) -> &mut [T] {
        let [volume, chapter, page, _] = address(row);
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
        self.page(row).map_or(self.blank, |page| page[address(row)[3]])
    }

    pub(super) fn item_mut(&mut self, row: Row) -> &mut T {
        &mut self.page_mut(row)[address(row)[3]]
    }

    /// Changes the items of two rows, and finds their page only once if they share it.
    #[inline]
    pub(super) fn change_both(&mut self, rows: [Row; 2], first: impl FnOnce(&mut T), second: impl FnOnce(&mut T)) {
        let page: &mut [T] = self.page_mut(rows[0]);
        first(&mut page[address(rows[0])[3]]);
        if rows[0] as usize / FANOUT == rows[1] as usize / FANOUT {
            second(&mut page[address(rows[1])[3]]);
        } else {
            second(self.item_mut(rows[1]));
        }
    }

    /// The rows where two arrays differ. What they share is passed over whole.
    pub(super) fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = Row> {
        unlike(0, [&self.volumes, &other.volumes])
            .flat_map(|(volume, chapters)| unlike(volume, chapters.map(children)))
            .flat_map(|(chapter, pages)| unlike(chapter, pages.map(children)))
            .flat_map(|(page, _)| (0..FANOUT).map(move |line| (page * FANOUT + line) as Row))
            .filter(|&row| self.item(row) != other.item(row))
    }
}

/// The children that two nodes numbered `parent` do not share, each pair with its number.
fn unlike<T: ?Sized>(parent: usize, nodes: [&[Shared<T>]; 2]) -> impl Iterator<Item = (usize, [Option<&T>; 2])> {
    (0..nodes[0].len().max(nodes[1].len()))
        .map(move |at| (parent * FANOUT + at, nodes.map(|node| node.get(at).and_then(Option::as_deref))))
        .filter(|(_, [left, right])| left.map(std::ptr::from_ref) != right.map(std::ptr::from_ref))
}

fn children<T>(node: Option<&[T; FANOUT]>) -> &[T] {
    node.map_or(&[], |children| children)
}
