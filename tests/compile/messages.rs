//! The messages for the programs in `mistakes/`, each beside its `.stderr` snapshot.
//!
//! To take new snapshots, set `TOOLCHAIN`, run `TRYBUILD=overwrite cargo test -p kanren-tests --test compile messages`,
//! and read them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The compiler that the snapshots are for. Another words its own part of them differently.
const TOOLCHAIN: &str = "rustc 1.95.";
/// Shorter phrases, such as "expected", are anyone's.
const SHORTEST_PHRASE: usize = 12;

#[test]
fn each_mistake_draws_its_message() {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    if Command::new(rustc).arg("--version").output().unwrap().stdout.starts_with(TOOLCHAIN.as_bytes()) {
        trybuild::TestCases::new().compile_fail("compile/mistakes/*.rs");
    }
    // On every compiler, so that it cannot decay unseen.
    each_mistake_is_refused_on_its_line_in_our_words();
}

fn each_mistake_is_refused_on_its_line_in_our_words() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let sources = ["kanren-core/src", "kanren-macros/src"].iter().flat_map(|folder| files(&root.join(folder)));
    let library: String = sources.map(|file| fs::read_to_string(file).unwrap()).collect();
    let mut programs = files(&root.join("tests/compile/mistakes"));
    programs.retain(|file| file.extension().unwrap() == "rs");
    let said = complaints(root, &programs);

    for program in programs {
        let (snapshot, mut phrases) = (fs::read_to_string(program.with_extension("stderr")).unwrap(), 0);
        for (headline, place) in snapshot.lines().zip(snapshot.lines().skip(1)) {
            let Some((_, message)) = headline.split_once(": ").filter(|_| headline.starts_with("error")) else {
                continue;
            };
            let (line, _column) = place.split_once("mistakes/").unwrap().1.rsplit_once(':').unwrap();
            let prose = message.split('`').step_by(2);
            let ours: Vec<&str> = prose.filter(|it| it.len() >= SHORTEST_PHRASE && library.contains(it)).collect();
            let there: Vec<&str> = said.lines().filter(|it| it.contains(&format!("{line}:"))).collect();
            let is_said = |it: &&str| it.contains(": error") && ours.iter().all(|phrase| it.contains(phrase));
            assert!(there.iter().any(is_said), "{line} should draw an error with {ours:?}, but draws {there:#?}");
            phrases += ours.len();
        }
        assert!(phrases > 0, "the snapshot of {} has none of our words", program.display());
    }
}

fn files(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.into()];
    }
    fs::read_dir(path).unwrap().flat_map(|entry| files(&entry.unwrap().path())).collect()
}

/// What the compiler says of `programs`, one message to a line.
fn complaints(root: &Path, programs: &[PathBuf]) -> String {
    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("mistakes");
    let quoted = |path: &Path| serde_json::to_string(path).unwrap();
    let binary = |program: &PathBuf| {
        format!("[[bin]]\nname = {}\npath = {}\n", quoted(program.file_stem().unwrap().as_ref()), quoted(program))
    };
    let manifest = format!(
        "[package]\nname = \"mistakes\"\nedition = \"2024\"\n[workspace]\n\
         [dependencies]\nkanren-core = {{ path = {}, default-features = false }}\n{}",
        quoted(&root.join("kanren-core")),
        programs.iter().map(binary).collect::<String>()
    );
    fs::create_dir_all(&package).unwrap();
    fs::write(package.join("Cargo.toml"), manifest).unwrap();
    fs::copy(root.join("Cargo.lock"), package.join("Cargo.lock")).unwrap();
    let arguments = ["check", "--offline", "--keep-going", "--color=never", "--message-format=short"];
    let output = Command::new(env!("CARGO")).current_dir(package).args(arguments).output().unwrap();
    String::from_utf8(output.stderr).unwrap()
}
