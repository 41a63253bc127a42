//! Any program that mixes the engine's features gives the answers of brute force, under every search.

#![no_main]

#[path = "../../tests/mixed/check.rs"]
mod check;
#[path = "../../tests/mixed/compose.rs"]
mod compose;
#[path = "../../tests/mixed/generate.rs"]
mod generate;
#[path = "../../tests/mixed/oracle.rs"]
mod oracle;
#[path = "../../tests/mixed/program.rs"]
mod program;
#[path = "../../tests/support/mod.rs"]
mod support;

libfuzzer_sys::fuzz_target!(|choices: &[u8]| {
    let program = generate::program(choices);
    if let Err(fault) = check::check(&program) {
        panic!("{fault}\n{program:?}");
    }
});
