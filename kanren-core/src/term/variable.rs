//! Variables that Rust code holds.
//!
//! A *free* variable belongs to no run. Any other stands for a word in the heap of one run, whose `machine/external.rs`
//! makes it, keeps it up to date and releases it.
//!
//! A *handle* is a variable that stands for an argument of Rust code, and so perhaps for a whole value. Code that views
//! a handle takes it for an unbound variable, which may be wrong. Viewing cannot fail, so the thread notes each viewed
//! handle, and the run checks them when the code returns.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use rustc_hash::FxHashSet;

use super::{Repr, Term};

/// The identity of a variable in a [`Term`](crate::Term): two are equal when they are the same variable.
#[derive(Clone)]
pub struct Var(Arc<Cell>);

// Only the owning run writes, and only it uses `word`, so no ordering is needed.
struct Cell {
    /// The number of the run, or `FREE` or `ENDED`.
    run: AtomicU64,
    word: AtomicU64,
    birth: Birth,
    /// Whether it stands for an argument of Rust code, whatever that is bound to.
    is_handle: bool,
}

/// When Rust code got or made a variable. A scope such as `not!` tells by this whether the variable comes from outside
/// it. The default is before any query began.
#[derive(Clone, Copy, Default)]
pub(crate) struct Birth {
    /// Stands for a run and all its copies on other threads.
    pub(crate) family: u64,
    /// On that run's clock.
    pub(crate) time: u64,
}

thread_local! {
    /// The birth of the free variables that this thread makes.
    static NOW: std::cell::Cell<Birth> = const { std::cell::Cell::new(Birth { family: 0, time: 0 }) };
    /// The handles that have been viewed, compared or hashed, and not checked yet.
    static VIEWED: RefCell<Vec<Var>> = const { RefCell::new(Vec::new()) };
    /// Whether `VIEWED` may have any. Having no destructor, this is quicker to read.
    static ANY_VIEWED: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
}

impl Birth {
    /// Gives this birth to the free variables that this thread makes, for as long as the result is kept.
    pub(crate) fn begin(self) -> impl Sized {
        struct Restore(Birth);
        impl Drop for Restore {
            fn drop(&mut self) {
                NOW.set(self.0);
            }
        }
        Restore(NOW.replace(self))
    }
}

/// A handle is not noted again if it is among this many latest ones, so a loop over a few takes no memory.
const RECENTLY_VIEWED: usize = 8;

const FREE: u64 = 0;
const ENDED: u64 = u64::MAX;

/// What a variable stands for.
pub(crate) enum Origin {
    /// Nothing: each run makes a new variable for it.
    Free,
    /// A word in the heap of a run, whose collector keeps it up to date.
    Run { run: u64, word: u64 },
    /// A value that went with its run.
    Ended,
}

impl Var {
    /// The memory that one takes, with its counts and what the allocator adds.
    pub(crate) const BYTES: usize = size_of::<Cell>() + 32;

    pub(crate) fn free() -> Self {
        Self::of_run(FREE, 0, NOW.get(), false)
    }

    pub(crate) fn of_run(run: u64, word: u64, birth: Birth, is_handle: bool) -> Self {
        Self(Arc::new(Cell { run: run.into(), word: word.into(), birth, is_handle }))
    }

    /// A number that no other run has.
    pub(crate) fn new_run() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(FREE + 1);
        NEXT.fetch_add(1, Relaxed)
    }

    pub(crate) fn origin(&self) -> Origin {
        match self.0.run.load(Relaxed) {
            FREE => Origin::Free,
            ENDED => Origin::Ended,
            run => Origin::Run { run, word: self.word() },
        }
    }

    /// The word that the variable stands for in its run.
    pub(crate) fn word(&self) -> u64 {
        self.0.word.load(Relaxed)
    }

    pub(crate) fn birth(&self) -> Birth {
        self.0.birth
    }

    /// Notes where the collector has moved the word.
    pub(crate) fn relocate(&self, word: u64) {
        self.0.word.store(word, Relaxed);
    }

    /// Detaches the variable from its run, which is over. One that was unbound becomes free.
    pub(crate) fn release(&self, had_value: bool) {
        self.0.run.store(if had_value { ENDED } else { FREE }, Relaxed);
    }

    /// Whether a clone of this `Var` exists.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }
}

impl Var {
    /// Notes that Rust code has taken the variable for an unbound one.
    #[inline(never)]
    pub(super) fn note_viewed(&self) {
        if self.0.is_handle && matches!(self.origin(), Origin::Run { .. }) {
            ANY_VIEWED.set(true);
            let _ = VIEWED.try_with(|viewed| {
                let mut viewed = viewed.borrow_mut();
                if !viewed.iter().rev().take(RECENTLY_VIEWED).any(|other| other == self) {
                    viewed.push(self.clone());
                }
            });
        }
    }

    #[inline(always)]
    pub(crate) fn any_viewed() -> bool {
        ANY_VIEWED.get()
    }

    /// Forgets the viewed handles that `is_dealt_with`, and those whose run is over.
    pub(crate) fn sift_viewed(mut is_dealt_with: impl FnMut(&Self) -> bool) {
        let _ = VIEWED.try_with(|viewed| {
            let mut viewed = viewed.borrow_mut();
            viewed.retain(|var| !is_dealt_with(var) && matches!(var.origin(), Origin::Run { .. }));
            ANY_VIEWED.set(!viewed.is_empty());
        });
    }

    /// Runs `work`, whose views of handles do not count.
    pub(super) fn unnoticed<T>(work: impl FnOnce() -> T) -> T {
        let count = || if Self::any_viewed() { VIEWED.try_with(|it| it.borrow().len()).unwrap_or(0) } else { 0 };
        let (before, result) = (count(), work());
        if count() > before {
            VIEWED.with_borrow_mut(|viewed| viewed.truncate(before));
        }
        result
    }
}

impl Term {
    /// The variables in the term.
    pub(crate) fn variables(&self) -> FxHashSet<Var> {
        let (mut found, mut pending): (FxHashSet<Var>, Vec<&Self>) = (FxHashSet::default(), vec![self]);
        while let Some(term) = pending.pop() {
            match &term.repr {
                Repr::Var(var) => _ = found.insert(var.clone()),
                Repr::Node(node) if !node.ground => pending.extend(&node.fields),
                _ => {}
            }
        }
        found
    }
}

impl PartialEq for Var {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Var {}

impl Hash for Var {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl fmt::Debug for Var {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Var({:p})", self.0)
    }
}
