//! Datalog rules as a textbook writes them, beside ascent: `cargo bench -p kanren-benches --bench datalog`.
//!
//! Each workload asks for a whole relation, in the written order and in any. Loading the facts is timed too.

mod facts;
#[path = "../ratios/peer.rs"]
mod peer;
#[path = "../ratios/mod.rs"]
mod ratios;

use std::cell::Cell;
use std::convert::Infallible;

use facts::Pairs;
use kanren_core::prelude::*;
use peer::{Digest, compare, rust_peer};

db_rel!(
    address(p, x),
    copy(p, q),
    load(p, q),
    store(p, q),
    parent(child, parent),
    next(from, to),
    assigns(at, variable)
);

defrel! {
    /// Andersen's analysis.
    #[tabled]
    fn points_to(p, x) {
        conde!(
            address(p, x),
            fresh!(|q| { copy(p, q); points_to(q, x) }),
            fresh!(|q, r| { load(p, q); points_to(q, r); points_to(r, x) }),
            fresh!(|q, r| { store(q, r); points_to(q, p); points_to(r, x) }),
        )
    }

    #[tabled]
    fn same_generation(x, y) {
        conde!(
            fresh!(|p| { parent(x, p); parent(y, p); x != y }),
            fresh!(|p, q| { parent(x, p); same_generation(p, q); parent(y, q) }),
        )
    }

    #[tabled]
    fn reaches(definition, at) {
        conde!(
            { assigns(definition, _); next(definition, at) },
            fresh!(|before, variable| {
                reaches(definition, before);
                assigns(definition, variable);
                not!(assigns(before, variable));
                next(before, at);
            }),
        )
    }
}

type Relation = fn(Term, Term) -> Goal;

fn main() {
    let ascent: String = rust_peer("ascent-datalog", &[]);
    let measure = |name: &str, relation: Relation, loads: &dyn Fn(&mut Db)| {
        let query: Query<(u64, u64)> = run!(|x: u64, y: u64| relation(x, y));
        for (order, query) in [("written", query.clone()), ("any", query.any_order())] {
            let digest: Cell<Digest> = Cell::default();
            let ours = ratios::best(|| {
                let mut db = Db::new();
                loads(&mut db);
                let pairs: Vec<(u64, u64)> = query.clone().with_db(&db).to_vec().unwrap();
                digest.set((pairs.len(), pairs.iter().map(|(x, y)| x * y).sum()));
            });
            print!("{order:8}");
            compare(name, ours, digest.get(), "ascent", &ascent);
        }
    };
    macro_rules! loading {
        ($($relation:ident $pairs:expr),*) => { &|db| { $(db.load($relation, records(&$pairs)).unwrap();)* } };
    }
    let ([addresses, copies, loads, stores], parents, [jumps, assignments]) =
        (facts::pointers(), facts::families(), facts::flow());
    measure("points_to", points_to, loading!(address addresses, copy copies, load loads, store stores));
    measure("same_generation", same_generation, loading!(parent parents));
    measure("reaches", reaches, loading!(next jumps, assigns assignments));
}

fn records(pairs: &Pairs) -> impl Iterator<Item = Result<(u32, u32), Infallible>> {
    pairs.iter().copied().map(Ok)
}
