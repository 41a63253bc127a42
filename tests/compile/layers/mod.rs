//! The engine's imports go one way.

mod imports;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use imports::Imports;

/// Each uses only those before it.
const LAYERS: [&str; 15] = [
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
    "order",
    "stored",
    "binary",
];

/// Files that gather names from every layer, so that to use one is to use them all.
const GATHERING: [&str; 2] = ["prelude", "__private"];

/// The folders whose files, too, can be put in an order in which each uses only those before it.
const WITHOUT_CYCLES: &[&str] =
    &["fd", "explain", "explain/report", "explain/watch", "explain/trials", "library", "order"];

fn engine() -> Imports {
    fn read(root: &Path, path: &Path) -> Vec<(String, String)> {
        if path.is_dir() {
            return fs::read_dir(path).unwrap().flat_map(|entry| read(root, &entry.unwrap().path())).collect();
        }
        let name = path.strip_prefix(root).unwrap().to_str().unwrap().replace('\\', "/");
        vec![(name.replace("support/", "__private/"), fs::read_to_string(path).unwrap())]
    }
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../kanren-core/src");
    for folder in fs::read_dir(&source).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()) {
        assert!(
            LAYERS.iter().chain(&["support"]).any(|layer| folder.ends_with(layer)),
            "{} is no layer",
            folder.display()
        );
    }
    Imports::of(&read(&source, &source))
}

fn upward(imports: &Imports) -> Vec<String> {
    let height = |module: &[String]| {
        LAYERS.iter().chain(&GATHERING).position(|layer| Some(*layer) == module.first().map(|it| &**it))
    };
    let edges = imports.edges().into_iter();
    let upward =
        edges.filter(|(from, to)| height(from).is_some_and(|own| own < LAYERS.len() && Some(own) < height(to)));
    upward.map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::"))).collect()
}

/// The uses among the files of the folder `layer` that lie on a cycle or between two. A subfolder counts as one file.
fn cyclic(imports: &Imports, layer: &str) -> Vec<String> {
    let folder: Vec<String> = layer.split('/').map(str::to_owned).collect();
    let file = |module: Vec<String>| Some(module.strip_prefix(&folder[..])?.first().map_or("mod", |it| it).to_owned());
    let edges = imports.edges().into_iter().filter_map(|(from, to)| file(from).zip(file(to)));
    let mut edges: BTreeSet<(String, String)> = edges.filter(|(from, to)| from != to).collect();
    assert!(!edges.is_empty(), "no file of `{layer}` uses another");
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| before.iter().any(|it| it.1 == *from) && before.iter().any(|it| it.0 == *to));
        if edges == before {
            return edges.iter().map(|(from, to)| format!("{from} uses {to}")).collect();
        }
    }
}

#[test]
fn no_layer_uses_a_later_one() {
    let upward = upward(&engine());
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn the_files_of_an_ordered_layer_form_no_cycle() {
    let engine = engine();
    for layer in WITHOUT_CYCLES {
        let cyclic = cyclic(&engine, layer);
        assert!(cyclic.is_empty(), "in `{layer}`: {cyclic:#?}");
    }
}

fn with_heap(source: &str) -> Imports {
    Imports::of(&[
        ("lib.rs", "pub use search::Goal; pub use term::Term;"),
        ("term/mod.rs", ""),
        ("machine/mod.rs", ""),
        ("machine/heap.rs", source),
        ("search/mod.rs", "pub struct Goal;"),
    ])
}

#[test]
fn a_use_of_a_later_layer_is_found_however_it_is_written() {
    for source in [
        "use crate::search;",
        "use crate::search::*;",
        "use crate::{term::Term, search::{self as later}};",
        "use crate::{\nterm::Term,\nsearch::Goal,\n};",
        "use {std::fmt, crate::search::Goal};",
        "use super::super::search::Goal;",
        "use crate::Goal;",
        "use crate as root; struct S(root::Goal);",
        "struct S { goals: Vec<crate::search::Goal> }",
        "fn f() { Vec::<kanren_core::Goal>::new(); }",
        "fn f() { vec![crate :: search :: Goal]; }",
        "mod inner { use super::super::super::search::Goal; }",
    ] {
        assert_eq!(upward(&with_heap(source)), ["machine::heap uses search"], "{source}");
    }
    for source in
        ["use crate::{Term, term};", "/// [`crate::search`]\nfn f() {}", "mod inner { use super::super::search; }"]
    {
        assert_eq!(upward(&with_heap(source)), [""; 0], "{source}");
    }
}

#[test]
fn a_cycle_is_found_through_what_a_folder_exports() {
    let with_last = |source| {
        let files = [
            ("lib.rs", ""),
            ("fd/mod.rs", "pub use first::First as Exported;"),
            ("fd/first.rs", "use super::second::Second;"),
            ("fd/second.rs", "fn f() { crate::fd::last::f() }"),
            ("fd/last.rs", source),
        ];
        cyclic(&Imports::of(&files), "fd")
    };
    assert_eq!(with_last(""), [""; 0]);
    assert_eq!(with_last("use super::Exported;"), ["first uses second", "last uses first", "second uses last"]);
}
