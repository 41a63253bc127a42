//! Tables that outlive their run.
//!
//! A run notes what each of its own tables reads, and when it ends it hands over those that are worth keeping, each
//! with that *trace*. A later run uses a kept table if the trace holds for its database.
//!
//! An unfinished table is kept too, as the answers that it had: they are true whatever else there may be. Only a caller
//! that has read them all starts the producer again.

mod admission;
mod budget;
mod cache;
mod general;
mod index;
mod kept;
mod key;
mod notes;
mod packed;
mod read;
mod session;
mod trace;

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use cache::Cache;
pub(super) use session::Session;

/// Keeps the tables of `#[tabled]` relations from one run to the next. Clones share them, across threads too.
///
/// It changes speed and the order of answers, and not which answers there are, as long as plain functions and `#[pure]`
/// code depend only on their arguments and nothing depends on that order. Any number of databases may be used with it:
/// a table serves only under the same search, and until a fact changes that one of its calls could have matched. A
/// table is not kept if it read a context, or ran other Rust code than arithmetic, ranges, `#[pure]` code and plain
/// functions.
///
/// ```
/// use kanren_core::{Tables, prelude::*};
///
/// db_rel!(edge(from, to));
/// defrel! {
///     #[tabled]
///     fn path(x, y) { conde!(edge(x, y), fresh!(|z| { path(x, z); edge(z, y) })) }
/// }
///
/// let (tables, mut db) = (Tables::new(), db![edge(1, 2), edge(2, 3)]);
/// let reached = run!(|y: i64| path(1, y)).with_tables(&tables);
/// assert_eq!(reached.clone().with_db(&db).to_vec()?, [2, 3]);
/// assert_eq!(reached.clone().with_db(&db).to_vec()?, [2, 3]); // only read
///
/// db.insert(fact!(edge(3, 4)));
/// assert_eq!(reached.with_db(&db).to_vec()?, [2, 3, 4]); // filled again
/// # Ok::<(), kanren_core::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Tables {
    cache: Arc<Cache>,
}

impl Tables {
    /// An empty store that may take 256 MiB.
    pub fn new() -> Self {
        Self::default()
    }

    /// Drops the tables that were used least lately whenever all take more than about this much. Clones share it.
    #[must_use = "this gives the store back"]
    pub fn max_memory(self, bytes: usize) -> Self {
        self.cache.set_capacity(bytes);
        self
    }

    /// Drops every table. Runs that have started go on with those that they are reading, and add none.
    pub fn clear(&self) {
        self.cache.clear();
    }
}

// No code of the user's runs while the store changes.
impl UnwindSafe for Tables {}
impl RefUnwindSafe for Tables {}

impl fmt::Debug for Tables {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (tables, bytes) = self.cache.size();
        f.debug_struct("Tables").field("tables", &tables).field("bytes", &bytes).finish()
    }
}
