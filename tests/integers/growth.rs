//! How the work grows with the number of variables, and with the width of their ranges.

use fastrand::Rng;
use kanren_core::prelude::*;

use crate::scale::variables;
use crate::support::*;

defne! {
    fn positive_length(l, n) {
        ([], 0),
        ([_, ..rest], _) => fresh!(|m| { fd!(n > 0 && m == n - 1); positive_length(rest, m) }),
    }

    fn nonzero_length(l, n) {
        ([], 0),
        ([_, ..rest], _) => fresh!(|m| { fd!(n != 0 && n == m + 1); nonzero_length(rest, m) }),
    }

    fn spaced(l, gap) {
        ([_], _),
        ([a, b, ..rest], _) => { fd!(a + gap <= b); spaced([b, ..rest], gap) },
    }
}

const SIZE: usize = 4000;

/// The first answer, which must come within `steps` for each variable.
fn within<T>(steps: usize, query: Query<T>) -> Option<T> {
    query.max_steps((steps * SIZE) as u64).first().unwrap()
}

#[test]
fn a_length_with_a_bound_at_each_step() {
    let items = vec![0; SIZE];
    for query in [
        run!(|n: usize| positive_length(items, n)),
        run!(|n: usize| nonzero_length(items, n)),
        run!(|n: usize| {
            fd!(n in 0..1_000_000);
            positive_length(items, n)
        }),
    ] {
        assert_eq!(within(30, query), Some(SIZE));
    }
}

#[test]
fn a_chain_is_posted_before_or_after_its_ranges() {
    let (xs, least) = (variables(SIZE), Vec::from_iter((0..SIZE).map(|at| 3 * at)));
    let [ranges, chain] = [fd!(xs in 0..10 * SIZE), all!(spaced(xs, 3))];
    for goal in [Goal::all([ranges.clone(), chain.clone()]), Goal::all([chain, ranges])] {
        let (last, again) = (&xs[SIZE - 1], goal.clone());
        let first = run!(|q: Vec<usize>| {
            q == xs;
            rust!(goal)
        });
        let best = run!(|q: Vec<usize>| {
            q == xs;
            rust!(again);
            fd::minimize(last, q)
        });
        assert!([first, best].into_iter().all(|query| within(70, query).as_ref() == Some(&least)));
    }
}

#[test]
fn a_long_chain_fails_and_fixes_its_variables_as_soon_as_a_short_one() {
    let xs = variables(700);
    let (first, last) = (&xs[0], &xs[699]);
    // The last link has room for this many values, and `conda!` sees only what has been propagated.
    for (room, expected) in [(0, "failed"), (1, "fixed"), (2, "open")] {
        for bounds in [fd!(xs in 0..699 + room), fd!(xs in 0..5000)] {
            let query = run!(|q: String| conda!(
                {
                    all!(rust!(bounds); spaced(xs, 1); fd!(last < 699 + room));
                    conda!(
                        {
                            nonlvaro(first);
                            q == "fixed"
                        },
                        q == "open"
                    )
                },
                q == "failed",
            ));
            assert_eq!(query.first().unwrap().unwrap(), expected);
        }
    }
}

#[test]
fn an_answer_shows_the_bounds_whose_propagation_was_put_off() {
    let xs = variables(300);
    let first = &xs[0];
    let links = Goal::all(xs.windows(2).map(|pair| fd!({ &pair[0] } >= 0 && { &pair[0] } > { &pair[1] })));
    let answer = run!(|q| {
        q == first;
        rust!(links)
    });
    assert!(shown(answer)[0].starts_with("_0 where fd!(_0 >= 298)"));
}

#[test]
fn labelling_wide_ranges_still_takes_the_smallest_domain() {
    // `w` goes first. It leaves `y` and `z` alone, or else makes `z` the smaller, which then changes more slowly.
    for (reach, second) in [(999, [0, 0, 1]), (998, [0, 1, 0])] {
        let query = run!(2, |q: [i64; 3]| fresh!(|w, y, z| {
            q == [w, y, z];
            fd!(q in 0..1000 && z <= w + reach)
        }));
        assert_eq!(query.to_vec().unwrap(), [[0; 3], second]);
    }
}

#[test]
fn a_long_sum_is_maximised() {
    let xs = variables(SIZE);
    let query = run!(|total: usize| {
        fd!(xs in 0..=1);
        fd::sum(xs, total);
        fd::maximize(total, xs)
    });
    assert_eq!(within(60, query), Some(SIZE));
}

#[test]
fn a_long_sum_has_each_solution_once() {
    for (length, total, count) in [(65, 2, 65 * 64 / 2), (145, 144, 145), (145, 146, 0)] {
        let xs = variables(length);
        let query = run!(|q: Vec<usize>| {
            q == xs;
            fd!(q in 0..=1);
            fd::sum([7, -7, ..q], total)
        });
        let found = query.to_vec().unwrap();
        assert!(found.len() == count && found.is_sorted_by(|a, b| a < b));
        assert!(found.iter().all(|bits| bits.iter().sum::<usize>() == total));
    }
}

#[test]
fn many_distinct_variables_are_labelled_or_seen_not_to_fit() {
    let xs = variables(300);
    for (values, expected) in [(300, Some(Vec::from_iter(0..300))), (299, None)] {
        let [ranges, distinct] = [fd!(xs in 0..values), all!(fd::distinct(xs))];
        for goal in [Goal::all([ranges.clone(), distinct.clone()]), Goal::all([distinct, ranges])] {
            let query = run!(|q: Vec<i64>| {
                q == xs;
                rust!(goal)
            });
            assert_eq!(query.max_steps(50_000).first().unwrap(), expected);
        }
    }
}

#[test]
fn a_contradiction_is_not_found_by_walking_the_range() {
    let n = 1_000_000_000;
    for query in [
        run!(|x| fd!(x in -n..=n && x == abs(x) + 1)),
        run!(|x| fd!(x == abs(x) + 1)),
        run!(|x, y| fd!([x, y] in 0..=n && x + y < n && x + y > n)),
        run!(|x, y, z| fd!([x, y, z] in 0..=n && x + y < z && x + y > z)),
        run!(|x, y| fd!([x, y] in 0..=n && (x + 5 <= y || y + 5 <= x) && x - y < 3 && y - x < 3)),
        run!(|x, y| fd!([x, y] in 0..=n && x != y && x <= y && y <= x)),
        run!(|x, y| fd!([x, y] in 0..=n && max(x, 1) < y && abs(y) < x)),
        run!(|x, y| fd!([x, y] in 0..=n && 2 * x < 3 * y && 3 * y < 2 * x + 1)),
        run!(|x, y| {
            fd!([x, y] in 0..=n && abs(x - y) > 4 && x - y < 3 && y - x < 3);
            fd::minimize(x, [x, y])
        }),
    ] {
        assert_eq!(shown(query.max_steps(200_000)), NONE);
    }
}

#[test]
fn looking_for_contradictions_loses_no_solution() {
    let shapes = crate::brute_force::shapes();
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        // `x` has a wide range, and the others keep close to it, or to its negation.
        let (vars, sign) = (variables(3), if rng.bool() { 1 } else { -1 });
        let [x, y, z] = [&vars[0], &vars[1], &vars[2]];
        let mut goals = vec![fd!(x in -1100..=1100 && y - x in -1..=1 && z - sign * x in 0..=1)];
        let near = |x: i64| (-1..=1).flat_map(move |dy| (0..=1).map(move |dz| [x, x + dy, sign * x + dz]));
        let mut expected = Vec::from_iter((-1100..=1100).flat_map(near));
        for _ in 0..2 {
            let (shape, k, places) = (rng.choice(&shapes).unwrap(), rng.i64(-2..=2), [(); 3].map(|()| rng.usize(..3)));
            goals.push((shape.goal)(places.map(|at| vars[at].clone()), k));
            expected.retain(|values| (shape.holds)(places.map(|at| values[at].into()), k.into()));
        }
        let query = run!(|q: [i64; 3]| {
            q == vars;
            rust!(Goal::all(goals))
        });
        let mut found = query.to_vec().unwrap();
        found.sort_unstable();
        assert!(found == expected, "seed {seed}");
    }
}
