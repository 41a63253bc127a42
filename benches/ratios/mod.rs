//! Timing a piece of work beside another.

use std::time::{Duration, Instant};

pub const ROUNDS: usize = 5;

pub fn best(work: impl Fn()) -> Duration {
    (0..ROUNDS).map(|_| timed(&work)).min().unwrap()
}

// A profiler can count each round by this name.
#[inline(never)]
pub fn timed(work: &dyn Fn()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

pub fn report(what: &str, ours: Duration, other: &str, theirs: Duration) {
    let ratio = ours.as_secs_f64() / theirs.as_secs_f64();
    println!(
        "{what:44}{ours:>10.2?}   {other:22}{theirs:>10.2?}   {ratio:5.2}x the time, {:5.2}x the speed",
        1.0 / ratio
    );
}
