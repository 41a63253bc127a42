//! Databases, and the relations that answer from them.

mod answers;
mod declaring;
mod loading;
mod model;
mod sharing;
#[path = "../support/mod.rs"]
mod support;

use kanren_core::prelude::*;

db_rel!(edge(from, to));

/// `edge(i, i + 1)` for each `i` below `count`.
fn path(count: i64) -> Db {
    (0..count).map(|i| fact!(edge(i, { i + 1 }))).collect()
}

fn successors(db: &Db, node: i64) -> Vec<i64> {
    run!(|to: i64| edge(node, to)).with_db(db).to_vec().unwrap()
}
