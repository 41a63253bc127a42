//! Running another system, which prints a line for each round: the workload, a digest of its answers, and the seconds.

use std::process::Command;
use std::time::Duration;

use crate::ratios::report;

/// How many answers there are, and a sum over them.
pub type Digest = (usize, u64);

/// What `peer` prints, which is nothing if it does not run.
pub fn output(peer: &mut Command) -> String {
    let output = peer.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/peers")).output();
    output.map(|output| String::from_utf8(output.stdout).unwrap()).unwrap_or_default()
}

pub fn rust_peer(name: &str, arguments: &[&str]) -> String {
    let run: [&str; 7] = ["run", "--release", "--locked", "--target-dir", "target", "--bin", name];
    output(Command::new(env!("CARGO")).args(run).args(arguments))
}

pub fn compare(workload: &str, ours: Duration, (count, sum): Digest, peer: &str, output: &str) {
    let times = output.lines().filter_map(|line| line.strip_prefix(workload)).map(|line| {
        let seconds: &str = line.strip_prefix(&format!(" {count} {sum} ")).expect("the peer has the same answers");
        Duration::from_secs_f64(seconds.parse().unwrap())
    });
    match times.min() {
        Some(theirs) => report(workload, ours, peer, theirs),
        None => println!("{workload:44}{ours:>10.2?}   {peer} did not run"),
    }
}
