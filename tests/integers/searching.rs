//! Labelling that restarts, learns from failures, and puts tasks in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastrand::Rng;
use kanren_core::prelude::*;

use crate::many::fits;
use crate::scale::{queens, variables};
use crate::support::*;

/// A goal that sends the first run astray: while `key` is 0, eight variables must differ with seven values. Otherwise they
/// are all 0. Gives those variables too, `key` first.
fn trap() -> (Goal, Vec<Term>) {
    let xs = variables(9);
    let (key, birds) = (&xs[0], &xs[1..]);
    let pairs = (0..8).flat_map(|i| (0..i).map(move |j| (&birds[i], &birds[j])));
    let differ = Goal::all(pairs.map(|(a, b)| fd!(key == 1 || a != b)));
    let rest = Goal::all(birds.iter().map(|bird| fd!(key == 0 || bird == 0)));
    // These make the end of the trap seem far off.
    let decoys = variables(12);
    let tied = Goal::all(decoys.iter().map(|decoy| fd!(key == 0 || decoy == 0)));
    (Goal::all([fd!([key, decoys] in 0..=1 && birds in 0..7), differ, rest, tied]), [&xs[..], &decoys].concat())
}

/// All the labellings of `xs` under `rules`, after at least one restart, in every way of running a query.
fn after_restarts(xs: &[Term], rules: Goal) -> Vec<Vec<i64>> {
    let (trap, bait) = trap();
    let query = run!(|_bait: Vec<i64>, row: Vec<i64>| {
        (_bait, row) == (bait, xs);
        rust!(trap);
        rust!(rules)
    });
    // Without a restart, the trap takes over a hundred million steps.
    let query = query.max_steps(5_000_000);
    let mut found = query.to_vec().unwrap();
    for (name, tuning) in tunings().into_iter().filter(|(_, tuning)| !tuning.collect_every_step) {
        assert_eq!(tuning.apply(&query).to_vec().unwrap(), found, "{name}");
    }
    assert_eq!(query.trace(|_| {}).unwrap(), found);
    assert_eq!(query.first().unwrap().as_ref(), found.first());
    found.sort();
    for other in [query.clone().depth_first(), query.clone().any_order(), query.parallel()] {
        let mut again = other.to_vec().unwrap();
        again.sort();
        assert_eq!(again, found);
    }
    found.into_iter().map(|(_, row)| row).collect()
}

fn rows(length: usize, values: i64, keep: impl Fn(&[i64]) -> bool) -> Vec<Vec<i64>> {
    let row = |number: i64| Vec::from_iter((0..length as u32).rev().map(|place| number / values.pow(place) % values));
    (0..values.pow(length as u32)).map(row).filter(|row| keep(row)).collect()
}

#[test]
fn restarts_lose_and_repeat_no_answer() {
    let xs = variables(5);
    let expected = rows(5, 4, |row| row.iter().sum::<i64>() == 7 && row[0] != row[1]);
    assert_eq!(after_restarts(&xs, all!(fd!(xs in 0..4 && { xs[0] } != { xs[1] }); fd::sum(xs, 7))), expected);
}

#[test]
fn nor_does_the_ordering_of_tasks() {
    for mut rng in (0..6).map(Rng::with_seed) {
        let (xs, lengths, needs) = (variables(4), [(); 4].map(|()| rng.i64(1..=3)), [(); 4].map(|()| rng.i64(1..=2)));
        let rules = all!(
            fd!(xs in 0..5);
            fd::cumulative(xs, lengths, needs, 4);
            fd::disjoint({ &xs[..2] }, { &lengths[..2] });
            fd!({ xs[1] } + 1 <= { xs[2] } || { xs[2] } + 2 <= { xs[1] });
        );
        let is_right = |row: &[i64]| {
            fits(row, &lengths, &needs, 4)
                && fits(&row[..2], &lengths[..2], &[1; 2], 1)
                && !(0..2).contains(&(row[1] - row[2]))
        };
        assert_eq!(after_restarts(&xs, rules), rows(4, 5, is_right));
    }
}

#[test]
fn a_hidden_task_does_not_multiply_answers() {
    let xs = variables(1);
    let rules = fresh!(|other| {
        fd!([xs, other] in 0..6);
        fd::disjoint([other, ..xs], [2, 2])
    });
    assert_eq!(after_restarts(&xs, rules), rows(1, 6, |_| true));
}

#[test]
fn nor_do_woken_goals_that_fork_change_the_order() {
    let xs = variables(3);
    let (a, b) = (&xs[0], &xs[1]);
    let rules = all!(fd!(xs in 0..3); when!(|a: i64| conde!(fd!(b < a), fd!(b > a))));
    assert_eq!(after_restarts(&xs, rules), rows(3, 3, |row| row[0] != row[1]));
}

#[test]
fn a_goal_after_the_labelling_runs_once_for_each_answer() {
    let ((trap, bait), runs) = (trap(), Arc::new(AtomicUsize::new(0)));
    let counter = Arc::clone(&runs);
    let query = run!(|x: i64| {
        rust!(trap);
        fd!(x in 0..3);
        fd::label([bait, x]);
        pred!(|x: i64| counter.fetch_add(1, Ordering::Relaxed) < 9 && x > 0);
    });
    assert_eq!((query.max_steps(5_000_000).to_vec().unwrap().len(), runs.load(Ordering::Relaxed)), (2, 3));
}

/// The trap, set for these variables, around a labelling of them and of `x`.
fn escaped(x: Term) -> Goal {
    let (trap, bait) = trap();
    all!(rust!(trap); fd!(x in 0..3); fd::label([bait, x]))
}

defrel! {
    #[tabled]
    fn tabled_escape(x) {
        escaped(x)
    }

    /// 0, and each number below 4 that follows one of its own answers. The recursive call is woken by a large labelling.
    #[tabled]
    fn counted_up(n) {
        conde!(n == 0, fresh!(|before, a, b, c| {
            fd!([a, b, c] in 0..50 && a + b + c <= 49 && a * b * c >= 4352 && before in 0..3 && n == before + 1);
            when!(|before: i64| counted_up(before));
            fd::label([before, a, b, c]);
        }))
    }
}

#[test]
fn restarts_work_in_tables_negation_groups_and_committed_choice() {
    let limited = |query: Query| in_every_search(query.max_steps(5_000_000));
    assert_eq!(limited(run!(|x| tabled_escape(x))), ["0", "1", "2"]);
    assert_eq!(limited(run!(|n| findall!(count(n), |x| escaped(x)))), ["3"]);
    assert_eq!(
        limited(run!(|x| {
            membero(x, [2, 3]);
            not!(escaped(x))
        })),
        ["3"]
    );
    assert_eq!(limited(run!(|_| onceo!(fresh!(|x| escaped(x))))), ["_0"]);
    assert_eq!(answers(run!(|x| conda!(escaped(x), x == 9)).max_steps(5_000_000)), ["0", "1", "2"]);
}

#[test]
fn a_labelling_may_wake_a_recursive_call_of_its_table() {
    assert_eq!(answers(run!(|n| counted_up(n))), ["0", "1", "2", "3"]);
}

#[test]
fn explanations_and_collections_come_through_restarts() {
    let query = run!(|x| {
        escaped(x);
        x != 1
    })
    .max_steps(5_000_000)
    .show_data();
    let text = query.why_not(1).to_string();
    assert!(text.contains("x != 1"), "{text}");
    let mut collected = shown(tunings()[0].1.apply(&query));
    assert_eq!(collected, shown(query));
    collected.sort();
    assert_eq!(collected, ["0", "2"]);
}

#[test]
fn restarts_obey_the_limits_and_give_way() {
    let xs = variables(16);
    let pairs = xs.iter().enumerate().flat_map(|(at, x)| xs[..at].iter().map(move |y| fd!(x != y)));
    let hopeless = Goal::all([fd!(xs in 0..15), Goal::all(pairs), all!(fd::label(xs))]);
    let alone = hopeless.clone();
    assert_eq!(failure(run!(|_| rust!(alone)).max_steps(50_000)), ErrorKind::StepLimit);
    let late = run!(1, |n| conde!(rust!(hopeless), {
        fd!(n in 0..9999);
        fd::label([n]);
        n == 5000
    }));
    assert_eq!(shown(late), ["5000"]);
}

#[test]
fn an_early_choice_that_leads_nowhere_is_given_up() {
    let rows = queens(150).max_steps(1_000_000).first().unwrap().unwrap();
    assert!((0..150).all(|i| (0..i).all(|j| rows[i] != rows[j] && rows[i].abs_diff(rows[j]) != i - j)));
}

#[test]
fn a_roster_may_be_listed_by_person() {
    let by_person = Vec::from_iter((0..6).map(|_| variables(20)));
    let by_shift = Vec::from_iter((0..20).map(|at| Vec::from_iter(by_person.iter().map(|row| row[at].clone()))));
    let query = run!(|grid: Vec<Vec<u8>>| {
        grid == by_person;
        fd!(grid in 0..=1);
        everyg!(by_shift, |people| fresh!(|n| {
            fd::sum(people, n);
            fd!(n >= 1)
        }));
        everyg!(by_person, |shifts| fresh!(|n| {
            fd::sum(shifts, n);
            fd!(n <= 4)
        }));
    });
    let grid = query.max_steps(200_000).first().unwrap().unwrap();
    assert!(
        grid.iter().all(|row| row.iter().sum::<u8>() <= 4) && (0..20).all(|at| grid.iter().any(|row| row[at] == 1))
    );
}

/// The least time for tasks on one resource: some order of them, each as early as it fits, is the best.
fn shortest(lengths: &[i64], needs: &[i64], capacity: i64, placed: &mut Vec<(usize, i64)>) -> i64 {
    let ends = Vec::from_iter(placed.iter().map(|&(task, start)| start + lengths[task]));
    let left = Vec::from_iter((0..lengths.len()).filter(|task| placed.iter().all(|own| own.0 != *task)));
    let totals = left.into_iter().map(|task| {
        let fits_at = |&start: &i64| {
            let column = |pick: &dyn Fn((usize, i64)) -> i64| {
                Vec::from_iter(placed.iter().copied().chain([(task, start)]).map(pick))
            };
            fits(&column(&|own| own.1), &column(&|own| lengths[own.0]), &column(&|own| needs[own.0]), capacity)
        };
        let start = ends.iter().copied().chain([0]).filter(fits_at).min().unwrap();
        placed.push((task, start));
        let total = shortest(lengths, needs, capacity, placed);
        placed.pop();
        total
    });
    totals.min().or(ends.iter().copied().max()).unwrap()
}

#[test]
fn the_shortest_schedule_is_found_in_any_unit_of_time() {
    for mut rng in (0..5).map(Rng::with_seed) {
        let (lengths, needs) = ([(); 6].map(|()| rng.i64(1..=9)), [(); 6].map(|()| rng.i64(2..=7)));
        for unit in [1, 60, 1_000_000_000] {
            // No common divisor is left.
            let (starts, lengths) = (variables(6), lengths.map(|length| length * unit + length % 2));
            let ends = Goal::all((0..6).map(|at| fd!({ starts[at] } in 0..100 * unit)));
            let finish = Term::var();
            let done = Goal::all((0..6).map(|at| fd!({ starts[at] } + { lengths[at] } <= finish)));
            let query = run!(|end: i64| {
                end == finish;
                rust!(ends);
                rust!(done);
                fd::cumulative(starts, lengths, needs, 10);
                fd::minimize(end, starts);
            });
            assert_eq!(query.max_steps(300_000).to_vec().unwrap(), [shortest(&lengths, &needs, 10, &mut Vec::new())]);
        }
    }
}

#[test]
fn tasks_that_must_overlap_are_refuted_in_any_unit_of_time() {
    for unit in [10_i64, 1_000_000_000] {
        let query = run!(|a, b| {
            fd!([a, b] in 0..10 * unit && a < b + unit && b < a + unit);
            conde!(fd::disjoint([a, b], [unit, unit]), fd::cumulative([a, b], [unit, unit], [2, 2], 3))
        });
        assert_eq!(shown(query.max_steps(50_000)), NONE);
    }
}

/// Of the hours from 0 to 11, that from 4 to 5 is taken, so the longest gap is the six after it.
#[test]
fn the_longest_task_is_found_in_any_unit_of_time() {
    for hour in [10_i64, 1_000_000_000] {
        let query = run!(|length: i64| fresh!(|start| {
            fd!([start, length] in 0..=11 * hour && start + length <= 11 * hour);
            fd::disjoint([start, { 4 * hour }], [length, hour]);
            fd::maximize(length, [start]);
        }));
        assert_eq!(query.max_steps(50_000).to_vec().unwrap(), [6 * hour]);
    }
}

#[test]
fn the_best_knapsack_agrees_with_dynamic_programming() {
    for mut rng in (0..4).map(Rng::with_seed) {
        let weights = [(); 18].map(|()| rng.usize(10..100));
        let (values, room, xs) = (weights.map(|weight| weight + rng.usize(..9)), 400, variables(18));
        let mut best = vec![0; room + 1];
        for (weight, value) in weights.into_iter().zip(values) {
            (weight..=room).rev().for_each(|used| best[used] = best[used].max(best[used - weight] + value));
        }
        let query = run!(|worth: usize| fresh!(|load| {
            fd!(xs in 0..=1 && load <= room);
            fd::dot(weights, xs, load);
            fd::dot(values, xs, worth);
            fd::maximize(worth, xs);
        }));
        assert_eq!(query.to_vec().unwrap(), [best[room]]);
    }
}

/// Lawrence's job shop `la01`: the steps of each job, as (machine, length).
const LA01: [[(usize, i64); 5]; 10] = [
    [(1, 21), (0, 53), (4, 95), (3, 55), (2, 34)],
    [(0, 21), (3, 52), (4, 16), (2, 26), (1, 71)],
    [(3, 39), (4, 98), (1, 42), (2, 31), (0, 12)],
    [(1, 77), (0, 55), (4, 79), (2, 66), (3, 77)],
    [(0, 83), (3, 34), (2, 64), (1, 19), (4, 37)],
    [(1, 54), (2, 43), (4, 79), (0, 92), (3, 62)],
    [(3, 69), (4, 77), (1, 87), (2, 87), (0, 93)],
    [(2, 38), (0, 60), (1, 41), (3, 24), (4, 83)],
    [(3, 17), (1, 49), (4, 25), (0, 44), (2, 98)],
    [(4, 77), (3, 79), (2, 43), (1, 75), (0, 96)],
];

#[test]
fn a_job_shop_is_proved_however_its_machines_are_written() {
    let (tasks, starts, finish) = (LA01.as_flattened(), variables(50), Term::var());
    let ends_by = |at: usize, time: &Term| fd!({ starts[at] } + { tasks[at].1 } <= time);
    let jobs = Goal::all((0..50).map(|at| ends_by(at, if at % 5 == 4 { &finish } else { &starts[at + 1] })));
    let by_machine = Goal::all((0..5).map(|machine| {
        let own = (0..50).filter(|&at| tasks[at].0 == machine);
        let (starts, lengths): (Vec<Term>, Vec<i64>) = own.map(|at| (starts[at].clone(), tasks[at].1)).unzip();
        all!(fd::disjoint(starts, lengths))
    }));
    let pairs = (0..50).flat_map(|i| (0..i).map(move |j| (i, j))).filter(|&(i, j)| tasks[i].0 == tasks[j].0);
    let rivals = pairs.map(|(i, j)| (&starts[i], tasks[i].1, &starts[j], tasks[j].1));
    let in_pairs = Goal::all(rivals.clone().map(|(a, p, b, q)| fd!(a + p <= b || b + q <= a)));
    let orders = variables(225);
    let by_order = Goal::all(
        (rivals.zip(&orders))
            .map(|((a, p, b, q), order)| fd!(order in 0..=1 && (order == 0 && a + p <= b || order == 1 && b + q <= a))),
    );
    for (machines, first) in [(by_machine, vec![]), (in_pairs, vec![]), (by_order, orders)] {
        let rules = Goal::all([jobs.clone(), machines]);
        let query = run!(|end: i64| {
            end == finish;
            fd!([end, starts] in 0..=3000);
            rust!(rules);
            fd::minimize(end, [first, starts]);
        });
        assert_eq!(query.max_steps(2_000_000).to_vec().unwrap(), [666]);
    }
}
