//! Writes random programs as Rust source, so that the reference tests can run them through the real macros.
//!
//! `KANREN_COMPILED_SEEDS=100..300 cargo test -p kanren-reference` tries other programs.

mod generate;
mod generate_computing;
mod program;
mod seeds;
mod source;

#[path = "../mixed"]
#[allow(dead_code, reason = "the facts and the ranges are for the tests")]
mod mixed {
    pub mod generate;
    pub mod program;
    pub mod seeded;
    pub mod source;
}

// The types of mixed programs derive `Logic`, which is not needed here, and would have this script wait for the engine.
extern crate self as kanren_core;
use std::hash::Hash as Logic;

use std::ops::Range;
use std::path::PathBuf;
use std::{env, fs, io};

const SEEDS: &str = "KANREN_COMPILED_SEEDS";

fn main() -> io::Result<()> {
    // Cargo reruns a build script whose own source changed, so nothing else needs watching.
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let relational = |seed| source::source(&generate::program(seed, generate::Style::Compiled));
    write("programs.rs", 0..48, relational)?;
    // Two orders of each program.
    let pure = |seed| source::source(&generate::pure_program(seed / 2, generate::Style::Compiled, seed));
    write("pure.rs", 0..24, pure)?;
    let mixed = |seed| mixed::source::source(&mixed::generate::program(&mixed::seeded::choices(seed)));
    write("mixed.rs", 0..16, mixed)?;
    write("computing.rs", 0..12, generate_computing::source)
}

/// Writes a module for each seed, and a table of their queries.
fn write(file: &str, usual_seeds: Range<u64>, source: fn(u64) -> String) -> io::Result<()> {
    let (mut modules, mut table) = (String::new(), String::new());
    for seed in seeds::seeds(SEEDS, usual_seeds) {
        modules += &format!("mod seed{seed} {{\nuse super::*;\n{}}}\n", source(seed));
        table += &format!("({seed}, seed{seed}::query), ");
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(folder.join(file), format!("{modules}pub const PROGRAMS: &[(u64, Start)] = &[{table}];\n"))
}
