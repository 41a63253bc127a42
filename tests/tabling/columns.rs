//! Tables with many answers, where a rule passes some columns through and looks at others, against the same rules untabled.

use kanren_core::prelude::*;

use crate::graphs::{checked, edge, graph, random_edges};
use crate::support::*;

/// A goal whose variables are held by Rust values.
fn then_differ(x: Term, z: Term, y: Term) -> Goal {
    Goal::all([pair(x.clone(), z.clone()), edge(z, y.clone()), all!(x != y)])
}

defrel! {
    #[tabled]
    fn pair(x, y) { conde!(edge(x, y), edge(y, x), { x == y; y != 3 }, x == (y, _)) }

    fn rule(which, a, b) {
        fresh!(|x, z, y| matche!((which) {
            (0) => { pair(a, z); edge(z, b) },
            (1) => { pair(z, a); edge(z, b) },
            (2) => { a == b; pair(a, z); edge(z, _) },
            (3) => { a == [x]; pair(x, z); edge(z, b) },
            (4) => { a != b; pair(a, z); edge(z, b) },
            (5) => { pair(a, z); edge(z, b); edge(b, a) },
            (6) => then_differ(a, z, b),
            (7) => { pair(a, z); b != z },
            (8) => { pair(a, z); b == (z, _) },
            (9) => { pair(a, z); pair(z, b) },
            (10) => { pair(_, z); edge(z, a); b == :constant },
            (11) => { pair(a, z); conda!({ edge(z, y); b == y }, { b == :none }) },
            (12) => { pair(a, z); edge(z, y); onceo!(pair(y, _)); b == y },
            (13) => { pred!(|a: Term| a != term!(2)); pair(a, z); edge(z, b); edge(a, _) },
            (14) => pair(b, a),
        }))
    }

    #[tabled]
    fn tabled_rule(which, a, b) { rule(which, a, b) }

    #[tabled]
    fn twice(x, y, items) { conde!(membero((x, y), items), twice(x, y, items)) }
}

#[test]
fn a_rule_has_the_same_answers_with_and_without_a_table() {
    for seed in 2..10 {
        let db = graph(random_edges(&mut fastrand::Rng::with_seed(seed), 12));
        for which in 0..15 {
            let mut expected = shown(run!(|a, b| rule(which, a, b)).with_db(&db));
            expected.sort();
            expected.dedup();
            assert_eq!(
                checked(seed, run!(|a, b| tabled_rule(which, a, b)).with_db(&db)),
                expected,
                "seed {seed}, rule {which}"
            );
        }
    }
}

#[test]
fn neighbouring_values_of_every_kind_stay_apart() {
    let mut values = vec![term!(""), term!(true), term!(false), term!([])];
    for (n, letter) in (-35_i64..35).zip('0'..) {
        let (short, long) = (format!("n{letter}"), format!("a long name {letter}"));
        values.extend([term!(n), term!({ n << 5 }), term!(letter), term!(short), term!(long), term!([n])]);
    }
    values.sort();
    values.dedup();
    let pairs: Vec<(Term, Term)> =
        [0, 1].iter().flat_map(|x| values.iter().map(move |y| (term!(x), y.clone()))).collect();
    assert_eq!(run!(|x: Term, y: Term| twice(x, y, pairs)).to_vec().unwrap(), pairs);
}
