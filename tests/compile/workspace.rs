//! The packages of the workspace.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn cargo(arguments: &str) -> String {
    let output = Command::new(env!("CARGO")).current_dir(root()).args(arguments.split(' ')).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn an_example_needs_at_most_twenty_crates() {
    let tree = cargo("tree --prefix none --no-dedupe");
    let crates: BTreeSet<&str> = tree.lines().filter(|line| !line.is_empty()).collect();
    assert!(crates.iter().any(|name| name.starts_with("kanren-examples ")), "{crates:#?}");
    assert!(crates.len() <= 20, "{crates:#?}");
}

/// Cargo does not look for targets beside a manifest, so it would pass over one that is not listed.
#[test]
fn every_example_test_and_benchmark_is_listed() {
    let metadata: Value = serde_json::from_str(&cargo("metadata --no-deps --format-version 1")).unwrap();
    let targets = metadata["packages"].as_array().unwrap().iter().flat_map(|it| it["targets"].as_array().unwrap());
    let listed: BTreeSet<PathBuf> = targets.map(|target| target["src_path"].as_str().unwrap().into()).collect();
    for entry in ["benches", "examples", "tests"].iter().flat_map(|folder| fs::read_dir(root().join(folder)).unwrap()) {
        let path = entry.unwrap().path();
        let main =
            if path.extension().is_some_and(|extension| extension == "rs") { path } else { path.join("main.rs") };
        assert!(!main.exists() || listed.contains(&main), "add {} to its folder's Cargo.toml", main.display());
    }
}

/// `cargo mutants` says nothing of a pattern that matches no file.
#[test]
fn every_file_to_be_mutated_exists() {
    let settings: String = fs::read_to_string(root().join(".cargo/mutants.toml")).unwrap();
    let patterns: Vec<&str> =
        settings.split('"').filter(|text| Path::new(text).extension() == Some("rs".as_ref())).collect();
    assert!(!patterns.is_empty(), "{settings}");
    for pattern in patterns {
        let parts: Vec<&str> = pattern.split(['{', '}']).collect();
        let [folder, names, extension] = parts[..] else { panic!("write {pattern} as `folder/{{a,b}}.rs`") };
        for file in names.split(',').map(|name| format!("{folder}{name}{extension}")) {
            assert!(root().join(&file).is_file(), ".cargo/mutants.toml names {file}, which does not exist");
        }
    }
}
