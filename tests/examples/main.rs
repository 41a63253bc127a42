//! Runs each example as a user would, and checks what it prints.

mod access_policy;
mod both_ways;
mod dependencies;
mod einstein;
mod expressions;
mod logic_grid;
mod quines;
mod schedule;
mod sudoku;
mod synthesis;
mod three_houses;
mod type_inference;
mod why_empty;

use std::io::Write;
use std::process::{Command, Output, Stdio};

/// Runs an example to its end, whether or not it succeeds.
///
/// Going through Cargo means that the example is up to date even when only this target was built.
fn run(example: &str, arguments: &[&str]) -> Output {
    run_with_input(example, arguments, "")
}

fn run_with_input(example: &str, arguments: &[&str], input: &str) -> Output {
    let mut child = Command::new(env!("CARGO"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .args(["run", "--quiet", "--profile", "test", "--example", example, "--"])
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .expect("cargo starts");
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    child.wait_with_output().unwrap()
}

/// What an example prints. It must succeed.
fn output(example: &str, arguments: &[&str]) -> String {
    let output = run(example, arguments);
    assert!(output.status.success(), "{example} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("examples print UTF-8")
}
