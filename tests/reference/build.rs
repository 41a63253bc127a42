//! Writes random programs as Rust source, so that the reference tests can run them through the real macros.
//!
//! `KANREN_COMPILED_SEEDS=100..300 cargo test -p kanren-reference` tries other programs.

mod generate;
mod program;
mod seeds;
mod source;

use std::path::PathBuf;
use std::{env, fs, io};

const SEEDS: &str = "KANREN_COMPILED_SEEDS";

fn main() -> io::Result<()> {
    // Cargo reruns a build script whose own source changed, so nothing else needs watching.
    println!("cargo::rerun-if-env-changed={SEEDS}");
    let (mut modules, mut table) = (String::new(), String::new());
    for seed in seeds::seeds(SEEDS, 0..48) {
        let source = source::source(&generate::program(seed, generate::Style::Compiled));
        modules += &format!("mod seed{seed} {{\nuse super::*;\n{source}}}\n");
        table += &format!("({seed}, seed{seed}::query), ");
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR"));
    fs::write(folder.join("programs.rs"), format!("{modules}pub const PROGRAMS: &[(u64, Start)] = &[{table}];\n"))
}
