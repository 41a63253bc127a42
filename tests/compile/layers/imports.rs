//! Which module of a crate names which, read from its tokens.

use std::collections::{BTreeMap, BTreeSet};

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// A path from the root of the crate.
pub type Path = Vec<String>;

#[derive(Default)]
pub struct Imports {
    files: BTreeSet<Path>,
    /// Each path that is written, with the module of its file.
    written: Vec<(Path, Path)>,
    /// What each name that a `use` brings into a module stands for.
    aliases: BTreeMap<Path, Path>,
}

impl Imports {
    /// `files` has the source of each, by its path under `src`.
    pub fn of(files: &[(impl AsRef<str>, impl AsRef<str>)]) -> Self {
        let mut imports =
            Self { files: files.iter().map(|(name, _)| module(name.as_ref())).collect(), ..Self::default() };
        for (name, source) in files {
            let file = module(name.as_ref());
            imports.read(&file, &file, source.as_ref().parse().unwrap());
        }
        imports
    }

    /// Each file with each file that defines something that it names.
    pub fn edges(&self) -> BTreeSet<(Path, Path)> {
        self.written.iter().map(|(file, path)| (file.clone(), self.home(path))).collect()
    }

    fn home(&self, path: &[String]) -> Path {
        let file = (0..=path.len()).rev().map(|end| &path[..end]).find(|start| self.files.contains(*start)).unwrap();
        let alias = (file.len() + 1..=path.len()).find_map(|end| Some((self.aliases.get(&path[..end])?, &path[end..])));
        match alias.map(|(meaning, rest)| [meaning, rest].concat()) {
            Some(meaning) if meaning != path => self.home(&meaning),
            _ => file.to_vec(),
        }
    }

    fn read(&mut self, file: &Path, module: &Path, source: TokenStream) {
        let tokens = Vec::from_iter(source);
        let mut at = 0;
        while let Some(token) = tokens.get(at) {
            let follows = |back: usize, word: &str| at >= back && tokens[at - back].to_string() == word;
            match token {
                TokenTree::Group(_) if follows(1, "pub") => {}
                TokenTree::Group(group) if follows(2, "mod") => {
                    self.read(file, &[module.clone(), vec![tokens[at - 1].to_string()]].concat(), group.stream());
                }
                TokenTree::Group(group) if !follows(1, "use") => self.read(file, module, group.stream()),
                TokenTree::Ident(_) | TokenTree::Group(_) if is_separator(&tokens[at + 1..]) || follows(1, "use") => {
                    let (paths, length) = tree(&[], &tokens[at..]);
                    // After `$crate`, a path is used where the macro is, not here.
                    for (path, name) in paths.into_iter().filter(|_| !follows(1, "$")) {
                        let Some(path) = self.rooted(module, &path) else { continue };
                        if follows(1, "use") {
                            self.aliases.insert([module.clone(), vec![name]].concat(), path.clone());
                        }
                        self.written.push((file.clone(), path));
                    }
                    at += length - 1;
                }
                _ => {}
            }
            at += 1;
        }
    }

    /// `None` if `path`, as written in `module`, starts at no module of the crate.
    fn rooted(&self, module: &[String], path: &[String]) -> Option<Path> {
        let start = [module, &path[..1]].concat();
        match path[0].as_str() {
            "crate" | "kanren_core" => Some(path[1..].to_vec()),
            "self" | "super" => {
                let steps = path.iter().take_while(|step| ["self", "super"].contains(&step.as_str()));
                let up = steps.clone().filter(|step| *step == "super").count();
                Some([&module[..module.len() - up], &path[steps.count()..]].concat())
            }
            _ => (self.files.contains(&start) || self.aliases.contains_key(&start)).then(|| [module, path].concat()),
        }
    }
}

fn module(file: &str) -> Path {
    file.trim_end_matches(".rs").split('/').filter(|part| !["mod", "lib"].contains(part)).map(Into::into).collect()
}

fn is_separator(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [TokenTree::Punct(first), TokenTree::Punct(second), ..]
        if first.as_char() == ':' && first.spacing() == Spacing::Joint && second.as_char() == ':')
}

/// The paths that `tokens` start with, each with the name that a `use` gives it, and how many tokens they take.
fn tree(prefix: &[String], tokens: &[TokenTree]) -> (Vec<(Path, String)>, usize) {
    match tokens {
        [TokenTree::Ident(name), rest @ ..] => {
            let is_prefix_itself = name == "self" && !prefix.is_empty();
            let path = if is_prefix_itself { prefix.to_vec() } else { [prefix, &[name.to_string()]].concat() };
            if is_separator(rest) {
                let (paths, length) = tree(&path, &rest[2..]);
                return (paths, 3 + length);
            }
            let name = match rest {
                [TokenTree::Ident(word), alias, ..] if word == "as" => alias.to_string(),
                _ => path[path.len() - 1].clone(),
            };
            (vec![(path, name)], 1)
        }
        [TokenTree::Group(group), ..] if group.delimiter() == Delimiter::Brace => {
            let inside = Vec::from_iter(group.stream());
            let branches = inside.split(|token| token.to_string() == ",").filter(|branch| !branch.is_empty());
            (branches.flat_map(|branch| tree(prefix, branch).0).collect(), 1)
        }
        _ => (vec![(prefix.to_vec(), "*".into())], 0),
    }
}
