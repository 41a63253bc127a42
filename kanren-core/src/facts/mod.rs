//! Databases of ground facts, and the relations that answer from them.
//!
//! Each relation has a table of numbered rows. An index chains the rows that hash alike on some columns, in the order
//! of insertion. Rows and indexes are trees of small pages that snapshots share, so an update copies only the pages
//! that it touches.

mod call;
mod chains;
mod column;
mod db;
mod demand;
mod estimate;
mod fact;
mod index;
mod iter;
mod key;
mod load;
mod log;
mod macros;
mod pages;
mod record;
mod relation;
mod rows;
mod table;
mod version;

pub(crate) use call::RunDb;
pub use call::call_facts;
pub use column::column;
pub use db::Db;
pub(crate) use estimate::estimate;
pub use fact::{Fact, fact_at, typed};
pub use iter::Facts;
pub use load::LoadError;
pub(crate) use log::{Entry, Log};
pub use relation::FactRelation;
pub(crate) use version::{DbState, FactCall, Place, bit_of};

/// The number of a row in its table. The numbers of removed rows are used again.
type Row = u32;
