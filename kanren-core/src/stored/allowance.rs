//! A bound on the memory that stored data can make the process keep for good.
//!
//! Constructors and the formulas of integer constraints are constants of the program, and are never freed. Those that
//! are read from stored data have to be kept likewise, once each.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static LEFT: AtomicUsize = AtomicUsize::new(32 << 20);

/// Takes `bytes` for a new one of `what`.
pub(super) fn spend(bytes: usize, what: &str) -> Result<(), String> {
    let spent = LEFT.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes));
    spent.map(drop).map_err(|_| format!("stored data has brought this process more new {what} than it keeps"))
}
