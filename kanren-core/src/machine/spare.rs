//! Buffers that a thread keeps from one run for the next.
//!
//! An allocator gives large blocks back to the system, so a small query in a loop would spend most of its time on page
//! faults.

use std::cell::Cell;
use std::thread::LocalKey;

/// Where a thread keeps one buffer.
pub(crate) struct Spare<T: 'static> {
    pub(crate) place: &'static LocalKey<Cell<Vec<T>>>,
    /// A larger buffer is freed.
    pub(crate) most_bytes: usize,
}

/// A [`Spare`] for items of this type.
macro_rules! spare {
    ($item:ty, $most_bytes:expr) => {{
        thread_local!(static PLACE: std::cell::Cell<Vec<$item>> = const { std::cell::Cell::new(Vec::new()) });
        $crate::machine::Spare { place: &PLACE, most_bytes: $most_bytes }
    }};
}
pub(crate) use spare;

impl<T> Spare<T> {
    /// The buffer as it was kept, or an empty one.
    pub(crate) fn take(&self) -> Vec<T> {
        self.place.try_with(Cell::take).unwrap_or_default()
    }

    /// Keeps `buffer` with its items, unless it is too large or the thread is ending.
    pub(crate) fn keep(&self, buffer: Vec<T>) {
        if (1..=self.most_bytes).contains(&(buffer.capacity() * size_of::<T>())) {
            let _ = self.place.try_with(|place| place.set(buffer));
        }
    }

    /// Keeps only the room of `buffer`, which is left empty.
    pub(crate) fn keep_room(&self, buffer: &mut Vec<T>) {
        buffer.clear();
        self.keep(std::mem::take(buffer));
    }
}
