//! Random stratified rule sets against a naive fixpoint. The rules are facts, which one tabled relation interprets.

use std::collections::BTreeSet;

use kanren_core::prelude::*;

use crate::graphs::{checked, printed};

const NODES: i64 = 4;
const STRATA: usize = 3;
const PER_STRATUM: usize = 2;

/// A way to derive pairs from other predicates. The second of `Minus`, `Onward` and `Degree` is of a lower stratum.
#[derive(Clone, Copy, Debug, Logic)]
enum Body {
    Pair(i64, i64),
    Flip(usize),
    Distinct(usize),
    Join(usize, usize),
    Both(usize, usize),
    Minus(usize, usize),
    Onward(usize, usize),
    Degree(usize, usize),
}

db_rel!(rule(head, body));

defrel! {
    #[tabled]
    fn holds(p, x, y) {
        fresh!(|body| {
            rule(p, body);
            matche!((body) {
                (Body::Pair(x, y)),
                (Body::Flip(q)) => holds(q, y, x),
                (Body::Distinct(q)) => { x != y; holds(q, x, y) },
                (Body::Join(q, r)) => fresh!(|z| { holds(q, x, z); holds(r, z, y) }),
                (Body::Both(q, r)) => { holds(q, x, y); holds(r, x, y) },
                (Body::Minus(q, r)) => { not!(holds(r, x, y)); holds(q, x, y) },
                (Body::Onward(q, r)) => fresh!(|z, w| {
                    holds(q, x, z);
                    conda!({ holds(r, z, w); y == w }, { y == z })
                }),
                (Body::Degree(q, r)) => fresh!(|z, all, count| {
                    holds(q, x, z);
                    findall!(all, |w| holds(r, z, w));
                    lengtho(all, count);
                    project!(|count: i64| y == { count % NODES })
                }),
            })
        })
    }
}

type Pairs = BTreeSet<(i64, i64)>;

fn derive(body: Body, known: &[Pairs]) -> Vec<(i64, i64)> {
    let pairs = |p: usize| known[p].iter().copied();
    let after = |p: usize, z: i64| pairs(p).filter(move |pair| pair.0 == z).map(|pair| pair.1);
    let join = |q, r| pairs(q).flat_map(move |(x, z)| after(r, z).map(move |y| (x, y)));
    match body {
        Body::Pair(x, y) => vec![(x, y)],
        Body::Flip(q) => pairs(q).map(|(x, y)| (y, x)).collect(),
        Body::Distinct(q) => pairs(q).filter(|(x, y)| x != y).collect(),
        Body::Join(q, r) => join(q, r).collect(),
        Body::Both(q, r) => known[q].intersection(&known[r]).copied().collect(),
        Body::Minus(q, r) => known[q].difference(&known[r]).copied().collect(),
        Body::Onward(q, r) => join(q, r).chain(pairs(q).filter(|&(_, z)| after(r, z).count() == 0)).collect(),
        Body::Degree(q, r) => pairs(q).map(|(x, z)| (x, after(r, z).count() as i64 % NODES)).collect(),
    }
}

fn fixpoint(rules: &[(usize, Body)]) -> Vec<Pairs> {
    let mut known = vec![Pairs::new(); STRATA * PER_STRATUM];
    for stratum in 0..STRATA {
        let mut has_grown = true;
        while std::mem::take(&mut has_grown) {
            for &(head, body) in rules.iter().filter(|(head, _)| head / PER_STRATUM == stratum) {
                derive(body, &known).into_iter().for_each(|pair| has_grown |= known[head].insert(pair));
            }
        }
    }
    known
}

fn random_rule(random: &mut fastrand::Rng) -> (usize, Body) {
    let head = random.usize(..STRATA * PER_STRATUM);
    let below = head / PER_STRATUM * PER_STRATUM;
    let [q, r] = [(); 2].map(|()| random.usize(..below + PER_STRATUM));
    let lower = random.usize(..below.max(1));
    let body = match random.u8(..if below == 0 { 9 } else { 13 }) {
        0..4 => Body::Pair(random.i64(0..NODES), random.i64(0..NODES)),
        4 => Body::Flip(q),
        5 => Body::Distinct(q),
        6 | 7 => Body::Join(q, r),
        8 => Body::Both(q, r),
        9 | 10 => Body::Minus(q, lower),
        11 => Body::Onward(q, lower),
        _ => Body::Degree(q, lower),
    };
    (head, body)
}

#[test]
fn random_rule_sets_give_their_fixpoint() {
    for seed in 0..150 {
        let mut random = fastrand::Rng::with_seed(seed);
        let rules: Vec<_> = (0..random.usize(8..28)).map(|_| random_rule(&mut random)).collect();
        let mut db = Db::default();
        db.extend(rules.iter().map(|(head, body)| fact!(rule(head, body))));
        let (known, node, case) = (fixpoint(&rules), random.i64(0..NODES), format!("seed {seed}: {rules:?}"));

        let all = known.iter().enumerate().flat_map(|(p, pairs)| pairs.iter().map(move |&(x, y)| (p, x, y)));
        let every_predicate = run!(|p, x, y| {
            each!(p, 0..STRATA * PER_STRATUM);
            holds(p, x, y)
        });
        assert_eq!(checked(seed, every_predicate.with_db(&db)), printed(all), "{case}");

        let top = known.len() - 1;
        let from_node = known[top].iter().filter(|pair| pair.0 == node).map(|pair| pair.1);
        assert_eq!(checked(seed, run!(|y| holds(top, node, y)).with_db(&db)), printed(from_node), "{case}");
        let missing = (0..NODES).filter(|&y| !known[top].contains(&(node, y)));
        let negated = run!(|y| {
            each!(y, 0..NODES);
            not!(holds(top, node, y))
        });
        assert_eq!(checked(seed, negated.with_db(&db)), printed(missing), "{case}");
    }
}
