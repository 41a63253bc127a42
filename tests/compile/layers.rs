//! The engine's imports go one way.

use std::fs;
use std::path::Path;

/// Each uses only those before it.
const LAYERS: [&str; 14] = [
    "term",
    "convert",
    "machine",
    "search",
    "fd",
    "constraints",
    "facts",
    "tabling",
    "interpret",
    "query",
    "explain",
    "library",
    "stored",
    "binary",
];

/// The lines of code under `path`, without comments.
fn code(path: &Path) -> Vec<String> {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().flat_map(|entry| code(&entry.unwrap().path())).collect();
    }
    fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim().starts_with("//")).map(Into::into).collect()
}

#[test]
fn no_layer_uses_a_later_one() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kanren-core/src");
    for folder in fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        let own = LAYERS.iter().position(|layer| folder.ends_with(layer)).expect("every folder is a layer");
        for line in code(&folder) {
            let uses = |layer: &&str| {
                line.contains(&format!("crate::{layer}::")) || line.ends_with(&format!("crate::{layer};"))
            };
            assert_eq!(LAYERS[own + 1..].iter().copied().find(uses), None, "in `{}`: {line}", LAYERS[own]);
        }
    }
}
