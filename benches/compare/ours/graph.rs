//! Reachability over facts. The cost benchmarks include this file too.

use kanren_core::prelude::*;

db_rel!(pub edge(from, to));

defrel! {
    #[tabled]
    pub fn reach(x, y) { conde!(fresh!(|z| { reach(x, z); edge(z, y) }), edge(x, y)) }
}

pub fn load(edges: impl Iterator<Item = (i64, i64)>) -> Db {
    let mut db = Db::default();
    db.extend(edges.map(|(from, to)| fact!(edge(from, to))));
    db
}
