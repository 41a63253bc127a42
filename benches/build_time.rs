//! How long a user's crate takes to build: `cargo bench -p kanren-benches --bench build_time [-- FILTER...]`.
//!
//! Each program is generated into a crate outside the workspace, built, and then run, so that it checks
//! its own answer. Only the rebuilds after an edit are incremental.

use std::error::Error;
use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const PROFILES: [&str; 2] = ["dev", "release"];

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo test --all-targets` runs this too, without the flag.
    if !env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    let filters: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let mut programs = vec![
        ("one query", one_query()),
        ("200 relations of five clauses", relations(200)),
        ("400 relations of five clauses", relations(400)),
        ("200 typed relations that compute", typed_relations(200)),
        ("a 50-deep pattern", deep_pattern(50)),
        ("a 1,000-element literal", long_literal(1000)),
    ];
    let mut edited = vec![
        ("one edit to the first of 100 relations", relations(100), "main"),
        ("one edit to the first of 100 relations in a file of their own", relations(100), "rules"),
        ("one edit to the first of 100 relations in 10 modules", in_modules(100, 10), "main"),
    ];
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    programs.retain(|(name, _)| is_wanted(name));
    edited.retain(|(name, ..)| is_wanted(name));
    if programs.is_empty() && edited.is_empty() {
        return Err(format!("no program's name contains any of {filters:?}").into());
    }

    let package = Path::new(env!("CARGO_TARGET_TMPDIR")).join("build-time");
    create(&package)?;
    println!("| Program | Debug | Release |\n|---|--:|--:|");
    // This first build also leaves the dependencies ready for the rest.
    report(&package, "clean build, with dependencies", &one_query())?;
    programs.iter().try_for_each(|(name, source)| report(&package, name, source))?;
    edited.iter().try_for_each(|(name, source, module)| report_edit(&package, name, source, module))
}

fn create(package: &Path) -> Result<(), Box<dyn Error>> {
    if package.exists() {
        fs::remove_dir_all(package)?;
    }
    fs::create_dir_all(package.join("src"))?;
    let library = format!("{ROOT}/kanren-core");
    let manifest = format!(
        "[package]\nname = \"user\"\nedition = \"2024\"\n\n[workspace]\n\n\
         [dependencies]\nkanren-core = {{ path = {library:?} }}\n"
    );
    fs::write(package.join("Cargo.toml"), manifest)?;
    // The workspace's versions are already downloaded, so no network time is counted.
    fs::copy(Path::new(ROOT).join("Cargo.lock"), package.join("Cargo.lock"))?;
    Ok(())
}

fn report(package: &Path, name: &str, source: &str) -> Result<(), Box<dyn Error>> {
    let mut row = format!("| {name} |");
    for profile in PROFILES {
        write(package, "main", source)?;
        row += &format!(" {:.1} s |", build(package, profile, false)?);
    }
    println!("{row}");
    Ok(())
}

/// Cargo builds incrementally only in debug. The edit changes the length of the file, as most do. In the crate's root that
/// moves each later macro call, and rustc checks its output again; in another file it goes by line and column.
fn report_edit(package: &Path, name: &str, source: &str, module: &str) -> Result<(), Box<dyn Error>> {
    fs::write(package.join("src/main.rs"), format!("mod {module};\n\nuse {module}::main;\n"))?;
    write(package, module, source)?;
    build(package, "dev", true)?;
    write(package, module, &source.replacen(":pop", ":popped", 1))?;
    println!("| {name} | {:.1} s | |", build(package, "dev", true)?);
    Ok(())
}

fn write(package: &Path, module: &str, source: &str) -> std::io::Result<()> {
    fs::write(package.join(format!("src/{module}.rs")), format!("use kanren_core::prelude::*;\n\n{source}"))
}

/// Builds and runs the package, and gives the seconds that building took.
fn build(package: &Path, profile: &str, is_incremental: bool) -> Result<f64, Box<dyn Error>> {
    let cargo = |action: &str| -> Result<(), Box<dyn Error>> {
        let status = Command::new(env!("CARGO"))
            .args([action, "--quiet", "--offline", "--target-dir", "target", "--profile", profile])
            .env("CARGO_INCREMENTAL", if is_incremental { "1" } else { "0" })
            .current_dir(package)
            .status()?;
        if status.success() { Ok(()) } else { Err(format!("`cargo {action}` failed in {}", package.display()).into()) }
    };
    let start = Instant::now();
    cargo("build")?;
    let seconds: f64 = start.elapsed().as_secs_f64();
    cargo("run")?;
    Ok(seconds)
}

/// A `main` that expects `goal` to give `q` the one value `expected`.
fn main_expecting(goal: &str, expected: usize) -> String {
    format!("pub fn main() {{\n    assert_eq!(run!(|q: usize| {goal}).to_vec().unwrap(), [{expected}]);\n}}\n")
}

fn one_query() -> String {
    main_expecting("membero(q, [7])", 7)
}

fn relations(count: usize) -> String {
    (0..count).map(|at| relation(at, count)).collect::<String>() + &main_of_relations()
}

fn in_modules(count: usize, modules: usize) -> String {
    let module = |number: usize| {
        let own: String = (number..count).step_by(modules).map(|at| relation(at, count)).collect();
        format!("use part{number}::*;\nmod part{number} {{\nuse super::*;\n{own}}}\n")
    };
    (0..modules).map(module).collect::<String>() + &main_of_relations()
}

fn main_of_relations() -> String {
    main_expecting("step0([:skip, [:push, 9], [:pop, 9]], [], q)", 3)
}

/// One of a chain in which each relation calls the next, so that the compiler can discard none.
fn relation(i: usize, count: usize) -> String {
    let next = (i + 1) % count;
    format!(
        "defne! {{
    pub fn step{i}(list, state, out) {{
        ([], _, {i}),
        ([:skip, ..rest], _, _) => step{next}(rest, state, out),
        ([[:push, x], ..rest], _, _) => step{next}(rest, [x, ..state], out),
        ([[:pop, x], ..rest], [x, ..below], _) => {{ x != {i}; step{next}(rest, below, out) }},
        ([(left, right), ..], _, _) => fresh!(|mid| {{ step{i}(left, state, mid); step{next}(right, [mid], out) }}),
    }}
}}
"
    )
}

fn typed_relations(count: usize) -> String {
    let relation = |i: usize| {
        let next = (i + 1) % count;
        format!(
            "defne! {{
    fn step{i}(ops: Vec<Op>, state: i64, out: i64) {{
        ([], _, state),
        ([Op::Add(n), ..rest], _, _) => fresh!(|sum: i64| {{ fd!(sum == state + n + {i}); step{next}(rest, sum, out) }}),
        ([Op::Scale {{ by, limit }}, ..rest], _, _) => {{
            pred!(|state: i64, limit: i64| state < limit);
            project!(|state: i64, by: i64| step{next}(rest, {{ state * by }}, out));
        }},
        ([Op::Both(left, right), ..], _, _) => fresh!(|mid: i64| {{ step{i}([left], state, mid); step{next}([right], mid, out) }}),
        ([Op::Stop, ..], _, {i}) => fd!(state > {i}),
    }}
}}
"
        )
    };
    let op = "#[derive(Logic)]\nenum Op { Add(i64), Scale { by: i64, limit: i64 }, Both(Box<Op>, Box<Op>), Stop }\n";
    let main: String = main_expecting("step0([Op::Add(3), Op::Scale { by: 2, limit: 9 }], 1, q)", 8);
    op.to_owned() + &(0..count).map(relation).collect::<String>() + &main
}

fn deep_pattern(depth: usize) -> String {
    let pattern = format!("{}x{}", "[:in, ".repeat(depth), "]".repeat(depth));
    format!("defne! {{ fn nested(outer, x) {{ ({pattern}, _) }} }}\n")
        + &main_expecting("fresh!(|outer| { nested(outer, 7); nested(outer, q) })", 7)
}

/// The variable at the end keeps the list from being a constant.
fn long_literal(len: usize) -> String {
    let items: String = (1..len).map(|i| format!("{i}, ")).collect();
    format!("defrel! {{ fn long(list, last) {{ list == [{items}last] }} }}\n")
        + &main_expecting(&format!("long({{ Vec::from_iter(1..={len}_i64) }}, q)"), len)
}
