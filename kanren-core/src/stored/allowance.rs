//! The *allowance*: a bound on the memory that stored data can make the process keep for good.
//!
//! Constructors and the formulas of integer constraints are constants of the program, and are never freed. Those that
//! are read from stored data have to be kept likewise, once each.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// The bytes of the allowance that are left.
static LEFT: AtomicUsize = AtomicUsize::new(32 << 20);

/// Whether a reading of one input may keep the input's new constructors and formulas. `read` reads such input twice.
pub(super) enum Budget {
    /// Not yet. The new ones so far would take this many bytes.
    Counting(usize),
    /// Yes: the input is valid, and has had its share of the allowance.
    Paid,
}

impl Budget {
    /// Whether something new that takes `bytes` may be kept now. If not, it is counted.
    pub(super) fn may_keep(&mut self, bytes: usize) -> bool {
        let Self::Counting(total) = self else { return true };
        *total += bytes;
        false
    }
}

/// Takes `bytes` for all that is new in one input, or nothing if that is too much.
pub(super) fn spend(bytes: usize) -> Result<(), String> {
    let spent = LEFT.fetch_update(Relaxed, Relaxed, |left| left.checked_sub(bytes));
    let refusal: &str = "stored data has brought this process more new constructors than it keeps, or more formulas";
    spent.map(drop).map_err(|_| refusal.to_owned())
}
