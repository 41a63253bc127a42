//! Finds the names that `use … as` gives, by reading the source files of the user's crate.
//!
//! The engine knows a variant by its declared name, so after `use Shape::Circle as Round`, the term `Round { r }` has a
//! name that the engine does not know. `tokens::case` asks [`may_be_alias`], and makes such a term a compile error. A
//! variant with named fields is neither a type nor a value, so generated code cannot ask for its real name.

use std::cell::RefCell;
use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::Ident;

use super::ast::spelling;

struct Alias {
    name: String,
    /// The only file where the name counts. `None` for an import from a type, as in `use Shape::Circle as Round`: that
    /// is surely a variant, and any other file may import the new name in turn.
    only_in: Option<PathBuf>,
}

thread_local! {
    /// Each folder or lone file that has been read, with its aliases, so that no later macro reads it again.
    static KNOWN: RefCell<Vec<(PathBuf, Vec<Alias>)>> = const { RefCell::new(Vec::new()) };
}

/// Whether `name` may be a variant that its crate has renamed. It is `false` if the source is not to be found.
pub fn may_be_alias(name: &Ident) -> bool {
    let file: Option<PathBuf> = proc_macro::is_available().then(|| name.span().unwrap().local_file()).flatten();
    let Some(file) = file.and_then(|file| file.canonicalize().ok()) else { return false };
    // Read the folder beside `Cargo.toml`, such as `src`. A generated file, in the build folder, is read alone.
    let is_top = |folder: &&Path| folder.with_file_name("Cargo.toml").exists() && !folder.join("CACHEDIR.TAG").exists();
    let (sources, name): (&Path, String) = (file.ancestors().find(is_top).unwrap_or(&file), spelling(name));
    KNOWN.with_borrow_mut(|known| {
        if known.iter().all(|(path, _)| path != sources) {
            known.push((sources.into(), aliases_under(sources)));
        }
        let is_meant = |alias: &Alias| alias.name == name && alias.only_in.as_ref().is_none_or(|own| *own == file);
        known.iter().any(|(path, aliases)| path == sources && aliases.iter().any(is_meant))
    })
}

fn aliases_under(path: &Path) -> Vec<Alias> {
    let (mut aliases, mut pending): (Vec<Alias>, Vec<PathBuf>) = (Vec::new(), vec![path.into()]);
    while let Some(path) = pending.pop() {
        if path.extension().is_some_and(|extension| extension == "rs") {
            aliases.append(&mut aliases_in(&fs::read_to_string(&path).unwrap_or_default(), &path));
        } else if let Ok(entries) = fs::read_dir(&path)
            && !path.is_symlink()
        {
            pending.extend(entries.filter_map(|entry| Some(entry.ok()?.path())));
        }
    }
    aliases
}

/// Searches the text of a file, and does not parse it: each `use` outside a line comment is read up to its `;`.
fn aliases_in(source: &str, file: &Path) -> Vec<Alias> {
    let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let mut aliases: Vec<Alias> = Vec::new();
    for (at, _) in source.match_indices("use") {
        let (before, after): (&str, &str) = (&source[..at], &source[at + "use".len()..]);
        let is_keyword: bool = !before.ends_with(is_in_word) && !after.starts_with(is_in_word);
        if !is_keyword || before.rsplit('\n').next().is_some_and(|line| line.trim_start().starts_with("//")) {
            continue;
        }
        let mut import: String = String::new();
        for line in after.lines() {
            let code: &str = line.split("//").next().unwrap_or(line);
            import += code.split(';').next().unwrap_or(code);
            import.push(' ');
            if code.contains(';') {
                break;
            }
        }
        let import: String = import.replace("r#", "").replace("::", " :: ");
        let words: Vec<&str> = import.split([' ', '\t', ',', '{', '}']).filter(|word| !word.is_empty()).collect();
        let is_from_type: bool =
            words.windows(2).any(|pair| matches!(pair, [owner, "::"] if owner.starts_with(char::is_uppercase)));
        for window in words.windows(3) {
            if let &[old, "as", new] = window
                && old != new
            {
                aliases.push(Alias { name: new.into(), only_in: (!is_from_type).then(|| file.into()) });
            }
        }
    }
    aliases
}

#[cfg(test)]
mod tests {
    #[test]
    fn aliases_are_found_in_any_layout_and_nowhere_else() {
        let source: &str = "// use S::A as Commented;\n fn f() { let misuse = x as Cast; use S::{A // one; two\n as\n\tB, C as C}; }\n\
                            pub(crate) use other::Config as r#Settings; let y = x as Later;";
        let aliases = super::aliases_in(source, "lib.rs".as_ref());
        let found: Vec<(&str, bool)> = aliases.iter().map(|it| (&*it.name, it.only_in.is_some())).collect();
        assert_eq!(found, [("B", false), ("Settings", true)]);
    }
}
