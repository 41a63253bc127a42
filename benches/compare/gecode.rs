//! Gecode's side of the constraint models. The worker flattens a model of `peers/minizinc` once, and starts `fzn-gecode` for
//! each run.

use crate::job::Job;
use crate::problems::{DAYS, LAWRENCE, PEOPLE, STAFFING, TOWNS, distances};
use std::path::Path;
use std::process::Command;

pub fn prepare(name: &str) -> Option<Job> {
    let data: String = match name {
        "shop" => {
            let (machines, durations): (Vec<i64>, Vec<i64>) = LAWRENCE.into_iter().flatten().unzip();
            format!("steps = {}; machine = {machines:?}; duration = {durations:?}", LAWRENCE[0].len())
        }
        "tour" => format!("towns = {TOWNS}; distance = {:?}", distances().as_flattened()),
        "roster" => format!("people = {PEOPLE}; days = {DAYS}; staffing = {STAFFING:?}"),
        _ => return None,
    };
    let model: String = format!("{}/peers/minizinc/{name}.mzn", env!("CARGO_MANIFEST_DIR"));
    let flat = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.fzn"));
    let options = ["-c", "--solver", "gecode", "--no-output-ozn", "-D", &data, &model, "--fzn"];
    output(Command::new("minizinc").args(options).arg(&flat));
    // The harness stops only the worker, so Gecode needs the cap too.
    let limit: String = crate::worker::TIME_CAP.as_millis().to_string();
    let solve = move || answers(&output(Command::new("fzn-gecode").args(["-time", &limit]).arg(&flat)));
    Some(Job::new(solve, String::clone))
}

fn output(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The list in each line such as `answer = array1d(1..2, [4, 7]);`.
fn answers(printed: &str) -> Vec<String> {
    let list = |line: &str| Some(line.strip_prefix("answer = ")?.split_once(", ")?.1.strip_suffix(");")?.to_owned());
    printed.lines().filter_map(list).collect()
}
