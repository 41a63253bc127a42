/// Each job of `ft06`: its machines in order, and how long it takes on each.
const JOBS: [([usize; 6], [usize; 6]); 6] = [
    ([2, 0, 1, 3, 5, 4], [1, 3, 6, 7, 3, 6]),
    ([1, 2, 4, 5, 0, 3], [8, 5, 10, 10, 10, 4]),
    ([2, 3, 5, 0, 1, 4], [5, 4, 8, 9, 1, 7]),
    ([1, 0, 2, 3, 4, 5], [5, 5, 5, 3, 8, 9]),
    ([2, 1, 4, 5, 0, 3], [9, 3, 5, 4, 3, 1]),
    ([1, 3, 5, 0, 4, 2], [3, 3, 9, 10, 4, 1]),
];

/// With four workers the least is 56, as Gecode proves. With more it is 55.
#[test]
fn draws_a_valid_schedule_of_the_known_least_length() {
    let printed = crate::output("schedule", &[]);
    assert!(printed.starts_with("All jobs are done at time 56.\n"), "{printed}");
    let rows = printed.lines().filter(|line| line.starts_with("machine"));
    let chart: Vec<&str> = rows.filter_map(|line| line.split(' ').next_back()).collect();
    assert_eq!(Vec::from_iter(chart.iter().map(|row| row.len())), [56; 6]);
    assert!((0..56).all(|time| chart.iter().filter(|row| row.as_bytes()[time] != b'.').count() <= 4), "{printed}");
    for (job, (machines, durations)) in ('A'..).zip(JOBS) {
        let mut free_from = 0;
        for (machine, duration) in machines.into_iter().zip(durations) {
            let start = chart[machine].find(&job.to_string().repeat(duration)).expect(&printed);
            assert!(start >= free_from && chart[machine].matches(job).count() == duration, "job {job} in\n{printed}");
            free_from = start + duration;
        }
    }
}
