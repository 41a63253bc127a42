//! The messages for the programs in `mistakes/`, each beside its `.stderr` snapshot.
//!
//! To take new snapshots, set `TOOLCHAIN`, run `TRYBUILD=overwrite cargo test -p kanren-tests --test compile messages`, and read them.

use std::io::Write;
use std::process::Command;

/// The compiler that the snapshots are for. Another words its own part of them differently.
const TOOLCHAIN: &str = "rustc 1.95.";

#[test]
fn each_mistake_draws_its_message() {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let version = String::from_utf8(Command::new(rustc).arg("--version").output().unwrap().stdout).unwrap();
    if version.starts_with(TOOLCHAIN) {
        trybuild::TestCases::new().compile_fail("compile/mistakes/*.rs");
    } else {
        // The test harness would swallow `eprintln!`.
        let notice = format!("skipping the message snapshots: they are for {TOOLCHAIN}x, and this is {version}");
        std::io::stderr().write_all(notice.as_bytes()).unwrap();
    }
}
