//! A job shop: each job visits the machines in its own order, and a machine does one job at a time. A running machine
//! needs a worker, and those are too few. Finds the schedule that finishes first, and draws it.

use kanren_core::Error;
use kanren_core::prelude::*;

const MACHINES: usize = 6;
const WORKERS: usize = 4;

/// The steps of each job, as (machine, duration). This is Fisher and Thompson's problem `ft06`.
const JOBS: [[(usize, usize); MACHINES]; 6] = [
    [(2, 1), (0, 3), (1, 6), (3, 7), (5, 3), (4, 6)],
    [(1, 8), (2, 5), (4, 10), (5, 10), (0, 10), (3, 4)],
    [(2, 5), (3, 4), (5, 8), (0, 9), (1, 1), (4, 7)],
    [(1, 5), (0, 5), (2, 5), (3, 3), (4, 8), (5, 9)],
    [(2, 9), (1, 3), (4, 5), (5, 4), (0, 3), (3, 1)],
    [(1, 3), (3, 3), (5, 9), (0, 10), (4, 4), (2, 1)],
];

struct Task {
    job: char,
    machine: usize,
    duration: usize,
    start: Term,
}

/// The finish time, and when each task starts.
fn best_schedule(tasks: &[Task]) -> Query<(usize, Vec<usize>)> {
    let (finish, mut rules) = (Term::var(), Vec::new());
    for (at, task) in tasks.iter().enumerate() {
        let next = tasks.get(at + 1).filter(|next| next.job == task.job).map_or(&finish, |next| &next.start);
        rules.push(fd!({ task.start } + { task.duration } <= next));
    }
    for machine in 0..MACHINES {
        let (times, durations) = columns(tasks.iter().filter(|task| task.machine == machine));
        rules.push(all!(fd::disjoint(times, durations)));
    }
    let (times, durations) = columns(tasks.iter());
    let (rules, horizon) = (Goal::all(rules), durations.iter().sum::<usize>());
    let one_each = vec![1; tasks.len()];
    run!(|end: usize, starts: Vec<usize>| {
        (end, starts) == (finish, times);
        fd!([end, starts] in 0..=horizon);
        rust!(rules);
        fd::cumulative(starts, durations, one_each, WORKERS);
        fd::minimize(end, starts);
    })
}

/// The starts and the durations of some tasks.
fn columns<'a>(tasks: impl Iterator<Item = &'a Task>) -> (Vec<Term>, Vec<usize>) {
    tasks.map(|task| (task.start.clone(), task.duration)).unzip()
}

fn main() -> Result<(), Error> {
    let steps = ('A'..).zip(JOBS).flat_map(|(job, steps)| steps.map(|step| (job, step)));
    let tasks: Vec<Task> =
        steps.map(|(job, (machine, duration))| Task { job, machine, duration, start: Term::var() }).collect();
    let (end, starts) = best_schedule(&tasks).first()?.expect("the jobs can always run one after another");

    let mut chart = vec![vec!['.'; end]; MACHINES];
    for (task, start) in tasks.iter().zip(starts) {
        chart[task.machine][start..start + task.duration].fill(task.job);
    }
    println!("All jobs are done at time {end}.\n");
    let scale: String = (0..end).step_by(10).map(|time| format!("{time:<10}")).collect();
    println!("time       {}", scale.trim_end());
    for (machine, row) in chart.iter().enumerate() {
        println!("machine {machine}  {}", String::from_iter(row));
    }
    Ok(())
}
