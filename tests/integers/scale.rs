//! Large problems, huge ranges and limits.

use std::time::Duration;

use kanren_core::prelude::*;

use crate::support::*;

pub fn variables(count: usize) -> Vec<Term> {
    (0..count).map(|_| Term::var()).collect()
}

pub fn queens(n: usize) -> Query<Vec<usize>> {
    let rows = variables(n);
    let peaceful = Goal::all((0..n).flat_map(|i| (0..i).map(move |j| (i, j))).map(|(i, j)| {
        let (a, b, gap) = (&rows[i], &rows[j], i - j);
        fd!(a != b && a != b + gap && a + gap != b)
    }));
    run!(|q: Vec<usize>| {
        q == rows;
        fd!(q in 0..n);
        rust!(peaceful)
    })
}

#[test]
fn queens_have_the_known_counts() {
    let counts = Vec::from_iter((1..=9).map(|n| queens(n).to_vec().unwrap().len()));
    assert_eq!(counts, [1, 0, 0, 2, 10, 4, 40, 92, 352]);
}

#[test]
fn queens_beyond_bit_sets() {
    let rows = queens(64).first().unwrap().unwrap();
    assert!((0..64).all(|i| (0..i).all(|j| rows[i] != rows[j] && rows[i].abs_diff(rows[j]) != i - j)));
}

#[test]
fn a_cycle_over_a_huge_range_fails() {
    let huge = 1_i64 << 60;
    for query in [
        run!(|x, y| fd!([x, y] in -huge..=huge && x < y && y < x)),
        run!(|x, y| fd!(x > 0 && x < y && y < x)),
        run!(|x, y| fd!(x < y && y < x)),
        run!(|x, y, z| fd!([x, y, z] in 0..=huge && x == y + 1 && y <= z && z + 1 < x - 1)),
        run!(|x, y, d| fd!([x, y] in 0..=huge && d in 1..=9 && x + d <= y && y <= x)),
    ] {
        assert_eq!(shown(query.max_steps(100_000)), NONE);
    }
}

/// Bounds chase one another, and no shortcut sees it.
fn endless() -> Goal {
    fresh!(|x, y| fd!([x, y] in 0..=1_000_000_000_000_000 && x * x < y * y && y < x))
}

#[test]
fn a_long_propagation_meets_its_limit() {
    assert_eq!(failure(run!(|_| endless()).timeout(Duration::from_millis(20))), ErrorKind::Timeout);
    assert_eq!(failure(run!(|_| endless()).max_steps(1000)), ErrorKind::StepLimit);
}

#[test]
fn a_long_propagation_gives_way() {
    let query = run!(1, |q| conde!(endless(), membero(q, [1])));
    assert_eq!(shown(query), ["1"]);
}

#[test]
fn labelling_gives_way() {
    let query = run!(20, |q: i64| conde!(fd!(q in 1..=1_000_000_000), membero(q, [-1])));
    assert!(query.to_vec().unwrap().contains(&-1));
}

#[test]
fn labelling_takes_memory_for_its_depth() {
    let xs = variables(16);
    let query = run!(|q| {
        q == xs;
        fd!(q in 0..=1);
        fd::label(q);
        pred!(|q: Vec<u8>| !q.contains(&0))
    });
    assert_eq!(query.max_memory(6 << 20).to_vec().unwrap().len(), 1);
}

defne! {
    fn counto(l, n) {
        ([], 0),
        ([_, ..rest], _) => fresh!(|m| { fd!(n == m + 1); counto(rest, m) }),
    }
}

#[test]
fn long_chains_need_no_stack() {
    on_a_small_stack(|| {
        let items = vec![0; 100_000];
        assert_eq!(run!(|n: usize| counto(items, n)).to_vec().unwrap(), [100_000]);

        let xs = variables(2000);
        let query = run!(|q: Vec<i64>| {
            q == xs;
            fd!(q in 0..=1);
            fd::sum(q, 3)
        });
        assert_eq!(query.first().unwrap().unwrap().iter().sum::<i64>(), 3);
    });
}
