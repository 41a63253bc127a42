//! Runs each example as a user would, and checks what it prints.

mod access_policy;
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

use std::process::{Command, Output};

/// Runs an example to its end, whether or not it succeeds.
///
/// Going through Cargo means that the example is up to date even when only this target was built.
fn run(example: &str, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO"))
        .current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/.."))
        .args(["run", "--quiet", "--profile", "test", "--example", example, "--"])
        .args(arguments)
        .output()
        .expect("cargo starts")
}

/// What an example prints. It must succeed.
fn output(example: &str, arguments: &[&str]) -> String {
    let output = run(example, arguments);
    assert!(output.status.success(), "{example} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).expect("examples print UTF-8")
}
