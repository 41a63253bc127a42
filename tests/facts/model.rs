//! Random updates, snapshots and queries, against a plain vector of rows.

use fastrand::Rng;
use kanren_core::Fact;
use kanren_core::prelude::*;

db_rel!(triple(a, b, c));

type Row = [u32; 3];

#[derive(Clone, Default)]
struct Pair {
    db: Db,
    model: Vec<Row>,
}

/// A different term for each number, of each of the sorts that are hashed apart.
fn term_for(n: u32) -> Term {
    match n % 6 {
        4 => term!(Some((n, "text"))),
        5 => term!(Some(({ n % 4 }, Ok(n)))),
        0 => term!(n),
        1 => Term::symbol(&format!("s{n}")),
        2 => term!({ format!("a string too long for a word, {n}") }),
        _ => term!([n, Some({ f64::from(n) })]),
    }
}

/// `term` with variables for some of its parts, which are chosen by `bits`.
fn blurred(term: &Term, bits: &mut u32) -> Term {
    let is_blurred = bits.is_multiple_of(3);
    *bits /= 3;
    match (term.get::<Option<Term>>(), term.get::<(Term, Term)>()) {
        _ if is_blurred => Term::var(),
        (Ok(Some(inner)), _) => term!(Some({ blurred(&inner, bits) })),
        (_, Ok((left, right))) => term!(({ blurred(&left, bits) }, { blurred(&right, bits) })),
        _ => term.clone(),
    }
}

fn fact_for(row: Row) -> Fact {
    let [a, b, c] = row.map(term_for);
    fact!(triple(a, b, c))
}

impl Pair {
    fn insert(&mut self, row: Row) {
        let is_new = !self.model.contains(&row);
        assert_eq!(self.db.insert(fact_for(row)), is_new);
        self.model.extend(is_new.then_some(row));
    }

    fn remove(&mut self, row: Row) {
        let at = self.model.iter().position(|&other| other == row);
        assert_eq!(self.db.contains(&fact_for(row)), at.is_some());
        assert_eq!(self.db.remove(&fact_for(row)), at.map(|at| self.model.remove(at)).is_some());
    }

    fn check(&self, pattern: [Option<u32>; 3]) {
        let [a, b, c] = pattern.map(|column| column.map_or_else(Term::var, term_for));
        let query = run!(|q: [Term; 3]| {
            triple(a, b, c);
            q == [a, b, c]
        })
        .with_db(&self.db);
        let matches = |row: &&Row| row.iter().zip(pattern).all(|(&n, wanted)| wanted.is_none_or(|wanted| n == wanted));
        let expected: Vec<_> = self.model.iter().filter(matches).map(|row| row.map(term_for)).collect();
        assert_eq!(query.to_vec().unwrap(), expected, "{pattern:?}");
    }
}

/// `sizes` says how many values each column has. Seldom queried, snapshots drift apart before they need an index.
fn play(seed: u64, sizes: Row, rounds: usize, queries_in_100: u32) {
    println!("seed {seed}");
    let (mut rng, mut pairs) = (Rng::with_seed(seed), vec![Pair::default()]);
    for round in 0..rounds {
        let (at, other) = (rng.usize(..pairs.len()), rng.usize(..pairs.len()));
        let new = sizes.map(|size| rng.u32(..size));
        let known = if pairs[at].model.is_empty() { new } else { pairs[at].model[rng.usize(..pairs[at].model.len())] };
        if rng.u32(..100) < queries_in_100 {
            pairs[at].check([new, known, known][rng.usize(..3)].map(|n| rng.bool().then_some(n)));
        }
        let is_growing = round * 3 < rounds * 2;
        match rng.u32(..400) {
            0..=5 if pairs.len() < 4 => pairs.push(pairs[at].clone()),
            0..=5 => pairs[other] = pairs[at].clone(),
            6 => {
                let Pair { db, model } = pairs[other].clone();
                let added: Vec<Row> = model.into_iter().filter(|row| !pairs[at].model.contains(row)).collect();
                pairs[at].model.extend(added);
                pairs[at].db = pairs[at].db.union(&db);
            }
            7..=30 => pairs[at].remove(new),
            31..=50 => pairs[at].insert(known),
            choice if (choice > 120) == is_growing => pairs[at].insert(new),
            _ => pairs[at].remove(known),
        }
    }
    for Pair { db, model } in pairs {
        assert_eq!((db.len(), db.is_empty()), (model.len(), model.is_empty()));
        assert!(db.facts_of(triple).eq(model.into_iter().map(fact_for)));
    }
}

#[test]
fn small_tables_fill_and_empty() {
    (0..20).for_each(|seed| play(seed, [3, 3, 2], 400, 50));
}

#[test]
fn snapshots_drift_apart_between_queries() {
    (0..25).for_each(|seed| play(seed, [4, 6, 30], 1200, 3));
}

#[test]
fn tables_outgrow_their_pages() {
    play(0, [5000, 40, 3], 14_000, 1);
}

#[test]
fn calls_with_parts_of_columns_match_what_unifies() {
    let (mut rng, mut pair) = (Rng::with_seed(0), Pair::default());
    // There are more shapes of call than a relation has indexes for.
    for _ in 0..600 {
        let row: Row = [(); 3].map(|_| 6 * rng.u32(..3) + rng.u32(3..6));
        if rng.u8(..4) == 0 {
            pair.remove(row)
        } else {
            pair.insert(row)
        }
        let [a, b, c] = row.map(|n| blurred(&term_for(n), &mut rng.u32(..)));
        let rows = Vec::from_iter(pair.model.iter().map(|row| row.map(term_for)));
        let expected = run!(|q: [Term; 3]| {
            q == [a, b, c];
            membero(q, rows)
        })
        .to_vec()
        .unwrap();
        let query = run!(|q: [Term; 3]| {
            q == [a, b, c];
            triple(a, b, c)
        })
        .with_db(&pair.db);
        assert_eq!(query.to_vec().unwrap(), expected);
        assert_eq!(query.any_order().to_vec().unwrap().len(), expected.len());
    }
}

#[test]
fn an_index_passes_between_siblings_in_any_order() {
    for seed in 0..15 {
        let (mut rng, mut base) = (Rng::with_seed(seed), Pair::default());
        (0..rng.u32(5..130)).for_each(|n| base.insert([n % 3, n % 7, n]));
        for _ in 0..12 {
            let mut sibling = base.clone();
            for _ in 0..rng.u32(1..80) {
                let n = rng.u32(..150);
                if rng.bool() { sibling.insert([n % 3, n % 7, n]) } else { sibling.remove([n % 3, n % 7, n]) }
            }
            (0..3).for_each(|n| sibling.check([Some(n), None, None]));
        }
    }
}

#[test]
fn facts_whose_hashes_collide_stay_apart() {
    // Among this many 32-bit hashes, about ten pairs are equal.
    let count = 300_000;
    let mut db = crate::path(count);
    assert_eq!(db.len(), count as usize);
    let steps = run!(|x: i64, y: i64| {
        crate::edge(x, _);
        crate::edge(x, y)
    })
    .with_db(&db)
    .depth_first();
    assert!(steps.into_iter().map(Result::unwrap).eq((0..count).map(|i| (i, i + 1))));
    assert!(db.iter().all(|fact| db.remove(&fact)));
    assert!(db.is_empty());
}
