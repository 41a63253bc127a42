//! Recognising a closure in another run of the same query.
//!
//! The Rust values that a closure has captured cannot be compared, so each closure gets a serial number. While code
//! without effects runs for an explanation, the numbers start from a hash of its inputs. So when `audited(file)` runs
//! again on the same file, the closure that it makes has the same number. That closure may also hold variables of its
//! own run, which are listed in the same order each time.

use std::cell::RefCell;
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, OnceLock};

use crate::term::Var;

/// The variables that the run lent to the code which made a closure. They are known once that code has returned.
pub(super) type LentToMaker = Arc<OnceLock<Vec<Var>>>;

/// Which closure this is, as the journal knows it.
#[derive(Clone)]
pub(super) struct Provenance {
    pub(super) serial: u64,
    external: Option<LentToMaker>,
}

thread_local! {
    /// The provenance of the last closure that this thread made.
    static LATEST: RefCell<Provenance> = RefCell::new(Provenance::unique());
}

impl Provenance {
    fn unique() -> Self {
        Self { serial: RandomState::new().hash_one(()), external: None }
    }

    /// The provenance of a closure that is being made.
    pub(super) fn next() -> Self {
        let advance = |latest: &RefCell<Self>| {
            let mut latest = latest.borrow_mut();
            latest.serial = latest.serial.wrapping_add(1);
            latest.clone()
        };
        LATEST.try_with(advance).unwrap_or_else(|_| Self::unique())
    }

    /// Numbers the closures that this thread makes from `serial` on. They share the result, which the journal fills in.
    pub(super) fn begin(serial: u64) -> LentToMaker {
        let external: LentToMaker = LentToMaker::default();
        LATEST.set(Self { serial, external: Some(Arc::clone(&external)) });
        external
    }

    /// Goes back to numbers that no other closure has.
    pub(super) fn end() {
        _ = LATEST.try_with(|latest| latest.replace(Self::unique()));
    }

    /// The variables of the run that the closure may hold.
    pub(super) fn external(&self) -> &[Var] {
        self.external.as_ref().and_then(|external| external.get()).map_or(&[], Vec::as_slice)
    }
}
